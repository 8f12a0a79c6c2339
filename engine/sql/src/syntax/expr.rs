//! Expressions, with the calls and windows in them.

use planlab_plan::{Comparison, Exclusion, FrameUnit, Function, Span, Type, Value};

use super::{OrderItem, QueryExpr, Word};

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
    /// Three or more names with dots between them: a column, perhaps after its table and before its fields.
    Path(Vec<Word>),
    /// `a.name`
    Field(Word),
    /// `a[b]`
    Subscript,
    Literal(Value, Type),
    /// Counted from 0.
    Parameter(u16),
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
    Call(Box<Call>),
    /// `(a, b)`, which can only be compared or tested.
    Row,
    Scalar(Box<QueryExpr>),
    Exists(Box<QueryExpr>),
    /// The argument compared with each row of the query: IN and ANY.
    Any(Comparison, Box<QueryExpr>),
}

/// A function that is still to be looked up, and all that a call has besides its arguments.
#[derive(Debug)]
pub(crate) struct Call {
    pub name: Word,
    pub distinct: bool,
    /// As in `count(*)`.
    pub star: bool,
    pub order: Vec<OrderItem>,
    /// Whether `order` stands in WITHIN GROUP, and not among the arguments.
    pub within_group: bool,
    pub filter: Option<Expr>,
    pub ignore_nulls: bool,
    pub over: Option<Window>,
}

impl Call {
    /// One with nothing but arguments.
    pub fn plain(name: Word) -> Box<Call> {
        Box::new(Call {
            name,
            distinct: false,
            star: false,
            order: Vec::new(),
            within_group: false,
            filter: None,
            ignore_nulls: false,
            over: None,
        })
    }
}

#[derive(Debug)]
pub(crate) struct Window {
    /// The named window that it builds on.
    pub base: Option<Word>,
    pub partition: Vec<Expr>,
    pub order: Vec<OrderItem>,
    pub frame: Option<Frame>,
}

#[derive(Debug)]
pub(crate) struct Frame {
    pub unit: FrameUnit,
    pub start: Bound,
    pub end: Bound,
    pub exclude: Exclusion,
    pub span: Span,
}

/// Without a distance, it is unbounded.
#[derive(Debug)]
pub(crate) enum Bound {
    Preceding(Option<Expr>),
    CurrentRow,
    Following(Option<Expr>),
}
