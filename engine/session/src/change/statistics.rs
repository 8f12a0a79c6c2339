//! ANALYZE, SET STATISTICS and RESET STATISTICS. They change what the planner is told, and no rows.

use planlab_plan::{Result, counted};
use planlab_sql::Word;
use planlab_sql::statement::{Alteration, StatisticName, StatisticValue};
use planlab_storage::Depth;

use super::Work;
use crate::statistics::Need;
use crate::tables::Entry;

impl Work<'_> {
    /// Without tables it reads all of them, and without columns all of a table's.
    pub(super) async fn analyze(&mut self, listed: &[(Word, Vec<Word>)]) -> Result<String> {
        let mut targets = Vec::new();
        for (name, columns) in listed {
            let table = self.session.tables.find(name)?;
            targets.push((table.name().to_owned(), table.columns(columns)?));
        }
        if listed.is_empty() {
            targets.extend(
                self.session.tables.entries().iter().map(|table| (table.name().to_owned(), Vec::new())),
            );
        }
        let (mut rows, mut edits) = (0, 0);
        for (name, columns) in &targets {
            let (table, data) = self.session.tables.read(name)?;
            let all =
                (0..table.def.columns.len()).filter(|column| columns.is_empty() || columns.contains(column));
            let need = Need { columns: all.map(|column| (column, Depth::AllRows)).collect(), table };
            need.collect(self.monitor, true).await?;
            let entry = self.session.tables.edit(name)?;
            need.columns.iter().for_each(|(column, _)| entry.edits.note_analyzed(*column, entry.def.version));
            rows += data.rows();
            edits += entry.edits.count();
        }
        let what = match &targets[..] {
            [(name, _)] => format!("Table {name}"),
            _ => counted(targets.len(), "table"),
        };
        let kept =
            if edits > 0 { "; the figures that were set by hand stay until RESET STATISTICS" } else { "" };
        Ok(format!("{what} analyzed: {}{kept}", counted(rows, "row")))
    }

    pub(super) fn set_statistics(
        &mut self,
        table: &Entry,
        settings: &[(StatisticName, StatisticValue)],
    ) -> Result<()> {
        for (statistic, value) in settings {
            let column = position(table, statistic.column.as_ref())?;
            self.session.tables.edit(table.name())?.edits.set(&table.def, column, &statistic.name, value)?;
        }
        Ok(())
    }

    pub(super) fn reset_statistics(
        &mut self,
        table: &Entry,
        column: Option<&Word>,
        names: &[StatisticName],
    ) -> Result<()> {
        let edits = &mut self.session.tables.edit(table.name())?.edits;
        if names.is_empty() {
            return edits.reset(position(table, column)?, None);
        }
        names.iter().try_for_each(|own| edits.reset(position(table, own.column.as_ref())?, Some(&own.name)))
    }

    /// Once a statement has set all its figures, so that their order does not matter.
    pub(super) fn check_statistics(&mut self, name: &str, done: &[&Alteration]) -> Result<()> {
        let (table, _) = self.session.tables.read(name)?;
        let mut checked = Vec::new();
        for alteration in done.iter().rev() {
            let Alteration::SetStatistics(settings) = alteration else { continue };
            for (statistic, value) in settings.iter().rev() {
                let column = position(&table, statistic.column.as_ref())?;
                if !checked.contains(&column) {
                    let place = statistic.name.span.to(value.written.span);
                    table.edits.check(&table.def, column).map_err(|error| error.at(place))?;
                    checked.push(column);
                }
            }
        }
        Ok(())
    }
}

fn position(table: &Entry, column: Option<&Word>) -> Result<Option<usize>> {
    column.map(|column| table.column(column)).transpose()
}
