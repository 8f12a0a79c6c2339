//! The stages that turn each batch into one batch: filter, project and the root.

use planlab_plan::{self as plan, Plan, Result};

use crate::batch::Batch;
use crate::compile::{Compiler, Demand, Staged};
use crate::expr::{Conditions, Program};
use crate::meter::Account;
use crate::pipeline::Stage;

pub(crate) enum Calc {
    Filter(Conditions),
    Project(Vec<Program>),
    /// The root only counts its rows here. The execution collects and orders them.
    Output,
}

pub(crate) fn compile_filter(
    compiler: &mut Compiler,
    filter: &plan::Filter<Plan>,
    demand: Demand,
) -> Result<Staged> {
    let input = compiler.node(&filter.input, demand)?;
    let columns = input.columns.clone();
    Ok((input, Stage::Calc(Calc::Filter(compiler.conditions(&filter.conjuncts, &columns)?)), columns))
}

pub(crate) fn compile_project(
    compiler: &mut Compiler,
    project: &plan::Project<Plan>,
    demand: Demand,
) -> Result<Staged> {
    let input = compiler.node(&project.input, demand)?;
    let items = compiler.programs(project.items.iter().map(|item| &item.expr), &input.columns)?;
    Ok((
        input,
        Stage::Calc(Calc::Project(items)),
        project.items.iter().map(|item| item.column.clone()).collect(),
    ))
}

pub(crate) fn compile_output(
    compiler: &mut Compiler,
    output: &plan::Output<Plan>,
    demand: Demand,
) -> Result<Staged> {
    let input = compiler.node(&output.input, demand)?;
    let columns = input.columns.clone();
    Ok((input, Stage::Calc(Calc::Output), columns))
}

impl Calc {
    pub fn apply(&self, batch: Batch, account: Account) -> Result<Batch> {
        match self {
            Calc::Filter(conditions) => conditions.filter(&batch, account),
            Calc::Project(items) => {
                let slots =
                    items.iter().map(|item| item.slot(&batch, account)).collect::<Result<Vec<_>>>()?;
                Ok(Batch::new(slots, batch.rows()))
            }
            Calc::Output => Ok(batch),
        }
    }
}
