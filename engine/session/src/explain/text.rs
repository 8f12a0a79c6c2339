//! A plan as indented lines.

use planlab_optimizer::Profile;
use planlab_optimizer::formula::{Formula, figure};
use planlab_plan::comma_separated;
use planlab_sql::statement::Attributes;

use super::entry::Entry;
use super::{Explained, actual};

pub(super) fn write(explained: &Explained) -> String {
    let mut lines = Vec::new();
    for (entry, depth) in explained.root.walk() {
        let label = entry.label.as_ref().map(|label| format!("{label}    ")).unwrap_or_default();
        let indent = format!("{label}{}", "  ".repeat(depth));
        if matches!(explained.profile, Profile::Calcite | Profile::Drill) {
            lines.push(format!("{indent}{}{}", their_line(entry, explained), actual::mark(entry)));
            continue;
        }
        lines.push(format!("{indent}{}{}", our_line(entry, explained), actual::mark(entry)));
        for (formulas, topic) in entry.working.iter().zip(["estimate", "cost"]) {
            lines.extend(formulas.iter().map(|formula| format!("{indent}  | {topic}: {}", worked(formula))));
        }
    }
    lines.extend(actual::pipelines(explained.pipelines));
    lines.extend(explained.notes.iter().map(|note| format!("Note: {note}")));
    // A line break in a name or a constant must not look like another operator.
    lines.iter().map(|line| line.replace('\n', "\\n").replace('\r', "\\r")).collect::<Vec<_>>().join("\n")
}

fn our_line(entry: &Entry, explained: &Explained) -> String {
    let mut line = entry.title();
    let mut notes = Vec::new();
    if explained.attributes != Attributes::None {
        if !entry.details.is_empty() {
            line += &format!(": {}", entry.details.join("; "));
        }
        notes.push(estimates(entry, explained.profile));
    }
    if explained.attributes == Attributes::All {
        notes.push(format!("columns: {}", comma_separated(entry.fields.iter().map(|field| &field.name))));
    }
    notes.extend(actual::words(entry));
    if notes.is_empty() { line } else { format!("{line}  [{}]", notes.join("; ")) }
}

pub(super) fn estimates(entry: &Entry, profile: Profile) -> String {
    let rounded = |value: f64| figure(if value >= 100.0 { value.round() } else { value });
    let cost = profile.cost_model().total(&entry.cost);
    // These are meant to be checked on paper.
    let spell: &dyn Fn(f64) -> String = if profile == Profile::Default { &rounded } else { &figure };
    format!("rows: {}, cost: {}", spell(entry.rows), spell(cost))
}

/// `rows = L × R × s = 100 × 100 × 0.15 = 1500`, without any part that says nothing new.
pub(super) fn worked(formula: &Formula) -> String {
    let value = figure(formula.value);
    let mut parts = vec![&formula.name, &formula.symbols, &formula.numbers, &value];
    parts.dedup();
    parts.into_iter().map(String::as_str).collect::<Vec<_>>().join(" = ")
}

fn their_line(entry: &Entry, explained: &Explained) -> String {
    let (is_drill, is_full) = (explained.profile == Profile::Drill, explained.attributes == Attributes::All);
    let mut line = entry.title();
    if explained.attributes != Attributes::None {
        if !entry.details.is_empty() {
            line += &format!("({})", entry.details.join(", "));
        }
        line += if entry.label.is_some() { " : " } else { ": " };
        if is_drill && is_full {
            let fields = entry.fields.iter().map(|field| format!("{} {}", field.column.ty(), field.name));
            line += &format!("rowType = RecordType({}): ", comma_separated(fields));
        }
        let parts = cost_parts(entry).into_iter().take(if is_drill { 5 } else { 3 });
        let cost = comma_separated(parts.map(|(name, part)| format!("{} {name}", java_double(part))));
        line += &format!("rowcount = {}, cumulative cost = {{{cost}}}", java_double(entry.rows));
        if is_full {
            line += &format!(", id = {}", entry.id);
        }
    }
    match actual::words(entry) {
        Some(words) => format!("{line}  [{words}]"),
        None => line,
    }
}

pub(super) fn cost_parts(Entry { cost, .. }: &Entry) -> [(&'static str, f64); 5] {
    [
        ("rows", cost.rows),
        ("cpu", cost.cpu),
        ("io", cost.io),
        ("network", cost.network),
        ("memory", cost.memory),
    ]
}

/// As Java prints one: `25.0`, `1.5E7`.
fn java_double(value: f64) -> String {
    let text =
        if value == 0.0 || (1e-3..1e7).contains(&value) { format!("{value}") } else { format!("{value:E}") };
    let (digits, exponent) = text.split_at(text.find('E').unwrap_or(text.len()));
    format!("{digits}{}{exponent}", if digits.contains('.') { "" } else { ".0" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubles_are_written_as_in_java() {
        assert_eq!(
            [0.0, 25.0, 0.505, 9_999_999.0, 1e7, 1.25e10, 5e-4].map(java_double),
            ["0.0", "25.0", "0.505", "9999999.0", "1.0E7", "1.25E10", "5.0E-4"]
        );
    }
}
