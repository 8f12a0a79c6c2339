//! The whole of a plan that is folded or does not fit: what is in view, and where the change is.

use leptos::ev::MouseEvent;
use leptos::prelude::*;
use web_sys::Element;

use super::picture::Picture;
use super::viewport::Viewport;
use crate::scene::{Point, Rect};
use crate::state::App;

pub fn minimap(picture: Memo<Picture>, viewport: Viewport) -> AnyView {
    let unfolded = App::get().look.unfolded;
    let view_box = move || {
        let Rect { x, y, width, height } = picture.read().skeleton.bounds();
        format!("{x} {y} {width} {height}")
    };
    let seen = move || {
        let (picture, visible) = (picture.read(), viewport.camera.get().visible(viewport.size.get()));
        let shown = picture.scene.nodes.iter().filter(|node| node.rect.overlaps(visible));
        let ids: Vec<u32> = shown.map(|node| node.id).collect();
        picture.skeleton.path(|bone| ids.contains(&bone.id))
    };
    let go_there = move |event: MouseEvent| {
        let (frame, whole) = (
            event_target::<Element>(&event).get_bounding_client_rect(),
            picture.read_untracked().skeleton.bounds(),
        );
        let at = Point {
            x: whole.x + (f64::from(event.client_x()) - frame.x()) / frame.width() * whole.width,
            y: whole.y + (f64::from(event.client_y()) - frame.y()) / frame.height() * whole.height,
        };
        let Some(id) = picture.read_untracked().skeleton.nearest(at) else { return };
        unfolded.write().push(id);
        picture.read_untracked().scene.node(id).into_iter().for_each(|node| viewport.reveal(node.rect));
    };
    view! {
        <div class="minimap" data-testid="minimap" title="The whole plan. Click to go there.">
            <svg viewBox=view_box preserveAspectRatio="none" aria-hidden="true" on:click=go_there>
                <path d=move || picture.read().skeleton.path(|_| true) />
                <path class="seen" d=seen />
                <path class="changed" d=move || picture.read().skeleton.path(|bone| bone.mark.is_some()) />
            </svg>
        </div>
    }
    .into_any()
}
