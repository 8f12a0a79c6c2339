//! Tests that cross the engine's crates.

pub mod tpch;
