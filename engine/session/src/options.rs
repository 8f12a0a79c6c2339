//! Options and rule switches: what SET changes and `sys.options` lists.

use std::collections::BTreeSet;

use planlab_optimizer::{Rule, all_rules};
use planlab_plan::{ColumnDef, ColumnStats, Error, Result, Type, Value, same_name};
use planlab_protocol::Setting;
use planlab_sql::Word;
use planlab_storage::{Table, TableBuilder};

const RULE_PREFIX: &str = "rules.";

#[derive(Clone, Copy)]
pub(crate) enum Limit {
    Memory,
    Rows,
    Time,
    StepRows,
    StepTime,
}

struct Spec {
    name: &'static str,
    default: u64,
    /// Each suffix with its size, largest first.
    units: &'static [(&'static str, u64)],
    description: &'static str,
}

const BYTES: &[(&str, u64)] = &[("GB", 1 << 30), ("MB", 1 << 20), ("KB", 1 << 10), ("B", 1)];
const MILLISECONDS: &[(&str, u64)] = &[("min", 60_000), ("s", 1000), ("ms", 1)];
const COUNT: &[(&str, u64)] = &[("", 1)];

/// In the order of [`Limit`].
const SPECS: [Spec; 5] = [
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
    fn parse(&self, text: &str) -> Result<u64> {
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

    fn show(&self, amount: u64) -> String {
        let (suffix, size) =
            self.units.iter().find(|(_, size)| amount.is_multiple_of(*size)).unwrap_or(&("", 1));
        format!("{}{suffix}", amount / size)
    }
}

enum Target {
    Limit(usize),
    Rule(&'static str),
}

#[derive(Clone, PartialEq)]
pub(crate) struct Options {
    limits: [u64; SPECS.len()],
    disabled_rules: BTreeSet<&'static str>,
}

impl Default for Options {
    fn default() -> Options {
        Options { limits: SPECS.map(|spec| spec.default), disabled_rules: BTreeSet::new() }
    }
}

impl Options {
    pub fn limit(&self, limit: Limit) -> u64 {
        self.limits[limit as usize]
    }

    pub fn is_enabled(&self, rule: &Rule) -> bool {
        !self.disabled_rules.contains(rule.name)
    }

    pub fn set(&mut self, name: &Word, value: &Word) -> Result<()> {
        if value.text.eq_ignore_ascii_case("default") {
            return self.reset(Some(name));
        }
        let target = find(&name.text).map_err(|error| error.at(name.span))?;
        self.assign(target, &value.text).map_err(|error| error.at(value.span))
    }

    /// Without a name, resets everything.
    pub fn reset(&mut self, name: Option<&Word>) -> Result<()> {
        match name.map(|name| find(&name.text).map_err(|error| error.at(name.span))).transpose()? {
            None => *self = Options::default(),
            Some(Target::Limit(index)) => self.limits[index] = SPECS[index].default,
            Some(Target::Rule(rule)) => _ = self.disabled_rules.remove(rule),
        }
        Ok(())
    }

    pub fn switch_rule(&mut self, rule: &str, enabled: bool) -> Result<()> {
        self.assign(find(&format!("{RULE_PREFIX}{rule}"))?, &enabled.to_string())
    }

    pub fn restore(&mut self, setting: &Setting) -> Result<()> {
        self.assign(find(&setting.name)?, &setting.value)
    }

    fn assign(&mut self, target: Target, value: &str) -> Result<()> {
        match target {
            Target::Limit(index) => self.limits[index] = SPECS[index].parse(value)?,
            Target::Rule(rule) => match Value::parse(value, Type::Boolean) {
                Ok(Value::Boolean(true)) => _ = self.disabled_rules.remove(rule),
                Ok(_) => _ = self.disabled_rules.insert(rule),
                Err(_) => return Err(Error::binding(format!("a rule is switched on or off, not '{value}'"))),
            },
        }
        Ok(())
    }

    /// The limits that differ from their defaults.
    pub fn settings(&self) -> Vec<Setting> {
        let changed = SPECS.iter().zip(self.limits).filter(|(spec, amount)| spec.default != *amount);
        changed
            .map(|(spec, amount)| Setting { name: spec.name.to_owned(), value: spec.show(amount) })
            .collect()
    }

    pub fn disabled_rules(&self) -> Vec<String> {
        self.disabled_rules.iter().map(ToString::to_string).collect()
    }

    /// The rows of `sys.options`.
    pub fn table(&self) -> Table {
        let column = |name: &str| ColumnDef {
            name: name.into(),
            ty: Type::Text,
            not_null: true,
            stats: ColumnStats::default(),
        };
        let mut table =
            TableBuilder::new(["name", "value", "default_value", "description"].map(column).into());
        for (spec, amount) in SPECS.iter().zip(self.limits) {
            table.push_row(
                &[spec.name, &spec.show(amount), &spec.show(spec.default), spec.description].map(Value::text),
            );
        }
        for rule in all_rules() {
            let value = if self.is_enabled(rule) { "on" } else { "off" };
            table.push_row(
                &[&format!("{RULE_PREFIX}{}", rule.name), value, "on", rule.summary].map(Value::text),
            );
        }
        table.finish()
    }
}

fn find(name: &str) -> Result<Target> {
    let limits = SPECS.iter().enumerate().map(|(index, spec)| (spec.name.to_owned(), Target::Limit(index)));
    let rules =
        all_rules().into_iter().map(|rule| (format!("{RULE_PREFIX}{}", rule.name), Target::Rule(rule.name)));
    let mut known: Vec<(String, Target)> = limits.chain(rules).collect();
    match known.iter().position(|(own, _)| same_name(own, name)) {
        Some(index) => Ok(known.swap_remove(index).1),
        None => Err(Error::binding(format!("there is no option {name} in sys.options"))
            .did_you_mean(name, known.iter().map(|(own, _)| own.as_str()))),
    }
}
