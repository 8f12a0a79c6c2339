//! Writes TPC-H for the browser tests and the benchmark: `tpch_files SCALE DIR`.
//!
//! DIR gets `<table>.parquet` and `queries/01.sql` to `22.sql`. The same rows go to
//! `arrow/<table>.<part>.arrows` for DuckDB-Wasm, which would have to download its Parquet reader.

use std::error::Error;
use std::fs::{self, File};
use std::path::Path;
use std::process::ExitCode;

use arrow_ipc::writer::StreamWriter;
use planlab_tests::tpch;

/// Below this, tpchgen has too few suppliers to give each part four.
const SMALLEST_SCALE: f64 = 0.001;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match run(&arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("tpch_files: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &[String]) -> Result<(), Box<dyn Error>> {
    let [scale, dir] = arguments else { return Err("usage: tpch_files SCALE DIR".into()) };
    let scale = (scale.parse().ok())
        .filter(|scale| (SMALLEST_SCALE..f64::INFINITY).contains(scale))
        .ok_or(format!("the scale is a number from {SMALLEST_SCALE} up, not '{scale}'"))?;
    let dir = Path::new(dir);
    write_queries(scale, &dir.join("queries"))?;
    write_arrow(scale, &dir.join("arrow"))?;
    tpch::write_tables(scale, dir);
    Ok(())
}

fn write_queries(scale: f64, dir: &Path) -> Result<(), Box<dyn Error>> {
    fs::create_dir_all(dir)?;
    for (number, sql) in (1..).zip(tpch::queries(scale)) {
        fs::write(dir.join(format!("{number:02}.sql")), sql + "\n")?;
    }
    Ok(())
}

fn write_arrow(scale: f64, dir: &Path) -> Result<(), Box<dyn Error>> {
    fs::create_dir_all(dir)?;
    for (table, batches) in tpch::tables(scale) {
        for (part, batch) in batches.enumerate() {
            let file = File::create(dir.join(format!("{table}.{part:04}.arrows")))?;
            let mut writer = StreamWriter::try_new(file, &batch.schema())?;
            writer.write(&batch)?;
            writer.finish()?;
        }
    }
    Ok(())
}
