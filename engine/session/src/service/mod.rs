//! The engine behind messages. Long calls take turns and work in slices, so that short ones, such as
//! Cancel, get in between.

mod classroom;
mod export;
mod growth;
mod imports;
mod later;
mod long_calls;
mod queries;
mod questions;
mod restore;
mod snapshot;
mod state;
mod waiting;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::pin::Pin;
use std::rc::Rc;
use std::sync::Arc;

pub use export::ExportPart;
pub use later::{Later, LoadLater};
use planlab_plan::{Error, ErrorKind};
use planlab_protocol::{Call, Event, Failure, QueryId, Reply, Request, Workspace};
use planlab_storage::{ByteSource, Formats};
use state::State;

use crate::display::Script;
use crate::task::{Clock, Monitor, advance};
use crate::workers::{Pool, Workers};

const SLICE_MS: f64 = 15.0;
const PROGRESS_EVERY_MS: f64 = 100.0;

type Answer = Result<Reply, Failure>;

pub struct Service {
    state: Rc<RefCell<State>>,
    waiting: VecDeque<LongCall>,
    monitor: Rc<Monitor>,
    events: Vec<Event>,
    /// The workspace as the page last heard of it.
    announced: Workspace,
    /// The revision of the tables in it.
    announced_revision: u64,
    clock: Clock,
    /// When the call at work began or last reported progress.
    last_report: Option<f64>,
}

struct LongCall {
    /// None for a launched query, which nobody waits for.
    id: Option<u32>,
    /// The one that it plans or runs.
    query: Option<QueryId>,
    is_restore: bool,
    task: Pin<Box<dyn Future<Output = Answer>>>,
}

/// For an error that has no place in a script.
fn unplaced(error: Error) -> Failure {
    Script::default().failure(Error { span: None, ..error })
}

/// Says whether that changed it.
fn renew<T: PartialEq>(own: &mut T, new: T) -> bool {
    std::mem::replace(own, new) != *own
}

impl Service {
    pub fn new(clock: Clock, formats: Rc<dyn Formats>, later: LoadLater) -> Service {
        Service {
            state: Rc::new(RefCell::new(State::new(clock, formats, later))),
            waiting: VecDeque::new(),
            monitor: Rc::new(Monitor::in_event_loop()),
            events: Vec::new(),
            announced: Workspace::default(),
            announced_revision: 0,
            clock,
            last_report: None,
        }
    }

    /// See [`crate::Session::with_workers`].
    pub fn with_workers(self, workers: impl Workers + 'static) -> Service {
        self.state.borrow_mut().session.pool = Some(Rc::new(Pool::new(Box::new(workers))));
        self
    }

    /// Makes a file's bytes available to the call that names its id.
    pub fn attach_file(&mut self, id: u32, bytes: Arc<dyn ByteSource>) {
        self.state.borrow_mut().files.insert(id, bytes);
    }

    /// Gives a new worker what an earlier one saved. It must get all of that, before its first call.
    pub fn attach_saved_rows(&mut self, number: u32, bytes: Arc<dyn ByteSource>) {
        self.state.borrow_mut().snapshot.attach(number, bytes);
    }

    /// Rows for the page to hold under this number. It must have them before it hears the next events.
    pub fn take_saved_rows(&mut self) -> Option<(u32, Vec<u8>)> {
        self.state.borrow_mut().snapshot.to_send.pop_front()
    }

    /// The numbers of saved rows that the page can forget, once it has heard the events so far.
    pub fn take_released(&mut self) -> Vec<u32> {
        std::mem::take(&mut self.state.borrow_mut().snapshot.to_release)
    }

    /// The next part of an exported file. The page must have the file before it hears the next events.
    pub fn take_export_part(&mut self) -> Option<ExportPart> {
        self.state.borrow_mut().exported.pop_front()
    }

    pub fn receive(&mut self, Call { id, request }: Call) {
        match &request {
            Request::Cancel { call } => self.cancel(|own| own.id == Some(*call)),
            Request::CancelQuery { query } => {
                self.cancel(|own| own.query.as_ref() == Some(query));
                self.state.borrow().cancel_enqueued(query);
            }
            _ => {}
        }
        let answer = self.state.borrow_mut().answer_at_once(&request);
        match answer {
            Some(answer) => self.end(Some(id), answer.map_err(unplaced)),
            None => self.enqueue(id, request),
        }
    }

    fn enqueue(&mut self, call: u32, request: Request) {
        let foreman = self.state.borrow_mut().foreman_for(&request);
        let query = foreman.as_ref().map(|foreman| foreman.id().to_owned());
        let (is_restore, is_launch) =
            (matches!(request, Request::Restore(_)), matches!(request, Request::Launch { .. }));
        self.events.extend(query.clone().map(|query| match is_launch {
            true => Event::Done { call, reply: Reply::Launched(query) },
            false => Event::Accepted { call, query },
        }));
        let task = Box::pin(long_calls::answer(request, foreman, self.state.clone(), self.monitor.clone()));
        self.waiting.push_back(LongCall { id: (!is_launch).then_some(call), query, is_restore, task });
    }

    /// Works until a slice of time is over or a call ends, and tells whether more is left.
    pub fn work(&mut self) -> bool {
        self.state.borrow().session.tend_workers();
        let Some(call) = self.waiting.front_mut() else { return false };
        let (id, start) = (call.id, (self.clock)());
        let last_report = *self.last_report.get_or_insert(start);
        loop {
            if let Some(answer) = advance(call.task.as_mut()) {
                self.remove(0);
                self.end(id, answer);
                return !self.waiting.is_empty();
            }
            let now = (self.clock)();
            if now - start < SLICE_MS && !self.monitor.take_is_idle() {
                continue;
            }
            if now - last_report >= PROGRESS_EVERY_MS {
                self.last_report = Some(now);
                // What a script has done so far must not be lost if its next statement traps.
                self.announce();
                let progress = self.monitor.take().zip(id);
                self.events.extend(progress.map(|(progress, call)| Event::Progress { call, progress }));
            }
            return true;
        }
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    fn cancel(&mut self, is_meant: impl Fn(&LongCall) -> bool) {
        if let Some(index) = self.waiting.iter().position(is_meant) {
            let id = self.waiting[index].id;
            self.remove(index);
            self.end(id, Err(unplaced(Error::new(ErrorKind::Canceled, "canceled"))));
        }
    }

    /// Dropping a call's task frees all that it holds.
    fn remove(&mut self, index: usize) {
        self.waiting.remove(index);
        if index == 0 {
            self.last_report = None;
        }
    }

    /// Tells the page of any change, but not of a workspace that is still being restored.
    fn announce(&mut self) {
        if self.waiting.iter().any(|call| call.is_restore) {
            return;
        }
        let State { session, snapshot, files, waiting, loose_keys, .. } = &mut *self.state.borrow_mut();
        let revision = session.tables.revision();
        let (announced, mut has_changed) = (&mut self.announced, false);
        if std::mem::replace(&mut self.announced_revision, revision) != revision {
            let reflections = session.tables.reflections().iter();
            let reflections =
                reflections.map(|own| own.saved(&mut |part| snapshot.save_file(part))).collect();
            has_changed |= renew(&mut announced.reflections, reflections);
            has_changed |=
                renew(&mut announced.tables, session.tables.infos(&mut |piece| snapshot.save(piece)));
        }
        has_changed |= renew(&mut announced.waiting, waiting.clone());
        has_changed |= renew(&mut announced.loose_keys, loose_keys.clone());
        has_changed |= renew(&mut announced.settings, session.options.settings());
        has_changed |= renew(&mut announced.flipped_rules, session.options.flipped_rules());
        if self.waiting.is_empty() {
            snapshot.release_all_but(announced);
            files.clear();
        }
        if has_changed {
            self.events.push(Event::Workspace(announced.clone()));
        }
    }

    fn end(&mut self, call: Option<u32>, answer: Answer) {
        self.announce();
        self.state.borrow().session.tend_workers();
        let Some(call) = call else { return };
        self.events.push(match answer {
            Ok(reply) => Event::Done { call, reply },
            Err(failure) => Event::Failed { call, failure },
        });
    }
}
