//! Reading the footers of a table's files, a few at a time, and making one set of columns of them.

use std::collections::HashMap;

use parquet::file::metadata::{ColumnChunkMetaData, RowGroupMetaData};
use planlab_plan::{Arrange, ColumnDef, ColumnStats, Error, Result, Type, same_name};
use planlab_protocol::{Choice, ImportReport, TYPE_OPTION_PREFIX};

use super::cause::{guarded, refusal};
use super::page_check::slot_bytes;
use super::schema::{self, FileColumn, stored_schema};
use super::{ParquetFile, Part, TableColumn, footer, remarks, statistics};
use crate::cache::Shelf;
use crate::choices::{given_types, refuse_unknown, type_choice};
use crate::partitions::{PARTITIONS, Partitions};
use crate::stats::widen;
use crate::{PIECE_ROWS, ReadRequest, RowGroup, Table, unreadable};

/// About the most that one column of one piece takes in the file, before compression.
const PIECE_BYTES: u64 = 2 << 20;
const FILES_PER_TURN: usize = 4;
/// However low the memory limit of a query is, footers of this size are opened.
const ORDINARY_FOOTER_BYTES: u64 = 64 << 20;
/// How many of the latest schemas a part's own is compared with.
const SCHEMAS_COMPARED: usize = 8;

pub(crate) struct Opening {
    request: ReadRequest,
    parts: Vec<Part>,
    schemas: Vec<Schema>,
    room: u64,
    report: ImportReport,
}

/// The columns that one or more parts have.
struct Schema {
    first_part: usize,
    columns: Vec<FileColumn>,
}

impl Opening {
    pub fn new(request: ReadRequest) -> Opening {
        let report = ImportReport { choices: vec![Choice::format("parquet")], ..ImportReport::default() };
        let room = request.most_bytes.max(ORDINARY_FOOTER_BYTES);
        Opening { request, parts: Vec::new(), schemas: Vec::new(), room, report }
    }

    pub fn advance(&mut self) -> Result<Option<Table>> {
        for _ in 0..FILES_PER_TURN {
            if self.parts.len() == self.request.files.len() {
                let table = self.finish();
                return table.map(Some).map_err(|error| unreadable(&self.request.name, error));
            }
            self.open_next()?;
        }
        Ok(None)
    }

    pub fn fraction(&self) -> f64 {
        self.parts.len() as f64 / self.request.files.len().max(1) as f64
    }

    pub fn report(&self) -> ImportReport {
        self.report.clone()
    }

    fn open_next(&mut self) -> Result<()> {
        let file = &self.request.files[self.parts.len()];
        let refuse = |cause| refusal(&file.path, cause);
        let footer = footer::read(&*file.bytes, self.room).map_err(refuse)?;
        self.room = self.room.saturating_sub(footer.memory);
        let own = footer.metadata.file_metadata();
        let is_same = |schema: &usize| {
            let other = self.parts[self.schemas[*schema].first_part].metadata.file_metadata();
            own.schema() == other.schema() && stored_schema(own) == stored_schema(other)
        };
        let known = (0..self.schemas.len()).rev().take(SCHEMAS_COMPARED).find(is_same);
        if known.is_none() {
            let as_bytes = self.request.options.iter().filter(|(_, ty)| ty.eq_ignore_ascii_case("BLOB"));
            let as_bytes: Vec<_> =
                as_bytes.filter_map(|(name, _)| name.strip_prefix(TYPE_OPTION_PREFIX)).collect();
            let wants_bytes = |name: &str| as_bytes.iter().any(|given| same_name(given, name));
            let columns = guarded(|| schema::columns(own, &wants_bytes)).map_err(refuse)?;
            self.schemas.push(Schema { first_part: self.parts.len(), columns });
        }
        let (path, source) = (file.path.clone(), file.bytes.clone());
        let schema = known.unwrap_or(self.schemas.len() - 1);
        self.parts.push(Part { path, source, metadata: footer.metadata, schema });
        Ok(())
    }

    fn finish(&mut self) -> Result<Table> {
        let partitions = Partitions::of(&self.request)?;
        self.report.choices.extend(partitions.choice());
        refuse_unknown(&self.request.options, &[&PARTITIONS])?;
        let paths: Vec<&str> =
            self.schemas.iter().map(|schema| &*self.parts[schema.first_part].path).collect();
        let (names, mut schemas) = match_by_name(std::mem::take(&mut self.schemas), &partitions, &paths)?;
        let mut columns = Vec::new();
        let mut fault = None;
        for (index, given) in given_types(&self.request.options, &names)?.into_iter().enumerate() {
            let (name, key) = (names[index].clone(), partitions.key(&names[index]));
            let ty =
                match given.map_or_else(|| common_type(&name, index, &schemas, &paths), |ty| Ok(Some(ty))) {
                    Ok(ty) => ty.or(key.map(|key| key.detected_type())).unwrap_or(Type::Integer),
                    // The report still lists the column, so that a type can be chosen for it.
                    Err(error) => {
                        fault.get_or_insert(error);
                        Type::Text
                    }
                };
            self.report.choices.push(type_choice(&name, ty));
            for column in schemas.iter_mut().filter_map(|schema| schema[index].as_mut()) {
                if let (own, false) = (column.ty, column.convert_to(ty)) {
                    fault.get_or_insert(Error::data(format!(
                        "the column {name} is {own}, and cannot be {ty}"
                    )));
                }
            }
            let is_needed = schemas.iter().any(|schema| schema[index].is_none());
            let partition = key.filter(|_| is_needed).map(|key| key.values(ty)).transpose();
            let partition = partition.map_err(|error| fault.get_or_insert(error)).unwrap_or_default();
            columns.push(TableColumn { name, ty, partition });
        }
        if let Some(fault) = fault {
            return Err(fault);
        }
        let parts = std::mem::take(&mut self.parts);
        let counts = parts.iter().map(|part| part.metadata.num_row_groups()).enumerate();
        let groups = counts.flat_map(|(part, count)| (0..count).map(move |group| (part, group))).collect();
        let file =
            ParquetFile { parts, groups, columns, schemas, shelf: Shelf::new(), side_shelf: Shelf::new() };
        self.report.remarks = remarks::of(&file);
        let shapes = file.parts.iter().flat_map(|part| part.metadata.row_groups()).map(shape).collect();
        let columns = (0..names.len()).map(|column| file.definition(column)).collect();
        Ok(Table::of_file(columns, shapes, Box::new(file)))
    }
}

type Matched = Vec<Vec<Option<FileColumn>>>;

/// The table's columns, in the order in which they first come, and those of each schema in that order.
fn match_by_name(
    schemas: Vec<Schema>,
    partitions: &Partitions,
    paths: &[&str],
) -> Result<(Vec<String>, Matched)> {
    let (mut names, mut positions) = (Vec::new(), HashMap::new());
    let mut position = |name: &str| {
        *positions.entry(name.to_lowercase()).or_insert_with(|| {
            names.push(name.to_owned());
            names.len() - 1
        })
    };
    let mut matched: Matched = Vec::new();
    let mut known = 0;
    for (schema, path) in schemas.into_iter().zip(paths) {
        let mut columns = Vec::new();
        for column in schema.columns {
            let position = position(column.field.name());
            columns.resize_with(columns.len().max(position + 1), || None);
            columns[position] = Some(column);
        }
        if known > 0 && columns.iter().take(known).all(Option::is_none) {
            return Err(Error::data(format!("{} and {path} have no column in common", paths[0])));
        }
        known = known.max(columns.len());
        matched.push(columns);
    }
    partitions.keys().iter().for_each(|key| _ = position(&key.name));
    matched.iter_mut().for_each(|columns| columns.resize_with(names.len(), || None));
    Ok((names, matched))
}

/// The type that holds a column's values from all parts. None if none of them has any.
fn common_type(name: &str, column: usize, schemas: &Matched, paths: &[&str]) -> Result<Option<Type>> {
    let mut types = schemas
        .iter()
        .zip(paths)
        .filter_map(|(schema, path)| Some((schema[column].as_ref()?.own_type()?, path)));
    let Some((first, first_path)) = types.next() else { return Ok(None) };
    let widen = |common: Type, (own, path): (Type, _)| match common.common(own) {
        Some(Type::Real) if common != own => Ok(Type::Double),
        Some(wider) => Ok(wider),
        None => Err(Error::data(format!(
            "the column {name} is {first} in {first_path}, but {own} in {path}; give it a type that holds both"
        ))),
    };
    types.try_fold(first, widen).map(Some)
}

/// Wide values, long lists and very many columns make for shorter pieces.
pub(super) fn shape(metadata: &RowGroupMetaData) -> RowGroup {
    let rows = metadata.num_rows().unsigned_abs();
    let bytes = |chunk: &ColumnChunkMetaData| {
        let slots =
            chunk.num_values().unsigned_abs().max(rows).saturating_mul(slot_bytes(chunk.column_descr()));
        // A nested value is written out whole, even where its strings came from a dictionary.
        let is_nested = chunk.column_path().parts().len() > 1;
        let spelled = chunk.unencoded_byte_array_data_bytes().filter(|_| is_nested).unwrap_or(0);
        slots.max(chunk.uncompressed_size().max(spelled).unsigned_abs())
    };
    let widest = metadata.columns().iter().map(bytes).max().unwrap_or(0);
    let row_bytes = (widest / rows.max(1)).max(metadata.num_columns() as u64 / 2).max(1);
    // The number of pieces must fit a browser's 32 bits.
    let piece_rows = (PIECE_BYTES / row_bytes).clamp((rows >> 30) + 1, PIECE_ROWS as u64);
    RowGroup { rows, piece_rows: piece_rows as usize }
}

impl ParquetFile {
    fn definition(&self, column: usize) -> ColumnDef {
        let TableColumn { name, ty, partition } = &self.columns[column];
        let mut stats = ColumnStats { nulls: Some(0), ..ColumnStats::default() };
        for (index, part) in self.parts.iter().enumerate() {
            let own = match (&self.schemas[part.schema][column], self.constant(index, column)) {
                (Some(stored), _) if stored.is_converted => ColumnStats::default(),
                (Some(stored), _) => statistics::of_column(&part.metadata, stored),
                (None, value) => {
                    let only = Some(value.clone()).filter(|value| !value.is_null());
                    let nulls = if value.is_null() { part.rows() } else { 0 };
                    ColumnStats { min: only.clone(), max: only, nulls: Some(nulls), ..ColumnStats::default() }
                }
            };
            widen(&mut stats, own.min, own.max);
            stats.nulls = stats.nulls.zip(own.nulls).and_then(|(sum, own)| sum.checked_add(own));
            stats.distinct = own.distinct.filter(|_| self.parts.len() == 1);
        }
        if let Some(values) = partition {
            let mut values: Vec<_> = values.iter().filter(|value| !value.is_null()).collect();
            values.arrange_by(|a, b| a.compare(b));
            values.dedup();
            stats.distinct = Some(values.len() as u64);
        }
        let not_null =
            self.schemas.iter().all(|schema| schema[column].as_ref().is_some_and(|own| own.not_null));
        ColumnDef { name: name.clone(), ty: *ty, not_null, stats }
    }
}

impl Part {
    pub(super) fn rows(&self) -> u64 {
        self.metadata.row_groups().iter().map(|group| group.num_rows().unsigned_abs()).sum()
    }
}
