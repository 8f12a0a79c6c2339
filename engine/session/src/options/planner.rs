//! The options that steer rewriting: the program, how it matches, and the switches of its rules.

use std::collections::BTreeMap;
use std::rc::Rc;

use planlab_optimizer::search::SearchOptions;
use planlab_optimizer::{Estimator, MatchOrder, Program, Rule, Settings, Trace, TrueCounts, optimize};
use planlab_plan::{Error, Ids, Plan, Result};
use planlab_protocol::Phase;

use super::{on_or_off, parse_switch};
use crate::true_counts::RunHistory;

#[derive(Clone, Copy)]
pub(super) enum Knob {
    Program,
    MatchOrder,
    MatchLimit,
    Filterable,
    TrueCounts,
}

const STANDARD: &str = "standard";
const NO_LIMIT: &str = "none";

/// Each with its name and its description.
pub(super) const KNOBS: [(Knob, &str, &str); 5] = [
    (
        Knob::Program,
        "planner.program",
        "The phases of rewriting, each as [Title:] rule, … [ORDER order] [LIMIT count]; or standard, the profile's own",
    ),
    (
        Knob::MatchOrder,
        "planner.match_order",
        "How a phase visits the plan: top_down, bottom_up, depth_first or arbitrary",
    ),
    (Knob::MatchLimit, "planner.match_limit", "The most firings in one phase"),
    (
        Knob::Filterable,
        "planner.filterable_tables",
        "Under the calcite profile, whether a scan takes conditions in place of a list of columns",
    ),
    (Knob::TrueCounts, "planner.true_counts", "Whether rows that earlier runs counted replace the estimates"),
];

#[derive(Clone)]
pub(crate) struct Planner {
    program: Rc<Program>,
    program_text: String,
    filterable: bool,
    /// Rules that are not in the library.
    added: Vec<&'static Rule>,
    order: MatchOrder,
    limit: Option<u64>,
    /// The rules that were switched, either way.
    pub(super) switches: BTreeMap<&'static str, bool>,
    pub search: SearchOptions,
    pub true_counts: bool,
    pub history: RunHistory,
    /// As they were when a query was planned.
    counts: Option<Rc<TrueCounts>>,
    prototype: Rc<Estimator>,
}

impl Default for Planner {
    fn default() -> Planner {
        Planner {
            program: Program::standard().into(),
            program_text: STANDARD.to_owned(),
            filterable: false,
            added: Vec::new(),
            order: MatchOrder::default(),
            limit: None,
            switches: BTreeMap::new(),
            search: SearchOptions::default(),
            true_counts: false,
            history: RunHistory::default(),
            counts: None,
            prototype: Rc::default(),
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
        self.prototype.fresh()
    }

    /// The estimators of one planning share what they work out from statistics.
    pub fn begin_planning(&mut self) {
        self.prototype = Estimator::new(self.search.profile).with_counts(self.counts.clone()).into();
    }

    /// Makes its estimators go by the runs so far, and by no later one.
    pub fn fix_counts(&mut self) {
        self.counts = self.true_counts.then(|| self.history.counts(self.search.profile).into());
    }

    pub fn is_enabled(&self, rule: &Rule) -> bool {
        let by_default = || self.program.turns_on(rule) && self.search.allow(rule);
        self.switches.get(rule.name).copied().unwrap_or_else(by_default)
    }

    /// To name an optional rule would turn it on, so those that are off are left out.
    pub fn phases(&self) -> Vec<Phase> {
        let is_listed = |rule: &&&Rule| rule.is_on_by_default() || self.is_enabled(rule);
        let names = |rules: &[&Rule]| {
            let firsts = rules.iter().enumerate().filter(|(at, rule)| !rules[..*at].contains(rule));
            firsts.map(|(_, rule)| rule).filter(is_listed).map(|rule| rule.name.to_owned()).collect()
        };
        let shown = |phase: &planlab_optimizer::Phase| Phase {
            title: phase.title.to_string(),
            rules: names(&phase.rules),
            order: phase.order.map(|order| order.name().to_owned()),
            limit: phase.limit,
        };
        self.program.phases.iter().map(shown).filter(|phase| !phase.rules.is_empty()).collect()
    }

    pub fn add_rule(&mut self, rule: &'static Rule) {
        self.added.push(rule);
        Rc::make_mut(&mut self.program).add_rule(rule);
    }

    pub(super) fn show(&self, knob: Knob) -> String {
        match knob {
            Knob::Program => self.program_text.clone(),
            Knob::MatchOrder => self.order.name().to_owned(),
            Knob::MatchLimit => self.limit.map_or_else(|| NO_LIMIT.to_owned(), |limit| limit.to_string()),
            Knob::Filterable => on_or_off(self.filterable).to_owned(),
            Knob::TrueCounts => on_or_off(self.true_counts).to_owned(),
        }
    }

    pub(super) fn turn(&mut self, knob: Knob, value: &str) -> Result<()> {
        match knob {
            Knob::Program => {
                self.added.clear();
                self.set_program(value.trim().to_owned())?
            }
            Knob::Filterable => {
                self.filterable = parse_switch("this option", value)?;
                self.follow_profile()?
            }
            Knob::TrueCounts => self.true_counts = parse_switch("this option", value)?,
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

    /// Reads the program anew, since what `standard` stands for has changed.
    pub(super) fn follow_profile(&mut self) -> Result<()> {
        self.set_program(self.program_text.clone())
    }

    fn set_program(&mut self, text: String) -> Result<()> {
        let mut program = self.search.profile.program(self.filterable).customized(&text)?;
        self.added.iter().for_each(|rule| program.add_rule(rule));
        self.program = program.into();
        self.program_text = text;
        Ok(())
    }
}

impl Knob {
    pub fn default_value(self) -> &'static str {
        match self {
            Knob::Program => STANDARD,
            Knob::MatchOrder => MatchOrder::default().name(),
            Knob::MatchLimit => NO_LIMIT,
            Knob::Filterable | Knob::TrueCounts => on_or_off(false),
        }
    }
}
