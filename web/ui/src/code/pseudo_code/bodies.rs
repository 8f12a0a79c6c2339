//! The methods of each kind of iterator. A loop in `next` goes on where the last call left it.

use planlab_protocol::{Act, IteratorKind};

use super::Cue::{Calls, Does};
use super::{Call, Writer, joins, tuple};

pub(super) fn write(code: &mut Writer) {
    match code.info.kind {
        IteratorKind::Scan => source(code, "go to the table's first row"),
        IteratorKind::IndexScan if code.info.conditions.is_empty() => {
            source(code, "go to the index's first row")
        }
        IteratorKind::IndexScan => {
            source(code, &format!("ask the index for {}", code.info.conditions.join(" AND ")))
        }
        IteratorKind::Values => source(code, "go to the first of the values"),
        IteratorKind::Whole => source(code, "computed whole by the executor"),
        IteratorKind::Filter | IteratorKind::Project | IteratorKind::Output | IteratorKind::Limit => {
            streaming(code)
        }
        IteratorKind::Join { hands_up_pairs, alone } => joins::write(code, hands_up_pairs, alone),
        IteratorKind::HashAggregate => hash_aggregate(code),
        IteratorKind::StreamAggregate => stream_aggregate(code),
        IteratorKind::Sort | IteratorKind::TopN => sort(code),
        IteratorKind::Union | IteratorKind::UnionAll => union(code),
    }
}

fn source(code: &mut Writer, opening: &str) {
    code.method(Call::Open, opening, &[]);
    code.method(Call::Next, "", &[]);
    code.step("for each remaining row:", &[]);
    if code.info.kind == IteratorKind::Scan {
        reject(code);
    }
    code.does("  return row", Act::HandUp);
    code.does("return end", Act::End);
    code.method(Call::Close, "done", &[]);
}

fn reject(code: &mut Writer) {
    if !code.info.conditions.is_empty() {
        code.does(&format!("  skip unless {}", code.info.conditions.join(" AND ")), Act::Reject);
    }
}

fn streaming(code: &mut Writer) {
    let info = code.info;
    code.method(Call::Open, "input.open()", &[Calls(0, Call::Open)]);
    code.method(Call::Next, "", &[]);
    let asking = match (info.kind, info.fetch) {
        (IteratorKind::Project | IteratorKind::Output, _) => "if row = input.next():".to_owned(),
        (_, Some(fetch)) => format!("while returned < {fetch} and row = input.next():"),
        (_, None) => "while row = input.next():".to_owned(),
    };
    code.step(&asking, &[Calls(0, Call::Next)]);
    reject(code);
    if info.offset > 0 {
        code.does(&format!("  skip the first {}", info.offset), Act::Reject);
    }
    let row = match info.kind {
        IteratorKind::Project => tuple(&info.items),
        IteratorKind::Output => tuple(&info.columns),
        _ => "row".to_owned(),
    };
    code.does(&format!("  return {row}"), Act::HandUp);
    code.does("return end", Act::End);
    code.method(Call::Close, "input.close()", &[Calls(0, Call::Close)]);
}

fn adding(code: &Writer, group: &str) -> String {
    match code.info.items.is_empty() {
        true => format!("note {group}"),
        false => format!("{group}.add({})", code.info.items.join(", ")),
    }
}

fn hash_aggregate(code: &mut Writer) {
    code.method(Call::Open, "", &[]);
    if code.info.keys.is_empty() {
        code.does("begin the only group", Act::Hold);
        code.drain(&[(adding(code, "group"), &[Act::Update])]);
    } else {
        let group = format!("groups[{}]", code.info.keys.join(", "));
        code.drain(&[(adding(code, &group), &[Act::Hold, Act::Update])]);
    }
    hand_up_held(code, "group", "groups");
}

fn stream_aggregate(code: &mut Writer) {
    code.method(Call::Open, "input.open()", &[Calls(0, Call::Open)]);
    code.method(Call::Next, "", &[]);
    code.step("begin a group, with any row put by", &[Does(Act::Release), Does(Act::Hold)]);
    code.step("while row = input.next():", &[Calls(0, Call::Next)]);
    code.step(&format!("  if {} is new: put row by, stop", tuple(&code.info.keys)), &[]);
    code.does(&format!("  {}", adding(code, "group")), Act::Update);
    code.does("if the group has a row: return group", Act::HandUp);
    code.does("return end", Act::End);
    code.method(Call::Close, "input.close()", &[Calls(0, Call::Close)]);
}

fn sort(code: &mut Writer) {
    let (info, order) = (code.info, code.info.keys.join(", "));
    code.method(Call::Open, "", &[]);
    if info.kind == IteratorKind::TopN {
        let most = info.offset.saturating_add(info.fetch.unwrap_or(u64::MAX));
        code.drain(&[
            (format!("rows.insert(row), by {order}"), &[Act::Hold]),
            (format!("if more than {most}: drop the last"), &[Act::Release]),
        ]);
    } else {
        code.drain(&[("rows.add(row)".to_owned(), &[Act::Hold])]);
        code.does(&format!("sort rows by {order}"), Act::Sort);
    }
    let end = info.fetch.map(|fetch| info.offset.saturating_add(fetch).to_string());
    match (info.offset, end) {
        (0, None) => hand_up_held(code, "row", "rows"),
        (start, end) => hand_up_held(code, "row", &format!("rows[{start}..{}]", end.unwrap_or_default())),
    }
}

fn hand_up_held(code: &mut Writer, one: &str, all: &str) {
    code.method(Call::Next, "", &[]);
    code.step(&format!("for each remaining {one} of {all}:"), &[]);
    code.does(&format!("  return {one}"), Act::HandUp);
    code.does("return end", Act::End);
    code.method(Call::Close, &format!("free the {one}s"), &[]);
}

fn union(code: &mut Writer) {
    let any = |call| [Calls(0, call), Calls(1, call)];
    code.method(Call::Open, "i = 0; inputs[i].open()", &any(Call::Open));
    code.method(Call::Next, "", &[]);
    code.step("loop:", &[]);
    code.step("  while row = inputs[i].next():", &any(Call::Next));
    if code.info.kind == IteratorKind::Union {
        code.does("    skip if row is in seen", Act::Reject);
        code.does("    seen.add(row)", Act::Hold);
    }
    code.does("    return row", Act::HandUp);
    code.step("  inputs[i].close(); i += 1", &any(Call::Close));
    code.does(&format!("  if i = {}: return end", code.info.inputs.len()), Act::End);
    code.step("  inputs[i].open()", &any(Call::Open));
    code.method(Call::Close, "close the input that is open", &any(Call::Close));
}
