//! Options and rule switches: what SET changes and `sys.options` lists.

mod exec;
mod limits;
mod planner;
mod reflections;
mod search;

use exec::ExecOptions;
pub(crate) use limits::Limit;
use limits::SPECS;
use planlab_optimizer::search::SearchOptions;
use planlab_optimizer::{Rule, all_rules};
use planlab_plan::{Error, Result, Type, Value, same_name};
use planlab_protocol::Setting;
use planlab_sql::Word;
use planlab_storage::Table;

use crate::text_table::text_table;
use planner::{KNOBS, Knob, Planner};
pub(crate) use reflections::ReflectionOptions;
use search::{DIALS, Dial};

const RULE_PREFIX: &str = "rules.";

/// Drill's names for the switches of some rules.
const ALIASES: [(&str, &str); 3] = [
    ("planner.enable_constant_folding", "rules.fold_constants"),
    ("planner.enable_semijoin", "rules.subquery_to_semi_join"),
    ("planner.enable_transitive_closure", "rules.infer_transitive_filter"),
];

#[derive(Clone, Copy)]
enum Target {
    Limit(usize),
    Exec(usize),
    Knob(Knob),
    Dial(Dial),
    Statistics,
    Reflections(usize),
    Rule(&'static Rule),
}

struct Listed {
    name: String,
    description: &'static str,
    target: Target,
}

#[derive(Clone)]
pub(crate) struct Options {
    limits: [u64; SPECS.len()],
    pub exec: ExecOptions,
    pub planner: Planner,
    /// Whether the first query that needs the statistics of a column collects them.
    pub collects_statistics: bool,
    pub reflections: ReflectionOptions,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            limits: SPECS.map(|spec| spec.default),
            exec: ExecOptions::default(),
            planner: Planner::default(),
            collects_statistics: true,
            reflections: ReflectionOptions::default(),
        }
    }
}

impl Options {
    pub fn limit(&self, limit: Limit) -> u64 {
        self.limits[limit as usize]
    }

    pub fn set_limit(&mut self, limit: Limit, value: u64) {
        self.limits[limit as usize] = value;
    }

    pub fn limit_as(&mut self, other: &Options) {
        self.limits = other.limits;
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
            Some(Target::Rule(rule)) => _ = self.planner.switches.remove(rule.name),
            Some(target) => self.assign(target, &target.default_value())?,
        }
        Ok(())
    }

    pub fn switch_rule(&mut self, rule: &str, enabled: bool) -> Result<()> {
        self.assign(find(&format!("{RULE_PREFIX}{rule}"))?, on_or_off(enabled))
    }

    pub fn restore(&mut self, setting: &Setting) -> Result<()> {
        self.assign(find(&setting.name)?, &setting.value)
    }

    fn assign(&mut self, target: Target, value: &str) -> Result<()> {
        match target {
            Target::Limit(index) => self.limits[index] = SPECS[index].parse(value)?,
            Target::Exec(position) => self.exec.set(position, value)?,
            Target::Knob(knob) => self.planner.turn(knob, value)?,
            Target::Dial(dial) => {
                dial.turn(&mut self.planner.search, value)?;
                if matches!(dial, Dial::Profile) {
                    self.planner.follow_profile()?;
                }
            }
            Target::Statistics => self.collects_statistics = parse_switch("this option", value)?,
            Target::Reflections(position) => self.reflections.set(position, value)?,
            Target::Rule(rule) => _ = self.planner.switches.insert(rule.name, parse_switch("a rule", value)?),
        }
        Ok(())
    }

    fn value(&self, target: Target) -> String {
        match target {
            Target::Limit(index) => SPECS[index].show(self.limits[index]),
            Target::Exec(position) => self.exec.show(position),
            Target::Knob(knob) => self.planner.show(knob),
            Target::Dial(dial) => dial.show(self.planner.search.clone()),
            Target::Statistics => on_or_off(self.collects_statistics).to_owned(),
            Target::Reflections(position) => self.reflections.show(position),
            Target::Rule(rule) => on_or_off(self.planner.is_enabled(rule)).to_owned(),
        }
    }

    /// The options that differ from their defaults, and the rules that were switched.
    pub fn settings(&self) -> Vec<Setting> {
        let values = valued_options().map(|option| (option.name, option.target));
        let changed = values.filter(|(_, target)| self.value(*target) != target.default_value());
        let changed = changed.map(|(name, target)| Setting { name, value: self.value(target) });
        let switched = self.planner.switches.iter().map(|(rule, on)| Setting {
            name: format!("{RULE_PREFIX}{rule}"),
            value: on_or_off(*on).to_owned(),
        });
        changed.chain(switched).collect()
    }

    /// The rules that are off although they are on by default, and the reverse.
    pub fn flipped_rules(&self) -> Vec<String> {
        let flipped =
            all_rules().iter().filter(|rule| self.planner.is_enabled(rule) != rule.is_on_by_default());
        flipped.map(|rule| rule.name.to_owned()).collect()
    }

    /// The rows of `sys.options`.
    pub fn table(&self) -> Table {
        let rows = all_options().map(|Listed { name, description, target }| {
            [name, self.value(target), target.default_value(), description.to_owned()]
        });
        text_table(["name", "value", "default_value", "description"], rows)
    }
}

impl Target {
    fn default_value(self) -> String {
        match self {
            Target::Limit(index) => SPECS[index].show(SPECS[index].default),
            Target::Exec(position) => ExecOptions::default().show(position),
            Target::Knob(knob) => knob.default_value().to_owned(),
            Target::Dial(dial) => dial.show(SearchOptions::default()),
            Target::Statistics => on_or_off(true).to_owned(),
            Target::Reflections(position) => ReflectionOptions::default().show(position),
            Target::Rule(rule) => on_or_off(rule.is_on_by_default()).to_owned(),
        }
    }
}

fn on_or_off(on: bool) -> &'static str {
    if on { "on" } else { "off" }
}

fn parse_switch(what: &str, value: &str) -> Result<bool> {
    match Value::parse(value, Type::Boolean) {
        Ok(Value::Boolean(on)) => Ok(on),
        _ => Err(Error::binding(format!("{what} is switched on or off, not '{value}'"))),
    }
}

fn valued_options() -> impl Iterator<Item = Listed> {
    let limits =
        SPECS.iter().enumerate().map(|(index, spec)| (Target::Limit(index), spec.name, spec.description));
    let exec = (0..).zip(exec::NAMED).map(|(at, (name, description))| (Target::Exec(at), name, description));
    let knobs = KNOBS.map(|(knob, name, description)| (Target::Knob(knob), name, description));
    let dials = DIALS.iter().map(|&(dial, name, description)| (Target::Dial(dial), name, description));
    let statistics = (
        Target::Statistics,
        "statistics.on_first_use",
        "Whether a column is sampled when a query first filters, joins or groups on it",
    );
    let reflections = (0..)
        .zip(reflections::NAMED)
        .map(|(at, (name, description))| (Target::Reflections(at), name, description));
    limits
        .chain(exec)
        .chain(knobs)
        .chain(dials)
        .chain([statistics])
        .chain(reflections)
        .map(|(target, name, description)| Listed { name: name.to_owned(), description, target })
}

fn all_options() -> impl Iterator<Item = Listed> {
    valued_options().chain(all_rules().iter().map(|&rule| Listed {
        name: format!("{RULE_PREFIX}{}", rule.name),
        description: rule.summary,
        target: Target::Rule(rule),
    }))
}

fn find(name: &str) -> Result<Target> {
    let name = ALIASES.iter().find(|(alias, _)| same_name(alias, name)).map_or(name, |(_, own)| own);
    all_options().find(|option| same_name(&option.name, name)).map(|option| option.target).ok_or_else(|| {
        let known: Vec<String> = all_options().map(|option| option.name).collect();
        Error::binding(format!("there is no option {name} in sys.options"))
            .did_you_mean(name, known.iter().map(String::as_str))
    })
}
