// Ten queries as a sales dashboard over TPC-H sends them, and reflections that are of no use to any query there.

/** What the dashboard's filters are set to. */
export interface Filters {
  year: number;
  region: string;
  segment: string;
  mode: string;
}

const REVENUE = 'sum(l_extendedprice * (1 - l_discount))';

export function dashboard({ year, region, segment, mode }: Filters): Record<string, string> {
  const inYear = (day: string) => `${day} >= DATE '${year}-01-01' AND ${day} < DATE '${year + 1}-01-01'`;
  return {
    totals: `SELECT count(*) AS lines, sum(l_quantity) AS units, ${REVENUE} AS revenue, avg(l_discount) AS discount
      FROM lineitem WHERE ${inYear('l_shipdate')}`,
    trend: `SELECT date_trunc('month', l_shipdate) AS month, ${REVENUE} AS revenue
      FROM lineitem WHERE l_shipmode = '${mode}' GROUP BY 1 ORDER BY 1`,
    returns: `SELECT l_returnflag, l_linestatus, count(*) AS lines, avg(l_quantity) AS units, sum(l_extendedprice) AS price
      FROM lineitem WHERE l_shipdate < DATE '${year}-07-01' GROUP BY 1, 2 ORDER BY 1, 2`,
    late: `SELECT l_shipmode, count(*) AS lines, sum(CASE WHEN l_receiptdate > l_commitdate THEN 1 ELSE 0 END) AS late
      FROM lineitem WHERE ${inYear('l_shipdate')} GROUP BY 1 ORDER BY 1`,
    orders: `SELECT o_orderpriority, o_orderstatus, count(*) AS orders, avg(o_totalprice) AS mean, max(o_totalprice) AS top
      FROM orders WHERE ${inYear('o_orderdate')} GROUP BY 1, 2 ORDER BY 1, 2`,
    segments: `SELECT year(o_orderdate) AS year, count(*) AS orders, sum(o_totalprice) AS price
      FROM orders JOIN customer ON c_custkey = o_custkey WHERE c_mktsegment = '${segment}' GROUP BY 1 ORDER BY 1`,
    nations: `SELECT n_name, ${REVENUE} AS revenue
      FROM lineitem JOIN orders ON o_orderkey = l_orderkey JOIN customer ON c_custkey = o_custkey
      JOIN nation ON n_nationkey = c_nationkey JOIN region ON r_regionkey = n_regionkey
      WHERE r_name = '${region}' AND ${inYear('o_orderdate')} GROUP BY 1 ORDER BY 2 DESC`,
    brands: `SELECT p_brand, sum(l_quantity) AS units, ${REVENUE} AS revenue
      FROM lineitem JOIN part ON p_partkey = l_partkey WHERE ${inYear('l_shipdate')} GROUP BY 1 ORDER BY 3 DESC LIMIT 10`,
    suppliers: `SELECT s_name, ${REVENUE} AS revenue
      FROM lineitem JOIN supplier ON s_suppkey = l_suppkey JOIN nation ON n_nationkey = s_nationkey
      JOIN region ON r_regionkey = n_regionkey WHERE r_name = '${region}' GROUP BY 1 ORDER BY 2 DESC LIMIT 10`,
    stock: `SELECT n_name, sum(ps_availqty * ps_supplycost) AS worth
      FROM partsupp JOIN supplier ON s_suppkey = ps_suppkey JOIN nation ON n_nationkey = s_nationkey
      JOIN region ON r_regionkey = n_regionkey WHERE r_name = '${region}' GROUP BY 1 ORDER BY 2 DESC`,
  };
}

/** Each with a measure and with dimensions. They are on the tables that the queries read, so that all are tried. */
const ANCHORS = [
  ['TABLE lineitem', 'l_tax', 'l_linenumber l_shipinstruct l_shipmode l_returnflag l_linestatus l_discount'],
  ['TABLE orders', 'o_shippriority', 'o_orderstatus o_orderpriority o_clerk o_orderdate'],
  ['TABLE part', 'p_retailprice', 'p_mfgr p_brand p_size p_container p_type'],
  ['VIEW sold', 'l_tax', 'l_shipinstruct l_shipmode o_orderstatus o_orderpriority l_linenumber'],
  ['VIEW bought', 'c_acctbal', 'c_mktsegment c_nationkey o_orderstatus o_orderpriority o_shippriority'],
] as const;

export const IDLE_VIEWS = `CREATE VIEW sold AS SELECT * FROM lineitem JOIN orders ON o_orderkey = l_orderkey;
  CREATE VIEW bought AS SELECT * FROM orders JOIN customer ON c_custkey = o_custkey`;

/** One for each pair of an anchor's dimensions. */
export function idleReflections(count: number): string[] {
  const each = ANCHORS.flatMap(([anchor, measure, columns]) =>
    columns.split(' ').flatMap((first, at, all) =>
      all.slice(at + 1).map(
        (second) => `ALTER ${anchor} CREATE AGGREGATE REFLECTION ${first}_${second}
          USING DIMENSIONS (${first}, ${second}) MEASURES (${measure} (SUM, MAX))`,
      ),
    ),
  );
  return each.slice(0, count);
}
