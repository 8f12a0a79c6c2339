//! `planlab query`.

use std::io::{self, Write};
use std::process::ExitCode;

use planlab_session::{Outcome, Rows, statements_with_text};

use crate::args::ResultFormat;
use crate::input::Loaded;
use crate::output::{Destination, export, save};
use crate::report::{guarded, report};
use crate::table::write_table;

pub fn run(
    Loaded { mut session, script }: Loaded,
    destination: &Destination,
    keep_going: bool,
    out: &mut dyn Write,
) -> io::Result<ExitCode> {
    let (mut has_failed, mut last) = (false, None);
    for (text, statement) in statements_with_text(&script) {
        match (guarded(|| session.submit(text, statement)), destination) {
            (Ok(outcome), Destination::Printed(format)) => print(outcome, *format, out)?,
            (Ok(outcome), Destination::File(..)) => last = outcome.rows().or(last),
            (Err(error), _) => {
                report(
                    &error,
                    &script,
                    matches!(destination, Destination::Printed(ResultFormat::Json)),
                    out,
                )?;
                // An earlier result must not pass for that of the statement that failed.
                (has_failed, last) = (true, None);
                if !keep_going {
                    break;
                }
            }
        }
        out.flush()?;
    }
    match (destination, last) {
        (Destination::File(path, format), Some(rows)) => save(&rows, *format, path)?,
        (Destination::File(path, _), None) if !has_failed => {
            return Err(io::Error::other(format!("{}: no statement has a result to write", path.display())));
        }
        _ => {}
    }
    Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn print(outcome: Outcome, format: ResultFormat, out: &mut dyn Write) -> io::Result<()> {
    match (outcome, format.as_export()) {
        (outcome, _) if format == ResultFormat::Json => write_json(outcome.rows().as_deref(), out),
        (Outcome::Rows(rows), Some(format)) => export(&rows, format, out),
        (Outcome::Rows(rows), None) => write_table(&rows, out),
        (Outcome::Changed(summary), None) => writeln!(out, "{summary}"),
        _ => Ok(()),
    }
}

/// Written row by row, so that a large result is never held as text.
fn write_json(rows: Option<&Rows>, out: &mut dyn Write) -> io::Result<()> {
    let columns = rows.iter().flat_map(|rows| rows.columns());
    let columns = columns.map(|column| serde_json::json!({"name": column.name, "type": column.type_name}));
    write!(out, r#"{{"columns":{},"rows":["#, serde_json::Value::from_iter(columns))?;
    for (index, row) in rows.iter().flat_map(|rows| rows.cells_from(0)).enumerate() {
        out.write_all(if index == 0 { b"" } else { b"," })?;
        serde_json::to_writer(&mut *out, &row)?;
    }
    writeln!(out, "]}}")
}
