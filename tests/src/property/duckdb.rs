//! DuckDB in a process of its own, since it may crash.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

const PYTHON: &str = "PLANLAB_DUCKDB_PYTHON";
const SERVER: &str = include_str!("duckdb_server.py");

pub const SKIPPED: &str =
    "skipped the comparison with DuckDB: PLANLAB_DUCKDB_PYTHON names no Python (scripts/test sets it)";

pub(super) type Cells = Vec<Vec<Option<String>>>;

pub struct DuckDb {
    python: String,
    process: Option<(Child, BufReader<ChildStdout>)>,
}

impl DuckDb {
    pub fn from_environment() -> Option<DuckDb> {
        std::env::var(PYTHON).ok().map(|python| DuckDb { python, process: None })
    }

    /// The rows of `query` after the script `tables`, or why there are none.
    pub(super) fn rows(&mut self, tables: &str, query: &str, optimizes: bool) -> Result<Cells, String> {
        let (child, replies) = self.process.get_or_insert_with(|| start(&self.python));
        let request = json!({ "tables": tables, "query": query, "optimizes": optimizes }).to_string() + "\n";
        let mut line = String::new();
        let sent = child.stdin.as_mut().expect("its input is piped").write_all(request.as_bytes());
        let reply = sent
            .and_then(|()| replies.read_line(&mut line))
            .ok()
            .and_then(|_| serde_json::from_str(&line).ok());
        match reply {
            Some(Value::String(error)) => Err(error),
            Some(rows) => Ok(serde_json::from_value(rows).expect("the reply holds rows of text")),
            None => {
                self.stop();
                Err("its process ended".to_owned())
            }
        }
    }

    fn stop(&mut self) {
        if let Some((mut child, _)) = self.process.take() {
            // It ends when its input does.
            drop(child.stdin.take());
            child.wait().expect("it was started");
        }
    }
}

impl Drop for DuckDb {
    fn drop(&mut self) {
        self.stop();
    }
}

fn start(python: &str) -> (Child, BufReader<ChildStdout>) {
    let command =
        Command::new(python).args(["-I", "-c", SERVER]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut child =
        command.unwrap_or_else(|error| panic!("{PYTHON} names {python}, which does not run: {error}"));
    let mut replies = BufReader::new(child.stdout.take().expect("its output is piped"));
    let mut greeting = String::new();
    let is_ready = replies.read_line(&mut greeting).is_ok() && greeting == "ready\n";
    assert!(is_ready, "{PYTHON} names {python}, which cannot import duckdb");
    (child, replies)
}
