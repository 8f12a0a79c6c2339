//! Writes the files of the import benchmarks: `bench_files csv FILE SCALE` and `bench_files large FILE`.

use std::error::Error;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, Int32Array, Int64Array, RecordBatch};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;
use tpchgen::csv::LineItemCsv;
use tpchgen::generators::LineItemGenerator;

/// Beyond the 4 GiB that WebAssembly can address.
const LARGE_BYTES: usize = 4_500_000_000;
const GROUP_ROWS: usize = 1 << 20;
const SENSORS: usize = 16;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["csv", file, scale] => write_line_items(file, scale.parse()?),
        ["large", file] => write_readings(file),
        _ => Err("usage: bench_files csv FILE SCALE, or bench_files large FILE".into()),
    }
}

fn write_line_items(file: &str, scale: f64) -> Result<(), Box<dyn Error>> {
    let mut out = BufWriter::new(File::create(file)?);
    writeln!(out, "{}", LineItemCsv::header())?;
    for item in LineItemGenerator::new(scale, 1, 1).iter() {
        writeln!(out, "{}", LineItemCsv::new(item))?;
    }
    Ok(out.flush()?)
}

/// What the benchmark's query must find for one sensor.
#[derive(Clone, Copy, Default)]
struct Totals {
    rows: u64,
    sum_of_counters: i128,
    greatest_stamp: i64,
    high_levels: u64,
}

/// Random numbers, which no codec can shrink. The query's answer goes beside them, to `FILE.json`.
fn write_readings(file: &str) -> Result<(), Box<dyn Error>> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut totals = [Totals::default(); SENSORS];
    let mut batch = readings(&mut random, &mut totals)?;
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut writer = ArrowWriter::try_new(File::create(file)?, batch.schema(), Some(properties))?;
    loop {
        writer.write(&batch).and_then(|()| writer.flush())?;
        if writer.bytes_written() > LARGE_BYTES {
            break;
        }
        batch = readings(&mut random, &mut totals)?;
    }
    writer.close()?;
    let row = |(sensor, of): (usize, &Totals)| {
        [sensor as i128, of.rows.into(), of.sum_of_counters, of.greatest_stamp.into(), of.high_levels.into()]
            .map(|number| number.to_string())
    };
    let answer: Vec<_> = totals.iter().enumerate().map(row).collect();
    Ok(fs::write(format!("{file}.json"), serde_json::to_string(&answer)?)?)
}

fn readings(random: &mut fastrand::Rng, totals: &mut [Totals]) -> Result<RecordBatch, Box<dyn Error>> {
    let mut row = || (random.usize(..SENSORS), random.i64(..), random.i64(0..), random.f64());
    let rows: Vec<_> = (0..GROUP_ROWS).map(|_| row()).collect();
    for &(sensor, counter, stamp, level) in &rows {
        let of = &mut totals[sensor];
        of.rows += 1;
        of.sum_of_counters += i128::from(counter);
        of.greatest_stamp = of.greatest_stamp.max(stamp);
        of.high_levels += u64::from(level > 0.5);
    }
    let columns: [(&str, ArrayRef); 4] = [
        ("sensor", Arc::new(Int32Array::from_iter_values(rows.iter().map(|row| row.0 as i32)))),
        ("counter", Arc::new(Int64Array::from_iter_values(rows.iter().map(|row| row.1)))),
        ("stamp", Arc::new(Int64Array::from_iter_values(rows.iter().map(|row| row.2)))),
        ("level", Arc::new(Float64Array::from_iter_values(rows.iter().map(|row| row.3)))),
    ];
    Ok(RecordBatch::try_from_iter(columns)?)
}
