//! The reflections of the workspace: how each stands, and what can be done to it.

use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_protocol::{ReflectionInfo, ReflectionState};

use super::Panel;
use crate::format::{age, bytes, counted, duration, sentence};
use crate::view::reflections::{WHAT_THEY_ARE, standing};
use crate::view::widgets::{button, switch};

pub fn list(panel: Panel) -> AnyView {
    let (app, all) = (panel.app, RwSignal::new(Vec::<ReflectionInfo>::new()));
    Effect::new(move || {
        app.engine.workspace.track();
        panel.is_busy.track();
        spawn_local(async move {
            if let Ok(listed) = app.engine.reflections().await {
                all.try_set(listed);
            }
        });
    });
    // An entry outlives its figures, so that its switch keeps the focus.
    let names =
        move || all.read().iter().map(|own| (own.anchor.clone(), own.name.clone())).collect::<Vec<_>>();
    let entry = move |(anchor, name): (String, String)| {
        let own = (anchor.clone(), name.clone());
        let find = move |_: Option<&_>| {
            all.read().iter().find(|it| (&it.anchor, &it.name) == (&own.0, &own.1)).cloned()
        };
        entry(panel, anchor, name, Memo::new(find))
    };
    view! {
        <h3>"In this workspace"</h3>
        <p class="quiet" hidden=move || !app.engine.workspace.read().reflections.is_empty()>"None yet. "{WHAT_THEY_ARE}</p>
        <ul class="reflection-list"><For each=names key=Clone::clone children=entry /></ul>
    }
    .into_any()
}

fn entry(panel: Panel, anchor: String, name: String, info: Memo<Option<ReflectionInfo>>) -> AnyView {
    let words = StoredValue::new((panel.alter(&anchor), panel.app.sql_name(&name)));
    let act = move |verb: &str| {
        panel.run(words.with_value(|(alter, name)| format!("{alter} {verb} REFLECTION {name}")))
    };
    let is_on = Signal::derive(move || info.get().is_some_and(|own| own.state != ReflectionState::Disabled));
    let turn = Callback::new(move |on| act(if on { "ENABLE" } else { "DISABLE" }));
    view! {
        <li data-testid="reflection">
            <div class="reflection-head">
                {switch(format!("Use {name}"), is_on, turn)}
                <strong>{name}</strong>
                {move || info.get().map(|own| standing(own.state.word()))}
                <span class="quiet grow">{format!("on {anchor}")}</span>
                {button("link", "Refresh", move || act("REFRESH"))}
                {button("link", "Drop", move || act("DROP"))}
            </div>
            {move || info.get().map(particulars)}
        </li>
    }
    .into_any()
}

fn particulars(info: ReflectionInfo) -> AnyView {
    let figures = info.age_ms.map(|since| {
        let (rows, size, hits) = (counted(info.rows, "row"), bytes(info.bytes), counted(info.hits, "hit"));
        let built = format!("Built {} in {}", age(since), duration(info.build_ms));
        view! { <p class="quiet">{format!("{rows}, {size}, {hits}. {built} ({}).", info.refresh)}</p> }
    });
    let is_troubled = !matches!(info.state, ReflectionState::Active | ReflectionState::Disabled);
    view! {
        <p class="statement">{info.definition}</p>
        {figures}
        {is_troubled.then(|| view! { <p class="caution">{format!("Not used: {}", sentence(&info.reason))}</p> })}
    }
    .into_any()
}
