//! The figures that the user has set for a table, and the columns that ANALYZE has read.

use planlab_plan::{Result, TableDef, Type};
use planlab_protocol::{StatisticEdit, StatisticsState};
use planlab_sql::statement::StatisticValue;
use planlab_sql::{Word, parse_statistic_value};

use super::figures::{Figures, Statistic, row_count};

#[derive(Clone, Default)]
pub(crate) struct Edits {
    /// Each with its column, which the rows lack.
    set: Vec<(Option<usize>, Statistic, StatisticValue)>,
    /// Each with the table's version at that time.
    analyzed: Vec<(usize, u64)>,
}

impl Edits {
    /// Checks the value by itself. [`Edits::check`] compares it with the others.
    pub fn set(
        &mut self,
        table: &TableDef,
        column: Option<usize>,
        name: &Word,
        value: &StatisticValue,
    ) -> Result<()> {
        let statistic = Statistic::named(name, column.is_some())?;
        match column {
            Some(column) => Figures::default().read(statistic, value, table.columns[column].ty)?,
            None => _ = row_count(value)?,
        }
        self.reset(column, Some(name))?;
        self.set.push((column, statistic, value.clone()));
        Ok(())
    }

    /// Without a name, resets all of the column, and without a column too, all of the table.
    pub fn reset(&mut self, column: Option<usize>, name: Option<&Word>) -> Result<()> {
        let statistic = name.map(|name| Statistic::named(name, column.is_some())).transpose()?;
        self.set.retain(|(own, kind, _)| match statistic {
            Some(statistic) => (*own, *kind) != (column, statistic),
            None => column.is_some() && *own != column,
        });
        Ok(())
    }

    pub fn count(&self) -> usize {
        self.set.len()
    }

    pub fn note_analyzed(&mut self, column: usize, version: u64) {
        self.analyzed.retain(|(own, _)| *own != column);
        self.analyzed.push((column, version));
    }

    pub(super) fn has_analyzed(&self) -> bool {
        !self.analyzed.is_empty()
    }

    pub(super) fn analyzed_at(&self, column: usize) -> Option<u64> {
        self.analyzed.iter().find(|(own, _)| *own == column).map(|(_, version)| *version)
    }

    pub(super) fn rows(&self) -> Option<u64> {
        let (_, _, value) = self.set.iter().find(|(column, ..)| column.is_none())?;
        row_count(value).ok()
    }

    /// None if nothing is set for the column.
    pub(super) fn figures(&self, column: usize, ty: Type) -> Option<Figures> {
        let mut figures = None;
        for (_, statistic, value) in self.set.iter().filter(|(own, ..)| *own == Some(column)) {
            figures.get_or_insert_with(Figures::default).read(*statistic, value, ty).ok()?;
        }
        figures
    }

    pub fn state(&self, table: &TableDef) -> StatisticsState {
        let name = |column: usize| table.columns[column].name.clone();
        let edit = |(column, statistic, value): &(Option<usize>, Statistic, StatisticValue)| StatisticEdit {
            column: column.map(name),
            name: statistic.name().to_owned(),
            value: value.written.text.clone(),
        };
        StatisticsState {
            edits: self.set.iter().map(edit).collect(),
            analyzed: self.analyzed.iter().map(|(column, version)| (name(*column), *version)).collect(),
        }
    }

    /// What no longer fits the table is left out, since no rows are lost with it.
    pub fn restored(state: &StatisticsState, table: &TableDef) -> Edits {
        let position = |name: &String| table.columns.iter().position(|column| column.name == *name);
        let analyzed = state.analyzed.iter().filter_map(|(name, version)| Some((position(name)?, *version)));
        let mut edits = Edits { set: Vec::new(), analyzed: analyzed.collect() };
        for edit in &state.edits {
            let (column, value) = (edit.column.as_ref().map(position), parse_statistic_value(&edit.value));
            if let (None | Some(Some(_)), Ok(value)) = (column, value) {
                let name = Word { text: edit.name.clone(), span: value.written.span };
                _ = edits.set(table, column.flatten(), &name, &value);
            }
        }
        edits
    }
}
