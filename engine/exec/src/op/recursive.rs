//! Recursive WITH queries. Rows go on as each round makes them, so a limit above ends the recursion.

use std::rc::Rc;

use planlab_plan::{self as plan, Column, Plan, Result};

use super::union::Branch;
use super::with::Definition;
use crate::batch::Batch;
use crate::collect::Collector;
use crate::compile::{Compiled, Compiler, Demand};
use crate::keys::MeteredKeys;
use crate::node::{Operator, Outlet, Task};

/// What a round takes from the row budget, besides its rows. It makes a runaway of tiny rounds end soon.
const ROWS_PER_ROUND: usize = 200;

struct Recursive {
    anchor: Branch,
    step: Branch,
    /// The rows that the round before added.
    latest: Rc<Definition>,
    all: bool,
}

pub(crate) fn compile(
    compiler: &mut Compiler,
    recursive: &plan::Recursive<Plan>,
    of_anchor: Demand,
    of_step: Demand,
) -> Result<Compiled> {
    let anchor = Branch::compile(compiler, &recursive.anchor, of_anchor)?;
    let latest = Rc::new(Definition::supplied(recursive.id, recursive.columns.clone()));
    compiler.withs.push(latest.clone());
    let step = Branch::compile(compiler, &recursive.step, of_step)?;
    compiler.withs.pop();
    Ok((Box::new(Recursive { anchor, step, latest, all: recursive.all }), recursive.columns.clone()))
}

impl Operator for Recursive {
    fn run<'a>(&'a self, mut out: Outlet<'a>) -> Task<'a> {
        Box::pin(async move {
            let account = out.account;
            let types = || self.latest.columns.iter().map(Column::ty);
            let mut seen = (!self.all).then(|| MeteredKeys::new(types(), 0, account));
            let mut branch = &self.anchor;
            loop {
                let mut added = Collector::new(types(), account);
                let mut add = async |batch: Batch| {
                    let batch = branch.unseen(&batch, seen.as_mut())?;
                    added.append(&batch)?;
                    out.emit(batch).await
                };
                let outcome = branch.node.run(account.meter, &mut add).await;
                self.latest.release(account);
                if outcome.is_err() || added.rows() == 0 {
                    return outcome;
                }
                self.latest.hold(added.finish()?);
                account.charge(ROWS_PER_ROUND)?;
                account.pause_after(ROWS_PER_ROUND).await;
                branch = &self.step;
            }
        })
    }
}
