//! UNION ALL, and UNION, which passes on each row the first time that it comes.

use planlab_plan::{self as plan, Column, Plan, Result, Type, UnionInput};

use crate::batch::Batch;
use crate::compile::{Compiled, Compiler, Demand};
use crate::keys::MeteredKeys;
use crate::node::{Node, Operator, Outlet, Task};

struct Union {
    inputs: Vec<Branch>,
    types: Vec<Type>,
    all: bool,
}

/// An input of an operator that lines up columns by position.
pub(super) struct Branch {
    pub node: Node,
    /// Where it has each of the operator's columns.
    positions: Vec<usize>,
}

impl Branch {
    pub fn compile(compiler: &mut Compiler, branch: &UnionInput<Plan>, demand: Demand) -> Result<Branch> {
        let node = compiler.node(&branch.input, demand)?;
        let positions = branch.columns.iter().map(|column| node.position(column)).collect::<Result<_>>()?;
        Ok(Branch { node, positions })
    }

    /// A batch of the node, with the operator's columns.
    pub fn lined_up(&self, batch: &Batch) -> Batch {
        batch.project(&self.positions)
    }

    /// The same, but where there is a table, only the rows that are new to it.
    pub fn unseen(&self, batch: &Batch, seen: Option<&mut MeteredKeys>) -> Result<Batch> {
        let batch = self.lined_up(batch);
        let Some(seen) = seen else { return Ok(batch) };
        Ok(batch.take(seen.insert(&batch.vectors(), batch.rows())?.fresh))
    }
}

pub(crate) fn compile(
    compiler: &mut Compiler,
    union: &plan::Union<Plan>,
    demands: &[Demand],
) -> Result<Compiled> {
    let mut inputs = Vec::new();
    for (branch, demand) in union.inputs.iter().zip(demands) {
        inputs.push(Branch::compile(compiler, branch, *demand)?);
    }
    let types = union.columns.iter().map(Column::ty).collect();
    Ok((Box::new(Union { inputs, types, all: union.all }), union.columns.clone()))
}

impl Operator for Union {
    fn run<'a>(&'a self, mut out: Outlet<'a>) -> Task<'a> {
        Box::pin(async move {
            let account = out.account;
            let mut seen = (!self.all).then(|| MeteredKeys::new(self.types.iter().copied(), 0, account));
            for input in &self.inputs {
                let mut pass_on = async |batch: Batch| out.emit(input.unseen(&batch, seen.as_mut())?).await;
                input.node.run(account.meter, &mut pass_on).await?;
            }
            Ok(())
        })
    }
}
