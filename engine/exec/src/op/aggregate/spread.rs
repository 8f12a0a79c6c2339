//! The variance or the standard deviation of each group.

use std::ops::Range;

use arrow_buffer::NullBuffer;
use planlab_plan::{AggregateFunction, Moments, Type};
use planlab_storage::{Data, Vector};

use crate::expr::doubles;

pub(super) struct Spreads {
    moments: Vec<Moments>,
    argument: Type,
}

impl Spreads {
    pub fn new(argument: Type) -> Spreads {
        Spreads { moments: Vec::new(), argument }
    }

    pub fn resize(&mut self, groups: usize) {
        self.moments.resize(groups, Moments::default());
    }

    pub fn memory(&self) -> usize {
        size_of_val(self.moments.as_slice())
    }

    /// Takes values that are not NULL.
    pub fn add(&mut self, ids: &[u32], values: &Vector) {
        for (&id, value) in ids.iter().zip(doubles(values, self.argument)) {
            self.moments[id as usize].add(value);
        }
    }

    pub fn results(&self, function: AggregateFunction, groups: Range<usize>) -> Vector {
        let spreads = self.moments[groups].iter().map(|moments| moments.spread(function));
        let present: NullBuffer = spreads.clone().map(|spread| spread.is_some()).collect();
        Vector::new(Data::Float(spreads.map(Option::unwrap_or_default).collect()), Some(present))
    }
}
