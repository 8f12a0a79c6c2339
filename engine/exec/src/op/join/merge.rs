//! The merge join. The left input pushes its batches, and the right one is pulled along as far as their keys go.
//! It holds about a batch of right rows, or one run of equal keys if that is longer.

use std::cmp::Ordering;
use std::ops::Range;

use planlab_plan::{Join, JoinKey, Plan, Result, Side};

use super::marks::Mark;
use super::matcher::{Candidates, Matcher, Pairing};
use super::runs::{Keyed, Runs};
use crate::batch::Batch;
use crate::compile::{Compiled, Compiler, Demand};
use crate::expr::Program;
use crate::node::{Flow, Halt, Node, Operator, Outlet, Task, catch_enough};

/// The work of one comparison.
const STEP_WORK: usize = 3;

struct MergeJoin {
    pairing: Pairing,
    left: Node,
    right: Node,
    left_keys: Vec<Program>,
    right_keys: Vec<Program>,
    /// The positions of the keys on which NULL matches nothing.
    strict: Vec<usize>,
    /// Whether the key is the `=` of an IN subquery, where a NULL on either side makes a miss unknown.
    is_in: bool,
    /// The NULLs come last, so to know of them in time it must hold all right rows.
    holds_all: bool,
}

pub(super) fn compile(
    compiler: &mut Compiler,
    join: &Join<Plan>,
    keys: &[JoinKey],
    of_left: Demand,
    of_right: Demand,
) -> Result<Compiled> {
    let left = compiler.node(&join.left, of_left.in_part())?;
    let right = compiler.node(&join.right, of_right.in_part())?;
    let keys_are_test = join.on.is_empty();
    let test = join.kind.test().filter(|_| !keys_are_test);
    let (pairing, columns) =
        Pairing::new(compiler, join, keys, test, Side::Right, [&left.columns, &right.columns])?;
    let strict: Vec<usize> = (0..keys.len()).filter(|&at| !keys[at].null_safe).collect();
    let is_in = keys_are_test && !strict.is_empty();
    let operator = MergeJoin {
        left_keys: compiler.programs(keys.iter().map(|key| &key.left), &left.columns)?,
        right_keys: compiler.programs(keys.iter().map(|key| &key.right), &right.columns)?,
        holds_all: is_in && !keys[0].right.is_never_null(&join.right.props().not_null),
        pairing,
        left,
        right,
        strict,
        is_in,
    };
    Ok((Box::new(operator), columns))
}

impl Operator for MergeJoin {
    fn run<'a>(&'a self, mut out: Outlet<'a>) -> Task<'a> {
        Box::pin(async move {
            let account = out.account;
            let runs = Runs::new(&self.right, &self.right_keys, account);
            let matcher = Matcher::new(&self.pairing, account);
            let mut merge = Merge { join: self, matcher, runs, right: None, reached: 0, seen: None };
            let outcome = merge.run(&mut out).await;
            if !matches!(outcome, Err(Halt::Failed(_))) {
                merge.runs.close().await?;
            }
            outcome
        })
    }
}

struct Merge<'a> {
    join: &'a MergeJoin,
    matcher: Matcher<'a>,
    runs: Runs<'a>,
    /// The right rows that it holds, and the first of them that a left row can still match.
    right: Option<Keyed<'a>>,
    reached: usize,
    /// None until the right input has begun.
    seen: Option<Seen>,
}

/// What an IN subquery must know of all its values.
#[derive(Clone, Copy)]
struct Seen {
    any_row: bool,
    any_null: bool,
}

impl Merge<'_> {
    async fn run(&mut self, out: &mut Outlet<'_>) -> Flow {
        let (join, meter) = (self.join, out.account.meter);
        let kind = &join.pairing.shape.kind;
        let mut is_over = false;
        let mut take = async |batch: Batch| {
            is_over = self.seen.is_some() && self.right.is_none() && !kind.keeps_unmatched(Side::Left);
            if is_over { Err(Halt::Enough) } else { self.join_batch(batch, out).await }
        };
        let outcome = join.left.run(meter, &mut take).await;
        catch_enough(outcome, is_over)?;
        while kind.keeps_unmatched(Side::Right) && (self.seen.is_none() || self.right.is_some()) {
            self.advance(out).await?;
        }
        Ok(())
    }

    /// Lets go of the right rows that it holds, and takes the next.
    async fn advance(&mut self, out: &mut Outlet<'_>) -> Flow {
        self.matcher.finish_held(out).await?;
        self.matcher.hold(Batch::without_columns(0))?;
        (self.right, self.reached) = (None, 0);
        self.right = if self.join.holds_all { self.runs.all().await? } else { self.runs.next().await? };
        let any_null = self.right.as_ref().is_some_and(|right| right.keys[0].nulls().is_some());
        self.seen.get_or_insert(Seen { any_row: self.right.is_some(), any_null });
        Ok(self.right.as_ref().map_or(Ok(()), |right| self.matcher.hold(right.rows.clone()))?)
    }

    async fn join_batch(&mut self, batch: Batch, out: &mut Outlet<'_>) -> Flow {
        if self.seen.is_none() {
            self.advance(out).await?;
        }
        self.matcher.stream(&batch);
        let left = Keyed::new(batch, &self.join.left_keys, out.account).await?;
        if let Some(Seen { any_row: true, any_null }) = self.seen.filter(|_| self.join.is_in) {
            let unknown = (0..left.len()).filter(|&row| any_null || left.keys[0].is_null(row));
            unknown.for_each(|row| self.matcher.streamed_marks[row] = Mark::Unknown);
        }
        let mut next = 0;
        while self.right.is_some() {
            let before = next + self.reached;
            let candidates = self.walk(&left, &mut next);
            out.account.pause_after(STEP_WORK * (next + self.reached - before + candidates.len())).await;
            self.matcher.meet(candidates, None, Mark::Matched, out).await?;
            if next == left.len() {
                break;
            }
            self.advance(out).await?;
        }
        self.matcher.finish_streamed(out).await
    }

    /// Walks both sides until one runs out, and gives each left row the run that has its key.
    fn walk(&mut self, left: &Keyed, next: &mut usize) -> Vec<Candidates> {
        let Some(right) = &self.right else { return Vec::new() };
        let mut rest = [*next..left.len(), self.reached..right.len()];
        let mut candidates = match left.as_integers().zip(right.as_integers()) {
            Some((left, right)) => {
                walk(&mut rest, |a, b| left[a].cmp(&right[b]), |a, b| right[a] != right[b])
            }
            None => {
                walk(&mut rest, |a, b| left.compare(a, right, b), |a, b| right.compare(a, right, b).is_ne())
            }
        };
        for nulls in self.join.strict.iter().filter_map(|&at| left.keys[at].nulls()) {
            candidates.retain(|(row, _)| nulls.is_valid(*row as usize));
        }
        (*next, self.reached) = (rest[0].start, rest[1].start);
        candidates
    }
}

/// `compare` takes a left and a right row, and `differ` two right rows.
fn walk(
    [left, right]: &mut [Range<usize>; 2],
    compare: impl Fn(usize, usize) -> Ordering,
    differ: impl Fn(usize, usize) -> bool,
) -> Vec<Candidates> {
    let (mut candidates, mut run_end) = (Vec::with_capacity(left.len()), 0);
    while left.start < left.end && right.start < right.end {
        match compare(left.start, right.start) {
            Ordering::Less => left.start += 1,
            Ordering::Greater => right.start = run_end.max(right.start + 1),
            Ordering::Equal => {
                if run_end <= right.start {
                    // A long run that has been gathered is all of the rows, and is not walked again.
                    let is_last = !differ(right.start, right.end - 1);
                    let mut later = if is_last { 0..0 } else { right.start + 1..right.end };
                    run_end = later.find(|&row| differ(right.start, row)).unwrap_or(right.end);
                }
                candidates.push((left.start as u32, right.start as u32..run_end as u32));
                left.start += 1;
            }
        }
    }
    candidates
}
