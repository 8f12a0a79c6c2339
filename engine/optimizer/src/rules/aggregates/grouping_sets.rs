//! GROUPING SETS, ROLLUP and CUBE as plain aggregates.

use planlab_plan::{Aggregate, Column, Expr, GroupingSets, NamedExpr, Op, Plan, Type, Value};

use crate::rule::{Attempt, Context, Family, NO_MATCH, Rule, fired};
use crate::rules::rebuild::{as_nulls, check_copies, define, named, needed_columns, release, union_of};
use crate::rules::wording::listed;

/// The rows of one set, with the columns of `node`.
fn rows_of_set(node: &Plan, grouping: &GroupingSets<Plan>, set: &[Column], context: &mut Context) -> Plan {
    let (keys, padded): (Vec<NamedExpr>, Vec<NamedExpr>) =
        grouping.keys.iter().cloned().partition(|key| set.contains(&key.column));
    let aggregate =
        node.with_op(Aggregate { input: grouping.input.clone(), keys, calls: grouping.calls.clone() });
    let from_input = padded.iter().filter(|key| key.is_pass_through()).map(|key| &key.column);
    let (aggregate, _) = release(&aggregate, from_input, context.ids);
    let mut constants = as_nulls(padded.iter().map(|key| &key.column));
    constants.extend(grouping.masks.iter().map(|mask| {
        named(&mask.column, Expr::literal(Value::Integer(mask.value_in(set).into()), Type::BigInt))
    }));
    define(aggregate, constants, context)
}

pub(crate) const GROUPING_SET_TO_AGGREGATE: Rule = Rule {
    name: "grouping_set_to_aggregate",
    title: "Turn one grouping set into GROUP BY",
    family: Family::Aggregates,
    summary: "Replaces grouping sets that are only one set with a plain aggregate. GROUPING() becomes a constant.",
    conditions: &["there is one set"],
    gain: "The rules for plain aggregates now apply.",
    example: "SELECT dept_id, GROUPING(dept_id), count(*) FROM emp GROUP BY GROUPING SETS ((dept_id))",
    counter_example: "-- The set is listed twice, so each group comes out twice. A plain GROUP BY would give it once.\nSELECT dept_id, count(*) FROM emp GROUP BY GROUPING SETS ((dept_id), (dept_id))",
    apply: |node, context| match node.op() {
        Op::GroupingSets(grouping) if grouping.sets.len() == 1 => {
            let set = &grouping.sets[0];
            let reason = format!("The only set groups by {}, as a plain GROUP BY does.", listed(set));
            fired(rows_of_set(node, grouping, set, context), reason)
        }
        _ => NO_MATCH,
    },
};

pub(crate) const GROUPING_SETS_TO_UNION: Rule = Rule {
    name: "grouping_sets_to_union",
    title: "Turn grouping sets into a union",
    family: Family::Aggregates,
    summary: "Writes grouping sets as their definition: a UNION ALL of one aggregate for each set, padded with NULLs.",
    conditions: &[
        "copies of the input give the same rows",
        "the empty set still gives a row if there is no input",
    ],
    gain: "Each set can be optimized by itself, at the price of reading the input again.",
    example: "SET rules.grouping_sets_to_union = on;\nSELECT dept_id, GROUPING(dept_id), count(*) FROM emp GROUP BY ROLLUP (dept_id)",
    counter_example: "SET rules.grouping_sets_to_union = on;\nSELECT dept_id, count(*) FROM emp WHERE random() < 2 GROUP BY ROLLUP (dept_id)",
    apply: grouping_sets_to_union,
};

fn grouping_sets_to_union(node: &Plan, context: &mut Context) -> Attempt {
    let Op::GroupingSets(grouping) = node.op() else { return NO_MATCH };
    if grouping.sets.len() < 2 {
        return NO_MATCH;
    }
    check_copies(node, grouping.sets.len(), context)?;
    let inputs =
        grouping.sets.iter().map(|set| rows_of_set(node, grouping, set, context).copy(context.ids)).collect();
    let reason = format!(
        "Each of the {} sets groups all rows by itself, and has NULL for each key ({}) that it leaves out.",
        grouping.sets.len(),
        listed(grouping.keys.iter().map(|key| &key.column))
    );
    fired(union_of(node, needed_columns(node, context), inputs, context.ids), reason)
}
