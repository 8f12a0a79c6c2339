//! The properties of a join, from those of its sides.

use super::rows::told_apart_by;
use super::{HasProps, Props};
use crate::{ColumnSet, Comparison, Join, JoinKind, Side};

/// Keeps the keys of a join of many tables from multiplying.
const MAX_KEYS: usize = 6;

impl<C: HasProps> Join<C> {
    /// Whether a row of the other side can match no more than one row of `side`.
    pub fn matches_at_most_one(&self, side: Side) -> bool {
        let props = self.input(side).props();
        if props.keys.is_empty() && props.nullable_keys.is_empty() {
            return props.has_at_most_one_row();
        }
        // The columns that one row of the other side leaves a single value for, and those where it is not NULL.
        let (mut pinned, mut present) = (ColumnSet::new(), ColumnSet::new());
        for term in self.on.iter().flat_map(|conjunct| conjunct.expr.and_terms()) {
            let Some((comparison @ (Comparison::Equal | Comparison::NotDistinct), a, b)) =
                term.as_comparison()
            else {
                continue;
            };
            for (own, value) in [(a, b), (b, a)] {
                if !value.is_volatile() && !value.columns().intersects(&props.column_set) {
                    pinned.extend(told_apart_by(own));
                    present.extend(told_apart_by(own).filter(|_| comparison == Comparison::Equal));
                }
            }
        }
        props.is_unique_on(&pinned) || props.is_unique_without_nulls(&present)
    }
}

/// `always_runs` is false under a guard, where the right side may count as empty.
pub(super) fn of_join<C: HasProps>(join: &Join<C>, dependent: bool, always_runs: bool) -> Props {
    if join.kind.outputs_right() {
        return of_pairs(join, dependent, always_runs);
    }
    let mut props = join.left.props().clone();
    if let JoinKind::Mark { column, test } = &join.kind {
        let not_null = props.not_null.union(&join.right.props().not_null);
        props.add_column(column.clone(), test.as_ref().is_none_or(|test| test.is_never_null(&not_null)));
        return props;
    }
    if join.kind == JoinKind::Semi {
        props.reject_nulls(&join.on);
    }
    Props { min_rows: 0, ..props }
}

fn of_pairs<C: HasProps>(join: &Join<C>, dependent: bool, always_runs: bool) -> Props {
    let (left, right) = (join.left.props(), join.right.props());
    let mut props = Props::with_columns(left.columns.iter().chain(&right.columns).cloned());
    (props.min_rows, props.max_rows) = row_bounds(join, always_runs);
    for (side, input) in [(Side::Left, left), (Side::Right, right)] {
        let is_padded = join.kind.pads(side);
        if !is_padded {
            props.not_null.insert_all(&input.not_null);
            props.equivalences.extend(input.equivalences.iter().cloned());
        }
        let appears_once = match side {
            Side::Left => join.kind == JoinKind::Single || join.matches_at_most_one(Side::Right),
            Side::Right => !dependent && join.matches_at_most_one(Side::Left),
        };
        if !appears_once {
            continue;
        }
        props.nullable_keys.extend(input.nullable_keys.iter().cloned());
        if is_padded {
            props.nullable_keys.extend(input.keys.iter().filter(|key| !key.is_empty()).cloned());
        } else {
            props.keys.extend(input.keys.iter().cloned());
            props.max_rows = props.max_rows.into_iter().chain(input.max_rows).min();
        }
    }
    if props.keys.is_empty() && join.kind != JoinKind::Full {
        props.keys.extend(left.keys.iter().flat_map(|a| right.keys.iter().map(|b| a.union(b))));
    }
    props.keys.truncate(MAX_KEYS);
    props.nullable_keys.truncate(MAX_KEYS);
    if join.kind == JoinKind::Inner { props.filtered(&join.on) } else { props }
}

fn row_bounds<C: HasProps>(join: &Join<C>, always_runs: bool) -> (u64, Option<u64>) {
    let (left, right) = (join.left.props(), join.right.props());
    let times = |a: Option<u64>, b: Option<u64>| a?.checked_mul(b?);
    let at_least_one = |rows: Option<u64>| rows.map(|rows| rows.max(1));
    match join.kind {
        JoinKind::Single => (left.min_rows, left.max_rows),
        JoinKind::Left => (left.min_rows, times(left.max_rows, at_least_one(right.max_rows))),
        JoinKind::Right => (right.min_rows, times(at_least_one(left.max_rows), right.max_rows)),
        JoinKind::Full => (left.min_rows.max(right.min_rows), None),
        _ if always_runs => {
            (left.min_rows.saturating_mul(right.min_rows), times(left.max_rows, right.max_rows))
        }
        _ => (0, times(left.max_rows, right.max_rows)),
    }
}
