//! Moving through the search. The engine holds its record, and is asked for one window at a time.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_protocol::{
    EventKind, Failure, FailureKind, SearchMove, SearchOverview, SearchWindow, StrategyOutcome, Trace,
};

use super::search_alternative::Opened;
use super::{App, MainTab};
use crate::engine::canceled;

/// Each by its name as an option, with its title and what it tries.
pub const STRATEGIES: [(&str, &str, &str); 4] = [
    ("dphyp", "DPhyp", "Every bushy tree without a needless product"),
    ("selinger", "Selinger", "Every left-deep tree without a needless product"),
    ("greedy", "Greedy", "One tree, made by always taking the smallest join next"),
    ("as_written", "As written", "The joins in the order of the SQL"),
];

#[derive(Clone, Copy, Default)]
pub struct Search {
    pub overview: RwSignal<Option<Arc<SearchOverview>>>,
    pub window: RwSignal<Option<Arc<SearchWindow>>>,
    /// Why there is nothing to show.
    pub problem: RwSignal<Option<String>>,
    /// Where the slider stands, which is ahead of the window while it is dragged.
    pub aimed: RwSignal<u32>,
    /// What the jump buttons look for, by its position in their list.
    pub sought: RwSignal<usize>,
    /// The halves of the join that the pointer is on.
    pub pointed: RwSignal<Option<[Vec<u32>; 2]>>,
    /// In the order of [`STRATEGIES`], as far as they have been tried.
    pub strategies: RwSignal<Vec<StrategyOutcome>>,
    pub opened: Opened,
    trace: StoredValue<Option<Arc<Trace>>>,
    /// Counts the traces that were shown, so that an answer about an earlier one can be dropped.
    epoch: StoredValue<u32>,
    /// Those that were made while the engine was answering. They go with the next request.
    moves: StoredValue<Vec<SearchMove>>,
    is_asking: StoredValue<bool>,
}

impl App {
    /// Turns to the search of the trace on the page, unless it is there already.
    pub fn load_search(self) {
        let search = self.search;
        let Some(trace) = self.shown.get_untracked().map(|shown| shown.trace.clone()) else { return };
        if search.trace.read_value().as_ref().is_some_and(|known| Arc::ptr_eq(known, &trace)) {
            return;
        }
        search.trace.set_value(Some(trace));
        *search.epoch.write_value() += 1;
        search.moves.write_value().clear();
        search.is_asking.set_value(true);
        search.opened.close();
        self.about_search(async move |epoch| {
            let overview = self.engine.search_overview(self.trace_id().await?).await?;
            let window = self.engine.search_window(self.trace_id().await?, None, Vec::new()).await?;
            search.still(epoch)?;

            search.problem.set(None);
            search.strategies.write().clear();
            search.overview.set(Some(Arc::new(overview)));
            search.show(window);
            self.about_search(async move |epoch| self.try_strategies(epoch).await);
            self.send_moves(epoch).await
        });
    }

    pub fn move_in_search(self, step: SearchMove) {
        let search = self.search;
        // This brings back a search that could not be fetched.
        self.load_search();
        if let SearchMove::To(event) = step {
            search.aimed.set(event);
            search.moves.write_value().retain(|earlier| !matches!(earlier, SearchMove::To(_)));
        }
        search.moves.write_value().push(step);
        if !std::mem::replace(&mut *search.is_asking.write_value(), true) {
            self.about_search(async move |epoch| self.send_moves(epoch).await);
        }
    }

    /// Leaves an alternative that is open, since it would hide what the event changed.
    pub fn step_search(self, step: SearchMove) {
        self.search.opened.close();
        self.panes.make_room_for_steps();
        self.move_in_search(step);
    }

    pub fn seek_in_search(self, kind: Option<EventKind>, is_forward: bool) {
        self.step_search(SearchMove::Seek(kind, is_forward));
    }

    /// Opens the Search tab on a group of the finished search.
    pub fn open_group(self, group: u32) {
        self.open_tab(MainTab::Search);
        self.step_search(SearchMove::To(u32::MAX));
        self.move_in_search(SearchMove::Select(Some(group)));
    }

    /// One request is under way at a time, so a held key or a dragged slider builds no queue.
    async fn send_moves(self, epoch: u32) -> Result<(), Failure> {
        let search = self.search;
        while !search.moves.read_value().is_empty() {
            let trace = self.trace_id().await?;
            search.still(epoch)?;
            let moves = std::mem::take(&mut *search.moves.write_value());
            let place = search.window.get_untracked().map(|window| window.place.clone());
            let window = self.engine.search_window(trace, place, moves).await?;
            search.still(epoch)?;
            search.show(window);
        }
        search.is_asking.set_value(false);
        Ok(())
    }

    /// One at a time, so that moves get in between.
    async fn try_strategies(self, epoch: u32) -> Result<(), Failure> {
        for (name, ..) in STRATEGIES {
            let outcome = self.engine.try_strategy(self.trace_id().await?, name).await?;
            self.search.still(epoch)?;
            self.search.strategies.write().push(outcome);
        }
        Ok(())
    }

    fn about_search(self, work: impl AsyncFnOnce(u32) -> Result<(), Failure> + 'static) {
        let (search, epoch) = (self.search, self.search.epoch.get_value());
        spawn_local(async move {
            let Err(failure) = work(epoch).await else { return };
            if search.still(epoch).is_ok() {
                search.trace.set_value(None);
                if failure.kind != FailureKind::Canceled && self.live_trace_id().is_some() {
                    search.problem.set(Some(failure.message));
                    search.overview.set(None);
                    search.window.set(None);
                }
            }
        });
    }
}

impl Search {
    pub(super) fn epoch(self) -> u32 {
        self.epoch.get_value()
    }

    fn still(self, epoch: u32) -> Result<(), Failure> {
        if self.epoch() == epoch { Ok(()) } else { Err(canceled()) }
    }

    fn show(self, window: SearchWindow) {
        if self.moves.read_value().is_empty() {
            self.aimed.set(window.place.event);
        }
        // A pointer that only rests on a row must not outshine the event.
        self.pointed.set(None);
        self.window.set(Some(Arc::new(window)));
    }
}
