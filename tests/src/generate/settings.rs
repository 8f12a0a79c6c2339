//! Random options for the rewrites, for the search, for workers and for running plans.

use planlab_optimizer::search::JoinOrder;
use planlab_optimizer::{MatchOrder, Profile, all_rules};

use super::{Generator, Sql, sql};

const METHODS: [&str; 8] =
    ["hashjoin", "hashjoin_swap", "mergejoin", "nestedloopjoin", "indexjoin", "hashagg", "streamagg", "topn"];

impl Generator {
    /// A third of all cases keep the defaults.
    pub(super) fn settings(&mut self) -> Sql {
        if self.chance(33) {
            return sql![];
        }
        let (percent_off, percent_on) = (self.pick(&[0, 3, 10, 30]), self.pick(&[0, 30, 60, 100]));
        let mut statements = Vec::new();
        for rule in all_rules() {
            let (percent, word) =
                if rule.is_on_by_default() { (percent_off, "off") } else { (percent_on, "on") };
            statements
                .extend(self.perhaps(percent, |_| format!("SET rules.{} = {word};\n", rule.name).into()));
        }
        let order = self.pick(&MatchOrder::ALL).name();
        statements.push(self.optional(format!("SET planner.match_order = '{order}';\n")));
        let profile = self.pick(&Profile::ALL).name();
        statements.extend(self.perhaps(40, |_| format!("SET planner.profile = '{profile}';\n").into()));
        self.optional(Sql::Sequence(statements))
    }

    pub(super) fn search_settings(&mut self) -> Sql {
        let (percent_off, order, budget) =
            (self.pick(&[0, 30, 60]), self.pick(&JoinOrder::ALL).name(), self.pick(&[0, 2, 6]));
        let mut set = |percent, name: &str, value: &str| {
            self.perhaps(percent, |_| format!("SET planner.{name} = '{value}';\n").into())
        };
        let mut statements = vec![set(30, "join_order", order), set(10, "join_budget", &budget.to_string())];
        statements.extend(METHODS.map(|method| set(percent_off, &format!("enable_{method}"), "off")));
        for option in ["mode = 'compiled'", "join_filters = 'always'"] {
            statements.push(self.perhaps(40, |_| format!("SET exec.{option};\n").into()));
        }
        statements.push(self.perhaps(50, Generator::worker_settings));
        Sql::Sequence(statements.into_iter().flatten().collect())
    }

    /// The tables are tiny, so only a low slice target spreads a plan.
    fn worker_settings(&mut self) -> Sql {
        let (workers, target) = (self.pick(&[2, 2, 3, 4]), self.pick(&[1, 1, 2, 5]));
        let mut statements =
            vec![format!("SET exec.workers = {workers}; SET planner.slice_target = {target};\n").into()];
        for method in ["broadcast_join", "multiphase_agg"] {
            statements.extend(self.perhaps(30, |_| format!("SET planner.enable_{method} = off;\n").into()));
        }
        self.optional(Sql::Sequence(statements))
    }
}
