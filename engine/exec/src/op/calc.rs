//! The operators that turn each batch into one batch: filter, project and the root.

use planlab_plan::{self as plan, Plan, Result};

use crate::batch::Batch;
use crate::compile::{Compiled, Compiler, Demand};
use crate::meter::Account;
use crate::node::{Node, Operator, Outlet, Task};

struct Calc<F> {
    input: Node,
    apply: F,
}

fn calc(input: Node, apply: impl Fn(Batch, Account) -> Result<Batch> + 'static) -> Box<dyn Operator> {
    Box::new(Calc { input, apply })
}

pub(crate) fn compile_filter(
    compiler: &mut Compiler,
    filter: &plan::Filter<Plan>,
    demand: Demand,
) -> Result<Compiled> {
    let input = compiler.node(&filter.input, demand)?;
    let columns = input.columns.clone();
    let conditions = compiler.conditions(&filter.conjuncts, &columns)?;
    Ok((calc(input, move |batch, account| conditions.filter(&batch, account)), columns))
}

pub(crate) fn compile_project(
    compiler: &mut Compiler,
    project: &plan::Project<Plan>,
    demand: Demand,
) -> Result<Compiled> {
    let input = compiler.node(&project.input, demand)?;
    let items = compiler.programs(project.items.iter().map(|item| &item.expr), &input.columns)?;
    let operator = calc(input, move |batch, account| {
        let slots = items.iter().map(|item| item.slot(&batch, account)).collect::<Result<Vec<_>>>()?;
        Ok(Batch::new(slots, batch.rows()))
    });
    Ok((operator, project.items.iter().map(|item| item.column.clone()).collect()))
}

/// The root only counts its rows here. The execution collects and orders them.
pub(crate) fn compile_output(
    compiler: &mut Compiler,
    output: &plan::Output<Plan>,
    demand: Demand,
) -> Result<Compiled> {
    let input = compiler.node(&output.input, demand)?;
    let columns = input.columns.clone();
    Ok((calc(input, |batch, _| Ok(batch)), columns))
}

impl<F: Fn(Batch, Account) -> Result<Batch>> Operator for Calc<F> {
    fn run<'a>(&'a self, mut out: Outlet<'a>) -> Task<'a> {
        Box::pin(async move {
            let account = out.account;
            self.input
                .run(account.meter, &mut async |batch| out.emit((self.apply)(batch, account)?).await)
                .await
        })
    }
}
