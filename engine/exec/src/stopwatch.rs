//! Where the time of a minor fragment goes. The clock is read about once for each batch, and the time since the last
//! reading goes to the operator that has just done its part.

use std::cell::{Cell, RefCell};

use planlab_plan::NodeId;

/// Less work than this is not worth a reading.
const WORK_PER_LAP: u64 = 4000;

pub(crate) struct Stopwatch {
    clock: fn() -> f64,
    mark: Cell<f64>,
    work: Cell<u64>,
    /// Of the fragment whose turn it is.
    times: RefCell<Vec<(NodeId, f64)>>,
}

impl Stopwatch {
    pub fn new(clock: fn() -> f64) -> Stopwatch {
        Stopwatch { clock, mark: Cell::default(), work: Cell::default(), times: RefCell::default() }
    }

    /// Begins a turn of the fragment that has these times so far. Gives the time of day.
    pub fn start(&self, times: Vec<(NodeId, f64)>) -> f64 {
        self.times.replace(times);
        self.mark.set((self.clock)());
        self.mark.get()
    }

    /// Gives the times, and the time of day.
    pub fn stop(&self) -> (Vec<(NodeId, f64)>, f64) {
        (self.times.take(), (self.clock)())
    }

    #[inline]
    pub fn count(&self, work: u64) {
        self.work.update(|before| before + work);
    }

    #[inline]
    pub fn lap_if_due(&self, node: NodeId) {
        if self.work.get() >= WORK_PER_LAP {
            self.lap(node);
        }
    }

    fn lap(&self, node: NodeId) {
        let now = (self.clock)();
        let (ms, mut times) = (now - self.mark.replace(now), self.times.borrow_mut());
        match times.iter_mut().rfind(|(own, _)| *own == node) {
            Some((_, total)) => *total += ms,
            None => times.push((node, ms)),
        }
        self.work.set(0);
    }
}
