//! Moving a domain join into a recursive query, whose rounds then serve all runs at once.

use planlab_plan::{
    DependentJoin, Ids, Join, JoinKind, NamedExpr, Op, Plan, Recursive, Renaming, Side, UnionInput, WithId,
    WithRef,
};

use super::sets::for_all_runs;
use super::with::{picking_own_run, read_also, reads};
use super::{Descent, distinct, domain_join};
use crate::rule::{Attempt, Context, Family, NO_MATCH, Rule, fired};

pub(crate) const PUSH_DOMAIN_BELOW_RECURSION: Rule = Rule {
    name: "push_domain_below_recursion",
    title: "Push domain below recursion",
    family: Family::Subqueries,
    summary: "Starts a recursive query for all outer values at once. Each row hands its outer values on to the rows that it leads to.",
    conditions: &["the left side is a domain", "a run that has ended gets no further round"],
    gain: "All runs share their rounds.",
    example: "SELECT name, (\n  WITH RECURSIVE up(n) AS (SELECT d.quota UNION ALL SELECT n + 1 FROM up WHERE n < 3)\n  SELECT sum(n) FROM up\n) FROM dept d",
    counter_example: "-- The recursion does not read the outer row, only the filter after it does. So one run of it serves all rows.\nSELECT name, (\n  WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < 3)\n  SELECT sum(n) FROM up WHERE n > d.quota\n) FROM dept d",
    apply: push_domain_below_recursion,
};

fn push_domain_below_recursion(node: &Plan, context: &mut Context) -> Attempt {
    let down = Descent::of(node)?;
    let Op::Recursive(recursive) = down.below.op() else { return NO_MATCH };
    let mut carrier = Carrier { down: &down, id: recursive.id, ids: context.ids, twins: Renaming::default() };
    let ((input, twins), later) = match carrier.carry(&recursive.step.input) {
        Some(input) => ((input, carrier.twins), "each later row takes it from the row that it comes from"),
        None => (
            for_unfinished_runs(&down, recursive, context),
            "each later round runs for the values that the round before still has",
        ),
    };
    let step =
        UnionInput { input, columns: [recursive.step.columns.clone(), down.columns_in(&twins)].concat() };
    let anchor = for_all_runs(&down, &recursive.anchor, context);
    let columns = [&recursive.columns, down.columns()].concat();
    let reason = format!(
        "The first round of {} gives each row its value of {}, and {later}.",
        recursive.name,
        down.named()
    );
    fired(down.below.with_op(Recursive { anchor, step, columns, ..recursive.clone() }), reason)
}

/// Any step, joined to a domain that is taken from the round before, and what that domain calls its columns.
fn for_unfinished_runs(
    down: &Descent,
    recursive: &Recursive<Plan>,
    context: &mut Context,
) -> (Plan, Renaming) {
    let (id, name, span) = (recursive.id, recursive.name.clone(), down.below.span());
    let mut round = WithRef { id, name, alias: context.ids.alias("unfinished"), columns: Vec::new() };
    let twins = read_also(&mut round, down.columns(), down, context.ids);
    let domain = distinct(context.ids.node(round, span), &down.columns_in(&twins), context.ids);
    let step = picking_own_run(&recursive.step.input, id, down.columns(), down, context);
    (context.ids.node(domain_join(domain, reading(&twins, &step)), span), twins)
}

/// Renames the outer columns in expressions only. A reference must still find the stored ones by their old names.
fn reading(twins: &Renaming, plan: &Plan) -> Plan {
    let mut op = plan.op().clone();
    op.inputs_mut().into_iter().for_each(|input| *input = reading(twins, input));
    op.exprs_mut().into_iter().for_each(|expr| *expr = twins.expr(expr));
    plan.with_op(op)
}

/// Carries the domain's columns from the reference in a recursive step up to the top of that step, if it can.
struct Carrier<'a> {
    down: &'a Descent<'a>,
    id: WithId,
    ids: &'a mut Ids,
    /// What the reference calls them.
    twins: Renaming,
}

impl Carrier<'_> {
    fn carry(&mut self, plan: &Plan) -> Option<Plan> {
        let mut op = plan.op().clone();
        if let Op::WithRef(reference) = &mut op
            && reference.id == self.id
        {
            self.twins = read_also(reference, self.down.columns(), self.down, self.ids);
            return Some(plan.with_op(op));
        }
        let index = self.way_down(plan)?;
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
        Some(plan.with_op(op))
    }

    /// The one input that reads the round before, if the operator can keep the runs in it apart.
    fn way_down(&self, plan: &Plan) -> Option<usize> {
        let inputs = plan.op().inputs();
        let mut readers = (0..inputs.len()).filter(|&index| reads(inputs[index], self.id));
        let (Some(index), None) = (readers.next(), readers.next()) else { return None };
        let keeps_runs_apart = match plan.op() {
            Op::Filter(_) | Op::Project(_) | Op::Series(_) | Op::Unnest(_) | Op::Window(_) => true,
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
