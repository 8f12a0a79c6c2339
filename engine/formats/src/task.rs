//! A reader that is written as one async function, which pauses wherever it hands something over.

use std::cell::RefCell;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use planlab_plan::Result;
use planlab_protocol::{Choice, ImportReport, Remark};
use planlab_storage::{Columns, Piece, ReadRequest, Reader, Reading};

use crate::choices::type_choice;
use crate::stream::too_large;

pub(crate) struct Task {
    work: Option<Pin<Box<dyn Future<Output = Result<()>>>>>,
    outlet: Outlet,
}

/// Where a task leaves its progress, its report and its rows.
#[derive(Clone)]
pub(crate) struct Outlet(Rc<RefCell<State>>);

struct State {
    ready: Option<Reading>,
    report: ImportReport,
    fraction: f64,
    /// Where the current stage begins and ends, as fractions of all the work.
    stage: (f64, f64),
    bytes_given: u64,
    most_bytes: u64,
}

impl Task {
    pub fn new<Work>(request: ReadRequest, start: fn(ReadRequest, Outlet) -> Work) -> Task
    where
        Work: Future<Output = Result<()>> + 'static,
    {
        let outlet = Outlet(Rc::new(RefCell::new(State {
            ready: None,
            report: ImportReport::default(),
            fraction: 0.0,
            stage: (0.0, 0.0),
            bytes_given: 0,
            most_bytes: request.most_bytes,
        })));
        Task { work: Some(Box::pin(start(request, outlet.clone()))), outlet }
    }
}

impl Reader for Task {
    fn advance(&mut self) -> Result<Reading> {
        let Some(work) = &mut self.work else { return Ok(Reading::Done) };
        match work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Pending => Ok(self.outlet.0.borrow_mut().ready.take().unwrap_or(Reading::Working)),
            Poll::Ready(outcome) => {
                self.work = None;
                outcome.map(|()| Reading::Done)
            }
        }
    }

    fn fraction(&self) -> f64 {
        self.outlet.0.borrow().fraction
    }

    fn report(&self) -> ImportReport {
        self.outlet.0.borrow().report.clone()
    }
}

impl Outlet {
    /// Begins a stage, which takes the work from where the last one ends up to `end`.
    pub fn stage(&self, end: f64) {
        let stage = &mut self.0.borrow_mut().stage;
        *stage = (stage.1, end);
    }

    /// Lets others work. `done` is the part of the stage that is done.
    pub async fn pause(&self, done: f64) {
        self.note_progress(done);
        self.hand_over(Reading::Working).await;
    }

    /// Also ends the choices with the columns' types.
    pub async fn columns(&self, columns: &Columns) {
        self.report(|report| report.choices.extend(columns.iter().map(|(name, ty)| type_choice(name, *ty))));
        self.hand_over(Reading::Columns(columns.clone())).await;
    }

    pub async fn rows(&self, file: usize, piece: Piece) -> Result<()> {
        self.charge(piece.memory() as u64)?;
        self.hand_over(Reading::Rows { file, piece }).await;
        Ok(())
    }

    /// Takes the place of an earlier choice for the same option.
    pub fn choose(&self, choice: Choice) {
        self.report(|report| match report.choices.iter_mut().find(|old| old.option == choice.option) {
            Some(old) => *old = choice,
            None => report.choices.push(choice),
        });
    }

    /// A remark that is made twice shows once.
    pub fn remark(&self, remark: Remark) {
        self.report(|report| {
            if !report.remarks.contains(&remark) {
                report.remarks.push(remark);
            }
        });
    }

    pub fn report(&self, change: impl FnOnce(&mut ImportReport)) {
        change(&mut self.0.borrow_mut().report);
    }

    fn note_progress(&self, done: f64) {
        let state = &mut *self.0.borrow_mut();
        let (start, end) = state.stage;
        state.fraction = state.fraction.max(start + (end - start) * done.min(1.0)).min(1.0);
    }

    fn charge(&self, bytes: u64) -> Result<()> {
        let state = &mut *self.0.borrow_mut();
        state.bytes_given += bytes;
        if state.bytes_given > state.most_bytes { Err(too_large(state.most_bytes)) } else { Ok(()) }
    }

    async fn hand_over(&self, reading: Reading) {
        self.0.borrow_mut().ready = Some(reading);
        let is_taken = || self.0.borrow().ready.is_none();
        std::future::poll_fn(|_| if is_taken() { Poll::Ready(()) } else { Poll::Pending }).await;
    }
}
