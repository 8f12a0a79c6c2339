//! The messages between the modules. Rows and written bytes travel beside them.

use planlab_plan::{Error, ErrorKind, Result, Type};
use planlab_protocol::{ExportFormat, ImportOptions, ImportReport};
use planlab_storage::Columns;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(crate) enum Order {
    StartReading {
        name: String,
        paths: Vec<String>,
        options: ImportOptions,
        most_rows: Option<u64>,
        most_bytes: u64,
    },
    Advance,
    Report,
    StartWriting(ExportFormat, NamedColumns),
    Write,
    EndGroup,
    Finish,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Answer {
    /// With the fraction that is done.
    Working(f64),
    Columns(NamedColumns),
    Rows {
        file: usize,
        fraction: f64,
    },
    Report(ImportReport),
    Done,
    /// With the position of its kind in [`KINDS`].
    Failed(usize, String),
}

/// The errors that a reader or a writer can have. Any other is the first.
const KINDS: [ErrorKind; 6] = [
    ErrorKind::Internal,
    ErrorKind::Data,
    ErrorKind::Limit,
    ErrorKind::Unsupported,
    ErrorKind::Binding,
    ErrorKind::Runtime,
];

/// Each column's name, and its type's.
#[derive(Serialize, Deserialize)]
pub(crate) struct NamedColumns(Vec<(String, String)>);

impl NamedColumns {
    pub fn of(columns: &Columns) -> NamedColumns {
        NamedColumns(columns.iter().map(|(name, ty)| (name.clone(), ty.to_string())).collect())
    }

    pub fn into_columns(self) -> Result<Columns> {
        let typed = |(name, ty): (String, String)| {
            Ok((name, Type::named(&ty).ok_or_else(|| Error::internal(format!("there is no type {ty}")))?))
        };
        self.0.into_iter().map(typed).collect()
    }
}

impl Answer {
    pub fn failed(error: Error) -> Answer {
        Answer::Failed(KINDS.iter().position(|kind| *kind == error.kind).unwrap_or(0), error.message)
    }

    pub fn unless_failed(self) -> Result<Answer> {
        match self {
            Answer::Failed(kind, message) => Err(Error::new(*KINDS.get(kind).unwrap_or(&KINDS[0]), message)),
            answer => Ok(answer),
        }
    }
}

pub(crate) fn types_of(columns: &Columns) -> Vec<Type> {
    columns.iter().map(|(_, ty)| *ty).collect()
}

pub(crate) fn misunderstood() -> Error {
    Error::internal("the engine and its file formats misunderstood each other")
}
