//! Saving a plan as a picture, or the whole trace as a page.

use js_sys::JsString;
use leptos::prelude::*;
use planlab_protocol::{Failure, NodeRows, PlanNode, Progress, Trace};
use wasm_bindgen::JsValue;

use super::App;
use super::steps::diff_of;
use crate::diff::PlanDiff;
use crate::engine::Lane;
use crate::figure::{Extras, Figure, Handout, Sheet};
use crate::format::{count, estimate, sentence};
use crate::scene::Room;
use crate::store::outcome;
use crate::view::Subject;

#[derive(Clone, Copy, PartialEq)]
pub enum PictureFormat {
    Svg,
    Png,
    Tikz,
}

impl App {
    /// Saves the forced plan if one is open, and else the step.
    pub async fn save_picture(self, format: PictureFormat) {
        let Some((figure, stem)) = untrack(|| self.forced_figure().or_else(|| self.step_figure())) else {
            return;
        };
        let host = self.host.read_value().clone();
        let saved = match format {
            PictureFormat::Tikz => {
                host.save_text(&format!("{stem}.tex"), &figure.tikz());
                Ok(())
            }
            PictureFormat::Svg => {
                host.save_text(&format!("{stem}.svg"), &figure.svg(&self.fonts().await));
                Ok(())
            }
            PictureFormat::Png => {
                let svg = figure.svg(&self.fonts().await);
                outcome::<JsValue>(host.save_png(&format!("{stem}.png"), &svg)).await.map(drop)
            }
        };
        saved.unwrap_or_else(|why| {
            self.notices.warn(format!("The picture could not be made: {why}. Save it as SVG."))
        });
    }

    /// Without them, a file falls back on the reader's fonts.
    async fn fonts(self) -> String {
        let faces = self.host.read_value().font_faces(self.look.algebra.get_untracked());
        outcome::<JsString>(faces).await.map(String::from).unwrap_or_default()
    }

    fn figure(self, plan: &PlanNode, diff: &PlanDiff, extras: Extras) -> Figure {
        let tables: Vec<String> =
            self.engine.workspace.read().tables.iter().map(|table| table.name.clone()).collect();
        let scene = Subject { plan, diff, footers: &[], trunk: Room::WIDE, selected: None }.scene(self);
        Figure::new(&scene, &Extras { tables: &tables, ..extras })
    }

    fn step_figure(self) -> Option<(Figure, String)> {
        let shown = self.shown.get()?;
        let title = format!("Step {}: {}", shown.index, self.step_title(shown.summary().rule.as_deref()));
        let counts = self.real_rows(shown.index).unwrap_or_default();
        Some((
            self.figure(&shown.step.plan, &shown.diff, titled(&title, &counts)),
            format!("step-{}", shown.index),
        ))
    }

    fn forced_figure(self) -> Option<(Figure, String)> {
        let open = self.breaking.open.get()?;
        let cause = open
            .rule()
            .map_or("a mistaken query".to_owned(), |rule| format!("“{}” was forced", self.rule_title(rule)));
        let title = format!("{} plan: {cause}", open.verdict());
        let extras = Extras { is_unsound: open.is_unsound(), ..titled(&title, &open.broken.nodes[1]) };
        let [_, diff] = open.diffs();
        Some((
            self.figure(&open.steps[1].plan, &diff, extras),
            format!("{}-plan", open.verdict().to_lowercase()),
        ))
    }

    /// With `steps`, the file shows one step at a time, and else all of them, for printing.
    pub fn save_trace(self, steps: bool) {
        let (Some(script), Some(shown)) = (self.traced_script(), self.shown.get_untracked()) else { return };
        let settings = self.engine.workspace.get_untracked().settings;
        let settings =
            settings.iter().map(|own| format!("SET {} = '{}';", own.name, own.value.replace('\'', "''")));
        let mut handout = Handout::new(script.text(), settings.collect());
        self.begin(script, async move {
            for index in 0..=shown.last() {
                let fraction = Some(f64::from(index) / f64::from(shown.last() + 1));
                self.engine.progress.set(Some(Progress {
                    activity: "Drawing the steps".to_owned(),
                    rows_handled: 0,
                    fraction,
                }));
                handout.add(&self.sheet(&shown.trace, index).await?);
            }
            let name = if steps { "trace.html" } else { "handout.html" };
            let html = handout.html(&self.fonts().await, steps);
            self.host.read_value().save_text(name, &html);
            Ok(())
        });
    }

    async fn sheet(self, trace: &Trace, index: u32) -> Result<Sheet, Failure> {
        // A call that can be canceled, and lets the page breathe, even for a step that is at hand.
        let step = self.engine.step(Lane::Query, self.trace_id().await?, index).await?;
        let before = self.step_of_trace(index.saturating_sub(1)).await?;
        let summary = &trace.steps[index as usize];
        let diff = diff_of(trace, index, Some(&before), &step);
        Ok(untrack(|| {
            let heading = format!("Step {index}: {}", self.step_title(summary.rule.as_deref()));
            let counts = self.real_rows(index).unwrap_or_default();
            let plan =
                self.figure(&step.plan, &diff, Extras { shows_title: false, ..titled(&heading, &counts) });
            let mut figures = vec![("Rows handled, estimated", estimate(step.estimated_work))];
            figures.extend(self.rows_handled(index).map(|rows| ("Really handled", count(rows))));
            let phase = if index == 0 { String::new() } else { summary.phase.clone() };
            Sheet { heading, phase, reason: sentence(&summary.reason), figures, plan }
        }))
    }
}

fn titled<'a>(title: &'a str, counts: &'a [NodeRows]) -> Extras<'a> {
    Extras { title, shows_title: true, is_unsound: false, counts, tables: &[] }
}
