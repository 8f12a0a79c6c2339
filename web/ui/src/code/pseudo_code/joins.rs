//! The methods of a hash join and of a nested loop, for each kind of join.

use planlab_protocol::{Act, Alone};

use super::Cue::Calls;
use super::{Call, Writer, input_name};

pub(super) fn write(code: &mut Writer, hands_up_pairs: bool, [held_alone, streaming_alone]: [Alone; 2]) {
    let (info, streaming) = (code.info, input_name(code.info, 1));
    let (all, shelf, partners) = match info.keys.is_empty() {
        true => ("rows", "rows".to_owned(), "rows".to_owned()),
        false => {
            ("table", format!("table[{}]", info.keys.join(", ")), format!("table[{}]", info.items.join(", ")))
        }
    };
    code.method(Call::Open, "", &[]);
    code.drain(&[(format!("{shelf}.add(row)"), &[Act::Hold])]);
    code.step(&format!("{streaming}.open()"), &[Calls(1, Call::Open)]);

    code.method(Call::Next, "going on where it left off", &[]);
    code.step(&format!("while row = {streaming}.next():"), &[Calls(1, Call::Next)]);
    code.does(&format!("  for held in {partners}:"), Act::LookUp);
    if !info.conditions.is_empty() {
        code.does(&format!("    skip unless {}", info.conditions.join(" AND ")), Act::Reject);
    }
    let marked = [("held.matched = ", held_alone), ("row.matched = ", streaming_alone)];
    let marked: String =
        marked.iter().filter(|(_, alone)| *alone != Alone::Never).map(|(text, _)| *text).collect();
    if !marked.is_empty() {
        let stops = if !hands_up_pairs && held_alone == Alone::Never { "; stop looking" } else { "" };
        code.does(&format!("    {marked}true{stops}"), Act::Match);
    }
    if hands_up_pairs {
        code.does("    return row + held", Act::HandUp);
    }
    if let Some(text) = by_itself("row", streaming_alone) {
        code.does(&format!("  {text}"), Act::HandUpAlone);
    }
    if let Some(text) = by_itself("held", held_alone) {
        code.step(&format!("for held in {all}:"), &[]);
        code.does(&format!("  {text}"), Act::HandUpHeld);
    }
    code.does("return end", Act::End);
    code.method(Call::Close, &format!("free the {all}; {streaming}.close()"), &[Calls(1, Call::Close)]);
}

fn by_itself(row: &str, alone: Alone) -> Option<String> {
    Some(match alone {
        Alone::Never => return None,
        Alone::Padded => format!("if not {row}.matched: return {row} + NULLs"),
        Alone::IfMatched => format!("if {row}.matched: return {row}"),
        Alone::IfUnmatched => format!("if not {row}.matched: return {row}"),
        Alone::Marked => format!("return {row} + {row}.matched"),
    })
}
