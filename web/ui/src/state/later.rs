//! What the first result does not wait for: the rest of the page's code, and keeping the site for use offline.

use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::prelude::Closure;

use super::App;
use crate::view::{Later, load_later};

/// Lets the first result be painted and checked before the downloads begin.
const QUIET_FOR: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Default)]
pub enum Loading {
    #[default]
    Pending,
    Done(&'static Later),
    Failed,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Offline {
    Keeping,
    Ready,
    /// A newer version is kept, and a reload opens it.
    Outdated,
    Unavailable,
}

impl App {
    /// Calls `then` once the rest of the code is here: at once, if it is already.
    pub fn later(self, then: impl FnOnce(&'static Later) + 'static) {
        match self.loading.get_untracked() {
            Loading::Done(later) => then(later),
            _ => spawn_local(async move {
                match self.load_rest().await {
                    Some(later) => then(later),
                    None => self
                        .notices
                        .warn("A part of the page could not be loaded. Check the connection, and try again."),
                }
            }),
        }
    }

    pub async fn load_rest(self) -> Option<&'static Later> {
        let later = load_later().await.ok();
        if !matches!(self.loading.get_untracked(), Loading::Done(_)) {
            self.loading.set(later.map_or(Loading::Failed, Loading::Done));
        }
        later
    }

    /// Call it when the page has shown what it opened on.
    pub(super) fn stock_up(self) {
        if self.offline.read_untracked().is_some() || self.journey.is_embedded() {
            return;
        }
        self.offline.set(Some(Offline::Keeping));
        let on_state = Closure::<dyn Fn(String)>::new(move |state: String| {
            self.offline.set(Some(match state.as_str() {
                "keeping" => Offline::Keeping,
                "ready" => Offline::Ready,
                "outdated" => Offline::Outdated,
                _ => Offline::Unavailable,
            }))
        });
        let begin = move || {
            spawn_local(async move {
                self.load_rest().await;
                self.host.read_value().keep_offline(&on_state.into_js_value());
            })
        };
        set_timeout(begin, QUIET_FOR);
    }
}
