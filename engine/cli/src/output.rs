//! Where results go: to standard output, or to a file that appears only once it is whole.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::CommandFactory;
use clap::error::ErrorKind;
use planlab_formats::AllFormats;
use planlab_protocol::ExportFormat;
use planlab_session::Rows;

use crate::args::{Cli, ResultFormat};
use crate::report::guarded;

pub enum Destination {
    Printed(ResultFormat),
    File(PathBuf, ExportFormat),
}

impl Destination {
    pub fn new(format: Option<ResultFormat>, output: Option<PathBuf>) -> Result<Destination, clap::Error> {
        let Some(path) = output else {
            return Ok(Destination::Printed(format.unwrap_or(ResultFormat::Table)));
        };
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let named = match extension.as_str() {
            "csv" if format == Some(ResultFormat::SpreadsheetCsv) => Some(ExportFormat::SpreadsheetCsv),
            "csv" => Some(ExportFormat::Csv),
            "json" => Some(ExportFormat::Json),
            "parquet" => Some(ExportFormat::Parquet),
            "arrow" | "feather" | "ipc" => Some(ExportFormat::Arrow),
            "md" | "markdown" => Some(ExportFormat::Markdown),
            _ => None,
        };
        let problem = match (named, format.map(ResultFormat::as_export)) {
            _ if matches!(&*extension, "gz" | "zst" | "zip") => {
                "planlab does not pack the files that it writes"
            }
            (Some(named), Some(asked)) if Some(named) != asked => "its extension and --format disagree",
            (Some(format), _) | (None, Some(Some(format))) => return Ok(Destination::File(path, format)),
            (None, _) => "its extension is none of .csv, .json, .parquet, .arrow and .md",
        };
        Err(Cli::command().error(ErrorKind::InvalidValue, format!("--output {}: {problem}", path.display())))
    }
}

impl ResultFormat {
    pub fn as_export(self) -> Option<ExportFormat> {
        match self {
            ResultFormat::Table => None,
            ResultFormat::Csv => Some(ExportFormat::Csv),
            ResultFormat::Json => Some(ExportFormat::Json),
            ResultFormat::Markdown => Some(ExportFormat::Markdown),
            ResultFormat::SpreadsheetCsv => Some(ExportFormat::SpreadsheetCsv),
        }
    }
}

pub fn export(rows: &Rows, format: ExportFormat, out: &mut dyn Write) -> io::Result<()> {
    let mut steps = guarded(|| rows.export(format, &AllFormats)).map_err(io::Error::other)?;
    while let Some(written) = guarded(|| steps.next().transpose()).map_err(io::Error::other)? {
        out.write_all(&written.bytes)?;
    }
    Ok(())
}

pub fn save(rows: &Rows, format: ExportFormat, path: &Path) -> io::Result<()> {
    // A link stays a link, and a pipe or a device is not replaced.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let saved = match fs::metadata(&target) {
        Ok(kind) if !kind.is_file() => {
            File::create(&target).and_then(|mut file| export(rows, format, &mut file))
        }
        _ => replace(rows, format, &target),
    };
    saved.map_err(|error| io::Error::other(format!("{}: {error}", path.display())))
}

fn replace(rows: &Rows, format: ExportFormat, path: &Path) -> io::Result<()> {
    let partial = path.with_file_name(format!(".planlab-{}.partial", std::process::id()));
    let write = |mut file: File| {
        if let Ok(earlier) = fs::metadata(path) {
            file.set_permissions(earlier.permissions())?;
        }
        export(rows, format, &mut file)
    };
    let written = write(File::create_new(&partial)?).and_then(|()| fs::rename(&partial, path));
    written.inspect_err(|_| _ = fs::remove_file(&partial))
}
