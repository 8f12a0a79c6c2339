//! Keeping lists of conditions in their plainest form.

use std::collections::HashSet;

use planlab_plan::{Conjunct, Filter, Op, Plan, Value};

use crate::rule::{Attempt, Context, Family, NO_MATCH, Rule, fired};
use crate::rules::with_conjuncts;
use crate::rules::wording::{brief, conditions_that, listed};

pub(crate) const SPLIT_CONJUNCTION: Rule = Rule {
    name: "split_conjunction",
    title: "Split AND",
    family: Family::Filters,
    summary: "Splits a condition of the form a AND b into two conditions.",
    conditions: &["the outermost operator of the condition is AND"],
    gain: "Each condition can now move by itself, as close to its table as it may.",
    example: "SELECT e.name FROM emp e, dept d\nWHERE e.dept_id = d.id AND d.name = 'Eng'",
    counter_example: "SELECT e.name FROM emp e JOIN dept d ON e.dept_id = d.id\nWHERE e.sal > 50 OR d.name = 'Ops'",
    apply: split_conjunction,
};

fn split_conjunction(node: &Plan, context: &mut Context) -> Attempt {
    let conjuncts = node.op().conjuncts();
    let Some(index) = conjuncts.iter().position(|conjunct| conjunct.expr.and_terms().len() > 1) else {
        return NO_MATCH;
    };
    let whole = &conjuncts[index];
    let terms = whole.expr.and_terms();
    let mut split = conjuncts.to_vec();
    split.splice(
        index..=index,
        terms.iter().map(|term| context.ids.conjunct(term.clone().at(term.span().or(whole.span)))),
    );
    let reason = format!("A row passes the AND exactly when it passes each of its terms: {}.", listed(terms));
    fired(with_conjuncts(node, split), reason)
}

pub(crate) const MERGE_FILTERS: Rule = Rule {
    name: "merge_filters",
    title: "Merge filters",
    family: Family::Filters,
    summary: "Makes one filter of two that stand on each other.",
    conditions: &["nothing stands between the two filters", "the lower one's conditions still run first"],
    gain: "One operator fewer, and the conditions move on together.",
    example: "SELECT name FROM (SELECT * FROM emp WHERE sal > 10) t WHERE dept_id = 1",
    counter_example: "SELECT name FROM (SELECT * FROM emp WHERE sal > 10 ORDER BY id LIMIT 2) t WHERE dept_id = 2",
    apply: merge_filters,
};

fn merge_filters(node: &Plan, _: &mut Context) -> Attempt {
    let Op::Filter(upper) = node.op() else { return NO_MATCH };
    let Op::Filter(lower) = upper.input.op() else { return NO_MATCH };
    let merged =
        Filter { input: lower.input.clone(), conjuncts: [&lower.conjuncts[..], &upper.conjuncts].concat() };
    let reason = format!(
        "A row must pass both filters, and {} checked first as before.",
        conditions_that(&lower.conjuncts, "is", "are")
    );
    fired(upper.input.with_op(merged), reason)
}

pub(crate) const REMOVE_NEEDLESS_CONDITION: Rule = Rule {
    name: "remove_needless_condition",
    title: "Remove a needless condition",
    family: Family::Filters,
    summary: "Removes a condition that is TRUE or that repeats an earlier one, and a filter that has none left.",
    conditions: &["the condition is TRUE, or is repeatable and was checked already"],
    gain: "One test fewer for each row.",
    example: "SELECT name FROM emp WHERE 1 + 1 = 2",
    counter_example: "SELECT name FROM emp WHERE random() < 2 AND random() < 2",
    apply: remove_needless_condition,
};

fn remove_needless_condition(node: &Plan, _: &mut Context) -> Attempt {
    let is_true = |conjunct: &Conjunct| conjunct.expr.as_literal() == Some(&Value::Boolean(true));
    let mut seen = HashSet::new();
    let (kept, needless): (Vec<&Conjunct>, Vec<&Conjunct>) =
        (node.op().conjuncts().iter()).partition(|conjunct| {
            !is_true(conjunct) && (conjunct.expr.is_volatile() || seen.insert(&conjunct.expr))
        });
    let reason = match needless.first() {
        None => return NO_MATCH,
        Some(conjunct) if is_true(conjunct) => "Every row passes the condition TRUE.".to_owned(),
        Some(conjunct) => {
            format!("{} stands twice, and a row that passes it once passes it again.", brief(&conjunct.expr))
        }
    };
    fired(with_conjuncts(node, kept.into_iter().cloned().collect()), reason)
}
