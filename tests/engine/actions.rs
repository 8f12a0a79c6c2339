//! ON DELETE and ON UPDATE: each row follows its own parent, once.

use crate::changes::{lab, refuses, rows};

#[test]
fn a_cascade_around_a_cycle_ends() {
    let mut lab = lab("CREATE TABLE p (a INT PRIMARY KEY); INSERT INTO p VALUES (1), (2);
        CREATE TABLE c (a INT PRIMARY KEY REFERENCES p ON UPDATE CASCADE, n INT); INSERT INTO c VALUES (1, 10), (2, 20);
        ALTER TABLE p ADD FOREIGN KEY (a) REFERENCES c ON UPDATE CASCADE");
    assert_eq!(rows(&mut lab, "UPDATE p SET a = 3 - a; SELECT * FROM c"), "2|10 1|20");
    assert_eq!(rows(&mut lab, "UPDATE p SET a = a + 1; SELECT * FROM c"), "3|10 2|20");
    refuses(&mut lab, "UPDATE p SET a = 7", "duplicate");
    assert_eq!(rows(&mut lab, "SELECT * FROM p"), "3 2");
}

#[test]
fn a_key_that_refers_to_itself_changes_once() {
    let mut lab = lab(
        "CREATE TABLE t (a INT PRIMARY KEY REFERENCES t ON UPDATE CASCADE); INSERT INTO t VALUES (1), (2)",
    );
    assert_eq!(rows(&mut lab, "UPDATE t SET a = 3 - a; UPDATE t SET a = a + 1; SELECT * FROM t"), "3 2");
}

#[test]
fn a_reference_that_the_statement_sets_is_not_moved_again() {
    let mut lab = lab("CREATE TABLE t (g INT, id INT, up INT, PRIMARY KEY (g, id),
        FOREIGN KEY (g, up) REFERENCES t ON UPDATE CASCADE); INSERT INTO t VALUES (0, 1, NULL), (0, 2, 1), (0, 3, 2)");
    assert_eq!(
        rows(&mut lab, "UPDATE t SET id = id + 1, up = up + 1; SELECT id, up FROM t"),
        "2|NULL 3|2 4|3"
    );
    assert_eq!(rows(&mut lab, "UPDATE t SET g = 5, id = id - 1; SELECT * FROM t"), "5|1|NULL 5|2|1 5|3|2");
    assert_eq!(rows(&mut lab, "UPDATE t SET g = 6 WHERE id = 1; SELECT g FROM t"), "6 6 6");
}

#[test]
fn a_change_that_arrives_by_two_paths_is_made_once() {
    let mut lab = lab("CREATE TABLE a (id INT PRIMARY KEY) AS VALUES (1), (2);
        CREATE TABLE b (id INT PRIMARY KEY REFERENCES a ON UPDATE CASCADE) AS VALUES (1), (2);
        CREATE TABLE c (id INT REFERENCES a ON UPDATE CASCADE REFERENCES b ON UPDATE CASCADE) AS VALUES (1)");
    assert_eq!(rows(&mut lab, "UPDATE a SET id = 3 - id; SELECT * FROM c"), "2");
}

#[test]
fn one_deletion_both_deletes_and_sets_rows_of_a_table() {
    let mut lab = lab("CREATE TABLE t (id INT PRIMARY KEY, pal INT REFERENCES t ON DELETE SET NULL,
        up INT REFERENCES t ON DELETE CASCADE) AS VALUES (1, 1, NULL), (2, 1, 1), (3, 4, 2), (4, 3, NULL), (5, 4, 4)");
    assert_eq!(rows(&mut lab, "DELETE FROM t WHERE id = 1; SELECT * FROM t"), "4|NULL|NULL 5|4|4");
}

#[test]
fn set_default_needs_a_row_for_the_default() {
    let mut lab = lab("CREATE TABLE p (id INT PRIMARY KEY) AS VALUES (0), (1), (2), (3);
        CREATE TABLE c (id INT DEFAULT 0 REFERENCES p ON DELETE SET DEFAULT ON UPDATE SET DEFAULT) AS VALUES (1), (2), (3)");
    assert_eq!(
        rows(&mut lab, "DELETE FROM p WHERE id = 1; UPDATE p SET id = 9 WHERE id = 2; SELECT * FROM c"),
        "0 0 3"
    );
    refuses(&mut lab, "DELETE FROM p WHERE id = 0", "ON UPDATE SET DEFAULT: p would have no row with id = 0");
    assert_eq!(
        rows(&mut lab, "ALTER TABLE c ALTER id DROP DEFAULT; DELETE FROM p; SELECT * FROM c"),
        "NULL NULL NULL"
    );
}

#[test]
fn match_full_is_taken_where_it_means_match_simple() {
    let mut lab = lab("CREATE TABLE p (a INT PRIMARY KEY, b INT, UNIQUE (a, b));
        CREATE TABLE c (a INT REFERENCES p MATCH FULL ON DELETE CASCADE, b INT, FOREIGN KEY (b) REFERENCES p (a) MATCH SIMPLE)");
    refuses(&mut lab, "INSERT INTO c VALUES (1, NULL)", "no row with a = 1");
    refuses(
        &mut lab,
        "ALTER TABLE c ADD FOREIGN KEY (a, b) REFERENCES p (a, b) MATCH FULL",
        "several columns",
    );
}
