//! Sort keys that decide nothing. The result and a limit each have their own order.

use planlab_plan::{ColumnSet, Limit, Op, Output, Plan, SortKey};

use crate::rule::{Attempt, Context, Family, Miss, NO_MATCH, Rule, Stake, fired};
use crate::rules::lineage::constant;
use crate::rules::wording::listed;

/// The input and the order of an operator that sorts.
fn sorting(node: &Plan) -> Result<(&Plan, &[SortKey]), Miss> {
    match node.op() {
        Op::Limit(Limit { input, order, .. }) | Op::Output(Output { input, order, .. })
            if !order.is_empty() =>
        {
            Ok((input, order))
        }
        _ => Err(Miss::NoMatch),
    }
}

fn with_order(node: &Plan, order: Vec<SortKey>) -> Plan {
    match node.op() {
        Op::Limit(limit) => {
            node.with_op(Limit { top_n: limit.top_n && !order.is_empty(), order, ..limit.clone() })
        }
        Op::Output(output) => node.with_op(Output { order, ..output.clone() }),
        _ => node.clone(),
    }
}

/// Splits `order` into the keys that can tell rows of `input` apart that agree on `settled` and on the keys
/// before them, and those that are constant, repeats, or equal to an earlier one.
pub(crate) fn telling_keys(
    input: &Plan,
    mut settled: ColumnSet,
    order: &[SortKey],
) -> (Vec<SortKey>, Vec<SortKey>) {
    order.iter().cloned().partition(|key| {
        let equals_earlier = |class: &ColumnSet| class.contains(&key.column) && class.intersects(&settled);
        let is_idle = settled.contains(&key.column)
            || input.props().equivalences.iter().any(equals_earlier)
            || constant(input, &key.column).is_some();
        settled.insert(&key.column);
        !is_idle
    })
}

pub(crate) const REMOVE_NEEDLESS_SORT: Rule = Rule {
    name: "remove_needless_sort",
    title: "Remove the sort of one row",
    family: Family::Limits,
    summary: "Removes an ORDER BY whose input has at most one row.",
    conditions: &["the bound on the input's rows holds for any data"],
    gain: "No sort, and its keys need not be read.",
    example: "SELECT name FROM emp WHERE id = 3 ORDER BY sal",
    counter_example: "SELECT name FROM emp WHERE dept_id = 2 ORDER BY sal",
    apply: remove_needless_sort,
};

fn remove_needless_sort(node: &Plan, context: &mut Context) -> Attempt {
    let (input, order) = sorting(node)?;
    if !input.props().has_at_most_one_row() {
        let why = format!("The input may have several rows to order by {}.", listed(order));
        context.guard().refuse(
            Stake::Rows,
            why,
            "Sort an input of at most one row, such as a look-up by key or a total.",
        )?;
    }
    fired(
        with_order(node, Vec::new()),
        format!("There is at most one row, so it is in order by {} already.", listed(order)),
    )
}

pub(crate) const REMOVE_CONSTANT_SORT_KEY: Rule = Rule {
    name: "remove_constant_sort_key",
    title: "Drop constant and repeated sort keys",
    family: Family::Limits,
    summary: "Removes a sort key that has one value in all rows, or that repeats an earlier key.",
    conditions: &[
        "the key is fixed by a constant or a filter, or equals an earlier key",
        "no outer join or grouping set pads it",
    ],
    gain: "Fewer columns to compare, and perhaps no sort.",
    example: "SELECT name FROM emp WHERE dept_id = 1 ORDER BY dept_id, name",
    counter_example: "-- Below the join sal is always 40, but the left join pads it with NULL, so it still decides the order.\nSELECT d.name FROM dept d LEFT JOIN (SELECT * FROM emp WHERE sal = 40) e ON e.dept_id = d.id\nORDER BY e.sal, d.name",
    apply: remove_constant_sort_key,
};

fn remove_constant_sort_key(node: &Plan, _: &mut Context) -> Attempt {
    let (input, order) = sorting(node)?;
    let (telling, idle) = telling_keys(input, ColumnSet::new(), order);
    if idle.is_empty() {
        return NO_MATCH;
    }
    let reason = format!(
        "Sorting by {} decides nothing: the value is the same in all rows that tie on any earlier keys.",
        listed(&idle)
    );
    fired(with_order(node, telling), reason)
}

pub(crate) const REMOVE_TIE_BREAKERS: Rule = Rule {
    name: "remove_tie_breakers",
    title: "Drop sort keys after a unique one",
    family: Family::Limits,
    summary: "Removes the sort keys that follow keys on which no two rows agree.",
    conditions: &["the earlier keys include a key of the input, in which NULL comes at most once"],
    gain: "Fewer columns to read and to compare.",
    example: "SELECT name FROM emp ORDER BY id, sal",
    counter_example: "SELECT b.amt FROM emp e JOIN bonus b ON b.emp_id = e.id ORDER BY e.id, b.amt DESC",
    apply: remove_tie_breakers,
};

fn remove_tie_breakers(node: &Plan, context: &mut Context) -> Attempt {
    let (input, order @ [earlier @ .., _]) = sorting(node)? else { return NO_MATCH };
    let mut settled = ColumnSet::new();
    for (count, key) in (1..).zip(earlier) {
        settled.insert(&key.column);
        if input.props().is_unique_on(&settled) {
            let (deciding, idle) = order.split_at(count);
            let reason = format!(
                "No two rows agree on {}, so {} never has a tie to break.",
                listed(deciding),
                listed(idle)
            );
            return fired(with_order(node, deciding.to_vec()), reason);
        }
    }
    if earlier.is_empty() {
        return NO_MATCH;
    }
    let why = format!("No key says that the rows differ on {}.", listed(earlier));
    context.guard().refuse(
        Stake::Rows,
        why,
        "Begin the ORDER BY with all columns of a primary key of the input.",
    )?;
    fired(
        with_order(node, earlier.to_vec()),
        format!("The order by {} is taken to have no ties.", listed(earlier)),
    )
}
