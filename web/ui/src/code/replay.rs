//! The state of all iterators at one event of their log.

use planlab_protocol::{Act, Cell, Iteration, IteratorEvent, IteratorInfo};

use super::row_text;
use crate::scene::Accent;

/// Of a row beside an edge, in characters.
const LONGEST_NOTE: usize = 20;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Call {
    #[default]
    Open,
    Next,
    Close,
}

impl Call {
    pub fn words(self) -> &'static str {
        ["open()", "next()", "close()"][self as usize]
    }
}

pub struct Frame<'a> {
    pub info: &'a IteratorInfo,
    /// The latest that it got.
    pub call: Call,
    pub next_calls: u64,
    pub held: Vec<&'a [Cell]>,
    /// The latest row that it handed up.
    pub handed_up: &'a [Cell],
}

pub struct Replay<'a> {
    pub event: &'a IteratorEvent,
    /// In the order of the iterators.
    pub frames: Vec<Frame<'a>>,
    pub results: Vec<&'a [Cell]>,
}

impl<'a> Replay<'a> {
    /// After the event at that position.
    pub fn at(iteration: &'a Iteration, position: usize) -> Option<Replay<'a>> {
        let frame = |info| Frame { info, call: Call::Open, next_calls: 0, held: Vec::new(), handed_up: &[] };
        let (mut frames, mut results): (Vec<_>, _) =
            (iteration.iterators.iter().map(frame).collect(), Vec::new());
        for event in iteration.events.get(..=position)? {
            frames.iter_mut().find(|frame| frame.info.node == event.node)?.take(event)?;
            results.extend(iteration.is_result(event).then_some(&event.row[..]));
        }
        Some(Replay { event: &iteration.events[position], frames, results })
    }

    pub fn frame(&self, node: u32) -> Option<&Frame<'a>> {
        self.frames.iter().find(|frame| frame.info.node == node)
    }

    /// The calls that are under way, the root's first.
    pub fn stack(&self) -> Vec<&Frame<'a>> {
        let caller =
            |called: &&Frame| self.frames.iter().find(|frame| frame.info.inputs.contains(&called.info.node));
        let mut stack: Vec<_> = std::iter::successors(self.frame(self.event.node), caller).collect();
        stack.reverse();
        stack
    }

    pub fn next_calls(&self) -> u64 {
        self.frames.iter().map(|frame| frame.next_calls).sum()
    }

    /// The stack, with each call or its answer beside its edge.
    pub fn accents(&self) -> Vec<Accent> {
        let accent = |frame: &Frame| {
            let is_top = frame.info.node == self.event.node;
            let (edge_class, note) = match self.event.act {
                act if is_top && act.hands_up() => {
                    ("answering", format!("↑ {}", row_text(&self.event.row, LONGEST_NOTE)))
                }
                Act::End if is_top => ("answering", "↑ end".to_owned()),
                _ => ("calling", format!("↓ {}", frame.call.words())),
            };
            let class = if is_top { "running" } else { "calling" };
            Accent { node: frame.info.node, class: class.to_owned(), edge_class: edge_class.to_owned(), note }
        };
        self.stack().into_iter().map(accent).collect()
    }
}

impl<'a> Frame<'a> {
    /// None if the event names a place that is not there.
    fn take(&mut self, event: &'a IteratorEvent) -> Option<()> {
        let place = || event.places.first().map(|place| *place as usize);
        match event.act {
            Act::Open => self.call = Call::Open,
            Act::Next => (self.call, self.next_calls) = (Call::Next, self.next_calls + 1),
            Act::Close => (self.call, self.held) = (Call::Close, Vec::new()),
            Act::HandUp | Act::HandUpAlone | Act::HandUpHeld => self.handed_up = &event.row,
            Act::Hold => self.held.insert(place()?.min(self.held.len()), &event.row),
            Act::Update => *self.held.get_mut(place()?)? = &event.row,
            Act::Release => _ = self.held.pop(),
            Act::Sort => {
                let sorted = event.places.iter().map(|place| self.held.get(*place as usize).copied());
                self.held = sorted.collect::<Option<_>>()?;
            }
            Act::End | Act::Reject | Act::Match | Act::LookUp => {}
        }
        Some(())
    }
}

/// The event of the next result row or of the one before, or else that end of the log.
pub fn result_near(iteration: &Iteration, position: usize, is_forward: bool) -> usize {
    let is_result =
        |index: &usize| iteration.events.get(*index).is_some_and(|event| iteration.is_result(event));
    let last = iteration.events.len().saturating_sub(1);
    match is_forward {
        true => (position + 1..last).find(is_result).unwrap_or(last),
        false => (0..position).rfind(is_result).unwrap_or(0),
    }
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::sorting;
    use super::*;

    fn texts(rows: &[&[Cell]]) -> String {
        rows.iter().map(|row| row_text(row, 9)).collect()
    }

    #[test]
    fn held_rows_pile_up_and_are_sorted() {
        let (_, iteration) = sorting();
        let held = |position| texts(&Replay::at(&iteration, position).unwrap().frames[0].held);
        assert_eq!([3, 4, 10, 11].map(held), ["", "(b)", "(b)(a)", "(a)(b)"]);
        let last = Replay::at(&iteration, 13).unwrap();
        assert_eq!((texts(&last.results).as_str(), last.next_calls()), ("(a)", 4));
        assert!(Replay::at(&iteration, 14).is_none());
    }

    #[test]
    fn the_stack_has_each_callers_own_call() {
        let (_, iteration) = sorting();
        let notes: Vec<_> =
            Replay::at(&iteration, 3).unwrap().accents().into_iter().map(|own| own.note).collect();
        assert_eq!(notes, ["↓ open()", "↑ (b)"]);
    }

    #[test]
    fn a_jump_without_a_result_goes_to_the_end() {
        let (_, iteration) = sorting();
        assert_eq!(
            [(0, true), (13, true), (13, false)].map(|(at, on)| result_near(&iteration, at, on)),
            [13, 13, 0]
        );
    }
}
