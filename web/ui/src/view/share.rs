//! The Share dialog, and the bar that tells a visitor whose work is on the page.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::icons::{self, icon};
use super::overlays::modal;
use super::widgets::{button, copy_button};
use crate::address::{Address, Place};
use crate::format::{bytes, count, sentence};
use crate::state::{App, Link};

/// Some chat and mail programs cut a longer address short.
const SAFE_LENGTH: usize = 2000;

pub fn share_dialog() -> AnyView {
    let app = App::get();
    let link = RwSignal::new(None::<Result<Link, String>>);
    spawn_local(async move { _ = link.try_set(Some(app.make_link().await)) });
    let body = move || match link.get() {
        None => view! { <p class="quiet">"Making the link…"</p> }.into_any(),
        Some(Err(why)) => view! { <p role="alert">{sentence(&why)}</p> }.into_any(),
        Some(Ok(link)) => made(app, &link),
    };
    modal(
        "share",
        "Share".to_owned(),
        String::new(),
        view! { <div class="dialog-body">{body}</div> }.into_any(),
    )
}

fn field(label: &'static str, text: String) -> AnyView {
    let select = |event: leptos::ev::FocusEvent| event_target::<web_sys::HtmlInputElement>(&event).select();
    view! { <div class="copyable"><input class="field" readonly aria-label=label value=text.clone() on:focus=select />{copy_button(text)}</div> }
        .into_any()
}

fn made(app: App, link: &Link) -> AnyView {
    let (url, step) = (link.url(false), link.address.step);
    let tables = match link.included.as_slice() {
        [] => String::new(),
        names => {
            format!(" It also holds all rows of {}, which anyone with the link can read.", names.join(", "))
        }
    };
    let warning = |text: String| view! { <p class="warning" data-testid="share-warning">{icon(icons::WARNING)}<span>{text}</span></p> };
    let too_large = link.too_large.iter().map(|(table, size)| {
        let advice = table.file_source().map_or("Export the workspace to share it.".to_owned(), |source| {
            format!("Whoever opens the link is asked for {}.", source.name)
        });
        warning(format!("The table {} ({}) is too large to include. {advice}", table.name, bytes(*size)))
    });
    let mut remarks: Vec<_> = too_large.collect();
    remarks.extend((!link.lost_reflections.is_empty()).then(|| {
        warning(format!(
            "There is no room for reflections ({}), so the plan may differ.",
            link.lost_reflections.join(", ")
        ))
    }));
    remarks.extend(link.is_of_earlier_text.then(|| {
        warning("The link is of the query as it was last run, without your edits since.".to_owned())
    }));
    let length = (url.len() > SAFE_LENGTH).then(|| {
        view! { <p class="quiet">{format!("It has {} characters. Some chat and mail programs cut long links short.", count(url.len() as u64))}</p> }
    });
    let frame = format!(
        "<iframe src=\"{}\" title=\"planlab trace\" width=\"100%\" height=\"560\" loading=\"lazy\"></iframe>",
        link.url(true).replace('&', "&amp;")
    );
    let lesson = app.lessons.open.get_untracked().map(|_| {
        view! { <p class="quiet">"To share the lesson itself, copy the address of the page. One that you dropped is shared as its file."</p> }
    });
    view! {
        <h3>"Link"</h3>
        {field("Link", url)}
        <p>{format!("It opens on step {step}, with this SQL, your options and your rule switches.{tables} No server sees any of it.")}</p>
        {remarks}
        {length}
        <h3>"Embed in a course page"</h3>
        {field("Embedding code", frame)}
        {lesson}
    }
    .into_any()
}

pub fn visit_bar() -> AnyView {
    let app = App::get();
    if app.journey.is_embedded() {
        let address = move || {
            let (Some(Place::Link(contents)), step) =
                (app.journey.place.get(), app.shown.get().map_or(0, |shown| shown.index))
            else {
                return None;
            };
            Some(Address { step, tab: app.panes.tab.get(), ..Address::of(Place::Link(contents)) }.to_string())
        };
        return view! { <nav class="visit-bar" aria-label="planlab"><strong class="grow">"planlab"</strong><a href=address target="_blank">"Open in a full page"</a></nav> }.into_any();
    }
    view! {
        <nav class="visit-bar" aria-label="Shared link" data-testid="visit-bar">
            <p class="grow"><strong>"A shared link. "</strong>"Your own workspace is untouched, and what you change here is not saved."</p>
            {button("link", "Keep it as a workspace", move || app.keep_visited())}
            {button("link", "Back to my workspace", move || app.navigate(&Address::default()))}
        </nav>
    }
    .into_any()
}
