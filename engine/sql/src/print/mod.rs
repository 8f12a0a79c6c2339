//! A plan as SQL. Operators fill the clauses of one SELECT for as long as SQL's clause order allows; when it
//! does not, what has been built so far becomes a derived table.

mod aggregate;
mod block;
mod calls;
mod dialects;
mod expr;
mod gaps;
mod join;
mod layout;
mod names;
mod nested;
mod operator;
mod select;
mod sets;
mod subquery;

mod typing;
mod window;

use std::collections::HashMap;

use planlab_plan::{Column, Op, Plan, WithId};

pub use dialects::Gap;
pub(crate) use dialects::Target;
use expr::Definition;
use names::Names;

/// The flavour of SQL to print. Those of other engines need the settings that a [script](crate::script) begins with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// Gives the same result in planlab and in DuckDB with `integer_division` on and NULLs sorted as largest.
    #[default]
    Portable,
    DuckDb,
    Postgres,
    Spark,
}

impl Dialect {
    pub fn title(self) -> &'static str {
        ["planlab", "DuckDB", "PostgreSQL", "Spark"][self as usize]
    }
}

/// A query that gives the rows, names and types of `plan`, which may be a whole plan or a subtree.
pub fn print(plan: &Plan, dialect: Dialect) -> String {
    let target = Target::new(dialect);
    target.finished(query(plan, &target))
}

/// The same with standard quotes. The target is told of each gap.
pub(crate) fn query(plan: &Plan, target: &Target) -> String {
    target.check_plan(plan);
    let mut printer =
        Printer { target, names: Names::new(plan), definitions: HashMap::new(), with_tables: HashMap::new() };
    match plan.op() {
        Op::Output(output) => printer.output(output, &plan.op().reads()),
        _ => {
            let block = printer.block(plan, &plan.props().column_set);
            let items = printer.natural_items(&block);
            printer.select(block, &items)
        }
    }
}

struct Printer<'t> {
    target: &'t Target,
    names: Names,
    /// How each column is written in the SELECT that it has reached.
    definitions: HashMap<Column, Definition>,
    /// The name of each WITH query, and of its columns.
    with_tables: HashMap<WithId, (String, HashMap<Column, String>)>,
}
