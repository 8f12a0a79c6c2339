//! SQL text to a plan, and a plan back to SQL text.

mod bind;
mod limits;
mod number;
mod parse;
mod print;
mod syntax;
mod words;

pub use bind::bind;
pub use parse::parse_script;
pub use print::{Dialect, print};
pub use syntax::{Query, Statement, Word};
