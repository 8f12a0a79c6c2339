//! What stands in for a view until its run has been made.

use leptos::prelude::*;

use crate::engine::Activity;
use crate::format::sentence;
use crate::state::{App, Job, Stage};
use crate::view::widgets::button;

/// `content` is made when the job first has something to show, and stays while it is done again.
pub fn once_there(job: Job, content: impl Fn() -> AnyView + Send + Sync + 'static) -> AnyView {
    let (code, content): (_, Box<dyn Fn() -> AnyView + Send + Sync>) = (App::get().code, Box::new(content));
    let is_there = Memo::new(move |_| {
        let has_found = match job {
            Job::Record => code.run.read().is_some(),
            Job::Iterate => code.iteration.read().is_some(),
            Job::Race => code.race.read().is_some(),
        };
        has_found && !matches!(code.stage(job), Stage::Failed(_))
    });
    (move || if is_there.get() { untrack(&content) } else { offer(job) }).into_any()
}

fn offer(job: Job) -> AnyView {
    let app = App::get();
    let (why, action) = match job {
        Job::Record => ("To show its code, the query has to run again.", "Run and record"),
        Job::Iterate => ("To show its iterators, parts of the query have to run again.", "Run as iterators"),
        Job::Race => ("The query runs several times, interpreted and compiled in turns.", "Start the race"),
    };
    let content = move || {
        let is_idle = app.engine.activity.get() == Activity::Idle;
        let text = match app.code.stage(job) {
            Stage::NotAsked if is_idle => why.to_owned(),
            Stage::Failed(why) if is_idle => format!("The run failed: {}", sentence(&why)),
            _ => return view! { <p class="quiet">"Running…"</p> }.into_any(),
        };
        let start = move || {
            app.start_job(job);
            crate::browser::focus(crate::view::PLAN_PANE);
        };
        view! { <p class="quiet">{text}</p>{button("button primary", action, start)} }.into_any()
    };
    view! { <div class="empty" data-testid="code-offer">{content}</div> }.into_any()
}
