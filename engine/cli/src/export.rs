//! `planlab export`.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::{Args, ValueEnum};
use planlab_protocol::{OtherEngine, ScriptGap};

use crate::input::Loaded;
use crate::output::save;
use crate::report::{guarded, report};
use crate::trace::trace_last;

#[derive(Args)]
pub struct Destination {
    /// The engine that is to run the script
    #[arg(long, value_enum)]
    dialect: Dialect,
    /// The step to export, where 0 is the query as written [default: the final logical plan]
    #[arg(long, value_name = "N")]
    step: Option<usize>,
    /// Where to write the tables that are too large for the script, if the engine cannot read their files
    #[arg(long, value_name = "DIR", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    data_dir: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Dialect {
    Spark,
    Duckdb,
    #[value(alias = "postgresql")]
    Postgres,
}

pub fn run(
    Loaded { mut session, script }: Loaded,
    to: &Destination,
    out: &mut dyn Write,
) -> io::Result<ExitCode> {
    let engine = match to.dialect {
        Dialect::Spark => OtherEngine::Spark,
        Dialect::Duckdb => OtherEngine::DuckDb,
        Dialect::Postgres => OtherEngine::Postgres,
    };
    let exported = guarded(|| {
        let traced = trace_last(&mut session, &script)?;
        traced.elsewhere(to.step.unwrap_or(traced.last_rewrite()), engine, to.data_dir.as_deref())
    });
    let (exported, copies) = match exported {
        Ok(exported) => exported,
        Err(error) => return report(&error, &script, false, out).map(|()| ExitCode::FAILURE),
    };
    for copy in &copies {
        let path = Path::new(&copy.path);
        if path.canonicalize().is_ok_and(|path| {
            session.file_paths().any(|own| Path::new(own).canonicalize().is_ok_and(|own| own == path))
        }) {
            return Err(io::Error::other(format!(
                "{} is a table's own file; choose another --data-dir",
                copy.path
            )));
        }
        let made = path.parent().map_or(Ok(()), std::fs::create_dir_all);
        made.map_err(|error| io::Error::other(format!("{}: {error}", copy.path)))?;
        save(&copy.rows, copy.format, path)?;
    }
    out.write_all(exported.text.as_bytes())?;
    for ScriptGap { what, why, is_blocking } in &exported.gaps {
        eprintln!("{}: {what}: {why}", if *is_blocking { "error" } else { "warning" });
    }
    Ok(if exported.gaps.iter().any(|gap| gap.is_blocking) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
