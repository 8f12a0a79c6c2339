//! The plan map: which constants it varies, the points planned so far, and the place that is looked at.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_protocol::{Answer, AxisRange, Constant, FailureKind, MapAxis, Question, TextEdit, Trace};

use super::{App, Asked};
use crate::engine::Lane;
use crate::map::Sweep;

#[derive(Clone, Copy, Default)]
pub struct PlanMap {
    pub constants: Asked,
    /// One for each axis. They outlast a change of the constants' values or of the options.
    pub ranges: RwSignal<Vec<AxisRange>>,
    /// Of the constants that the ranges were chosen among.
    subjects: StoredValue<Vec<String>>,
    pub axes: Asked,
    pub sweep: RwSignal<Option<Sweep>>,
    /// The trace that the sweep belongs to.
    swept: StoredValue<Option<Arc<Trace>>>,
    /// Counts the times that planning was begun or stopped.
    round: StoredValue<u32>,
    pub is_planning: RwSignal<bool>,
    /// Why a point could not be planned.
    pub failure: RwSignal<Option<String>>,
    /// The cell that was clicked, and the one under the pointer. Without either, the query's own values are shown.
    pub chosen: RwSignal<Option<usize>>,
    pub hovered: RwSignal<Option<usize>>,
    /// The plans for the query's own values, and for those that are looked at.
    pub own: Asked,
    pub probe: Asked,
}

impl PlanMap {
    pub fn constants(self) -> Option<Vec<Constant>> {
        if let Answer::Constants(constants) = &*self.constants.answer()? {
            Some(constants.clone())
        } else {
            None
        }
    }

    pub fn looked_at(self) -> Option<usize> {
        self.hovered.get().or(self.chosen.get())
    }

    pub fn with_sweep<T>(self, read: impl FnOnce(&Sweep) -> T) -> Option<T> {
        self.sweep.read().as_ref().map(read)
    }

    /// Moves the chosen cell, which starts from the query's own values.
    pub fn move_by(self, distance: [f64; 2]) {
        let from = self.chosen.get_untracked();
        let moved = |sweep: &Sweep| {
            let place = from.map(|cell| sweep.place(cell).map(|index| index as f64));
            let place = place.or(sweep.own_place()).unwrap_or_default();
            sweep.cell_at([0, 1].map(|axis| place[axis] + distance[axis]))
        };
        self.hovered.set(None);
        self.chosen.set(untrack(|| self.with_sweep(moved)));
    }

    /// A range comparison is the likeliest to change the plan.
    fn choose_among(self, constants: &[Constant]) {
        let subjects: Vec<_> = constants.iter().map(|constant| constant.subject.clone()).collect();
        if *self.subjects.read_value() != subjects {
            self.subjects.set_value(subjects);
            let is_bound = |constant: &&Constant| {
                matches!(constant.subject.rsplit(' ').next(), Some("<" | "<=" | ">" | ">="))
            };
            let first = constants.iter().find(is_bound).or(constants.first());
            self.ranges.set(first.map(|constant| constant.suggested.clone()).into_iter().collect());
        }
    }
}

impl App {
    /// Keeps the map up to date until the calling view closes.
    pub fn follow_plan_map(self) {
        let map = self.plan_map;
        self.keep_asking(map.constants, Box::new(|| Some(Question::Constants)));
        self.keep_asking(map.own, Box::new(|| Some(Question::PlanAt(Vec::new()))));
        let axes = move || {
            Some(map.ranges.get()).filter(|ranges| !ranges.is_empty() && map.constants.answer().is_some())
        };
        self.keep_asking(map.axes, Box::new(move || axes().map(Question::Axes)));
        let edits = move || map.looked_at().and_then(|cell| map.with_sweep(|sweep| sweep.edits(cell)));
        self.keep_asking(map.probe, Box::new(move || edits().map(Question::PlanAt)));
        Effect::new(move || map.constants().iter().for_each(|constants| map.choose_among(constants)));
        Effect::new(move || match map.axes.answer().as_deref() {
            Some(Answer::Axes(axes)) => untrack(|| self.sweep(axes)),
            _ => self.stop_planning_points(),
        });
        on_cleanup(move || {
            map.hovered.try_set(None);
            self.stop_planning_points();
        });
    }

    /// Goes on with the sweep that is there, if it is the same.
    fn sweep(self, axes: &[MapAxis]) {
        let (map, trace) = (self.plan_map, self.shown.get().map(|shown| shown.trace.clone()));
        let has_same_axes = map.with_sweep(|sweep| sweep.axes == axes) == Some(true);
        if !has_same_axes {
            map.chosen.set(None);
            map.hovered.set(None);
        }
        if !has_same_axes || map.swept.get_value() != trace {
            map.swept.set_value(trace);
            map.sweep.set(Some(Sweep::new(axes.to_vec())));
        }
        self.plan_points();
    }

    pub fn plan_points(self) {
        self.stop_planning_points();
        let (map, round) = (self.plan_map, self.plan_map.round.get_value());
        map.is_planning.set(true);
        map.failure.set(None);
        let next = move || {
            map.sweep.read_untracked().as_ref().filter(|sweep| !sweep.is_complete()).map(Sweep::next_batch)
        };
        spawn_local(async move {
            let trace = self.trace_id().await.ok();
            while let Some((trace, (points, rivals))) =
                trace.zip(next()).filter(|_| map.round.get_value() == round)
            {
                match self.engine.plan_points(trace, points, rivals).await {
                    _ if map.round.get_value() != round => {}
                    Ok(batch) => map.sweep.write().iter_mut().for_each(|sweep| sweep.fill(batch.clone())),
                    Err(failure) => {
                        let is_news =
                            failure.kind != FailureKind::Canceled && self.live_trace_id() == Some(trace);
                        map.failure.set(is_news.then_some(failure.message));
                        break;
                    }
                }
            }
            if map.round.get_value() == round {
                map.is_planning.set(false);
            }
        });
    }

    pub fn stop_planning_points(self) {
        *self.plan_map.round.write_value() += 1;
        self.plan_map.is_planning.set(false);
        self.engine.abandon(&[Lane::Map]);
    }

    /// Writes the chosen values into the editor and runs the query, but not the statements before it.
    pub fn use_chosen_values(self) {
        let map = self.plan_map;
        let edits = untrack(|| map.with_sweep(|sweep| Some(sweep.edits(map.chosen.get()?)))).flatten();
        let (Some(edits), Some(script)) = (edits, self.traced_script()) else { return };
        let editor = self.editor.widget();
        let is_unchanged = editor.revision().text() == script.text();
        let replace =
            |TextEdit { range, text }: &TextEdit| editor.replace(&script, range.from, range.to, text);
        if is_unchanged && edits.iter().all(replace) {
            self.run_last_query();
        } else {
            self.notices.warn("The editor no longer holds the query of this map. Run it first.".to_owned());
        }
    }
}
