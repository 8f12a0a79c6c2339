//! The running state of one aggregate over all groups, with the rules on NULL and DISTINCT that all share.

use arrow_buffer::{BooleanBuffer, NullBuffer};
use planlab_plan::{AggregateCall, AggregateFunction, Result, Type};
use planlab_storage::{Bounds, Data, Vector};

use super::Grouping;
use super::extreme::Extremes;
use super::sum::{ExactSums, FloatSums};
use crate::batch::compose;
use crate::expr::Program;
use crate::keys::MeteredKeys;
use crate::meter::Account;

pub(super) struct Measure {
    /// The first call that needs it.
    pub call: AggregateCall,
    pub argument: Program,
}

impl Measure {
    pub fn serves(&self, call: &AggregateCall) -> bool {
        use AggregateFunction::{Avg, Count, Sum};
        let same_values = self.call.args == call.args
            && self.call.distinct == call.distinct
            && call.args.first().is_some_and(|argument| !argument.is_volatile());
        let functions = (self.call.function, call.function);
        same_values
            && (functions.0 == functions.1 || matches!(functions, (_, Count) | (Sum | Avg, Sum | Avg)))
    }
}

pub(super) struct Tally<'a> {
    state: State,
    /// For each group, its rows that were NULL or repeated. Empty until there is one.
    skipped: Vec<i64>,
    /// For DISTINCT, the pairs of a group and a value so far.
    seen: Option<MeteredKeys<'a>>,
}

enum State {
    Count,
    ExactSums(ExactSums),
    FloatSums(FloatSums),
    Extremes(Extremes),
}

impl<'a> Tally<'a> {
    pub fn new(measure: &Measure, account: Account<'a>) -> Tally<'a> {
        let ty = measure.argument.ty();
        let state = match measure.call.function {
            AggregateFunction::Count => State::Count,
            AggregateFunction::Min => State::Extremes(Extremes::new(ty, false)),
            AggregateFunction::Max => State::Extremes(Extremes::new(ty, true)),
            _ if ty.is_float() => State::FloatSums(FloatSums::default()),
            _ => State::ExactSums(ExactSums::new(ty)),
        };
        let seen = measure.call.distinct.then(|| MeteredKeys::new([Type::Integer, ty], 0, account));
        Tally { state, skipped: Vec::new(), seen }
    }

    pub fn resize(&mut self, groups: usize) {
        match &mut self.state {
            State::Count => {}
            State::ExactSums(sums) => sums.resize(groups),
            State::FloatSums(sums) => sums.resize(groups),
            State::Extremes(extremes) => extremes.resize(groups),
        }
    }

    pub fn memory(&self) -> usize {
        let state = match &self.state {
            State::Count => 0,
            State::ExactSums(sums) => sums.memory(),
            State::FloatSums(sums) => sums.memory(),
            State::Extremes(extremes) => extremes.memory(),
        };
        state + size_of_val(self.skipped.as_slice())
    }

    pub fn add(&mut self, grouping: Grouping, values: &Vector) -> Result<()> {
        let Some(rows) = self.rows_that_count(grouping, values)? else {
            return self.update(grouping, values);
        };
        let ids = compose(grouping.ids, &rows);
        self.skipped.resize(grouping.groups, 0);
        if let [only] = self.skipped.as_mut_slice() {
            *only += (grouping.ids.len() - ids.len()) as i64;
        } else {
            grouping.ids.iter().for_each(|&id| self.skipped[id as usize] += 1);
            ids.iter().for_each(|&id| self.skipped[id as usize] -= 1);
        }
        match self.state {
            State::Count => Ok(()),
            _ => self.update(Grouping { ids: &ids, ..grouping }, &values.take(&rows)),
        }
    }

    /// None if all do.
    fn rows_that_count(&mut self, grouping: Grouping, values: &Vector) -> Result<Option<Vec<u32>>> {
        let Some(seen) = &mut self.seen else {
            return Ok(values.nulls().map(|nulls| nulls.inner().set_indices_u32().collect()));
        };
        let ids = grouping.ids.iter().map(|&id| id as i32).collect();
        let ids = Vector::new(Data::Int32(ids, Bounds { min: 0, max: grouping.groups as i64 - 1 }), None);
        let mut fresh = seen.insert(&[ids, values.clone()], values.len())?.fresh;
        fresh.retain(|&row| !values.is_null(row as usize));
        Ok(Some(fresh))
    }

    /// Takes values that are not NULL.
    fn update(&mut self, grouping: Grouping, values: &Vector) -> Result<()> {
        match &mut self.state {
            State::Count => {}
            State::ExactSums(sums) => sums.add(grouping.ids, values)?,
            State::FloatSums(sums) => sums.add(grouping.ids, values),
            State::Extremes(extremes) => extremes.add(grouping.ids, values),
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
        let data = match (call.function, &self.state) {
            (AggregateFunction::Count, _) | (_, State::Count) => return Ok(counts(counted)),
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

pub(super) fn counts(counts: Vec<i64>) -> Vector {
    Vector::new(Data::from_i64(counts.into()), None)
}
