//! Group keys that split no group, because the other keys leave them one value.

use std::collections::HashMap;

use planlab_plan::{Aggregate, AggregateCall, AggregateFunction, ColumnSet, Expr, NamedExpr, Plan};

use super::{as_aggregate, ill_typed, key_columns};
use crate::rule::{Attempt, Context, Family, Miss, NO_MATCH, Rule, Stake, fired};
use crate::rules::lineage::{Dependencies, constant, equal_means_same};
use crate::rules::rebuild::{define, named, release};
use crate::rules::remedies;
use crate::rules::wording::{brief, listed};

/// The aggregate without one key, whose column is then free to be defined anew, and what that key computed.
fn without_key(node: &Plan, index: usize, context: &mut Context) -> Result<(Aggregate<Plan>, Expr), Miss> {
    let key = &as_aggregate(node)?.keys[index];
    let is_taken = key.is_pass_through() && context.needed.contains(&key.column);
    let (node, _) = release(node, is_taken.then_some(&key.column), context.ids);
    let mut aggregate = as_aggregate(&node)?.clone();
    let removed = aggregate.keys.remove(index);
    Ok((aggregate, removed.expr))
}

/// Computes a key as `value` after the grouping instead.
fn compute_afterwards(node: &Plan, index: usize, value: Expr, context: &mut Context) -> Result<Plan, Miss> {
    let item = named(&as_aggregate(node)?.keys[index].column, value);
    let (fewer, _) = without_key(node, index, context)?;
    Ok(define(node.with_op(fewer), vec![item], context))
}

pub(crate) const REMOVE_CONSTANT_GROUP_KEY: Rule = Rule {
    name: "remove_constant_group_key",
    title: "Remove a constant group key",
    family: Family::Aggregates,
    summary: "Takes a key that has one value out of GROUP BY, and adds that value to each group afterwards.",
    conditions: &["the key is a constant, or a filter equates it with one", "another key is left"],
    gain: "A shorter key to hash and to store.",
    example: "SELECT dept_id, sal, count(*) FROM emp WHERE dept_id = 1 GROUP BY dept_id, sal",
    counter_example: "SELECT dept_id, count(*) FROM emp WHERE dept_id = 9 GROUP BY dept_id",
    apply: remove_constant_group_key,
};

fn remove_constant_group_key(node: &Plan, context: &mut Context) -> Attempt {
    let aggregate = as_aggregate(node)?;
    let found = aggregate.keys.iter().enumerate().find_map(|(index, key)| match key.expr.as_column() {
        Some(column) => Some((index, key, constant(&aggregate.input, column)?)),
        None => key.expr.as_literal().map(|_| (index, key, &key.expr)),
    });
    let (index, key, value) = found.ok_or(Miss::NoMatch)?;
    if aggregate.keys.len() == 1 {
        let why = format!(
            "{} is always {}, but without any key the aggregate would give a row even for an empty input.",
            key.column,
            brief(value)
        );
        context.guard().refuse(Stake::Rows, why, "Group by another column too.")?;
    }
    let reason = format!("{} is {} in every row, so it splits no group.", key.column, brief(value));
    fired(compute_afterwards(node, index, value.clone(), context)?, reason)
}

pub(crate) const REMOVE_DERIVED_GROUP_KEY: Rule = Rule {
    name: "remove_derived_group_key",
    title: "Remove a computed group key",
    family: Family::Aggregates,
    summary: "Takes a key out of GROUP BY that equals another or is computed from the others, and computes it for each group.",
    conditions: &["the key is a repeatable expression of other keys, or a join equates it with one"],
    gain: "A shorter key, and the expression is computed for each group instead of each row.",
    example: "SELECT sal, sal / 10, count(*) FROM emp GROUP BY sal, sal / 10",
    counter_example: "SELECT count(*) FROM emp GROUP BY sal, sal + floor(random())",
    apply: remove_derived_group_key,
};

fn remove_derived_group_key(node: &Plan, context: &mut Context) -> Attempt {
    let Aggregate { input, keys, .. } = as_aggregate(node)?;
    if keys.len() < 2 {
        return NO_MATCH;
    }
    let is_exact = |key: &&NamedExpr| equal_means_same(key.column.ty()) && !key.expr.is_volatile();
    let by_expr: HashMap<&Expr, &NamedExpr> =
        keys.iter().rev().filter(is_exact).map(|key| (&key.expr, key)).collect();
    let mut outcome = NO_MATCH;
    for (index, key) in keys.iter().enumerate().rev().filter(|(_, key)| !key.expr.columns().is_empty()) {
        let other_key = |part: &Expr| by_expr.get(part).filter(|other| other.column != key.column).copied();
        let equal_key = |part: &Expr| {
            let class = input
                .props()
                .equivalences
                .iter()
                .find(|class| part.as_column().is_some_and(|own| class.contains(own)))?;
            input.props().columns_in(class).find_map(|column| other_key(&Expr::column(column)))
        };
        let mut used = ColumnSet::new();
        let value = key.expr.replace(&mut |part| {
            let other = other_key(part).or_else(|| equal_key(part))?;
            used.insert(&other.column);
            Some(Expr::column(&other.column))
        });
        if !value.columns().is_subset(&used) {
            continue;
        }
        if value.is_volatile() {
            let why = format!("{} gives another value each time, so it can split a group.", brief(&key.expr));
            if let Err(refusal) = context.guard().refuse(Stake::Rows, why, remedies::VOLATILE) {
                outcome = Err(refusal);
                continue;
            }
        }
        let reason = format!(
            "The key {} can be computed from the other keys, as {}, so it splits no group.",
            key.column,
            brief(&value)
        );
        return fired(compute_afterwards(node, index, value, context)?, reason);
    }
    outcome
}

pub(crate) const REMOVE_DEPENDENT_GROUP_KEY: Rule = Rule {
    name: "remove_dependent_group_key",
    title: "Remove a dependent group key",
    family: Family::Aggregates,
    summary: "Takes a column out of GROUP BY that the other keys determine. If it is read, min() picks its one value.",
    conditions: &["the other keys include a key of the column's table, directly or through equalities"],
    gain: "A shorter key to hash and to compare.",
    example: "SELECT d.id, d.name, count(*) FROM dept d JOIN emp e ON e.dept_id = d.id GROUP BY d.id, d.name",
    counter_example: "SELECT d.name, e.sal, count(*) FROM dept d JOIN emp e ON e.dept_id = d.id GROUP BY d.name, e.sal",
    apply: remove_dependent_group_key,
};

fn remove_dependent_group_key(node: &Plan, context: &mut Context) -> Attempt {
    let Aggregate { input, keys, calls } = as_aggregate(node)?;
    // A DISTINCT that needs a min() would be no cheaper, and other rules would no longer know it.
    let may_go = |key: &NamedExpr| !calls.is_empty() || !context.needed.contains(&key.column);
    if keys.len() < 2 || !keys.iter().any(may_go) || input.nodes().all(|below| below.props().keys.is_empty())
    {
        return NO_MATCH;
    }
    let dependencies = Dependencies::of(input);
    let others = |key: &NamedExpr| key_columns(keys.iter().filter(|other| other.column != key.column));
    let is_determined = |key: &NamedExpr| {
        may_go(key)
            && key.expr.as_column().is_some_and(|column| dependencies.closure(others(key)).contains(column))
    };
    let index = match keys.iter().rposition(is_determined) {
        Some(index) => index,
        None => {
            let why = format!(
                "No key of a table shows that one of {} follows from the others.",
                listed(keys.iter().map(|key| &key.column))
            );
            context.guard().refuse(
                Stake::Rows,
                why,
                "Group by the primary key of a table too, which decides its other columns.",
            )?;
            keys.iter().rposition(may_go).ok_or(Miss::NoMatch)?
        }
    };
    let column = &keys[index].column;
    let (mut fewer, value) = without_key(node, index, context)?;
    let mut reason = format!(
        "Because of a key, rows that agree on {} also agree on {column}, so it splits no group.",
        listed(fewer.keys.iter().map(|key| &key.column))
    );
    if context.needed.contains(column) {
        let only_value = AggregateCall::new(AggregateFunction::Min, vec![value], false).map_err(ill_typed)?;
        if only_value.ty != column.ty() {
            return NO_MATCH;
        }
        fewer.calls.push((column.clone(), only_value));
        reason += " Its least value in a group is its only one.";
    }
    fired(node.with_op(fewer), reason)
}
