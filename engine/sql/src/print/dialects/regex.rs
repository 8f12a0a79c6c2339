//! Regular expressions, for PostgreSQL's library and for Java's. What they might read otherwise is refused.

use planlab_plan::Value;

use super::{Call, Target};

const UNSURE: &str = "the engine may read a part of this pattern in another way";

/// The flags are the last argument, if the call has all of its arguments.
fn flags<'a>(call: &Call<'a>) -> &'a str {
    let position = if matches!(call.key, "RegexpExtract" | "RegexpReplace") { 3 } else { 2 };
    call.args.get(position).and_then(|flags| flags.as_literal()).and_then(Value::as_text).unwrap_or_default()
}

impl Target {
    /// Spark replaces all matches. To replace the first, its pattern is two groups: what comes before, and the match.
    fn is_anchored(&self, call: &Call) -> bool {
        self.is_spark() && call.key == "RegexpReplace" && !flags(call).contains('g')
    }

    pub(super) fn regex(&self, pattern: &str, call: &Call) -> Result<String, &'static str> {
        let flags = flags(call);
        if flags.contains(['m', 'n']) {
            return Err("the flags m and n have no translation");
        }
        let ignores_case = flags.rfind('i') > flags.rfind('c');
        let picks_a_match = matches!(call.key, "RegexpExtract" | "RegexpReplace");
        if !self.is_spark()
            && picks_a_match
            && ["|", "*?", "+?", "??", "}?"].iter().any(|mark| pattern.contains(mark))
        {
            self.may_differ(call.shown, "of several matches at one place, PostgreSQL may choose another");
        }
        if !self.is_spark() && ignores_case && !pattern.is_ascii() {
            return Err("PostgreSQL would ignore the case of ASCII letters only");
        }
        let body = self.pattern_body(pattern)?;
        let start = match (self.is_spark(), ignores_case) {
            (true, true) => "(?siu)",
            (true, false) => "(?s)",
            (false, true) => "(?i)",
            (false, false) => "",
        };
        Ok(match call.key {
            "RegexpFullMatch" => format!("{start}^(?:{body}){}", self.end_of_text()),
            _ if self.is_anchored(call) => format!("{start}\\A(.*?)({body})"),
            _ => format!("{start}{body}"),
        })
    }

    /// Java's `$` also matches before a last line break.
    fn end_of_text(&self) -> &'static str {
        if self.is_spark() { "\\z" } else { "$" }
    }

    fn pattern_body(&self, pattern: &str) -> Result<String, &'static str> {
        let (mut body, mut is_in_class) = (String::new(), false);
        let mut characters = pattern.chars();
        while let Some(character) = characters.next() {
            let rest = characters.as_str();
            match (character, is_in_class) {
                ('\\', _) => match characters.next().ok_or(UNSURE)? {
                    'b' if !is_in_class && !self.is_spark() => body += "\\y",
                    'b' if !is_in_class => body += "\\b",
                    '<' | '>' => return Err(UNSURE),
                    escaped if escaped.is_ascii_punctuation() || "dDsSwWnrt ".contains(escaped) => {
                        body.extend(['\\', escaped])
                    }
                    _ => return Err(UNSURE),
                },
                ('(', false) if rest.starts_with('?') && !rest.starts_with("?:") => return Err(UNSURE),
                ('[', false) if rest.trim_start_matches('^').starts_with(']') => return Err(UNSURE),
                ('[', true) => return Err(UNSURE),
                ('&' | '-' | '~', true) if rest.starts_with(character) => return Err(UNSURE),
                ('+', false)
                    if body.ends_with(['*', '+', '?', '}']) && !body[..body.len() - 1].ends_with('\\') =>
                {
                    return Err(UNSURE);
                }
                ('$', false) => body += self.end_of_text(),
                _ => {
                    is_in_class = character == '[' || (is_in_class && character != ']');
                    body.push(character);
                }
            }
        }
        Ok(body)
    }

    pub(super) fn replacement(&self, replacement: &str, call: &Call) -> String {
        let shift = if self.is_anchored(call) { 2 } else { 0 };
        let mut text = if shift > 0 { "$1" } else { "" }.to_owned();
        let mut characters = replacement.chars().peekable();
        while let Some(character) = characters.next() {
            let escaped =
                characters.next_if(|next| character == '\\' && matches!(next, '0'..='9' | '&' | '\\'));
            match escaped.filter(|escaped| *escaped != '\\').map(|group| group.to_digit(10).unwrap_or(0)) {
                Some(group) if self.is_spark() => text += &format!("${}", group + shift),
                Some(0) => text += "\\&",
                Some(group) => text += &format!("\\{group}"),
                // In Java a digit could continue the number of a group.
                None if character == '\\' || (self.is_spark() && matches!(character, '$' | '0'..='9')) => {
                    text.extend(['\\', character])
                }
                None => text.push(character),
            }
        }
        text
    }
}
