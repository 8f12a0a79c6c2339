//! One object with a member for each column, as pandas writes by default, turned into JSON Lines.

use planlab_plan::{Error, Result, json};

use crate::stream::too_large;
use crate::task::Outlet;

const BYTES_IN_STEP: usize = 1 << 20;

/// A value of a column, with its label if the column is an object.
type Entry<'a> = (Option<&'a str>, &'a str);

fn entries(column: &str) -> impl Iterator<Item = Entry<'_>> {
    let labeled = json::members(column).map(|(label, value)| (Some(label), value));
    labeled.chain(json::items(column).map(|value| (None, value)))
}

fn labels(column: &str) -> impl Iterator<Item = Option<&str>> {
    entries(column).map(|(label, _)| label)
}

/// Whether the members are arrays of one length, or objects with the same names.
fn line_up(object: &str) -> bool {
    let mut columns = json::members(object).map(|(_, column)| column);
    let first = columns.next().unwrap_or("");
    labels(first).next().is_some() && columns.all(|column| labels(column).eq(labels(first)))
}

/// Whether the members are columns beyond much doubt: several arrays, or objects that numbers label.
pub(super) fn has_columns(object: &str) -> bool {
    let first = json::members(object).next().map_or("", |(_, column)| column);
    let is_number = |label: &str| json::unquoted(label).parse::<u64>().is_ok();
    let is_likely = match first.starts_with('[') {
        true => json::items(first).nth(1).is_some(),
        false => json::members(first).all(|(label, _)| is_number(label)),
    };
    is_likely && line_up(object)
}

/// Labels that say more than the row's number become the column `index`.
pub(super) async fn to_lines(object: &str, most_bytes: u64, outlet: &Outlet) -> Result<Vec<u8>> {
    if !line_up(object) {
        return Err(Error::data("its members are not columns of one length"));
    }
    let first = json::members(object).next().map_or("", |(_, column)| column);
    let mut numbered = labels(first).flatten().enumerate();
    let has_index = numbered.any(|(row, label)| json::unquoted(label).parse() != Ok(row));
    let mut columns: Vec<_> = json::members(object).map(|(name, column)| (name, entries(column))).collect();
    let (mut lines, mut paused_at) = (String::new(), 0);
    for label in labels(first) {
        lines.push('{');
        if let Some(label) = label.filter(|_| has_index) {
            lines.extend(["\"index\":", label, ","]);
        }
        for (name, column) in &mut columns {
            lines.extend([*name, ":", column.next().map_or("null", |(_, value)| value), ","]);
        }
        lines.pop();
        lines.push_str("}\n");
        if lines.len() as u64 > most_bytes {
            return Err(too_large(most_bytes));
        }
        if lines.len() > paused_at + BYTES_IN_STEP {
            paused_at = lines.len();
            outlet.pause(1.0).await;
        }
    }
    Ok(lines.into_bytes())
}
