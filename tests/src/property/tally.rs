//! What a run has covered and found.

use std::collections::BTreeMap;
use std::fmt;

use planlab_optimizer::all_rules;
use planlab_plan::comma_separated;

use super::Fault;

#[derive(Default)]
pub struct Tally {
    pub queries: u64,
    pub with_rows: u64,
    /// The queries whose step 0 went over the budget, so that no rows were compared.
    pub too_large: u64,
    pub steps: u64,
    pub steps_too_large: u64,
    /// The plans that lost a search, and were run.
    pub losers: u64,
    /// How many of the plans that ran had each physical operator.
    pub operators: BTreeMap<String, u64>,
    pub duckdb_agreed: u64,
    /// Of those, the ones where it did so only with its optimizer off.
    pub duckdb_corrected: u64,
    /// How often DuckDB gave no answer, by the start of its message.
    pub duckdb_refused: BTreeMap<String, u64>,
    pub firings: BTreeMap<String, u64>,
    /// The seeds that have each fault.
    pub failures: BTreeMap<Fault, Vec<u64>>,
}

impl Tally {
    pub(super) fn add(&mut self, other: Tally) {
        self.queries += other.queries;
        self.with_rows += other.with_rows;
        self.too_large += other.too_large;
        self.steps += other.steps;
        self.steps_too_large += other.steps_too_large;
        self.losers += other.losers;
        self.duckdb_agreed += other.duckdb_agreed;
        self.duckdb_corrected += other.duckdb_corrected;
        for (own, more) in [
            (&mut self.duckdb_refused, other.duckdb_refused),
            (&mut self.firings, other.firings),
            (&mut self.operators, other.operators),
        ] {
            more.into_iter().for_each(|(name, count)| *own.entry(name).or_default() += count);
        }
        other
            .failures
            .into_iter()
            .for_each(|(fault, seeds)| self.failures.entry(fault).or_default().extend(seeds));
    }

    pub fn failed(&self) -> usize {
        self.failures.values().map(Vec::len).sum()
    }

    pub fn never_fired(&self) -> Vec<&'static str> {
        all_rules().iter().map(|rule| rule.name).filter(|name| !self.firings.contains_key(*name)).collect()
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{} queries: {} with rows, {} too large to run as written",
            self.queries, self.with_rows, self.too_large
        )?;
        writeln!(f, "{} steps: {} too large to run", self.steps, self.steps_too_large)?;
        let operators = self.operators.iter().map(|(name, count)| format!("{count} {name}"));
        writeln!(
            f,
            "{} losing plans; with the winners they have {}",
            self.losers,
            comma_separated(operators)
        )?;
        writeln!(
            f,
            "DuckDB agreed {} times ({} only without its optimizer), and gave no answer {} times",
            self.duckdb_agreed,
            self.duckdb_corrected,
            self.duckdb_refused.values().sum::<u64>()
        )?;
        self.duckdb_refused.iter().try_for_each(|(message, count)| writeln!(f, "  {count} × {message}"))?;
        let never = self.never_fired();
        writeln!(f, "{} of {} rules fired", all_rules().len() - never.len(), all_rules().len())?;
        if !never.is_empty() {
            writeln!(f, "  never: {}", never.join(", "))?;
        }
        write!(f, "{} failed", self.failed())?;
        self.failures.iter().try_for_each(|(fault, seeds)| {
            write!(f, "\n  {} × {fault}, as in seeds {:?}", seeds.len(), &seeds[..seeds.len().min(5)])
        })
    }
}
