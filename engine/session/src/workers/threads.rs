//! Helpers as threads, outside a browser. They share nothing but their files and their mail.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use planlab_storage::ByteSource;

use super::{Arrival, Helper, Workers};
use crate::Later;
use crate::task::Clock;

/// A helper's plan is as deep as the session's.
const STACK_BYTES: usize = 64 << 20;
/// After so long, the session looks at its time limit again.
const LONGEST_WAIT: Duration = Duration::from_millis(50);

pub struct Threads {
    office: Office,
    arrivals: Receiver<Arrival>,
    /// One that a wait has already taken in.
    next: Cell<Option<Arrival>>,
    clock: Clock,
}

enum Delivery {
    Files(u32, Vec<Arc<dyn ByteSource>>),
    Letter(Vec<u8>),
}

type Mailboxes = Vec<(usize, Sender<Delivery>)>;

/// The way to every worker.
#[derive(Clone)]
struct Office {
    session: Sender<Arrival>,
    helpers: Arc<Mutex<Mailboxes>>,
}

impl Office {
    fn helpers(&self) -> MutexGuard<'_, Mailboxes> {
        self.helpers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What is sent to one that is gone is lost, and the session hears of its death.
    fn deliver(&self, helper: usize, delivery: Delivery) {
        if let Some((_, mailbox)) = self.helpers().iter().find(|(own, _)| *own == helper) {
            _ = mailbox.send(delivery);
        }
    }
}

impl Threads {
    pub fn new(clock: Clock) -> Threads {
        let (session, arrivals) = channel();
        Threads {
            office: Office { session, helpers: Arc::default() },
            arrivals,
            next: Cell::new(None),
            clock,
        }
    }
}

impl Workers for Threads {
    /// So that a script has the same plans on every machine.
    fn automatic_count(&self) -> u32 {
        1
    }

    fn blocks(&self) -> bool {
        true
    }

    fn start(&self, helper: usize) {
        let ((mailbox, deliveries), office, clock) = (channel(), self.office.clone(), self.clock);
        self.office.helpers().push((helper, mailbox));
        let die = move |session: &Sender<Arrival>, cause: String| {
            _ = session.send(Arrival::Death { helper, cause })
        };
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            if catch_unwind(AssertUnwindSafe(|| {
                serve(Helper::new(helper, clock, Later::linked), &deliveries, &office)
            }))
            .is_err()
            {
                die(&office.session, "it crashed".to_owned());
            }
        });
        if let Err(error) = thread {
            die(&self.office.session, format!("it could not be started ({error})"));
        }
    }

    fn stop(&self, helper: usize) {
        self.office.helpers().retain(|(own, _)| *own != helper);
    }

    fn share(&self, helper: usize, key: u32, files: Vec<Arc<dyn ByteSource>>) {
        self.office.deliver(helper, Delivery::Files(key, files));
    }

    fn send(&self, helper: usize, letter: Vec<u8>) {
        self.office.deliver(helper, Delivery::Letter(letter));
    }

    fn receive(&self) -> Option<Arrival> {
        self.next.take().or_else(|| self.arrivals.try_recv().ok())
    }

    fn wait(&self) {
        self.next.set(self.next.take().or_else(|| self.arrivals.recv_timeout(LONGEST_WAIT).ok()));
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        self.office.helpers().clear();
    }
}

/// Until its mailbox is taken away.
fn serve(mut helper: Helper, deliveries: &Receiver<Delivery>, office: &Office) {
    use std::sync::mpsc::TryRecvError::{Disconnected, Empty};
    let mut send = |worker, letter| match worker {
        0 => _ = office.session.send(Arrival::Letter(letter)),
        _ => office.deliver(worker, Delivery::Letter(letter)),
    };
    let mut is_busy = false;
    loop {
        match if is_busy { deliveries.try_recv() } else { deliveries.recv().or(Err(Disconnected)) } {
            Ok(Delivery::Files(key, files)) => helper.attach(key, files),
            Ok(Delivery::Letter(letter)) => {
                helper.receive(letter);
                is_busy = true;
            }
            Err(Empty) => is_busy = helper.work(&mut send),
            Err(Disconnected) => return,
        }
    }
}
