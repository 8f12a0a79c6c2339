//! How the chosen pipeline ran: its routines, what the session's mode does with it, and the code cache.

use leptos::prelude::*;
use planlab_protocol::{CodeCache, CodeRun, PipelineRun, Routine};

use super::with_pipeline;
use crate::code::{Standing, time, under_mode};
use crate::format::{bytes, count, counted, sentence, shortened};
use crate::state::{App, Job, MODE_OPTION};
use crate::view::icons::{self, icon};
use crate::view::search::{frame, heading, remark};
use crate::view::widgets::figure;

const MOST_PARAMETERS: usize = 12;
const LONGEST_VALUE: usize = 60;

pub fn card() -> AnyView {
    let app = App::get();
    let body =
        move || with_pipeline(app, |run, pipeline| account(app, run, pipeline)).unwrap_or_else(introduction);
    let has_run = Memo::new(move |_| app.code.run.read().is_some());
    let again = move || {
        let record = move |_| app.start_job(Job::Record);
        has_run.get().then(|| view! { <button class="button wide" on:click=record>{icon(icons::PLAY)}"Record again"</button> })
    };
    frame(body.into_any(), again.into_any())
}

fn introduction() -> AnyView {
    view! {
        <p class="eyebrow">"Code"</p>
        <h2>"From a plan to a loop"</h2>
        <p>"A pipeline is a run of operators that a row passes through without being held. Each can become one WebAssembly function."</p>
    }
    .into_any()
}

fn account(app: App, run: &CodeRun, pipeline: &PipelineRun) -> AnyView {
    let (standing, read) = (Standing::of(pipeline), counted(pipeline.source_rows, "row"));
    let summary = match standing {
        Standing::Interpreted => format!("Interpreted. Its source read {read}."),
        _ if pipeline.compiled_rows == 0 => {
            format!("Its source read {read}. Generated code took over further on.")
        }
        _ => format!(
            "Its source read {read}, and {} went through generated code.",
            count(pipeline.compiled_rows)
        ),
    };
    let mut parts = vec![remark("reason", summary)];
    parts.extend(pipeline.remarks.iter().map(|text| remark("quiet", sentence(text))));
    parts.extend(own_mode(app, pipeline));
    parts.extend(pipeline.routines.iter().map(|own| routine(own, own.title != pipeline.title)));
    parts.push(cache(run.cache));
    view! {
        <p class="eyebrow">{format!("Pipeline {} · {}", app.code.pipeline.get() + 1, standing.words())}</p>
        <h2 class="pipeline-title">{pipeline.title.clone()}</h2>
        {parts}
    }
    .into_any()
}

fn own_mode(app: App, pipeline: &PipelineRun) -> Option<AnyView> {
    let mode = app.exec_mode();
    let (standing, remarks) = under_mode(pipeline, mode, app.code.automatic_run.get().as_deref())?;
    let remarks: String = remarks.iter().map(|text| format!(" {}", sentence(text))).collect();
    Some(
        view! {
            <p class="quiet" data-testid="own-mode">
                "This tab compiles all that it can, to show the code. With your "<code>{format!("{MODE_OPTION} = {}", mode.name())}</code>", it is "<strong>{standing.words()}</strong>"."{remarks}
            </p>
        }
        .into_any(),
    )
}

fn routine(routine: &Routine, is_named: bool) -> AnyView {
    let mut figures = vec![
        figure("Code cache", if routine.is_cache_hit { "hit" } else { "miss" }.to_owned()),
        figure("Generate", time(routine.generate_ms)),
        figure(
            "Compile",
            if routine.is_cache_hit { "not needed".to_owned() } else { time(routine.compile_ms) },
        ),
        figure("Run", time(routine.run_ms)),
        figure("Calls", count(routine.calls.into())),
    ];
    figures.extend(
        (routine.declined_calls > 0).then(|| figure("Handed back", count(routine.declined_calls.into()))),
    );
    figures.push(figure("Size", bytes(routine.wasm_bytes.into())));
    let parameter = |(name, value): &(String, String)| {
        view! { <li><code>{format!("{name} = {}", shortened(value, LONGEST_VALUE))}</code></li> }
    };
    let unlisted = routine.parameters.len().saturating_sub(MOST_PARAMETERS);
    let parameters = (!routine.parameters.is_empty()).then(|| {
        view! {
            <ul class="parameters" aria-label="Parameters">
                {routine.parameters.iter().take(MOST_PARAMETERS).map(parameter).collect_view()}
                {(unlisted > 0).then(|| view! { <li class="quiet">{format!("and {unlisted} more")}</li> })}
            </ul>
        }
    });
    view! {
        {heading(if is_named { format!("Routine: {}", routine.title) } else { "Its routine".to_owned() })}
        <dl class="figures tight" data-testid="routine">{figures}</dl>
        {parameters}
    }
    .into_any()
}

fn cache(CodeCache { entries, capacity, hits, misses, evictions }: CodeCache) -> AnyView {
    let figures = [
        figure("Modules", format!("{} of {}", count(entries.into()), count(capacity.into()))),
        figure("Hits", count(hits)),
        figure("Misses", count(misses)),
        figure("Evicted", count(evictions)),
    ];
    view! { <h3>"The code cache"</h3><dl class="figures tight" data-testid="code-cache">{figures}</dl> }
        .into_any()
}
