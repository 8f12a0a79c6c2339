//! Three-valued logic, and the expressions that run each part only on the rows that reach it.

use std::borrow::Cow;

use arrow_buffer::{BooleanBuffer, NullBuffer};
use planlab_plan::{Expr, Result, Type};
use planlab_storage::{Data, Vector, VectorBuilder};

use super::Program;
use crate::batch::{Batch, Picks, compose, count_true, counted_true_rows, false_rows, true_rows};
use crate::meter::Account;

/// While at least one row in this many is left, a cheap condition runs on all rows.
const WORTH_PICKING: usize = 16;

/// A one for each row of a boolean vector that is true, and a zero for false and for NULL.
pub(crate) fn truths(vector: &Vector) -> Cow<'_, [i32]> {
    match vector.nulls() {
        None => Cow::Borrowed(slots(vector)),
        Some(nulls) => slots(vector).iter().zip(nulls).map(|(slot, valid)| slot & i32::from(valid)).collect(),
    }
}

fn slots(booleans: &Vector) -> &[i32] {
    match booleans.data() {
        Data::Int32(slots, _) => slots,
        _ => unreachable!("booleans are held in 32 bits"),
    }
}

pub(super) fn not(term: &Vector) -> Vector {
    term.with_data(Data::from_truths(slots(term).iter().map(|slot| slot ^ 1).collect()))
}

pub(super) fn null_test(value: &Vector, wants_null: bool) -> Vector {
    let truths = match value.nulls() {
        None => vec![i32::from(!wants_null); value.len()],
        Some(nulls) => nulls.iter().map(|valid| i32::from(valid != wants_null)).collect(),
    };
    Vector::new(Data::from_truths(truths), None)
}

/// Conditions that must all be true, each tested on the rows that passed those before it.
pub(crate) struct Conditions(Vec<Program>);

impl Conditions {
    pub fn new(conditions: Vec<Program>) -> Conditions {
        Conditions(conditions)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        self.0.iter().map(Program::expr)
    }

    pub fn filter(&self, batch: &Batch, account: Account) -> Result<Batch> {
        Ok(batch.keep(self.select(batch, account)?.as_ref()))
    }

    /// The rows that pass, or None if all do.
    pub fn select(&self, batch: &Batch, account: Account) -> Result<Option<Picks>> {
        let mut picks: Option<Picks> = None;
        let mut waiting = self.0.iter().peekable();
        while let Some(first) = waiting.next() {
            let reached = batch.keep(picks.as_ref());
            let verdicts = first.eval(&reached, account)?;
            let mut passed = truths(&verdicts);
            let mut count = count_true(&passed);
            while let Some(next) =
                waiting.next_if(|next| next.is_cheap() && count * WORTH_PICKING > reached.rows())
            {
                count = and_into(passed.to_mut(), &truths(&next.eval(&reached, account)?));
            }
            if count == 0 {
                return Ok(Some(Picks::default()));
            }
            if count < reached.rows() {
                let rows = counted_true_rows(&passed, count);
                picks = Some(picks.map(|picks| compose(&picks, &rows)).unwrap_or(rows).into());
            }
        }
        Ok(picks)
    }
}

/// Gives how many are still true.
fn and_into(truths: &mut [i32], others: &[i32]) -> usize {
    let and = |(truth, other): (&mut i32, &i32)| {
        *truth &= other;
        *truth
    };
    truths.iter_mut().zip(others).map(and).sum::<i32>() as usize
}

/// An OR so far if `decisive` is true, and an AND if it is false.
struct Verdicts {
    decisive: bool,
    /// One where some term was decisive.
    decided: Vec<i32>,
    /// Where some term was NULL. Empty if none was.
    unknown: Vec<bool>,
}

impl Verdicts {
    fn new(decisive: bool, rows: usize) -> Verdicts {
        Verdicts { decisive, decided: vec![0; rows], unknown: Vec::new() }
    }

    /// `term` has a value for each of `rows`, or for all rows.
    fn add(&mut self, term: &Vector, rows: Option<&[u32]>) {
        let flip = i32::from(!self.decisive);
        // A NULL must decide nothing, whichever way the slots are read.
        let slots = match term.nulls() {
            None => Cow::Borrowed(slots(term)),
            Some(nulls) => {
                slots(term).iter().zip(nulls).map(|(&slot, valid)| if valid { slot } else { flip }).collect()
            }
        };
        let decides = slots.iter().map(|slot| slot ^ flip);
        match rows {
            None => self.decided.iter_mut().zip(decides).for_each(|(decided, now)| *decided |= now),
            Some(rows) => rows.iter().zip(decides).for_each(|(&row, now)| self.decided[row as usize] = now),
        }
        if let Some(nulls) = term.nulls() {
            self.unknown.resize(self.decided.len(), false);
            for at in (!nulls.inner()).set_indices() {
                self.unknown[rows.map_or(at, |rows| rows[at] as usize)] = true;
            }
        }
    }

    fn finish(mut self) -> Vector {
        let known = |row: usize| self.decided[row] == 1 || !self.unknown[row];
        let nulls =
            (!self.unknown.is_empty()).then(|| BooleanBuffer::collect_bool(self.decided.len(), known));
        if !self.decisive {
            self.decided.iter_mut().for_each(|decided| *decided ^= 1);
        }
        Vector::new(Data::from_truths(self.decided), nulls.map(NullBuffer::new))
    }
}

/// The OR or the AND of terms that are each evaluated on all rows.
pub(super) fn combine(
    decisive: bool,
    terms: impl Iterator<Item = Result<Vector>>,
    rows: usize,
) -> Result<Vector> {
    let mut verdicts = Verdicts::new(decisive, rows);
    for term in terms {
        verdicts.add(&term?, None);
    }
    Ok(verdicts.finish())
}

pub(super) fn connective(
    decisive: bool,
    terms: &[Program],
    batch: &Batch,
    account: Account,
) -> Result<Vector> {
    let mut verdicts = Verdicts::new(decisive, batch.rows());
    for term in terms {
        if term.is_cheap() || count_true(&verdicts.decided) == 0 {
            verdicts.add(&term.eval(batch, account)?, None);
            continue;
        }
        let open = Picks::from(false_rows(&verdicts.decided));
        if open.is_empty() {
            break;
        }
        verdicts.add(&term.eval(&batch.take(open.clone()), account)?, Some(&open));
    }
    Ok(verdicts.finish())
}

/// Results that come for a few rows at a time.
struct Branches {
    results: VectorBuilder,
    count: u32,
    /// For each row, which of the results is its own.
    places: Vec<u32>,
    /// The rows without a result yet, and their numbers.
    open: Batch,
    open_rows: Vec<u32>,
}

impl Branches {
    fn new(ty: Type, batch: &Batch) -> Branches {
        let (places, open_rows) = (vec![0; batch.rows()], (0..batch.rows() as u32).collect());
        Branches { results: VectorBuilder::new(ty), count: 0, places, open: batch.clone(), open_rows }
    }

    /// Settles the open rows where `taken` has a one. `results` gives the values for such rows.
    fn settle(
        &mut self,
        taken: &[i32],
        results: impl FnOnce(&Batch, Vec<u32>) -> Result<Vector>,
    ) -> Result<()> {
        let rows = true_rows(taken);
        if rows.is_empty() {
            return Ok(());
        }
        for &row in &rows {
            self.places[self.open_rows[row as usize] as usize] = self.count;
            self.count += 1;
        }
        self.results.append(&results(&self.open, rows)?);
        let left = false_rows(taken);
        self.open_rows = compose(&self.open_rows, &left);
        self.open = self.open.take(left);
        Ok(())
    }

    fn finish(mut self, otherwise: &Program, account: Account) -> Result<Vector> {
        if self.count == 0 {
            return otherwise.eval(&self.open, account);
        }
        self.settle(&vec![1; self.open.rows()], |open, _| otherwise.eval(open, account))?;
        Ok(self.results.finish().take(&self.places))
    }
}

pub(super) fn case(args: &[Program], ty: Type, batch: &Batch, account: Account) -> Result<Vector> {
    let mut branches = Branches::new(ty, batch);
    for [condition, result] in args.as_chunks().0 {
        if branches.open.rows() > 0 {
            let taken = condition.eval(&branches.open, account)?;
            branches.settle(&truths(&taken), |open, rows| result.eval(&open.take(rows), account))?;
        }
    }
    branches.finish(&args[args.len() - 1], account)
}

pub(super) fn coalesce(args: &[Program], ty: Type, batch: &Batch, account: Account) -> Result<Vector> {
    let mut branches = Branches::new(ty, batch);
    for arg in &args[..args.len() - 1] {
        if branches.open.rows() > 0 {
            let values = arg.eval(&branches.open, account)?;
            if values.nulls().is_none() && branches.count == 0 {
                return Ok(values);
            }
            branches.settle(&truths(&null_test(&values, false)), |_, rows| Ok(values.take(&rows)))?;
        }
    }
    branches.finish(&args[args.len() - 1], account)
}
