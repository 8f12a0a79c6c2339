//! The session's tables and views. A copy is cheap, so a statement works on one and then takes its place.

mod entry;
mod links;
mod names;
mod reflections;
mod views;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

pub(crate) use entry::Entry;
pub(crate) use links::Orphaned;
pub(crate) use names::first_free;
use planlab_plan::{Catalog, ColumnDef, Error, Result, TableDef, TableFile, TableId, ViewDef, same_name};
use planlab_protocol::{TableInfo, TableSource};
use planlab_sql::Word;
use planlab_storage::{Piece, Segment, Table};
pub(crate) use views::output_columns;

use crate::reflections::{Expansions, Reflection};
use crate::sample::{self, Sample};
use crate::statistics::Edits;

#[derive(Clone, Default)]
pub(crate) struct Tables {
    entries: Vec<Rc<Entry>>,
    views: Vec<Arc<ViewDef>>,
    reflections: Rc<Vec<Rc<Reflection>>>,
    /// With the revision that they are of. Each copy has its own, as copies go their own ways.
    expansions: RefCell<Option<(u64, Rc<Expansions>)>>,
    last_id: u32,
    last_stamp: u64,
    revision: u64,
}

impl Tables {
    /// Rises with every change that a user could notice.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Takes the place of a later state. No revision or table id is given twice.
    pub fn back_from(&self, later: &Tables) -> Tables {
        Tables {
            last_id: later.last_id,
            last_stamp: later.last_stamp,
            revision: later.revision + 1,
            ..self.clone()
        }
    }

    pub fn catalog(&self) -> Catalog {
        let mut catalog: Catalog = self.entries.iter().map(|entry| entry.def.clone()).collect();
        for entry in &self.entries {
            if let TableSource::File { source, .. } = &entry.source {
                catalog.add_file(&source.name, entry.def.id);
            }
        }
        self.views.iter().for_each(|view| catalog.add_view(view.clone()));
        catalog
    }

    pub fn data(&self, id: TableId) -> Option<Arc<Table>> {
        match self.reflection_of(id) {
            Some(reflection) => reflection.data.as_ref().ok().map(|data| data.table.clone()),
            None => self.entries.iter().find(|entry| entry.def.id == id)?.data.clone(),
        }
    }

    /// Those that any worker can read, each with the number of its row groups.
    pub fn shared(&self) -> Vec<(TableId, usize)> {
        let shareable = self.entries.iter().filter(|entry| entry.shareable().is_some());
        shareable.filter_map(|entry| Some((entry.def.id, entry.data.as_ref()?.row_groups().len()))).collect()
    }

    pub fn entries(&self) -> &[Rc<Entry>] {
        &self.entries
    }

    pub fn get(&self, name: &str) -> Option<&Rc<Entry>> {
        self.entries.iter().find(|entry| same_name(entry.name(), name))
    }

    /// The table that a statement names, by its own name or by its file's.
    pub fn find(&self, name: &Word) -> Result<Rc<Entry>> {
        let by_file = || {
            let path = name.text.strip_prefix("dfs.").unwrap_or(&name.text);
            self.get(&self.catalog().table_of_file(path)?.name)
        };
        self.get(&name.text).or_else(by_file).cloned().ok_or_else(|| match self.view(&name.text) {
            Some(view) => Error::binding(format!("{} is a view, and not a table", view.name)).at(name.span),
            None if is_built_in(&name.text) => {
                Error::binding("the tables of sys cannot be changed").at(name.span)
            }
            None if sample::unlisted().any(|sample| same_name(sample.name, &name.text)) => {
                let advice = "cannot be changed, since the examples use it; copy it with CREATE TABLE … AS";
                Error::binding(format!("{} {advice}", name.text)).at(name.span)
            }
            None => no_table(&name.text)
                .at(name.span)
                .did_you_mean(&name.text, self.entries.iter().map(|e| e.name())),
        })
    }

    /// A table as it is now, with its rows.
    pub fn read(&mut self, name: &str) -> Result<(Rc<Entry>, Arc<Table>)> {
        let index = self.position(name)?;
        let entry = &mut self.entries[index];
        if entry.data.is_none() {
            Rc::make_mut(entry).fill_sample();
        }
        Ok((entry.clone(), entry.data.clone().ok_or_else(|| no_table(name))?))
    }

    /// A change to its constraints takes effect in [`Tables::link`].
    pub fn edit(&mut self, name: &str) -> Result<&mut Entry> {
        let index = self.position(name)?;
        self.revision += 1;
        Ok(Rc::make_mut(&mut self.entries[index]))
    }

    /// Adds a table, in place of any that has its name. The foreign keys that referred to that one go.
    pub fn put(&mut self, name: &str, data: Table, source: TableSource) -> &mut Entry {
        let entry = self.add(name, data.columns().to_vec(), data.rows(), source);
        entry.data = Some(Arc::new(data));
        entry
    }

    /// Lists a sample table. Its rows are made when a query first reads it, which keeps start-up short.
    pub fn put_sample(&mut self, name: &str, sample: &Sample) -> &mut Entry {
        self.add(
            name,
            sample.columns(),
            (sample.rows)(),
            TableSource::Sample { name: sample.name.to_owned() },
        )
    }

    /// Adds the tables of the examples that `names` or a view may mean, unless the user has one of that name.
    pub fn put_unlisted(&mut self, names: &[String]) {
        for sample in sample::unlisted() {
            let is_meant = names.iter().any(|name| same_name(name, sample.name))
                || self.views.iter().any(|view| view.sql.to_lowercase().contains(sample.name));
            if is_meant && self.get(sample.name).is_none() && self.view(sample.name).is_none() {
                let entry = self.put(
                    sample.name,
                    sample.table(),
                    TableSource::Sample { name: sample.name.to_owned() },
                );
                entry.def_mut().file = sample
                    .format
                    .map(|format| TableFile { path: sample.name.to_owned(), format: format.to_owned() });
            }
        }
    }

    /// Makes the rows and statistics of the sample tables that are read, and tells whether any lacked them.
    pub fn fill_samples(&mut self, is_read: &dyn Fn(TableId) -> bool) -> bool {
        let unfilled = self.entries.iter_mut().filter(|entry| entry.data.is_none() && is_read(entry.def.id));
        unfilled.map(|entry| Rc::make_mut(entry).fill_sample()).count() > 0
    }

    /// Removes a table or a view with its reflections, and gives the foreign keys that went with it.
    pub fn remove(&mut self, name: &str) -> Result<Vec<Orphaned>> {
        let orphaned = self.vacate(name)?;
        self.remove_reflections(name, None);
        Ok(orphaned)
    }

    /// The same for one whose name another is about to take, with its reflections.
    pub fn vacate(&mut self, name: &str) -> Result<Vec<Orphaned>> {
        match self.view(name) {
            Some(_) => self.views.retain(|view| !same_name(&view.name, name)),
            None => drop(self.entries.remove(self.position(name)?)),
        }
        self.revision += 1;
        Ok(self.link())
    }

    /// `save` gives the number under which the page holds a piece.
    pub fn infos(&self, save: &mut dyn FnMut(&Piece) -> u32) -> Vec<TableInfo> {
        self.entries.iter().map(|entry| entry.info(save)).chain(self.view_infos()).collect()
    }

    /// The rows that no file or sample has.
    pub fn changed_pieces(&self) -> impl Iterator<Item = &Piece> {
        let segments = self.entries.iter().flat_map(|entry| &entry.data).flat_map(|data| data.segments());
        segments
            .filter_map(|segment| if let Segment::Changed(piece) = segment { Some(&**piece) } else { None })
    }

    fn add(&mut self, name: &str, columns: Vec<ColumnDef>, rows: u64, source: TableSource) -> &mut Entry {
        let replaced = self.position(name).ok();
        if let Some(index) = replaced {
            self.entries.remove(index);
            self.link();
        }
        self.last_id += 1;
        self.revision += 1;
        let entry = Entry {
            defaults: vec![None; columns.len()],
            def: Arc::new(TableDef {
                file: file_of(&source),
                ..TableDef::new(TableId(self.last_id), name, columns, rows)
            }),
            data: None,
            source,
            constraints: Vec::new(),
            edits: Edits::default(),
            is_named_by_user: false,
            stamp: 0,
            files: Vec::new(),
        };
        let index = replaced.unwrap_or(self.entries.len());
        self.entries.insert(index, Rc::new(entry));
        Rc::make_mut(&mut self.entries[index])
    }

    fn position(&self, name: &str) -> Result<usize> {
        self.entries.iter().position(|entry| same_name(entry.name(), name)).ok_or_else(|| no_table(name))
    }
}

fn file_of(source: &TableSource) -> Option<TableFile> {
    let TableSource::File { source, report } = source else { return None };
    Some(TableFile { path: source.name.clone(), format: report.choices.first()?.value.clone() })
}

pub(crate) fn is_built_in(name: &str) -> bool {
    name.split_once('.').is_some_and(|(schema, _)| same_name(schema, "sys"))
}

pub(crate) fn no_table(name: &str) -> Error {
    Error::binding(format!("there is no table {name}"))
}
