//! One SELECT while its clauses are being filled.

use planlab_plan::{Column, ColumnSet, SortKey};

use super::expr::{Term, conjunction};
use super::layout;

#[derive(Default)]
pub(super) struct Block {
    pub with: Vec<WithQuery>,
    pub from: Option<From>,
    /// The alias of the only table in FROM, which a derived table around the block keeps.
    pub alias: Option<String>,
    /// What `*` stands for, if that is just columns of the plan.
    pub star: Option<Vec<(Column, String)>>,
    pub filter: Vec<Term>,
    pub grouping: Option<Grouping>,
    /// Whether a window has been applied, which a later WHERE, GROUP BY or HAVING would come before.
    pub has_window: bool,
    /// The select list, once an operator has set it.
    pub listed: Option<Vec<Column>>,
    pub distinct: bool,
    /// Whether the select list states its numbers' types, which other engines need to be equal in a recursion.
    pub casts_numbers: bool,
    /// If this is set, all of the above but `with` and `listed` are empty.
    pub union: Option<Branches>,
    pub order: Vec<SortKey>,
    /// The offset, and how many rows to fetch.
    pub limit: Option<(u64, Option<u64>)>,
    /// Subqueries that may fail on rows that the conditions so far keep from them.
    pub shielded: ColumnSet,
    /// The columns that the operators above will read.
    pub needed: Vec<Column>,
    /// All columns of its last operator. Any other that is read belongs to an outer query.
    pub columns: ColumnSet,
}

#[derive(Clone)]
pub(super) struct WithQuery {
    /// `name AS (…)`.
    pub text: String,
    pub is_recursive: bool,
}

#[derive(Default)]
pub(super) struct Grouping {
    /// The items of GROUP BY.
    pub keys: Vec<String>,
    /// Whether it has grouping sets, where a key can be NULL although its column is not.
    pub pads: bool,
    pub having: Vec<Term>,
    /// The aggregates, and what is computed from them.
    pub aggregates: ColumnSet,
}

pub(super) struct Branches {
    /// UNION, INTERSECT or EXCEPT.
    pub keyword: &'static str,
    pub all: bool,
    /// Each with its column for each of the union's.
    pub blocks: Vec<(Block, Vec<Column>)>,
}

pub(super) enum From {
    /// A table or a derived table, with its alias.
    Table(String),
    Product(Box<From>, Box<From>),
    Join {
        left: Box<From>,
        words: &'static str,
        right: Box<From>,
        on: Vec<Term>,
    },
}

impl Block {
    /// Whether no select list, UNION or LIMIT has been applied, so that a condition or a list still can be.
    pub fn is_open(&self) -> bool {
        self.listed.is_none() && self.limit.is_none()
    }

    /// Whether a condition or a grouping would apply to the rows as they are now.
    pub fn takes_conditions(&self) -> bool {
        self.is_open() && !self.has_window
    }

    /// Whether it is one row without columns, which needs no place in FROM.
    pub fn is_one_bare_row(&self) -> bool {
        self.from.is_none()
            && self.takes_conditions()
            && self.filter.is_empty()
            && self.grouping.is_none()
            && self.with.is_empty()
            && self.needed.is_empty()
    }

    /// Whether a select list is the last thing that has been applied.
    pub fn ends_with_list(&self) -> bool {
        self.listed.is_some() && !self.distinct && self.union.is_none() && self.limit.is_none()
    }

    /// Where the next condition goes: WHERE, or HAVING.
    pub fn conditions(&mut self) -> &mut Vec<Term> {
        self.grouping.as_mut().map_or(&mut self.filter, |grouping| &mut grouping.having)
    }

    /// Whether leaving out a column of the select list would change the number of rows.
    pub fn compares_rows(&self) -> bool {
        self.distinct || self.union.as_ref().is_some_and(|union| !union.all || union.keyword != "UNION")
    }
}

impl From {
    /// Products at the top are written with commas.
    pub fn clause(&self) -> String {
        let (mut first, mut items) = (self, Vec::new());
        while let From::Product(left, right) = first {
            items.push(if matches!(**right, From::Product(..)) { right.operand() } else { right.joined() });
            first = left;
        }
        items.push(first.joined());
        items.reverse();
        layout::listed("FROM", &items)
    }

    fn joined(&self) -> String {
        match self {
            From::Table(table) => table.clone(),
            From::Product(left, right) => format!("{}\nCROSS JOIN {}", left.joined(), right.operand()),
            From::Join { left, words, right, on } => {
                format!("{}\n{words} {} {}", left.joined(), right.operand(), conjunction("ON", on))
            }
        }
    }

    fn operand(&self) -> String {
        match self {
            From::Table(table) => table.clone(),
            _ => layout::parenthesized(&self.joined()),
        }
    }
}
