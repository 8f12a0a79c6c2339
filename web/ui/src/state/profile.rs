//! The Profile tab: the queries of this session, and the one that is looked at.

use std::sync::Arc;
use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_protocol::{QueryId, QueryProfile, QueryState, QuerySummary};

use super::App;

/// Between two looks at a query that is under way.
const WATCH_EVERY: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, Default, PartialEq)]
pub enum ProfileView {
    #[default]
    Timeline,
    Plan,
    Operators,
    Stages,
}

impl ProfileView {
    pub const ALL: [ProfileView; 4] = [Self::Timeline, Self::Plan, Self::Operators, Self::Stages];

    pub fn title(self) -> &'static str {
        ["Timeline", "Plan", "Operators", "Stages"][self as usize]
    }
}

#[derive(Clone, Copy, Default)]
pub struct Profiling {
    /// The newest first.
    pub queries: RwSignal<Vec<QuerySummary>>,
    /// None for the newest.
    pub picked: RwSignal<Option<QueryId>>,
    pub profile: RwSignal<Option<Arc<QueryProfile>>>,
    pub view: RwSignal<ProfileView>,
    /// The major fragment that the card is about.
    pub major: RwSignal<Option<u32>>,
    /// Which of the four stages is shown.
    pub stage: RwSignal<usize>,
}

impl Profiling {
    pub fn current(self) -> Option<QuerySummary> {
        let (queries, picked) = (self.queries.read(), self.picked.read());
        queries.iter().find(|own| picked.as_ref() == Some(&own.id)).or(queries.first()).cloned()
    }

    fn keep(self, queries: Vec<QuerySummary>) {
        let newest = |all: &[QuerySummary]| all.first().map(|own| own.id.clone());
        if newest(&queries) != newest(&self.queries.read_untracked()) {
            self.picked.set(None);
        }
        if *self.queries.read_untracked() != queries {
            self.queries.set(queries);
        }
    }

    fn show(self, profile: QueryProfile) {
        if self.profile.get_untracked().is_none_or(|old| old.summary.id != profile.summary.id) {
            self.major.set(None);
        }
        self.profile.set(Some(profile.into()));
    }
}

impl App {
    /// Until the calling view closes.
    pub fn follow_queries(self) {
        let (profiling, looks) = (self.profiling, RwSignal::new(0_u32));
        let timer = StoredValue::new(None::<TimeoutHandle>);
        Effect::new(move || {
            self.engine.activity.track();
            self.shown.track();
            looks.track();
            spawn_local(async move {
                let Ok(queries) = self.engine.history().await else { return };
                let is_moving =
                    |own: &QuerySummary| !own.state().is_final() && own.state() != QueryState::Enqueued;
                timer.try_update_value(Option::take).flatten().inspect(|earlier| earlier.clear());
                if queries.iter().any(is_moving) {
                    let look = move || _ = looks.try_update(|looks| *looks += 1);
                    timer.try_set_value(set_timeout_with_handle(look, WATCH_EVERY).ok());
                }
                profiling.keep(queries);
            });
        });
        let current = Memo::new(move |_| profiling.current());
        Effect::new(move || {
            let Some(QuerySummary { id, .. }) = current.get() else { return profiling.profile.set(None) };
            spawn_local(async move {
                if let Ok(profile) = self.engine.profile(id).await {
                    profiling.show(profile);
                }
            });
        });
    }
}
