//! Moving a domain join below WITH, recursive or not. The stored rows then say which run they belong to.

use planlab_plan::{
    Column, DependentJoin, Ids, Join, JoinKind, NamedExpr, Op, Plan, Recursive, Renaming, Side, UnionInput,
    With, WithColumn, WithId, WithRef,
};

use super::Descent;
use super::sets::for_all_runs;
use crate::rule::{Attempt, Context, Family, Miss, NO_MATCH, Rule, declined, fired};
use crate::rules::wording::brief;

pub(crate) const PUSH_DOMAIN_BELOW_WITH: Rule = Rule {
    name: "push_domain_below_with",
    title: "Push domain below WITH",
    family: Family::Subqueries,
    summary: "Computes a WITH query inside a subquery once for all outer values. Each reference picks the rows of its own run.",
    conditions: &[
        "the left side is a domain",
        "if the WITH query can fail, no CASE decides whether it is read",
    ],
    gain: "The WITH query is computed once, and not once for each outer row.",
    example: "SELECT name, (\n  WITH staff AS (SELECT sal FROM emp WHERE dept_id = d.id)\n  SELECT count(*) FROM staff a JOIN staff b ON a.sal = b.sal\n) FROM dept d",
    counter_example: "WITH staff AS (SELECT dept_id, sal FROM emp)\nSELECT name, (\n  SELECT count(*) FROM staff a JOIN staff b ON a.sal = b.sal WHERE a.dept_id > d.id\n) FROM dept d",
    apply: push_domain_below_with,
};

fn push_domain_below_with(node: &Plan, context: &mut Context) -> Attempt {
    let down = Descent::of(node)?;
    let Op::With(with) = down.below.op() else { return NO_MATCH };
    if !down.is_read_by(&with.definition) {
        return fired(
            down.under(1),
            format!("{} does not read {}, so it is the same in every run.", with.name, down.named()),
        );
    }
    let guard = with.body.nodes().find_map(|node| match node.op() {
        Op::DependentJoin(DependentJoin { join, guard }) if reads(&join.right, with.id) => guard.as_ref(),
        _ => None,
    });
    if let Some(guard) = guard.filter(|_| with.definition.props().can_fail) {
        return declined(format!(
            "{} can fail, so it may be computed only for runs where {}.",
            with.name,
            brief(guard)
        ));
    }
    let twin = down.twin_onto(&with.definition, context.ids);
    let stored = down.columns_in(&twin.renaming);
    let body = down.onto(&picking_own_run(&with.body, with.id, &stored, &down, context));
    let columns = [with.columns.clone(), stored].concat();
    let reason = format!(
        "{} now holds the rows of all runs, each with its value of {}, and each reference keeps those of its own run.",
        with.name,
        down.named()
    );
    fired(down.below.with_op(With { definition: twin.plan, columns, body, ..with.clone() }), reason)
}

fn reads(plan: &Plan, id: WithId) -> bool {
    plan.nodes().any(|node| matches!(node.op(), Op::WithRef(reference) if reference.id == id))
}

/// Puts a filter on each reference, which compares the `stored` columns with the domain's.
fn picking_own_run(
    plan: &Plan,
    id: WithId,
    stored: &[Column],
    down: &Descent,
    context: &mut Context,
) -> Plan {
    let mut op = plan.op().clone();
    if let Op::WithRef(reference) = &mut op
        && reference.id == id
    {
        let twins = read_also(reference, stored, down, context.ids);
        let conditions = down.same_run(&twins, context.ids);
        return context.filter(plan.with_op(op), conditions);
    }
    for input in op.inputs_mut() {
        *input = picking_own_run(input, id, stored, down, context);
    }
    plan.with_op(op)
}

/// Makes the reference read the `stored` form of the domain's columns, and gives what it calls them.
fn read_also(reference: &mut WithRef, stored: &[Column], down: &Descent, ids: &mut Ids) -> Renaming {
    let mut twins = Renaming::default();
    for (own, source) in down.columns().iter().zip(stored) {
        let column = ids.column(own.name(), format!("{}.{}", reference.alias, own.name()), own.ty());
        twins.insert(own, column.clone());
        reference.columns.push(WithColumn { column, source: source.clone() });
    }
    twins
}

pub(crate) const PUSH_DOMAIN_BELOW_RECURSION: Rule = Rule {
    name: "push_domain_below_recursion",
    title: "Push domain below recursion",
    family: Family::Subqueries,
    summary: "Starts a recursive query for all outer values at once. Each row hands its outer values on to the rows that it leads to.",
    conditions: &[
        "the left side is a domain",
        "each row of a round comes from rows of one run in the round before",
    ],
    gain: "All runs share their rounds.",
    example: "SELECT name, (\n  WITH RECURSIVE up(n) AS (SELECT d.quota UNION ALL SELECT n + 1 FROM up WHERE n < 3)\n  SELECT sum(n) FROM up\n) FROM dept d",
    counter_example: "SELECT name, (\n  WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < 3)\n  SELECT sum(n) FROM up WHERE n > d.quota\n) FROM dept d",
    apply: push_domain_below_recursion,
};

fn push_domain_below_recursion(node: &Plan, context: &mut Context) -> Attempt {
    let down = Descent::of(node)?;
    let Op::Recursive(recursive) = down.below.op() else { return NO_MATCH };
    let mut carrier = Carrier { down: &down, recursive, ids: context.ids, twins: Renaming::default() };
    let input = carrier.carry(&recursive.step.input)?;
    let step = UnionInput {
        input,
        columns: [recursive.step.columns.clone(), down.columns_in(&carrier.twins)].concat(),
    };
    let anchor = for_all_runs(&down, &recursive.anchor, context);
    let columns = [&recursive.columns, down.columns()].concat();
    let reason = format!(
        "The first round of {} gives each row its value of {}, and each later row takes it from the row that it comes from.",
        recursive.name,
        down.named()
    );
    fired(down.below.with_op(Recursive { anchor, step, columns, ..recursive.clone() }), reason)
}

/// Carries the domain's columns from the reference in a recursive step up to the top of that step.
struct Carrier<'a> {
    down: &'a Descent<'a>,
    recursive: &'a Recursive<Plan>,
    ids: &'a mut Ids,
    /// What the reference calls them.
    twins: Renaming,
}

impl Carrier<'_> {
    fn carry(&mut self, plan: &Plan) -> Result<Plan, Miss> {
        let mut op = plan.op().clone();
        if let Op::WithRef(reference) = &mut op
            && reference.id == self.recursive.id
        {
            self.twins = read_also(reference, self.down.columns(), self.down, self.ids);
            return Ok(plan.with_op(op));
        }
        let Some(index) = self.way_down(plan) else {
            return declined(format!(
                "The {} in the step of {} does not make each of its rows from the rows of one run in the round before.",
                plan.describe().operator,
                self.recursive.name
            ));
        };
        *op.inputs_mut()[index] = self.carry(plan.op().inputs()[index])?;
        let carried = self.down.columns_in(&self.twins);
        let items = carried.iter().map(NamedExpr::pass_through);
        match &mut op {
            Op::Project(project) => project.items.extend(items),
            Op::Aggregate(aggregate) => aggregate.keys.extend(items),
            Op::Window(window) => window.partition.extend(carried.iter().cloned()),
            Op::Join(join) if self.down.is_read_by(plan.op().inputs()[1 - index]) => {
                op = lateral(join.clone(), index).into()
            }
            _ => {}
        }
        op.exprs_mut().into_iter().for_each(|expr| *expr = self.twins.expr(expr));
        if let Op::DependentJoin(DependentJoin { join, .. }) = &mut op {
            join.right = self.twins.plan(&join.right);
        }
        Ok(plan.with_op(op))
    }

    /// The one input that reads the round before, if the operator can keep the runs in it apart.
    fn way_down(&self, plan: &Plan) -> Option<usize> {
        let inputs = plan.op().inputs();
        let mut readers = (0..inputs.len()).filter(|&index| reads(inputs[index], self.recursive.id));
        let (Some(index), None) = (readers.next(), readers.next()) else { return None };
        let keeps_runs_apart = match plan.op() {
            Op::Filter(_) | Op::Project(_) | Op::Series(_) | Op::Window(_) => true,
            Op::Aggregate(aggregate) => !aggregate.keys.is_empty(),
            Op::Join(join) if index == 0 => !join.kind.pads(Side::Left),
            Op::Join(join) => matches!(join.kind, JoinKind::Inner | JoinKind::Right),
            Op::DependentJoin(_) => index == 0,
            _ => false,
        };
        keeps_runs_apart.then_some(index)
    }
}

/// The same join, with its other input run for each row of the input at `index`.
fn lateral(mut join: Join<Plan>, index: usize) -> DependentJoin<Plan> {
    if index == 1 {
        std::mem::swap(&mut join.left, &mut join.right);
        if join.kind == JoinKind::Right {
            join.kind = JoinKind::Left;
        }
    }
    DependentJoin { join, guard: None }
}
