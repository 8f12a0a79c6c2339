//! Unions and DISTINCT.

use planlab_plan::{Aggregate, ColumnSet, NamedExpr, Op, Plan, Project, Union, UnionInput};

use crate::rule::{Attempt, Context, Family, NO_MATCH, Rule, Stake, fired};
use crate::rules::remedies;
use crate::rules::wording::listed;

pub(crate) const UNION_TO_DISTINCT: Rule = Rule {
    name: "union_to_distinct",
    title: "Split UNION into UNION ALL and distinct",
    family: Family::Sets,
    summary: "Writes UNION as what it means: all rows of the inputs, and then each different row once.",
    conditions: &["the union drops repeated rows"],
    gain: "Two simple operators, each with its own rules, and the cost of UNION becomes visible.",
    example: "SELECT sal FROM emp UNION SELECT amt FROM bonus",
    counter_example: "-- UNION ALL keeps repeated rows. A distinct would drop the second salary of 100.\nSELECT sal FROM emp UNION ALL SELECT amt FROM bonus",
    apply: union_to_distinct,
};

fn union_to_distinct(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Union(union @ Union { all: false, .. }) = node.op() else { return NO_MATCH };
    let input = node.with_op(Union { all: true, ..union.clone() });
    let keys = union.columns.iter().map(NamedExpr::pass_through).collect();
    let reason = format!(
        "UNION keeps one row for each value of {}, and so does a distinct. Both count NULLs as equal.",
        listed(&union.columns)
    );
    fired(context.ids.node(Aggregate { input, keys, calls: Vec::new() }, node.span()), reason)
}

pub(crate) const MERGE_UNIONS: Rule = Rule {
    name: "merge_unions",
    title: "Merge unions",
    family: Family::Sets,
    summary: "Makes one union of a union that is an input of another.",
    conditions: &["the inner union keeps repeated rows, or the outer one drops them anyway"],
    gain: "One operator for all inputs, and repeated rows are looked for at most once.",
    example: "SELECT id FROM emp UNION ALL (SELECT id FROM dept UNION ALL SELECT emp_id FROM bonus)",
    counter_example: "SELECT id FROM emp UNION ALL (SELECT id FROM dept UNION SELECT emp_id FROM bonus)",
    apply: merge_unions,
};

fn merge_unions(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Union(outer) = node.op() else { return NO_MATCH };
    let mut outcome = NO_MATCH;
    for (index, branch) in outer.inputs.iter().enumerate() {
        let inner = match branch.input.op() {
            Op::Union(inner) if inner.all || !outer.all => inner,
            Op::Union(inner @ Union { columns, .. }) => {
                let why = format!(
                    "The inner union drops repeats of {}, and the outer one would keep them.",
                    listed(columns)
                );
                if let Err(refusal) = context.guard().refuse(
                    Stake::Rows,
                    why,
                    "Write UNION ALL for the inner union, or UNION for the outer one.",
                ) {
                    outcome = Err(refusal);
                    continue;
                }
                inner
            }
            _ => continue,
        };
        let positions =
            || branch.columns.iter().filter_map(|read| inner.columns.iter().position(|own| own == read));
        let lifted = inner.inputs.iter().map(|nested| UnionInput {
            input: nested.input.clone(),
            columns: positions().map(|position| nested.columns[position].clone()).collect(),
        });
        let mut merged = outer.clone();
        merged.inputs.splice(index..=index, lifted);
        let why = if inner.all {
            "only hands on the rows of its inputs"
        } else {
            "drops only repeats that the outer one drops too"
        };
        let reason = format!("The inner union, which makes {}, {why}.", listed(&inner.columns));
        return fired(node.with_op(merged), reason);
    }
    outcome
}

pub(crate) const REMOVE_INNER_DISTINCT: Rule = Rule {
    name: "remove_inner_distinct",
    title: "Remove a DISTINCT inside a UNION",
    family: Family::Sets,
    summary: "Removes a DISTINCT from an input of a union whose repeated rows are dropped afterwards anyway.",
    conditions: &["a DISTINCT stands right above the UNION ALL"],
    gain: "Repeated rows are looked for once, and nested unions can merge.",
    example: "SELECT DISTINCT sal FROM emp UNION SELECT amt FROM bonus",
    counter_example: "SELECT count(*) FROM (SELECT DISTINCT sal FROM emp UNION ALL SELECT amt FROM bonus) t",
    apply: remove_inner_distinct,
};

fn as_distinct(plan: &Plan) -> Option<&Aggregate<Plan>> {
    match plan.op() {
        Op::Aggregate(distinct) if distinct.calls.is_empty() && !distinct.keys.is_empty() => Some(distinct),
        _ => None,
    }
}

/// What is left of the distinct `node` if it hands on all rows.
fn keeping_repeats(node: &Plan, Aggregate { input, keys, .. }: &Aggregate<Plan>) -> Plan {
    match keys.iter().all(NamedExpr::is_pass_through) {
        true => input.clone(),
        false => node.with_op(Project { input: input.clone(), items: keys.clone() }),
    }
}

fn remove_inner_distinct(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Aggregate(outer) = node.op() else { return NO_MATCH };
    let Op::Union(union) = outer.input.op() else { return NO_MATCH };
    let Some(inner) = union.inputs.iter().find_map(|branch| as_distinct(&branch.input)) else {
        return NO_MATCH;
    };
    let repeats = listed(inner.keys.iter().map(|key| &key.column));
    if let Some((result, _)) = outer.calls.first() {
        let why = format!("{result} would see the repeats of {repeats}.");
        context.guard().refuse(
            Stake::Rows,
            why,
            "Put a plain DISTINCT or UNION above it, without aggregate calls.",
        )?;
    }
    if let Some(key) = outer.keys.iter().find(|key| key.expr.as_column().is_none()) {
        let why = format!("{} is computed, and could tell the repeats of {repeats} apart.", key.column);
        context.guard().refuse(Stake::Rows, why, "Group by the columns of the union themselves.")?;
    }
    let mut plain = union.clone();
    for branch in &mut plain.inputs {
        if let Some(distinct) = as_distinct(&branch.input) {
            branch.input = keeping_repeats(&branch.input, distinct);
        }
    }
    let reason = format!("The distinct above the union drops the repeats of {repeats} too.");
    fired(node.with_input(0, outer.input.with_op(plain)), reason)
}

pub(crate) const REMOVE_NEEDLESS_DISTINCT: Rule = Rule {
    name: "remove_needless_distinct",
    title: "Remove a needless DISTINCT",
    family: Family::Sets,
    summary: "Removes a DISTINCT over rows that are different already.",
    conditions: &["its columns include a key of the input"],
    gain: "No hash table of all rows.",
    example: "SELECT DISTINCT id, name FROM emp",
    counter_example: "SELECT DISTINCT e.id FROM emp e JOIN bonus b ON b.emp_id = e.id",
    apply: remove_needless_distinct,
};

fn remove_needless_distinct(node: &Plan, context: &mut Context) -> Attempt {
    let Some(distinct @ Aggregate { input, keys, .. }) = as_distinct(node) else { return NO_MATCH };
    let columns: ColumnSet = keys.iter().filter_map(|key| key.expr.as_column()).collect();
    let names = listed(keys.iter().map(|key| &key.column));
    if !input.props().is_unique_on(&columns) {
        let why = format!("No key says that the input's rows differ on {names}.");
        context.guard().refuse(Stake::Rows, why, remedies::UNIQUE_ROWS)?;
    }
    fired(
        keeping_repeats(node, distinct),
        format!("No two rows of the input agree on {names}, so there is nothing to remove."),
    )
}
