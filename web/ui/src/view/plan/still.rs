//! Two plans side by side, as a figure in a book: they neither move nor answer the pointer.

use std::sync::Arc;

use leptos::prelude::*;
use planlab_protocol::Step;

use super::motion::Motion;
use super::{legend, shapes};
use crate::diff::PlanDiff;
use crate::scene::{Curve, Input, Rect, Room, Scene, SceneNode};

/// Room for the signs that stand on the corners of operators.
const MARGIN: f64 = 10.0;

pub fn still_pair(before: &Step, after: &Step) -> AnyView {
    let (old, new) = (&before.plan, &after.plan);
    let first = Scene::new(old, &PlanDiff::foretold(old, new, after.matched), Room::NARROW);
    let second = Scene::new(new, &PlanDiff::new(old, new, after.matched), Room::NARROW);
    view! {
        <div class="stills" data-testid="rule-picture">
            {figure("Before", first, &before.text)}
            {figure("After", second, &after.text)}
            {legend()}
        </div>
    }
    .into_any()
}

fn figure(caption: &'static str, scene: Scene, text: &str) -> AnyView {
    let scene = Arc::new(scene);
    let motion = Motion::still(scene.clone());
    let Rect { x, y, width, height } = scene.bounds();
    let (width, height) = (width + 2.0 * MARGIN, height + 2.0 * MARGIN);
    let edge = |node: &SceneNode| {
        let path = Curve::between(scene.node(node.parent?)?.rect, node.rect).path();
        Some(view! { <g class="edge"><path class:repeated=node.input == Input::Repeated d=path /></g> })
    };
    view! {
        <figure>
            <figcaption>{caption}</figcaption>
            <svg
                role="img"
                aria-label=text.to_owned()
                width=width
                viewBox=format!("{} {} {width} {height}", x - MARGIN, y - MARGIN)
            >
                {scene.nodes.iter().filter_map(edge).collect_view()}
                {scene.nodes.iter().map(|node| shapes::still_operator(node, motion)).collect_view()}
            </svg>
        </figure>
    }
    .into_any()
}
