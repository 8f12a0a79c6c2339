//! What the worker's two WebAssembly modules share.
//!
//! The engine's module has a [`Remote`] in place of the readers and writers. It passes each call to a [`Server`] in
//! the module that has them, as JSON with the rows beside it. The two share no memory.

pub mod host;
mod remote;
mod server;
mod wire;

pub use remote::{Line, Module, Remote};
pub use server::Server;
