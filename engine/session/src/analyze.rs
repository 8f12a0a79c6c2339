//! `EXPLAIN ANALYZE`: the last plan, with what each operator really did.

use std::rc::Rc;

use planlab_plan::Result;
use planlab_protocol::{NodeRows, ScanFigures, Tally};

use crate::task::Monitor;
use crate::{Rows, Traced};

impl Traced {
    pub(crate) async fn analyze(&self, monitor: &Monitor) -> Result<Rc<Rows>> {
        let nodes = self.run(self.step_count() - 1, monitor).await?.nodes;
        let text = self.trace.last_plan().to_text(&mut |node| {
            let counted = nodes.iter().find(|counted| counted.node == node.id().0);
            format!("{}  [{}]", node.describe(), counted.map(actual).unwrap_or_default())
        });
        Ok(Rc::new(Rows::lines("plan", &text)))
    }
}

fn actual(node: &NodeRows) -> String {
    let mut parts = vec![match node.runs {
        0 => "not run".to_owned(),
        1 => format!("actual rows: {}", node.rows),
        runs => format!("actual rows: {} in {runs} runs", node.rows),
    }];
    if let Some(ScanFigures { files, row_groups, pages, bytes, .. }) = node.scan {
        let tallies =
            [("files", files, 2), ("row groups", row_groups, 1), ("pages", pages, 1), ("bytes", bytes, 1)];
        let shown = tallies.iter().filter(|(_, tally, fewest)| tally.total() >= *fewest);
        parts.extend(shown.map(|(name, tally, _)| format!("{name}: {}", fates(tally))));
    }
    parts.join("; ")
}

fn fates(tally: &Tally) -> String {
    let mut parts = vec![format!("{} read", tally.read)];
    parts.extend((tally.cached > 0).then(|| format!("{} in memory", tally.cached)));
    parts.extend(tally.reasons().map(|(why, amount)| format!("{amount} skipped {}", why.words())));
    parts.join(", ")
}
