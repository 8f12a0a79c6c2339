//! The rewrite driver and its rules.
