//! What a rule is: a textbook entry with a function.

use std::cell::Cell;

use planlab_plan::{ColumnSet, Conjunct, Filter, Ids, Plan, Side, Span};

use crate::Estimator;
pub use crate::refusal::{Guard, Refusal, Stake};

pub struct Rule {
    /// What scripts and options call it. It never changes.
    pub name: &'static str,
    pub title: &'static str,
    pub family: Family,
    pub summary: &'static str,
    /// What must hold for it to fire.
    pub conditions: &'static [&'static str],
    pub gain: &'static str,
    /// A script on the sample tables where it fires.
    pub example: &'static str,
    /// A script on the sample tables where it is tempting, but must not fire. If the rule does not decline
    /// there, its first line is a `-- ` comment that says why the rule does not apply.
    pub counter_example: &'static str,
    /// Looks at one node. A replacement must have every column in [`Context::needed`], and may have more.
    pub apply: fn(&Plan, &mut Context) -> Attempt,
}

impl PartialEq for Rule {
    fn eq(&self, other: &Rule) -> bool {
        self.name == other.name
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Family {
    Expressions,
    Filters,
    Joins,
    Subqueries,
    /// GROUP BY and DISTINCT.
    Aggregates,
    Windows,
    Columns,
    /// Set operations, WITH and empty inputs.
    Sets,
    Limits,
    Search,
    /// The passes after the search.
    Physical,
}

impl Family {
    pub fn name(self) -> &'static str {
        match self {
            Family::Expressions => "expressions",
            Family::Filters => "filters",
            Family::Joins => "joins",
            Family::Subqueries => "subqueries",
            Family::Columns => "columns",
            Family::Aggregates => "aggregates",
            Family::Windows => "windows",
            Family::Sets => "sets",
            Family::Limits => "limits",
            Family::Search => "search",
            Family::Physical => "physical",
        }
    }
}

pub type Attempt = Result<Firing, Miss>;

pub struct Firing {
    pub replacement: Plan,
    /// Why it is legal here, naming the real columns.
    pub reason: String,
}

pub enum Miss {
    /// The node does not have the rule's shape.
    NoMatch,
    /// It has the shape, but this condition failed.
    Declined(Refusal),
}

impl Miss {
    pub fn declined(reason: impl Into<String>, remedy: &'static str) -> Miss {
        Miss::Declined(Refusal { reason: reason.into(), remedy })
    }

    /// The first of the two that has a reason to give.
    pub fn or(self, other: Miss) -> Miss {
        match self {
            Miss::NoMatch => other,
            declined => declined,
        }
    }
}

/// Tries the left side of a join, then the right.
pub(crate) fn on_either_side(guard: Guard, mut attempt: impl FnMut(Side) -> Attempt) -> Attempt {
    let mut attempt = |side| guard.attempt(|| attempt(side));
    attempt(Side::Left).or_else(|left| attempt(Side::Right).map_err(|right| left.or(right)))
}

pub const NO_MATCH: Attempt = Err(Miss::NoMatch);

pub fn fired(replacement: Plan, reason: impl Into<String>) -> Attempt {
    Ok(Firing { replacement, reason: reason.into() })
}

/// For a condition without which no plan can be built. The others go through [`Guard::refuse`].
pub fn declined<T>(reason: impl Into<String>, remedy: &'static str) -> Result<T, Miss> {
    Err(Miss::declined(reason, remedy))
}

/// What a rule may know beyond its node.
pub struct Context<'a> {
    pub ids: &'a mut Ids,
    /// The node's columns that the operators above it read.
    pub needed: &'a ColumnSet,
    pub(crate) around: &'a Surroundings<'a>,
    pub(crate) estimator: &'a mut Estimator,
}

/// The plan around a node. An answer that rests on it may change although the node does not.
pub(crate) struct Surroundings<'a> {
    parent: Option<&'a Plan>,
    root: &'a Plan,
    pub guard: Guard<'a>,
    pub was_read: Cell<bool>,
}

impl<'a> Surroundings<'a> {
    pub fn new(parent: Option<&'a Plan>, root: &'a Plan) -> Surroundings<'a> {
        Surroundings { parent, root, guard: Guard::default(), was_read: Cell::new(false) }
    }

    pub fn parent(&self) -> Option<&'a Plan> {
        self.was_read.set(true);
        self.parent
    }

    pub fn root(&self) -> &'a Plan {
        self.was_read.set(true);
        self.root
    }
}

impl<'a> Context<'a> {
    pub fn guard(&self) -> Guard<'a> {
        self.around.guard
    }

    /// For choosing among plans that are all legal, never for deciding what is legal.
    pub fn estimator(&mut self) -> &mut Estimator {
        // A subtree can read columns and WITH queries that are defined elsewhere in the plan.
        self.estimator.rows(self.around.root());
        self.estimator
    }

    /// The same for another node, of which `needed` is read.
    pub(crate) fn needing<'b>(&'b mut self, needed: &'b ColumnSet) -> Context<'b> {
        Context { ids: self.ids, needed, around: self.around, estimator: self.estimator }
    }

    /// A new filter over `input`, or `input` itself if there are no conditions.
    pub fn filter(&mut self, input: Plan, conjuncts: Vec<Conjunct>) -> Plan {
        if conjuncts.is_empty() {
            return input;
        }
        let span = conjuncts.iter().filter_map(|conjunct| conjunct.span).reduce(Span::to);
        self.ids.node(Filter { input, conjuncts }, span)
    }
}
