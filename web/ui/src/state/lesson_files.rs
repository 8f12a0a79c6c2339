//! Where lessons come from: the site's own folder, and files that were dropped on the page.

use js_sys::{Array, JsString, Uint8Array};
use leptos::prelude::*;
use leptos::task::spawn_local;
use planlab_lesson::{Lesson, MOST_BYTES};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, File};

use super::App;
use super::lesson_progress::Progress;
use crate::address::lesson_name;
use crate::host::PickedFile;
use crate::store::{LessonShelf, outcome};

/// A line of the list of lessons.
#[derive(Clone, PartialEq)]
pub struct Listed {
    pub name: String,
    pub title: String,
    pub question: String,
    /// The user dropped it.
    pub is_own: bool,
    pub is_done: bool,
}

async fn read(file: &Blob, name: &str) -> Result<Lesson, String> {
    let start = file
        .slice_with_i32_and_i32(0, MOST_BYTES as i32 + 1)
        .map_err(|_| format!("{name} cannot be read."))?;
    let bytes = outcome::<JsValue>(start.array_buffer())
        .await
        .map_err(|why| format!("{name} cannot be read: {why}"))?;
    Lesson::read(&Uint8Array::new(&bytes).to_vec()).map_err(|fault| format!("{name}, {fault}."))
}

impl App {
    fn lesson_shelf(self) -> LessonShelf {
        self.host.read_value().lessons()
    }

    async fn read_lesson(self, name: &str) -> Result<Lesson, String> {
        let file = outcome::<Blob>(self.lesson_shelf().text(name)).await;
        read(
            &file.map_err(|why| format!("The lesson {name} cannot be opened: {why}."))?,
            &format!("{name}.md"),
        )
        .await
    }

    pub(super) async fn load_lesson(self, name: &str) -> Result<(Lesson, Vec<File>), String> {
        let (lesson, mut files) = (self.read_lesson(name).await?, Vec::new());
        for file in &lesson.data {
            let found = outcome::<File>(self.lesson_shelf().data(name, file)).await;
            files.push(found.map_err(|why| format!("The lesson {name} needs {file}, but {why}."))?);
        }
        Ok((lesson, files))
    }

    /// The user's own come first. One that cannot be read is listed with the reason.
    pub async fn list_lessons(self) -> Vec<Listed> {
        let mut all: Vec<Listed> = Vec::new();
        for is_own in [true, false] {
            let names = outcome::<Array>(self.lesson_shelf().names(is_own)).await.unwrap_or_default();
            for name in names.iter().map(|name| String::from(name.unchecked_into::<JsString>())) {
                if all.iter().all(|listed| listed.name != name) {
                    all.push(self.listed(name, is_own).await);
                }
            }
        }
        all
    }

    async fn listed(self, name: String, is_own: bool) -> Listed {
        match self.read_lesson(&name).await {
            Ok(lesson) => {
                let is_done =
                    Progress::read(self.host.read_value().recall(&Progress::key(&name)), &lesson).is_done();
                Listed { name, title: lesson.title, question: lesson.question, is_own, is_done }
            }
            Err(question) => Listed { title: name.clone(), name, question, is_own, is_done: false },
        }
    }

    pub async fn remove_lesson(self, name: &str) {
        _ = outcome::<JsValue>(self.lesson_shelf().remove(name)).await;
    }

    /// Keeps each of the `lessons` with those of the `dropped` files that it names, and opens the first.
    pub fn take_lessons(self, lessons: Array, dropped: Array) {
        spawn_local(async move {
            let (mut names, mut refusals) = (Vec::new(), Vec::new());
            for picked in lessons.iter().map(PickedFile::unchecked_from_js) {
                match self.take_lesson(&picked, &dropped).await {
                    Ok(name) => names.push(name),
                    Err(why) => refusals.push(why),
                }
            }
            if refusals.is_empty() {
                // A lesson that is dropped again has changed, so it is opened anew.
                self.lessons.close();
                names.into_iter().min().into_iter().for_each(|name| self.open_lesson(name, 0));
            }
            refusals.into_iter().for_each(|why| self.notices.warn(why));
        });
    }

    async fn take_lesson(self, picked: &PickedFile, dropped: &Array) -> Result<String, String> {
        let (file, name) = (picked.file(), lesson_name(&picked.path()));
        let (lesson, data) = (read(&file, &file.name()).await?, Array::new());
        for wanted in &lesson.data {
            let files = dropped.iter().map(|other| PickedFile::unchecked_from_js(other).file());
            let found = match files.into_iter().find(|other| other.name() == *wanted) {
                Some(found) => Ok(found),
                None => outcome::<File>(self.lesson_shelf().data(&name, wanted)).await,
            };
            data.push(
                &found.map_err(|_| format!("{} needs {wanted}. Drop them together.", file.name()))?.into(),
            );
        }
        let kept = outcome::<JsValue>(self.lesson_shelf().keep(&name, &file, &data)).await;
        kept.map(|_| name).map_err(|why| format!("{} cannot be read: {why}", file.name()))
    }
}
