//! The engine from the outside: SQL in, steps and rows out. One binary, because linking is slow.

mod actions;
mod analytics;
mod answers;
mod changes;
mod constraints;
mod corpora;
mod functions;
mod join_order;
mod join_traps;
mod limits;
mod local_traps;
mod nested;
mod operators;
mod outputs;
mod page;
mod planted;
mod profiles;
mod programs;
mod pruning;
mod queries;
mod random;
mod restart;
mod rules;
mod service;
mod tpch;
mod unnesting;
