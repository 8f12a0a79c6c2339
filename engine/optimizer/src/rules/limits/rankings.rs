//! Limits and the windows that number rows.

use planlab_plan::{Column, Comparison, Expr, Filter, Op, Plan, Positional, Value, Window, WindowCall};

use super::pushdown::{first_rows, reach};
use crate::rule::{Attempt, Context, Family, Guard, Miss, NO_MATCH, Rule, Stake, fired};
use crate::rules::with_conjuncts;
use crate::rules::wording::{brief, listed};

/// Passes if the first rows of the window's order get the same results without the rows after them.
fn only_looks_back(window: &Window<Plan>, guard: Guard) -> Result<(), Miss> {
    if !window.partition.is_empty() {
        let why =
            format!("The window starts again for each {}, and a limit would not.", listed(&window.partition));
        guard.refuse(Stake::Rows, why, "Leave out the PARTITION BY.")?;
    }
    let counts_up = |call: &WindowCall| {
        matches!(call.as_positional(), Some(Positional::RowNumber | Positional::Rank | Positional::DenseRank))
    };
    match window.calls.iter().find(|(_, call)| !counts_up(call)) {
        Some((result, _)) => {
            let why = format!("The value of {result} may depend on the rows that a limit would cut off.");
            guard.refuse(
                Stake::Rows,
                why,
                "Use only row_number, rank and dense_rank, which never look at later rows.",
            )
        }
        None => Ok(()),
    }
}

pub(crate) const PUSH_LIMIT_BELOW_WINDOW: Rule = Rule {
    name: "push_limit_below_window",
    title: "Push limit below ranking",
    family: Family::Limits,
    summary: "Copies a limit below a window that only numbers or ranks the rows in the limit's own order.",
    conditions: &[
        "the window has no partition, and only row_number, rank and dense_rank",
        "the limit has no order, or its order is the start of the window's",
    ],
    gain: "A top-N takes the place of a sort of all rows.",
    example: "SELECT id, row_number() OVER (ORDER BY id) FROM emp ORDER BY id LIMIT 2",
    counter_example: "SELECT id, count(*) OVER () FROM emp ORDER BY id LIMIT 2",
    apply: push_limit_below_window,
};

fn push_limit_below_window(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Limit(limit) = node.op() else { return NO_MATCH };
    let Op::Window(window) = limit.input.op() else { return NO_MATCH };
    only_looks_back(window, context.guard())?;
    if !window.order.starts_with(&limit.order) {
        let why = format!("The limit orders by {}, and the window does not.", listed(&limit.order));
        context.guard().refuse(Stake::Rows, why, "Give the query the same ORDER BY as the window.")?;
    }
    let rows = reach(limit)?;
    let limited =
        first_rows(&window.input, window.order.clone(), rows, node, context).ok_or(Miss::NoMatch)?;
    let reason = format!(
        "The rows up to number {rows} in the window's order are enough, and no later row changes their {}.",
        listed(window.calls.iter().map(|(result, _)| result))
    );
    fired(node.with_input(0, limit.input.with_input(0, limited)), reason)
}

pub(crate) const ROW_NUMBER_TO_LIMIT: Rule = Rule {
    name: "row_number_to_limit",
    title: "Turn a row_number filter into a limit",
    family: Family::Windows,
    summary: "Turns the filter row_number() <= N into a limit below the window.",
    conditions: &[
        "it is row_number, since ranks repeat",
        "the window has no partition, and only numbers or ranks the rows",
    ],
    gain: "A top-N takes the place of a sort of all rows.",
    example: "SELECT * FROM (SELECT name, row_number() OVER (ORDER BY id DESC) AS n FROM emp) t WHERE n <= 2",
    counter_example: "SELECT * FROM (SELECT name, rank() OVER (ORDER BY dept_id) AS n FROM emp) t WHERE n <= 1",
    apply: row_number_to_limit,
};

fn row_number_to_limit(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Filter(Filter { input: below, conjuncts }) = node.op() else { return NO_MATCH };
    let Op::Window(window) = below.op() else { return NO_MATCH };
    let guard = context.guard();
    let mut miss = Miss::NoMatch;
    for (index, conjunct) in conjuncts.iter().enumerate().filter(|(_, conjunct)| guard.considers(conjunct)) {
        let Some((column, rows)) = highest_place(&conjunct.expr) else { continue };
        let call = window.calls.iter().find(|(result, _)| result == column);
        let has_ties = match call.and_then(|(_, call)| call.as_positional()) {
            Some(Positional::RowNumber) => false,
            Some(Positional::Rank | Positional::DenseRank) => true,
            _ => continue,
        };
        let limited = guard.attempt(|| {
            if has_ties {
                let why = format!("Rows that tie share a value of {column}, so more than {rows} may pass.");
                guard.refuse(
                    Stake::Rows,
                    why,
                    "Use row_number, which gives each row a number of its own.",
                )?;
            }
            only_looks_back(window, guard)?;
            first_rows(&window.input, window.order.clone(), rows, node, context).ok_or(Miss::NoMatch)
        });
        let limited = match limited {
            Ok(limited) => limited,
            Err(why) => {
                miss = why.or(miss);
                continue;
            }
        };
        let reason = format!(
            "{} keeps the rows up to number {rows} in the window's order, and no later row changes their numbers.",
            brief(&conjunct.expr)
        );
        let mut rest = conjuncts.clone();
        rest.remove(index);
        return fired(with_conjuncts(&node.with_input(0, below.with_input(0, limited)), rest), reason);
    }
    Err(miss)
}

/// For a condition that keeps the numbers from 1 to some N, its column and that N.
fn highest_place(condition: &Expr) -> Option<(&Column, u64)> {
    let (comparison, value, bound) = condition.as_comparison()?;
    let highest = match (comparison, bound.as_literal()?) {
        (Comparison::LessOrEqual, Value::Integer(bound)) | (Comparison::Equal, Value::Integer(bound @ 1)) => {
            *bound
        }
        (Comparison::Less, Value::Integer(bound)) => bound.saturating_sub(1),
        _ => return None,
    };
    Some((value.as_column()?, u64::try_from(highest.max(0)).ok()?))
}
