//! The formats of dates, and paths into JSON.

use super::{Call, Target};
use crate::words::is_plain;

/// Each of `strftime`'s codes, as PostgreSQL and as Spark write it. Those of the first ten can also be read.
const CODES: [(&str, [&str; 2]); 24] = [
    ("Y", ["YYYY", "yyyy"]),
    ("m", ["MM", "MM"]),
    ("d", ["DD", "dd"]),
    ("H", ["HH24", "HH"]),
    ("M", ["MI", "mm"]),
    ("S", ["SS", "ss"]),
    ("b", ["Mon", "MMM"]),
    ("B", ["FMMonth", "MMMM"]),
    ("F", ["YYYY-MM-DD", "yyyy-MM-dd"]),
    ("T", ["HH24:MI:SS", "HH:mm:ss"]),
    ("R", ["HH24:MI", "HH:mm"]),
    ("y", ["YY", "yy"]),
    ("j", ["DDD", "DDD"]),
    ("I", ["HH12", "hh"]),
    ("p", ["AM", "a"]),
    ("g", ["MS", "SSS"]),
    ("f", ["US", "SSSSSS"]),
    ("a", ["Dy", "EEE"]),
    ("A", ["FMDay", "EEEE"]),
    ("-d", ["FMDD", "d"]),
    ("-m", ["FMMM", "M"]),
    ("-H", ["FMHH24", "H"]),
    ("-I", ["FMHH12", "h"]),
    ("%", ["%", "%"]),
];
const READABLE_CODES: usize = 10;

impl Target {
    pub(super) fn date_format(&self, format: &str, call: &Call) -> Result<String, &'static str> {
        const UNKNOWN: &str = "a part of its format has no translation";
        let reads = call.key != "Strftime";
        if reads && !format.contains("%Y") && !format.contains("%F") {
            return Err("without %Y in its format, the engine would assume another year");
        }
        let codes = if reads { &CODES[..READABLE_CODES] } else { &CODES };
        let quote = if self.is_spark() { '\'' } else { '"' };
        let (mut text, mut rest) = (String::new(), format);
        while !rest.is_empty() {
            let (words, after) = rest.split_at(rest.find('%').unwrap_or(rest.len()));
            match words.chars().all(|character| " -/:,.".contains(character)) {
                true => text += words,
                false if words.contains([quote, '\\']) => return Err(UNKNOWN),
                false => text += &format!("{quote}{words}{quote}"),
            }
            let Some(after) = after.strip_prefix('%') else { break };
            let (code, fields) = codes.iter().find(|(code, _)| after.starts_with(code)).ok_or(UNKNOWN)?;
            let field = fields[usize::from(self.is_spark())];
            // Two fields of one letter would run together.
            if text.ends_with(&field[..1]) && *code != "%" {
                text += if self.is_spark() { return Err(UNKNOWN) } else { "\"\"" };
            }
            text += field;
            rest = &after[code.len()..];
        }
        Ok(text)
    }

    /// Takes one plain name, or a path of plain names and positions.
    pub(super) fn json_path(&self, path: &str) -> Result<String, &'static str> {
        let path = if is_plain(path) { format!("$.{path}") } else { path.to_owned() };
        let steps = path.strip_prefix('$').unwrap_or("?").replace('[', ".[");
        let step = |step: &str| match step.strip_prefix('[').and_then(|step| step.strip_suffix(']')) {
            Some(position) => position.parse::<u32>().ok().map(|position| position.to_string()),
            None => is_plain(step).then(|| format!("\"{step}\"")),
        };
        let steps =
            steps.strip_prefix('.').and_then(|steps| steps.split('.').map(step).collect::<Option<Vec<_>>>());
        let steps = steps.ok_or("only a path of plain names and positions has a translation")?;
        Ok(if self.is_spark() { path } else { format!("{{{}}}", steps.join(",")) })
    }
}
