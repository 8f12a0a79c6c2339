//! What is guessed of values that a query computes: expressions, aggregates and the branches of a union.

use std::rc::Rc;

use planlab_plan::{AggregateCall, AggregateFunction, Column, Expr, ExprKind, Function, NodeId, Type, Value};

use super::Estimator;
use super::domain::{Basis, Domain, merged, normalized};
use super::range::{Range, is_measurable, place, step};
use super::scope::Scope;

/// An expression with no more values than this in its sample has them listed.
const MOST_LISTED: f64 = 64.0;
/// The shares of a normal distribution from 0 to 1 standard deviations away from its mean, from 1 to 2, and so on.
const NORMAL: [f64; 5] = [0.341_34, 0.135_91, 0.021_4, 0.001_32, 0.000_03];

impl Estimator {
    /// None if it reads no column of the scope.
    pub(super) fn expression(&mut self, expr: &Expr, scope: &Scope) -> Option<Rc<Domain>> {
        if let Some(domain) = scope.of(expr) {
            return Some(domain.clone());
        }
        let widest =
            scope.read_by(expr).map(|(_, domain)| domain).max_by(|a, b| a.distinct.total_cmp(&b.distinct))?;
        let blank = Domain::unknown(widest.source, widest.rows);
        let mut domain =
            Domain { values: widest.values, distinct: widest.distinct, basis: Basis::Guess, ..blank };
        if self.is_textbook() {
            return Some(domain.into());
        }
        if widest.basis != Basis::Guess {
            domain.basis = Basis::Derived;
        }
        if let Some(shifted) = self.shifted(expr, scope) {
            domain = shifted;
        } else if let Some(results) = constant_results(expr) {
            domain = domain.listing(results.into_iter().map(|value| (value, 1.0)));
        } else if expr.ty() == Type::Boolean {
            domain = domain.listing([true, false].map(|truth| (Value::Boolean(truth), 1.0)));
        }
        domain.sample = self.memory.sampler.evaluate(expr, scope);
        if let Some(sample) = domain.sample.clone()
            && let Some((distinct, _)) = self.memory.sampler.distinct_rows(&[&sample])
        {
            if distinct <= MOST_LISTED {
                domain = domain.listing(sample.rows().map(|row| (sample.values[row].clone(), 1.0)));
            } else if domain.buckets.is_empty() {
                domain = domain.with_values(distinct, Basis::Derived);
            }
        }
        Some(Domain { distinct: domain.distinct.min(domain.rows).max(1.0), ..domain }.into())
    }

    /// A column with a constant added, or times one, has as many values as before, in other places.
    fn shifted(&mut self, expr: &Expr, scope: &Scope) -> Option<Domain> {
        let (ExprKind::Call(function), [a, b]) = (expr.kind(), expr.args()) else { return None };
        let (value, constant) = match function {
            Function::Add | Function::Multiply if a.is_constant() => (b, a),
            Function::Add | Function::Subtract | Function::Multiply => (a, b),
            _ => return None,
        };
        let by = constant.constant_value()?;
        let (factor, offset) = match (function, by.as_f64()?) {
            (Function::Add, offset) => (1.0, offset),
            (Function::Subtract, offset) => (1.0, -offset),
            (_, factor) => (Some(factor).filter(|factor| *factor > 0.0)?, 0.0),
        };
        let domain = self.expression(value, scope)?;
        let moved = |(range, share): &(Range, f64)| {
            (Range { low: range.low * factor + offset, high: range.high * factor + offset }, *share)
        };
        let computed = |(old, share): &(Value, f64)| {
            let old = old.cast(value.ty()).ok()?;
            let args = if a.is_constant() { [by.clone(), old] } else { [old, by.clone()] };
            Some((expr.apply(&args).ok()?, *share))
        };
        Some(Domain {
            common: domain.common.iter().filter_map(computed).collect(),
            buckets: normalized(domain.buckets.iter().map(moved).collect()),
            stored: None,
            ..Domain::clone(&domain)
        })
    }

    /// Of an aggregate over groups of `size` rows on average. Sums and counts are taken to be normally distributed.
    pub(super) fn aggregated(
        &mut self,
        call: &AggregateCall,
        scope: &Scope,
        size: f64,
        blank: Domain,
    ) -> Domain {
        use AggregateFunction::*;
        let argument = call.args.first().and_then(|argument| self.expression(argument, scope));
        let (mean, variance) = match (call.function, &argument) {
            _ if self.is_textbook() || call.filter.is_some() => return blank,
            (Count, Some(argument)) if call.distinct && argument.distinct < size => (argument.distinct, 1.0),
            (Count, _) => (size, size - 1.0),
            (Min | Max | AnyValue | First | Median, Some(argument)) => {
                return Domain::clone(argument).moved(blank.source, blank.rows);
            }
            (Sum | Avg, Some(argument)) if argument.bounds().is_some() => {
                let moment =
                    |power: i32| argument.points().map(|(at, share)| at.powi(power) * share).sum::<f64>();
                let mean = moment(1) / moment(0);
                let variance = (moment(2) / moment(0) - mean * mean).max(0.0);
                match call.function {
                    Sum => (size * mean, size * variance + (size - 1.0) * mean * mean),
                    _ => (mean, variance / size),
                }
            }
            _ => return blank,
        };
        let (step, deviation) = (step(call.ty), variance.max(0.0).sqrt());
        let is_positive =
            call.function == Count || argument.and_then(|a| a.bounds()).is_some_and(|b| b.low >= 0.0);
        let lowest = if call.function == Count && call.args.is_empty() {
            1.0
        } else if is_positive {
            0.0
        } else {
            f64::MIN
        };
        let at = |deviations: f64| (mean + step / 2.0 + deviations * deviation.max(step / 10.0)).max(lowest);
        let buckets = (0..).zip(NORMAL).flat_map(|(near, share)| {
            let near = f64::from(near);
            [(at(near), at(near + 1.0)), (at(-near - 1.0), at(-near))]
                .map(|(low, high)| (Range::between(low, high, 0.0), share))
        });
        let values = if step > 0.0 { blank.rows.min(4.0 * deviation / step + 1.0) } else { blank.rows };
        let buckets = if mean.is_finite() && deviation.is_finite() {
            normalized(buckets.collect())
        } else {
            Rc::default()
        };
        Domain { buckets, knows_nulls: true, ..blank.with_values(values, Basis::Derived) }
    }
}

/// The results of a CASE whose branches are all constants.
fn constant_results(expr: &Expr) -> Option<Vec<Value>> {
    let branches = expr.args().chunks(2).filter_map(<[Expr]>::last);
    (*expr.kind() == ExprKind::Case).then(|| branches.map(Expr::constant_value).collect())?
}

/// With `count` values in a row from `first`, all equally common.
pub(super) fn numbered(blank: Domain, first: f64, count: f64) -> Domain {
    let buckets = normalized(vec![(Range { low: first, high: first + count.max(1.0) }, 1.0)]);
    Domain { buckets, knows_nulls: true, ..blank.with_values(count, Basis::Derived) }
}

/// Of the constants in a column of VALUES.
pub(super) fn written_out(blank: Domain, cells: &mut dyn Iterator<Item = &Expr>) -> Domain {
    let Some(values) = cells.map(|cell| cell.as_literal().cloned()).collect::<Option<Vec<_>>>() else {
        return blank;
    };
    let listed = blank.clone().listing(values.into_iter().map(|value| (value, 1.0)));
    if listed.values <= MOST_LISTED {
        return listed;
    }
    let is_spread =
        listed.common.iter().all(|(value, _)| value.as_text().is_none() && place(value).is_some());
    let buckets = listed.bounds().filter(|_| is_spread).map(|bounds| (bounds, 1.0)).into_iter().collect();
    Domain { common: Rc::default(), buckets, ..listed }
}

/// Of a column that has the rows of all these, each given with its share of them.
pub(super) fn united(branches: &[(Rc<Domain>, f64)], column: &Column, source: NodeId, rows: f64) -> Domain {
    let common = branches.iter().flat_map(|(domain, weight)| {
        domain.common.iter().map(move |(value, share)| (value.clone(), share * weight))
    });
    let mut common = merged(common);
    let buckets = branches.iter().flat_map(|(domain, weight)| {
        let weight = weight * domain.rest();
        domain.buckets.iter().map(move |(range, share)| (*range, share * weight))
    });
    let mut buckets: Vec<_> = buckets.collect();
    let all = || branches.iter().map(|(domain, _)| domain);
    let ranges: Option<Vec<Range>> =
        all().map(|domain| domain.bounds().filter(|_| is_measurable(column.ty()))).collect();
    let widest = all().map(|domain| domain.values).fold(common.len() as f64, f64::max);
    // Branches have the same values as far as their ranges overlap.
    let values = ranges.as_ref().and_then(|ranges| {
        let whole = ranges.iter().copied().reduce(Range::hull)?;
        let spread =
            whole.width() / ranges.iter().map(|range| range.width()).fold(f64::MIN_POSITIVE, f64::max);
        Some((widest * spread).min(all().map(|domain| domain.values).sum()))
    });
    let values = values.unwrap_or(widest).max(1.0);
    let missed: f64 = all().map(|domain| 1.0 - (domain.distinct / values).min(1.0)).product();
    let distinct = if all().all(|domain| domain.rest() == 0.0) { values } else { values * (1.0 - missed) };
    // A union of many branches must not make every later estimate slow.
    if buckets.len() + common.len() > 1000 || ranges.is_none() {
        buckets = ranges
            .and_then(|ranges| ranges.into_iter().reduce(Range::hull))
            .map(|all| (all, 1.0))
            .into_iter()
            .collect();
        common.truncate(500);
    }
    let basis = if all().any(|domain| domain.basis == Basis::Guess) { Basis::Guess } else { Basis::Derived };
    Domain {
        distinct: distinct.min(rows).max(1.0),
        nulls: branches.iter().map(|(domain, weight)| domain.nulls * weight).sum(),
        knows_nulls: all().all(|domain| domain.knows_nulls),
        common: common.into(),
        buckets: normalized(buckets),
        ..Domain::unknown(source, rows).with_values(values, basis)
    }
}
