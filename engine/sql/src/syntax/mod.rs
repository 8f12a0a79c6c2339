//! Statements as they were written: only what planlab supports, and each part with its exact place.

mod expr;

use std::sync::Arc;

pub(crate) use expr::{Bound, Call, Expr, Form, Frame, Window};
use planlab_plan::{JoinKind, SetKind, Span};

/// A name or a value without its quotes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    pub text: String,
    pub span: Span,
}

/// A query that has been parsed, and whose names have not been looked up. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Query {
    pub(crate) root: Arc<QueryExpr>,
    /// Every name that stands for a table or a WITH query, at any depth.
    pub(crate) tables: Arc<[String]>,
    /// Empty unless it is prepared.
    pub parameters: crate::Parameters,
}

#[derive(Debug)]
pub(crate) struct QueryExpr {
    pub with: Vec<WithQuery>,
    pub body: Body,
    pub order: Option<Clause<Vec<OrderItem>>>,
    pub limit: Option<Clause<RowCounts>>,
    pub span: Span,
}

/// Something with the keywords that introduce it, which `span` includes.
#[derive(Debug)]
pub(crate) struct Clause<T> {
    pub content: T,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct WithQuery {
    pub alias: Alias,
    pub query: QueryExpr,
    /// Whether the WITH says RECURSIVE.
    pub recursive: bool,
    pub uses_own_name: bool,
    pub is_materialized: bool,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct Alias {
    pub name: Word,
    pub columns: Vec<Word>,
}

#[derive(Debug)]
pub(crate) struct OrderItem {
    /// None for ORDER BY ALL.
    pub key: Option<Item>,
    pub span: Span,
    pub descending: bool,
    pub nulls_first: bool,
}

#[derive(Debug, Default)]
pub(crate) struct RowCounts {
    pub offset: Option<Expr>,
    pub fetch: Option<Expr>,
    pub with_ties: bool,
}

#[derive(Debug)]
pub(crate) enum Body {
    Select(Box<Select>),
    Values(Vec<Clause<Vec<Expr>>>, Span),
    Combined(Combination),
    Parenthesized(Box<QueryExpr>),
}

/// A run of UNIONs of one kind, or one INTERSECT or EXCEPT.
#[derive(Debug)]
pub(crate) struct Combination {
    /// None for UNION.
    pub kind: Option<SetKind>,
    pub all: bool,
    /// Whether columns are lined up by their names, and not by their positions.
    pub by_name: bool,
    pub inputs: Vec<Body>,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct Select {
    /// With the keys of DISTINCT ON, if there are any.
    pub distinct: Option<Clause<Vec<Item>>>,
    pub items: Clause<Vec<SelectItem>>,
    pub from: Vec<Table>,
    pub filter: Option<Clause<Expr>>,
    pub group: Option<Clause<GroupBy>>,
    pub having: Option<Clause<Expr>>,
    pub windows: Vec<(Word, Window)>,
    pub qualify: Option<Clause<Expr>>,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum SelectItem {
    Value { item: Item, alias: Option<Word> },
    Star(Star),
}

#[derive(Debug)]
pub(crate) struct Star {
    /// The names before it, of a table or of a struct.
    pub owner: Vec<Word>,
    pub changes: Vec<StarChange>,
    pub span: Span,
}

/// What becomes of one of the columns that a star stands for.
#[derive(Debug)]
pub(crate) struct StarChange {
    pub table: Option<Word>,
    pub column: Word,
    pub change: Change,
}

#[derive(Debug)]
pub(crate) enum Change {
    Exclude,
    Replace(Expr),
    Rename(Word),
}

#[derive(Debug)]
pub(crate) enum GroupBy {
    All,
    Listed(Grouping),
}

/// Stands for a list of grouping sets.
#[derive(Debug)]
pub(crate) enum Grouping {
    Key(Item),
    /// One set of each part, in every combination: what a comma means outside GROUPING SETS.
    Product(Vec<Grouping>),
    Sets(Vec<Grouping>),
    Rollup(Vec<Grouping>),
    Cube(Vec<Grouping>),
}

/// An entry of a select list, GROUP BY or ORDER BY.
#[derive(Debug)]
pub(crate) struct Item {
    pub expr: Expr,
    /// As it was typed, on one line and without comments.
    pub text: String,
}

#[derive(Debug)]
pub(crate) struct Table {
    pub source: Source,
    pub alias: Option<Alias>,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum Source {
    Named(Word),
    Function { name: Word, args: Vec<Expr>, with_ordinality: bool },
    Derived { query: Box<QueryExpr>, lateral: bool },
    Joined { first: Box<Table>, joins: Vec<Join> },
}

#[derive(Debug)]
pub(crate) struct Join {
    pub kind: JoinKind,
    pub table: Table,
    pub condition: JoinCondition,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum JoinCondition {
    Always,
    On(Expr),
    Using(Vec<Word>),
    Natural,
}

impl Word {
    /// The names as one, with dots between them. None if there are none.
    pub(crate) fn dotted(parts: &[Word]) -> Option<Word> {
        let text = parts.iter().map(|part| part.text.as_str()).collect::<Vec<_>>().join(".");
        Some(Word { text, span: parts.first()?.span.to(parts.last()?.span) })
    }
}

impl Body {
    pub(crate) fn span(&self) -> Span {
        match self {
            Body::Select(select) => select.span,
            Body::Values(_, span) | Body::Combined(Combination { span, .. }) => *span,
            Body::Parenthesized(query) => query.span,
        }
    }
}

impl QueryExpr {
    pub(crate) fn has_only_a_body(&self) -> bool {
        self.with.is_empty() && self.order.is_none() && self.limit.is_none()
    }
}

impl Select {
    /// `SELECT *`, as `TABLE t` and `FROM t` mean it.
    pub(crate) fn all_of(from: Vec<Table>, span: Span) -> Select {
        let star = SelectItem::Star(Star { owner: Vec::new(), changes: Vec::new(), span });
        Select {
            distinct: None,
            items: Clause { content: vec![star], span },
            from,
            filter: None,
            group: None,
            having: None,
            windows: Vec::new(),
            qualify: None,
            span,
        }
    }
}

impl Alias {
    pub(crate) fn column_names(&self) -> Vec<&str> {
        self.columns.iter().map(|column| column.text.as_str()).collect()
    }
}
