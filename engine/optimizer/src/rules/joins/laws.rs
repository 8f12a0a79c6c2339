//! The laws by which two joins, or the sides of one, change places.

use planlab_plan::{Conjunct, Join, JoinKind, Op, Plan, Side};

use super::elimination::one_sided_outer_join;
use super::graph::{as_inner_join, as_semi_or_anti_join};
use super::order::WORTHWHILE;
use crate::rule::{
    Attempt, Context, Family, Guard, Miss, NO_MATCH, Rule, Stake, declined, fired, on_either_side,
};
use crate::rules::rebuild::{check_movable, check_repeatable};
use crate::rules::wording::{brief, rows, tables};
use crate::rules::{columns_read, remedies};

/// The share of rows that a semi join keeps is a rough guess, so one must promise this much less than another.
const CLEARLY_FEWER: f64 = 0.5;

pub(crate) const RIGHT_JOIN_TO_LEFT: Rule = Rule {
    name: "right_join_to_left",
    title: "Turn right join into left",
    family: Family::Joins,
    summary: "Swaps the sides of a right join, which makes it a left join.",
    conditions: &["the join is a right join", "its kind changes with its sides"],
    gain: "One kind of outer join fewer to think about. The work is the same.",
    example: "SET rules.right_join_to_left = on;\nSELECT e.name, d.name FROM emp e RIGHT JOIN dept d ON e.dept_id = d.id",
    counter_example: "-- A full join keeps the unmatched rows of both sides. A left join would lose those of one.\nSET rules.right_join_to_left = on;\nSELECT e.name, d.name FROM emp e FULL JOIN dept d ON e.dept_id = d.id",
    apply: |node, _| {
        let Op::Join(join @ Join { kind: JoinKind::Right, .. }) = node.op() else { return NO_MATCH };
        let swapped = Join::new(JoinKind::Left, join.right.clone(), join.left.clone(), join.on.clone());
        let reason = format!(
            "Both joins keep each row of {}, and pad {} where it has no match.",
            tables(&join.right),
            tables(&join.left)
        );
        fired(node.with_op(swapped), reason)
    },
};

pub(crate) const ASSOCIATE_JOINS: Rule = Rule {
    name: "associate_joins",
    title: "Associate joins",
    family: Family::Joins,
    summary: "Turns (A join B) join C into A join (B join C).",
    conditions: &["both joins are inner", "a condition links B and C", "no condition can fail or vary"],
    gain: "Another order, which pays if B join C is smaller than A join B.",
    example: "SET rules.associate_joins = on; SET rules.order_joins_greedily = off;\nSELECT d.name, b.amt FROM dept d JOIN emp e ON e.dept_id = d.id JOIN bonus b ON b.emp_id = e.id",
    counter_example: "SET rules.associate_joins = on; SET rules.order_joins_greedily = off;\nSELECT d.name, b.amt FROM emp e JOIN dept d ON e.dept_id = d.id JOIN bonus b ON b.emp_id = e.id",
    apply: associate_joins,
};

fn associate_joins(node: &Plan, context: &mut Context) -> Attempt {
    let Some(upper) = as_inner_join(node) else { return outer_join_first(node, context.guard()) };
    let Op::Join(lower) = upper.left.op() else { return NO_MATCH };
    let (a, b, c) = (&lower.left, &lower.right, &upper.right);
    if lower.kind != JoinKind::Inner {
        let why =
            format!("The lower join is a {}, and only inner joins associate freely.", lower.kind.words());
        context.guard().refuse(
            Stake::Rows,
            why,
            "Make the lower join inner: write it so, or reject its padded rows above it.",
        )?;
    }
    let reads =
        |conjunct: &Conjunct, side: &Plan| conjunct.expr.columns().intersects(&side.props().column_set);
    let (above, below): (Vec<_>, Vec<_>) =
        lower.on.iter().chain(&upper.on).cloned().partition(|on| reads(on, a));
    if !below.iter().any(|on| reads(on, b) && reads(on, c)) {
        let why =
            format!("No condition links {} with {}, so their join would be a product.", tables(b), tables(c));
        context.guard().refuse(
            Stake::Work,
            why,
            "Add a condition between the second and the third table.",
        )?;
    }
    check_movable(above.iter().chain(&below).map(|conjunct| &conjunct.expr), context.guard())?;
    let first = node.with_op(Join::new(JoinKind::Inner, b.clone(), c.clone(), below));
    let reason = format!(
        "Either way the result is each combination of rows that passes all conditions, so {} can be joined first.",
        tables(&first)
    );
    fired(upper.left.with_op(Join::new(lower.kind.clone(), a.clone(), first, above)), reason)
}

/// A left join (B join C) as (A left join B) join C, which is tempting but never legal.
fn outer_join_first(node: &Plan, guard: Guard) -> Attempt {
    let (outer, padded) = one_sided_outer_join(node).ok_or(Miss::NoMatch)?;
    let below = outer.input(padded);
    let inner = as_inner_join(below).ok_or(Miss::NoMatch)?;
    let read = columns_read(&outer.on);
    let is_unread = |side: &Side| !read.intersects(&inner.input(*side).props().column_set);
    let last = [Side::Right, Side::Left].into_iter().find(is_unread).ok_or(Miss::NoMatch)?;
    let (kind, later) = (outer.kind.words(), tables(inner.input(last)));
    let why = format!("Done after the {kind}, the join with {later} would drop the rows that are padded.");
    guard.refuse(Stake::Rows, why, remedies::REJECT_PADDING)?;
    let first = node.with_input(padded as usize, inner.input(last.other()).clone());
    let reason = format!("The {kind} does not read {later}, so it is done first.");
    fired(below.with_input(last.other() as usize, first), reason)
}

pub(crate) const PUSH_JOIN_BELOW_OUTER_JOIN: Rule = Rule {
    name: "push_join_below_outer_join",
    title: "Push inner join below outer join",
    family: Family::Joins,
    summary: "Turns (A left join B) join C into (A join C) left join B.",
    conditions: &["the inner join does not read the padded side", "it is estimated to remove rows"],
    gain: "The outer join is made only for the rows that the inner join keeps.",
    example: "SELECT o.id, i.price\nFROM shop_orders o LEFT JOIN shop_items i ON i.order_id = o.id AND i.quantity > 5\nJOIN shop_customers c ON o.customer_id = c.id\nWHERE c.city = 'Lisbon'",
    counter_example: "SELECT e.name, d.name\nFROM emp e LEFT JOIN bonus b ON b.emp_id = e.id JOIN dept d ON d.quota = coalesce(b.amt, 0)",
    apply: push_join_below_outer_join,
};

fn push_join_below_outer_join(node: &Plan, context: &mut Context) -> Attempt {
    let inner = as_inner_join(node).ok_or(Miss::NoMatch)?;
    on_either_side(context.guard(), |side| {
        let below = inner.input(side);
        let (outer, padded) = one_sided_outer_join(below).ok_or(Miss::NoMatch)?;
        let (kept, nulls) = (outer.input(padded.other()), &outer.input(padded).props().column_set);
        if let Some(reader) = inner.on.iter().find(|conjunct| conjunct.expr.columns().intersects(nulls)) {
            let why = format!("{} reads the padded side of the {}.", brief(&reader.expr), outer.kind.words());
            return declined(why, "Let the inner join read only the side that the outer join keeps.");
        }
        check_repeatable(node.op().exprs().into_iter().chain(below.op().exprs()), context.guard())?;
        let (before, after) = (context.estimator().rows(below), context.estimator().rows(node));
        if after > before * WORTHWHILE {
            let why = format!(
                "The inner join makes an estimated {} of {}, so it would save the {} nothing.",
                rows(after),
                rows(before),
                outer.kind.words()
            );
            context.guard().refuse(
                Stake::Work,
                why,
                "Filter the other side of the inner join, so that the join removes rows.",
            )?;
        }
        let reason = format!(
            "The inner join does not read {}, and the {} keeps every row of {}, so either can come first.",
            tables(outer.input(padded)),
            outer.kind.words(),
            tables(kept)
        );
        fired(below.with_input(padded.other() as usize, node.with_input(side as usize, kept.clone())), reason)
    })
}

pub(crate) const SWAP_SEMI_JOINS: Rule = Rule {
    name: "swap_semi_joins",
    title: "Swap two semi joins",
    family: Family::Joins,
    summary: "Of two semi or anti joins on the same rows, runs first the one that keeps fewer.",
    conditions: &[
        "neither condition can fail or vary",
        "the upper one is estimated to keep clearly fewer rows",
    ],
    gain: "The other one is asked about fewer rows.",
    example: "SELECT count(*) FROM shop_orders o\nWHERE id IN (SELECT order_id FROM shop_items)\nAND customer_id IN (SELECT customer_id FROM shop_orders WHERE day = DATE '2024-03-01')",
    counter_example: "SELECT name FROM dept d\nWHERE id IN (SELECT dept_id FROM emp)\nAND EXISTS (SELECT 1 FROM bonus b WHERE b.amt = 60 / d.id)",
    apply: swap_semi_joins,
};

fn swap_semi_joins(node: &Plan, context: &mut Context) -> Attempt {
    let upper = as_semi_or_anti_join(node).ok_or(Miss::NoMatch)?;
    let lower = as_semi_or_anti_join(&upper.left).ok_or(Miss::NoMatch)?;
    check_movable(node.op().exprs().into_iter().chain(upper.left.op().exprs()), context.guard())?;
    let first = node.with_input(0, lower.left.clone());
    let (before, after) = (context.estimator().rows(&upper.left), context.estimator().rows(&first));
    if after >= before * CLEARLY_FEWER {
        let why = format!(
            "Run first, the test against {} would leave an estimated {} instead of {}.",
            tables(&upper.right),
            rows(after),
            rows(before)
        );
        context.guard().refuse(
            Stake::Work,
            why,
            "Give the later subquery a filter that lets far fewer rows find a match.",
        )?;
    }
    let reason = format!(
        "A row must pass both tests, in either order. The one against {} leaves an estimated {}, and the other would leave {}.",
        tables(&upper.right),
        rows(after),
        rows(before)
    );
    fired(upper.left.with_input(0, first), reason)
}
