//! The planlab page.
//!
//! `engine` talks to the worker, `state` holds what the user has done, and `view` draws it. `diff`, `scene`,
//! `chart`, `code`, `map`, `figure`, `address`, `accuracy`, `reading`, `search`, `blueprint` and `format` are pure functions,
//! which are tested natively.

mod accuracy;
mod address;
mod blueprint;
mod browser;
mod chart;
mod code;
mod diff;
mod engine;
mod figure;
#[cfg(test)]
mod fixtures;
mod format;
mod host;
mod map;
mod profile;
mod reading;
mod scene;
mod search;
mod state;
mod store;
mod view;

use leptos::prelude::*;
use wasm_bindgen::prelude::wasm_bindgen;

/// Mounts the page, and opens the stored workspace or else the first example.
#[wasm_bindgen]
pub fn start(host: host::Host) {
    mount_to_body(move || {
        let app = state::App::new(host);
        provide_context(app);
        app.open();
        view::page()
    });
}
