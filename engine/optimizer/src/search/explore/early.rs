//! Early aggregation: where below the joins of an aggregate's input a lower stage is worth costing.

use planlab_plan::{Aggregate, Ids, JoinKind, Op, Plan, Side};

use super::{Explorer, stacked};
use crate::Estimator;
use crate::rule::{Context, Guard, Surroundings};
use crate::rules::aggregates::{AVG_TO_SUM_AND_COUNT, EarlyStage};

/// Each place that is offered has its joins ordered anew, so only the most promising are.
const MAX_PLACES: usize = 2;
/// A lower stage that leaves more of its rows than this cannot make up for grouping them twice.
const MAX_SHARE_LEFT: f64 = 0.7;

/// A subtree of the aggregate's input, by the way down to it.
struct Place {
    path: Vec<Side>,
    rows_saved: f64,
}

impl Explorer<'_> {
    pub(super) fn aggregated_early(
        &mut self,
        node: &Plan,
        estimator: &mut Estimator,
        ids: &mut Ids,
    ) -> Vec<Plan> {
        let mut paths = Vec::new();
        add_paths(node.op().inputs()[0], &mut Vec::new(), &mut paths);
        if paths.is_empty() || node.nodes().any(|below| self.lower_stages.contains(&below.id())) {
            return Vec::new();
        }
        let around = Surroundings::new(None, node);
        let needed = &node.props().column_set;
        let (quotients, node) =
            without_averages(node, &mut Context { ids, needed, around: &around, estimator });
        let Op::Aggregate(aggregate) = node.op() else { return Vec::new() };
        let mut places: Vec<Place> =
            paths.into_iter().filter_map(|path| promising(aggregate, path, estimator, ids)).collect();
        let mut plans = Vec::new();
        while plans.len() < MAX_PLACES
            && let Some(best) =
                (0..places.len()).max_by(|a, b| places[*a].rows_saved.total_cmp(&places[*b].rows_saved))
        {
            let path = places.swap_remove(best).path;
            let mut context = Context { ids, needed: &node.props().column_set, around: &around, estimator };
            let split = EarlyStage::of(aggregate, &path, Guard::default())
                .and_then(|stage| stage.apply(&node, &mut context));
            let Ok((plan, lower_stage)) = split else { break };
            if self.spend(plan.size()).is_none() {
                break;
            }
            self.lower_stages.push(lower_stage);
            context.needed = needed;
            plans.push(
                quotients.iter().rev().fold(plan, |input, quotient| stacked(quotient, input, &mut context)),
            );
        }
        plans
    }
}

/// The inputs of the joins at the top of `plan` whose rows reach it.
fn add_paths(plan: &Plan, path: &mut Vec<Side>, paths: &mut Vec<Vec<Side>>) {
    let sides: &[Side] = match plan.op() {
        Op::Join(join) if join.kind.outputs_right() && join.kind != JoinKind::Single => {
            &[Side::Left, Side::Right]
        }
        Op::Join(_) | Op::Filter(_) => &[Side::Left],
        _ => &[],
    };
    for side in sides {
        path.push(*side);
        if matches!(plan.op(), Op::Join(_)) {
            paths.push(path.clone());
        }
        add_paths(plan.op().inputs()[*side as usize], path, paths);
        path.pop();
    }
}

fn promising(
    aggregate: &Aggregate<Plan>,
    path: Vec<Side>,
    estimator: &mut Estimator,
    ids: &mut Ids,
) -> Option<Place> {
    let stage = EarlyStage::of(aggregate, &path, Guard::default()).ok()?;
    let rows = estimator.rows(stage.input);
    let groups = Aggregate { input: stage.input.clone(), keys: stage.keys, calls: Vec::new() };
    let groups = estimator.rows(&ids.node(groups, None));
    (groups <= rows * MAX_SHARE_LEFT).then_some(Place { path, rows_saved: rows - groups })
}

/// The aggregate with sums and counts in place of its averages, and the projections that divide them, top first.
pub(in crate::search) fn without_averages(node: &Plan, context: &mut Context) -> (Vec<Plan>, Plan) {
    let (mut quotients, mut node) = (Vec::new(), node.clone());
    loop {
        let mut context = context.needing(&node.props().column_set);
        let Ok(firing) = (AVG_TO_SUM_AND_COUNT.apply)(&node, &mut context) else { return (quotients, node) };
        node = firing.replacement.op().inputs()[0].clone();
        quotients.push(firing.replacement);
    }
}
