//! `printf`, whose constant format gives the types of its other arguments.

use super::{Definition, Signature, check_length, plain, quoted, respell, text_arg};
use crate::{Error, Expr, Result, Type, Value};

const MOST_DIGITS: usize = 100;

pub(super) const PRINTF: Definition = Definition {
    prepare: |args| {
        let given = args.len().saturating_sub(1);
        respell(args.first_mut(), "format", |format| match parse(format)?.0.len() {
            wanted if wanted == given => Ok(format.to_owned()),
            wanted => Err(Error::binding(format!("this format has places for {wanted} values, not {given}"))),
        })
    },
    ..plain(signature, printf)
};

/// One `%…`, with the text before it.
struct Place<'a> {
    before: String,
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    ty: Type,
    is_hex: bool,
}

/// The places, and the text after the last.
fn parse(format: &str) -> Result<(Vec<Place<'_>>, String)> {
    let (mut places, mut text, mut rest) = (Vec::new(), String::new(), format);
    while let Some((before, after)) = rest.split_once('%') {
        text += before;
        if let Some(after) = after.strip_prefix('%') {
            text.push('%');
            rest = after;
            continue;
        }
        let place;
        (place, rest) = parse_place(after).ok_or_else(|| {
            Error::runtime(format!(
                "printf cannot read the format '{format}'; it knows %s, %d, %x, %f and %%"
            ))
        })?;
        places.push(Place { before: std::mem::take(&mut text), ..place });
    }
    Ok((places, text + rest))
}

fn parse_place(text: &str) -> Option<(Place<'_>, &str)> {
    let (flags, text) = text.split_at(text.find(|c| !"-+0".contains(c))?);
    let (sizes, text) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.')?);
    let (width, precision) = match sizes.split_once('.') {
        Some((width, digits)) => (width, Some(digits.parse().ok().filter(|digits| *digits <= MOST_DIGITS)?)),
        None => (sizes, None),
    };
    let width = if width.is_empty() { 0 } else { width.parse::<u16>().ok()?.into() };
    let (code, rest) = text.split_at_checked(1)?;
    let ty = match code {
        "s" if flags.chars().all(|flag| flag == '-') => Type::Text,
        "d" | "i" | "x" if precision.is_none() => Type::BigInt,
        "f" => Type::Double,
        _ => return None,
    };
    Some((Place { before: String::new(), flags, width, precision, ty, is_hex: code == "x" }, rest))
}

fn signature(args: &[Expr]) -> Option<Signature> {
    let (places, _) = parse(quoted(args.first()?)?).ok()?;
    let params: Vec<Type> = [Type::Text].into_iter().chain(places.iter().map(|place| place.ty)).collect();
    let fits = |(arg, ty): (&Expr, &Type)| {
        *ty == Type::Text || Signature::fixed(std::slice::from_ref(arg), &[*ty], 0, *ty).is_some()
    };
    (args.len() == params.len() && args.iter().zip(&params).all(fits))
        .then(|| Signature::new(params, Type::Text))?
}

fn printf(args: &[Value], _: Type) -> Result<Value> {
    let (places, end) = parse(text_arg(args, 0)?)?;
    let mut text = String::new();
    for (place, value) in places.iter().zip(&args[1..]) {
        text += &place.before;
        text += &place.filled(value);
        check_length(text.len() as u128)?;
    }
    Ok(Value::text(text + &end))
}

impl Place<'_> {
    fn filled(&self, value: &Value) -> String {
        let (is_negative, body) = match value {
            Value::Integer(number) if self.is_hex => (false, format!("{:x}", *number as i64)),
            Value::Integer(number) => (*number < 0, number.unsigned_abs().to_string()),
            Value::Double(number) => {
                let digits = format!("{:.*}", self.precision.unwrap_or(6), number.abs());
                (number.is_sign_negative() && !number.is_nan(), digits.to_lowercase())
            }
            _ => (false, value.to_string().chars().take(self.precision.unwrap_or(usize::MAX)).collect()),
        };
        let sign = if is_negative {
            "-"
        } else if self.flags.contains('+') && !self.is_hex {
            "+"
        } else {
            ""
        };
        let gap = |filler: &str| filler.repeat(self.width.saturating_sub(sign.len() + body.chars().count()));
        match self.flags {
            flags if flags.contains('-') => format!("{sign}{body}{}", gap(" ")),
            flags if flags.contains('0') => format!("{sign}{}{body}", gap("0")),
            _ => format!("{}{sign}{body}", gap(" ")),
        }
    }
}
