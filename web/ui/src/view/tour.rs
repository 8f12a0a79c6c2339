//! A short tour of the page. It covers nothing that it points at, and the page works all the while.

use leptos::ev::{self, KeyboardEvent};
use leptos::html::Div;
use leptos::prelude::*;

use super::widgets::button;
use crate::scene::Rect;
use crate::state::{App, Dialog, MainTab, Touring};

const WIDTH: f64 = 320.0;
/// With room to spare.
const HEIGHT: f64 = 190.0;
const GAP: f64 = 12.0;

struct Stop {
    /// The element that it points at.
    selector: &'static str,
    title: &'static str,
    text: &'static str,
    /// The step that it shows.
    step: u32,
}

const STOPS: [Stop; 6] = [
    Stop {
        selector: ".editor-pane",
        title: "It begins with SQL",
        text: "Type any query here and press Run. You can also drop Parquet or CSV files on the page. They stay on your computer.",
        step: 0,
    },
    Stop {
        selector: ".stage-content",
        title: "The query as a plan",
        text: "Step 0 does just what the SQL says. Rows flow up, from the tables at the bottom to the result at the top.",
        step: 0,
    },
    Stop {
        selector: ".stage .stepper",
        title: "One rule at a time",
        text: "The optimizer improves the plan in small steps. These buttons, or the arrow keys, go through them. What changed is coloured.",
        step: 1,
    },
    Stop {
        selector: ".side.right",
        title: "Why it is legal, and why not",
        text: "Each step says why it cannot change the answer. Click any box of the plan to see which rules may not change it, and to break one on purpose.",
        step: 1,
    },
    Stop {
        selector: ".main-tabs",
        title: "More ways to look",
        text: "Search and Physical show how the final plan was chosen. Compare shows what the steps gained. In Play, you are the optimizer.",
        step: 1,
    },
    Stop {
        selector: "#lessons",
        title: "Twenty-two lessons",
        text: "Each starts from a question, lets you predict and try, and ends in an exercise. They are the best way to go on.",
        step: 0,
    },
];

pub fn tour() -> AnyView {
    let app = App::get();
    let at = Memo::new(move |_| if let Touring::At(at) = app.tour.get() { at } else { 0 });
    let (target, note) = (RwSignal::new(Rect::default()), NodeRef::<Div>::new());
    let measure = move || {
        let found =
            at.try_get_untracked().and_then(|at| document().query_selector(STOPS[at].selector).ok()?);
        let rect = found.map(|element| element.get_bounding_client_rect());
        target.try_set(rect.map_or_else(Rect::default, |own| Rect {
            x: own.x(),
            y: own.y(),
            width: own.width(),
            height: own.height(),
        }));
    };
    Effect::new(move || {
        let step = STOPS[at.get()].step;
        app.panes.tab.set(MainTab::Rewrite);
        app.go_to(step);
        request_animation_frame(measure);
    });
    note.on_load(|note| _ = note.focus());
    let resizing = window_event_listener(ev::resize, move |_| measure());
    on_cleanup(move || resizing.remove());
    let go = move |distance: isize| {
        app.tour.set(Touring::At(at.get_untracked().saturating_add_signed(distance).min(STOPS.len() - 1)))
    };
    let key = move |event: KeyboardEvent| {
        match event.key().as_str() {
            "Escape" => app.end_tour(),
            "ArrowRight" | "PageDown" => go(1),
            "ArrowLeft" | "PageUp" => go(-1),
            _ => return,
        }
        event.prevent_default();
    };
    let is_last = move || at.get() + 1 == STOPS.len();
    let onward = move |_| {
        if !untrack(is_last) {
            return go(1);
        }
        app.end_tour();
        app.dialog.set(Some(Dialog::Lessons));
    };
    let ring = move || {
        target.with(|Rect { x, y, width, height }| {
            format!("left: {x}px; top: {y}px; width: {width}px; height: {height}px")
        })
    };
    view! {
        <div class="tour-ring" style=ring></div>
        <div node_ref=note class="tour" role="dialog" aria-label="Tour" tabindex="-1" style=move || beside(target.get()) on:keydown=key>
            <div aria-live="polite" aria-atomic="true">
                <p class="eyebrow">{move || format!("{} of {}", at.get() + 1, STOPS.len())}</p>
                <h2>{move || STOPS[at.get()].title}</h2>
                <p>{move || STOPS[at.get()].text}</p>
            </div>
            <div class="actions">
                {button("link", "End the tour", move || app.end_tour())}
                <button class="button" hidden=move || at.get() == 0 on:click=move |_| go(-1)>"Back"</button>
                <button class="button primary" on:click=onward>{move || if is_last() { "See the lessons" } else { "Next" }}</button>
            </div>
        </div>
    }
    .into_any()
}

/// Below it if there is room, and else at its side.
fn beside(target: Rect) -> String {
    let size =
        |size: Result<wasm_bindgen::JsValue, _>| size.ok().and_then(|size| size.as_f64()).unwrap_or(0.0);
    let (width, height) = (size(window().inner_width()), size(window().inner_height()));
    let (x, y) = match (target.bottom() + HEIGHT + GAP < height, target.x > WIDTH + GAP) {
        (true, _) => (target.middle() - WIDTH / 2.0, target.bottom() + GAP),
        (false, true) => (target.x - WIDTH - GAP, target.y + GAP),
        (false, false) => (target.right() + GAP, target.y + GAP),
    };
    format!(
        "left: {:.0}px; top: {:.0}px; width: {WIDTH}px",
        x.min(width - WIDTH - GAP).max(GAP),
        y.min(height - HEIGHT).max(GAP)
    )
}
