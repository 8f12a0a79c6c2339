//! A profile is one planner's way of thinking: its estimator, its cost model and its rule program.

mod calcite;
mod drill;
mod guesses;

use planlab_plan::{JoinKind, Side, TableDef};

use crate::RowModel;
use crate::cost::{self, CostModel};
use crate::search::{JoinOrder, SearchOptions};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Profile {
    /// Calibrated on this executor.
    #[default]
    Default,
    /// Uniform and independent values, and the sum of the joins' outputs.
    Textbook,
    Calcite,
    Drill,
}

impl Profile {
    pub const ALL: [Profile; 4] = [Self::Default, Self::Textbook, Self::Calcite, Self::Drill];

    pub fn name(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::Textbook => "textbook",
            Self::Calcite => "calcite",
            Self::Drill => "drill",
        }
    }

    /// None where the estimator's own formulas apply.
    pub(crate) fn row_model(self) -> Option<&'static dyn RowModel> {
        match self {
            Self::Default | Self::Textbook => None,
            Self::Calcite => Some(&calcite::CalciteRows),
            Self::Drill => Some(&drill::DrillRows),
        }
    }

    pub fn cost_model(self) -> &'static dyn CostModel {
        match self {
            Self::Default => &cost::Calibrated::MEASURED,
            Self::Textbook => &cost::Textbook,
            Self::Calcite => &cost::Calcite,
            Self::Drill => &cost::Drill,
        }
    }

    /// The rows that it takes a whole table to have.
    pub fn table_rows(self, table: &TableDef) -> f64 {
        match self {
            Self::Calcite => calcite::table_rows(table),
            _ => table.rows as f64,
        }
    }

    /// The input that a hash join or a nested loop must hold. None leaves that to their costs.
    pub fn held_side(self, kind: &JoinKind, left_rows: f64, right_rows: f64) -> Option<Side> {
        match (self, kind) {
            (Self::Default, _) | (Self::Calcite, JoinKind::Inner) => None,
            // Both sides cost the same.
            (Self::Textbook, _) if left_rows < right_rows => Some(Side::Left),
            _ => Some(Side::Right),
        }
    }
}

impl SearchOptions {
    /// Without the methods that the profile's planner does not have, or that its costs cannot tell from better ones.
    pub fn narrowed(&self) -> SearchOptions {
        let mut options = self.clone();
        if self.profile != Profile::Default {
            (options.index_scan, options.index_join) = (false, false);
            (options.early_aggregation, options.inline_with) = (false, false);
            let is_last_resort = self.profile != Profile::Drill || self.nested_loop_for_scalars_only;
            options.nested_loop &= !(is_last_resort && (self.hash_join || self.merge_join));
        }
        if !self.join_optimization {
            options.join_order = JoinOrder::AsWritten;
        }
        if self.profile == Profile::Textbook {
            options.merge_join &= !self.hash_join;
            options.stream_aggregate &= !self.hash_aggregate;
        }
        options
    }
}
