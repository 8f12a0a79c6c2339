//! INTERSECT and EXCEPT as joins.

use planlab_plan::{Aggregate, Comparison, Expr, Join, JoinKind, Op, Plan, SetKind};

use crate::rule::{Attempt, Context, Family, NO_MATCH, Rule, Stake, fired};
use crate::rules::read_from_branch;
use crate::rules::wording::listed;

const CONDITIONS: &[&str] =
    &["it is not ALL", "the join counts NULLs as equal", "the left rows are made distinct"];

pub(crate) const INTERSECT_TO_SEMI_JOIN: Rule = Rule {
    name: "intersect_to_semi_join",
    title: "Turn INTERSECT into a semi join",
    family: Family::Sets,
    summary: "Writes INTERSECT as the distinct left rows that have an equal row on the right.",
    conditions: CONDITIONS,
    gain: "The rules for joins apply, and either side can be the one that is held in memory.",
    example: "SELECT dept_id FROM emp INTERSECT SELECT id FROM dept",
    counter_example: "SELECT dept_id FROM emp INTERSECT ALL SELECT emp_id FROM bonus",
    apply: |node, context| to_join(node, context, SetKind::Intersect),
};

pub(crate) const EXCEPT_TO_ANTI_JOIN: Rule = Rule {
    name: "except_to_anti_join",
    title: "Turn EXCEPT into an anti join",
    family: Family::Sets,
    summary: "Writes EXCEPT as the distinct left rows that have no equal row on the right.",
    conditions: CONDITIONS,
    gain: "The rules for joins apply, and a key on the left makes the distinct needless.",
    example: "SELECT id FROM emp EXCEPT SELECT emp_id FROM bonus",
    counter_example: "SELECT dept_id FROM emp EXCEPT ALL SELECT id FROM dept",
    apply: |node, context| to_join(node, context, SetKind::Except),
};

fn to_join(node: &Plan, context: &mut Context, kind: SetKind) -> Attempt {
    let Op::SetOperation(set) = node.op() else { return NO_MATCH };
    if set.kind != kind {
        return NO_MATCH;
    }
    let (keyword, columns) = (kind.keyword(), listed(&set.columns));
    if set.all {
        let why = format!(
            "{keyword} ALL counts how often each value of {columns} comes, and a join only asks whether it does."
        );
        context.guard().refuse(Stake::Rows, why, "Leave out ALL, so that each value comes at most once.")?;
    }
    let keys = read_from_branch(&set.columns, &set.left);
    let left =
        context.ids.node(Aggregate { input: set.left.input.clone(), keys, calls: Vec::new() }, node.span());
    let on = read_from_branch(&set.columns, &set.right).into_iter().map(|pair| {
        let equal = Expr::comparison(Comparison::NotDistinct, Expr::column(&pair.column), pair.expr);
        context.ids.conjunct(equal.at(node.span()))
    });
    let (join, verb) =
        if kind == SetKind::Intersect { (JoinKind::Semi, "has") } else { (JoinKind::Anti, "lacks") };
    let reason = format!(
        "{keyword} gives each left value of {columns} once if the right side {verb} it. IS NOT DISTINCT FROM counts NULLs as equal, as {keyword} does."
    );
    fired(node.with_op(Join::new(join, left, set.right.input.clone(), on.collect())), reason)
}
