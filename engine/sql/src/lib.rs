//! SQL text to a plan, and a plan back to SQL text.

mod bind;
mod fragment;
mod limits;
mod number;
mod parameters;
mod parse;
mod print;
pub mod reflection;
pub mod script;
pub mod statement;
mod syntax;
mod words;

pub use bind::{bind, infer_parameters};
pub use fragment::Fragment;
pub use parameters::Parameters;
pub use parse::{
    last_statement, parse_last, parse_query, parse_reflection, parse_script, parse_statistic_value,
    statements, statements_with_text,
};
pub use print::{Dialect, Gap, print};
pub use statement::Statement;
pub use syntax::{Query, Word};
pub use words::identifier;
