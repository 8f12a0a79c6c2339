//! Recommendations from a history, and what the page is told of a query's reflections.

use planlab_protocol::*;

use crate::page::Page;

fn recommended(page: &mut Page, history: &[&str]) -> Vec<Recommendation> {
    match page.call(Request::Recommend { history: history.iter().map(ToString::to_string).collect() }) {
        Ok(Reply::Recommended(all)) => all,
        other => panic!("{other:?}"),
    }
}

fn sales(country: &str, from: &str) -> String {
    format!(
        "SELECT status, sum(quantity * price), avg(quantity) FROM shop_items JOIN shop_orders o ON o.id = order_id
         JOIN shop_customers c ON c.id = customer_id WHERE country = '{country}' AND day >= '{from}' GROUP BY status"
    )
}

#[test]
fn what_is_recommended_serves_the_history_and_other_constants() {
    let mut page = Page::opened();
    let history = [
        &sales("France", "2024-03-01"),
        "SELECT line, count(*) FROM shop_items GROUP BY line",
        "SET exec.row_limit = 1000000; SELECT quantity, max(price) FROM shop_items GROUP BY quantity",
        "SELECT order_id, quantity FROM shop_items WHERE product_id = 499",
        "SELECT * FROM emp",
        "SELECT broken FROM",
        "DROP TABLE shop_items",
    ];
    let workspace = page.workspace.clone();
    let all = recommended(&mut page, &history);
    assert_eq!(page.workspace, workspace);
    let served = |name: &str| {
        all.iter().find(|own| own.name == format!("shop_items_by_{name}")).map(|own| own.gains.len())
    };
    assert_eq!(
        (all.len(), ["status", "line", "product_id"].map(served)),
        (3, [Some(1), Some(2), Some(1)]),
        "{all:#?}"
    );
    for recommendation in &all {
        page.change(&recommendation.sql).unwrap();
        let Ok(Reply::Reflections(infos)) = page.call(Request::ListReflections) else { panic!() };
        let made = infos.last().unwrap();
        let is_near = |estimate: f64, real: u64| (0.25..4.0).contains(&(estimate / real as f64));
        assert!(
            is_near(recommendation.rows, made.rows) && is_near(recommendation.bytes, made.bytes),
            "{recommendation:?}\n{made:?}"
        );
        assert!(recommendation.gains.iter().all(|(_, gain)| *gain >= 2.0));
    }
    for query in history[..4].iter().copied().chain([&*sales("Spain", "2024-07-01")]) {
        let trace = page.submit(query);
        let Ok(Answer::Reflections(verdicts)) = page.ask(&trace, Question::Reflections) else { panic!() };
        assert!(verdicts.iter().any(|verdict| verdict.stage == MatchStage::Chosen), "{query}");
    }
    assert_eq!(recommended(&mut page, &history), []);
}

#[test]
fn the_page_gets_both_subtrees_and_a_run_with_and_without() {
    let mut page = Page::opened();
    page.change(
        "ALTER TABLE shop_orders CREATE AGGREGATE REFLECTION r USING DIMENSIONS (status, day);
        ALTER TABLE shop_orders CREATE RAW REFLECTION narrow USING DISPLAY (day)",
    )
    .unwrap();
    let trace = page.submit("SELECT status, count(*) FROM shop_orders GROUP BY status");
    let mut plans = |position| match page.ask(&trace, Question::Reflection(position)) {
        Ok(Answer::Reflection(plans)) => plans,
        other => panic!("{other:?}"),
    };
    let (matched, missed) = (plans(0), plans(1));
    let reads = |plan: &PlanNode| plan.walk().find_map(|(node, _)| node.table.clone()).unwrap();
    let shown = [&matched.part, &matched.own, &matched.substitute].map(|plan| reads(plan.as_ref().unwrap()));
    assert_eq!(shown, ["shop_orders", "shop_orders", "r"]);
    assert!(matched.rivals[0].cost > 5.0 * matched.rivals[1].cost);
    assert!(
        missed.part.is_some()
            && missed.own.is_some()
            && missed.substitute.is_none()
            && missed.rivals.is_empty()
    );

    let Ok(Reply::Found(found)) =
        page.call(Request::Try { trace: trace.id, experiment: Experiment::Rivals(0) })
    else {
        panic!()
    };
    let Finding::Rivals(AlternativeRun { runs: [without, with], verdict, .. }) = *found else { panic!() };
    assert!(verdict == Verdict::Same && without.rows_handled > 5 * with.rows_handled);
    assert!(page.ask(&trace, Question::Reflection(2)).is_err());
}
