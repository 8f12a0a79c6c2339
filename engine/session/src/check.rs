//! Whether a step gives the rows that the query as written gives.

use std::rc::Rc;

use planlab_plan::{Error, ErrorKind, Plan, Result};
use planlab_protocol::{Check, Compared, Verdict};

use crate::compare::{Difference, difference};
use crate::options;
use crate::run::Ran;
use crate::task::{Monitor, finish};
use crate::{Rows, Traced};

/// How many steps after step 0 are tried as a baseline, since each failure costs a whole budget.
const MAX_STAND_INS: usize = 3;

/// The step that the others are compared with.
#[derive(Clone)]
pub(crate) struct Baseline {
    /// What stopped step 0, if anything did.
    pub first_failure: Option<Error>,
    pub found: Option<(usize, Ran)>,
}

/// What came of running a step and comparing it.
pub enum StepCheck {
    Compared(Compared),
    /// The step ran, but there is nothing to compare it with. This is what stopped step 0.
    Unmatched(Error),
    /// The step failed. The flag tells whether step 0 fails in the same way.
    Failed(Error, bool),
}

impl Traced {
    /// Runs a step to its end, and compares its rows with those of step 0.
    pub fn check(&self, step: usize) -> StepCheck {
        let monitor = &Monitor::default();
        let baseline = finish(self.baseline(monitor));
        let ran = match (&baseline.first_failure, step) {
            (Some(failure), 0) => Err(failure.clone()),
            _ => finish(self.run(step, monitor)),
        };
        match ran {
            Ok(ran) => match finish(self.compare(step, &ran, monitor)) {
                Check::Compared(compared) => StepCheck::Compared(compared),
                Check::NoBaseline(why) => {
                    StepCheck::Unmatched(baseline.first_failure.unwrap_or(Error::limit(why)))
                }
            },
            Err(error) => {
                let alike = baseline.first_failure.is_some_and(|first| first.kind == error.kind);
                StepCheck::Failed(error, alike)
            }
        }
    }

    /// The rows of step 0, which [`Traced::check`] compares the others with.
    pub fn rows_as_written(&self) -> Result<Rc<Rows>> {
        match finish(self.baseline(&Monitor::default())) {
            Baseline { first_failure: None, found: Some((_, ran)) } => Ok(ran.rows),
            failed => Err(failed.first_failure.unwrap_or_else(|| Error::internal("step 0 has no rows"))),
        }
    }

    pub(crate) async fn compare(&self, step: usize, ran: &Ran, monitor: &Monitor) -> Check {
        let Baseline { first_failure, found } = self.baseline(monitor).await;
        let why_not_first = first_failure.map(|failure| failure.message);
        let Some((baseline, expected)) = found.filter(|(baseline, _)| *baseline == 0 || *baseline < step)
        else {
            return Check::NoBaseline(why_not_first.unwrap_or_default());
        };
        let verdict = self.verdict(self.plan(baseline), &expected, ran, monitor).await;
        Check::Compared(Compared {
            baseline: baseline as u32,
            why_not_first,
            baseline_rows_handled: expected.rows_handled,
            verdict,
        })
    }

    /// `expected` is a run of `plan`.
    pub(crate) async fn verdict(&self, plan: &Plan, expected: &Ran, ran: &Ran, monitor: &Monitor) -> Verdict {
        let Difference { missing, extra } = difference(&expected.rows, &ran.rows, monitor).await;
        match (missing.len() as u64, extra.len() as u64) {
            (0, 0) => Verdict::Same,
            (missing, extra) => match self.runner.freedom(plan, missing == extra, monitor).await {
                Some(why) => Verdict::Undetermined(why),
                None => Verdict::Differs { missing, extra },
            },
        }
    }

    async fn baseline(&self, monitor: &Monitor) -> Baseline {
        if let Some(known) = self.baseline.get() {
            return known.clone();
        }
        let baseline = match self.run(0, monitor).await {
            Ok(ran) => Baseline { first_failure: None, found: Some((0, ran)) },
            Err(error) if error.kind == ErrorKind::Limit => {
                Baseline { first_failure: Some(error), found: self.stand_in(monitor).await }
            }
            Err(error) => Baseline { first_failure: Some(error), found: None },
        };
        self.baseline.get_or_init(|| baseline).clone()
    }

    /// An early step that ends within the budget. Estimates say which are worth a try.
    async fn stand_in(&self, monitor: &Monitor) -> Option<(usize, Ran)> {
        let mut estimator = self.estimator();
        let mut affordable = self.runner.options.limit(options::Limit::StepRows) as f64;
        let mut tries = 0;
        for step in 1..self.step_count() {
            let work = estimator.work(self.plan(step));
            if work > affordable || tries == MAX_STAND_INS {
                continue;
            }
            match self.run(step, monitor).await {
                Ok(ran) => return Some((step, ran)),
                Err(_) => (affordable, tries) = (work / 2.0, tries + 1),
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Session, Statement, parse_script};

    /// The verdict on a "rewrite" of the first query into the second.
    fn verdict(written: &str, rewritten: &str) -> Verdict {
        let mut session = Session::new(|| 0.0);
        session.load_samples();
        let mut trace = |sql| match parse_script(sql).remove(0).unwrap() {
            Statement::Query(query) => session.trace(&query).unwrap(),
            _ => panic!("not a query"),
        };
        let monitor = &Monitor::default();
        let ran = finish(trace(rewritten).run(0, monitor)).unwrap();
        match finish(trace(written).compare(1, &ran, monitor)) {
            Check::Compared(compared) => compared.verdict,
            Check::NoBaseline(why) => panic!("{why}"),
        }
    }

    #[test]
    fn an_unsound_rewrite_is_caught() {
        let verdict = verdict("SELECT name FROM emp WHERE sal = sal", "SELECT name FROM emp");
        assert_eq!(verdict, Verdict::Differs { missing: 0, extra: 1 });
    }

    #[test]
    fn a_limit_excuses_a_difference_only_if_it_cuts_through_a_tie() {
        let top = |count| format!("SELECT name FROM emp ORDER BY sal DESC NULLS LAST LIMIT {count}");
        let last = |count| format!("SELECT name FROM emp ORDER BY id DESC LIMIT {count}");
        assert!(matches!(verdict(&top(1), &last(1)), Verdict::Undetermined(_)));
        assert_eq!(verdict(&top(2), &last(2)), Verdict::Differs { missing: 2, extra: 2 });
        assert_eq!(verdict(&top(1), &last(2)), Verdict::Differs { missing: 1, extra: 2 });
    }

    fn is_open(written: &str, rewritten: &str) -> bool {
        let verdict = verdict(written, rewritten);
        assert_ne!(verdict, Verdict::Same, "{written}");
        matches!(verdict, Verdict::Undetermined(_))
    }

    const PAIRS: &str = "(VALUES (1, 'a'), (1, 'b'), (2, 'c'), (2, 'c')) v (k, x)";

    #[test]
    fn a_window_excuses_a_difference_only_if_peers_differ() {
        let numbered = |rest| format!("SELECT x, row_number() OVER (ORDER BY {rest}) FROM {PAIRS}");
        assert!(is_open(&numbered("k"), &numbered("x DESC")));
        assert!(!is_open(&numbered("k, x"), &numbered("x DESC")));
        assert!(!is_open(&numbered("k"), &format!("{} LIMIT 3", numbered("k"))));
        assert!(!is_open(&numbered("k").replace("row_number", "rank"), &numbered("x DESC")));
    }

    #[test]
    fn distinct_on_excuses_a_difference_only_if_its_order_leaves_a_choice() {
        let first = |order| format!("SELECT DISTINCT ON (k) x FROM {PAIRS} ORDER BY {order}");
        assert!(is_open(&first("k"), "VALUES ('z'), ('c')"));
        assert!(!is_open(&first("k, x"), &first("k, x DESC")));
    }

    #[test]
    fn an_aggregate_excuses_a_difference_only_if_the_order_of_its_rows_is_open() {
        let joined = |order| format!("SELECT string_agg(x, '' {order}) FROM {PAIRS}");
        assert!(is_open(&joined(""), "SELECT 'ccba'"));
        assert!(is_open(&joined("ORDER BY k"), "SELECT 'ccba'"));
        assert!(!is_open(&joined("ORDER BY x"), "SELECT 'ccba'"));
    }

    #[test]
    fn ties_are_looked_for_inside_a_correlated_subquery() {
        let picked =
            |k| format!("SELECT (SELECT x FROM {PAIRS} WHERE k = n LIMIT 1) FROM (VALUES ({k})) o (n)");
        assert!(is_open(&picked(1), "SELECT 'z'"));
        assert!(!is_open(&picked(2), "SELECT 'z'"));
    }
}
