//! A listing whose lines are linked with the plan's operators. Only the lines in view are drawn.

use leptos::ev::KeyboardEvent;
use leptos::html::Div;
use leptos::prelude::*;

use super::moved;
use crate::browser::watch_size;
use crate::code::{Listing, lines_in_view, tone};
use crate::scene::Target;
use crate::state::App;

/// In pixels.
const LINE_HEIGHT: f64 = 18.0;
const PROJECTED_LINE_HEIGHT: f64 = 24.0;
/// Kept between the edge of the view and a line that is scrolled to.
const MARGIN_LINES: f64 = 2.0;

#[derive(Clone, Copy)]
struct Lines {
    app: App,
    listing: Memo<Listing>,
    /// Where the iterators stand, the running one last.
    places: Memo<Vec<usize>>,
    /// The line that the keys move from.
    cursor: RwSignal<Option<usize>>,
    /// The operator of the line under the pointer.
    hovered: StoredValue<Option<u32>>,
    scroller: NodeRef<Div>,
    line_height: Memo<f64>,
}

pub fn lines(name: &'static str, listing: Memo<Listing>, places: Memo<Vec<usize>>) -> AnyView {
    let (app, scroller, top) = (App::get(), NodeRef::<Div>::new(), RwSignal::new(0.0));
    let line_height =
        Memo::new(move |_| if app.look.presenting.get() { PROJECTED_LINE_HEIGHT } else { LINE_HEIGHT });
    let (cursor, hovered) = Default::default();
    let lines = Lines { app, listing, places, cursor, hovered, scroller, line_height };
    let size = watch_size(scroller);
    let in_view = Memo::new(move |_| {
        lines_in_view(listing.read().lines.len(), line_height.get(), top.get(), size.get().height)
    });
    lines.follow_the_plan();
    let extent = move || {
        let (listing, height) = (listing.read(), line_height.get());
        let all = listing.lines.len() as f64 * height;
        format!("--line-pitch: {height}px; --characters: {}; height: {all}px", listing.width)
    };
    let active = move || cursor.get().filter(|line| in_view.read().contains(line)).map(id_of);
    view! {
        <div
            node_ref=scroller
            class="code-lines"
            data-testid="code-lines"
            role="listbox"
            tabindex="0"
            aria-label=name
            aria-activedescendant=active
            on:scroll=move |event| top.set(event_target::<web_sys::Element>(&event).scroll_top().into())
            on:keydown=move |event| lines.press(&event)
            on:pointerleave=move |_| lines.point_at(None)
        >
            <div style=extent>
                <For each=move || in_view.get() key=|index| *index children=move |index| lines.line(index) />
            </div>
        </div>
    }
    .into_any()
}

fn id_of(line: usize) -> String {
    format!("code-line-{line}")
}

impl Lines {
    fn line(self, index: usize) -> AnyView {
        let app = self.app;
        let line = Memo::new(move |_| self.listing.read().lines.get(index).cloned().unwrap_or_default());
        let is_of = move |node: Option<u32>| node.is_some() && line.read().node == node;
        let class = move || {
            let (places, line) = (self.places.read(), line.read());
            let states = [
                (" heading", line.is_heading),
                (" pointed", is_of(app.pointed.get().map(|target| target.node))),
                (" selected", is_of(app.selection.node.get())),
                (" calling", places.contains(&index) && places.last() != Some(&index)),
                (" running", places.last() == Some(&index)),
            ];
            let states: String =
                states.into_iter().filter_map(|(name, holds)| holds.then_some(name)).collect();
            format!("code-line {}{states}", line.pipeline.map(tone).unwrap_or_default())
        };
        view! {
            <div
                id=id_of(index)
                class=class
                role="option"
                aria-selected=move || (self.cursor.get() == Some(index)).to_string()
                aria-label=move || line.read().text.trim().is_empty().then_some("Empty line")
                aria-posinset=index + 1
                aria-setsize=move || self.listing.read().lines.len()
                style=format!("--index: {index}")
                on:pointerenter=move |_| self.point_at(line.read_untracked().node)
                on:click=move |_| self.choose(index)
            >
                {move || line.read().text.clone()}
            </div>
        }
        .into_any()
    }

    fn point_at(self, node: Option<u32>) {
        self.hovered.set_value(node);
        let range = |node| self.app.code.step.get_untracked()?.plan.find(node)?.range;
        self.app.point_in_plan(node.map(|node| Target { node, condition: None, range: range(node) }));
    }

    fn choose(self, index: usize) {
        let Some(line) = self.listing.read_untracked().lines.get(index).cloned() else { return };
        self.cursor.set(Some(index));
        line.pipeline.into_iter().for_each(|pipeline| self.app.code.choose_pipeline(pipeline));
        self.app.selection.node.set(line.node);
    }

    fn press(self, event: &KeyboardEvent) {
        let Some(scroller) = self.scroller.get_untracked() else { return };
        let height = self.line_height.get_untracked();
        let page = (f64::from(scroller.client_height()) / height) as i32;
        let distance = match event.key().as_str() {
            "ArrowUp" => -1,
            "ArrowDown" => 1,
            "PageUp" => -page,
            "PageDown" => page,
            "Home" => i32::MIN,
            "End" => i32::MAX,
            _ => return,
        };
        event.prevent_default();
        let from =
            self.cursor.get_untracked().unwrap_or((f64::from(scroller.scroll_top()) / height) as usize);
        let index = moved(from, distance, self.listing.read_untracked().lines.len());
        self.choose(index);
        self.reveal(index, false);
    }

    /// Scrolls to what is chosen or pointed at elsewhere, but never away from a line that the user is at.
    fn follow_the_plan(self) {
        let (app, listing) = (self.app, self.listing);
        let first_of = move |node| listing.read_untracked().first_of(node, app.code.pipeline.get_untracked());
        let pointed = Memo::new(move |_| app.pointed.get().map(|target| target.node));
        Effect::new(move || {
            let node = pointed.get().filter(|node| Some(*node) != self.hovered.get_value());
            node.and_then(first_of).into_iter().for_each(|line| self.reveal(line, false));
        });
        Effect::new(move || {
            let (node, pipeline, listing) =
                (app.selection.node.get(), app.code.pipeline.get(), listing.read());
            let at_cursor = self.cursor.get_untracked().and_then(|line| listing.lines.get(line));
            self.scroller.track();
            if at_cursor
                .is_some_and(|line| line.node == node && line.pipeline.is_none_or(|own| own == pipeline))
            {
                return;
            }
            self.cursor.set(None);
            match node.and_then(first_of) {
                Some(line) => self.reveal(line, false),
                None => listing.start_of(pipeline).into_iter().for_each(|line| self.reveal(line, true)),
            }
        });
        Effect::new(move || {
            self.scroller.track();
            self.places.read().last().into_iter().for_each(|line| self.reveal(*line, false));
        });
    }

    /// A line that is out of view comes to the upper third of it.
    fn reveal(self, line: usize, at_the_top: bool) {
        let Some(scroller) = self.scroller.get_untracked() else { return };
        let line_height = self.line_height.get_untracked();
        let (top, height) = (f64::from(scroller.scroll_top()), f64::from(scroller.client_height()));
        let y = line as f64 * line_height;
        if at_the_top {
            scroller.set_scroll_top(y as i32);
        } else if y < top || y + MARGIN_LINES * line_height > top + height {
            scroller.set_scroll_top((y - height / 3.0) as i32);
        }
    }
}
