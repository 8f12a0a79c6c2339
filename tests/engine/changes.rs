//! Statements that make and change tables.
