//! The share of rows that conditions keep, taking values as uniform and columns as independent.

use planlab_plan::calendar::MICROS_PER_DAY;
use planlab_plan::{ColumnDef, ColumnId, Comparison, Expr, ExprKind, NodeId, Type, Value};

use super::Estimator;

/// For a condition that nothing is known about.
const DEFAULT_SHARE: f64 = 0.25;
/// For a column whose distinct values are not known, when it is compared with a constant or grouped.
const DEFAULT_DISTINCT: f64 = 20.0;
const DEFAULT_NULL_SHARE: f64 = 0.05;

/// What is known of a column where it is made, before any filter.
#[derive(Clone, Copy)]
pub(super) struct Domain {
    /// The operator that makes it, and that operator's rows.
    pub source: NodeId,
    pub rows: f64,
    pub distinct: Option<f64>,
    pub bounds: Option<(f64, f64)>,
    pub null_share: Option<f64>,
}

impl Domain {
    pub fn unknown(source: NodeId, rows: f64) -> Domain {
        Domain { source, rows: rows.max(1.0), distinct: None, bounds: None, null_share: None }
    }

    pub fn of(column: &ColumnDef, source: NodeId, rows: f64) -> Domain {
        let (stats, rows) = (&column.stats, rows.max(1.0));
        let bounds = stats.min.as_ref().and_then(position).zip(stats.max.as_ref().and_then(position));
        let countable = column.ty.is_integer() || matches!(column.ty, Type::Date | Type::Boolean);
        let span = bounds.filter(|_| countable).map(|(min, max)| max - min + 1.0);
        let distinct = stats.distinct.map(|count| count as f64).or(span).map(|count| count.clamp(1.0, rows));
        Domain { source, rows, distinct, bounds, null_share: stats.nulls.map(|nulls| nulls as f64 / rows) }
    }
}

/// Where a value lies on the number line. Dates and timestamps count days.
fn position(value: &Value) -> Option<f64> {
    match value {
        Value::Boolean(truth) => Some(u8::from(*truth).into()),
        Value::Date(days) => Some((*days).into()),
        Value::Timestamp(micros) => Some(*micros as f64 / MICROS_PER_DAY as f64),
        _ => value.as_f64().filter(|number| number.is_finite()),
    }
}

fn without_cast(expr: &Expr) -> &Expr {
    match (expr.kind(), expr.args()) {
        (ExprKind::Cast { .. }, [value]) => value,
        _ => expr,
    }
}

/// The part of a column's bounds that comparisons with constants leave.
struct Range {
    column: ColumnId,
    low: f64,
    high: f64,
    domain: Domain,
}

/// The equalities between the columns of two sources, which together are often one foreign key.
struct Link {
    sources: [NodeId; 2],
    values: f64,
    most_values: f64,
}

impl Estimator {
    /// The share of rows that meet all of the conditions.
    pub(super) fn selectivity(&self, conditions: &[&Expr]) -> f64 {
        let (mut ranges, mut links) = (Vec::<Range>::new(), Vec::<Link>::new());
        let mut share = 1.0;
        for condition in conditions {
            if let Some(range) = self.range(condition) {
                match ranges.iter_mut().find(|known| known.column == range.column) {
                    Some(known) => {
                        (known.low, known.high) = (known.low.max(range.low), known.high.min(range.high))
                    }
                    None => ranges.push(range),
                }
            } else if let Some(link) = self.link(condition) {
                match links.iter_mut().find(|known| known.sources == link.sources) {
                    Some(known) => known.values = (known.values * link.values).min(link.most_values),
                    None => links.push(link),
                }
            } else {
                share *= self.lone_selectivity(condition);
            }
        }
        // Links between the same rows are seldom independent, so each counts half as much as the one before.
        links.sort_by(|a, b| b.values.total_cmp(&a.values));
        let damped = links.iter().zip(0..).map(|(link, rank)| link.values.powf(0.5_f64.powi(rank)));
        share * ranges.iter().map(Range::share).product::<f64>() / damped.product::<f64>()
    }

    pub(super) fn distinct(&self, expr: &Expr) -> f64 {
        match self.domain(expr) {
            Some(domain) => domain.distinct.unwrap_or(DEFAULT_DISTINCT.min(domain.rows)),
            None if expr.is_constant() => 1.0,
            None => DEFAULT_DISTINCT,
        }
    }

    fn domain(&self, expr: &Expr) -> Option<&Domain> {
        self.domains.get(&without_cast(expr).as_column()?.id())
    }

    fn lone_selectivity(&self, condition: &Expr) -> f64 {
        let share = |term: &Expr| self.selectivity(&term.and_terms().iter().collect::<Vec<_>>());
        let nulls = |value: &Expr| {
            self.domain(value).and_then(|domain| domain.null_share).unwrap_or(DEFAULT_NULL_SHARE)
        };
        match (condition.kind(), condition.args()) {
            (ExprKind::Literal(value), _) => position(value).unwrap_or(0.0),
            (ExprKind::And, _) => share(condition),
            (ExprKind::Or, terms) => 1.0 - terms.iter().map(|term| 1.0 - share(term)).product::<f64>(),
            (ExprKind::Not, [term]) => 1.0 - share(term),
            (ExprKind::IsNull, [value]) => nulls(value),
            (ExprKind::IsNotNull, [value]) => 1.0 - nulls(value),
            (ExprKind::InList, [value, list @ ..]) => (list.len() as f64 / self.distinct(value)).min(1.0),
            (ExprKind::Compare(comparison), [a, b]) => {
                let equal = 1.0 / self.distinct(a).max(self.distinct(b));
                match comparison {
                    Comparison::Equal | Comparison::NotDistinct => equal,
                    Comparison::NotEqual | Comparison::Distinct => 1.0 - equal,
                    _ => 1.0 / 3.0,
                }
            }
            _ => DEFAULT_SHARE,
        }
    }

    fn range(&self, condition: &Expr) -> Option<Range> {
        let at = |bound: &Expr| position(&bound.constant_value()?);
        let (value, low, high) = match (condition.kind(), condition.args()) {
            (ExprKind::Between, [value, low, high]) => (value, at(low)?, at(high)?),
            (ExprKind::Compare(comparison), [a, b]) => {
                let (comparison, value, bound) =
                    if a.is_constant() { (comparison.flipped(), b, a) } else { (*comparison, a, b) };
                match comparison {
                    Comparison::Less | Comparison::LessOrEqual => (value, f64::MIN, at(bound)?),
                    Comparison::Greater | Comparison::GreaterOrEqual => (value, at(bound)?, f64::MAX),
                    _ => return None,
                }
            }
            _ => return None,
        };
        let domain = *self.domain(value).filter(|domain| domain.bounds.is_some())?;
        Some(Range { column: without_cast(value).as_column()?.id(), low, high, domain })
    }

    /// Takes the column with fewer values for the key that the other refers to.
    fn link(&self, condition: &Expr) -> Option<Link> {
        let (Comparison::Equal | Comparison::NotDistinct, a, b) = condition.as_comparison()? else {
            return None;
        };
        let underlying = |expr: &Expr| expr.parts().find_map(|part| self.domain(part));
        let (a, b) = (underlying(a)?, underlying(b)?);
        let values = |domain: &Domain| domain.distinct.unwrap_or(domain.rows);
        let sources = [a.source.min(b.source), a.source.max(b.source)];
        (a.source != b.source).then(|| Link {
            sources,
            values: values(a).min(values(b)),
            most_values: a.rows.min(b.rows),
        })
    }
}

impl Range {
    fn share(&self) -> f64 {
        let Some((min, max)) = self.domain.bounds else { return DEFAULT_SHARE };
        let covered = self.high.min(max) - self.low.max(min);
        if covered < 0.0 {
            return 0.0;
        }
        let one_value = 1.0 / self.domain.distinct.unwrap_or(self.domain.rows);
        if max > min { (covered / (max - min)).max(one_value).min(1.0) } else { 1.0 }
    }
}
