//! Line icons on a grid of 16 by 16.

use leptos::prelude::*;

use crate::diff::Mark;

pub const FIRST: &str = "M4 3v10M12 3 7 8l5 5";
pub const PREVIOUS: &str = "M10.5 3l-5 5 5 5";
pub const NEXT: &str = "M5.5 3l5 5-5 5";
pub const LAST: &str = "M12 3v10M4 3l5 5-5 5";
pub const DOWN: &str = "M4 6l4 4 4-4";
pub const UP: &str = "M4 10l4-4 4 4";
pub const UNDO: &str = "M5.5 3 2.5 6l3 3M2.5 6h7a3.5 3.5 0 0 1 0 7H6";
pub const REDO: &str = "M10.5 3l3 3-3 3M13.5 6h-7a3.5 3.5 0 0 0 0 7H10";
pub const CIRCLE: &str = "M8 4a4 4 0 1 0 .01 0";
pub const HELP: &str = "M8 1.8a6.2 6.2 0 1 0 .01 0M6.2 6.4a1.8 1.8 0 1 1 2.6 1.6c-.5.3-.8.6-.8 1.2M8 11.3v.1";
pub const PLAY: &str = "M5 3v10l8-5z";
pub const PLUS: &str = "M8 3v10M3 8h10";
pub const MINUS: &str = "M3 8h10";
pub const CLOSE: &str = "M4 4l8 8M12 4l-8 8";
pub const TICK: &str = "M3 8.5l3.5 3.5L13 4.5";
pub const WARNING: &str = "M8 2 1.5 13.5h13zM8 6.5v3M8 11.5v.1";
pub const INFO: &str = "M8 2a6 6 0 1 0 .01 0M8 7.5V11M8 5v.1";
pub const FIT: &str = "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10";
pub const ENLARGE: &str = "M8 1.5v13M5 4.5l3-3 3 3M5 11.5l3 3 3-3";
pub const LEFT_PANE: &str = "M2 3h12v10H2zM6 3v10";
pub const RIGHT_PANE: &str = "M2 3h12v10H2zM10 3v10";
pub const THEME: &str = "M13.5 9.5A5.8 5.8 0 0 1 6.5 2.5a5.8 5.8 0 1 0 7 7z";
pub const TABLE: &str = "M2 3h12v10H2zM2 6.5h12M6.5 6.5V13";
pub const BARS: &str = "M3.5 13V8M8 13V3M12.5 13V6";
pub const ARROW: &str = "M3 8h10M9 4l4 4-4 4";

pub fn glyph(mark: Mark) -> &'static str {
    match mark {
        Mark::Moved => "M8 3v10M4 9l4 4 4-4",
        Mark::New => PLUS,
        Mark::Edited => "M3 9c1.5-4 3.5-3 5-1s3.5 3 5-1",
        Mark::Removed => MINUS,
        Mark::Matched => "M8 6.5a1.5 1.5 0 1 0 .01 0",
    }
}

pub fn icon(path: &'static str) -> AnyView {
    view! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=path /></svg> }.into_any()
}

/// The round sign of a kind of change, as the plan draws it.
pub fn badge(mark: Mark) -> AnyView {
    view! { <span class=format!("badge {}", mark.name())>{icon(glyph(mark))}</span> }.into_any()
}
