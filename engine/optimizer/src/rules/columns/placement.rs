//! Moving projections past filters and unions.

use planlab_plan::{Column, Expr, Filter, NamedExpr, Op, Plan, Project, Risk, Union, UnionInput};

use super::pruning::at_needed_places;
use crate::rule::{Attempt, Context, Family, Miss, NO_MATCH, Rule, Stake, declined, fired};
use crate::rules::wording::{brief, conditions_that, listed};
use crate::rules::{columns_read, inline, pass_through, read_from_branch, remedies};

fn computed(project: &Project<Plan>) -> impl Iterator<Item = &NamedExpr> {
    project.items.iter().filter(|item| !item.is_pass_through())
}

pub(crate) const PUSH_PROJECT_BELOW_FILTER: Rule = Rule {
    name: "push_project_below_filter",
    title: "Push project below filter",
    family: Family::Columns,
    summary: "Computes a projection before the filter under it, keeping the columns that the filter reads.",
    conditions: &["no item can fail on the rows that the filter removes"],
    gain: "The filter copies narrower rows, but the items are computed for more of them.",
    example: "SET rules.push_project_below_filter = on;\nSELECT length(name) FROM emp WHERE sal > 50",
    counter_example: "SET rules.push_project_below_filter = on;\nSELECT 10 / quota FROM dept WHERE quota <> 0",
    apply: push_project_below_filter,
};

fn push_project_below_filter(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Project(project) = node.op() else { return NO_MATCH };
    let Op::Filter(Filter { input, conjuncts }) = project.input.op() else { return NO_MATCH };
    if let Some(item) = project.items.iter().find(|item| item.expr.risk() > Risk::Never) {
        let why =
            format!("{} can fail, and would also run on rows that the filter removes.", brief(&item.expr));
        context.guard().refuse(Stake::Errors, why, remedies::CAN_OVERFLOW)?;
    }
    let missing = columns_read(conjuncts).difference(&node.props().column_set);
    let items = [project.items.clone(), pass_through(input, &missing)].concat();
    let reason = format!(
        "No item can fail, and the projection hands on all that {}.",
        conditions_that(conjuncts, "reads", "read")
    );
    fired(project.input.with_input(0, node.with_op(Project { input: input.clone(), items })), reason)
}

pub(crate) const PUSH_PROJECT_BELOW_UNION: Rule = Rule {
    name: "push_project_below_union",
    title: "Push project below union",
    family: Family::Columns,
    summary: "Copies a projection into each input of a UNION ALL.",
    conditions: &["the union keeps repeated rows", "it is not an INTERSECT or an EXCEPT"],
    gain: "Each copy can merge with the input's own projection, and fold with its constants.",
    example: "SET rules.push_project_below_union = on;\nSELECT n * 2 FROM (SELECT sal AS n FROM emp UNION ALL SELECT amt FROM bonus) t",
    counter_example: "SET rules.push_project_below_union = on;\nSET rules.union_to_distinct = off;\nSELECT n / 100 FROM (SELECT sal AS n FROM emp UNION SELECT amt FROM bonus) t",
    apply: push_project_below_union,
};

fn push_project_below_union(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Project(project) = node.op() else { return NO_MATCH };
    let Some(first) = computed(project).next() else { return NO_MATCH };
    let whole_rows =
        || format!("Rows that differ may agree on {}, and the operation compares whole rows.", first.column);
    let union = match project.input.op() {
        Op::Union(union) => union,
        Op::SetOperation(_) => return declined(whole_rows(), remedies::UNION_ALL),
        _ => return NO_MATCH,
    };
    if !union.all {
        context.guard().refuse(Stake::Rows, whole_rows(), remedies::UNION_ALL)?;
    }
    let mut inputs = Vec::new();
    for branch in &union.inputs {
        let renames = read_from_branch(&union.columns, branch);
        let mut items = Vec::new();
        for NamedExpr { column, expr } in &project.items {
            let expr = inline(expr, &renames, context.guard())?;
            items.push(NamedExpr {
                column: context.ids.column(column.name(), column.name(), column.ty()),
                expr,
            });
        }
        let columns = items.iter().map(|item| item.column.clone()).collect();
        let input = context.ids.node(Project { input: branch.input.clone(), items }, node.span());
        inputs.push(UnionInput { input, columns });
    }
    let reason = format!(
        "UNION ALL hands on each row once, so {} can be computed in the input that the row comes from.",
        listed(computed(project).map(|item| &item.column))
    );
    fired(
        project.input.with_op(Union { inputs, columns: node.props().columns.clone(), all: union.all }),
        reason,
    )
}

pub(crate) const PULL_CONSTANT_OUT_OF_UNION: Rule = Rule {
    name: "pull_constant_out_of_union",
    title: "Pull a constant out of a union",
    family: Family::Columns,
    summary: "Takes a column that is the same constant in every input out of a UNION ALL, and adds it once above.",
    conditions: &["every input gives the column the same constant"],
    gain: "The union has a column fewer, and the operators above can see the constant.",
    example: "SELECT 2024 AS year, sal FROM emp UNION ALL SELECT 2024, amt FROM bonus",
    counter_example: "SELECT 'pay' AS kind, sal FROM emp UNION ALL SELECT 'bonus', amt FROM bonus",
    apply: pull_constant_out_of_union,
};

fn pull_constant_out_of_union(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Union(union @ Union { all: true, .. }) = node.op() else { return NO_MATCH };
    let (mut miss, mut constants) = (Miss::NoMatch, Vec::new());
    for (index, column) in union.columns.iter().enumerate() {
        let mut given = union.inputs.iter().map(|branch| literal_in(&branch.input, &branch.columns[index]));
        let Some(Some(constant)) = given.next() else { continue };
        if !given.all(|other| other == Some(constant)) {
            let why = format!("{column} is {} in the first input, but not in all.", brief(constant));
            let remedy = "Select the same constant for that column in every input.";
            if let Err(refusal) = context.guard().refuse(Stake::Rows, why, remedy) {
                miss = refusal;
                continue;
            }
        }
        constants.push(NamedExpr { column: column.clone(), expr: constant.clone() });
    }
    if constants.is_empty() {
        return Err(miss);
    }
    let reason =
        format!("Every input selects {}, so that is the same in every row of the union.", listed(&constants));
    let varying = node.props().column_set.difference(&constants.iter().map(|item| &item.column).collect());
    let mut narrower = union.clone();
    for columns in narrower.inputs.iter_mut().map(|branch| &mut branch.columns).chain([&mut narrower.columns])
    {
        *columns = at_needed_places(columns, &union.columns, &varying);
    }
    let input = node.with_op(narrower);
    constants.extend(pass_through(&input, &varying));
    fired(context.ids.node(Project { input, items: constants }, node.span()), reason)
}

fn literal_in<'a>(plan: &'a Plan, column: &Column) -> Option<&'a Expr> {
    let Op::Project(project) = plan.op() else { return None };
    let item = project.items.iter().find(|item| item.column == *column)?;
    item.expr.as_literal().map(|_| &item.expr)
}
