//! SQL text to a plan, and a plan back to SQL text.

mod bind;
mod limits;
mod parse;
mod syntax;
mod words;

pub use bind::bind;
pub use parse::parse_script;
pub use syntax::{Query, Statement, Word};
