//! Which words each operator, condition and expression is linked to.

use insta::assert_snapshot;
use planlab_plan::{Expr, Op};

use crate::{marked, plan, report};

#[test]
fn operators() {
    let queries = [
        "SELECT DISTINCT e.name FROM emp AS e LEFT OUTER JOIN dept d ON (d.id = e.dept_id), bonus WHERE amt IS NOT NULL ORDER BY 1 DESC LIMIT 3",
        "WITH w AS (SELECT count(*) n FROM emp) SELECT n FROM w GROUP BY n HAVING NOT EXISTS (VALUES (1)) UNION SELECT max(quota) FROM dept",
    ];
    assert_snapshot!(report(&queries, |sql| {
        plan(sql).to_text(&mut |node| format!("{} «{}»", node.describe().title(), marked(sql, node.span())))
    }));
}

#[test]
fn a_conjunct_is_its_whole_condition() {
    let sql = "SELECT 1 FROM emp JOIN dept USING (id, name) WHERE (sal > 1) AND NOT quota IS NULL -- done";
    let plan = plan(sql);
    let conjuncts = plan.nodes().flat_map(|node| node.op().conjuncts());
    let words: Vec<&str> = conjuncts.map(|conjunct| marked(sql, conjunct.span)).collect();
    assert_eq!(words, ["(sal > 1) AND NOT quota IS NULL", "id, name"]);
}

#[test]
fn every_part_of_an_expression() {
    let items = [
        "(emp.id + -1) * 2 NOT BETWEEN 3 AND (4)",
        "name /* why */ NOT ILIKE 'é%' ESCAPE '!' OR id IS NOT DISTINCT FROM 1 OR id NOT IN (1, 2) IS NOT FALSE",
        "CASE id WHEN 1 THEN sal::DECIMAL(10, 2) ELSE CAST(id AS DOUBLE PRECISION) END",
        "EXTRACT(YEAR FROM hired + INTERVAL '90' DAY (3)) - length(trim(LEADING 'x' FROM substring(name FROM 2)))",
    ];
    assert_snapshot!(report(&items, |item| {
        let sql = format!("SELECT {item} FROM emp");
        let plan = plan(&sql);
        let Op::Project(project) = plan.op().inputs()[0].op() else { panic!("no Project") };
        let mut words: Vec<&str> =
            project.items[0].expr.parts().map(Expr::span).map(|span| marked(&sql, span)).collect();
        words.dedup();
        words.join("\n")
    }));
}
