//! The examples of estimates, of the search, of running a plan, and of the profiles.

use planlab_protocol::MainTab::{self, Code, Physical, PlanMap, Profile, Reflections, Rewrite, Search};

/// The tab that it opens on, its title, what to watch for, and its SQL.
type Example = (MainTab, &'static str, &'static str, &'static str);

pub(super) const SEARCH: &[Example] = &[
    (
        Physical,
        "An estimate that is off by ten",
        "1/100 of the rows are in city 7 and 1/10 in country 0, so 10 are expected. But all 100 of city 7 are in country 0.",
        "SET planner.profile = 'textbook';\nSELECT *\nFROM lesson.addr addr\nWHERE city = 7 AND country = 0",
    ),
    (
        Search,
        "Greedy is not best",
        "The search finds joins that make 65 rows in all. Set the join order to greedy: it starts with the smallest join, and makes 130.",
        "SET planner.profile = 'textbook';\nSET planner.join_order = 'dphyp';\nSELECT *\nFROM lesson.a a, lesson.b b, lesson.c c, lesson.d d\nWHERE a.x = b.x AND b.y = c.y AND c.z = d.z",
    ),
    (
        Search,
        "Left-deep is not enough",
        "Joining both ends first costs 30. Set the join order to selinger: the best left-deep tree costs 1020.",
        "SET planner.profile = 'textbook';\nSET planner.join_order = 'dphyp';\nSELECT *\nFROM lesson.p p, lesson.q q, lesson.r r, lesson.s s\nWHERE p.x = q.x AND q.y = r.y AND r.z = s.z",
    ),
    (
        Search,
        "Joins that may not move",
        "The search never joins dept to emp first. The inner join with bonus would then remove Lab, which has nobody.",
        "SELECT d.name, e.name, b.amt\nFROM dept d LEFT JOIN (emp e JOIN bonus b ON b.emp_id = e.id)\n  ON e.dept_id = d.id",
    ),
    (
        PlanMap,
        "Index or scan",
        "The key's index wins for a few rows, and a scan for many. Sweep the constant in the plan map to find where.",
        "SELECT id, day, status\nFROM shop_orders\nWHERE id < 50",
    ),
    (
        Physical,
        "A merge join that saves a sort",
        "Without the ORDER BY, a hash join over two table scans wins. With it, a dearer plan does: its rows come in order, and need no sort.",
        "SELECT o.id, o.day, i.quantity\nFROM shop_orders o JOIN shop_items i ON i.order_id = o.id\nORDER BY o.id",
    ),
    (
        Physical,
        "Tables without rows",
        "It adds two tables that have only statistics. Change the numbers, and see whether the sum still goes below the join.",
        "CREATE OR REPLACE TABLE whatif_sales (store INT, amount INT)\n  STATISTICS (rows = 1000000000, store.distinct = 2000);\nCREATE OR REPLACE TABLE whatif_stores (id INT PRIMARY KEY, city TEXT)\n  STATISTICS (rows = 2000, city.distinct = 50);\nSELECT city, sum(amount)\nFROM whatif_sales JOIN whatif_stores ON store = id\nGROUP BY city",
    ),
];

pub(super) const RUNNING: &[Example] = &[
    (
        Reflections,
        "A stored total stands in",
        "It stores totals by product and line. The query does not name them, and the planner rolls them up all the same.",
        "ALTER TABLE shop_items CREATE OR REPLACE AGGREGATE REFLECTION sold\n  USING DIMENSIONS (product_id, line) MEASURES (quantity (SUM, COUNT));\nSELECT line, sum(quantity)\nFROM shop_items\nWHERE product_id < 100\nGROUP BY line",
    ),
    (
        Code,
        "One loop for a whole pipeline",
        "The scan's condition, the join's probe and the aggregate become one WebAssembly function.",
        "SELECT p.category, sum(i.quantity * i.price - p.price) AS beyond_one_each\nFROM shop_items i, shop_products p\nWHERE i.product_id = p.id AND i.quantity > 1\nGROUP BY p.category",
    ),
    (
        Profile,
        "Two workers share a join",
        "Each worker gets all of the products and half of the items, and aggregates its own share. The slice is made small for these few rows.",
        "SET exec.workers = 2;\nSET planner.slice_target = 1000;\nSELECT p.category, sum(i.quantity * i.price - p.price) AS beyond_one_each\nFROM shop_items i, shop_products p\nWHERE i.product_id = p.id\nGROUP BY p.category",
    ),
];

pub(super) const ARTICLES: &[Example] = &[
    (
        Physical,
        "Calcite: guesses without statistics",
        "A CSV table counts 100 rows, and an equality keeps 15%. The join's 1500 rows become 225, at a cost of 739.954.",
        "SET planner.profile = 'calcite';\nSELECT emps.empno, depts.name\nFROM calcite.emps emps JOIN calcite.depts depts ON emps.name = depts.name\nWHERE depts.deptno = 2",
    ),
    (
        Physical,
        "Calcite: a filterable table",
        "This table takes the condition, but not a list of columns. Its estimate stays at 100 rows.",
        "SET planner.profile = 'calcite';\nSET planner.filterable_tables = on;\nSELECT *\nFROM calcite.emps emps\nWHERE name = 'John'",
    ),
    (
        Physical,
        "Calcite: columns into the scan",
        "Two of ten columns are read, so the scan costs (2 + 2) / (10 + 2) of a full one.",
        "SET planner.profile = 'calcite';\nSELECT ((deptno * 3) + abs(age)) / 4\nFROM calcite.emps emps",
    ),
    (
        Physical,
        "Drill: a join",
        "It has as many rows as its larger input. Put EXPLAIN before SELECT for Drill's own text: 62.5 rows, 402.5 cpu, 88 memory.",
        "SET planner.profile = 'drill';\nSELECT *\nFROM drill.nation nations\nJOIN drill.region regions ON nations.N_REGIONKEY = regions.R_REGIONKEY",
    ),
    (
        Rewrite,
        "Drill: filters below the join",
        "Each condition reads one table, and goes down to it.",
        "SET planner.profile = 'drill';\nSELECT *\nFROM drill.nation nations\nJOIN drill.region regions ON nations.N_REGIONKEY = regions.R_REGIONKEY\nWHERE nations.N_NATIONKEY > 10 AND regions.R_NAME = 'AMERICA'",
    ),
    (
        Rewrite,
        "Drill: a filter above the join",
        "An inner join keeps only equalities, so the comparison of names stays above it.",
        "SET planner.profile = 'drill';\nSELECT *\nFROM drill.nation nations\nJOIN drill.region regions ON nations.N_REGIONKEY = regions.R_REGIONKEY\nWHERE nations.N_NAME < regions.R_NAME",
    ),
    (
        Physical,
        "Drill: a self-join",
        "The left input has fewer than 1.1 times the right one's rows, so the hash join swaps them and holds the left.",
        "SET planner.profile = 'drill';\nSELECT *\nFROM drill.region region1\nJOIN drill.region regions ON region1.R_REGIONKEY = regions.R_REGIONKEY",
    ),
];
