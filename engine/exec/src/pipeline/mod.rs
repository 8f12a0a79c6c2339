//! Running a pipeline. Its joins hold their other sides, and then its source pushes rows through the stages.
//!
//! A position is a place in the pipeline: 0 is before a scan's conditions, and n is after port n - 1. At each position
//! generated code may take the rows some way on. What it does not take, the next stage interprets.

mod fusing;
mod journal;

use fusing::Fusion;
pub(crate) use journal::Journal;

use crate::batch::{BATCH_ROWS, Batch};
use crate::fused::{Fused, Made};
use crate::meter::Meter;
use crate::node::{Flow, Node, Sink, Task};
use crate::op::calc::Calc;
use crate::op::join::hash::HashJoin;
use crate::op::join::probe::Prober;

pub(crate) enum Stage {
    Calc(Calc),
    Join(Box<HashJoin>),
}

/// One run of a pipeline, from a position on.
struct Chain<'r, 'a> {
    node: &'a Node,
    meter: &'a Meter,
    position: usize,
    /// For each position from here on: the join that follows it, and the code that begins there.
    probers: &'r mut [Option<Prober<'a>>],
    fusions: &'r mut [Fusion],
    sink: &'r mut dyn Sink,
}

pub(crate) async fn run<'a>(node: &'a Node, meter: &'a Meter, sink: &mut dyn Sink) -> Flow {
    let positions = 0..=node.ports.len();
    let mut probers: Vec<Option<Prober>> = positions.clone().map(|_| None).collect();
    for (at, port) in node.ports.iter().enumerate().rev() {
        port.counts.runs.update(|runs| runs + 1);
        if let Some(Stage::Join(join)) = at.checked_sub(1).map(|stage| &node.stages[stage]) {
            probers[at] = Some(join.hold(port.account(meter)).await?);
        }
    }
    let mut fusions: Vec<Fusion> = positions.map(|_| Fusion::Undecided).collect();
    let mut chain = Chain { node, meter, position: 0, probers: &mut probers, fusions: &mut fusions, sink };
    let outcome = node.source.run(node.ports[0].outlet(meter, &mut chain)).await;
    // A source need not read all of its inputs, and their senders would wait for it.
    node.inlets.iter().for_each(|inlet| inlet.close());
    node.journal.begin(meter);
    node.journal.note_source(node);
    outcome?;
    for (at, port) in node.ports.iter().enumerate() {
        let mut here = chain.after(at);
        here.retire();
        if let Some(prober) = here.probers[0].take() {
            prober.finish(&mut port.outlet(meter, &mut here.after(1))).await?;
        }
    }
    Ok(())
}

impl<'a> Chain<'_, 'a> {
    fn after(&mut self, positions: usize) -> Chain<'_, 'a> {
        Chain {
            node: self.node,
            meter: self.meter,
            position: self.position + positions,
            probers: &mut self.probers[positions..],
            fusions: &mut self.fusions[positions..],
            sink: self.sink,
        }
    }

    async fn interpret(&mut self, batch: Batch) -> Flow {
        let (node, meter, position) = (self.node, self.meter, self.position);
        let Some(port) = node.ports.get(position) else { return self.sink.push(batch).await };
        let ((prober, probers), fusions) = (self.probers.split_at_mut(1), &mut self.fusions[1..]);
        let mut rest = Chain { node, meter, position: position + 1, probers, fusions, sink: self.sink };
        let mut out = port.outlet(meter, &mut rest);
        match (&node.stages[position - 1], &mut prober[0]) {
            (Stage::Calc(calc), _) => out.emit(calc.apply(batch, out.account)?).await,
            (Stage::Join(_), prober) => {
                prober.as_mut().expect("it has not finished").probe(&batch, &mut out).await
            }
        }
    }

    /// Gives how many of the first rows generated code took: all, or some whole batches.
    async fn fuse(&mut self, rows: &Batch, is_sifted: bool) -> Flow<usize> {
        let mut taken = 0;
        while taken < rows.rows() && self.is_fused(rows).await? {
            let Fusion::Compiled(fused) = &mut self.fusions[0] else { break };
            let morsel = rows.slice(taken, fused.morsel_rows.min(rows.rows() - taken));
            let (end, made) =
                (fused.end, fused.run(self.node, &morsel, self.probers, is_sifted, self.meter)?);
            let first = &self.node.ports[self.position.min(self.node.ports.len() - 1)];
            first.account(self.meter).pause_after(2 * morsel.rows()).await;
            let outcome = match made {
                Made::Misfit => {
                    self.regenerate();
                    continue;
                }
                Made::Retry => continue,
                Made::Declined => break,
                Made::Rows(rows) => self.after(end - self.position).push_all(rows).await,
                Made::Groups(partial) => self.merge(&partial),
            };
            let ports = &self.node.ports[self.position..end];
            outcome.inspect_err(|_| ports.iter().for_each(|port| port.counts.is_partial.set(true)))?;
            taken += morsel.rows();
        }
        Ok(taken)
    }

    async fn push_all(&mut self, rows: Batch) -> Flow {
        for start in (0..rows.rows()).step_by(BATCH_ROWS) {
            let batch = rows.slice(start, BATCH_ROWS.min(rows.rows() - start));
            self.node.ports[self.position - 1].account(self.meter).pause_after(batch.rows()).await;
            self.push(batch).await?;
        }
        Ok(())
    }

    /// Ends the code that begins here, and hands the marks that it has set to their joins.
    fn retire(&mut self) -> Option<Box<Fused>> {
        let Fusion::Compiled(fused) = std::mem::replace(&mut self.fusions[0], Fusion::Interpreted) else {
            return None;
        };
        fused.hand_over_marks(self.probers);
        Some(fused)
    }
}

impl Sink for Chain<'_, '_> {
    fn push(&mut self, batch: Batch) -> Task<'_> {
        Box::pin(async move {
            self.node.journal.begin(self.meter);
            let mut here = self.after(usize::from(self.position == 0));
            match if matches!(here.fusions[0], Fusion::Interpreted) {
                0
            } else {
                here.fuse(&batch, false).await?
            } {
                0 => here.interpret(batch).await,
                taken if taken < batch.rows() => {
                    here.interpret(batch.slice(taken, batch.rows() - taken)).await
                }
                _ => Ok(()),
            }
        })
    }

    fn offer<'b>(&'b mut self, piece: &'b Batch, is_sifted: bool) -> Task<'b, usize> {
        self.node.journal.begin(self.meter);
        Box::pin(self.fuse(piece, is_sifted))
    }
}
