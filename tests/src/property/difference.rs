//! Whether two answers to a query are the same, as far as the query says.

use planlab_plan::{Column, Op, Plan};
use planlab_session::Rows;

use super::duckdb::Cells;
use crate::lab::{rounded, sorted};

/// The rows are compared as bags, and in their order on the leading sort keys that they show.
pub(super) fn difference(root: &Plan, actual: Cells, expected: &Rows) -> Option<String> {
    let Op::Output(output) = root.op() else { panic!("a plan's root is Output") };
    let position = |column: &Column| output.columns.iter().position(|named| named.column == *column);
    let keys: Vec<usize> = output.order.iter().map_while(|key| position(&key.column)).collect();
    let all: Vec<usize> = (0..output.columns.len()).collect();
    let answers = [actual, expected.cells_from(0).collect()];
    let [actual, expected] = answers.each_ref().map(|rows| sorted(lines(rows, &all)));
    if actual != expected {
        return Some(format!("gives {actual:?}, and step 0 gives {expected:?}"));
    }
    let [actual, expected] = answers.each_ref().map(|rows| lines(rows, &keys));
    (actual != expected)
        .then(|| format!("has its sort keys in the order {actual:?}, and step 0 in {expected:?}"))
}

fn lines(rows: &Cells, columns: &[usize]) -> Vec<String> {
    let cell =
        |cell: &Option<String>| cell.clone().map_or("NULL".to_owned(), |text| rounded(&text).unwrap_or(text));
    rows.iter().map(|row| columns.iter().map(|&at| cell(&row[at])).collect::<Vec<_>>().join("|")).collect()
}
