//! The planlab command line: the page's engine, run natively.

mod args;
mod code;
mod data_args;
mod disk;
mod export;
mod input;
mod inspect;
mod lesson;
mod load;
mod output;
mod plan;
mod query;
mod report;
mod table;
mod trace;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use args::{Cli, Command, TextFormat};
use clap::Parser;
use output::Destination;

/// Deeply nested SQL needs more stack than some systems give the main thread.
const STACK_BYTES: usize = 64 << 20;

fn main() -> ExitCode {
    let cli = Cli::parse();
    report::silence_panics();
    let engine = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let mut out = BufWriter::new(io::stdout().lock());
        run(cli.command, &mut out).and_then(|status| out.flush().map(|()| status))
    });
    match engine
        .and_then(|engine| engine.join().unwrap_or_else(|_| Err(io::Error::other("the engine crashed"))))
    {
        Ok(status) => status,
        // The reader has all that it wanted, as with `planlab query … | head`.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command, out: &mut dyn Write) -> io::Result<ExitCode> {
    match command {
        Command::Query { input, format, output, keep_going } => {
            let destination = Destination::new(format, output).unwrap_or_else(|usage| usage.exit());
            query::run(input.load()?, &destination, keep_going, out)
        }
        Command::Trace { input, format, check } => trace::run(input.load()?, format, check, out),
        Command::Code { input, wasm } => code::run(input.load()?, wasm, out),
        Command::Plan { input } => plan::run(input.load()?, out),
        Command::Export { input, destination } => export::run(input.load()?, &destination, out),
        Command::Inspect { tables } => inspect::run(tables.load()?, out).map(|()| ExitCode::SUCCESS),
        Command::Lesson { files } => lesson::run(&files, out),
        Command::Rules { format } => list_rules(format, out).map(|()| ExitCode::SUCCESS),
    }
}

fn list_rules(format: TextFormat, out: &mut dyn Write) -> io::Result<()> {
    let rules = planlab_session::rule_infos();
    if format == TextFormat::Json {
        let rules = rules.iter().map(|rule| {
            serde_json::json!({"name": rule.name, "family": rule.family, "summary": rule.summary, "example": rule.example})
        });
        return writeln!(out, "{}", serde_json::Value::from_iter(rules));
    }
    let width = rules.iter().map(|rule| rule.name.len()).max().unwrap_or(0);
    for family in rules.chunk_by(|a, b| a.family == b.family) {
        writeln!(out, "{}", family[0].family)?;
        family.iter().try_for_each(|rule| writeln!(out, "  {:width$}  {}", rule.name, rule.summary))?;
    }
    Ok(())
}
