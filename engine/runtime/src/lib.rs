//! Runs generated WebAssembly: linked into the engine's own memory in a browser, and in wasmi elsewhere.
//!
//! A module imports `engine.memory`, and exports `run`. That takes the address of a frame with one 64-bit slot for
//! each [`Argument`], and returns a status.

mod cache;
#[cfg(not(target_arch = "wasm32"))]
mod embedded;
#[cfg(target_arch = "wasm32")]
mod linked;

pub use cache::{cache_figures, empty_cache, load};
#[cfg(not(target_arch = "wasm32"))]
use embedded as host;
pub use host::{Instance, Module};
#[cfg(target_arch = "wasm32")]
use linked as host;

/// Whether generated code becomes machine code. wasmi interprets it.
pub const RUNS_NATIVELY: bool = cfg!(target_arch = "wasm32");

/// Code may read this many bytes past the end of a buffer, if it ignores what it finds there.
const SLACK_BYTES: usize = 512;
const PAGE_BYTES: usize = 1 << 16;

/// A buffer's slot holds its address.
pub enum Argument<'a> {
    Word(u64),
    Read(&'a [u8]),
    /// Read, and as good in every later call of the instance as it was in the first.
    Resident(&'a [u8]),
    Write(&'a mut [u8]),
}
