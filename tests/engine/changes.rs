//! Statements that make, change and describe tables.

use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, RecordBatch, StringArray};
use parquet::arrow::ArrowWriter;
use planlab_session::{ErrorKind, parse_script};
use planlab_tests::lab::Lab;

pub fn lab(script: &str) -> Lab {
    let mut lab = Lab::empty();
    lab.rows(script).unwrap_or_else(|error| panic!("{error}"));
    lab
}

/// The rows of the last statement, with a space between them.
pub fn rows(lab: &mut Lab, script: &str) -> String {
    lab.rows(script).unwrap_or_else(|error| panic!("{error}\n{script}")).join(" ")
}

#[track_caller]
pub fn refuses(lab: &mut Lab, script: &str, cause: &str) {
    let error = lab.rows(script).expect_err(script);
    assert!(error.message.contains(cause), "{error}");
}

/// Three row groups of 40,000 rows, whose `id` counts from 0.
pub fn parquet_file() -> Vec<u8> {
    let batch = |group: i64| {
        let ids = group * 40_000..(group + 1) * 40_000;
        let words = StringArray::from_iter_values(ids.clone().map(|id| format!("w{}", id % 7)));
        let columns: [(_, ArrayRef); 2] =
            [("id", Arc::new(Int64Array::from_iter_values(ids))), ("word", Arc::new(words))];
        RecordBatch::try_from_iter(columns).unwrap()
    };
    let mut writer = ArrowWriter::try_new(Vec::new(), batch(0).schema(), None).unwrap();
    (0..3).for_each(|group| writer.write(&batch(group)).and_then(|()| writer.flush()).unwrap());
    writer.into_inner().unwrap()
}

#[test]
fn each_value_takes_the_type_of_its_own_column() {
    let mut lab = lab("CREATE TABLE t (a TEXT, b NUMBER(5,2), c DATE, d DOUBLE PRECISION)");
    let insert =
        "INSERT INTO t VALUES (1, '2.345', '2024-01-31', 0.1), ('x', 7, NULL, (SELECT count(*) FROM t))";
    assert_eq!(rows(&mut lab, &format!("{insert}; SELECT * FROM t")), "1|2.35|2024-01-31|0.1 x|7.00|NULL|0");
    refuses(
        &mut lab,
        "INSERT INTO t (b) VALUES (1), (1000)",
        "out of range for DECIMAL(5,2), in the column b",
    );
    refuses(
        &mut lab,
        "INSERT INTO t (c) SELECT 1 WHERE false",
        "c is DATE, and cannot take a value that is INTEGER",
    );
    refuses(&mut lab, "INSERT INTO t (b) VALUES (count(*))", "aggregate");
    assert_eq!(rows(&mut lab, "SELECT count(*) FROM t"), "2");
}

#[test]
fn columns_that_are_left_out_get_their_defaults() {
    let mut lab = lab("CREATE TABLE t (id SERIAL, a INT DEFAULT 1 + 1 NOT NULL, b TEXT DEFAULT NULL, r FLOAT DEFAULT random());
        INSERT INTO t (b, a) VALUES ('x', 5), ('y', DEFAULT); INSERT INTO t DEFAULT VALUES; INSERT INTO t (a) SELECT 9");
    assert_eq!(rows(&mut lab, "SELECT id, a, b FROM t"), "1|5|x 2|2|y 3|2|NULL 4|9|NULL");
    assert_eq!(rows(&mut lab, "UPDATE t SET a = DEFAULT; SELECT sum(a), count(DISTINCT r) FROM t"), "8|4");
    refuses(&mut lab, "CREATE TABLE u (a INT DEFAULT 'x')", "not a valid INTEGER");
    refuses(&mut lab, "CREATE TABLE u (a INT DEFAULT (SELECT 1))", "subquery");
}

#[test]
fn values_without_a_column_list_may_stop_short() {
    let mut lab = lab(
        "CREATE TABLE t (a INT, b INT DEFAULT 7, c INT); INSERT INTO t VALUES (1), (2); INSERT INTO t SELECT 3, 4",
    );
    refuses(&mut lab, "INSERT INTO t (a, b) VALUES (1)", "takes 2 values");
    refuses(&mut lab, "INSERT INTO t VALUES (1), (1, 2)", "takes 2 values");
    refuses(&mut lab, "INSERT INTO t VALUES (1, 2, 3, 4)", "takes 3 values");
    assert_eq!(rows(&mut lab, "SELECT * FROM t"), "1|7|NULL 2|7|NULL 3|4|NULL");
}

#[test]
fn a_column_is_added_with_its_default_and_constraints_or_not_at_all() {
    let mut lab = lab("CREATE TABLE t (a) AS VALUES (5), (6)");
    refuses(&mut lab, "ALTER TABLE t ADD b INT, ADD c INT NOT NULL", "c is NULL");
    refuses(&mut lab, "ALTER TABLE t ADD b INT UNIQUE DEFAULT 1", "duplicate");
    refuses(&mut lab, "ALTER TABLE t ADD COLUMN A INT", "has a column A already");
    refuses(&mut lab, "ALTER TABLE t ADD b NOT NULL", "needs a type");
    let alter = "ALTER TABLE t ADD up INT REFERENCES t, ADD COLUMN id SERIAL PRIMARY KEY,
        ADD b INT NOT NULL DEFAULT 9 CHECK (b > a), ADD COLUMN IF NOT EXISTS a TEXT UNIQUE";
    let found = rows(&mut lab, &format!("{alter}; INSERT INTO t VALUES (5, 1); SELECT * FROM t"));
    assert_eq!(found, "5|NULL|1|9 6|NULL|2|9 5|1|3|9");
    refuses(&mut lab, "INSERT INTO t VALUES (9)", "CHECK (b > a)");
    refuses(&mut lab, "INSERT INTO t VALUES (1, 99)", "no row with id = 99");
}

#[test]
fn a_statement_reads_its_table_as_it_was_before() {
    let mut lab = lab("CREATE TABLE t (a, b) AS VALUES (1, 10), (2, 20), (2, 20)");
    assert_eq!(rows(&mut lab, "UPDATE t SET a = b, b = a WHERE a = 1; SELECT * FROM t"), "10|1 2|20 2|20");
    let raise = "UPDATE t x SET (a, b) = ((SELECT sum(a) FROM t WHERE t.a <= x.a), 0)";
    assert_eq!(rows(&mut lab, &format!("{raise}; SELECT * FROM t")), "14|0 4|0 4|0");
    assert_eq!(rows(&mut lab, "INSERT INTO t SELECT * FROM t; SELECT count(*) FROM t"), "6");
    let delete = "DELETE FROM t WHERE (a, b) IN (SELECT * FROM t WHERE a < (SELECT max(a) FROM t))";
    assert_eq!(rows(&mut lab, &format!("{delete}; SELECT a FROM t")), "14 14");
}

#[test]
fn a_row_whose_condition_is_null_is_left_alone() {
    let mut lab = lab("CREATE TABLE t AS VALUES (0), (2), (NULL), (5)");
    let script = "UPDATE t SET column1 = 10 / column1 WHERE column1 <> 0; DELETE FROM t WHERE column1 > 2";
    assert_eq!(rows(&mut lab, &format!("{script}; SELECT * FROM t")), "0 NULL 2");
}

#[test]
fn other_tables_may_choose_the_rows() {
    let mut lab = Lab::with_samples();
    let update = "UPDATE emp SET sal = sal + 1 FROM bonus WHERE emp_id = id";
    assert_eq!(rows(&mut lab, &format!("{update}; SELECT sal FROM emp")), "101 100 41 NULL");
    let delete =
        "WITH rich AS (SELECT id FROM emp WHERE sal > 50) DELETE FROM bonus USING rich WHERE emp_id = id";
    assert_eq!(rows(&mut lab, &format!("{delete}; SELECT * FROM bonus")), "3|60");
}

#[test]
fn a_file_is_changed_across_its_row_groups_and_still_skipped_by_range() {
    let mut lab = Lab::empty();
    lab.load("big.parquet", parquet_file());
    let script = "UPDATE big SET id = -id, word = 'moved' WHERE id IN (39999, 79000);
        DELETE FROM 'big.parquet' WHERE id >= 80000; INSERT INTO big VALUES (500000, 'new')";
    let found = rows(&mut lab, &format!("{script}; SELECT * FROM big WHERE id < 0 OR id > 79998"));
    assert_eq!(found, "-39999|moved -79000|moved 79999|w3 500000|new");
    assert_eq!(rows(&mut lab, "SELECT count(*), count(DISTINCT id) FROM dfs.`big.parquet`"), "80001|80001");
}

#[test]
fn estimates_follow_the_rows() {
    let mut lab = lab("CREATE TABLE t AS SELECT n % 10 AS a FROM generate_series(1, 1000) s(n)");
    let explain = "EXPLAIN SELECT * FROM t WHERE a = 1";
    assert!(rows(&mut lab, explain).contains("[rows: 100,"));
    assert!(
        rows(&mut lab, &format!("DELETE FROM t WHERE a > 1; UPDATE t SET a = 1; {explain}"))
            .contains("[rows: 200,")
    );
}

#[test]
fn a_limit_or_an_error_leaves_nothing_behind() {
    let mut lab = Lab::empty();
    lab.load("big.parquet", parquet_file());
    refuses(&mut lab, "UPDATE big SET id = 1 / (id - 119999)", "division by zero");
    for statement in
        ["UPDATE big SET id = -1 WHERE id % 40000 = 0", "CREATE OR REPLACE TABLE big AS SELECT id FROM big"]
    {
        let error = lab.rows(&format!("SET exec.memory_limit = '400KB'; {statement}")).unwrap_err();
        assert!(error.kind == ErrorKind::Limit && error.message.contains("exec.memory_limit"), "{error}");
    }
    assert_eq!(rows(&mut lab, "RESET ALL; SELECT min(id), count(word) FROM big"), "0|120000");
}

#[test]
fn a_taken_name_is_kept_replaced_or_refused() {
    let mut lab = lab("CREATE TABLE t AS SELECT 1 AS a; CREATE VIEW v AS SELECT a FROM t");
    refuses(&mut lab, "CREATE TABLE T (b INT)", "already a table");
    refuses(&mut lab, "CREATE OR REPLACE TABLE v (b INT)", "already a view");
    refuses(&mut lab, "DROP VIEW t", "t is a table");
    refuses(&mut lab, "INSERT INTO v VALUES (1)", "v is a view");
    assert_eq!(rows(&mut lab, "CREATE TABLE IF NOT EXISTS t (b INT); SELECT * FROM v"), "1");
    assert_eq!(
        rows(&mut lab, "CREATE OR REPLACE TABLE public.t AS SELECT a + 1 AS a FROM t; SELECT * FROM v"),
        "2"
    );
}

#[test]
fn a_pasted_script_can_use_the_names_of_the_samples() {
    let mut lab = Lab::with_samples();
    let script = "DROP TABLE IF EXISTS dept; CREATE TABLE dept (no INT); CREATE TABLE emp (no INT)";
    assert_eq!(rows(&mut lab, &format!("{script}; SELECT count(*) FROM emp")), "0");
    refuses(&mut lab, "DELETE FROM sample_emp", "of bonus would violate");
}

#[test]
fn views_bind_when_used_and_go_only_with_cascade() {
    let mut lab =
        lab("CREATE TABLE t (a INT); CREATE VIEW v (x) AS SELECT a FROM t; CREATE VIEW w AS SELECT x FROM v;
        CREATE VIEW other AS WITH t AS (SELECT 1) SELECT * FROM t");
    refuses(&mut lab, "CREATE OR REPLACE VIEW v AS SELECT x FROM w", "would read itself");
    refuses(&mut lab, "CREATE VIEW u AS SELECT b FROM t", "no column b");
    refuses(&mut lab, "DROP TABLE t; SELECT * FROM w", "no table t");
    assert_eq!(rows(&mut lab, "CREATE TABLE t AS SELECT 7 AS a; SELECT * FROM w"), "7");
    assert_eq!(rows(&mut lab, "DROP TABLE t CASCADE; DROP VIEW IF EXISTS v; SHOW TABLES"), "other");
}

#[test]
fn describe_shows_what_was_declared() {
    let mut lab =
        lab("CREATE TABLE t (a INT PRIMARY KEY, b VARCHAR(9) UNIQUE DEFAULT 'x', c INT REFERENCES t)");
    let expected = [
        "a|INTEGER|NO|PRI|NULL|NULL",
        "b|VARCHAR|YES|UNI|'x'|INDEX i (b)",
        "c|INTEGER|YES|NULL|NULL|FOREIGN KEY (c) REFERENCES t (a)",
    ];
    assert_eq!(lab.rows("CREATE INDEX i ON t (b DESC); DESCRIBE t").unwrap(), expected);
    assert_eq!(rows(&mut lab, "DESCRIBE SELECT count(*) AS n FROM t"), "n|BIGINT|YES|NULL|NULL|NULL");
}

#[test]
fn an_error_points_at_its_words_in_the_script() {
    let mut lab = Lab::with_samples();
    let cases = [
        ("UPDATE emp SET sal = 1, name = nmae WHERE id = 1", "nmae"),
        ("DELETE FROM emp WHERE id = 1 AND 'é' = nope", "nope"),
        ("INSERT INTO bonus VALUES (1, 2), (1, 'many')", "'many'"),
        ("INSERT INTO bonus VALUES (1, 2), (1)", "(1)"),
        ("INSERT INTO bonus VALUES (1, 2) RETURNING amt", "RETURNING"),
        ("UPDATE emp SET sal = 1, SAL = 2", "SAL"),
        ("CREATE TABLE t (a INTEGR)", "INTEGR"),
        ("CREATE TABLE t (a INT, CHECK (b > 0))", "b > 0"),
        ("CREATE TABLE t (a INT PRIMRY KEY)", "PRIMRY"),
        ("CREATE VIEW v (a, b) AS SELECT 1", "b"),
    ];
    for (script, words) in cases {
        let span = lab.rows(script).unwrap_err().span.expect(script);
        assert_eq!(&script[span.start..span.end], words, "{script}");
    }
}

#[test]
fn a_statement_that_is_cut_short_or_lacks_a_word_never_panics() {
    let statements = [
        "CREATE OR REPLACE TABLE t ( a NUMBER ( 5 , 2 ) DEFAULT 1 CHECK ( a > 0 ) , CONSTRAINT k FOREIGN KEY ( a ) REFERENCES emp ( id ) ON DELETE SET NULL ) AS SELECT 1",
        "WITH w AS ( SELECT 1 AS k ) UPDATE emp AS e SET ( sal , name ) = ( CASE WHEN k > 0 THEN 1 END , 'é' ) FROM w WHERE id = k",
        "INSERT INTO bonus ( emp_id , amt ) VALUES ( 1 , ( SELECT 2 ) ) , ( 1 , DEFAULT )",
        "ALTER TABLE IF EXISTS dept ADD UNIQUE ( name ) , ALTER COLUMN quota SET DEFAULT 1",
        "ALTER TABLE dept ADD COLUMN IF NOT EXISTS boss BIGINT DEFAULT 1 REFERENCES emp MATCH FULL ON DELETE SET DEFAULT",
        "DELETE FROM bonus b USING emp WHERE id = b . emp_id",
        "CREATE UNIQUE INDEX i ON emp USING btree ( name DESC )",
    ];
    for words in statements.map(|statement| statement.split(' ').collect::<Vec<_>>()) {
        let cut = (1..words.len()).map(|end| words[..end].join(" "));
        let gapped = (0..words.len()).map(|gap| [&words[..gap], &words[gap + 1..]].concat().join(" "));
        for script in cut.chain(gapped) {
            let mut lab = Lab::with_samples();
            if let Err(error) =
                parse_script(&script).remove(0).and_then(|statement| lab.0.execute(&statement))
            {
                let words = error.span.and_then(|span| script.get(span.start..span.end));
                assert!(
                    error.kind != ErrorKind::Internal && words.is_some() && !error.message.contains('#'),
                    "{script}: {error}"
                );
            }
        }
    }
}
