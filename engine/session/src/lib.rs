//! Joins the engine's parts: it takes statements, keeps tables and options, and turns traces into display types.
//!
//! The command line drives a [`Session`] directly. The page talks to a [`Service`], which wraps one.

mod change;
mod chart;
mod check;
mod classroom;
mod code;
mod compare;
mod describe;
mod display;
mod elsewhere;
mod explain;
mod export;
mod files;
mod freedom;
mod function_list;
mod illustrate;
mod iterators;
mod lifecycle;
mod options;
mod outcome;
mod physical;
mod plan_map;
mod prepared;
mod probe;
mod quote;
mod race;
mod reflections;
mod rows;
mod run;
mod sample;
mod search_view;
mod service;
mod session;
mod statistics;
mod tables;
mod task;
mod text_table;
mod traced;
mod true_counts;
mod workers;

pub use check::StepCheck;
pub use display::{failure_kind, rule_infos};
pub use elsewhere::TableCopy;
pub use export::Written;
pub use outcome::Outcome;
pub use planlab_plan::{Error, ErrorKind, Result};
pub use planlab_sql::{Query, Statement, parse_script, statements_with_text};
pub use planlab_storage::{
    ByteSource, DataFile, Formats, ReadRequest, as_one_table, group_files, is_data_file,
};
pub use rows::Rows;
pub use sample::examples;
pub use service::{ExportPart, Later, LoadLater, Service};
pub use session::Session;
pub use task::Clock;
pub use traced::Traced;
#[cfg(not(target_family = "wasm"))]
pub use workers::Threads;
pub use workers::{Arrival, Helper, Workers};
