//! All that the page knows, and the actions that change it. Views read it from the context.

mod draft;
mod editor;
mod imports;
mod notices;
mod panes;
mod query;
mod replaced;
mod runs;
mod steps;
mod tables;

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_protocol::{Example, RuleInfo, Setting};

pub use draft::Draft;
pub use editor::{Editor, Problem};
pub use imports::{Arrival, Destination, Import, Imports, Refusal};
pub use notices::{Notice, Notices};
pub use panes::{Pane, Panes};
pub use runs::{Checking, Output, Ran, StepRun};
pub use steps::Shown;
pub use tables::{Dialog, Preview};

use crate::engine::Engine;
use crate::host::Host;
use crate::scene::Target;

#[derive(Clone, Copy)]
pub struct App {
    pub host: StoredValue<Host, LocalStorage>,
    pub engine: Engine,
    pub editor: Editor,
    pub notices: Notices,
    pub panes: Panes,
    pub rules: RwSignal<Arc<[RuleInfo]>>,
    pub examples: RwSignal<Vec<Example>>,
    pub imports: Imports,
    pub dialog: RwSignal<Option<Dialog>>,
    /// The table that was added last.
    pub newest_table: RwSignal<Option<String>>,
    /// The latest trace, with the steps that were fetched.
    traced: StoredValue<Option<steps::Traced>, LocalStorage>,
    /// A table that the trace reads has been replaced since.
    is_outdated: RwSignal<bool>,
    pub shown: RwSignal<Option<Arc<Shown>>>,
    /// What running told about each step of the latest trace.
    pub runs: RwSignal<std::collections::BTreeMap<u32, StepRun>>,
    pub output: RwSignal<Output>,
    /// The operator whose details are open.
    pub selected: RwSignal<Option<u32>>,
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
            notices,
            panes: Panes::default(),
            rules: RwSignal::default(),
            examples: RwSignal::default(),
            imports: Imports::default(),
            dialog: RwSignal::default(),
            newest_table: RwSignal::default(),
            traced: StoredValue::new_local(None),
            is_outdated: RwSignal::default(),
            shown: RwSignal::default(),
            runs: RwSignal::default(),
            output: RwSignal::default(),
            selected: RwSignal::default(),
            pointed: RwSignal::default(),
        }
    }

    pub fn get() -> App {
        expect_context()
    }

    /// Creates the editor, loads the samples, and runs the first example.
    pub fn open(self) {
        self.create_editor();
        self.follow_replaced_tables();
        spawn_local(async move {
            match self.engine.open().await {
                Ok((rules, examples)) => {
                    self.rules.set(rules.into());
                    // On a slow line the user may have begun to type.
                    if let Some(first) = examples.first().filter(|_| self.editor.revision().text().is_empty())
                    {
                        self.run_script(&first.sql, 0);
                    }
                    self.examples.set(examples);
                }
                Err(failure) => {
                    self.notices.warn(format!("{} Reload the page to try again.", failure.message))
                }
            }
        });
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
        rule.map_or_else(|| "As written".to_owned(), |name| self.rule_title(name))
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
