//! What the engine must measure to confirm a lesson, or to mark an answer.

use planlab_protocol::{Examination, Figure, Measure, Measured, Mistake, Outcome};

use crate::claim::Test;
use crate::{Block, Check, Exercise, Fault, Goal, Lesson, Query};

/// The value of each measure, unless the script failed.
pub type Examined = Result<Vec<Measured>, String>;

/// One script, and what should be true of it.
pub struct Trial {
    pub examination: Examination,
    line: u32,
    /// Each with its line.
    checks: Vec<(u32, Check)>,
    /// It is where an exercise starts, so it must not pass.
    is_unsolved: bool,
}

impl Trial {
    fn new(sql: &str, mistake: Option<Mistake>, line: u32, checks: Vec<(u32, Check)>) -> Trial {
        let measures = checks.iter().map(|(_, check)| check.measure.clone()).collect();
        Trial {
            examination: Examination { sql: sql.to_owned(), mistake, measures },
            line,
            checks,
            is_unsolved: false,
        }
    }

    /// A student's script against the checks of an exercise.
    pub fn of_answer(sql: &str, checks: &[Check]) -> Trial {
        Trial::new(sql, None, 0, checks.iter().map(|check| (0, check.clone())).collect())
    }

    pub fn faults(&self, examined: &Examined) -> Vec<Fault> {
        let fault = |((line, check), value): (&(u32, Check), _)| {
            let objection = check.objection(value)?;
            Some(Fault::at(
                *line,
                if check.text.is_empty() { objection } else { format!("{}, but {objection}", check.text) },
            ))
        };
        let faults: Vec<Fault> = match examined {
            Ok(values) => self.checks.iter().zip(values).filter_map(fault).collect(),
            Err(why) => vec![Fault::at(self.line, why.clone())],
        };
        match (self.is_unsolved, faults.is_empty()) {
            (false, _) => faults,
            (true, true) => vec![Fault::at(self.line, "the start of the exercise passes its checks already")],
            (true, false) => Vec::new(),
        }
    }
}

impl Lesson {
    /// Each query must run and bear out its citations. Each solution must pass its checks, and each start fail them.
    pub fn trials(&self) -> Vec<Trial> {
        let of_query = |(number, query): (usize, &Query)| {
            let own = needs_of(query).into_iter().map(|check| (query.line, check));
            let cited = self.citations.iter().filter(|citation| citation.query == number);
            let checks = own.chain(cited.map(|citation| (citation.line, citation.cited.check())));
            Trial::new(&query.sql, query.mistake.clone(), query.line, checks.collect())
        };
        let mut trials: Vec<Trial> = self.queries.iter().enumerate().map(of_query).collect();
        for block in self.blocks() {
            if let Block::Exercise(Exercise {
                line, goal: Goal::Script { start, solution, checks }, ..
            }) = block
            {
                let trial = |sql| {
                    Trial::new(sql, None, *line, checks.iter().map(|check| (*line, check.clone())).collect())
                };
                trials.extend([
                    trial(&self.queries[*solution].sql),
                    Trial { is_unsolved: true, ..trial(start) },
                ]);
            }
        }
        trials
    }
}

/// What the page needs in order to show a query as the lesson asks.
fn needs_of(query: &Query) -> Vec<Check> {
    let mut checks = vec![Measure::Rows(Outcome::Right), Measure::Step(query.moment.clone())];
    checks.extend(query.mistake.as_ref().map(|_| Measure::Rows(Outcome::Lost)));
    let selected = query.select.as_ref().map(|words| Check {
        text: format!("the plan should have a \"{words}\" to select"),
        measure: Measure::Operator(Figure::Count, words.clone(), query.moment.clone()),
        test: Test::SOME,
    });
    checks.into_iter().map(Check::measurable).chain(selected).collect()
}
