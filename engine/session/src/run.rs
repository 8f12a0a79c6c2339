//! Running one plan under budgets.

use std::rc::Rc;

use planlab_exec::{Budget, JoinFilters, Tactics};
use planlab_plan::{Error, Expr, Plan, Resource, Result, Span};
use planlab_protocol::{Effort, NodeRows, PipelineRun};

use crate::lifecycle::Foreman;
use crate::options::{Limit, Options};
use crate::tables::Tables;
use crate::task::{Clock, Monitor};
use crate::workers::{Pool, Supervised};
use crate::{Rows, Session};

/// The tables and options as they were when a query was planned.
#[derive(Clone)]
pub(crate) struct Runner {
    pub tables: Tables,
    pub options: Options,
    pub clock: Clock,
    pub pool: Option<Rc<Pool>>,
    /// For a prepared query, a literal for each parameter.
    pub arguments: Vec<Expr>,
    /// Its EXECUTE, where errors are placed, since its own words may be in another script.
    pub executed_at: Option<Span>,
}

/// Early steps are often huge products, so they get a smaller budget than the plan that answers the query.
#[derive(Clone, Copy)]
pub(crate) enum Allowance {
    Query,
    /// That of a query, whose generated code is kept for showing.
    Shown,
    Step,
}

#[derive(Clone)]
pub(crate) struct Ran {
    pub rows: Rc<Rows>,
    pub nodes: Vec<NodeRows>,
    /// Empty unless one was compiled, or its code is to be shown.
    pub pipelines: Vec<PipelineRun>,
    pub rows_handled: u64,
    pub elapsed_ms: f64,
}

impl From<Ran> for Effort {
    fn from(Ran { nodes, rows_handled, elapsed_ms, .. }: Ran) -> Effort {
        Effort { nodes, rows_handled, elapsed_ms }
    }
}

impl Runner {
    /// The rows that a plan may handle on tables of a few rows.
    pub const SMALL_BUDGET: u64 = 100_000;

    pub fn of(session: &Session, tables: Tables, options: &Options) -> Runner {
        let (clock, pool) = (session.clock, session.pool.clone());
        Runner { tables, options: options.clone(), clock, pool, arguments: Vec::new(), executed_at: None }
    }

    /// One whose runs no later query learns from.
    pub fn aside(&self) -> Runner {
        let mut runner = self.clone();
        runner.options.planner.history = Default::default();
        runner
    }

    /// The plan as it runs and prints as SQL: without parameters.
    pub fn bound(&self, plan: &Plan) -> Plan {
        plan.with_arguments(&self.arguments)
    }

    pub fn aside_for_small_tables(&self) -> Runner {
        let mut runner = self.aside();
        runner.options.set_limit(Limit::StepRows, Runner::SMALL_BUDGET);
        runner
    }

    pub async fn run(
        &self,
        plan: &Plan,
        allowance: Allowance,
        activity: &str,
        monitor: &Monitor,
    ) -> Result<Ran> {
        self.run_under(None, plan, allowance, activity, monitor).await
    }

    /// A Foreman hears when the plan starts and runs, and what its fragments did.
    pub async fn run_under(
        &self,
        foreman: Option<&Foreman>,
        plan: &Plan,
        allowance: Allowance,
        activity: &str,
        monitor: &Monitor,
    ) -> Result<Ran> {
        let (row_limit, time_limit) = match allowance {
            Allowance::Query | Allowance::Shown => (Limit::Rows, Limit::Time),
            Allowance::Step => (Limit::StepRows, Limit::StepTime),
        };
        let budget =
            Budget { rows: self.options.limit(row_limit), memory_bytes: self.options.limit(Limit::Memory) };
        let advise = |error: Error| match self.executed_at {
            Some(span) => with_advice(error, row_limit).moved_to(span),
            None => with_advice(error, row_limit),
        };
        let plan = &self.bound(plan);

        let start = (self.clock)();
        let keeps_code = matches!(allowance, Allowance::Shown);
        let mut tactics = Tactics {
            mode: self.options.exec.mode,
            join_filters: self.options.exec.join_filters,
            keeps_code,
            clock: self.clock,
        };
        // It learns only from operators that got all of their rows.
        if self.options.planner.true_counts && tactics.join_filters == JoinFilters::Auto {
            tactics.join_filters = JoinFilters::Off;
        }
        let mut run = Supervised::start(self, plan, (budget, tactics), foreman, monitor).map_err(advise)?;
        let result = loop {
            if let Some(result) = run.advance().map_err(advise)? {
                break result;
            }
            let allowed = self.options.limit(time_limit);
            if (self.clock)() - start > allowed as f64 {
                let message = format!("the plan ran past the time limit of {}", time_limit.show(allowed));
                return Err(Error::limit(advice(&message, time_limit)));
            }
            run.pause(activity, monitor).await;
        };
        let (execution, nodes) = (&run.execution, run.execution.node_rows());
        self.options.planner.history.record(plan, &nodes);
        let has_code = keeps_code || nodes.iter().any(|node| node.is_compiled);
        Ok(Ran {
            rows: Rc::new(Rows::executed(plan, result)),
            nodes,
            pipelines: if has_code { execution.pipelines() } else { Vec::new() },
            rows_handled: execution.rows_handled(),
            elapsed_ms: (self.clock)() - start,
        })
    }
}

/// The executor knows its budgets by size alone, so the option's name is added here. No option raises its
/// other limits.
fn with_advice(error: Error, row_limit: Limit) -> Error {
    let limit = match error.exceeded {
        Some(Resource::Memory) => Limit::Memory,
        Some(Resource::Rows) => row_limit,
        None => return error,
    };
    Error { message: advice(&error.message, limit), ..error }
}

pub(crate) fn advice(message: &str, limit: Limit) -> String {
    format!("{} (SET {} raises the limit)", message.trim_end_matches('.'), limit.name())
}
