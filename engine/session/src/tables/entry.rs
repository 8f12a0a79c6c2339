//! One table: its rows, and what is declared of them.

use std::any::Any;
use std::sync::{Arc, Weak};

use planlab_plan::{ColumnDef, Error, Index, Result, TableDef, same_name};
use planlab_protocol::{ColumnDefault, ColumnInfo, Constraint, Part, TableInfo, TableSource};
use planlab_sql::Word;
use planlab_storage::{DataFile, Piece, Segment, Table};

use crate::sample::Sample;
use crate::statistics::Edits;

#[derive(Clone)]
pub(crate) struct Entry {
    /// Its keys and indexes follow from `constraints`: see [`super::Tables::link`].
    pub def: Arc<TableDef>,
    /// None for a sample table that nothing has read yet.
    pub data: Option<Arc<Table>>,
    pub source: TableSource,
    /// One for each column.
    pub defaults: Vec<Option<ColumnDefault>>,
    /// Each is true of `data`.
    pub constraints: Vec<Constraint>,
    /// They are not in `def`, whose figures are those of `data`.
    pub edits: Edits,
    /// Such a table is not replaced when its file is loaded again under the file's own name.
    pub is_named_by_user: bool,
    /// By which reflections know it. It stays while rows are only added, and is 0 while none needs it.
    pub stamp: u64,
    /// Those that it was read from.
    pub files: Vec<DataFile>,
}

impl Entry {
    pub fn name(&self) -> &str {
        &self.def.name
    }

    pub fn is_sample(&self) -> bool {
        matches!(self.source, TableSource::Sample { .. })
    }

    /// Set if another worker can open the same table from its files: see [`Table::whole_file`].
    pub fn shareable(&self) -> Option<Weak<dyn Any>> {
        self.data.as_ref().filter(|_| self.def.version == 1 && !self.files.is_empty())?.whole_file()
    }

    pub fn def_mut(&mut self) -> &mut TableDef {
        Arc::make_mut(&mut self.def)
    }

    pub fn column(&self, name: &Word) -> Result<usize> {
        self.position(&name.text).ok_or_else(|| {
            let unknown =
                Error::binding(format!("{} has no column {}", self.name(), name.text)).at(name.span);
            unknown.did_you_mean(&name.text, self.def.columns.iter().map(|column| column.name.as_str()))
        })
    }

    /// The positions of columns of which none may be named twice.
    pub fn columns<'a>(&self, names: impl IntoIterator<Item = &'a Word>) -> Result<Vec<usize>> {
        let mut positions = Vec::new();
        for name in names {
            let position = self.column(name)?;
            if positions.contains(&position) {
                return Err(Error::binding(format!("the column {} is named twice", name.text)).at(name.span));
            }
            positions.push(position);
        }
        Ok(positions)
    }

    /// The positions of the columns that a constraint lists.
    pub fn positions(&self, names: &[String]) -> Vec<usize> {
        names.iter().filter_map(|name| self.position(name)).collect()
    }

    pub fn names(&self, positions: &[usize]) -> Vec<String> {
        positions.iter().map(|&position| self.def.columns[position].name.clone()).collect()
    }

    /// Whether just these columns are a key, in any order.
    pub fn has_key(&self, columns: &[String]) -> bool {
        let is_same =
            |key: &[String]| key.len() == columns.len() && key.iter().all(|name| columns.contains(name));
        self.constraints.iter().any(|constraint| constraint.is_key() && is_same(&constraint.columns))
    }

    /// Takes the rows with their statistics, and leaves the version as it is.
    pub fn hold(&mut self, data: Arc<Table>) {
        let def = self.def_mut();
        def.rows = data.rows();
        for (column, surveyed) in def.columns.iter_mut().zip(data.columns()) {
            column.stats = surveyed.stats.clone();
        }
        self.data = Some(data);
    }

    pub(super) fn fill_sample(&mut self) {
        if let (None, TableSource::Sample { name }) = (&self.data, &self.source)
            && let Some(sample) = Sample::named(name)
        {
            self.hold(Arc::new(sample.table()));
        }
    }

    pub(super) fn keys(&self) -> Vec<Vec<usize>> {
        let mut keys = Vec::new();
        for key in self.constraints.iter().filter(|constraint| constraint.is_key()) {
            let columns = self.positions(&key.columns);
            if !keys.contains(&columns) {
                keys.push(columns);
            }
        }
        keys
    }

    pub(super) fn indexes(&self) -> Vec<Index> {
        let index = |index: &Constraint| Index {
            name: index.name.clone(),
            columns: self.positions(&index.columns),
            unique: index.is_key(),
        };
        self.constraints.iter().filter(|constraint| constraint.is_index()).map(index).collect()
    }

    /// `save` gives the number under which the page holds a piece.
    pub(super) fn info(&self, save: &mut dyn FnMut(&Piece) -> u32) -> TableInfo {
        let column = |(index, column): (usize, &ColumnDef)| ColumnInfo {
            name: column.name.clone(),
            type_name: column.ty.to_string(),
            not_null: column.not_null,
            in_key: self.def.keys.iter().any(|key| key.contains(&index)),
            default: self.defaults[index].clone(),
        };
        let part = |segment: &Segment| match segment {
            Segment::InFile(group) | Segment::Loaded(group, _) => Part::Original(*group as u32),
            Segment::Changed(piece) => Part::Saved(save(piece)),
        };
        let changed =
            self.data.as_ref().filter(|_| self.def.version > 1 || self.source == TableSource::Created);
        TableInfo {
            name: self.def.name.clone(),
            source: self.source.clone(),
            rows: self.def.rows,
            columns: self.def.columns.iter().enumerate().map(column).collect(),
            constraints: self.constraints.clone(),
            version: self.def.version,
            stamp: self.stamp,
            parts: changed.map(|data| data.segments().iter().map(part).collect()),
            statistics: self.edits.state(&self.def),
        }
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.def.columns.iter().position(|column| same_name(&column.name, name))
    }
}
