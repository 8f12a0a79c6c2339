//! Why a reflection does not answer a part of a query. The words are made only when someone asks.

use std::fmt;
use std::rc::Rc;

use planlab_plan::{AggregateCall, Expr, Plan};

use crate::rules::wording::{brief, tables};

#[derive(Clone)]
pub enum Miss {
    NotAggregated,
    /// The query lacks a table of the reflection, for whose join this is why it cannot be ignored.
    ExtraTable(Rc<str>),
    /// The query has nothing like this operator of the reflection.
    Shape(Plan),
    /// With what the query needs it for, and whether the reflection holds groups.
    Missing(Expr, Role, bool),
    /// These are conditions of the reflection.
    Disjoint(Expr),
    Narrower(Expr),
    NoMeasure(AggregateCall),
    NoRollUp(AggregateCall),
    NoCount(AggregateCall),
    OneGroup,
    Budget,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Output,
    Filter,
    Key,
    Argument,
}

impl Miss {
    /// The first three are Dremio's.
    pub fn code(&self) -> &'static str {
        match self {
            Miss::Missing(..) | Miss::NoMeasure(_) | Miss::NoCount(_) => "FIELD_MISSING",
            Miss::Narrower(_) => "FILTER_OVER_SPECIFIED",
            Miss::Disjoint(_) => "DISJOINT_FILTER",
            Miss::ExtraTable(_) => "EXTRA_TABLE",
            Miss::NotAggregated | Miss::Shape(_) => "SHAPE_DIFFERS",
            Miss::NoRollUp(_) | Miss::OneGroup => "NO_ROLL_UP",
            Miss::Budget => "OVER_BUDGET",
        }
    }

    /// Of two misses, the one that came further says more.
    pub(super) fn progress(&self) -> u8 {
        match self {
            Miss::NotAggregated => 0,
            Miss::Shape(_) => 1,
            Miss::ExtraTable(_) => 2,
            Miss::Missing(..) => 3,
            Miss::Disjoint(_) | Miss::Narrower(_) => 4,
            Miss::NoMeasure(_) | Miss::NoRollUp(_) | Miss::NoCount(_) | Miss::OneGroup => 5,
            Miss::Budget => 6,
        }
    }

    /// In a tie, the first stays.
    pub(super) fn keep_furthest(self, best: &mut Option<Miss>) {
        if best.as_ref().is_none_or(|best| self.progress() > best.progress()) {
            *best = Some(self);
        }
    }
}

impl fmt::Display for Miss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Miss::NotAggregated => f.write_str("It holds groups, and the query needs single rows."),
            Miss::ExtraTable(why) => f.write_str(why),
            Miss::Shape(node) => write!(
                f,
                "It has \"{}\" over {}, and the query has no operator that is certain to give the same rows.",
                node.describe().title(),
                tables(node)
            ),
            Miss::Missing(expr, role, is_grouped) => {
                let need = match role {
                    Role::Output => "needs",
                    Role::Filter => "has a condition on",
                    Role::Key => "groups by",
                    Role::Argument => "aggregates",
                };
                let lack = match (role, is_grouped) {
                    (Role::Argument, true) => "has neither as a measure nor as a dimension",
                    (_, true) => "does not have as a dimension",
                    (_, false) => "does not store",
                };
                write!(f, "The query {need} {}, which the reflection {lack}.", brief(expr))
            }
            Miss::Disjoint(condition) => {
                write!(f, "It holds only rows with {}, and the query wants none of those.", brief(condition))
            }
            Miss::Narrower(condition) => write!(
                f,
                "It holds only rows with {}. The query may want others, and a union cannot add them here.",
                brief(condition)
            ),
            Miss::NoMeasure(call) => write!(f, "None of its measures gives {}.", brief(call)),
            Miss::NoRollUp(call) => write!(
                f,
                "The query's groups are not its own, and {} cannot be put together from parts of a group.",
                brief(call)
            ),
            Miss::NoCount(call) => {
                write!(f, "{} depends on how many rows each group had, and it stores no count.", brief(call))
            }
            Miss::OneGroup => {
                f.write_str("It has no dimension, so it has a row even where the query would have none.")
            }
            Miss::Budget => {
                f.write_str("It matches, but the search already has enough smaller reflections here.")
            }
        }
    }
}
