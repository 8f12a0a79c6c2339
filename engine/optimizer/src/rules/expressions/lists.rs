//! IN with a list of values.

use std::collections::{HashMap, HashSet};

use planlab_plan::{Column, Comparison, Contents, Expr, ExprKind};

use super::{Rewritten, rewrite_parts};
use crate::rule::{Family, Guard, Miss, Rule, Stake, declined};
use crate::rules::remedies;
use crate::rules::wording::brief;

pub(crate) const OR_TO_IN_LIST: Rule = Rule {
    name: "or_to_in_list",
    title: "Turn OR into IN",
    family: Family::Expressions,
    summary: "Turns x = 1 OR x = 2 into x IN (1, 2).",
    conditions: &["several branches equate the same column with constants"],
    gain: "One look-up in a set instead of a comparison for each branch.",
    example: "SELECT name FROM emp WHERE id = 1 OR id = 3 OR id = 4",
    counter_example: "SELECT name FROM emp WHERE id = 1 OR dept_id = 2",
    apply: |node, context| {
        rewrite_parts(
            node,
            context.guard(),
            Contents::CONNECTIVE,
            "IN is defined as this very OR.",
            gather_lists,
        )
    },
};

/// The column of `x = 1` or `x IN (1, 2)`.
fn listed_column(branch: &Expr) -> Option<&Column> {
    let (ExprKind::InList | ExprKind::Compare(Comparison::Equal), [value, list @ ..]) =
        (branch.kind(), branch.args())
    else {
        return None;
    };
    value.as_column().filter(|_| list.iter().all(|item| item.as_literal().is_some()))
}

/// Each list takes the place of its first branch. It cannot fail, so it may run early.
fn gather_lists(part: &Expr) -> Rewritten {
    if *part.kind() != ExprKind::Or {
        return Err(Miss::NoMatch);
    }
    let mut places = HashMap::new();
    let mut groups: Vec<Vec<&Expr>> = Vec::new();
    for branch in part.args() {
        let next = groups.len();
        match listed_column(branch).map_or(next, |column| *places.entry(column).or_insert(next)) {
            place if place < next => groups[place].push(branch),
            _ => groups.push(vec![branch]),
        }
    }
    if groups.len() == part.args().len() {
        return match places.len() == groups.len() {
            true => {
                let why = format!("Each branch of {} tests a different column.", brief(part));
                declined(why, "Compare the same column with a constant in two or more branches.")
            }
            false => Err(Miss::NoMatch),
        };
    }
    let merge = |group: Vec<&Expr>| match group[..] {
        [only] => only.clone(),
        _ => {
            let items = group.iter().flat_map(|branch| &branch.args()[1..]);
            let args = group[0].args()[..1].iter().chain(items).cloned().collect();
            Expr::new(ExprKind::InList, args, part.ty()).at(part.span())
        }
    };
    Ok(Expr::or(groups.into_iter().map(merge).collect()))
}

pub(crate) const SIMPLIFY_IN_LIST: Rule = Rule {
    name: "simplify_in_list",
    title: "Shorten an IN list",
    family: Family::Expressions,
    summary: "Drops the repeats from an IN list, and turns a list of one into an equality.",
    conditions: &["the repeated item gives the same value each time"],
    gain: "A shorter list. An equality also tells other rules the column's value.",
    example: "SELECT name FROM emp WHERE dept_id IN (1, 1)",
    counter_example: "SELECT name FROM emp WHERE id IN (random(), random())",
    apply: |node, context| {
        rewrite_parts(
            node,
            context.guard(),
            Contents::IN_LIST,
            "IN is an OR of equalities, and each of them counts once.",
            |part| shorten_list(part, context.guard()),
        )
    },
};

fn shorten_list(part: &Expr, guard: Guard) -> Rewritten {
    let (ExprKind::InList, [value, list @ ..]) = (part.kind(), part.args()) else {
        return Err(Miss::NoMatch);
    };
    let mut seen = HashSet::with_capacity(list.len());
    let kept: Vec<&Expr> = list.iter().filter(|item| seen.insert(*item) || item.is_volatile()).collect();
    match kept[..] {
        [only] => Ok(Expr::comparison(Comparison::Equal, value.clone(), only.clone())),
        _ if seen.len() == list.len() => Err(Miss::NoMatch),
        _ if kept.len() == list.len() => {
            let why = format!("The repeats in {} give another value each time.", brief(part));
            guard.refuse(Stake::Rows, why, remedies::VOLATILE)?;
            seen.clear();
            let once = list.iter().filter(|item| seen.insert(*item));
            Ok(part.with_args([value].into_iter().chain(once).cloned().collect()))
        }
        _ => Ok(part.with_args([value].into_iter().chain(kept).cloned().collect())),
    }
}
