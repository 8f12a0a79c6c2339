//! The last step of a trace, run interpreted and compiled in turns.

use planlab_plan::Result;
use planlab_protocol::{ExecMode, Race};

use crate::Traced;
use crate::task::Monitor;

const MOST_TURNS: usize = 5;
const FEWEST_TURNS: usize = 2;
/// No further turn begins after this.
const PATIENCE_MS: f64 = 5000.0;

impl Traced {
    pub(crate) async fn race(&self, monitor: &Monitor) -> Result<Race> {
        // This run also decodes the columns, which neither side should pay for.
        let expected = self.run_in_mode(ExecMode::Interpreted, monitor).await?;
        planlab_runtime::empty_cache();
        let first = self.run_in_mode(ExecMode::Compiled, monitor).await?;
        let routines = || first.pipelines.iter().flat_map(|pipeline| &pipeline.routines);
        let mut race = Race {
            first_ms: first.elapsed_ms,
            compiling_ms: routines().map(|routine| routine.generate_ms + routine.compile_ms).sum(),
            routines: routines().count() as u32,
            interpreted_ms: Vec::new(),
            compiled_ms: Vec::new(),
            rows: first.rows.count() as u64,
            verdict: self.verdict(self.plan(self.step_count() - 1), &expected, &first, monitor).await,
        };
        drop((expected, first));
        let start = (self.runner.clock)();
        for turn in 0..MOST_TURNS {
            if turn >= FEWEST_TURNS && (self.runner.clock)() - start > PATIENCE_MS {
                break;
            }
            let sides = [
                (ExecMode::Interpreted, &mut race.interpreted_ms),
                (ExecMode::Compiled, &mut race.compiled_ms),
            ];
            for (mode, times) in sides {
                monitor.pause("Racing", 0, Some(turn as f64 / MOST_TURNS as f64)).await;
                times.push(self.run_in_mode(mode, monitor).await?.elapsed_ms);
            }
        }
        Ok(race)
    }
}
