//! The properties that each case must have.

use std::panic::{AssertUnwindSafe, catch_unwind};

use planlab_optimizer::Rule;
use planlab_plan::{Op, Plan};
use planlab_protocol::{Stop, StopCause, Verdict};
use planlab_session::{ErrorKind, Rows, StepCheck, Traced};

use super::alternatives::check_alternatives;
use super::difference::difference;
use super::fault::{Checked, Failure, Fault, fail, gist, refused};
use super::{DuckDb, Tally};
use crate::generate::Case;
use crate::lab::Lab;

const BUDGET: &str = "RESET ALL; SET exec.step_row_limit = 50000; SET exec.row_limit = 50000;";

pub struct Examiner {
    duckdb: Option<DuckDb>,
    planted: Option<&'static Rule>,
    /// A session, and the script that made its tables.
    lab: Option<(String, Lab)>,
}

/// One case while it is examined.
struct Examination<'a> {
    tables: &'a str,
    traced: Traced,
    /// What made each step.
    rules: Vec<String>,
    /// The only fault to look for, if there is one.
    focus: Option<&'a Fault>,
    tally: &'a mut Tally,
}

impl Examiner {
    pub fn new(duckdb: Option<DuckDb>, planted: Option<&'static Rule>) -> Examiner {
        Examiner { duckdb, planted, lab: None }
    }

    pub fn examine(&mut self, case: &Case, tally: &mut Tally) -> Checked {
        tally.queries += 1;
        self.guarded(case, None, tally)
    }

    /// Does only the work that can show this fault.
    pub fn look_for(&mut self, fault: &Fault, case: &Case) -> Option<Failure> {
        let focus = Some(fault).filter(|fault| !matches!(fault, Fault::Panic(_)));
        self.guarded(case, focus, &mut Tally::default()).err().filter(|failure| failure.fault == *fault)
    }

    fn guarded(&mut self, case: &Case, focus: Option<&Fault>, tally: &mut Tally) -> Checked {
        catch_unwind(AssertUnwindSafe(|| self.check(case, focus, tally))).unwrap_or_else(|panic| {
            self.lab = None;
            let message = panic
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(panic.downcast_ref::<&str>().copied())
                .unwrap_or("");
            fail(Fault::Panic(gist(message)), message)
        })
    }

    fn check(&mut self, case: &Case, focus: Option<&Fault>, tally: &mut Tally) -> Checked {
        let (tables, settings, query) =
            (case.tables.to_string(), case.settings.to_string(), case.query.to_string());
        let lab = match &mut self.lab {
            Some((known, lab)) if *known == tables => lab,
            other => {
                let mut lab = Lab::empty();
                lab.rows(&tables).map_err(refused)?;
                &mut other.insert((tables.clone(), lab)).1
            }
        };
        lab.rows(&format!("{BUDGET}{settings}{}", case.search)).map_err(refused)?;
        self.planted.into_iter().for_each(|rule| lab.0.add_rule(rule));
        if matches!(focus, Some(Fault::Answer | Fault::Refused(_))) {
            switch_rules_off(lab);
        }
        let traced = lab.trace(&query).map_err(refused)?;
        let summary = traced.summary(0);
        let rules = summary
            .steps
            .into_iter()
            .map(|step| step.rule.unwrap_or_else(|| "the binder".to_owned()))
            .collect();
        let mut case = Examination { tables: &tables, traced, rules, focus, tally };
        case.check_program(&summary.stops, settings.is_empty() && self.planted.is_none())?;
        if matches!(focus, Some(Fault::Loop | Fault::DependentJoinLeft)) || !case.has_step_in_focus() {
            return Ok(());
        }
        let rows = match case.traced.rows_as_written() {
            Err(error) if error.kind == ErrorKind::Limit => {
                case.tally.too_large += 1;
                return Ok(());
            }
            rows => rows.map_err(refused)?,
        };
        case.tally.with_rows += u64::from(rows.count() > 0);
        case.check_steps()?;
        if case.wants(&Fault::Alternative) {
            check_alternatives(&case.traced, &rows, focus.is_some(), case.tally)?;
        }
        if case.wants(&Fault::Executable) {
            case.check_executable(lab, &rows)?;
        }
        let mut is_duckdb_right = false;
        if let Some(duckdb) =
            self.duckdb.as_mut().filter(|_| case.wants(&Fault::Answer) || case.wants(&Fault::PrintedInDuckDb))
        {
            is_duckdb_right = case.check_in_duckdb(duckdb, &query, &rows, Fault::Answer)?;
        }
        switch_rules_off(lab);
        // Binding is slow, so only the first step, the last and one between are printed, and one goes to DuckDB.
        let (count, drawn) = (case.traced.step_count(), query.len());
        let mut steps =
            if focus.is_some() { (0..count).collect() } else { vec![0, drawn % count, count - 1] };
        steps.dedup();
        for step in steps {
            if case.wants(&Fault::Printed) {
                case.check_printed(lab, step, &rows)?;
            }
            let is_drawn = focus == Some(&Fault::PrintedInDuckDb)
                || (focus.is_none() && drawn % 5 == 0 && step == drawn % count);
            if let Some(duckdb) = self.duckdb.as_mut().filter(|_| is_drawn && is_duckdb_right) {
                case.check_in_duckdb(duckdb, &case.traced.sql(step), &rows, Fault::PrintedInDuckDb)?;
            }
        }
        Ok(())
    }
}

impl Examination<'_> {
    fn wants(&self, fault: &Fault) -> bool {
        self.focus.is_none_or(|focus| focus == fault)
    }

    fn has_step_in_focus(&self) -> bool {
        !matches!(self.focus, Some(Fault::Step(rule)) if !self.rules.contains(rule))
    }

    fn check_program(&self, stops: &[Stop], has_default_rules: bool) -> Checked {
        if let Some(stop) =
            stops.iter().find(|stop| stop.cause != StopCause::MatchLimit && self.wants(&Fault::Loop))
        {
            return fail(Fault::Loop, &stop.message);
        }
        let last = self.traced.plan(self.traced.last_rewrite());
        let is_dependent =
            |node| [self.traced.plan(0), last].iter().all(|root| should_be_unnested(node, root));

        if has_default_rules && self.wants(&Fault::DependentJoinLeft) && last.nodes().any(is_dependent) {
            return fail(Fault::DependentJoinLeft, last);
        }
        Ok(())
    }

    fn check_steps(&mut self) -> Checked {
        for (step, rule) in self.rules.clone().into_iter().enumerate() {
            *self.tally.firings.entry(rule.clone()).or_default() += 1;
            self.tally.steps += 1;
            let fault = Fault::Step(rule);
            if !self.wants(&fault) {
                continue;
            }
            if let Some(flaw) = self.flaw(step) {
                // While shrinking, the steps before were not looked at, and the fault may be theirs.
                let is_inherited = self.focus.is_some() && step > 0 && self.flaw(step - 1).is_some();
                return if is_inherited { Ok(()) } else { fail(fault, format!("step {step} {flaw}")) };
            }
        }
        Ok(())
    }

    fn flaw(&mut self, step: usize) -> Option<String> {
        let plan = self.traced.plan(step);
        if let Err(error) = planlab_plan::verify(plan) {
            return Some(format!("is a {}", error.message));
        }
        match self.traced.check(step) {
            StepCheck::Compared(compared) => match compared.verdict {
                Verdict::Same => None,
                Verdict::Differs { missing, extra } => {
                    Some(format!("has {missing} rows missing and {extra} extra"))
                }
                // Shrinking has taken away what made the answer determinate.
                Verdict::Undetermined(_) if self.focus.is_some() => None,
                Verdict::Undetermined(why) => {
                    Some(format!("has other rows, which the step check excuses: {why}"))
                }
            },
            StepCheck::Failed(error, _) | StepCheck::Unmatched(error) if error.kind == ErrorKind::Limit => {
                self.tally.steps_too_large += 1;
                None
            }
            StepCheck::Failed(error, _) | StepCheck::Unmatched(error) => {
                Some(format!("fails: {}", error.message))
            }
        }
    }

    fn check_executable(&self, lab: &mut Lab, expected: &Rows) -> Checked {
        let plan = self.traced.plan(self.traced.step_count() - 1).to_executable();
        let flaw = match lab.0.trace_plan(&plan).and_then(|again| again.rows_as_written()) {
            Err(error) if error.kind == ErrorKind::Limit => None,
            Err(error) => Some(format!("fails: {}", error.message)),
            Ok(rows) => difference(self.traced.plan(0), rows.cells_from(0).collect(), expected),
        };
        flaw.map_or(Ok(()), |flaw| fail(Fault::Executable, format!("the executable plan {flaw}\n{plan}")))
    }

    fn check_printed(&self, lab: &mut Lab, step: usize, expected: &Rows) -> Checked {
        let sql = self.traced.sql(step);
        let flaw = match lab.trace(&sql).and_then(|again| again.rows_as_written()) {
            Err(error) if error.kind == ErrorKind::Limit => None,
            Err(error) => Some(format!("fails: {}", error.message)),
            Ok(rows) if rows.columns() != expected.columns() => {
                Some(format!("has the columns {:?}", rows.columns()))
            }
            Ok(rows) => difference(self.traced.plan(0), rows.cells_from(0).collect(), expected),
        };
        flaw.map_or(Ok(()), |flaw| fail(Fault::Printed, format!("step {step} {flaw}\n{sql}")))
    }

    /// False if DuckDB gave no answer, or a wrong one at first. Where its optimizer changes its answer, it is wrong
    /// one way or the other, so either may agree.
    fn check_in_duckdb(
        &mut self,
        duckdb: &mut DuckDb,
        sql: &str,
        expected: &Rows,
        fault: Fault,
    ) -> Result<bool, Failure> {
        let mut flaw = String::new();
        for optimizes in [true, false] {
            match duckdb
                .rows(self.tables, sql, optimizes)
                .map(|rows| difference(self.traced.plan(0), rows, expected))
            {
                Ok(Some(difference)) => flaw = difference,
                Ok(None) => {
                    self.tally.duckdb_agreed += 1;
                    self.tally.duckdb_corrected += u64::from(!optimizes);
                    return Ok(optimizes);
                }
                Err(_) if !optimizes => {}
                Err(message) => {
                    *self.tally.duckdb_refused.entry(gist(&message)).or_default() += 1;
                    return Ok(false);
                }
            }
        }
        let detail = if fault == Fault::Answer { format!("it {flaw}") } else { format!("it {flaw}\n{sql}") };
        Err(Failure { fault, detail })
    }
}

fn switch_rules_off(lab: &mut Lab) {
    lab.rows("SET planner.program = ''; SET rules.choose_cheapest_plan = off")
        .expect("a program may be empty");
}

/// Whether it is a dependent join, and none of those that have to stay lest they fail or run for ever.
fn should_be_unnested(node: &Plan, root: &Plan) -> bool {
    let Op::DependentJoin(dependent) = node.op() else { return false };
    let has = |plan: &Plan, is_wanted: fn(&Op<Plan>) -> bool| plan.nodes().any(|node| is_wanted(node.op()));
    let shields_with = dependent.guard.is_some()
        && has(&dependent.join.right, |op| matches!(op, Op::WithRef(_)))
        && has(root, |op| matches!(op, Op::With(with) if with.definition.props().can_fail));
    let may_end_recursion = has(root, |op| matches!(op, Op::Recursive(_)))
        && has(&dependent.join.right, |op| matches!(op, Op::Limit(limit) if limit.order.is_empty()));
    !shields_with && !may_end_recursion
}
