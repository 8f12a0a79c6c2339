//! The outline of a reflection that is being thought of: its tables, its conditions, and the use of each column.

use planlab_plan::{AggregateFunction, Column, ColumnSet, DatePart, Expr, Function, Type, Value};

use super::points::add_tests;
use super::time_units::{as_cut, as_year, steady_argument};

#[derive(Clone, Default, PartialEq)]
pub struct Use {
    /// A dimension, or a column of a raw reflection.
    pub is_shown: bool,
    pub is_sorted: bool,
    pub measures: Vec<AggregateFunction>,
}

#[derive(Clone, Default)]
pub(super) struct Sketch {
    /// Positions among the advisor's scans, rising.
    pub scans: Vec<usize>,
    /// Its joins, and the filters whose columns have too many values to be dimensions.
    pub fixed: Vec<Expr>,
    pub columns: Vec<(Expr, Use)>,
    pub is_grouped: bool,
}

impl Sketch {
    pub(super) fn column(&mut self, expr: Expr) -> &mut Use {
        let at = self.columns.iter().position(|(own, _)| *own == expr).unwrap_or_else(|| {
            self.columns.push((expr, Use::default()));
            self.columns.len() - 1
        });
        &mut self.columns[at].1
    }

    pub(super) fn sorted(&self) -> Option<&Expr> {
        self.columns.iter().find(|(_, own)| own.is_sorted).map(|(expr, _)| expr)
    }
}

impl Use {
    pub(super) fn add(&mut self, other: &Use) {
        self.is_shown |= other.is_shown;
        let new: Vec<_> = other.measures.iter().filter(|own| !self.measures.contains(own)).copied().collect();
        self.measures.extend(new);
    }
}

/// What must be dimensions for the filter to be applied to groups. A range of whole months needs only the month.
pub(super) fn dimensions_for(filter: &Expr) -> Vec<Expr> {
    let mut tests = Vec::new();
    add_tests(filter, &mut tests);
    let unit = Expr::literal(Value::text(DatePart::Month.name()), Type::Text);
    let month = steady_argument(filter, DatePart::Month)
        .and_then(|at| Expr::call(Function::DateTrunc, vec![unit, filter.args()[at].clone()]).ok());
    let tested = tests.iter().fold(ColumnSet::new(), |all, (term, _)| all.union(term.columns()));
    match month {
        Some(month) => vec![month],
        None if tested == *filter.columns() => {
            tests.iter().map(|(term, _)| term.unwidened().clone()).collect()
        }
        None => filter.parts().filter(|part| part.as_column().is_some()).cloned().collect(),
    }
}

pub(super) fn name_of(expr: &Expr) -> String {
    let mut names = expr.parts().filter_map(Expr::as_column).map(Column::name);
    let first = names.next().unwrap_or("constant");
    match (as_cut(expr), as_year(expr)) {
        _ if expr.as_column().is_some() => first.to_owned(),
        (Some((_, unit)), _) => format!("{first}_{}", unit.name()),
        (_, Some(_)) => format!("{first}_year"),
        _ => format!("{first}_{}", names.find(|name| *name != first).unwrap_or("derived")),
    }
}
