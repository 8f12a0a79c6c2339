//! The share of rows that conditions keep, taking values as uniform and columns as independent.

use planlab_plan::{ColumnId, Comparison, Expr, ExprKind, NodeId, Op, Plan};

use super::Estimator;
use super::domain::{Domain, position};

/// For a condition that nothing is known about.
const DEFAULT_SHARE: f64 = 0.25;
/// For a column whose distinct values are not known, when it is compared with a constant or grouped.
const DEFAULT_DISTINCT: f64 = 20.0;
/// For a threshold in HAVING, which is there to pick out the few groups that stand out.
const THRESHOLD_SHARE: f64 = 0.1;
const DEFAULT_NULL_SHARE: f64 = 0.05;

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
    /// The share of the rows, or pairs of rows, of `inputs` that meet all of the conditions.
    pub(super) fn selectivity(&self, conditions: &[&Expr], inputs: &[&Plan]) -> f64 {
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
            } else if let Some(link) = self.link(condition, inputs) {
                match links.iter_mut().find(|known| known.sources == link.sources) {
                    Some(known) => known.values = (known.values * link.values).min(link.most_values),
                    None => links.push(link),
                }
            } else {
                share *= self.lone_selectivity(condition, inputs);
            }
        }
        // Links between the same rows are seldom independent, so each counts half as much as the one before.
        links.sort_by(|a, b| b.values.total_cmp(&a.values));
        let damped = links.iter().zip(0..).map(|(link, rank)| link.values.powf(0.5_f64.powi(rank)));
        share * ranges.iter().map(Range::share).product::<f64>() / damped.product::<f64>()
    }

    pub(super) fn distinct(&self, expr: &Expr) -> f64 {
        match self.domain(expr) {
            Some(domain) => domain.distinct.unwrap_or(DEFAULT_DISTINCT.min(domain.most_values)),
            None if expr.is_constant() => 1.0,
            None => DEFAULT_DISTINCT,
        }
    }

    pub(super) fn domain(&self, expr: &Expr) -> Option<&Domain> {
        self.domains.get(&without_cast(expr).as_column()?.id())
    }

    fn lone_selectivity(&self, condition: &Expr, inputs: &[&Plan]) -> f64 {
        let share = |term: &Expr| self.selectivity(&term.and_terms().iter().collect::<Vec<_>>(), inputs);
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
                let is_having = matches!(inputs, [input] if matches!(input.op(), Op::Aggregate(_)));
                let equal = 1.0 / self.distinct(a).max(self.distinct(b));
                match comparison {
                    Comparison::Equal | Comparison::NotDistinct => equal,
                    Comparison::NotEqual | Comparison::Distinct => 1.0 - equal,
                    _ if is_having && (a.is_constant() || b.is_constant()) => THRESHOLD_SHARE,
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
    fn link(&self, condition: &Expr, inputs: &[&Plan]) -> Option<Link> {
        let (Comparison::Equal | Comparison::NotDistinct, a, b) = condition.as_comparison()? else {
            return None;
        };
        let side = |expr| {
            let (column, domain) = Expr::parts(expr).find_map(|part| Some((part, self.domain(part)?)))?;
            Some((column, domain, domain.distinct.unwrap_or(domain.most_values)))
        };
        let (a, b) = (side(a)?, side(b)?);
        let ((_, few, fewer), (column, many, more)) = if a.2 <= b.2 { (a, b) } else { (b, a) };
        // A calendar has many more days than the sales that refer to it. Where a filter leaves only a few
        // of them, they are taken to be among those that are referred to.
        let is_key =
            || many.is_serial || inputs.iter().any(|input| input.props().is_unique_on(column.columns()));
        let is_wider_key = more > fewer && is_key() && self.fewest_rows(column, inputs) > fewer;
        (few.source != many.source).then(|| Link {
            sources: [few.source.min(many.source), few.source.max(many.source)],
            values: if is_wider_key { more } else { fewer },
            most_values: if is_wider_key { more } else { few.rows.min(many.rows).max(fewer) },
        })
    }

    /// The fewest rows of any operator that the columns of `expr` come up through, which bounds its values.
    pub(super) fn fewest_rows(&self, expr: &Expr, inputs: &[&Plan]) -> f64 {
        let has_it = |input: &&Plan| expr.columns().is_subset(&input.props().column_set);
        let way_down = std::iter::successors(inputs.iter().copied().find(has_it), |plan| {
            plan.op().inputs().into_iter().find(has_it)
        });
        way_down
            .filter_map(|plan| self.rows.get(&plan.id()))
            .fold(f64::MAX, |fewest, (_, rows)| fewest.min(*rows))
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
