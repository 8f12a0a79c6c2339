//! The options that steer rewriting: the program, how it matches, and the switches of its rules.

use std::collections::BTreeMap;
use std::rc::Rc;

use planlab_optimizer::search::SearchOptions;
use planlab_optimizer::{Estimator, MatchOrder, Program, Rule, Settings, Trace, optimize};
use planlab_plan::{Error, Ids, Plan, Result};

#[derive(Clone, Copy)]
pub(super) enum Knob {
    Program,
    MatchOrder,
    MatchLimit,
}

const STANDARD: &str = "standard";
const NO_LIMIT: &str = "none";

/// Each with its name and its description.
pub(super) const KNOBS: [(Knob, &str, &str); 3] = [
    (
        Knob::Program,
        "planner.program",
        "The phases of rewriting, each as [Title:] rule, … [ORDER order] [LIMIT count];",
    ),
    (
        Knob::MatchOrder,
        "planner.match_order",
        "How a phase visits the plan: top_down, bottom_up, depth_first or arbitrary",
    ),
    (Knob::MatchLimit, "planner.match_limit", "The most firings in one phase"),
];

#[derive(Clone)]
pub(crate) struct Planner {
    program: Rc<Program>,
    program_text: String,
    order: MatchOrder,
    limit: Option<u64>,
    /// The rules that were switched, either way.
    pub(super) switches: BTreeMap<&'static str, bool>,
    pub search: SearchOptions,
}

impl Default for Planner {
    fn default() -> Planner {
        Planner {
            program: Program::standard().into(),
            program_text: STANDARD.to_owned(),
            order: MatchOrder::default(),
            limit: None,
            switches: BTreeMap::new(),
            search: SearchOptions::default(),
        }
    }
}

impl Planner {
    pub fn rewrite(&self, plan: Plan, ids: Ids) -> Trace {
        let enabled = &|rule: &Rule| self.is_enabled(rule);
        optimize(
            plan,
            ids,
            &Settings {
                program: &self.program,
                enabled,
                order: self.order,
                limit: self.limit,
                estimator: &self.estimator(),
            },
        )
    }

    pub fn estimator(&self) -> Estimator {
        Estimator::new(self.search.profile)
    }

    pub fn is_enabled(&self, rule: &Rule) -> bool {
        self.switches.get(rule.name).copied().unwrap_or_else(|| self.program.turns_on(rule))
    }

    pub fn add_rule(&mut self, rule: &'static Rule) {
        Rc::make_mut(&mut self.program).add_rule(rule);
    }

    pub(super) fn show(&self, knob: Knob) -> String {
        match knob {
            Knob::Program => self.program_text.clone(),
            Knob::MatchOrder => self.order.name().to_owned(),
            Knob::MatchLimit => self.limit.map_or_else(|| NO_LIMIT.to_owned(), |limit| limit.to_string()),
        }
    }

    pub(super) fn turn(&mut self, knob: Knob, value: &str) -> Result<()> {
        match knob {
            Knob::Program => {
                (self.program, self.program_text) = (Program::parse(value)?.into(), value.trim().to_owned())
            }
            Knob::MatchOrder => self.order = MatchOrder::named(value)?,
            Knob::MatchLimit if value.eq_ignore_ascii_case(NO_LIMIT) => self.limit = None,
            Knob::MatchLimit => {
                let refusal = |_| {
                    Error::binding(format!(
                        "the match limit is a number of firings or {NO_LIMIT}, not '{value}'"
                    ))
                };
                self.limit = Some(value.parse().map_err(refusal)?);
            }
        }
        Ok(())
    }
}

impl Knob {
    pub fn default_value(self) -> &'static str {
        match self {
            Knob::Program => STANDARD,
            Knob::MatchOrder => MatchOrder::default().name(),
            Knob::MatchLimit => NO_LIMIT,
        }
    }
}
