//! Running a query's last step in a chosen mode, for its pipelines and their code.

use planlab_plan::Result;
use planlab_protocol::{CodeRun, ExecMode};

use crate::Traced;
use crate::run::{Allowance, Ran};
use crate::task::{Monitor, finish};

impl Traced {
    /// Runs the last step, and gives what became of each pipeline.
    pub fn code(&self, mode: ExecMode) -> Result<CodeRun> {
        Ok(finish(self.run_for_code(mode, &Monitor::default()))?.1)
    }

    pub(crate) async fn run_for_code(&self, mode: ExecMode, monitor: &Monitor) -> Result<(Ran, CodeRun)> {
        let mut ran = self.run_aside(mode, true, monitor).await?;
        let (pipelines, cache) = (std::mem::take(&mut ran.pipelines), planlab_exec::cache_figures());
        let run = CodeRun { mode, pipelines, cache, elapsed_ms: ran.elapsed_ms };
        Ok((ran, run))
    }

    pub(crate) async fn run_in_mode(&self, mode: ExecMode, monitor: &Monitor) -> Result<Ran> {
        self.run_aside(mode, false, monitor).await
    }

    async fn run_aside(&self, mode: ExecMode, keeps_code: bool, monitor: &Monitor) -> Result<Ran> {
        let mut runner = self.runner.aside();
        runner.options.exec.mode = mode;
        let allowance = if keeps_code { Allowance::Shown } else { Allowance::Query };
        runner.run(self.plan(self.step_count() - 1), allowance, "Running the query", monitor).await
    }
}
