//! LIMIT and OFFSET: on rows as they come, after a full sort, or as a top-N.

use planlab_plan::{self as plan, Comparison, Method, Plan, Result, Value};

use crate::batch::{BATCH_ROWS, Batch, false_rows};
use crate::collect::{Collector, Held};
use crate::compile::{Compiled, Compiler, Demand};
use crate::expr::{truths, with_constant};
use crate::meter::Account;
use crate::node::{Flow, Halt, Node, Operator, Outlet, Task, catch_enough};
use crate::sort::Order;

struct Limit {
    input: Node,
    order: Order,
    /// The numbers of the first row that is kept, and of the first after those.
    start: u64,
    end: u64,
    top_n: bool,
}

pub(crate) fn compile(
    compiler: &mut Compiler,
    limit: &plan::Limit<Plan>,
    method: &Method,
    demand: Demand,
) -> Result<Compiled> {
    let order = if *method == Method::InOrder { &[] } else { limit.order.as_slice() };
    let demand = match (order.is_empty(), limit.fetch) {
        (false, _) => demand.in_full(),
        (true, Some(_)) => demand.in_part(),
        (true, None) => demand,
    };
    let input = compiler.node(&limit.input, demand)?;
    let (order, columns) = (Order::new(order, &input)?, input.columns.clone());
    let end = limit.offset.saturating_add(limit.fetch.unwrap_or(u64::MAX));
    Ok((Box::new(Limit { input, order, start: limit.offset, end, top_n: limit.top_n }), columns))
}

impl Operator for Limit {
    fn run<'a>(&'a self, mut out: Outlet<'a>) -> Task<'a> {
        Box::pin(async move {
            if self.start == self.end {
                Ok(())
            } else if self.order.is_empty() {
                self.emit_as_they_come(&mut out).await
            } else {
                self.emit_in_order(&mut out).await
            }
        })
    }
}

impl Limit {
    /// Which of `rows` rows are kept, if `before` came before them.
    fn kept(&self, before: u64, rows: usize) -> std::ops::Range<usize> {
        let position = |number: u64| number.saturating_sub(before).min(rows as u64) as usize;
        position(self.start)..position(self.end)
    }

    async fn emit_as_they_come(&self, out: &mut Outlet<'_>) -> Flow {
        let meter = out.account.meter;
        let mut seen = 0;
        let mut pass_on = async |batch: Batch| {
            let kept = self.kept(seen, batch.rows());
            out.emit(batch.slice(kept.start, kept.len())).await?;
            seen += batch.rows() as u64;
            if seen >= self.end { Err(Halt::Enough) } else { Ok(()) }
        };
        let outcome = self.input.run(meter, &mut pass_on).await;
        catch_enough(outcome, seen >= self.end)
    }

    async fn emit_in_order(&self, out: &mut Outlet<'_>) -> Flow {
        let account = out.account;
        let held =
            if self.top_n { self.contenders(account).await? } else { self.input.collect(account).await? };
        let sorted = self.order.sort(&held.rows, account).await?;
        for rows in sorted[self.kept(0, sorted.len())].chunks(BATCH_ROWS) {
            out.emit(held.rows.take(rows.to_vec())).await?;
        }
        Ok(())
    }

    /// The best rows and some others. Whenever enough have piled up, all but the best are dropped.
    async fn contenders<'a>(&self, account: Account<'a>) -> Flow<Held<'a>> {
        let empty = || Collector::new(self.input.types(), account);
        let mut pile = empty();
        let mut cutoff = None;
        let mut consider = async |batch: Batch| {
            pile.append(&self.not_beyond(cutoff.as_ref(), batch))?;
            if pile.rows() as u64 >= self.end.saturating_mul(2).max(BATCH_ROWS as u64 / 4) {
                let held = std::mem::replace(&mut pile, empty()).finish()?;
                let mut best = self.order.sort(&held.rows, account).await?;
                best.truncate(self.end as usize);
                let key = self.order.first();
                cutoff = best.last().map(|&last| held.rows.column(key.position).value(last as usize, key.ty));
                pile.append(&held.rows.take(best))?;
            }
            Ok(())
        };
        self.input.run(account.meter, &mut consider).await?;
        Ok(pile.finish()?)
    }

    /// Drops the rows whose first key comes after that of the worst row that is still in the running.
    fn not_beyond(&self, cutoff: Option<&Value>, batch: Batch) -> Batch {
        let key = self.order.first();
        // Only a sort knows the order of nested values.
        let Some(cutoff) = cutoff.filter(|_| !key.ty.is_nested()) else { return batch };
        let column = batch.column(key.position);
        let beyond = if key.descending { Comparison::Less } else { Comparison::Greater };
        let is_beyond = with_constant(column, beyond, cutoff, key.ty);
        batch.take(false_rows(&truths(&is_beyond)))
    }
}
