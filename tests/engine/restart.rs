//! Changes as long calls of the service: canceled at any moment, and kept through a restart of the worker.

use std::sync::Arc;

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

/// Stored tables name the row groups of a text file by number, so these must never begin elsewhere.
#[test]
fn the_unchanged_rows_of_a_text_file_come_back_in_groups_of_a_fixed_size() {
    let mut page = Page::opened();
    let rows = (0..70_000).map(|n| format!("{n};{n},5\n"));
    page.drop_file(1, "long.csv", format!("id;half\n{}", String::from_iter(rows))).unwrap();
    page.change("DELETE FROM long WHERE id IN (32768, 65535)").unwrap();
    let parts = page.table("long").parts.as_deref();
    assert!(matches!(parts, Some([Part::Original(0), Part::Saved(_), Part::Original(2)])), "{parts:?}");
    page.restart().unwrap();
    assert_eq!(page.answer("SELECT count(DISTINCT id) FROM long WHERE half = id + 0.5"), one("69998"));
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
        let before = page.stored();
        page.restart().unwrap();
        assert!(page.stored() == before && page.table(table).version == 2, "{table}");
        page.change(&format!("INSERT INTO {table} VALUES {row}")).unwrap();
        assert_eq!(page.answer(&format!("SELECT sum(two) FROM {table}")), one(sum));
    }
}

/// A page whose table `p` waits for its file, with a row that SQL added and a foreign key to it.
fn page_without_a_file() -> Page {
    let mut page = Page::opened();
    page.drop_file(1, "p.parquet", parquet_file()).unwrap();
    page.change(
        r#"ALTER TABLE p ADD PRIMARY KEY (id); INSERT INTO p VALUES (-1, 'added');
        CREATE TABLE c ("p ""id" BIGINT REFERENCES p ON DELETE CASCADE) AS SELECT 1"#,
    )
    .unwrap();
    page.files.clear();
    page.restart().unwrap();
    page
}

/// Gives the name that `p` comes back under, and what was lost.
fn resume(page: &mut Page) -> (String, String) {
    page.service.attach_file(1, Arc::new(parquet_file()));
    match page.call(Request::Resume { table: "p".into() }) {
        Ok(Reply::Restored { tables, losses }) => (tables.concat(), losses.concat()),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_table_that_does_not_come_back_waits_with_its_rows_and_the_keys_to_it() {
    let mut page = page_without_a_file();
    page.change("CREATE TABLE other AS SELECT 1 AS n").unwrap();
    page.restart().unwrap();
    assert!(page.workspace.waiting[0].reason.contains("p.parquet"));
    assert!(page.table("c").constraints.is_empty());

    assert_eq!(resume(&mut page), ("p".into(), String::new()));
    assert!(page.workspace.waiting.is_empty() && page.workspace.loose_keys.is_empty());
    assert_eq!(page.answer("SELECT word FROM p WHERE id < 0"), one("added"));
    page.change("DELETE FROM p WHERE id = 1").unwrap();
    assert_eq!(page.answer("SELECT count(*) FROM c"), one("0"));
}

#[test]
fn a_key_that_was_broken_while_its_table_waited_does_not_come_back() {
    let mut page = page_without_a_file();
    page.change("INSERT INTO c VALUES (-5)").unwrap();
    assert!(resume(&mut page).1.starts_with("c has lost its FOREIGN KEY"));
    assert!(page.table("c").constraints.is_empty());
}

#[test]
fn a_waiting_table_does_not_replace_one_that_took_its_name() {
    let mut page = page_without_a_file();
    page.change("CREATE TABLE p AS SELECT 7 AS n").unwrap();
    assert_eq!(resume(&mut page).0, "p_2");
    assert_eq!(page.table("c").constraints[0].reference().unwrap().table, "p_2");
    assert_eq!(page.answer("SELECT n FROM p"), one("7"));
}

#[test]
fn a_waiting_table_is_tried_at_each_start_unless_it_is_set_aside() {
    let mut page = page_without_a_file();
    page.files.insert(1, Arc::new(parquet_file()));
    for is_set_aside in [true, false] {
        page.workspace.waiting[0].is_set_aside = is_set_aside;
        page.restart().unwrap();
        assert_eq!(page.workspace.waiting.len(), usize::from(is_set_aside));
    }
    assert_eq!(page.table("c").constraints.len(), 1);
}

#[test]
fn removing_a_waiting_table_lets_its_rows_go() {
    let mut page = page_without_a_file();
    assert_eq!(page.saved_rows.len(), 2);
    page.call(Request::RemoveWaiting { table: "p".into() }).unwrap();
    assert!(page.saved_rows.len() == 1 && page.workspace.loose_keys.is_empty());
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
        CREATE TABLE t AS SELECT count(*) FROM shop_items a, shop_orders b WHERE a.order_id + a.line + b.id < 0",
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
    let sql =
        "SET rules.factor_or = off; CREATE TABLE t (a INT); INSERT INTO t VALUES (1); SELECT count(*) FROM t";
    page.submit(sql);
    page.call(Request::ResetPlanner).unwrap();
    page.restart().unwrap();
    let Ok(Reply::Traced(trace)) = page.call(Request::Resubmit { sql: sql.into() }) else { panic!() };
    assert_eq!(page.run(&trace, 0).result.first_rows, one("1"));
    assert!(page.workspace.settings.is_empty());
}
