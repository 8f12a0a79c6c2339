//! The projection of a view, a derived table or a WITH query parts its joins from those around it. With the
//! projection above them all, they are one block.

use planlab_plan::{Ids, Op, Plan, Side};

use super::{Explorer, stacked};
use crate::Estimator;
use crate::rule::{Context, Surroundings};
use crate::rules::joins::pull_project;

impl Explorer<'_> {
    pub(super) fn pulled_up(&mut self, top: &Plan, estimator: &mut Estimator, ids: &mut Ids) -> Option<Plan> {
        let around = Surroundings::new(None, top);
        let mut context = Context { ids, needed: &top.props().column_set, around: &around, estimator };
        let plan = lifted(top, &mut context)?;
        self.spend(plan.size())?;
        Some(plan)
    }
}

/// `plan` with the projections between its joins at its top, unless none can move.
fn lifted(plan: &Plan, context: &mut Context) -> Option<Plan> {
    let context = &mut context.needing(&plan.props().column_set);
    let join = match plan.op() {
        Op::Project(project) => return Some(stacked(plan, lifted(&project.input, context)?, context)),
        Op::Join(join) => join,
        _ => return None,
    };
    let mut result = plan.clone();
    for side in [Side::Left, Side::Right] {
        if side == Side::Left || join.kind.outputs_right() {
            let input = lifted(join.input(side), context).unwrap_or_else(|| join.input(side).clone());
            result = pulled(&result, side, input, context).unwrap_or(result);
        }
    }
    (!result.is(plan)).then_some(result)
}

/// `plan` is a join, or the projection that has come up from its other side. `input` is for `side` of that join.
fn pulled(plan: &Plan, side: Side, input: Plan, context: &mut Context) -> Option<Plan> {
    if let Op::Project(project) = plan.op() {
        let below = pulled(&project.input, side, input, &mut context.needing(&plan.op().reads()))?;
        return Some(stacked(plan, below, context));
    }
    let Op::Project(project) = input.op() else { return None };
    let Op::Join(_) = project.input.op() else { return None };
    Some(pull_project(&plan.with_input(side as usize, input), side, context).ok()?.replacement)
}
