//! The session and the script that the flags ask for.

use std::io;
use std::path::Path;
use std::sync::LazyLock;
use std::time::{Duration, Instant, UNIX_EPOCH};

use planlab_session::{Session, Threads};

use crate::args::{Input, Tables};
use crate::disk::unreadable;
use crate::inspect::remark_line;
use crate::load::Loader;

pub struct Loaded {
    pub session: Session,
    pub script: String,
}

impl Tables {
    pub fn load(&self) -> io::Result<Loader> {
        let mut session = Session::new(milliseconds)
            .with_formats(std::rc::Rc::new(planlab_formats::AllFormats))
            .with_workers(Threads::new(milliseconds));
        if self.sample {
            session.load_samples();
        }
        if let Some(size) = &self.memory_limit {
            session.limit_memory(size).map_err(io::Error::other)?;
        }
        let mut loader = Loader::new(session);
        self.data.sources.iter().try_for_each(|(argument, options)| loader.load_data(argument, options))?;
        Ok(loader)
    }
}

impl Input {
    pub fn load(self) -> io::Result<Loaded> {
        let mut loader = self.tables.load()?;
        let script = match (self.sql, &self.file) {
            (Some(sql), _) => sql,
            (None, Some(path)) => std::fs::read_to_string(path).map_err(|error| unreadable(path, &error))?,
            (None, None) => io::read_to_string(io::stdin())
                .map_err(|error| unreadable(Path::new("standard input"), &error))?,
        };
        let script = script.trim_start_matches('\u{feff}').to_owned();
        loader.load_named_files(&script, &self.tables.data.common)?;
        for (table, report) in &loader.tables {
            report.remarks.iter().for_each(|remark| eprintln!("{}", remark_line(table, remark, report)));
        }
        Ok(Loaded { session: loader.session, script })
    }
}

/// Since 1970. It never goes back, even if the system's clock does.
fn milliseconds() -> f64 {
    static START: LazyLock<(Duration, Instant)> =
        LazyLock::new(|| (UNIX_EPOCH.elapsed().unwrap_or_default(), Instant::now()));
    (START.0 + START.1.elapsed()).as_secs_f64() * 1000.0
}
