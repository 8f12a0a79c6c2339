//! Types, values, expressions and logical plans: the vocabulary that every other engine crate shares.

mod aggregate;
mod catalog;
mod column;
mod copy;
mod entry;
mod error;
mod executable;
mod expr;
mod function;
mod ids;
pub mod json;
pub mod key_layout;
mod method;
mod names;
mod op;
mod parameter;
mod plan;
mod props;
mod sorting;
mod statistics;
mod text;
mod types;
mod value;
mod verify;
mod window;

pub use aggregate::{Accumulator, AggregateCall, AggregateFunction, Moments, OrderedExpr, Quantile};
pub use catalog::{
    AccessPath, Catalog, ColumnDef, ForeignKey, Index, Reflected, TableDef, TableFile, TableId, ViewDef,
    same_name,
};
pub use column::{Column, ColumnId, ColumnSet};
pub use copy::Renaming;
pub use entry::{Entry, Family, reference};
pub use error::{Error, ErrorKind, Resource, Result, Span};
pub use executable::FindTable;
pub use expr::{Comparison, Contents, Expr, ExprKind, Respell};
pub use function::{DatePart, Expansion, Function, Matcher, Risk, Shorthand, Syntax, stir_random};
pub use ids::{ConjunctId, Ids, NodeId, Origin, WithId};
pub use method::{Delivery, Distribution, Fragment, JoinKey, Method, Seek, SeekBound, Spread};
pub use names::UniqueNames;
pub use op::{
    Aggregate, Conjunct, DependentJoin, Exchange, Filter, FirstPhase, GroupingMask, GroupingSets, Join,
    JoinKind, Limit, MOST_WORKERS, NamedExpr, Op, Output, OutputColumn, Project, Recursive, Routing, Scan,
    ScanColumn, Series, SetKind, SetOperation, Side, Sort, SortKey, Union, UnionInput, Unnest, Values,
    Window, With, WithColumn, WithRef,
};
pub use plan::Plan;
pub use props::{HasProps, Props};
pub use sorting::Arrange;
pub use statistics::{Bucket, ColumnStats, CommonValue, Source, Sources};
pub use text::{Description, Detail, comma_separated, counted};
pub use types::{Field, Shape, ShapeId, Type};
pub use value::{Interval, Value, calendar, decimal};
pub use verify::verify;
pub use window::{Bound, Exclusion, Frame, FrameUnit, Positional, WindowCall, WindowFunction};
