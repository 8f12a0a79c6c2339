//! The messages between the page and the engine, and the display types that they carry.
//!
//! Everything here is plain data that travels as JSON, so the page never links the engine.

mod breach;
mod by_hand;
mod chart;
mod code;
mod constraint;
mod elsewhere;
mod experiment;
mod formula;
mod import;
mod inspect;
mod iterators;
mod measure;
mod message;
mod physical;
mod plan_map;
mod query;
mod question;
mod race;
mod reflection;
mod run;
mod scan;
mod search;
mod statistics;
mod stored;
mod trace;
mod workspace;

pub use breach::{Breach, Broken, Contrast, CounterExample, Hunt, RowChanges, RowSample, SmallTable};
pub use by_hand::{
    Aim, JoinDraft, JoinPiece, Move, Obstacle, Phase, Position, RuleAnswer, Score, Situation, Stake,
};
pub use chart::{
    ChartAxis, ChartCounts, ChartData, ChartKind, ChartPoint, ChartSeries, ChartSpec, MOST_SERIES,
};
pub use code::{CalcStep, CodeCache, CodeLine, CodeRun, ExecMode, PipelineRun, Routine};
pub use constraint::{Constraint, ConstraintKind, Reference, ReferenceAction};
pub use elsewhere::{ExportedScript, OtherEngine, ScriptGap};
pub use experiment::{Experiment, Finding};
pub use formula::Formula;
pub use import::{
    AUTO, Choice, ExportFormat, FORMAT_OPTION, FileSource, ImportOptions, ImportPreview, ImportReport, Offer,
    Remark, SHEET_OPTION, SourceFile, TYPE_OPTION_PREFIX,
};
pub use inspect::{ChunkLayout, FileLayout, GroupLayout, LayoutWindow, StatedBound};
pub use iterators::{Act, Alone, Iteration, IteratorEvent, IteratorInfo, IteratorKind};
pub use measure::{CodeFigure, Examination, Figure, Measure, Measured, Mistake, Moment, Outcome};
pub use message::{Call, Event, Failure, FailureKind, Reply, Request};
pub use physical::{Candidate, Hindsight, NodeCost, OperatorChoice, PhysicalPlan, PricedPlan, SearchOption};
pub use plan_map::{AxisRange, AxisStop, Constant, MapAxis, MapPoint, MapPoints, PlanShape, TextEdit};
pub use query::{
    FragmentState, MajorFragment, MinorReport, MinorRun, OperatorRun, QueryId, QueryProfile, QueryState,
    QuerySummary, Traffic,
};
pub use question::{Answer, Question};
pub use race::Race;
pub use reflection::{
    MatchStage, Recommendation, ReflectionInfo, ReflectionPlans, ReflectionState, ReflectionVerdict,
    SavedReflection,
};
pub use run::{
    BAD_FACTOR, Cell, Check, Compared, NodeRows, Progress, ResultColumn, ResultInfo, Run, Verdict,
};
pub use scan::{Fate, ScanFigures, Skip, Tally};
pub use search::{
    ANY_ORDER, AlternativeRun, Effort, EventKind, GraphEdge, GraphTable, GroupRow, JoinBlock, ListPage,
    LogLine, MemberRow, PlanComparison, SearchMove, SearchOverview, SearchPlace, SearchWindow, Standing,
    StrategyOutcome,
};
pub use statistics::{ShownBucket, ShownStatistic, ShownStatistics, StatisticEdit, StatisticsState};
pub use stored::StoredWorkspace;
pub use trace::{
    CodeView, Decline, Example, FragmentPlace, Illustration, Line, MainTab, NodeKind, PlanNode, RuleInfo,
    Step, StepSummary, Stop, StopCause, TextRange, Trace,
};
pub use workspace::{
    ColumnDefault, ColumnInfo, LooseKey, Part, Setting, TableInfo, TableSource, Waiting, Workspace,
};
