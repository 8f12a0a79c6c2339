//! The dependent join: it runs its right side once for each left row, whose values are its parameters.

use std::cell::RefCell;
use std::rc::Rc;

use planlab_plan::{self as plan, ColumnSet, Expr, JoinKind, Plan, Result, Side, Value};

use super::marks::{Mark, Shape};
use crate::batch::{BATCH_ROWS, Batch};
use crate::collect::Collector;
use crate::compile::{Compiled, Compiler, Demand};
use crate::expr::{Conditions, Parameter, Program, truths};
use crate::meter::Account;
use crate::node::{Flow, Halt, Node, Operator, Outlet, Task, catch_enough};

/// Starting one operator takes about as long as handling this many rows.
const ROWS_PER_START: usize = 200;
/// The same for each part of its expressions.
const ROWS_PER_EXPRESSION: usize = 20;

struct DependentJoin {
    shape: Shape,
    left: Node,
    right: Node,
    /// Each with its position among the left columns.
    parameters: Vec<(usize, Parameter)>,
    guard: Option<Program>,
    /// These two are for right rows, and read the left row through the parameters.
    on: Conditions,
    test: Option<Program>,
    /// What each run of the right side takes from the row budget, besides its rows.
    run_charge: usize,
}

pub(crate) fn compile(
    compiler: &mut Compiler,
    plan::DependentJoin { join, guard }: &plan::DependentJoin<Plan>,
    of_left: Demand,
    of_right: Demand,
) -> Result<Compiled> {
    let left = compiler.node(&join.left, of_left)?;
    let guard = guard.as_ref().map(|guard| compiler.program(guard, &left.columns)).transpose()?;
    let exprs = join.on.iter().map(|conjunct| &conjunct.expr).chain(join.kind.test());
    let read: ColumnSet =
        exprs.fold(join.right.props().outer.clone(), |read, expr| read.union(expr.columns()));
    let parameters: Vec<(usize, Parameter)> = (left.columns.iter().enumerate())
        .filter(|(_, column)| read.contains(column))
        .map(|(at, column)| {
            (at, Parameter { column: column.clone(), value: Rc::new(RefCell::new(Value::Null)) })
        })
        .collect();

    let enclosing = compiler.parameters.len();
    compiler.parameters.extend(parameters.iter().map(|(_, parameter)| parameter.clone()));
    let reads_all = matches!(join.kind, JoinKind::Inner | JoinKind::Left);
    let right = compiler.node(&join.right, if reads_all { of_right } else { of_right.in_part() })?;
    let on = compiler.conditions(&join.on, &right.columns)?;
    let test = join.kind.test().map(|test| compiler.program(test, &right.columns)).transpose()?;
    compiler.parameters.truncate(enclosing);

    let (shape, columns) = Shape::new(&join.kind, &left.columns, &right.columns);
    let run_charge = join.right.nodes().map(start_charge).sum();
    Ok((Box::new(DependentJoin { shape, left, right, parameters, guard, on, test, run_charge }), columns))
}

fn start_charge(node: &Plan) -> usize {
    ROWS_PER_START + ROWS_PER_EXPRESSION * node.op().exprs().into_iter().flat_map(Expr::parts).count()
}

impl Operator for DependentJoin {
    fn run<'a>(&'a self, mut out: Outlet<'a>) -> Task<'a> {
        Box::pin(async move {
            let meter = out.account.meter;
            // The first rows go on one by one, so that a limit above does not wait for a whole batch of runs.
            let mut stride = 1;
            let mut join_batch = async |batch: Batch| {
                let mut start = 0;
                while start < batch.rows() {
                    let rows = stride.min(batch.rows() - start);
                    self.join_rows(batch.slice(start, rows), &mut out).await?;
                    start += rows;
                    stride = (2 * stride).min(BATCH_ROWS);
                }
                Ok(())
            };
            self.left.run(meter, &mut join_batch).await
        })
    }
}

impl DependentJoin {
    async fn join_rows(&self, left: Batch, out: &mut Outlet<'_>) -> Flow {
        let account = out.account;
        let guard = self.guard.as_ref().map(|guard| guard.eval(&left, account)).transpose()?;
        let runs = guard.as_ref().map(truths);
        let mut marks = vec![Mark::Unmatched; left.rows()];
        let mut pairs = PendingPairs::new(&left, &self.right, account);
        for row in (0..left.rows()).filter(|&row| runs.as_ref().is_none_or(|runs| runs[row] == 1)) {
            for (position, parameter) in &self.parameters {
                parameter.value.replace(left.column(*position).value(row, parameter.column.ty()));
            }
            account.charge(self.run_charge)?;
            account.pause_after(self.run_charge).await;
            marks[row] = match self.shape.kind.outputs_right() {
                true => self.pair(row, &mut pairs, out).await?,
                false => self.look_for_match(account).await?,
            };
        }
        pairs.flush(out).await?;
        if self.shape.marks(Side::Left) {
            out.emit(self.shape.settle(Side::Left, left.clone(), &marks)).await?;
        }
        Ok(())
    }

    /// The rows of a batch of the right side that match the current left row.
    fn matches(&self, batch: &Batch, account: Account) -> Result<Batch> {
        let matches = self.on.filter(batch, account)?;
        account.charge(batch.rows() - matches.rows())?;
        Ok(matches)
    }

    async fn pair(&self, row: usize, pairs: &mut PendingPairs<'_>, out: &mut Outlet<'_>) -> Flow<Mark> {
        let account = out.account;
        let mut mark = Mark::Unmatched;
        let mut add_pairs = async |batch: Batch| {
            let matches = self.matches(&batch, account)?;
            (0..matches.rows().min(2)).try_for_each(|_| self.shape.note_pair(&mut mark, account))?;
            pairs.add(row, &matches, out).await
        };
        self.right.run(account.meter, &mut add_pairs).await?;
        Ok(mark)
    }

    /// Stops the right side at the first match.
    async fn look_for_match(&self, account: Account<'_>) -> Flow<Mark> {
        let mut mark = Mark::Unmatched;
        let mut look = async |batch: Batch| {
            let matches = self.matches(&batch, account)?;
            mark = mark.max(match &self.test {
                _ if matches.rows() == 0 => Mark::Unmatched,
                Some(test) => Mark::best_of(&test.eval(&matches, account)?),
                None => Mark::Matched,
            });
            if mark == Mark::Matched { Err(Halt::Enough) } else { Ok(()) }
        };
        let outcome = self.right.run(account.meter, &mut look).await;
        catch_enough(outcome, mark == Mark::Matched).map(|()| mark)
    }
}

/// Gathers the few pairs of many runs into batches of a useful size.
struct PendingPairs<'a> {
    left: &'a Batch,
    right: &'a Node,
    left_rows: Vec<u32>,
    right_rows: Collector<'a>,
    account: Account<'a>,
}

impl<'a> PendingPairs<'a> {
    fn new(left: &'a Batch, right: &'a Node, account: Account<'a>) -> PendingPairs<'a> {
        PendingPairs {
            left,
            right,
            left_rows: Vec::new(),
            right_rows: Collector::new(right.types(), account),
            account,
        }
    }

    async fn add(&mut self, left_row: usize, matches: &Batch, out: &mut Outlet<'_>) -> Flow {
        if self.left_rows.len() + matches.rows() > BATCH_ROWS {
            self.flush(out).await?;
        }
        self.right_rows.append(matches)?;
        self.left_rows.resize(self.right_rows.rows(), left_row as u32);
        Ok(())
    }

    async fn flush(&mut self, out: &mut Outlet<'_>) -> Flow {
        if self.left_rows.is_empty() {
            return Ok(());
        }
        let full = std::mem::replace(self, PendingPairs::new(self.left, self.right, self.account));
        let right = full.right_rows.finish()?;
        out.emit(full.left.take(full.left_rows).beside(right.rows)).await
    }
}
