//! CREATE TABLE, CREATE VIEW and CREATE INDEX.

use std::sync::Arc;

use planlab_plan::{ColumnDef, ColumnStats, Error, Result, Type, ViewDef, counted};
use planlab_protocol::TableSource;
use planlab_sql::statement::{self, CreateTable, IfExists, ObjectKind};
use planlab_sql::{Fragment, Word};
use planlab_storage::Table;

use super::Work;
use super::drop::losses;
use super::insert::Intake;
use crate::Rows;
use crate::tables::{is_built_in, output_columns};

impl Work<'_> {
    pub(super) async fn create_table(&mut self, create: &CreateTable) -> Result<String> {
        let name = &create.name;
        if self.keeps_existing(name, create.if_exists, ObjectKind::Table)? {
            return Ok(format!("{} exists already, and is left as it is", name.text));
        }
        let rows = match &create.query {
            Some(query) => Some(self.query(query).await?),
            None => None,
        };
        let empty = Table::empty(columns_of(create, rows.as_deref())?);
        let aside = self.free_name(name, create.if_exists)?;
        let table = self.session.tables.put(&name.text, empty.clone(), TableSource::Created).clone();
        let mut with_rows = String::new();
        if let Some(rows) = rows {
            let mut intake = Intake::new(&table, &empty, Vec::new(), self.start);
            self.take_rows(&mut intake, &rows).await?;
            self.session.tables.edit(&name.text)?.hold(Arc::new(intake.finish()));
            with_rows = format!(" with {}", counted(rows.count() as u64, "row"));
        }
        self.alter(&name.text, &create.alterations).await?;
        Ok(format!("Table {} created{with_rows}{aside}", name.text))
    }

    pub(super) fn create_view(
        &mut self,
        name: &Word,
        if_exists: IfExists,
        columns: &[Word],
        query: &Fragment,
    ) -> Result<String> {
        if self.keeps_existing(name, if_exists, ObjectKind::View)? {
            return Ok(format!("{} exists already, and is left as it is", name.text));
        }
        let is_name_in_use = self.session.tables.is_taken(&name.text);
        let (plan, _) = self.session.bind(query.query()).map_err(|error| query.place(error))?;
        check_names(columns, output_columns(&plan).len())?;
        let aside = self.free_name(name, if_exists)?;
        let columns = columns.iter().map(|column| column.text.clone()).collect();
        self.session.tables.put_view(ViewDef {
            name: name.text.clone(),
            columns,
            sql: query.sql().to_owned(),
        });
        // Its query was bound while the name still meant something else.
        if is_name_in_use && self.session.bind(query.query()).is_err() {
            return Err(Error::binding(format!("the view {} would read itself", name.text)).at(name.span));
        }
        Ok(format!("View {} created{aside}", name.text))
    }

    pub(super) async fn create_index(
        &mut self,
        table: &Word,
        if_exists: IfExists,
        index: &statement::Constraint,
    ) -> Result<String> {
        let table = self.session.tables.find(table)?;
        if let Some(name) = index.name.as_ref().filter(|name| self.table_of_index(&name.text).is_some()) {
            match if_exists {
                IfExists::Fail => {
                    return Err(
                        Error::binding(format!("there is already an index {}", name.text)).at(name.span)
                    );
                }
                IfExists::Keep => return Ok(format!("{} exists already, and is left as it is", name.text)),
                IfExists::Replace => {
                    drop(self.drop_all(ObjectKind::Index, std::slice::from_ref(name), false, false)?)
                }
            }
        }
        Ok(format!("Index {} created", self.declare(table.name(), index).await?))
    }

    /// Whether there is nothing to do. Fails if the name is taken and cannot be freed.
    fn keeps_existing(&self, name: &Word, if_exists: IfExists, kind: ObjectKind) -> Result<bool> {
        let (tables, text) = (&self.session.tables, &name.text);
        let (existing, noun) = match tables.get(text) {
            _ if is_built_in(text) || text.starts_with('#') => {
                return Err(Error::binding(format!("the name {text} is reserved")).at(name.span));
            }
            _ if if_exists == IfExists::Keep || !tables.is_taken(text) => return Ok(tables.is_taken(text)),
            Some(table) if table.is_sample() => return Ok(false),
            Some(_) => (ObjectKind::Table, "table"),
            None => (ObjectKind::View, "view"),
        };
        let advice = match existing == kind {
            true if if_exists == IfExists::Replace => return Ok(false),
            true => "CREATE OR REPLACE replaces it",
            false => "drop it first",
        };
        Err(Error::binding(format!("there is already a {noun} {text}; {advice}")).at(name.span))
    }

    /// Clears away a table that has the name, and says what the user would not expect of that.
    fn free_name(&mut self, name: &Word, if_exists: IfExists) -> Result<String> {
        let tables = &mut self.session.tables;
        if if_exists == IfExists::Replace && tables.get(&name.text).is_some() {
            return Ok(losses(&tables.vacate(&name.text)?));
        }
        Ok(tables
            .move_sample_aside(&name.text)
            .map(|to| format!("; the sample table is now {to}"))
            .unwrap_or_default())
    }
}

fn columns_of(create: &CreateTable, rows: Option<&Rows>) -> Result<Vec<ColumnDef>> {
    let column = |name: &str, ty| ColumnDef {
        name: name.to_owned(),
        ty,
        not_null: false,
        stats: ColumnStats::default(),
    };
    let mut columns: Vec<ColumnDef> = match rows {
        Some(rows) => {
            // A column of bare NULLs must have some type.
            let types = rows
                .vectors(0, 0)
                .into_iter()
                .map(|(_, ty)| if ty == Type::Null { Type::Integer } else { ty });
            rows.columns().iter().zip(types).map(|(named, ty)| column(&named.name, ty)).collect()
        }
        None => vec![column("", Type::Null); create.columns.len()],
    };
    let names: Vec<Word> = create.columns.iter().map(|(name, _)| name.clone()).collect();
    check_names(&names, columns.len())?;
    for (own, (name, ty)) in columns.iter_mut().zip(&create.columns) {
        *own = column(&name.text, ty.unwrap_or(own.ty));
    }
    Ok(columns)
}

/// Names for the first of `width` columns.
fn check_names(names: &[Word], width: usize) -> Result<()> {
    if let Some(extra) = names.get(width) {
        let has = counted(width as u64, "column");
        return Err(Error::binding(format!("the query has {has}, but {} names are given", names.len()))
            .at(extra.span));
    }
    let mut seen = std::collections::HashSet::new();
    match names.iter().find(|name| !seen.insert(name.text.to_lowercase())) {
        Some(name) => Err(Error::binding(format!("the column {} is named twice", name.text)).at(name.span)),
        None => Ok(()),
    }
}
