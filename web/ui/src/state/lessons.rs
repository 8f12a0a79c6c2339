//! The open lesson: its tables, its pages and their live queries.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_lesson::{Block, Check, Examined, Exercise, Fault, Goal, Lesson, Trial};
use planlab_protocol::{FailureKind, Moment, Request, SourceFile};
use web_sys::File;

use super::lesson_progress::Progress;
use super::query::Landing;
use super::{App, MainTab};
use crate::address::{Address, Place};
use crate::engine::Lane;
use crate::format::{particulars, sentence, title};

pub struct OpenLesson {
    pub name: String,
    pub lesson: Lesson,
    /// The worker that holds the tables which its queries begin with.
    generation: u32,
}

#[derive(Clone, Copy, Default)]
pub struct Lessons {
    pub open: RwSignal<Option<Arc<OpenLesson>>>,
    pub page: RwSignal<usize>,
    pub progress: RwSignal<Progress>,
    /// The left column shows the tables and steps in place of the lesson.
    pub is_tucked_away: RwSignal<bool>,
    /// The query that was run last.
    pub live: RwSignal<Option<usize>>,
    /// The exercise that the editor is for: its block, and the query that solves it.
    pub exercise: RwSignal<Option<(usize, usize)>>,
}

impl Lessons {
    pub fn close(self) {
        if self.open.read_untracked().is_some() {
            self.open.set(None);
            self.exercise.set(None);
        }
    }
}

impl OpenLesson {
    /// The blocks of a page, each with its number in the whole lesson.
    pub fn page(&self, page: usize) -> impl Iterator<Item = (usize, &Block)> {
        let before = self.lesson.sections.iter().take(page).map(|section| section.blocks.len()).sum();
        (before..).zip(self.lesson.sections.get(page).into_iter().flat_map(|section| &section.blocks))
    }
}

impl App {
    pub fn open_lesson(self, name: String, page: usize) {
        self.navigate(&Address { page, ..Address::of(Place::Lesson(name)) });
    }

    pub(super) async fn visit_lesson(
        self,
        name: &str,
        page: usize,
        is_there: bool,
        arrival: u32,
    ) -> Result<(), String> {
        let lessons = self.lessons;
        let is_ready = is_there
            && lessons.open.get_untracked().is_some_and(|open| open.generation == self.engine.generation());
        if !is_ready && !self.enter_lesson(name, arrival).await? {
            return Ok(());
        }
        let Some(open) = lessons.open.get_untracked() else { return Ok(()) };
        lessons.page.set(page.min(open.lesson.sections.len() - 1));
        lessons.is_tucked_away.set(false);
        self.panes.left.open.set(true);
        self.start_page(&open);
        Ok(())
    }

    /// Makes its workspace, and says whether the user has stayed for it.
    async fn enter_lesson(self, name: &str, arrival: u32) -> Result<bool, String> {
        let (lesson, files) = self.load_lesson(name).await?;
        if !self.is_still_going(arrival)
            || !self.move_to(&self.shelf().guest(name), Place::Lesson(name.to_owned()), arrival).await
        {
            return Ok(false);
        }
        let prepared = self.prepare_tables(&lesson, files).await;
        if !self.is_still_going(arrival) {
            return Ok(false);
        }
        prepared.map_err(|why| {
            self.journey.place.set(None);
            format!("The lesson {name} cannot be opened: {}", sentence(&why))
        })?;
        let (name, generation) = (name.to_owned(), self.engine.generation());
        self.lessons
            .progress
            .set(Progress::read(self.host.read_value().recall(&Progress::key(&name)), &lesson));
        self.lessons.open.set(Some(Arc::new(OpenLesson { name, lesson, generation })));
        Ok(true)
    }

    async fn prepare_tables(self, lesson: &Lesson, files: Vec<File>) -> Result<(), String> {
        let engine = self.engine;
        let held: Vec<SourceFile> =
            files.into_iter().map(|file| engine.hold_file(file.clone(), file.name())).collect();
        for source in engine.group_files(held).await.map_err(|failure| failure.message)? {
            let name = source.name.clone();
            engine
                .add_file(source, None)
                .await
                .map_err(|failure| format!("in {name}, {}", failure.message))?;
        }
        if !lesson.setup.trim().is_empty() {
            let in_setup = |why| format!("in its set-up, at line {}, {why}", lesson.setup_line);
            // A query at the end would only be traced.
            engine
                .alter(format!("{}\n;RESET ALL", lesson.setup))
                .await
                .map_err(|failure| in_setup(failure.message))?;
        }
        engine.change(Request::KeepBase).await.map_err(|failure| failure.message)
    }

    /// Runs the first query of the page, unless a prediction stands before it, whose answer it might give away.
    fn start_page(self, open: &OpenLesson) {
        let progress = self.lessons.progress.get_untracked();
        self.lessons.exercise.set(None);
        for (number, block) in open.page(self.lessons.page.get_untracked()) {
            match block {
                Block::Query(query) | Block::CounterExample(query) => {
                    return self.show_lesson_query(*query, None, false);
                }
                Block::Predict(predict) => match predict.query {
                    Some(query) if progress.choice(number).is_some() => {
                        return self.show_lesson_query(query, None, false);
                    }
                    Some(query) => {
                        self.clear_plan();
                        self.lessons.live.set(None);
                        return self.borrow(&open.lesson.queries[query].sql);
                    }
                    None if progress.choice(number).is_none() => return,
                    None => {}
                },
                Block::Exercise(Exercise { goal: Goal::Script { start, solution, .. }, .. }) => {
                    return self.start_exercise(number, *solution, progress.answer(number).unwrap_or(start));
                }
                Block::Text(_) | Block::Exercise(_) => {}
            }
        }
    }

    /// Opens at `moment` in place of the query's own. With `errs`, its mistake is made.
    pub fn show_lesson_query(self, number: usize, moment: Option<Moment>, errs: bool) {
        let Some(open) = self.lessons.open.get_untracked() else { return };
        let query = open.lesson.queries[number].clone();
        let (tab, select) =
            if moment.is_some() { (MainTab::Rewrite, None) } else { (query.tab, query.select) };
        let landing = Landing {
            moment: moment.unwrap_or(query.moment),
            select,
            mistake: query.mistake.filter(|_| errs),
            keeps_focus: true,
        };
        self.code.view.set(query.view);
        self.lessons.live.set(Some(number));
        self.lessons.exercise.set(None);
        self.with_lesson_tables(move || self.run_and_land(tab, &query.sql, landing));
    }

    pub fn start_exercise(self, block: usize, solution: usize, script: &str) {
        self.lessons.live.set(None);
        self.lessons.exercise.set(Some((block, solution)));
        self.look.presents_sql.set(true);
        self.panes.tab.set(MainTab::Rewrite);
        self.borrow(script);
        if script.trim().is_empty() { self.clear_plan() } else { self.try_answer(solution, true) }
    }

    /// Each attempt begins with the lesson's own tables, as its marking does.
    pub(super) fn try_answer(self, solution: usize, keeps_focus: bool) {
        let Some(open) = self.lessons.open.get_untracked() else { return };
        let moment = open.lesson.queries[solution].moment.clone();
        let landing = Landing { moment, select: None, mistake: None, keeps_focus };
        self.with_lesson_tables(move || self.run_and_show(landing, true));
    }

    /// Undoes what earlier queries did to the tables and options, and then goes on.
    fn with_lesson_tables(self, then: impl FnOnce() + 'static) {
        self.engine.abandon(&[Lane::Query]);
        let (arrival, exercise) = (self.journey.arrivals.get_value(), self.lessons.exercise.get_untracked());
        let Some(open) = self.lessons.open.get_untracked() else { return };
        spawn_local(async move {
            match self.engine.change(Request::BackToBase).await {
                _ if !self.is_still_going(arrival) => {}
                Ok(()) => then(),
                Err(failure) if failure.kind == FailureKind::Canceled => {}
                // A new worker knows no lesson.
                Err(_) => match self.enter_lesson(&open.name, arrival).await {
                    Ok(true) => {
                        self.lessons.exercise.set(exercise);
                        then();
                    }
                    Ok(false) => {}
                    Err(why) => self.notices.warn(why),
                },
            }
        });
    }

    pub fn predict(self, block: usize, choice: usize, query: Option<usize>) {
        self.note_progress(|progress| progress.choose(block, choice));
        query.into_iter().for_each(|query| self.show_lesson_query(query, None, false));
    }

    pub fn note_progress(self, change: impl FnOnce(&mut Progress)) {
        let Some(open) = self.lessons.open.get_untracked() else { return };
        self.lessons.progress.update(change);
        let text = serde_json::to_string(&*self.lessons.progress.read_untracked()).ok();
        self.host.read_value().remember(&Progress::key(&open.name), text.as_deref());
    }

    /// What each check has against the script in the editor, unless that fails.
    pub async fn mark_answer(self, checks: &[Check]) -> Result<Vec<Option<String>>, String> {
        let values = self.examine(&Trial::of_answer(&self.editor.revision().text(), checks)).await?;
        Ok(checks.iter().zip(&values).map(|(check, value)| check.objection(value)).collect())
    }

    pub async fn audit_lesson(self, lesson: &Lesson) -> Vec<Fault> {
        let mut faults = Vec::new();
        for trial in lesson.trials() {
            faults.extend(trial.faults(&self.examine(&trial).await));
        }
        faults.sort_by_key(|fault| fault.line);
        faults
    }

    async fn examine(self, trial: &Trial) -> Examined {
        self.engine.examine(trial.examination.clone()).await.map_err(|failure| failure.message)
    }

    /// Selects the topmost operator that a lesson names by its first words.
    pub(super) fn select_by_words(self, words: &str) {
        let Some(shown) = self.shown.get_untracked() else { return };
        let named = shown.step.plan.walk().find(|(node, _)| {
            let lines = particulars(node);
            format!("{}: {lines}", title(node)).to_lowercase().starts_with(&words.to_lowercase())
        });
        self.selection.node.set(named.map(|(node, _)| node.id));
    }
}
