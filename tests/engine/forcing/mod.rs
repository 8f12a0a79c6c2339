//! Asking a rule why it declines, and making it fire all the same.

mod conditions;
mod sweep;
mod syllabus;

use planlab_optimizer::by_hand::{Aim, Finding, Forced, Hand};
use planlab_optimizer::{Estimator, Rule, all_rules};
use planlab_plan::{Ids, Plan};
use planlab_session::Traced;
use planlab_tests::lab::{Lab, lines, sorted};

fn rule(name: &str) -> &'static Rule {
    all_rules().iter().find(|rule| rule.name == name).unwrap_or_else(|| panic!("no rule is called {name}"))
}

fn traced(script: &str) -> Traced {
    Lab::with_samples().trace(script).unwrap_or_else(|error| panic!("{error}\n{script}"))
}

fn whole(node: &Plan) -> Aim {
    Aim { node: node.id(), condition: None }
}

fn ask(plan: &Plan, ids: &Ids, aim: Aim, rule: &'static Rule) -> Option<Finding> {
    Hand::at(plan, aim, ids, &mut Estimator::default())?.try_rule(rule)
}

fn force(plan: &Plan, ids: &Ids, aim: Aim, rule: &'static Rule) -> Option<Forced> {
    Hand::at(plan, aim, ids, &mut Estimator::default())?.force(rule)
}

fn rows(traced: &Traced, plan: &Plan) -> Vec<String> {
    sorted(lines(&traced.rows_of(plan).unwrap_or_else(|error| panic!("{error}\n{plan}"))))
}
