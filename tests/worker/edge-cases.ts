// Seeded expressions over the values where generated code is most likely to go wrong.

const EDGES = {
  SMALLINT: ['0', '-1', '7', '32767', '-32768'],
  INTEGER: ['0', '1', '-1', '-7', '46341', '2147483647', '-2147483648'],
  BIGINT: ['0', '1', '-1', '3', '3037000500', '9223372036854775807', '-9223372036854775808'],
  'DECIMAL(15,2)': ['0', '0.01', '-2.50', '1.50', '9999999999999.99'],
  'DECIMAL(38,6)': ['0', '0.000001', '-2.5', '9223372036854.775808'],
  REAL: ['0', '-0', '0.1', '3e38', 'NaN'],
  DOUBLE: ['0', '-0', '2.5', '-3.5', '1e308', 'Infinity', 'NaN'],
  DATE: ['1970-01-01', '1969-12-31', '2000-02-29', '1900-03-01', '9999-12-31'],
  VARCHAR: ['', 'a', 'ab', 'é', 'abcdefghi'],
};
type Type = keyof typeof EDGES;
const NUMBERS = Object.keys(EDGES).slice(0, -2) as Type[];
const COMPARISONS = ['=', '<>', '<', '<=', '>', '>=', 'IS DISTINCT FROM'];
const ROWS = 3;

export interface EdgeCase {
  /** Makes the table `t`. */
  table: string;
  overTable: string;
  /** The same rows, from constants alone. */
  overConstants: string;
}

export function edgeCase(seed: number): EdgeCase {
  let state = Math.imul(seed, 0x9e3779b1);
  function pick<T>(options: T[]): T {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return options[(state >>> 8) % options.length] as T;
  }
  const types = { a: pick(NUMBERS), b: pick(NUMBERS), d: 'DATE', s: 'VARCHAR', u: 'VARCHAR' } as const;
  const number = (depth: number): string =>
    depth === 0
      ? pick(['{a}', '{b}'])
      : pick([
          () => `(${number(depth - 1)} ${pick([...'+-*/'])} ${number(0)})`,
          () => `${pick(['abs', '-'])}(${number(depth - 1)})`,
          () => `CAST(${number(depth - 1)} AS ${pick(NUMBERS)})`,
          () => `CASE WHEN ${condition(depth - 1)} THEN ${number(depth - 1)} ELSE ${number(0)} END`,
          () => `coalesce(${number(0)}, ${number(depth - 1)})`,
          () => `EXTRACT(${pick(['year', 'month', 'day'])} FROM {d} + ${pick([1, -366])})`,
        ])();
  const condition = (depth: number): string =>
    pick([
      () => `${number(depth)} ${pick(COMPARISONS)} ${number(0)}`,
      () => `{s} ${pick(COMPARISONS)} {u}`,
      () => `({b} <> 0 ${pick(['AND', 'OR'])} {a} / {b} > 1)`,
    ])();
  const expression = pick([number, number, condition])(2);
  const columns = Object.entries(types);
  const cell = (type: Type) =>
    `CAST(${pick(['NULL', ...EDGES[type].map((edge) => `'${edge}'`)])} AS ${type})`;
  const rows = Array.from({ length: ROWS }, () =>
    Object.fromEntries(columns.map(([name, type]) => [name, cell(type)])),
  );
  const over = (value: (name: string) => string) => expression.replace(/\{(\w)\}/g, (_, name) => value(name));
  return {
    table: `DROP TABLE IF EXISTS t; CREATE TABLE t (${columns.map((column) => column.join(' '))});
      INSERT INTO t VALUES ${rows.map((row) => `(${Object.values(row)})`)}`,
    overTable: `SELECT ${over((name) => name)} FROM t`,
    overConstants: rows.map((row) => `SELECT ${over((name) => row[name] ?? '')}`).join(' UNION ALL '),
  };
}
