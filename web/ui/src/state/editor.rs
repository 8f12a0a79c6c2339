//! The editor, the error that is shown in it, and the link between its text and the plan.

use leptos::prelude::*;
use planlab_protocol::{Failure, FailureKind, TextRange};
use wasm_bindgen::prelude::*;

use super::App;
use crate::format;
use crate::host::{Revision, SqlEditor};
use crate::scene::Target;

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub failure: Failure,
    /// "line 2, column 8".
    pub place: Option<String>,
}

#[derive(Clone, Copy, Default)]
pub struct Editor {
    widget: StoredValue<Option<SqlEditor>, LocalStorage>,
    pub problem: RwSignal<Option<Problem>>,
    /// The text that the problem's range refers to.
    faulty: StoredValue<Option<Revision>, LocalStorage>,
}

impl Editor {
    /// A handle of its own, because the editor calls back while it is being called.
    pub fn widget(self) -> SqlEditor {
        self.widget.get_value().expect("the editor is created before anything uses it")
    }

    pub fn revision(self) -> Revision {
        self.widget().revision()
    }

    pub fn clear_problem(self) {
        if self.problem.read_untracked().is_some() {
            self.problem.set(None);
            self.widget().clear_underline();
        }
    }
}

impl App {
    pub(super) fn create_editor(self) {
        let function = |closure: JsValue| closure.unchecked_into::<js_sys::Function>();
        let on_run = Closure::<dyn Fn()>::new(move || self.run());
        let on_edit = Closure::<dyn Fn()>::new(move || self.panes.begin_editing());
        let on_point = Closure::<dyn Fn(Option<u32>)>::new(move |position| self.point_in_text(position));
        let on_change = Closure::<dyn Fn(String)>::new(move |text| self.tabs.text_changed(text));
        let widget = self.host.read_value().create_editor(
            &function(on_run.into_js_value()),
            &function(on_edit.into_js_value()),
            &function(on_point.into_js_value()),
            &function(on_change.into_js_value()),
        );
        self.editor.widget.set_value(Some(widget));
        Effect::new(move || {
            if let Ok(tables) = serde_json::to_string(&self.engine.workspace.read().tables) {
                self.editor.widget().set_tables(&tables);
            }
        });
    }

    pub fn focus_editor(self) {
        self.panes.begin_editing();
        if self.look.presenting.get_untracked() {
            // It can take the focus only once it is shown.
            self.look.presents_sql.set(true);
            request_animation_frame(move || self.editor.widget().focus());
        }
        self.editor.widget().focus();
    }

    /// Shows why a script failed. Being canceled is not a failure to the user.
    pub(super) fn report(self, failure: Failure, script: &Revision) {
        if failure.kind == FailureKind::Canceled {
            return;
        }
        if let Some(TextRange { from, to }) = failure.range {
            self.panes.editor.open.set(true);
            self.editor.widget().underline(script, from, to, &failure.message);
        }
        let place = failure.range.map(|range| format::place(&script.text(), range.from));
        self.editor.faulty.set_value(Some(script.clone()));
        self.editor.problem.set(Some(Problem { failure, place }));
    }

    /// Puts the engine's guess in place of the faulty words, and runs again.
    pub fn apply_suggestion(self) {
        let (Some(problem), Some(script)) =
            (self.editor.problem.get_untracked(), self.editor.faulty.get_value())
        else {
            return;
        };
        if let (Some(TextRange { from, to }), Some(suggestion)) =
            (problem.failure.range, problem.failure.suggestion)
            && self.editor.widget().replace(&script, from, to, &suggestion)
        {
            self.run();
        }
    }

    /// Marks a part of the plan and its SQL, which is scrolled into view.
    pub fn point_in_plan(self, target: Option<Target>) {
        self.point(target, !self.panes.editing.get_untracked());
    }

    fn point_in_text(self, position: Option<u32>) {
        let origin = position.and_then(|position| self.traced_script()?.origin(position));
        let target = origin.and_then(|origin| Target::at(&self.shown.get_untracked()?.step.plan, origin));
        // The editor takes no changes while it reports one.
        queue_microtask(move || self.point(target, false));
    }

    fn point(self, target: Option<Target>, reveal: bool) {
        if self.pointed.get_untracked() == target {
            return;
        }
        self.pointed.set(target);
        match (target.and_then(|target| target.range), self.traced_script()) {
            (Some(TextRange { from, to }), Some(script)) => {
                self.editor.widget().mark(&script, from, to, reveal)
            }
            _ => self.editor.widget().clear_mark(),
        }
    }
}
