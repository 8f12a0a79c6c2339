//! The share of rows that conditions on one column keep, by its common values and its histogram.

use planlab_plan::{Column, Comparison, Expr, ExprKind, Source, Value};

use super::domain::Domain;
use super::range::{Range, against_constant, bare, is_bound, place};
use super::sample::may_be_slow;
use super::{product, sum, terms_of, textbook};
use crate::formula::{Sheet, Term};

/// Conditions that read one column and nothing else.
pub(super) struct OnColumn<'a> {
    pub conditions: &'a [&'a Expr],
    pub column: &'a Column,
    pub domain: &'a Domain,
}

impl OnColumn<'_> {
    /// The common values and NULL are tried one by one. None if the statistics say nothing of the rest,
    /// and there is no `guess` for it.
    pub fn share(&self, guess: Option<Term>, sheet: &mut Sheet) -> Option<Term> {
        let (domain, column) = (self.domain, self.column);
        if self.cannot_be_tried() || (!domain.knows_nulls && self.keeps(&Value::Null)) {
            return None;
        }
        let rest = domain.rest();
        let of_rest = if rest > 0.0 { Some(guess.or_else(|| self.of_rest(sheet))?) } else { None };
        let mut parts = Vec::new();
        let passing = domain.common.iter().filter(|(value, _)| self.keeps(value));
        let (count, share) = passing.fold((0, 0.0), |(count, sum), (_, share)| (count + 1, sum + share));
        if count > 0 || (rest == 0.0 && !domain.common.is_empty()) {
            let (all, source) = (domain.common.len(), Cited(domain.sources().map(|sources| sources.common)));
            let share =
                sheet.term(format_args!("the share of {count} of its {all} common values{source}"), share);
            parts.push(sheet.line(format_args!("common({column})"), share));
        }
        if domain.nulls > 0.0 && self.keeps(&Value::Null) {
            parts.push(textbook::nulls(&Expr::column(column), Some(domain), sheet));
        }
        parts.extend(of_rest.map(|of_rest| {
            if rest == 1.0 {
                return of_rest;
            }
            let rest = sheet.term("the share of rows that are neither NULL nor common", rest);
            let rest = sheet.line(format_args!("rest({column})"), rest);
            if of_rest.value == 1.0 { rest } else { rest * of_rest }
        }));
        Some(sum(parts))
    }

    /// The column in the rows that pass. `otherwise` is the share to go by where the statistics give none.
    pub fn left(&self, otherwise: impl FnOnce() -> f64) -> Domain {
        let range = Range::allowed_by_all(self.conditions, self.column);
        if self.cannot_be_tried() {
            return self.domain.clone();
        }
        let of_rest = self.of_rest(&mut Sheet::silent()).map_or_else(otherwise, |share| share.value);
        self.domain.narrowed(&|value| self.keeps(value), of_rest, range).0
    }

    fn cannot_be_tried(&self) -> bool {
        self.conditions
            .iter()
            .any(|condition| condition.has_parameter() || condition.parts().any(may_be_slow))
    }

    fn keeps(&self, value: &Value) -> bool {
        let is_true =
            |condition: &&Expr| matches!(condition.eval(&|_| value.clone()), Ok(Value::Boolean(true)));
        self.conditions.iter().all(is_true)
    }

    /// The share that passes of the rows whose value is neither NULL nor common.
    fn of_rest(&self, sheet: &mut Sheet) -> Option<Term> {
        let (domain, column) = (self.domain, self.column);
        if let Some(listed) = self.conditions.iter().find_map(|condition| self.listed(condition)) {
            return Some(self.of_listed(listed, sheet));
        }
        let mut shares = Vec::new();
        let mut is_bounded = false;
        for condition in self.conditions {
            let of = |term: &Expr, sheet: &mut Sheet| {
                OnColumn { conditions: &terms_of(term), ..*self }.of_rest(sheet)
            };
            match (condition.kind(), condition.args()) {
                _ if is_bound(condition, column) && !domain.buckets.is_empty() => is_bounded = true,
                (ExprKind::IsNotNull, [value]) if self.is_it(value) => {}
                (ExprKind::IsNull, [value]) if self.is_it(value) => return Some(0.0.into()),
                (ExprKind::Not, [term]) => shares.push(1.0 - of(term, sheet)?),
                (ExprKind::Or, terms) => {
                    let any = sum(terms.iter().map(|term| of(term, sheet)).collect::<Option<_>>()?);
                    shares.push(if any.value > 1.0 { any.min(1.0) } else { any });
                }
                (ExprKind::Compare(unequal @ (Comparison::NotEqual | Comparison::Distinct)), args) => {
                    let equality =
                        Expr::new(ExprKind::Compare(unequal.negated()), args.to_vec(), condition.ty());
                    shares.push(1.0 - of(&equality, sheet)?);
                }
                _ => return None,
            }
        }
        if is_bounded {
            let range = Range::allowed_by_all(self.conditions, column);
            let share = domain.rest_in(range);
            // A range that falls within one bucket still holds a value.
            let share = if share > 0.0 { share.max(1.0 / domain.values) } else { 0.0 };
            let (count, sources) = (domain.buckets.len(), domain.sources());
            let share = match count {
                1 => {
                    sheet.term(format_args!("its part of min to max{}", Cited(sources.map(|s| s.max))), share)
                }
                _ => sheet.term(
                    format_args!("its part of {count} buckets{}", Cited(sources.map(|s| s.histogram))),
                    share,
                ),
            };
            shares.push(sheet.line(format_args!("in_range({column})"), share));
        }
        Some(product(shares))
    }

    /// The constants of `=` or IN.
    fn listed(&self, condition: &Expr) -> Option<Vec<Value>> {
        let (value, list) = match (condition.kind(), condition.args()) {
            (ExprKind::InList, [value, list @ ..]) => (value, list),
            (ExprKind::Compare(Comparison::Equal | Comparison::NotDistinct), _) => {
                against_constant(condition).map(|(value, _, bound)| (value, std::slice::from_ref(bound)))?
            }
            _ => return None,
        };
        list.iter().map(Expr::constant_value).collect::<Option<_>>().filter(|_| self.is_it(value))
    }

    fn of_listed(&self, listed: Vec<Value>, sheet: &mut Sheet) -> Term {
        let domain = self.domain;
        let bounds =
            domain.bounds().unwrap_or(Range::ALL).meet(Range::allowed_by_all(self.conditions, self.column));
        let is_common = |value: &Value| {
            let is_same = |common: &Value| {
                common == value
                    || (value.as_text().is_none() && place(value).is_some() && place(common) == place(value))
            };
            domain.common.iter().any(|(common, _)| is_same(common))
        };
        let count = listed
            .iter()
            .filter(|value| !value.is_null() && bounds.holds(value) && !is_common(value))
            .count();
        let distinct = domain.cite(&Expr::column(self.column), domain.choices(), sheet);
        let others = match domain.common.len() as f64 {
            0.0 => distinct,
            common if common < distinct.value => distinct - sheet.term("common values", common),
            _ => 1.0.into(),
        };
        let share = sheet.term("constants among them", count as f64) / others;
        if share.value > 1.0 { share.min(1.0) } else { share }
    }

    fn is_it(&self, value: &Expr) -> bool {
        bare(value).as_column() == Some(self.column)
    }
}

/// Where a statistic came from, in brackets, if it is a table's.
struct Cited(Option<Source>);

impl std::fmt::Display for Cited {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.map_or(Ok(()), |source| write!(f, " ({source})"))
    }
}
