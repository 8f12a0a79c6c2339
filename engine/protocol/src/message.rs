//! Requests from the page, and what the engine sends back.

use serde::{Deserialize, Serialize};

use crate::{
    AlternativeRun, Answer, Cell, ChartData, ChartSpec, Examination, Example, Experiment, ExportFormat,
    FileLayout, FileSource, Finding, Illustration, ImportPreview, LayoutWindow, MapPoints, Measured, Phase,
    Progress, QueryId, QueryProfile, QuerySummary, Question, Recommendation, ReflectionInfo, ResultInfo,
    RuleInfo, Run, Setting, ShownStatistics, SourceFile, Step, TextEdit, TextRange, Trace, Workspace,
};

/// A request, with the id that its events will carry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub id: u32,
    pub request: Request,
}

/// Each request ends in one [`Event::Done`] or [`Event::Failed`].
///
/// Those that read files or run statements are long: they take turns, one at a time and in order, and can be
/// canceled. The others are answered at once, also while a long one is at work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// Loads the sample tables. Answered by [`Reply::Opened`].
    Open,
    /// Like `Open`, for a worker that gets its tables from `Restore`.
    Describe,
    /// Rebuilds a workspace in a fresh worker, whose files and saved rows must be attached. A table that does not
    /// come back is listed as waiting. Answered by [`Reply::Restored`].
    Restore(Workspace),
    /// Tries again to bring a waiting table back, whose files must be attached. Answered by [`Reply::Restored`].
    Resume { table: String },
    /// Answered by [`Reply::Done`].
    RemoveWaiting { table: String },
    /// Sorts what was dropped into tables, by the paths alone. Answered by [`Reply::Grouped`].
    GroupFiles(Vec<SourceFile>),
    /// Makes a table of attached files, or one for each sheet of a workbook, in place of those that files of this
    /// name made before. With `table`, it makes just that one anew. Answered by [`Reply::TablesAdded`].
    AddFile { source: FileSource, table: Option<String> },
    /// Reads the start of attached files, and changes no table. Answered by [`Reply::FilePreviewed`].
    PreviewFile { source: FileSource, rows: u32 },
    /// The row groups of the Parquet files that a table is made of. Answered by [`Reply::Inspected`].
    InspectFile { table: String, window: LayoutWindow },
    /// Answered by [`Reply::Done`].
    RenameTable { table: String, new_name: String },
    /// Answered by [`Reply::Done`].
    RemoveTable { table: String },
    /// The first rows of a table. Answered by [`Reply::Rows`].
    Preview { table: String, rows: u32 },
    /// Those of a table and of its column at this position. Answered by [`Reply::Statistics`].
    Statistics { table: String, column: u32 },
    /// How each stands now. Answered by [`Reply::Reflections`].
    ListReflections,
    /// Reflections for the last queries of these scripts, the latest first. Answered by [`Reply::Recommended`].
    Recommend { history: Vec<String> },
    /// Switches a rule on or off. Answered by [`Reply::Done`].
    SwitchRule { rule: String, enabled: bool },
    /// As SET does. Answered by [`Reply::Done`].
    SetOption(Setting),
    /// Restores the standard program and the default of each switch. Answered by [`Reply::Done`].
    ResetPlanner,
    /// The phases that a query would go through now. Answered by [`Reply::Program`].
    Program,
    /// Remembers the tables as they are, for a lesson. Answered by [`Reply::Done`].
    KeepBase,
    /// Brings those tables back, with the default options. Answered by [`Reply::Done`].
    BackToBase,
    /// Runs a script on a copy of those tables. Answered by [`Reply::Examined`].
    Examine(Examination),
    /// Answered by [`Reply::Illustrated`].
    Illustrate { rule: String },
    /// Runs a script up to its last statement. A query there is traced but not run, and the answer is
    /// [`Reply::Traced`]. Any other statement is run, and the answer is [`Reply::Executed`] or
    /// [`Reply::Changed`].
    Submit { sql: String },
    /// Queues a script to be run to its end, whoever waits. Answered at once by [`Reply::Launched`].
    Launch { sql: String },
    /// What came of a launched script, once it has ended. Answered as `Submit` is for a statement that is no query.
    Results { query: QueryId },
    /// In whichever state it is. Answered by [`Reply::Done`].
    CancelQuery { query: QueryId },
    /// Answered by [`Reply::Queries`].
    History,
    /// Answered by [`Reply::Profile`].
    Profile { query: QueryId },
    /// Like `Submit`, to get back the trace of a script that has run: it runs none of its statements.
    Resubmit { sql: String },
    /// Traces the latest query again under today's switches. Answered by [`Reply::Traced`].
    Retrace,
    /// Traces a script's last query, to compare it with the latest, which stays the latest. Without `settings`, it has
    /// today's and those that the script sets. Nothing changes by it. Answered by [`Reply::Traced`].
    TraceAside { sql: String, settings: Option<Vec<Setting>> },
    /// Answered by [`Reply::Found`].
    Try { trace: u32, experiment: Experiment },
    /// One step of the latest trace, or of the one aside. Answered by [`Reply::Step`].
    Step { trace: u32, step: u32 },
    /// Answered by [`Reply::Answer`].
    Ask { trace: u32, question: Question },
    /// Plans the query after each list of edits, and prices the `rivals`, which are shapes that won at earlier points.
    /// Answered by [`Reply::Points`].
    PlanPoints { trace: u32, points: Vec<Vec<TextEdit>>, rivals: Vec<u64> },
    /// Runs one step. With `check`, its rows are also compared with step 0's. The last step runs under the
    /// limits of a query, earlier ones under the smaller step budget. Answered by [`Reply::Ran`].
    RunStep { trace: u32, step: u32, check: bool },
    /// Runs the query through a member of the memo under the step budget, and then its final plan. Answered by
    /// [`Reply::AlternativeRan`].
    RunAlternative { trace: u32, member: u32 },
    /// A page of one of the few latest results. Answered by [`Reply::Rows`].
    Rows { result: u32, offset: u64, count: u32 },
    /// Writes all of such a result as a file, whose bytes go beside the events. Answered by [`Reply::Exported`].
    Export { result: u32, format: ExportFormat },
    /// Reduces all of such a result to what a chart can show. Answered by [`Reply::Charted`].
    Chart { result: u32, spec: ChartSpec },
    /// Makes a long call fail as canceled, if it has not ended. Answered by [`Reply::Done`].
    Cancel { call: u32 },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "an event is made once, and at once turned into JSON")]
pub enum Event {
    /// The worker is listening.
    Ready,
    /// Tables, options or switches changed. Sent before the call that changed them ends.
    Workspace(Workspace),
    /// The id of the query that a call plans or runs. It comes at once, even if the call must wait for its turn.
    Accepted {
        call: u32,
        query: QueryId,
    },
    Progress {
        call: u32,
        progress: Progress,
    },
    Done {
        call: u32,
        reply: Reply,
    },
    Failed {
        call: u32,
        failure: Failure,
    },
    /// The engine trapped and will answer nothing more: the page must start another worker.
    Trapped {
        message: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    Done,
    /// The first example is the one that the page opens on.
    Opened {
        rules: Vec<RuleInfo>,
        examples: Vec<Example>,
    },
    /// The tables that are back, and a sentence on each setting or foreign key that is not.
    Restored {
        tables: Vec<String>,
        losses: Vec<String>,
    },
    Grouped(Vec<FileSource>),
    /// Their names.
    TablesAdded(Vec<String>),
    FilePreviewed(ImportPreview),
    /// None for a table that is not made of Parquet files.
    Inspected(Option<FileLayout>),
    Statistics(Box<ShownStatistics>),
    Reflections(Vec<ReflectionInfo>),
    Recommended(Vec<Recommendation>),
    Traced(Trace),
    Launched(QueryId),
    /// The newest first.
    Queries(Vec<QuerySummary>),
    Profile(Box<QueryProfile>),
    /// A statement that is not a query ended, with rows (EXPLAIN) or without (SET).
    Executed(Option<ResultInfo>),
    /// A statement changed tables, as this says: "3 rows inserted into t".
    Changed(String),
    Step(Step),
    Answer(Box<Answer>),
    Found(Box<Finding>),
    Program(Vec<Phase>),
    Examined(Vec<Measured>),
    Points(MapPoints),
    Illustrated(Box<Illustration>),
    Ran(Run),
    AlternativeRan(Box<AlternativeRun>),
    Rows(Vec<Vec<Cell>>),
    /// The size of the file, in bytes.
    Exported(u64),
    Charted(ChartData),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub kind: FailureKind,
    /// The cause, and "did you mean" where there is a guess. It does not hold the place.
    pub message: String,
    /// The words of the submitted script that are at fault.
    pub range: Option<TextRange>,
    /// Text that would probably be right in place of `range`.
    pub suggestion: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FailureKind {
    Syntax,
    Binding,
    Unsupported,
    Data,
    Runtime,
    Limit,
    Canceled,
    Internal,
}
