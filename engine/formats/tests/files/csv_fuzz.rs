//! Random tables in random dialects, read back whole and damaged.

use fastrand::Rng;
use planlab_plan::Value;

use crate::csv_files::csv_with;
use crate::fuzz::{each_mutant, rounds};
use crate::reading::survives;

const WORDS: [&str; 14] = ["a", "Zoë", " ", ",", ";", "\t", "|", "\"", "'", "\\", "\n", "\r\n", "7", "€"];
const MONTHS: [&str; 3] = ["Jan", "Feb", "Mar"];

struct Style {
    separator: &'static str,
    line_end: &'static str,
    quotes_all: bool,
    has_backslashes: bool,
    has_decimal_commas: bool,
    dates: u8,
}

impl Style {
    fn random(rng: &mut Rng) -> Style {
        let separator = rng.choice([",", ";", "\t", "|"]).unwrap();
        Style {
            separator,
            line_end: rng.choice(["\n", "\r\n", "\r"]).unwrap(),
            quotes_all: rng.bool(),
            has_backslashes: rng.u8(..4) == 0,
            has_decimal_commas: separator != "," && rng.bool(),
            dates: rng.u8(..4),
        }
    }

    fn line(&self, cells: [String; 4]) -> String {
        let field = |cell: String| {
            if !self.quotes_all && !cell.contains(self.separator) && !cell.contains(['"', '\r', '\n']) {
                return cell;
            }
            match self.has_backslashes {
                true => format!("\"{}\"", cell.replace('\\', "\\\\").replace('"', "\\\"")),
                false => format!("\"{}\"", cell.replace('"', "\"\"")),
            }
        };
        cells.map(field).join(self.separator) + self.line_end
    }

    fn amount(&self, cents: u32) -> String {
        let (group, mark) = if self.has_decimal_commas { ('.', ',') } else { (',', '.') };
        match cents / 100_000 {
            0 => format!("{}{mark}{:02}", cents / 100, cents % 100),
            thousands => format!("{thousands}{group}{:03}{mark}{:02}", cents / 100 % 1000, cents % 100),
        }
    }

    fn date(&self, month: usize, day: u8) -> String {
        match self.dates {
            0 => format!("2024-{month:02}-{day:02}"),
            1 => format!("{day:02}.{month:02}.2024"),
            2 => format!("{month}/{day}/2024"),
            _ => format!("{} {day}, 2024", MONTHS[month - 1]),
        }
    }
}

/// A file, whether it escapes with backslashes, and its table.
fn random_file(rng: &mut Rng, rows: usize) -> (Vec<u8>, bool, Vec<String>) {
    let style = Style::random(rng);
    let mut text = if rng.bool() { format!("Sales{0}{0}", style.line_end) } else { String::new() };
    text += &style.line(["id", "note", "amount", "day"].map(String::from));
    let mut columns: [Vec<String>; 4] = Default::default();
    for row in 0..rows {
        let note =
            format!("x{}", (0..rng.usize(..6)).map(|_| rng.choice(WORDS).unwrap()).collect::<String>());
        let note = Some(note).filter(|_| row == 0 || rng.u8(..8) > 0);
        let (id, cents, month) = (rng.i64(..) >> rng.u8(..64), rng.u32(..300_000), rng.usize(1..=3));
        // Only the last date need show which part is the day.
        let day = if row + 1 == rows { 28 } else { rng.u8(1..=12) };
        let cells =
            [id.to_string(), note.clone().unwrap_or_default(), style.amount(cents), style.date(month, day)];
        text += &style.line(cells);
        let amount = Value::Double(f64::from(cents) / 100.0).to_string();
        let values =
            [id.to_string(), note.unwrap_or("NULL".into()), amount, format!("2024-{month:02}-{day:02}")];
        columns.iter_mut().zip(values).for_each(|(column, value)| column.push(value));
    }
    let bytes = match rng.u8(..4) {
        0 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        1 => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into_bytes(),
    };
    let heads = ["id BIGINT", "note VARCHAR", "amount DOUBLE", "day DATE"];
    let table = heads.iter().zip(columns).map(|(head, values)| format!("{head}: {}", values.join(" | ")));
    (bytes, style.has_backslashes, table.collect())
}

#[test]
fn fuzz_any_dialect_is_read_back() {
    for round in 0..rounds(400) {
        let rng = &mut Rng::with_seed(round as u64);
        // A few span several reads and pieces.
        let rows = if round % 400 == 7 { 40_000 } else { rng.usize(1..30) };
        let (bytes, has_backslashes, table) = random_file(rng, rows);
        // Nothing in a file need show whether "\\" is one backslash or two.
        let options = if has_backslashes { &[("escape", "backslash")][..] } else { &[] };
        let outcome = csv_with(bytes, options);
        assert!(outcome.columns == Ok(table), "round {round}: {:.600}", format!("{:?}", outcome.columns));
    }
}

#[test]
fn fuzz_damaged_csv_gives_a_table_or_a_refusal() {
    let mut samples: Vec<Vec<u8>> = (0..8).map(|seed| random_file(&mut Rng::with_seed(seed), 6).0).collect();
    let written: [&[u8]; 5] = [
        b"sep=;\nReport;;\n;;\nn;at;ok\n1.234;31-Jan-24 1:05 PM;true\nNA;2024-01-31T12:00:00.5+01:00;\n\nTotal;3;\n",
        b"| a | b |\n|---|--:|\n| caf\xE9 | 1 234 |\n| =\"007\" | (2.5) |\n",
        b"# note\nA:int,B:string,C:date\n1,'x',2024-01-31\n# more\n2,'y',01/02/03\n",
        b"n\n1,5\n\n-0\n2e3\n",
        b"1,12:30,\"2,5\",01/02/2024\n2,01:00:59,\"1,234\",02/02/2024\n",
    ];
    samples.extend(written.map(<[u8]>::to_vec));
    each_mutant(&samples, 3000, |bytes| survives("t.csv", bytes));
}
