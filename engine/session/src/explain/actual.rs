//! What an operator really did, beside its estimate.

use planlab_optimizer::formula::figure;
use planlab_protocol::{ScanFigures, Tally};

use super::entry::Entry;

/// The q-error from which an estimate is marked.
const BAD: f64 = 10.0;

/// How many times too large or too small the estimate for one run was. Less than a row counts as one.
pub(super) fn q_error(entry: &Entry) -> Option<f64> {
    let node = entry.actual.filter(|node| node.runs > 0)?;
    let (estimated, actual) = (entry.rows.max(1.0), (node.rows as f64 / node.runs as f64).max(1.0));
    Some((estimated / actual).max(actual / estimated))
}

pub(super) fn words(entry: &Entry) -> Option<String> {
    let node = entry.actual?;
    let mut rows = match node.runs {
        0 => "not run".to_owned(),
        1 => format!("actual rows: {}", node.rows),
        runs => format!("actual rows: {} in {runs} runs", node.rows),
    };
    if let Some(error) = q_error(entry) {
        let error = (error * 100.0).round() / 100.0;
        rows += &format!(", q-error: {}{}", figure(error), if error >= BAD { " (BAD ESTIMATE)" } else { "" });
    }
    let mut parts = vec![rows];
    if let Some(ScanFigures { files, row_groups, pages, bytes, .. }) = node.scan {
        let tallies =
            [("files", files, 2), ("row groups", row_groups, 1), ("pages", pages, 1), ("bytes", bytes, 1)];
        let shown = tallies.iter().filter(|(_, tally, fewest)| tally.total() >= *fewest);
        parts.extend(shown.map(|(name, tally, _)| format!("{name}: {}", fates(tally))));
    }
    Some(parts.join("; "))
}

fn fates(tally: &Tally) -> String {
    let mut parts = vec![format!("{} read", tally.read)];
    parts.extend((tally.cached > 0).then(|| format!("{} in memory", tally.cached)));
    parts.extend(tally.reasons().map(|(why, amount)| format!("{amount} skipped {}", why.words())));
    parts.join(", ")
}
