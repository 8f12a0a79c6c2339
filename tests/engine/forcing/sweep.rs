//! Every decline in many traces is forced. The plan may be wrong, but only as far as its stake says.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use planlab_optimizer::by_hand::{Finding, Forced, Hand};
use planlab_optimizer::rule::{Refusal, Stake};
use planlab_optimizer::{Estimator, all_rules};
use planlab_plan::Plan;
use planlab_session::{ErrorKind, Traced};
use planlab_sql::{Dialect, print};
use planlab_tests::generate::Case;
use planlab_tests::lab::{Lab, lines, sorted};

use super::whole;

const SETTINGS: &str = "RESET ALL; SET exec.step_row_limit = 50000; SET rules.choose_cheapest_plan = off;";
/// Unoptimized builds have large frames.
const STACK_BYTES: usize = 64 << 20;

#[derive(Default)]
struct Sweep {
    declining: BTreeSet<&'static str>,
    forced: BTreeSet<&'static str>,
    faults: Vec<String>,
}

impl Sweep {
    fn script(&mut self, lab: &mut Lab, script: &str) {
        let traced =
            lab.trace(&format!("{SETTINGS}\n{script}")).unwrap_or_else(|error| panic!("{error}\n{script}"));
        let (mut estimator, mut seen_nodes, mut seen) =
            (Estimator::default(), HashSet::new(), HashSet::new());
        for plan in (0..traced.step_count()).map(|step| traced.plan(step)) {
            for node in plan.nodes().filter(|node| seen_nodes.insert(*node)) {
                let mut hand = Hand::at(plan, whole(node), traced.ids(), &mut estimator).unwrap();
                for rule in all_rules() {
                    let Some(Finding::Declines(refusal)) = hand.try_rule(rule) else { continue };
                    assert_is_worded(&refusal);
                    self.declining.insert(rule.name);
                    if !seen.insert((rule.name, node.id(), refusal.remedy)) {
                        continue;
                    }
                    let Some(forced) = hand.force(rule) else { continue };
                    self.forced.insert(rule.name);
                    if let Some(fault) = fault(&traced, plan, &forced) {
                        let (why, after) = (&forced.overridden, &forced.rewritten.plan);
                        self.faults
                            .push(format!("{} {fault}\n{script}\n{why:?}\n{plan}\n{after}", rule.name));
                    }
                }
            }
        }
    }

    fn finish(self, fewest_forced: usize) {
        let never: Vec<_> = self.declining.difference(&self.forced).collect();
        println!("{} rules declined, and all were forced but {never:?}", self.declining.len());
        assert!(self.faults.is_empty(), "{}", self.faults.join("\n\n"));
        assert!(self.forced.len() >= fewest_forced, "{}", self.forced.len());
    }
}

fn assert_is_worded(Refusal { reason, remedy }: &Refusal) {
    let is_one_sentence =
        remedy.starts_with(char::is_uppercase) && remedy.ends_with('.') && !remedy.contains(". ");
    assert!(is_one_sentence && reason.ends_with('.'), "{reason}\n{remedy}");
}

fn fault(traced: &Traced, before: &Plan, forced: &Forced) -> Option<String> {
    let after = &forced.rewritten.plan;
    forced.overridden.iter().for_each(assert_is_worded);
    assert!(!after.to_string().is_empty() && !print(after, Dialect::default()).is_empty());
    let mut estimator = Estimator::default();
    if after.nodes().any(|node| estimator.rows(node).is_nan()) {
        return Some("has no estimate".to_owned());
    }
    match traced.rows_of(after) {
        Err(error) if error.kind == ErrorKind::Internal => Some(format!("fails: {error}")),
        Ok(_) if forced.stake == Stake::Rows || before.props().volatile => None,
        Ok(rows) => (sorted(lines(&rows)) != sorted(lines(&*traced.rows_of(before).ok()?)))
            .then(|| format!("changes the rows, with only {:?} at stake", forced.stake)),
        Err(error) if forced.stake == Stake::Work && error.kind != ErrorKind::Limit => {
            traced.rows_of(before).is_ok().then(|| format!("adds an error, with only work at stake: {error}"))
        }
        Err(_) => None,
    }
}

#[test]
fn the_declines_in_the_scripts_of_all_rules() {
    let (mut sweep, mut lab) = (Sweep::default(), Lab::with_samples());
    for script in all_rules().iter().flat_map(|rule| [rule.example, rule.counter_example]) {
        sweep.script(&mut lab, script);
    }
    sweep.finish(120);
}

#[test]
fn the_declines_in_random_queries() {
    sweep_seeds(0..400);
}

#[test]
#[ignore = "takes minutes"]
fn the_declines_in_many_more_random_queries() {
    sweep_seeds(400..5000);
}

fn sweep_seeds(seeds: Range<u64>) {
    let work = move || {
        let (mut sweep, mut tables, mut lab) = (Sweep::default(), String::new(), Lab::empty());
        for case in seeds.map(Case::new) {
            if tables != case.tables.to_string() {
                (tables, lab) = (case.tables.to_string(), Lab::empty());
                lab.rows(&tables).unwrap();
            }
            sweep.script(&mut lab, &format!("{}{}", case.settings, case.query));
        }
        sweep.finish(100);
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work).unwrap().join().unwrap();
}
