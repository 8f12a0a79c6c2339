//! Conditions and shared WITH queries.

use std::collections::HashSet;

use planlab_plan::{Column, ColumnSet, Expr, Filter, Op, Plan, Renaming, Risk, With, WithRef};

use super::movement::choose;
use crate::rule::{Attempt, Context, Family, NO_MATCH, Rule, Stake, declined, fired};
use crate::rules::facts::known_conditions;
use crate::rules::wording::{conditions_that, listed};

pub(crate) const PUSH_FILTER_BELOW_WITH: Rule = Rule {
    name: "push_filter_below_with",
    title: "Push filter below WITH",
    family: Family::Filters,
    summary: "Moves a filter into the query that uses a shared WITH query, but never into the shared query itself.",
    conditions: &["the filter goes to the body, whose rows are the rows of the WITH"],
    gain: "The filter can go on down.",
    example: "SELECT * FROM (\n  WITH paid AS (SELECT id, sal FROM emp)\n  SELECT a.id FROM paid a JOIN paid b ON a.sal < b.sal\n) t WHERE id > 1",
    counter_example: "SELECT * FROM (\n  WITH paid AS (SELECT id, sal FROM emp)\n  SELECT a.id FROM paid a JOIN paid b ON a.sal < b.sal\n) t WHERE id > random()",
    apply: push_filter_below_with,
};

fn push_filter_below_with(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Filter(Filter { input: below, conjuncts }) = node.op() else { return NO_MATCH };
    let Op::With(with) = below.op() else { return NO_MATCH };
    let chosen = choose(conjuncts, context.guard(), |condition| Ok(condition.clone()))?;
    let reason = format!(
        "A WITH hands on the rows of its body unchanged, so {} as well be checked there. {} itself stays whole.",
        conditions_that(&chosen.chosen, "can", "can"),
        with.name
    );
    fired(chosen.sink(node, below, 1, context), reason)
}

pub(crate) const INFER_FILTER_FOR_WITH: Rule = Rule {
    name: "infer_filter_for_with",
    title: "Filter a shared WITH query",
    family: Family::Filters,
    summary: "Where every reader of a WITH query filters the same column, gives the query the OR of those filters. The readers keep theirs.",
    conditions: &[
        "every reference has a filter on that column alone",
        "the filters are repeatable and cannot fail",
    ],
    gain: "Rows that no reader wants are never computed or stored, and the filter can go on down.",
    example: "WITH pay AS (SELECT dept_id, sum(sal) AS total FROM emp GROUP BY dept_id)\nSELECT a.total - b.total FROM pay a, pay b WHERE a.dept_id = 1 AND b.dept_id = 2",
    counter_example: "WITH pay AS (SELECT dept_id, sum(sal) AS total FROM emp GROUP BY dept_id)\nSELECT a.total - b.total FROM pay a, pay b WHERE a.dept_id = 1",
    apply: infer_filter_for_with,
};

/// A reference, with the conditions right above it in terms of the WITH query's own columns.
type Reader<'a> = (&'a WithRef, Vec<Expr>);

fn infer_filter_for_with(node: &Plan, context: &mut Context) -> Attempt {
    let Op::With(with) = node.op() else { return NO_MATCH };
    let readers = readers(with);
    let Some((filtered, _)) = readers.iter().find(|(_, conditions)| !conditions.is_empty()) else {
        return NO_MATCH;
    };
    let wanted_by = |readers: &[Reader]| -> Vec<Expr> {
        with.columns.iter().filter_map(|column| wanted_of(column, readers)).collect()
    };
    let mut wanted = wanted_by(&readers);
    if wanted.is_empty() {
        let remedy = "Filter the same column, by itself, at every place that reads the WITH query.";
        let Some((bare, _)) = readers.iter().find(|(_, conditions)| conditions.is_empty()) else {
            return declined(
                format!("No column of {} is filtered by all of its readers.", with.name),
                remedy,
            );
        };
        let why =
            format!("{} filters {}, but {} may need all its rows.", filtered.alias, with.name, bare.alias);
        context.guard().refuse(Stake::Rows, why, remedy)?;
        let filtering: Vec<Reader> =
            readers.iter().filter(|(_, conditions)| !conditions.is_empty()).cloned().collect();
        wanted = wanted_by(&filtering);
    }
    wanted.retain(|condition| !known_conditions(&with.definition, condition.columns()).contains(&condition));
    if wanted.is_empty() {
        return NO_MATCH;
    }
    let reason = format!(
        "Each reader of {} ({}) keeps only rows with {}, so no other row is needed.",
        with.name,
        listed(readers.iter().map(|(reference, _)| &reference.alias)),
        listed(&wanted)
    );
    let conjuncts = wanted.into_iter().map(|condition| context.ids.conjunct(condition)).collect();
    fired(node.with_input(0, context.filter(with.definition.clone(), conjuncts)), reason)
}

fn readers(with: &With<Plan>) -> Vec<Reader<'_>> {
    let mut readers = Vec::new();
    for parent in with.body.nodes() {
        for input in parent.op().inputs() {
            let Op::WithRef(reference) = input.op() else { continue };
            if reference.id != with.id {
                continue;
            }
            let mut sources = Renaming::default();
            reference.columns.iter().for_each(|read| sources.insert(&read.column, read.source.clone()));
            let conjuncts = if matches!(parent.op(), Op::Filter(_)) { parent.op().conjuncts() } else { &[] };
            let is_movable = |condition: &&Expr| {
                condition.columns().is_subset(&input.props().column_set)
                    && !condition.is_volatile()
                    && condition.risk() < Risk::BadValue
            };
            let conditions = conjuncts.iter().map(|conjunct| &conjunct.expr).filter(is_movable);
            readers.push((reference, conditions.map(|condition| sources.expr(condition)).collect()));
        }
    }
    readers
}

/// The OR of what each reader asks of the column alone. One for each column can each move down by itself.
fn wanted_of(column: &Column, readers: &[Reader]) -> Option<Expr> {
    let alone = ColumnSet::from_iter([column]);
    let (mut seen, mut branches) = (HashSet::new(), Vec::new());
    for (_, conditions) in readers {
        let terms: Vec<Expr> =
            conditions.iter().filter(|condition| *condition.columns() == alone).cloned().collect();
        let branch = (!terms.is_empty()).then(|| Expr::and(terms))?;
        if seen.insert(branch.clone()) {
            branches.push(branch);
        }
    }
    Some(Expr::or(branches))
}
