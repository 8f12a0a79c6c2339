//! A declared constraint holds from both sides, or is gone from what rules see.

use planlab_plan::{Op, TableDef};
use planlab_protocol::Request;
use planlab_tests::lab::Lab;

use crate::changes::{lab, parquet_file, refuses, rows};
use crate::page::Page;

const FAMILY: &str = "CREATE TABLE parent (id INT PRIMARY KEY, code TEXT UNIQUE);
    CREATE TABLE child (id INT, parent_id BIGINT REFERENCES parent);
    INSERT INTO parent VALUES (1, 'a'), (2, NULL), (3, NULL); INSERT INTO child VALUES (10, 1), (11, 2), (12, NULL)";

/// The table as rules see it.
fn definition(lab: &mut Lab, table: &str) -> TableDef {
    let traced = lab.trace(&format!("SELECT * FROM {table}")).unwrap();
    let scanned = traced.plan(0).nodes().find_map(|node| match node.op() {
        Op::Scan(scan) => Some(TableDef::clone(&scan.table)),
        _ => None,
    });
    scanned.unwrap()
}

#[test]
fn a_key_holds_against_old_rows_and_new_ones() {
    let mut lab = lab(FAMILY);
    refuses(&mut lab, "INSERT INTO parent VALUES (4, 'b'), (1, 'c')", "(1, 'c') of parent violates");
    refuses(&mut lab, "INSERT INTO parent VALUES (4, 'b'), (5, 'b')", "code = 'b' is a duplicate");
    refuses(&mut lab, "INSERT INTO parent VALUES (NULL, 'b')", "PRIMARY KEY (id): id is NULL");
    refuses(&mut lab, "UPDATE parent SET code = 'a' WHERE id = 3", "duplicate");
    // The keys of failed statements and of deleted rows are free.
    let script = "INSERT INTO parent VALUES (4, 'b'); DELETE FROM parent WHERE id > 2; INSERT INTO parent VALUES (4, 'b')";
    assert_eq!(rows(&mut lab, &format!("{script}; SELECT id FROM parent")), "1 2 4");
    refuses(&mut lab, "INSERT INTO parent VALUES (4, 'z')", "duplicate");
}

#[test]
fn keys_are_equal_when_sql_says_so() {
    let mut lab = lab("CREATE TABLE t (f DOUBLE UNIQUE, i INTERVAL UNIQUE, a TEXT, b TEXT, UNIQUE (a, b));
        INSERT INTO t VALUES (0, '1 day', 'ab', 'c'), ('NaN', NULL, 'a', 'bc'), (NULL, NULL, 'a', NULL), (NULL, NULL, 'a', NULL)");
    for values in
        ["(f) VALUES ('-0')", "(f) VALUES ('NaN')", "(i) VALUES ('24 hours')", "(b, a) VALUES ('c', 'ab')"]
    {
        refuses(&mut lab, &format!("INSERT INTO t {values}"), "duplicate");
    }
}

#[test]
fn a_key_is_checked_when_the_statement_ends() {
    let mut lab = lab(
        "CREATE TABLE t (boss INT REFERENCES t, id INT, PRIMARY KEY (id)); INSERT INTO t VALUES (2, 1), (1, 2)",
    );
    assert_eq!(rows(&mut lab, "UPDATE t SET id = id + 1, boss = boss + 1; SELECT * FROM t"), "3|2 2|3");
    refuses(&mut lab, "DELETE FROM t WHERE id = 2", "t would have no row with id = 2");
    assert_eq!(rows(&mut lab, "DELETE FROM t; SELECT count(*) FROM t"), "0");
}

#[test]
fn a_foreign_key_holds_from_both_sides() {
    let mut lab = lab(FAMILY);
    refuses(&mut lab, "INSERT INTO child VALUES (13, 9)", "parent has no row with id = 9");
    for statement in [
        "UPDATE child SET parent_id = parent_id + 2",
        "UPDATE parent SET id = 7 WHERE id = 1",
        "DELETE FROM parent WHERE id = 2",
        "TRUNCATE parent",
    ] {
        refuses(&mut lab, statement, "of child would violate the constraint FOREIGN KEY (parent_id)");
    }
    assert_eq!([definition(&mut lab, "parent").version, definition(&mut lab, "child").version], [2, 2]);
    assert_eq!(
        rows(&mut lab, "DELETE FROM parent WHERE id = 3; TRUNCATE parent CASCADE; SELECT * FROM child"),
        ""
    );
    assert_eq!([definition(&mut lab, "parent").version, definition(&mut lab, "child").version], [4, 3]);
}

#[test]
fn a_foreign_key_of_several_columns_pairs_them_as_written() {
    let mut lab = lab("CREATE TABLE p (a INT, b DECIMAL(5,2), PRIMARY KEY (a, b)); INSERT INTO p VALUES (1, 20);
        CREATE TABLE c (x INT, y INT, FOREIGN KEY (x, y) REFERENCES p (b, a)); INSERT INTO c VALUES (20, 1), (9, NULL)");
    refuses(&mut lab, "INSERT INTO c VALUES (1, 20)", "no row with a = 20, b = 1");
    assert_eq!(definition(&mut lab, "c").foreign_keys[0].referenced, [1, 0]);
    refuses(&mut lab, "CREATE TABLE d (x INT REFERENCES p (a))", "(a) is not declared a key of p");
    refuses(
        &mut lab,
        "CREATE TABLE d (x TEXT, y INT, FOREIGN KEY (x, y) REFERENCES p)",
        "x is VARCHAR, and cannot refer",
    );
}

#[test]
fn actions_spread_and_are_checked_like_any_change() {
    let mut lab = lab("CREATE TABLE a (id INT PRIMARY KEY); INSERT INTO a VALUES (1), (2), (3);
        CREATE TABLE b (id INT PRIMARY KEY REFERENCES a ON UPDATE CASCADE ON DELETE CASCADE); INSERT INTO b VALUES (1), (2), (3);
        CREATE TABLE c (n INT, id INT REFERENCES b ON DELETE SET NULL ON UPDATE CASCADE); INSERT INTO c VALUES (1, 1), (2, 2), (3, 3)");
    assert_eq!(rows(&mut lab, "UPDATE a SET id = 4 - id; SELECT * FROM c"), "1|3 2|2 3|1");
    refuses(&mut lab, "ALTER TABLE c ALTER id SET NOT NULL; DELETE FROM a WHERE id = 1", "id is NULL");
    assert_eq!(
        rows(&mut lab, "ALTER TABLE c ALTER id DROP NOT NULL; DELETE FROM a WHERE id < 3; SELECT * FROM c"),
        "1|3 2|NULL 3|NULL"
    );
    assert_eq!(rows(&mut lab, "SELECT * FROM b"), "3");
}

#[test]
fn a_check_fails_only_when_it_is_false() {
    let mut lab = lab(
        "CREATE TABLE t (a INT, b INT, CHECK (t.a < b AND a > 0)); INSERT INTO t VALUES (1, 2), (5, NULL);
        ALTER TABLE t RENAME TO u",
    );
    refuses(&mut lab, "INSERT INTO u VALUES (0, NULL)", "CHECK (t.a < b AND a > 0): a = 0, b = NULL");
    refuses(&mut lab, "UPDATE u SET b = 3", "(5, 3) of u would violate");
    refuses(&mut lab, "ALTER TABLE u ADD CHECK (a IN (SELECT a FROM u))", "subquery");
}

#[test]
fn a_file_gets_a_constraint_only_if_its_rows_keep_it() {
    let mut lab = Lab::empty();
    lab.load("big.parquet", parquet_file());
    lab.load("uses.csv", "n,m\n5,\n119999,1\n120000,2\n");
    refuses(
        &mut lab,
        "ALTER TABLE big ADD PRIMARY KEY (id), ADD UNIQUE (word)",
        "row 8 of big, (7, 'w0'), violates",
    );
    refuses(&mut lab, "ALTER TABLE big ADD CHECK (id <> 77777)", "row 77778 of big");
    refuses(&mut lab, "ALTER TABLE uses ALTER COLUMN m SET NOT NULL", "row 1 of uses, (5, NULL)");
    assert!(definition(&mut lab, "big").keys.is_empty());
    let link = "ALTER TABLE uses ADD FOREIGN KEY (n) REFERENCES big";
    refuses(&mut lab, &format!("ALTER TABLE big ADD PRIMARY KEY (id); {link}"), "row 3 of uses");
    rows(&mut lab, &format!("INSERT INTO big VALUES (120000, 'new'); {link}"));
    assert_eq!(definition(&mut lab, "uses").foreign_keys[0].table, definition(&mut lab, "big").id);

    lab.load("big.parquet", parquet_file());
    assert!(
        definition(&mut lab, "big").keys.is_empty() && definition(&mut lab, "uses").foreign_keys.is_empty()
    );
}

#[test]
fn a_foreign_key_goes_with_what_it_refers_to() {
    for statement in ["DROP TABLE parent", "ALTER TABLE parent DROP CONSTRAINT parent_pkey"] {
        let mut lab = lab(FAMILY);
        refuses(&mut lab, statement, "child depends on it");
        rows(&mut lab, &format!("{statement} CASCADE"));
        assert!(definition(&mut lab, "child").foreign_keys.is_empty());
    }
    let mut lab = lab(&format!("{FAMILY}; CREATE OR REPLACE TABLE parent (id INT PRIMARY KEY)"));
    assert!(definition(&mut lab, "child").foreign_keys.is_empty());
    assert_eq!(rows(&mut lab, "SELECT count(*) FROM child JOIN parent ON parent_id = parent.id"), "0");
    assert_eq!(rows(&mut self::lab(FAMILY), "DROP TABLE parent, child; SHOW TABLES"), "");
}

#[test]
fn a_unique_index_is_a_key_until_it_is_dropped() {
    let mut lab =
        lab("CREATE TABLE t AS SELECT 1 AS a, 2 AS b; CREATE UNIQUE INDEX i ON t (b); CREATE INDEX ON t (a)");
    let table = definition(&mut lab, "t");
    assert_eq!((table.keys, table.indexes[1].name.as_str()), (vec![vec![1]], "t_a_idx"));
    refuses(&mut lab, "INSERT INTO t VALUES (1, 2)", "UNIQUE INDEX i (b)");
    refuses(&mut lab, "CREATE INDEX i ON t (a)", "already an index i");
    refuses(
        &mut lab,
        "DROP INDEX i; INSERT INTO t VALUES (1, 2); CREATE UNIQUE INDEX i ON t (b)",
        "row 2 of t",
    );
    assert!(definition(&mut lab, "t").keys.is_empty());
}

#[test]
fn the_constraints_of_the_samples_are_true() {
    let mut page = Page::opened();
    for table in page.workspace.tables.clone() {
        for constraint in &table.constraints {
            let again = constraint.to_string().replace("PRIMARY KEY", "UNIQUE");
            page.change(&format!("ALTER TABLE {} ADD {again}", table.name)).unwrap();
        }
    }
    assert_eq!(page.table("shop_items").constraints.len(), 6);
}

#[test]
fn a_foreign_key_follows_a_rename_in_the_page_and_goes_with_a_removal() {
    let mut page = Page::opened();
    page.call(Request::RenameTable { table: "dept".into(), new_name: "unit".into() }).unwrap();
    page.drop_file(1, "dept.csv", "id\n99\n").unwrap();
    let to_new_dept = "UPDATE emp SET dept_id = 99";
    assert!(page.change(to_new_dept).unwrap_err().message.contains("unit would have no row"));
    page.call(Request::RemoveTable { table: "unit".into() }).unwrap();
    assert_eq!(page.change(to_new_dept).unwrap(), "4 rows updated in emp");
}
