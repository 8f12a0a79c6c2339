//! The default profile, on data that breaks the textbook's assumptions one by one.

use planlab_optimizer::Profile;
use planlab_tests::lab::Lab;

use super::{count, estimate, shop, working};

/// Each query with the q-error that it may have.
const CASES: &[(&str, f64)] = &[
    ("SELECT * FROM addr WHERE city = 7 AND country = 0", 2.0),
    ("SELECT * FROM addr WHERE debt = 0", 1.1),
    ("SELECT * FROM addr WHERE debt > 5000", 1.3),
    ("SELECT * FROM addr WHERE id >= 1000 AND id < 1500", 1.3),
    ("SELECT * FROM addr WHERE id < 500 OR id > 9000", 1.3),
    ("SELECT * FROM addr WHERE floor IS NULL OR floor IN (1, 2)", 1.1),
    ("SELECT * FROM addr WHERE floor <> 3", 1.1),
    ("SELECT * FROM addr WHERE street LIKE '%7'", 1.3),
    ("SELECT * FROM addr WHERE (id + city) % 4 = 0", 1.2),
    ("SELECT * FROM addr WHERE id > 20000", 1.0),
    ("SELECT * FROM sales s JOIN days d ON s.day = d.id WHERE d.year = 21", 1.3),
    ("SELECT * FROM sales s JOIN days d ON s.day = d.id WHERE d.year = 3", 1.0),
    ("SELECT * FROM sales s JOIN days d ON s.day = d.id WHERE d.weekday = 3", 1.3),
    (
        "SELECT * FROM sales s JOIN refunds r ON s.ticket = r.ticket AND s.line = r.line AND s.addr = r.addr",
        1.3,
    ),
    ("SELECT a.id FROM addr a JOIN addr b ON a.id = b.id AND a.debt = b.debt", 1.1),
    ("SELECT a.id FROM addr a JOIN countries c ON a.floor = c.id", 1.1),
    ("SELECT s.id FROM sales s JOIN addr a ON s.amount = a.floor", 1.3),
    ("SELECT * FROM addr a WHERE EXISTS (SELECT 1 FROM sales s WHERE s.addr = a.id)", 1.2),
    ("SELECT * FROM addr a WHERE NOT EXISTS (SELECT 1 FROM sales s WHERE s.addr = a.id)", 1.2),
    ("SELECT a.id FROM addr a LEFT JOIN sales s ON s.addr = a.id", 1.2),
    ("SELECT a.id FROM addr a FULL JOIN sales s ON s.addr = a.id + 2500", 1.2),
    ("SELECT city, country, count(*) FROM addr GROUP BY city, country", 1.1),
    ("SELECT id % 12 FROM addr GROUP BY 1", 1.1),
    ("SELECT c.id FROM addr a JOIN countries c ON a.country = c.id WHERE c.continent = 1 GROUP BY c.id", 1.1),
    ("SELECT s.addr, a.city FROM sales s JOIN addr a ON s.addr = a.id GROUP BY s.addr, a.city", 1.3),
    ("SELECT country, city FROM addr GROUP BY ROLLUP (country, city)", 1.1),
    ("SELECT ticket FROM sales GROUP BY ticket HAVING sum(amount) > 200", 1.5),
    (
        "SELECT * FROM (SELECT row_number() OVER (PARTITION BY city ORDER BY id) AS n FROM addr) t WHERE n <= 3",
        1.1,
    ),
    (
        "WITH w AS (SELECT addr, sum(amount) AS total FROM sales WHERE amount < 5 GROUP BY addr)
      SELECT a.addr FROM w a JOIN w b ON a.addr = b.addr",
        1.5,
    ),
    ("SELECT city FROM addr UNION SELECT country FROM addr", 1.2),
    ("SELECT id FROM addr INTERSECT SELECT addr FROM sales", 1.2),
    ("SELECT id FROM addr EXCEPT SELECT addr FROM sales", 1.2),
];

#[test]
fn estimates_come_close_to_the_true_rows() {
    let mut lab = shop();
    let misses = CASES.iter().filter_map(|(query, allowed)| {
        let (estimated, actual) =
            (estimate(&mut lab, Profile::Default, query), count(&mut lab, query).max(1.0));
        let error = (estimated / actual).max(actual / estimated);
        (error > *allowed).then(|| format!("{estimated:.1} for {actual}: {query}"))
    });
    assert_eq!(misses.collect::<Vec<_>>(), Vec::<String>::new());
}

#[test]
fn odd_values_and_conditions_get_finite_estimates_under_each_profile() {
    let mut lab = Lab::empty();
    lab.rows(
        "CREATE TABLE odd (d DOUBLE, n BIGINT, t TEXT, never INT); CREATE TABLE nothing (n BIGINT);
         INSERT INTO odd VALUES ('NaN', 9223372036854775807, '', NULL), ('-Infinity', -9223372036854775807, 'é', NULL),
            (1e308, 0, NULL, NULL), (-1e308, 0, 'a', NULL);
         CREATE TABLE huge (n BIGINT) STATISTICS (rows = 1e15, n.distinct = 1)",
    )
    .unwrap();
    let many = (0..25).map(|copy| format!("huge h{copy}")).collect::<Vec<_>>().join(", ");
    let queries = [
        "SELECT * FROM odd WHERE d > 0 AND d < 'Infinity' AND n BETWEEN 5 AND -5",
        "SELECT * FROM odd WHERE n <> 0 AND 10 / n > 1 AND length(repeat(t, 1000000)) > random()",
        "SELECT * FROM odd a JOIN odd b ON a.never = b.never AND a.d = b.d JOIN nothing c ON c.n = a.n",
        "SELECT * FROM odd a FULL JOIN nothing b ON a.n = b.n WHERE a.n NOT IN (SELECT never FROM odd)",
        "SELECT t, sum(d) FROM odd GROUP BY CUBE (t, never) HAVING sum(d) > avg(n) OR count(never) = 0",
        "SELECT n FROM nothing EXCEPT SELECT n FROM odd INTERSECT SELECT n FROM nothing LIMIT 0",
        "WITH RECURSIVE c(n) AS (SELECT 1 UNION SELECT n + 1 FROM c WHERE n < 5) SELECT * FROM c, generate_series(5, 1) g",
        &format!("SELECT DISTINCT h0.n, h1.n FROM {many}"),
    ];
    for (query, profile) in queries.iter().flat_map(|query| Profile::ALL.map(|profile| (query, profile))) {
        assert!(!working(&mut lab, profile, query).is_empty());
    }
}
