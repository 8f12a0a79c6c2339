//! What a student has answered in one lesson. It is stored as it is: see `docs/lesson-format.md` before changing it.

use planlab_lesson::{Block, Lesson};
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    format: u32,
    /// A letter for each block, as the lesson was when the answers were given.
    shape: String,
    /// Each prediction's block, and the choice.
    chosen: Vec<(usize, usize)>,
    /// Each solved exercise's block, and the answer.
    solved: Vec<(usize, String)>,
}

impl Progress {
    pub fn key(lesson: &str) -> String {
        format!("lesson {lesson}")
    }

    pub fn read(stored: Option<String>, lesson: &Lesson) -> Progress {
        let letter = |block: &Block| match block {
            Block::Predict(_) => 'p',
            Block::Exercise(_) => 'e',
            _ => '.',
        };
        let shape: String = lesson.blocks().map(letter).collect();
        let known = stored.and_then(|text| serde_json::from_str::<Progress>(&text).ok());
        let known = known.filter(|known| known.format == FORMAT).map(|known| known.moved_to(&shape));
        known.unwrap_or(Progress { format: FORMAT, shape, ..Progress::default() })
    }

    /// Text may come and go in a lesson. Its third prediction is still its third.
    fn moved_to(self, shape: &str) -> Progress {
        let place = |block: usize| {
            let kind = *self.shape.as_bytes().get(block)?;
            let rank = self.shape.bytes().take(block).filter(|own| *own == kind).count();
            shape.bytes().enumerate().filter(|(_, own)| *own == kind).nth(rank).map(|(at, _)| at)
        };
        Progress {
            format: FORMAT,
            shape: shape.to_owned(),
            chosen: self
                .chosen
                .iter()
                .filter_map(|(block, choice)| Some((place(*block)?, *choice)))
                .collect(),
            solved: self
                .solved
                .iter()
                .filter_map(|(block, answer)| Some((place(*block)?, answer.clone())))
                .collect(),
        }
    }

    pub fn choice(&self, block: usize) -> Option<usize> {
        self.chosen.iter().find(|(own, _)| *own == block).map(|(_, choice)| *choice)
    }

    pub fn choose(&mut self, block: usize, choice: usize) {
        self.chosen.retain(|(own, _)| *own != block);
        self.chosen.push((block, choice));
    }

    pub fn answer(&self, block: usize) -> Option<&str> {
        self.solved.iter().find(|(own, _)| *own == block).map(|(_, answer)| answer.as_str())
    }

    pub fn solve(&mut self, block: usize, answer: String) {
        self.solved.retain(|(own, _)| *own != block);
        self.solved.push((block, answer));
    }

    pub fn forget(&mut self) {
        self.chosen.clear();
        self.solved.clear();
    }

    pub fn is_done(&self) -> bool {
        !self.solved.is_empty() && self.solved.len() == self.shape.matches('e').count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VERSION_1: &str = r#"{"format":1,"shape":"pe","chosen":[[0,1]],"solved":[[1,"SELECT 1"]]}"#;

    #[test]
    fn stored_answers_follow_their_questions_when_text_is_added() {
        let text = "---\nplanlab-lesson: 1\ntitle: A\n---\nNew text\n\n```predict\nask: a\nchoice: b\nanswer: c\n```\n\
                    ```exercise\ntask: d\nsolution: SELECT 1\ncheck: same rows\n```";
        let lesson = Lesson::read(text.as_bytes()).unwrap();
        let progress = Progress::read(Some(VERSION_1.to_owned()), &lesson);
        assert_eq!(
            (progress.choice(1), progress.answer(2), progress.is_done()),
            (Some(1), Some("SELECT 1"), true)
        );
        assert!(!Progress::read(Some("{".to_owned()), &lesson).is_done());
    }
}
