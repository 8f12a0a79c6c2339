//! The options that say how a plan is run.

use planlab_exec::JoinFilters;
use planlab_plan::{Error, Result, comma_separated};
use planlab_protocol::ExecMode;

/// Each with its description.
pub(super) const NAMED: [(&str, &str); 2] = [
    (
        "exec.mode",
        "Whether pipelines are interpreted, compiled to WebAssembly, or each in the faster way: auto",
    ),
    (
        "exec.join_filters",
        "Whether scans drop rows whose key a join does not hold: off, always, or auto for large tables",
    ),
];

const JOIN_FILTERS: [(JoinFilters, &str); 3] =
    [(JoinFilters::Off, "off"), (JoinFilters::Auto, "auto"), (JoinFilters::Always, "always")];

#[derive(Clone, Copy, Default)]
pub(crate) struct ExecOptions {
    pub mode: ExecMode,
    pub join_filters: JoinFilters,
}

impl ExecOptions {
    pub(super) fn set(&mut self, position: usize, value: &str) -> Result<()> {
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
        if position == 0 { self.mode.name() } else { JOIN_FILTERS[self.join_filters as usize].1 }.to_owned()
    }
}
