//! Small services of the browser.

use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Element, Event, File, FileList, HtmlElement, ResizeObserver};
use web_sys::{ScrollIntoViewOptions, ScrollLogicalPosition};

use crate::scene::Size;

/// Milliseconds since the page was opened.
pub fn now() -> f64 {
    window().performance().map_or(0.0, |performance| performance.now())
}

/// Notes the first time that rows are on the page, which the start-up benchmark reads.
pub fn mark_first_result() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| _ = window().performance().map(|performance| performance.mark("first-result")));
}

pub fn prefers_reduced_motion() -> bool {
    matches!(window().match_media("(prefers-reduced-motion: reduce)"), Ok(Some(query)) if query.matches())
}

/// Says whether the text reached the clipboard, which exists only on secure origins.
pub async fn copy(text: &str) -> bool {
    let clipboard = window().navigator().clipboard();
    !clipboard.is_undefined() && JsFuture::from(clipboard.write_text(text)).await.is_ok()
}

pub fn files_of(list: Option<FileList>) -> Vec<File> {
    list.map(|list| (0..list.length()).filter_map(|index| list.get(index)).collect()).unwrap_or_default()
}

/// Scrolls the element's pane as little as it takes to show it.
pub fn reveal(element: &Element) {
    scroll_pane(element, ScrollLogicalPosition::Nearest);
}

/// Scrolls the element to the top of its pane.
pub fn raise(element: &Element) {
    scroll_pane(element, ScrollLogicalPosition::Start);
}

/// On a narrow screen the page scrolls too, and must stay put.
fn scroll_pane(element: &Element, to: ScrollLogicalPosition) {
    let (options, top) = (ScrollIntoViewOptions::new(), window().scroll_y().unwrap_or_default());
    options.set_block(to);
    element.scroll_into_view_with_scroll_into_view_options(&options);
    window().scroll_to_with_x_and_y(0.0, top);
}

pub fn focus(id: &str) {
    if let Some(element) = document().get_element_by_id(id) {
        _ = element.unchecked_into::<HtmlElement>().focus();
    }
}

/// On a narrow screen, the page would otherwise scroll to it.
pub fn focus_in_place(id: &str) {
    let top = window().scroll_y().unwrap_or_default();
    focus(id);
    window().scroll_to_with_x_and_y(0.0, top);
}

/// Whether the event happened in an element that matches the CSS selector.
pub fn happened_in(event: &Event, selector: &str) -> bool {
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    target.is_some_and(|element| matches!(element.closest(selector), Ok(Some(_))))
}

/// The inner size of an element, kept up to date for as long as the calling component lives.
pub fn watch_size(node: NodeRef<leptos::html::Div>) -> Memo<Size> {
    let size = RwSignal::new(Size::default());
    let watcher = StoredValue::new_local(None::<SizeWatcher>);
    node.on_load(move |element| {
        let measured = element.clone();
        let measure = move || {
            size.try_set(Size {
                width: measured.client_width().into(),
                height: measured.client_height().into(),
            });
        };
        measure();
        let callback = Closure::<dyn Fn()>::new(measure);
        if let Ok(observer) = ResizeObserver::new(callback.as_ref().unchecked_ref()) {
            observer.observe(&element);
            watcher.try_set_value(Some(SizeWatcher { observer, _callback: callback }));
        }
    });
    Memo::new(move |_| size.get())
}

struct SizeWatcher {
    observer: ResizeObserver,
    _callback: Closure<dyn Fn()>,
}

impl Drop for SizeWatcher {
    fn drop(&mut self) {
        self.observer.disconnect();
    }
}
