//! The kinds of statement, and the parts of those that define or change tables.

use std::sync::Arc;

use planlab_plan::{Span, Type};

use crate::{Fragment, Parameters, Query, Word};

/// What the queries of UPDATE, DELETE and CHECK call their table. Their subqueries know it by its own name.
pub const TARGET: &str = "#target";

/// The column of [`TARGET`] that numbers its rows.
pub const ROW_NUMBER: &str = "#row";

#[derive(Clone, Debug)]
pub enum Statement {
    Query(Query),
    Explain(Query, Explain),
    /// The JSON of an executable plan, which is a whole script.
    Plan(Arc<str>),
    Set {
        name: Word,
        value: Word,
    },
    /// Without a name for `RESET ALL`.
    Reset {
        name: Option<Word>,
    },
    /// `table` is there if a name was given in place of a query.
    Describe {
        table: Option<Word>,
        query: Fragment,
    },
    ShowTables,
    /// The span is that of the whole statement.
    Change(Box<Change>, Span),
    Prepare(Arc<Prepare>),
    Execute(Execute),
    /// Without a name for `DEALLOCATE ALL`.
    Deallocate {
        name: Option<Word>,
    },
}

#[derive(Debug)]
pub struct Prepare {
    pub name: Word,
    /// With the types that were declared.
    pub parameters: Parameters,
    /// A query, INSERT, UPDATE or DELETE.
    pub body: Statement,
    /// Of the body, as is `span`.
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Execute {
    pub name: Word,
    /// Each is a SELECT of one value.
    pub arguments: Vec<(Fragment, Span)>,
    /// For `EXPLAIN … EXECUTE`.
    pub explain: Option<Explain>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Explain {
    /// Whether to run the query, for what each operator does.
    pub analyze: bool,
    pub attributes: Attributes,
    /// WITHOUT IMPLEMENTATION.
    pub is_logical: bool,
    pub format: PlanFormat,
}

/// How much is said of each operator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Attributes {
    None,
    #[default]
    Usual,
    All,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PlanFormat {
    #[default]
    Text,
    Json,
    Dot,
}

#[derive(Clone, Debug)]
pub enum Change {
    CreateTable(CreateTable),
    CreateView {
        name: Word,
        if_exists: IfExists,
        columns: Vec<Word>,
        query: Fragment,
    },
    CreateIndex {
        table: Word,
        if_exists: IfExists,
        index: Constraint,
    },
    AlterTable {
        table: Word,
        if_exists: bool,
        alterations: Vec<Alteration>,
    },
    /// Of the table or the view `anchor`.
    Reflection {
        anchor: Word,
        action: crate::reflection::Action,
    },
    Drop {
        kind: ObjectKind,
        names: Vec<Word>,
        if_exists: bool,
        cascade: bool,
    },
    Insert {
        table: Word,
        columns: Vec<Word>,
        source: InsertSource,
    },
    /// `rows` gives the number of each row, in order, and then the values that are not DEFAULT.
    Update {
        table: Word,
        columns: Vec<(Word, Cell)>,
        rows: Fragment,
    },
    /// `rows` gives the number of each row, in order. Without it, all rows go.
    Delete {
        table: Word,
        rows: Option<Fragment>,
    },
    Truncate {
        tables: Vec<Word>,
        cascade: bool,
    },
    /// Each table with its columns. An empty list of either means all.
    Analyze(Vec<(Word, Vec<Word>)>),
}

/// What CREATE does when the name is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfExists {
    Fail,
    Keep,
    Replace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectKind {
    Table,
    View,
    Index,
}

#[derive(Clone, Debug)]
pub struct CreateTable {
    pub name: Word,
    pub if_exists: IfExists,
    /// A column lacks a type only if there is a query.
    pub columns: Vec<(Word, Option<Type>)>,
    /// The constraints and defaults, as if they were added to the table afterwards.
    pub alterations: Vec<Alteration>,
    pub query: Option<Fragment>,
}

#[derive(Clone, Debug)]
pub enum Alteration {
    Add(Constraint),
    AddColumn(NewColumn),
    DropConstraint {
        name: Word,
        if_exists: bool,
        cascade: bool,
    },
    NotNull {
        column: Word,
        not_null: bool,
    },
    Default {
        column: Word,
        expression: Option<Word>,
    },
    /// Makes the column's default 1, 2, 3 and so on.
    Serial {
        column: Word,
    },
    Rename(Word),
    SetStatistics(Vec<(StatisticName, StatisticValue)>),
    /// Without `names`, all of the column, and without that too, all of the table.
    ResetStatistics {
        column: Option<Word>,
        names: Vec<StatisticName>,
    },
}

#[derive(Clone, Debug)]
pub struct StatisticName {
    /// None for one of the table itself.
    pub column: Option<Word>,
    pub name: Word,
}

/// One constant, or a list in parentheses.
#[derive(Clone, Debug)]
pub struct StatisticValue {
    pub written: Word,
    pub is_list: bool,
    pub items: Vec<StatisticItem>,
}

/// `value [TO upto] [= amount]`, each without its quotes.
#[derive(Clone, Debug)]
pub struct StatisticItem {
    pub value: Word,
    pub upto: Option<Word>,
    pub amount: Option<Word>,
}

#[derive(Clone, Debug)]
pub struct NewColumn {
    pub name: Word,
    pub ty: Type,
    pub if_not_exists: bool,
    /// Its default and its constraints.
    pub options: Vec<Alteration>,
}

#[derive(Clone, Debug)]
pub struct Constraint {
    pub name: Option<Word>,
    pub columns: Vec<Word>,
    pub kind: ConstraintKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ConstraintKind {
    PrimaryKey,
    Unique,
    Index {
        unique: bool,
    },
    /// Without `columns`, it means the primary key.
    References {
        table: Word,
        columns: Vec<Word>,
        on_delete: Action,
        on_update: Action,
    },
    Check(Word),
}

/// What becomes of the rows that refer to a key that goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Refuse,
    Cascade,
    SetNull,
    SetDefault,
}

#[derive(Clone, Debug)]
pub enum InsertSource {
    Values(Vec<ValuesRow>),
    Query(Fragment),
    DefaultValues,
}

/// Each row is a query of its own, so that each value takes its column's type and not that of the others.
#[derive(Clone, Debug)]
pub struct ValuesRow {
    pub cells: Vec<Cell>,
    /// Gives the values that are not DEFAULT, if there are any.
    pub query: Option<Fragment>,
    pub span: Span,
}

/// A value of VALUES or SET.
#[derive(Clone, Copy, Debug)]
pub struct Cell {
    pub is_default: bool,
    pub span: Span,
}

impl Statement {
    /// Every name that its queries use for a table, a file or a WITH query.
    pub fn table_names(&self) -> Vec<&str> {
        let queries = match self {
            Statement::Query(query) | Statement::Explain(query, _) => {
                vec![query]
            }
            Statement::Describe { query, .. } => vec![query.query()],
            Statement::Change(change, _) => change.queries().into_iter().map(Fragment::query).collect(),
            Statement::Prepare(prepare) => return prepare.body.table_names(),
            Statement::Execute(_)
            | Statement::Plan(_)
            | Statement::Deallocate { .. }
            | Statement::Set { .. }
            | Statement::Reset { .. }
            | Statement::ShowTables => Vec::new(),
        };
        queries.into_iter().flat_map(Query::table_names).map(String::as_str).collect()
    }
}

impl Query {
    /// Each use of a name for a table, a file or a WITH query.
    pub fn table_names(&self) -> &[String] {
        &self.tables
    }

    pub fn with_parameters(&self, parameters: Parameters) -> Query {
        Query { root: self.root.clone(), tables: self.tables.clone(), parameters }
    }

    /// Whether both come from the very same words.
    pub fn is(&self, other: &Query) -> bool {
        Arc::ptr_eq(&self.root, &other.root)
    }
}

impl Change {
    /// Gives the queries of an INSERT, UPDATE or DELETE the arguments of an EXECUTE.
    pub fn supply(&mut self, parameters: &Parameters) {
        let give = |query: &mut Fragment| {
            query.query_mut().parameters = Parameters { are_of_change: true, ..parameters.clone() };
        };
        match self {
            Change::Insert { source: InsertSource::Query(query), .. }
            | Change::Update { rows: query, .. }
            | Change::Delete { rows: Some(query), .. } => give(query),
            Change::Insert { source: InsertSource::Values(rows), .. } => {
                rows.iter_mut().flat_map(|row| &mut row.query).for_each(give)
            }
            _ => {}
        }
    }

    fn queries(&self) -> Vec<&Fragment> {
        match self {
            Change::CreateTable(CreateTable { query, .. }) | Change::Delete { rows: query, .. } => {
                query.iter().collect()
            }
            Change::CreateView { query, .. }
            | Change::Insert { source: InsertSource::Query(query), .. }
            | Change::Update { rows: query, .. } => vec![query],
            Change::Insert { source: InsertSource::Values(rows), .. } => {
                rows.iter().flat_map(|row| &row.query).collect()
            }
            _ => Vec::new(),
        }
    }
}
