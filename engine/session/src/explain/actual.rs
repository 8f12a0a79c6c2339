//! What an operator really did, beside its estimate.

use planlab_optimizer::formula::figure;
use planlab_plan::counted;
use planlab_protocol::{BAD_FACTOR, PipelineRun, ScanFigures, Tally};

use super::entry::Entry;

pub(super) fn words(entry: &Entry) -> Option<String> {
    let node = entry.actual?;
    let mut rows = match node.runs {
        0 => "not run".to_owned(),
        1 => format!("actual rows: {}", node.rows),
        runs => format!("actual rows: {} in {runs} runs", node.rows),
    };
    if node.is_partial && node.runs > 0 {
        rows += if node.is_thinned { " (fewer through a join's filter)" } else { " (not read to its end)" };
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
    parts.extend((node.sifted > 0).then(|| format!("dropped by the filters of joins: {}", node.sifted)));
    parts.extend(entry.sender.map(|_| format!("bytes between workers: {}", node.shipped_bytes)));
    if let Some(ScanFigures { files, row_groups, pages, bytes, .. }) = node.scan {
        let tallies =
            [("files", files, 2), ("row groups", row_groups, 1), ("pages", pages, 1), ("bytes", bytes, 1)];
        let shown = tallies.iter().filter(|(_, tally, fewest)| tally.total() >= *fewest);
        parts.extend(shown.map(|(name, tally, _)| format!("{name}: {}", fates(tally))));
    }
    Some(parts.join("; "))
}

pub(super) fn mark(entry: &Entry) -> &'static str {
    if entry.actual.is_some_and(|node| node.is_compiled) { "  [compiled]" } else { "" }
}

/// A line for each pipeline that has code.
pub(super) fn pipelines(pipelines: &[PipelineRun]) -> Vec<String> {
    let line = |(number, pipeline): (usize, &PipelineRun)| {
        let PipelineRun { title, compiled_rows, source_rows, routines, .. } = pipeline;
        let hits = routines.iter().filter(|routine| routine.is_cache_hit).count();
        format!(
            "Pipeline {number}: {title}; {compiled_rows} of {source_rows} rows in generated code; code cache: {}, {} compiled now",
            counted(hits, "hit"),
            routines.len() - hits,
        )
    };
    (1..).zip(pipelines).filter(|(_, pipeline)| !pipeline.routines.is_empty()).map(line).collect()
}

fn fates(tally: &Tally) -> String {
    let mut parts = vec![format!("{} read", tally.read)];
    parts.extend((tally.cached > 0).then(|| format!("{} in memory", tally.cached)));
    parts.extend(tally.reasons().map(|(why, amount)| format!("{amount} skipped {}", why.words())));
    parts.join(", ")
}
