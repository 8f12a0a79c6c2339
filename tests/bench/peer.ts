// Runs in a blank page: DuckDB-Wasm, started as its own documentation starts it.
import { AsyncDuckDB, DuckDBDataProtocol, VoidLogger } from '@duckdb/duckdb-wasm';
import { DataType, type Table, util } from 'apache-arrow';
import type { Expected } from './compare.ts';

function expected(value: unknown, type: DataType): Expected {
  if (value === null) return null;
  if (DataType.isFloat(type)) return { float: value as number };
  if (DataType.isInt(type)) return { digits: String(value), scale: 0 };
  if (DataType.isDecimal(type))
    return { digits: String(util.BN.new(value as Uint32Array, true)), scale: type.scale };
  if (DataType.isDate(type)) return { text: new Date(value as number).toISOString().slice(0, 10) };
  return { text: String(value) };
}

function rowsOf(table: Table): Expected[][] {
  const columns = table.schema.fields.map(({ type }, index) =>
    Array.from(table.getChildAt(index) ?? [], (value) => expected(value, type)),
  );
  return Array.from({ length: table.numRows }, (_, row) => columns.map((column) => column[row] ?? null));
}

async function start() {
  const database = new AsyncDuckDB(new VoidLogger(), new Worker('/duckdb/duckdb-browser-eh.worker.js'));
  await database.instantiate(`${location.origin}/duckdb/duckdb-eh.wasm`);
  const connection = await database.connect();
  await connection.query('SELECT 42');
  performance.mark('first-result');

  return {
    version: () => database.getVersion(),

    /** Copies each chosen `<table>.<part>.arrows` into a table of DuckDB's own. */
    async addChosenFiles(): Promise<void> {
      await connection.query(`
        SET autoinstall_known_extensions = false;
        SET autoload_known_extensions = false;
        SET integer_division = true;
        SET default_null_order = 'nulls_last_on_asc_first_on_desc'`);
      const made = new Set<string>();
      for (const file of document.querySelector('input')?.files ?? []) {
        const name = file.name.slice(0, file.name.indexOf('.'));
        const bytes = new Uint8Array(await file.arrayBuffer());
        await connection.insertArrowFromIPCStream(bytes, { name, create: !made.has(name) });
        made.add(name);
      }
    },

    /** Lets SQL read each chosen file by its name, in place. */
    async registerChosenFiles(): Promise<void> {
      for (const file of document.querySelector('input')?.files ?? []) {
        await database.registerFileHandle(file.name, file, DuckDBDataProtocol.BROWSER_FILEREADER, true);
      }
    },

    /** Ends when the whole result is an Arrow table on the main thread. */
    query: (sql: string) => connection.query(sql),
    answer: async (sql: string) => rowsOf(await connection.query(sql)),
  };
}

declare global {
  interface Window {
    peer: ReturnType<typeof start>;
  }
}

window.peer = start();
