//! Merging, splitting and removing projections.

use std::collections::{HashMap, HashSet};

use planlab_plan::{ColumnSet, Expr, ExprKind, NamedExpr, Op, Plan, Project, Risk};

use crate::rule::{Attempt, Context, Family, Miss, NO_MATCH, Rule, Stake, fired};
use crate::rules::wording::{brief, listed};
use crate::rules::{inline, pass_through, remedies};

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

fn merge_projects(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Project(upper) = node.op() else { return NO_MATCH };
    let Op::Project(lower) = upper.input.op() else { return NO_MATCH };
    let (mut read, mut read_again) = (ColumnSet::new(), ColumnSet::new());
    for column in upper.items.iter().flat_map(|reader| reader.expr.parts()).filter_map(Expr::as_column) {
        if read.contains(column) { read_again.insert(column) } else { read.insert(column) }
    }
    let is_repeated = |item: &&NamedExpr| !item.expr.args().is_empty() && read_again.contains(&item.column);
    if let Some(item) = lower.items.iter().find(is_repeated) {
        let why = format!("{} is read more than once, and would be computed each time.", item.column);
        context.guard().refuse(
            Stake::Work,
            why,
            "Read each computed column of the inner query only once.",
        )?;
    }
    let merge = |item: &NamedExpr| -> Result<NamedExpr, Miss> {
        Ok(NamedExpr {
            column: item.column.clone(),
            expr: inline(&item.expr, &lower.items, context.guard())?,
        })
    };
    let items = upper.items.iter().map(merge).collect::<Result<_, _>>()?;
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
    summary: "Removes a projection that computes nothing. The operators above take their columns straight from its input.",
    conditions: &["every item is a column of the input"],
    gain: "One operator fewer, and none between joins that could be reordered.",
    example: "SELECT name FROM emp",
    counter_example: "-- The projection computes upper(name), which its input does not have.\nSELECT upper(name) FROM emp",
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

pub(crate) const SHARE_COMMON_SUBEXPRESSION: Rule = Rule {
    name: "share_common_subexpression",
    title: "Compute a repeated expression once",
    family: Family::Columns,
    summary: "Moves an expression that a projection computes several times into a projection of its own, below it.",
    conditions: &[
        "it gives the same value each time",
        "it cannot fail, or one of its uses runs for every row",
    ],
    gain: "It is computed once for each row, at the price of another operator.",
    example: "SET rules.share_common_subexpression = on;\nSELECT sal * 12 + 100, sal * 12 - 100 FROM emp",
    counter_example: "SET rules.share_common_subexpression = on;\nSELECT CASE WHEN quota > 0 THEN 10 / quota END, CASE WHEN quota <> 0 THEN 10 / quota + 1 END FROM dept",
    apply: share_common_subexpression,
};

fn share_common_subexpression(node: &Plan, context: &mut Context) -> Attempt {
    let Op::Project(project) = node.op() else { return NO_MATCH };
    let (mut seen, mut repeated, mut always_run) = (HashSet::new(), HashSet::new(), HashSet::new());
    for item in &project.items {
        let is_work = |part: &&Expr| {
            !part.args().is_empty()
                && !part.is_constant()
                && *part.kind() != ExprKind::Cast { implicit: true }
        };
        repeated.extend(item.expr.parts().filter(is_work).filter(|part| !seen.insert(*part)));
        add_unguarded_parts(&item.expr, &mut always_run);
    }
    let (mut miss, mut shared, mut names) = (Miss::NoMatch, Vec::new(), HashMap::new());
    let mut share = |part: &Expr| {
        let part = *repeated.get(part)?;
        if part.is_volatile() || (part.risk() > Risk::Never && !always_run.contains(part)) {
            let (why, remedy) = match part.is_volatile() {
                true => ("gives another value each time", remedies::VOLATILE),
                false => {
                    ("can fail, and each use is guarded", "Use it once where no CASE, AND or OR guards it.")
                }
            };
            let why = format!("{} {why}.", brief(part));
            if let Err(refusal) = context.guard().refuse(Stake::of_risk(part.is_volatile()), why, remedy) {
                miss = refusal;
                return None;
            }
        }
        let name = names.entry(part).or_insert_with(|| {
            let column = context.ids.column("shared", "shared", part.ty());
            shared.push(NamedExpr { column: column.clone(), expr: part.clone() });
            column
        });
        Some(Expr::column(name).at(part.span()))
    };
    let items: Vec<NamedExpr> = project
        .items
        .iter()
        .map(|item| NamedExpr { expr: item.expr.replace(&mut share), ..item.clone() })
        .collect();
    if shared.is_empty() {
        return Err(miss);
    }
    let reason = format!(
        "Each use of {} gives the same value for a row, so one computation serves all.",
        listed(shared.iter().map(|item| &item.expr))
    );
    let read = items.iter().fold(ColumnSet::new(), |read, item| read.union(item.expr.columns()));
    shared.extend(pass_through(&project.input, &read));
    let input = context.ids.node(Project { input: project.input.clone(), items: shared }, node.span());
    fired(node.with_op(Project { input, items }), reason)
}

/// The parts that are computed whenever `expr` is.
fn add_unguarded_parts<'a>(expr: &'a Expr, parts: &mut HashSet<&'a Expr>) {
    parts.insert(expr);
    let is_lazy = matches!(expr.kind(), ExprKind::And | ExprKind::Or | ExprKind::Case | ExprKind::Coalesce);
    expr.args()
        .iter()
        .take(if is_lazy { 1 } else { usize::MAX })
        .for_each(|arg| add_unguarded_parts(arg, parts));
}
