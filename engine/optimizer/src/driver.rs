//! The driver: the only code that walks the tree. It fires one rule at a time and records each firing.

use std::collections::{HashMap, HashSet};

use planlab_plan::{ColumnSet, Ids, NodeId, Origin, Plan};

use crate::Estimator;
use crate::program::{PHASES, Phase, all_rules};
use crate::rule::{Attempt, Context, Miss, Rule};

/// Far above what a real query needs: a 64-table join takes a few hundred.
const MAX_STEPS: usize = 5000;

/// What really happened to a query's plan.
pub struct Trace {
    /// Step 0 is the plan as it was bound.
    pub steps: Vec<Step>,
    /// The rules that match the last plan but may not fire there.
    pub declined: Vec<Decline>,
    /// Why rewriting was cut short, if it was.
    pub stopped: Option<String>,
}

pub struct Step {
    pub phase: &'static str,
    /// None for step 0.
    pub rule: Option<&'static Rule>,
    pub reason: String,
    /// The node of the step before that the rule matched.
    pub matched: Option<Plan>,
    pub plan: Plan,
}

pub struct Decline {
    pub rule: &'static Rule,
    pub node: NodeId,
    pub reason: String,
}

impl Trace {
    pub fn last_plan(&self) -> &Plan {
        &self.steps[self.steps.len() - 1].plan
    }
}

/// Rewrites a bound plan with the rules that `enabled` accepts. The same input always gives the same trace.
pub fn optimize(plan: Plan, ids: Ids, enabled: &dyn Fn(&Rule) -> bool) -> Trace {
    run_program(plan, ids, PHASES, enabled)
}

fn run_program(plan: Plan, ids: Ids, phases: &[Phase], enabled: &dyn Fn(&Rule) -> bool) -> Trace {
    let reason = "The query translated clause by clause, with nothing improved.".to_owned();
    let first = Step { phase: "As written", rule: None, reason, matched: None, plan: plan.clone() };
    let mut trace = Trace { steps: vec![first], declined: Vec::new(), stopped: None };
    let mut driver = Driver { root: plan, ids, estimator: Estimator::default(), settled: HashMap::new() };
    for phase in phases {
        let rules: Vec<&Rule> = phase.rules().filter(|rule| enabled(rule)).collect();
        if let Err(why) = driver.run_phase(phase.title, &rules, &mut trace.steps) {
            trace.stopped.get_or_insert(why);
        }
    }
    let rules: Vec<&Rule> = all_rules().into_iter().filter(|rule| enabled(rule)).collect();
    driver.collect_declines(Place::root(&driver.root.clone()), &rules, &mut trace.declined);
    trace
}

struct Driver {
    root: Plan,
    ids: Ids,
    estimator: Estimator,
    /// Subtrees where no rule of this phase fires, with the columns that were needed of them.
    settled: HashMap<NodeId, (Plan, ColumnSet)>,
}

/// A node, and what is above it.
struct Place<'a> {
    node: &'a Plan,
    parent: Option<&'a Plan>,
    needed: ColumnSet,
}

impl<'a> Place<'a> {
    fn root(node: &'a Plan) -> Place<'a> {
        Place { node, parent: None, needed: ColumnSet::new() }
    }

    fn inputs(&self) -> impl Iterator<Item = Place<'a>> + use<'a> {
        let (parent, op) = (Some(self.node), self.node.op());
        let needs = op.needed_from_inputs(&self.needed);
        op.inputs().into_iter().zip(needs).map(move |(node, needed)| Place { node, parent, needed })
    }
}

impl Driver {
    /// Fires rules until none is left to fire, or says why it gave up.
    fn run_phase(
        &mut self,
        title: &'static str,
        rules: &[&'static Rule],
        steps: &mut Vec<Step>,
    ) -> Result<(), String> {
        self.settled.clear();
        let mut seen = HashSet::from([self.root.clone()]);
        while let Some(step) = self.fire_once(Place::root(&self.root.clone()), title, rules) {
            if steps.len() > MAX_STEPS {
                return Err(format!("Rewriting stopped at the limit of {MAX_STEPS} steps."));
            }
            if !seen.insert(step.plan.clone()) {
                let rule = step.rule.map_or("", |rule| rule.name);
                return Err(format!("\"{title}\" was stopped, because {rule} led back to an earlier plan."));
            }
            self.root = step.plan.clone();
            steps.push(step);
        }
        Ok(())
    }

    /// Fires the first rule that will at the first node from the top. The step holds the new subtree.
    fn fire_once(&mut self, place: Place, phase: &'static str, rules: &[&'static Rule]) -> Option<Step> {
        let node = place.node;
        if self.settled.get(&node.id()).is_some_and(|(seen, needed)| seen.is(node) && *needed == place.needed)
        {
            return None;
        }
        for &rule in rules {
            if let Ok(firing) = self.attempt(rule, &place) {
                let matched = Some(node.clone());
                return Some(Step {
                    phase,
                    rule: Some(rule),
                    reason: firing.reason,
                    matched,
                    plan: firing.replacement,
                });
            }
        }
        for (index, input) in place.inputs().enumerate() {
            if let Some(step) = self.fire_once(input, phase, rules) {
                return Some(Step { plan: node.with_input(index, step.plan), ..step });
            }
        }
        self.settled.insert(node.id(), (node.clone(), place.needed));
        None
    }

    fn collect_declines(&mut self, place: Place, rules: &[&'static Rule], found: &mut Vec<Decline>) {
        for &rule in rules {
            if let Err(Miss::Declined(reason)) = self.attempt(rule, &place) {
                found.push(Decline { rule, node: place.node.id(), reason });
            }
        }
        place.inputs().for_each(|input| self.collect_declines(input, rules, found));
    }

    fn attempt(&mut self, rule: &'static Rule, place: &Place) -> Attempt {
        self.ids.set_origin(Origin::Rule(rule.name));
        let mut context = Context {
            ids: &mut self.ids,
            needed: &place.needed,
            parent: place.parent,
            root: &self.root,
            estimator: &mut self.estimator,
        };
        (rule.apply)(place.node, &mut context)
    }
}

#[cfg(test)]
mod tests {
    use planlab_plan::{Limit, Op, Values};

    use super::*;
    use crate::rule::{NO_MATCH, fired};
    use crate::rules::sets::LIMIT_TO_TOP_N;

    fn with_offset(node: &Plan, next: fn(u64) -> u64) -> Attempt {
        let Op::Limit(limit) = node.op() else { return NO_MATCH };
        fired(node.with_op(Limit { offset: next(limit.offset), ..limit.clone() }), "for the test")
    }

    static FLIP: Rule =
        Rule { name: "flip", apply: |node, _| with_offset(node, |offset| offset ^ 1), ..LIMIT_TO_TOP_N };
    static GROW: Rule =
        Rule { name: "grow", apply: |node, _| with_offset(node, |offset| offset + 1), ..LIMIT_TO_TOP_N };

    fn trace(groups: &'static [&'static [&'static Rule]]) -> Trace {
        let mut ids = Ids::new();
        let input = ids.node(Values { columns: Vec::new(), rows: Vec::new() }, None);
        let plan = ids.node(Limit { input, order: Vec::new(), offset: 0, fetch: None, top_n: false }, None);
        run_program(plan, ids, &[Phase { title: "Test", groups }], &|_| true)
    }

    #[test]
    fn a_rule_that_undoes_itself_is_stopped_and_named() {
        static GROUPS: &[&[&Rule]] = &[&[&FLIP]];
        let trace = trace(GROUPS);
        assert_eq!(trace.steps.len(), 2);
        assert!(trace.stopped.unwrap().contains("flip led back to an earlier plan"));
    }

    #[test]
    fn a_rule_that_never_ends_meets_the_step_budget() {
        static GROUPS: &[&[&Rule]] = &[&[&GROW]];
        let trace = trace(GROUPS);
        assert_eq!(trace.steps.len(), MAX_STEPS + 1);
        assert!(trace.stopped.unwrap().contains("limit"));
    }
}
