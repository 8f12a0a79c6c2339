//! Hash aggregation. Groups are numbered as they come, and each state is an array indexed by that number.
//! Grouping sets read their input once, and keep the groups of each set apart.

mod extreme;
mod general;
mod intake;
mod measure;
mod mode;
mod spread;
mod stream;
mod sum;
mod tally;

use planlab_codegen::Grouping;
use planlab_plan::{self as plan, AggregateCall, Column, NamedExpr, Plan, Result, Type, Value};
use planlab_storage::Vector;

use crate::batch::Batch;
use crate::collect::Collector;
use crate::compile::{Compiled, Compiler, Demand};
use crate::expr::{Program, eval_all};
use crate::keys::MeteredKeys;
use crate::meter::{Account, Reservation};
use crate::node::{Flow, Node, Operator, Outlet, Task};
pub(super) use general::quantile;
use intake::Intake;
pub(super) use measure::{ACCUMULATOR_WORK, Measure, Method};
use stream::Streaming;
pub(super) use tally::Tally;

struct Aggregate {
    input: Node,
    keys: Vec<Program>,
    /// A plain aggregate has one, of all keys.
    sets: Vec<GroupingSet>,
    /// What is kept for each group. `sum(x)` and `avg(x)` share one.
    measures: Vec<Measure>,
    /// Each call, and the measure that it is read from. `count(*)` needs none.
    calls: Vec<(AggregateCall, Option<usize>)>,
    /// None if the generator lacks one of the measures.
    grouping: Option<Grouping>,
}

struct GroupingSet {
    /// Positions among the keys, in rising order.
    keys: Vec<usize>,
    /// What each call of `GROUPING` gives.
    masks: Vec<i64>,
}

pub(crate) fn compile(
    compiler: &mut Compiler,
    plan: &Plan,
    plan::Aggregate { input, keys, calls }: &plan::Aggregate<Plan>,
    demand: Demand,
) -> Result<Compiled> {
    // Without keys there is one group, and nothing to hash or to compare.
    let streams = *plan.method() == plan::Method::StreamAggregate && !keys.is_empty();
    let input = compiler.node(input, if streams { demand } else { demand.in_full() })?;
    let set = GroupingSet { keys: (0..keys.len()).collect(), masks: Vec::new() };
    let (aggregate, columns) = assemble(compiler, plan, input, keys, calls, vec![set])?;
    Ok((if streams { Box::new(Streaming(aggregate)) } else { Box::new(aggregate) }, columns))
}

pub(crate) fn compile_sets(
    compiler: &mut Compiler,
    plan: &Plan,
    plan::GroupingSets { input, keys, sets, calls, masks }: &plan::GroupingSets<Plan>,
    demand: Demand,
) -> Result<Compiled> {
    let input = compiler.node(input, demand.in_full())?;
    let placed = |set: &Vec<Column>| GroupingSet {
        keys: (0..keys.len()).filter(|&at| set.contains(&keys[at].column)).collect(),
        masks: masks.iter().map(|mask| mask.value_in(set)).collect(),
    };
    let (operator, mut columns) =
        assemble(compiler, plan, input, keys, calls, sets.iter().map(placed).collect())?;
    columns.extend(masks.iter().map(|mask| mask.column.clone()));
    Ok((Box::new(operator), columns))
}

fn assemble(
    compiler: &Compiler,
    plan: &Plan,
    input: Node,
    keys: &[NamedExpr],
    named_calls: &[(Column, AggregateCall)],
    sets: Vec<GroupingSet>,
) -> Result<(Aggregate, Vec<Column>)> {
    let (mut measures, mut calls) = (Vec::<Measure>::new(), Vec::new());
    for (_, call) in named_calls {
        let mut measure = measures.iter().position(|own| own.serves(call));
        if measure.is_none() && *call != AggregateCall::count_rows() {
            measure = Some(measures.len());
            measures.push(Measure::compile(compiler, call, &input.columns)?);
        }
        calls.push((call.clone(), measure));
    }
    let columns = keys.iter().map(|key| &key.column).chain(named_calls.iter().map(|call| &call.0));
    let grouping = measures.iter().map(Measure::for_generator).collect::<Option<_>>().map(|measures| {
        Grouping { node: plan.id(), keys: keys.iter().map(|key| key.expr.clone()).collect(), measures }
    });
    let keys = compiler.programs(keys.iter().map(|key| &key.expr), &input.columns)?;
    Ok((Aggregate { input, keys, sets, measures, calls, grouping }, columns.cloned().collect()))
}

/// The groups of one set.
struct Groups<'a> {
    set: &'a GroupingSet,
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
            let sets = self.sets.iter().map(|set| self.start(set, account)).collect::<Result<_>>()?;
            let mut intake = Intake { aggregate: self, sets, account };
            self.input.run(account.meter, &mut intake).await?;
            for groups in intake.sets {
                self.emit(groups, &mut out).await?;
            }
            Ok(())
        })
    }
}

impl Aggregate {
    fn start<'a>(&'a self, set: &'a GroupingSet, account: Account<'a>) -> Result<Groups<'a>> {
        let types = || set.keys.iter().map(|&at| self.keys[at].ty());
        let mut groups = Groups {
            set,
            table: MeteredKeys::new(types(), 0, account),
            keys: Collector::new(types(), account),
            sizes: Vec::new(),
            tallies: self.measures.iter().map(|measure| Tally::new(measure, account)).collect(),
            reservation: account.reservation(),
        };
        if set.keys.is_empty() {
            groups.add_keys(&Batch::without_columns(1))?;
        }
        Ok(groups)
    }

    async fn add(&self, sets: &mut [Groups<'_>], batch: &Batch, account: Account<'_>) -> Result<()> {
        let keys = eval_all(&self.keys, batch, account)?;
        // Each further set handles every row again.
        account.charge(batch.rows().saturating_mul(sets.len() - 1))?;
        let mut ids = Vec::with_capacity(sets.len());
        for groups in sets.iter_mut() {
            ids.push(groups.place(&keys, batch.rows(), !self.calls.is_empty())?);
            account.pause_after(0).await;
        }
        self.measure(sets, &ids, batch, account).await
    }

    /// `ids` has, for each set, the group of each row.
    async fn measure(
        &self,
        sets: &mut [Groups<'_>],
        ids: &[Vec<u32>],
        batch: &Batch,
        account: Account<'_>,
    ) -> Result<()> {
        for (at, measure) in self.measures.iter().enumerate() {
            let reading = measure.read(batch, account)?;
            for (groups, ids) in sets.iter_mut().zip(ids) {
                groups.tallies[at].add(ids, &reading)?;
                account.pause_after(0).await;
            }
        }
        Ok(())
    }

    async fn emit(&self, mut groups: Groups<'_>, out: &mut Outlet<'_>) -> Flow {
        let (account, set) = (out.account, groups.set);
        drop(groups.table);
        for tally in &mut groups.tallies {
            tally.finish().await.map_err(|error| account.locate(error))?;
        }
        let keys = groups.keys.finish()?;
        for (start, batch) in keys.rows.chunks() {
            let sizes = &groups.sizes[start..start + batch.rows()];
            let mut columns = Vec::new();
            for (at, key) in self.keys.iter().enumerate() {
                columns.push(match set.keys.binary_search(&at) {
                    Ok(own) => batch.column(own).clone(),
                    Err(_) => Vector::repeat(&Value::Null, key.ty(), sizes.len()),
                });
            }
            for (call, measure) in &self.calls {
                let results = match measure {
                    Some(measure) => groups.tallies[*measure].results(call, start, sizes),
                    None => Ok(tally::counts(sizes.to_vec())),
                };
                columns.push(results.map_err(|error| account.locate(error))?);
            }
            let mask =
                |bits: &i64| Vector::repeat(&Value::Integer((*bits).into()), Type::BigInt, sizes.len());
            columns.extend(set.masks.iter().map(mask));
            out.emit(Batch::new(columns, sizes.len())).await?;
        }
        Ok(())
    }
}

impl Groups<'_> {
    /// The group of each row, given the keys of all sets.
    fn place(&mut self, all_keys: &[Vector], rows: usize, sizes_matter: bool) -> Result<Vec<u32>> {
        let ids = if self.set.keys.is_empty() {
            vec![0; if self.tallies.is_empty() { 0 } else { rows }]
        } else {
            let keys: Vec<Vector> = self.set.keys.iter().map(|&at| all_keys[at].clone()).collect();
            let inserted = self.table.insert(&keys, rows)?;
            if !inserted.fresh.is_empty() {
                self.add_keys(&Batch::new(keys, rows).take(inserted.fresh))?;
            }
            inserted.ids
        };
        if sizes_matter {
            self.count(&ids, rows);
        }
        Ok(ids)
    }

    fn count(&mut self, ids: &[u32], rows: usize) {
        match self.sizes.as_mut_slice() {
            [only] => *only += rows as i64,
            sizes => ids.iter().for_each(|&id| sizes[id as usize] += 1),
        }
    }

    fn add_keys(&mut self, keys: &Batch) -> Result<()> {
        self.keys.append(keys)?;
        self.sizes.resize(self.keys.rows(), 0);
        self.reservation.resize_growing(size_of_val(self.sizes.as_slice()))?;
        self.tallies.iter_mut().try_for_each(|tally| tally.resize(self.sizes.len()))
    }
}
