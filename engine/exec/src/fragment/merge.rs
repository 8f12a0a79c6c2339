//! Receiving from senders that each have an order, so as to keep it.

use std::cmp::Ordering;

use planlab_plan::{Column, OrderedExpr, Result};
use planlab_storage::Vector;

use super::Inlet;
use super::post::Link;
use crate::batch::{BATCH_ROWS, Batch};
use crate::collect::Collector;
use crate::compile::Compiler;
use crate::expr::Program;
use crate::node::{Flow, Outlet};
use crate::sort::{compare_slots, orderable};

pub(super) struct Merge {
    keys: Vec<(Program, OrderedExpr)>,
}

/// The rows of one sender that are at hand.
struct Head {
    link: Link,
    rows: Batch,
    keys: Vec<Vector>,
    /// The first that has not been passed on.
    next: usize,
}

impl Merge {
    pub fn new(compiler: &Compiler, order: &[OrderedExpr], columns: &[Column]) -> Result<Merge> {
        let key = |key: &OrderedExpr| Ok((compiler.program(&key.expr, columns)?, key.clone()));
        Ok(Merge { keys: order.iter().map(key).collect::<Result<_>>()? })
    }

    pub async fn run(&self, inlet: &Inlet, links: &[Link], out: &mut Outlet<'_>) -> Flow {
        let mut heads = Vec::new();
        for link in links {
            heads.extend(self.head(inlet, *link, out).await?);
        }
        while !heads.is_empty() {
            let starts: Vec<usize> = heads.iter().map(|head| head.next).collect();
            let turns = self.take_turns(&mut heads);
            let mut pile = Collector::new(inlet.types.iter().copied(), out.account);
            let mut places = Vec::new();
            for (head, start) in heads.iter().zip(starts) {
                places.push(pile.rows() as u32);
                pile.append(&head.rows.slice(start, head.next - start))?;
            }
            let pick = |turn: &usize| {
                places[*turn] += 1;
                places[*turn] - 1
            };
            let picks: Vec<u32> = turns.iter().map(pick).collect();
            out.account.work(8 * picks.len() * heads.len());
            out.emit(pile.finish()?.rows.take(picks)).await?;
            if let Some(spent) = heads.iter().position(|head| head.next == head.rows.rows()) {
                match self.head(inlet, heads[spent].link, out).await? {
                    Some(head) => heads[spent] = head,
                    None => drop(heads.remove(spent)),
                }
            }
        }
        Ok(())
    }

    async fn head(&self, inlet: &Inlet, link: Link, out: &Outlet<'_>) -> Result<Option<Head>> {
        let Some(rows) = inlet.next(&[link], out).await? else { return Ok(None) };
        let (mut keys, mut reservation) = (Vec::new(), out.account.reservation());
        for (key, _) in &self.keys {
            keys.push(
                orderable(&key.eval(&rows, out.account)?, key.ty(), &mut reservation, out.account).await?,
            );
        }
        Ok(Some(Head { link, rows, keys, next: 0 }))
    }

    /// Whose row comes next, again and again, until one has no more at hand. A tie goes to the first sender.
    fn take_turns(&self, heads: &mut [Head]) -> Vec<usize> {
        let mut turns = Vec::new();
        loop {
            let is_earlier = |at: usize, best: usize| self.compare(&heads[at], &heads[best]).is_lt();
            let best = (1..heads.len()).fold(0, |best, at| if is_earlier(at, best) { at } else { best });
            turns.push(best);
            heads[best].next += 1;
            if heads[best].next == heads[best].rows.rows() || turns.len() == BATCH_ROWS {
                return turns;
            }
        }
    }

    fn compare(&self, a: &Head, b: &Head) -> Ordering {
        for (((_, key), x), y) in self.keys.iter().zip(&a.keys).zip(&b.keys) {
            let order = compare_slots(x, a.next, y, b.next);
            let has_null = x.is_null(a.next) || y.is_null(b.next);
            if order.is_ne() {
                let is_reversed = if has_null { key.nulls_first } else { key.descending };
                return if is_reversed { order.reverse() } else { order };
            }
        }
        Ordering::Equal
    }
}
