//! The laws of AND, OR and NOT that survive three-valued logic. `p OR NOT p` is not among them.

use std::collections::HashSet;

use planlab_plan::{Comparison, Expr, ExprKind, Risk, Value};

use super::{Rewritten, rewrite_parts};
use crate::rule::{Family, Miss, Rule};

pub(crate) const SIMPLIFY_BOOLEANS: Rule = Rule {
    name: "simplify_booleans",
    title: "Apply boolean laws",
    family: Family::Expressions,
    summary: "Drops constants, repeated terms and needless parentheses from AND and OR.",
    conditions: &[
        "a term is TRUE, FALSE, a repeat, or the same connective again",
        "the law also holds for NULL",
    ],
    gain: "A shorter condition, whose terms other rules can see.",
    example: "SELECT name FROM emp WHERE sal > 50 OR 1 = 2",
    counter_example: "SELECT name FROM emp WHERE sal > 50 OR NOT sal > 50",
    apply: |node, _| {
        rewrite_parts(node, "The two agree for true, false and NULL alike.", simplify_connective)
    },
};

fn simplify_connective(part: &Expr) -> Rewritten {
    let decisive = match part.kind() {
        ExprKind::And => false,
        ExprKind::Or => true,
        _ => return Err(Miss::NoMatch),
    };
    let flattened = part
        .args()
        .iter()
        .flat_map(|term| if term.kind() == part.kind() { term.args() } else { std::slice::from_ref(term) });
    let mut seen = HashSet::new();
    let mut terms = Vec::new();
    for term in flattened {
        match term.as_literal().and_then(Value::as_bool) {
            Some(truth) if truth == decisive => return Ok(Expr::boolean(decisive)),
            None if term.is_volatile() || seen.insert(term) => terms.push(term.clone()),
            _ => {}
        }
    }
    if terms == part.args() {
        return Err(Miss::NoMatch);
    }
    Ok(if decisive { Expr::or(terms) } else { Expr::and(terms) })
}

pub(crate) const PUSH_NOT_DOWN: Rule = Rule {
    name: "push_not_down",
    title: "Push NOT inward",
    family: Family::Expressions,
    summary: "Moves NOT through AND and OR by De Morgan's laws, and into comparisons.",
    conditions: &["what is negated has an opposite that is NULL for the same rows"],
    gain: "NOT (a OR b) becomes two conditions, which can move apart.",
    example: "SELECT name FROM emp WHERE NOT (sal < 50 OR dept_id = 2)",
    counter_example: "SELECT name FROM emp WHERE NOT (name LIKE 'A%')",
    apply: |node, _| {
        rewrite_parts(node, "Each is true where the other is, and NULL where the other is.", |part| {
            match (part.kind(), part.args()) {
                (ExprKind::Not, [term]) => opposite(term).ok_or(Miss::NoMatch),
                _ => Err(Miss::NoMatch),
            }
        })
    },
};

fn opposite(condition: &Expr) -> Option<Expr> {
    let args = condition.args();
    let negate = |term: &Expr| opposite(term).unwrap_or_else(|| Expr::negation(term.clone())).at(term.span());
    Some(match condition.kind() {
        ExprKind::Not => args[0].clone(),
        ExprKind::And => Expr::or(args.iter().map(negate).collect()),
        ExprKind::Or => Expr::and(args.iter().map(negate).collect()),
        ExprKind::Compare(comparison) => {
            Expr::comparison(comparison.negated(), args[0].clone(), args[1].clone())
        }
        ExprKind::IsNull => Expr::not_null_test(args[0].clone()),
        ExprKind::IsNotNull => Expr::null_test(args[0].clone()),
        _ => return None,
    })
}

pub(crate) const FACTOR_OR: Rule = Rule {
    name: "factor_or",
    title: "Factor terms out of OR",
    family: Family::Expressions,
    summary: "Turns (a AND b) OR (a AND c) into a AND (b OR c).",
    conditions: &["a term is in every branch of the OR", "that term is repeatable and cannot fail"],
    gain: "The common term stands alone, so it can become a join condition or move down.",
    example: "SELECT e.name FROM emp e, dept d\nWHERE (e.dept_id = d.id AND e.sal > 50)\n   OR (e.dept_id = d.id AND d.name = 'Ops')",
    counter_example: "SELECT name FROM emp\nWHERE (dept_id = 1 AND sal > 50) OR (dept_id = 1 AND id = 2) OR name = 'Di'",
    apply: |node, _| {
        rewrite_parts(node, "Every branch needs the common part, and AND distributes over OR.", factor)
    },
};

fn factor(part: &Expr) -> Rewritten {
    let (ExprKind::Or, [first, others @ ..]) = (part.kind(), part.args()) else { return Err(Miss::NoMatch) };
    // A term that can fail may be shielded by the terms before it, so it keeps its place.
    let is_common = |term: &&Expr| {
        !term.is_volatile()
            && term.risk() < Risk::BadValue
            && others.iter().all(|other| other.and_terms().contains(term))
    };
    let mut common: Vec<Expr> = first.and_terms().iter().filter(is_common).cloned().collect();
    if common.is_empty() {
        return Err(Miss::NoMatch);
    }
    let rest =
        |branch: &Expr| branch.and_terms().iter().filter(|term| !common.contains(term)).cloned().collect();
    let rests: Vec<Vec<Expr>> = part.args().iter().map(rest).collect();
    // A branch with nothing left absorbs the others: a OR (a AND b) is a.
    if rests.iter().all(|rest| !rest.is_empty()) {
        common.push(Expr::or(rests.into_iter().map(Expr::and).collect()).at(part.span()));
    }
    Ok(Expr::and(common))
}

pub(crate) const OR_TO_IN_LIST: Rule = Rule {
    name: "or_to_in_list",
    title: "Turn OR into IN",
    family: Family::Expressions,
    summary: "Turns x = 1 OR x = 2 into x IN (1, 2).",
    conditions: &["every branch equates the same column with a constant"],
    gain: "One look-up in a set instead of a comparison for each branch.",
    example: "SELECT name FROM emp WHERE id = 1 OR id = 3 OR id = 4",
    counter_example: "SELECT name FROM emp WHERE id = 1 OR dept_id = 2",
    apply: |node, _| {
        rewrite_parts(node, "IN is defined as this very OR.", |part| in_list(part).ok_or(Miss::NoMatch))
    },
};

fn in_list(part: &Expr) -> Option<Expr> {
    let (ExprKind::Or, branches) = (part.kind(), part.args()) else { return None };
    let (_, column, _) = branches[0].as_comparison().filter(|(_, value, _)| value.as_column().is_some())?;
    let mut args = vec![column.clone()];
    for branch in branches {
        let (Comparison::Equal, value, constant) = branch.as_comparison()? else { return None };
        args.push((value == column && constant.as_literal().is_some()).then(|| constant.clone())?);
    }
    Some(Expr::new(ExprKind::InList, args, part.ty()))
}
