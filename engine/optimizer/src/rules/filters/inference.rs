//! Adding filters that nobody wrote, but that follow from the conditions of a join.

use planlab_plan::{Column, Comparison, Expr, ExprKind, Join, Op, Plan, Risk, Side};

use crate::rule::{Attempt, Context, Family, NO_MATCH, Rule, declined, fired, on_either_side};
use crate::rules::wording::{brief, tables};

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
    on_either_side(|side| {
        let (source, target) = (join.input(side.other()), join.input(side));
        for (equality, from, to) in equated_columns(join, side) {
            let known = restrictions(target);
            let from = equal_columns(source, from);
            let facts = restrictions(source).into_iter().filter(|(column, _)| from.contains(column));
            let Some((fact, inferred)) = facts
                .flat_map(|(_, fact)| equal_columns(target, to).into_iter().map(move |to| (fact, to)))
                .map(|(fact, to)| (fact, fact.substitute(|_| Some(Expr::column(to)))))
                .find(|(_, inferred)| known.iter().all(|(_, known)| *known != inferred))
            else {
                continue;
            };
            let because = format!(
                "{} holds on the {} side, and the join requires {equality}",
                brief(fact),
                side.other()
            );
            return add_filter(node, join, side, inferred, &because, context);
        }
        NO_MATCH
    })
}

/// Each equality of two columns in the join's condition, with its column from the other side and from `side`.
fn equated_columns(join: &Join<Plan>, side: Side) -> impl Iterator<Item = (&Expr, &Column, &Column)> {
    join.on.iter().filter_map(move |conjunct| {
        let (Comparison::Equal, ..) = conjunct.expr.as_comparison()? else { return None };
        let (left, right) = join.equated(&conjunct.expr)?;
        let (from, to) = if side == Side::Right { (left, right) } else { (right, left) };
        Some((&conjunct.expr, from.as_column()?, to.as_column()?))
    })
}

fn equal_columns<'a>(plan: &'a Plan, column: &'a Column) -> Vec<&'a Column> {
    match plan.props().equivalences.iter().find(|class| class.contains(column)) {
        Some(class) => plan.props().columns_in(class).collect(),
        None => vec![column],
    }
}

/// The comparisons of one column with constants that every row of `plan` has passed.
fn restrictions(plan: &Plan) -> Vec<(&Column, &Expr)> {
    let mut found: Vec<_> = known_conditions(plan)
        .into_iter()
        .filter_map(|fact| Some((restricted_column(fact)?, fact)))
        .collect();
    found.retain(|(column, _)| plan.props().column_set.contains(column));
    found
}

fn restricted_column(condition: &Expr) -> Option<&Column> {
    let compares = matches!(condition.kind(), ExprKind::Compare(_) | ExprKind::Between | ExprKind::InList);
    let mut variables = condition.args().iter().filter(|arg| arg.as_literal().is_none());
    variables.next().filter(|_| compares && variables.next().is_none())?.as_column()
}

/// Conditions that were true of each row on its way up, and that no padding has undone since.
fn known_conditions(plan: &Plan) -> Vec<&Expr> {
    let op = plan.op();
    let Some(join) = op.any_join() else {
        let below = op.inputs().into_iter().flat_map(known_conditions);
        return op.conjuncts().iter().map(|conjunct| &conjunct.expr).chain(below).collect();
    };
    let sides = [Side::Left, Side::Right].into_iter().filter(|side| !join.kind.pads(*side));
    sides
        .filter(|side| *side == Side::Left || join.kind.outputs_right())
        .flat_map(|side| known_conditions(join.input(side)))
        .collect()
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
    let disjunctions =
        || join.on.iter().map(|conjunct| &conjunct.expr).filter(|expr| *expr.kind() == ExprKind::Or);
    on_either_side(|side| {
        let input = join.input(side);
        let mut outcome = NO_MATCH;
        for disjunction in disjunctions() {
            match restriction_by(disjunction, input) {
                Err(branch) => {
                    outcome = declined(format!(
                        "The branch {} says nothing about {} alone.",
                        brief(branch),
                        tables(input)
                    ));
                }
                Ok(inferred) if known_conditions(input).contains(&&inferred) => {}
                Ok(inferred) => {
                    let because =
                        format!("Each branch of {} restricts {}", brief(disjunction), tables(input));
                    return add_filter(node, join, side, inferred, &because, context);
                }
            }
        }
        outcome
    })
}

/// What the OR requires of `input` alone, or else a branch that requires nothing of it.
fn restriction_by<'a>(disjunction: &'a Expr, input: &Plan) -> Result<Expr, &'a Expr> {
    let is_local = |term: &&Expr| {
        term.columns().is_subset(&input.props().column_set)
            && !term.is_volatile()
            && term.risk() < Risk::BadValue
    };
    let local_part = |branch: &'a Expr| {
        let terms: Vec<Expr> = branch.and_terms().iter().filter(is_local).cloned().collect();
        if terms.is_empty() { Err(branch) } else { Ok(Expr::and(terms)) }
    };
    Ok(Expr::or(disjunction.args().iter().map(local_part).collect::<Result<_, _>>()?).at(disjunction.span()))
}

fn add_filter(
    node: &Plan,
    join: &Join<Plan>,
    side: Side,
    inferred: Expr,
    because: &str,
    context: &mut Context,
) -> Attempt {
    let input = join.input(side);
    if join.kind.keeps_unmatched(side) {
        return declined(format!(
            "{because}, but the {} keeps rows of {} that have no match.",
            join.kind.words(),
            tables(input)
        ));
    }
    let reason = format!("{because}, so only rows with {} can find a match.", brief(&inferred));
    let conjunct = context.ids.conjunct(inferred);
    fired(node.with_input(side as usize, context.filter(input.clone(), vec![conjunct])), reason)
}
