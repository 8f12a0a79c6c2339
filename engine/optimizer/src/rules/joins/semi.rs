//! Between semi or anti joins and the joins that keep both sides' columns.

use planlab_plan::{
    Aggregate, ColumnSet, Expr, ExprKind, Join, JoinKind, NamedExpr, Op, Plan, Project, Side,
};

use super::elimination::one_sided_outer_join;
use super::graph::as_inner_join;
use crate::rule::{Attempt, Context, Family, Guard, Miss, NO_MATCH, Rule, Stake, fired, on_either_side};
use crate::rules::lineage::equal_means_same;
use crate::rules::rebuild::{as_nulls, check_repeatable, define, release};
use crate::rules::wording::{brief, listed, tables};
use crate::rules::{remedies, with_conjuncts};

pub(crate) const SEMI_JOIN_TO_INNER: Rule = Rule {
    name: "semi_join_to_inner",
    title: "Turn semi join into inner",
    family: Family::Joins,
    summary: "Turns a semi join into an inner join when no row can have two matches.",
    conditions: &["the condition equates a key of the right side"],
    gain: "An inner join can be reordered with its neighbours.",
    example: "SELECT name FROM emp WHERE dept_id IN (SELECT id FROM dept WHERE quota > 1)",
    counter_example: "SELECT name FROM dept WHERE id IN (SELECT dept_id FROM emp)",
    apply: semi_join_to_inner,
};

fn semi_join_to_inner(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Join(join @ Join { kind: JoinKind::Semi, .. }) = node.op() else { return NO_MATCH };
    let (left, right) = (tables(&join.left), tables(&join.right));
    if !join.matches_at_most_one(Side::Right) {
        let why = format!(
            "No key shows that {right} has at most one match, and an inner join would repeat a row of {left} for each."
        );
        context.guard().refuse(Stake::Rows, why, remedies::AT_MOST_ONE_MATCH)?;
    }
    let reason = format!("A row of {left} has at most one match in {right}, so an inner join repeats none.");
    fired(node.with_op(Join { kind: JoinKind::Inner, ..join.clone() }), reason)
}

/// The semi join of one side of `join` with `other`, on the same condition.
pub(super) fn semi_join_keeping(join: &Join<Plan>, kept: Side, other: Plan) -> Join<Plan> {
    Join::new(JoinKind::Semi, join.input(kept).clone(), other, join.on.clone())
}

/// The keys of a DISTINCT, and its rows before the repeats are dropped.
fn without_distinct(plan: &Plan) -> Option<(&[NamedExpr], Plan)> {
    match plan.op() {
        Op::Aggregate(Aggregate { input, keys, calls }) if calls.is_empty() && !keys.is_empty() => {
            let computed = || plan.with_op(Project { input: input.clone(), items: keys.clone() });
            Some((keys, if keys.iter().all(NamedExpr::is_pass_through) { input.clone() } else { computed() }))
        }
        _ => None,
    }
}

pub(crate) const DISTINCT_JOIN_TO_SEMI: Rule = Rule {
    name: "distinct_join_to_semi",
    title: "Turn a join with DISTINCT into a semi join",
    family: Family::Joins,
    summary: "Turns an inner join into a semi join if one side is a DISTINCT whose columns nothing else reads.",
    conditions: &["nothing above reads that side", "the condition equates every column of the DISTINCT"],
    gain: "One hash table instead of two.",
    example: "SELECT d.name FROM dept d JOIN (SELECT DISTINCT dept_id FROM emp) e ON e.dept_id = d.id",
    counter_example: "SELECT e.name FROM emp e JOIN (SELECT DISTINCT emp_id, amt FROM bonus) b ON b.emp_id = e.id",
    apply: distinct_join_to_semi,
};

fn distinct_join_to_semi(node: &Plan, context: &mut Context) -> Attempt {
    let join = as_inner_join(node).ok_or(Miss::NoMatch)?;
    on_either_side(context.guard(), |kept| {
        let unused = join.input(kept.other());
        if context.needed.intersects(&unused.props().column_set) {
            return NO_MATCH;
        }
        let (keys, repeated) = without_distinct(unused).ok_or(Miss::NoMatch)?;
        let keys = listed(keys.iter().map(|key| &key.column));
        if !join.matches_at_most_one(kept.other()) {
            let why =
                format!("The condition does not equate all of {keys}, so a row can have several matches.");
            context.guard().refuse(
                Stake::Rows,
                why,
                "Equate every column of the DISTINCT, or select fewer columns in it.",
            )?;
        }
        check_equalities_only(join, context.guard())?;
        let reason = format!(
            "The DISTINCT on {keys} leaves each row of {} at most one match, of which nothing is read. A semi join does that by itself.",
            tables(join.input(kept))
        );
        fired(node.with_op(semi_join_keeping(join, kept, repeated)), reason)
    })
}

fn check_equalities_only(join: &Join<Plan>, guard: Guard) -> Result<(), Miss> {
    check_repeatable(join.kind.test(), guard)?;
    join.on.iter().find(|conjunct| join.equated(&conjunct.expr).is_none()).map_or(Ok(()), |other| {
        let why =
            format!("Without the DISTINCT, {} would be tested again for each repeat.", brief(&other.expr));
        let mut parts = join.on.iter().flat_map(|conjunct| conjunct.expr.parts());
        let repeats_can_differ = parts.any(|part| part.is_volatile() || !equal_means_same(part.ty()));
        let stake = if repeats_can_differ { Stake::Rows } else { Stake::Work };
        guard.refuse(stake, why, "Join on nothing but equalities between the two sides.")
    })
}

pub(crate) const REMOVE_DISTINCT_BELOW_SEMI_JOIN: Rule = Rule {
    name: "remove_distinct_below_semi_join",
    title: "Remove DISTINCT below a semi join",
    family: Family::Joins,
    summary: "Removes a DISTINCT from the right side of a semi, anti or mark join, which only asks whether there is a match.",
    conditions: &["the right side is a DISTINCT", "the condition is made of equalities"],
    gain: "One hash table instead of two.",
    example: "SELECT e.name FROM emp e LEFT JOIN (SELECT DISTINCT emp_id FROM bonus) b ON b.emp_id = e.id\nWHERE b.emp_id IS NULL",
    counter_example: "SELECT e.name FROM emp e LEFT JOIN (SELECT DISTINCT amt FROM bonus) b ON b.amt > e.sal\nWHERE b.amt IS NULL",
    apply: remove_distinct_below_semi_join,
};

fn remove_distinct_below_semi_join(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Join(join) = node.op() else { return NO_MATCH };
    if join.kind.outputs_right() {
        return NO_MATCH;
    }
    let (keys, repeated) = without_distinct(&join.right).ok_or(Miss::NoMatch)?;
    check_equalities_only(join, context.guard())?;
    let reason = format!(
        "The {} asks only whether a row has a match, so repeats of {} change nothing.",
        join.kind.words(),
        listed(keys.iter().map(|key| &key.column))
    );
    fired(node.with_input(1, repeated), reason)
}

pub(crate) const OUTER_JOIN_TO_ANTI: Rule = Rule {
    name: "outer_join_to_anti",
    title: "Turn outer join with IS NULL into anti join",
    family: Family::Joins,
    summary: "Replaces an outer join, of which a filter keeps only the padded rows, with an anti join.",
    conditions: &[
        "a filter right above tests a padded column with IS NULL",
        "that column is not NULL in any match",
    ],
    gain: "The matching pairs are never made.",
    example: "SELECT d.name FROM dept d LEFT JOIN emp e ON e.dept_id = d.id WHERE e.id IS NULL",
    counter_example: "SELECT d.name FROM dept d LEFT JOIN emp e ON e.id > d.id WHERE e.sal IS NULL",
    apply: outer_join_to_anti,
};

fn outer_join_to_anti(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Filter(filter) = node.op() else { return NO_MATCH };
    let (join, side) = one_sided_outer_join(&filter.input).ok_or(Miss::NoMatch)?;
    let padded = join.input(side).props();
    let guard = context.guard();
    let tests = || {
        filter.conjuncts.iter().filter(|conjunct| guard.considers(conjunct)).filter_map(|conjunct| {
            match (conjunct.expr.kind(), conjunct.expr.args()) {
                (ExprKind::IsNull, [value]) => Some((
                    conjunct.id,
                    value.as_column().filter(|column| padded.column_set.contains(column))?,
                )),
                _ => None,
            }
        })
    };
    let shows_padding = tests().find(|(_, column)| {
        let nulls = ColumnSet::from_iter([*column]);
        padded.not_null.contains(column) || join.on.iter().any(|on| on.expr.rejects_nulls(&nulls))
    });
    let (test, column) = shows_padding.or_else(|| tests().next()).ok_or(Miss::NoMatch)?;
    if shows_padding.is_none() {
        let why = format!("{column} can be NULL in a row that has a match, too.");
        guard.refuse(
            Stake::Rows,
            why,
            "Test a column that is declared NOT NULL, or one that the join compares with =.",
        )?;
    }
    check_repeatable(filter.input.op().exprs(), guard)?;
    let kept = join.input(side.other());
    let anti = filter.input.with_op(Join::new(
        JoinKind::Anti,
        kept.clone(),
        join.input(side).clone(),
        join.on.clone(),
    ));
    let (anti, _) = release(&anti, padded.columns_in(context.needed), context.ids);
    let as_padded =
        |expr: &Expr| expr.substitute(|read| padded.column_set.contains(read).then(|| Expr::null(read.ty())));
    let rest = filter.conjuncts.iter().filter(|conjunct| conjunct.id != test);
    let rest = rest.map(|conjunct| conjunct.with_expr(as_padded(&conjunct.expr))).collect();
    let reason = format!(
        "{column} is never NULL in a match, so the filter keeps exactly the rows of {} that have none.",
        tables(kept)
    );
    fired(define(with_conjuncts(&node.with_input(0, anti), rest), as_nulls(&padded.columns), context), reason)
}
