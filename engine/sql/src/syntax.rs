//! Statements as they were written: only what planlab supports, and each part with its exact place.

use std::sync::Arc;

use planlab_plan::{Comparison, Function, JoinKind, Span, Type, Value};

#[derive(Clone, Debug)]
pub enum Statement {
    Query(Query),
    Explain(Query),
    Set {
        name: Word,
        value: Word,
    },
    /// Without a name for `RESET ALL`.
    Reset {
        name: Option<Word>,
    },
}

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
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct Alias {
    pub name: Word,
    pub columns: Vec<Word>,
}

#[derive(Debug)]
pub(crate) struct OrderItem {
    pub key: Item,
    pub descending: bool,
    pub nulls_first: bool,
}

#[derive(Debug, Default)]
pub(crate) struct RowCounts {
    pub offset: Option<Expr>,
    pub fetch: Option<Expr>,
}

#[derive(Debug)]
pub(crate) enum Body {
    Select(Box<Select>),
    Values(Vec<Clause<Vec<Expr>>>, Span),
    /// A run of UNIONs of one kind. The span is that of the whole run.
    Union {
        all: bool,
        inputs: Vec<Body>,
        span: Span,
    },
    Parenthesized(Box<QueryExpr>),
}

#[derive(Debug)]
pub(crate) struct Select {
    pub distinct: Option<Span>,
    pub items: Clause<Vec<SelectItem>>,
    pub from: Vec<Table>,
    pub filter: Option<Clause<Expr>>,
    pub group: Option<Clause<Vec<Item>>>,
    pub having: Option<Clause<Expr>>,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum SelectItem {
    Value { item: Item, alias: Option<Word> },
    Star { table: Option<Word>, span: Span },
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

#[derive(Debug)]
pub(crate) struct Expr {
    pub form: Form,
    pub args: Vec<Expr>,
    pub span: Span,
}

/// What an expression does with its arguments.
#[derive(Debug)]
pub(crate) enum Form {
    Column {
        table: Option<Word>,
        name: Word,
    },
    Literal(Value, Type),
    And,
    Or,
    Not,
    /// The sign in `+a`.
    Plus,
    Compare(Comparison),
    IsNull {
        negated: bool,
    },
    /// `IS [NOT] TRUE`, `FALSE` or `UNKNOWN`.
    IsTruth {
        truth: Option<bool>,
        negated: bool,
    },
    /// The value, then the list.
    InList,
    Between,
    /// The operand if there is one, pairs of WHEN and THEN, and the ELSE if there is one.
    Case {
        has_operand: bool,
    },
    Cast(Type),
    /// An operator, or a function with a syntax of its own.
    Apply(Function),
    /// A function that is still to be looked up. `star` is for `count(*)`.
    Call {
        name: Word,
        distinct: bool,
        star: bool,
    },
    Scalar(Box<QueryExpr>),
    Exists(Box<QueryExpr>),
    /// The argument compared with each row of the query: IN and ANY.
    Any(Comparison, Box<QueryExpr>),
}

impl Body {
    pub(crate) fn span(&self) -> Span {
        match self {
            Body::Select(select) => select.span,
            Body::Values(_, span) | Body::Union { span, .. } => *span,
            Body::Parenthesized(query) => query.span,
        }
    }
}

impl QueryExpr {
    pub(crate) fn has_only_a_body(&self) -> bool {
        self.with.is_empty() && self.order.is_none() && self.limit.is_none()
    }
}

impl Alias {
    pub(crate) fn column_names(&self) -> Vec<&str> {
        self.columns.iter().map(|column| column.text.as_str()).collect()
    }
}
