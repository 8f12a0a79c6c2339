// Planning the Join Order Benchmark on planlab and on DuckDB-Wasm: `job.ts FOLDER RUNS`, as scripts/bench calls it.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import type { Browser } from '@playwright/test';
import { filesIn, startPeer, startPlanlab } from './engines.ts';
import { PEER, printPairs, printRow, round, runBench } from './stage.ts';
import { geometricMeans, type Pair, race, ratio } from './timing.ts';

const [folder = '', runsText] = process.argv.slice(2);
const runs = Number(runsText);

/** The thousands of rows in IMDB's large tables. The others hold a few rows, or a few hundred. */
const THOUSANDS: Record<string, number> = {
  aka_name: 901,
  aka_title: 361,
  cast_info: 36244,
  char_name: 3140,
  company_name: 235,
  complete_cast: 135,
  keyword: 134,
  movie_companies: 2609,
  movie_info: 14836,
  movie_info_idx: 1380,
  movie_keyword: 4524,
  movie_link: 30,
  name: 4167,
  person_info: 2964,
  title: 2528,
};
const FEWEST_ROWS = 12;

/** Made-up rows, a thousandth as many as IMDB has, so that neither planner gets away with empty tables. */
function insertInto(declaration: string): string {
  const [table = '', ...columns] = declaration.trim().split('\n').slice(0, -1);
  const name = table.split(' ')[2] ?? '';
  const values = columns.map((column, index) => {
    if (index === 0) return 'n';
    const number = `n * ${7 + 6 * index} % ${column.includes('type_id') ? FEWEST_ROWS : 2011} + 1`;
    return column.includes(' integer') ? number : `chr(CAST(65 + n % 58 AS INTEGER)) || (${number})`;
  });
  const rows = THOUSANDS[name] ?? FEWEST_ROWS;
  return `INSERT INTO ${name} SELECT ${values.join(', ')} FROM generate_series(1, ${rows}) AS series (n)`;
}

/** Each query has one FROM clause, which names each of its tables with AS. */
const tableCount = (sql: string): number => /FROM(.*)WHERE/s.exec(sql)?.[1]?.split(',').length ?? 0;

async function bench(browser: Browser, origin: string): Promise<object> {
  const declarations = readFileSync(path.join(folder, 'schema.sql'), 'utf8').split(';').slice(0, -1);
  const engines = {
    ours: await startPlanlab(browser, `${origin}/harness/`),
    theirs: await startPeer(browser, `${origin}/peer/`),
  };
  for (const statement of [...declarations, ...declarations.map(insertInto)]) {
    await Promise.all([engines.ours.execute(statement), engines.theirs.execute(statement)]);
  }
  // `at`, an alias in some queries, is a reserved word in DuckDB.
  const read = (file: string): string => readFileSync(file, 'utf8').replace(/\bat\b(?=[.,])/g, 'aka');
  const queries = filesIn(path.join(folder, 'queries'), '.sql').map(read);
  for (const sql of queries) await race(1, (side) => engines[side].timePlan(sql));

  const byTables = new Map<number, Pair[]>();
  for (const sql of queries) {
    const time = await race(runs, (side) => engines[side].timePlan(sql));
    byTables.set(tableCount(sql), [...(byTables.get(tableCount(sql)) ?? []), time]);
  }
  printRow('tables', ['trace ms', 'EXPLAIN ms', 'ratio']);
  for (const [tables, times] of [...byTables].sort(([a], [b]) => a - b)) {
    printPairs(`${tables} (${times.length})`, geometricMeans(times));
  }
  const all = [...byTables.values()].flat();
  printPairs('geomean', geometricMeans(all));
  return {
    plan_ratio: round(ratio(geometricMeans(all))),
    worst_ratio: round(Math.max(...all.map(ratio))),
    slowest_ms: round(Math.max(...all.map((time) => time.ours))),
    queries_planned: all.length,
    runs,
    peer: `${PEER} (DuckDB ${engines.theirs.version})`,
  };
}

await runBench(`Planning the Join Order Benchmark against ${PEER}, median of ${runs} runs`, bench);
