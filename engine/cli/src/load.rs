//! Making tables of the files and folders that the command line or the script names.

use std::io;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;

use planlab_formats::AllFormats;
use planlab_protocol::{FileSource, ImportOptions, ImportReport, SourceFile};
use planlab_session::{
    ByteSource, DataFile, ReadRequest, Session, as_one_table, group_files, is_data_file, parse_script,
};

use crate::disk::{ListedFile, files_under, open, unreadable};
use crate::report::guarded;

pub struct Loader {
    pub session: Session,
    /// Each table so far, and how it was read.
    pub tables: Vec<(String, ImportReport)>,
    /// The files so far, each by its one true path.
    loaded: Vec<PathBuf>,
}

impl Loader {
    pub fn new(session: Session) -> Loader {
        Loader { session, tables: Vec::new(), loaded: Vec::new() }
    }

    /// Loads each file that the script reads by its path. The table gets that path for a name, which leaves the
    /// plain one free for `CREATE TABLE t AS SELECT * FROM 't.csv'`.
    pub fn load_named_files(&mut self, script: &str, options: &ImportOptions) -> io::Result<()> {
        // Most scripts name none, and need not be parsed twice.
        if !script.split(['\'', '"', '`']).any(is_data_file) {
            return Ok(());
        }
        for statement in parse_script(script).iter().flatten() {
            for name in statement.table_names().into_iter().filter(|name| is_data_file(name)) {
                let path = Path::new(name);
                if path.canonicalize().is_ok_and(|own| !self.loaded.contains(&own)) {
                    self.load_path(Some(name), path, options)?;
                }
            }
        }
        Ok(())
    }

    /// Takes `[NAME=]PATH`.
    pub fn load_data(&mut self, argument: &str, options: &ImportOptions) -> io::Result<()> {
        match argument.split_once('=') {
            // A path such as year=2024/sales.parquet names no table.
            Some((name, path))
                if !name.is_empty() && !name.contains('/') && !Path::new(argument).exists() =>
            {
                self.load_path(Some(name), Path::new(path), options)
            }
            _ => self.load_path(None, Path::new(argument), options),
        }
    }

    pub fn load_path(&mut self, name: Option<&str>, path: &Path, options: &ImportOptions) -> io::Result<()> {
        if !path.is_dir() {
            let bytes = open(path).map_err(|error| unreadable(path, &error))?;
            let request = ReadRequest::of_file(&path.to_string_lossy(), bytes);
            return self.load(name, ReadRequest { options: options.clone(), ..request });
        }
        let requests = tables_in(path, name.is_some())?;
        if requests.is_empty() {
            return Err(io::Error::other(format!("{} holds no data file", path.display())));
        }
        requests
            .into_iter()
            .try_for_each(|request| self.load(name, ReadRequest { options: options.clone(), ..request }))
    }

    fn load(&mut self, name: Option<&str>, request: ReadRequest) -> io::Result<()> {
        let source = request.name.clone();
        self.loaded.extend(Path::new(&source).canonicalize());
        match guarded(|| self.session.load(&AllFormats, name, request)) {
            Ok(tables) => self.tables.extend(tables),
            Err(error) if error.message.contains(&source) => return Err(io::Error::other(error.message)),
            Err(error) => return Err(io::Error::other(format!("{source}: {}", error.message))),
        }
        Ok(())
    }
}

/// The folder as one table of parts, or else its data files and its inner folders of parts.
fn tables_in(folder: &Path, is_one_table: bool) -> io::Result<Vec<ReadRequest>> {
    // A path such as `..` does not say what the folder is called.
    let folder = if folder.file_name().is_some() { folder.to_owned() } else { folder.canonicalize()? };
    // One partition by itself is an ordinary folder.
    let own_name = folder.file_name().unwrap_or_default().to_string_lossy().replace('=', "_");
    let listed = files_under(&folder)?;
    let source_file = |(id, file): (u32, &ListedFile)| SourceFile {
        id,
        path: format!("{own_name}/{}", slashed(file.path.strip_prefix(&folder).unwrap_or(&file.path))),
        bytes: file.size(),
    };
    let files = (0..).zip(&listed).map(source_file).collect();
    let mut sources = if is_one_table { vec![as_one_table(&own_name, files)] } else { group_files(files) };
    let is_deep_file =
        |source: &FileSource| source.name.matches('/').count() > 1 && source.name == source.files[0].path;
    sources.retain(|source| !source.files.is_empty() && !is_deep_file(source));
    let whole = |path: &str| format!("{}{}", slashed(&folder).trim_end_matches('/'), &path[own_name.len()..]);
    let request = |source: FileSource| {
        let data_file = |file: &SourceFile| DataFile {
            path: whole(&file.path),
            bytes: Arc::new(listed[file.id as usize].clone()),
        };
        ReadRequest::of_files(&whole(&source.name), source.files.iter().map(data_file).collect())
    };
    Ok(sources.into_iter().map(request).collect())
}

fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}
