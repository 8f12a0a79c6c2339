//! INSERT. It checks only the new rows, so its cost does not grow with the table.

use std::sync::Arc;

use planlab_plan::{Error, Op, Plan, Result, Type, Value, counted};
use planlab_protocol::Constraint;
use planlab_sql::statement::{InsertSource, ValuesRow};
use planlab_sql::{Fragment, Word};
use planlab_storage::{Draft, PIECE_ROWS, Piece, Table, Vector};

use super::Work;
use super::values::{Defaults, check_assignable, converted, converted_value, select_list};
use super::verify::{Suspects, Suspicion, key_columns};
use crate::Rows;
use crate::tables::Entry;

/// Where new rows go.
pub(super) struct Intake<'a> {
    table: &'a Entry,
    /// The columns that are given values, in the order of those.
    columns: Vec<usize>,
    defaults: Defaults<'a>,
    draft: Draft,
}

impl<'a> Intake<'a> {
    /// No `columns` means all.
    pub fn new(table: &'a Entry, data: &Table, mut columns: Vec<usize>, now: f64) -> Intake<'a> {
        if columns.is_empty() {
            columns.extend(0..data.columns().len());
        }
        Intake { table, columns, defaults: Defaults::of(table, now), draft: Draft::after(data) }
    }

    pub fn finish(self) -> Table {
        self.draft.finish()
    }

    fn check_width(&self, width: usize) -> Result<()> {
        if width == self.columns.len() {
            return Ok(());
        }
        let (wanted, names) = (counted(self.columns.len() as u64, "value"), self.table.names(&self.columns));
        let names = if names.len() <= 10 { format!(" ({})", names.join(", ")) } else { String::new() };
        Err(Error::binding(format!("{} takes {wanted}{names}, but is given {width}", self.table.name())))
    }

    /// Takes a vector of the right type for each of `columns`.
    fn piece(&mut self, rows: usize, given: &[Vector]) -> Result<Piece> {
        let mut vectors = Vec::new();
        for (index, column) in self.table.def.columns.iter().enumerate() {
            vectors.push(match self.columns.iter().zip(given).find(|(own, _)| **own == index) {
                Some((_, vector)) => vector.compact(column.ty),
                None => self.defaults.vector(index, rows)?.compact(column.ty),
            });
        }
        Ok(Piece::new(rows, vectors))
    }
}

impl Work<'_> {
    pub(super) async fn insert(
        &mut self,
        name: &Word,
        columns: &[Word],
        source: &InsertSource,
    ) -> Result<String> {
        let table = self.session.tables.find(name)?;
        let (table, old) = self.session.tables.read(table.name())?;
        let mut intake = Intake::new(&table, &old, table.columns(columns)?, self.start);
        // Without a list of columns, the values are for the first ones.
        let mut narrow_to = |width: usize| intake.columns.truncate(width.max(columns.len()));
        match source {
            InsertSource::Values(rows) => {
                narrow_to(rows.iter().map(|row| row.cells.len()).max().unwrap_or(0));
                self.take_values(&mut intake, rows).await?;
            }
            InsertSource::Query(query) => {
                let rows = self.query(query).await?;
                narrow_to(rows.columns().len());
                self.take_rows(&mut intake, &rows).await?;
            }
            InsertSource::DefaultValues => {
                let piece = intake.piece(1, &[])?;
                self.push(&mut intake.draft, piece).await?;
            }
        }
        let (new, defaults) = (Arc::new(intake.draft.finish()), intake.defaults.declared);
        let count = new.rows() - old.rows();
        if count > 0 {
            let entry = self.replace_rows(table.name(), new.clone())?;
            (entry.defaults, entry.stamp) = (defaults, table.stamp);
            self.verify_inserted(&table, &old, &new).await?;
        }
        Ok(format!("{} inserted into {}", counted(count, "row"), table.name()))
    }

    pub(super) async fn take_rows(&self, intake: &mut Intake<'_>, rows: &Rows) -> Result<()> {
        intake.check_width(rows.columns().len())?;
        let table = intake.table;
        let targets: Vec<_> = intake.columns.iter().map(|&column| &table.def.columns[column]).collect();
        rows.vectors(0, 0)
            .iter()
            .zip(&targets)
            .try_for_each(|((_, ty), column)| check_assignable(*ty, column))?;
        for start in (0..rows.count()).step_by(PIECE_ROWS) {
            let count = PIECE_ROWS.min(rows.count() - start);
            let mut given = Vec::new();
            for ((vector, ty), column) in rows.vectors(start, count).iter().zip(&targets) {
                given.push(converted(vector, *ty, column)?);
                self.pause(0).await?;
            }
            let piece = intake.piece(count, &given)?;
            self.push(&mut intake.draft, piece).await?;
        }
        Ok(())
    }

    async fn take_values(&mut self, intake: &mut Intake<'_>, written: &[ValuesRow]) -> Result<()> {
        for batch in written.chunks(PIECE_ROWS) {
            let mut rows = Vec::new();
            for row in batch {
                rows.push(self.row_values(intake, row).await?);
                self.pause(0).await?;
            }
            let vector = |(index, &column): (usize, &usize)| {
                Vector::from_values(rows.iter().map(|row| &row[index]), intake.table.def.columns[column].ty)
            };
            let given: Vec<Vector> = intake.columns.iter().enumerate().map(vector).collect();
            let piece = intake.piece(rows.len(), &given)?;
            self.push(&mut intake.draft, piece).await?;
        }
        Ok(())
    }

    async fn row_values(&mut self, intake: &mut Intake<'_>, row: &ValuesRow) -> Result<Vec<Value>> {
        intake.check_width(row.cells.len()).map_err(|error| error.at(row.span))?;
        let mut computed = match &row.query {
            Some(query) => self.single_row(query).await?.into_iter(),
            None => Vec::new().into_iter(),
        };
        let mut values = Vec::new();
        for (cell, &position) in row.cells.iter().zip(&intake.columns) {
            let column = &intake.table.def.columns[position];
            let value = match (!cell.is_default).then(|| computed.next()).flatten() {
                Some((value, ty)) => {
                    check_assignable(ty, column).and_then(|()| converted_value(&value, ty, column))
                }
                None => intake.defaults.value(position),
            };
            values.push(value.map_err(|error| error.at(cell.span))?);
        }
        Ok(values)
    }

    /// Most rows are constants, which need no optimizer and no executor.
    async fn single_row(&mut self, query: &Fragment) -> Result<Vec<(Value, Type)>> {
        if let Ok(Some(list)) = select_list(query.query(), self.start) {
            let values = list.iter().map(|expr| Ok((expr.eval(&|_| Value::Null)?, expr.ty())));
            return values.collect::<Result<_>>().map_err(|error| query.place(error));
        }
        if self.session.bind(query.query()).is_ok_and(|(plan, _)| aggregates_its_row(&plan)) {
            return Err(Error::binding(
                "VALUES cannot hold an aggregate or a window function outside a subquery",
            ));
        }
        let rows = self.query(query).await?;
        if rows.count() != 1 {
            return Err(Error::binding("each value of VALUES must be one value"));
        }
        Ok(rows.vectors(0, 1).iter().map(|(vector, ty)| (vector.value(0, *ty), *ty)).collect())
    }

    async fn verify_inserted(&mut self, table: &Entry, old: &Arc<Table>, new: &Arc<Table>) -> Result<()> {
        let rows = Suspects { table, data: new, kind: Suspicion::Inserted(old.rows()) };
        for (index, _) in table.def.columns.iter().enumerate().filter(|(_, column)| column.not_null) {
            self.verify_not_null(rows, index).await?;
        }
        let refers_to_itself = |key: &Constraint| key.reference().is_some_and(|to| to.table == table.name());
        for constraint in table.constraints.iter().filter(|other| !other.is_key() && !refers_to_itself(other))
        {
            self.verify(rows, constraint).await?;
        }
        // The sets of keys are handed on as late as can be: after a failure they would have to be made again.
        let mut added = Vec::new();
        for key in table.constraints.iter().filter(|constraint| constraint.is_key()) {
            let columns = key_columns(table, key);
            let known = self.key_set(old, &columns).await?;
            added.push((columns, self.distinct_keys(rows, key, &known).await?));
        }
        added.iter().for_each(|(columns, keys)| self.extend_key_set([old, new], columns, keys));
        for key in table.constraints.iter().filter(|key| refers_to_itself(key)) {
            self.verify(rows, key).await?;
        }
        Ok(())
    }
}

/// Looks at the SELECT that stands for a row of VALUES, and not at its subqueries, which are right inputs.
fn aggregates_its_row(mut plan: &Plan) -> bool {
    loop {
        plan = match (plan.op(), plan.op().inputs().first()) {
            (Op::Aggregate(_) | Op::Window(_), _) => return true,
            (Op::With(with), _) => &with.body,
            (_, Some(input)) => input,
            (_, None) => return false,
        };
    }
}
