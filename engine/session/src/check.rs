//! Whether a step gives the rows that the query as written gives.

use planlab_optimizer::Estimator;
use planlab_plan::{ColumnSet, Error, ErrorKind, Limit, Op, Output, OutputColumn, Plan, Result};
use planlab_protocol::{Check, Compared, Verdict};

use crate::Traced;
use crate::compare::{Difference, difference};
use crate::options;
use crate::run::{Allowance, Ran};
use crate::task::{Monitor, finish};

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

    pub(crate) async fn compare(&self, step: usize, ran: &Ran, monitor: &Monitor) -> Check {
        let Baseline { first_failure, found } = self.baseline(monitor).await;
        let why_not_first = first_failure.map(|failure| failure.message);
        let Some((baseline, expected)) = found.filter(|(baseline, _)| *baseline == 0 || *baseline < step)
        else {
            return Check::NoBaseline(why_not_first.unwrap_or_default());
        };
        let verdict = match difference(&expected.rows, &ran.rows, monitor).await {
            Difference { missing: 0, extra: 0 } => Verdict::Same,
            Difference { missing, extra } => {
                match self.freedom(self.plan(baseline), missing == extra, monitor).await {
                    Some(why) => Verdict::Undetermined(why),
                    None => Verdict::Differs { missing, extra },
                }
            }
        };
        Check::Compared(Compared {
            baseline: baseline as u32,
            why_not_first,
            baseline_rows_handled: expected.rows_handled,
            verdict,
        })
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
        let mut estimator = Estimator::default();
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

    /// Why SQL leaves the rows of `root` open, if it really does on this data.
    async fn freedom(&self, root: &Plan, same_count: bool, monitor: &Monitor) -> Option<String> {
        if root.props().volatile {
            return Some("The query calls random(), so each run gives its own rows.".to_owned());
        }
        for node in root.nodes() {
            let Op::Limit(limit) = node.op() else { continue };
            // The outermost limit fixes the number of rows, whichever it picks.
            let is_outermost = root.op().inputs()[0].is(node);
            if (same_count || !is_outermost)
                && self.cuts_through_ties(root, node, limit, monitor).await.unwrap_or(true)
            {
                return Some("A LIMIT cuts through rows that its order does not tell apart, so SQL allows either result.".to_owned());
            }
        }
        None
    }

    /// Fails for a limit that cannot run by itself, as in a correlated subquery.
    async fn cuts_through_ties(
        &self,
        root: &Plan,
        node: &Plan,
        limit: &Limit<Plan>,
        monitor: &Monitor,
    ) -> Result<bool> {
        let keys: ColumnSet = limit.order.iter().map(|key| &key.column).collect();
        if limit.input.props().is_unique_on(&keys) {
            return Ok(false);
        }
        let end = limit.fetch.map(|fetch| limit.offset.saturating_add(fetch));
        let fetch = Some(end.unwrap_or(limit.offset).saturating_add(1));
        let columns =
            limit.order.iter().map(|key| OutputColumn { name: String::new(), column: key.column.clone() });
        let probe = root.with_op(Output {
            input: node.with_op(Limit { offset: 0, fetch, ..limit.clone() }),
            columns: columns.collect(),
            order: limit.order.clone(),
        });
        planlab_plan::verify(&probe)?;
        let rows = self.runner.run(&probe, Allowance::Step, "Looking for ties", monitor).await?.rows;
        let tied = |cut: usize| {
            rows.values(cut - 1).iter().zip(rows.values(cut)).all(|(a, b)| a.compare(&b).is_eq())
        };
        let cuts = [Some(limit.offset), end].into_iter().flatten();
        Ok(cuts.filter(|cut| (1..rows.count() as u64).contains(cut)).any(|cut| tied(cut as usize)))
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
}
