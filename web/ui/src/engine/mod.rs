//! The page's side of the protocol: calls that can be awaited and canceled, to a worker that may die.

mod classroom;
mod queries;
mod recovery;
mod reflections;
mod requests;
mod search;
mod waiting;

use std::collections::BTreeMap;

use futures_channel::oneshot;
use js_sys::{Array, Object, Reflect};
use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_protocol::{
    Call, Event, Failure, FailureKind, Progress, QueryId, Reply, Request, SourceFile, Workspace,
};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::host::{EngineWorker, Host};
use crate::state::Notices;
use crate::store::{Kept, outcome};
pub use waiting::set_aside;

/// What a call is for, which decides what cancels it and whether the user sees it at work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    /// Answered at once.
    Quick,
    /// Tracing or running, for which the user waits.
    Query,
    /// Reading a table or exporting a result, for which the user waits.
    Table,
    /// Looking into a file, for a dialog that shows its own progress.
    Preview,
    /// Reducing a result to a chart, which says itself that it is being drawn.
    Chart,
    /// Planning a few points of the plan map, which shows its own progress.
    Map,
    /// Comparing rows in the background. It gives way to any long call.
    Check,
    /// Working out what nobody waits for. It gives way too.
    Aside,
    /// Refilling a new worker. To cancel it is to replace the worker.
    Restore,
    /// The user's request to stop, which the worker must answer in time.
    Stop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Idle,
    Working,
    Stopping,
}

struct Pending {
    lane: Lane,
    answer: oneshot::Sender<Result<Reply, Failure>>,
}

#[derive(Default)]
struct Link {
    worker: Option<EngineWorker>,
    ready: bool,
    /// Some worker has loaded.
    has_loaded: bool,
    /// The workspace was stored or announced, and is not just the blank that stands for the samples.
    has_workspace: bool,
    /// The workspace has changed since a call last ended.
    has_changed: bool,
    /// The workers started so far.
    generation: u32,
    /// The workers started since one last got its tables back.
    failed_starts: u32,
    last_call: u32,
    /// The latest that the user waits for. It may be between two calls, as when it is planned and not yet run.
    awaited_query: Option<QueryId>,
    pending: BTreeMap<u32, Pending>,
}

#[derive(Clone, Copy)]
pub struct Engine {
    host: StoredValue<Host, LocalStorage>,
    link: StoredValue<Link, LocalStorage>,
    notices: Notices,
    pub workspace: RwSignal<Workspace>,
    pub activity: RwSignal<Activity>,
    pub progress: RwSignal<Option<Progress>>,
}

impl Engine {
    pub fn start(host: StoredValue<Host, LocalStorage>, notices: Notices) -> Engine {
        let engine = Engine {
            host,
            link: StoredValue::new_local(Link::default()),
            notices,
            workspace: RwSignal::default(),
            activity: RwSignal::new(Activity::Idle),
            progress: RwSignal::default(),
        };
        engine.start_worker();
        engine
    }

    /// Changes when the worker is replaced, and with it all traces and results.
    pub fn generation(self) -> u32 {
        self.link.read_value().generation
    }

    pub fn has_workspace(self) -> bool {
        self.link.read_value().has_workspace
    }

    pub fn is_busy_with(self, lane: Lane) -> bool {
        self.link.read_value().pending.values().any(|pending| pending.lane == lane)
    }

    /// Fails the calls of these lanes as canceled now, and tells the worker to drop them.
    pub fn abandon(self, lanes: &[Lane]) {
        self.cancel(lanes, Lane::Quick);
    }

    /// Stops all that the user may be waiting for, by force if need be.
    pub fn stop(self) {
        if self.is_busy_with(Lane::Restore) {
            return self.stop_restoring();
        }
        self.cancel(&[Lane::Query, Lane::Table, Lane::Check, Lane::Chart], Lane::Stop);
        self.await_stop();
    }

    fn cancel(self, lanes: &[Lane], cancel_lane: Lane) {
        let doomed = |(id, pending): (&u32, &Pending)| lanes.contains(&pending.lane).then_some(*id);
        let calls: Vec<u32> = self.link.read_value().pending.iter().filter_map(doomed).collect();
        let is_query_meant = lanes.contains(&Lane::Query) && self.is_busy_with(Lane::Query);
        let query = self.link.write_value().awaited_query.take_if(|_| is_query_meant);
        for call in calls {
            self.settle(call, Err(canceled()));
            drop(self.send(cancel_lane, Request::Cancel { call }));
        }
        if let Some(query) = query {
            drop(self.send(cancel_lane, Request::CancelQuery { query }));
        }
    }

    fn start_worker(self) {
        let on_event =
            Closure::<dyn Fn(String)>::new(move |json: String| self.receive(&json)).into_js_value();
        let worker = self.host.read_value().start_worker(&on_event);
        self.link.update_value(|link| {
            link.worker = Some(worker);
            link.ready = false;
            link.generation += 1;
        });
    }

    async fn call(self, lane: Lane, request: Request) -> Result<Reply, Failure> {
        if self.link.read_value().worker.is_none() {
            self.restart();
        }
        if matches!(lane, Lane::Query | Lane::Table) {
            self.abandon(&[Lane::Check, Lane::Aside]);
        }
        self.send(lane, request).await.unwrap_or_else(|_| Err(canceled()))
    }

    fn send(self, lane: Lane, request: Request) -> oneshot::Receiver<Result<Reply, Failure>> {
        let (answer, receiver) = oneshot::channel();
        let files = self.attachments(&request);
        self.link.update_value(|link| {
            link.last_call += 1;
            let call = Call { id: link.last_call, request };
            if let (Some(worker), Ok(json)) = (&link.worker, serde_json::to_string(&call)) {
                worker.send(&json, &files);
                link.pending.insert(call.id, Pending { lane, answer });
            }
        });
        self.update_activity();
        receiver
    }

    fn receive(self, json: &str) {
        let mut reader = serde_json::Deserializer::from_str(json);
        reader.disable_recursion_limit();
        match Event::deserialize(&mut reader) {
            Ok(Event::Ready) => self.link.update_value(|link| (link.ready, link.has_loaded) = (true, true)),
            Ok(Event::Workspace(workspace)) => {
                self.link.update_value(|link| (link.has_workspace, link.has_changed) = (true, true));
                self.workspace.set(workspace);
            }
            Ok(Event::Accepted { call, query }) => self.link.update_value(|link| {
                if link.pending.get(&call).is_some_and(|pending| pending.lane == Lane::Query) {
                    link.awaited_query = Some(query);
                }
            }),
            Ok(Event::Progress { call, progress }) => {
                let is_awaited = |call: &Pending| !matches!(call.lane, Lane::Check | Lane::Aside);
                if self.link.read_value().pending.get(&call).is_some_and(is_awaited) {
                    self.progress.set(Some(progress));
                }
            }
            Ok(Event::Done { call, reply }) => self.finish(call, Ok(reply)),
            Ok(Event::Failed { call, failure }) => self.finish(call, Err(failure)),
            Ok(Event::Trapped { message }) => self.recover_from_trap(&message),
            // There is no telling which call this would have ended.
            Err(error) => self.recover_from_trap(&format!("The engine's answer could not be read: {error}")),
        }
    }

    /// Work that changed tables ends when they are written, so that what the user sees done survives a crash.
    fn finish(self, call: u32, answer: Result<Reply, Failure>) {
        let lane = self.link.read_value().pending.get(&call).map(|pending| pending.lane);
        let has_changed = std::mem::take(&mut self.link.write_value().has_changed);
        if !has_changed || !matches!(lane, Some(Lane::Query | Lane::Table)) {
            return self.settle(call, answer);
        }
        spawn_local(async move {
            _ = outcome::<JsValue>(self.kept().written()).await;
            self.settle(call, answer);
        });
    }

    fn settle(self, call: u32, outcome: Result<Reply, Failure>) {
        let Some(pending) = self.link.write_value().pending.remove(&call) else { return };
        if !matches!(pending.lane, Lane::Quick | Lane::Aside) {
            self.progress.set(None);
        }
        _ = pending.answer.send(outcome);
        self.update_activity();
    }

    fn update_activity(self) {
        let activity = if self.is_busy_with(Lane::Stop) {
            Activity::Stopping
        } else if [Lane::Query, Lane::Table, Lane::Restore].into_iter().any(|lane| self.is_busy_with(lane)) {
            Activity::Working
        } else {
            Activity::Idle
        };
        if self.activity.get_untracked() != activity {
            self.activity.set(activity);
        }
    }

    fn kept(self) -> Kept {
        self.host.read_value().shelf().current()
    }

    /// The files that a request reads, as `{id, file}` objects.
    fn attachments(self, request: &Request) -> Array {
        let present = self.workspace.read_untracked();
        let wanted: Vec<&SourceFile> = match request {
            Request::AddFile { source, .. } | Request::PreviewFile { source, .. } => {
                source.files.iter().collect()
            }
            Request::Restore(workspace) => {
                let retried = workspace.waiting.iter().filter(|waiting| !waiting.is_set_aside);
                let tables = workspace.tables.iter().chain(retried.map(|waiting| &waiting.table));
                tables.flat_map(|table| table.files()).collect()
            }
            Request::Resume { table } => {
                let resumed = present.waiting.iter().filter(|waiting| waiting.table.name == *table);
                resumed.flat_map(|waiting| waiting.table.files()).collect()
            }
            _ => Vec::new(),
        };
        let attach = |file: &SourceFile| {
            let attachment = Object::new();
            Reflect::set(&attachment, &"id".into(), &file.id.into()).ok()?;
            Reflect::set(&attachment, &"file".into(), &self.kept().files().blob(file.id)?.into()).ok()?;
            Some(attachment)
        };
        wanted.into_iter().filter_map(attach).collect()
    }
}

fn failure(kind: FailureKind, message: String) -> Failure {
    Failure { kind, message, range: None, suggestion: None }
}

pub fn canceled() -> Failure {
    failure(FailureKind::Canceled, "canceled".to_owned())
}
