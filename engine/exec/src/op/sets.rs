//! INTERSECT and EXCEPT. The right rows are counted by value, and the left rows stream past them.

use planlab_plan::{self as plan, Column, Plan, Result, SetKind, Type};

use super::union::Branch;
use crate::batch::{Batch, false_rows, true_rows};
use crate::compile::{Compiled, Compiler, Demand};
use crate::keys::MeteredKeys;
use crate::node::{Operator, Outlet, Task};

struct SetOperation {
    kind: SetKind,
    all: bool,
    left: Branch,
    right: Branch,
    types: Vec<Type>,
}

pub(crate) fn compile(
    compiler: &mut Compiler,
    set: &plan::SetOperation<Plan>,
    of_left: Demand,
    of_right: Demand,
) -> Result<Compiled> {
    let left = Branch::compile(compiler, &set.left, of_left)?;
    let right = Branch::compile(compiler, &set.right, of_right.in_full())?;
    let types = set.columns.iter().map(Column::ty).collect();
    Ok((Box::new(SetOperation { kind: set.kind, all: set.all, left, right, types }), set.columns.clone()))
}

impl Operator for SetOperation {
    fn run<'a>(&'a self, mut out: Outlet<'a>) -> Task<'a> {
        Box::pin(async move {
            let account = out.account;
            let mut table = MeteredKeys::new(self.types.iter().copied(), 0, account);
            let (mut copies, mut reservation) = (Vec::<u64>::new(), account.reservation());
            let mut count = async |batch: Batch| {
                let ids = table.insert(&self.right.lined_up(&batch).vectors(), batch.rows())?.ids;
                copies.resize(table.len(), 0);
                ids.iter().for_each(|&id| copies[id as usize] += 1);
                Ok(reservation.resize_growing(size_of_val(copies.as_slice()))?)
            };
            self.right.node.run(account.meter, &mut count).await?;
            let mut pass_on =
                async |batch: Batch| out.emit(self.kept(&batch, &mut table, &mut copies)?).await;
            self.left.node.run(account.meter, &mut pass_on).await
        })
    }
}

impl SetOperation {
    /// `copies` has, for each row of the table, how many of its right rows have met no left row yet.
    fn kept(&self, batch: &Batch, table: &mut MeteredKeys, copies: &mut [u64]) -> Result<Batch> {
        if self.kind == SetKind::Except && !self.all {
            return self.left.unseen(batch, Some(table));
        }
        let batch = self.left.lined_up(batch);
        let found = table.find(&batch.vectors(), batch.rows());
        let mut met = vec![0; batch.rows()];
        for (&row, &id) in found.rows.iter().zip(&found.ids) {
            let waiting = &mut copies[id as usize];
            met[row as usize] = i32::from(*waiting > 0);
            *waiting = if self.all { waiting.saturating_sub(1) } else { 0 };
        }
        Ok(batch.take(if self.kind == SetKind::Intersect { true_rows(&met) } else { false_rows(&met) }))
    }
}
