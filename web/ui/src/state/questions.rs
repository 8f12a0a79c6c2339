//! Questions about the trace, which are asked while a view needs their answers.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_protocol::{Answer, FailureKind, Question};

use super::App;

/// The latest answer to a question, which stays until the next is here.
#[derive(Clone, Copy, Default)]
pub struct Asked(RwSignal<Option<Result<Arc<Answer>, String>>>);

impl Asked {
    pub fn answer(self) -> Option<Arc<Answer>> {
        self.0.get()?.ok()
    }

    /// Why there is no answer.
    pub fn refusal(self) -> Option<String> {
        self.0.get()?.err()
    }
}

impl App {
    pub fn answer_to(self, question: Question) -> Asked {
        let asked = Asked::default();
        self.keep_asking(asked, Box::new(move || Some(question.clone())));
        asked
    }

    /// Asks again whenever the question or the trace changes, until the calling view closes. One question is under
    /// way at a time, so those that a quick pointer has overtaken are never sent.
    pub fn keep_asking(
        self,
        Asked(latest): Asked,
        question: Box<dyn Fn() -> Option<Question> + Send + Sync>,
    ) {
        let (trace, question) = (self.watch_trace(), Memo::new(move |_| question()));
        let (waiting, is_busy) = (StoredValue::new(None), StoredValue::new(false));
        let work = move || async move {
            while let Some(asked) = waiting.try_update_value(Option::take).flatten() {
                let Ok(id) = self.trace_id().await else { continue };
                let answer = self.engine.ask(id, asked).await;
                let is_wanted =
                    question.try_get_untracked().flatten().is_some() && self.live_trace_id() == Some(id);
                match answer {
                    Ok(answer) if is_wanted => latest.set(Some(Ok(Arc::new(answer)))),
                    Err(failure) if is_wanted && failure.kind != FailureKind::Canceled => {
                        latest.set(Some(Err(failure.message)))
                    }
                    _ => {}
                }
            }
            is_busy.try_set_value(false);
        };
        Effect::new(move || {
            // A memo that was never read has no sources yet, so tracking it would not do.
            trace.with(|_| ());
            waiting.set_value(question.get());
            if question.read().is_none() {
                latest.set(None);
            } else if !std::mem::replace(&mut *is_busy.write_value(), true) {
                spawn_local(work());
            }
        });
        on_cleanup(move || _ = latest.try_set(None));
    }
}
