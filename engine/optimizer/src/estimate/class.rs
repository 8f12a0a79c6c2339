//! Columns that a query equates. What their equalities keep depends on the members alone, and so on no join order.

use std::cmp::Ordering;
use std::rc::Rc;

use planlab_plan::{Column, Expr, Value};

use super::domain::{Domain, NOTHING};
use super::range::{Brief, Range};
use super::{product, textbook};
use crate::formula::{Sheet, Term};

/// Ranges that differ by less than this leaves are not worth a line of working.
const NEARLY_ALL: f64 = 0.995;

#[derive(Clone)]
pub(super) struct Member {
    pub expr: Expr,
    /// As it enters the joins.
    pub domain: Rc<Domain>,
}

pub(super) struct Class {
    pub members: Vec<Member>,
    /// Whether NULL matches NULL in all its equalities.
    pub is_null_safe: bool,
    /// Each member where the ranges of all meet, with the share of its rows that are there.
    pub inside: Vec<(Rc<Domain>, f64)>,
    /// The share that the equalities keep, over what uniform values would give.
    pub adjustment: f64,
    /// The part of that which is due to common values.
    pub skew: f64,
}

impl Member {
    pub fn new(expr: &Expr, domain: Rc<Domain>) -> Member {
        Member { expr: expr.clone(), domain }
    }

    /// By the labels of their first columns, which no order of the tables changes.
    pub fn compare(&self, other: &Member) -> Ordering {
        fn label(expr: &Expr) -> Option<&str> {
            expr.as_column().map(Column::label).or_else(|| expr.args().iter().find_map(label))
        }
        label(&self.expr).cmp(&label(&other.expr))
    }

    pub fn cite(&self, sheet: &mut Sheet) -> Term {
        self.domain.cite(&self.expr, self.domain.values, sheet)
    }
}

impl Class {
    /// With no adjustment.
    pub fn uniform(members: Vec<Member>, is_null_safe: bool) -> Class {
        let inside = members.iter().map(|member| (member.domain.clone(), 1.0)).collect();
        Class { members, is_null_safe, inside, adjustment: 1.0, skew: 1.0 }
    }

    /// Also gives the factors of its adjustment.
    pub fn adjusted(members: Vec<Member>, is_null_safe: bool, sheet: &mut Sheet) -> (Class, Vec<Term>) {
        let mut class = Class::uniform(members, is_null_safe);
        let mut factors = Vec::new();
        for Member { expr, domain, .. } in
            class.members.iter().filter(|m| m.domain.nulls > 0.0 && !is_null_safe)
        {
            factors.push(1.0 - textbook::nulls(expr, Some(domain), sheet));
        }
        factors.extend(class.overlap(sheet));
        let exprs: Vec<&Expr> = class.members.iter().map(|member| &member.expr).collect();
        let name = Brief(&exprs, ", ");
        if let Some(skew) = class.measured_skew().filter(|skew| (skew - 1.0).abs() > 1e-4) {
            class.skew = skew;
            let skew = sheet.term("matches by their common values / matches if uniform", skew);
            factors.push(sheet.line(format_args!("skew({name})"), skew));
        }
        let shared = repeated_cuts(class.members.iter().flat_map(|member| &member.domain.cuts));
        if shared < 1.0 {
            let shared =
                1.0 / sheet.term("the share of values left by a filter that both have passed", shared);
            factors.push(sheet.line(format_args!("same_filter({name})"), shared));
        }
        // Nothing may be 0, since a larger class divides by it.
        factors
            .iter_mut()
            .filter(|factor| factor.value < NOTHING)
            .for_each(|factor| *factor = factor.clone().max(NOTHING));
        class.adjustment = factors.iter().map(|factor| factor.value).product::<f64>().clamp(1e-100, 1e100);
        (class, factors)
    }

    pub fn position(&self, expr: &Expr) -> Option<usize> {
        self.members.iter().position(|member| member.expr == *expr)
    }

    /// Whether most of a member's rows lie outside the range of the others.
    pub fn is_confined(&self, index: usize) -> bool {
        self.inside[index].1 < 0.5
    }

    /// The range to which it confines another column of a member's table, if that column follows the member.
    pub fn confines(&self, other: &Domain) -> Option<Range> {
        let index = (0..self.members.len())
            .find(|index| self.members[*index].domain.source == other.source && self.is_confined(*index))?;
        other
            .sample
            .as_ref()?
            .follows(self.members[index].domain.sample.as_ref()?, self.inside[index].0.bounds()?)
    }

    /// The member with the fewest values, which are taken to be among those of all others.
    pub fn narrowest(&self) -> &Member {
        self.members
            .iter()
            .fold(&self.members[0], |a, b| if b.domain.values < a.domain.values { b } else { a })
    }

    /// Only the rows where the ranges meet can match, and they have fewer values to choose from.
    fn overlap(&mut self, sheet: &mut Sheet) -> Option<Term> {
        let bounds: Vec<_> = self.members.iter().map(|member| member.domain.bounds()).collect();
        let range = bounds.iter().flatten().copied().reduce(Range::meet)?;
        let mut factors = Vec::new();
        for ((member, inside), bounds) in self.members.iter().zip(&mut self.inside).zip(bounds) {
            if bounds.is_none_or(|bounds| bounds == range) {
                continue;
            }
            let (before, name) = (&member.domain, Brief(&[&member.expr], ""));
            let (after, share) = before.clipped(range);
            let share = ((share - before.nulls) / (1.0 - before.nulls).max(NOTHING)).max(0.0);
            if share > NEARLY_ALL && after.values > NEARLY_ALL * before.values {
                continue;
            }
            let rows = sheet.term("its share of rows where the ranges meet", share);
            let values = sheet.term("its share of values there", after.values / before.values);
            factors.push(sheet.line(format_args!("density({name})"), rows / values));
            *inside = (after.into(), share);
        }
        if factors.is_empty() {
            return None;
        }
        let fewest = self.inside.iter().map(|(domain, _)| domain.values).fold(f64::MAX, f64::min);
        let fewest = sheet.term("fewest values where the ranges meet", fewest);
        let overlap = product(factors) * fewest / sheet.term("fewest values", self.narrowest().domain.values);
        Some(sheet.line("overlap", overlap))
    }

    /// Goes through the common values of one member, and looks up how often each of the others has them.
    fn measured_skew(&self) -> Option<f64> {
        let domains = || self.inside.iter().map(|(domain, _)| &**domain);
        let listing = || domains().enumerate().filter(|(_, domain)| !domain.common.is_empty());
        let (index, pivot) = listing()
            .min_by(|(_, a), (_, b)| a.rest().total_cmp(&b.rest()).then(a.values.total_cmp(&b.values)))?;
        let kind = |domain: &Domain| std::mem::discriminant(&domain.common[0].0);
        let is_alike = self.members.iter().all(|m| m.expr.as_column().is_some() || !m.expr.ty().is_decimal());
        if !is_alike
            || (pivot.rest() > 0.0 && listing().count() < 2)
            || listing().any(|(_, domain)| kind(domain) != kind(pivot))
        {
            return None;
        }
        let present = |domain: &Domain| (1.0 - domain.nulls).max(NOTHING);
        // The chances of each common value, and last of any other, scaled so that uniform values give a sum of 1.
        let mut chances: Vec<f64> =
            pivot.common.iter().map(|(_, share)| *share).chain([pivot.rest()]).collect();
        for (_, other) in domains().enumerate().filter(|(own, _)| *own != index) {
            let spread_over = |listed: usize| (other.values.max(pivot.values) - listed as f64).max(1.0);
            let of_rest = other.rest() / spread_over(other.common.len());
            let share_of = |value: &Value| {
                other.common.iter().find(|(own, _)| own == value).map_or(of_rest, |(_, share)| *share)
            };
            let mut shares: Vec<f64> = pivot.common.iter().map(|(value, _)| share_of(value)).collect();
            shares.push((present(other) - shares.iter().sum::<f64>()).max(0.0) / spread_over(shares.len()));
            chances
                .iter_mut()
                .zip(shares)
                .for_each(|(chance, share)| *chance *= share / present(other) * other.values);
        }
        let fewest = domains().map(|domain| domain.values).fold(f64::MAX, f64::min);
        Some(chances.iter().sum::<f64>() / present(pivot) * pivot.values / fewest)
    }
}

/// The share of values that independence would take away twice, because several columns passed the same filter.
pub(super) fn repeated_cuts<'a>(cuts: impl Iterator<Item = &'a (u64, f64)>) -> f64 {
    let (mut seen, mut repeated) = (Vec::<(u64, f64)>::new(), 1.0);
    for (mark, share) in cuts {
        match seen.iter_mut().find(|(own, _)| own == mark) {
            Some((_, least)) => {
                repeated *= least.max(*share);
                *least = least.min(*share);
            }
            None => seen.push((*mark, *share)),
        }
    }
    repeated
}
