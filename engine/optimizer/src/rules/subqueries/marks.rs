//! EXISTS and IN. They bind to a mark join, which gives each outer row the answer as a column.

use planlab_plan::{Column, Conjunct, Expr, ExprKind, Join, JoinKind, NamedExpr, Op, Plan, Side};

use super::edit_join;
use crate::rule::{Attempt, Context, Family, Guard, Miss, NO_MATCH, Rule, Stake, declined, fired};
use crate::rules::wording::{brief, listed, tables};
use crate::rules::{inline, remedies, with_conjuncts};

pub(crate) const SUBQUERY_TO_SEMI_JOIN: Rule = Rule {
    name: "subquery_to_semi_join",
    title: "Turn EXISTS or IN into semi join",
    family: Family::Subqueries,
    summary: "Makes a semi join of an EXISTS or IN subquery that a filter requires. An inner join would repeat outer rows.",
    conditions: &[
        "the subquery's answer is a whole condition of the filter",
        "nothing else reads that answer",
    ],
    gain: "Rows without a match are dropped at once, and the search for a match ends at the first.",
    example: "SELECT name FROM dept d WHERE EXISTS (SELECT 1 FROM emp e WHERE e.dept_id = d.id)",
    counter_example: "SELECT name FROM dept d\nWHERE quota = 0 OR EXISTS (SELECT 1 FROM emp e WHERE e.dept_id = d.id)",
    apply: |node, context| {
        filter_by_join(node, context, JoinKind::Semi, |join, mark| {
            Ok(format!(
                "The filter keeps a row only if the subquery's answer ({mark}) is true, that is, if the row has a match in {}. A semi join gives just those rows, each once.",
                tables(&join.right)
            ))
        })
    },
};

pub(crate) const NOT_EXISTS_TO_ANTI_JOIN: Rule = Rule {
    name: "not_exists_to_anti_join",
    title: "Turn NOT EXISTS into anti join",
    family: Family::Subqueries,
    summary: "Makes an anti join of a NOT EXISTS subquery that a filter requires.",
    conditions: &["NOT EXISTS is a whole condition of the filter", "nothing else reads its answer"],
    gain: "Rows with a match are dropped at once.",
    example: "SELECT name FROM dept d WHERE NOT EXISTS (SELECT 1 FROM emp e WHERE e.dept_id = d.id)",
    counter_example: "SELECT name FROM dept d\nWHERE quota > 1 OR NOT EXISTS (SELECT 1 FROM emp e WHERE e.dept_id = d.id)",
    apply: |node, context| {
        filter_by_join(node, context, JoinKind::Anti, |join, mark| match join.kind.test() {
            Some(_) => Err(Miss::NoMatch),
            None => Ok(format!(
                "The subquery's answer ({mark}) is never NULL, so the filter keeps exactly the rows without a match in {}.",
                tables(&join.right)
            )),
        })
    },
};

pub(crate) const NOT_IN_TO_ANTI_JOIN: Rule = Rule {
    name: "not_in_to_anti_join",
    title: "Turn NOT IN into anti join",
    family: Family::Subqueries,
    summary: "Makes an anti join of NOT IN, but only if no NULL can take part. One NULL in the subquery makes NOT IN keep no row.",
    conditions: &["NOT IN is a whole condition of the filter", "neither side of the comparison can be NULL"],
    gain: "Rows with a match are dropped at once, with no need to watch for NULLs.",
    example: "SELECT name FROM emp WHERE id NOT IN (SELECT id FROM dept)",
    counter_example: "SELECT name FROM dept WHERE id NOT IN (SELECT dept_id FROM emp)",
    apply: |node, context| {
        let guard = context.guard();
        filter_by_join(node, context, JoinKind::Anti, |join, _| never_unknown(join, guard))
    },
};

fn never_unknown(join: &Join<Plan>, guard: Guard) -> Result<String, Miss> {
    let test = join.kind.test().ok_or(Miss::NoMatch)?;
    let not_null = join.left.props().not_null.union(&join.right.props().not_null);
    if !test.is_never_null(&not_null) {
        let why = format!(
            "{} can be NULL. The subquery's answer is then unknown and the filter drops the row, but an anti join would keep it.",
            listed(test.args().iter().filter(|side| !side.is_never_null(&not_null)))
        );
        guard.refuse(Stake::Rows, why, "Declare both columns NOT NULL, or write NOT EXISTS.")?;
    }
    Ok(format!(
        "Neither side of {} can be NULL, so the subquery's answer is never unknown, and the filter keeps exactly the rows without a match.",
        brief(test)
    ))
}

/// Replaces a condition on a mark, and the join that makes the mark, with a join of `kind`.
/// `justify` gives the reason for the join and its mark, or the miss.
fn filter_by_join(
    node: &Plan,
    context: &mut Context,
    kind: JoinKind,
    justify: impl Fn(&Join<Plan>, &Column) -> Result<String, Miss>,
) -> Attempt {
    let Op::Filter(filter) = node.op() else { return NO_MATCH };
    let guard = context.guard();
    let convert = |index: usize, conjunct: &Conjunct| {
        let mark = deciding_mark(&conjunct.expr, kind == JoinKind::Anti, &filter.input, guard)?;
        let (above, maker, join) = find_maker(&filter.input, mark).ok_or(Miss::NoMatch)?;
        let reason = justify(join, mark)?;
        let mut others = filter.conjuncts.clone();
        others.remove(index);
        if context.needed.contains(mark) || others.iter().any(|other| other.expr.columns().contains(mark)) {
            let why = format!("{mark} is read elsewhere too, so it must stay a column.");
            return declined(why, "Use the answer of the subquery only in this one condition.");
        }
        let test = join
            .kind
            .test()
            .map(|test| Conjunct { span: test.span().or(conjunct.span), ..conjunct.with_expr(test.clone()) });
        let converted = edit_join(maker, |join| {
            join.kind = kind.clone();
            join.on.extend(test);
        });
        let input = above.iter().rfold(converted, |input, parent| parent.with_input(0, input));
        fired(with_conjuncts(&node.with_input(0, input), others), reason)
    };
    let mut miss = Miss::NoMatch;
    for (index, conjunct) in
        filter.conjuncts.iter().enumerate().filter(|(_, conjunct)| guard.considers(conjunct))
    {
        match guard.attempt(|| convert(index, conjunct)) {
            Err(why) => miss = miss.or(why),
            firing => return firing,
        }
    }
    Err(miss)
}

/// The mark that alone decides whether a row passes the condition.
fn deciding_mark<'a>(
    condition: &'a Expr,
    negated: bool,
    input: &Plan,
    guard: Guard,
) -> Result<&'a Column, Miss> {
    if let Some(mark) = required_mark(condition, negated) {
        return Ok(mark);
    }
    let mark = optional_mark(condition, negated, input).ok_or(Miss::NoMatch)?;
    let why =
        format!("{} can keep a row whatever {mark} is, so the row must get past the join.", brief(condition));
    guard.refuse(Stake::Rows, why, "Make the subquery a condition of its own, joined to the rest by AND.")?;
    Ok(mark)
}

fn required_mark(condition: &Expr, negated: bool) -> Option<&Column> {
    match (condition.kind(), negated) {
        (ExprKind::Not, true) => condition.args()[0].as_column(),
        (_, true) => None,
        (_, false) => condition.as_column(),
    }
}

/// A mark from `input` that is only one way to make the condition true.
fn optional_mark<'a>(condition: &'a Expr, negated: bool, input: &Plan) -> Option<&'a Column> {
    let terms = if *condition.kind() == ExprKind::Or { condition.args() } else { &[] };
    terms
        .iter()
        .filter_map(|term| required_mark(term, negated))
        .find(|mark| find_maker(input, mark).is_some())
}

/// Finds the join that makes `mark`, looking through the left sides of the joins of other subqueries.
/// Gives those joins, then the maker's node and its join.
fn find_maker<'a>(mut plan: &'a Plan, mark: &Column) -> Option<(Vec<&'a Plan>, &'a Plan, &'a Join<Plan>)> {
    let mut above = Vec::new();
    loop {
        let join = plan.op().any_join()?;
        if matches!(&join.kind, JoinKind::Mark { column, .. } if column == mark) {
            return Some((above, plan, join));
        }
        if join.kind.pads(Side::Left)
            || plan.op().reads().contains(mark)
            || join.right.props().outer.contains(mark)
        {
            return None;
        }
        above.push(plan);
        plan = &join.left;
    }
}

pub(crate) const SIMPLIFY_EXISTENCE_SUBQUERY: Rule = Rule {
    name: "simplify_existence_subquery",
    title: "Simplify EXISTS or IN subquery",
    family: Family::Subqueries,
    summary: "Removes from the top of an EXISTS or IN subquery what cannot change its answer: the select list, DISTINCT, and for EXISTS a LIMIT.",
    conditions: &[
        "the join asks only whether there is a match",
        "the operator leaves a row wherever its input has one",
    ],
    gain: "Less work in the subquery, and its correlated filter comes to the top.",
    example: "SELECT name FROM dept d\nWHERE EXISTS (SELECT DISTINCT e.name FROM emp e WHERE e.dept_id = d.id LIMIT 1)",
    counter_example: "SELECT name FROM dept d\nWHERE EXISTS (SELECT 1 FROM emp e WHERE e.dept_id = d.id LIMIT 1 OFFSET 1)",
    apply: simplify_existence_subquery,
};

fn simplify_existence_subquery(node: &Plan, context: &mut Context) -> Attempt {
    let Op::DependentJoin(dependent) = node.op() else { return NO_MATCH };
    let join = &dependent.join;
    if join.kind.outputs_right() {
        return NO_MATCH;
    }
    let is_exists = join.on.is_empty() && join.kind.test().is_none();
    let (input, items, what): (&Plan, &[NamedExpr], &str) = match join.right.op() {
        Op::Project(project) => (&project.input, &project.items, "which columns the subquery lists"),
        Op::Aggregate(distinct) if distinct.calls.is_empty() && !distinct.keys.is_empty() => {
            (&distinct.input, &distinct.keys, "how often a row repeats")
        }
        Op::Limit(limit) if is_exists && limit.offset == 0 && limit.fetch != Some(0) => {
            (&limit.input, &[], "how many rows come after the first")
        }
        Op::Limit(limit) => {
            let why = format!(
                "The limit decides which rows of {} can match, or whether any is left.",
                tables(&join.right)
            );
            context.guard().refuse(
                Stake::Rows,
                why,
                "Leave out the LIMIT, or use it under EXISTS without an OFFSET.",
            )?;
            (&limit.input, &[], "which rows the limit keeps")
        }
        _ => return NO_MATCH,
    };
    let mut op = node.with_input(1, input.clone()).op().clone();
    for expr in op.exprs_mut() {
        *expr = inline(expr, items, context.guard())?;
    }
    let reason = format!(
        "The {} asks only whether there is a match in {}, so it does not matter {what}.",
        join.kind.words(),
        tables(input)
    );
    fired(node.with_op(op), reason)
}

pub(crate) const REMOVE_UNUSED_SUBQUERY: Rule = Rule {
    name: "remove_unused_subquery",
    title: "Remove an unused subquery",
    family: Family::Subqueries,
    summary: "Removes a mark join whose answer nothing reads.",
    conditions: &["no operator above reads the mark"],
    gain: "The subquery is not run at all.",
    example: "SELECT name FROM (SELECT name, id IN (SELECT dept_id FROM emp) AS staffed FROM dept) t",
    counter_example: "SELECT name, id IN (SELECT dept_id FROM emp) AS staffed FROM dept",
    apply: |node, context| match node.op().any_join() {
        Some(Join { kind: JoinKind::Mark { column, .. }, .. }) if context.needed.contains(column) => {
            let why = format!("An operator above reads {column}.");
            declined(why, remedies::COLUMN_IS_READ)
        }
        Some(Join { kind: JoinKind::Mark { column, .. }, left, .. }) => fired(
            left.clone(),
            format!("Nothing reads {column}, and a mark join hands on each left row exactly once."),
        ),
        _ => NO_MATCH,
    },
};
