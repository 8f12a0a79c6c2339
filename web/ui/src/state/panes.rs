//! Which panes are open, and how large.

use leptos::prelude::*;
pub use planlab_protocol::MainTab;

#[derive(Clone, Copy)]
pub struct Pane {
    pub open: RwSignal<bool>,
    /// In pixels, once the user has dragged it. Until then the stylesheet decides.
    pub size: RwSignal<Option<f64>>,
}

impl Default for Pane {
    fn default() -> Pane {
        Pane { open: RwSignal::new(true), size: RwSignal::new(None) }
    }
}

impl Pane {
    pub fn toggle(self) {
        super::toggle(self.open);
    }

    pub fn style(self) -> String {
        self.size.get().map(|size| format!("--size: {size}px")).unwrap_or_default()
    }
}

/// How the Rewrite tab shows a step.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum StepView {
    #[default]
    Plan,
    BeforeAfter,
    TextDiff,
    Sql,
    Outline,
}

#[derive(Clone, Copy, Default)]
pub struct Panes {
    pub tab: RwSignal<MainTab>,
    pub step_view: RwSignal<StepView>,
    /// The Physical tab lists the plan, instead of drawing it.
    pub lists_costs: RwSignal<bool>,
    pub left: Pane,
    pub right: Pane,
    pub tables: Pane,
    pub editor: Pane,
    pub results: Pane,
    pub rules_open: RwSignal<bool>,
    /// The rule whose entry the Rules page shows.
    pub chosen_rule: RwSignal<Option<String>>,
    /// The editor grows while it is written in, and is small while the user steps.
    pub editing: RwSignal<bool>,
    /// The plan does not fit its pane at a readable size.
    pub plan_overflows: StoredValue<bool>,
    /// A script that lacked a table, and the step that it is to open on once it runs.
    pub step_to_resume: StoredValue<Option<(String, u32)>>,
    /// Room is made once for each query, so that what the user opens afterwards stays open.
    made_room: StoredValue<bool>,
}

impl Panes {
    /// The Rules page lies over the playground, which stays as it is.
    pub fn show_rules(self, open: bool) {
        if self.rules_open.get_untracked() != open {
            self.rules_open.set(open);
        }
    }

    pub fn show_rule(self, name: String) {
        self.chosen_rule.set(Some(name));
        self.show_rules(true);
    }

    pub fn begin_editing(self) {
        self.editor.open.set(true);
        self.editing.set(true);
    }

    pub fn begin_query(self) {
        self.editing.set(false);
        self.editor.open.set(true);
        self.results.open.set(true);
        self.made_room.set_value(false);
    }

    /// Folds the editor and the results away from a plan that needs their room, unless the user sized them.
    pub fn make_room_for_steps(self) {
        self.editing.set(false);
        if self.plan_overflows.get_value() && !self.made_room.get_value() {
            self.made_room.set_value(true);
            let automatic =
                [self.editor, self.results].into_iter().filter(|pane| pane.size.get_untracked().is_none());
            automatic.for_each(|pane| pane.open.set(false));
        }
    }

    pub fn plan_is_enlarged(self) -> bool {
        !self.editor.open.get() && !self.results.open.get()
    }

    pub fn toggle_enlarged_plan(self) {
        let open = untrack(|| self.plan_is_enlarged());
        self.made_room.set_value(true);
        self.editor.open.set(open);
        self.results.open.set(open);
    }
}
