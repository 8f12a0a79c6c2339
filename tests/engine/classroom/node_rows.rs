//! The rows of any operator.

use super::*;

fn rows(page: &mut Page, trace: &Trace, step: u32, node: u32) -> ResultInfo {
    match page.find(trace, Experiment::NodeRows { situation: Situation::Step(step), node }) {
        Ok(Finding::NodeRows(result)) => result,
        other => panic!("operator {node} of {}: {other:?}", page.step(trace, step).text),
    }
}

#[test]
fn each_operator_gives_as_many_rows_as_it_does_in_the_whole_plan() {
    let mut page = Page::opened();
    page.change("CREATE INDEX by_customer ON shop_orders (customer_id)").unwrap();
    let queries = [
        "SELECT d.name, count(*) FROM dept d LEFT JOIN emp e ON e.dept_id = d.id GROUP BY 1 ORDER BY 2",
        "SELECT name FROM dept d WHERE quota = (SELECT count(*) FROM emp e WHERE e.dept_id = d.id
           AND e.sal >= (SELECT min(amt) FROM bonus b WHERE b.emp_id <= e.id + d.id))",
        "WITH t AS MATERIALIZED (SELECT * FROM emp), u AS MATERIALIZED (SELECT id FROM t) SELECT * FROM u, u v",
        "WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t WHERE n < 4) SELECT n FROM t",
        "SELECT o.day FROM (SELECT id FROM shop_customers WHERE id = 7) c JOIN shop_orders o ON o.customer_id = c.id",
    ];
    for sql in queries {
        let trace = page.submit(sql);
        for step in [0, trace.last_rewrite, trace.last_rewrite + 1] {
            let (plan, whole) = (page.step(&trace, step).plan, page.run(&trace, step as usize).nodes);
            for counted in whole {
                let own = rows(&mut page, &trace, step, counted.node).rows;
                // A part that reads no outer column gives the same rows in each run, and shows them once.
                let is_right =
                    counted.is_partial || own == counted.rows || own * counted.runs == counted.rows;
                assert!(
                    is_right,
                    "{own} rows of {:?} in step {step} of {sql}",
                    (counted, plan.find(counted.node))
                );
            }
        }
    }
}

#[test]
fn an_operator_of_a_subquery_shows_the_outer_value_of_each_row() {
    let mut page = Page::opened();
    let trace =
        page.submit("SELECT 1 FROM dept d WHERE EXISTS (SELECT e.name FROM emp e WHERE e.dept_id = d.id)");
    let plan = page.step(&trace, 0).plan;
    let (inner, _) = plan.walk().filter(|(node, _)| node.operator == "Filter").last().unwrap();
    let result = rows(&mut page, &trace, 0, inner.id);
    assert_eq!(result.columns[0].name, "d.id");
    assert_eq!(lines(&result.first_rows), ["1|1|Ada|1|100", "1|2|Bo|1|100", "2|3|Cy|2|40"]);
}

#[test]
fn a_small_operator_opens_although_its_plan_is_too_much_work() {
    let mut page = Page::opened();
    let trace = page.submit("SELECT count(*) FROM shop_items i, shop_orders o, shop_products p WHERE i.order_id = o.id AND i.product_id = p.id");
    let scan = page.step(&trace, 0).plan.walk().last().unwrap().0.id;
    assert_eq!(rows(&mut page, &trace, 0, scan).rows, 500);
}
