//! Hash aggregation. Groups are numbered as they come, and each state is an array indexed by that number.

mod extreme;
mod sum;
mod tally;

use planlab_plan::{self as plan, AggregateCall, Plan, Result};
use planlab_storage::Vector;

use crate::batch::Batch;
use crate::collect::Collector;
use crate::compile::{Compiled, Compiler, Demand};
use crate::expr::{Program, eval_all};
use crate::keys::MeteredKeys;
use crate::meter::{Account, Reservation};
use crate::node::{Node, Operator, Outlet, Task};
use tally::{Measure, Tally};

struct Aggregate {
    input: Node,
    keys: Vec<Program>,
    /// What is kept for each group. `sum(x)` and `avg(x)` share one.
    measures: Vec<Measure>,
    /// Each call, and the measure that it is read from. `count(*)` needs none.
    calls: Vec<(AggregateCall, Option<usize>)>,
}

pub(crate) fn compile(
    compiler: &mut Compiler,
    aggregate: &plan::Aggregate<Plan>,
    demand: Demand,
) -> Result<Compiled> {
    let input = compiler.node(&aggregate.input, demand.in_full())?;
    let keys = compiler.programs(aggregate.keys.iter().map(|key| &key.expr), &input.columns)?;
    let (mut measures, mut calls) = (Vec::<Measure>::new(), Vec::new());
    for (_, call) in &aggregate.calls {
        if let Some(argument) = call.args.first().filter(|_| !measures.iter().any(|own| own.serves(call))) {
            measures
                .push(Measure { call: call.clone(), argument: compiler.program(argument, &input.columns)? });
            calls.push((call.clone(), Some(measures.len() - 1)));
        } else {
            calls.push((call.clone(), measures.iter().position(|own| own.serves(call))));
        }
    }
    let columns =
        aggregate.keys.iter().map(|key| &key.column).chain(aggregate.calls.iter().map(|call| &call.0));
    Ok((Box::new(Aggregate { input, keys, measures, calls }), columns.cloned().collect()))
}

/// The group of each row of a batch.
#[derive(Clone, Copy)]
struct Grouping<'a> {
    ids: &'a [u32],
    /// How many groups there are in all.
    groups: usize,
}

struct Groups<'a> {
    table: MeteredKeys<'a>,
    /// The keys as the first row of each group had them.
    keys: Collector<'a>,
    sizes: Vec<i64>,
    tallies: Vec<Tally<'a>>,
    reservation: Reservation<'a>,
}

impl Operator for Aggregate {
    fn run<'a>(&'a self, mut out: Outlet<'a>) -> Task<'a> {
        Box::pin(async move {
            let account = out.account;
            let mut groups = self.start(account)?;
            self.input
                .run(account.meter, &mut async |batch| Ok(self.add(&mut groups, &batch, account)?))
                .await?;
            drop(groups.table);
            let keys = groups.keys.finish()?;
            for (start, batch) in keys.rows.chunks() {
                let sizes = &groups.sizes[start..start + batch.rows()];
                let results = self.calls.iter().map(|(call, measure)| match measure {
                    Some(measure) => groups.tallies[*measure].results(call, start, sizes),
                    None => Ok(tally::counts(sizes.to_vec())),
                });
                let results =
                    results.collect::<Result<Vec<Vector>>>().map_err(|e| e.at(account.plan.span()))?;
                account.work(4 * sizes.len() * results.len());
                out.emit(batch.beside(Batch::new(results, sizes.len()))).await?;
            }
            Ok(())
        })
    }
}

impl Aggregate {
    fn start<'a>(&'a self, account: Account<'a>) -> Result<Groups<'a>> {
        let types = || self.keys.iter().map(Program::ty);
        let mut groups = Groups {
            table: MeteredKeys::new(types(), 0, account),
            keys: Collector::new(types(), account),
            sizes: Vec::new(),
            tallies: self.measures.iter().map(|measure| Tally::new(measure, account)).collect(),
            reservation: account.reservation(),
        };
        if self.keys.is_empty() {
            groups.add_keys(&Batch::without_columns(1))?;
        }
        Ok(groups)
    }

    fn add(&self, groups: &mut Groups, batch: &Batch, account: Account) -> Result<()> {
        let ids = if self.keys.is_empty() {
            vec![0; if self.measures.is_empty() { 0 } else { batch.rows() }]
        } else {
            let keys = eval_all(&self.keys, batch, account)?;
            let inserted = groups.table.insert(&keys, batch.rows())?;
            if !inserted.fresh.is_empty() {
                groups.add_keys(&Batch::new(keys, batch.rows()).take(inserted.fresh))?;
            }
            inserted.ids
        };
        match groups.sizes.as_mut_slice() {
            _ if self.calls.is_empty() => {}
            [only] => *only += batch.rows() as i64,
            sizes => ids.iter().for_each(|&id| sizes[id as usize] += 1),
        }
        let grouping = Grouping { ids: &ids, groups: groups.sizes.len() };
        for (tally, measure) in groups.tallies.iter_mut().zip(&self.measures) {
            let values = measure.argument.eval(batch, account)?;
            tally.add(grouping, &values).map_err(|error| error.at(account.plan.span()))?;
            account.work(2 * batch.rows());
        }
        let bytes =
            size_of_val(groups.sizes.as_slice()) + groups.tallies.iter().map(Tally::memory).sum::<usize>();
        groups.reservation.resize_growing(bytes)
    }
}

impl Groups<'_> {
    fn add_keys(&mut self, keys: &Batch) -> Result<()> {
        self.keys.append(keys)?;
        self.sizes.resize(self.keys.rows(), 0);
        self.tallies.iter_mut().for_each(|tally| tally.resize(self.sizes.len()));
        Ok(())
    }
}
