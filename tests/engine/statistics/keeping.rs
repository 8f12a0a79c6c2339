//! Statistics behind the page's messages: shown, canceled, and kept through a restart.

use planlab_protocol::{Call, FailureKind, Reply, Request, ShownStatistics};

use crate::changes::parquet_file;
use crate::page::Page;

fn shown(page: &mut Page, table: &str, column: u32) -> ShownStatistics {
    match page.call(Request::Statistics { table: table.into(), column }) {
        Ok(Reply::Statistics(shown)) => *shown,
        other => panic!("{other:?}"),
    }
}

#[test]
fn edits_and_analyze_come_back_and_go_with_a_replaced_file() {
    let mut page = Page::opened();
    page.drop_file(1, "big.parquet", parquet_file()).unwrap();
    let sampled = shown(&mut page, "big", 0);
    let script = "CREATE TABLE r (x TEXT STATISTICS (common = ('a''b' = 5%))) STATISTICS (rows = 80);
        ALTER TABLE emp SET STATISTICS (rows = 9, sal.min = -1); ALTER TABLE r RENAME TO s;
        ALTER TABLE big SET STATISTICS (word.distinct = 3); ANALYZE big (id)";
    assert!(page.change(script).unwrap().starts_with("Table big analyzed: 120000 rows; the figures"));
    let all = |page: &mut Page| {
        [("big", 0), ("big", 1), ("s", 0), ("emp", 3)].map(|(table, column)| shown(page, table, column))
    };
    let (workspace, before) = (page.workspace.clone(), all(&mut page));
    assert!(before[0] != sampled && before[2].common == [("a'b".to_owned(), 0.05)]);

    page.restart().unwrap();
    assert_eq!((page.table("emp").rows, all(&mut page)), (4, before));
    assert!(workspace.tables.iter().all(|table| table.statistics == page.table(&table.name).statistics));
    assert_eq!(page.change("DELETE FROM s").unwrap(), "0 rows deleted from s");
    page.drop_file(2, "big.parquet", parquet_file()).unwrap();
    assert_eq!(shown(&mut page, "big", 0), sampled);
}

#[test]
fn analyze_and_first_use_can_be_canceled() {
    for sql in ["ANALYZE big, twin", "SELECT 1 FROM big NATURAL JOIN twin"] {
        let mut page = Page::opened();
        page.drop_file(1, "big.parquet", parquet_file()).unwrap();
        page.drop_file(2, "twin.parquet", parquet_file()).unwrap();
        let before = page.workspace.clone();
        page.service.receive(Call { id: 7, request: Request::Submit { sql: sql.into() } });
        assert!(page.service.work(), "{sql}");
        page.service.receive(Call { id: 8, request: Request::Cancel { call: 7 } });
        assert_eq!(page.listen().unwrap().unwrap_err().kind, FailureKind::Canceled);
        assert_eq!(page.workspace, before);
    }
}
