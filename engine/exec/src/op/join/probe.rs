//! Matching the streamed rows of a join with the held ones, never more than a batch of pairs at a time.

use std::ops::Range;

use planlab_plan::{Result, Side};

use super::Join;
use super::index::{Index, Seekers};
use super::marks::{Mark, side_by_side};
use crate::batch::{BATCH_ROWS, Batch, Picks, compose};
use crate::keys::Found;
use crate::meter::{Account, Reservation};
use crate::node::{Flow, Outlet};

/// When one match is enough, each row first tries this many candidates, and twice as many in each round after.
const FIRST_ROUND: u32 = 2;

/// One run of a join, once its held side is complete.
pub(super) struct Prober<'a> {
    matcher: Matcher<'a>,
    /// One for each search, built when the first streamed row needs it.
    indexes: Vec<Option<Index<'a>>>,
    _reservation: Reservation<'a>,
}

struct Matcher<'a> {
    join: &'a Join,
    held: &'a Batch,
    account: Account<'a>,
    /// Each is empty unless the kind of join asks for it. The streamed ones are of the current batch.
    held_marks: Vec<Mark>,
    streamed_marks: Vec<Mark>,
}

/// Row numbers on both sides.
#[derive(Default)]
struct Pairs {
    streamed: Vec<u32>,
    held: Vec<u32>,
}

/// A streamed row, and the places in the index of the held rows that it has yet to meet.
type Candidates = (u32, Range<u32>);

impl<'a> Prober<'a> {
    pub fn new(join: &'a Join, held: &'a Batch, account: Account<'a>) -> Result<Prober<'a>> {
        let marked = if join.shape.marks(join.held_side) { held.rows() } else { 0 };
        let mut reservation = account.reservation();
        reservation.resize(marked as u64)?;
        let held_marks = vec![Mark::Unmatched; marked];
        let matcher = Matcher { join, held, account, held_marks, streamed_marks: Vec::new() };
        Ok(Prober {
            matcher,
            indexes: join.searches.iter().map(|_| None).collect(),
            _reservation: reservation,
        })
    }

    pub async fn probe(&mut self, batch: &Batch, out: &mut Outlet<'_>) -> Flow {
        let Matcher { join, held, account, .. } = self.matcher;
        let side = join.held_side.other();
        self.matcher.streamed_marks =
            vec![Mark::Unmatched; if join.shape.marks(side) { batch.rows() } else { 0 }];
        for (search, index) in join.searches.iter().zip(&mut self.indexes).filter(|_| held.rows() > 0) {
            let seekers = Seekers::of(batch, &search.streamed, &search.null_safe, account)?;
            let index = match index {
                _ if seekers.count == 0 => continue,
                Some(index) => index,
                unbuilt => unbuilt.insert(Index::build(held, search, account).await?),
            };
            let found = index.find(&seekers);
            match (join.shape.kind.outputs_right(), side) {
                (true, _) => self.matcher.emit_pairs(batch, index, found, out).await?,
                (false, Side::Left) => self.matcher.mark_streamed(batch, index, found, search.mark).await?,
                (false, Side::Right) => self.matcher.mark_held(batch, index, found, search.mark).await?,
            }
        }
        if join.shape.marks(side) {
            out.emit(join.shape.settle(side, batch.clone(), &self.matcher.streamed_marks)).await?;
        }
        Ok(())
    }

    /// Emits what is due for the held rows, now that no more matches can come.
    pub async fn finish(self, out: &mut Outlet<'_>) -> Flow {
        drop(self.indexes);
        let Matcher { join, held, held_marks, .. } = self.matcher;
        for ((_, rows), marks) in held.chunks().zip(held_marks.chunks(BATCH_ROWS)) {
            out.emit(join.shape.settle(join.held_side, rows, marks)).await?;
        }
        Ok(())
    }
}

impl Matcher<'_> {
    async fn emit_pairs(
        &mut self,
        batch: &Batch,
        index: &Index<'_>,
        found: Found,
        out: &mut Outlet<'_>,
    ) -> Flow {
        if index.is_unique() {
            let all_found = found.rows.len() == batch.rows();
            return out
                .emit(self.accept(batch, Pairs { streamed: found.rows, held: found.ids }, all_found)?)
                .await;
        }
        let mut waiting = candidates(index, found);
        while !waiting.is_empty() {
            let mut rest = waiting.as_mut_slice();
            while !rest.is_empty() {
                let pairs = next_pairs(index, &mut rest, BATCH_ROWS as u32);
                out.emit(self.accept(batch, pairs, false)?).await?;
            }
            waiting.retain(|(_, places)| !places.is_empty());
        }
        Ok(())
    }

    /// The pairs that match, whose rows it marks. `in_step` says that they have each streamed row once, in order.
    fn accept(&mut self, batch: &Batch, pairs: Pairs, in_step: bool) -> Result<Batch> {
        let compared = pairs.held.len();
        let (matches, streamed, held) = self.passing(batch, pairs, in_step)?;
        self.account.charge(compared - matches.rows())?;
        for (marks, rows) in [(&mut self.streamed_marks, streamed), (&mut self.held_marks, held)] {
            if !marks.is_empty() {
                rows.iter()
                    .try_for_each(|&row| self.join.shape.note_pair(&mut marks[row as usize], self.account))?;
            }
        }
        Ok(matches)
    }

    /// The pairs that pass the residual conditions: their columns, their streamed rows and their held rows.
    fn passing(&self, batch: &Batch, pairs: Pairs, in_step: bool) -> Result<(Batch, Picks, Picks)> {
        let (streamed, held) = (Picks::from(pairs.streamed), Picks::from(pairs.held));
        self.account.work(2 * held.len());
        let own = batch.keep((!in_step).then_some(&streamed));
        let both = side_by_side(self.join.held_side, self.held.take(held.clone()), own);
        let passed = if held.is_empty() { None } else { self.join.residual.select(&both, self.account)? };
        Ok(match passed {
            None => (both, streamed, held),
            Some(passed) => (
                both.take(passed.clone()),
                compose(&streamed, &passed).into(),
                compose(&held, &passed).into(),
            ),
        })
    }

    fn keys_decide(&self) -> bool {
        self.join.residual.is_empty() && self.join.test.is_none()
    }

    /// For semi, anti and mark joins whose left side streams.
    async fn mark_streamed(
        &mut self,
        batch: &Batch,
        index: &Index<'_>,
        found: Found,
        mark: Mark,
    ) -> Result<()> {
        if self.keys_decide() {
            found.rows.iter().for_each(|&row| raise(&mut self.streamed_marks[row as usize], mark));
            return Ok(());
        }
        let mut waiting = candidates(index, found);
        let mut round = FIRST_ROUND;
        while !waiting.is_empty() {
            let mut rest = waiting.as_mut_slice();
            while !rest.is_empty() {
                self.judge(batch, next_pairs(index, &mut rest, round), mark).await?;
            }
            waiting.retain(|(row, places)| !places.is_empty() && self.streamed_marks[*row as usize] < mark);
            round = (2 * round).min(BATCH_ROWS as u32);
        }
        Ok(())
    }

    /// For semi, anti and mark joins whose left side is held.
    async fn mark_held(
        &mut self,
        batch: &Batch,
        index: &mut Index<'_>,
        found: Found,
        mark: Mark,
    ) -> Result<()> {
        let mut pairs = Pairs::default();
        for (&row, &id) in found.rows.iter().zip(&found.ids) {
            let mut places = index.prune(id, |held| self.held_marks[held as usize] >= mark);
            if self.keys_decide() {
                places.for_each(|place| self.held_marks[index.row(place) as usize] = mark);
                continue;
            }
            while !places.is_empty() {
                pairs.add(index, row, &mut places, BATCH_ROWS as u32);
                if pairs.held.len() >= BATCH_ROWS {
                    self.judge(batch, std::mem::take(&mut pairs), mark).await?;
                }
            }
        }
        self.judge(batch, pairs, mark).await
    }

    /// Raises the marks of the left rows of the pairs that match.
    async fn judge(&mut self, batch: &Batch, pairs: Pairs, mark: Mark) -> Result<()> {
        let mut rejected = pairs.held.len();
        let (passed, streamed, held) = self.passing(batch, pairs, false)?;
        let (marks, rows) = match self.join.held_side {
            Side::Left => (&mut self.held_marks, held),
            Side::Right => (&mut self.streamed_marks, streamed),
        };
        let test = self.join.test.as_ref().filter(|_| passed.rows() > 0);
        let outcomes = test.map(|test| test.eval(&passed, self.account)).transpose()?;
        for (pair, &row) in rows.iter().enumerate() {
            let earned = outcomes.as_ref().map_or(mark, |outcomes| Mark::of_test(outcomes, pair));
            raise(&mut marks[row as usize], earned);
            rejected -= usize::from(earned == mark);
        }
        self.account.pause_after(2 * rows.len()).await;
        self.account.charge(rejected)
    }
}

fn raise(mark: &mut Mark, earned: Mark) {
    *mark = earned.max(*mark);
}

fn candidates(index: &Index, found: Found) -> Vec<Candidates> {
    found.rows.into_iter().zip(found.ids).map(|(row, id)| (row, index.list(id))).collect()
}

/// Pairs the first rows of `rest` with up to `most_each` of their candidates, until a batch is full,
/// and moves `rest` past those rows.
fn next_pairs(index: &Index, rest: &mut &mut [Candidates], most_each: u32) -> Pairs {
    let expected = rest.len().min(BATCH_ROWS);
    let mut pairs = Pairs { streamed: Vec::with_capacity(expected), held: Vec::with_capacity(expected) };
    let mut served = 0;
    for (row, places) in rest.iter_mut() {
        if pairs.held.len() + places.len().min(most_each as usize) > BATCH_ROWS {
            break;
        }
        pairs.add(index, *row, places, most_each);
        served += 1;
    }
    *rest = &mut std::mem::take(rest)[served..];
    pairs
}

impl Pairs {
    /// Pairs a streamed row with up to `most` held rows, which it takes off the front of `places`.
    #[inline]
    fn add(&mut self, index: &Index, row: u32, places: &mut Range<u32>, most: u32) {
        let end = places.end.min(places.start + most);
        index.append_rows(places.start..end, &mut self.held);
        self.streamed.resize(self.held.len(), row);
        places.start = end;
    }
}
