//! Why a Parquet file cannot be read. The decoder hands errors on as text, so their words tell their kind.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use planlab_plan::{Error, ErrorKind, Resource};

use crate::unreadable;

/// To follow the file's name.
pub(super) type Cause = String;

const READ_FAILED: &str = "its bytes cannot be fetched: ";
const TOO_LARGE: &str = "it is too large: ";
const OVER_LIMIT: &str = ", which is over the memory limit";
const UNSUPPORTED: &str = "it uses ";

pub(super) fn corrupt(detail: impl ToString) -> Cause {
    let detail = detail.to_string();
    format!("it is corrupt ({})", detail.rsplit("error: ").next().unwrap_or(&detail))
}

pub(super) fn read_failed(error: impl Display) -> Cause {
    format!("{READ_FAILED}{error}")
}

pub(super) fn over_limit(what: &str, bytes: u64) -> Cause {
    format!("{TOO_LARGE}{what} would take {} MB{OVER_LIMIT}", bytes.div_ceil(1 << 20))
}

/// For a limit that no option raises.
pub(super) fn over_cap(what: &str, most_bytes: u64) -> Cause {
    format!("{TOO_LARGE}{what} would take more than the limit of {} MB", most_bytes >> 20)
}

pub(super) fn unsupported(feature: impl Display) -> Cause {
    format!("{UNSUPPORTED}{feature}, which planlab does not read")
}

/// Finds one of the causes above in an error that came through the decoder. Any other means wrong bytes.
pub(super) fn explain(error: impl ToString) -> Cause {
    let text = error.to_string();
    match [READ_FAILED, TOO_LARGE, UNSUPPORTED].iter().find_map(|start| text.find(start)) {
        Some(start) => text[start..].to_owned(),
        None if text.contains("UTF-8") => "its text is not UTF-8; give the column the type BLOB".into(),
        None => corrupt(text),
    }
}

/// `what` is the file, or a place in it.
pub(super) fn refusal(what: &str, cause: Cause) -> Error {
    let kind = if cause.starts_with(TOO_LARGE) { ErrorKind::Limit } else { ErrorKind::Data };
    let exceeded = cause.contains(OVER_LIMIT).then_some(Resource::Memory);
    Error { kind, exceeded, ..unreadable(what, cause) }
}

/// A last resort against a panic of the decoder. It catches nothing in a browser.
pub(super) fn guarded<T>(work: impl FnOnce() -> Result<T, Cause>) -> Result<T, Cause> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(corrupt("the decoder gave up on its bytes")))
}
