//! What each kind of join makes of rows once it is known whether they have a match.

use arrow_buffer::{BooleanBuffer, NullBuffer};
use planlab_plan::{Column, Error, JoinKind, Result, Side, Type, Value};
use planlab_storage::{Data, Vector};

use crate::batch::{Batch, count_true, true_rows};
use crate::expr::truths;
use crate::meter::Account;

/// The best that a row has met so far.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mark {
    Unmatched,
    /// The comparison of an IN subquery was NULL.
    Unknown,
    Matched,
}

impl Mark {
    pub fn raise(&mut self, earned: Mark) {
        *self = earned.max(*self);
    }

    /// What a row of a boolean vector says.
    pub fn of_test(outcomes: &Vector, row: usize) -> Mark {
        match outcomes.integer(row) {
            _ if outcomes.is_null(row) => Mark::Unknown,
            0 => Mark::Unmatched,
            _ => Mark::Matched,
        }
    }

    /// The best that any row of a boolean vector says.
    pub fn best_of(outcomes: &Vector) -> Mark {
        match (count_true(&truths(outcomes)), outcomes.nulls()) {
            (0, None) => Mark::Unmatched,
            (0, Some(_)) => Mark::Unknown,
            _ => Mark::Matched,
        }
    }
}

pub(super) struct Shape {
    pub kind: JoinKind,
    left: Vec<Type>,
    right: Vec<Type>,
}

impl Shape {
    /// Also gives the columns that the join emits.
    pub fn new(kind: &JoinKind, left: &[Column], right: &[Column]) -> (Shape, Vec<Column>) {
        let added = match kind {
            JoinKind::Mark { column, .. } => std::slice::from_ref(column),
            JoinKind::Semi | JoinKind::Anti => &[],
            _ => right,
        };
        let types = |columns: &[Column]| columns.iter().map(Column::ty).collect();
        (Shape { kind: kind.clone(), left: types(left), right: types(right) }, [left, added].concat())
    }

    /// Whether it matters which rows of this side have a match.
    pub fn marks(&self, side: Side) -> bool {
        self.kind.keeps_unmatched(side) || (side == Side::Left && self.kind == JoinKind::Semi)
    }

    /// Notes that a row is in a pair that is emitted.
    #[inline]
    pub fn note_pair(&self, mark: &mut Mark, account: Account) -> Result<()> {
        if std::mem::replace(mark, Mark::Matched) == Mark::Matched && matches!(self.kind, JoinKind::Single) {
            let message = "a subquery that is used as a value returned more than one row";
            return Err(Error::runtime(message).at(account.plan.span()));
        }
        Ok(())
    }

    /// What is emitted for these rows of `side`, apart from their pairs, once their marks are final.
    pub fn settle(&self, side: Side, rows: Batch, marks: &[Mark]) -> Batch {
        let marked = |wanted: Mark| marks.iter().map(|mark| i32::from(*mark == wanted)).collect::<Vec<_>>();
        let those = |wanted: Mark| rows.take(true_rows(&marked(wanted)));
        match (&self.kind, side) {
            (JoinKind::Semi, _) => those(Mark::Matched),
            (JoinKind::Anti, _) => those(Mark::Unmatched),
            (JoinKind::Mark { .. }, _) => {
                let known = BooleanBuffer::collect_bool(marks.len(), |row| marks[row] != Mark::Unknown);
                let column =
                    Vector::new(Data::from_truths(marked(Mark::Matched)), Some(NullBuffer::new(known)));
                rows.beside(Batch::new([column], marks.len()))
            }
            (_, side) => {
                let unmatched = those(Mark::Unmatched);
                let types = if side == Side::Left { &self.right } else { &self.left };
                let nulls = types.iter().map(|ty| Vector::repeat(&Value::Null, *ty, unmatched.rows()));
                let nulls = Batch::new(nulls, unmatched.rows());
                side_by_side(side, unmatched, nulls)
            }
        }
    }
}

/// The left columns and then the right, where `own` is of `side`.
pub(super) fn side_by_side(side: Side, own: Batch, other: Batch) -> Batch {
    if side == Side::Left { own.beside(other) } else { other.beside(own) }
}
