//! The Sort operator: it holds its input, and emits it in order.

use planlab_plan::{self as plan, Plan, Result};

use crate::batch::{BATCH_ROWS, Batch};
use crate::collect::{Collector, Held};
use crate::compile::{Compiled, Compiler, Demand};
use crate::expr::Program;
use crate::meter::Account;
use crate::node::{Flow, Node, Operator, Outlet, Task};
use crate::sort::{Order, OrderKey};

pub(crate) struct Sort {
    pub input: Node,
    /// The keys that are no column of the input. They are held after those.
    computed: Vec<Program>,
    order: Order,
}

pub(crate) fn compile(compiler: &mut Compiler, sort: &plan::Sort<Plan>, demand: Demand) -> Result<Compiled> {
    let sort = Sort::new(compiler, sort, demand)?;
    let columns = sort.input.columns.clone();
    Ok((Box::new(sort), columns))
}

impl Sort {
    pub fn new(compiler: &mut Compiler, sort: &plan::Sort<Plan>, demand: Demand) -> Result<Sort> {
        let input = compiler.node(&sort.input, demand.in_full())?;
        let (mut computed, mut keys) = (Vec::new(), Vec::new());
        for key in &sort.order {
            let expr = key.expr.unwidened();
            let position = match input.columns.iter().position(|column| expr.as_column() == Some(column)) {
                Some(position) => position,
                None => {
                    computed.push(compiler.program(expr, &input.columns)?);
                    input.columns.len() + computed.len() - 1
                }
            };
            keys.push(OrderKey {
                position,
                ty: expr.ty(),
                descending: key.descending,
                nulls_first: key.nulls_first,
            });
        }
        Ok(Sort { input, computed, order: Order::by(keys) })
    }

    /// All rows as they came, and their numbers in order.
    pub async fn sorted<'a>(&self, account: Account<'a>) -> Flow<(Held<'a>, Vec<u32>)> {
        let mut rows =
            Collector::new(self.input.types().chain(self.computed.iter().map(Program::ty)), account);
        let mut hold = async |mut batch: Batch| {
            for key in &self.computed {
                batch = batch.clone().with(key.eval(&batch, account)?);
            }
            Ok(rows.append(&batch)?)
        };
        self.input.run(account.meter, &mut hold).await?;
        let held = rows.finish()?;
        let order = self.order.sort(&held.rows, account).await?;
        Ok((held, order))
    }
}

impl Operator for Sort {
    fn run<'a>(&'a self, mut out: Outlet<'a>) -> Task<'a> {
        Box::pin(async move {
            let (held, order) = self.sorted(out.account).await?;
            let mut reservation = out.account.reservation();
            reservation.resize(size_of_val(order.as_slice()) as u64)?;
            let rows = held.rows.project(&Vec::from_iter(0..self.input.columns.len()));
            for picks in order.chunks(BATCH_ROWS) {
                out.account.work(4 * picks.len() * self.input.columns.len());
                out.emit(rows.take(picks.to_vec())).await?;
            }
            Ok(())
        })
    }
}
