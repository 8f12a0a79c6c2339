//! One plan in SVG, with its zoom buttons and, when it does not fit, a map of the whole.

use leptos::prelude::*;

use super::minimap::minimap;
use super::motion::Motion;
use super::picture::Picture;
use super::shapes::{self, Drawing};
use super::viewport::Viewport;
use super::{RealRows, edges};
use crate::scene::{Accent, Camera, Fit};
use crate::state::{App, Selection};
use crate::view::icons;
use crate::view::widgets::icon_button;

const ZOOM_STEP: f64 = 1.25;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Animates from step to step.
    Main,
    /// Changes at once.
    Still,
    /// Changes at once, and has accents.
    Accented(Memo<Vec<Accent>>),
}

pub fn canvas(picture: Memo<Picture>, role: Role, selection: Selection, real_rows: RealRows) -> AnyView {
    let app = App::get();
    let viewport = Viewport::new();
    let motion = Motion::still(picture.read_untracked().scene.clone());
    follow(picture, role, viewport, motion);
    let overflows = Memo::new(move |_| {
        let scene = &picture.read().scene;
        scene.nodes.iter().any(|node| node.is_fold)
            || !viewport.camera.get().shows(scene.bounds(), viewport.size.get())
    });
    Effect::new(move || {
        let (bounds, size) = (picture.read().scene.bounds(), viewport.size.get());
        app.panes.plan_overflows.set_value(!Camera::readable(bounds, size).shows(bounds, size));
    });

    let accents = if let Role::Accented(accents) = role { Some(accents) } else { None };
    let drawing = Drawing { motion, viewport, selection, real_rows, accents };
    let ids = move |with_leaving: bool| {
        let morph = motion.morph.get();
        let leaving = morph.leaving().filter(|_| with_leaving);
        morph.to.nodes.iter().chain(leaving).map(|node| node.id).collect::<Vec<_>>()
    };
    Effect::new(move || {
        let rect = selection.node.get().and_then(|id| Some(picture.read_untracked().scene.node(id)?.rect));
        rect.into_iter().for_each(|rect| viewport.reveal(rect));
    });
    let edge = move |id| edges::edge(drawing, id);
    let operator = move |id| shapes::operator(drawing, id);
    let fit = move || viewport.fit_or_overview(&picture.get_untracked());
    let transform = move || {
        let Camera { x, y, scale } = viewport.camera.get();
        format!("transform: translate({x}px, {y}px) scale({scale})")
    };
    view! {
        <div class="canvas">
            <div
                node_ref=viewport.node
                class="surface"
                on:wheel=move |event| if !app.journey.is_embedded() || event.ctrl_key() { viewport.wheel(&event) }
                on:pointerdown=move |event| viewport.press(&event)
                on:pointermove=move |event| viewport.slide(&event)
                on:pointerup=move |event| viewport.release(&event)
                on:pointercancel=move |event| viewport.release(&event)
            >
                <svg role="group" aria-label=move || picture.read().name.clone()>
                    <g class="camera" class:gliding=viewport.gliding style=transform>
                        <g><For each=move || ids(false) key=|id| *id children=edge /></g>
                        <g><For each=move || ids(true) key=|id| *id children=operator /></g>
                        <g aria-hidden="true">{move || shapes::travellers(motion)}</g>
                    </g>
                </svg>
            </div>
            {move || overflows.get().then(|| minimap(picture, viewport))}
            <div class="zoom" role="group" aria-label="Zoom">
                {icon_button(icons::MINUS, "Zoom out", move || viewport.zoom(1.0 / ZOOM_STEP))}
                {icon_button(icons::PLUS, "Zoom in", move || viewport.zoom(ZOOM_STEP))}
                {icon_button(icons::FIT, "Fit the plan", fit)}
            </div>
        </div>
    }
    .into_any()
}

/// A new query is fitted, while a new step keeps the zoom.
fn follow(picture: Memo<Picture>, role: Role, viewport: Viewport, motion: Motion) {
    Effect::new(move |last: Option<((u32, bool), Fit)>| {
        let picture = picture.get();
        let same_query = last == Some((picture.series, picture.fit));
        if same_query {
            viewport.follow(&picture)
        } else {
            viewport.fit(&picture)
        }
        motion.show(picture.scene, same_query && role == Role::Main);
        (picture.series, picture.fit)
    });
    Effect::new(move || {
        viewport.size.track();
        viewport.resize(&picture.get_untracked());
    });
}
