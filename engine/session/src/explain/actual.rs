//! What an operator really did, beside its estimate.

use planlab_optimizer::formula::figure;
use planlab_protocol::{BAD_FACTOR, ScanFigures, Tally};

use super::entry::Entry;

pub(super) fn words(entry: &Entry) -> Option<String> {
    let node = entry.actual?;
    let mut rows = match node.runs {
        0 => "not run".to_owned(),
        1 => format!("actual rows: {}", node.rows),
        runs => format!("actual rows: {} in {runs} runs", node.rows),
    };
    if node.is_partial && node.runs > 0 {
        rows += " (not read to its end)";
    }
    if let Some(error) = node.q_error(entry.rows) {
        let error = (error * 100.0).round() / 100.0;
        rows += &format!(
            ", q-error: {}{}",
            figure(error),
            if error >= BAD_FACTOR { " (BAD ESTIMATE)" } else { "" }
        );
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
