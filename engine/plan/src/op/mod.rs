//! The operators. None relies on the order of its input's rows or columns, unless its method says so.

mod exchange;
mod grouping;
mod join;
mod parts;
mod sets;
mod with;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

pub use exchange::{Exchange, FirstPhase, MOST_WORKERS, Routing};
pub use grouping::{Aggregate, GroupingMask, GroupingSets};
pub use join::{DependentJoin, Join, JoinKind, Side};
pub use sets::{Recursive, SetKind, SetOperation, Union, UnionInput};
pub use with::{With, WithColumn, WithRef};

use crate::{Column, ConjunctId, Expr, OrderedExpr, Origin, Span, TableDef, WindowCall};

/// An operator whose inputs are of type `C`: subtrees in a [`crate::Plan`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op<C> {
    /// Reads some columns of a table.
    Scan(Scan),
    /// Rows written out. `SELECT 1` reads one row without columns, and no rows at all is the empty plan.
    Values(Values),
    /// Keeps the rows for which every condition is true.
    Filter(Filter<C>),
    /// Computes its items for each row, and drops all other columns.
    Project(Project<C>),
    /// Pairs the rows of two inputs that do not read each other.
    Join(Join<C>),
    /// A subquery: a join whose right side runs anew for each left row, and may read its columns.
    DependentJoin(DependentJoin<C>),
    /// One row for each distinct key, or exactly one row if there are no keys. DISTINCT has no calls.
    Aggregate(Aggregate<C>),
    /// Several groupings of one input, each padded to the keys of all: GROUPING SETS, ROLLUP and CUBE.
    GroupingSets(GroupingSets<C>),
    /// Each row, with columns that are computed from the rows of its partition.
    Window(Window<C>),
    /// Each row once for each value of a series, which it gets as a column: `generate_series`.
    Series(Series<C>),
    /// Each row once for each item of a list, which it gets as a column.
    Unnest(Unnest<C>),
    /// The rows of all inputs.
    Union(Union<C>),
    /// INTERSECT or EXCEPT.
    SetOperation(SetOperation<C>),
    /// A recursive WITH query: the rows of all its rounds.
    Recursive(Recursive<C>),
    /// Some rows from the start of an order.
    Limit(Limit<C>),
    /// The same rows in an order. Only the search makes it, for a method that needs that order.
    Sort(Sort<C>),
    /// The same rows, moved from the minor fragments below to those above. Only the search makes it.
    Exchange(Exchange<C>),
    /// Computes a WITH query once, for the references to it in the body.
    With(With<C>),
    /// Reads the rows of the enclosing [`Op::With`] or [`Op::Recursive`] that has its id.
    WithRef(WithRef),
    /// The root, and only the root: the names, column order and row order of the result.
    Output(Output<C>),
}

/// One of the conditions that must all be true. Equality looks at the expression alone.
///
/// A list of them is evaluated in order, each on the rows that passed those before it, so
/// `x <> 0` shields a later `10 / x > 1`. One that is an AND counts as the list of its terms.
#[derive(Clone, Debug)]
pub struct Conjunct {
    pub id: ConjunctId,
    pub origin: Origin,
    pub span: Option<Span>,
    pub expr: Expr,
}

/// A column and how it is computed. One that only passes through is its own expression.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NamedExpr {
    pub column: Column,
    pub expr: Expr,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SortKey {
    pub column: Column,
    pub descending: bool,
    pub nulls_first: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Scan {
    pub table: Arc<TableDef>,
    /// Unique in the query. It is the table's name unless the user or a clash gave it another.
    pub alias: String,
    /// May be empty: the rows are still counted.
    pub columns: Vec<ScanColumn>,
    /// Conditions on `columns` alone, applied while reading.
    pub filter: Vec<Conjunct>,
    /// Set if the table is asked for `*` and the columns at these positions. Only costs and words depend on it.
    pub beside_star: Option<Vec<usize>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ScanColumn {
    pub column: Column,
    /// Its position in the table.
    pub index: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Values {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Expr>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Filter<C> {
    pub input: C,
    pub conjuncts: Vec<Conjunct>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Project<C> {
    pub input: C,
    pub items: Vec<NamedExpr>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Window<C> {
    pub input: C,
    /// Columns of the input, like those of `order`. NULLs fall into one partition.
    pub partition: Vec<Column>,
    pub order: Vec<SortKey>,
    /// They read the input, and not each other.
    pub calls: Vec<(Column, WindowCall)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Series<C> {
    /// The bounds may read it. It is one row without columns where they need none.
    pub input: C,
    /// BIGINT or TIMESTAMP, like `start` and `stop`.
    pub column: Column,
    pub start: Expr,
    /// The last value, if a step lands on it. If any of the three is NULL there are no values.
    pub stop: Expr,
    /// BIGINT or INTERVAL. Zero is an error.
    pub step: Expr,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Unnest<C> {
    /// The lists may read it. It is one row without columns where they need none.
    pub input: C,
    /// Each list, with the column for its items. They go in step, and the shorter ones give NULL once they end.
    pub lists: Vec<NamedExpr>,
    /// WITH ORDINALITY: a BIGINT that counts the items of the only list from 1.
    pub position: Option<Column>,
    /// Whether a row without any item is kept, with NULL in all the new columns.
    pub pads: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Limit<C> {
    pub input: C,
    /// Decides which rows are kept. If it is empty, any will do.
    pub order: Vec<SortKey>,
    pub offset: u64,
    pub fetch: Option<u64>,
    /// Whether the executor keeps only the best `offset + fetch` rows as it goes, instead of sorting all.
    pub top_n: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sort<C> {
    pub input: C,
    pub order: Vec<OrderedExpr>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Output<C> {
    pub input: C,
    /// Names may repeat, and so may columns.
    pub columns: Vec<OutputColumn>,
    pub order: Vec<SortKey>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OutputColumn {
    pub name: String,
    pub column: Column,
}

impl Conjunct {
    /// The same condition, as the page follows it from step to step, with another expression.
    pub fn with_expr(&self, expr: Expr) -> Conjunct {
        Conjunct { expr, ..self.clone() }
    }
}

impl PartialEq for Conjunct {
    fn eq(&self, other: &Conjunct) -> bool {
        self.expr == other.expr
    }
}

impl Eq for Conjunct {}

impl Hash for Conjunct {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.expr.hash(state);
    }
}

impl Scan {
    /// The names that the table is asked for.
    pub fn fields(&self) -> impl Iterator<Item = &str> {
        let is_named =
            |read: &&ScanColumn| self.beside_star.as_ref().is_none_or(|named| named.contains(&read.index));
        let names =
            self.columns.iter().filter(is_named).map(|read| self.table.columns[read.index].name.as_str());
        self.beside_star.iter().map(|_| "*").chain(names)
    }
}

impl<C> Unnest<C> {
    /// The columns that it adds to those of its input.
    pub fn columns(&self) -> impl Iterator<Item = &Column> {
        self.lists.iter().map(|list| &list.column).chain(&self.position)
    }
}

impl NamedExpr {
    pub fn pass_through(column: &Column) -> NamedExpr {
        NamedExpr { column: column.clone(), expr: Expr::column(column) }
    }

    pub fn is_pass_through(&self) -> bool {
        self.expr.as_column() == Some(&self.column)
    }
}

macro_rules! operator_from_parts {
    ($($name:ident $(<$child:ident>)?),*) => {$(
        impl<C> From<$name $(<$child>)?> for Op<C> {
            fn from(parts: $name $(<$child>)?) -> Op<C> {
                Op::$name(parts)
            }
        }
    )*};
}

operator_from_parts!(
    Scan,
    Values,
    Filter<C>,
    Project<C>,
    Join<C>,
    DependentJoin<C>,
    Aggregate<C>,
    GroupingSets<C>,
    Window<C>,
    Series<C>,
    Unnest<C>,
    Union<C>,
    SetOperation<C>,
    Recursive<C>,
    Limit<C>,
    Sort<C>,
    Exchange<C>,
    With<C>,
    WithRef,
    Output<C>
);
