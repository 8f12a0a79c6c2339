//! Keys of several columns: equalities between the same two inputs, which are seldom independent.

use std::rc::Rc;

use planlab_plan::NodeId;

use super::Estimator;
use super::class::Class;
use super::domain::Domain;
use super::sample::{Sample, row_hashes};

/// How much less likely, as a logarithm, it is before any evidence that the columns are independent.
const AGAINST_INDEPENDENCE: f64 = 2.0;

type Pair<'a> = [&'a Rc<Domain>; 2];

impl Estimator {
    /// How many times more rows the classes keep together than one by one.
    pub(super) fn composite_factor(&mut self, classes: &[Rc<Class>]) -> f64 {
        if classes.len() < 2 {
            return 1.0;
        }
        let mut links: Vec<([NodeId; 2], Vec<Pair>, Vec<f64>)> = Vec::new();
        let is_twice = |source: NodeId| {
            classes.iter().filter(|c| c.members.iter().any(|m| m.domain.source == source)).count() > 1
        };
        for class in classes {
            let members: Vec<_> =
                class.members.iter().map(|m| &m.domain).filter(|d| is_twice(d.source)).collect();
            let mut linked = Vec::new();
            for (a, b) in members.iter().flat_map(|a| members.iter().map(move |b| (*a, *b))) {
                let sources = [a.source, b.source];
                if a.source >= b.source || linked.contains(&sources) {
                    continue;
                }
                linked.push(sources);
                let share = (class.skew.max(1.0) / a.values.max(b.values)).min(1.0);
                match links.iter_mut().find(|(own, ..)| *own == sources) {
                    Some((_, pairs, shares)) => {
                        pairs.push([a, b]);
                        shares.push(share);
                    }
                    None => links.push((sources, vec![[a, b]], vec![share])),
                }
            }
        }
        let mut factors: Vec<([NodeId; 2], f64)> = Vec::new();
        for (sources, pairs, shares) in links.iter().filter(|(_, pairs, _)| pairs.len() > 1) {
            let key = pairs.iter().flatten().map(|domain| Rc::as_ptr(domain) as usize).collect();
            // Together they keep no more than the strictest does alone, however skewed the others are.
            let most = shares.iter().copied().fold(1.0, f64::min) / shares.iter().product::<f64>();
            factors.push((*sources, self.memory.factors.get(key, || factor_of(pairs)).min(most)));
        }
        // Of three inputs that share a key, two links say all. This is Kruskal's spanning forest, strongest first.
        let mut total = 1.0;
        while let Some(best) = (0..factors.len()).max_by(|a, b| factors[*a].1.total_cmp(&factors[*b].1)) {
            let ([kept, absorbed], factor) = factors.swap_remove(best);
            if kept != absorbed {
                total *= factor;
                factors
                    .iter_mut()
                    .flat_map(|(sources, _)| sources)
                    .filter(|s| **s == absorbed)
                    .for_each(|s| *s = kept);
            }
        }
        total.min(1e100)
    }
}

fn factor_of(pairs: &[Pair]) -> f64 {
    let apart: f64 = pairs.iter().map(|[a, b]| a.values.max(b.values)).product();
    let widest = pairs.iter().map(|[a, b]| a.values.max(b.values)).fold(1.0, f64::max);
    let sides = [0, 1].map(|side| pairs.iter().map(|pair| &**pair[side]).collect::<Vec<_>>());
    let [a, b] = [&sides[0], &sides[1]].map(|side| combinations(side).clamp(widest.min(apart), apart));
    let together = match [&sides[0], &sides[1]].map(|side| is_declared_key(side)) {
        [true, false] => a,
        [false, true] => b,
        [true, true] => a.max(b),
        [false, false] => match sampled_matches(&sides) {
            // Either side may be the key, or neither. The number of matches between the samples decides.
            Some((matches, tried)) => {
                let likelihood =
                    |(values, doubt): &(f64, f64)| matches * (tried / values).ln() - tried / values - doubt;
                let guesses = [(a.min(b), 0.0), (a.max(b), 0.0), (apart, AGAINST_INDEPENDENCE)];
                guesses
                    .into_iter()
                    .max_by(|x, y| likelihood(x).total_cmp(&likelihood(y)))
                    .map_or(apart, |guess| guess.0)
            }
            None => a.max(b),
        },
    };
    let factor = apart / together;
    if factor.is_finite() { factor } else { 1.0 }
}

/// The most combinations that the columns can have, leaving aside the filters on other columns.
fn combinations(columns: &[&Domain]) -> f64 {
    let cuts = columns.iter().map(|domain| domain.distinct / domain.values).fold(1.0, f64::min);
    let rows = columns[0].stored.as_ref().map_or(columns[0].rows / cuts, |(table, _)| table.rows as f64);
    // A condition on one of the columns removes combinations just as it removes values.
    let left: f64 = columns
        .iter()
        .filter_map(|domain| {
            let (table, index) = domain.stored.as_ref()?;
            Some((domain.values / (table.columns[*index].stats.distinct? as f64).max(1.0)).min(1.0))
        })
        .product();
    columns.iter().map(|domain| domain.values).product::<f64>().min(rows * left)
}

fn is_declared_key(columns: &[&Domain]) -> bool {
    let has = |wanted: &usize| {
        columns.iter().any(|domain| domain.stored.as_ref().is_some_and(|(_, index)| index == wanted))
    };
    columns[0].stored.as_ref().is_some_and(|(table, _)| table.keys.iter().any(|key| key.iter().all(has)))
}

/// The pairs of sampled rows that match, and the pairs that there are. Two scans of one table have the same sample,
/// which therefore says nothing.
fn sampled_matches(sides: &[Vec<&Domain>; 2]) -> Option<(f64, f64)> {
    let [a, b] = [0, 1].map(|side| sides[side][0].stored.as_ref().map(|(table, _)| table.id));
    if a? == b? {
        return None;
    }
    let [a, b] = [0, 1].map(|side| {
        let samples: Vec<&Sample> =
            sides[side].iter().map(|domain| domain.sample.as_ref()).collect::<Option<_>>()?;
        let has_nulls = |row: &usize| {
            samples.iter().any(|sample| sample.values.get(*row).is_none_or(|value| value.is_null()))
        };
        Some(row_hashes(&samples, &mut (0..samples[0].values.len()).filter(|row| !has_nulls(row))))
    });
    let (a, b) = (a?, b?);
    let matches: usize =
        a.iter().map(|hash| b.partition_point(|h| h <= hash) - b.partition_point(|h| h < hash)).sum();
    Some((matches as f64, (a.len() * b.len()) as f64)).filter(|(_, tried)| *tried > 0.0)
}
