//! A sliding aggregate that needs its values distinct or in an order of its own, or keeps them all.
//!
//! The values are the leaves of a binary tree, in the order that the call wants. A leaf is on while the
//! frame has its value, and each node sums up the leaves below it that are on. A change costs one path.

use planlab_plan::{Accumulator, Result, Value};

use super::aggregate::Members;
use super::frame::Pieces;
use crate::batch::BATCH_ROWS;
use crate::keys::MeteredKeys;
use crate::meter::{Account, Reservation};
use crate::op::aggregate::{ACCUMULATOR_WORK, Method, quantile};
use crate::sort::Order;

/// For each member: the lists below, where there are up to four nodes for each leaf.
const BYTES_PER_MEMBER: u64 = 80;

/// Node 1 is the root, and node `n` has the children `2n` and `2n + 1`.
pub(super) struct Tree<'a> {
    first_leaf: usize,
    /// For `mode`. A node then counts the copies of its most frequent value.
    finds_mode: bool,
    /// The most that one leaf counts for.
    most_copies: u32,
    /// For each member, its leaf, counted from the first. Under DISTINCT and for `mode`, equal members share one.
    leaf_of: Vec<u32>,
    /// For each leaf, a member that has its value, and how many of the frame's do.
    samples: Vec<u32>,
    copies: Vec<u32>,
    /// For each node, how many of its leaves are on.
    counts: Vec<u32>,
    /// For each node that has any, their aggregate. Empty where counting is enough.
    sums: Vec<Option<Box<Accumulator>>>,
    /// The nodes of one level that are out of date.
    stale: Vec<usize>,
    held: Pieces,
    sum_bytes: usize,
    account: Account<'a>,
    reservation: Reservation<'a>,
    _lists: Reservation<'a>,
}

impl<'a> Tree<'a> {
    pub async fn new(members: &Members<'_>, account: Account<'a>) -> Result<Tree<'a>> {
        let (measure, values) = (members.measure, &members.values.rows);
        let order = Order::by(measure.order());
        let sequence = order.sort(values, account).await?;
        let mut lists = account.reservation();
        lists.resize(BYTES_PER_MEMBER * members.len() as u64)?;
        let arguments: Vec<usize> = (0..measure.call.args.len()).collect();
        let mut seen = MeteredKeys::new(measure.types().take(arguments.len()), 0, account);
        let (mut leaf_of, mut samples) = (vec![0; members.len()], Vec::new());
        let finds_mode = measure.method == Method::Mode;
        for run in sequence.chunks(BATCH_ROWS) {
            let leaves = if measure.call.distinct || finds_mode {
                let keys = values.project(&arguments).take(run.to_vec()).vectors();
                let inserted = seen.insert(&keys, run.len())?;
                samples.extend(inserted.fresh.iter().map(|&at| run[at as usize]));
                inserted.ids
            } else {
                samples.extend(run);
                ((samples.len() - run.len()) as u32..samples.len() as u32).collect()
            };
            run.iter().zip(leaves).for_each(|(&member, leaf)| leaf_of[member as usize] = leaf);
            account.pause_after(8 * run.len()).await;
        }
        let first_leaf = samples.len().next_power_of_two();
        let only_counts = finds_mode || matches!(measure.method, Method::Count | Method::Quantile);
        Ok(Tree {
            first_leaf,
            finds_mode,
            most_copies: if finds_mode && !measure.call.distinct { u32::MAX } else { 1 },
            leaf_of,
            copies: vec![0; samples.len()],
            samples,
            counts: vec![0; 2 * first_leaf],
            sums: vec![None; if only_counts { 0 } else { 2 * first_leaf }],
            stale: Vec::new(),
            held: Pieces::default(),
            sum_bytes: 0,
            account,
            reservation: account.reservation(),
            _lists: lists,
        })
    }

    pub async fn result(&mut self, members: &Members<'_>, pieces: &Pieces) -> Result<Value> {
        let held = std::mem::replace(&mut self.held, pieces.clone());
        for (enters, from, without) in [(true, pieces, &held), (false, &held, pieces)] {
            for (from, without) in from.iter().zip(without) {
                let changing =
                    (from.start..from.end.min(without.start)).chain(from.start.max(without.end)..from.end);
                for member in changing {
                    self.switch(member, enters);
                    self.account.pause_after(ACCUMULATOR_WORK).await;
                }
            }
        }
        self.sum_up(members).await?;
        let (call, count) = (&members.measure.call, self.counts[1] as usize);
        let value = |member| members.values.rows.column(0).value(member, call.args[0].ty());
        match (members.measure.method, self.sums.get(1)) {
            (Method::Count, _) => Ok(Value::Integer(count as i128)),
            (Method::Quantile, _) => quantile(call, count, &|rank| value(self.nth(rank))),
            (Method::Mode, _) if count > 0 => Ok(value(self.most_frequent())),
            (_, Some(Some(root))) => root.result(),
            _ => Ok(call.of_nothing()),
        }
    }

    fn switch(&mut self, member: usize, enters: bool) {
        let leaf = self.leaf_of[member] as usize;
        let copies = &mut self.copies[leaf];
        *copies = if enters { *copies + 1 } else { *copies - 1 };
        let mut node = self.first_leaf + leaf;
        let count = self.most_copies.min(*copies);
        if std::mem::replace(&mut self.counts[node], count) == count {
            return;
        }
        if !self.sums.is_empty() {
            self.stale.push(node);
        }
        while node > 1 {
            let (own, sibling) = (self.counts[node], self.counts[node ^ 1]);
            node /= 2;
            self.counts[node] = if self.finds_mode { own.max(sibling) } else { own + sibling };
        }
    }

    /// A member of the first leaf that has the most copies.
    fn most_frequent(&self) -> usize {
        let mut node = 1;
        while node < self.first_leaf {
            node = 2 * node + usize::from(self.counts[2 * node] < self.counts[node]);
        }
        self.samples[node - self.first_leaf] as usize
    }

    /// The member whose leaf has this rank among those that are on.
    fn nth(&self, mut rank: usize) -> usize {
        let mut node = 1;
        while node < self.first_leaf {
            node *= 2;
            if let Some(beyond) = rank.checked_sub(self.counts[node] as usize) {
                (node, rank) = (node + 1, beyond);
            }
        }
        self.samples[node - self.first_leaf] as usize
    }

    /// Brings the aggregates up to date, a level at a time.
    async fn sum_up(&mut self, members: &Members<'_>) -> Result<()> {
        let mut stale = std::mem::take(&mut self.stale);
        stale.sort_unstable();
        while stale.first().is_some_and(|&node| node > 0) {
            stale.dedup();
            for node in &mut stale {
                let sum = self.sum_of(*node, members)?;
                let bytes = |sum: &Option<Box<Accumulator>>| {
                    sum.as_ref().map_or(0, |sum| size_of::<Accumulator>() + sum.memory())
                };
                self.sum_bytes = self.sum_bytes + bytes(&sum) - bytes(&self.sums[*node]);
                self.account.check_room(self.sum_bytes as u64)?;
                self.account.pause_after(ACCUMULATOR_WORK + bytes(&sum)).await;
                self.sums[*node] = sum;
                *node /= 2;
            }
        }
        self.reservation.resize(self.sum_bytes as u64)
    }

    fn sum_of(&self, node: usize, members: &Members) -> Result<Option<Box<Accumulator>>> {
        if self.counts[node] == 0 {
            return Ok(None);
        }
        let mut sum = members.measure.call.accumulator();
        match node.checked_sub(self.first_leaf) {
            Some(leaf) => {
                let mut arguments = Vec::new();
                members.measure.arguments(&members.values.rows, self.samples[leaf] as usize, &mut arguments);
                sum.add(&arguments)?;
            }
            None => self.sums[2 * node..][..2].iter().flatten().try_for_each(|child| sum.merge(child))?,
        }
        Ok(Some(Box::new(sum)))
    }
}
