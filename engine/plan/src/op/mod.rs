//! The logical operators. No operator relies on the order of its input's rows or columns.

mod parts;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::Comparison::{Equal, NotDistinct};
use crate::{
    AggregateCall, Column, ColumnSet, ConjunctId, Expr, HasProps, Origin, Risk, Span, TableDef, WithId,
};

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
    /// The rows of all inputs.
    Union(Union<C>),
    /// Some rows from the start of an order.
    Limit(Limit<C>),
    /// Computes a WITH query once, for the references to it in the body.
    With(With<C>),
    /// Reads the rows of the enclosing [`Op::With`] that has its id.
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
pub struct Join<C> {
    pub kind: JoinKind,
    pub left: C,
    pub right: C,
    /// Two rows match if all are true. An inner join without any is a product.
    pub on: Vec<Conjunct>,
    /// The input that the executor holds in memory while the other streams by. It never changes the rows.
    pub build: Side,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum JoinKind {
    /// Each matching pair.
    Inner,
    /// Also each left row without a match, padded with NULLs.
    Left,
    /// Also each right row without a match, padded with NULLs.
    Right,
    /// Also the rows of either side without a match.
    Full,
    /// Each left row that has a match, once.
    Semi,
    /// Each left row that has no match.
    Anti,
    /// A left join that fails if a left row has two matches: a scalar subquery.
    Single,
    /// Each left row once, with a boolean column. Without `test` (EXISTS), the column says whether the row
    /// has a match. With it (IN), it is the three-valued OR of `test` over the matches: true if any is true,
    /// else NULL if any is NULL, else false.
    Mark { column: Column, test: Option<Expr> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Left,
    Right,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DependentJoin<C> {
    /// Never a right or a full join, and `build` means nothing.
    pub join: Join<C>,
    /// Under CASE: where this is not true for a left row, the right side is not run and counts as empty.
    pub guard: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Aggregate<C> {
    pub input: C,
    pub keys: Vec<NamedExpr>,
    pub calls: Vec<(Column, AggregateCall)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Union<C> {
    pub inputs: Vec<UnionInput<C>>,
    pub columns: Vec<Column>,
    /// False for plain UNION, which drops repeated rows.
    pub all: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct UnionInput<C> {
    pub input: C,
    /// The input's column for each of the union's, of the same type. One may be listed twice.
    pub columns: Vec<Column>,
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
pub struct With<C> {
    pub id: WithId,
    /// Unique in the query.
    pub name: String,
    pub definition: C,
    /// The columns of the definition that are kept for the references.
    pub columns: Vec<Column>,
    pub body: C,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct WithRef {
    pub id: WithId,
    pub name: String,
    /// Unique in the query, like a scan's.
    pub alias: String,
    pub columns: Vec<WithColumn>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct WithColumn {
    pub column: Column,
    /// One of [`With::columns`].
    pub source: Column,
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

impl NamedExpr {
    pub fn pass_through(column: &Column) -> NamedExpr {
        NamedExpr { column: column.clone(), expr: Expr::column(column) }
    }

    pub fn is_pass_through(&self) -> bool {
        self.expr.as_column() == Some(&self.column)
    }
}

impl Side {
    pub fn other(self) -> Side {
        match self {
            Side::Left => Side::Right,
            Side::Right => Side::Left,
        }
    }
}

impl JoinKind {
    /// Whether the right side's columns are in the output.
    pub fn outputs_right(&self) -> bool {
        !matches!(self, JoinKind::Semi | JoinKind::Anti | JoinKind::Mark { .. })
    }

    /// Whether rows of this side that have no match are in the output.
    pub fn keeps_unmatched(&self, side: Side) -> bool {
        match side {
            Side::Left => !matches!(self, JoinKind::Inner | JoinKind::Right | JoinKind::Semi),
            Side::Right => matches!(self, JoinKind::Right | JoinKind::Full),
        }
    }

    /// Whether this side's columns can be padded with NULLs.
    pub fn pads(&self, side: Side) -> bool {
        self.outputs_right() && self.keeps_unmatched(side.other())
    }

    /// The comparison of an IN subquery.
    pub fn test(&self) -> Option<&Expr> {
        match self {
            JoinKind::Mark { test, .. } => test.as_ref(),
            _ => None,
        }
    }
}

impl<C> Join<C> {
    pub fn new(kind: JoinKind, left: C, right: C, on: Vec<Conjunct>) -> Join<C> {
        Join { kind, left, right, on, build: Side::Right }
    }

    pub fn input(&self, side: Side) -> &C {
        match side {
            Side::Left => &self.left,
            Side::Right => &self.right,
        }
    }

    pub fn input_mut(&mut self, side: Side) -> &mut C {
        match side {
            Side::Left => &mut self.left,
            Side::Right => &mut self.right,
        }
    }
}

impl<C: HasProps> Join<C> {
    /// If `condition` can be a key of a hash join, its two sides, the left one first.
    ///
    /// A key is computed for every row, so an equality that can fail is one only if nothing comes before it.
    pub fn equated<'a>(&self, condition: &'a Expr) -> Option<(&'a Expr, &'a Expr)> {
        if condition.risk() == Risk::BadValue && self.on.first().is_some_and(|first| first.expr != *condition)
        {
            return None;
        }
        let (Equal | NotDistinct, a, b) = condition.as_comparison().filter(|_| !condition.is_volatile())?
        else {
            return None;
        };
        let (left, right) = (&self.left.props().column_set, &self.right.props().column_set);
        let only = |expr: &Expr, own: &ColumnSet, other: &ColumnSet| {
            expr.columns().intersects(own) && !expr.columns().intersects(other)
        };
        [(a, b), (b, a)].into_iter().find(|(a, b)| only(a, left, right) && only(b, right, left))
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
    Union<C>,
    Limit<C>,
    With<C>,
    WithRef,
    Output<C>
);
