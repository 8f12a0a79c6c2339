//! The values of one column that several comparisons with constants allow.

use std::cmp::Ordering;

use planlab_plan::{Arrange, Column, Comparison, Expr, ExprKind, Value};

/// The column of a NULL test, or of a plain comparison with constants that are not NULL.
pub(super) fn restricted_column(condition: &Expr) -> Option<&Column> {
    match condition.kind() {
        ExprKind::Compare(comparison) if !comparison.is_null_safe() => {}
        ExprKind::Between | ExprKind::InList | ExprKind::IsNull | ExprKind::IsNotNull => {}
        _ => return None,
    }
    let (value, constants) = condition.args().split_first()?;
    value.as_column().filter(|_| constants.iter().all(|constant| !literal(constant).is_null()))
}

fn literal(constant: &Expr) -> &Value {
    constant.as_literal().unwrap_or(&Value::Null)
}

fn order(a: &Expr, b: &Expr) -> Ordering {
    literal(a).compare(literal(b))
}

/// One comparison, and which of the conditions made it.
#[derive(Clone, Copy)]
struct Bound<'a> {
    comparison: Comparison,
    constant: &'a Expr,
    member: usize,
}

impl Bound<'_> {
    fn admits(&self, constant: &Expr) -> bool {
        self.comparison.holds(order(constant, self.constant))
    }
}

#[derive(Default)]
pub(super) struct Allowed<'a> {
    lower: Option<Bound<'a>>,
    upper: Option<Bound<'a>>,
    /// What every = and IN has, in order.
    values: Option<Vec<&'a Expr>>,
    /// Each <>, in order.
    excluded: Vec<Bound<'a>>,
    requires_null: bool,
    rejects_null: bool,
}

impl<'a> Allowed<'a> {
    /// Takes conditions that have one [`restricted_column`].
    pub fn by(conditions: &[&'a Expr]) -> Allowed<'a> {
        let mut allowed = Allowed::default();
        for (member, condition) in conditions.iter().enumerate() {
            let constants = &condition.args()[1..];
            let bound = |comparison, index: usize| Bound { comparison, constant: &constants[index], member };
            match condition.kind() {
                ExprKind::InList | ExprKind::Compare(Comparison::Equal) => allowed.keep_only(constants),
                ExprKind::Compare(Comparison::NotEqual) => {
                    allowed.excluded.push(bound(Comparison::NotEqual, 0))
                }
                ExprKind::Compare(comparison) => allowed.tighten(bound(*comparison, 0)),
                ExprKind::Between => {
                    allowed.tighten(bound(Comparison::GreaterOrEqual, 0));
                    allowed.tighten(bound(Comparison::LessOrEqual, 1));
                }
                _ => {}
            }
            let is_null_test = *condition.kind() == ExprKind::IsNull;
            allowed.requires_null |= is_null_test;
            allowed.rejects_null |= !is_null_test;
        }
        allowed.excluded.arrange_by(|a, b| order(a.constant, b.constant));
        allowed
    }

    fn keep_only(&mut self, constants: &'a [Expr]) {
        let mut values: Vec<&Expr> = constants.iter().collect();
        if let Some(known) = &self.values {
            values.retain(|value| known.binary_search_by(|other| order(other, value)).is_ok());
        }
        values.arrange_by(|a, b| order(a, b));
        self.values = Some(values);
    }

    fn tighten(&mut self, bound: Bound<'a>) {
        let is_upper = matches!(bound.comparison, Comparison::Less | Comparison::LessOrEqual);
        let side = if is_upper { &mut self.upper } else { &mut self.lower };
        if side.is_none_or(|known| known.admits(bound.constant) && !bound.admits(known.constant)) {
            *side = Some(bound);
        }
    }

    fn is_in_range(&self, constant: &Expr) -> bool {
        self.lower.iter().chain(&self.upper).all(|bound| bound.admits(constant))
    }

    /// The allowed values, where equalities name them or the range has no width.
    pub fn listed_values(&self) -> Option<Vec<&'a Expr>> {
        let narrow =
            self.lower.zip(self.upper).filter(|(lower, upper)| order(lower.constant, upper.constant).is_ge());
        let mut values = self.values.clone().or_else(|| narrow.map(|(lower, _)| vec![lower.constant]))?;
        values.retain(|value| {
            self.is_in_range(value)
                && self.excluded.binary_search_by(|other| order(other.constant, value)).is_err()
        });
        Some(values)
    }

    pub fn is_nothing(&self) -> bool {
        (self.requires_null && self.rejects_null)
            || self.listed_values().is_some_and(|values| values.is_empty())
    }

    /// Without [`Allowed::listed_values`]: the conditions that imply all the others, in their order.
    pub fn deciders(&self) -> Vec<usize> {
        let holes = self.excluded.iter().filter(|hole| self.is_in_range(hole.constant));
        let mut members: Vec<usize> =
            self.lower.iter().chain(&self.upper).chain(holes).map(|bound| bound.member).collect();
        members.arrange();
        members.dedup();
        // Otherwise all are the same NULL test.
        if members.is_empty() { vec![0] } else { members }
    }
}
