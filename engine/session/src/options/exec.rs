//! The options that say how a plan is run.

use planlab_exec::JoinFilters;
use planlab_plan::{Error, MOST_WORKERS, Result, comma_separated};
use planlab_protocol::ExecMode;

/// Each with its description.
pub(super) const NAMED: [(&str, &str); 3] = [
    (
        "exec.mode",
        "Whether pipelines are interpreted, compiled to WebAssembly, or each in the faster way: auto",
    ),
    (
        "exec.join_filters",
        "Whether scans drop rows whose key a join does not hold: off, always, or auto for large tables",
    ),
    (
        "exec.workers",
        "The most workers that run the fragments of one query, or auto: in a browser, one for each core, up to 4",
    ),
];

const WORKERS: usize = 2;
const AUTO: &str = "auto";

const JOIN_FILTERS: [(JoinFilters, &str); 3] =
    [(JoinFilters::Off, "off"), (JoinFilters::Auto, "auto"), (JoinFilters::Always, "always")];

#[derive(Clone, Copy, Default)]
pub(crate) struct ExecOptions {
    pub mode: ExecMode,
    pub join_filters: JoinFilters,
    /// None for auto.
    pub workers: Option<u32>,
}

impl ExecOptions {
    /// For running a plan, which may have been made elsewhere.
    pub fn most_workers(&self) -> usize {
        self.workers.unwrap_or(MOST_WORKERS) as usize
    }

    pub(super) fn set(&mut self, position: usize, value: &str) -> Result<()> {
        if position == WORKERS {
            self.workers = value.parse().ok().filter(|count| (1..=MOST_WORKERS).contains(count)).map_or_else(
                || match value.eq_ignore_ascii_case(AUTO) {
                    true => Ok(None),
                    false => Err(Error::binding(format!("exec.workers is a whole number from 1 to {MOST_WORKERS}, or {AUTO}, not '{value}'"))),
                },
                |count| Ok(Some(count)),
            )?;
            return Ok(());
        }
        let names = if position == 0 {
            ExecMode::ALL.map(ExecMode::name)
        } else {
            JOIN_FILTERS.map(|(_, name)| name)
        };
        let chosen = names.iter().position(|name| name.eq_ignore_ascii_case(value)).ok_or_else(|| {
            Error::binding(format!(
                "{} is one of {}, not '{value}'",
                NAMED[position].0,
                comma_separated(names)
            ))
        })?;
        match position {
            0 => self.mode = ExecMode::ALL[chosen],
            _ => self.join_filters = JOIN_FILTERS[chosen].0,
        }
        Ok(())
    }

    pub(super) fn show(&self, position: usize) -> String {
        match position {
            0 => self.mode.name().to_owned(),
            WORKERS => self.workers.map_or_else(|| AUTO.to_owned(), |count| count.to_string()),
            _ => JOIN_FILTERS[self.join_filters as usize].1.to_owned(),
        }
    }
}
