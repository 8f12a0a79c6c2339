//! Refusing figures that contradict each other. Those from the data give way instead: see `what_if`.

use planlab_plan::{ColumnDef, Error, Result, TableDef, Value, counted};

use super::Edits;
use super::figures::Figures;

/// Shares that were rounded for display may add up to a little more than all rows.
const ALL_ROWS: f64 = 1.001;

impl Edits {
    /// Checks one column, or without one, all of them.
    pub fn check(&self, table: &TableDef, only: Option<usize>) -> Result<()> {
        let rows = self.rows().unwrap_or(table.rows);
        for (position, column) in table.columns.iter().enumerate() {
            if only.is_none_or(|only| only == position)
                && let Some(figures) = self.figures(position, column.ty)
                && let Some(fault) = figures.contradiction(column, rows)
            {
                return Err(Error::binding(format!("in the statistics of {}, {fault}", column.name)));
            }
        }
        Ok(())
    }
}

impl Figures {
    /// The values that the common ones and the histogram name.
    pub(super) fn listed_values(&self) -> impl Iterator<Item = &Value> {
        let bounds = self.histogram.iter().flatten().flat_map(|(low, high, _)| [low, high]);
        self.common.iter().flatten().map(|(value, _)| value).chain(bounds)
    }

    fn contradiction(&self, column: &ColumnDef, rows: u64) -> Option<String> {
        let common = self.common.as_deref().unwrap_or_default();
        let nulls = self.nulls.map_or(0.0, |nulls| nulls.share_of(rows));
        let taken = nulls + common.iter().map(|(_, amount)| amount.share_of(rows)).sum::<f64>();
        let outside = |bound: &Option<Value>, name: &str, side| {
            let bound = bound.as_ref()?;
            let value =
                self.max.iter().chain(self.listed_values()).find(|value| value.compare(bound) == side)?;
            Some(format!("{} lies beyond the {name} of {}", value.to_literal(), bound.to_literal()))
        };
        if nulls > 0.0 && column.not_null {
            Some("there can be no NULLs, since the column is NOT NULL".to_owned())
        } else if taken > ALL_ROWS {
            let what = if nulls > ALL_ROWS { "NULLs" } else { "common values and NULLs" };
            let advice = if rows == 0 { "; set its rows first" } else { "" };
            Some(format!("the {what} are more than the table's {}{advice}", counted(rows, "row")))
        } else if let Some(distinct) = self.distinct.filter(|distinct| *distinct < common.len() as u64) {
            Some(format!("there are {}, but only {distinct} distinct", counted(common.len(), "common value")))
        } else {
            outside(&self.min, "min", std::cmp::Ordering::Less)
                .or_else(|| outside(&self.max, "max", std::cmp::Ordering::Greater))
        }
    }
}
