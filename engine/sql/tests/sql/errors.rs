//! What each mistake is told, and where.

use insta::assert_snapshot;
use planlab_plan::ErrorKind;

use crate::{marked, report, try_bind};

fn refusals(kind: ErrorKind, queries: &[&str]) -> String {
    report(queries, |sql| {
        let error = try_bind(sql).err().unwrap_or_else(|| panic!("{sql} was accepted"));
        assert_eq!(error.kind, kind, "{sql}: {error}");
        format!("«{}» {error}", marked(sql, error.span))
    })
}

#[test]
fn a_suggestion_mends_the_query() {
    for (sql, suggestion) in [
        ("SELEC 1", "SELECT"),
        ("SELECT id FORM emp", "FROM"),
        ("SELECT * FORM emp", "FROM"),
        ("SELECT DISTNCT id FROM emp", "DISTINCT"),
        ("SELECT id FROM emp WHRE id = 1", "WHERE"),
        ("SELECT id FROM emp ORDR BY id", "ORDER"),
        ("SELECT id FROM emp ORDER BY id DSC", "DESC"),
        ("SELECT 1 FROM emp e LEF JOIN dept d ON TRUE", "LEFT"),
        ("SELECT 1 WHERE 1 IN (SELCT id FROM dept)", "SELECT"),
        ("SELECT 1 FROM (SELECT 1 FROM (SELECT id FORM dept) a) b", "FROM"),
        ("SELECT nmae FROM emp", "name"),
        ("SELECT e.nmae FROM emp e", "name"),
        ("SELECT unit_price FROM \"odd table\"", "\"Unit Price\""),
        ("SELECT oder FROM \"odd table\"", "\"order\""),
        ("SELECT sal AS salary FROM emp ORDER BY salry", "salary"),
        ("SELECT emp.name FROM emp e", "e"),
        ("SELECT dpt.* FROM dept", "dept"),
        ("SELECT 1 FROM emp JOIN dept USING (nam)", "name"),
        ("SELECT * FROM empp", "emp"),
        ("SELECT * FROM 'emp.csv'", "emp"),
        ("SELECT * FROM sys.option", "sys.options"),
        ("WITH totals AS (SELECT 1) SELECT * FROM total", "totals"),
        ("SELECT lenght(name) FROM emp", "length"),
        ("SELECT rnak() OVER () FROM emp", "rank"),
        ("SELECT rank() OVER (PARTION BY id) FROM emp", "PARTITION"),
        ("SELECT sum(id) OVER (ROWS 1 PRECEEDING) FROM emp", "PRECEDING"),
        ("SELECT rank() OVER by_sel FROM emp WINDOW by_sal AS (ORDER BY sal)", "by_sal"),
        ("SELECT * EXCLUDE (nmae) FROM emp", "name"),
        ("SELECT * FROM generate_serie(1, 2)", "generate_series"),
        ("SELECT cuont(*) FROM emp", "count"),
        ("SELECT CAST(id AS intger) FROM emp", "INTEGER"),
        ("SELECT EXTRACT(yeer FROM hired) FROM emp", "'year'"),
    ] {
        let error = try_bind(sql).err().unwrap_or_else(|| panic!("{sql} was accepted"));
        assert_eq!(error.suggestion.as_deref(), Some(suggestion), "{sql}: {error}");
        assert!(error.message.contains("did you mean"), "{error}");
        let span = error.span.unwrap();
        crate::plan(&format!("{}{suggestion}{}", &sql[..span.start], &sql[span.end..]));
    }
}

#[test]
fn syntax() {
    assert_snapshot!(refusals(
        ErrorKind::Syntax,
        &[
            "hello",
            "SELECT id, FROM emp",
            "SELECT id name sal FROM emp",
            "SELECT order FROM emp",
            "SELECT id FROM",
            "SELECT id FROM emp WHERE",
            "SELECT id FROM emp WHERE (id = 1",
            "SELECT id FROM emp WHERE id = 1)",
            "SELECT id FROM emp WHERE id = = 1",
            "SELECT id FROM emp WHERE id IS 1",
            "SELECT id FROM emp WHERE id BETWEEN 1",
            "SELECT id FROM emp WHERE name = ‘a’",
            "SELECT id FROM emp GROUP id",
            "SELECT id FROM emp ORDER BY id WHERE id = 1",
            "SELECT id FROM emp LIMIT 1 FETCH FIRST 2 ROWS ONLY",
            "SELECT 1 FROM emp JOIN dept",
            "SELECT 1 FROM emp e LEFT dept d ON TRUE",
            "SELECT 1 FROM (SELECT id, FROM emp) t",
            "SELECT 1 FROM (SELECT 1",
            "SELECT 1 WHERE EXISTS (SELECT 1 FROM dept WHERE)",
            "SELECT 1 SELECT 2",
            "SELECT sum(SELECT 1)",
            "SELECT CASE WHEN id = 1 THEN 2 FROM emp",
            "SELECT CAST(id INTEGER) FROM emp",
            "SELECT EXTRACT(YEAR hired) FROM emp",
            "SELECT 1x",
            "SELECT 1e999",
            "SELECT 1 AS \"\"",
            "SELECT 'abc FROM emp",
            "SELECT \"abc FROM emp",
            "SELECT 1 /* why",
        ]
    ));
}

#[test]
fn names() {
    assert_snapshot!(refusals(
        ErrorKind::Binding,
        &[
            "SELECT * FROM nowhere",
            "SELECT price FROM emp",
            "SELECT e.price FROM emp e",
            "SELECT other.id FROM emp",
            "SELECT id FROM emp WHERE name = \"Bob\"",
            "SELECT twice + 1, sal * 2 AS twice FROM emp",
            "SELECT * EXCLUDE (price) FROM emp",
            "SELECT * EXCLUDE (emp_id, amt) FROM bonus",
            "SELECT * EXCLUDE (id) REPLACE (1 AS id) FROM emp",
            "SELECT name FROM emp, dept d, sys.options",
            "SELECT t.id FROM (SELECT * FROM emp, dept) t",
            "SELECT id AS n, sal AS n FROM emp ORDER BY n",
            "SELECT 1 FROM emp, emp",
            "SELECT 1 FROM emp e, (SELECT e.id) t",
            "SELECT 1 FROM emp e, dept d JOIN bonus b ON b.emp_id = e.id",
            "SELECT 1 FROM emp e RIGHT JOIN LATERAL (SELECT e.id) t ON TRUE",
            "SELECT quota FROM emp SEMI JOIN dept ON TRUE",
            "SELECT 1 FROM emp JOIN bonus USING (id)",
            "SELECT 1 FROM emp JOIN dept USING (id, id)",
            "SELECT *",
            "WITH w AS (SELECT 1), w AS (SELECT 2) SELECT 3",
            "SELECT 1 AS a, 2 AS a UNION BY NAME SELECT 3 AS a",
            "SELECT frobnicate(1)",
        ]
    ));
}

#[test]
fn grouping_and_order() {
    assert_snapshot!(refusals(
        ErrorKind::Binding,
        &[
            "SELECT name, count(*) FROM emp",
            "SELECT * FROM bonus GROUP BY emp_id",
            "SELECT id FROM emp GROUP BY id + 1",
            "SELECT dept_id FROM emp GROUP BY dept_id HAVING sal > 1",
            "SELECT dept_id FROM emp GROUP BY dept_id ORDER BY sal",
            "SELECT (SELECT amt FROM bonus WHERE emp_id = e.id) FROM emp e GROUP BY dept_id",
            "SELECT id FROM emp WHERE sum(sal) > 1",
            "SELECT id FROM emp e WHERE EXISTS (SELECT 1 FROM dept WHERE quota = max(e.sal))",
            "SELECT 1 FROM emp JOIN dept ON count(*) > 1",
            "SELECT 1 FROM emp GROUP BY max(id)",
            "SELECT max(id) FROM emp GROUP BY 1",
            "SELECT sum(max(sal)) FROM emp",
            "SELECT id FROM emp ORDER BY 2",
            "SELECT id FROM emp GROUP BY 0",
            "SELECT id FROM emp ORDER BY 'id'",
            "SELECT DISTINCT name FROM emp ORDER BY sal",
            "SELECT id FROM emp UNION SELECT id FROM dept ORDER BY sal",
            "SELECT id FROM emp LIMIT -1",
        ]
    ));
}

#[test]
fn types_and_counts() {
    assert_snapshot!(refusals(
        ErrorKind::Binding,
        &[
            "SELECT id FROM emp WHERE sal",
            "SELECT id FROM emp WHERE id > 1 AND name",
            "SELECT CASE WHEN id THEN 1 END FROM emp",
            "SELECT id + name FROM emp",
            "SELECT +name FROM emp",
            "SELECT id = name FROM emp",
            "SELECT sum(name) FROM emp",
            "SELECT hired > '2020-13-01' FROM emp",
            "SELECT DATE 'today'",
            "SELECT INTERVAL '3 fortnights'",
            "SELECT CAST(hired AS INTEGER) FROM emp",
            "SELECT CAST(1 AS DECIMAL(39, 2))",
            "SELECT count(id, name) FROM emp",
            "SELECT sum(*) FROM emp",
            "SELECT abs(DISTINCT id) FROM emp",
            "SELECT ifnull(id) FROM emp",
            "SELECT year(hired, 1) FROM emp",
            "SELECT (SELECT id, name FROM dept)",
            "SELECT 1 IN (SELECT * FROM dept)",
            "SELECT id FROM emp UNION SELECT id, name FROM dept",
            "SELECT id FROM emp UNION SELECT name FROM dept",
            "VALUES (1), (1, 2)",
            "SELECT 1 FROM bonus b (x, y, z)",
        ]
    ));
}

#[test]
fn windows() {
    assert_snapshot!(refusals(
        ErrorKind::Binding,
        &[
            "SELECT rank() FROM emp",
            "SELECT abs(id) OVER () FROM emp",
            "SELECT rank(id) OVER () FROM emp",
            "SELECT rank() IGNORE NULLS OVER () FROM emp",
            "SELECT lag(id) FILTER (WHERE id > 1) OVER () FROM emp",
            "SELECT id FROM emp WHERE rank() OVER () = 1",
            "SELECT rank() OVER () AS r FROM emp WHERE r = 1",
            "SELECT id FROM emp GROUP BY id HAVING rank() OVER () = 1",
            "SELECT rank() OVER () FROM emp GROUP BY 1",
            "SELECT sum(rank() OVER ()) FROM emp",
            "SELECT sum(rank() OVER ()) OVER () FROM emp",
            "SELECT sum(sal) OVER () FROM emp GROUP BY dept_id",
            "SELECT id FROM emp QUALIFY id > 1",
            "SELECT 1 FROM emp WINDOW w AS (), w AS ()",
            "SELECT rank() OVER (w ORDER BY id) FROM emp WINDOW w AS (ORDER BY sal)",
            "SELECT sum(id) OVER (ROWS 1 FOLLOWING) FROM emp",
            "SELECT sum(id) OVER (ROWS -1 PRECEDING) FROM emp",
            "SELECT sum(id) OVER (ROWS 1.5 PRECEDING) FROM emp",
            "SELECT sum(id) OVER (GROUPS 1 PRECEDING) FROM emp",
            "SELECT sum(id) OVER (ORDER BY id, sal RANGE 1 PRECEDING) FROM emp",
            "SELECT sum(id) OVER (ORDER BY name RANGE 1 PRECEDING) FROM emp",
            "SELECT sum(id) OVER (ORDER BY hired RANGE 1 PRECEDING) FROM emp",
            "SELECT id FROM emp FETCH FIRST 2 ROWS WITH TIES",
        ]
    ));
}

#[test]
fn sets_rows_and_series() {
    assert_snapshot!(refusals(
        ErrorKind::Binding,
        &[
            "SELECT grouping(sal) FROM emp GROUP BY ROLLUP (id)",
            "SELECT id FROM emp WHERE grouping(id) = 0 GROUP BY ROLLUP (id)",
            "SELECT count(*) AS n FROM emp WHERE n > 1",
            "SELECT id + max(sal) FROM emp GROUP BY ALL",
            "SELECT count(*) FILTER (WHERE id) FROM emp",
            "SELECT id FROM emp EXCEPT SELECT name FROM dept",
            "WITH RECURSIVE w AS (SELECT * FROM w) SELECT 1",
            "WITH RECURSIVE w AS (SELECT * FROM w UNION SELECT 1) SELECT 1",
            "WITH RECURSIVE w AS (SELECT 1 UNION SELECT * FROM w LIMIT 1) SELECT 1",
            "WITH RECURSIVE w (n) AS (SELECT 1 UNION SELECT n, n FROM w) SELECT 1",
            "WITH RECURSIVE w (n) AS (SELECT 1 UNION SELECT n * 0.5 FROM w) SELECT 1",
            "SELECT (1, 2) = (1, 2, 3)",
            "SELECT (1, 2) IN ((1, 2), 3)",
            "SELECT (1, 2) IN (SELECT id FROM emp)",
            "SELECT * FROM generate_series(1, 2.5)",
            "SELECT * FROM range(DATE '2024-01-01', DATE '2024-01-09')",
        ]
    ));
}

#[test]
fn unsupported() {
    assert_snapshot!(refusals(
        ErrorKind::Unsupported,
        &[
            "SELECT generate_series(1, 2), generate_series(1, 3)",
            "SELECT TOP 3 id FROM emp",
            "SELECT id INTO copy FROM emp",
            "SELECT 1 FROM emp TABLESAMPLE (10)",
            "SELECT 1 FROM emp PIVOT (sum(sal) FOR id IN (1, 2))",
            "SELECT 1 FROM emp CROSS APPLY (SELECT 1) t",
            "SELECT 1 FROM emp RIGHT SEMI JOIN dept ON TRUE",
            "SELECT 1 FROM emp e FULL JOIN dept d ON EXISTS (SELECT e.id + d.id)",
            "SELECT id FROM emp LIMIT 1, 2",
            "SELECT id FROM emp LIMIT (SELECT 1)",
            "SELECT id FROM emp FOR UPDATE",
            "SELECT random() AS r ORDER BY r + 1",
            "SELECT (1, 2)",
            "SELECT * FROM range(1) WITH ORDINALITY",
            "SELECT sum(id) OVER (ROWS (SELECT 1) PRECEDING) FROM emp",
            "SELECT [1, 2] < [3]",
            "SELECT [1, 2][1:2:1]",
            "SELECT name COLLATE nocase FROM emp",
            "SELECT id < ANY ([1]) FROM emp",
            "SELECT X'00'",
        ]
    ));
}
