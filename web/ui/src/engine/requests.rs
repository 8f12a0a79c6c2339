//! Each request as a method that returns its own kind of reply.

use leptos::prelude::*;
use planlab_protocol::{
    Answer, Cell, ChartData, ChartSpec, Example, ExportFormat, Failure, FailureKind, FileLayout, FileSource,
    Illustration, ImportPreview, LayoutWindow, MapPoints, Question, Reply, Request, RuleInfo, Run,
    ShownStatistics, SourceFile, Step, TextEdit, Workspace,
};
use web_sys::File;

use super::{Engine, Lane, canceled, failure};

type Library = (Vec<RuleInfo>, Vec<Example>);

impl Engine {
    /// Begins anew with a stored workspace, or else the samples. Gives the rules and examples, and whether the
    /// tables came back undisturbed.
    pub fn open(
        self,
        stored: Option<Workspace>,
    ) -> (impl Future<Output = Result<Library, Failure>>, impl Future<Output = bool>) {
        let request = if stored.is_some() { Request::Describe } else { Request::Open };
        let restored = self.begin_with(stored);
        let answer = self.send(Lane::Quick, request);
        let library = async move {
            let reply = match answer.await.unwrap_or_else(|_| Err(canceled())) {
                // Restoring has ended that worker, and another has taken over.
                Err(_) if self.link.read_value().worker.is_some() => {
                    self.call(Lane::Quick, Request::Describe).await?
                }
                reply => reply?,
            };
            match reply {
                Reply::Opened { rules, examples } => Ok((rules, examples)),
                _ => Err(unexpected()),
            }
        };
        (library, restored)
    }

    /// Takes a file in, so that requests can name it. `path` has the folders that were dropped with it.
    pub fn hold_file(self, file: File, path: String) -> SourceFile {
        SourceFile { id: self.kept().files().hold(&file), path, bytes: file.size() as u64 }
    }

    pub async fn group_files(self, files: Vec<SourceFile>) -> Result<Vec<FileSource>, Failure> {
        match self.call(Lane::Quick, Request::GroupFiles(files)).await? {
            Reply::Grouped(sources) => Ok(sources),
            _ => Err(unexpected()),
        }
    }

    /// Gives the names of the new tables. With `table`, just that one is made anew.
    pub async fn add_file(self, source: FileSource, table: Option<String>) -> Result<Vec<String>, Failure> {
        if table.is_none() { self.add_awaited(source).await } else { self.read_file(source, table).await }
    }

    pub(super) async fn read_file(
        self,
        source: FileSource,
        table: Option<String>,
    ) -> Result<Vec<String>, Failure> {
        match self.call(Lane::Table, Request::AddFile { source, table }).await? {
            Reply::TablesAdded(tables) => Ok(tables),
            _ => Err(unexpected()),
        }
    }

    pub async fn preview_file(self, source: FileSource, rows: u32) -> Result<ImportPreview, Failure> {
        match self.call(Lane::Preview, Request::PreviewFile { source, rows }).await? {
            Reply::FilePreviewed(preview) => Ok(preview),
            _ => Err(unexpected()),
        }
    }

    pub async fn inspect_file(
        self,
        table: String,
        window: LayoutWindow,
    ) -> Result<Option<FileLayout>, Failure> {
        match self.call(Lane::Quick, Request::InspectFile { table, window }).await? {
            Reply::Inspected(layout) => Ok(layout),
            _ => Err(unexpected()),
        }
    }

    /// Sends a request that changes the workspace, and is answered at once.
    pub async fn change(self, request: Request) -> Result<(), Failure> {
        self.call(Lane::Quick, request).await.map(drop)
    }

    pub async fn preview(self, table: String, rows: u32) -> Result<Vec<Vec<Cell>>, Failure> {
        rows_of(self.call(Lane::Table, Request::Preview { table, rows }).await?)
    }

    pub async fn statistics(self, table: String, column: u32) -> Result<ShownStatistics, Failure> {
        match self.call(Lane::Table, Request::Statistics { table, column }).await? {
            Reply::Statistics(shown) => Ok(*shown),
            _ => Err(unexpected()),
        }
    }

    /// Runs a statement that a dialog wrote, and that gives no rows. Says what it did.
    pub async fn alter(self, sql: String) -> Result<String, Failure> {
        match self.call(Lane::Table, Request::Submit { sql }).await? {
            Reply::Changed(summary) => Ok(summary),
            _ => Ok(String::new()),
        }
    }

    pub async fn submit(self, sql: String) -> Result<Reply, Failure> {
        self.call(Lane::Query, Request::Submit { sql }).await
    }

    /// Traces a script's last query again, without changing any table a second time.
    pub async fn resubmit(self, sql: String) -> Result<Reply, Failure> {
        self.call(Lane::Query, Request::Resubmit { sql }).await
    }

    pub async fn retrace(self) -> Result<Reply, Failure> {
        self.call(Lane::Query, Request::Retrace).await
    }

    pub async fn step(self, lane: Lane, trace: u32, step: u32) -> Result<Step, Failure> {
        match self.call(lane, Request::Step { trace, step }).await? {
            Reply::Step(step) => Ok(step),
            _ => Err(unexpected()),
        }
    }

    pub async fn ask(self, trace: u32, question: Question) -> Result<Answer, Failure> {
        match self.call(Lane::Quick, Request::Ask { trace, question }).await? {
            Reply::Answer(answer) => Ok(*answer),
            _ => Err(unexpected()),
        }
    }

    pub async fn plan_points(
        self,
        trace: u32,
        points: Vec<Vec<TextEdit>>,
        rivals: Vec<u64>,
    ) -> Result<MapPoints, Failure> {
        match self.call(Lane::Map, Request::PlanPoints { trace, points, rivals }).await? {
            Reply::Points(points) => Ok(points),
            _ => Err(unexpected()),
        }
    }

    pub async fn illustrate(self, rule: String) -> Result<Illustration, Failure> {
        match self.call(Lane::Quick, Request::Illustrate { rule }).await? {
            Reply::Illustrated(illustration) => Ok(*illustration),
            _ => Err(unexpected()),
        }
    }

    pub async fn run_step(self, trace: u32, step: u32, check: bool) -> Result<Run, Failure> {
        let lane = if check { Lane::Check } else { Lane::Query };
        match self.call(lane, Request::RunStep { trace, step, check }).await? {
            Reply::Ran(run) => Ok(run),
            _ => Err(unexpected()),
        }
    }

    /// Gives the size of the file, which the host then has.
    pub async fn export(self, result: u32, generation: u32, format: ExportFormat) -> Result<u64, Failure> {
        match self.call_about_result(generation, Lane::Table, Request::Export { result, format }).await? {
            Reply::Exported(bytes) => Ok(bytes),
            _ => Err(unexpected()),
        }
    }

    pub async fn chart(self, result: u32, generation: u32, spec: ChartSpec) -> Result<ChartData, Failure> {
        match self.call_about_result(generation, Lane::Chart, Request::Chart { result, spec }).await? {
            Reply::Charted(data) => Ok(data),
            _ => Err(unexpected()),
        }
    }

    /// A later worker may have another result under the same id.
    async fn call_about_result(
        self,
        generation: u32,
        lane: Lane,
        request: Request,
    ) -> Result<Reply, Failure> {
        if generation != self.generation() {
            let message = "the engine no longer holds this result; run the query again";
            return Err(failure(FailureKind::Runtime, message.to_owned()));
        }
        self.call(lane, request).await
    }

    pub async fn rows(self, result: u32, offset: u64, count: u32) -> Result<Vec<Vec<Cell>>, Failure> {
        rows_of(self.call(Lane::Quick, Request::Rows { result, offset, count }).await?)
    }
}

fn rows_of(reply: Reply) -> Result<Vec<Vec<Cell>>, Failure> {
    match reply {
        Reply::Rows(rows) => Ok(rows),
        _ => Err(unexpected()),
    }
}

pub(super) fn unexpected() -> Failure {
    failure(FailureKind::Internal, "the engine answered a different question".to_owned())
}
