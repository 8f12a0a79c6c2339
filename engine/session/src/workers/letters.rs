//! What the Foreman and the helpers write to each other.

use planlab_plan::{Error, ErrorKind, Resource, Result, Span};
use planlab_protocol::{ExecMode, ImportOptions, MinorReport};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub(super) struct Letter {
    pub kind: Kind,
    /// Counts the runs of a pool, so that a late letter is not taken for one of the next.
    pub run: u32,
    pub from: usize,
    pub body: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// To a helper, with an [`Order`].
    Start,
    Stop,
    /// With the key of a table that is gone.
    Forget,
    /// From one end of an exchange to the other.
    Exchange,
    /// From a helper, which has the plan and its tables.
    Ready,
    /// From a helper, which has studied a column.
    Findings,
    /// From a helper, once for each Start, with an [`Ending`].
    Ended,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Order {
    pub tables: Vec<SharedTable>,
    pub task: Task,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Task {
    Run(Fragments),
    /// Each column as its table's id and its position.
    Study(Vec<(u32, usize)>),
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Fragments {
    /// It follows the JSON on a line of its own, which saves escaping it.
    #[serde(skip)]
    pub plan: String,
    pub workers: usize,
    pub row_limit: u64,
    pub memory_limit: u64,
    pub mode: ExecMode,
    pub join_filters: usize,
}

/// How to open a table whose files a helper has been given.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SharedTable {
    pub id: u32,
    pub key: u32,
    pub name: String,
    pub paths: Vec<String>,
    pub options: ImportOptions,
    pub rows: u64,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Ending {
    pub reports: Vec<MinorReport>,
    pub fault: Option<Fault>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Fault {
    kind: usize,
    message: String,
    span: Option<[usize; 2]>,
    exceeded: Option<usize>,
}

const KINDS: [Kind; 7] =
    [Kind::Start, Kind::Stop, Kind::Forget, Kind::Exchange, Kind::Ready, Kind::Findings, Kind::Ended];
const ERROR_KINDS: [ErrorKind; 4] =
    [ErrorKind::Data, ErrorKind::Runtime, ErrorKind::Limit, ErrorKind::Unsupported];
const RESOURCES: [Resource; 2] = [Resource::Rows, Resource::Memory];

impl Letter {
    /// The address goes at the end, so that rows need not be moved to make room for it.
    pub fn seal(self) -> Vec<u8> {
        let mut bytes = self.body;
        bytes.extend(self.run.to_le_bytes());
        bytes.extend([self.from as u8, self.kind as u8]);
        bytes
    }

    pub fn open(mut bytes: Vec<u8>) -> Option<Letter> {
        let [run @ .., from, kind] = *bytes.last_chunk::<6>()?;
        bytes.truncate(bytes.len() - 6);
        Some(Letter {
            kind: *KINDS.get(usize::from(kind))?,
            run: u32::from_le_bytes(run),
            from: from.into(),
            body: bytes,
        })
    }

    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        parsed(str::from_utf8(&self.body).unwrap_or_default())
    }
}

impl Order {
    pub fn written(&self) -> Vec<u8> {
        let mut body = written(self);
        body.push(b'\n');
        if let Task::Run(fragments) = &self.task {
            body.extend(fragments.plan.as_bytes());
        }
        body
    }

    pub fn read(body: &[u8]) -> Result<Order> {
        let (json, plan) = str::from_utf8(body).unwrap_or_default().split_once('\n').unwrap_or_default();
        let mut order: Order = parsed(json)?;
        if let Task::Run(fragments) = &mut order.task {
            plan.clone_into(&mut fragments.plan);
        }
        Ok(order)
    }
}

fn parsed<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text)
        .map_err(|error| Error::internal(format!("a worker's letter is damaged: {error}")))
}

pub(super) fn written(contents: &impl Serialize) -> Vec<u8> {
    serde_json::to_string(contents).unwrap_or_default().into_bytes()
}

impl From<Error> for Fault {
    fn from(error: Error) -> Fault {
        Fault {
            kind: ERROR_KINDS.iter().position(|kind| *kind == error.kind).unwrap_or(ERROR_KINDS.len()),
            span: error.span.map(|span| [span.start, span.end]),
            exceeded: RESOURCES.iter().position(|own| Some(*own) == error.exceeded),
            message: error.message,
        }
    }
}

impl From<Fault> for Error {
    fn from(Fault { kind, message, span, exceeded }: Fault) -> Error {
        Error {
            span: span.map(|[start, end]| Span { start, end }),
            exceeded: exceeded.and_then(|at| RESOURCES.get(at).copied()),
            ..Error::new(ERROR_KINDS.get(kind).copied().unwrap_or(ErrorKind::Internal), message)
        }
    }
}
