// TPC-DS on planlab and on DuckDB-Wasm: `tpcds.ts DATA QUERIES SCALE RUNS`, as scripts/bench calls it.
import { ARGUMENTS, TUNING } from './options.ts';
import { type Query, readQueries } from './queries.ts';
import { PEER, runBench } from './stage.ts';
import { benchWarm } from './warm.ts';

const [data = '', folder = '', scale, runsText] = ARGUMENTS;
const runs = Number(runsText);

/** Q78's ratio lands on halves such as 0.075, which binary and decimal arithmetic round apart. */
function withoutHalves({ name, sql }: Query): Query {
  return { name, sql: name === 'Q78' ? sql.replace('),2) ratio', '),8) ratio') : sql };
}

await runBench(
  `TPC-DS at scale ${scale} against ${PEER}, median of ${runs} runs`,
  async (browser, origin) => {
    const warm = await benchWarm(browser, origin, {
      data,
      queries: readQueries(folder).map(withoutHalves),
      runs,
      mayLeaveOut: true,
    });
    return { ...warm, scale: Number(scale), ...TUNING };
  },
);
