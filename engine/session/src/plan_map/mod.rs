//! The plan map: the query is parsed, bound, rewritten and searched anew for each value of its constants.

mod axis;
mod constants;
mod shape;

use std::cell::RefCell;

use planlab_plan::{Error, Plan, Result};
use planlab_protocol::{
    AxisRange, Constant, MapAxis, MapPoint, MapPoints, PlanNode, PlanShape, PricedPlan, TextEdit,
};
use planlab_sql::{Statement, parse_last};

use crate::display::Script;
use crate::run::Runner;
use crate::task::Monitor;
use crate::{Session, Traced};
pub(crate) use shape::{shape, without_rows};

/// The stops of each axis, for a map of one constant and of two.
const STOPS: [usize; 2] = [129, 33];
/// After this long the points so far are sent, so that the picture fills and other calls get their turn.
const BATCH_MS: f64 = 60.0;
const WINNERS_KEPT: usize = 64;

/// One plan of each shape that has lately won somewhere, by the shape's key.
#[derive(Default)]
pub(crate) struct Winners(RefCell<Vec<(u64, Plan)>>);

pub(crate) struct PlanMap<'a> {
    pub traced: &'a Traced,
    pub script: &'a Script,
    pub winners: &'a Winners,
}

impl PlanMap<'_> {
    fn found(&self) -> Result<Vec<constants::Found<'_>>> {
        self.refuse_prepared()?;
        Ok(constants::find(self.traced.plan(0), &self.script.text))
    }

    fn refuse_prepared(&self) -> Result<()> {
        let why =
            "a prepared query has one plan for all its values; write the query with constants to map it";
        self.traced.runner.executed_at.map_or(Ok(()), |_| Err(Error::unsupported(why)))
    }

    pub fn constants(&self) -> Result<Vec<Constant>> {
        self.traced.searched()?;
        let found = self.found()?;
        let shown = (0..).zip(&found).map(|(position, constant)| Constant {
            subject: constant.subject.clone(),
            words: self.script.text[constant.span.start..constant.span.end].to_owned(),
            range: self.script.range_of(constant.span),
            suggested: axis::suggested(constant, position),
            is_text: constant.value.as_text().is_some(),
        });
        Ok(shown.collect())
    }

    pub fn axes(&self, ranges: &[AxisRange]) -> Result<Vec<MapAxis>> {
        let found = self.found()?;
        let axis = |range: &AxisRange| {
            let constant = found.get(range.constant as usize);
            let constant = constant.ok_or_else(|| Error::runtime("the query has no such constant"))?;
            axis::lay_out(constant, range, STOPS[usize::from(ranges.len() > 1)], self.script)
        };
        ranges.iter().map(axis).collect()
    }

    pub fn plan_at(&self, edits: &[TextEdit]) -> Result<(PricedPlan, PlanShape)> {
        let traced = self.trace(edits)?;
        let plan = traced.searched()?.plan();
        let mut priced = traced.priced(plan, self.script);
        forget_places(&mut priced.plan);
        Ok((priced, shape(plan)))
    }

    pub async fn points(
        &self,
        points: &[Vec<TextEdit>],
        rivals: &[u64],
        monitor: &Monitor,
    ) -> Result<MapPoints> {
        let clock = self.traced.runner.clock;
        let (start, mut batch) = (clock(), MapPoints::default());
        for edits in points {
            let traced = self.trace(edits)?;
            let best = traced.searched()?.best();
            let (shape, cost) = (shape(&best.plan), best.cost.min(f64::MAX));
            let rival_cost = |key: &u64| {
                if *key == shape.key {
                    return Some(cost);
                }
                let rival = shape::with_constants_of(&self.winners.get(*key)?, &best.plan)?;
                Some(traced.cost_of(&rival))
            };
            batch.points.push(MapPoint {
                shape: shape.key,
                cost,
                rivals: rivals.iter().map(rival_cost).collect(),
            });
            self.winners.keep(shape.key, &best.plan);
            if !batch.shapes.contains(&shape) {
                batch.shapes.push(shape);
            }
            if clock() - start >= BATCH_MS {
                break;
            }
            monitor.pause("Drawing the plan map", 0, None).await;
        }
        Ok(batch)
    }

    /// On the tables and under the options that the query was planned with, but by estimates: true counts hold only for
    /// the values that were run.
    pub fn trace(&self, edits: &[TextEdit]) -> Result<Traced> {
        self.refuse_prepared()?;
        let Some(Statement::Query(query)) = parse_last(&self.script.edited(edits)?).transpose()? else {
            return Err(Error::runtime("the script no longer ends in a query"));
        };
        let Runner { tables, options, clock, .. } = &self.traced.runner;
        let mut session =
            Session { tables: tables.clone(), options: options.clone(), ..Session::new(*clock) };
        session.options.planner.true_counts = false;
        session.trace(&query)
    }
}

impl Winners {
    fn get(&self, key: u64) -> Option<Plan> {
        self.0.borrow().iter().find(|(own, _)| *own == key).map(|(_, plan)| plan.clone())
    }

    fn keep(&self, key: u64, plan: &Plan) {
        let mut kept = self.0.borrow_mut();
        kept.retain(|(own, _)| *own != key);
        kept.insert(0, (key, plan.clone()));
        kept.truncate(WINNERS_KEPT);
    }
}

/// They are places in the edited script, which the page does not have.
fn forget_places(node: &mut PlanNode) {
    node.range = None;
    node.lines.iter_mut().for_each(|line| line.range = None);
    node.children.iter_mut().for_each(forget_places);
}
