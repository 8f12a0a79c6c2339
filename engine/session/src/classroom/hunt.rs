//! Searching small tables for one on which two plans differ.

use std::sync::Arc;

use fastrand::Rng;
use planlab_plan::{Plan, Result};
use planlab_protocol::{ConstraintKind, Contrast, CounterExample, Hunt};
use planlab_sql::parse_query;

use super::duel::Duel;
use super::small_tables::{Database, Schema};
use crate::Session;
use crate::quote::quoted;
use crate::run::{Allowance, Runner};
use crate::task::Monitor;

const MOST_TRIES: u32 = 2000;
/// A large query gets fewer tries. The bound is a count, so that a whole class gets the same answer.
const MOST_OPERATORS_RUN: usize = 60_000;
const MOST_ROWS_HANDLED: u64 = 5_000_000;

struct Hunter<'a> {
    duel: &'a Duel,
    schema: Schema,
    /// Each gives the rows that break a CHECK.
    checks: Vec<Plan>,
    monitor: &'a Monitor,
}

impl Duel {
    pub(crate) async fn hunt(&self, monitor: &Monitor) -> Result<Hunt> {
        let plans = [&self.sound, &self.doubtful];
        let checks = self.checks(&Schema::of(&plans, &[]))?;
        let hunter = Hunter { duel: self, schema: Schema::of(&plans, &checks), checks, monitor };
        let most_tries = match hunter.schema.tables.is_empty() {
            true => 1,
            false => MOST_TRIES.min((MOST_OPERATORS_RUN / self.sound.size()) as u32 + 1),
        };
        let (mut random, mut handled) = (Rng::with_seed(0), 0);
        let mut hunt = Hunt { tries: 0, most_rows: hunter.schema.most_rows as u32, found: None };
        for attempt in 0..most_tries {
            let fraction = f64::from(attempt) / f64::from(most_tries);
            monitor.pause("Searching small tables", handled, Some(fraction)).await;
            let database = hunter.schema.database(&mut random);
            let (contrast, rows) = hunter.try_on(&database).await?;
            hunt.tries += u32::from(!matches!(contrast, Contrast::Unknown(_)));
            handled += rows;
            if contrast.shows_a_fault() {
                hunt.found = Some(hunter.shrink(database, contrast).await?);
            }
            if hunt.found.is_some() || handled > MOST_ROWS_HANDLED {
                break;
            }
        }
        Ok(hunt)
    }

    fn checks(&self, schema: &Schema) -> Result<Vec<Plan>> {
        let session = Session { tables: self.runner.tables.clone(), ..Session::new(self.runner.clock) };
        let mut plans = Vec::new();
        for entry in schema.tables.iter().filter_map(|shape| session.tables.get(&shape.def.name)) {
            for constraint in &entry.constraints {
                if let ConstraintKind::Check { condition, table } = &constraint.kind {
                    let (name, alias) = (quoted(entry.name()), quoted(table));
                    let query =
                        parse_query(&format!("SELECT 1 FROM {name} {alias} WHERE NOT (\n{condition}\n)"))?;
                    plans.push(session.bind(&query)?.0);
                }
            }
        }
        Ok(plans)
    }
}

impl Hunter<'_> {
    /// Also gives the rows that the try handled.
    async fn try_on(&self, database: &Database) -> Result<(Contrast, u64)> {
        let mut runner = self.duel.runner.aside_for_small_tables();
        for (shape, rows) in self.schema.tables.iter().zip(database) {
            runner.tables.edit(&shape.def.name)?.data = Some(Arc::new(shape.table(rows)));
        }
        if !self.keeps_checks(&runner).await {
            return Ok((Contrast::Unknown(String::new()), 0));
        }
        let duel = Duel { sound: self.duel.sound.clone(), doubtful: self.duel.doubtful.clone(), runner };
        let (runs, contrast) = duel.fight([Allowance::Step; 2], self.monitor).await;
        let handled = |ran: &Result<crate::run::Ran>| match ran {
            Ok(ran) => ran.rows_handled,
            Err(error) => error.exceeded.map_or(0, |_| Runner::SMALL_BUDGET),
        };
        Ok((contrast, runs.iter().map(handled).sum()))
    }

    async fn keeps_checks(&self, runner: &Runner) -> bool {
        for check in &self.checks {
            let ran = runner.run(check, Allowance::Step, "Searching small tables", self.monitor).await;
            if !ran.is_ok_and(|ran| ran.rows.count() == 0) {
                return false;
            }
        }
        true
    }

    /// Takes rows away for as long as the fault stays.
    async fn shrink(&self, mut database: Database, mut contrast: Contrast) -> Result<CounterExample> {
        'smaller: loop {
            for table in 0..database.len() {
                for row in 0..database[table].len() {
                    let smaller = self.schema.without(&database, table, row);
                    let (outcome, _) = self.try_on(&smaller).await?;
                    if outcome.shows_a_fault() {
                        (database, contrast) = (smaller, outcome);
                        continue 'smaller;
                    }
                }
            }
            let tables = self.schema.tables.iter().zip(&database).map(|(shape, rows)| shape.shown(rows));
            return Ok(CounterExample { tables: tables.collect(), contrast });
        }
    }
}
