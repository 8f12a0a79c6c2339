//! A table in GitHub's Markdown, whose cells show as the text that they hold.

use planlab_plan::Value;
use planlab_storage::Columns;

use super::text::TextFormat;

pub(super) struct Markdown;

impl TextFormat for Markdown {
    fn head(&self, out: &mut String, columns: &Columns) {
        line(out, &columns.iter().map(|(name, _)| Value::text(name)).collect::<Vec<_>>());
        out.extend(columns.iter().map(|(_, ty)| if ty.is_numeric() { "| ---: " } else { "| --- " }));
        out.push_str("|\n");
    }

    fn row(&mut self, out: &mut String, values: &[Value], _: &Columns) {
        line(out, values);
    }
}

fn line(out: &mut String, values: &[Value]) {
    for value in values {
        out.push_str("| ");
        match value {
            Value::Null => out.push_str("*NULL*"),
            _ => escape(out, &value.to_string()),
        }
        out.push(' ');
    }
    out.push_str("|\n");
}

fn escape(out: &mut String, text: &str) {
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        match c {
            '\r' if after.starts_with('\n') => {}
            '\r' | '\n' => out.push_str("<br>"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '&' => out.push_str("&amp;"),
            // Inside a word it marks nothing.
            '_' if before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric) => {
                out.push(c);
            }
            '\\' | '|' | '`' | '*' | '_' | '~' | '[' | ']' | '$' => out.extend(['\\', c]),
            _ if c.is_control() => out.push_str(&format!("&#{};", u32::from(c))),
            _ => out.push(c),
        }
    }
}
