//! The engine from the outside: SQL in, steps and rows out. One binary, because linking is slow.

mod answers;
mod changes;
mod functions;
mod join_traps;
mod limits;
mod local_traps;
mod operators;
mod planted;
mod programs;
mod queries;
mod random;
mod rules;
mod service;
mod tpch;
mod unnesting;
