//! Putting a subquery, and the filters around it, in the best place.

use planlab_plan::{Conjunct, DependentJoin, Filter, Join, JoinKind, Op, Plan, Risk, Side};

use super::decorrelate::is_correlated;
use super::domain::{is_domain, is_domain_join};
use crate::rule::{Attempt, Context, Family, NO_MATCH, Rule, Stake, declined, fired, on_either_side};
use crate::rules::wording::{brief, conditions_that, tables};
use crate::rules::{remedies, with_conjuncts};

pub(crate) const PUSH_FILTER_INTO_LATERAL: Rule = Rule {
    name: "push_filter_into_lateral",
    title: "Push filter into LATERAL",
    family: Family::Subqueries,
    summary: "Moves a condition on the rows of a LATERAL subquery to the top of that subquery.",
    conditions: &[
        "the join is inner, so it pads no row",
        "the condition reads only the subquery's columns, and cannot fail",
    ],
    gain: "Fewer answers are joined back to the outer rows.",
    example: "SELECT d.name, t.name FROM dept d, LATERAL (\n  SELECT name, sal FROM emp WHERE dept_id = d.id ORDER BY id LIMIT 1\n) t WHERE t.sal > 50",
    counter_example: "SELECT d.name, t.name FROM dept d LEFT JOIN LATERAL (\n  SELECT name, sal FROM emp WHERE dept_id = d.id ORDER BY id LIMIT 1\n) t ON true WHERE coalesce(t.sal, 0) < 50",
    apply: push_filter_into_lateral,
};

fn push_filter_into_lateral(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Filter(Filter { input: below, conjuncts }) = node.op() else { return NO_MATCH };
    let Op::DependentJoin(DependentJoin { join, .. }) = below.op() else { return NO_MATCH };
    // The join of a domain is on its way down, past such filters.
    if !matches!(join.kind, JoinKind::Inner | JoinKind::Left) || !is_correlated(join) || is_domain_join(below)
    {
        return NO_MATCH;
    }
    let own = &join.right.props().column_set;
    let (moved, stayed): (Vec<_>, Vec<_>) = conjuncts.iter().cloned().partition(|conjunct| {
        let condition = &conjunct.expr;
        context.guard().considers(conjunct)
            && condition.columns().is_subset(own)
            && !condition.is_volatile()
            && condition.risk() < Risk::BadValue
    });
    let Some(first) = moved.first() else { return NO_MATCH };
    if join.kind == JoinKind::Left {
        let why = format!(
            "If {} removed all of an outer row's matches inside the subquery, that row would come back padded with NULLs.",
            brief(&first.expr)
        );
        context.guard().refuse(Stake::Rows, why, "Write an inner join, or a comma, before LATERAL.")?;
    }
    let reason = format!(
        "{} only the subquery's rows, and the join pads none.",
        conditions_that(&moved, "reads", "read")
    );
    let right = context.filter(join.right.clone(), moved);
    fired(with_conjuncts(&node.with_input(0, below.with_input(1, right)), stayed), reason)
}

pub(crate) const PUSH_SUBQUERY_BELOW_PRODUCT: Rule = Rule {
    name: "push_subquery_below_product",
    title: "Push subquery below product",
    family: Family::Subqueries,
    summary: "Moves a subquery that reads one side of a product down to that side.",
    conditions: &["it reads one side only", "it cannot fail, and gives the same answer each time"],
    gain: "Its domain comes from one table and not from all pairs, and a condition on its answer can join the two sides.",
    example: "SELECT d.name, boss.name FROM dept d, emp boss\nWHERE boss.id = (SELECT e.id FROM emp e WHERE e.dept_id = d.id ORDER BY e.sal, e.id LIMIT 1)",
    counter_example: "SELECT d.name, b.amt FROM dept d, bonus b\nWHERE 1 = (SELECT count(*) FROM emp e WHERE e.dept_id > d.id AND e.sal < b.amt)",
    apply: push_subquery_below_product,
};

fn push_subquery_below_product(node: &Plan, context: &mut Context) -> Attempt {
    let Op::DependentJoin(DependentJoin { join, .. }) = node.op() else { return NO_MATCH };
    let Op::Join(product @ Join { kind: JoinKind::Inner, .. }) = join.left.op() else { return NO_MATCH };
    if !product.on.is_empty() || !is_correlated(join) {
        return NO_MATCH;
    }
    let read = node.op().reads().union(&join.right.props().outer);
    on_either_side(context.guard(), |side: Side| {
        let (own, other) = (product.input(side), product.input(side.other()));
        if read.intersects(&other.props().column_set) {
            let why = format!("The subquery reads {} too.", tables(other));
            return declined(why, "Let the subquery read the columns of only one of the tables.");
        }
        let moved = node.with_input(0, own.clone());
        if moved.props().can_fail || moved.props().volatile {
            let why = format!(
                "The subquery can fail or calls random(), so it must run once for each row of {}.",
                tables(other)
            );
            context.guard().refuse(Stake::of_risk(moved.props().volatile), why, remedies::FAILS_OR_VARIES)?;
        }
        let reason = format!(
            "The subquery reads only {}, so its answer is the same for each row of {}.",
            tables(own),
            tables(other)
        );
        fired(join.left.with_input(side as usize, moved), reason)
    })
}

pub(crate) const PUSH_SCALAR_COMPARISON_DOWN: Rule = Rule {
    name: "push_scalar_comparison_down",
    title: "Push scalar subquery below join",
    family: Family::Subqueries,
    summary: "Moves a comparison with a scalar subquery below a join, together with the single join that checks for a second row.",
    conditions: &[
        "the subquery is the same for all outer rows",
        "apart from the subquery, the condition reads one side of the join only, and cannot fail",
        "the join never pads that side",
        "the other side has no domain, which may be all that keeps the subquery from running",
    ],
    gain: "The subquery's value filters a table before it is joined, as a constant would.",
    example: "SELECT e.name FROM emp e JOIN bonus b ON b.emp_id = e.id\nWHERE e.dept_id = (SELECT id FROM dept WHERE name = 'Eng')",
    counter_example: "SELECT e.name FROM emp e LEFT JOIN bonus b ON b.emp_id = e.id\nWHERE coalesce(b.amt, 2) = (SELECT quota FROM dept WHERE name = 'Eng')",
    apply: push_scalar_comparison_down,
};

fn push_scalar_comparison_down(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Filter(filter) = node.op() else { return NO_MATCH };
    let (mut scalars, mut below) = (Vec::new(), &filter.input);
    while let Op::Join(Join { kind: JoinKind::Single, left, on, .. }) = below.op()
        && on.is_empty()
    {
        scalars.push(below);
        below = left;
    }
    let (Op::Join(join), [_, ..]) = (below.op(), scalars.as_slice()) else { return NO_MATCH };
    let values = filter.input.props().column_set.difference(&below.props().column_set);
    on_either_side(context.guard(), |side| {
        let input = join.input(side);
        let others = below.props().column_set.difference(&input.props().column_set);
        let guard = context.guard();
        let compares = |conjunct: &Conjunct| {
            let read = conjunct.expr.columns();
            guard.considers(conjunct)
                && read.intersects(&values)
                && read.intersects(&input.props().column_set)
                && !read.intersects(&others)
        };
        let is_safe = |Conjunct { expr, .. }: &Conjunct| !expr.is_volatile() && expr.risk() < Risk::BadValue;
        let Some(first) = filter.conjuncts.iter().find(|conjunct| compares(conjunct)) else {
            return NO_MATCH;
        };
        if join.kind.pads(side) {
            let why = format!(
                "The join pads {} with NULLs. Rows that {} removed below it would come back as padded rows.",
                tables(input),
                brief(&first.expr)
            );
            guard.refuse(Stake::Rows, why, remedies::REJECT_PADDING)?;
        }
        if let Some(domain) = join.input(side.other()).nodes().find(|node| is_domain(node)) {
            let why =
                format!("A second row must be no error if {} has no value to ask about.", tables(domain));
            guard.refuse(
                Stake::Errors,
                why,
                "Make the subquery give one row for certain, by a key or an aggregate.",
            )?;
        }
        let (mut moved, mut stayed): (Vec<_>, Vec<_>) =
            filter.conjuncts.iter().cloned().partition(|conjunct| compares(conjunct) && is_safe(conjunct));
        if moved.is_empty() {
            let why =
                format!("{} can fail or calls random(), so it must not see more rows.", brief(&first.expr));
            guard.refuse(Stake::of_risk(first.expr.is_volatile()), why, remedies::FAILS_OR_VARIES)?;
            moved.extend(stayed.extract_if(.., |conjunct| conjunct.id == first.id));
        }
        let reason = format!(
            "{} only {} and a value that is the same for all rows, so the {} does not affect the answer.",
            conditions_that(&moved, "reads", "read"),
            tables(input),
            join.kind.words()
        );
        let with_values = scalars.iter().rfold(input.clone(), |left, scalar| scalar.with_input(0, left));
        let joined = below.with_input(side as usize, context.filter(with_values, moved));
        fired(with_conjuncts(&node.with_input(0, joined), stayed), reason)
    })
}
