// Runs in a blank page: DuckDB-Wasm, started as its own documentation starts it.
import type * as duckdb from '@duckdb/duckdb-wasm';
import { DataType, type Table, util } from 'apache-arrow';
import type { Expected } from './compare.ts';

export type Library = Pick<typeof duckdb, 'AsyncDuckDB' | 'DuckDBDataProtocol' | 'VoidLogger'>;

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

const chosenFiles = (): File[] => [...(document.querySelector('input')?.files ?? [])];
const tableOf = (file: File): string => file.name.slice(0, file.name.indexOf('.'));

/** `folder` is the URL path of the library's worker and WebAssembly. */
export async function startSession({ AsyncDuckDB, DuckDBDataProtocol, VoidLogger }: Library, folder: string) {
  const database = new AsyncDuckDB(new VoidLogger(), new Worker(`${folder}duckdb-browser-eh.worker.js`));
  await database.instantiate(`${location.origin}${folder}duckdb-eh.wasm`);
  const connection = await database.connect();
  await connection.query('SELECT 42');
  performance.mark('first-result');

  const configure = () =>
    connection.query(`
      SET autoinstall_known_extensions = false;
      SET autoload_known_extensions = false;
      SET integer_division = true;
      SET default_null_order = 'nulls_last_on_asc_first_on_desc'`);

  /** Lets SQL read each chosen file by its name, in place. */
  async function registerChosenFiles(directIO = true): Promise<void> {
    for (const file of chosenFiles()) {
      await database.registerFileHandle(file.name, file, DuckDBDataProtocol.BROWSER_FILEREADER, directIO);
    }
  }

  /** Makes a view of each chosen `<table>.parquet`. */
  async function makeViews(): Promise<void> {
    await configure();
    for (const file of chosenFiles()) {
      await connection.query(`CREATE VIEW "${tableOf(file)}" AS SELECT * FROM read_parquet('${file.name}')`);
    }
  }

  return {
    version: () => database.getVersion(),
    registerChosenFiles,

    /** Copies each chosen `<table>.<part>.arrows` into a table of DuckDB's own. It frees each before the next. */
    async addChosenFiles(): Promise<void> {
      await configure();
      const made = new Set<string>();
      for (const file of chosenFiles()) {
        const name = tableOf(file);
        const bytes = new Uint8Array(await file.arrayBuffer());
        await connection.insertArrowFromIPCStream(bytes, { name, create: !made.has(name) });
        made.add(name);
      }
    },

    async attachChosenFiles(): Promise<void> {
      // Without its page buffer, the peer asks the browser for every few bytes, and is many times slower.
      await registerChosenFiles(false);
      await makeViews();
    },

    /** The same, over copies of the files in the peer's own memory. */
    async preloadChosenFiles(): Promise<void> {
      for (const file of chosenFiles()) {
        await database.registerFileBuffer(file.name, new Uint8Array(await file.arrayBuffer()));
      }
      await makeViews();
    },

    /** Ends when the whole result is an Arrow table on the main thread. */
    query: (sql: string) => connection.query(sql),
    answer: async (sql: string) => rowsOf(await connection.query(sql)),
    rowsOf,
  };
}

declare global {
  interface Window {
    peer: ReturnType<typeof startSession>;
  }
}
