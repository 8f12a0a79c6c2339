//! A session for tests, which puts every step of a trace to the proof.

use std::rc::Rc;
use std::sync::Arc;

use planlab_formats::AllFormats;
use planlab_protocol::{StopCause, Verdict};
use planlab_session::{
    ErrorKind, ReadRequest, Result, Rows, Session, Statement, StepCheck, Threads, Traced, parse_script,
};

pub struct Lab(pub Session);

/// What a proof of all steps found.
pub struct Proof {
    /// The rule of each step after step 0.
    pub fired: Vec<String>,
    /// The rules that declined at any step.
    pub declined: Vec<String>,
    /// The answer, as in [`Lab::rows`].
    pub rows: Vec<String>,
    /// The steps that were too large to run as they stand. Their SQL was still checked.
    pub over_budget: usize,
}

impl Lab {
    /// Its clock stands still, so that no test depends on the speed of the machine.
    pub fn empty() -> Lab {
        Lab(Session::new(|| 0.0).with_formats(Rc::new(AllFormats)).with_workers(Threads::new(|| 0.0)))
    }

    pub fn with_samples() -> Lab {
        let mut lab = Lab::empty();
        lab.0.load_samples();
        lab
    }

    pub fn load(&mut self, file_name: &str, bytes: impl Into<Vec<u8>>) {
        let request = ReadRequest::of_file(file_name, Arc::new(bytes.into()));
        self.0.load(&AllFormats, None, request).unwrap_or_else(|error| panic!("{error}"));
    }

    /// The last statement's rows in their order, each as its cells with `|` between them.
    pub fn rows(&mut self, script: &str) -> Result<Vec<String>> {
        Ok(self.answer(parse_script(script))?.map(|(_, rows)| rows).unwrap_or_default())
    }

    fn answer(
        &mut self,
        statements: impl IntoIterator<Item = Result<Statement>>,
    ) -> Result<Option<(Vec<String>, Vec<String>)>> {
        let mut last = None;
        for statement in statements {
            last = self.0.execute(&statement?)?;
        }
        let names = |rows: &Rows| rows.columns().iter().map(|column| column.name.clone()).collect();
        Ok(last.map(|rows| (names(&rows), lines(&rows))))
    }

    /// Runs the earlier statements and traces the last.
    pub fn trace(&mut self, script: &str) -> Result<Traced> {
        let mut statements = parse_script(script).into_iter().collect::<Result<Vec<_>>>()?;
        let last = statements.pop().expect("there is a statement");
        statements.iter().try_for_each(|statement| self.0.execute(statement).map(drop))?;
        let Statement::Query(query) = &*self.0.resolve(&last)? else { panic!("no query in {script}") };
        self.0.trace(query)
    }

    /// Panics unless each step is well formed, changes the plan, gives a reason, has step 0's rows, and
    /// prints as SQL that gives those rows and names again. Options are reset afterwards.
    pub fn prove(&mut self, script: &str) -> Proof {
        let traced = self.trace(script).unwrap_or_else(|error| panic!("{error}\n{script}"));
        let answer =
            self.answer(parse_script(script).pop()).unwrap_or_else(|error| panic!("{error}\n{script}"));
        let (names, rows) = answer.expect("a query has a result");
        self.rows("RESET ALL").expect("options can be reset");

        let summary = traced.summary(0);
        let runaway = summary.stops.iter().find(|stop| stop.cause != StopCause::MatchLimit);
        assert_eq!(runaway, None, "{script}");
        let mut over_budget = 0;
        for (index, step) in summary.steps.iter().enumerate() {
            let (plan, sql) = (traced.plan(index), traced.sql(index));
            let place = format!("step {index} ({:?}) of\n{script}\n{plan}\n{sql}", step.rule);
            planlab_plan::verify(plan).unwrap_or_else(|error| panic!("{error}\n{place}"));
            assert!(
                index == 0 || plan.to_string() != traced.plan(index - 1).to_string(),
                "no change at {place}"
            );
            assert!(step.reason.ends_with('.'), "no reason at {place}");
            match traced.check(index) {
                StepCheck::Compared(compared) => assert_eq!(compared.verdict, Verdict::Same, "{place}"),
                StepCheck::Failed(error, _) | StepCheck::Unmatched(error) => {
                    assert_eq!(error.kind, ErrorKind::Limit, "{error}\n{place}");
                    over_budget += 1;
                }
            }
            let again = self.answer(parse_script(&sql)).unwrap_or_else(|error| panic!("{error}\n{place}"));
            let again = again.map(|(names, rows)| (names, sorted(rows)));
            assert_eq!(again, Some((names.clone(), sorted(rows.clone()))), "the SQL of {place}");
        }
        let fired = summary.steps.into_iter().filter_map(|step| step.rule).collect();
        Proof {
            fired,
            declined: (0..traced.step_count())
                .flat_map(|step| traced.declined(step))
                .map(|decline| decline.rule)
                .collect(),
            rows,
            over_budget,
        }
    }
}

/// Doubles are cut to nine digits, since the order of a sum decides the rest.
pub fn lines(rows: &Rows) -> Vec<String> {
    let line = |cells: Vec<Option<String>>| {
        let shown = cells.into_iter().zip(rows.columns()).map(|(cell, column)| match cell {
            None => "NULL".to_owned(),
            Some(text) if column.type_name == "DOUBLE" => rounded(&text).unwrap_or(text),
            Some(text) => text,
        });
        shown.collect::<Vec<_>>().join("|")
    };
    rows.cells_from(0).map(line).collect()
}

pub(crate) fn rounded(double: &str) -> Option<String> {
    let short: f64 = format!("{:.8e}", double.parse::<f64>().ok()? + 0.0).parse().ok()?;
    Some(short.to_string())
}

pub fn sorted(mut rows: Vec<String>) -> Vec<String> {
    rows.sort();
    rows
}
