//! The function table: its reference page, what it declares of each function, and the answers at the edges.

mod aggregates;
mod declarations;
mod page;
mod scalars;

use planlab_tests::lab::Lab;

/// Takes lines of `expression => value`, where a value that begins with `!` is a part of an error's message.
/// The steps of each query that succeeds are proved, so its printed SQL must give the value too.
fn check(from: &str, cases: &str) {
    let mut lab = Lab::empty();
    let mut wrong = Vec::new();
    for (expr, wanted) in cases.lines().filter_map(|line| line.trim().split_once(" => ")) {
        let query = format!("SELECT {expr} {from}");
        match (lab.rows(&query), wanted.strip_prefix('!')) {
            (Err(error), Some(cause)) if error.message.contains(cause) && error.span.is_some() => {}
            (Ok(rows), None) if rows.join(";") == wanted.trim_matches('`') => drop(lab.prove(&query)),
            (got, _) => wrong.push(format!("{expr} gives {got:?}, not {wanted}")),
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
