//! What decoding a file's columns may take of a query's budgets.

use std::ops::Range;

use planlab_plan::{Error, ErrorKind};
use planlab_storage::Share;

use crate::meter::Account;

/// The work of decoding one piece of a column: enough to end a turn.
pub(crate) const DECODING_WORK: usize = 1 << 20;
const READ_AHEAD_BYTES: Range<u64> = 64 << 10..8 << 20;
/// For all columns together.
const MOST_READ_AHEAD_BYTES: u64 = 256 << 20;

/// For one of so many readers.
pub(crate) fn share(account: Account, readers: usize, may_cache: bool) -> Share {
    let room = account.room();
    let each = (room / 8).min(MOST_READ_AHEAD_BYTES) / readers as u64;
    Share {
        read_ahead_bytes: each.clamp(READ_AHEAD_BYTES.start, READ_AHEAD_BYTES.end),
        page_bytes: room / 2,
        may_cache,
    }
}

/// Names the scan in an error of a file that is too large.
pub(crate) fn blame(error: Error, account: Account) -> Error {
    let culprit = match error.kind {
        _ if error.exceeded.is_some() => account.out_of_memory().message,
        ErrorKind::Limit => account.plan.describe().title(),
        _ => return account.locate(error),
    };
    account.locate(Error { message: format!("{culprit}: {}", error.message), ..error })
}
