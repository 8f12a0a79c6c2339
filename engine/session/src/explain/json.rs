//! A plan as JSON, in the shape that `docs/explain.md` promises.

use planlab_plan::json::write_string;
use planlab_sql::statement::Attributes;

use super::Explained;
use super::entry::{Entry, Field};
use super::text::{cost_parts, worked};

type Members = Vec<(&'static str, String)>;

pub(super) fn write(explained: &Explained) -> String {
    object(vec![
        ("profile", string(explained.profile.name())),
        ("cost_unit", string(explained.profile.cost_model().unit())),
        ("plan", tree(&explained.root, explained)),
    ])
}

fn tree(entry: &Entry, explained: &Explained) -> String {
    let mut inputs = Vec::new();
    for input in entry.listed_inputs() {
        inputs.push(tree(input, explained));
    }
    let mut members = own_members(entry, explained);
    members.push(("inputs", array(inputs)));
    object(members)
}

#[inline(never)]
fn own_members(entry: &Entry, explained: &Explained) -> Members {
    let id = entry.label.clone().unwrap_or_else(|| entry.id.to_string());
    let mut members = vec![("id", string(&id)), ("operator", string(&entry.operator))];
    members.extend(entry.subject.as_ref().map(|subject| ("subject", string(subject))));
    if explained.attributes != Attributes::None {
        let mut cost = vec![("total", number(explained.profile.cost_model().total(&entry.cost)))];
        cost.extend(cost_parts(entry).map(|(name, part)| (name, number(part))));
        members.push(("details", array(entry.details.iter().map(|detail| string(detail)).collect())));
        members.extend([("rows", number(entry.rows)), ("cost", object(cost))]);
    }
    if explained.attributes == Attributes::All {
        let column = |field: &Field| {
            object(vec![("name", string(&field.name)), ("type", string(&field.column.ty().to_string()))])
        };
        members.push(("columns", array(entry.fields.iter().map(column).collect())));
        for (name, formulas) in ["rows_working", "cost_working"].into_iter().zip(&entry.working) {
            members.push((name, array(formulas.iter().map(|formula| string(&worked(formula))).collect())));
        }
    }
    if let Some(counted) = &entry.actual {
        let error = counted.q_error(entry.rows).map_or("null".to_owned(), number);
        let mut figures =
            vec![("rows", counted.rows.to_string()), ("runs", counted.runs.to_string()), ("q_error", error)];
        figures.extend(counted.is_compiled.then(|| ("compiled", true.to_string())));
        members.push(("actual", object(figures)));
    }
    members
}

fn object(members: Members) -> String {
    let members: Vec<String> = members.iter().map(|(name, value)| format!("\"{name}\":{value}")).collect();
    format!("{{{}}}", members.join(","))
}

fn array(items: Vec<String>) -> String {
    format!("[{}]", items.join(","))
}

fn string(text: &str) -> String {
    let mut out = String::new();
    write_string(&mut out, text);
    out
}

/// JSON has no infinity.
fn number(value: f64) -> String {
    format!("{:?}", value.min(f64::MAX))
}
