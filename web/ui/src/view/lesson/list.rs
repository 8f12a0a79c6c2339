//! The dialog that lists the lessons.

use leptos::ev::Event;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::state::{App, Listed};
use crate::view::icons::{self, icon};
use crate::view::overlays::modal;
use crate::view::widgets::button;

pub fn lessons_dialog() -> AnyView {
    let app = App::get();
    let all = RwSignal::new(None::<Vec<Listed>>);
    spawn_local(async move { _ = all.try_set(Some(app.list_lessons().await)) });
    let group = move |is_own: bool| {
        let listed: Vec<_> = all.get()?.into_iter().filter(|listed| listed.is_own == is_own).collect();
        let items: Vec<_> =
            listed.into_iter().enumerate().map(|(at, listed)| entry(app, at + 1, listed, all)).collect();
        let heading = if is_own { "Your own" } else { "A course in query optimization" };
        match items.is_empty() {
            true => (!is_own).then(|| {
                view! { <p role="alert">"The lessons could not be loaded. Check the connection."</p> }
                    .into_any()
            }),
            false => Some(view! { <h3>{heading}</h3><ol class="lesson-list">{items}</ol> }.into_any()),
        }
    };
    let choose = move |event: Event| app.add_files(app.host.read_value().chosen_files(&event_target(&event)));
    let body = view! {
        <div class="dialog-body">{move || group(true)}{move || group(false)}</div>
        <div class="dialog-foot">
            <p class="quiet">"A lesson is a text file. Drop your own on the page, with its data."</p>
            <label class="button file-picker">"Open a lesson file"<input type="file" multiple data-testid="lesson-input" on:change=choose /></label>
            {button("button", "Take the tour", move || app.begin_tour())}
        </div>
    };
    modal("lessons", "Lessons".to_owned(), "Your own workspace stays as it is.".to_owned(), body.into_any())
}

fn entry(app: App, number: usize, listed: Listed, all: RwSignal<Option<Vec<Listed>>>) -> AnyView {
    let name = StoredValue::new(listed.name);
    let remove = move || {
        let name = name.get_value();
        spawn_local(async move {
            app.remove_lesson(&name).await;
            all.try_set(Some(app.list_lessons().await));
        })
    };
    let done =
        listed.is_done.then(|| view! { <span class="verdict agrees">{icon(icons::TICK)}"Done"</span> });
    view! {
        <li>
            <button class="offer" data-testid="lesson-entry" on:click=move |_| app.open_lesson(name.get_value(), 0)>
                <span><strong>{(!listed.is_own).then(|| format!("{number}. "))}{listed.title}</strong>" "{done}</span>
                <span class="quiet">{listed.question}</span>
            </button>
            {listed.is_own.then(|| button("link", "Remove", remove))}
        </li>
    }
    .into_any()
}
