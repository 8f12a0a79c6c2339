//! The session's tables, and how a file gets its table's name.

use std::sync::Arc;

use planlab_plan::{Catalog, ColumnDef, Error, ForeignKey, Op, Plan, Result, TableDef, TableId, same_name};
use planlab_protocol::{ColumnInfo, TableInfo, TableSource};
use planlab_storage::{ByteSource, Import, Table, table_name};

use crate::sample::Sample;
use crate::task::Monitor;

#[derive(Clone)]
struct Entry {
    def: Arc<TableDef>,
    /// None for a sample table that no query has read yet.
    data: Option<Arc<Table>>,
    source: TableSource,
}

#[derive(Clone, Default)]
pub(crate) struct Tables {
    entries: Vec<Entry>,
    last_id: u32,
}

/// Reads a file, pausing as it goes.
pub(crate) async fn import(file_name: &str, bytes: Arc<dyn ByteSource>, monitor: &Monitor) -> Result<Table> {
    let mut import = Import::start(file_name, bytes)?;
    loop {
        match import.advance()? {
            Some(table) => return Ok(table),
            None => monitor.pause(&format!("Reading {file_name}"), 0, Some(import.fraction())).await,
        }
    }
}

impl Tables {
    pub fn catalog(&self) -> Catalog {
        let mut catalog: Catalog = self.entries.iter().map(|entry| entry.def.clone()).collect();
        for entry in &self.entries {
            if let TableSource::File { file_name, .. } = &entry.source {
                catalog.add_file(file_name, entry.def.id);
            }
        }
        catalog
    }

    pub fn data(&self, id: TableId) -> Option<Arc<Table>> {
        self.entries.iter().find(|entry| entry.def.id == id)?.data.clone()
    }

    /// Adds a table, in place of any that has its name.
    pub fn put(&mut self, name: &str, data: Table, source: TableSource) {
        let def = self.define(name, data.columns().to_vec(), data.rows());
        self.insert(Entry { def: Arc::new(def), data: Some(Arc::new(data)), source });
    }

    /// Lists a sample table. Its rows are made when a query first reads it, which keeps start-up short.
    pub fn put_sample(&mut self, name: &str, sample: &Sample) {
        let def = TableDef { keys: sample.keys(), ..self.define(name, sample.columns(), (sample.rows)()) };
        let source = TableSource::Sample { name: sample.name.to_owned() };
        self.insert(Entry { def: Arc::new(def), data: None, source });
    }

    pub fn link_samples(&mut self) {
        for sample in &crate::sample::TABLES {
            for &(column, parent) in sample.references {
                if let (Ok(child), Ok(parent)) = (self.position(sample.name), self.position(parent)) {
                    let table = self.entries[parent].def.id;
                    let key = ForeignKey { columns: vec![column], table, referenced: vec![0] };
                    Arc::make_mut(&mut self.entries[child].def).foreign_keys.push(key);
                }
            }
        }
    }

    /// Makes the rows and statistics of the sample tables that `plan` reads, and tells whether any lacked them.
    pub fn fill_samples(&mut self, plan: &Plan) -> bool {
        let is_read =
            |id| plan.nodes().any(|node| matches!(node.op(), Op::Scan(scan) if scan.table.id == id));
        let mut filled = false;
        for entry in self.entries.iter_mut().filter(|entry| entry.data.is_none() && is_read(entry.def.id)) {
            if let TableSource::Sample { name } = &entry.source
                && let Some(table) = Sample::named(name).map(Sample::table)
            {
                Arc::make_mut(&mut entry.def).columns = table.columns().to_vec();
                entry.data = Some(Arc::new(table));
                filled = true;
            }
        }
        filled
    }

    /// The name for a file's table: the one that an earlier file of this name has, or else a free one.
    /// A sample table gives up its name, so that the user's own queries run as written.
    pub fn make_room_for(&mut self, file_name: &str) -> String {
        let from_this_file = |entry: &&Entry| matches!(&entry.source, TableSource::File { file_name: own, .. } if own == file_name);
        if let Some(earlier) = self.entries.iter().find(from_this_file) {
            return earlier.def.name.clone();
        }
        let wanted = table_name(file_name.rsplit(['/', '\\']).next().unwrap_or(file_name));
        if let Ok(index) = self.position(&wanted)
            && matches!(self.entries[index].source, TableSource::Sample { .. })
        {
            let name = self.free_name(&format!("sample_{}", self.entries[index].def.name));
            Arc::make_mut(&mut self.entries[index].def).name = name;
        }
        self.free_name(&wanted)
    }

    pub fn rename(&mut self, table: &str, new_name: &str) -> Result<()> {
        let (index, new_name) = (self.position(table)?, new_name.trim());
        let is_word = new_name.chars().all(|c| c.is_alphanumeric() || c == '_');
        if !is_word || !new_name.starts_with(|first: char| !first.is_numeric()) {
            return Err(Error::binding(format!(
                "'{new_name}' cannot name a table: use letters, digits and _, and do not begin with a digit"
            )));
        }
        if self.position(new_name).is_ok_and(|other| other != index) {
            return Err(Error::binding(format!("there is already a table {new_name}")));
        }
        Arc::make_mut(&mut self.entries[index].def).name = new_name.to_owned();
        Ok(())
    }

    pub fn remove(&mut self, table: &str) -> Result<()> {
        self.entries.remove(self.position(table)?);
        Ok(())
    }

    pub fn infos(&self) -> Vec<TableInfo> {
        self.entries.iter().map(Entry::info).collect()
    }

    fn define(&mut self, name: &str, columns: Vec<ColumnDef>, rows: u64) -> TableDef {
        self.last_id += 1;
        TableDef::new(TableId(self.last_id), name, columns, rows)
    }

    fn insert(&mut self, entry: Entry) {
        match self.position(&entry.def.name) {
            Ok(index) => self.entries[index] = entry,
            Err(_) => self.entries.push(entry),
        }
    }

    fn position(&self, name: &str) -> Result<usize> {
        let found = self.entries.iter().position(|entry| same_name(&entry.def.name, name));
        found.ok_or_else(|| Error::binding(format!("there is no table {name}")))
    }

    fn free_name(&self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        let mut suffix = 1;
        while self.position(&name).is_ok() {
            suffix += 1;
            name = format!("{wanted}_{suffix}");
        }
        name
    }
}

impl Entry {
    fn info(&self) -> TableInfo {
        let columns = self.def.columns.iter().enumerate().map(|(index, column)| ColumnInfo {
            name: column.name.clone(),
            type_name: column.ty.to_string(),
            not_null: column.not_null,
            in_key: self.def.keys.iter().any(|key| key.contains(&index)),
        });
        TableInfo {
            name: self.def.name.clone(),
            source: self.source.clone(),
            rows: self.def.rows,
            columns: columns.collect(),
        }
    }
}
