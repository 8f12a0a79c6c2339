//! The workers that run minor fragments beside the session's own. That one is worker 0, and helpers count from 1.

mod crew;
mod helper;
mod letters;
mod pool;
mod shift;
mod studies;
#[cfg(not(target_family = "wasm"))]
mod threads;

use std::sync::Arc;

pub(crate) use crew::Supervised;
pub use helper::Helper;
use planlab_storage::ByteSource;
pub(crate) use pool::Pool;
pub(crate) use studies::Studies;
#[cfg(not(target_family = "wasm"))]
pub use threads::Threads;

/// A worker that has work looks at its mail only so often, since in a browser that ends its slice.
const MAIL_EVERY_MS: f64 = 4.0;

/// Where helpers live. Each gets a [`Helper`], and can post letters to every other worker.
pub trait Workers {
    /// What `exec.workers = auto` plans for.
    fn automatic_count(&self) -> u32;

    /// Whether [`Workers::wait`] returns only once there is news. Otherwise letters arrive between two slices.
    fn blocks(&self) -> bool;

    /// Letters may be sent at once, and wait until it is ready.
    fn start(&self, helper: usize);

    /// Ends it without notice.
    fn stop(&self, helper: usize);

    /// For [`Helper::attach`]. They arrive before any later letter.
    fn share(&self, helper: usize, key: u32, files: Vec<Arc<dyn ByteSource>>);

    fn send(&self, helper: usize, letter: Vec<u8>);

    fn receive(&self) -> Option<Arrival>;

    /// The session has nothing to do until something arrives.
    fn wait(&self);
}

pub enum Arrival {
    Letter(Vec<u8>),
    /// The cause is a phrase such as "it ran out of memory".
    Death {
        helper: usize,
        cause: String,
    },
}
