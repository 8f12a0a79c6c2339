//! The files that are generated from the function table. `UPDATE_DOCS=1` rewrites them.

use std::collections::BTreeSet;
use std::path::Path;

use planlab_plan::{Entry, Family, reference};
use planlab_tests::lab::Lab;

const INTRODUCTION: &str = include_str!("introduction.md");

fn assert_current(file: &str, text: &str) {
    let path = Path::new(&std::env::var("CARGO_MANIFEST_DIR").unwrap()).join("..").join(file);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, text).unwrap();
    }
    let is_current = std::fs::read_to_string(path).is_ok_and(|stored| stored == text);
    assert!(is_current, "{file} is stale; run UPDATE_DOCS=1 cargo test --test engine functions::page");
}

fn query(entry: &Entry) -> String {
    let source = match entry.family {
        Family::Aggregates => " FROM emp",
        Family::Windows => " FROM emp ORDER BY id",
        _ => "",
    };
    format!("SELECT {}{source}", entry.example)
}

fn row(entry: &Entry, lab: &mut Lab) -> String {
    let results = lab.rows(&query(entry)).unwrap_or_else(|error| panic!("{error}\n{}", entry.example));
    let ty = lab.trace(&query(entry)).unwrap().plan(0).props().columns[0].ty();
    let is_shown =
        |name: &str| entry.usage.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name);
    let hidden = entry.call_names().filter(|name| !is_shown(name));
    let aliases: Vec<String> = hidden.map(|name| format!("`{name}`")).collect();
    let also = if aliases.is_empty() { String::new() } else { format!(" Also {}.", aliases.join(", ")) };
    let cells = [
        format!("`{}`", entry.usage.replace(", or ", "`, or `")),
        format!("{}.{also}", entry.summary.trim_end_matches('.')),
        format!("`{}`", entry.example),
        format!("`{}` {ty}", results.join(", ")),
    ];
    format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))
}

#[test]
fn the_reference_page_is_current() {
    let mut lab = Lab::with_samples();
    let mut page = INTRODUCTION.to_owned();
    for entries in reference().chunk_by(|a, b| a.family == b.family) {
        page += &format!("\n## {}\n\n", entries[0].family.title());
        page += "| Function | Gives | Example | Result |\n|---|---|---|---|\n";
        page.extend(entries.iter().map(|entry| row(entry, &mut lab)));
    }
    assert_current("docs/functions.md", &page);
}

#[test]
fn the_editor_knows_every_name() {
    let names: BTreeSet<&str> = reference().iter().flat_map(Entry::call_names).collect();
    let lines: String = names.iter().map(|name| format!("  '{name}',\n")).collect();
    let comment = "// Generated from the function table by tests/engine/functions/page.rs.";
    assert_current(
        "web/ui/js/function-names.ts",
        &format!("{comment}\nexport const FUNCTION_NAMES = [\n{lines}];\n"),
    );
}

#[test]
fn every_example_keeps_its_answer_through_all_steps() {
    let mut lab = Lab::with_samples();
    reference().iter().for_each(|entry| drop(lab.prove(&query(entry))));
}

#[test]
fn there_are_well_over_a_hundred() {
    let called = reference().into_iter().filter(|entry| entry.family != Family::Operators);
    assert!(called.map(|entry| entry.name()).collect::<BTreeSet<_>>().len() >= 150);
}

#[test]
fn a_table_lists_them() {
    let rows = Lab::empty().rows("SELECT family, usage FROM sys.functions WHERE name = 'ceiling'");
    assert_eq!(rows.unwrap(), ["Numbers|ceil(number)"]);
}
