//! Making a table in memory of what a reader gives, with the columns of partition folders added.

use planlab_plan::{ColumnDef, ColumnStats, Error, Result, Type, Value, same_name};
use planlab_protocol::{ImportOptions, ImportReport, TYPE_OPTION_PREFIX};

use crate::choices::{given_types, type_choice};
use crate::import::Importer;
use crate::partitions::{PARTITIONS, Partitions};
use crate::retype::retype;
use crate::{Columns, Draft, Formats, Piece, ReadRequest, Reader, Reading, Table, Vector, unreadable};

pub(crate) struct Loading {
    name: String,
    reader: Box<dyn Reader>,
    partitions: Result<Partitions>,
    /// The types that were given for partition keys, of which the reader is not told.
    key_types: ImportOptions,
    keys: Vec<KeyColumn>,
    table: Option<Draft>,
}

struct KeyColumn {
    name: String,
    ty: Type,
    values: KeyValues,
}

enum KeyValues {
    /// One for each file.
    OfFolders(Vec<Value>),
    /// The files have the column too, at this position and with this type.
    InFiles(usize, Type),
}

impl Loading {
    pub fn new(mut request: ReadRequest, formats: &dyn Formats) -> Loading {
        let partitions = Partitions::of(&request);
        request.options.remove(PARTITIONS.option);
        let is_of_key = |(option, _): &(String, String)| {
            let column = option.strip_prefix(TYPE_OPTION_PREFIX);
            column.is_some_and(|column| {
                partitions.as_ref().is_ok_and(|partitions| partitions.key(column).is_some())
            })
        };
        let (key_types, options) = std::mem::take(&mut request.options).into_iter().partition(is_of_key);
        let name = request.name.clone();
        let reader = formats.reader(ReadRequest { options, ..request });
        Loading { name, reader, partitions, key_types, keys: Vec::new(), table: None }
    }

    fn with_keys(&mut self, mut columns: Columns) -> Result<Columns> {
        let keys = self.partitions.as_ref().map_err(Error::clone)?.keys();
        let names: Vec<String> = keys.iter().map(|key| key.name.clone()).collect();
        for (key, given) in keys.iter().zip(given_types(&self.key_types, &names)?) {
            self.keys.push(match columns.iter().position(|(name, _)| same_name(name, &key.name)) {
                Some(position) => {
                    let (name, own) = columns[position].clone();
                    columns[position].1 = given.unwrap_or(own);
                    KeyColumn { name, ty: given.unwrap_or(own), values: KeyValues::InFiles(position, own) }
                }
                None => {
                    let ty = given.unwrap_or_else(|| key.detected_type());
                    columns.push((key.name.clone(), ty));
                    KeyColumn { name: key.name.clone(), ty, values: KeyValues::OfFolders(key.values(ty)?) }
                }
            });
        }
        Ok(columns)
    }
}

impl Importer for Loading {
    fn advance(&mut self) -> Result<Option<Table>> {
        match (self.reader.advance()?, self.table.as_mut()) {
            (Reading::Working, _) => {}
            (Reading::Columns(columns), _) => {
                let columns = self.with_keys(columns).map_err(|error| unreadable(&self.name, error))?;
                let define =
                    |(name, ty)| ColumnDef { name, ty, not_null: false, stats: ColumnStats::default() };
                self.table = Some(Draft::new(columns.into_iter().map(define).collect()));
            }
            (Reading::Rows { file, piece }, Some(table)) => {
                let vectors =
                    vectors(&piece, file, &self.keys).map_err(|cause| unreadable(&self.name, cause))?;
                table.load(piece.rows(), vectors);
            }
            (Reading::Done, Some(_)) => return Ok(self.table.take().map(Draft::finish)),
            (_, None) => return Err(Error::internal("a reader gave no columns")),
        }
        Ok(None)
    }

    fn fraction(&self) -> f64 {
        self.reader.fraction()
    }

    fn report(&self) -> ImportReport {
        let mut report = self.reader.report();
        let choices = &mut report.choices;
        let types = choices.iter().position(|choice| choice.option.starts_with(TYPE_OPTION_PREFIX));
        if let Some(choice) = self.partitions.as_ref().ok().and_then(Partitions::choice) {
            choices.insert(types.unwrap_or(choices.len()), choice);
        }
        for key in self.keys.iter().map(|key| type_choice(&key.name, key.ty)) {
            match choices.iter_mut().find(|choice| choice.option == key.option) {
                Some(of_reader) => *of_reader = key,
                None => choices.push(key),
            }
        }
        report
    }
}

fn vectors(piece: &Piece, file: usize, keys: &[KeyColumn]) -> std::result::Result<Vec<Vector>, String> {
    let mut vectors = piece.vectors().to_vec();
    for key in keys {
        match &key.values {
            KeyValues::OfFolders(values) => vectors.push(Vector::repeat(&values[file], key.ty, piece.rows())),
            KeyValues::InFiles(position, own) => {
                let converted = retype(&vectors[*position], *own, key.ty);
                vectors[*position] =
                    converted.map_err(|cause| format!("in the column {}, {cause}", key.name))?;
            }
        }
    }
    Ok(vectors)
}
