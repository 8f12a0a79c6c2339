//! A rule program: phases, each with its rules, the order in which it visits nodes, and a limit on its firings.

mod groups;
mod parse;

use std::collections::{BTreeSet, HashSet};
use std::sync::{Arc, LazyLock};

use planlab_plan::{Arrange, Error, Result, comma_separated};

use crate::{Profile, Rule};

pub(crate) const MAX_PHASES: usize = 100;

#[derive(Clone)]
pub struct Program {
    pub phases: Vec<Phase>,
    /// The rules that its text names one by one.
    named: Vec<&'static Rule>,
    /// Each of its rules once.
    pub(crate) rules: Vec<&'static Rule>,
}

/// Its rules fire until none can. At each node they are tried in the order listed.
#[derive(Clone)]
pub struct Phase {
    pub title: Arc<str>,
    pub rules: Vec<&'static Rule>,
    /// Without one, that of the [`crate::Settings`].
    pub order: Option<MatchOrder>,
    pub limit: Option<u64>,
}

/// Where the driver looks for the next match. The names are those of Calcite's HepPlanner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MatchOrder {
    /// Parents before their inputs, from the root again after each firing.
    #[default]
    TopDown,
    /// Inputs before their parents, from the leaves again after each firing.
    BottomUp,
    /// On in the subtree that a firing made, and then in the subtree of the firing around that.
    DepthFirst,
    /// On in the subtree that a firing made, and then from the root.
    Arbitrary,
}

impl MatchOrder {
    pub const ALL: [MatchOrder; 4] = [Self::TopDown, Self::BottomUp, Self::DepthFirst, Self::Arbitrary];

    pub fn name(self) -> &'static str {
        match self {
            Self::TopDown => "top_down",
            Self::BottomUp => "bottom_up",
            Self::DepthFirst => "depth_first",
            Self::Arbitrary => "arbitrary",
        }
    }

    pub fn named(name: &str) -> Result<MatchOrder> {
        Self::ALL.into_iter().find(|order| order.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            Error::binding(format!(
                "'{name}' is no match order; they are {}",
                comma_separated(Self::ALL.map(Self::name))
            ))
        })
    }
}

impl Profile {
    /// `filterable` says whether Calcite's tables take conditions in place of a list of columns.
    pub fn program(self, filterable: bool) -> Program {
        let recipe = groups::recipe(self, filterable);
        let in_place_of = |rule: &'static &'static Rule| {
            let replaced = recipe.replaced.iter().find(|(replaced, _)| replaced == rule);
            replaced.map_or(std::slice::from_ref(rule), |(_, others)| others)
        };
        let phases = recipe.phases.iter().map(|&(title, groups)| Phase {
            title: title.into(),
            rules: groups.iter().copied().flatten().flat_map(in_place_of).copied().collect(),
            order: None,
            limit: None,
        });
        Program::new(phases.collect(), recipe.named.to_vec())
    }
}

impl Program {
    pub fn standard() -> Program {
        Profile::Default.program(false)
    }

    fn new(phases: Vec<Phase>, named: Vec<&'static Rule>) -> Program {
        let mut seen = HashSet::new();
        let listed = phases.iter().flat_map(|phase| phase.rules.iter().copied());
        let rules = listed.filter(|rule| seen.insert(rule.name)).collect();
        Program { phases, named, rules }
    }

    /// Makes each phase try a rule of the caller's before its own.
    pub fn add_rule(&mut self, rule: &'static Rule) {
        self.phases.iter_mut().for_each(|phase| phase.rules.insert(0, rule));
        self.rules.insert(0, rule);
    }

    /// Whether the rule is on as long as no switch says otherwise. To name an optional rule is to ask for it.
    pub fn turns_on(&self, rule: &Rule) -> bool {
        rule.is_on_by_default() || self.named.contains(&rule)
    }
}

impl Rule {
    /// False for a rule that pays only sometimes.
    pub fn is_on_by_default(&self) -> bool {
        // Each planning asks this of every rule, and lengths tell most names apart.
        static OPTIONAL: LazyLock<BTreeSet<(usize, &str)>> =
            LazyLock::new(|| groups::optional_rules().map(|rule| (rule.name.len(), rule.name)).collect());
        !OPTIONAL.contains(&(self.name.len(), self.name))
    }
}

/// Every rule once, by family.
pub fn all_rules() -> &'static [&'static Rule] {
    static RULES: LazyLock<Vec<&Rule>> = LazyLock::new(|| {
        let mut rules = Program::standard().rules;
        rules.push(&crate::search::CHOOSE_CHEAPEST_PLAN);
        rules.extend(crate::physical::rules());
        rules.arrange_by_key(|rule| rule.family);
        rules
    });
    &RULES
}
