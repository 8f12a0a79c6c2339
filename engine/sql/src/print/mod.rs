//! A plan as SQL. Operators fill the clauses of one SELECT for as long as SQL's clause order allows; when it
//! does not, what has been built so far becomes a derived table.

mod aggregate;
mod block;
mod calls;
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

use expr::Definition;
use names::Names;

/// The flavour of SQL to print.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// Gives the same result in planlab and in DuckDB with `integer_division` on and NULLs sorted as largest.
    #[default]
    Portable,
}

/// A query that gives the rows, names and types of `plan`, which may be a whole plan or a subtree.
pub fn print(plan: &Plan, dialect: Dialect) -> String {
    let Dialect::Portable = dialect;
    let mut printer =
        Printer { names: Names::new(plan), definitions: HashMap::new(), with_tables: HashMap::new() };
    match plan.op() {
        Op::Output(output) => printer.output(output, &plan.op().reads()),
        _ => {
            let block = printer.block(plan, &plan.props().column_set);
            let items = printer.natural_items(&block);
            printer.select(block, &items)
        }
    }
}

struct Printer {
    names: Names,
    /// How each column is written in the SELECT that it has reached.
    definitions: HashMap<Column, Definition>,
    /// The name of each WITH query, and of its columns.
    with_tables: HashMap<WithId, (String, HashMap<Column, String>)>,
}
