//! Exporting and charting whole results, through the service.

use planlab_protocol::*;
use planlab_session::ExportPart;

use crate::page::Page;

const MANY: &str = "FROM generate_series(1, 100000) t(n)";

fn result_of(page: &mut Page, sql: &str) -> u32 {
    let trace = page.submit(sql);
    let request = Request::RunStep { trace: trace.id, step: trace.steps.len() as u32 - 1, check: false };
    let Ok(Reply::Ran(run)) = page.call(request) else { panic!("{sql} fails") };
    run.result.id
}

fn parts(page: &mut Page) -> Vec<ExportPart> {
    std::iter::from_fn(|| page.service.take_export_part()).collect()
}

/// The bytes, part by part.
fn exported(page: &mut Page, result: u32, format: ExportFormat) -> Vec<Vec<u8>> {
    let reply = page.call(Request::Export { result, format });
    let mut parts = parts(page);
    assert_eq!(parts.pop(), Some(ExportPart::End { is_whole: true }));
    let bytes = |part| if let ExportPart::Bytes(bytes) = part { bytes } else { panic!("a second end") };
    let parts: Vec<Vec<u8>> = parts.into_iter().map(bytes).collect();
    assert_eq!(reply, Ok(Reply::Exported(parts.concat().len() as u64)));
    parts
}

fn chart(sql: &str, kind: ChartKind, series: Option<u32>) -> ChartData {
    let mut page = Page::opened();
    let result = result_of(&mut page, sql);
    match page.call(Request::Chart { result, spec: ChartSpec { kind, x: Some(0), ys: vec![1], series } }) {
        Ok(Reply::Charted(data)) => data,
        other => panic!("{other:?}"),
    }
}

fn points(data: &ChartData) -> Vec<String> {
    data.series[0].points.iter().map(|point| format!("{} {}", point.x_text, point.y_text)).collect()
}

#[test]
fn an_export_has_every_row_in_order_and_comes_in_parts() {
    let mut page = Page::opened();
    let result = result_of(&mut page, &format!("SELECT n, 'r' || n AS s {MANY} ORDER BY n DESC"));
    let parts = exported(&mut page, result, ExportFormat::Csv);
    let lines: String = (1..=100_000).rev().map(|n| format!("{n},r{n}\n")).collect::<Vec<_>>().concat();
    assert!(parts.len() > 3 && parts.concat() == format!("n,s\n{lines}").as_bytes());

    let file = exported(&mut page, result, ExportFormat::Parquet).concat();
    page.drop_file(1, "again.parquet", file).unwrap();
    assert_eq!(page.answer("SELECT count(*) FROM again WHERE s = 'r' || n"), crate::page::one("100000"));
}

#[test]
fn long_texts_make_short_parts() {
    let mut page = Page::opened();
    let result = result_of(&mut page, "SELECT repeat('x', 100000) FROM generate_series(1, 100)");
    assert!(exported(&mut page, result, ExportFormat::Json).iter().all(|part| part.len() < 2_000_000));
}

#[test]
fn the_rows_of_explain_export_too() {
    let mut page = Page::opened();
    let Ok(Reply::Executed(Some(result))) =
        page.call(Request::Submit { sql: "EXPLAIN SELECT * FROM emp".into() })
    else {
        panic!()
    };
    let text = String::from_utf8(exported(&mut page, result.id, ExportFormat::Markdown).concat()).unwrap();
    assert!(text.contains("Scan emp") && text.lines().count() as u64 == result.rows + 2, "{text}");
}

#[test]
fn a_canceled_export_ends_as_no_file() {
    let mut page = Page::opened();
    let result = result_of(&mut page, &format!("SELECT n, n, n, n, n, n, n, n, n, n {MANY}"));
    page.service.receive(Call { id: 7, request: Request::Export { result, format: ExportFormat::Csv } });
    assert!(page.service.work());
    assert_eq!(page.call(Request::Cancel { call: 7 }).unwrap_err().kind, FailureKind::Canceled);
    assert!(matches!(parts(&mut page)[..], [ExportPart::Bytes(_), .., ExportPart::End { is_whole: false }]));
}

#[test]
fn bars_add_up_exactly_and_count_what_is_left_out() {
    let data =
        chart("VALUES ('b', 0.1), ('a', -1.0), ('b', 0.2), (NULL, 1.0), ('a', NULL)", ChartKind::Bar, None);
    assert_eq!(points(&data), ["b 0.3", "a -1.0"]);
    assert_eq!(data.counts, ChartCounts { used: 3, missing: 2, ..Default::default() });

    let counts = chart(&format!("SELECT n, 1, n % 10 {MANY}"), ChartKind::Bar, Some(2)).counts;
    assert_eq!(
        counts,
        ChartCounts { used: 100, missing: 0, beyond_categories: 79_900, beyond_series: 20_000 }
    );
}

#[test]
fn a_line_runs_in_the_order_of_time_without_what_is_not_finite() {
    let sql = "SELECT d::DATE, y::DOUBLE FROM (VALUES ('2024-03-01', '1'), ('1969-01-01', '2'), \
               ('2024-01-01', 'NaN'), ('2024-01-02', 'Infinity')) t(d, y)";
    let data = chart(sql, ChartKind::Line, None);
    assert_eq!(points(&data), ["1969-01-01 2.0", "2024-03-01 1.0"]);
    assert_eq!((data.axis, data.counts.missing), (ChartAxis::Dates, 2));
}

#[test]
fn thinning_keeps_an_outlier() {
    let sql = format!("SELECT n, CASE n WHEN 54321 THEN 2000 ELSE n * 37 % 1000 END {MANY}");
    for kind in [ChartKind::Line, ChartKind::Scatter] {
        let data = chart(&sql, kind, None);
        let kept = points(&data);
        assert!(
            kept.len() < 10_000 && kept.contains(&"54321 2000".to_owned()) && data.counts.used == 100_000
        );
    }
}
