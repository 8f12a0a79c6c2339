//! What the Code tab shows, worked out from a recorded run, a log of iterators or a race.

mod listing;
mod narration;
mod pipelines;
mod pseudo_code;
mod race;
mod replay;

pub use listing::{Line, Listing, lines_in_view};
pub use narration::{narrate, row_text};
pub use pipelines::{Standing, pipeline_accents, pipeline_footers, pipeline_of, tone, under_mode};
pub use pseudo_code::PseudoCode;
pub use race::{conclusion, median, time};
pub use replay::{Call, Replay, result_near};

#[cfg(test)]
mod fixtures;
