//! A plan that may be wrong, run beside one that is right.

use planlab_optimizer::Rule;
use planlab_optimizer::by_hand::Forced;
use planlab_optimizer::rule::Stake::Work;
use planlab_plan::{Error, ErrorKind, Op, Plan, Result};
use planlab_protocol::{Aim, Breach, Broken, Contrast, RowChanges, RowSample, Situation, Stake};
use planlab_sql::{Statement, parse_last};

use super::why_not::stake_of;
use super::{Board, rule_named};
use crate::compare::{Difference, difference};
use crate::display::Script;
use crate::run::{Allowance, Ran, Runner};
use crate::task::Monitor;
use crate::{Rows, Session, Traced};

const SHOWN_ROWS: usize = 50;

pub(crate) struct Duel {
    pub(super) sound: Plan,
    pub(super) doubtful: Plan,
    /// Its runs are not among those that `planner.true_counts` learns from.
    pub(super) runner: Runner,
}

/// How a duel came about.
struct Cause {
    step: Option<u32>,
    matched: Option<u32>,
    stake: Stake,
    overridden: Vec<String>,
}

impl Traced {
    pub(crate) fn duel(&self, breach: &Breach) -> Result<Duel> {
        Ok(self.breached(breach)?.0)
    }

    pub(crate) async fn break_rule(
        &self,
        breach: &Breach,
        script: &Script,
        monitor: &Monitor,
    ) -> Result<Broken> {
        let (duel, Cause { step, matched, stake, overridden }) = self.breached(breach)?;
        let (runs, contrast) = duel.fight([Allowance::Step; 2], monitor).await;
        let mut forced = self.shown(&duel.doubtful, matched, script);
        if matches!(breach, Breach::Query(_)) {
            forced.plan.forget_ranges();
        }
        let nodes = runs.map(|ran| ran.map(|ran| ran.nodes).unwrap_or_default());
        Ok(Broken {
            sound: self.shown(&duel.sound, None, script),
            forced,
            step,
            stake,
            overridden,
            nodes,
            contrast,
        })
    }

    fn breached(&self, breach: &Breach) -> Result<(Duel, Cause)> {
        let (situation, aim, forced) = match breach {
            Breach::Query(sql) => {
                let other = self.trace_beside(sql)?;
                let duel = Duel::of_queries(&self.runner.bound(self.plan(0)), other.plan(0), &other)?;
                return Ok((
                    duel,
                    Cause { step: Some(0), matched: None, stake: Stake::Rows, overridden: Vec::new() },
                ));
            }
            Breach::Rule { rule, situation, aim } => {
                let situation = self.logical(situation);
                let forced = self.force(&self.board(&situation)?, *aim, rule_named(rule)?);
                (
                    situation,
                    *aim,
                    forced.ok_or_else(|| Error::runtime(format!("{rule} cannot be forced there")))?,
                )
            }
            Breach::FirstChance { rule, from_step } => self.first_chance(rule_named(rule)?, *from_step)?,
        };
        let cause = Cause {
            step: if let Situation::Step(step) = situation { Some(step) } else { None },
            matched: Some(aim.node),
            stake: stake_of(forced.stake),
            overridden: forced.overridden.into_iter().map(|refusal| refusal.reason).collect(),
        };
        let (sound, doubtful) = (self.board(&situation)?.plan, forced.rewritten.plan);
        let (sound, doubtful) = (self.runner.bound(&sound), self.runner.bound(&doubtful));
        Ok((Duel { sound, doubtful, runner: self.runner.aside() }, cause))
    }

    fn force(&self, board: &Board, aim: Aim, rule: &'static Rule) -> Option<Forced> {
        board.hand(aim, &mut self.estimator())?.force(rule)
    }

    /// A place where forcing does harm comes before an earlier one where it only costs work.
    fn first_chance(&self, rule: &'static Rule, from_step: u32) -> Result<(Situation, Aim, Forced)> {
        let mut harmless = None;
        for situation in (from_step..=self.last_rewrite() as u32).map(Situation::Step) {
            let board = self.board(&situation)?;
            for aim in board.operators() {
                match self.force(&board, aim, rule) {
                    Some(forced) if forced.stake > Work => return Ok((situation, aim, forced)),
                    Some(forced) => _ = harmless.get_or_insert((situation.clone(), aim, forced)),
                    None => {}
                }
            }
        }
        harmless
            .ok_or_else(|| Error::runtime(format!("{} cannot be forced anywhere in this query", rule.name)))
    }

    /// The last query of another script, on the same tables and under the same options.
    pub(super) fn trace_beside(&self, script: &str) -> Result<Traced> {
        let Runner { tables, options, clock, .. } = self.runner.aside();
        let traced = match parse_last(script).transpose() {
            Ok(Some(Statement::Query(query))) => {
                Session { tables, options, ..Session::new(clock) }.trace(&query)
            }
            Ok(_) => Err(Error::syntax("it is not a query")),
            Err(error) => Err(error),
        };
        traced.map_err(|error| Error::new(error.kind, format!("in the other query, {}", error.message)))
    }
}

impl Duel {
    /// `latest` was traced last, so it has the tables of both.
    pub(super) fn of_queries(sound: &Plan, doubtful: &Plan, latest: &Traced) -> Result<Duel> {
        let width = |plan: &Plan| if let Op::Output(output) = plan.op() { output.columns.len() } else { 0 };
        if width(sound) != width(doubtful) {
            let (wanted, given) = (planlab_plan::counted(width(sound), "column"), width(doubtful));
            return Err(Error::binding(format!("the result should have {wanted}, and not {given}")));
        }
        Ok(Duel { sound: sound.clone(), doubtful: doubtful.clone(), runner: latest.runner.aside() })
    }

    /// Runs the sound plan and then the doubtful one.
    pub(super) async fn fight(
        &self,
        allowances: [Allowance; 2],
        monitor: &Monitor,
    ) -> ([Result<Ran>; 2], Contrast) {
        let sound = self.runner.run(&self.sound, allowances[0], "Running the first plan", monitor).await;
        let doubtful =
            self.runner.run(&self.doubtful, allowances[1], "Running the second plan", monitor).await;
        let contrast = match (&sound, &doubtful) {
            (Ok(sound), Ok(doubtful)) => self.contrast(&sound.rows, &doubtful.rows, monitor).await,
            (Ok(_), Err(error)) if error.kind == ErrorKind::Runtime => Contrast::Fails(error.message.clone()),
            (Err(error), _) | (_, Err(error)) => Contrast::Unknown(error.message.clone()),
        };
        ([sound, doubtful], contrast)
    }

    async fn contrast(&self, right: &Rows, doubtful: &Rows, monitor: &Monitor) -> Contrast {
        let Difference { missing, extra } = difference(right, doubtful, monitor).await;
        if missing.is_empty() && extra.is_empty() {
            return Contrast::Same(right.count() as u64);
        }
        if let Some(why) = self.runner.freedom(&self.sound, missing.len() == extra.len(), monitor).await {
            return Contrast::Undetermined(why);
        }
        let kept = (0..right.count()).filter(|row| missing.binary_search(row).is_err());
        Contrast::Differs(RowChanges {
            columns: right.columns().to_vec(),
            kept: sample(right, right.count() - missing.len(), kept),
            lost: sample(right, missing.len(), missing.iter().copied()),
            gained: sample(doubtful, extra.len(), extra.iter().copied()),
        })
    }
}

fn sample(rows: &Rows, count: usize, places: impl Iterator<Item = usize>) -> RowSample {
    let first_rows = places.take(SHOWN_ROWS).filter_map(|place| rows.cells_from(place).next()).collect();
    RowSample { count: count as u64, first_rows }
}
