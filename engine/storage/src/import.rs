//! Turning a file into a table, a little at a time.

use std::fmt::Display;
use std::sync::Arc;

use planlab_plan::{Error, Result};

use crate::csv::CsvImport;
use crate::source::read_up_to;
use crate::{ByteSource, Table, parquet};

const PARQUET_EXTENSIONS: [&str; 3] = ["parquet", "parq", "pq"];
const TEXT_EXTENSIONS: [&str; 3] = ["csv", "tsv", "psv"];
/// As in `part-0.snappy.parquet`.
const CODEC_EXTENSIONS: [&str; 7] = ["snappy", "gz", "gzip", "zstd", "zst", "lz4", "brotli"];

/// A file that is being read. Drop it to cancel.
pub struct Import(State);

enum State {
    Opened(Option<Table>),
    Csv(Box<CsvImport>),
}

impl Import {
    /// A file is Parquet if its name or its first bytes say so, and otherwise CSV.
    pub fn start(file_name: &str, bytes: Arc<dyn ByteSource>) -> Result<Import> {
        if bytes.size() == 0 {
            return Err(unreadable(file_name, "it is empty"));
        }
        let head = read_up_to(&*bytes, 0, 4096).map_err(|error| unreadable(file_name, error))?;
        let marked = head.starts_with(b"PAR1") || head.starts_with(b"PARE");
        // A CSV file's first column may well be called PARENT.
        if without_extension(file_name, &PARQUET_EXTENSIONS).is_some() || (marked && head.contains(&0)) {
            return Ok(Import(State::Opened(Some(parquet::open(file_name, bytes, marked)?))));
        }
        Ok(Import(State::Csv(Box::new(CsvImport::start(file_name, bytes)?))))
    }

    /// Works for a few milliseconds, and gives the table once it is complete.
    pub fn advance(&mut self) -> Result<Option<Table>> {
        match &mut self.0 {
            State::Opened(table) => {
                table.take().map(Some).ok_or_else(|| Error::internal("the import has already ended"))
            }
            State::Csv(import) => {
                let outcome = import.advance();
                if !matches!(outcome, Ok(None)) {
                    self.0 = State::Opened(None);
                }
                outcome
            }
        }
    }

    /// How much is done, from 0 to 1.
    pub fn fraction(&self) -> f64 {
        match &self.0 {
            State::Opened(_) => 1.0,
            State::Csv(import) => import.fraction(),
        }
    }
}

pub(crate) fn unreadable(file_name: &str, cause: impl Display) -> Error {
    Error::data(format!("cannot read {file_name}: {cause}"))
}

/// Whether a file in a folder is to be loaded, going by its name.
pub fn is_data_file(file_name: &str) -> bool {
    let name = base_name(file_name);
    let named = |extensions| without_extension(name, extensions).is_some();
    !name.starts_with('.') && (named(&PARQUET_EXTENSIONS) || named(&TEXT_EXTENSIONS))
}

/// The file's name without format extensions, made into an identifier: `rain.2023.csv` gives `rain_2023`.
pub fn table_name(file_name: &str) -> String {
    let mut stem = base_name(file_name);
    let formats = [&PARQUET_EXTENSIONS[..], &TEXT_EXTENSIONS, &CODEC_EXTENSIONS, &["txt"]].concat();
    while let Some(shorter) = without_extension(stem, &formats).filter(|shorter| !shorter.is_empty()) {
        stem = shorter;
    }
    let mut name = String::new();
    let mut in_run = false;
    for character in stem.chars() {
        let kept = character.is_alphanumeric() || character == '_';
        if kept || !in_run {
            name.push(if kept { character } else { '_' });
        }
        in_run = !kept;
    }
    if name.chars().next().is_none_or(char::is_numeric) { format!("t_{name}") } else { name }
}

fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn without_extension<'a>(name: &'a str, extensions: &[&str]) -> Option<&'a str> {
    let (stem, extension) = name.rsplit_once('.')?;
    extensions.iter().any(|known| known.eq_ignore_ascii_case(extension)).then_some(stem)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_is_named_after_its_file() {
        let files =
            ["rain.2023.csv", "a/2024 - Sales.CSV", "part-0.snappy.parquet", "données.tsv", "csv.csv"];
        assert_eq!(files.map(table_name), ["rain_2023", "t_2024_Sales", "part_0", "données", "csv"]);
    }

    #[test]
    fn hidden_and_foreign_files_are_not_data() {
        let files = ["a.parquet", "b.CSV", "._a.parquet", "SOURCE.txt", "csv"];
        assert_eq!(files.map(is_data_file), [true, true, false, false, false]);
    }
}
