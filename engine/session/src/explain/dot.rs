//! A plan as a graph for Graphviz, with an arrow from each input to its reader.

use planlab_sql::statement::Attributes;

use super::text::estimates;
use super::{Explained, actual};

pub(super) fn write(explained: &Explained) -> String {
    let mut out = "digraph plan {\n  rankdir=BT;\n  node [shape=box];\n".to_owned();
    for (entry, _) in explained.root.walk() {
        let mut lines = vec![match &entry.label {
            Some(label) => format!("{label} {}", entry.title()),
            None => entry.title(),
        }];
        if explained.attributes != Attributes::None {
            lines.extend_from_slice(&entry.details);
            lines.push(estimates(entry, explained.profile));
        }
        lines.extend(actual::words(entry));
        let label: Vec<String> = lines.iter().map(|line| escaped(line)).collect();
        out += &format!("  n{} [label=\"{}\"];\n", entry.id, label.join("\\n"));
        for input in entry.listed_inputs() {
            out += &format!("  n{} -> n{};\n", input.id, entry.id);
        }
    }
    out + "}"
}

/// Graphviz gives a meaning to backslashes and to HTML's entities.
fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace(char::is_control, " ")
}
