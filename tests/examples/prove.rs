//! The long run of the property test. `scripts/prove` builds and starts it.

use std::ops::Range;
use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use planlab_tests::generate::Case;
use planlab_tests::property::{DuckDb, News, Run, SKIPPED};

const QUERIES_BETWEEN_REPORTS: u64 = 2000;

/// Checks every step of random queries, and prints a small script for each kind of failure.
#[derive(Parser)]
struct Args {
    /// One query for each seed, as in 0..100000
    #[arg(value_parser = seeds)]
    seeds: Range<u64>,
    /// By default, one for each core
    #[arg(long)]
    threads: Option<std::num::NonZeroUsize>,
    /// How many failures of one kind to shrink and print
    #[arg(long, default_value_t = 3)]
    reports: u64,
    /// Leave out the comparison with DuckDB
    #[arg(long)]
    no_duckdb: bool,
    /// Print the scripts instead of checking them
    #[arg(long)]
    show: bool,
}

fn seeds(text: &str) -> Result<Range<u64>, &'static str> {
    let range = text.split_once("..").and_then(|(from, to)| Some(from.parse().ok()?..to.parse().ok()?));
    range.filter(|range| !range.is_empty()).ok_or("seeds look like 0..1000")
}

fn main() -> ExitCode {
    let args = Args::parse();
    if args.show {
        args.seeds.for_each(|seed| println!("-- seed {seed}\n{}\n", Case::new(seed).script()));
        return ExitCode::SUCCESS;
    }
    if !args.no_duckdb && DuckDb::from_environment().is_none() {
        eprintln!("{SKIPPED}");
    }
    let threads = args.threads.or(std::thread::available_parallelism().ok()).map_or(1, usize::from);
    let (start, wanted) = (Instant::now(), args.seeds.end - args.seeds.start);
    let run =
        Run { seeds: args.seeds, threads, reports_per_fault: args.reports, uses_duckdb: !args.no_duckdb };
    let tally = run.start(&|news| match news {
        News::Found(script) => println!("{script}"),
        News::Progress(tally) if tally.queries % QUERIES_BETWEEN_REPORTS == 0 => {
            eprintln!(
                "{} of {wanted} queries, {} failed, {:.0?}",
                tally.queries,
                tally.failed(),
                start.elapsed()
            );
        }
        News::Progress(_) => {}
    });
    println!("{tally}\nin {:.0?} on {threads} threads", start.elapsed());
    if tally.failed() == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
