//! A profile is one planner's way of thinking: its estimator, its cost model and its rule program.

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

    /// None where the estimator's own formulas apply.
    pub(crate) fn row_model(self) -> Option<&'static dyn crate::RowModel> {
        None
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::Textbook => "textbook",
            Self::Calcite => "calcite",
            Self::Drill => "drill",
        }
    }
}
