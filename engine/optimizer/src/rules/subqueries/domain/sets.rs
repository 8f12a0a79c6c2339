//! Moving a domain join below UNION, INTERSECT and EXCEPT.

use planlab_plan::{Op, Plan, SetOperation, Union, UnionInput};

use super::Descent;
use crate::rule::{Attempt, Context, Family, NO_MATCH, Rule, fired};

pub(crate) const PUSH_DOMAIN_BELOW_UNION: Rule = Rule {
    name: "push_domain_below_union",
    title: "Push domain below union",
    family: Family::Subqueries,
    summary: "Gives each input of a union its own copy of the domain, even an input that does not read it.",
    conditions: &["the left side is a domain", "the domain's columns become columns of the union"],
    gain: "Each input can be unnested by itself.",
    example: "SELECT name FROM emp e WHERE 60 IN (\n  SELECT amt FROM bonus WHERE emp_id = e.id UNION ALL SELECT quota FROM dept\n)",
    counter_example: "-- Neither input of the union reads the outer row, so it runs once and needs no domain.\nSELECT name FROM emp e\nWHERE id IN (SELECT emp_id FROM bonus UNION ALL SELECT quota FROM dept)",
    apply: push_domain_below_union,
};

fn push_domain_below_union(node: &Plan, context: &mut Context) -> Attempt {
    let down = Descent::of(node)?;
    let Op::Union(union) = down.below.op() else { return NO_MATCH };
    let inputs = union.inputs.iter().map(|branch| for_all_runs(&down, branch, context)).collect();
    let columns = [&union.columns, down.columns()].concat();
    let reason = format!(
        "Each run takes rows from every one of the {} inputs, so each is joined to the domain, and the union hands on {}.",
        union.inputs.len(),
        down.named()
    );
    fired(down.below.with_op(Union { inputs, columns, all: union.all }), reason)
}

pub(crate) const PUSH_DOMAIN_BELOW_SET_OPERATION: Rule = Rule {
    name: "push_domain_below_set_operation",
    title: "Push domain below INTERSECT or EXCEPT",
    family: Family::Subqueries,
    summary: "Gives both inputs of INTERSECT or EXCEPT a copy of the domain, whose columns are then compared like the others.",
    conditions: &["the left side is a domain", "a row meets only the rows of its own run"],
    gain: "Each input can be unnested by itself.",
    example: "SELECT name, (\n  SELECT count(*) FROM (SELECT id FROM emp WHERE dept_id = d.id EXCEPT ALL SELECT emp_id FROM bonus) t\n) FROM dept d",
    counter_example: "-- Neither input of EXCEPT reads the outer row, so it runs once and needs no domain.\nSELECT name FROM dept d\nWHERE id IN (SELECT id FROM emp EXCEPT ALL SELECT emp_id FROM bonus)",
    apply: push_domain_below_set_operation,
};

fn push_domain_below_set_operation(node: &Plan, context: &mut Context) -> Attempt {
    let down = Descent::of(node)?;
    let Op::SetOperation(set) = down.below.op() else { return NO_MATCH };
    let [left, right] = [&set.left, &set.right].map(|branch| for_all_runs(&down, branch, context));
    let columns = [&set.columns, down.columns()].concat();
    let reason = format!(
        "{} compares whole rows and counts NULLs as equal. With {} in each row, only rows of the same run can meet.",
        set.kind.keyword(),
        down.named()
    );
    fired(down.below.with_op(SetOperation { left, right, columns, ..*set }), reason)
}

/// The branch joined to a copy of the domain, whose columns follow its own.
pub(super) fn for_all_runs(
    down: &Descent,
    branch: &UnionInput<Plan>,
    context: &mut Context,
) -> UnionInput<Plan> {
    let twin = down.twin_onto(&branch.input, context.ids);
    UnionInput {
        input: twin.plan,
        columns: [branch.columns.clone(), down.columns_in(&twin.renaming)].concat(),
    }
}
