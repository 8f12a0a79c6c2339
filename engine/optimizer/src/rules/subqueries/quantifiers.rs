//! EXISTS, IN, ANY and ALL, where one row can stand for the whole subquery.

use planlab_plan::{
    Aggregate, AggregateCall, AggregateFunction, Column, Comparison, Conjunct, DependentJoin, Expr, ExprKind,
    Ids, Join, JoinKind, Op, Plan, Risk, Type,
};

use super::decorrelate::is_correlated;
use super::{bigint, defined, edit_join, extended};
use crate::rule::{Attempt, Context, Family, Miss, NO_MATCH, Rule, Stake, fired};
use crate::rules::remedies;
use crate::rules::wording::{brief, tables};

pub(crate) const EXISTS_OF_CERTAIN_ROW: Rule = Rule {
    name: "exists_of_certain_row",
    title: "Answer EXISTS in advance",
    family: Family::Subqueries,
    summary: "Replaces EXISTS with TRUE if its subquery always has a row, as an aggregate without GROUP BY does even when it finds nothing.",
    conditions: &["the subquery has a row whatever the data"],
    gain: "The subquery is not run at all.",
    example: "SELECT name FROM dept d WHERE EXISTS (SELECT count(*) FROM emp e WHERE e.dept_id = d.id)",
    counter_example: "SELECT name FROM dept d\nWHERE EXISTS (SELECT count(*) FROM emp e WHERE e.dept_id = d.id GROUP BY e.sal)",
    apply: exists_of_certain_row,
};

fn exists_of_certain_row(node: &Plan, context: &mut Context) -> Attempt {
    let Op::DependentJoin(DependentJoin { join, guard: None }) = node.op() else { return NO_MATCH };
    if join.kind.outputs_right() || join.kind.test().is_some() || !join.on.is_empty() {
        return NO_MATCH;
    }
    if join.right.props().min_rows == 0 {
        if !matches!(join.right.op(), Op::Aggregate(aggregate) if !aggregate.calls.is_empty()) {
            return NO_MATCH;
        }
        let why = format!(
            "With GROUP BY, the subquery has no row at all if it finds none in {}.",
            tables(&join.right)
        );
        context.guard().refuse(Stake::Rows, why, remedies::WITHOUT_GROUP_BY)?;
    }
    let left = join.left.clone();
    let replacement = match &join.kind {
        JoinKind::Mark { column, .. } => extended(left, vec![defined(column, Expr::boolean(true))], context),
        JoinKind::Semi => left,
        _ => {
            let never = context.ids.conjunct(Expr::boolean(false));
            context.filter(left, vec![never])
        }
    };
    fired(
        replacement,
        format!(
            "The subquery on {} has a row whatever the data, so EXISTS is always true.",
            tables(&join.right)
        ),
    )
}

pub(crate) const IN_ONE_ROW_TO_COMPARISON: Rule = Rule {
    name: "in_one_row_to_comparison",
    title: "Turn IN of one row into comparison",
    family: Family::Subqueries,
    summary: "Turns IN, ANY or ALL into a plain comparison with a scalar subquery, if that always has exactly one row.",
    conditions: &["the subquery has exactly one row, as an aggregate without GROUP BY does"],
    gain: "The rules for scalar subqueries apply, and need no domain.",
    example: "SELECT name FROM emp e\nWHERE sal IN (SELECT max(sal) FROM emp other WHERE other.dept_id = e.dept_id)",
    counter_example: "SELECT name FROM emp e\nWHERE sal IN (SELECT max(sal) FROM emp other WHERE other.dept_id = e.dept_id GROUP BY other.name)",
    apply: in_one_row_to_comparison,
};

fn in_one_row_to_comparison(node: &Plan, context: &mut Context) -> Attempt {
    let Op::DependentJoin(DependentJoin { join, guard: None }) = node.op() else { return NO_MATCH };
    let compares = match &join.kind {
        JoinKind::Semi | JoinKind::Anti => !join.on.is_empty(),
        kind => kind.test().is_some() && join.on.is_empty(),
    };
    if !compares || !is_correlated(join) || !matches!(join.right.op(), Op::Aggregate(_)) {
        return NO_MATCH;
    }
    if !join.right.props().has_exactly_one_row() {
        let why =
            format!("With GROUP BY, the subquery on {} can give no row or several.", tables(&join.right));
        context.guard().refuse(Stake::Rows, why, remedies::WITHOUT_GROUP_BY)?;
    }
    let scalar = edit_join(node, |join| (join.kind, join.on) = (JoinKind::Single, Vec::new()));
    let replacement = match &join.kind {
        JoinKind::Mark { column, test: Some(test) } => {
            extended(scalar, vec![defined(column, test.clone())], context)
        }
        JoinKind::Semi => context.filter(scalar, join.on.clone()),
        _ => {
            let fails = not_all(&join.on, context.ids);
            context.filter(scalar, vec![fails])
        }
    };
    let reason = format!(
        "The subquery on {} always has exactly one row, so a plain comparison with that row gives the same answer.",
        tables(&join.right)
    );
    fired(replacement, reason)
}

/// True where one of the conditions is false or NULL.
fn not_all(conditions: &[Conjunct], ids: &mut Ids) -> Conjunct {
    let all = Expr::and(conditions.iter().map(|conjunct| conjunct.expr.clone()).collect());
    ids.conjunct(Expr::comparison(Comparison::Distinct, all, Expr::boolean(true)))
}

pub(crate) const SEMI_JOIN_TO_MIN_MAX: Rule = Rule {
    name: "semi_join_to_min_max",
    title: "Compare with the extreme only",
    family: Family::Subqueries,
    summary: "Replaces a semi or anti join on one inequality with a comparison with the least or greatest value of the subquery.",
    conditions: &["the only condition is <, <=, > or >= between the two sides", "it cannot fail"],
    gain: "One pass over each side, instead of a comparison for each pair.",
    example: "SELECT name FROM emp WHERE sal > ANY (SELECT amt FROM bonus)",
    counter_example: "SELECT name FROM emp e\nWHERE EXISTS (SELECT 1 FROM bonus b WHERE b.amt < e.sal AND b.emp_id > e.id)",
    apply: semi_join_to_min_max,
};

fn semi_join_to_min_max(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Join(join @ Join { kind: JoinKind::Semi | JoinKind::Anti, .. }) = node.op() else {
        return NO_MATCH;
    };
    let [only, others @ ..] = join.on.as_slice() else { return NO_MATCH };
    let extreme = Extreme::of(join, &only.expr, others, context)?;
    let reason = format!(
        "{} for some row exactly when it holds for {}. If the subquery has no value, that is NULL and matches nothing.",
        extreme.holds(),
        extreme.column
    );
    let condition = only.with_expr(extreme.test.clone());
    let condition = if join.kind == JoinKind::Semi { condition } else { not_all(&[condition], context.ids) };
    let right = extreme.row(&join.right, Vec::new(), context.ids);
    fired(node.with_op(Join::new(JoinKind::Inner, join.left.clone(), right, vec![condition])), reason)
}

pub(crate) const QUANTIFIER_TO_MIN_MAX: Rule = Rule {
    name: "quantifier_to_min_max",
    title: "Turn ANY or ALL into MIN or MAX",
    family: Family::Subqueries,
    summary: "Answers ANY or ALL from the subquery's extreme value and two counts. The extreme alone is wrong for no rows, and for NULLs.",
    conditions: &[
        "the comparison is <, <=, > or >=, and cannot fail",
        "the subquery is the same for all outer rows",
    ],
    gain: "One pass over each side, instead of a comparison for each pair.",
    example: "SELECT name, quota < ALL (SELECT sal FROM emp) FROM dept",
    counter_example: "SELECT name, quota < ALL (SELECT sal FROM emp e WHERE e.dept_id = d.id) FROM dept d",
    apply: quantifier_to_min_max,
};

fn quantifier_to_min_max(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Join(join @ Join { kind: JoinKind::Mark { column: mark, test: Some(test) }, .. }) = node.op()
    else {
        return NO_MATCH;
    };
    let extreme = Extreme::of(join, test, &join.on, context)?;
    let [all, present] =
        ["row_count", "value_count"].map(|name| context.ids.column(name, name, Type::BigInt));
    let count_values = AggregateCall { args: extreme.call.args.clone(), ..AggregateCall::count_rows() };
    let is_empty = Expr::comparison(Comparison::Equal, Expr::column(&all), bigint(0));
    let has_null = Expr::comparison(Comparison::Less, Expr::column(&present), Expr::column(&all));
    let (yes, no, unknown) = (Expr::boolean(true), Expr::boolean(false), Expr::null(Type::Boolean));
    let branches = vec![is_empty, no, extreme.test.clone(), yes, has_null, unknown, extreme.test.clone()];
    let answer = defined(mark, Expr::new(ExprKind::Case, branches, Type::Boolean));
    let reason = format!(
        "{} for some row exactly when it holds for {}. The counts {all} and {present} cover the rest: {mark} is false if the subquery is empty, and unknown if nothing matches and there is a NULL.",
        extreme.holds(),
        extreme.column
    );
    let right = extreme.row(
        &join.right,
        vec![(all, AggregateCall::count_rows()), (present, count_values)],
        context.ids,
    );
    let product = node.with_op(Join::new(JoinKind::Inner, join.left.clone(), right, Vec::new()));
    fired(extended(product, vec![answer], context), reason)
}

/// The value of a join's right side that is most likely to pass an inequality.
struct Extreme<'a> {
    inequality: &'a Expr,
    column: Column,
    call: AggregateCall,
    /// The inequality, with the extreme for the right side's value.
    test: Expr,
}

impl<'a> Extreme<'a> {
    fn of(
        join: &Join<Plan>,
        inequality: &'a Expr,
        others: &[Conjunct],
        context: &mut Context,
    ) -> Result<Extreme<'a>, Miss> {
        let (comparison, a, b) = inequality.as_comparison().ok_or(Miss::NoMatch)?;
        let (left, right) = (&join.left.props().column_set, &join.right.props().column_set);
        let splits = |(_, outer, inner): &(Comparison, &Expr, &Expr)| {
            !outer.columns().intersects(right)
                && inner.columns().intersects(right)
                && !inner.columns().intersects(left)
        };
        let (comparison, outer, inner) = [(comparison, a, b), (comparison.flipped(), b, a)]
            .into_iter()
            .find(splits)
            .ok_or(Miss::NoMatch)?;
        let function = match comparison {
            _ if inner.ty() == Type::Null || join.right.props().has_at_most_one_row() => {
                return Err(Miss::NoMatch);
            }
            Comparison::Less | Comparison::LessOrEqual => AggregateFunction::Max,
            Comparison::Greater | Comparison::GreaterOrEqual => AggregateFunction::Min,
            _ => return Err(Miss::NoMatch),
        };
        if let Some(other) = others.first() {
            let why = format!("{} gives each outer row other rows to compare with.", brief(&other.expr));
            context.guard().refuse(
                Stake::Rows,
                why,
                "Let that one inequality be all that ties the subquery to the outer row.",
            )?;
        }
        if inequality.is_volatile() || inequality.risk() == Risk::BadValue {
            let why =
                format!("{} can fail or calls random(), so it must run for each pair.", brief(inequality));
            context.guard().refuse(
                Stake::of_risk(inequality.is_volatile()),
                why,
                remedies::FAILS_OR_VARIES,
            )?;
        }
        let call = AggregateCall::new(function, vec![inner.clone()], false).map_err(|_| Miss::NoMatch)?;
        let column = context.ids.column(function.name(), brief(&call), call.ty);
        let test = Expr::comparison(comparison, outer.clone(), Expr::column(&column)).at(inequality.span());
        Ok(Extreme { inequality, column, call, test })
    }

    fn holds(&self) -> String {
        format!("{} holds", brief(self.inequality))
    }

    /// The one row with the extreme of `input`, and with `more` aggregates.
    fn row(self, input: &Plan, mut more: Vec<(Column, AggregateCall)>, ids: &mut Ids) -> Plan {
        more.insert(0, (self.column, self.call));
        ids.node(Aggregate { input: input.clone(), keys: Vec::new(), calls: more }, input.span())
    }
}
