//! The streaming aggregate. Equal keys arrive together, so it holds only the groups of one batch, and emits
//! them as soon as a row with another key has come.

use planlab_plan::{Comparison, Result};
use planlab_storage::Vector;

use super::{Aggregate, Groups};
use crate::batch::{Batch, true_rows};
use crate::expr::{compare_vectors, eval_all, truths};
use crate::meter::Account;
use crate::node::{Flow, Operator, Outlet, Task};

/// It has keys, and one set of them.
pub(super) struct Streaming(pub Aggregate);

impl Operator for Streaming {
    fn run<'a>(&'a self, mut out: Outlet<'a>) -> Task<'a> {
        Box::pin(async move {
            let (aggregate, account) = (&self.0, out.account);
            let mut stream = Stream {
                aggregate,
                groups: aggregate.start(&aggregate.sets[0], account)?,
                last: None,
                account,
            };
            aggregate.input.run(account.meter, &mut async |batch| stream.take(batch, &mut out).await).await?;
            aggregate.emit(stream.groups, &mut out).await
        })
    }
}

struct Stream<'a> {
    aggregate: &'a Aggregate,
    /// Between two batches, only the group that is still open.
    groups: Groups<'a>,
    /// The keys of the latest row.
    last: Option<Vec<Vector>>,
    account: Account<'a>,
}

impl Stream<'_> {
    async fn take(&mut self, batch: Batch, out: &mut Outlet<'_>) -> Flow {
        let (aggregate, account, rows) = (self.aggregate, self.account, batch.rows());
        let keys = Batch::new(
            eval_all(&aggregate.keys, &batch, account).map_err(|error| account.locate(error))?,
            rows,
        );
        let begins = self.beginnings(&keys);
        let last_group = begins.iter().rposition(|&begins| begins == 1);
        if let Some(end) = last_group {
            self.add(&batch.slice(0, end), &keys.slice(0, end), &begins[..end]).await?;
            let complete = std::mem::replace(&mut self.groups, aggregate.start(&aggregate.sets[0], account)?);
            aggregate.emit(complete, out).await?;
        }
        let start = last_group.unwrap_or(0);
        Ok(self
            .add(&batch.slice(start, rows - start), &keys.slice(start, rows - start), &begins[start..])
            .await?)
    }

    /// One for each row that begins a group, and zero for the others.
    fn beginnings(&mut self, keys: &Batch) -> Vec<i32> {
        let rows = keys.rows();
        let mut begins = vec![0; rows];
        let last = self.last.replace(keys.slice(rows - 1, 1).vectors());
        begins[0] = last.is_none().into();
        for (at, (key, program)) in keys.columns().zip(&self.aggregate.keys).enumerate() {
            let mut note = |start: usize, before: &Vector| {
                let own = key.slice(start, before.len());
                let differs = compare_vectors(before, Comparison::Distinct, &own, program.ty());
                begins[start..]
                    .iter_mut()
                    .zip(truths(&differs).iter())
                    .for_each(|(begins, differs)| *begins |= differs);
            };
            last.iter().for_each(|last| note(0, &last[at]));
            note(1, &key.slice(0, rows - 1));
            self.account.work(2 * rows);
        }
        begins
    }

    async fn add(&mut self, batch: &Batch, keys: &Batch, begins: &[i32]) -> Result<()> {
        if begins.is_empty() {
            return Ok(());
        }
        let mut groups = self.groups.sizes.len() as u32;
        let number = |begins: &i32| {
            groups += *begins as u32;
            groups - 1
        };
        let ids: Vec<u32> = begins.iter().map(number).collect();
        self.groups.add_keys(&keys.take(true_rows(begins)))?;
        self.groups.count(&ids, ids.len());
        let sets = std::slice::from_mut(&mut self.groups);
        self.aggregate
            .measure(sets, &[ids], batch, self.account)
            .await
            .map_err(|error| self.account.locate(error))
    }
}
