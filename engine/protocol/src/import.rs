//! Files, the choices that make a table of them, and the forms in which a result can leave.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Cell, Failure, ResultColumn};

/// Values by name, such as `separator` or `type.zip`. A reader detects whatever is not given.
pub type ImportOptions = BTreeMap<String, String>;

/// The option that says which reader to use.
pub const FORMAT_OPTION: &str = "format";
/// The option that picks one of the tables of a workbook.
pub const SHEET_OPTION: &str = "sheet";
/// With a column's name after it, the option that sets that column's type.
pub const TYPE_OPTION_PREFIX: &str = "type.";

/// The value of a choice that its reader makes anew for each column, or has not made yet.
pub const AUTO: &str = "auto";

/// What one table is made of.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FileSource {
    /// The file, or the folder of parts.
    pub name: String,
    pub files: Vec<SourceFile>,
    /// The choices that the user made.
    pub options: ImportOptions,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceFile {
    /// The page holds the file under this id.
    pub id: u32,
    /// With the folders that were dropped with it, as in `sales/year=2024/part-0.parquet`.
    pub path: String,
    pub bytes: u64,
}

/// How a file was read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ImportReport {
    /// Each option that applies, `format` first and the columns' types last. Given back as options, their
    /// values make the same table whatever a reader would detect.
    pub choices: Vec<Choice>,
    pub remarks: Vec<Remark>,
    /// The other sheets of a workbook that hold rows.
    pub other_sheets: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub option: String,
    /// For people: "Separator". For a column's type, the column's name.
    pub label: String,
    /// As detected, or as given.
    pub value: String,
    pub offers: Vec<Offer>,
    /// Whether values other than the offers make sense.
    pub takes_others: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    pub value: String,
    pub label: String,
}

/// Something that the user should know of an import, as a whole sentence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    pub text: String,
    /// Present where the file can be read in two ways, and only the user can say which: the option to set.
    pub doubt: Option<String>,
}

/// The start of the table that a file would make. Its types go by those rows alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImportPreview {
    /// Present even if the file cannot be read, so that another choice can be tried.
    pub report: ImportReport,
    pub columns: Vec<ResultColumn>,
    pub rows: Vec<Vec<Cell>>,
    pub failure: Option<Failure>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ExportFormat {
    Csv,
    /// CSV that a spreadsheet opens as it is meant, with no text taken for a formula.
    SpreadsheetCsv,
    Json,
    Parquet,
    Arrow,
    Markdown,
}

impl Choice {
    /// The choice of reader, with which every report begins.
    pub fn format(value: &str) -> Choice {
        let offer = |(value, label): (&str, &str)| Offer { value: value.into(), label: label.into() };
        let formats = [
            ("parquet", "Parquet"),
            ("csv", "CSV"),
            ("json", "JSON"),
            ("arrow", "Arrow"),
            ("excel", "Excel"),
        ];
        Choice {
            option: FORMAT_OPTION.into(),
            label: "Format".into(),
            value: value.into(),
            offers: formats.map(offer).into(),
            takes_others: false,
        }
    }
}

impl ImportReport {
    pub fn as_options(&self) -> ImportOptions {
        self.choices.iter().map(|choice| (choice.option.clone(), choice.value.clone())).collect()
    }
}
