//! The Search tab's questions, as the page asks them.

use planlab_protocol::SearchMove::{By, List, Pick, Seek, Select, To, TurnGroups, TurnMembers};
use planlab_protocol::*;

use crate::page::Page;

const SHOP: &str =
    "SELECT c.city, max(p.category) FROM shop_customers c, shop_orders o, shop_items i, shop_products p
    WHERE o.customer_id = c.id AND i.order_id = o.id AND i.product_id = p.id AND c.id < 20 GROUP BY c.city";
const SMALL: &str =
    "SELECT e.name, d.name FROM emp e, dept d, bonus b WHERE e.dept_id = d.id AND b.emp_id = e.id";

struct Tab {
    page: Page,
    trace: u32,
    overview: SearchOverview,
}

impl Tab {
    fn open(sql: &str) -> Tab {
        let mut page = Page::opened();
        let Ok(Reply::Traced(trace)) = page.call(Request::Submit { sql: sql.to_owned() }) else {
            panic!("{sql}")
        };
        let Ok(Answer::SearchOverview(overview)) = ask(&mut page, trace.id, Question::SearchOverview) else {
            panic!("no overview")
        };
        Tab { page, trace: trace.id, overview }
    }

    fn moved(&mut self, place: Option<&SearchPlace>, moves: &[SearchMove]) -> SearchWindow {
        let question = Question::SearchWindow { place: place.cloned(), moves: moves.to_vec() };
        let Ok(Answer::SearchWindow(window)) = ask(&mut self.page, self.trace, question) else {
            panic!("no window")
        };
        window
    }

    fn window(&mut self, moves: &[SearchMove]) -> SearchWindow {
        self.moved(None, moves)
    }

    fn pick(&mut self, names: &[&str]) -> SearchWindow {
        let tables = &self.overview.blocks[0].tables;
        let pick = |name: &&str| Pick(tables.iter().position(|table| table.name == *name).unwrap() as u32);
        let moves: Vec<_> = names.iter().map(pick).collect();
        self.window(&moves)
    }

    fn compare(&mut self, member: u32, is_whole: bool) -> Result<PlanComparison, Failure> {
        let answer = ask(&mut self.page, self.trace, Question::Alternative { member, is_whole })?;
        let Answer::Alternative(comparison) = answer else { panic!("no comparison") };
        Ok(comparison)
    }

    fn run(&mut self, member: u32) -> Result<AlternativeRun, Failure> {
        let reply = self.page.call(Request::RunAlternative { trace: self.trace, member })?;
        let Reply::AlternativeRan(ran) = reply else { panic!("no run") };
        Ok(*ran)
    }
}

/// Through JSON, which has no infinite number.
fn ask(page: &mut Page, trace: u32, question: Question) -> Result<Answer, Failure> {
    let Reply::Answer(answer) = page.call(Request::Ask { trace, question })? else { panic!("no answer") };
    Ok(serde_json::from_str(&serde_json::to_string(&answer).unwrap()).unwrap())
}

fn selected(window: &SearchWindow) -> &GroupRow {
    window.groups.iter().find(|group| Some(group.id) == window.place.selected).expect("it is in view")
}

fn is_close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-3 * a.abs().max(1.0)
}

#[test]
fn it_opens_on_the_full_set_of_the_finished_search() {
    let mut tab = Tab::open(SHOP);
    let window = tab.window(&[]);
    assert_eq!(window.place.event, tab.overview.events);
    // A chain of four has ten connected subsets.
    assert_eq!(
        window.groups.iter().map(|group| group.size).collect::<Vec<_>>(),
        [1, 1, 1, 1, 2, 2, 2, 3, 3, 4]
    );
    let full = selected(&window);
    assert_eq!((full.size, full.members[0].standing), (4, Standing::Winner));
    assert_eq!(window.lit[..2], full.members[0].halves);
    assert_eq!(window.lit.concat().len(), 4);
}

#[test]
fn each_event_shows_in_the_table_and_nothing_shows_before_its_event() {
    let mut tab = Tab::open(&format!("{SMALL} ORDER BY e.id"));
    let mut counts = [0; 4];
    for event in 1..=tab.overview.events {
        let window = tab.window(&[List(None), To(event)]);
        let kind = window.log.iter().find(|line| line.event == event).unwrap().kind;
        let counted = [EventKind::Group, EventKind::Member, EventKind::Cost, EventKind::Pruning];
        counts.iter_mut().zip(counted).for_each(|(count, counted)| *count += u32::from(kind == counted));
        assert_eq!(window.counts, counts);
        assert_eq!(window.groups.len() as u32, counts[0]);
        assert_eq!(window.groups.iter().map(|group| group.member_page.total).sum::<u32>(), counts[1]);

        let group = window.groups.iter().find(|group| group.is_changed).unwrap();
        let member = group.members.iter().find(|member| member.is_changed);
        assert_eq!(member.map(|member| member.id), window.subject);
        match kind {
            EventKind::Winner => assert_eq!(member.unwrap().standing, Standing::Winner),
            EventKind::Pruning => assert_eq!(member.unwrap().standing, Standing::Pruned),
            EventKind::Member => assert_eq!(member.unwrap().cost, None),
            EventKind::Cost => {
                let sum: f64 = window.working[0].value.parse().unwrap();
                assert!(is_close(sum, member.unwrap().cost.unwrap()), "{:?}", window.working);
            }
            _ => {}
        }
    }
    assert!(counts.iter().all(|count| *count > 0), "{counts:?}");
}

#[test]
fn jumps_visit_every_event_of_a_kind_and_say_when_none_is_left() {
    let mut tab = Tab::open(SHOP);
    let prunings = tab.window(&[]).counts[3];
    let mut window = tab.window(&[To(1)]);
    for seen in 1..=prunings {
        window = tab.moved(Some(&window.place), &[Seek(Some(EventKind::Pruning), true)]);
        assert!(window.sentence.contains("is pruned") && window.counts[3] == seen);
    }
    let stuck = tab.moved(Some(&window.place), &[Seek(Some(EventKind::Pruning), true)]);
    assert_eq!((stuck.place.event, stuck.note.is_some()), (window.place.event, true));

    let first_of_group = tab.window(&[To(1), Seek(None, true)]);
    assert!(selected(&first_of_group).is_changed);
}

#[test]
fn picked_tables_find_their_subset_or_the_reason_that_there_is_none() {
    let mut tab = Tab::open(SHOP);
    let found = tab.pick(&["o", "i"]);
    let mut names: Vec<&str> = selected(&found).name.split(' ').collect();
    names.sort_unstable();
    assert_eq!(names, ["i", "o"]);
    let apart = tab.pick(&["c", "p"]);
    assert_eq!((apart.place.selected, apart.lit[2].len()), (None, 2));
    assert!(apart.note.unwrap().starts_with("There is no group for"));
}

#[test]
fn an_outer_join_is_a_directed_edge_from_the_side_that_it_keeps() {
    let tab = Tab::open(
        "SELECT * FROM (emp e JOIN bonus b ON b.emp_id = e.id) RIGHT JOIN dept d ON e.dept_id = d.id",
    );
    let block = &tab.overview.blocks[0];
    let edge = block.edges.iter().find(|edge| edge.is_directed).unwrap();
    assert_eq!((edge.kind.as_str(), block.tables[edge.sides[0][0] as usize].name.as_str()), ("left", "d"));
    assert_eq!((edge.sides[1].len(), block.refusals.len()), (2, 1));
}

#[test]
fn every_member_opens_at_the_cost_that_the_search_found_and_gives_the_same_rows() {
    let mut tab = Tab::open(SMALL);
    let members = selected(&tab.window(&[])).members.clone();
    assert!(members.iter().any(|member| member.standing == Standing::Pruned));
    for member in members {
        let comparison = tab.compare(member.id, false).unwrap();
        let [winner, own] = [0, 1].map(|side| comparison.plans[side].cost);
        match (member.standing, member.cost) {
            (Standing::Lost, Some(cost)) => assert!(is_close(own, cost) && own >= winner, "{member:?}"),
            (Standing::Pruned, Some(least)) => assert!(own >= least || is_close(own, least), "{member:?}"),
            _ => {}
        }
        assert!(is_close(comparison.query_costs[1], tab.compare(member.id, true).unwrap().plans[1].cost));
        let ran = tab.run(member.id).unwrap();
        assert_eq!(ran.verdict, Verdict::Same);
        assert!(ran.result.rows > 0 && ran.runs.iter().all(|run| run.rows_handled > 0));
    }
}

#[test]
fn a_join_that_was_pruned_whole_stands_among_the_losers_and_costs_no_less_than_its_bound() {
    let joins: String = (1..7)
        .map(|n| format!(" JOIN shop_orders o{n} ON o{n}.customer_id = c.id AND o{n}.id < {n}00"))
        .collect();
    let mut tab = Tab::open(&format!("SELECT * FROM shop_customers c{joins}"));
    let mut window = tab.window(&[To(1)]);
    while !window.sentence.contains("before any method is tried") {
        assert_eq!(window.note, None, "no join was pruned whole");
        window = tab.moved(Some(&window.place), &[Seek(Some(EventKind::Pruning), true)]);
    }
    let mut members = window.groups.iter().flat_map(|group| &group.members);
    let join = members.find(|member| member.is_changed).unwrap();
    assert_eq!((join.operator.as_str(), join.standing), ("Join", Standing::Pruned));
    assert_eq!(tab.run(join.id).unwrap().verdict, Verdict::Same);
    let own = tab.compare(join.id, false).unwrap().plans[1].cost;
    assert!(join.order != ANY_ORDER || own >= join.cost.unwrap() * 0.999, "{join:?} costs {own}");
}

#[test]
fn an_alternative_runs_under_the_step_budget() {
    let mut tab = Tab::open(&format!("SET exec.step_row_limit = 100; {SHOP}"));
    let loser = selected(&tab.window(&[])).members[1].id;
    assert_eq!(tab.run(loser).unwrap_err().kind, FailureKind::Limit);
}

#[test]
fn a_strategy_costs_what_it_would_if_it_were_chosen() {
    let mut tab = Tab::open(SHOP);
    for strategy in ["dphyp", "selinger", "greedy", "as_written"] {
        let chosen = Tab::open(&format!("SET planner.join_order = {strategy}; {SHOP}")).overview.outcome;
        let tried = ask(&mut tab.page, tab.trace, Question::Strategy(strategy.to_owned())).unwrap();
        assert_eq!(tried, Answer::Strategy(chosen));
    }
}

#[test]
fn a_query_without_joins_opens_on_the_memo() {
    let mut tab = Tab::open("SELECT dept_id, count(*) FROM emp GROUP BY dept_id");
    let window = tab.window(&[]);
    assert!(tab.overview.blocks.is_empty() && window.place.block.is_none());
    let operators: Vec<_> =
        window.groups.iter().flat_map(|it| &it.members).map(|it| it.operator.as_str()).collect();
    assert!(operators.contains(&"HashAgg") && operators.contains(&"StreamAgg"), "{operators:?}");
}

#[test]
fn a_window_on_17_tables_is_small_wherever_it_is() {
    let joins: String =
        (1..17).map(|n| format!(" JOIN emp t{n} ON t{n}.dept_id = t{}.id + {n}", n / 3)).collect();
    let mut tab = Tab::open(&format!("SELECT count(*) FROM emp t0{joins}"));
    assert!(tab.overview.events > 5000 && tab.overview.blocks[0].tables.len() == 17);
    for moves in [&[][..], &[To(tab.overview.events / 2)], &[List(None), TurnGroups(3)]] {
        let window = tab.window(moves);
        assert!(window.group_page.count < window.group_page.total);
        assert!(serde_json::to_string(&window).unwrap().len() < 80_000);
    }
}

#[test]
fn places_and_moves_beyond_the_search_stop_at_its_ends() {
    let mut tab = Tab::open(SMALL);
    let far = u32::MAX;
    let place = SearchPlace {
        event: far,
        block: Some(far),
        page: far,
        selected: Some(far),
        member_page: far,
        picked: vec![far],
        follows_event: true,
    };
    let moves =
        [Select(Some(far)), List(Some(0)), Pick(far), TurnMembers(i32::MAX), By(i32::MAX), TurnGroups(9)];
    let window = tab.moved(Some(&place), &moves);
    assert_eq!((window.place.event, window.place.page), (tab.overview.events, 0));
    assert_eq!(tab.window(&[By(i32::MIN)]).place.event, 1);
    assert_eq!(tab.compare(far, false).unwrap_err().kind, FailureKind::Runtime);
}
