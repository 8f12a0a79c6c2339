//! Taking off the page what came from a table that an import has replaced.

use leptos::prelude::*;
use planlab_protocol::{PlanNode, Reply, TableInfo};

use super::{App, Dialog, Output};
use crate::engine::Activity;
use crate::reading::replaced_tables;

impl App {
    /// Goes by the workspace and not by replies, since an import may end although it was canceled.
    pub(super) fn follow_replaced_tables(self) {
        Effect::new(move |before: Option<Vec<TableInfo>>| {
            let tables = self.engine.workspace.read().tables.clone();
            let replaced = replaced_tables(&before.unwrap_or_default(), &tables);
            if !replaced.is_empty() {
                untrack(|| self.note_replaced(&replaced));
            }
            tables
        });
        Effect::new(move || {
            let is_idle = self.engine.activity.get() == Activity::Idle && !self.imports.is_busy();
            if self.is_outdated.get() && is_idle {
                self.is_outdated.set(false);
                untrack(|| self.trace_new_tables());
            }
        });
    }

    fn note_replaced(self, tables: &[String]) {
        let shown = match self.dialog.get() {
            Some(Dialog::Preview(preview)) => Some(preview.table.name.clone()),
            Some(Dialog::Inspector(table) | Dialog::Statistics(table)) => Some(table),
            _ => None,
        };
        if shown.is_some_and(|shown| tables.contains(&shown)) {
            self.dialog.set(None);
        }
        // There is no telling what a statement's rows came from.
        if matches!(self.output.get(), Output::Rows { step: None, .. }) {
            self.output.set(Output::Empty);
        }
        if self.first_step().is_none_or(|step| reads(&step.plan, tables)) {
            self.is_outdated.set(true);
        }
    }

    fn trace_new_tables(self) {
        let Some(script) = self.traced_script() else { return };
        self.forget_trace_id();
        self.runs.write().clear();
        self.output.set(Output::Empty);
        self.begin(script.clone(), async move {
            match self.resubmit(&script).await {
                Ok(Reply::Traced(trace)) => {
                    self.adopt(trace, script, true);
                    self.show_and_run().await
                }
                other => {
                    self.drop_trace();
                    other.map(drop)
                }
            }
        });
    }
}

fn reads(plan: &PlanNode, tables: &[String]) -> bool {
    plan.table.as_ref().is_some_and(|table| tables.contains(table))
        || plan.children.iter().any(|child| reads(child, tables))
}
