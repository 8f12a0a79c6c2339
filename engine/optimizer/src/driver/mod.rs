//! The driver: it runs a program's phases, one firing at a time, records each, and sees to it that they end.

mod search;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use planlab_plan::{Ids, Plan, comma_separated};
use search::{Found, Search};

use crate::program::{MatchOrder, Phase, Program};
use crate::{Cause, Estimator, Rule, Step, Stop, Trace};

/// Far above what a real query needs: a 64-table join takes a few hundred.
const MAX_STEPS: usize = 5000;
/// Printing and running a plan recurse, and the stack has room for this depth.
const MAX_DEPTH: usize = 400;
/// How many operators rewriting may add to those of step 0.
const MAX_GROWTH: usize = 5000;

pub struct Settings<'a> {
    pub program: &'a Program,
    pub enabled: &'a dyn Fn(&Rule) -> bool,
    /// These two hold for the phases that have none of their own.
    pub order: MatchOrder,
    pub limit: Option<u64>,
    /// Rules that go by estimates get a fresh one of this kind.
    pub estimator: &'a Estimator,
}

/// Rewrites a bound plan. The same input always gives the same trace.
pub fn optimize(plan: Plan, ids: Ids, settings: &Settings) -> Trace {
    let first = Step {
        phase: "As written".into(),
        rule: None,
        reason: "The query translated clause by clause, with nothing improved.".to_owned(),
        matched: None,
        plan,
        declined: Vec::new(),
    };
    let mut trace = Trace {
        steps: vec![first],
        declined: Vec::new(),
        stops: Vec::new(),
        rules: Vec::new(),
        ids: Ids::new(),
    };
    let mut search = Search::new(ids, settings.estimator.fresh());
    let enabled = |rules: &[&'static Rule]| -> Vec<_> {
        rules.iter().copied().filter(|rule| (settings.enabled)(rule)).collect()
    };
    for phase in &settings.program.phases {
        search.begin_phase(enabled(&phase.rules), phase.order.unwrap_or(settings.order));
        if let Err((cause, message)) =
            run_phase(phase, phase.limit.or(settings.limit), &mut search, &mut trace)
        {
            trace.stops.push(Stop { step: trace.steps.len() - 1, cause, message });
            if trace.steps.len() > MAX_STEPS {
                break;
            }
        }
    }
    trace.rules = enabled(&settings.program.rules);
    trace.declined = search.declines_on(trace.last_plan(), &trace.rules);
    Trace { ids: search.ids, ..trace }
}

/// Fires rules until none is left to fire, or says why it gave up.
fn run_phase(
    phase: &Phase,
    limit: Option<u64>,
    search: &mut Search,
    trace: &mut Trace,
) -> Result<(), (Cause, String)> {
    let (title, start) = (&phase.title, trace.steps.len() - 1);
    let mut seen = HashMap::from([(trace.last_plan().clone(), start)]);
    loop {
        let last = trace.steps.len() - 1;
        let found = search.next_firing(trace.last_plan());
        trace.steps[last].declined.append(&mut search.new_declines);
        let Some(Found { rule, reason, matched, plan, .. }) = found else { return Ok(()) };
        if let Some(limit) = limit.filter(|limit| (last - start) as u64 >= *limit) {
            let message = format!(
                "\"{title}\" reached its match limit of {limit}, although {} could fire next.",
                rule.name
            );
            return Err((Cause::MatchLimit, message));
        }
        if let Some(excess) = over_budget(trace, &plan) {
            return Err((
                Cause::Budget,
                format!("\"{title}\" was stopped, because {} would pass the limit of {excess}.", rule.name),
            ));
        }
        let earlier = seen.insert(plan.clone(), last + 1);
        trace.steps.push(Step {
            phase: title.clone(),
            rule: Some(rule),
            reason,
            matched: Some(matched),
            plan,
            declined: Vec::new(),
        });
        if let Some(back_to) = earlier {
            let rules =
                comma_separated(trace.steps[back_to + 1..].iter().filter_map(|step| Some(step.rule?.name)));
            let message = format!(
                "\"{title}\" loops, and was stopped: step {} has the same plan as step {back_to}, after {rules}.",
                last + 1
            );
            return Err((Cause::Cycle { back_to }, message));
        }
    }
}

fn over_budget(trace: &Trace, next: &Plan) -> Option<String> {
    if trace.steps.len() > MAX_STEPS {
        Some(format!("{MAX_STEPS} steps"))
    } else if next.depth() > MAX_DEPTH {
        Some(format!("{MAX_DEPTH} operators on top of each other"))
    } else {
        (next.size() > trace.steps[0].plan.size() + MAX_GROWTH)
            .then(|| format!("{MAX_GROWTH} added operators"))
    }
}
