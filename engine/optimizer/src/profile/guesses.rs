//! Calcite's guesses, which look at a condition's form and never at the data. Drill inherits most of them.

use planlab_plan::{Comparison, Conjunct, Expr, ExprKind, Join, JoinKind, Op, Plan, SetKind, Value};

use crate::formula::{Sheet, Term};

pub(super) fn share(conditions: &[&Expr]) -> f64 {
    conditions.iter().flat_map(|condition| condition.and_terms()).map(guess).product()
}

fn guess(condition: &Expr) -> f64 {
    match condition.kind() {
        ExprKind::Compare(Comparison::Equal) => 0.15,
        ExprKind::Compare(comparison) if !comparison.is_null_safe() => 0.5,
        ExprKind::IsNotNull => 0.9,
        ExprKind::Literal(Value::Boolean(true)) => 1.0,
        _ => 0.25,
    }
}

/// The product of the conditions' guesses, under the name `s`.
pub(super) fn selectivity<'a>(conjuncts: impl IntoIterator<Item = &'a Conjunct>, sheet: &mut Sheet) -> Term {
    let terms = conjuncts.into_iter().flat_map(|conjunct| conjunct.expr.and_terms());
    let guesses = terms.map(|term| sheet.term(format_args!("guess({term})"), guess(term)));
    let product = guesses.reduce(|product, guess| product * guess);
    sheet.line("s", product.unwrap_or(1.0.into()))
}

pub(super) fn at_least_one(rows: Term) -> Term {
    if rows.value < 1.0 { rows.max(1.0) } else { rows }
}

pub(super) fn join_rows(join: &Join<Plan>, inputs: &[f64], sheet: &mut Sheet) -> Term {
    let (left, right) = (sheet.term("L", inputs[0]), sheet.term("R", inputs[1]));
    if matches!(join.kind, JoinKind::Single | JoinKind::Mark { .. }) {
        return left;
    }
    let s = selectivity(&join.on, sheet);
    let unmatched = |side: &Term| side.clone() * (1.0 - s.clone());
    let pairs = left.clone() * right.clone() * s.clone();
    match join.kind {
        JoinKind::Left => pairs + unmatched(&left),
        JoinKind::Right => pairs + unmatched(&right),
        JoinKind::Full => pairs + unmatched(&left) + unmatched(&right),
        JoinKind::Semi => left * s,
        JoinKind::Anti => unmatched(&left),
        _ => pairs,
    }
}

/// The operators on which both systems agree.
pub(super) fn rows(plan: &Plan, inputs: &[f64], sheet: &mut Sheet) -> Option<Term> {
    let input = |index: usize| sheet.term("input", inputs[index]);
    Some(match plan.op() {
        Op::Filter(filter) => input(0) * selectivity(&filter.conjuncts, sheet),
        Op::Aggregate(aggregate) if aggregate.keys.is_empty() => 1.0.into(),
        Op::Aggregate(_) => input(0) / 10.0,
        Op::GroupingSets(grouping) => input(0) / 10.0 * sheet.term("sets", grouping.sets.len() as f64),
        Op::Union(union) => {
            let sum = (0..inputs.len()).map(input).reduce(|sum, rows| sum + rows)?;
            if union.all { sum } else { sum * 0.5 }
        }
        Op::SetOperation(set) => {
            let (left, right) = (sheet.term("L", inputs[0]), sheet.term("R", inputs[1]));
            match set.kind {
                SetKind::Intersect => left.min(right) * 0.25,
                SetKind::Except => left - 0.5 * right,
            }
        }
        Op::Limit(limit) => {
            let rest = match limit.offset {
                0 => input(0),
                offset => input(0) - sheet.term("offset", offset as f64),
            };
            match limit.fetch {
                Some(fetch) => rest.min(sheet.term("fetch", fetch as f64)),
                None => rest,
            }
        }
        Op::Project(_) | Op::Window(_) | Op::Sort(_) | Op::Exchange(_) | Op::Output(_) => input(0),
        Op::With(_) => input(1),
        _ => return None,
    })
}
