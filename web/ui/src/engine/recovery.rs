//! Replacing a worker that trapped or will not stop, and giving the new one the tables of the old.

use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_protocol::{Failure, FailureKind, Request};

use super::{Engine, Lane, canceled, failure, files_of};
use crate::format::sentence;

const PATIENCE: Duration = Duration::from_secs(2);
/// The first new worker gets all tables, and the second only samples and views, in case the user's rows
/// are what traps.
const MOST_STARTS: u32 = 2;

impl Engine {
    /// Replaces the worker unless it answers the request to stop in time.
    pub(super) fn await_stop(self) {
        let (asked_by, was_ready) = self.link.with_value(|link| (link.last_call, link.ready));
        let give_up = move || {
            let ignored =
                |link: &super::Link| link.pending.range(..=asked_by).any(|(_, call)| call.lane == Lane::Stop);
            if !self.link.with_value(ignored) {
                return;
            }
            // A worker that is still loading has not had the chance to answer.
            if !was_ready {
                return self.await_stop();
            }
            self.bury(&canceled());
            self.notices.inform(
                "The engine did not stop in time, so it was restarted. Your tables and SQL are kept.",
            );
            self.restart();
        };
        set_timeout(give_up, PATIENCE);
    }

    pub(super) fn recover_from_trap(self, message: &str) {
        let stopped = sentence(message);
        self.bury(&failure(FailureKind::Internal, stopped.clone()));
        match self.link.with_value(|link| link.failed_starts) {
            // It never opened, which the first call reports.
            _ if !self.link.read_value().has_answered => return,
            0 => {
                self.notices.inform(format!("{stopped} It was restarted, and your tables and SQL are kept."))
            }
            MOST_STARTS.. => {
                return self.notices.warn(format!("{stopped} It does not restart. Run tries again."));
            }
            _ => self.forget_data(),
        }
        self.restart();
    }

    pub(super) fn restart(self) {
        self.start_worker();
        if !self.link.read_value().has_answered {
            return;
        }
        self.link.write_value().failed_starts += 1;
        let restored = self.send(Lane::Restore, Request::Restore(self.workspace.get_untracked()));
        let generation = self.generation();
        spawn_local(async move {
            let Ok(outcome) = restored.await else { return };
            if self.generation() != generation || self.link.read_value().worker.is_none() {
                return;
            }
            self.link.write_value().failed_starts = 0;
            if let Err(failure) = outcome {
                self.notices.warn(format!("Not every table came back: {}", sentence(&failure.message)));
            }
        });
    }

    /// Ends the worker, and fails all that it had not answered.
    fn bury(self, failure: &Failure) {
        let worker = self.link.write_value().worker.take();
        worker.inspect(|worker| worker.terminate());
        let calls: Vec<u32> = self.link.read_value().pending.keys().copied().collect();
        calls.into_iter().for_each(|call| self.settle(call, Err(failure.clone())));
    }

    fn forget_data(self) {
        let tables = self.workspace.get_untracked().tables;
        let (own, others): (Vec<_>, Vec<_>) = tables
            .into_iter()
            .partition(|table| !files_of(&table.source).is_empty() || table.parts.is_some());
        if !own.is_empty() {
            let names: Vec<_> = own.into_iter().map(|table| table.name).collect();
            let names = names.join(", ");
            self.notices.warn(format!(
                "The engine stopped again while it restored tables. Add these again: {names}."
            ));
            self.workspace.write().tables = others;
        }
    }
}
