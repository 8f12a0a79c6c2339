//! Looking the streamed rows of a hash join up among the held ones.

use planlab_codegen::{Lack, Probe, Slot};
use planlab_plan::{Column, ErrorKind, Result, Side};
use planlab_storage::Vector;

use super::hash::HashJoin;
use super::marks::Mark;
use super::matcher::{Matcher, Pairs};
use super::table::{JoinTable, Seekers};
use crate::batch::{BATCH_ROWS, Batch};
use crate::collect::Held;
use crate::expr::Program;
use crate::fused::Attempt;
use crate::keys::Found;
use crate::meter::Account;
use crate::node::{Flow, Outlet};

/// One run of a join, once its held side is complete.
pub(crate) struct Prober<'a> {
    join: &'a HashJoin,
    pub held: Held<'a>,
    matcher: Matcher<'a>,
    /// One for each search, built when the first streamed row needs it.
    tables: Vec<Option<JoinTable<'a>>>,
    account: Account<'a>,
}

impl<'a> Prober<'a> {
    pub(super) fn new(join: &'a HashJoin, held: Held<'a>, account: Account<'a>) -> Result<Prober<'a>> {
        let mut matcher = Matcher::new(&join.pairing, account);
        matcher.hold(held.rows.clone())?;
        Ok(Prober { join, held, matcher, tables: join.searches.iter().map(|_| None).collect(), account })
    }

    /// Builds the table, and describes the probe for the generator.
    pub async fn describe(&mut self) -> Attempt<Probe<'a>> {
        let node = self.account.plan.id();
        let lack = |what: &str| Ok(Err(Lack { node, what: what.to_owned() }));
        let (join, search) = (self.join, &self.join.searches[0]);
        if join.pairing.shape.kind.test().is_some() {
            return lack("an IN that may be NULL");
        }
        if self.held.rows.rows() == 0 {
            return lack("a join that holds no rows");
        }
        let table = match &mut self.tables[0] {
            Some(table) => table,
            unbuilt => match JoinTable::build(&join.held, &self.held.rows, search, self.account).await {
                // It is an error only if a streamed row gets this far.
                Err(error) if error.kind == ErrorKind::Runtime => return lack("a key that fails"),
                built => unbuilt.insert(built?),
            },
        };
        if table.keys.len() == 0 {
            return lack("a join that holds only NULL keys");
        }
        Ok(Ok(Probe {
            node,
            kind: &join.pairing.shape.kind,
            held_side: join.pairing.held_side,
            held: &join.held.columns,
            keys: search
                .streamed
                .keys
                .iter()
                .map(Program::expr)
                .zip(search.null_safe.iter().copied())
                .collect(),
            residual: join.pairing.residual.exprs().collect(),
            placing: table.keys.table.placing(),
            has_lists: table.lists.is_some(),
        }))
    }

    pub fn columns(&self) -> &'a [Column] {
        &self.join.held.columns
    }

    /// Once it has been described.
    pub fn table(&self) -> &JoinTable<'a> {
        self.tables[0].as_ref().expect("the table is built before code is generated for it")
    }

    pub fn words_of(&mut self, key: usize, values: &Vector) -> Option<Vector> {
        Some(self.tables[0].as_mut()?.keys.table.words_of(key, values))
    }

    /// Takes over the marks that generated code has set.
    pub fn raise_marks(&mut self, marks: &[u8]) {
        for (own, _) in
            self.matcher.held_marks.iter_mut().zip(marks).filter(|(_, mark)| **mark == Slot::MATCHED)
        {
            *own = Mark::Matched;
        }
    }

    pub async fn probe(&mut self, batch: &Batch, out: &mut Outlet<'_>) -> Flow {
        let (held, pairing, matcher) = (&self.held.rows, &self.join.pairing, &mut self.matcher);
        matcher.stream(batch);
        for (search, table) in self.join.searches.iter().zip(&mut self.tables).filter(|_| held.rows() > 0) {
            let seekers = Seekers::of(batch, &search.streamed, &search.null_safe, self.account)?;
            let table = match table {
                _ if seekers.count == 0 => continue,
                Some(table) => table,
                unbuilt => {
                    unbuilt.insert(JoinTable::build(&self.join.held, held, search, self.account).await?)
                }
            };
            let found = table.find(&seekers);
            match (pairing.shape.kind.outputs_right(), pairing.held_side) {
                (true, _) if table.places().is_none() => {
                    let all_found = found.rows.len() == batch.rows();
                    let pairs = Pairs { streamed: found.rows, held: found.ids };
                    matcher.emit(pairs, batch.rows(), all_found, out).await?;
                }
                (false, Side::Left) => {
                    mark_held(matcher, table, found, search.mark, pairing.keys_decide()).await?
                }
                (false, Side::Right) if pairing.keys_decide() => {
                    found
                        .rows
                        .iter()
                        .for_each(|&row| matcher.streamed_marks[row as usize].raise(search.mark));
                }
                _ => {
                    let candidates =
                        found.rows.into_iter().zip(found.ids).map(|(row, id)| (row, table.list(id)));
                    matcher.meet(candidates.collect(), table.places(), search.mark, out).await?;
                }
            }
        }
        matcher.finish_streamed(out).await
    }

    pub async fn finish(mut self, out: &mut Outlet<'_>) -> Flow {
        drop(self.tables);
        self.matcher.finish_held(out).await
    }
}

/// For semi, anti and mark joins whose left side is held.
async fn mark_held(
    matcher: &mut Matcher<'_>,
    table: &mut JoinTable<'_>,
    found: Found,
    mark: Mark,
    keys_decide: bool,
) -> Result<()> {
    let mut pairs = Pairs::default();
    for (&row, &id) in found.rows.iter().zip(&found.ids) {
        let mut candidates = table.prune(id, |held| matcher.held_marks[held as usize] >= mark);
        if keys_decide {
            candidates.for_each(|place| matcher.held_marks[table.row(place) as usize] = mark);
            continue;
        }
        while !candidates.is_empty() {
            pairs.add(row, &mut candidates, table.places(), BATCH_ROWS as u32);
            if pairs.held.len() >= BATCH_ROWS {
                matcher.judge(std::mem::take(&mut pairs), mark).await?;
            }
        }
    }
    matcher.judge(pairs, mark).await
}
