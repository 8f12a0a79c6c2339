//! Conditions of a block that are not independent. Each factor is a function of the whole block, and a join applies
//! what it adds to those of its inputs, so the order of the joins does not matter.

use std::rc::Rc;

use super::Estimator;
use super::block::Block;
use super::class::{Class, repeated_cuts};
use crate::formula::{Sheet, Term};

/// The name of each factor, and what it is.
const FACTORS: [(&str, &str); 3] = [
    ("composite_key", "combinations if the columns were independent / combinations in the key"),
    ("same_filter", "1 / the share of values left by a filter that a semi join has applied too"),
    ("related_ranges", "rows in the ranges of two keys that rise together / those if they did not"),
];

impl Estimator {
    /// Gives the factors that have changed since the block's conditions did.
    pub(super) fn settle(&mut self, block: &mut Block, sheet: &mut Sheet) -> Vec<Term> {
        if self.is_textbook() {
            return Vec::new();
        }
        let now = [
            self.composite_factor(&block.classes),
            1.0 / repeated_by_semi_joins(block),
            self.related_ranges(&block.classes),
        ];
        let before = std::mem::replace(&mut block.dependence, now);
        let changed = (0..FACTORS.len()).filter(|index| super::differs(now[*index], before[*index]));
        let line = |index: usize| {
            let factor = sheet.term(FACTORS[index].1, now[index] / before[index]);
            sheet.line(FACTORS[index].0, factor)
        };
        changed.map(line).collect()
    }

    /// A calendar that one join confines to some weeks, and another to some days, is not confined twice.
    fn related_ranges(&mut self, classes: &[Rc<Class>]) -> f64 {
        let (mut factor, mut done) = (1.0, Vec::new());
        for (first, leader) in classes.iter().enumerate() {
            for (index, member) in
                leader.members.iter().enumerate().filter(|(index, _)| leader.is_confined(*index))
            {
                let source = member.domain.source;
                let in_class = |class: &'_ Rc<Class>| {
                    (0..class.members.len())
                        .find(|own| class.members[*own].domain.source == source && class.is_confined(*own))
                };
                let follower = classes[first + 1..].iter().find_map(|class| Some((class, in_class(class)?)));
                let Some((class, own)) = follower.filter(|_| !done.contains(&source)) else { continue };
                done.push(source);
                let domains = leader
                    .members
                    .iter()
                    .chain(&class.members)
                    .map(|member| Rc::as_ptr(&member.domain) as usize);
                let key = [index, leader.members.len()].into_iter().chain(domains).collect();
                factor *= self.memory.factors.get(key, || {
                    let (domain, (inside, share)) = (&class.members[own].domain, &class.inside[own]);
                    let Some((range, wanted)) = leader.confines(domain).zip(inside.bounds()) else {
                        return 1.0;
                    };
                    (domain.clipped(range).0.clipped(wanted).1 / share.max(1e-6)).max(1e-3)
                });
            }
        }
        factor.clamp(1e-100, 1e100)
    }
}

fn repeated_by_semi_joins(block: &Block) -> f64 {
    let of_class = |class: &Rc<Class>| {
        let own = || class.members.iter().flat_map(|member| &member.domain.cuts);
        let on_it = block.semi_joins.iter().filter(|semi_join| class.position(&semi_join.key.expr).is_some());
        repeated_cuts(own().chain(on_it.flat_map(|semi_join| &semi_join.cuts))) / repeated_cuts(own())
    };
    if block.semi_joins.is_empty() {
        1.0
    } else {
        block.classes.iter().map(of_class).product::<f64>().max(1e-100)
    }
}
