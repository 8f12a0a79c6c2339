//! The share of rows that conditions keep, by the best statistic that each has.

use planlab_plan::{Arrange, Column, Comparison, Expr, ExprKind};

use super::distribution::OnColumn;
use super::domain::{Basis, Domain};
use super::range::{Brief, Range, against_constant, is_measurable};
use super::sample::{Sample, Tally};
use super::scope::{Scope, grouped};
use super::signature::filter_mark;
use super::{Estimator, product, textbook};
use crate::formula::{Sheet, Term};

/// A sample overrules independence when its count is this many standard deviations away.
const SIGNIFICANT: f64 = 2.5;
/// A table that is sampled whole lists the values that a filter leaves, if they are no more than this.
const MOST_LISTED: usize = 128;

impl Estimator {
    pub(super) fn share(&mut self, conditions: &[&Expr], scope: &Scope, sheet: &mut Sheet) -> Term {
        if self.is_textbook() {
            return textbook::share(conditions, scope, sheet);
        }
        let tables = grouped(conditions, |condition| scope.sampled_source(condition));
        product(tables.iter().map(|(_, conditions)| self.table_share(conditions, scope, sheet)).collect())
    }

    /// Takes columns as independent, unless the table's sample shows that they are not.
    fn table_share(&mut self, conditions: &[&Expr], scope: &Scope, sheet: &mut Sheet) -> Term {
        let name = Brief(conditions, " AND ");
        let is_small =
            scope.read_by(conditions[0]).any(|(_, d)| d.sample.as_ref().is_some_and(Sample::is_whole_table));
        if is_small
            && let Some(tally) = self.memory.sampler.tally(conditions, scope).filter(|tally| tally.is_exact)
        {
            let share =
                sheet.term("rows that pass", tally.passed) / sheet.term("all rows, each tried", tally.tried);
            return sheet.line(format_args!("share({name})"), share);
        }
        let (mut shares, mut selective) = (Vec::new(), Vec::new());
        for (column, group) in grouped(conditions, |condition| Some(scope.only_column(condition)?.0)) {
            let share = self.group_share(&group, column, scope, sheet);
            if share.value < 1.0 {
                selective.push(group.clone());
            }
            shares.push(sheet.line(format_args!("share({})", Brief(&group, " AND ")), share));
        }
        let independent = product(shares);
        let tally =
            if selective.len() > 1 { self.memory.sampler.tally(&selective.concat(), scope) } else { None };
        match tally.filter(|tally| contradicts(tally, independent.value)) {
            Some(tally) => {
                sheet.line("share if the columns were independent", independent);
                let share = sampled(&tally, sheet);
                sheet.line(format_args!("share({name})"), share)
            }
            None => independent,
        }
    }

    /// Of the conditions on one column, or of one condition on several.
    fn group_share(
        &mut self,
        group: &[&Expr],
        column: Option<&Column>,
        scope: &Scope,
        sheet: &mut Sheet,
    ) -> Term {
        let on_column = column
            .and_then(|column| Some(OnColumn { conditions: group, column, domain: scope.get(column)? }));
        // A first try on a silent sheet keeps the lines of one that comes to nothing off the real one.
        let answered = on_column
            .as_ref()
            .filter(|on| !sheet.is_written() || on.share(None, &mut Sheet::silent()).is_some());
        if let Some(share) = answered.and_then(|on_column| on_column.share(None, sheet)) {
            return share;
        }
        let is_compound = matches!(group, [only] if *only.kind() == ExprKind::Or);
        match self.memory.sampler.tally(group, scope) {
            Some(tally) if tally.passed >= 5.0 || (!is_compound && tally.tried >= 10.0) => {
                sampled(&tally, sheet)
            }
            _ => {
                let guess = product(
                    group.iter().map(|condition| self.guessed_share(condition, scope, sheet)).collect(),
                );
                let with_nulls = on_column.filter(|on| on.domain.nulls > 0.0 && !is_compound);
                with_nulls.and_then(|on| on.share(Some(guess.clone()), sheet)).unwrap_or(guess)
            }
        }
    }

    fn guessed_share(&mut self, condition: &Expr, scope: &Scope, sheet: &mut Sheet) -> Term {
        let ordered = match condition.as_comparison() {
            Some((Comparison::Less | Comparison::LessOrEqual, a, b)) => Some((a, b)),
            Some((Comparison::Greater | Comparison::GreaterOrEqual, a, b)) => Some((b, a)),
            _ => None,
        };
        let domains =
            ordered.and_then(|(a, b)| Some((self.expression(a, scope)?, self.expression(b, scope)?)));
        match domains.and_then(|(a, b)| chance_below(&a, &b)) {
            // It is kept from the ends, since the two sides are seldom unrelated.
            Some(chance) => {
                sheet.term("its chance by the histograms of both sides", chance).max(0.05).min(0.95)
            }
            None => textbook::lone_share(condition, scope, sheet, &mut |terms, sheet| {
                self.share(terms, scope, sheet)
            }),
        }
    }

    /// A column in the `rows` rows that meet the conditions. `scope` has it as it was before.
    pub(super) fn filtered(
        &mut self,
        column: &Column,
        conditions: &[&Expr],
        scope: &Scope,
        before: &Domain,
        rows: f64,
    ) -> Domain {
        let is_own = |condition: &&Expr| scope.only_column(condition).is_some_and(|(own, _)| own == column);
        let (own, others): (Vec<&Expr>, Vec<&Expr>) = conditions.iter().copied().partition(is_own);
        if self.is_textbook() {
            let is_fixed = own
                .iter()
                .any(|condition| matches!(against_constant(condition), Some((_, Comparison::Equal, _))));
            let after = Domain { rows, ..before.clone() };
            return if is_fixed { after.with_values(1.0, Basis::Filtered) } else { after };
        }
        let mut after = match own.is_empty() {
            true => before.clone(),
            false => OnColumn { conditions: &own, column, domain: before }
                .left(|| self.share(&own, scope, &mut Sheet::silent()).value),
        };
        let is_idle = |c: &Expr| {
            *c.kind() == ExprKind::IsNotNull && scope.of(&c.args()[0]).is_some_and(|d| d.nulls == 0.0)
        };
        let is_tried = |c: &&Expr| scope.sampled_source(c) == Some(before.source) && !is_idle(c);
        let tried: Vec<&Expr> = conditions.iter().copied().filter(is_tried).collect();
        if let Some(sample) = &mut after.sample
            && let Some(tally) = self.memory.sampler.tally(&tried, scope)
        {
            sample.left = Some(tally.left);
        }
        if others.iter().all(|condition| is_idle(condition)) {
            return after.thinned(rows);
        }
        if let Some(listed) = listed(&after) {
            return listed.thinned(rows);
        }
        if let Some(range) = followed_range(&after, &others, scope).filter(|_| is_measurable(column.ty())) {
            after = after.clipped(range).0;
        }
        after.thinned(rows).cut_by(filter_mark(&others))
    }
}

/// With the very values that are left, where the sample is the whole table.
fn listed(domain: &Domain) -> Option<Domain> {
    let sample = domain.sample.as_ref().filter(|sample| sample.is_whole_table())?;
    let count = sample.rows().count() as f64;
    if domain.distinct.min(count) > 2.0 * MOST_LISTED as f64 {
        return None;
    }
    let listed = domain.clone().listing(sample.rows().map(|row| (sample.values[row].clone(), 1.0)));
    (count > 0.0 && listed.common.len() <= MOST_LISTED).then_some(Domain { rows: count, ..listed })
}

/// The range to which conditions on other columns confine this one, as the sample shows.
fn followed_range(domain: &Domain, conditions: &[&Expr], scope: &Scope) -> Option<Range> {
    let own = domain.sample.as_ref()?;
    let leaders = scope.columns().filter(|(_, other)| other.source == domain.source);
    let ranges = leaders.filter_map(|(column, other)| {
        let range = Some(Range::allowed_by_all(conditions, column)).filter(|range| *range != Range::ALL)?;
        own.follows(other.sample.as_ref()?, range)
    });
    ranges.reduce(Range::meet)
}

fn contradicts(tally: &Tally, share: f64) -> bool {
    let expected = tally.tried * share;
    (tally.passed - expected).abs()
        > SIGNIFICANT * expected.sqrt() + f64::from(u8::from(tally.passed > expected))
}

/// A condition that no sampled row meets counts as half a row.
fn sampled(tally: &Tally, sheet: &Sheet) -> Term {
    let passed = sheet.term("sampled rows that pass", tally.passed);
    let passed = if tally.passed == 0.0 { passed.max(0.5) } else { passed };
    passed / sheet.term("sampled rows", tally.tried)
}

/// That a value of `a` is below one of `b`.
fn chance_below(a: &Domain, b: &Domain) -> Option<f64> {
    a.bounds().and(b.bounds())?;
    let mut up_to: Vec<(f64, f64)> = a.points().collect();
    up_to.arrange_by(|x, y| x.0.total_cmp(&y.0));
    for index in 1..up_to.len() {
        up_to[index].1 += up_to[index - 1].1;
    }
    let below =
        |high: f64| up_to[..up_to.partition_point(|(at, _)| *at < high)].last().map_or(0.0, |last| last.1);
    Some(b.points().map(|(at, share)| share * below(at)).sum())
}
