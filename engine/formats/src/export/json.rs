//! JSON: an array with an object for each row, one to a line.

use planlab_plan::{Type, Value, json};
use planlab_storage::Columns;
use serde::de::IgnoredAny;

use super::text::TextFormat;

#[derive(Default)]
pub(super) struct Json {
    has_rows: bool,
}

impl TextFormat for Json {
    fn head(&self, out: &mut String, _: &Columns) {
        out.push('[');
    }

    fn row(&mut self, out: &mut String, values: &[Value], columns: &Columns) {
        out.push_str(if std::mem::replace(&mut self.has_rows, true) { ",\n{" } else { "\n{" });
        for (position, (value, (name, ty))) in values.iter().zip(columns).enumerate() {
            if position > 0 {
                out.push(',');
            }
            json::write_string(out, name);
            out.push(':');
            json::write(out, value, if *ty == Type::Json && is_malformed(value) { Type::Text } else { *ty });
        }
        out.push('}');
    }

    fn tail(&self, out: &mut String) {
        out.push_str(if self.has_rows { "\n]\n" } else { "]\n" });
    }
}

/// A file may call any text JSON.
fn is_malformed(value: &Value) -> bool {
    value.as_text().is_some_and(|text| serde_json::from_str::<IgnoredAny>(text).is_err())
}
