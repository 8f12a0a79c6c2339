//! The executor against the reference evaluator and a naive model of the operators.

mod aggregates;
mod budgets;
mod fixture;
mod joins;
mod kernels;
mod model;
mod ordering;
mod samples;
mod sets;
mod subqueries;
mod windows;
