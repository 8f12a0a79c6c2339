//! UPDATE, DELETE and TRUNCATE. A query over the table with numbered rows says which rows, and what values.

use std::rc::Rc;

use planlab_plan::{Error, Result, counted};
use planlab_protocol::TableSource;
use planlab_sql::statement::{Cell, ROW_NUMBER, TARGET};
use planlab_sql::{Fragment, Word};
use planlab_storage::{Draft, PIECE_ROWS, Table, VectorBuilder};

use super::Work;
use super::edit::Edit;
use super::references::Revision;
use super::values::{Defaults, check_assignable, converted};
use crate::Rows;
use crate::tables::Entry;

impl Work<'_> {
    pub(super) async fn update(
        &mut self,
        name: &Word,
        columns: &[(Word, Cell)],
        rows: &Fragment,
    ) -> Result<String> {
        let table = self.session.tables.find(name)?;
        let positions = table.columns(columns.iter().map(|(column, _)| column))?;
        let set: Vec<_> = positions.into_iter().zip(columns.iter().map(|(_, cell)| *cell)).collect();
        Ok(format!(
            "{} updated in {}",
            counted(self.edit_rows(&table, &set, rows).await?, "row"),
            table.name()
        ))
    }

    pub(super) async fn delete(&mut self, name: &Word, rows: Option<&Fragment>) -> Result<String> {
        let table = self.session.tables.find(name)?;
        let count = match rows {
            Some(rows) => self.edit_rows(&table, &[], rows).await?,
            None => {
                let revision = self.empty(table.name())?;
                self.settle(revision.into_iter().collect(), true).await?;
                table.def.rows
            }
        };
        Ok(format!("{} deleted from {}", counted(count, "row"), table.name()))
    }

    /// Unlike DELETE, it does not follow ON DELETE. With `cascade` it empties the tables that refer to these.
    pub(super) async fn truncate(&mut self, names: &[Word], cascade: bool) -> Result<String> {
        let mut waiting =
            names.iter().rev().map(|name| self.session.tables.find(name)).collect::<Result<Vec<_>>>()?;
        let (mut emptied, mut revisions, mut count) = (Vec::<String>::new(), Vec::new(), 0);
        while let Some(table) = waiting.pop() {
            if emptied.iter().any(|name| name == table.name()) {
                continue;
            }
            if cascade {
                waiting.extend(
                    self.session.tables.referring_to(table.name()).into_iter().map(|(child, _)| child),
                );
            }
            count += table.def.rows;
            emptied.push(table.name().to_owned());
            revisions.extend(self.empty(table.name())?);
        }
        self.settle(revisions.into(), false).await?;
        Ok(format!("{} deleted from {}", counted(count, "row"), emptied.join(", ")))
    }

    fn empty(&mut self, table: &str) -> Result<Option<Revision>> {
        let (_, old) = self.session.tables.read(table)?;
        (old.rows() > 0).then(|| self.revise(table, Draft::instead_of(&old).finish(), Vec::new())).transpose()
    }

    /// Sets columns in the rows that `query` picks, or deletes those rows, and counts them.
    async fn edit_rows(&mut self, table: &Entry, set: &[(usize, Cell)], query: &Fragment) -> Result<u64> {
        let (_, data) = self.session.tables.read(table.name())?;
        let picked = self.picked_rows(&data, query).await?;
        let edit = self.edit_of(table, set, &picked).await?;
        drop(picked);
        let revision = self.edit(table.name(), &edit).await?;
        self.settle(revision.into_iter().collect(), true).await?;
        Ok(edit.rows.len() as u64)
    }

    async fn picked_rows(&mut self, data: &Table, query: &Fragment) -> Result<Rc<Rows>> {
        self.session.tables.put(TARGET, data.numbered(ROW_NUMBER), TableSource::Created);
        let rows = self.query(query).await.map_err(|error| match error.message.contains(ROW_NUMBER) {
            true if error.message.contains("GROUP BY") => {
                Error::binding("SET cannot hold an aggregate outside a subquery")
            }
            _ => {
                let unlisted = |message: String, name| message.replace(&format!(", {name}"), "");
                Error { message: [TARGET, ROW_NUMBER].into_iter().fold(error.message, unlisted), ..error }
            }
        })?;
        self.session.tables.remove(TARGET)?;
        Ok(rows)
    }

    /// `picked` has the number of each row, in order, and then the values of `set` that are not DEFAULT.
    async fn edit_of(&mut self, table: &Entry, set: &[(usize, Cell)], picked: &Rows) -> Result<Edit> {
        let columns = &table.def.columns;
        let given = set.iter().filter(|(_, cell)| !cell.is_default);
        for ((column, cell), (_, ty)) in given.zip(&picked.vectors(0, 0)[1..]) {
            check_assignable(*ty, &columns[*column]).map_err(|error| error.at(cell.span))?;
        }
        let mut builders: Vec<_> =
            set.iter().map(|(column, _)| VectorBuilder::new(columns[*column].ty)).collect();
        let (mut rows, mut defaults) = (Vec::new(), Defaults::of(table, self.start));
        for start in (0..picked.count()).step_by(PIECE_ROWS) {
            let vectors = picked.vectors(start, PIECE_ROWS.min(picked.count() - start));
            // A row that is joined with several takes the values of the first.
            let mut firsts = Vec::new();
            for index in 0..vectors[0].0.len() {
                let row = vectors[0].0.integer(index) as u64;
                if rows.last() != Some(&row) {
                    rows.push(row);
                    firsts.push(index as u32);
                }
            }
            let mut given = vectors[1..].iter();
            for ((column, cell), builder) in set.iter().zip(&mut builders) {
                let values = match (!cell.is_default).then(|| given.next()).flatten() {
                    Some((vector, ty)) => converted(&vector.take(&firsts), *ty, &columns[*column]),
                    None => defaults.vector(*column, firsts.len()),
                };
                builder.append(&values.map_err(|error| error.at(cell.span))?);
                self.pause(0).await?;
            }
            self.pause(firsts.len()).await?;
        }
        self.session.tables.edit(table.name())?.defaults = defaults.declared;
        let values = set.iter().zip(builders).map(|((column, _), builder)| (*column, builder.finish()));
        Ok(Edit { rows, values: values.collect() })
    }
}
