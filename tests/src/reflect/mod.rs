//! The property test of reflections: random ones, queries near them, and changes to the data in between.

mod data;
mod queries;

use std::collections::BTreeMap;
use std::fmt;

use fastrand::Rng;
use planlab_protocol::MatchStage;
use planlab_session::Traced;

use crate::lab::{Lab, lines, sorted};
use queries::Design;

const REFLECTIONS: usize = 3;
const ROUNDS: usize = 3;
const QUERIES_PER_ROUND: usize = 8;

#[derive(Default)]
pub struct Tally {
    pub queries: u64,
    pub with_rows: u64,
    /// The queries whose cheapest plan read a reflection, and those that some reflection matched.
    pub used: u64,
    pub matched: u64,
    /// Refreshes whose rows were compared with those of a full one.
    pub incremental: u64,
    /// How often each kind of compensation and of miss came up.
    pub kinds: BTreeMap<String, u64>,
}

struct Trial<'a> {
    lab: Lab,
    random: Rng,
    /// All statements so far that changed anything.
    script: String,
    tally: &'a mut Tally,
}

/// The error has a script that shows the fault.
pub fn examine(seed: u64, tally: &mut Tally) -> Result<(), String> {
    let mut trial = Trial { lab: Lab::empty(), random: Rng::with_seed(seed), script: String::new(), tally };
    trial.run().map_err(|fault| format!("-- seed {seed}\n{}{fault}", trial.script))
}

impl Trial<'_> {
    fn run(&mut self) -> Result<(), String> {
        let mut tables = data::Tables::new(&mut self.random);
        tables.create(&mut self.random).iter().try_for_each(|sql| self.change(sql))?;
        let mut designs: Vec<Design> =
            (0..REFLECTIONS).map(|number| Design::new(number, &mut self.random)).collect();
        designs
            .iter()
            .try_for_each(|design| self.change(&format!("{};\n{}", design.view(), design.reflection())))?;
        for _ in 0..ROUNDS {
            for _ in 0..QUERIES_PER_ROUND {
                let query = designs[self.random.usize(..REFLECTIONS)].query_near(&mut self.random);
                self.compare(&query).map_err(|fault| format!("{query};\n-- {fault}"))?;
            }
            let change = match self.random.u8(..8) {
                0 => designs[0].changed_view(&mut self.random),
                _ => tables.change(&mut self.random),
            };
            self.change(&change)?;
            for design in &designs {
                // The others stay stale, and must not be used.
                if self.random.u8(..6) > 0 {
                    self.refresh(design)?;
                }
            }
        }
        Ok(())
    }

    fn change(&mut self, sql: &str) -> Result<(), String> {
        self.script += &format!("{sql};\n");
        self.rows(sql).map(drop)
    }

    fn rows(&mut self, sql: &str) -> Result<Vec<String>, String> {
        self.lab.rows(sql).map(sorted).map_err(|error| format!("-- {sql}\n-- fails: {error}"))
    }

    /// With reflections off, as the search chooses, and through each reflection that matches.
    fn compare(&mut self, query: &str) -> Result<(), String> {
        let expected = self.rows(&format!("SET reflections.planning.no_reflections = on; {query}"))?;
        let traced = self.lab.trace(&format!("RESET ALL; {query}")).map_err(|error| error.to_string())?;
        let verdicts = traced.reflection_verdicts();
        let reached = |stage| u64::from(verdicts.iter().any(|verdict| verdict.stage >= stage));
        self.tally.queries += 1;
        self.tally.with_rows += u64::from(!expected.is_empty());
        self.tally.used += reached(MatchStage::Chosen);
        self.tally.matched += reached(MatchStage::Matched);
        for verdict in &verdicts {
            let kinds = verdict
                .compensation
                .iter()
                .filter_map(|sentence| KINDS.into_iter().find(|kind| sentence.contains(kind)));
            kinds
                .chain(verdict.code.as_deref())
                .for_each(|kind| *self.tally.kinds.entry(kind.to_owned()).or_default() += 1);
        }
        check_plans(&traced, &expected)?;
        let last = traced.sql(traced.step_count() - 1);
        let forced = format!("SET reflections.planning.choose_reflections = 'r0, r1, r2'; {query}");
        for sql in [last, forced] {
            agree(&self.rows(&sql)?, &expected, &sql)?;
        }
        self.rows("RESET ALL").map(drop)
    }

    /// The query that defines the reflection gives its stored rows as they are, if it is made to read them.
    fn refresh(&mut self, design: &Design) -> Result<(), String> {
        let (name, anchor) = design.names();
        self.change(&format!("ALTER VIEW {anchor} REFRESH REFLECTIONS"))?;
        let listed =
            |columns: &str| format!("SELECT {columns} FROM sys.materializations WHERE reflection = '{name}'");
        if self.rows(&listed("refresh"))? != ["incremental"] {
            return Ok(());
        }
        let stored =
            format!("SET reflections.planning.choose_reflections = '{name}'; {}", design.definition());
        let incremental = [self.rows(&stored)?, self.rows(&listed("row_count, joins"))?].concat();
        let is_read = self
            .lab
            .trace(&stored)
            .is_ok_and(|traced| traced.plan(traced.step_count() - 1).to_string().contains(&name));
        // The next refresh is to build on the incremental one, so the full one is made beside it.
        self.rows(&design.reflection().replace(&name, "whole"))?;
        let whole = [
            self.rows(&stored.replace(&name, "whole"))?,
            self.rows(&listed("row_count, joins").replace(&name, "whole"))?,
        ];
        self.rows(&format!("ALTER VIEW {anchor} DROP REFLECTION whole; RESET ALL"))?;
        self.tally.incremental += u64::from(is_read);
        agree(&incremental, &whole.concat(), &stored)
    }
}

/// Words that tell the kinds of compensation apart.
pub const KINDS: [&str; 8] = [
    "filtered by",
    "joined back",
    "is ignored",
    "rolled up",
    "sum over a count",
    "exact enough",
    "from the base tables",
    "bucket",
];

fn check_plans(traced: &Traced, expected: &[String]) -> Result<(), String> {
    let searched = traced.searched().map_err(|error| error.to_string())?;
    let members =
        (0..searched.matching().substitutions.len()).filter_map(|at| searched.member_of_substitution(at));
    for plan in members.filter_map(|member| traced.alternative(member)).chain([searched.plan().clone()]) {
        planlab_plan::verify(&plan).map_err(|error| format!("{error}\n{plan}"))?;
        let rows = traced.rows_of(&plan).map_err(|error| format!("{error}\n{plan}"))?;
        agree(&sorted(lines(&rows)), expected, &plan.to_string())?;
    }
    Ok(())
}

fn agree(rows: &[String], expected: &[String], what: &str) -> Result<(), String> {
    let some = |rows: &[String], others: &[String]| -> Vec<String> {
        rows.iter().filter(|row| !others.contains(row)).take(3).cloned().collect()
    };
    let (missing, extra) = (some(expected, rows), some(rows, expected));
    let fault = || {
        format!(
            "{} rows for {}, without {missing:?} and with {extra:?}, from\n{what}",
            rows.len(),
            expected.len()
        )
    };
    (rows == expected).then_some(()).ok_or_else(fault)
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Tally { queries, with_rows, used, matched, incremental, kinds } = self;
        let share = 100.0 * *used as f64 / (*queries).max(1) as f64;
        writeln!(
            f,
            "{queries} queries: {used} used a reflection ({share:.0}%), {matched} had a match, {with_rows} gave rows."
        )?;
        write!(f, "{incremental} incremental refreshes equalled a full one.\n{kinds:?}")
    }
}

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}
