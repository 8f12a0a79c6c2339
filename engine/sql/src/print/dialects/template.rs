//! Fills the templates of the phrase books.
//!
//! `{0}` is the first argument, `{1..}` those from the second on, `{name}` planlab's name for the function, and
//! `{type}` and `{scale}` those of the result. `{0:form}` writes an argument in one of the forms of [`Target::in_form`].
//! In an aggregate, `⟨…⟩` are the parentheses that take its DISTINCT, ORDER BY, FILTER and OVER.

use planlab_plan::{Expr, ExprKind, Type, Value, comma_separated};

use super::quoting::enclosed;
use super::{Spell, Target};

/// A longer argument is not written twice, because nesting would multiply it.
const MOST_REPEATED_BYTES: usize = 20_000;

pub(in crate::print) struct Call<'a> {
    /// Its name in the phrase books.
    pub key: &'a str,
    /// Its name for people.
    pub shown: &'a str,
    pub args: &'a [Expr],
    pub ty: Type,
    pub spell: Spell<'a>,
    pub flags: &'a [&'a str],
    /// Further placeholders, with their text.
    pub extras: &'a [(&'a str, &'a dyn Fn() -> String)],
}

impl<'a> Call<'a> {
    pub fn new(key: &'a str, shown: &'a str, args: &'a [Expr], ty: Type, spell: Spell<'a>) -> Call<'a> {
        Call { key, shown, args, ty, spell, flags: &[], extras: &[] }
    }
}

impl Target {
    /// Text that needs no parentheses. None where planlab's spelling is to be kept, as it is for a gap.
    pub(in crate::print) fn translate(&self, call: &Call) -> Option<String> {
        self.phrased(call).map(enclosed)
    }

    pub(in crate::print) fn phrased(&self, call: &Call) -> Option<String> {
        let Some(phrase) = self.phrases.iter().find(|phrase| phrase.fits(call)) else {
            let engine = self.dialect.title();
            let why = match self.phrases.iter().any(|phrase| phrase.is_for(call.key)) {
                true if !call.key.ends_with("Cast") => {
                    let types = comma_separated(call.args.iter().map(Expr::ty));
                    format!("it has no translation to {engine} for these arguments ({types})")
                }
                _ => format!("it has no translation to {engine}"),
            };
            self.lacks(call.shown, &why);
            return None;
        };
        phrase.remark.inspect(|remark| self.may_differ(call.shown, remark));
        let filled = match phrase.answer.strip_prefix("! ") {
            Some(why) => Err(why),
            None if phrase.answer == "=" => return None,
            None => self.fill(&phrase.answer.replace('⟨', "{open}").replace('⟩', "{close}"), call),
        };
        filled.inspect_err(|why| self.lacks(call.shown, why)).ok()
    }

    fn fill(&self, template: &str, call: &Call) -> Result<String, &'static str> {
        // Each argument is spelled once, however often it is written.
        let mut spelled: Vec<(&str, String)> = Vec::new();
        let mut pieces = template.split('{');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (name, after) = piece.split_once('}').unwrap_or((piece, ""));
            let known = spelled.iter().find(|(own, _)| *own == name).map(|(_, value)| value.clone());
            let value = known.map_or_else(|| self.placeholder(name, call), Ok)?;
            if spelled.iter().any(|(own, _)| own.split(':').next() == name.split(':').next()) {
                if value.contains("random()") {
                    return Err("its translation would compute a random argument twice");
                } else if value.len() > MOST_REPEATED_BYTES {
                    return Err("its translation repeats an argument, and this one is too long");
                }
            }
            spelled.push((name, value.clone()));
            let is_last = after.is_empty() && template.contains(&format!("{name}}}{{close}}"));
            let stands_alone = ["(", ", ", "[", "(DISTINCT "].iter().any(|mark| text.ends_with(mark))
                && (is_last || [")", ",", "]", " AS "].iter().any(|mark| after.starts_with(mark)));
            let is_operand = name.starts_with(|first: char| first.is_ascii_digit()) && !name.contains("..");
            text += &if is_operand && !stands_alone { enclosed(value) } else { value };
            text += after;
        }
        Ok(text)
    }

    fn placeholder(&self, name: &str, call: &Call) -> Result<String, &'static str> {
        const UNKNOWN: &str = "its translation is faulty";
        match name {
            "name" => return Ok(call.shown.to_owned()),
            "type" => return Ok(self.type_name(call.ty)),
            "scale" => return Ok(call.ty.scale().to_string()),
            _ => {}
        }
        if let Some((_, extra)) = call.extras.iter().find(|(own, _)| *own == name) {
            return Ok(extra());
        }
        let (place, form) = name.split_once(':').unwrap_or((name, ""));
        let index: usize = place.trim_end_matches('.').parse().map_err(|_| UNKNOWN)?;
        match place.ends_with("..") {
            true => Ok(comma_separated(call.args.iter().skip(index).map(call.spell))),
            false => self.in_form(call.args.get(index).ok_or(UNKNOWN)?, form, call),
        }
    }

    fn in_form(&self, arg: &Expr, form: &str, call: &Call) -> Result<String, &'static str> {
        let spell = call.spell;
        let text = || {
            arg.as_literal().and_then(Value::as_text).ok_or("its pattern, format or path must be a constant")
        };
        let as_type = |ty: Type| match arg.ty() == ty {
            true => spell(arg),
            false => format!("CAST({} AS {})", spell(arg), self.type_name(ty)),
        };
        let constant = |text: String| self.literal(&Value::text(text), Type::Text);
        Ok(match (form, arg.kind()) {
            // Counts are BIGINT here, and INTEGER there.
            ("int", ExprKind::Literal(Value::Integer(number))) => {
                (*number).clamp((-i32::MAX).into(), i32::MAX.into()).to_string()
            }
            ("int", ExprKind::Cast { .. }) if arg.args()[0].ty() == Type::Integer => spell(&arg.args()[0]),
            ("int", _) => as_type(Type::Integer),
            ("double", _) => as_type(Type::Double),
            ("word", _) => text()?.to_uppercase(),
            ("name", _) => self.name(text()?),
            ("calendar", _) => self.calendar_interval(arg, spell),
            ("regex", _) => constant(self.regex(text()?, call)?),
            ("replacement", _) => constant(self.replacement(text()?, call)),
            ("format", _) => constant(self.date_format(text()?, call)?),
            ("path", _) => constant(self.json_path(text()?)?),
            _ => spell(arg),
        })
    }
}
