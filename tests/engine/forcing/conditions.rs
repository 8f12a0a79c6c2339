//! A question about one condition concerns that condition alone.

use planlab_optimizer::by_hand::{Aim, Finding, Forced};
use planlab_optimizer::rule::Stake;
use planlab_session::Traced;

use super::{ask, force, rule, traced, whole};

/// A query whose ANDs are split, and which is otherwise as written.
struct Split(Traced);

impl Split {
    fn of(sql: &str) -> Split {
        Split(traced(&format!("SET planner.program = 'split_conjunction'; {sql}")))
    }

    fn aim(&self, condition: &str) -> Aim {
        let plan = self.0.plan(self.0.last_rewrite());
        let found = plan.nodes().find_map(|node| {
            let conjunct =
                node.op().conjuncts().iter().find(|own| own.expr.to_string().contains(condition))?;
            Some(Aim { condition: Some(conjunct.id), ..whole(node) })
        });
        found.unwrap_or_else(|| panic!("no {condition} in\n{plan}"))
    }

    /// The new plan, or the reason to decline.
    fn ask(&self, condition: &str, name: &str) -> Option<Result<String, String>> {
        Some(match ask(self.0.plan(self.0.last_rewrite()), self.0.ids(), self.aim(condition), rule(name))? {
            Finding::Fires(rewritten) => Ok(rewritten.plan.to_string()),
            Finding::Declines(refusal) => Err(refusal.reason),
        })
    }

    fn force(&self, aim: Aim, name: &str) -> Option<Forced> {
        force(self.0.plan(self.0.last_rewrite()), self.0.ids(), aim, rule(name))
    }
}

/// The conditions of each filter, from the top down.
fn filters(plan: &str) -> Vec<&str> {
    plan.lines().filter_map(|line| line.trim().strip_prefix("Filter: ")).collect()
}

const STAFF: &str = "SELECT d.name FROM dept d LEFT JOIN emp e ON e.dept_id = d.id";

#[test]
fn each_condition_has_its_own_answer() {
    let query = Split::of(&format!("{STAFF} WHERE d.quota < 2 AND e.sal IS NULL AND e.id > 1"));
    let pushed = query.ask("quota", "push_filter_below_outer_join").unwrap().unwrap();
    assert_eq!(filters(&pushed)[1], "d.quota < 2");
    assert!(query.ask("e.id > 1", "push_filter_below_outer_join").unwrap().unwrap_err().contains("e.id > 1"));

    assert_eq!(query.ask("quota", "outer_join_to_inner"), None);
    assert!(query.ask("e.sal", "outer_join_to_inner").unwrap().is_err());
    assert!(query.ask("e.id > 1", "outer_join_to_inner").unwrap().is_ok());
}

#[test]
fn forcing_one_condition_leaves_the_others() {
    let query = Split::of(&format!("{STAFF} WHERE e.sal > 50 AND e.id > 1"));
    let forced = query.force(query.aim("e.id > 1"), "push_filter_below_outer_join").unwrap();
    assert_eq!(filters(&forced.rewritten.plan.to_string()), ["e.sal > 50", "e.id > 1"]);
    assert_eq!(forced.overridden.len(), 1);
}

#[test]
fn a_condition_that_stays_still_shields() {
    let query =
        Split::of("SELECT * FROM (SELECT id + 1, quota FROM dept) t WHERE quota <> 0 AND 10 / quota > 5");
    assert!(
        query.ask("10 /", "push_filter_below_project").unwrap().unwrap_err().contains("must not run before")
    );
    let forced = query.force(query.aim("10 /"), "push_filter_below_project").unwrap();
    assert_eq!(forced.stake, Stake::Errors);
    assert!(query.0.rows_of(&forced.rewritten.plan).is_err());
}

#[test]
fn an_expression_rule_rewrites_only_that_condition() {
    let query = Split::of("SELECT name FROM emp e WHERE sal > 25 * 2 AND id < 2 + 2");
    let folded = query.ask("sal", "fold_constants").unwrap().unwrap();
    assert!(folded.contains("sal > 50") && folded.contains("2 + 2"), "{folded}");
}

#[test]
fn only_the_chosen_subquery_becomes_a_join() {
    let query = Split::of("SELECT name FROM dept WHERE quota > 0 AND id NOT IN (SELECT dept_id FROM emp)");
    assert_eq!(query.ask("quota", "not_in_to_anti_join"), None);
    assert!(query.ask("NOT", "not_in_to_anti_join").unwrap().is_err());
}

#[test]
fn a_rule_that_fires_or_has_nothing_to_say_cannot_be_forced() {
    let query = Split::of(&format!("{STAFF} WHERE d.quota < 2"));
    assert!(query.force(query.aim("quota"), "push_filter_below_outer_join").is_none());
    assert!(query.force(query.aim("dept_id"), "remove_unused_outer_join").is_none());
}

#[test]
fn what_was_overridden_on_an_abandoned_side_is_forgotten() {
    // No branch reads bonus alone, so the left side has no filter to gain even by force.
    let query = Split::of("SELECT 1 FROM bonus b JOIN emp e ON b.emp_id = e.id OR e.sal > 50");
    let forced = query.force(query.aim("OR"), "infer_filter_from_or").unwrap();
    let reasons: Vec<_> = forced.overridden.iter().map(|refusal| &refusal.reason).collect();
    assert_eq!(reasons, ["The branch b.emp_id = e.id says nothing about e alone."]);
}
