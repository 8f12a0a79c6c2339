//! The browser's history. Each query that is traced is an entry, and stepping only changes the current one.

use std::time::Duration;

use leptos::ev;
use leptos::prelude::*;
use planlab_protocol::Setting;
use serde::{Deserialize, Serialize};

use super::{App, MainTab};
use crate::address::{Address, Place};

/// Browsers refuse to change an entry many times a second, which a held key would ask for.
const SETTLED_AFTER: Duration = Duration::from_millis(300);

/// What an entry holds besides its address. It lasts no longer than its tab, and one that cannot be read is ignored.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Waypoint {
    pub query: Asked,
    pub step: u32,
    pub tab: MainTab,
    /// The token of the workspace that it was traced in.
    pub workspace: String,
}

/// A script, and the planner's settings for it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Asked {
    pub sql: String,
    pub settings: Vec<Setting>,
}

#[derive(Clone, Copy, Default)]
pub struct Journey {
    /// None while another is being opened.
    pub place: RwSignal<Option<Place>>,
    pub(super) is_embedded: StoredValue<bool>,
    /// That of the current entry, which may not have been written yet.
    pub(super) here: StoredValue<Option<Waypoint>>,
    /// The query that the open link holds. The step in the address is one of its steps.
    pub(super) linked: StoredValue<Asked>,
    /// Counts the moves to another entry. Work for an earlier one is dropped.
    pub(super) arrivals: StoredValue<u32>,
    pub(super) is_arriving: StoredValue<bool>,
    timer: StoredValue<Option<TimeoutHandle>>,
}

impl Journey {
    pub fn is_embedded(self) -> bool {
        self.is_embedded.get_value()
    }

    pub(super) fn address(self) -> Address {
        let fragment = window().location().hash().unwrap_or_default();
        Address::parse(&js_sys::decode_uri_component(&fragment).map_or(fragment, String::from))
    }

    pub(super) fn stored_waypoint(self) -> Option<Waypoint> {
        serde_json::from_str(&window().history().ok()?.state().ok()?.as_string()?).ok()
    }

    fn stop_timer(self) -> bool {
        self.timer.write_value().take().inspect(TimeoutHandle::clear).is_some()
    }

    /// An embedded page shares its history with the page around it, so it leaves that alone.
    pub(super) fn write(self, address: &Address, waypoint: Option<&Waypoint>, is_new: bool) {
        let (Ok(history), false) = (window().history(), self.is_embedded()) else { return };
        let state = waypoint.and_then(|waypoint| serde_json::to_string(waypoint).ok()).into();
        let url = Some(url_of(address));
        // A browser that refuses has only a less useful Back button.
        _ = match is_new {
            true => history.push_state_with_url(&state, "", url.as_deref()),
            false => history.replace_state_with_url(&state, "", url.as_deref()),
        };
    }

    fn write_here(self, is_new: bool) {
        let (Some(place), Some(here)) = (self.place.get_untracked(), self.here.get_value()) else { return };
        let (step, tab) =
            if here.query == *self.linked.read_value() { (here.step, here.tab) } else { Default::default() };
        self.write(&Address { place, step, tab, ..self.address() }, Some(&here), is_new);
    }

    /// Writes what waits to be written, before another entry is made.
    pub(super) fn settle(self) {
        if self.stop_timer() {
            self.write_here(false);
        }
    }
}

pub(super) fn url_of(address: &Address) -> String {
    let whole = window().location().href().unwrap_or_default();
    format!("{}{address}", whole.split('#').next().unwrap_or_default())
}

pub(super) fn is_of_the_planner(setting: &Setting) -> bool {
    setting.name.starts_with("planner.") || setting.name.starts_with("rules.")
}

impl App {
    pub(super) fn keep_a_journal(self) {
        let journey = self.journey;
        Effect::new(move || {
            self.shown.track();
            self.panes.tab.track();
            untrack(|| self.note_waypoint());
        });
        window_event_listener(ev::pagehide, move |_| journey.settle());
        window_event_listener(ev::popstate, move |_| {
            journey.stop_timer();
            journey.is_arriving.set_value(true);
            self.later(move |later| (later.arrive)(self));
        });
    }

    pub(super) fn planner_settings(self) -> Vec<Setting> {
        self.engine
            .workspace
            .read_untracked()
            .settings
            .iter()
            .filter(|own| is_of_the_planner(own))
            .cloned()
            .collect()
    }

    pub(super) fn asked(self) -> Option<Asked> {
        Some(Asked { sql: self.traced_script()?.text(), settings: self.planner_settings() })
    }

    /// A lesson's entries are its pages.
    pub(super) fn note_waypoint(self) {
        let journey = self.journey;
        if journey.is_arriving.get_value() || matches!(journey.place.get(), None | Some(Place::Lesson(_))) {
            return;
        }
        let Some((shown, query)) = self.shown.get().zip(self.asked()) else { return };
        let is_new = journey.here.read_value().as_ref().is_some_and(|here| here.query != query);
        if is_new {
            journey.settle();
        }
        journey.stop_timer();
        let (step, tab, workspace) = (shown.index, self.panes.tab.get(), self.shelf().current().token());
        journey.here.set_value(Some(Waypoint { query, step, tab, workspace }));
        if is_new {
            journey.write_here(true);
        } else {
            journey.timer.set_value(set_timeout_with_handle(move || journey.settle(), SETTLED_AFTER).ok());
        }
    }

    /// The workspace on the page has become the user's own, by a way other than its address.
    pub(super) fn come_home(self) {
        *self.journey.arrivals.write_value() += 1;
        self.journey.is_arriving.set_value(false);
        if self.journey.place.get_untracked() != Some(Place::Own) {
            self.journey.settle();
            self.journey.write(&Address::default(), None, true);
            self.journey.here.set_value(None);
            self.journey.place.set(Some(Place::Own));
            self.lessons.close();
        }
    }
}
