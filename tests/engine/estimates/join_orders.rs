//! The search estimates each set of inputs once, so every order of them must give that figure.

use std::collections::HashSet;

use planlab_optimizer::Profile;

use super::{shop, working};

const TABLES: [&str; 6] = ["sales s", "refunds r", "addr a", "days d", "countries c", "sales t"];
const CONDITIONS: [&str; 15] = [
    "s.ticket = r.ticket",
    "s.line = r.line",
    "s.addr = r.addr",
    "r.addr = a.id",
    "s.addr = a.id",
    "t.addr = a.id",
    "t.ticket = r.ticket",
    "s.day = d.id",
    "t.day = d.id",
    "a.country = c.id",
    "a.floor = c.id",
    "s.amount < t.amount",
    "d.year = 21",
    "c.continent = 1",
    "(a.city = 7 OR d.weekday = 2)",
];

#[test]
fn the_order_of_tables_and_conditions_does_not_change_an_estimate() {
    let (mut lab, mut random) = (shop(), fastrand::Rng::with_seed(5));
    lab.rows("SET planner.join_order = as_written").unwrap();
    for round in 0..40 {
        let profile = [Profile::Default, Profile::Textbook][round % 2];
        let grouping = ["", "GROUP BY a.city, d.weekday, s.addr"][round / 2 % 2];
        let select = if grouping.is_empty() { "1" } else { "count(*)" };
        let mut conditions: Vec<&str> = CONDITIONS.into_iter().filter(|_| random.u8(0..3) > 0).collect();
        let (mut tables, mut results, mut routes) = (TABLES, Vec::new(), HashSet::new());
        for _ in 0..5 {
            random.shuffle(&mut tables);
            random.shuffle(&mut conditions);
            let query = format!(
                "SELECT {select} FROM {} WHERE {} {grouping}",
                tables.join(", "),
                conditions.join(" AND ")
            );
            let nodes = working(&mut lab, profile, &query);
            let rows: Vec<f64> = nodes.iter().map(|lines| lines.last().unwrap().value).collect();
            routes.insert(format!("{rows:?}"));
            results.push((rows[0], query));
        }
        assert!(routes.len() > 1, "the plans must differ");
        let first = results[0].0;
        assert!(
            results.iter().all(|(rows, _)| (rows - first).abs() <= 1e-9 * first),
            "{profile:?}: {results:#?}"
        );
    }
}
