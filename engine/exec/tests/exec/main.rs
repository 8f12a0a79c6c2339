//! The executor against the reference evaluator and a naive model of the operators.

mod aggregates;
mod budgets;
mod compiled;
mod fixture;
mod indexes;
mod joins;
mod kernels;
mod methods;
mod model;
mod ordering;
mod physical;
mod samples;
mod sets;
mod subqueries;
mod windows;
