//! Unions and DISTINCT.

use planlab_plan::{Aggregate, ColumnSet, NamedExpr, Op, Plan, Project, Union, UnionInput};

use crate::rule::{Attempt, Context, Family, NO_MATCH, Rule, fired};
use crate::rules::wording::listed;

pub(crate) const UNION_TO_DISTINCT: Rule = Rule {
    name: "union_to_distinct",
    title: "Split UNION into UNION ALL and distinct",
    family: Family::Sets,
    summary: "Writes UNION as what it means: all rows of the inputs, and then each different row once.",
    conditions: &["the union drops repeated rows"],
    gain: "Two simple operators, each with its own rules, and the cost of UNION becomes visible.",
    example: "SELECT sal FROM emp UNION SELECT amt FROM bonus",
    counter_example: "SELECT sal FROM emp UNION ALL SELECT amt FROM bonus",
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

fn merge_unions(node: &Plan, _: &mut Context) -> Attempt {
    let Op::Union(outer) = node.op() else { return NO_MATCH };
    for (index, branch) in outer.inputs.iter().enumerate() {
        let Op::Union(inner) = branch.input.op() else { continue };
        if outer.all && !inner.all {
            continue;
        }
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
    NO_MATCH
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

fn remove_needless_distinct(node: &Plan, _: &mut Context) -> Attempt {
    let Op::Aggregate(Aggregate { input, keys, calls }) = node.op() else { return NO_MATCH };
    if keys.is_empty() || !calls.is_empty() {
        return NO_MATCH;
    }
    let columns: ColumnSet = keys.iter().filter_map(|key| key.expr.as_column()).collect();
    if !input.props().is_unique_on(&columns) {
        return NO_MATCH;
    }
    let reason = format!(
        "No two rows of the input agree on {}, so there is nothing to remove.",
        listed(keys.iter().map(|key| &key.column))
    );
    match keys.iter().all(NamedExpr::is_pass_through) {
        true => fired(input.clone(), reason),
        false => fired(node.with_op(Project { input: input.clone(), items: keys.clone() }), reason),
    }
}
