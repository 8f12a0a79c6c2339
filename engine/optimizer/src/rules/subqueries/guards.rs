//! Subqueries under CASE. An untaken branch must not raise an error, even once its subquery runs for all rows.

use planlab_plan::{
    Column, DependentJoin, Expr, ExprKind, Ids, Join, JoinKind, NamedExpr, Op, Plan, Project, Risk, Type,
    With,
};

use super::{defined, only_when};
use crate::rule::{Attempt, Context, Family, NO_MATCH, Rule, Stake, fired};
use crate::rules::remedies;
use crate::rules::wording::brief;

const RISKY_UNDER_CASE: &str =
    "SELECT name, CASE WHEN quota > 0\n  THEN (SELECT sum(e.sal / d.quota) FROM emp e) END\nFROM dept d";

pub(crate) const GUARD_TO_JOIN_CONDITION: Rule = Rule {
    name: "guard_to_join_condition",
    title: "Turn CASE guard into join condition",
    family: Family::Subqueries,
    summary: "Makes a join condition of the CASE condition that decides whether a subquery runs.",
    conditions: &["nothing in the subquery can fail"],
    gain: "The subquery can be unnested like any other.",
    example: "SELECT name, CASE WHEN quota > 0\n  THEN (SELECT count(*) FROM emp e WHERE e.dept_id > d.id) END\nFROM dept d",
    counter_example: RISKY_UNDER_CASE,
    apply: guard_to_join_condition,
};

fn guard_to_join_condition(node: &Plan, context: &mut Context) -> Attempt {
    let Op::DependentJoin(DependentJoin { join, guard: Some(guard) }) = node.op() else { return NO_MATCH };
    if can_raise(node, join, guard) || failing_with(&join.right, context.around.root()).is_some() {
        let why = format!("The subquery can fail, so it may run only for rows where {}.", brief(guard));
        context.guard().refuse(Stake::of_risk(guard.is_volatile()), why, remedies::GUARDED)?;
    }
    let reason = format!(
        "Nothing in the subquery can fail, so it does no harm to run it and drop its rows unless {}.",
        brief(guard)
    );
    fired(node.with_op(unguarded(join.clone(), guard.clone(), context.ids)), reason)
}

pub(crate) const MOVE_GUARD_INTO_SUBQUERY: Rule = Rule {
    name: "move_guard_into_subquery",
    title: "Move CASE guard into subquery",
    family: Family::Subqueries,
    summary: "Puts each part of a guarded subquery that can fail under the CASE condition, so that the subquery as a whole needs no guard.",
    conditions: &["something in the subquery can fail", "it reads no outer WITH query that can fail"],
    gain: "The subquery can be unnested like any other, and an untaken branch still raises no error.",
    example: RISKY_UNDER_CASE,
    counter_example: "WITH share AS (SELECT 60 / quota AS part FROM dept)\nSELECT name, CASE WHEN sal > 999 THEN (\n  SELECT count(*) FROM share a JOIN share b ON a.part = b.part WHERE a.part > e.id\n) END FROM emp e",
    apply: move_guard_into_subquery,
};

fn move_guard_into_subquery(node: &Plan, context: &mut Context) -> Attempt {
    let Op::DependentJoin(DependentJoin { join, guard: Some(guard) }) = node.op() else { return NO_MATCH };
    if let Some(with) = failing_with(&join.right, context.around.root()) {
        let why =
            format!("{} can fail, and is computed only if a row with {} reads it.", with.name, brief(guard));
        context.guard().refuse(
            Stake::Errors,
            why,
            "Leave what can fail out of the WITH query, or define it inside the subquery.",
        )?;
    }
    if !can_raise(node, join, guard) {
        return NO_MATCH;
    }
    let taken = context.ids.column("taken", "taken", Type::Boolean);
    let needed = &node.op().needed_from_inputs(context.needed)[0];
    let kept = join.left.props().columns_in(needed).map(NamedExpr::pass_through);
    let items = kept.chain([defined(&taken, guard.clone())]).collect();
    let left = context.ids.node(Project { input: join.left.clone(), items }, guard.span());
    let right = shielded_plan(&join.right, &taken, context);
    let mut op = Op::from(unguarded(Join { left, right, ..join.clone() }, Expr::column(&taken), context.ids));
    op.exprs_mut().into_iter().for_each(|expr| *expr = shielded(expr, &taken));
    let reason = format!(
        "A new column ({taken}) says whether {}. Each part that can fail now runs only where it is true, and the other outer rows match nothing.",
        brief(guard)
    );
    fired(node.with_op(op), reason)
}

fn unguarded(mut join: Join<Plan>, guard: Expr, ids: &mut Ids) -> DependentJoin<Plan> {
    join.on.insert(0, ids.conjunct(guard));
    DependentJoin { join, guard: None }
}

/// Under a guard even an overflow counts. A guard that can fail, or varies, must itself be computed just once.
fn can_raise(node: &Plan, join: &Join<Plan>, guard: &Expr) -> bool {
    let own = node.op().exprs().into_iter().filter(|expr| *expr != guard);
    let mut exprs = own.chain(join.right.nodes().flat_map(|below| below.op().exprs()));
    exprs.any(|expr| expr.risk() != Risk::Never)
        || join.right.props().can_fail
        || guard.is_volatile()
        || guard.risk() == Risk::BadValue
}

/// A WITH query that can fail, is defined outside `subquery`, and is read by it, perhaps through others.
fn failing_with<'a>(subquery: &'a Plan, root: &'a Plan) -> Option<&'a With<Plan>> {
    let (mut known, mut waiting) = (Vec::new(), vec![subquery]);
    while let Some(plan) = waiting.pop() {
        for node in plan.nodes() {
            match node.op() {
                Op::With(with) => known.push(with.id),
                Op::WithRef(reference) if !known.contains(&reference.id) => {
                    known.push(reference.id);
                    let with = root.nodes().find_map(|node| match node.op() {
                        Op::With(with) if with.id == reference.id => Some(with),
                        _ => None,
                    });
                    if with.is_some_and(|with| with.definition.props().can_fail) {
                        return with;
                    }
                    waiting.extend(with.map(|with| &with.definition));
                }
                _ => {}
            }
        }
    }
    None
}

/// The same rows where `taken` is true, and no error where it is not.
fn shielded_plan(plan: &Plan, taken: &Column, context: &mut Context) -> Plan {
    let mut op = plan.op().clone();
    for input in op.inputs_mut() {
        *input = shielded_plan(input, taken, context);
    }
    op.exprs_mut().into_iter().for_each(|expr| *expr = shielded(expr, taken));
    let fails_on_rows = matches!(op, Op::Window(_) | Op::Series(_) | Op::Recursive(_))
        || op.any_join().is_some_and(|join| join.kind == JoinKind::Single);
    if fails_on_rows && plan.props().can_fail {
        let input = op.inputs_mut().swap_remove(0);
        let conditions = vec![context.ids.conjunct(Expr::column(taken))];
        *input = context.filter(input.clone(), conditions);
    }
    plan.with_op(op)
}

/// Comparisons stay outside the CASE, so that an equality can still be the key of a hash join.
fn shielded(expr: &Expr, taken: &Column) -> Expr {
    use ExprKind::{And, Between, Compare, InList, IsNotNull, IsNull, Not, Or};
    expr.replace(&mut |part| match part.kind() {
        _ if part.risk() == Risk::Never => Some(part.clone()),
        And | Or | Not | Compare(_) | IsNull | IsNotNull | InList | Between => None,
        _ => Some(only_when(Expr::column(taken), part.clone())),
    })
}
