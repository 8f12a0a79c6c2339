//! Messages that are not about the SQL: a bad file, a restarted engine.

use leptos::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Notice {
    pub text: String,
    pub is_error: bool,
}

/// They stay until the user closes them or tries again.
#[derive(Clone, Copy, Default)]
pub struct Notices(RwSignal<Vec<Notice>>);

impl Notices {
    pub fn all(self) -> Vec<Notice> {
        self.0.get()
    }

    pub fn inform(self, text: impl Into<String>) {
        self.add(Notice { text: text.into(), is_error: false });
    }

    pub fn warn(self, text: impl Into<String>) {
        self.add(Notice { text: text.into(), is_error: true });
    }

    pub fn dismiss(self, notice: &Notice) {
        self.0.write().retain(|other| other != notice);
    }

    pub fn clear(self) {
        self.0.write().clear();
    }

    fn add(self, notice: Notice) {
        self.dismiss(&notice);
        self.0.write().push(notice);
    }
}
