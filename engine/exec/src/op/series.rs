//! `generate_series`. Values are made a batch at a time, so a limit above ends a series of any length.

use planlab_plan::{self as plan, Error, Interval, Plan, Result, Value};
use planlab_storage::{Data, Vector};

use crate::batch::{BATCH_ROWS, Batch};
use crate::compile::{Compiled, Compiler, Demand};
use crate::expr::{Program, eval_all};
use crate::node::{Flow, Node, Operator, Outlet, Task};

/// The work of moving a timestamp through the calendar.
const CALENDAR_WORK: usize = 40;

struct Series {
    input: Node,
    /// The start, the stop and the step.
    bounds: Vec<Program>,
    runs_to_its_end: bool,
}

/// The values that one row has yet to give.
struct Progression {
    /// None once it has left the range of its type.
    next: Option<i64>,
    stop: i64,
    step: Step,
    rises: bool,
}

enum Step {
    Fixed(i64),
    Calendar(Interval),
}

pub(crate) fn compile(
    compiler: &mut Compiler,
    series: &plan::Series<Plan>,
    demand: Demand,
) -> Result<Compiled> {
    let input = compiler.node(&series.input, demand)?;
    let bounds = compiler.programs([&series.start, &series.stop, &series.step], &input.columns)?;
    let columns = input.columns.iter().chain([&series.column]).cloned().collect();
    Ok((Box::new(Series { input, bounds, runs_to_its_end: demand.all_rows }), columns))
}

impl Operator for Series {
    fn run<'a>(&'a self, mut out: Outlet<'a>) -> Task<'a> {
        Box::pin(async move {
            let meter = out.account.meter;
            self.input.run(meter, &mut async |batch| self.expand(&batch, &mut out).await).await
        })
    }
}

impl Series {
    async fn expand(&self, batch: &Batch, out: &mut Outlet<'_>) -> Flow {
        let account = out.account;
        let bounds = eval_all(&self.bounds, batch, account)?;
        let (mut rows, mut values) = (Vec::new(), Vec::new());
        let paired = |rows: &mut Vec<u32>, values: &mut Vec<i64>| {
            let values = Vector::new(Data::from_i64(std::mem::take(values).into()), None);
            batch.take(std::mem::take(rows)).with(values)
        };
        for row in (0..batch.rows()).filter(|&row| !bounds.iter().any(|bound| bound.is_null(row))) {
            let (start, stop) = (bounds[0].integer(row) as i64, bounds[1].integer(row) as i64);
            let mut progression = Progression::new(start, stop, &bounds[2].value(row, self.bounds[2].ty()))
                .map_err(|error| account.locate(error))?;
            if self.runs_to_its_end {
                account.foresee(progression.certain_len())?;
            }
            loop {
                values.extend(progression.by_ref().take(BATCH_ROWS - rows.len()));
                if matches!(progression.step, Step::Calendar(_)) {
                    account.work(CALENDAR_WORK * (values.len() - rows.len()));
                }
                rows.resize(values.len(), row as u32);
                if rows.len() < BATCH_ROWS {
                    break;
                }
                out.emit(paired(&mut rows, &mut values)).await?;
            }
        }
        out.emit(paired(&mut rows, &mut values)).await
    }
}

impl Progression {
    fn new(start: i64, stop: i64, step: &Value) -> Result<Progression> {
        let (step, length) = match step {
            Value::Interval(interval) => (Step::Calendar(*interval), interval.nominal_micros()),
            number => {
                let (length, _) = number.as_exact().unwrap_or_default();
                (Step::Fixed(length as i64), length)
            }
        };
        if length == 0 {
            return Err(Error::runtime("the step of a series cannot be zero"));
        }
        Ok(Progression { next: Some(start), stop, step, rises: length > 0 })
    }

    /// A number of values that it is sure to give.
    fn certain_len(&self) -> u64 {
        match (self.next, &self.step) {
            (Some(next), Step::Fixed(step)) if !self.is_past(next) => {
                (self.stop.abs_diff(next) / step.unsigned_abs()).saturating_add(1)
            }
            _ => 0,
        }
    }

    fn is_past(&self, value: i64) -> bool {
        if self.rises { value > self.stop } else { value < self.stop }
    }
}

impl Iterator for Progression {
    type Item = i64;

    /// Each value follows from the one before, so a month after January 31 twice is March 28.
    fn next(&mut self) -> Option<i64> {
        let value = self.next.filter(|&value| !self.is_past(value))?;
        self.next = match self.step {
            Step::Fixed(step) => value.checked_add(step),
            Step::Calendar(step) => step.after(value),
        };
        Some(value)
    }
}
