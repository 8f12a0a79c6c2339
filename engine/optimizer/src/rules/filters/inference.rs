//! Adding filters that nobody wrote, but that follow from the conditions of a join.

use std::collections::{HashMap, HashSet};

use planlab_plan::{Column, ColumnSet, Comparison, Conjunct, Expr, ExprKind, Join, Op, Plan, Risk, Side};

use crate::rule::{Attempt, Context, Family, Guard, Miss, NO_MATCH, Rule, Stake, fired, on_either_side};
use crate::rules::facts::{known_conditions, supplier};
use crate::rules::wording::{brief, likewise, listed, tables};
use crate::rules::{columns_read, remedies, with_conjuncts};

pub(crate) const INFER_TRANSITIVE_FILTER: Rule = Rule {
    name: "infer_transitive_filter",
    title: "Carry a filter across an equality",
    family: Family::Filters,
    summary: "From a = b and a comparison of a with constants, infers the same comparison of b.",
    conditions: &[
        "the join equates the two columns",
        "the join drops the rows of the other side that have no match",
    ],
    gain: "Both sides are filtered before the join, though the query filtered one.",
    example: "SELECT e.name FROM emp e JOIN dept d ON e.dept_id = d.id WHERE d.id = 1",
    counter_example: "SELECT d.name FROM dept d LEFT JOIN (SELECT * FROM emp WHERE dept_id = 1) e ON e.dept_id = d.id",
    apply: infer_transitive_filter,
};

fn infer_transitive_filter(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Join(join) = node.op() else { return NO_MATCH };
    on_either_side(context.guard(), |side| {
        for (equality, from, to) in equated_columns(join, side, context.guard()) {
            let mut known: HashSet<Expr> = restrictions(join.input(side), to).cloned().collect();
            let (facts, inferred): (Vec<&Expr>, Vec<Expr>) = restrictions(join.input(side.other()), from)
                .map(|fact| (fact, fact.substitute(|_| Some(Expr::column(to)))))
                .filter(|(_, inferred)| known.insert(inferred.clone()))
                .unzip();
            if !inferred.is_empty() {
                let because = format!(
                    "Rows of the {} side have {}, and the join requires {equality}",
                    side.other(),
                    listed(facts)
                );
                return add_filter(node, join, side, inferred, &because, context);
            }
        }
        NO_MATCH
    })
}

/// Each equality of two columns in the join's condition, with its column from the other side and from `side`.
fn equated_columns<'a>(
    join: &'a Join<Plan>,
    side: Side,
    guard: Guard<'a>,
) -> impl Iterator<Item = (&'a Expr, &'a Column, &'a Column)> {
    join.on.iter().filter(move |conjunct| guard.considers(conjunct)).filter_map(move |conjunct| {
        let (Comparison::Equal, ..) = conjunct.expr.as_comparison()? else { return None };
        let (left, right) = join.equated(&conjunct.expr)?;
        let (from, to) = if side == Side::Right { (left, right) } else { (right, left) };
        Some((&conjunct.expr, from.as_column()?, to.as_column()?))
    })
}

/// The comparisons of `column` with constants that every row of `plan` has passed.
fn restrictions<'a>(plan: &'a Plan, column: &'a Column) -> impl Iterator<Item = &'a Expr> {
    known_conditions(plan, &ColumnSet::from_iter([column])).into_iter().filter(move |condition| {
        let compares =
            matches!(condition.kind(), ExprKind::Compare(_) | ExprKind::Between | ExprKind::InList);
        let variables =
            condition.args().iter().filter(|arg| arg.as_literal().is_none() && arg.as_parameter().is_none());
        compares && variables.map(Expr::as_column).eq([Some(column)])
    })
}

pub(crate) const INFER_FILTER_FROM_OR: Rule = Rule {
    name: "infer_filter_from_or",
    title: "Infer a filter from OR",
    family: Family::Filters,
    summary: "From a join condition (a1 AND b1) OR (a2 AND b2), infers the filter a1 OR a2 on one side. The OR stays.",
    conditions: &[
        "every branch of the OR restricts that side",
        "the join drops the rows of that side that have no match",
    ],
    gain: "A side is filtered before the join, although the OR as a whole cannot move.",
    example: "SELECT e.name FROM emp e JOIN dept d ON e.dept_id = d.id\nWHERE (e.sal > 50 AND d.name = 'Eng') OR (e.sal < 50 AND d.name = 'Ops')",
    counter_example: "SELECT e.name FROM emp e JOIN dept d ON e.dept_id = d.id\nWHERE e.sal > 50 OR d.name = 'Ops'",
    apply: infer_filter_from_or,
};

fn infer_filter_from_or(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Join(join) = node.op() else { return NO_MATCH };
    let guard = context.guard();
    let disjunctions = || {
        join.on.iter().filter(|on| *on.expr.kind() == ExprKind::Or && guard.considers(on)).map(|on| &on.expr)
    };
    on_either_side(guard, |side| {
        let input = join.input(side);
        let (mut miss, mut first, mut inferred) = (Miss::NoMatch, None, Vec::new());
        let mut known: HashMap<ColumnSet, HashSet<Expr>> = HashMap::new();
        for disjunction in disjunctions() {
            let new_restriction = guard.attempt(|| {
                let restriction = restriction_by(disjunction, input, guard)?;
                let passed = |read: &ColumnSet| known_conditions(input, read).into_iter().cloned().collect();
                let known = known.entry(restriction.columns().clone()).or_insert_with_key(passed);
                known.insert(restriction.clone()).then_some(restriction).ok_or(Miss::NoMatch)
            });
            match new_restriction {
                Ok(restriction) => {
                    first.get_or_insert(disjunction);
                    inferred.push(restriction);
                }
                Err(why) => miss = miss.or(why),
            }
        }
        let because = format!(
            "Each branch of {} restricts {}{}",
            brief(first.ok_or(miss)?),
            tables(input),
            likewise(inferred.len())
        );
        add_filter(node, join, side, inferred, &because, context)
    })
}

/// What the OR requires of `input` alone. Declines if a branch requires nothing of it.
fn restriction_by(disjunction: &Expr, input: &Plan, guard: Guard) -> Result<Expr, Miss> {
    let is_local = |term: &&Expr| {
        term.columns().is_subset(&input.props().column_set)
            && !term.is_volatile()
            && term.risk() < Risk::BadValue
    };
    let mut local_parts = Vec::new();
    for branch in disjunction.args() {
        let terms: Vec<Expr> = branch.and_terms().iter().filter(is_local).cloned().collect();
        if terms.is_empty() {
            let why = format!("The branch {} says nothing about {} alone.", brief(branch), tables(input));
            guard.refuse(
                Stake::Rows,
                why,
                "Give every branch of the OR a term that reads only that side.",
            )?;
        } else {
            local_parts.push(Expr::and(terms));
        }
    }
    if local_parts.is_empty() { Err(Miss::NoMatch) } else { Ok(Expr::or(local_parts).at(disjunction.span())) }
}

fn add_filter(
    node: &Plan,
    join: &Join<Plan>,
    side: Side,
    inferred: Vec<Expr>,
    because: &str,
    context: &mut Context,
) -> Attempt {
    let input = join.input(side);
    if join.kind.keeps_unmatched(side) {
        let why = format!(
            "{because}, but the {} keeps rows of {} that have no match.",
            join.kind.words(),
            tables(input)
        );
        context.guard().refuse(Stake::Rows, why, remedies::KEEPS_UNMATCHED)?;
    }
    let reason = format!("{because}, so only rows with {} can find a match.", listed(&inferred));
    let conjuncts = inferred.into_iter().map(|condition| context.ids.conjunct(condition)).collect();
    fired(node.with_input(side as usize, filter_at_source(input, conjuncts, context)), reason)
}

/// Puts the filter below the joins that its columns come up through, so that those can infer from it in turn.
fn filter_at_source(plan: &Plan, conjuncts: Vec<Conjunct>, context: &mut Context) -> Plan {
    match (plan.op(), supplier(plan, &columns_read(&conjuncts))) {
        (Op::Join(_), Some((index, input))) => {
            plan.with_input(index, filter_at_source(input, conjuncts, context))
        }
        (Op::Filter(filter), _) => with_conjuncts(plan, [filter.conjuncts.clone(), conjuncts].concat()),
        _ => context.filter(plan.clone(), conjuncts),
    }
}
