//! Measuring what a lesson says of a script, and what an exercise asks of an answer.

use planlab_optimizer::Cause;
use planlab_plan::{Arrange, Error, Plan, Result, comma_separated, counted};
use planlab_protocol::{
    Act, Cell, CodeFigure, Contrast, Examination, ExecMode, Figure, MatchStage, Measure, Measured, Mistake,
    Moment, Outcome, RowChanges, RowSample, Tally,
};
use planlab_sql::{Statement, statements};

use super::duel::Duel;
use super::rule_named;
use crate::run::Allowance;
use crate::task::{Monitor, finish};
use crate::{Session, Traced};

/// `Measure::Values` is for results that fit into a sentence.
const MOST_VALUES: usize = 20;

impl Session {
    /// Nothing in this session changes.
    pub fn examine(&self, examination: &Examination) -> Result<Vec<Measured>> {
        finish(self.scratch().examine_in_slices(examination, &Monitor::default()))
    }

    pub(crate) async fn examine_in_slices(
        mut self,
        Examination { sql, mistake, measures }: &Examination,
        monitor: &Monitor,
    ) -> Result<Vec<Measured>> {
        let mut script = statements(sql).collect::<Result<Vec<_>>>()?;
        let Some(Statement::Query(query)) = script.pop() else {
            return Err(Error::syntax("the script must end in a query"));
        };
        for statement in &script {
            self.run_in_slices(statement, None, monitor).await?;
        }
        let subject = Subject { traced: &self.trace(&query)?, mistake: mistake.as_ref(), monitor };
        let mut values = Vec::new();
        for measure in measures {
            values.push(subject.measure(measure).await.map_err(|error| error.message));
        }
        Ok(values)
    }
}

struct Subject<'a> {
    traced: &'a Traced,
    mistake: Option<&'a Mistake>,
    monitor: &'a Monitor,
}

impl Subject<'_> {
    async fn measure(&self, measure: &Measure) -> Result<String> {
        let (traced, trace) = (self.traced, &self.traced.trace);
        let number = match measure {
            Measure::Values(outcome) => return values(self.rows(*outcome).await?),
            Measure::DifferenceFrom(solution) => return self.difference_from(solution).await,
            Measure::Rows(outcome) => self.rows(*outcome).await?.count as f64,
            Measure::Rewrites => traced.last_rewrite() as f64,
            Measure::Loops => {
                trace.stops.iter().filter(|stop| matches!(stop.cause, Cause::Cycle { .. })).count() as f64
            }
            Measure::Groups => traced.searched()?.memo().groups.len() as f64,
            Measure::Matches => {
                traced.reflection_verdicts().iter().filter(|own| own.stage >= MatchStage::Matched).count()
                    as f64
            }
            Measure::Firings(name) => {
                let rule = rule_named(name)?;
                trace.steps.iter().filter(|step| step.rule == Some(rule)).count() as f64
            }
            Measure::Declines(name) => {
                let rule = rule_named(name)?;
                let mut all = trace.steps.iter().flat_map(|step| &step.declined).chain(&trace.declined);
                f64::from(all.any(|decline| decline.rule == rule))
            }
            Measure::NextCalls => self.next_calls(None).await?,
            Measure::Code(figure) => self.of_code(*figure).await? as f64,
            Measure::Step(moment) => self.step(moment)? as f64,
            Measure::Work(moment) => traced.run(self.step(moment)?, self.monitor).await?.rows_handled as f64,
            Measure::Cost(moment) => traced.cost_of(traced.plan(self.step(moment)?)),
            Measure::Operator(figure, words, moment) => {
                self.of_operator(*figure, words, self.step(moment)?).await?
            }
        };
        Ok(number.to_string())
    }

    fn step(&self, moment: &Moment) -> Result<usize> {
        let step = moment.in_trace(&self.traced.summary(0)).ok_or_else(|| match moment {
            Moment::Before(rule) | Moment::After(rule) => {
                rule_named(rule).err().unwrap_or_else(|| Error::runtime(format!("{rule} does not fire")))
            }
            _ => Error::runtime(format!("the last step is {}", self.traced.step_count() - 1)),
        })?;
        Ok(step as usize)
    }

    async fn of_operator(&self, figure: Figure, words: &str, step: usize) -> Result<f64> {
        let (plan, start) = (self.traced.plan(step), words.to_lowercase());
        let mut named =
            plan.nodes().filter(|node| node.describe().to_string().to_lowercase().starts_with(&start));
        if figure == Figure::Count {
            return Ok(named.count() as f64);
        }
        let node: &Plan =
            named.next().ok_or_else(|| Error::runtime(format!("step {step} has no \"{words}\"")))?;
        if figure == Figure::NextCalls {
            return match step + 1 == self.traced.step_count() {
                true => self.next_calls(Some(node.id().0)).await,
                false => Err(Error::runtime("only the last step runs as iterators")),
            };
        }
        if figure == Figure::Estimate {
            let mut estimator = self.traced.estimator();
            estimator.rows(plan);
            return Ok(estimator.rows(node));
        }
        let ran = self.traced.run(step, self.monitor).await?;
        let own = ran.nodes.iter().find(|rows| rows.node == node.id().0);
        let needed = |tally: Tally| tally.read + tally.cached;
        let count = own.and_then(|own| match figure {
            Figure::Runs => Some(own.runs),
            Figure::RowGroups => Some(needed(own.scan?.row_groups)),
            Figure::Bytes => Some(needed(own.scan?.bytes)),
            _ => Some(own.rows),
        });
        count
            .map(|count| count as f64)
            .ok_or_else(|| Error::runtime(format!("\"{words}\" reads no row groups")))
    }

    /// Those that one operator gets, or all.
    async fn next_calls(&self, node: Option<u32>) -> Result<f64> {
        let iteration = self.traced.iterate_in_slices(self.monitor).await;
        if iteration.is_cut_short {
            return Err(Error::limit("it has too many rows to run as iterators"));
        }
        let own = iteration.events.iter().filter(|event| node.is_none_or(|node| node == event.node));
        let calls = own.filter(|event| event.act == Act::Next).count() as f64;
        iteration.failure.map_or(Ok(calls), |why| Err(Error::runtime(why)))
    }

    async fn of_code(&self, figure: CodeFigure) -> Result<usize> {
        let pipelines = self.traced.run_for_code(ExecMode::Compiled, self.monitor).await?.1.pipelines;
        let routines = pipelines.iter().flat_map(|pipeline| &pipeline.routines);
        let programs = pipelines.iter().flat_map(|pipeline| &pipeline.calc_steps).map(|step| &step.program);
        Ok(match figure {
            CodeFigure::Pipelines => pipelines.len(),
            CodeFigure::CalcTerms => {
                let terms =
                    programs.map(|lines| lines.iter().filter(|line| line.text.starts_with('$')).count());
                terms.max().unwrap_or(0)
            }
            CodeFigure::Calls => routines.map(|routine| routine.calls as usize).sum(),
            CodeFigure::Parameters => routines.map(|routine| routine.parameters.len()).sum(),
        })
    }

    async fn rows(&self, outcome: Outcome) -> Result<RowSample> {
        let traced = self.traced;
        let all = |ran: crate::run::Ran| RowSample {
            count: ran.rows.count() as u64,
            first_rows: ran.rows.cells_from(0).take(MOST_VALUES).collect(),
        };
        if outcome == Outcome::Right {
            return traced.run(traced.step_count() - 1, self.monitor).await.map(all);
        }
        let mistake =
            self.mistake.ok_or_else(|| Error::runtime("this query has no rule or wrong query to try"))?;
        let duel = traced.duel(&mistake.in_trace(&traced.summary(0)))?;
        let ([sound, doubtful], contrast) = duel.fight([Allowance::Step; 2], self.monitor).await;
        sound?;
        match (outcome, contrast) {
            (Outcome::Lost, Contrast::Differs(changes)) => Ok(changes.lost),
            (Outcome::Gained, Contrast::Differs(changes)) => Ok(changes.gained),
            (Outcome::Wrong, _) => doubtful.map(all),
            (_, Contrast::Fails(_)) => Ok(RowSample::default()),
            _ => doubtful.map(|_| RowSample::default()),
        }
    }

    async fn difference_from(&self, solution: &str) -> Result<String> {
        let (answer, solution) = (self.traced, &self.traced.trace_beside(solution)?);
        let duel_at = |step: fn(&Traced) -> usize| {
            Duel::of_queries(solution.plan(step(solution)), answer.plan(step(answer)), solution)
        };
        let here = match duel_at(|traced| traced.step_count() - 1) {
            Ok(duel) => duel.fight([Allowance::Query; 2], self.monitor).await.1,
            Err(error) => return Ok(error.message),
        };
        if let Some(fault) = fault_of(&here) {
            return Ok(fault);
        }
        // A physical plan may rest on indexes and orders that made-up tables lack.
        let found = duel_at(Traced::last_rewrite)?.hunt(self.monitor).await?.found;
        Ok(found.map_or_else(String::new, |found| {
            let tables = found.tables.iter().map(|table| {
                let names = comma_separated(table.columns.iter().map(|column| &column.name));
                format!("{} ({names}) has {}", table.name, listed(&table.rows))
            });
            let (tables, fault) = (tables.collect::<Vec<_>>().join(" and "), fault_of(&found.contrast));
            format!("it is right on this data, but not on all. If {tables}, {}", fault.unwrap_or_default())
        }))
    }
}

fn text_of(cell: &Cell) -> &str {
    cell.as_deref().unwrap_or("NULL")
}

fn values(rows: RowSample) -> Result<String> {
    if rows.count > MOST_VALUES as u64 {
        return Err(Error::runtime(format!("{} are too many to list", counted(rows.count, "row"))));
    }
    let mut cells: Vec<&str> = rows.first_rows.iter().filter_map(|row| row.first()).map(text_of).collect();
    cells.arrange();
    Ok(cells.join(", "))
}

fn listed(rows: &[Vec<Cell>]) -> String {
    match rows {
        [] => "no rows".to_owned(),
        _ => {
            comma_separated(rows.iter().map(|row| format!("({})", comma_separated(row.iter().map(text_of)))))
        }
    }
}

fn fault_of(contrast: &Contrast) -> Option<String> {
    let some = |rows: &RowSample| {
        let such_as = if rows.count > 1 { ", such as" } else { ":" };
        Some(format!("{}{such_as} {}", counted(rows.count, "row"), listed(rows.first_rows.get(..1)?)))
    };
    match contrast {
        Contrast::Same(_) => None,
        // To let this pass would let any rows pass.
        Contrast::Undetermined(why) => {
            Some(format!("it differs from the solution, whose rows are not determined. {why}"))
        }
        Contrast::Fails(why) | Contrast::Unknown(why) => Some(format!("it fails: {why}")),
        Contrast::Differs(RowChanges { lost, gained, .. }) => {
            let parts = [
                some(lost).map(|rows| format!("misses {rows}")),
                some(gained).map(|rows| format!("wrongly gives {rows}")),
            ];
            Some(format!("it {}", parts.into_iter().flatten().collect::<Vec<_>>().join(", and ")))
        }
    }
}
