//! The commands and their flags.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::data_args::DataArgs;

/// Runs SQL on Parquet, CSV, JSON, Arrow and Excel files, and shows how the optimizer rewrites it.
#[derive(Parser)]
#[command(name = "planlab", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run statements and print their results
    Query {
        #[command(flatten)]
        input: Input,
        /// How results are written [default: table]
        #[arg(long, value_enum)]
        format: Option<ResultFormat>,
        /// Write the last result to a .csv, .json, .parquet, .arrow or .md file, and print none
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        /// Go on after a statement fails
        #[arg(long)]
        keep_going: bool,
    },
    /// Run the earlier statements, and show each rewrite of the last
    Trace {
        #[command(flatten)]
        input: Input,
        #[arg(long, value_enum, default_value_t = TextFormat::Text)]
        format: TextFormat,
        /// Run each step, and compare its rows with step 0's
        #[arg(long)]
        check: bool,
    },
    /// Run the earlier statements, and show the pipelines of the last with their generated code
    Code {
        #[command(flatten)]
        input: Input,
        /// Show WebAssembly's text format in place of the listing
        #[arg(long)]
        wasm: bool,
    },
    /// Run the earlier statements, and print the last as an executable plan, which `query` takes in place of SQL
    Plan {
        #[command(flatten)]
        input: Input,
    },
    /// Run the earlier statements, and print the last with its tables as a script for another engine
    Export {
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        destination: crate::export::Destination,
    },
    /// Show how each file is read, and the row groups of Parquet files
    Inspect {
        #[command(flatten)]
        tables: Tables,
    },
    /// Run lesson files, and check each number and rule that they cite
    Lesson {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// List the rewrite rules
    Rules {
        #[arg(long, value_enum, default_value_t = TextFormat::Text)]
        format: TextFormat,
    },
}

#[derive(Args, Default)]
pub struct Tables {
    #[command(flatten)]
    pub data: DataArgs,
    /// Load the page's sample tables
    #[arg(long)]
    pub sample: bool,
    /// Set exec.memory_limit before the files are read, as in 8GB
    #[arg(long, value_name = "SIZE")]
    pub memory_limit: Option<String>,
}

#[derive(Args)]
pub struct Input {
    #[command(flatten)]
    pub tables: Tables,
    /// Read the SQL from a file
    #[arg(short, long, conflicts_with = "sql")]
    pub file: Option<PathBuf>,
    /// The SQL; standard input is read if there is neither this nor a file
    #[arg(value_parser = not_a_flag, allow_hyphen_values = true)]
    pub sql: Option<String>,
}

/// SQL may begin with a `--` comment, but a lone word with a hyphen is a misspelt flag.
fn not_a_flag(text: &str) -> Result<String, &'static str> {
    let is_flag = text.starts_with('-') && !text.contains(char::is_whitespace);
    if is_flag { Err("there is no such option") } else { Ok(text.to_owned()) }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum ResultFormat {
    Table,
    Csv,
    Json,
    Markdown,
    SpreadsheetCsv,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum TextFormat {
    Text,
    Json,
}
