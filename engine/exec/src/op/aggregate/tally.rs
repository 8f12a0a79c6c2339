//! The running state of one aggregate over all groups, with the rules on DISTINCT and order that all share.

use std::borrow::Cow;

use arrow_buffer::{BooleanBuffer, NullBuffer};
use planlab_plan::{AggregateCall, AggregateFunction, Result, Type};
use planlab_storage::{Bounds, Data, Vector};

use super::extreme::Extremes;
use super::general::{Accumulators, Ranked};
use super::measure::{ACCUMULATOR_WORK, Measure, Method, Reading};
use super::mode::Modes;
use super::spread::Spreads;
use super::sum::{ExactSums, FloatSums};
use crate::batch::{BATCH_ROWS, Batch, Picks, compose};
use crate::collect::Collector;
use crate::fused::PartialMeasure;
use crate::keys::MeteredKeys;
use crate::meter::{Account, Reservation};
use crate::sort::{Order, OrderKey};

pub(crate) struct Tally<'a> {
    measure: &'a Measure,
    groups: usize,
    state: State<'a>,
    /// For each group, its rows that were filtered out, NULL or repeated. Empty until there is one.
    skipped: Vec<i64>,
    /// For DISTINCT, the arguments so far, each with its group.
    seen: Option<MeteredKeys<'a>>,
    /// Where order matters, the values wait here with their groups until all have come.
    unsorted: Option<Collector<'a>>,
    account: Account<'a>,
    reservation: Reservation<'a>,
}

enum State<'a> {
    /// Also of a quantile, until its values are sorted.
    Count,
    ExactSums(ExactSums),
    FloatSums(FloatSums),
    Extremes(Extremes),
    Modes(Box<Modes<'a>>),
    Spreads(Spreads),
    Ranked(Ranked<'a>),
    General(Accumulators),
}

impl<'a> Tally<'a> {
    pub fn new(measure: &'a Measure, account: Account<'a>) -> Tally<'a> {
        let ty = measure.types().next().unwrap_or(Type::Null);
        let state = match measure.method {
            Method::Count | Method::Quantile => State::Count,
            Method::ExactSum => State::ExactSums(ExactSums::new(ty)),
            Method::FloatSum => State::FloatSums(FloatSums::default()),
            Method::Least => State::Extremes(Extremes::new(ty, false)),
            Method::Greatest => State::Extremes(Extremes::new(ty, true)),
            Method::Mode => State::Modes(Box::new(Modes::new(ty, account))),
            Method::Spread => State::Spreads(Spreads::new(ty)),
            Method::General => State::General(Accumulators::default()),
        };
        let with_group = |count: usize| measure.types().take(count).chain([Type::Integer]);
        let seen =
            measure.call.distinct.then(|| MeteredKeys::new(with_group(measure.call.args.len()), 0, account));
        let unsorted = (!measure.order().is_empty()).then(|| Collector::new(with_group(usize::MAX), account));
        let reservation = account.reservation();
        Tally { measure, groups: 0, state, skipped: Vec::new(), seen, unsorted, account, reservation }
    }

    pub fn resize(&mut self, groups: usize) -> Result<()> {
        self.groups = groups;
        match &mut self.state {
            State::Count | State::Ranked(_) => {}
            State::ExactSums(sums) => sums.resize(groups),
            State::FloatSums(sums) => sums.resize(groups),
            State::Extremes(extremes) => extremes.resize(groups),
            State::Modes(modes) => modes.resize(groups),
            State::Spreads(spreads) => spreads.resize(groups),
            State::General(accumulators) => accumulators.resize(groups, &self.measure.call),
        }
        self.reserve()
    }

    fn reserve(&mut self) -> Result<()> {
        let state = match &self.state {
            State::Count => 0,
            State::ExactSums(sums) => sums.memory(),
            State::FloatSums(sums) => sums.memory(),
            State::Extremes(extremes) => extremes.memory(),
            State::Modes(modes) => modes.memory(),
            State::Spreads(spreads) => spreads.memory(),
            State::Ranked(ranked) => size_of_val(ranked.sorted.as_slice()),
            State::General(accumulators) => accumulators.memory(),
        };
        self.reservation.resize_growing(state + size_of_val(self.skipped.as_slice()))
    }

    /// `all_ids` has the group of each row of the batch that was read.
    pub fn add(&mut self, all_ids: &[u32], reading: &Reading) -> Result<()> {
        let mut ids =
            reading.picks.as_ref().map_or(Cow::Borrowed(all_ids), |picks| compose(all_ids, picks).into());
        let mut values = reading.values.clone();
        if let Some(seen) = self.seen.as_mut().filter(|_| !ids.is_empty()) {
            let arguments = values.columns().take(self.measure.call.args.len()).cloned();
            let keys: Vec<Vector> = arguments.chain([id_vector(&ids, self.groups)]).collect();
            let fresh = seen.insert(&keys, ids.len())?.fresh;
            ids = compose(&ids, &fresh).into();
            values = values.take(fresh);
        }
        if ids.len() < all_ids.len() {
            self.note_skipped(all_ids, &ids);
        }
        self.account.work(2 * all_ids.len());
        match &mut self.unsorted {
            _ if ids.is_empty() => self.reserve(),
            Some(unsorted) => unsorted.append(&values.with(id_vector(&ids, self.groups))),
            None => self.update(&ids, &values),
        }
    }

    /// Takes partial results, one for each of `ids`, that stand for `sizes` rows.
    pub(super) fn merge(&mut self, ids: &[u32], sizes: &[i64], partial: &PartialMeasure) -> Result<()> {
        if partial.counted != sizes {
            self.skipped.resize(self.groups, 0);
            for ((&id, size), counted) in ids.iter().zip(sizes).zip(&partial.counted) {
                self.skipped[id as usize] += size - counted;
            }
        }
        let present: Vec<u32> =
            (0..).zip(&partial.counted).filter(|(_, rows)| **rows > 0).map(|(at, _)| at).collect();
        let present = (present.len() < ids.len()).then(|| present.into());
        let ids = present.as_ref().map_or(Cow::Borrowed(ids), |present: &Picks| compose(ids, present).into());
        for values in partial.values.iter().filter(|_| !ids.is_empty()) {
            self.update(&ids, &Batch::new([values.clone()], sizes.len()).keep(present.as_ref()))?;
        }
        self.reserve()
    }

    fn note_skipped(&mut self, all_ids: &[u32], counted: &[u32]) {
        self.skipped.resize(self.groups, 0);
        if let [only] = self.skipped.as_mut_slice() {
            *only += (all_ids.len() - counted.len()) as i64;
        } else {
            all_ids.iter().for_each(|&id| self.skipped[id as usize] += 1);
            counted.iter().for_each(|&id| self.skipped[id as usize] -= 1);
        }
    }

    /// Takes only rows that count.
    fn update(&mut self, ids: &[u32], values: &Batch) -> Result<()> {
        match &mut self.state {
            State::Count | State::Ranked(_) => {}
            State::ExactSums(sums) => sums.add(ids, values.column(0))?,
            State::FloatSums(sums) => sums.add(ids, values.column(0)),
            State::Extremes(extremes) => extremes.add(ids, values.column(0)),
            State::Modes(modes) => modes.add(&id_vector(ids, self.groups), values.column(0))?,
            State::Spreads(spreads) => spreads.add(ids, values.column(0)),
            State::General(accumulators) => accumulators.add(ids, values, self.measure, self.account)?,
        }
        self.reserve()
    }

    /// Must come between the last rows and the first results.
    pub async fn finish(&mut self) -> Result<()> {
        self.seen = None;
        let Some(unsorted) = self.unsorted.take() else { return Ok(()) };
        let held = unsorted.finish()?;
        let mut keys = self.measure.order();
        keys.insert(0, OrderKey::ascending(self.measure.types().count(), Type::Integer));
        let sorted = Order::by(keys).sort(&held.rows, self.account).await?;
        if self.measure.method == Method::Quantile {
            self.state = State::Ranked(Ranked { held, sorted });
            return self.reserve();
        }
        for rows in sorted.chunks(BATCH_ROWS) {
            let ids: Vec<u32> =
                rows.iter().map(|&row| held.rows.last_column().integer(row as usize) as u32).collect();
            self.update(&ids, &held.rows.take(rows.to_vec()))?;
            self.account.pause_after(rows.len()).await;
        }
        Ok(())
    }

    /// The call's results for the groups from `start` on, which have `sizes` rows.
    pub fn results(&self, call: &AggregateCall, start: usize, sizes: &[i64]) -> Result<Vector> {
        let groups = start..start + sizes.len();
        let counted = |(group, size): (usize, &i64)| size - self.skipped.get(group).unwrap_or(&0);
        let counted: Vec<i64> = groups.clone().zip(sizes).map(counted).collect();
        let averages = |sums: Vec<f64>| {
            Data::Float(sums.iter().zip(&counted).map(|(sum, &count)| sum / count.max(1) as f64).collect())
        };
        self.account.work(4 * sizes.len());
        let data = match (call.function, &self.state) {
            (_, State::General(accumulators)) if *call == self.measure.call => {
                self.account.work(ACCUMULATOR_WORK * sizes.len());
                return accumulators.results(call, groups);
            }
            (AggregateFunction::Count, _) | (_, State::Count | State::General(_)) => {
                return Ok(counts(counted));
            }
            (_, State::Modes(modes)) => return Ok(modes.results(groups)),
            (function, State::Spreads(spreads)) => return Ok(spreads.results(function, groups)),
            (_, State::Ranked(ranked)) => return ranked.results(call, start, &counted),
            (AggregateFunction::Avg, State::ExactSums(sums)) => averages(sums.as_floats(groups)?),
            (AggregateFunction::Avg, State::FloatSums(sums)) => averages(sums.totals(groups)?),
            (_, State::ExactSums(sums)) => sums.totals(groups, call.ty)?,
            (_, State::FloatSums(sums)) => Data::Float(sums.totals(groups)?.into()),
            (_, State::Extremes(extremes)) => extremes.results(groups, &counted),
        };
        let present = BooleanBuffer::collect_bool(counted.len(), |at| counted[at] > 0);
        Ok(Vector::new(data, Some(NullBuffer::new(present))))
    }
}

fn id_vector(ids: &[u32], groups: usize) -> Vector {
    let ids = ids.iter().map(|&id| id as i32).collect();
    Vector::new(Data::Int32(ids, Bounds { min: 0, max: groups as i64 - 1 }), None)
}

pub(super) fn counts(counts: Vec<i64>) -> Vector {
    Vector::new(Data::from_i64(counts.into()), None)
}
