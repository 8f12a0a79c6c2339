//! Figures that the user sets: what the planner gets, what is refused, and that no answer changes.

use planlab_plan::{Source, Value};
use planlab_tests::lab::{Lab, sorted};

use super::{listed, planned};

/// `id` is unique, and `kind` is 1 in half of the rows, 2 in a quarter, and otherwise NULL.
fn lab() -> Lab {
    let mut lab = Lab::empty();
    let kind = "CASE WHEN n % 2 = 0 THEN 1 WHEN n % 4 = 1 THEN 2 END";
    let script = "CREATE TABLE t (id INT PRIMARY KEY, kind INT); INSERT INTO t SELECT n,";
    lab.rows(&format!("{script} {kind} FROM generate_series(1, 200) s(n)")).unwrap();
    lab
}

#[test]
fn a_table_of_statistics_alone_has_figures_and_no_rows() {
    let mut lab = Lab::empty();
    let script = "CREATE TABLE r (id INT PRIMARY KEY, day DATE STATISTICS (min = DATE '2024-01-01', nulls = 10), c TEXT)
        STATISTICS (rows = 1e3, c.distinct = 20, c.common = ('it''s' = 30%, 'b' = 400), id.histogram = (-1, 10, 5e3))";
    lab.rows(script).unwrap();
    assert_eq!(listed(&mut lab, "r", ""), ["rows|1000|set by the user"]);
    assert_eq!(listed(&mut lab, "r", "day"), ["min|2024-01-01|set by the user", "nulls|10|set by the user"]);
    assert_eq!(listed(&mut lab, "r", "c")[0], "common|'b' = 40%, 'it''s' = 30%|set by the user");
    assert_eq!(
        listed(&mut lab, "r", "id")[..3],
        [
            "distinct|1000|adjusted to an edit",
            "histogram|-1, 10, 5000|set by the user",
            "max|5000|adjusted to an edit"
        ]
    );
    assert_eq!(lab.rows("SELECT count(*) FROM r").unwrap(), ["0"]);
}

#[test]
fn figures_from_the_rows_give_way_to_an_edit_and_return_with_a_reset() {
    let (mut lab, query) = (lab(), "SELECT 1 FROM t WHERE id = kind");
    let real = format!("{:?}", planned(&mut lab, query));

    let grown = planned(&mut lab, &format!("ALTER TABLE t SET STATISTICS (rows = 2000); {query}"));
    let [id, kind] = [0, 1].map(|column| &grown.columns[column].stats);
    assert!(id.distinct == Some(2000) && id.histogram.is_empty() && id.sample.is_empty());
    assert_eq!((&id.min, &id.max), (&Some(Value::Integer(1)), &Some(Value::Integer(2000))));
    assert_eq!((kind.distinct, kind.nulls, kind.common[0].share), (Some(2), Some(500), 0.5));

    let mut kind_after = |edit: &str| {
        let edit = format!("ALTER TABLE t RESET STATISTICS, ALTER COLUMN kind SET STATISTICS ({edit})");
        planned(&mut lab, &format!("{edit}; {query}")).columns.remove(1).stats
    };
    let kind = kind_after("distinct = 50");
    assert!(kind.common.is_empty() && kind.sample.is_empty() && kind.possible_values() == Some(50));
    let kind = kind_after("nulls = 62.5%");
    assert_eq!((kind.nulls, kind.common[0].share, kind.sources.common), (Some(125), 0.25, Source::Adjusted));
    let kind = kind_after("min = 7");
    assert!(kind.common.is_empty() && kind.max.is_none());
    let kind = kind_after("common = (9 = 0.9)");
    assert_eq!((kind.nulls, kind.max, kind.common.len()), (Some(20), Some(Value::Integer(9)), 1));
    let kind = kind_after("histogram = (1 TO 10 = 10, 11 TO 20 = 20)");
    assert!(kind.common.is_empty() && (kind.histogram[1].share - 0.5).abs() < 1e-9);

    assert_eq!(
        format!(
            "{:?}",
            planned(&mut lab, &format!("ALTER TABLE t RESET STATISTICS (kind.histogram); {query}"))
        ),
        real
    );
}

#[test]
fn every_listed_figure_can_be_set_to_its_own_text() {
    let mut lab = Lab::with_samples();
    let select = "SELECT table_name, column_name, statistic, value FROM sys.statistics";
    let figures = lab.rows(&format!("{select} WHERE statistic IN ('common', 'histogram')")).unwrap();
    assert!(figures.len() > 20);
    for figure in figures {
        let [table, column, name, list] = figure.splitn(4, '|').collect::<Vec<_>>()[..] else {
            panic!("{figure}")
        };
        lab.rows(&format!("ALTER TABLE {table} SET STATISTICS ({column}.{name} = ({list}))")).unwrap();
    }
}

#[test]
fn a_bad_figure_is_refused_at_its_place_and_changes_nothing() {
    let cases = [
        ("row = 5", "row", "there is no statistic row"),
        ("distinct = 5", "distinct", "a statistic of a column"),
        ("kind.rows = 5", "rows", "a statistic of the table"),
        ("kin.min = 5", "kin", "t has no column kin"),
        ("rows = -1", "-1", "from 0 to 1e15"),
        ("rows = 1.5", "1.5", "a whole number"),
        ("rows = (1, 2)", "(1, 2)", "not a list"),
        ("rows = many", "many", "a number or a value in single quotes"),
        ("kind.min = 'low'", "'low'", "INTEGER"),
        ("kind.nulls = 120%", "120%", "a share such as"),
        ("kind.nulls = 201", "nulls = 201", "more than the table's 200 rows"),
        ("id.nulls = 1", "nulls = 1", "NOT NULL"),
        ("kind.min = 5, kind.max = 4", "max = 4", "4 lies beyond the min of 5"),
        ("kind.common = (1, 2)", "1", "needs its rows or its share"),
        ("kind.common = (1 = 5, 01 = 6)", "01", "listed twice"),
        ("kind.common = (1 = 0.6), kind.nulls = 0.5", "nulls = 0.5", "more than the table's"),
        ("kind.common = (1 = 5, 2 = 5), kind.distinct = 1", "distinct = 1", "but only 1 distinct"),
        ("kind.histogram = (1, 5, 3)", "3", "3 follows 5"),
        ("kind.histogram = (1)", "(1)", "two or more bounds"),
    ];
    let mut lab = lab();
    for (setting, place, cause) in cases {
        let sql = format!("ALTER TABLE t SET STATISTICS (id.width = 1, {setting})");
        let error = lab.rows(&sql).unwrap_err();
        let span = error.span.unwrap();
        assert!(error.message.contains(cause) && &sql[span.start..span.end] == place, "{setting}: {error:?}");
    }
    assert_eq!(lab.rows("SELECT count(*) FROM sys.statistics WHERE origin LIKE '%user'").unwrap(), ["0"]);
}

#[test]
fn lies_change_no_answer_and_no_statement() {
    let queries = [
        "SELECT count(*), count(kind), min(id), max(id), count(DISTINCT kind) FROM t",
        "SELECT id FROM t WHERE id < 3 OR id > 198",
        "SELECT count(*) FROM t WHERE kind IS NULL",
        "SELECT DISTINCT kind FROM t",
        "SELECT a.kind, count(b.id) FROM t a LEFT JOIN t b ON a.id = b.kind GROUP BY 1",
        "SELECT id FROM t WHERE id NOT IN (SELECT kind FROM t) OR id = 1",
        "SELECT id FROM t WHERE EXISTS (SELECT 1 FROM t) ORDER BY id DESC LIMIT 2",
    ];
    let lies = [
        "rows = 0",
        "rows = 1, kind.distinct = 1, kind.nulls = 0, id.min = 50, id.max = 50",
        "rows = 1e15, kind.nulls = 100%, id.distinct = 0, id.histogram = (7, 7)",
        "kind.common = (5 = 100%), id.distinct = 1e15, id.width = 1e15",
    ];
    for lie in lies {
        let (mut honest, mut lied_to) = (lab(), lab());
        lied_to.rows(&format!("ALTER TABLE t SET STATISTICS ({lie})")).unwrap();
        for query in queries {
            assert_eq!(
                sorted(lied_to.rows(query).unwrap()),
                sorted(honest.rows(query).unwrap()),
                "{lie}: {query}"
            );
        }
        assert!(lied_to.rows("INSERT INTO t VALUES (200, 1)").unwrap_err().message.contains("violates"));
        assert_eq!(lied_to.rows("DELETE FROM t WHERE id > 10; SELECT count(*) FROM t").unwrap(), ["10"]);
    }
}
