//! The work of each step as bars: the rows that all operators produce, as estimated and as counted.

use leptos::ev::{KeyboardEvent, MouseEvent};
use leptos::prelude::*;
use web_sys::Element;

use crate::chart::WorkScale;
use crate::format::{count, estimate};
use crate::state::Workload;

/// Among more bars than this, the tint behind the current one is too thin to be seen.
const MOST_WIDE_BARS: usize = 40;

#[derive(Clone, Default, PartialEq)]
pub struct Work {
    pub estimated: Vec<f64>,
    /// For the steps that have run.
    pub real: Vec<Option<f64>>,
}

impl Work {
    pub fn of(workload: Workload, handled: impl Fn(u32) -> Option<u64>) -> Work {
        let estimated = workload.estimates.get().map(|all| all.to_vec()).unwrap_or_default();
        Work {
            real: (0..estimated.len() as u32).map(|step| Some(handled(step)? as f64)).collect(),
            estimated,
        }
    }

    pub fn values(&self) -> impl Iterator<Item = f64> {
        self.estimated.iter().chain(self.real.iter().flatten()).copied()
    }

    fn words(&self, step: u32) -> String {
        let estimated =
            self.estimated.get(step as usize).map(|rows| format!(": about {} rows handled", estimate(*rows)));
        let real = self
            .real
            .get(step as usize)
            .copied()
            .flatten()
            .map(|rows| format!(", really {}", count(rows as u64)));
        format!("Step {step}{}{}", estimated.unwrap_or_default(), real.unwrap_or_default())
    }
}

/// It is a slider too: a click or an arrow key chooses a step.
pub fn work_chart(
    name: String,
    work: Memo<Work>,
    scale: Memo<WorkScale>,
    current: Signal<u32>,
    choose: Callback<u32>,
) -> AnyView {
    let steps = move || work.read().estimated.len().max(1);
    let step_at = move |event: &MouseEvent| {
        let frame = event_target::<Element>(event).get_bounding_client_rect();
        let share = ((f64::from(event.client_x()) - frame.x()) / frame.width()).clamp(0.0, 0.9999);
        (share * untrack(steps) as f64) as u32
    };
    let key = move |event: KeyboardEvent| {
        choose.run(match event.key().as_str() {
            "ArrowLeft" | "ArrowDown" => current.get_untracked().saturating_sub(1),
            "ArrowRight" | "ArrowUp" => current.get_untracked() + 1,
            "Home" => 0,
            "End" => u32::MAX,
            _ => return,
        });
        event.prevent_default();
    };
    let pointed = RwSignal::new(0);
    let top = move || {
        let scale = scale.get();
        (scale.top > 0.0).then(|| {
            format!("{}{}", estimate(scale.top), if scale.is_logarithmic { ", log scale" } else { "" })
        })
    };
    view! {
        <div
            class="work-chart"
            data-testid="work-chart"
            role="slider"
            tabindex="0"
            aria-label=name
            aria-valuemin="0"
            aria-valuemax=move || steps() - 1
            aria-valuenow=current
            aria-valuetext=move || work.read().words(current.get())
            title=move || work.read().words(pointed.get())
            on:keydown=key
        >
            <span class="axis" aria-hidden="true"><span>"Rows handled"</span><span>{top}</span></span>
            <svg
                viewBox=move || format!("0 0 {} 100", steps())
                preserveAspectRatio="none"
                aria-hidden="true"
                on:click=move |event| choose.run(step_at(&event))
                on:mousemove=move |event| pointed.set(step_at(&event))
            >
                <rect class="current" x=current width="1" height="100" />
                <path class="estimated" d=move || scale.get().bars(work.read().estimated.iter().copied().map(Some), 0.86) />
                <path class="real" d=move || scale.get().bars(work.read().real.iter().copied(), 0.44) />
                <path class="marker" d=move || (steps() > MOST_WIDE_BARS).then(|| format!("M{}.5 0v100", current.get())) />
            </svg>
        </div>
    }
    .into_any()
}
