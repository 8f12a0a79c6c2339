//! `row_number() OVER ()`. It needs no other row, so nothing is held and a limit above can stop it.

use planlab_plan::{self as plan, Plan, Positional, Result};
use planlab_storage::{Data, Vector};

use crate::batch::Batch;
use crate::compile::{Compiled, Compiler, Demand};
use crate::node::{Node, Operator, Outlet, Task};

struct Numbering {
    input: Node,
    calls: usize,
}

pub(super) fn suits(window: &plan::Window<Plan>) -> bool {
    window.partition.is_empty()
        && window.order.is_empty()
        && window.calls.iter().all(|(_, call)| call.as_positional() == Some(Positional::RowNumber))
}

pub(super) fn compile(
    compiler: &mut Compiler,
    window: &plan::Window<Plan>,
    demand: Demand,
) -> Result<Compiled> {
    let input = compiler.node(&window.input, demand)?;
    let columns =
        input.columns.iter().chain(window.calls.iter().map(|(column, _)| column)).cloned().collect();
    Ok((Box::new(Numbering { input, calls: window.calls.len() }), columns))
}

impl Operator for Numbering {
    fn run<'a>(&'a self, mut out: Outlet<'a>) -> Task<'a> {
        Box::pin(async move {
            let (meter, mut numbers) = (out.account.meter, 1_i64..);
            let mut number = async |batch: Batch| {
                let column = Vector::new(Data::from_i64(numbers.by_ref().take(batch.rows()).collect()), None);
                let columns = Batch::new(vec![column; self.calls], batch.rows());
                out.emit(batch.beside(columns)).await
            };
            self.input.run(meter, &mut number).await
        })
    }
}
