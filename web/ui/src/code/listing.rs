//! Lines of code, each tied to its operator.

use std::ops::Range;

use planlab_protocol::{CodeLine, CodeRun, Routine};
use unicode_width::UnicodeWidthStr;

const LONGEST_LINE: usize = 600;
/// Drawn above and below the view, so that scrolling shows no gap.
const SPARE_LINES: usize = 12;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line {
    pub text: String,
    pub node: Option<u32>,
    pub pipeline: Option<usize>,
    pub is_heading: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Listing {
    pub lines: Vec<Line>,
    /// Of the longest line, in characters.
    pub width: usize,
}

impl Listing {
    /// The routines of all pipelines, one after the other.
    pub fn of_run(run: &CodeRun, text_of: fn(&Routine) -> &[CodeLine]) -> Listing {
        let mut listing = Listing::default();
        for (index, pipeline) in run.pipelines.iter().enumerate() {
            let own = |text: String, is_heading| Line { text, node: None, pipeline: Some(index), is_heading };
            listing.push(own(format!("Pipeline {}: {}", index + 1, pipeline.title), true));
            if pipeline.routines.is_empty() {
                listing.push(own("No code was generated for it.".to_owned(), false));
                listing.push(own(String::new(), false));
            }
            for routine in &pipeline.routines {
                if routine.title != pipeline.title || pipeline.routines.len() > 1 {
                    listing.push(own(format!("Routine: {}", routine.title), true));
                }
                listing.extend(text_of(routine), index);
                listing.push(own(String::new(), false));
            }
        }
        listing
    }

    pub fn extend(&mut self, lines: &[CodeLine], pipeline: usize) {
        for CodeLine { text, node } in lines {
            self.push(Line { text: text.clone(), node: *node, pipeline: Some(pipeline), is_heading: false });
        }
    }

    /// A name or a constant may hold anything, and must not make a line higher than the others.
    pub fn push(&mut self, line: Line) {
        let shown = |character: char| match character {
            '\n' => '↵',
            _ if character.is_control() => ' ',
            _ => character,
        };
        let mut text: String = line.text.chars().take(LONGEST_LINE).map(shown).collect();
        text.extend(line.text.chars().nth(LONGEST_LINE).map(|_| '…'));
        self.width = self.width.max(text.width());
        self.lines.push(Line { text, ..line });
    }

    /// An operator's first line: in that pipeline, if it has one there.
    pub fn first_of(&self, node: u32, pipeline: usize) -> Option<usize> {
        let is_own = |line: &Line| line.node == Some(node);
        let preferred = self.lines.iter().position(|line| is_own(line) && line.pipeline == Some(pipeline));
        preferred.or_else(|| self.lines.iter().position(is_own))
    }

    pub fn start_of(&self, pipeline: usize) -> Option<usize> {
        self.lines.iter().position(|line| line.pipeline == Some(pipeline))
    }
}

/// The lines to draw in a view of that height, which is scrolled down by `top`.
pub fn lines_in_view(count: usize, line_height: f64, top: f64, height: f64) -> Range<usize> {
    let end = (((top + height) / line_height) as usize + SPARE_LINES).min(count);
    ((top / line_height) as usize).saturating_sub(SPARE_LINES).min(end)..end
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::join_run;
    use super::*;

    #[test]
    fn each_pipeline_has_a_heading_and_each_operator_its_first_line() {
        let listing = Listing::of_run(&join_run(), |routine| &routine.listing);
        let text = |index: Option<usize>| listing.lines[index.unwrap()].text.as_str();
        assert_eq!(text(listing.start_of(1)), "Pipeline 2: ");
        assert_eq!(text(listing.first_of(3, 1)), "for row");
        assert_eq!(text(listing.first_of(2, 0)), "  probe");
        assert_eq!(listing.first_of(4, 0), None);
    }

    #[test]
    fn any_text_makes_one_line_of_bounded_length() {
        let mut listing = Listing::default();
        listing.push(Line { text: format!("a\nb\r{}", "é".repeat(9000)), ..Line::default() });
        assert!(listing.lines[0].text.starts_with("a↵b é") && listing.lines[0].text.ends_with('…'));
        assert_eq!(listing.width, LONGEST_LINE + 1);
    }

    #[test]
    fn few_lines_are_drawn_however_many_there_are() {
        assert_eq!(lines_in_view(50_000, 20.0, 2000.0, 400.0), 88..132);
        assert_eq!(lines_in_view(5, 20.0, 0.0, 400.0), 0..5);
        assert_eq!(lines_in_view(5, 20.0, 2000.0, 400.0), 5..5);
    }
}
