//! Tests that cross the engine's crates.
