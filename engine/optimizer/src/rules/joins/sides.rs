//! Which side of a join is held in memory. Unless told otherwise, the executor holds the right side.

use planlab_plan::{Join, JoinKind, Op, Plan, Side};

use crate::rule::{Attempt, Context, Family, Miss, NO_MATCH, Rule, Stake, fired};
use crate::rules::wording::{rows, tables};

/// The right side must be this many times larger than the left for a change to be worth a step.
const CLEARLY_LARGER: f64 = 1.5;

pub(crate) const SWAP_JOIN_INPUTS: Rule = Rule {
    name: "swap_join_inputs",
    title: "Swap join inputs",
    family: Family::Joins,
    summary: "Puts the smaller input of an inner join on the right, which is the side that is held in memory.",
    conditions: &["the join is inner", "its left side is estimated to be clearly smaller"],
    gain: "A smaller hash table, which is quicker to build and to probe.",
    example: "SELECT c.city, o.day FROM shop_customers c JOIN shop_orders o ON o.customer_id = c.id",
    counter_example: "SELECT c.city, o.day FROM shop_orders o JOIN shop_customers c ON o.customer_id = c.id",
    apply: swap_join_inputs,
};

fn swap_join_inputs(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Join(join @ Join { kind: JoinKind::Inner, .. }) = node.op() else { return NO_MATCH };
    let sizes = smaller_left_side(join, context)?;
    let swapped = Join { left: join.right.clone(), right: join.left.clone(), ..join.clone() };
    fired(node.with_op(swapped), format!("An inner join treats its sides alike. {sizes}"))
}

pub(crate) const HOLD_LEFT_SIDE: Rule = Rule {
    name: "hold_left_side",
    title: "Hold the smaller side",
    family: Family::Joins,
    summary: "Lets a join whose sides cannot be swapped hold its left side in memory, and stream the right side past it.",
    conditions: &["the join is not inner", "its left side is estimated to be clearly smaller"],
    gain: "A smaller hash table, which is quicker to build and to probe.",
    example: "SELECT c.city, o.day FROM shop_customers c LEFT JOIN shop_orders o ON o.customer_id = c.id",
    counter_example: "SELECT c.city, o.day\nFROM shop_orders o LEFT JOIN shop_customers c ON o.customer_id = c.id AND c.city <> 'Oslo'",
    apply: hold_left_side,
};

fn hold_left_side(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Join(join @ Join { build: Side::Right, .. }) = node.op() else { return NO_MATCH };
    if join.kind == JoinKind::Inner {
        return NO_MATCH;
    }
    let sizes = smaller_left_side(join, context)?;
    let reason = format!("The {} finds the same matches whichever side it holds. {sizes}", join.kind.words());
    fired(node.with_op(Join { build: Side::Left, ..join.clone() }), reason)
}

/// A sentence on the sizes of both sides. Declines unless the left one is clearly the smaller.
fn smaller_left_side(join: &Join<Plan>, context: &mut Context) -> Result<String, Miss> {
    let estimator = context.estimator();
    let (left, right) = (estimator.rows(&join.left), estimator.rows(&join.right));
    if left * CLEARLY_LARGER >= right {
        let why = format!(
            "The left side has an estimated {}, which is not clearly fewer than the right side's {}.",
            rows(left),
            rows(right)
        );
        context.guard().refuse(
            Stake::Work,
            why,
            "Put the clearly smaller input on the left, or filter that side.",
        )?;
    }
    Ok(format!(
        "The side with {} has an estimated {}, and the other has {}.",
        tables(&join.left),
        rows(left),
        rows(right)
    ))
}
