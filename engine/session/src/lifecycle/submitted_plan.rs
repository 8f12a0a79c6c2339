//! An executable plan in place of SQL. It is checked against today's tables, and then runs as it stands.

use std::cell::RefCell;

use planlab_optimizer::{Step, Trace};
use planlab_plan::{Plan, Result, same_name};

use crate::run::Runner;
use crate::tables::is_built_in;
use crate::{Session, Traced};

const SUBMITTED: &str = planlab_protocol::Trace::SUBMITTED;

impl Traced {
    pub(crate) fn is_submitted(&self) -> bool {
        *self.trace.steps[0].phase == *SUBMITTED
    }
}

impl Session {
    /// A trace whose only step is the plan.
    pub fn trace_plan(&mut self, text: &str) -> Result<Traced> {
        let start = (self.clock)();
        let reflections = self.tables.offers(&self.options.reflections, start).all;
        let tables = RefCell::new(self.tables.clone());
        let find_table = |name: &str, is_reflection: bool| {
            if is_reflection {
                return reflections
                    .iter()
                    .map(|own| &own.table)
                    .find(|own| same_name(&own.name, name))
                    .cloned();
            }
            let mut tables = tables.borrow_mut();
            if tables.get(name).is_none() && is_built_in(name) {
                self.add_built_in_tables(&mut tables, &[name.to_owned()]);
            }
            tables.put_unlisted(&[name.to_owned()]);
            tables.read(name).ok().map(|(entry, _)| entry.def.clone())
        };
        let (plan, ids) = Plan::from_executable(text, &find_table)?;
        let step = Step {
            phase: SUBMITTED.into(),
            rule: None,
            reason: "An executable plan, which fits today's tables. It is not optimized again.".to_owned(),
            matched: None,
            plan,
            declined: Vec::new(),
        };
        let (declined, stops, rules) = Default::default();
        let trace = Trace { steps: vec![step], declined, stops, rules, ids: ids.clone() };
        let runner = Runner::of(self, tables.into_inner(), &self.options);
        Ok(Traced::of(trace.into(), None, ids, runner, start))
    }
}
