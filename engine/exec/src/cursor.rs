//! Pulling batches from an operator, for a merge join, which cannot be pushed by both of its inputs.

use std::cell::Cell;
use std::future::poll_fn;
use std::rc::Rc;
use std::task::Poll;

use crate::batch::Batch;
use crate::meter::Meter;
use crate::node::{Flow, Halt, Node, Task, catch_enough};

/// One run of a node, which is suspended after each batch.
pub(crate) struct Cursor<'a> {
    /// None once it has ended.
    task: Option<Task<'a>>,
    handover: Rc<Handover>,
}

#[derive(Default)]
struct Handover {
    batch: Cell<Option<Batch>>,
    is_closed: Cell<bool>,
}

impl<'a> Cursor<'a> {
    /// The node begins to run when the first batch is asked for.
    pub fn new(node: &'a Node, meter: &'a Meter) -> Cursor<'a> {
        let handover = Rc::<Handover>::default();
        let own = handover.clone();
        let task = async move {
            if own.is_closed.get() {
                return Ok(());
            }
            let mut hand_over = async |batch: Batch| {
                if own.is_closed.get() {
                    return Err(Halt::Enough);
                }
                own.batch.set(Some(batch));
                let mut was_suspended = false;
                poll_fn(|_| {
                    if std::mem::replace(&mut was_suspended, true) {
                        Poll::Ready(Ok(()))
                    } else {
                        Poll::Pending
                    }
                })
                .await
            };
            node.run(meter, &mut hand_over).await
        };
        Cursor { task: Some(Box::pin(task)), handover }
    }

    pub async fn next(&mut self) -> Flow<Option<Batch>> {
        poll_fn(|context| {
            let Some(task) = &mut self.task else { return Poll::Ready(Ok(None)) };
            match task.as_mut().poll(context) {
                Poll::Ready(outcome) => {
                    self.task = None;
                    Poll::Ready(outcome.map(|()| None))
                }
                // Without a batch, it is the query's turn that is over.
                Poll::Pending => {
                    self.handover.batch.take().map_or(Poll::Pending, |batch| Poll::Ready(Ok(Some(batch))))
                }
            }
        })
        .await
    }

    /// Stops the run as a limit would, so that its operators let go of what they hold.
    pub async fn close(&mut self) -> Flow {
        self.handover.is_closed.set(true);
        catch_enough(self.next().await.map(drop), true)
    }
}
