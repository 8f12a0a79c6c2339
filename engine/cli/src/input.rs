//! Reading the script and the data files.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant, UNIX_EPOCH};

use planlab_formats::AllFormats;
use planlab_session::{ByteSource, ReadRequest, Session, is_data_file, parse_script};

use crate::args::Input;
use crate::report::guarded;

pub struct Loaded {
    pub session: Session,
    pub script: String,
}

impl Input {
    pub fn load(self) -> io::Result<Loaded> {
        let mut session = Session::new(milliseconds);
        if self.sample {
            session.load_samples();
        }
        let mut loader = Loader { session, loaded: Vec::new() };
        self.data.iter().try_for_each(|argument| loader.load_data(argument))?;
        let script = match (self.sql, &self.file) {
            (Some(sql), _) => sql,
            (None, Some(path)) => std::fs::read_to_string(path).map_err(|error| unreadable(path, &error))?,
            (None, None) => io::read_to_string(io::stdin())
                .map_err(|error| unreadable(Path::new("standard input"), &error))?,
        };
        let script = script.trim_start_matches('\u{feff}').to_owned();
        loader.load_named_files(&script)?;
        Ok(Loaded { session: loader.session, script })
    }
}

/// Since 1970. It never goes back, even if the system's clock does.
fn milliseconds() -> f64 {
    static START: LazyLock<(Duration, Instant)> =
        LazyLock::new(|| (UNIX_EPOCH.elapsed().unwrap_or_default(), Instant::now()));
    (START.0 + START.1.elapsed()).as_secs_f64() * 1000.0
}

fn unreadable(path: &Path, error: &io::Error) -> io::Error {
    io::Error::other(format!("cannot read {}: {error}", path.display()))
}

struct Loader {
    session: Session,
    /// The files so far, each by its one true path.
    loaded: Vec<PathBuf>,
}

impl Loader {
    /// Loads each file that the script reads by its path. The table gets that path for a name, which leaves the
    /// plain one free for `CREATE TABLE t AS SELECT * FROM 't.csv'`.
    fn load_named_files(&mut self, script: &str) -> io::Result<()> {
        // Most scripts name none, and need not be parsed twice.
        if !script.split(['\'', '"', '`']).any(is_data_file) {
            return Ok(());
        }
        for statement in parse_script(script).iter().flatten() {
            for name in statement.table_names().into_iter().filter(|name| is_data_file(name)) {
                let path = Path::new(name);
                if path.canonicalize().is_ok_and(|own| !self.loaded.contains(&own)) {
                    self.load_file(Some(name), path)?;
                }
            }
        }
        Ok(())
    }

    fn load_data(&mut self, argument: &str) -> io::Result<()> {
        // A path such as year=2024/sales.parquet names no table.
        let (name, path) = match argument.split_once('=') {
            Some((name, path))
                if !name.is_empty() && !name.contains('/') && !Path::new(argument).exists() =>
            {
                (Some(name), Path::new(path))
            }
            _ => (None, Path::new(argument)),
        };
        if !path.is_dir() {
            return self.load_file(name, path);
        }
        if let Some(name) = name {
            return Err(io::Error::other(format!(
                "{} is a folder, where each file is a table, so it cannot be named {name}",
                path.display()
            )));
        }
        let listing = path.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut files: Vec<_> = listing.map_err(|error| unreadable(path, &error))?;
        files.retain(|file: &PathBuf| {
            file.is_file() && file.file_name().is_some_and(|name| is_data_file(&name.to_string_lossy()))
        });
        if files.is_empty() {
            return Err(io::Error::other(format!("{} holds no Parquet or CSV file", path.display())));
        }
        files.sort();
        files.iter().try_for_each(|file| self.load_file(None, file))
    }

    fn load_file(&mut self, name: Option<&str>, path: &Path) -> io::Result<()> {
        let bytes = open(path).map_err(|error| unreadable(path, &error))?;
        let file_name = path.to_string_lossy();
        self.loaded.extend(path.canonicalize());
        guarded(|| self.session.load(&AllFormats, name, ReadRequest::of_file(&file_name, bytes)))
            .map(drop)
            .map_err(|error| match error.message.contains(&*file_name) {
                true => io::Error::other(error.message),
                false => io::Error::other(format!("{file_name}: {}", error.message)),
            })
    }
}

/// A regular file is read in place. A pipe cannot seek, so it is read whole.
fn open(path: &Path) -> io::Result<Arc<dyn ByteSource>> {
    let mut file = File::open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_file() {
        return Ok(Arc::new(OpenFile { file: Mutex::new(file), size: metadata.len() }));
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(Arc::new(bytes))
}

struct OpenFile {
    file: Mutex<File>,
    size: u64,
}

impl ByteSource for OpenFile {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(buffer)
    }
}
