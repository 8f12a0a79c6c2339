//! UNION ALL, and UNION, which passes on each row the first time that it comes.

use planlab_plan::{self as plan, Column, Plan, Result, Type};

use crate::batch::Batch;
use crate::compile::{Compiled, Compiler, Demand};
use crate::keys::MeteredKeys;
use crate::node::{Node, Operator, Outlet, Task};

struct Union {
    /// Each input, and where it has each of the union's columns.
    inputs: Vec<(Node, Vec<usize>)>,
    types: Vec<Type>,
    all: bool,
}

pub(crate) fn compile(
    compiler: &mut Compiler,
    union: &plan::Union<Plan>,
    demands: &[Demand],
) -> Result<Compiled> {
    let mut inputs = Vec::new();
    for (branch, demand) in union.inputs.iter().zip(demands) {
        let input = compiler.node(&branch.input, *demand)?;
        let positions = branch.columns.iter().map(|column| input.position(column)).collect::<Result<_>>()?;
        inputs.push((input, positions));
    }
    let types = union.columns.iter().map(Column::ty).collect();
    Ok((Box::new(Union { inputs, types, all: union.all }), union.columns.clone()))
}

impl Operator for Union {
    fn run<'a>(&'a self, mut out: Outlet<'a>) -> Task<'a> {
        Box::pin(async move {
            let account = out.account;
            let mut seen = (!self.all).then(|| MeteredKeys::new(self.types.iter().copied(), 0, account));
            for (input, positions) in &self.inputs {
                let mut pass_on = async |batch: Batch| {
                    let batch = batch.project(positions);
                    let Some(seen) = &mut seen else { return out.emit(batch).await };
                    let keys: Vec<_> = batch.columns().cloned().collect();
                    out.emit(batch.take(seen.insert(&keys, batch.rows())?.fresh)).await
                };
                input.run(account.meter, &mut pass_on).await?;
            }
            Ok(())
        })
    }
}
