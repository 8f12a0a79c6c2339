//! Long work is a future that pauses often. The worker uses the pauses to report progress and to cancel.

use std::cell::{Cell, RefCell};
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

use planlab_protocol::Progress;

/// Milliseconds since 1970. Only budgets, reports and `now()` use it, never the optimizer.
pub type Clock = fn() -> f64;

/// Where a task leaves word of how far it has come.
#[derive(Default)]
pub(crate) struct Monitor {
    progress: RefCell<Option<Progress>>,
    is_idle: Cell<bool>,
    /// Whether the host gets to deliver messages between two slices. Not if the task is polled to its end.
    pub has_event_loop: bool,
}

impl Monitor {
    pub fn in_event_loop() -> Monitor {
        Monitor { has_event_loop: true, ..Monitor::default() }
    }

    pub async fn pause(&self, activity: &str, rows_handled: u64, fraction: Option<f64>) {
        self.progress.replace(Some(Progress { activity: activity.to_owned(), rows_handled, fraction }));
        let mut paused = false;
        std::future::poll_fn(|_| {
            if std::mem::replace(&mut paused, true) { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
    }

    /// A pause that ends the slice, since only the host can bring what the task waits for.
    pub async fn wait(&self, activity: &str) {
        self.end_slice();
        self.pause(activity, 0, None).await;
    }

    /// At the next pause.
    pub fn end_slice(&self) {
        self.is_idle.set(true);
    }

    pub fn take(&self) -> Option<Progress> {
        self.progress.take()
    }

    pub fn take_is_idle(&self) -> bool {
        self.is_idle.take()
    }
}

/// Runs a task up to its next pause. Nothing ever waits for a wake-up, so none is sent.
pub(crate) fn advance<T>(task: Pin<&mut (impl Future<Output = T> + ?Sized)>) -> Option<T> {
    match task.poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(output) => Some(output),
        Poll::Pending => None,
    }
}

pub(crate) fn finish<T>(task: impl Future<Output = T>) -> T {
    let mut task = pin!(task);
    loop {
        if let Some(output) = advance(task.as_mut()) {
            return output;
        }
    }
}
