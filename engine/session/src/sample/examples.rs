//! The queries of the Examples menu. The page opens on the first.

use planlab_protocol::{Example, MainTab};

use super::search_examples::{ARTICLES, RUNNING, SEARCH};

const EXAMPLES: [(&str, &str, &str); 20] = [
    (
        "From a product to a join",
        "A comma join starts as 12 pairs. Watch each condition find its place.",
        "SELECT e.name, e.sal\nFROM emp e, dept d\nWHERE e.dept_id = d.id AND d.name = 'Eng' AND d.quota >= 1 + 1",
    ),
    (
        "Three-valued logic",
        "1 + 1 = 2 is true, but sal = sal is not: Di has no salary.",
        "SELECT name\nFROM emp\nWHERE sal = sal AND 1 + 1 = 2",
    ),
    (
        "A filter nobody wrote",
        "d.id = 1 crosses the join's equality, and filters emp too.",
        "SELECT e.name, d.name\nFROM emp e JOIN dept d ON e.dept_id = d.id\nWHERE d.id = 1",
    ),
    (
        "An outer join that is not",
        "The filter removes every padded row, so the left join can be inner.",
        "SELECT d.name, e.name\nFROM dept d LEFT JOIN emp e ON e.dept_id = d.id\nWHERE e.sal > 50",
    ),
    (
        "ON is not WHERE",
        "One half of the ON moves down. The other must stay, or Ops and Lab would be lost.",
        "SELECT d.name, e.name\nFROM dept d LEFT JOIN emp e\n  ON e.dept_id = d.id AND e.sal > 50 AND d.name = 'Eng'",
    ),
    (
        "A join hidden in an OR",
        "Factoring the OR uncovers the join condition, and what is left implies a filter on each side.",
        "SELECT count(*)\nFROM shop_items i, shop_products p\nWHERE (i.product_id = p.id AND p.category = 'toys' AND i.quantity >= 5)\n   OR (i.product_id = p.id AND p.category = 'garden' AND i.quantity = 1)",
    ),
    (
        "EXISTS becomes a semi join",
        "Step 0 runs the subquery for each department. An inner join would list Eng twice.",
        "SELECT name\nFROM dept d\nWHERE EXISTS (SELECT 1 FROM emp e WHERE e.dept_id = d.id)",
    ),
    (
        "NOT IN meets NULL",
        "No rows, because Di's department is unknown. The anti join is declined, and the last step says why.",
        "SELECT name\nFROM dept\nWHERE id NOT IN (SELECT dept_id FROM emp)",
    ),
    (
        "The COUNT bug",
        "Lab has no staff, so it has no group. A left join and coalesce keep it.",
        "SELECT name\nFROM dept d\nWHERE quota = (SELECT count(*) FROM emp e WHERE e.dept_id = d.id)",
    ),
    (
        "A filter stops at LIMIT",
        "Below the limit, the filter would change who the top two are.",
        "SELECT *\nFROM (SELECT name, sal FROM emp ORDER BY sal DESC NULLS LAST, id LIMIT 2) best\nWHERE sal < 100",
    ),
    (
        "From HAVING to WHERE",
        "The condition on the group key sinks to the scan. The one on the count cannot.",
        "SELECT status, day, count(*) AS orders\nFROM shop_orders\nGROUP BY status, day\nHAVING status = 'returned' AND count(*) > 8\nORDER BY day",
    ),
    (
        "Through a union",
        "UNION is a UNION ALL and a distinct, and the filter goes through both into each input.",
        "SELECT amount\nFROM (SELECT sal AS amount FROM emp UNION SELECT amt FROM bonus) pay\nWHERE amount > 30",
    ),
    (
        "A subquery comes apart",
        "The best-paid person of each department. The dependent join sinks, one operator a step, until it is gone.",
        "SELECT d.name, best.name, best.sal\nFROM dept d, LATERAL (\n  SELECT name, sal FROM emp e WHERE e.dept_id = d.id ORDER BY sal DESC NULLS LAST, id LIMIT 1\n) best",
    ),
    (
        "A join that is never run",
        "No column of dept is used, and its key allows one match at most, so the table is not read.",
        "SELECT DISTINCT e.id, e.name\nFROM emp e LEFT JOIN dept d ON d.id = e.dept_id",
    ),
    (
        "A filter meets a window",
        "Dropping whole partitions is safe. Dropping the low salaries first would change the ranks.",
        "SELECT *\nFROM (SELECT name, dept_id, sal, rank() OVER (PARTITION BY dept_id ORDER BY sal) AS place FROM emp) ranked\nWHERE dept_id = 1 AND sal > 50",
    ),
    (
        "Subtotals",
        "ROLLUP groups three ways at once. GROUPING tells a subtotal from a NULL in the data.",
        "SELECT c.city, o.status, grouping(c.city, o.status) AS level, count(*) AS orders\nFROM shop_orders o, shop_customers c\nWHERE o.customer_id = c.id AND c.city < 'D'\nGROUP BY ROLLUP (c.city, o.status)\nORDER BY c.city, level, o.status",
    ),
    (
        "A program of your own",
        "Two phases of a few rules each. Swap them, or try ORDER bottom_up and LIMIT 1, and compare.",
        "SET planner.program = 'Split: split_conjunction; Sink: filter_into_join, push_filter_below_join';\nSELECT e.name\nFROM emp e, dept d, bonus b\nWHERE e.dept_id = d.id AND b.emp_id = e.id AND d.name = 'Eng' AND b.amt > 5",
    ),
    (
        "Rules that loop",
        "Each of the two rules undoes the other. The driver sees a plan come back, and stops.",
        "SET planner.program = 'Tug of war: filter_into_join, extract_join_filter';\nSELECT e.name, d.name\nFROM emp e, dept d\nWHERE e.dept_id = d.id",
    ),
    (
        "Ordering four tables",
        "As written, the joins start with a product of two unrelated tables. Run the steps around the greedy one.",
        "SELECT p.category, sum(i.quantity * i.price) AS revenue\nFROM shop_products p, shop_customers c, shop_items i, shop_orders o\nWHERE i.product_id = p.id AND i.order_id = o.id AND o.customer_id = c.id\n  AND c.city = 'Lisbon' AND o.day >= DATE '2024-12-31' - INTERVAL '3' MONTH\nGROUP BY p.category\nORDER BY revenue DESC\nLIMIT 3",
    ),
    (
        "Above their category's average",
        "A WITH query, a correlated average and a top-N, in one query.",
        "WITH sold AS (\n  SELECT product_id, sum(quantity) AS units FROM shop_items GROUP BY product_id\n)\nSELECT p.name, p.price, s.units\nFROM shop_products p JOIN sold s ON s.product_id = p.id\nWHERE p.price > (SELECT 1.5 * avg(q.price) FROM shop_products q WHERE q.category = p.category)\nORDER BY s.units DESC, p.id\nLIMIT 10",
    ),
];

pub fn examples() -> Vec<Example> {
    let rewrites = EXAMPLES.map(|(title, note, sql)| (MainTab::Rewrite, title, note, sql));
    let topics = [
        ("Rewrites", &rewrites[..]),
        ("Estimates and search", SEARCH),
        ("Reflections, code and workers", RUNNING),
        ("As Calcite and Drill plan", ARTICLES),
    ];
    let mut all = Vec::new();
    for (topic, examples) in topics {
        for &(tab, title, note, sql) in examples {
            all.push(Example {
                topic: topic.into(),
                tab,
                title: title.into(),
                note: note.into(),
                sql: sql.into(),
            });
        }
    }
    all
}
