//! Partitions and order are real: scans skip row groups by them, and the cost knows.

use planlab_protocol::ScanFigures;

use crate::page::Page;

/// The row groups that the scan of the reflection needed, and how many there are.
fn row_groups(layout: &str, condition: &str) -> (u64, u64) {
    let mut page = Page::opened();
    page.change(&format!(
        "ALTER TABLE shop_orders CREATE RAW REFLECTION r USING DISPLAY (customer_id, day, status) {layout}"
    ))
    .unwrap();
    let trace = page.submit(&format!("SELECT customer_id, day, status FROM shop_orders WHERE {condition}"));
    assert!(trace.steps.last().unwrap().reason.contains("it reads r."), "{layout}");
    let run = page.run(&trace, trace.steps.len() - 1);
    assert!(
        matches!(run.check, Some(planlab_protocol::Check::Compared(own)) if own.verdict == planlab_protocol::Verdict::Same)
    );
    assert!(run.result.rows > 0);
    let ScanFigures { row_groups, .. } = run.nodes.iter().find_map(|node| node.scan).unwrap();
    (row_groups.read + row_groups.cached, row_groups.total())
}

#[test]
fn a_scan_reads_only_the_partitions_that_it_needs() {
    let (read, all) = row_groups("PARTITION BY (status)", "status = 'returned'");
    assert!(read == 1 && all > 2, "{read} of {all}");
    let (read, all) = row_groups("PARTITION BY (month(day))", "day BETWEEN '2024-03-05' AND '2024-04-02'");
    assert!(read == 2 && all >= 12, "{read} of {all}");
    assert_eq!(row_groups("PARTITION BY (bucket(8, customer_id))", "customer_id = 77"), (1, 8));
    assert_eq!(row_groups("PARTITION BY (truncate(1000, customer_id))", "customer_id = 77").0, 1);
}

#[test]
fn sorted_rows_are_skipped_by_their_bounds() {
    let (read, all) = row_groups("LOCALSORT BY (customer_id)", "customer_id = 77");
    assert!(read <= 2 && all > 20, "{read} of {all}");
    assert_eq!(row_groups("", "customer_id = 77"), (1, 1));
}

#[test]
fn of_two_copies_the_one_that_is_laid_out_for_the_query_wins() {
    let mut page = Page::opened();
    for (name, column) in [("by_day", "day"), ("by_customer", "customer_id")] {
        page.change(&format!("ALTER TABLE shop_orders CREATE RAW REFLECTION {name} USING DISPLAY (customer_id, day) LOCALSORT BY ({column})")).unwrap();
    }
    for (condition, name) in [("customer_id < 50", "by_customer"), ("day = '2024-03-01'", "by_day")] {
        let trace = page.submit(&format!("SELECT customer_id, day FROM shop_orders WHERE {condition}"));
        assert!(
            trace.steps.last().unwrap().reason.contains(&format!("2 matched, and it reads {name}.")),
            "{condition}"
        );
    }
}

#[test]
fn too_many_partitions_are_refused() {
    let failure = Page::opened()
        .change("ALTER TABLE shop_orders CREATE RAW REFLECTION r USING DISPLAY (id) PARTITION BY (id)")
        .unwrap_err();
    assert!(failure.message.contains("more than 10000 partitions"), "{}", failure.message);
}
