//! Playing the optimizer: a person's moves from step 0, and how good a plan they make.

use planlab_optimizer::by_hand::{self, Finding, JoinBuilder, Rewritten};
use planlab_optimizer::reflection::Offers;
use planlab_optimizer::rule::Stake;
use planlab_optimizer::search::{JoinOrder, SearchOptions, search};
use planlab_optimizer::{Estimator, Trace, all_rules};
use planlab_plan::{Error, NodeId, Plan, Result, counted};
use planlab_protocol::{Aim, JoinDraft, JoinPiece, Move, Position, Score};

use super::duel::Duel;
use super::{Board, rule_named};
use crate::Traced;
use crate::display::Script;
use crate::run::Allowance;
use crate::task::Monitor;

impl Traced {
    pub(super) fn play(&self, moves: &[Move]) -> Result<Board> {
        let start = Board::new(self.plan(0).clone(), self.bound_ids.clone());
        moves.iter().try_fold(start, |board, next| self.make(&board, next))
    }

    fn make(&self, board: &Board, next: &Move) -> Result<Board> {
        let (Rewritten { plan, ids, reason }, matched) = match next {
            Move::Fire { rule, aim } => (self.fire(board, rule, *aim)?, Some(aim.node)),
            Move::Order { node, pairs } => {
                let builder = built(board, *node, pairs)?;
                let order = builder.pieces.last().map(|piece| piece.name.as_str()).unwrap_or_default();
                let reason = format!("Inner joins commute and associate, so {order} gives the same rows.");
                (Rewritten { plan: builder.finish()?, ids: builder.ids, reason }, Some(*node))
            }
            Move::AllButOrder => {
                let trace = self.rewritten_but_for_order(board);
                let rewrites = counted(trace.steps.len() - 1, "rewrite");
                let reason =
                    format!("The optimizer made {rewrites}, and left the order of the joins to you.");
                (Rewritten { plan: trace.last_plan().clone(), ids: trace.ids, reason }, None)
            }
        };
        Ok(Board { plan, ids, reason, matched })
    }

    /// A player may make a rewrite that the optimizer only thinks not worth it.
    fn fire(&self, board: &Board, name: &str, aim: Aim) -> Result<Rewritten> {
        let (rule, mut estimator) = (rule_named(name)?, self.estimator());
        let fired = board.hand(aim, &mut estimator).and_then(|mut hand| match hand.try_rule(rule)? {
            Finding::Fires(rewritten) => Some(rewritten),
            Finding::Declines(refusal) => {
                let forced = hand.force(rule).filter(|forced| forced.stake == Stake::Work)?;
                let reason = format!("It is legal, but the optimizer would not do it. {}", refusal.reason);
                Some(Rewritten { reason, ..forced.rewritten })
            }
        });
        fired.ok_or_else(|| Error::runtime(format!("{name} cannot fire there")))
    }

    fn rewritten_but_for_order(&self, board: &Board) -> Trace {
        let mut planner = self.runner.options.planner.clone();
        planner.search.join_order = JoinOrder::AsWritten;
        planner.rewrite(board.plan.clone(), board.ids.clone())
    }

    pub(crate) fn position(&self, moves: &[Move], script: &Script) -> Result<Position> {
        let (board, mut estimator) = (self.play(moves)?, self.estimator());
        let open = board.operators().filter(|aim| has_a_move(&board, *aim, &mut estimator));
        Ok(Position {
            open: open.map(|aim| aim.node).collect(),
            join_blocks: JoinBuilder::blocks(&board.plan).into_iter().map(|top| top.0).collect(),
            costs: self.rivals(&board).each_ref().map(|plan| self.cost_of(plan)),
            unit: self.cost_model().unit().to_owned(),
            step: self.shown(&board.plan, board.matched, script),
            reason: board.reason,
        })
    }

    /// The optimizer's next rewrite from there, if it has one.
    pub(crate) fn hint(&self, moves: &[Move]) -> Result<Option<Move>> {
        let trace = self.rewritten_but_for_order(&self.play(moves)?);
        Ok(trace.steps.get(1).and_then(|step| {
            let aim = Aim { node: step.matched.as_ref()?.id().0, condition: None };
            Some(Move::Fire { rule: step.rule?.name.to_owned(), aim })
        }))
    }

    pub(crate) fn join_draft(
        &self,
        moves: &[Move],
        node: u32,
        pairs: &[[u32; 2]],
        held: Option<u32>,
    ) -> Result<JoinDraft> {
        let (board, mut estimator) = (self.play(moves)?, self.estimator());
        let builder = built(&board, node, pairs)?;
        // An input may read WITH queries and outer columns, which are defined above it.
        estimator.rows(&board.plan);
        let mut shown = |piece: &by_hand::JoinPiece| JoinPiece {
            name: piece.name.clone(),
            estimated_rows: estimator.rows(&piece.plan),
            conditions: piece.conditions(),
            is_free: piece.is_free,
        };
        let prospect =
            |other: usize| Some((other as u32, shown(&builder.prospect([held? as usize, other])?)));
        let prospects = (0..builder.pieces.len()).filter_map(prospect).collect();
        let pieces = builder.pieces.iter().map(shown).collect();
        Ok(JoinDraft { pieces, prospects, has_unused_conditions: builder.has_filter_above() })
    }

    pub(crate) async fn score(&self, moves: &[Move], monitor: &Monitor) -> Result<Score> {
        let [doubtful, sound] = self.rivals(&self.play(moves)?);
        let duel = Duel { sound, doubtful, runner: self.runner.aside() };
        let ([best, own], contrast) = duel.fight([Allowance::Query, Allowance::Step], monitor).await;
        let handled = [own, best].map(|ran| ran.map(|ran| ran.rows_handled).map_err(|error| error.message));
        Ok(Score { handled, contrast })
    }

    /// The player's plan and the optimizer's, both physical. The search picks the player's methods, and nothing else.
    /// No move leads to a reflection, so neither reads one.
    fn rivals(&self, board: &Board) -> [Plan; 2] {
        let options = SearchOptions {
            join_order: JoinOrder::AsWritten,
            early_aggregation: false,
            inline_with: false,
            reflections: Offers::default(),
            ..self.runner.options.planner.search.clone()
        };
        let with_methods = |plan, ids| search(plan, ids, &options, &mut self.estimator()).plan().clone();
        let best = match self.searched() {
            Ok(searched) if searched.matching().substitutions.is_empty() => searched.plan().clone(),
            Ok(_) => self.search_with(Offers::default()).plan().clone(),
            Err(_) => with_methods(self.trace.last_plan(), self.trace.ids.clone()),
        };
        [with_methods(&board.plan, board.ids.clone()), best]
    }
}

fn has_a_move(board: &Board, aim: Aim, estimator: &mut Estimator) -> bool {
    board.hand(aim, estimator).is_some_and(|mut hand| {
        let mut usual = all_rules().iter().filter(|rule| rule.is_on_by_default());
        usual.any(|rule| matches!(hand.try_rule(rule), Some(Finding::Fires(_))))
    })
}

fn built<'a>(board: &'a Board, node: u32, pairs: &[[u32; 2]]) -> Result<JoinBuilder<'a>> {
    let mut builder = JoinBuilder::new(&board.plan, NodeId(node), board.ids.clone())?;
    pairs.iter().try_for_each(|pair| builder.join(pair.map(|number| number as usize)))?;
    Ok(builder)
}
