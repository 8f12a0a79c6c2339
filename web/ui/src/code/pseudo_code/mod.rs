//! Each iterator's open, next and close as short pseudo-code, nested as the plan is.

mod bodies;
mod joins;

use planlab_protocol::{Act, Iteration, IteratorInfo, IteratorKind, PlanNode};

use super::{Call, Line, Listing, Replay};
use crate::format::title;

/// Deeper iterators are indented no further.
const DEEPEST: usize = 12;

/// What makes a line the one at which its iterator stands.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Cue {
    Does(Act),
    /// It waits for the input at this position. The later inputs of a union count as the second.
    Calls(usize, Call),
}

#[derive(Debug, Default, PartialEq)]
pub struct PseudoCode {
    pub listing: Listing,
    /// Each with its line, and the method that the line is in.
    cues: Vec<(usize, Call, Cue)>,
}

/// Adds the lines of one iterator.
struct Writer<'a> {
    code: &'a mut PseudoCode,
    info: &'a IteratorInfo,
    indent: String,
    method: Call,
}

impl PseudoCode {
    pub fn new(plan: &PlanNode, iteration: &Iteration) -> PseudoCode {
        let mut code = PseudoCode::default();
        let mut waiting = Vec::from_iter(iteration.iterators.first().map(|root| (root, String::new(), 0)));
        while let Some((info, role, depth)) = waiting.pop() {
            let indent = "  ".repeat(DEEPEST.min(depth));
            let text = format!("{indent}{role}{}", plan.find(info.node).map(title).unwrap_or_default());
            code.listing.push(Line { text, node: Some(info.node), pipeline: None, is_heading: true });
            bodies::write(&mut Writer { code: &mut code, info, indent, method: Call::Open });
            for (position, input) in info.inputs.iter().enumerate().rev() {
                let input = iteration.iterators.iter().find(|other| other.node == *input);
                waiting.extend(
                    input.map(|input| (input, format!("{} = ", input_name(info, position)), depth + 1)),
                );
            }
        }
        code
    }

    /// The line at which each iterator of the stack stands, the running one's last.
    pub fn places(&self, replay: &Replay) -> Vec<usize> {
        let stack = replay.stack();
        let place = |depth: usize| {
            let frame = stack[depth];
            let cue = match stack.get(depth + 1) {
                Some(called) => {
                    Cue::Calls(usize::from(frame.info.inputs[0] != called.info.node), called.call)
                }
                None => Cue::Does(replay.event.act),
            };
            let is_own = |line: usize| self.listing.lines[line].node == Some(frame.info.node);
            let found = self.cues.iter().find(|own| (own.1, own.2) == (frame.call, cue) && is_own(own.0));
            found.map(|(line, ..)| *line)
        };
        (0..stack.len()).filter_map(place).collect()
    }
}

fn input_name(info: &IteratorInfo, position: usize) -> String {
    match info.kind {
        IteratorKind::Join { .. } if info.keys.is_empty() => ["inner", "outer"][position.min(1)].to_owned(),
        IteratorKind::Join { .. } => ["build", "probe"][position.min(1)].to_owned(),
        IteratorKind::Union | IteratorKind::UnionAll => format!("inputs[{position}]"),
        _ => "input".to_owned(),
    }
}

impl Writer<'_> {
    fn line(&mut self, text: &str, cues: &[Cue]) {
        let (line, text) = (self.code.listing.lines.len(), format!("{}  {text}", self.indent));
        self.code.cues.extend(cues.iter().map(|cue| (line, self.method, *cue)));
        self.code.listing.push(Line { text, node: Some(self.info.node), ..Line::default() });
    }

    /// Begins a method. `rest` is all of a body of one line.
    fn method(&mut self, method: Call, rest: &str, cues: &[Cue]) {
        self.method = method;
        let entry = Cue::Does([Act::Open, Act::Next, Act::Close][method as usize]);
        self.line(format!("{}: {rest}", method.words()).trim_end(), &[&[entry], cues].concat());
    }

    fn step(&mut self, text: &str, cues: &[Cue]) {
        self.line(&format!("  {text}"), cues);
    }

    fn does(&mut self, text: &str, act: Act) {
        self.step(text, &[Cue::Does(act)]);
    }

    /// An `open` that reads the first input to its end, with these lines for each row.
    fn drain(&mut self, each: &[(String, &[Act])]) {
        let input = input_name(self.info, 0);
        self.step(&format!("{input}.open()"), &[Cue::Calls(0, Call::Open)]);
        self.step(&format!("while row = {input}.next():"), &[Cue::Calls(0, Call::Next)]);
        for (text, acts) in each {
            self.step(&format!("  {text}"), &acts.iter().copied().map(Cue::Does).collect::<Vec<_>>());
        }
        self.step(&format!("{input}.close()"), &[Cue::Calls(0, Call::Close)]);
    }
}

/// One item as it is, and several in brackets.
fn tuple(items: &[String]) -> String {
    if let [only] = items { only.clone() } else { format!("({})", items.join(", ")) }
}

#[cfg(test)]
mod tests {
    use planlab_protocol::Alone;

    use super::super::fixtures::sorting;
    use super::*;

    fn text(code: &PseudoCode) -> String {
        code.listing.lines.iter().map(|line| format!("{}\n", line.text)).collect()
    }

    #[test]
    fn an_input_stands_inside_its_caller() {
        let (plan, iteration) = sorting();
        let text = text(&PseudoCode::new(&plan, &iteration));
        assert!(text.starts_with("Sort\n  open():\n    input.open()\n"), "{text}");
        assert!(
            text.contains("    sort rows by x\n") && text.contains("\n  input = Scan\n    open():"),
            "{text}"
        );
    }

    #[test]
    fn each_call_of_the_stack_has_its_line() {
        let (plan, iteration) = sorting();
        let code = PseudoCode::new(&plan, &iteration);
        let lines = |position| {
            let replay = Replay::at(&iteration, position).unwrap();
            assert_eq!(code.places(&replay).len(), replay.stack().len(), "event {position}");
            code.places(&replay)
                .into_iter()
                .map(|line| code.listing.lines[line].text.trim())
                .collect::<Vec<_>>()
        };
        let all: Vec<_> = (0..iteration.events.len()).map(lines).collect();
        assert_eq!(all[3], ["while row = input.next():", "return row"]);
    }

    #[test]
    fn a_join_has_lines_for_the_rows_that_it_hands_up_alone() {
        let (plan, mut iteration) = sorting();
        iteration.iterators[0].kind =
            IteratorKind::Join { hands_up_pairs: true, alone: [Alone::Padded, Alone::Never] };
        let text = text(&PseudoCode::new(&plan, &iteration));
        assert!(
            text.contains("table[x].add(row)") && text.contains("if not held.matched: return held + NULLs"),
            "{text}"
        );
        assert!(!text.contains("row.matched"), "{text}");
    }
}
