//! The laws of AND, OR and NOT that survive three-valued logic. `p OR NOT p` is not among them.

use std::collections::HashSet;

use planlab_plan::{Comparison, Contents, Expr, ExprKind, Plan, Risk, Type, Value};

use super::{Rewritten, Use, rewrite_parts, rewrite_parts_by_use};
use crate::rule::{Family, Guard, Miss, Rule, Stake};
use crate::rules::facts::is_never_null_at;
use crate::rules::remedies;
use crate::rules::wording::brief;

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
    apply: |node, context| {
        rewrite_parts(
            node,
            context.guard(),
            Contents::CONNECTIVE,
            "The two agree for true, false and NULL alike.",
            |part| simplify_connective(part, context.guard()),
        )
    },
};

fn simplify_connective(part: &Expr, guard: Guard) -> Rewritten {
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
        return match &terms[..] {
            [a, b] if are_opposites(a, b) => {
                let why = format!(
                    "{} is not a constant in SQL: where one term is NULL, so is the other.",
                    brief(part)
                );
                guard.refuse(
                    Stake::Rows,
                    why,
                    "Write x IS NOT NULL or FALSE instead: this rule is for constant and repeated terms.",
                )?;
                Ok(Expr::boolean(decisive))
            }
            _ => Err(Miss::NoMatch),
        };
    }
    Ok(if decisive { Expr::or(terms) } else { Expr::and(terms) })
}

fn are_opposites(a: &Expr, b: &Expr) -> bool {
    match (a.kind(), b.kind()) {
        (ExprKind::Compare(first), ExprKind::Compare(second)) => {
            first.negated() == *second && !first.is_null_safe() && a.args() == b.args()
        }
        (_, ExprKind::Not) => b.args()[0] == *a,
        (ExprKind::Not, _) => a.args()[0] == *b,
        _ => false,
    }
}

pub(crate) const PUSH_NOT_DOWN: Rule = Rule {
    name: "push_not_down",
    title: "Push NOT inward",
    family: Family::Expressions,
    summary: "Moves NOT through AND and OR by De Morgan's laws, and into comparisons.",
    conditions: &["what is negated has an opposite that is NULL for the same rows"],
    gain: "NOT (a OR b) becomes two conditions, which can move apart.",
    example: "SELECT name FROM emp WHERE NOT (sal < 50 OR dept_id = 2)",
    counter_example: "-- LIKE has no opposite operator to turn into: NOT LIKE is only another way to write this NOT.\nSELECT name FROM emp WHERE NOT (name LIKE 'A%')",
    apply: |node, context| {
        rewrite_parts(
            node,
            context.guard(),
            Contents::NOT,
            "The two are true for the same rows, and NULL for the same rows.",
            |part| match (part.kind(), part.args()) {
                (ExprKind::Not, [term]) => opposite(term).ok_or(Miss::NoMatch),
                _ => Err(Miss::NoMatch),
            },
        )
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
    apply: |node, context| {
        rewrite_parts(
            node,
            context.guard(),
            Contents::CONNECTIVE,
            "Every branch needs the common part, and AND distributes over OR.",
            |part| factor(part, context.guard()),
        )
    },
};

fn factor(part: &Expr, guard: Guard) -> Rewritten {
    let (ExprKind::Or, [first, others @ ..]) = (part.kind(), part.args()) else { return Err(Miss::NoMatch) };
    let mut common: Vec<&Expr> = first.and_terms().iter().collect();
    for (index, branch) in others.iter().enumerate() {
        let (terms, candidate) = (branch.and_terms().iter().collect::<HashSet<_>>(), common[0]);
        common.retain(|term| terms.contains(term));
        match (common.is_empty(), index) {
            (false, _) => {}
            (true, 0) => return Err(Miss::NoMatch),
            (true, _) => {
                let why = format!("The branch {} lacks {}.", brief(branch), brief(candidate));
                guard.refuse(Stake::Rows, why, "Repeat the term in every branch of the OR.")?;
                common.push(candidate);
            }
        }
    }
    // A term that can fail may be shielded by the terms before it, so it keeps its place.
    let candidate = common[0];
    common.retain(|term| !term.is_volatile() && term.risk() < Risk::BadValue);
    if common.is_empty() {
        let why = if candidate.is_volatile() { "gives another answer each time" } else { "can fail" };
        let why = format!("{} {why}, so it keeps its place in each branch.", brief(candidate));
        guard.refuse(Stake::of_risk(candidate.is_volatile()), why, remedies::FAILS_OR_VARIES)?;
        common.push(candidate);
    }
    let factored: HashSet<&Expr> = common.iter().copied().collect();
    let rest =
        |branch: &Expr| branch.and_terms().iter().filter(|term| !factored.contains(term)).cloned().collect();
    let rests: Vec<Vec<Expr>> = part.args().iter().map(rest).collect();
    let mut terms: Vec<Expr> = common.into_iter().cloned().collect();
    // A branch with nothing left absorbs the others: a OR (a AND b) is a.
    if rests.iter().all(|rest| !rest.is_empty()) {
        terms.push(Expr::or(rests.into_iter().map(Expr::and).collect()).at(part.span()));
    }
    Ok(Expr::and(terms))
}

pub(crate) const SIMPLIFY_TRUTH_TEST: Rule = Rule {
    name: "simplify_truth_test",
    title: "Drop IS TRUE and IS FALSE",
    family: Family::Expressions,
    summary: "Turns p = TRUE and p IS TRUE into p, and p = FALSE and p IS FALSE into NOT p.",
    conditions: &["for IS: p cannot be NULL, or the test is a condition that a NULL p would not pass"],
    gain: "The condition inside is laid bare, so that other rules can split it and move it.",
    example: "SELECT name FROM emp WHERE (sal > 50) IS FALSE",
    counter_example: "SELECT name, (sal > 50) IS FALSE FROM emp",
    apply: |node, context| {
        let law = "The two could differ only for NULL, and here that makes no difference.";
        rewrite_parts_by_use(node, context.guard(), Contents::TRUTH_VALUE, law, &|part, used| {
            bare_condition(node, part, used, context.guard())
        })
    },
};

fn bare_condition(node: &Plan, part: &Expr, used: Use, guard: Guard) -> Rewritten {
    let Some((comparison, tested, constant)) = part.as_comparison() else { return Err(Miss::NoMatch) };
    let Some(truth) = constant.as_literal().and_then(Value::as_bool) else { return Err(Miss::NoMatch) };
    let keeps_sense = match comparison {
        Comparison::Equal | Comparison::NotDistinct => truth,
        Comparison::NotEqual | Comparison::Distinct => !truth,
        _ => return Err(Miss::NoMatch),
    };
    let null_fails_both = comparison == Comparison::NotDistinct && used == Use::Condition;
    if comparison.is_null_safe() && !null_fails_both && !is_never_null_at(node, tested) {
        let why = format!("{} can be NULL, which the test turns into true or false.", brief(tested));
        guard.refuse(
            Stake::Rows,
            why,
            "Use IS TRUE or IS FALSE as a whole condition, or test columns that are NOT NULL.",
        )?;
    }
    Ok(if keeps_sense { tested.clone() } else { Expr::negation(tested.clone()) })
}

pub(crate) const CASE_TO_CONDITION: Rule = Rule {
    name: "case_to_condition",
    title: "Turn CASE into its condition",
    family: Family::Expressions,
    summary: "Turns CASE WHEN p THEN 1 ELSE 0 END = 1, and CASE WHEN p THEN TRUE ELSE FALSE END, into a test of p.",
    conditions: &[
        "the CASE has one WHEN",
        "the answer is a constant for each branch, true for one and false for the other",
    ],
    gain: "The condition is no longer hidden from the rules that move filters.",
    example: "SELECT name FROM emp WHERE CASE WHEN sal > 50 THEN 1 ELSE 0 END = 1",
    counter_example: "SELECT name, CASE WHEN sal > 50 THEN 1 END = 1 FROM emp",
    apply: |node, context| {
        rewrite_parts_by_use(
            node,
            context.guard(),
            Contents::CASE,
            "The answer depends only on whether the WHEN is true.",
            &|part, used| tested_condition(part, used, context.guard()),
        )
    },
};

fn tested_condition(part: &Expr, used: Use, guard: Guard) -> Rewritten {
    let compared = part.as_comparison().filter(|(.., constant)| constant.as_literal().is_some());
    let case = compared.map_or(part, |(_, value, _)| value);
    let (ExprKind::Case, [when, then, otherwise], Type::Boolean) = (case.kind(), case.args(), part.ty())
    else {
        return Err(Miss::NoMatch);
    };
    let answer = |result: &Expr| match compared {
        Some((comparison, _, constant)) => {
            Some(comparison.eval(result.as_literal()?, constant.as_literal()?))
        }
        None => result.as_literal().map(Value::as_bool),
    };
    let Some((taken, skipped)) = answer(then).zip(answer(otherwise)) else { return Err(Miss::NoMatch) };
    if used == Use::Value && (taken.is_none() || skipped.is_none()) {
        let why = format!("{} is NULL for one branch, which no test of the WHEN gives.", brief(part));
        guard.refuse(
            Stake::Rows,
            why,
            "Give both branches a value other than NULL, or use the test as a condition.",
        )?;
    }
    let comparison = match (taken == Some(true), skipped == Some(true)) {
        (true, false) => Comparison::NotDistinct,
        (false, true) => Comparison::Distinct,
        _ => return Err(Miss::NoMatch),
    };
    Ok(Expr::comparison(comparison, when.clone(), Expr::boolean(true)))
}
