//! The menu that saves a plan as a picture, the whole trace as a page, or the query as a script.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::later::deferred;
use super::menu::{described_item, menu};
use crate::browser;
use crate::state::{App, Dialog, PictureFormat};

const BUTTON: &str = "save-as";

pub fn button() -> AnyView {
    menu(BUTTON, "menu", "Save as", |open| deferred(move |later| (later.save_menu)(open)))
}

pub fn items(open: RwSignal<bool>) -> AnyView {
    let app = App::get();
    let close = move || {
        open.set(false);
        browser::focus(BUTTON);
    };
    let picture = move |title, note, format| {
        described_item(title, note, move || {
            close();
            spawn_local(app.save_picture(format));
        })
    };
    let trace = move |title, note, steps| {
        described_item(title, note, move || {
            close();
            app.save_trace(steps);
        })
    };
    let whole = app.breaking.open.read_untracked().is_none().then(|| {
        [
            trace("Handout", "Every step, to print", false),
            trace("Web page", "One HTML file that steps, offline", true),
            described_item(
                "Take this query elsewhere",
                "A script for Spark, DuckDB or PostgreSQL",
                move || {
                    close();
                    app.dialog.set(Some(Dialog::Elsewhere));
                },
            ),
        ]
    });
    view! {
        <div class="menu" role="menu" aria-label="Save as">
            {picture("SVG", "This plan, for slides and the web", PictureFormat::Svg)}
            {picture("PNG", "This plan, as pixels", PictureFormat::Png)}
            {picture("TikZ", "This plan, for LaTeX", PictureFormat::Tikz)}
            {whole}
        </div>
    }
    .into_any()
}
