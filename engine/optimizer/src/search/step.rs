//! The search as a step of a trace.

use super::{SearchOptions, Searched, search};
use crate::formula::figure;
use crate::rule::{Family, NO_MATCH, Rule};
use crate::{Estimator, Step, Trace};
use planlab_plan::counted;

/// It is listed and switched like any rule, but it is in no phase: it follows whichever program ran.
pub const CHOOSE_CHEAPEST_PLAN: Rule = Rule {
    name: "choose_cheapest_plan",
    title: "Choose the cheapest plan",
    family: Family::Search,
    summary: "Searches the orders of the joins and the ways to run each operator, and keeps the plan with the lowest estimated cost.",
    conditions: &[
        "every plan in the search gives the same rows",
        "each operator gets its input in the order that it needs",
        "no plan that was considered costs less",
    ],
    gain: "A physical plan, in which each operator has a method. Without it, each runs in the obvious way.",
    example: "SELECT e.name, d.name\nFROM emp e JOIN dept d ON e.dept_id = d.id\nORDER BY e.name",
    counter_example: "-- The search is switched off, so the rewritten plan runs as it stands.\nSET rules.choose_cheapest_plan = off;\nSELECT e.name, d.name FROM emp e JOIN dept d ON e.dept_id = d.id",
    apply: |_, _| NO_MATCH,
};

impl Trace {
    /// Searches from the last plan, and adds the winner as one more step, and then those of the passes that are on.
    pub fn search(
        &mut self,
        options: &SearchOptions,
        is_on: &dyn Fn(&Rule) -> bool,
        estimator: &mut Estimator,
    ) -> Searched {
        let rewritten = self.last_plan().clone();
        let options =
            &SearchOptions { rewrites: self.rules.iter().map(|rule| rule.name).collect(), ..options.clone() };
        let mut searched = search(&rewritten, self.ids.clone(), options, estimator);
        let mut reason = format!(
            "The search held {} in {} of plans that give the same rows. This plan is the cheapest of those, at an estimated cost of {} ({}).",
            counted(searched.memo().members.len(), "operator"),
            counted(searched.memo().groups.len(), "group"),
            figure(searched.best().cost),
            options.profile.cost_model().unit(),
        );
        reason.extend(searched.matching().summary(searched.plan()).map(|summary| format!(" {summary}")));
        reason.extend(searched.notes().iter().map(|note| format!(" {}", note.text)));
        let is_kept = |node| searched.plan().nodes().any(|kept| kept.id() == node);
        let declined = self.declined.iter().filter(|decline| is_kept(decline.node)).cloned().collect();
        self.steps.push(Step {
            phase: "Search".into(),
            rule: Some(&CHOOSE_CHEAPEST_PLAN),
            reason,
            matched: Some(rewritten),
            plan: searched.plan().clone(),
            declined,
        });
        self.run_passes(options, is_on, &mut searched.ids);
        searched
    }
}
