//! Playing the optimizer. The page keeps the moves, and the engine makes them again for each question.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_protocol::{
    Answer, Experiment, Failure, FailureKind, Finding, Move, Position, Question, Score, Step,
};

use super::{App, Selection};
use crate::browser;
use crate::diff::PlanDiff;
use crate::engine::Lane;
use crate::format::sentence;
use crate::view::PLAN_PANE;

/// The plan after some moves.
pub struct Standing {
    pub moves: Vec<Move>,
    pub position: Position,
    pub step: Arc<Step>,
    /// From the plan that was on the page before.
    pub diff: Arc<PlanDiff>,
}

/// A join order that is not yet whole.
#[derive(Clone, PartialEq)]
pub struct Ordering {
    pub node: u32,
    pub pairs: Vec<[u32; 2]>,
    /// The piece that waits for its partner.
    pub held: Option<u32>,
}

#[derive(Clone, Copy, Default)]
pub struct Game {
    /// The script that is being played.
    sql: StoredValue<String>,
    pub standing: RwSignal<Option<Arc<Standing>>>,
    /// The moves that were taken back, the latest last.
    pub undone: RwSignal<Vec<Move>>,
    pub selection: Selection,
    pub ordering: RwSignal<Option<Ordering>>,
    pub score: RwSignal<Option<Score>>,
    /// The inner none says that the optimizer has no more rewrites.
    pub hint: RwSignal<Option<Option<Move>>>,
}

impl Game {
    pub fn moves(self) -> Vec<Move> {
        self.standing.get().map(|standing| standing.moves.clone()).unwrap_or_default()
    }
}

impl App {
    /// Goes on with the game after the query was planned again, or begins one for another query.
    pub fn resume_game(self) {
        let (game, sql) = (self.game, self.traced_script().map(|script| script.text()).unwrap_or_default());
        if std::mem::replace(&mut *game.sql.write_value(), sql.clone()) != sql {
            game.standing.set(None);
            game.undone.set(Vec::new());
        }
        let moves = untrack(|| game.moves());
        spawn_local(async move {
            if self.stand(moves).await.is_err_and(|failure| failure.kind != FailureKind::Canceled) {
                _ = self.stand(Vec::new()).await;
            }
        });
    }

    pub fn make_move(self, next: Move) {
        self.play([untrack(|| self.game.moves()), vec![next]].concat(), Vec::new());
    }

    /// Keeps the first `count` of the moves that were made, and of those that were taken back.
    pub fn keep_moves(self, count: usize) {
        let mut moves = untrack(|| self.game.moves());
        moves.extend(self.game.undone.get_untracked().into_iter().rev());
        let undone = moves.drain(count.min(moves.len())..).rev().collect();
        self.play(moves, undone);
    }

    pub fn move_by(self, distance: i32) {
        let (made, undone) = untrack(|| (self.game.moves().len(), self.game.undone.read().len()));
        let count = made.saturating_add_signed(distance as isize).min(made + undone);
        if count != made {
            self.keep_moves(count);
        }
    }

    fn play(self, moves: Vec<Move>, undone: Vec<Move>) {
        spawn_local(async move {
            match self.stand(moves).await {
                Ok(()) => self.game.undone.set(undone),
                Err(Failure { kind: FailureKind::Canceled, .. }) => {}
                Err(failure) => self.notices.warn(sentence(&failure.message)),
            }
        });
    }

    async fn stand(self, moves: Vec<Move>) -> Result<(), Failure> {
        let (game, trace) = (self.game, self.trace_id().await?);
        let Answer::Position(position) = self.engine.ask(trace, Question::Position(moves.clone())).await?
        else {
            return Ok(());
        };
        let step = Arc::new(position.step.clone());
        let is_one_firing = moves.last() != Some(&Move::AllButOrder);
        let before = game.standing.get_untracked().filter(|before| before.moves.len() < moves.len());
        let diff = match before.filter(|_| is_one_firing) {
            Some(before) => PlanDiff::new(&before.step.plan, &step.plan, step.matched),
            None => PlanDiff::unmarked(&step.plan),
        };
        // The button that made the move goes with the selection.
        if game.selection.node.get_untracked().is_some() || game.ordering.read_untracked().is_some() {
            browser::focus(PLAN_PANE);
        }
        game.selection.clear();
        game.selection.open.set(position.open.clone());
        game.ordering.set(None);
        game.score.set(None);
        game.hint.set(None);
        game.standing.set(Some(Arc::new(Standing { moves, position, step, diff: diff.into() })));
        Ok(())
    }

    pub fn ask_for_hint(self) {
        let (game, moves) = (self.game, untrack(|| self.game.moves()));
        spawn_local(async move {
            let Ok(trace) = self.trace_id().await else { return };
            let Ok(Answer::Hint(hint)) = self.engine.ask(trace, Question::Hint(moves)).await else { return };
            if let Some(Move::Fire { aim, .. }) = &hint {
                game.selection.choose(*aim);
            }
            game.hint.set(Some(hint));
        });
    }

    pub fn score_game(self) {
        let (Some(script), moves) = (self.traced_script(), untrack(|| self.game.moves())) else { return };
        self.begin(script, async move {
            let found = self
                .engine
                .find(Lane::Query, self.trace_id().await?, Experiment::Score(moves.clone()))
                .await?;
            if let (Finding::Score(score), true) = (found, untrack(|| self.game.moves()) == moves) {
                self.game.score.set(Some(score));
            }
            Ok(())
        });
    }

    /// Takes up a piece, puts it down, or joins it with the one that is held. The last join makes the move.
    pub fn pick_piece(self, piece: u32, free_pieces: usize) {
        let Some(mut ordering) = self.game.ordering.get_untracked() else { return };
        match ordering.held.take() {
            None => ordering.held = Some(piece),
            Some(held) if held == piece => {}
            Some(held) => {
                ordering.pairs.push([held, piece]);
                if free_pieces == 2 {
                    return self.make_move(Move::Order { node: ordering.node, pairs: ordering.pairs });
                }
            }
        }
        self.game.ordering.set(Some(ordering));
    }
}
