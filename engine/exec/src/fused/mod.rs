//! Generated code at work: feeding it morsels, and making batches or groups of what it wrote.
//!
//! A call either handles its whole morsel or has no effect, so the interpreter can always take over from where it began.

mod feeds;
mod index;
mod linked;
mod output;

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use feeds::Feed;
pub(crate) use feeds::Feeding;
pub(crate) use index::index;
use linked::Linked;
pub(crate) use output::{GroupSink, Partial, PartialMeasure};
use planlab_codegen::{Count, Lack, Layout, MOST_ROWS, Operand, Pipeline, Sink, Slot, Status};
use planlab_plan::{NodeId, Result};
use planlab_runtime::Argument;

use crate::batch::{BATCH_ROWS, Batch};
use crate::join_filter::ActiveSieve;
use crate::meter::Meter;
use crate::node::Node;
use crate::op::join::probe::Prober;

/// The room for output starts small, and grows by this factor up to the most. After that, morsels shrink.
const FIRST_GROUPS: usize = 256;
const GROWTH: usize = 4;
const MOST_CAPACITY: usize = 1 << 18;
const PLACES_PER_GROUP: usize = 4;
/// Code may hand back this many more morsels than it finishes.
const PATIENCE: i32 = 12;

/// An error fails the query. A lack only leaves an operator to the interpreter.
pub(crate) type Attempt<T> = Result<std::result::Result<T, Lack>>;

pub(crate) struct Fused {
    linked: Linked,
    start: usize,
    /// The position that its rows come out at.
    pub end: usize,
    /// The aggregate that it makes groups for.
    aggregate: Option<NodeId>,
    /// How far after `start` each of its joins is.
    joins: Vec<usize>,
    feeds: Vec<Feed>,
    /// What it writes to, for each slot.
    buffers: Vec<Vec<u64>>,
    capacity: usize,
    pub morsel_rows: usize,
    patience: i32,
}

pub(crate) enum Made {
    Rows(Batch),
    Groups(Partial),
    /// The morsel is laid out in a way that the code was not made for.
    Misfit,
    /// With more room, or with fewer rows.
    Retry,
    Declined,
}

impl Fused {
    pub fn generate(pipeline: &Pipeline, mut feeding: Feeding, positions: Range<usize>) -> Attempt<Fused> {
        let (node, account) = (feeding.node, feeding.account);
        let aggregate = if let Sink::Groups(grouping) = pipeline.sink { Some(grouping.node) } else { None };
        let fused = node.ports[positions.clone()].iter().map(|port| port.plan.id()).chain(aggregate);
        let linked = match Linked::new(pipeline, &mut feeding, fused.collect(), String::new())? {
            Ok(linked) => linked,
            Err(lack) => return Ok(Err(lack)),
        };
        account.work(linked.work());
        Ok(Ok(Fused {
            buffers: vec![Vec::new(); linked.routine.slots.len()],
            linked,
            start: positions.start,
            end: positions.end,
            aggregate,
            joins: feeding.joins.to_vec(),
            feeds: feeding.feeds,
            capacity: FIRST_GROUPS,
            // A limit may be content with the first batch.
            morsel_rows: if node.all_rows { MOST_ROWS } else { BATCH_ROWS },
            patience: PATIENCE,
        }))
    }

    pub fn makes_groups(&self) -> bool {
        self.aggregate.is_some()
    }

    pub fn is_hopeless(&self) -> bool {
        self.patience <= 0
    }

    pub fn layouts(&self) -> Vec<(Operand, Layout)> {
        self.feeds.iter().map(|feed| (feed.operand.clone(), feed.layout)).collect()
    }

    pub fn run(
        &mut self,
        node: &Node,
        morsel: &Batch,
        probers: &mut [Option<Prober>],
        is_sifted: bool,
        meter: &Meter,
    ) -> Result<Made> {
        let account = node.ports[self.start.saturating_sub(1)].account(meter);
        for feed in self.feeds.iter_mut().filter(|feed| feed.operand.input == 0) {
            match feed.refill(morsel, probers, &self.joins, account)? {
                Some(true) => {}
                Some(false) => return Ok(Made::Misfit),
                None => return Ok(self.declined()),
            }
        }
        if self.aggregate.is_none() {
            self.capacity = self.capacity.max(morsel.rows().next_power_of_two());
        }
        self.prepare_buffers(probers);
        let sieves = node.source.as_scan().map(|scan| scan.sieves.active());
        let sieves = sieves.as_ref().map_or(&[][..], |sieves| sieves);
        let status = self.call(morsel.rows(), probers, sieves, is_sifted, meter)?;
        let counts = self.counts();
        let charged = counts.iter().filter(|(count, _)| matches!(count, Count::Rows(_) | Count::Rejected(_)));
        // Whether the budget really runs out may depend on a limit further on.
        let is_affordable = || account.foresee(charged.map(|(_, rows)| *rows as u64).sum()).is_ok();
        match status {
            Status::Done if is_affordable() => {}
            Status::Full if self.capacity < MOST_CAPACITY => {
                self.capacity *= GROWTH;
                return Ok(Made::Retry);
            }
            Status::Full | Status::Tired if morsel.rows() > BATCH_ROWS => {
                self.morsel_rows = morsel.rows().next_power_of_two() / 2;
                return Ok(Made::Retry);
            }
            _ => return Ok(self.declined()),
        }
        let made = counts.iter().find(|(count, _)| *count == Count::Made).map_or(0, |(_, made)| *made);
        let rows = self.output(morsel, probers, made);
        let made = match self.aggregate.map(|_| self.partial(&rows)) {
            None => Made::Rows(rows),
            Some(Some(partial)) => Made::Groups(partial),
            Some(None) => return Ok(self.declined()),
        };
        self.patience = PATIENCE.min(self.patience + 1);
        self.book(node, morsel.rows(), &counts, if is_sifted { &[] } else { sieves }, meter)?;
        Ok(made)
    }

    fn declined(&mut self) -> Made {
        self.patience -= 1;
        Made::Declined
    }

    fn prepare_buffers(&mut self, probers: &[Option<Prober>]) {
        let (routine, capacity) = (&self.linked.routine, self.capacity);
        for (slot, buffer) in routine.slots.iter().zip(&mut self.buffers) {
            let bytes = match slot {
                Slot::RowsOf(_) => 4 * capacity,
                Slot::Computed(_) => 8 * capacity,
                Slot::IsNull(_) => capacity,
                Slot::OwnPlaces => 4 * routine.states.grid_places.unwrap_or(PLACES_PER_GROUP * capacity),
                Slot::OwnWords => 8 * capacity * routine.states.words,
                Slot::States => 8 * capacity * routine.states.cells,
                Slot::Marks(input) => prober(probers, &self.joins, *input).held.rows.rows(),
                Slot::Counts => 4 * routine.counts.len(),
                _ => continue,
            };
            if matches!(slot, Slot::OwnPlaces | Slot::States) {
                buffer.clear();
            }
            buffer.resize(bytes.div_ceil(8), 0);
        }
    }

    fn call(
        &mut self,
        rows: usize,
        probers: &[Option<Prober>],
        sieves: &[ActiveSieve],
        is_sifted: bool,
        meter: &Meter,
    ) -> Result<Status> {
        let Linked { routine, caller } = &mut self.linked;
        let table = |input: usize| prober(probers, &self.joins, input).table();
        let lists =
            |input: usize| table(input).lists.as_ref().expect("the code was made for a table with lists");
        let mut arguments = Vec::with_capacity(routine.slots.len());
        for (slot, buffer) in routine.slots.iter().zip(&mut self.buffers) {
            arguments.push(match *slot {
                Slot::Capacity => Argument::Word(self.capacity as u64),
                Slot::LastPlace => Argument::Word((PLACES_PER_GROUP * self.capacity - 1) as u64),
                Slot::RecordCells => Argument::Word(routine.states.cells as u64),
                Slot::Places(input) => Argument::Resident(cast_slice(&table(input).keys.table.places)),
                Slot::Words(input) => Argument::Resident(cast_slice(&table(input).keys.table.words)),
                Slot::Ranges(input) => Argument::Resident(cast_slice(&lists(input).ranges)),
                Slot::Lists(input) => Argument::Resident(cast_slice(&lists(input).rows)),
                Slot::SieveBits(sieve) => Argument::Resident(cast_slice(&sieves[sieve].keys.sieve.bits)),
                Slot::SieveIsOn(sieve) => Argument::Word((!is_sifted && sieves[sieve].is_on()).into()),
                _ => feeds::argument(slot, &self.feeds, rows)
                    .unwrap_or(Argument::Write(cast_slice_mut(buffer))),
            });
        }
        caller.call(&mut arguments, meter)
    }

    fn buffer(&self, slot: &Slot) -> &[u64] {
        let position = self.linked.routine.slots.iter().position(|own| own == slot);
        position.map_or(&[], |position| &self.buffers[position])
    }

    fn counts(&self) -> Vec<(Count, usize)> {
        let cells = cast_slice::<_, u32>(self.buffer(&Slot::Counts)).iter();
        self.linked.routine.counts.iter().copied().zip(cells.map(|cell| *cell as usize)).collect()
    }

    /// Counts and charges what a call did, as the interpreter would have.
    fn book(
        &self,
        node: &Node,
        rows: usize,
        counts: &[(Count, usize)],
        sieves: &[ActiveSieve],
        meter: &Meter,
    ) -> Result<()> {
        let (ports, mut before) = (&node.ports[self.start..self.end], rows);
        let port =
            |id: NodeId| ports.iter().find(|port| port.plan.id() == id).expect("it counts its own operators");
        ports.iter().for_each(|port| port.counts.is_compiled.set(true));
        node.journal.grouped_for.update(|before| before.or(self.aggregate));
        if self.start <= 1 {
            node.journal.compiled_rows.update(|before| before + rows as u64);
        }
        for &(count, rows_now) in counts {
            match count {
                Count::Rows(id) => port(id).count(rows_now, meter)?,
                Count::Rejected(id) => port(id).account(meter).charge(rows_now)?,
                Count::Sifted(sieve) => {
                    sieves.get(sieve).into_iter().for_each(|sieve| sieve.note(before, rows_now));
                    ports[0].counts.sifted.update(|sifted| sifted + (before - rows_now) as u64);
                }
                Count::Made | Count::Pairs => {}
            }
            node.ports[0].account(meter).work(2 * rows_now);
            before = rows_now;
        }
        // A subquery that reads a table again pays for the rows that its scan rejects.
        match counts.first() {
            Some((_, passed)) if self.start == 0 && ports[0].counts.runs.get() > 1 => {
                ports[0].account(meter).charge(rows - passed)
            }
            _ => Ok(()),
        }
    }

    pub fn hand_over_marks(&self, probers: &mut [Option<Prober>]) {
        for (input, &at) in (1..).zip(&self.joins) {
            if let Some(prober) = &mut probers[at] {
                prober.raise_marks(cast_slice(self.buffer(&Slot::Marks(input))));
            }
        }
    }
}

/// The join whose held rows are this input of the code.
fn prober<'p, 'a>(probers: &'p [Option<Prober<'a>>], joins: &[usize], input: usize) -> &'p Prober<'a> {
    probers[joins[input - 1]].as_ref().expect("the code ends before its joins do")
}
