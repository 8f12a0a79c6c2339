//! One event of the iterators, as a sentence.

use planlab_protocol::{Act, Alone, Cell, IteratorKind};

use super::Replay;
use crate::format::{counted, shortened};

const LONGEST_ROW: usize = 80;
const LONGEST_CONDITION: usize = 120;

/// Such as "(1, Ada, NULL)".
pub fn row_text(row: &[Cell], characters: usize) -> String {
    let cells: Vec<&str> = row.iter().map(|cell| cell.as_deref().unwrap_or("NULL")).collect();
    format!("({})", clipped(&cells.join(", "), characters))
}

fn clipped(text: &str, characters: usize) -> String {
    shortened(text, characters) + if text.chars().nth(characters).is_some() { "…" } else { "" }
}

/// `name` gives an operator's title.
pub fn narrate(replay: &Replay, name: &dyn Fn(u32) -> String) -> String {
    let (event, stack) = (replay.event, replay.stack());
    let Some((frame, callers)) = stack.split_last() else { return String::new() };
    let (own, info) = (name(event.node), frame.info);
    let caller = callers.last().map(|caller| name(caller.info.node));
    let row = row_text(&event.row, LONGEST_ROW);
    let condition = clipped(&info.conditions.join(" AND "), LONGEST_CONDITION);
    let streaming =
        info.inputs.last().and_then(|input| replay.frame(*input)).map_or(&[][..], |input| input.handed_up);
    let held = event.places.first().and_then(|place| frame.held.get(*place as usize)?.get(info.keys.len()..));
    let [streaming, held] = [streaming, held.unwrap_or_default()].map(|row| row_text(row, LONGEST_ROW));
    let is_grouping = matches!(info.kind, IteratorKind::HashAggregate | IteratorKind::StreamAggregate);
    match (event.act, info.kind) {
        (Act::Open, IteratorKind::Whole) => {
            format!(
                "{own} is opened. It has no iterator here: the executor computed it whole, with all below it."
            )
        }
        (Act::Open | Act::Next | Act::Close, _) => {
            format!("{} calls {} on {own}.", caller.as_deref().unwrap_or("The client"), frame.call.words())
        }
        (Act::HandUpAlone, IteratorKind::Join { alone, .. }) => by_itself(&own, alone[1], &row),
        (Act::HandUpHeld, IteratorKind::Join { alone, .. }) => by_itself(&own, alone[0], &row),
        (Act::HandUp | Act::HandUpAlone | Act::HandUpHeld, _) => match caller {
            Some(caller) => format!("{own} hands {row} up to {caller}."),
            None => format!("{own} hands up {row}, a row of the result."),
        },
        (Act::End, IteratorKind::Limit) if Some(frame.next_calls - 1) == info.fetch => {
            format!("{own} has handed up all that it may, and asks its input for no more.")
        }
        (Act::End, _) => format!("{own} has no more rows."),
        (Act::Reject, IteratorKind::Join { .. }) => {
            format!("{own} tries {streaming} with {held}, but {condition} is not true.")
        }
        (Act::Reject, IteratorKind::Limit) => format!("{own} skips {row}, for its OFFSET."),
        (Act::Reject, IteratorKind::Union) => format!("{own} drops {row}, which it has seen before."),
        (Act::Reject, _) => format!("{own} drops {row}, for which {condition} is not true."),
        (Act::Match, _) => format!("{own} notes that {streaming} matches {held}."),
        (Act::LookUp, _) => {
            format!("{own} looks the key {row} up, and finds {}.", counted(event.places.len() as u64, "row"))
        }
        (Act::Hold, _) if is_grouping => format!("{own} begins a group, which stands at {row}."),
        (Act::Hold, IteratorKind::Join { .. }) if !info.keys.is_empty() => {
            let key = row_text(event.row.get(..info.keys.len()).unwrap_or_default(), LONGEST_ROW);
            format!("{own} puts {held} into its hash table, under the key {key}.")
        }
        (Act::Hold, IteratorKind::TopN) => format!("{own} puts {row} in its place among the best so far."),
        (Act::Hold, _) => format!("{own} keeps {row}."),
        (Act::Update, _) => format!("{own} adds {streaming} to its group, which now stands at {row}."),
        (Act::Release, _) if is_grouping => format!("{own} forgets the group {row}, which it has handed up."),
        (Act::Release, _) => format!("{own} has a row too many, and lets the worst go: {row}."),
        (Act::Sort, _) => {
            format!("{own} has all of its input, and sorts {}.", counted(frame.held.len() as u64, "row"))
        }
    }
}

fn by_itself(own: &str, alone: Alone, row: &str) -> String {
    match alone {
        Alone::Padded => format!("{own} hands up {row}: a row that found no match, padded with NULLs."),
        Alone::IfUnmatched => format!("{own} hands up {row}, since it found no match."),
        Alone::Marked => format!("{own} hands up {row}, whose mark says whether it found a match."),
        Alone::IfMatched | Alone::Never => format!("{own} hands up {row}, since it found a match."),
    }
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::sorting;
    use super::*;

    #[test]
    fn a_sentence_names_who_calls_and_what_is_handed_up() {
        let (plan, iteration) = sorting();
        let name = |node| plan.find(node).unwrap().operator.clone();
        let sentence = |position| narrate(&Replay::at(&iteration, position).unwrap(), &name);
        assert_eq!(sentence(0), "The client calls open() on Sort.");
        assert_eq!(sentence(3), "Scan hands (b) up to Sort.");
        assert_eq!(sentence(11), "Sort has all of its input, and sorts 2 rows.");
        assert_eq!(sentence(13), "Sort hands up (a), a row of the result.");
    }

    #[test]
    fn a_long_row_is_cut() {
        assert_eq!(row_text(&[None, Some("é\n".repeat(50))], 9), "(NULL, é↵é…)");
    }
}
