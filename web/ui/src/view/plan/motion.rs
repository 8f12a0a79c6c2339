//! The clock that plays a morph.

use std::sync::Arc;

use leptos::prelude::*;

use crate::browser;
use crate::scene::{Morph, Rect, Scene};

const DURATION_MS: f64 = 650.0;

#[derive(Clone, Copy)]
pub struct Motion {
    pub morph: RwSignal<Arc<Morph>>,
    pub time: RwSignal<f64>,
    /// When the morph began, while it plays.
    started: StoredValue<Option<f64>>,
}

impl Motion {
    pub fn still(scene: Arc<Scene>) -> Motion {
        let morph = RwSignal::new(Arc::new(Morph::new(scene.clone(), scene)));
        Motion { morph, time: RwSignal::new(1.0), started: StoredValue::new(None) }
    }

    /// Goes on to another scene. A morph that is still playing is cut short.
    pub fn show(self, scene: Arc<Scene>, animated: bool) {
        let animated = animated && !browser::prefers_reduced_motion();
        let from = if animated { self.morph.read_untracked().to.clone() } else { scene.clone() };
        self.morph.set(Arc::new(Morph::new(from, scene)));
        self.time.set(if animated { 0.0 } else { 1.0 });
        let was_playing = self.started.get_value().is_some();
        self.started.set_value(Some(if animated { browser::now() } else { f64::MIN }));
        if !was_playing {
            request_animation_frame(move || self.advance());
        }
    }

    pub fn pose(self, id: u32) -> (Rect, f64) {
        self.morph.read().pose(id, self.time.get())
    }

    fn advance(self) {
        // The view may have been closed since the last frame.
        let Some(started) = self.started.try_get_value().flatten() else { return };
        let time = ((browser::now() - started) / DURATION_MS).min(1.0);
        self.time.set(time);
        if time < 1.0 {
            request_animation_frame(move || self.advance());
        } else {
            self.started.set_value(None);
            self.morph.update(|morph| *morph = Arc::new(Morph::new(morph.to.clone(), morph.to.clone())));
        }
    }
}
