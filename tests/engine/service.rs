//! The engine behind messages, as the page uses it.

use planlab_protocol::*;

use crate::page::{Page, one};

#[test]
fn step_zero_really_makes_the_product() {
    let mut page = Page::opened();
    let trace = page.submit("SELECT e.name FROM emp e, dept d WHERE e.dept_id = d.id AND d.name = 'Eng'");
    let Ok(Reply::Step(step)) = page.call(Request::Step { trace: trace.id, step: 0 }) else { panic!() };
    let product = &step.plan.children[0].children[0].children[0];
    assert_eq!(product.kind, NodeKind::Product);

    let first = page.run(&trace, 0);
    assert_eq!(first.nodes.iter().find(|count| count.node == product.id).unwrap().rows, 12);
    let last = page.run(&trace, trace.steps.len() - 1);
    assert!(last.rows_handled < first.rows_handled);
    assert!(matches!(
        last.check,
        Some(Check::Compared(Compared { baseline: 0, verdict: Verdict::Same, .. }))
    ));
}

#[test]
fn a_later_step_stands_in_when_step_zero_is_too_large() {
    let mut page = Page::opened();
    let trace =
        page.submit("SELECT count(*) FROM shop_items i, shop_orders o WHERE i.order_id = o.id AND o.id < 9");
    let Some(Check::Compared(compared)) = page.run(&trace, trace.steps.len() - 1).check else { panic!() };
    assert!(compared.baseline > 0 && compared.verdict == Verdict::Same);
    assert!(compared.why_not_first.unwrap().contains("exec.step_row_limit"));
}

#[test]
fn a_switch_changes_the_trace() {
    let mut page = Page::opened();
    let fires = |trace: &Trace| trace.steps.iter().any(|step| step.rule.as_deref() == Some("fold_constants"));
    assert!(fires(&page.submit("SELECT 1 + 1")));
    page.call(Request::SwitchRule { rule: "fold_constants".into(), enabled: false }).unwrap();
    let Ok(Reply::Traced(again)) = page.call(Request::Retrace) else { panic!() };
    assert!(!fires(&again));
    assert_eq!(page.workspace.flipped_rules, ["fold_constants"]);
}

#[test]
fn a_long_run_reports_progress_and_can_be_canceled() {
    let mut page = Page::opened();
    let trace =
        page.submit("SELECT count(*) FROM shop_items a, shop_orders b WHERE a.order_id + a.line + b.id < 0");
    let request = Request::RunStep { trace: trace.id, step: trace.steps.len() as u32 - 1, check: false };
    page.service.receive(Call { id: 7, request });
    assert!((0..20).all(|_| page.service.work()));
    assert!(matches!(
        page.service.take_events()[..],
        [Event::Accepted { .. }, Event::Progress { call: 7, .. }, ..]
    ));

    assert_eq!(page.call(Request::Cancel { call: 7 }).unwrap_err().kind, FailureKind::Canceled);
    assert_eq!(page.answer("SELECT count(*) FROM emp"), one("4"));
}

#[test]
fn a_run_ends_at_the_time_limit() {
    let mut page = Page::opened();
    let trace = page.submit("SET exec.time_limit = '50ms'; SELECT count(*) FROM shop_items a, shop_orders b WHERE a.order_id + a.line + b.id < 0");
    let failure = page
        .call(Request::RunStep { trace: trace.id, step: trace.steps.len() as u32 - 1, check: false })
        .unwrap_err();
    assert!(failure.kind == FailureKind::Limit && failure.message.contains("50ms"), "{}", failure.message);
}

#[test]
fn an_error_points_at_its_words_in_editor_units() {
    let failure =
        Page::opened().call(Request::Submit { sql: "SELECT '😀', nmae FROM emp".into() }).unwrap_err();
    assert_eq!(failure.range, Some(TextRange { from: 13, to: 17 }));
    assert_eq!(failure.suggestion.as_deref(), Some("name"));
}

#[test]
fn files_get_names_and_lose_nothing() {
    let mut page = Page::opened();
    let added = |table: &str| Ok(Reply::TablesAdded(vec![table.into()]));
    assert_eq!(page.drop_file(1, "emp.csv", "n\n1\n"), added("emp"));
    assert_eq!(page.answer("SELECT count(*) FROM sample_emp"), one("4"));
    assert_eq!(page.drop_file(2, "EMP.tsv", "n\n2\n"), added("EMP_2"));
    assert_eq!(page.drop_file(3, "emp.csv", "n\n3\n"), added("emp"));
    assert!(page.drop_file(4, "emp.csv", "a,b\n1,2,3\n").unwrap_err().message.contains("emp.csv"));
    assert_eq!(page.answer("SELECT n FROM emp"), one("3"));

    let rename = |new_name: &str| Request::RenameTable { table: "emp_2".into(), new_name: new_name.into() };
    assert!(
        page.call(rename("dept")).is_err()
            && page.call(rename("two words")).is_err()
            && page.call(rename("")).is_err()
    );
    page.call(rename("other")).unwrap();
    assert_eq!(page.call(Request::Preview { table: "other".into(), rows: 5 }), Ok(Reply::Rows(one("2"))));
}

#[test]
fn a_large_result_comes_in_pages() {
    let mut page = Page::opened();
    let trace = page.submit("SELECT id FROM shop_orders ORDER BY id");
    let result = page.run(&trace, trace.steps.len() - 1).result;
    assert!((result.first_rows.len() as u64) < result.rows);
    let last = page.call(Request::Rows { result: result.id, offset: result.rows - 1, count: 50 });
    assert_eq!(last, Ok(Reply::Rows(one(&result.rows.to_string()))));
}
