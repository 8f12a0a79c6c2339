//! The engine's side of the plan map: finding constants, laying out axes, and planning at each point.

use planlab_protocol::*;

use crate::page::Page;

const LOOKUP: &str = "SELECT id, day, status FROM shop_orders WHERE id < 50";

struct Map {
    page: Page,
    trace: Trace,
    constants: Vec<Constant>,
}

impl Map {
    fn of(sql: &str) -> Map {
        let mut page = Page::opened();
        let trace = page.submit(sql);
        let Ok(Answer::Constants(constants)) = page.ask(&trace, Question::Constants) else {
            panic!("no constants")
        };
        Map { page, trace, constants }
    }

    fn listed(&self) -> Vec<String> {
        let said = |Constant { subject, words, suggested, .. }: &Constant| {
            format!("{subject} {words}: {} to {}", suggested.from, suggested.to)
        };
        self.constants.iter().map(said).collect()
    }

    fn axis(&mut self, range: AxisRange) -> Result<MapAxis, Failure> {
        let Answer::Axes(mut axes) = self.page.ask(&self.trace, Question::Axes(vec![range]))? else {
            panic!("no axes")
        };
        Ok(axes.remove(0))
    }

    fn suggested_axis(&mut self, constant: usize) -> MapAxis {
        self.axis(self.constants[constant].suggested.clone()).unwrap()
    }

    fn plan(&mut self, stops: &[&AxisStop], rivals: &[u64]) -> MapPoints {
        let mut all = MapPoints::default();
        while all.points.len() < stops.len() {
            let points = stops[all.points.len()..].iter().map(|stop| vec![stop.edit.clone()]).collect();
            let request = Request::PlanPoints { trace: self.trace.id, points, rivals: rivals.to_vec() };
            let Ok(Reply::Points(batch)) = self.page.call(request) else { panic!("no points") };
            all.points.extend(batch.points);
            all.shapes.extend(batch.shapes);
        }
        all
    }
}

#[test]
fn constants_are_listed_as_written_with_the_range_of_their_column() {
    let map = Map::of(
        "WITH o AS (SELECT id, day AS placed, status FROM shop_orders)
         SELECT 1 + 1, count(*) FROM o
         WHERE 500 > id AND placed BETWEEN '2024-03-01' AND DATE '2024-12-31' - 30
           AND status = 'open' AND status LIKE 'o%' AND 1 < 2
         HAVING count(*) > 5",
    );
    let expected = [
        "o.id < 500: 0 to 24000",
        "o.placed >= '2024-03-01': 2024-01-01 to 2024-12-31",
        "o.placed <= DATE '2024-12-31' - 30: 2024-01-01 to 2024-12-31",
        "o.status = 'open': delivered to shipped",
        "count(*) > 5: 0 to 20",
    ];
    assert_eq!(map.listed(), expected);
}

#[test]
fn the_constants_of_a_view_are_not_the_querys() {
    let map = Map::of("CREATE VIEW v AS SELECT * FROM emp WHERE sal > 50; SELECT * FROM v WHERE id <= 3");
    assert_eq!(map.constants.iter().map(|constant| constant.words.as_str()).collect::<Vec<_>>(), ["3"]);
}

#[test]
fn an_index_scan_gives_way_to_a_table_scan_where_their_costs_cross() {
    let mut map = Map::of(LOOKUP);
    let axis = map.suggested_axis(0);
    let stops: Vec<_> = axis.stops[1..].iter().step_by(4).collect();
    let ends = map.plan(&[stops[0], stops[stops.len() - 1]], &[]).shapes;
    assert!(ends[0].operators[0].starts_with("IndexScan") && ends[1].operators[0].starts_with("TableScan"));
    let points = map.plan(&stops, &[ends[0].key, ends[1].key]).points;
    assert_eq!(points.windows(2).filter(|pair| pair[0].shape != pair[1].shape).count(), 1);
    for point in points {
        let (index, scan) = (point.rivals[0].unwrap(), point.rivals[1].unwrap());
        assert_eq!((point.shape == ends[0].key, point.cost), (index < scan, index.min(scan)));
    }
}

#[test]
fn a_point_has_the_plan_that_the_edited_query_gets() {
    let mut map = Map::of(&format!("SELECT 'ö😀'; {LOOKUP}"));
    let stop = map.suggested_axis(0).stops.remove(64);
    let Ok(Answer::PlanAt(at_point, _)) = map.page.ask(&map.trace, Question::PlanAt(vec![stop.edit])) else {
        panic!("no plan")
    };
    let trace = map.page.submit(&LOOKUP.replace("50", &stop.label));
    let Ok(Answer::Physical(physical)) = map.page.ask(&trace, Question::Physical) else { panic!("no plan") };
    assert_eq!(at_point.nodes, physical.priced.nodes);
}

#[test]
fn any_value_makes_a_query_that_binds_and_no_other_statement_runs_again() {
    let mut map = Map::of(
        "CREATE TABLE t (n INT, s TEXT, at TIMESTAMP, x DOUBLE);
         INSERT INTO t VALUES (-3, 'it''s', '2024-01-01 10:00', -0.5), (2, '--', '2024-01-02', 0.25);
         SELECT * FROM t WHERE n<(1)AND s='--'AND at>'2024-01-01' AND x BETWEEN-1 AND(0)",
    );
    assert_eq!(map.constants.len(), 5);
    for constant in 0..5 {
        let stops = map.suggested_axis(constant).stops;
        map.plan(&[&stops[0], &stops[stops.len() / 2], &stops[stops.len() - 1]], &[]);
    }
    assert_eq!(map.page.table("t").rows, 2);
}

#[test]
fn a_range_that_is_none_is_refused_in_words() {
    let mut map = Map::of("SELECT * FROM shop_orders WHERE day < '2024-02-01' AND status = 'open'");
    let mut refusal = |constant, from: &str| {
        let range = AxisRange { constant, from: from.into(), to: "a".into(), is_logarithmic: false };
        map.axis(range).unwrap_err().message
    };
    assert_eq!(refusal(0, "soon"), "'soon' is not a date such as 2024-01-31");
    assert_eq!(refusal(1, "z"), "no known value lies from 'z' to 'a'");
    assert_eq!(refusal(2, ""), "the query has no such constant");
}

#[test]
fn a_batch_pauses_between_points_and_can_be_canceled() {
    let Map { mut page, trace, .. } = Map::of(LOOKUP);
    let request = Request::PlanPoints { trace: trace.id, points: vec![Vec::new(); 1000], rivals: Vec::new() };
    page.service.receive(Call { id: 1, request });
    assert!(page.service.work());
    page.service.receive(Call { id: 2, request: Request::Cancel { call: 1 } });
    assert_eq!(page.listen().unwrap().unwrap_err().kind, FailureKind::Canceled);
}
