//! The statements that define and keep up reflections.

use planlab_plan::DatePart;

use crate::Word;

#[derive(Clone, Debug)]
pub enum Action {
    Create {
        name: Word,
        definition: Definition,
        or_replace: bool,
    },
    Drop {
        name: Word,
        if_exists: bool,
    },
    /// Without a name, all of the table's or the view's.
    Refresh {
        name: Option<Word>,
        is_full: bool,
    },
    Switch {
        name: Word,
        is_on: bool,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Definition {
    /// The kind and then all from USING on, as [`crate::parse_reflection`] reads it again.
    pub text: String,
    pub is_aggregate: bool,
    /// Those of DISPLAY or of DIMENSIONS, each with whether it has BY DAY.
    pub columns: Vec<(Word, bool)>,
    /// Without kinds, a measure has the usual ones for its type.
    pub measures: Vec<(Word, Vec<Measure>)>,
    pub distribute: Vec<Word>,
    pub partitions: Vec<(Word, Transform)>,
    pub sort: Vec<Word>,
    /// How long its rows may be used after a refresh.
    pub lifetime_ms: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Min,
    Max,
    Sum,
    Count,
    CountDistinct,
}

/// What is taken of a column to name a row's partition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transform {
    Identity,
    Time(DatePart),
    Bucket(u32),
    Truncate(u32),
}
