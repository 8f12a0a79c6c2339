//! Types, values, expressions and logical plans: the vocabulary that every other engine crate shares.

mod aggregate;
mod catalog;
mod column;
mod error;
mod expr;
mod function;
mod ids;
mod op;
mod plan;
mod props;
mod text;
mod types;
mod value;
mod verify;

pub use aggregate::{AggregateCall, AggregateFunction};
pub use catalog::{Catalog, ColumnDef, ColumnStats, TableDef, TableId, same_name};
pub use column::{Column, ColumnId, ColumnSet};
pub use error::{Error, ErrorKind, Result, Span};
pub use expr::{Comparison, Expr, ExprKind, Respell};
pub use function::{DatePart, Function, Risk, Syntax};
pub use ids::{ConjunctId, Ids, NodeId, Origin, WithId};
pub use op::{
    Aggregate, Conjunct, DependentJoin, Filter, Join, JoinKind, Limit, NamedExpr, Op, Output, OutputColumn,
    Project, Scan, ScanColumn, Side, SortKey, Union, UnionInput, Values, With, WithColumn, WithRef,
};
pub use plan::Plan;
pub use props::{HasProps, Props};
pub use text::{Description, Detail, comma_separated};
pub use types::Type;
pub use value::{Interval, Value, calendar, decimal};
pub use verify::verify;
