//! All that the page knows, and the actions that change it. Views read it from the context.

mod breach;
mod code;
mod compare;
mod draft;
mod editor;
mod export;
mod figures;
mod history;
mod imports;
mod journey;
mod later;
mod lesson_files;
mod lesson_progress;
mod lessons;
mod links;
mod look;
mod notices;
mod opening;
mod panes;
mod plan_map;
mod play;
mod profile;
mod query;
mod questions;
mod reflections;
mod replaced;
mod runs;
mod search;
mod search_alternative;
mod sections;
mod selection;
mod statistics;
mod steps;
mod tables;
mod tabs;
mod tour;
mod visits;
mod workload;
mod workspaces;

use std::sync::Arc;

use leptos::prelude::*;
use planlab_protocol::{Example, RuleInfo, Setting, Trace};

pub use breach::{Breached, Breaking, Hunting};
pub use code::{Coding, Job, MODE_OPTION, Stage};
pub use compare::Comparison;
pub use draft::Draft;
pub use editor::{Editor, Problem};
pub use export::Export;
pub use figures::PictureFormat;
pub use history::{Entry as HistoryEntry, History};
pub use imports::{Arrival, Destination, Import, Imports, Refusal};
pub use journey::Journey;
pub use later::{Loading, Offline};
pub use lesson_files::Listed;
pub use lessons::{Lessons, OpenLesson};
pub use links::Link;
pub use look::{Look, toggle};
pub use notices::{Notice, Notices};
pub use panes::{MainTab, Pane, Panes, StepView};
pub use plan_map::PlanMap;
pub use play::{Game, Ordering, Standing};
pub use profile::{ProfileView, Profiling};
pub use questions::Asked;
pub use reflections::{Pairing, Reflecting};
pub use runs::{Checking, Output, Ran, StepRun};
pub use search::{STRATEGIES, Search};
pub use selection::Selection;
pub use statistics::constant;
pub use steps::Shown;
pub use tables::{Dialog, Preview};
pub use tabs::{Tab, Tabs};
pub use tour::Touring;
pub use workload::Workload;
pub use workspaces::{Other as OtherWorkspace, Question, Saving, Workspaces};

use crate::engine::Engine;
use crate::host::Host;
use crate::scene::Target;

#[derive(Clone, Copy)]
pub struct App {
    pub host: StoredValue<Host, LocalStorage>,
    pub engine: Engine,
    pub editor: Editor,
    pub tabs: Tabs,
    pub history: History,
    pub workspaces: Workspaces,
    pub notices: Notices,
    pub panes: Panes,
    pub search: Search,
    pub rules: RwSignal<Arc<[RuleInfo]>>,
    pub examples: RwSignal<Vec<Example>>,
    pub imports: Imports,
    pub dialog: RwSignal<Option<Dialog>>,
    /// The table that was added last.
    pub newest_table: RwSignal<Option<String>>,
    /// The latest trace, with the steps that were fetched.
    traced: StoredValue<Option<steps::Traced>, LocalStorage>,
    /// A table that the trace reads has been replaced since, or has other statistics.
    is_outdated: RwSignal<bool>,
    /// The latest script ended in no query, so any plan on the page is that of an earlier one.
    pub has_earlier_plan: RwSignal<bool>,
    pub shown: RwSignal<Option<Arc<Shown>>>,
    /// What running told about each step of the latest trace.
    pub runs: RwSignal<std::collections::BTreeMap<u32, StepRun>>,
    pub output: RwSignal<Output>,
    /// The chosen plan with its costs, while the Physical tab is open.
    pub physical: Asked,
    pub plan_map: PlanMap,
    /// What the latest export wrote, for a few seconds.
    pub confirmation: RwSignal<Option<String>>,
    /// The operator whose details are open.
    pub selection: Selection,
    pub look: Look,
    pub journey: Journey,
    pub lessons: Lessons,
    /// Of the latest trace.
    pub workload: Workload,
    pub breaking: Breaking,
    pub comparison: Comparison,
    pub game: Game,
    pub reflecting: Reflecting,
    pub code: Coding,
    pub profiling: Profiling,
    pub loading: RwSignal<Loading>,
    pub offline: RwSignal<Option<Offline>>,
    pub tour: RwSignal<Touring>,
    /// What the pointer is on, in the plan or in the SQL.
    pub pointed: RwSignal<Option<Target>>,
}

impl App {
    pub fn new(host: Host) -> App {
        let (host, notices) = (StoredValue::new_local(host), Notices::default());
        App {
            host,
            engine: Engine::start(host, notices),
            editor: Editor::default(),
            tabs: Tabs::default(),
            history: History::default(),
            workspaces: Workspaces::default(),
            notices,
            panes: Panes::default(),
            search: Search::default(),
            rules: RwSignal::default(),
            examples: RwSignal::default(),
            imports: Imports::default(),
            dialog: RwSignal::default(),
            newest_table: RwSignal::default(),
            traced: StoredValue::new_local(None),
            is_outdated: RwSignal::default(),
            has_earlier_plan: RwSignal::default(),
            shown: RwSignal::default(),
            runs: RwSignal::default(),
            output: RwSignal::default(),
            physical: Asked::default(),
            plan_map: PlanMap::default(),
            confirmation: RwSignal::default(),
            selection: Selection::default(),
            look: Look::default(),
            journey: Journey::default(),
            lessons: Lessons::default(),
            workload: Workload::default(),
            breaking: Breaking::default(),
            comparison: Comparison::default(),
            game: Game::default(),
            reflecting: Reflecting::default(),
            code: Coding::default(),
            profiling: Profiling::default(),
            loading: RwSignal::default(),
            offline: RwSignal::default(),
            tour: RwSignal::default(),
            pointed: RwSignal::default(),
        }
    }

    pub fn get() -> App {
        expect_context()
    }

    /// The control that asked for the tab may go with the old one, so the stage takes the focus.
    pub fn open_tab(self, tab: MainTab) {
        self.breaking.close();
        self.panes.tab.set(tab);
        crate::browser::focus(crate::view::PLAN_PANE);
    }

    /// The value of an option, unless it has its default.
    pub fn option(self, name: &str) -> Option<String> {
        let workspace = self.engine.workspace.read();
        workspace.settings.iter().find(|setting| setting.name == name).map(|setting| setting.value.clone())
    }

    /// The example that is traced, if the script was one.
    pub fn traced_example(self) -> Option<Example> {
        let text = self.traced_script()?.text();
        self.examples.read().iter().find(|example| example.sql == text).cloned()
    }

    pub fn rule(self, name: &str) -> Option<RuleInfo> {
        self.rules.read().iter().find(|rule| rule.name == name).cloned()
    }

    pub fn rule_title(self, name: &str) -> String {
        self.rule(name).map_or_else(|| name.to_owned(), |rule| rule.title)
    }

    /// The title of a step that fired this rule, or none.
    pub fn step_title(self, rule: Option<&str>) -> String {
        let first = || if self.shows_submitted_plan() { Trace::SUBMITTED } else { "As written" };
        rule.map_or_else(|| first().to_owned(), |name| self.rule_title(name))
    }

    /// The rules whose switches differ from their defaults.
    pub fn flipped_rules(self) -> Vec<String> {
        self.engine.workspace.read().flipped_rules.clone()
    }

    pub fn is_on(self, name: &str) -> bool {
        let by_default =
            self.rules.read().iter().find(|rule| rule.name == name).is_none_or(|rule| rule.on_by_default);
        by_default != self.engine.workspace.read().flipped_rules.iter().any(|rule| rule == name)
    }

    /// The options of the rule program that differ from their defaults.
    pub fn program_settings(self) -> Vec<Setting> {
        self.engine
            .workspace
            .read()
            .settings
            .iter()
            .filter(|setting| setting.name.starts_with("planner."))
            .cloned()
            .collect()
    }
}
