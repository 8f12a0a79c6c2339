//! The options that bound a run.

use planlab_plan::{Error, Result};

#[derive(Clone, Copy)]
pub(crate) enum Limit {
    Memory,
    Rows,
    Time,
    StepRows,
    StepTime,
}

pub(super) struct Spec {
    pub name: &'static str,
    pub default: u64,
    /// Each suffix with its size, largest first.
    units: &'static [(&'static str, u64)],
    pub description: &'static str,
}

const BYTES: &[(&str, u64)] = &[("GB", 1 << 30), ("MB", 1 << 20), ("KB", 1 << 10), ("B", 1)];
const MILLISECONDS: &[(&str, u64)] = &[("min", 60_000), ("s", 1000), ("ms", 1)];
const COUNT: &[(&str, u64)] = &[("", 1)];

/// In the order of [`Limit`].
pub(super) const SPECS: [Spec; 5] = [
    Spec {
        name: "exec.memory_limit",
        default: 2 << 30,
        units: BYTES,
        description: "The memory that one query may hold",
    },
    Spec {
        name: "exec.row_limit",
        default: 2_000_000_000,
        units: COUNT,
        description: "The rows that a query's operators may handle in all",
    },
    Spec {
        name: "exec.time_limit",
        default: 300_000,
        units: MILLISECONDS,
        description: "The time that a query may run",
    },
    Spec {
        name: "exec.step_row_limit",
        default: 50_000_000,
        units: COUNT,
        description: "The row limit for a step before the last",
    },
    Spec {
        name: "exec.step_time_limit",
        default: 10_000,
        units: MILLISECONDS,
        description: "The time limit for a step before the last",
    },
];

impl Limit {
    pub fn name(self) -> &'static str {
        SPECS[self as usize].name
    }

    pub fn show(self, amount: u64) -> String {
        SPECS[self as usize].show(amount)
    }
}

impl Spec {
    pub fn parse(&self, text: &str) -> Result<u64> {
        let (number, suffix) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
        let unit = self.units.iter().find(|(name, _)| name.eq_ignore_ascii_case(suffix));
        let amount =
            number.trim().parse::<f64>().ok().zip(unit).map(|(number, (_, size))| number * *size as f64);
        amount.filter(|amount| *amount >= 1.0).map(|amount| amount as u64).ok_or_else(|| {
            Error::binding(format!(
                "{} takes a positive amount such as '{}', not '{text}'",
                self.name,
                self.show(self.default)
            ))
        })
    }

    pub fn show(&self, amount: u64) -> String {
        let (suffix, size) =
            self.units.iter().find(|(_, size)| amount.is_multiple_of(*size)).unwrap_or(&("", 1));
        format!("{}{suffix}", amount / size)
    }
}
