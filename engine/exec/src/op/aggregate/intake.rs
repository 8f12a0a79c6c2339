//! Where a hash aggregate's input arrives: as rows, or as the groups that generated code has made of a morsel.

use planlab_codegen::Grouping;
use planlab_plan::Result;

use super::{Aggregate, Groups};
use crate::batch::Batch;
use crate::fused::{GroupSink, Partial};
use crate::meter::Account;
use crate::node::{Sink, Task};

pub(super) struct Intake<'a> {
    pub aggregate: &'a Aggregate,
    pub sets: Vec<Groups<'a>>,
    pub account: Account<'a>,
}

impl Sink for Intake<'_> {
    fn push(&mut self, batch: Batch) -> Task<'_> {
        Box::pin(async move {
            let added = self.aggregate.add(&mut self.sets, &batch, self.account).await;
            Ok(added.map_err(|error| self.account.locate(error))?)
        })
    }

    fn as_groups(&mut self) -> Option<&mut dyn GroupSink> {
        Some(self)
    }
}

impl GroupSink for Intake<'_> {
    fn grouping(&self) -> Option<&Grouping> {
        self.aggregate.grouping.as_ref()
    }

    fn merge(&mut self, partial: &Partial) -> Result<()> {
        let (keys, rows) = (partial.keys.vectors(), partial.sizes.iter().sum::<i64>() as usize);
        self.account.charge(rows.saturating_mul(self.sets.len() - 1))?;
        for groups in &mut self.sets {
            let mut ids = groups.place(&keys, partial.sizes.len(), false)?;
            ids.resize(partial.sizes.len(), 0);
            ids.iter().zip(&partial.sizes).for_each(|(&id, size)| groups.sizes[id as usize] += size);
            for (tally, measure) in groups.tallies.iter_mut().zip(&partial.measures) {
                tally.merge(&ids, &partial.sizes, measure).map_err(|error| self.account.locate(error))?;
            }
        }
        Ok(())
    }
}
