//! A rule at work on its example and its counter-example, for the Rules page.

use planlab_plan::{Error, Result};
use planlab_protocol::{Breach, Illustration};
use planlab_sql::{Statement, parse_script};

use crate::classroom::rule_named;
use crate::display::Script;
use crate::tables::Tables;
use crate::task::Clock;
use crate::{Session, Traced};

/// It has its own samples, so that nothing the user has dropped, changed or switched shows in a picture.
pub(crate) struct Illustrator {
    clock: Clock,
    samples: Option<Tables>,
}

impl Illustrator {
    pub fn new(clock: Clock) -> Illustrator {
        Illustrator { clock, samples: None }
    }

    pub fn illustrate(&mut self, name: &str) -> Result<Illustration> {
        let rule = rule_named(name)?;
        let example = self.trace(rule.example)?;
        let step = example.trace.steps.iter().position(|step| step.rule == Some(rule));
        let step = step.ok_or_else(|| Error::internal(format!("the example of {name} does not fire it")))?;
        let (comment, counter_example) = split_comment(rule.counter_example);
        let counter = self.trace(counter_example)?;
        let can_be_forced =
            counter.duel(&Breach::FirstChance { rule: name.to_owned(), from_step: 0 }).is_ok();
        let counter = counter.trace;
        let refusal = (counter.declined.iter())
            .chain(counter.steps.iter().rev().flat_map(|step| &step.declined))
            .find(|decline| decline.rule == rule)
            .map(|decline| decline.reason.as_str())
            .or(comment)
            .ok_or_else(|| {
                Error::internal(format!("the counter-example of {name} has neither a decline nor a comment"))
            })?;
        let script = Script::new(rule.example);
        Ok(Illustration {
            step: step as u32,
            before: example.step(step - 1, &script),
            after: example.step(step, &script),
            reason: example.trace.steps[step].reason.clone(),
            counter_example: counter_example.to_owned(),
            refusal: refusal.to_owned(),
            can_be_forced,
        })
    }

    fn trace(&mut self, script: &str) -> Result<Traced> {
        let mut session = Session::new(self.clock);
        match &self.samples {
            Some(samples) => session.tables = samples.clone(),
            None => session.load_samples(),
        }
        let mut statements = parse_script(script).into_iter().collect::<Result<Vec<_>>>()?;
        let Some(Statement::Query(query)) = statements.pop() else {
            return Err(Error::internal("an example must end in a query"));
        };
        statements.iter().try_for_each(|statement| session.execute(statement).map(drop))?;
        let traced = session.trace(&query)?;
        // Making a sample's rows takes a while, so they are kept unless the script may have changed them.
        if statements.iter().all(|statement| matches!(statement, Statement::Set { .. })) {
            self.samples = Some(session.tables);
        }
        Ok(traced)
    }
}

/// The comment on a script's first line, if it has one, and the rest.
fn split_comment(script: &str) -> (Option<&str>, &str) {
    match script.strip_prefix("-- ").and_then(|rest| rest.split_once('\n')) {
        Some((comment, sql)) => (Some(comment), sql),
        None => (None, script),
    }
}
