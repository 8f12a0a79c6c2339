//! What a join's condition says of NULLs, and conditions that every pair passes or that a filter could check.

use planlab_plan::{ColumnSet, Expr, Join, JoinKind, Op, Plan};

use super::elimination::one_sided_outer_join;
use crate::rule::{Attempt, Context, Family, Miss, NO_MATCH, Rule, Stake, fired, on_either_side};
use crate::rules::wording::{conditions_that, listed, tables};
use crate::rules::{columns_read, remedies, with_conjuncts};

pub(crate) const INFER_NOT_NULL_FROM_JOIN: Rule = Rule {
    name: "infer_not_null_from_join",
    title: "Infer IS NOT NULL from a join",
    family: Family::Joins,
    summary: "Filters out, before a join, the rows whose NULLs keep them from matching.",
    conditions: &[
        "the join's condition cannot be true when the column is NULL",
        "the join drops the rows of that side that have no match",
    ],
    gain: "Fewer rows enter the join, which pays if the column is often NULL.",
    example: "SET rules.infer_not_null_from_join = on;\nSELECT e.name, d.name FROM emp e JOIN dept d ON e.dept_id = d.id",
    counter_example: "SET rules.infer_not_null_from_join = on;\nSELECT e.name, d.name FROM emp e JOIN dept d ON coalesce(e.dept_id, 3) = d.id",
    apply: infer_not_null_from_join,
};

fn infer_not_null_from_join(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Join(join) = node.op() else { return NO_MATCH };
    on_either_side(context.guard(), |side| {
        let input = join.input(side);
        let conditions = || join.on.iter().filter(|conjunct| context.guard().considers(conjunct));
        let nullable = columns_read(conditions()).difference(&input.props().not_null);
        let (mut rejected, accepted): (Vec<_>, Vec<_>) =
            input.props().columns_in(&nullable).partition(|column| {
                conditions().any(|conjunct| conjunct.expr.rejects_nulls(&ColumnSet::from_iter([*column])))
            });
        if rejected.is_empty() {
            let column = *accepted.first().ok_or(Miss::NoMatch)?;
            let why = format!("The join's condition may be true although {column} is NULL.");
            context.guard().refuse(
                Stake::Rows,
                why,
                "Compare the column itself with = or <, without COALESCE or IS NULL.",
            )?;
            rejected.push(column);
        }
        let (kind, columns) = (join.kind.words(), listed(&rejected));
        if join.kind.keeps_unmatched(side) {
            let why = format!("A row with a NULL in {columns} has no match, but the {kind} keeps such rows.");
            context.guard().refuse(Stake::Rows, why, remedies::KEEPS_UNMATCHED)?;
        }
        let tests =
            rejected.iter().map(|column| context.ids.conjunct(Expr::not_null_test(Expr::column(column))));
        let tests = tests.collect();
        let reason = format!("A row with a NULL in {columns} has no match, and the {kind} drops such rows.");
        fired(node.with_input(side as usize, context.filter(input.clone(), tests)), reason)
    })
}

pub(crate) const EXTRACT_JOIN_FILTER: Rule = Rule {
    name: "extract_join_filter",
    title: "Turn a join into a filtered product",
    family: Family::Joins,
    summary: "Writes an inner join as its definition: a product, and a filter above it. It undoes filter_into_join.",
    conditions: &["the join is inner"],
    gain: "None in speed. It shows what a join means, and what its hash table saves.",
    example: "SET rules.extract_join_filter = on;\nSELECT e.name, d.name FROM emp e JOIN dept d ON e.dept_id = d.id",
    counter_example: "SET rules.extract_join_filter = on;\nSELECT e.name, d.name FROM emp e LEFT JOIN dept d ON e.dept_id = d.id",
    apply: extract_join_filter,
};

fn extract_join_filter(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Join(join) = node.op() else { return NO_MATCH };
    if join.on.is_empty() {
        return NO_MATCH;
    }
    if join.kind != JoinKind::Inner {
        let why = format!(
            "{} which rows match, and the {} does more than keep the matching pairs.",
            conditions_that(&join.on, "decides", "decide"),
            join.kind.words()
        );
        context.guard().refuse(Stake::Rows, why, remedies::INNER_JOIN)?;
    }
    let reason = format!(
        "An inner join is defined as the product of its sides, filtered by {}.",
        listed(join.on.iter().map(|conjunct| &conjunct.expr))
    );
    fired(context.filter(with_conjuncts(node, Vec::new()), join.on.clone()), reason)
}

pub(crate) const OUTER_JOIN_TO_PRODUCT: Rule = Rule {
    name: "outer_join_to_product",
    title: "Turn an outer join ON TRUE into a product",
    family: Family::Joins,
    summary: "Turns an outer join without a condition into a product, if the side that it would pad has a row.",
    conditions: &["the join has no condition", "the padded side is never empty"],
    gain: "Filters can move to both sides, and the join can be reordered.",
    example: "SELECT e.name, t.most FROM emp e LEFT JOIN (SELECT max(amt) AS most FROM bonus) t ON TRUE",
    counter_example: "SELECT e.name, b.amt FROM emp e LEFT JOIN (SELECT amt FROM bonus WHERE amt > 99) b ON TRUE",
    apply: outer_join_to_product,
};

fn outer_join_to_product(node: &Plan, context: &mut Context) -> Attempt {
    let (join, side) =
        one_sided_outer_join(node).filter(|(join, _)| join.on.is_empty()).ok_or(Miss::NoMatch)?;
    let padded = tables(join.input(side));
    if join.input(side).props().min_rows == 0 {
        let why = format!("The side with {padded} may be empty, and then each row is padded.");
        context.guard().refuse(
            Stake::Rows,
            why,
            "Join to something that always has a row, such as an aggregate without GROUP BY.",
        )?;
    }
    let reason =
        format!("Every pair matches, and the side with {padded} always has a row, so nothing is padded.");
    fired(node.with_op(Join { kind: JoinKind::Inner, ..join.clone() }), reason)
}
