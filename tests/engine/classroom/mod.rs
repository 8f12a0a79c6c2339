//! The classroom's calls, as the page makes them.

mod breaking;
mod coding;
mod comparing;
mod examining;
mod node_rows;
mod playing;

use planlab_protocol::*;

use crate::page::Page;

impl Page {
    fn step(&mut self, trace: &Trace, step: u32) -> Step {
        match self.call(Request::Step { trace: trace.id, step }) {
            Ok(Reply::Step(step)) => step,
            other => panic!("{other:?}"),
        }
    }

    fn find(&mut self, trace: &Trace, experiment: Experiment) -> Result<Finding, Failure> {
        self.call(Request::Try { trace: trace.id, experiment }).map(|reply| match reply {
            Reply::Found(finding) => *finding,
            other => panic!("{other:?}"),
        })
    }

    fn why_not(&mut self, trace: &Trace, situation: Situation, aim: Aim) -> Vec<RuleAnswer> {
        match self.ask(trace, Question::WhyNot { situation, aim }) {
            Ok(Answer::WhyNot(answers)) => answers,
            other => panic!("{other:?}"),
        }
    }
}

/// The topmost operator of that name.
fn aim_at(plan: &PlanNode, operator: &str) -> Aim {
    let (node, _) = plan.walk().find(|(node, _)| node.operator == operator).expect("the plan has it");
    Aim { node: node.id, condition: None }
}

fn lines(rows: &[Vec<Cell>]) -> Vec<String> {
    let line = |row: &Vec<Cell>| {
        row.iter().map(|cell| cell.as_deref().unwrap_or("NULL")).collect::<Vec<_>>().join("|")
    };
    rows.iter().map(line).collect()
}
