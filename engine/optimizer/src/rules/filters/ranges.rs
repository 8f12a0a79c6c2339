//! Conditions that compare one column with constants, taken together.

use planlab_plan::{Arrange, Column, Comparison, Conjunct, Expr, ExprKind, Plan, Type};

use super::allowed::{Allowed, restricted_column};
use crate::rule::{Attempt, Context, Family, Guard, Miss, NO_MATCH, Rule, fired};
use crate::rules::with_conjuncts;
use crate::rules::wording::{likewise, listed};

/// The conditions of an operator that restrict one column.
struct Group<'a> {
    column: &'a Column,
    places: Vec<usize>,
    conditions: Vec<&'a Expr>,
}

/// The groups that could say less: those of several conditions, or of a BETWEEN.
fn groups<'a>(conjuncts: &'a [Conjunct], guard: Guard) -> Vec<Group<'a>> {
    let may_shrink = |count: usize, first: &Expr| count > 1 || *first.kind() == ExprKind::Between;
    if !conjuncts.first().is_some_and(|first| may_shrink(conjuncts.len(), &first.expr)) {
        return Vec::new();
    }
    let mut members: Vec<(&Column, usize)> = (conjuncts.iter().enumerate())
        .filter_map(|(place, conjunct)| Some((restricted_column(&conjunct.expr)?, place)))
        .collect();
    members.arrange_by_key(|(column, _)| column.id());
    let chunks = members.chunk_by(|a, b| a.0 == b.0);
    chunks
        .filter(|chunk| may_shrink(chunk.len(), &conjuncts[chunk[0].1].expr))
        .filter(|chunk| chunk.iter().any(|(_, place)| guard.considers(&conjuncts[*place])))
        .map(|chunk| Group {
            column: chunk[0].0,
            places: chunk.iter().map(|(_, place)| *place).collect(),
            conditions: chunk.iter().map(|(_, place)| &conjuncts[*place].expr).collect(),
        })
        .collect()
}

pub(crate) const DETECT_CONTRADICTION: Rule = Rule {
    name: "detect_contradiction",
    title: "Detect a contradiction",
    family: Family::Filters,
    summary: "Replaces conditions that no value of a column passes together, such as x > 5 AND x < 3, with FALSE.",
    conditions: &[
        "they compare one column with constants",
        "they are whole conditions, where NULL counts as false",
    ],
    gain: "The input need not be read at all.",
    example: "SELECT name FROM emp WHERE sal > 100 AND sal < 50",
    counter_example: "-- Here the AND is a value, not a filter. Where sal is NULL it gives NULL, so FALSE would be wrong.\nSELECT name, sal > 100 AND sal < 50 FROM emp",
    apply: detect_contradiction,
};

fn detect_contradiction(node: &Plan, context: &mut Context) -> Attempt {
    let conjuncts = node.op().conjuncts();
    let is_impossible = |group: &Group| Allowed::by(&group.conditions).is_nothing();
    let Some(group) = groups(conjuncts, context.guard()).into_iter().find(is_impossible) else {
        return NO_MATCH;
    };
    let reason =
        format!("No value of {}, not even NULL, passes {}.", group.column, listed(&group.conditions));
    fired(with_conjuncts(node, vec![conjuncts[group.places[0]].with_expr(Expr::boolean(false))]), reason)
}

pub(crate) const MERGE_RANGES: Rule = Rule {
    name: "merge_ranges",
    title: "Merge ranges",
    family: Family::Filters,
    summary: "Of several comparisons of one column with constants, keeps only what the others do not imply.",
    conditions: &[
        "they compare one column with constants",
        "what is kept runs as early as the first of them did",
    ],
    gain: "Fewer tests for each row, and a better estimate of how many pass.",
    example: "SELECT name FROM emp WHERE sal > 10 AND sal > 50",
    counter_example: "SELECT name FROM emp WHERE sal > 10 AND sal < 50",
    apply: merge_ranges,
};

fn merge_ranges(node: &Plan, context: &mut Context) -> Attempt {
    let conjuncts = node.op().conjuncts();
    let (mut miss, mut merges) = (Miss::NoMatch, Vec::new());
    for group in groups(conjuncts, context.guard()) {
        let allowed = Allowed::by(&group.conditions);
        if allowed.is_nothing() {
            continue;
        }
        let kept: Vec<Conjunct> = match allowed.listed_values() {
            Some(values) => vec![conjuncts[group.places[0]].with_expr(one_of(group.column, values))],
            None => {
                allowed.deciders().into_iter().map(|member| conjuncts[group.places[member]].clone()).collect()
            }
        };
        if kept.len() < group.places.len() || (kept.len() == 1 && kept[0].expr != *group.conditions[0]) {
            merges.push((group, kept));
        } else if kept.len() > 1 {
            let why = format!("Each condition on {} removes values that the others allow.", group.column);
            miss = Miss::declined(why, "Bound the column twice from the same side, as in x > 10 AND x > 50.");
        }
    }
    let (first, kept) = merges.first().ok_or(miss)?;
    let reason = format!(
        "The values of {} that pass {} are exactly those that pass {}{}.",
        first.column,
        listed(&first.conditions),
        listed(kept.iter().map(|conjunct| &conjunct.expr)),
        likewise(merges.len())
    );
    // A dropped condition may have shielded a later one, so the stronger ones take its place.
    let mut slots: Vec<Vec<Conjunct>> = conjuncts.iter().map(|conjunct| vec![conjunct.clone()]).collect();
    for (group, kept) in merges {
        group.places.iter().for_each(|place| slots[*place].clear());
        slots[group.places[0]] = kept;
    }
    fired(with_conjuncts(node, slots.concat()), reason)
}

fn one_of(column: &Column, values: Vec<&Expr>) -> Expr {
    let kind = if values.len() == 1 { ExprKind::Compare(Comparison::Equal) } else { ExprKind::InList };
    let args = [Expr::column(column)].into_iter().chain(values.into_iter().cloned()).collect();
    Expr::new(kind, args, Type::Boolean)
}
