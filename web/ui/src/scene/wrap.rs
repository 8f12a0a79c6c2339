//! Wrapping marked text into rows of a fixed-width font.

use unicode_width::UnicodeWidthChar;

use crate::diff::{Edit, Span};

pub type Row = Vec<Span>;

/// The number of character cells that a row takes.
pub fn cells(row: &[Span]) -> usize {
    row.iter().flat_map(|span| span.text.chars()).map(cells_of).sum()
}

fn cells_of(character: char) -> usize {
    character.width().unwrap_or(1)
}

/// Breaks at spaces where it can, and ends in "…" if rows run out. Removed text is left out.
pub fn wrap(spans: &[Span], width: usize, most_rows: usize) -> Vec<Row> {
    let printable = |character: char| if character.is_control() { ' ' } else { character };
    let shown = spans.iter().filter(|span| span.edit != Edit::Removed);
    let characters: Vec<_> =
        shown.flat_map(|span| span.text.chars().map(|c| (printable(c), span.edit))).collect();
    let mut rest = &characters[..];
    let mut rows = Vec::new();
    while !rest.is_empty() && rows.len() < most_rows {
        let room = fitting(rest, width);
        if room < rest.len() && rows.len() + 1 == most_rows {
            let room = fitting(rest, width.saturating_sub(1));
            let after_a_word = (room.div_ceil(2)..=room).rev().find(|end| rest[end - 1].0 == ' ');
            let mut row = row_of(&rest[..after_a_word.unwrap_or(room)]);
            Span::push(&mut row, "…", Edit::Kept);
            rows.push(row);
            break;
        }
        let end = if room == rest.len() { room } else { best_break(rest, room) };
        rows.push(row_of(&rest[..end]));
        rest = &rest[end..];
        rest = &rest[rest.iter().take_while(|(character, _)| *character == ' ').count()..];
    }
    rows
}

/// How many characters fit. It is at least one, so that wrapping always ends.
fn fitting(characters: &[(char, Edit)], width: usize) -> usize {
    let mut used = 0;
    let fits = characters.iter().take_while(|(character, _)| {
        used += cells_of(*character);
        used <= width
    });
    fits.count().max(1)
}

/// The last AND or OR in the row's second half, else its last space, else its end.
fn best_break(characters: &[(char, Edit)], room: usize) -> usize {
    let starts =
        |at: usize, word: &str| characters[at..].iter().map(|c| c.0).take(word.len()).eq(word.chars());
    let connective = (room.div_ceil(2)..=room).rev().find(|at| starts(*at, " AND ") || starts(*at, " OR "));
    connective.or_else(|| (1..=room).rev().find(|at| starts(*at, " "))).unwrap_or(room)
}

fn row_of(characters: &[(char, Edit)]) -> Row {
    let mut row = Vec::new();
    for (character, edit) in characters {
        Span::push(&mut row, character.encode_utf8(&mut [0; 4]), *edit);
    }
    row
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(text: &str, width: usize, most_rows: usize) -> Vec<String> {
        let text_of = |row: Row| row.into_iter().map(|span| span.text).collect();
        wrap(&Span::kept(text), width, most_rows).into_iter().map(text_of).collect()
    }

    #[test]
    fn rows_break_before_a_connective() {
        assert_eq!(rows("alpha = 1 AND b = 2", 16, 3), ["alpha = 1", "AND b = 2"]);
    }

    #[test]
    fn the_last_row_says_that_there_is_more() {
        assert_eq!(rows("one two three four", 8, 2), ["one two", "three …"]);
    }

    #[test]
    fn long_words_and_wide_characters_stay_inside() {
        assert_eq!(rows("abcdefg", 3, 9), ["abc", "def", "g"]);
        assert_eq!(rows("数据库\nx", 4, 9), ["数据", "库 x"]);
    }

    #[test]
    fn marks_survive_a_break() {
        let span = |text: &str, edit| Span { text: text.to_owned(), edit };
        let line = [span("a ", Edit::Kept), span("gone", Edit::Removed), span("b c", Edit::Added)];
        let expected = [vec![span("a ", Edit::Kept), span("b", Edit::Added)], vec![span("c", Edit::Added)]];
        assert_eq!(wrap(&line, 3, 2), expected);
    }
}
