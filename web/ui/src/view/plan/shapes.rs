//! The SVG of operators and travelling conditions.

use leptos::ev::{FocusEvent, KeyboardEvent, MouseEvent};
use leptos::prelude::*;
use planlab_protocol::Aim;
use web_sys::Element;

use super::RealRows;
use super::motion::Motion;
use super::viewport::Viewport;
use crate::browser::happened_in;
use crate::code::tone;
use crate::diff::{Edit, Mark, Span};
use crate::format::gist;
use crate::scene::{
    Accent, BASELINE, FOOTER_HEIGHT, Footer, LabelLine, PADDING, Point, ROW_HEIGHT, SceneNode, Size, Target,
    Traveller, scan_note,
};
use crate::state::{App, Selection};
use crate::view::icons::glyph;
use crate::view::widgets::chip_style;

const SPOKEN_LINES: usize = 3;
const SPOKEN_CHARACTERS: usize = 120;

#[derive(Clone, Copy)]
pub struct Drawing {
    pub motion: Motion,
    pub viewport: Viewport,
    pub selection: Selection,
    pub real_rows: RealRows,
    pub accents: Option<Memo<Vec<Accent>>>,
}

/// None if the plan has no accents at all.
pub fn accent(accents: Option<Memo<Vec<Accent>>>, id: u32) -> Option<Accent> {
    Some(accents?.read().iter().find(|accent| accent.node == id).cloned().unwrap_or_default())
}

/// An operator as it will be, or as it last was if it is leaving.
pub fn watch(motion: Motion, id: u32) -> Memo<Option<SceneNode>> {
    Memo::new(move |_| {
        let morph = motion.morph.get();
        let leaving =
            || morph.from.node(id).map(|node| SceneNode { mark: Some(Mark::Removed), ..node.clone() });
        morph.to.node(id).cloned().or_else(leaving)
    })
}

pub fn translate(x: f64, y: f64) -> String {
    format!("translate({x:.1} {y:.1})")
}

fn mark_class(base: &str, mark: Option<Mark>) -> String {
    mark.map_or_else(|| base.to_owned(), |mark| format!("{base} {}", mark.name()))
}

fn operator_class(node: &SceneNode) -> String {
    let fragment = node.fragment.map(|place| format!(" fragment {}", tone(place.major as usize)));
    mark_class("operator", node.mark) + &fragment.unwrap_or_default()
}

pub fn operator(
    Drawing { motion, viewport, selection, real_rows: counts, accents }: Drawing,
    id: u32,
) -> AnyView {
    let app = App::get();
    let node = watch(motion, id);
    let pose = Memo::new(move |_| motion.pose(id));
    let target = move || Some(Target { node: id, condition: None, range: node.get_untracked()?.range });
    let reading = move || {
        let scan = counts.get()?.iter().find(|rows| rows.node == id)?.scan?;
        let Size { width: room, height } =
            node.read().as_ref().filter(|node| node.footer.is_none())?.label.size;
        let (text, width) = scan_note(&scan, room)?;
        Some(view! {
            <g class="scan-note" transform=translate(room / 2.0, height)>
                <rect x=-width / 2.0 y="-3.5" width=width height="12" rx="6" />
                <text y="6">{text}</text>
            </g>
        })
    };
    let is_fold = move || node.read().as_ref().is_some_and(|node| node.is_fold);
    let select = move |condition: Option<u32>| {
        if untrack(is_fold) {
            return app.look.unfolded.write().push(id);
        }
        app.panes.right.open.set(true);
        selection.toggle(Aim { node: id, condition });
    };
    // A lone condition is its operator.
    let click = move |event: MouseEvent| {
        let has_several = node
            .get_untracked()
            .is_some_and(|node| node.lines.iter().filter_map(|line| line.condition).count() > 1);
        let line = event_target::<Element>(&event).closest("[data-condition]").ok().flatten();
        select(
            line.filter(|_| has_several).and_then(|line| line.get_attribute("data-condition")?.parse().ok()),
        );
    };
    let class = move || match accent(accents, id) {
        Some(accent) => format!("operator {}", accent.class),
        None => node.read().as_ref().map_or_else(|| "operator".to_owned(), operator_class),
    };
    let name = move || node.read().as_ref().map(spoken);
    let focus = move |event: FocusEvent| {
        if happened_in(&event, ":focus-visible") {
            viewport.reveal(pose.get_untracked().0);
            app.point_in_plan(target());
        }
    };
    let key = move |event: KeyboardEvent| {
        if matches!(event.key().as_str(), "Enter" | " ") && !event.ctrl_key() && !event.meta_key() {
            event.prevent_default();
            select(None);
        }
    };
    view! {
        <g
            class=class
            data-testid="plan-node"
            data-pointed=move || app.pointed.get().is_some_and(|target| target.node == id)
            role="button"
            tabindex="0"
            aria-label=name
            aria-pressed=move || (selection.node.get() == Some(id)).to_string()
            data-fold=is_fold
            data-open=move || selection.open.read().contains(&id)
            transform=move || pose.with(|(rect, _)| translate(rect.x, rect.y))
            opacity=move || pose.get().1
            on:pointerenter=move |_| app.point_in_plan(target())
            on:pointerleave=move |_| app.point_in_plan(None)
            on:focus=focus
            on:blur=move |_| app.point_in_plan(None)
            on:click=click
            on:keydown=key
        >
            <rect class="box" rx="5" width=move || pose.get().0.width height=move || pose.get().0.height />
            {move || node.get().map(|node| contents(&node, motion, selection))}
            {reading}
        </g>
    }
    .into_any()
}

pub fn still_operator(node: &SceneNode, motion: Motion) -> AnyView {
    let rect = node.rect;
    view! {
        <g class=operator_class(node) transform=translate(rect.x, rect.y)>
            <rect class="box" rx="5" width=rect.width height=rect.height />
            {contents(node, motion, Selection::default())}
        </g>
    }
    .into_any()
}

/// The same whether it is drawn in words or in symbols.
fn spoken(node: &SceneNode) -> String {
    let lines = node.lines.iter().take(SPOKEN_LINES).map(|line| gist(&line.text, SPOKEN_CHARACTERS));
    let fragment = node.fragment.map(|place| format!("in fragment {}", place.major));
    let state = if node.is_fold { Some("folded") } else { node.mark.map(Mark::name) };
    [node.title.clone()]
        .into_iter()
        .chain(lines)
        .chain(fragment)
        .chain(state.map(str::to_owned))
        .collect::<Vec<_>>()
        .join(", ")
}

fn contents(node: &SceneNode, motion: Motion, selection: Selection) -> AnyView {
    let (app, label) = (App::get(), &node.label);
    let baseline = PADDING.y + BASELINE;
    let chip = node.table.clone().map(|table| {
        let name = table.clone();
        let class = move || if app.has_edited_statistics(&name) { "chip edited" } else { "chip" };
        let style = move || chip_style(app, &table);
        view! { <rect class=class x=PADDING.x y=PADDING.y + 3.0 width="9" height="9" rx="2" style=style /> }
    });
    let more = (label.hidden > 0).then(|| {
        let right = label.size.width - PADDING.x;
        view! { <text class="more" x=right y=baseline>{format!(" +{}", label.hidden)}</text> }
    });
    let badge = node.mark.map(|mark| {
        let centred = "scale(.62) translate(-8 -8)";
        view! { <g class="sign"><circle r="6.5" /><path d=glyph(mark) transform=centred /></g> }
    });
    view! {
        {chip}
        <text x=label.title_x y=baseline>
            <tspan class="name">{spans(&label.operator)}</tspan>
            {spans(&label.subject)}
            " "
        </text>
        {label.lines.iter().map(|line| detail(node, line, motion, selection)).collect_view()}
        {more}
        {node.footer.as_ref().map(|footer| footer_row(footer, label.size))}
        {badge}
    }
    .into_any()
}

fn footer_row(footer: &Footer, Size { width, height }: Size) -> AnyView {
    let bar = (width - 2.0) * footer.share.clamp(0.0, 1.0);
    view! {
        <g class="footer" transform=translate(0.0, height - FOOTER_HEIGHT)>
            <rect x="1" width=width - 2.0 height=FOOTER_HEIGHT - 1.0 rx="4" />
            <rect class="share" x="1" width=bar height=FOOTER_HEIGHT - 1.0 rx="4" />
            <text x=PADDING.x y="10">{footer.text.clone()}" "</text>
            <text class="remark" x=PADDING.x y="-3">{footer.remark.clone()}</text>
        </g>
    }
    .into_any()
}

fn detail(node: &SceneNode, line: &LabelLine, motion: Motion, selection: Selection) -> AnyView {
    let app = App::get();
    let whole = Target { node: node.id, condition: None, range: node.range };
    let target = Target { condition: line.condition, range: line.range.or(node.range), ..whole };
    let in_the_air =
        move || motion.morph.read().travellers.iter().any(|other| other.line.condition == target.condition);
    view! {
        <g
            class=mark_class(if line.condition.is_some() { "line condition" } else { "line" }, line.mark)
            data-pointed=move || target != whole && app.pointed.get() == Some(target)
            data-condition=line.condition
            data-selected=move || target.condition.is_some() && selection.condition.get() == target.condition
            visibility=move || in_the_air().then_some("hidden")
            transform=translate(line.at.x, line.at.y)
            on:pointerenter=move |_| app.point_in_plan(Some(target))
            on:pointerleave=move |_| app.point_in_plan(Some(whole))
        >
            {rows(line)}
        </g>
    }
    .into_any()
}

fn rows(line: &LabelLine) -> AnyView {
    let Size { width, height } = line.size();
    let row = |(index, row): (usize, &Vec<Span>)| {
        view! { <text y=index as f64 * ROW_HEIGHT + BASELINE>{spans(row)}" "</text> }
    };
    view! {
        <rect x="-3" rx="3" width=width + 6.0 height=height />
        {line.rows.iter().enumerate().map(row).collect_view()}
    }
    .into_any()
}

fn spans(row: &[Span]) -> AnyView {
    let span =
        |span: &Span| view! { <tspan class:changed=span.edit == Edit::Added>{span.text.clone()}</tspan> };
    row.iter().map(span).collect_view().into_any()
}

pub fn travellers(motion: Motion) -> AnyView {
    let traveller = |traveller: &Traveller| {
        let path = traveller.clone();
        let transform = move || {
            let Point { x, y } = path.at(motion.time.get());
            translate(x, y)
        };
        view! { <g class="line condition moved traveller" transform=transform>{rows(&traveller.line)}</g> }
    };
    motion.morph.get().travellers.iter().map(traveller).collect_view().into_any()
}
