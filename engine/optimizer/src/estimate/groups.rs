//! How many different rows some keys make.

use std::rc::Rc;

use planlab_plan::{Expr, NodeId, Plan};

use super::block::Block;
use super::domain::{Basis, Domain, thinned};
use super::range::{Brief, bare};
use super::sample::{Sample, Sampler};
use super::{Estimator, product};
use crate::formula::{Sheet, Term};

type Key<'a> = (&'a Expr, Rc<Domain>);

impl Estimator {
    pub(super) fn groups(&mut self, input: &Plan, keys: &[&Expr], sheet: &mut Sheet) -> Term {
        if keys.is_empty() {
            return sheet.term("one group of all rows", 1.0);
        }
        let (block, scope) = (self.block(input), self.final_scope(input, keys));
        let rows = sheet.term("input rows", self.rows(input));
        let mut counted: Vec<Key> = Vec::new();
        for key in keys.iter().map(|key| bare(key)) {
            if key.is_volatile() {
                return rows;
            } else if !counted.iter().any(|(other, _)| block.are_equal(key, other)) {
                counted.extend(self.expression(key, &scope).map(|domain| (key, domain)));
            }
        }
        if self.is_textbook() {
            let counts = counted.iter().map(|(key, domain)| domain.cite(key, domain.choices(), sheet));
            return product(counts.collect()).min(rows);
        }
        let mut by_source: Vec<Vec<Key>> = Vec::new();
        for key in counted {
            match by_source.iter_mut().find(|keys| keys[0].1.source == key.1.source) {
                Some(keys) => keys.push(key),
                None => by_source.push(vec![key]),
            }
        }
        let mut by_source: Vec<_> = by_source
            .into_iter()
            .map(|keys| (together(&keys, &self.memory.sampler, &mut Sheet::silent()).value, keys))
            .collect();
        let (mut decided, mut counts) = (Vec::new(), Vec::new());
        // The input with the most combinations comes first, since it is the likeliest to decide the others.
        while let Some(next) = (0..by_source.len()).max_by(|a, b| by_source[*a].0.total_cmp(&by_source[*b].0))
        {
            let (count, keys) = by_source.remove(next);
            let Domain { source, rows, .. } = *keys[0].1;
            if !decided.contains(&source) {
                let tells_rows_apart = count >= 0.9 * rows;
                block.decide(
                    source,
                    &|expr| tells_rows_apart || keys.iter().any(|(key, _)| *key == expr),
                    &mut decided,
                );
                counts.push(together(&keys, &self.memory.sampler, sheet));
            }
        }
        let most = counts.iter().map(|count| count.value).fold(1.0, f64::max);
        let possible = product(counts);
        if possible.value <= most {
            return possible.min(rows);
        }
        // Each row draws one of the possible combinations, and some are never drawn.
        let possible = sheet.line("combinations", possible);
        let draws = rows.clone() / possible.clone();
        let hit = Term::call("1 − exp", -(-draws.value).exp_m1(), [0.0 - draws]);
        (possible * hit).max(sheet.term("the most of any one table", most)).min(rows)
    }
}

/// The combinations of keys that come from one table or operator.
fn together(keys: &[Key], sampler: &Sampler, sheet: &mut Sheet) -> Term {
    let each = |(key, domain): &Key| {
        let count = domain.distinct.min(domain.choices());
        let basis = if count < domain.values && domain.basis != Basis::Guess {
            Basis::Filtered
        } else {
            domain.basis
        };
        let count = sheet.term(basis, count);
        let count = if domain.nulls * domain.rows >= 0.5 { count + sheet.term("NULL", 1.0) } else { count };
        sheet.line(format_args!("distinct({})", Brief(&[key], "")), count)
    };
    let mut counts: Vec<Term> = keys.iter().map(each).collect();
    if counts.len() == 1 {
        return counts.remove(0);
    }
    let most = counts.iter().map(|count| count.value).fold(1.0, f64::max);
    let rows = keys.iter().map(|(_, domain)| domain.rows).fold(most, f64::max);
    let mut count = product(counts).min(sheet.term("rows that their table has left", rows));
    let samples: Option<Vec<&Sample>> = keys.iter().map(|(_, domain)| domain.sample.as_ref()).collect();
    if let Some((sampled, among)) = samples.and_then(|samples| sampler.distinct_rows(&samples)) {
        count = count.min(sheet.term("combinations by the sample", thinned(sampled, among, rows).max(most)));
    }
    let exprs: Vec<&Expr> = keys.iter().map(|(key, _)| *key).collect();
    sheet.line(format_args!("distinct({})", Brief(&exprs, ", ")), count)
}

impl Block {
    /// Notes the inputs of which only one row goes with the `known` columns of `source`: those joined on their key.
    fn decide(&self, source: NodeId, is_known: &dyn Fn(&Expr) -> bool, decided: &mut Vec<NodeId>) {
        decided.push(source);
        for class in &self.classes {
            if class.members.iter().any(|member| member.domain.source == source && is_known(&member.expr)) {
                for member in class.members.iter().filter(|member| member.domain.is_unique()) {
                    if !decided.contains(&member.domain.source) {
                        self.decide(member.domain.source, &|_| true, decided);
                    }
                }
            }
        }
    }
}
