//! What the Code tab asks for.

use super::*;

const SALES: &str = "SELECT line, sum(quantity * product_id) FROM shop_items WHERE quantity > 1 GROUP BY 1";

fn record(page: &mut Page, trace: &Trace, mode: ExecMode) -> CodeRun {
    match page.find(trace, Experiment::Code(mode)) {
        Ok(Finding::Code(run)) => run,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_recorded_run_names_only_operators_of_the_plan_on_the_page() {
    let mut page = Page::opened();
    let trace = page.submit(SALES);
    let plan = page.step(&trace, trace.last_rewrite + 1).plan;
    let run = record(&mut page, &trace, ExecMode::Compiled);
    let routines: Vec<_> = run.pipelines.iter().flat_map(|pipeline| &pipeline.routines).collect();
    let lines = routines.iter().flat_map(|routine| routine.listing.iter().chain(&routine.wasm_text));
    assert!(!routines.is_empty() && lines.filter_map(|line| line.node).all(|node| plan.find(node).is_some()));
}

#[test]
fn the_first_run_of_a_race_compiles_although_the_code_was_cached() {
    let mut page = Page::opened();
    let trace = page.submit(SALES);
    let before = record(&mut page, &trace, ExecMode::Compiled).cache;
    let Ok(Finding::Race(race)) = page.find(&trace, Experiment::Race) else { panic!("no race") };
    assert_eq!((&race.verdict, race.rows), (&Verdict::Same, 5));
    assert!(race.compiled_ms.len() >= 2 && race.compiled_ms.len() == race.interpreted_ms.len());
    let after = record(&mut page, &trace, ExecMode::Interpreted).cache;
    assert_eq!(after.misses - before.misses, u64::from(race.routines));
}
