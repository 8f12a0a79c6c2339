//! Expressions that ask whether a value is NULL, and NULLs that make no difference.

use planlab_plan::{Contents, Expr, ExprKind, Plan, Risk, Value};

use super::{Rewritten, Use, rewrite_parts, rewrite_parts_by_use};
use crate::rule::{Attempt, Context, Family, Guard, Miss, Rule, Stake};
use crate::rules::facts::is_never_null_at;
use crate::rules::remedies;
use crate::rules::wording::brief;

fn is_null(expr: &Expr) -> bool {
    expr.as_literal().is_some_and(Value::is_null)
}

pub(crate) const SIMPLIFY_NULL_TEST: Rule = Rule {
    name: "simplify_null_test",
    title: "Decide a NULL test",
    family: Family::Expressions,
    summary: "Answers IS NULL and IS NOT NULL for a value that cannot be NULL.",
    conditions: &[
        "the value is declared NOT NULL, or has passed a test that rejects NULL",
        "no outer join pads it",
    ],
    gain: "The test becomes a constant, which other rules then remove.",
    example: "SELECT name FROM emp WHERE id IS NOT NULL",
    counter_example: "SELECT d.name FROM dept d LEFT JOIN emp e ON e.dept_id = d.id WHERE e.id IS NULL",
    apply: simplify_null_test,
};

fn simplify_null_test(node: &Plan, context: &mut Context) -> Attempt {
    rewrite_parts(
        node,
        context.guard(),
        Contents::NULL_TEST,
        "That value is never NULL in the rows that arrive here.",
        |part| {
            let (ExprKind::IsNull | ExprKind::IsNotNull, [value]) = (part.kind(), part.args()) else {
                return Err(Miss::NoMatch);
            };
            if !is_never_null_at(node, value) {
                let why = format!("{} can be NULL in the rows that arrive here.", brief(value));
                context.guard().refuse(Stake::Rows, why, remedies::NOT_NULL)?;
            } else if value.risk() == Risk::BadValue {
                let why = format!("{} can fail, and the error would be lost.", brief(value));
                context.guard().refuse(Stake::Errors, why, remedies::CAN_FAIL)?;
            }
            Ok(Expr::boolean(*part.kind() == ExprKind::IsNotNull))
        },
    )
}

pub(crate) const SIMPLIFY_COALESCE: Rule = Rule {
    name: "simplify_coalesce",
    title: "Shorten COALESCE",
    family: Family::Expressions,
    summary: "Drops the arguments of COALESCE that are the constant NULL, or that follow one which cannot be NULL.",
    conditions: &["an argument cannot be NULL in the rows that arrive, padded ones included"],
    gain: "Often a plain column is left, which can be a join key or bound a scan.",
    example: "SELECT coalesce(name, 'nobody') FROM emp",
    counter_example: "SELECT coalesce(e.name, 'nobody') FROM dept d LEFT JOIN emp e ON e.dept_id = d.id",
    apply: |node, context| {
        let law =
            "COALESCE gives its first argument that is not NULL, and that is never one of the dropped ones.";
        rewrite_parts(node, context.guard(), Contents::COALESCE, law, |part| {
            reachable_arguments(node, part, context.guard())
        })
    },
};

fn reachable_arguments(node: &Plan, part: &Expr, guard: Guard) -> Rewritten {
    let (ExprKind::Coalesce, args) = (part.kind(), part.args()) else { return Err(Miss::NoMatch) };
    let end = args.iter().position(|arg| is_never_null_at(node, arg)).map_or(args.len(), |last| last + 1);
    let kept: Vec<Expr> = args[..end].iter().filter(|arg| !is_null(arg)).cloned().collect();
    match &kept[..] {
        [] => Ok(Expr::null(part.ty())),
        [only] => Ok(only.clone()),
        [first, ..] if kept.len() == args.len() => {
            let why = format!("{} can be NULL in the rows that arrive here.", brief(first));
            guard.refuse(Stake::Rows, why, remedies::NOT_NULL)?;
            Ok(first.clone())
        }
        _ => Ok(part.with_args(kept)),
    }
}

pub(crate) const TREAT_NULL_AS_FALSE: Rule = Rule {
    name: "treat_null_as_false",
    title: "Treat NULL as false in a condition",
    family: Family::Expressions,
    summary: "Where NULL counts as false, drops a constant NULL from an OR or an IN list, and turns an AND or a NOT IN that has one into FALSE.",
    conditions: &["it is a condition or a WHEN, with nothing but AND and OR above it"],
    gain: "A shorter condition. It also shows why NOT IN finds nothing once its list has a NULL.",
    example: "SELECT name FROM emp WHERE dept_id NOT IN (1, NULL)",
    counter_example: "SELECT name, dept_id IN (1, NULL) FROM emp",
    apply: |node, context| {
        let law = "The two are true for the same rows, and a condition that is unknown counts as false.";
        rewrite_parts_by_use(node, context.guard(), Contents::NULL, law, &|part, used| {
            without_null(part, used, context.guard())
        })
    },
};

fn without_null(part: &Expr, used: Use, guard: Guard) -> Rewritten {
    let lists_null = |list: &Expr| *list.kind() == ExprKind::InList && list.args()[1..].iter().any(is_null);
    let others = |args: &[Expr]| args.iter().filter(|arg| !is_null(arg)).cloned().collect::<Vec<_>>();
    let args = part.args();
    let simpler = match part.kind() {
        ExprKind::Or if args.iter().any(is_null) => Expr::or(others(args)),
        ExprKind::And if args.iter().any(is_null) => Expr::boolean(false),
        ExprKind::Not if lists_null(&args[0]) => Expr::boolean(false),
        ExprKind::InList if lists_null(part) => match others(&args[1..]) {
            list if list.is_empty() => Expr::boolean(false),
            list => part.with_args([&args[..1], &list].concat()),
        },
        _ => return Err(Miss::NoMatch),
    };
    if used == Use::Value {
        let why = format!("{} is used as a value, where NULL is not the same as false.", brief(part));
        guard.refuse(
            Stake::Rows,
            why,
            "Use it as a condition, in WHERE, ON or WHEN, with only AND and OR around it.",
        )?;
    }
    Ok(simpler)
}
