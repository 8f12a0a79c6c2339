//! The end of the line that has the readers and writers.

use std::sync::Arc;

use planlab_plan::{Result, Type};
use planlab_storage::{ByteSource, DataFile, Formats, Piece, ReadRequest, Reader, Reading, Writer};

use crate::wire::{Answer, NamedColumns, Order, misunderstood, types_of};

/// Reads or writes one file.
pub struct Server {
    formats: &'static dyn Formats,
    files: Vec<Arc<dyn ByteSource>>,
    job: Job,
}

enum Job {
    NotStarted,
    Reading(Box<dyn Reader>),
    Writing(Box<dyn Writer>, Vec<Type>),
}

impl Server {
    pub fn new(formats: &'static dyn Formats, files: Vec<Arc<dyn ByteSource>>) -> Server {
        Server { formats, files, job: Job::NotStarted }
    }

    /// Gives the answer as JSON, and the bytes that go with it.
    pub fn obey(&mut self, order_json: &str, bytes: &[u8]) -> (String, Vec<u8>) {
        let order = serde_json::from_str(order_json).map_err(|_| misunderstood());
        let outcome = order.and_then(|order| self.carry_out(order, bytes));
        let (answer, bytes) = outcome.unwrap_or_else(|error| (Answer::failed(error), Vec::new()));
        (serde_json::to_string(&answer).unwrap_or_default(), bytes)
    }

    fn carry_out(&mut self, order: Order, bytes: &[u8]) -> Result<(Answer, Vec<u8>)> {
        let answer = match (order, &mut self.job) {
            (Order::StartReading { name, paths, options, most_rows, most_bytes }, Job::NotStarted) => {
                let files = paths.into_iter().zip(self.files.drain(..));
                let files = files.map(|(path, bytes)| DataFile { path, bytes }).collect();
                self.job = Job::Reading(self.formats.reader(ReadRequest {
                    name,
                    files,
                    options,
                    most_rows,
                    most_bytes,
                }));
                Answer::Working(0.0)
            }
            (Order::Advance, Job::Reading(reader)) => match reader.advance()? {
                Reading::Working => Answer::Working(fraction_of(&**reader)),
                Reading::Columns(columns) => Answer::Columns(NamedColumns::of(&columns)),
                Reading::Rows { file, piece } => {
                    return Ok((Answer::Rows { file, fraction: fraction_of(&**reader) }, piece.encode()));
                }
                Reading::Done => Answer::Done,
            },
            (Order::Report, Job::Reading(reader)) => Answer::Report(reader.report()),
            (Order::StartWriting(format, columns), Job::NotStarted) => {
                let columns = columns.into_columns()?;
                let types = types_of(&columns);
                self.job = Job::Writing(self.formats.writer(format, columns)?, types);
                Answer::Done
            }
            (Order::Write, Job::Writing(writer, types)) => {
                return Ok((Answer::Done, writer.write(&Piece::decode(bytes, types)?)?));
            }
            (Order::EndGroup, Job::Writing(writer, _)) => return Ok((Answer::Done, writer.end_group()?)),
            (Order::Finish, Job::Writing(writer, _)) => return Ok((Answer::Done, writer.finish()?)),
            _ => return Err(misunderstood()),
        };
        Ok((answer, Vec::new()))
    }
}

/// JSON has no NaN.
fn fraction_of(reader: &dyn Reader) -> f64 {
    Some(reader.fraction()).filter(|fraction| fraction.is_finite()).unwrap_or(0.0)
}
