//! Conditions on a part of a text or a date, which are ranges of the whole value in disguise.

use planlab_plan::{Comparison, Contents, DatePart, Expr, ExprKind, Function, Type, Value};

use super::{Rewritten, rewrite_parts};
use crate::rule::{Family, Guard, Miss, Rule, Stake, declined};
use crate::rules::wording::brief;

const WILDCARDS: [char; 2] = ['%', '_'];

/// The text and the constant pattern of a LIKE without ESCAPE.
fn like(part: &Expr) -> Result<(&Expr, &str), Miss> {
    let (ExprKind::Call(Function::Like), [text, pattern]) = (part.kind(), part.args()) else {
        return Err(Miss::NoMatch);
    };
    Ok((text, pattern.as_literal().and_then(Value::as_text).ok_or(Miss::NoMatch)?))
}

/// From `start` up to, but without, `end`.
fn within(value: &Expr, start: Expr, end: Expr) -> Expr {
    Expr::and(vec![
        Expr::comparison(Comparison::GreaterOrEqual, value.clone(), start),
        Expr::comparison(Comparison::Less, value.clone(), end),
    ])
}

pub(crate) const LIKE_TO_EQUALITY: Rule = Rule {
    name: "like_to_equality",
    title: "Turn LIKE into =",
    family: Family::Expressions,
    summary: "Turns a LIKE whose pattern has no wildcard into an equality.",
    conditions: &["the pattern is a constant without % and _", "there is no ESCAPE"],
    gain: "A cheaper test, which also tells other rules the column's value.",
    example: "SELECT id FROM emp WHERE name LIKE 'Ada'",
    counter_example: "SELECT id FROM emp WHERE name LIKE 'A_a'",
    apply: |node, context| {
        rewrite_parts(
            node,
            context.guard(),
            Contents::LIKE,
            "A pattern without wildcards matches only itself.",
            |part| {
                let (text, pattern) = like(part)?;
                if pattern.contains(WILDCARDS) {
                    let why = format!("The pattern {} has a wildcard.", brief(&part.args()[1]));
                    context.guard().refuse(Stake::Rows, why, "Use a pattern without % and _.")?;
                }
                Ok(Expr::comparison(Comparison::Equal, text.clone(), part.args()[1].clone()))
            },
        )
    },
};

pub(crate) const LIKE_PREFIX_TO_RANGE: Rule = Rule {
    name: "like_prefix_to_range",
    title: "Turn a prefix LIKE into a range",
    family: Family::Expressions,
    summary: "Turns x LIKE 'Ab%' into x >= 'Ab' AND x < 'Ac'.",
    conditions: &["the only wildcard is a % at the end", "text is ordered by its bytes"],
    gain: "Bounds on the column let sorted data be skipped. On other data, two comparisons cost more than the LIKE.",
    example: "SET rules.like_prefix_to_range = on;\nSELECT id FROM emp WHERE name LIKE 'A%'",
    counter_example: "SET rules.like_prefix_to_range = on;\nSELECT id FROM emp WHERE name LIKE '_d%'",
    apply: |node, context| {
        rewrite_parts(
            node,
            context.guard(),
            Contents::LIKE,
            "The texts that begin with a prefix sort together, before the next prefix.",
            |part| prefix_range(part, context.guard()),
        )
    },
};

fn prefix_range(part: &Expr, guard: Guard) -> Rewritten {
    let (text, pattern) = like(part)?;
    let prefix = pattern.trim_end_matches('%');
    if prefix == pattern || text.as_column().is_none() {
        return Err(Miss::NoMatch);
    }
    let mut next = prefix.to_owned();
    let successor = next.pop().and_then(|last| (last..=char::MAX).nth(1));
    let unbounded =
        || format!("The texts that match {} do not form one bounded range.", brief(&part.args()[1]));
    let remedy = "Begin the pattern with plain characters, and let a final % be its only wildcard.";
    let Some(successor) = successor else { return declined(unbounded(), remedy) };
    if prefix.contains(WILDCARDS) {
        guard.refuse(Stake::Rows, unbounded(), remedy)?;
    }
    next.push(successor);
    let [start, end] = [prefix, &next].map(|bound| Expr::literal(Value::text(bound), Type::Text));
    Ok(within(text, start, end))
}

pub(crate) const EXTRACT_YEAR_TO_RANGE: Rule = Rule {
    name: "extract_year_to_range",
    title: "Turn a test of the year into a range",
    family: Family::Expressions,
    summary: "Turns EXTRACT(year FROM d) = 2024 into d >= DATE '2024-01-01' AND d < DATE '2025-01-01'.",
    conditions: &[
        "the part is the year, the only one that never starts again",
        "it is compared with a constant",
    ],
    gain: "No calendar arithmetic for each row, and the scan can check the bounds of the column.",
    example: "SELECT count(*) FROM shop_orders WHERE EXTRACT(year FROM day) = 2024",
    counter_example: "SELECT count(*) FROM shop_orders WHERE EXTRACT(month FROM day) = 3",
    apply: |node, context| {
        rewrite_parts(
            node,
            context.guard(),
            Contents::EXTRACT,
            "A year runs from its first midnight up to that of the next year.",
            year_range,
        )
    },
};

fn year_range(part: &Expr) -> Rewritten {
    let Some((comparison, extract, constant)) = part.as_comparison() else { return Err(Miss::NoMatch) };
    let (ExprKind::Call(Function::Extract), [unit, moment], Some(Value::Integer(year))) =
        (extract.kind(), extract.args(), constant.as_literal())
    else {
        return Err(Miss::NoMatch);
    };
    if moment.as_column().is_none() || !matches!(moment.ty(), Type::Date | Type::Timestamp) {
        return Err(Miss::NoMatch);
    }
    if unit.as_literal().and_then(Value::as_text).and_then(DatePart::named) != Some(DatePart::Year) {
        let why = format!("{} is not the year, so its rows need not form one range.", brief(extract));
        return declined(why, "Test the year, or compare the date itself with two bounds.");
    }
    let start_of = |year: i128| match Value::parse(&format!("{year:04}-01-01"), moment.ty()) {
        Ok(start) if (1..=9999).contains(&year) => Ok(Expr::literal(start, moment.ty()).at(constant.span())),
        _ => {
            let why = format!("The year {year} is not between 1 and 9999.");
            declined(why, "Compare with a year from 1 to 9998.")
        }
    };
    let (start, end) = (start_of(*year)?, start_of(year + 1)?);
    let (comparison, bound) = match comparison {
        Comparison::Equal => return Ok(within(moment, start, end)),
        Comparison::Less | Comparison::GreaterOrEqual => (comparison, start),
        Comparison::LessOrEqual => (Comparison::Less, end),
        Comparison::Greater => (Comparison::GreaterOrEqual, end),
        _ => return Err(Miss::NoMatch),
    };
    Ok(Expr::comparison(comparison, moment.clone(), bound))
}
