//! Making vectors of what generated code wrote.

use arrow_buffer::{BooleanBuffer, NullBuffer};
use bytemuck::cast_slice;
use planlab_codegen::{GroupState, Grouping, Output, Slot};
use planlab_plan::Result;
use planlab_storage::{Data, Vector};

use super::{Fused, prober};
use crate::batch::{self, Batch, Picks};
use crate::op::join::probe::Prober;

/// An aggregate, as generated code feeds it.
pub(crate) trait GroupSink {
    /// None if the generator lacks one of its calls.
    fn grouping(&self) -> Option<&Grouping>;

    fn merge(&mut self, partial: &Partial) -> Result<()>;
}

/// The groups of one morsel. Several may have the same key.
pub(crate) struct Partial {
    pub keys: Batch,
    pub sizes: Vec<i64>,
    pub measures: Vec<PartialMeasure>,
}

pub(crate) struct PartialMeasure {
    pub counted: Vec<i64>,
    /// To be aggregated as if they were rows. A count has none, and a sum of floats has two.
    pub values: Vec<Vector>,
}

impl Fused {
    pub(super) fn output(&self, morsel: &Batch, probers: &[Option<Prober>], rows: usize) -> Batch {
        let routine = &self.linked.routine;
        let mut picked: Vec<Option<(Picks, Option<NullBuffer>)>> = vec![None; 1 + self.joins.len()];
        let column = |(number, output): (usize, &Output)| -> batch::Slot {
            match *output {
                Output::Constant(ref value, ty) => Vector::repeat(value, ty, rows).into(),
                Output::Input { input: 0, position, .. } if routine.is_in_step => morsel.slot(position),
                Output::Input { input, position, is_padded } => {
                    let from =
                        if input == 0 { morsel } else { &prober(probers, &self.joins, input).held.rows };
                    let (picks, present) =
                        picked[input].get_or_insert_with(|| self.picks(input, rows, is_padded));
                    let slot = from.slot(position).picked(picks.clone());
                    present.as_ref().map(|present| slot.padded(present)).unwrap_or(slot)
                }
                Output::Computed { is_float, is_nullable } => {
                    let flags = || cast_slice::<_, u8>(self.buffer(&Slot::IsNull(number)));
                    let nulls = is_nullable
                        .then(flags)
                        .map(|flags| BooleanBuffer::collect_bool(rows, |row| flags[row] == 0));
                    let cells = self.buffer(&Slot::Computed(number))[..rows].iter().copied();
                    Vector::new(data(cells, is_float), nulls.map(NullBuffer::new)).into()
                }
            }
        };
        Batch::new(routine.outputs.iter().enumerate().map(column), rows)
    }

    fn picks(&self, input: usize, rows: usize, is_padded: bool) -> (Picks, Option<NullBuffer>) {
        let written: &[i32] = &cast_slice(self.buffer(&Slot::RowsOf(input)))[..rows];
        let present =
            is_padded.then(|| NullBuffer::new(BooleanBuffer::collect_bool(rows, |row| written[row] >= 0)));
        (written.iter().map(|&row| row.max(0) as u32).collect::<Vec<_>>().into(), present)
    }

    /// None if a sum of floats is not finite: only the rows can tell whether that is an overflow.
    pub(super) fn partial(&self, keys: &Batch) -> Option<Partial> {
        let (states, records) = (&self.linked.routine.states, self.buffer(&Slot::States));
        let cells = |cell: usize| {
            records.chunks_exact(states.cells).take(keys.rows()).map(move |record| record[cell])
        };
        let counts = |cell: usize| cells(cell).map(|count| count as i64).collect();
        let measure = |state: &GroupState| {
            let is_finite = |cell| cells(cell).all(|bits| f64::from_bits(bits).is_finite());
            let values =
                state.values.clone().map(|cell| Vector::new(data(cells(cell), state.is_float), None));
            (state.values.len() < 2 || state.values.clone().all(is_finite))
                .then(|| PartialMeasure { counted: counts(state.counted), values: values.collect() })
        };
        let measures = states.measures.iter().map(measure).collect::<Option<_>>()?;
        Some(Partial { keys: keys.clone(), sizes: counts(0), measures })
    }
}

fn data(cells: impl Iterator<Item = u64>, is_float: bool) -> Data {
    match is_float {
        true => Data::Float(cells.map(f64::from_bits).collect::<Vec<_>>().into()),
        false => Data::from_i64(cells.map(|cell| cell as i64).collect::<Vec<_>>().into()),
    }
}
