use planlab_protocol::QueryState::{self, *};
use planlab_protocol::{Call, Event, QueryProfile, Reply, Request};

use super::SPREAD;
use crate::page::{Page, one};

const ENDLESS: &str = "SELECT count(*) FROM shop_items a, shop_items b WHERE a.price + b.price < a.line";

/// The answer to a call that waits for no other.
fn at_once(page: &mut Page, request: Request) -> Reply {
    page.service.receive(Call { id: 900, request });
    let reply = page.service.take_events().into_iter().find_map(|event| match event {
        Event::Done { call: 900, reply } => Some(reply),
        _ => None,
    });
    reply.expect("it is answered before any work is done")
}

fn launch(page: &mut Page, sql: &str) -> String {
    let Reply::Launched(id) = at_once(page, Request::Launch { sql: sql.into() }) else { panic!() };
    id
}

fn profile(page: &mut Page, query: &str) -> QueryProfile {
    let Reply::Profile(profile) = at_once(page, Request::Profile { query: query.into() }) else { panic!() };
    *profile
}

fn states(page: &mut Page, query: &str) -> Vec<QueryState> {
    profile(page, query).summary.states.into_iter().map(|(state, _)| state).collect()
}

#[test]
fn an_id_comes_at_once_and_results_are_fetched_by_it() {
    let page = &mut Page::opened();
    let (first, second) = (launch(page, "SELECT 41"), launch(page, "SELECT 42"));
    assert!(second < first && first.replace('-', "").len() == 32, "{first} {second}");
    assert_eq!(states(page, &second), [Preparing]);
    for (query, cell) in [(second, "42"), (first, "41")] {
        let Ok(Reply::Executed(Some(result))) = page.call(Request::Results { query: query.clone() }) else {
            panic!()
        };
        assert_eq!(result.first_rows, one(cell));
        assert_eq!(states(page, &query), [Preparing, Planning, Enqueued, Starting, Running, Completed]);
    }
}

#[test]
fn only_the_moves_of_the_state_machine_are_legal() {
    for (from, to) in [(Preparing, Running), (Running, Planning), (Completed, Failed), (Running, Canceled)] {
        assert!(!from.may_become(to), "{from:?} to {to:?}");
    }
}

#[test]
fn a_canceled_query_lets_the_next_in_the_queue_run() {
    let page = &mut Page::opened();
    let (endless, waiting) = (launch(page, &format!("{SPREAD}{ENDLESS}")), launch(page, "SELECT 1"));
    while states(page, &endless).last() != Some(&Running) {
        assert!(page.service.work());
    }
    at_once(page, Request::CancelQuery { query: endless.clone() });
    while page.service.work() {}
    assert!(states(page, &endless).ends_with(&[Running, CancellationRequested, Canceled]));
    assert_eq!(states(page, &waiting).last(), Some(&Completed));
}

#[test]
fn the_profile_has_each_minor_fragment() {
    let page = &mut Page::opened();
    let query = launch(page, &format!("{SPREAD} SELECT status, count(*) FROM shop_orders GROUP BY status"));
    while page.service.work() {}
    let profile = profile(page, &query);
    let widths: Vec<u32> = profile.majors.iter().map(|major| major.width).collect();
    assert_eq!((widths, profile.minors.len(), profile.stages.len()), (vec![1, 2, 1], 4, 4));
    let shares = profile.minors.iter().filter(|minor| minor.major == 1).map(|minor| minor.rows_in);
    assert_eq!(shares.sum::<u64>(), 24_000);
}

#[test]
fn the_history_is_a_table_with_errors_and_stages() {
    let page = &mut Page::opened();
    page.answer("SELECT name FROM emp WHERE id = 1");
    page.call(Request::Submit { sql: "SELECT nothing".into() }).unwrap_err();
    let rows = page.answer(
        "SELECT state || ' ' || (error IS NOT NULL) || ' ' || (executable LIKE '%planlab plan%' IS TRUE)
         FROM sys.queries WHERE state IN ('COMPLETED', 'FAILED') ORDER BY query_id",
    );
    assert_eq!(rows, [one("FAILED true false"), one("COMPLETED false true")].concat());
}
