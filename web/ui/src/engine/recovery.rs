//! Replacing a worker that trapped or will not stop, and giving the new one the tables of the old.

use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_protocol::{Failure, FailureKind, Progress, Request, Workspace};

use super::{Engine, Lane, canceled, failure, set_aside};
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
            _ if !self.link.with_value(|link| link.has_loaded && link.has_workspace) => return,
            0 => {
                self.notices.inform(format!("{stopped} It was restarted, and your tables and SQL are kept."))
            }
            MOST_STARTS.. => {
                return self.notices.warn(format!("{stopped} It does not restart. Run tries again."));
            }
            _ => self.set_tables_aside("the engine stopped while it restored the tables"),
        }
        self.restart();
    }

    pub(super) fn stop_restoring(self) {
        self.bury(&canceled());
        self.link.write_value().failed_starts = 0;
        self.set_tables_aside("restoring was canceled");
        self.restart();
    }

    pub(super) fn restart(self) {
        self.start_worker();
        if !self.has_workspace() {
            drop(self.send(Lane::Quick, Request::Open));
        }
        let refilled = self.refill();
        spawn_local(async move { _ = refilled.await });
    }

    /// Takes another workspace, in a worker that has seen none.
    pub(super) fn begin_with(self, stored: Option<Workspace>) -> impl Future<Output = bool> {
        if self.link.read_value().last_call > 0 {
            self.bury(&canceled());
            self.start_worker();
        }
        self.link.update_value(|link| (link.has_workspace, link.failed_starts) = (stored.is_some(), 0));
        self.workspace.set(stored.unwrap_or_default());
        self.refill()
    }

    /// Sends the workspace to a new worker at once, and tells whether that worker lived to restore it.
    fn refill(self) -> impl Future<Output = bool> {
        let generation = self.generation();
        let answer = self.has_workspace().then(|| {
            self.link.write_value().failed_starts += 1;
            let activity = "Restoring your tables".to_owned();
            self.progress.set(Some(Progress { activity, rows_handled: 0, fraction: None }));
            self.send(Lane::Restore, Request::Restore(self.workspace.get_untracked()))
        });
        async move {
            if let Some(answer) = answer
                && let Ok(Ok(reply)) = answer.await
            {
                self.link.write_value().failed_starts = 0;
                self.restored(reply);
            }
            self.generation() == generation && self.link.read_value().worker.is_some()
        }
    }

    /// Ends the worker, and fails all that it had not answered.
    fn bury(self, failure: &Failure) {
        let worker = self.link.write_value().worker.take();
        worker.inspect(|worker| worker.terminate());
        let calls: Vec<u32> = self.link.read_value().pending.keys().copied().collect();
        calls.into_iter().for_each(|call| self.settle(call, Err(failure.clone())));
    }

    fn set_tables_aside(self, reason: &str) {
        let names = set_aside(&mut self.workspace.write(), reason).join(", ");
        if !names.is_empty() {
            self.notices
                .warn(format!("Not restored, as {reason}: {names}. They wait above the list of tables."));
        }
    }
}
