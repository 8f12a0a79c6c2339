//! The engine's end of the line: readers and writers that only pass their calls on.

use std::cell::Cell;
use std::task::Poll;

use planlab_plan::{Error, Result, Type};
use planlab_protocol::{ExportFormat, ImportReport};
use planlab_storage::{Columns, DataFile, Formats, Piece, ReadRequest, Reader, Reading, Writer};

use crate::wire::{Answer, NamedColumns, Order, misunderstood, types_of};

/// The module that has the readers and writers.
pub trait Module {
    /// An error says why it could not be downloaded.
    fn load(&self) -> Poll<std::result::Result<(), String>>;

    fn connect(&self, files: &[DataFile]) -> Box<dyn Line>;
}

/// Leads to one [`crate::Server`].
pub trait Line {
    /// As [`crate::Server::obey`]. An error says why the module trapped.
    fn ask(&self, order_json: &str, bytes: &[u8]) -> std::result::Result<(String, Vec<u8>), String>;
}

pub struct Remote<M>(pub M);

impl<M: Module> Formats for Remote<M> {
    fn load(&self) -> Poll<Result<()>> {
        let unloaded = |cause| {
            Error::data(format!(
                "the file formats could not be downloaded ({cause}); check the connection and try again"
            ))
        };
        self.0.load().map_err(unloaded)
    }

    fn reader(
        &self,
        ReadRequest { name, files, options, most_rows, most_bytes }: ReadRequest,
    ) -> Box<dyn Reader> {
        let job = Job::new(self.0.connect(&files), format!("cannot read {name}: it is corrupt or too large"));
        let paths = files.into_iter().map(|file| file.path).collect();
        let start = Some(Order::StartReading { name, paths, options, most_rows, most_bytes });
        Box::new(RemoteReader { job, start, types: Vec::new(), fraction: 0.0 })
    }

    fn writer(&self, format: ExportFormat, columns: Columns) -> Result<Box<dyn Writer>> {
        let job = Job::new(self.0.connect(&[]), "cannot write the result".to_owned());
        job.ask(&Order::StartWriting(format, NamedColumns::of(&columns)), &[])?;
        Ok(Box::new(job))
    }
}

struct Job {
    line: Box<dyn Line>,
    /// What a trap means to the user.
    on_trap: String,
    has_trapped: Cell<bool>,
}

impl Job {
    fn new(line: Box<dyn Line>, on_trap: String) -> Job {
        Job { line, on_trap, has_trapped: Cell::new(false) }
    }

    fn ask(&self, order: &Order, bytes: &[u8]) -> Result<(Answer, Vec<u8>)> {
        if self.has_trapped.get() {
            return Err(Error::data(self.on_trap.clone()));
        }
        let order = serde_json::to_string(order).map_err(|_| misunderstood())?;
        let (answer, bytes) = self.line.ask(&order, bytes).map_err(|cause| {
            self.has_trapped.set(true);
            Error::data(format!("{} ({cause})", self.on_trap))
        })?;
        Ok((serde_json::from_str::<Answer>(&answer).map_err(|_| misunderstood())?.unless_failed()?, bytes))
    }
}

impl Writer for Job {
    fn write(&mut self, piece: &Piece) -> Result<Vec<u8>> {
        Ok(self.ask(&Order::Write, &piece.encode())?.1)
    }

    fn end_group(&mut self) -> Result<Vec<u8>> {
        Ok(self.ask(&Order::EndGroup, &[])?.1)
    }

    fn finish(&mut self) -> Result<Vec<u8>> {
        Ok(self.ask(&Order::Finish, &[])?.1)
    }
}

struct RemoteReader {
    job: Job,
    /// Until it is sent.
    start: Option<Order>,
    types: Vec<Type>,
    fraction: f64,
}

impl Reader for RemoteReader {
    fn advance(&mut self) -> Result<Reading> {
        Ok(match self.job.ask(&self.start.take().unwrap_or(Order::Advance), &[])? {
            (Answer::Working(fraction), _) => {
                self.fraction = fraction;
                Reading::Working
            }
            (Answer::Columns(columns), _) => {
                let columns = columns.into_columns()?;
                self.types = types_of(&columns);
                Reading::Columns(columns)
            }
            (Answer::Rows { file, fraction }, rows) => {
                self.fraction = fraction;
                Reading::Rows { file, piece: Piece::decode(&rows, &self.types)? }
            }
            (Answer::Done, _) => Reading::Done,
            (Answer::Report(_) | Answer::Failed(..), _) => return Err(misunderstood()),
        })
    }

    fn fraction(&self) -> f64 {
        self.fraction
    }

    fn report(&self) -> ImportReport {
        match self.job.ask(&Order::Report, &[]) {
            Ok((Answer::Report(report), _)) => report,
            _ => ImportReport::default(),
        }
    }
}
