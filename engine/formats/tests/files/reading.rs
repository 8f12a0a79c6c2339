//! Driving a reader to its end, and holding it to the contract of readers.

use std::io::Write;
use std::sync::Arc;

use planlab_formats::AllFormats;
use planlab_plan::{ErrorKind, Result};
use planlab_protocol::ImportReport;
use planlab_storage::{Columns, DataFile, Formats, PIECE_ROWS, Piece, ReadRequest, Reading};

/// No test's file takes this many steps.
const MOST_STEPS: usize = 1_000_000;

pub struct Outcome {
    /// Each column as `name TYPE: value | value`.
    pub columns: Result<Vec<String>>,
    pub report: ImportReport,
}

pub fn request(name: &str, bytes: impl Into<Vec<u8>>, options: &[(&str, &str)]) -> ReadRequest {
    let options = options.iter().map(|(option, value)| (option.to_string(), value.to_string())).collect();
    ReadRequest { options, ..ReadRequest::of_file(name, Arc::new(bytes.into())) }
}

/// The folder `parts`.
pub fn parts(files: Vec<(&str, Vec<u8>)>) -> ReadRequest {
    let file = |(name, bytes)| DataFile { path: format!("parts/{name}"), bytes: Arc::new(bytes) };
    ReadRequest { files: files.into_iter().map(file).collect(), ..request("parts", [], &[]) }
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Reads twice: the choices of the first reading, given as options, must make the same table.
pub fn read(request: ReadRequest) -> Outcome {
    let outcome = read_once(request.clone());
    if outcome.columns.is_ok() {
        let again = read_once(ReadRequest { options: outcome.report.as_options(), ..request });
        assert_eq!(again.columns, outcome.columns, "with {:?}", outcome.report.as_options());
    }
    outcome
}

/// Any bytes give a table or a refusal, within a small budget.
pub fn survives(name: &str, bytes: Vec<u8>) {
    if let Err(error) = read(ReadRequest { most_bytes: 16 << 20, ..request(name, bytes, &[]) }).columns {
        assert!(matches!(error.kind, ErrorKind::Data | ErrorKind::Limit), "{error:?}");
    }
}

fn read_once(request: ReadRequest) -> Outcome {
    let most_bytes = request.most_bytes;
    let mut reader = AllFormats.reader(request);
    let (mut columns, mut pieces, mut bytes) = (None, Vec::new(), 0);
    for _ in 0..MOST_STEPS {
        let before = reader.fraction();
        match reader.advance() {
            Ok(Reading::Working) => {}
            Ok(Reading::Columns(given)) => assert!(columns.replace(given).is_none()),
            Ok(Reading::Rows { piece, .. }) => {
                bytes += piece.memory() as u64;
                assert!(columns.is_some() && piece.rows() <= PIECE_ROWS && bytes <= most_bytes);
                pieces.push(piece);
            }
            Ok(Reading::Done) => {
                return Outcome {
                    columns: Ok(describe(&columns.unwrap(), &pieces)),
                    report: reader.report(),
                };
            }
            Err(error) => {
                assert!(error.message.starts_with("cannot read "), "{error}");
                return Outcome { columns: Err(error), report: reader.report() };
            }
        }
        assert!((before..=1.0).contains(&reader.fraction()), "from {before} to {}", reader.fraction());
    }
    panic!("the reader does not end");
}

fn describe(columns: &Columns, pieces: &[Piece]) -> Vec<String> {
    let mut lines = Vec::new();
    for (position, (name, ty)) in columns.iter().enumerate() {
        let mut values = Vec::new();
        for piece in pieces {
            let vector = &piece.vectors()[position];
            assert_eq!(vector.len(), piece.rows());
            values.extend((0..vector.len()).map(|row| vector.value(row, *ty).to_string()));
        }
        lines.push(format!("{name} {ty}: {}", values.join(" | ")));
    }
    lines
}

impl Outcome {
    #[track_caller]
    pub fn table(&self) -> &[String] {
        self.columns.as_ref().unwrap()
    }

    /// The message, without "cannot read NAME: ".
    #[track_caller]
    pub fn cause(&self) -> &str {
        self.columns.as_ref().unwrap_err().message.split_once(": ").unwrap().1
    }

    #[track_caller]
    pub fn choice(&self, option: &str) -> &str {
        &self.report.choices.iter().find(|choice| choice.option == option).unwrap().value
    }

    pub fn remarks(&self) -> Vec<&str> {
        self.report.remarks.iter().map(|remark| remark.text.as_str()).collect()
    }
}
