//! CSV. NULL is nothing and empty text is `""`.

use std::fmt::Write;

use planlab_plan::Value;
use planlab_storage::Columns;

use super::text::TextFormat;

/// Spreadsheets for East Asian languages take the full-width signs too.
const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Csv {
    Exact,
    ForSpreadsheets,
}

impl TextFormat for Csv {
    fn head(&self, out: &mut String, columns: &Columns) {
        if *self == Csv::ForSpreadsheets {
            // Without it, Excel takes the file for the system's code page.
            out.push('\u{feff}');
        }
        self.line(out, &columns.iter().map(|(name, _)| Value::text(name)).collect::<Vec<_>>());
    }

    fn row(&mut self, out: &mut String, values: &[Value], _: &Columns) {
        self.line(out, values);
    }
}

impl Csv {
    fn line(self, out: &mut String, values: &[Value]) {
        for (position, value) in values.iter().enumerate() {
            if position > 0 {
                out.push(',');
            }
            if !value.is_null() {
                self.field(out, value);
            }
        }
        out.push_str(if self == Csv::Exact { "\n" } else { "\r\n" });
    }

    fn field(self, out: &mut String, value: &Value) {
        let start = out.len();
        _ = write!(out, "{value}");
        if self == Csv::ForSpreadsheets && !value.as_f64().is_some_and(f64::is_finite) {
            let text = out.split_off(start);
            // In many languages a spreadsheet splits the line at semicolons, and then does not see our quotes.
            for part in text.split_inclusive(';') {
                out.extend([if could_be_formula(part) { "'" } else { "" }, part]);
            }
        }
        if out.len() == start || out[start..].bytes().any(|byte| self.needs_quotes(byte)) {
            let text = out.split_off(start);
            out.extend(["\"", &text.replace('"', "\"\""), "\""]);
        }
    }

    fn needs_quotes(self, byte: u8) -> bool {
        match byte {
            b',' | b'"' | b'\n' | b'\r' => true,
            // A spreadsheet may split at these as well.
            b';' | b'\t' => self == Csv::ForSpreadsheets,
            _ => false,
        }
    }
}

/// Some spreadsheets drop leading blanks before they look.
fn could_be_formula(text: &str) -> bool {
    let is_blank = |c: char| c.is_whitespace() || c.is_control();
    text.starts_with(['\t', '\r']) || text.trim_start_matches(is_blank).starts_with(FORMULA_SIGNS)
}
