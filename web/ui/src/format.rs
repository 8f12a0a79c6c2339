//! Numbers and places as people read them.

use planlab_protocol::{FileSource, NodeRows, PlanNode};

/// `1234567` is "1,234,567".
pub fn count(value: u64) -> String {
    let digits = value.to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// "1 row", "1,200 rows".
pub fn counted(value: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(value), if value == 1 { "" } else { "s" })
}

/// An estimate in a few characters: "12", "3.4k", "56M", "7.8e21".
pub fn estimate(value: f64) -> String {
    let mut scaled = value;
    for unit in ["", "k", "M", "B", "T"] {
        if scaled < 999.5 {
            let decimals = usize::from(scaled < 9.95 && (!unit.is_empty() || scaled < 0.95));
            return format!("{}{unit}", format!("{scaled:.decimals$}").trim_end_matches(".0"));
        }
        scaled /= 1000.0;
    }
    format!("{value:.1e}")
}

/// With enough digits to tell rivals apart: "0.25", "62.5", "12,345", "56M".
pub fn cost(value: f64) -> String {
    match value {
        ..1e-9 => "0".to_owned(),
        1e-9..999.5 => {
            let decimals = (2.0 - value.log10().floor()) as usize;
            trimmed(value, decimals.max(1))
        }
        999.5..1e7 => count(value.round() as u64),
        _ => estimate(value),
    }
}

/// With the digits that it takes to check a small cost on paper: "739.954".
pub fn exact_cost(value: f64) -> String {
    match value {
        1.0..999.5 => trimmed(value, 3),
        _ => cost(value),
    }
}

/// Rounded to one or more decimals, without the zeros at the end.
fn trimmed(value: f64, decimals: usize) -> String {
    format!("{value:.decimals$}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// A share from 0 to 1, in whole percent.
pub fn percent(share: f64) -> String {
    if share > 0.0 && share < 0.005 { "<1%".to_owned() } else { format!("{:.0}%", share * 100.0) }
}

/// "512 B", "3.4 kB", "56 MB".
pub fn bytes(value: u64) -> String {
    let mut scaled = value as f64;
    let mut unit = "B";
    for larger in ["kB", "MB", "GB", "TB"] {
        if scaled >= 999.5 {
            (scaled, unit) = (scaled / 1000.0, larger);
        }
    }
    let decimals = usize::from(scaled < 9.95);
    format!("{} {unit}", format!("{scaled:.decimals$}").trim_end_matches(".0"))
}

/// "3.4 kB", or "12 files, 56 MB".
pub fn extent_of(source: &FileSource) -> String {
    let size = bytes(source.files.iter().map(|file| file.bytes).sum());
    match source.files.len() {
        1 => size,
        files => format!("{}, {size}", counted(files as u64, "file")),
    }
}

/// The start of a cell's text, on one line.
pub fn shortened(text: &str, characters: usize) -> String {
    text.chars().take(characters).map(|character| if character == '\n' { '↵' } else { character }).collect()
}

/// The start of a script, with single spaces between its words.
pub fn gist(text: &str, characters: usize) -> String {
    text.split_whitespace()
        .flat_map(|word| " ".chars().chain(word.chars()))
        .skip(1)
        .take(characters)
        .collect()
}

pub fn duration(milliseconds: f64) -> String {
    match milliseconds {
        // Some browsers' clocks tick only in whole milliseconds.
        ..0.05 => "under 1 ms".to_owned(),
        0.05..9.95 => format!("{milliseconds:.1} ms"),
        9.95..999.5 => format!("{milliseconds:.0} ms"),
        _ => format!("{:.1} s", milliseconds / 1000.0),
    }
}

/// "5 minutes ago".
pub fn age(milliseconds: f64) -> String {
    let units = [(86_400_000.0, "day"), (3_600_000.0, "hour"), (60_000.0, "minute")];
    match units.into_iter().find(|(length, _)| milliseconds >= *length) {
        Some((length, unit)) => format!("{} ago", counted((milliseconds / length) as u64, unit)),
        None => "just now".to_owned(),
    }
}

pub fn real_rows(rows: NodeRows) -> String {
    match rows.runs {
        0 => "not run".to_owned(),
        _ if rows.shipped_bytes > 0 => {
            format!("{}, {}", counted(rows.rows, "row"), bytes(rows.shipped_bytes))
        }
        1 if rows.is_thinned => format!("{}, filtered", counted(rows.rows, "row")),
        1 => counted(rows.rows, "row"),
        runs => format!("{}, {} in all", counted(runs, "run"), counted(rows.rows, "row")),
    }
}

/// All of an operator's lines, as one.
pub fn particulars(node: &PlanNode) -> String {
    node.lines.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join("; ")
}

/// "Scan emp e".
pub fn title(node: &PlanNode) -> String {
    match &node.subject {
        Some(subject) => format!("{} {subject}", node.operator),
        None => node.operator.clone(),
    }
}

/// A title that tells one join from another in a list: "HashJoin e.dept_id = d.id".
pub fn telling_title(node: &PlanNode) -> String {
    match node.lines.first().filter(|_| node.subject.is_none()) {
        Some(line) => format!("{} {}", node.operator, line.text),
        None => title(node),
    }
}

/// Ends a message with a full stop, if it has none.
pub fn sentence(text: &str) -> String {
    let stop = if text.ends_with(['.', '?', '!']) { "" } else { "." };
    format!("{text}{stop}")
}

/// Why a file was refused, as a sentence that names it.
pub fn refusal(file: &str, message: &str) -> String {
    let mut text = sentence(message);
    if !text.contains(file) {
        return format!("{file}: {text}");
    }
    if let Some(first) = text.get_mut(..1).filter(|_| !message.starts_with(file)) {
        first.make_ascii_uppercase();
    }
    text
}

/// The place of an offset in UTF-16 units. Columns count characters.
pub fn place(text: &str, offset: u32) -> String {
    let (mut line, mut column, mut units) = (1, 1, 0);
    for character in text.chars() {
        units += character.len_utf16();
        if units > offset as usize {
            break;
        }
        (line, column) = if character == '\n' { (line + 1, 1) } else { (line, column + 1) };
    }
    format!("line {line}, column {column}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_exact_and_grouped() {
        assert_eq!([0, 999, 1000, 1_234_567].map(count), ["0", "999", "1,000", "1,234,567"]);
    }

    #[test]
    fn estimates_stay_short() {
        let values = [0.0, 0.3, 1.4, 999.4, 999.6, 3400.0, 56e6, 7.8e21];
        assert_eq!(values.map(estimate), ["0", "0.3", "1", "999", "1k", "3.4k", "56M", "7.8e21"]);
    }

    #[test]
    fn costs_keep_their_telling_digits() {
        let values = [0.0, 0.002_54, 62.5, 100.0, 402.5, 12_345.4, 56e6];
        assert_eq!(values.map(cost), ["0", "0.00254", "62.5", "100", "402.5", "12,345", "56M"]);
    }

    #[test]
    fn sizes_take_the_unit_that_keeps_them_short() {
        assert_eq!(
            [0, 999, 3400, 999_600, 4_300_000_000].map(bytes),
            ["0 B", "999 B", "3.4 kB", "1 MB", "4.3 GB"]
        );
    }

    #[test]
    fn repeated_runs_are_told_apart() {
        let text = |rows, runs| real_rows(NodeRows { node: 0, rows, runs, ..NodeRows::default() });
        assert_eq!([text(0, 0), text(1, 1), text(3, 3)], ["not run", "1 row", "3 runs, 3 rows in all"]);
    }

    #[test]
    fn places_count_characters_not_units() {
        assert_eq!(place("a\n'😀' x", 7), "line 2, column 5");
        assert_eq!(place("ab", 9), "line 1, column 3");
    }
}
