//! The index join: it looks each left row up in an index, and fetches the right rows that it finds there.

use std::ops::Range;
use std::rc::Rc;

use planlab_plan::{Comparison, Error, Join, JoinKey, Op, Plan, Result, Side};
use planlab_storage::IndexPart;

use super::marks::Mark;
use super::matcher::{Matcher, Pairing, Pairs};
use super::table::{SearchSide, Seekers};
use crate::batch::{BATCH_ROWS, Batch, compose};
use crate::compile::{Compiled, Compiler, Demand};
use crate::expr::Conditions;
use crate::meter::Account;
use crate::node::{Counts, Flow, Node, Operator, Outlet, Task};
use crate::op::index::{Access, KeyColumn, Walk};

struct IndexJoin {
    pairing: Pairing,
    left: Node,
    left_keys: SearchSide,
    null_safe: Vec<bool>,
    right_keys: Vec<KeyColumn>,
    access: Access,
    /// The right input, which does not run by itself. Each look-up counts as a run of it.
    scan: Plan,
    scan_counts: Rc<Counts>,
}

pub(super) fn compile(
    compiler: &mut Compiler,
    join: &Join<Plan>,
    path: usize,
    keys: &[JoinKey],
    of_left: Demand,
    of_right: Demand,
) -> Result<Compiled> {
    let Op::Scan(scan) = join.right.op() else {
        return Err(Error::internal("the right input of an index join must be a scan"));
    };
    let left = compiler.node(&join.left, of_left)?;
    let scan_counts = compiler.counts_for(&join.right);
    scan_counts.is_partial.set(true);
    let (access, fetched) = Access::new(compiler, scan, path, of_right.columns)?;
    let (pairing, columns) =
        Pairing::new(compiler, join, keys, join.kind.test(), Side::Right, [&left.columns, &fetched])?;
    let left_keys = compiler.programs(keys.iter().map(|key| &key.left), &left.columns)?;
    let right_keys = keys.iter().enumerate().map(|(at, key)| KeyColumn::new(compiler, at, &key.right));
    let operator = IndexJoin {
        left_keys: SearchSide { keys: left_keys, filter: Conditions::new(Vec::new()) },
        null_safe: keys.iter().map(|key| key.null_safe).collect(),
        right_keys: right_keys.collect::<Result<_>>()?,
        scan: join.right.clone(),
        pairing,
        left,
        access,
        scan_counts,
    };
    Ok((Box::new(operator), columns))
}

impl Operator for IndexJoin {
    fn run<'a>(&'a self, mut out: Outlet<'a>) -> Task<'a> {
        Box::pin(async move {
            let account = out.account;
            let (matcher, found) = (Matcher::new(&self.pairing, account), Pairs::default());
            let mut lookups =
                Lookups { join: self, matcher, found, account: Account { plan: &self.scan, ..account } };
            self.left.run(account.meter, &mut async |batch| lookups.join_batch(&batch, &mut out).await).await
        })
    }
}

struct Lookups<'a> {
    join: &'a IndexJoin,
    matcher: Matcher<'a>,
    /// Left rows, and the numbers of the table's rows that are yet to be fetched for them.
    found: Pairs,
    /// The scan's.
    account: Account<'a>,
}

impl Lookups<'_> {
    async fn join_batch(&mut self, batch: &Batch, out: &mut Outlet<'_>) -> Flow {
        let (join, account) = (self.join, self.account);
        join.scan_counts.runs.update(|runs| runs + batch.rows() as u64);
        self.matcher.stream(batch);
        let seekers = Seekers::of(batch, &join.left_keys, &join.null_safe, account)?;
        let mut ranges = Vec::new();
        for part in join.access.parts(account).await? {
            let mut own = vec![part.entries(); seekers.count];
            for (key, values) in join.right_keys.iter().zip(&seekers.keys) {
                key.narrow(part, &mut own, Comparison::Equal, values, account).await?;
            }
            ranges.push((part, own));
        }
        let mut hits = Vec::new();
        for seeker in 0..seekers.count {
            hits.clear();
            hits.extend(
                ranges.iter().map(|(part, own)| (*part, own[seeker].clone())).filter(|hit| !hit.1.is_empty()),
            );
            let row = seekers.row(seeker);
            match hits.as_slice() {
                [] => {}
                [(part, entries)]
                    if self.found.held.len() + entries.len().min(self.enough()) <= BATCH_ROWS =>
                {
                    let rows = entries.clone().filter_map(|entry| part.row(entry)).take(self.enough());
                    self.found.held.extend(rows);
                    self.found.streamed.resize(self.found.held.len(), row);
                }
                _ => self.walk(row, &hits, out).await?,
            }
        }
        self.flush(batch.rows(), out).await?;
        self.matcher.finish_streamed(out).await
    }

    /// How many of a left row's entries can matter.
    fn enough(&self) -> usize {
        let IndexJoin { pairing, access, .. } = self.join;
        let any_will_do =
            !pairing.shape.kind.outputs_right() && pairing.keys_decide() && !access.has_conditions();
        if any_will_do { 1 } else { usize::MAX }
    }

    /// For a left row whose entries are too many for the batch, or are in several runs.
    async fn walk(&mut self, row: u32, hits: &[(&IndexPart, Range<u32>)], out: &mut Outlet<'_>) -> Flow {
        let mut walk = Walk::new(&self.join.access, false);
        hits.iter().for_each(|(part, entries)| walk.add(part, Vec::from([entries.clone()])));
        loop {
            if self.found.held.len() == BATCH_ROWS {
                self.flush(row as usize, out).await?;
                let only_judges = !self.join.pairing.shape.kind.outputs_right();
                if only_judges && self.matcher.streamed_marks[row as usize] == Mark::Matched {
                    return Ok(());
                }
            }
            let room = BATCH_ROWS - self.found.held.len();
            let rows = walk.next(room.min(self.enough()), self.account).await?;
            self.found.held.extend(&rows);
            self.found.streamed.resize(self.found.held.len(), row);
            if rows.len() < room {
                return Ok(());
            }
        }
    }

    /// Fetches and joins what has been found. The left rows before `complete` have no more entries.
    async fn flush(&mut self, complete: usize, out: &mut Outlet<'_>) -> Flow {
        let Pairs { streamed, held: rows } = std::mem::take(&mut self.found);
        if rows.is_empty() {
            return Ok(());
        }
        self.account.charge(rows.len())?;
        let fetched = self.join.access.fetch(&rows, self.account).await?;
        self.join.scan_counts.rows.update(|rows| rows + fetched.rows.rows() as u64);
        let streamed = fetched.passed.as_ref().map(|passed| compose(&streamed, passed)).unwrap_or(streamed);
        let pairs = Pairs { held: (0..streamed.len() as u32).collect(), streamed };
        self.matcher.hold(fetched.rows.clone())?;
        match self.join.pairing.shape.kind.outputs_right() {
            true => self.matcher.emit(pairs, complete, false, out).await,
            false => Ok(self.matcher.judge(pairs, Mark::Matched).await?),
        }
    }
}
