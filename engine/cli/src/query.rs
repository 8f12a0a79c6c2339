//! `planlab query`.

use std::io::{self, Write};
use std::process::ExitCode;

use planlab_protocol::Cell;
use planlab_session::{Outcome, Rows, parse_script};

use crate::args::ResultFormat;
use crate::input::Loaded;
use crate::report::{guarded, report};
use crate::table::write_table;

pub fn run(
    Loaded { mut session, script }: Loaded,
    format: ResultFormat,
    keep_going: bool,
    out: &mut dyn Write,
) -> io::Result<ExitCode> {
    let mut status = ExitCode::SUCCESS;
    for statement in parse_script(&script) {
        match (guarded(|| session.run(&statement?)), format) {
            (Ok(outcome), ResultFormat::Json) => write_json(outcome.rows().as_deref(), out)?,
            (Ok(Outcome::Rows(rows)), ResultFormat::Csv) => write_csv(&rows, out)?,
            (Ok(Outcome::Rows(rows)), ResultFormat::Table) => write_table(&rows, out)?,
            (Ok(Outcome::Changed(summary)), ResultFormat::Table) => writeln!(out, "{summary}")?,
            (Ok(_), _) => {}
            (Err(error), _) => {
                report(&error, &script, format == ResultFormat::Json, out)?;
                status = ExitCode::FAILURE;
                if !keep_going {
                    break;
                }
            }
        }
        out.flush()?;
    }
    Ok(status)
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

fn write_csv(rows: &Rows, out: &mut dyn Write) -> io::Result<()> {
    let header = rows.columns().iter().map(|column| Some(column.name.clone())).collect();
    for row in std::iter::once(header).chain(rows.cells_from(0)) {
        writeln!(out, "{}", row.into_iter().map(csv_field).collect::<Vec<_>>().join(","))?;
    }
    Ok(())
}

/// NULL is nothing and empty text is `""`, a difference that the csv crate's writer cannot make.
fn csv_field(cell: Cell) -> String {
    match cell {
        Some(text) if text.is_empty() || text.contains([',', '"', '\n', '\r']) => {
            format!("\"{}\"", text.replace('"', "\"\""))
        }
        cell => cell.unwrap_or_default(),
    }
}
