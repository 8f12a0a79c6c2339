//! What every method of joining does with the pairs that it finds: it tests them, marks their rows, and emits
//! what the kind of join asks for, in the order of the streamed rows.

use std::ops::Range;

use arrow_buffer::{BooleanBuffer, NullBuffer};
use planlab_plan::{Column, Expr, Join, JoinKey, Plan, Result, Side};

use super::marks::{Mark, Shape, side_by_side};
use crate::batch::{BATCH_ROWS, Batch, Picks, compose};
use crate::compile::Compiler;
use crate::expr::{Conditions, Program};
use crate::meter::{Account, Reservation};
use crate::node::{Flow, Outlet};

/// When one match is enough, each row first tries this many candidates, and twice as many in each round after.
const FIRST_ROUND: u32 = 2;

/// A join, apart from its keys.
pub(super) struct Pairing {
    pub shape: Shape,
    pub held_side: Side,
    /// The conditions that are not keys, for pairs of a left and a right row.
    pub residual: Conditions,
    /// The comparison of an IN subquery, unless the keys settle it.
    test: Option<Program>,
}

impl Pairing {
    /// Also gives the columns that the join emits.
    pub fn new(
        compiler: &Compiler,
        join: &Join<Plan>,
        keys: &[JoinKey],
        test: Option<&Expr>,
        held_side: Side,
        [left, right]: [&[Column]; 2],
    ) -> Result<(Pairing, Vec<Column>)> {
        let both = [left, right].concat();
        let residual =
            Conditions::new(compiler.programs(join.residual(keys).flat_map(Expr::and_terms), &both)?);
        let test = test.map(|test| compiler.program(test, &both)).transpose()?;
        let (shape, columns) = Shape::new(&join.kind, left, right);
        Ok((Pairing { shape, held_side, residual, test }, columns))
    }

    pub fn keys_decide(&self) -> bool {
        self.residual.is_empty() && self.test.is_none()
    }
}

/// Row numbers on both sides.
#[derive(Default)]
pub(super) struct Pairs {
    pub streamed: Vec<u32>,
    pub held: Vec<u32>,
}

/// A streamed row, and the places of the held rows that it has yet to meet.
pub(super) type Candidates = (u32, Range<u32>);

/// The held row at each place. None if the places are the rows' own numbers.
pub(super) type Places<'a> = Option<&'a [u32]>;

/// One run of a join.
pub(super) struct Matcher<'a> {
    pairing: &'a Pairing,
    account: Account<'a>,
    held: Batch,
    streamed: Batch,
    /// Each is empty unless the kind of join asks for it.
    pub held_marks: Vec<Mark>,
    pub streamed_marks: Vec<Mark>,
    /// The streamed rows before this one have been emitted.
    emitted: usize,
    reservation: Reservation<'a>,
}

impl<'a> Matcher<'a> {
    pub fn new(pairing: &'a Pairing, account: Account<'a>) -> Matcher<'a> {
        let (held, streamed) = (Batch::without_columns(0), Batch::without_columns(0));
        let (held_marks, streamed_marks, reservation) = (Vec::new(), Vec::new(), account.reservation());
        Matcher { pairing, account, held, streamed, held_marks, streamed_marks, emitted: 0, reservation }
    }

    /// The held rows from now on.
    pub fn hold(&mut self, rows: Batch) -> Result<()> {
        let marked = if self.pairing.shape.marks(self.pairing.held_side) { rows.rows() } else { 0 };
        self.reservation.resize(marked as u64)?;
        (self.held, self.held_marks) = (rows, vec![Mark::Unmatched; marked]);
        Ok(())
    }

    /// Emits what is due for the held rows, now that no more matches can come.
    pub async fn finish_held(&mut self, out: &mut Outlet<'_>) -> Flow {
        let (Pairing { shape, held_side, .. }, marks) = (self.pairing, std::mem::take(&mut self.held_marks));
        for (marks, (_, rows)) in marks.chunks(BATCH_ROWS).zip(self.held.chunks()) {
            out.emit(shape.settle(*held_side, rows, marks)).await?;
        }
        Ok(())
    }

    /// The streamed rows from now on.
    pub fn stream(&mut self, batch: &Batch) {
        let marked = if self.pairing.shape.marks(self.pairing.held_side.other()) { batch.rows() } else { 0 };
        (self.streamed, self.streamed_marks, self.emitted) =
            (batch.clone(), vec![Mark::Unmatched; marked], 0);
    }

    /// Emits what is still due for the streamed rows.
    pub async fn finish_streamed(&mut self, out: &mut Outlet<'_>) -> Flow {
        if self.emitted >= self.streamed_marks.len() {
            return Ok(());
        }
        self.streamed_marks[..self.emitted].fill(Mark::Matched);
        let Pairing { shape, held_side, .. } = self.pairing;
        out.emit(shape.settle(held_side.other(), self.streamed.clone(), &self.streamed_marks)).await
    }

    /// Takes all the candidates of some streamed rows, which ascend. A match earns `mark`.
    pub async fn meet(
        &mut self,
        mut waiting: Vec<Candidates>,
        places: Places<'_>,
        mark: Mark,
        out: &mut Outlet<'_>,
    ) -> Flow {
        if self.pairing.shape.kind.outputs_right() {
            let mut rest = waiting.as_mut_slice();
            while !rest.is_empty() {
                let pairs = Pairs::take(&mut rest, places, None);
                let complete =
                    rest.first().map_or(pairs.streamed.last().map_or(0, |last| last + 1), |next| next.0);
                self.emit(pairs, complete as usize, false, out).await?;
            }
        } else if self.pairing.keys_decide() {
            waiting.iter().for_each(|(row, _)| self.streamed_marks[*row as usize].raise(mark));
        } else {
            let mut round = FIRST_ROUND;
            while !waiting.is_empty() {
                let mut rest = waiting.as_mut_slice();
                while !rest.is_empty() {
                    self.judge(Pairs::take(&mut rest, places, Some(round)), mark).await?;
                }
                waiting
                    .retain(|(row, places)| !places.is_empty() && self.streamed_marks[*row as usize] < mark);
                round = (2 * round).min(BATCH_ROWS as u32);
            }
        }
        Ok(())
    }

    /// Emits the pairs that match. The streamed rows before `complete` will meet no others, so those of them that
    /// the join pads take their places in between. `in_step` says that the pairs have each streamed row once.
    pub async fn emit(&mut self, pairs: Pairs, complete: usize, in_step: bool, out: &mut Outlet<'_>) -> Flow {
        let compared = pairs.held.len();
        let (matches, streamed, held) = self.passing(pairs, in_step)?;
        self.account.charge(compared - matches.rows())?;
        for (marks, rows) in [(&mut self.streamed_marks, &streamed), (&mut self.held_marks, &held)] {
            if !marks.is_empty() {
                rows.iter().try_for_each(|&row| {
                    self.pairing.shape.note_pair(&mut marks[row as usize], self.account)
                })?;
            }
        }
        if self.streamed_marks.is_empty() || matches.rows() == 0 {
            return out.emit(matches).await;
        }
        let due = std::mem::replace(&mut self.emitted, complete)..complete;
        let unmatched: Vec<u32> =
            due.filter(|&row| self.streamed_marks[row] == Mark::Unmatched).map(|row| row as u32).collect();
        out.emit_all(&if unmatched.is_empty() {
            matches
        } else {
            self.with_padded(&streamed, &held, &unmatched)
        })
        .await
    }

    /// Some pairs and some streamed rows without a match, merged in the order of the streamed rows.
    fn with_padded(&self, streamed: &[u32], held: &[u32], unmatched: &[u32]) -> Batch {
        let rows = streamed.len() + unmatched.len();
        let (mut own, mut other, mut is_pair, mut next) =
            (vec![0; rows], vec![0; rows], vec![false; rows], 0);
        for at in 0..rows {
            let (paired, alone) =
                (streamed.get(next).unwrap_or(&u32::MAX), unmatched.get(at - next).unwrap_or(&u32::MAX));
            (own[at], other[at], is_pair[at]) =
                (*paired.min(alone), held[next.min(held.len() - 1)], paired < alone);
            next += usize::from(paired < alone);
        }
        self.account.work(2 * rows);
        let present = NullBuffer::new(BooleanBuffer::collect_bool(rows, |at| is_pair[at]));
        // With one pair for each matched row, the streamed rows come out as they are.
        let is_unchanged = own.iter().copied().eq(0..self.streamed.rows() as u32);
        let own = self.streamed.keep((!is_unchanged).then(|| own.into()).as_ref());
        side_by_side(self.pairing.held_side, self.held.take(other).padded(&present), own)
    }

    /// For semi, anti and mark joins: raises the marks of the left rows of the pairs that match.
    pub async fn judge(&mut self, pairs: Pairs, mark: Mark) -> Result<()> {
        let mut rejected = pairs.held.len();
        let (passed, streamed, held) = self.passing(pairs, false)?;
        let (marks, rows) = match self.pairing.held_side {
            Side::Left => (&mut self.held_marks, held),
            Side::Right => (&mut self.streamed_marks, streamed),
        };
        let test = self.pairing.test.as_ref().filter(|_| passed.rows() > 0);
        let outcomes = test.map(|test| test.eval(&passed, self.account)).transpose()?;
        for (pair, &row) in rows.iter().enumerate() {
            let earned = outcomes.as_ref().map_or(mark, |outcomes| Mark::of_test(outcomes, pair));
            marks[row as usize].raise(earned);
            rejected -= usize::from(earned == mark);
        }
        self.account.pause_after(2 * rows.len()).await;
        self.account.charge(rejected)
    }

    /// The pairs that pass the residual conditions: their columns, their streamed rows and their held rows.
    fn passing(&self, pairs: Pairs, in_step: bool) -> Result<(Batch, Picks, Picks)> {
        let (streamed, held) = (Picks::from(pairs.streamed), Picks::from(pairs.held));
        self.account.work(2 * held.len());
        let own = self.streamed.keep((!in_step).then_some(&streamed));
        let both = side_by_side(self.pairing.held_side, self.held.take(held.clone()), own);
        let passed =
            if held.is_empty() { None } else { self.pairing.residual.select(&both, self.account)? };
        Ok(match passed {
            None => (both, streamed, held),
            Some(passed) => (
                both.take(passed.clone()),
                compose(&streamed, &passed).into(),
                compose(&held, &passed).into(),
            ),
        })
    }
}

impl Pairs {
    /// Pairs the first rows of `rest` with their candidates until a batch is full, and moves `rest` past the rows
    /// that are served: by `round` candidates, or else by all.
    fn take(rest: &mut &mut [Candidates], places: Places, round: Option<u32>) -> Pairs {
        let expected = rest.len().min(BATCH_ROWS);
        let mut pairs = Pairs { streamed: Vec::with_capacity(expected), held: Vec::with_capacity(expected) };
        let mut served = 0;
        for (row, candidates) in rest.iter_mut() {
            let (room, due) =
                (BATCH_ROWS - pairs.held.len(), candidates.len().min(round.unwrap_or(u32::MAX) as usize));
            pairs.add(*row, candidates, places, room.min(due) as u32);
            if due > room {
                break;
            }
            served += 1;
        }
        *rest = &mut std::mem::take(rest)[served..];
        pairs
    }

    /// Pairs a streamed row with up to `most` held rows, which it takes off the front of `candidates`.
    #[inline]
    pub fn add(&mut self, row: u32, candidates: &mut Range<u32>, places: Places, most: u32) {
        let taken = candidates.start..candidates.end.min(candidates.start + most);
        candidates.start = taken.end;
        match places {
            None if taken.len() == 1 => {
                self.held.push(taken.start);
                return self.streamed.push(row);
            }
            Some(rows) => self.held.extend(rows[taken.start as usize..taken.end as usize].iter().copied()),
            None => self.held.extend(taken),
        }
        self.streamed.resize(self.held.len(), row);
    }
}
