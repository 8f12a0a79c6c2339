//! PostgreSQL's templates for `to_char`, `to_date` and `to_timestamp`, in terms of functions that DuckDB has too.

use super::{again, appended};
use crate::decimal::MAX_PRECISION;
use crate::function::Function::*;
use crate::function::{constant_text, integer_literal, text_literal};
use crate::{Error, Expr, Result, Type};

const MOST_TEMPLATE_BYTES: usize = 200;

/// Each field before those that it begins with, and its `strftime` code. `Q` and `D` have none.
const FIELDS: [(&str, &str); 24] = [
    ("YYYY", "%Y"),
    ("IYYY", "%G"),
    ("YY", "%y"),
    ("MONTH", "%B"),
    ("MON", "%b"),
    ("MM", "%m"),
    ("DAY", "%A"),
    ("DY", "%a"),
    ("DDD", "%j"),
    ("DD", "%d"),
    ("HH24", "%H"),
    ("HH12", "%I"),
    ("HH", "%I"),
    ("MI", "%M"),
    ("SS", "%S"),
    ("MS", "%g"),
    ("US", "%f"),
    ("AM", "%p"),
    ("PM", "%p"),
    ("IW", "%V"),
    ("ID", "%u"),
    ("OF", "%z"),
    ("Q", "Q"),
    ("D", "D"),
];

/// Fields of PostgreSQL that would otherwise pass for ordinary text, or for shorter fields.
const MISSING_FIELDS: [&str; 15] =
    ["SSSS", "IDDD", "Y,", "A.M.", "P.M.", "TH", "TZ", "TM", "CC", "RM", "BC", "AD", "FF", "W", "J"];

enum Piece<'a> {
    Text(&'a str),
    /// As it is written, its code, and whether `FM` takes its padding away.
    Field(&'a str, &'static str, bool),
}

fn template_of(arg: &Expr) -> Result<String> {
    let template = constant_text(arg, "template")?;
    if template.len() > MOST_TEMPLATE_BYTES {
        return Err(
            Error::binding(format!("a template may have at most {MOST_TEMPLATE_BYTES} bytes")).at(arg.span())
        );
    }
    Ok(template)
}

fn pieces(template: &str) -> Result<Vec<Piece<'_>>> {
    let (mut pieces, mut rest) = (Vec::new(), template);
    while let Some(first) = rest.chars().next() {
        let begins = |text: &str, name: &str| {
            text.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name))
        };
        let is_bare = begins(rest, "FM");
        let after = if is_bare { &rest[2..] } else { rest };
        let field = FIELDS.iter().find(|(name, _)| begins(after, name));
        let missing = MISSING_FIELDS
            .iter()
            .find(|name| begins(after, name) && field.is_none_or(|(own, _)| own.len() < name.len()));
        if let Some(name) = missing.copied().or((field.is_none() && begins(after, "Y")).then_some("Y")) {
            return Err(Error::unsupported(format!(
                "the template field {name} is not supported; put ordinary text in double quotes"
            )));
        }
        let piece;
        (piece, rest) = match (field, rest.strip_prefix('"')) {
            (Some((name, code)), _) => {
                (Piece::Field(&after[..name.len()], code, is_bare), &after[name.len()..])
            }
            (None, Some(quoted)) => {
                let (text, after) = quoted.split_once('"').unwrap_or((quoted, ""));
                (Piece::Text(text), after)
            }
            (None, None) if is_bare => (Piece::Text(""), after),
            (None, None) => (Piece::Text(&rest[..first.len_utf8()]), &rest[first.len_utf8()..]),
        };
        pieces.push(piece);
    }
    Ok(pieces)
}

/// `strptime` of a text and a template.
pub(super) fn read(args: Vec<Expr>) -> Result<Expr> {
    let code = |piece: Piece| match piece {
        Piece::Text(text) => Ok(text.replace('%', "%%")),
        Piece::Field(written, "Q" | "D" | "%G" | "%V" | "%u", _) => {
            Err(Error::unsupported(format!("reading the template field {written} is not supported")))
        }
        Piece::Field(_, code, _) => Ok(code.to_owned()),
    };
    let format = pieces(&template_of(&args[1])?)
        .and_then(|pieces| pieces.into_iter().map(code).collect::<Result<String>>());
    Strptime.bind(vec![args[0].clone(), text_literal(&format.map_err(|error| error.at(args[1].span()))?)])
}

pub(super) fn to_char(_: &str, args: Vec<Expr>, _: i64) -> Result<Expr> {
    let (value, template) = (&args[0], template_of(&args[1])?);
    let text = match value.ty() {
        ty if ty.is_numeric() => write_number(value, &template),
        Type::Date | Type::Timestamp | Type::Null => write_moment(value, &template),
        Type::Time => {
            let day = text_literal("2000-01-01").coerce(Type::Date)?;
            write_moment(&Add.bind(vec![day, value.clone()])?, &template)
        }
        ty => {
            return Err(Error::binding(format!(
                "to_char needs a date, a time or a number, but {value} is {ty}"
            )));
        }
    };
    text.map_err(|error| error.at(args[1].span()))
}

/// One `strftime` for each run of fields that it can write as they are, and other calls between them.
fn write_moment(moment: &Expr, template: &str) -> Result<Expr> {
    let strftime = |moment: Expr, format: &str| Strftime.bind(vec![moment, text_literal(format)]);
    let (mut parts, mut run) = (Vec::new(), String::new());
    for piece in pieces(template)? {
        let (written, code, is_bare) = match piece {
            Piece::Text(text) => (text, "", true),
            Piece::Field(written, code, is_bare) => (written, code, is_bare),
        };
        let recase = match code {
            "%p" | "%a" | "%A" | "%b" | "%B" if written.starts_with(char::is_lowercase) => Some(Lower),
            "%a" | "%A" | "%b" | "%B" if written[1..].starts_with(char::is_uppercase) => Some(Upper),
            _ => None,
        };
        let is_padded = matches!(code, "%A" | "%B") && !is_bare;
        let part = |name| Extract.bind(vec![text_literal(name), again(moment)?]);
        let special = match code {
            "Q" => part("quarter")?,
            "D" => Add.bind(vec![part("dow")?, integer_literal(1)])?,
            "%V" if is_bare => part("week")?,
            _ if recase.is_some() || is_padded => {
                let name = strftime(again(moment)?, code)?;
                let name = if is_padded { RightPad.bind(vec![name, integer_literal(9)])? } else { name };
                recase.map_or(Ok(name.clone()), |recase| recase.bind(vec![name]))?
            }
            _ => {
                run += &match code {
                    "" => written.replace('%', "%%"),
                    "%d" | "%H" | "%I" | "%j" | "%m" | "%M" | "%S" | "%y" if is_bare => {
                        code.replace('%', "%-")
                    }
                    _ => code.to_owned(),
                };
                continue;
            }
        };
        if !run.is_empty() {
            parts.push(strftime(moment.clone(), &std::mem::take(&mut run))?);
        }
        parts.push(special);
    }
    if !run.is_empty() || parts.is_empty() {
        parts.push(strftime(moment.clone(), &run)?);
    }
    appended(parts)
}

/// Rounds the number, and then edits its text with one regular expression for each thing that the template asks.
fn write_number(number: &Expr, template: &str) -> Result<Expr> {
    let is_bare = template.to_ascii_uppercase().contains("FM");
    let template = template.to_ascii_uppercase().replace("FM", "").replace('G', ",").replace('D', ".");
    let is_sign = |c: char| !c.is_alphanumeric() && !",.\"".contains(c);
    let body = template.trim_matches(is_sign);
    let (prefix, suffix) = template.split_once(body).unwrap_or_default();
    let (whole, fraction) = body.split_once('.').unwrap_or((body, ""));
    let is_known = |part: &str, known: &str| part.chars().all(|c| known.contains(c));
    if body.is_empty()
        || body.len() > MAX_PRECISION.into()
        || !is_known(whole, "90,")
        || !is_known(fraction, "90")
    {
        return Err(Error::unsupported(
            "a template for a number may have FM, up to 38 of 9, 0, a comma and one point, and signs such as $ around them",
        ));
    }
    let rounded =
        Expr::cast(number.clone(), Type::Decimal { precision: MAX_PRECISION, scale: fraction.len() as u8 })?;
    let zeros = whole.replace(',', "").trim_start_matches('9').len().max(fraction.is_empty().into());
    let mut edits = vec![("^(-?)0*".to_owned(), format!("\\1{}", "0".repeat(zeros)))];
    if zeros > 0 {
        edits.push((format!(r"^(-?)0*(\d{{{zeros}}})"), r"\1\2".to_owned()));
    }
    for (at, _) in whole.rmatch_indices(',') {
        let later = whole.len() - at - 1;
        edits.push((format!(r"^(-?\d+)([\d,]{{{later}}}(\.\d*)?)$"), r"\1,\2".to_owned()));
    }
    let optional_zeros = fraction.len() - fraction.trim_end_matches('9').len();
    if is_bare && optional_zeros > 0 {
        edits.extend([
            (format!("0{{0,{optional_zeros}}}$"), String::new()),
            (r"^\.$".to_owned(), "0.".to_owned()),
        ]);
    }
    edits.push((
        format!(r"^(-?)[\d,]{{{},}}.*", whole.len() + 1),
        format!("\\1{}", body.replace(['9', '0'], "#")),
    ));
    let mut text = Expr::cast(rounded, Type::Text)?;
    for (pattern, replacement) in edits {
        text = RegexpReplace.bind(vec![text, text_literal(&pattern), text_literal(&replacement)])?;
    }
    if !is_bare {
        text = LeftPad.bind(vec![text, integer_literal(body.len() as i32 + 1)])?;
    }
    let sign = |signs: &str| (!signs.is_empty()).then(|| text_literal(signs));
    appended(sign(prefix).into_iter().chain([text]).chain(sign(suffix)).collect())
}
