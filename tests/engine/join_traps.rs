//! The traps of rules for joins and aggregates.
