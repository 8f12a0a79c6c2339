//! The engine from the outside: SQL in, steps and rows out. One binary, because linking is slow.

mod answers;
mod limits;
mod random;
mod rules;
mod service;
mod tpch;
