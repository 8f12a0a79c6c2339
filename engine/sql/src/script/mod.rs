//! A script for another engine: its settings, the tables that a plan reads, and the plan as a query.

mod tables;

use planlab_plan::Plan;

use crate::print::{self, Target};
use crate::{Dialect, Gap};
pub use tables::{CsvLayout, FileFormat, Files, Source, Table};

pub struct Script {
    pub text: String,
    /// The blocking ones first. The text names them too.
    pub gaps: Vec<Gap>,
}

/// What runs the script, and the settings under which the engine computes as planlab does.
fn preamble(dialect: Dialect) -> (&'static str, &'static str) {
    match dialect {
        Dialect::Portable | Dialect::DuckDb => (
            "DuckDB 2.0 or later: duckdb < FILE",
            "SET integer_division = true;\n\
             SET default_null_order = 'nulls_last_on_asc_first_on_desc';\n\
             SET ieee_floating_point_ops = false;\n\
             SET TimeZone = 'UTC';",
        ),
        Dialect::Postgres => (
            "PostgreSQL 16 or later, in a UTF-8 database: psql -f FILE",
            "\\set ON_ERROR_STOP on\n\
             SET client_encoding = 'UTF8';\n\
             SET standard_conforming_strings = on;\n\
             SET TimeZone = 'UTC';\n\
             SET DateStyle = 'ISO, YMD';\n\
             SET IntervalStyle = 'postgres';\n\
             SET extra_float_digits = 1;",
        ),
        Dialect::Spark => (
            "Spark 4.1 or later: spark-sql -f FILE",
            "SET spark.sql.ansi.enabled = true;\n\
             SET spark.sql.decimalOperations.allowPrecisionLoss = false;\n\
             SET spark.sql.session.timeZone = UTC;\n\
             SET spark.sql.variable.substitute = false;\n\
             SET spark.sql.cteRecursionLevelLimit = 10000;",
        ),
    }
}

/// `title` says which plan this is. `gaps` are those that the caller met in fetching the tables.
pub fn script(plan: &Plan, dialect: Dialect, title: &str, tables: &[Table], gaps: &[Gap]) -> Script {
    let target = Target::new(dialect);
    gaps.iter().for_each(|gap| target.note(gap.clone()));
    let (engine, settings) = preamble(dialect);
    let mut parts = vec![settings.to_owned()];
    parts.extend(tables.iter().map(|table| table.definition(&target)));
    parts.push(print::query(plan, &target) + ";\n");

    let gaps = target.gaps();
    let mut head = vec![format!("From planlab: {title}."), format!("For {engine}")];
    if tables.iter().any(|table| matches!(table.source, Source::Files(_))) {
        head.push("Run it in the folder from which its paths lead to the files.".to_owned());
    }
    for (is_blocking, heading) in [
        (true, "AS IT IS, THIS SCRIPT CANNOT GIVE THE SAME ROWS:"),
        (false, "It may differ for some values:"),
    ] {
        let mut listed = gaps.iter().filter(|gap| gap.is_blocking == is_blocking).peekable();
        head.extend(listed.peek().map(|_| heading.to_owned()));
        head.extend(listed.map(|gap| format!("  * {}: {}.", gap.what, gap.why)));
    }
    // A line break in a name would end the comment.
    let comment = |line: &String| format!("-- {}\n", line.replace(char::is_control, " "));
    Script {
        text: head.iter().map(comment).collect::<String>() + "\n" + &target.finished(parts.join("\n\n")),
        gaps,
    }
}
