//! Merging and removing projections.

use planlab_plan::{Expr, NamedExpr, Op, Plan, Project};

use crate::rule::{Attempt, Context, Family, Miss, NO_MATCH, Rule, declined, fired};
use crate::rules::inline;
use crate::rules::wording::listed;

pub(crate) const MERGE_PROJECTS: Rule = Rule {
    name: "merge_projects",
    title: "Merge projections",
    family: Family::Columns,
    summary: "Makes one projection of two, by writing the lower one's definitions into the upper one.",
    conditions: &[
        "no computed column of the lower one is read twice",
        "none of them varies from one evaluation to the next",
    ],
    gain: "One operator fewer, and no columns in between.",
    example: "SELECT yearly + 100 FROM (SELECT sal * 12 AS yearly FROM emp) t",
    counter_example: "SELECT yearly + 100, yearly / 2 FROM (SELECT sal * 12 AS yearly FROM emp) t",
    apply: merge_projects,
};

fn merge_projects(node: &Plan, _: &mut Context) -> Attempt {
    let Op::Project(upper) = node.op() else { return NO_MATCH };
    let Op::Project(lower) = upper.input.op() else { return NO_MATCH };
    let reads = |item: &NamedExpr| {
        let parts = upper.items.iter().flat_map(|reader| reader.expr.parts());
        parts.filter_map(Expr::as_column).filter(|column| **column == item.column).count()
    };
    if let Some(item) = lower.items.iter().find(|item| !item.expr.args().is_empty() && reads(item) > 1) {
        return declined(format!("{} is read more than once, and would be computed each time.", item.column));
    }
    let merge = |item: &NamedExpr| {
        Ok(NamedExpr { column: item.column.clone(), expr: inline(&item.expr, &lower.items)? })
    };
    let items = upper.items.iter().map(merge).collect::<Result<_, _>>().map_err(Miss::Declined)?;
    let reason = format!(
        "Both make one row of each row, so {} can be computed straight from the lower one's input.",
        listed(upper.items.iter().map(|item| &item.column))
    );
    fired(node.with_op(Project { input: lower.input.clone(), items }), reason)
}

pub(crate) const REMOVE_PROJECT: Rule = Rule {
    name: "remove_project",
    title: "Remove a projection",
    family: Family::Columns,
    summary: "Removes a projection that computes nothing. The operators above pick their columns by name.",
    conditions: &["every item is a column of the input"],
    gain: "One operator fewer, and none between joins that could be reordered.",
    example: "SELECT name FROM emp",
    counter_example: "SELECT upper(name) FROM emp",
    apply: |node, _| match node.op() {
        Op::Project(project) if project.items.iter().all(NamedExpr::is_pass_through) => {
            let columns = listed(project.items.iter().map(|item| &item.column));
            let reason = format!(
                "It computes nothing and only hands on {columns}, which the operator above can take from the input."
            );
            fired(
                project.input.clone(),
                if project.items.is_empty() {
                    "It has no columns, and only hands on rows.".to_owned()
                } else {
                    reason
                },
            )
        }
        _ => NO_MATCH,
    },
};
