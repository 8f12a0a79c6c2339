//! What one query made of each reflection, and the query with and without one.

use planlab_optimizer::formula::figure;
use planlab_optimizer::reflection::{Matching, Offers};
use planlab_optimizer::search::{SearchOptions, Searched, search};
use planlab_plan::{Error, Plan, Result};
use planlab_protocol::{MatchStage, ReflectionPlans, ReflectionVerdict, Verdict};

use super::SourceTable;
use crate::Traced;
use crate::display::Script;
use crate::run::{Allowance, Ran};
use crate::task::Monitor;

impl Traced {
    /// For each reflection that there was when the query was planned.
    pub fn reflection_verdicts(&self) -> Vec<ReflectionVerdict> {
        let (tables, rewritten) = (&self.runner.tables, self.plan(self.last_rewrite()));
        let each = tables.reflections().iter().enumerate().map(|(position, reflection)| {
            let unused = ReflectionVerdict {
                name: reflection.name.clone(),
                anchor: reflection.anchor.clone(),
                stage: MatchStage::Unused,
                obstacle: None,
                code: None,
                reason: "It reads no table that the query reads.".to_owned(),
                compensation: Vec::new(),
            };
            let is_read = |source: &SourceTable| rewritten.scans().any(|scan| scan.table.name == source.name);
            let is_near = reflection.descriptor.build.iter().all(|build| build.tables.iter().any(is_read));
            match self.offer_of(position) {
                Ok((searched, offer)) => self.judged(searched, offer, unused),
                Err(reason) => {
                    let state = tables.expansions().at(position, tables, self.planned_at).err();
                    ReflectionVerdict {
                        reason,
                        obstacle: state.filter(|_| is_near).map(|own| own.0),
                        ..unused
                    }
                }
            }
        });
        each.collect()
    }

    pub(crate) fn reflection_plans(&self, position: usize, script: &Script) -> Result<ReflectionPlans> {
        self.runner
            .tables
            .reflections()
            .get(position)
            .ok_or_else(|| Error::runtime("there is no such reflection"))?;
        let Ok((searched, offer)) = self.offer_of(position) else { return Ok(ReflectionPlans::default()) };
        let (matching, mut estimator) = (searched.matching(), self.estimator());
        // A part may read WITH queries and outer columns, which are defined above it.
        estimator.rows(self.plan(self.last_rewrite()));
        let made =
            matching.substitution_of(offer, searched.plan()).map(|(at, _)| &matching.substitutions[at]);
        let part = made.map(|made| &made.site).or(matching.misses[offer].as_ref().map(|missed| &missed.site));
        let reflection = &matching.offers.all[offer];
        let mut own = script.node(reflection.plan.op().inputs()[0], &mut self.estimator().unrelated());
        own.forget_ranges();
        Ok(ReflectionPlans {
            part: part.map(|part| script.node(part, &mut estimator)),
            own: Some(own),
            rows: reflection.table.rows,
            substitute: made.map(|made| script.node(&made.substitute, &mut estimator)),
            rivals: self
                .with_and_without(position)
                .iter()
                .flatten()
                .map(|plan| self.priced(plan, script))
                .collect(),
        })
    }

    /// The cheapest plan without any reflection, and the cheapest with this one, if it matched.
    pub fn with_and_without(&self, position: usize) -> Option<[Plan; 2]> {
        let (searched, offer) = self.offer_of(position).ok()?;
        let with = self.plan_with(searched, offer)?.0;
        Some([self.search_with(Offers::default()).plan().clone(), with])
    }

    /// Runs both rivals.
    pub(crate) async fn run_rivals(&self, position: usize, monitor: &Monitor) -> Result<([Ran; 2], Verdict)> {
        let [without, with] = self
            .with_and_without(position)
            .ok_or_else(|| Error::runtime("this reflection does not match"))?;
        let expected =
            self.runner.run(&without, Allowance::Query, "Running without reflections", monitor).await?;
        let ran = self.runner.run(&with, Allowance::Query, "Running with the reflection", monitor).await?;
        let verdict = self.verdict(&without, &expected, &ran, monitor).await;
        Ok(([expected, ran], verdict))
    }

    /// The search again, with other reflections.
    pub(crate) fn search_with(&self, reflections: Offers) -> Searched {
        let rewrites = self.trace.rules.iter().map(|rule| rule.name).collect();
        let options = SearchOptions { reflections, rewrites, ..self.runner.options.planner.search.clone() };
        search(self.plan(self.last_rewrite()), self.ids().clone(), &options, &mut self.estimator())
    }

    /// Counts the query for each reflection that it has read, however often it runs.
    pub(crate) fn count_hits(&self) {
        if self.has_run.replace(true) {
            return;
        }
        let mut counted = Vec::new();
        for id in self.trace.last_plan().scans().map(|scan| scan.table.id) {
            if let Some(reflection) = self.runner.tables.reflection_of(id).filter(|_| !counted.contains(&id))
            {
                reflection.hits.update(|hits| hits + 1);
                counted.push(id);
            }
        }
    }

    /// Its position among the search's offers, or why it is not there.
    fn offer_of(&self, position: usize) -> std::result::Result<(&Searched, usize), String> {
        let (tables, options) = (&self.runner.tables, &self.runner.options.reflections);
        let name = &tables.reflections().get(position).ok_or_else(String::new)?.name;
        let expanded = tables.expansions().at(position, tables, self.planned_at);
        let id = expanded.map_err(|(state, why)| format!("It is {}: {why}.", state.word()))?.table.id;
        options
            .objection(name)
            .map_or(Ok(()), |option| Err(format!("The option {option} leaves it out.")))?;
        let searched =
            self.searched().map_err(|_| "The search is off, and only the search uses reflections.")?;
        let offer = searched.matching().offers.all.iter().position(|offer| offer.table.id == id);
        Ok((searched, offer.ok_or_else(String::new)?))
    }

    /// With its cost. Its first few substitutions are tried.
    fn plan_with(&self, searched: &Searched, offer: usize) -> Option<(Plan, f64)> {
        let matching = searched.matching();
        if matching.substitution_of(offer, searched.plan())?.1 {
            return Some((searched.plan().clone(), searched.best().cost));
        }
        let own =
            (0..matching.substitutions.len()).filter(|at| matching.substitutions[*at].reflection == offer);
        let each = own.filter_map(|at| {
            searched.alternative(searched.member_of_substitution(at)?, &mut self.estimator())
        });
        each.take(4).min_by(|a, b| a.cost.total_cmp(&b.cost)).map(|found| (found.plan, found.cost))
    }

    fn judged(&self, searched: &Searched, offer: usize, unused: ReflectionVerdict) -> ReflectionVerdict {
        let matching = searched.matching();
        let Some((at, is_chosen)) = matching.substitution_of(offer, searched.plan()) else {
            return missed(matching, offer, unused);
        };
        let best = figure(searched.best().cost);
        let (stage, reason) = match is_chosen {
            true if matching.offers.forced.contains(&matching.offers.all[offer].table.id) => (
                MatchStage::Chosen,
                "It matches, and an option says to use it whatever that costs.".to_owned(),
            ),
            true => (MatchStage::Chosen, "It matches, and the cheapest plan reads it.".to_owned()),
            false => {
                let own = self
                    .plan_with(searched, offer)
                    .map(|(_, cost)| format!(" With it the query costs {},", figure(cost)));
                let costs = own.map(|own| format!("{own} and the winner costs {best}.")).unwrap_or_default();
                (MatchStage::Matched, format!("It matches, but loses by cost.{costs}"))
            }
        };
        ReflectionVerdict {
            stage,
            reason,
            compensation: matching.substitutions[at].compensation.clone(),
            ..unused
        }
    }
}

fn missed(matching: &Matching, offer: usize, unused: ReflectionVerdict) -> ReflectionVerdict {
    if !matching.considered.contains(&offer) {
        return unused;
    }
    let miss = matching.misses[offer].as_ref().map(|missed| &missed.miss);
    ReflectionVerdict {
        stage: MatchStage::Considered,
        code: Some(miss.map_or("SHAPE_DIFFERS", |miss| miss.code()).to_owned()),
        reason: miss.map_or_else(|| "No part of the query has its shape.".to_owned(), ToString::to_string),
        ..unused
    }
}
