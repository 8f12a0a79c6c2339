//! Types, values, expressions and logical plans.
