//! Changes as long calls of the service: canceled at any moment, and kept through a restart of the worker.

use planlab_protocol::{Call, FailureKind, Part, Reply, Request};

use crate::changes::parquet_file;
use crate::page::{Page, one};

fn start(page: &mut Page, sql: &str) {
    page.service.receive(Call { id: 7, request: Request::Submit { sql: sql.into() } });
}

#[test]
fn a_fresh_worker_gets_the_workspace_back() {
    let mut page = Page::opened();
    page.drop_file(1, "rain.csv", "mm\n5\n").unwrap();
    page.call(Request::RenameTable { table: "emp".into(), new_name: "staff".into() }).unwrap();
    page.call(Request::RemoveTable { table: "bonus".into() }).unwrap();
    page.call(Request::Submit { sql: "SET exec.row_limit = 1000; SET rules.factor_or = off".into() })
        .unwrap();

    let before = page.workspace.clone();
    page.restart().unwrap();
    assert_eq!(page.workspace, before);
    assert_eq!(page.answer("SELECT sum(mm) FROM rain, staff"), one("20"));
}

#[test]
fn rows_of_every_type_and_all_that_was_declared_come_back() {
    let mut page = Page::opened();
    let script = "CREATE TABLE t (id SERIAL PRIMARY KEY, emp BIGINT REFERENCES emp, r DOUBLE DEFAULT random(),
            f REAL, h HUGEINT, d DECIMAL(30,4) CHECK (d > 0), s TEXT, b BLOB, ok BOOLEAN, ts TIMESTAMP, i INTERVAL);
        INSERT INTO t VALUES (DEFAULT, 4, DEFAULT, 0.1, '99999999999999999999999', 1.5, 'é', '\\xFF', true, '2024-01-31 12:00', '-1 month');
        INSERT INTO t DEFAULT VALUES; CREATE INDEX by_s ON t (s); CREATE VIEW v (n) AS SELECT * FROM t;
        UPDATE emp SET sal = 1 WHERE id = 4; DELETE FROM bonus; CREATE TABLE vacant (a INT)";
    page.change(script).unwrap();
    let query = "SELECT *, (SELECT count(*) FROM bonus) FROM v LEFT JOIN emp ON emp.id = emp ORDER BY n";
    for _ in 0..2 {
        let (workspace, rows) = (page.workspace.clone(), page.answer(query));
        page.restart().unwrap();
        assert_eq!((page.workspace.clone(), page.answer(query)), (workspace, rows));
        for broken in ["INSERT INTO t (id) VALUES (1)", "INSERT INTO t (d) VALUES (0)", "DELETE FROM emp"] {
            assert!(page.change(broken).unwrap_err().message.contains("violate"), "{broken}");
        }
        assert_eq!(page.change("INSERT INTO t DEFAULT VALUES").unwrap(), "1 row inserted into t");
    }
    assert_eq!(page.table("v").columns[0].name, "n");
}

#[test]
fn only_the_changed_row_groups_of_a_file_are_saved() {
    let mut page = Page::opened();
    page.drop_file(1, "big.parquet", parquet_file()).unwrap();
    page.change("ALTER TABLE big ADD PRIMARY KEY (id)").unwrap();
    assert!(page.saved_rows.is_empty() && page.table("big").version == 1);
    page.change("UPDATE big SET word = 'new' WHERE id = 50000").unwrap();
    let big = page.table("big");
    assert!(
        big.version == 2
            && matches!(
                big.parts.as_deref(),
                Some([Part::Original(0), Part::Saved(_), .., Part::Original(2)])
            )
    );

    page.restart().unwrap();
    assert_eq!(page.answer("SELECT sum(id) FROM big WHERE word = 'new' OR id = 119999"), one("169999"));
    page.change("DROP TABLE big").unwrap();
    assert!(page.saved_rows.is_empty());
}

#[test]
fn an_added_column_comes_back_with_any_kind_of_table() {
    let mut page = Page::opened();
    page.drop_file(1, "big.parquet", parquet_file()).unwrap();
    page.drop_file(2, "rain.csv", "mm\n5\n").unwrap();
    page.change("CREATE TABLE vacant (a INT)").unwrap();
    let cases = [
        ("big", "(1, 'w')", "240002"),
        ("rain", "(1)", "4"),
        ("bonus", "(1, 1)", "8"),
        ("vacant", "(1)", "2"),
    ];
    for (table, row, sum) in cases {
        page.change(&format!("ALTER TABLE {table} ADD two INT NOT NULL DEFAULT 2")).unwrap();
        let before = page.workspace.clone();
        page.restart().unwrap();
        assert!(page.workspace == before && page.table(table).version == 2, "{table}");
        page.change(&format!("INSERT INTO {table} VALUES {row}")).unwrap();
        assert_eq!(page.answer(&format!("SELECT sum(two) FROM {table}")), one(sum));
    }
}

#[test]
fn a_table_that_does_not_come_back_takes_the_keys_to_it_along() {
    let mut page = Page::opened();
    page.drop_file(1, "p.csv", "id\n1\n").unwrap();
    page.change("ALTER TABLE p ADD PRIMARY KEY (id); CREATE TABLE c (id INT REFERENCES p) AS SELECT 1")
        .unwrap();
    page.files.clear();
    assert!(page.restart().unwrap_err().message.contains("p.csv"));
    assert!(page.table("c").constraints.is_empty());
    assert_eq!(page.answer("SELECT id FROM c"), one("1"));
}

#[test]
fn many_inserts_leave_few_pieces() {
    let mut page = Page::opened();
    let inserts = (0..3000).map(|n| format!("INSERT INTO t VALUES ({n}, 'row {n}');"));
    page.change(&format!("CREATE TABLE t (id INT PRIMARY KEY, s TEXT); {}", String::from_iter(inserts)))
        .unwrap();
    assert!(page.saved_rows.len() <= 8);
    page.restart().unwrap();
    assert_eq!(page.answer("SELECT count(DISTINCT s) FROM t"), one("3000"));
}

#[test]
fn a_cancel_or_a_trap_at_any_moment_leaves_all_or_nothing() {
    let mut page = Page::opened();
    page.drop_file(1, "big.parquet", parquet_file()).unwrap();
    page.change("ALTER TABLE big ADD PRIMARY KEY (id)").unwrap();
    let before = page.workspace.clone();
    let mut rounds = 0;
    loop {
        rounds += 1;
        start(&mut page, "UPDATE big SET id = id + 1");
        if !(0..rounds * rounds).all(|_| page.service.work()) {
            break;
        }
        page.listen();
        match rounds % 2 {
            0 => assert_eq!(page.call(Request::Cancel { call: 7 }).unwrap_err().kind, FailureKind::Canceled),
            _ => drop(page.restart().unwrap()),
        }
        assert!(page.workspace == before && page.saved_rows.is_empty());
    }
    assert_eq!(page.listen(), Some(Ok(Reply::Changed("120000 rows updated in big".into()))));
    assert!(rounds > 2);
    assert_eq!(page.answer("SELECT min(id) FROM big"), one("1"));
}

#[test]
fn what_a_script_did_before_it_hung_is_kept() {
    let mut page = Page::opened();
    start(
        &mut page,
        "DELETE FROM bonus WHERE amt = 10;
        CREATE TABLE t AS SELECT count(*) FROM shop_items a, shop_orders b WHERE a.quantity + b.id < 0",
    );
    assert!((0..20).all(|_| page.service.work()) && page.listen().is_none());
    page.restart().unwrap();
    assert_eq!(page.answer("SELECT sum(amt) FROM bonus"), one("80"));
}

#[test]
fn a_statement_gives_way_to_a_removal_that_came_while_it_ran() {
    let mut page = Page::opened();
    start(&mut page, "UPDATE shop_items SET quantity = quantity + 1");
    assert!(page.service.work());
    page.service.receive(Call { id: 8, request: Request::RemoveTable { table: "shop_orders".into() } });
    page.listen();
    while page.service.work() {}
    assert!(page.listen().unwrap().unwrap_err().message.contains("changed nothing"));
    assert_eq!((page.table("shop_items").version, page.workspace.tables.len()), (1, 6));
}

#[test]
fn a_script_that_is_submitted_again_for_its_trace_changes_nothing() {
    let mut page = Page::opened();
    let sql = "CREATE TABLE t (a INT); INSERT INTO t VALUES (1); SELECT count(*) FROM t";
    page.submit(sql);
    page.restart().unwrap();
    let Ok(Reply::Traced(trace)) = page.call(Request::Resubmit { sql: sql.into() }) else { panic!() };
    assert_eq!(page.run(&trace, 0).result.first_rows, one("1"));
}
