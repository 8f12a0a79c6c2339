//! What the tests that cross the engine's crates have in common.

pub mod generate;
pub mod lab;
pub mod property;
pub mod reflect;
pub mod tpch;
