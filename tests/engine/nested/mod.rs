//! Lists, structs, maps and JSON, from SQL to the rows of every step.

mod access;
mod unnest;
mod values;

use planlab_tests::lab::{Lab, Proof, sorted};

/// It has repeated, empty and NULL lists, and NULLs inside each kind of value.
const ORDERS: &str = r#"
    CREATE TABLE t (
        id INTEGER PRIMARY KEY, xs INTEGER[], who STRUCT(name VARCHAR, home STRUCT(city VARCHAR, "order" DATE)),
        m MAP(VARCHAR, DECIMAL(5, 2)), items STRUCT(sku VARCHAR, sizes BIGINT[])[], j JSON
    );
    INSERT INTO t VALUES
        (1, [10, 9, 10], {'name': 'Ann', 'home': {'city': 'Köln', 'order': '2024-01-31'}}, MAP {'a': 1.5, 'b"': 2},
            [{'sku': 'p', 'sizes': [1, 2]}, {'sku': 'q', 'sizes': []}], '{"a": [1, {"b": "x"}], "n": null}'),
        (2, [], {'name': 'null', 'home': NULL}, MAP {}, [NULL, {'sku': 'r', 'sizes': [3]}], '[7, 8]'),
        (3, NULL, NULL, NULL, NULL, NULL),
        (4, [2, NULL], {'name': 'Ann', 'home': {'city': NULL}}, MAP {'a': NULL}, [], '"text"'),
        (5, [10, 9, 10], NULL, NULL, NULL, 'null')
"#;

fn lab() -> Lab {
    let mut lab = Lab::empty();
    lab.rows(ORDERS).unwrap();
    lab
}

/// `rows` are sorted as text, with spaces between them.
#[track_caller]
fn check(query: &str, rows: &str) -> Proof {
    let proof = lab().prove(query);
    assert_eq!(sorted(proof.rows.clone()).join(" "), rows, "{query}");
    proof
}

/// The one value of an expression on the row with this id.
#[track_caller]
fn value(id: u8, expr: &str, wanted: &str) {
    check(&format!("SELECT {expr} FROM t WHERE id = {id}"), wanted);
}

#[track_caller]
fn refused(query: &str, words: &str) {
    let error = lab().rows(query).expect_err(query);
    assert!(error.message.contains(words), "{query}: {error}");
}
