// Runs in a blank page: the built site's worker, behind promises.
import { startWorker } from '../../web/worker/js/client.ts';
import type { AttachedFile } from '../../web/worker/js/messages.ts';

interface Ending {
  Done?: { call: number; reply: unknown };
  Failed?: { call: number; failure: { kind: string; message: string } };
  Trapped?: { message: string };
}

interface Pending {
  resolve(reply: unknown): void;
  reject(error: Error): void;
}

interface Trace {
  id: number;
  steps: unknown[];
}

export type Row = (string | null)[];

export interface Table {
  columns: { type_name: string }[];
  rows: Row[];
}

interface ResultInfo {
  id: number;
  columns: Table['columns'];
  rows: number;
  first_rows: Row[];
}

export class Harness {
  /** The message of each `Trapped` event so far. */
  readonly traps: string[] = [];
  readonly worker = startWorker((json) => this.settle(json));
  lastCall = 0;
  private lastFile = 0;
  private readonly pending = new Map<number, Pending>();

  private settle(json: string): void {
    const { Done, Failed, Trapped } = JSON.parse(json) as Ending;
    if (Done) this.pending.get(Done.call)?.resolve(Done.reply);
    if (Failed)
      this.pending.get(Failed.call)?.reject(new Error(`${Failed.failure.kind}: ${Failed.failure.message}`));
    if (Trapped) {
      this.traps.push(Trapped.message);
      for (const call of this.pending.values()) call.reject(new Error(`trapped: ${Trapped.message}`));
    }
  }

  call<Reply>(request: unknown, files?: AttachedFile[]): Promise<Reply> {
    const id = ++this.lastCall;
    return new Promise((resolve, reject) => {
      this.pending.set(id, { resolve, reject });
      this.worker.send(JSON.stringify({ id, request }), files);
    });
  }

  /** Makes a table of each file in the page's file input. */
  async addChosenFiles(): Promise<void> {
    for (const file of document.querySelector('input')?.files ?? []) {
      const id = ++this.lastFile;
      const source = { name: file.name, files: [{ id, path: file.name, bytes: file.size }], options: {} };
      await this.call({ AddFile: { source, table: null } }, [{ id, file }]);
    }
  }

  async trace(sql: string): Promise<Trace> {
    return (await this.call<{ Traced: Trace }>({ Submit: { sql } })).Traced;
  }

  /** Runs a trace's last step, and brings all of its rows over. */
  async table({ id, steps }: Trace): Promise<Table> {
    const request = { RunStep: { trace: id, step: steps.length - 1, check: false } };
    const { result } = (await this.call<{ Ran: { result: ResultInfo } }>(request)).Ran;
    let rows = result.first_rows;
    while (rows.length < result.rows) {
      const page = { result: result.id, offset: rows.length, count: result.rows - rows.length };
      const more = (await this.call<{ Rows: Row[] }>({ Rows: page })).Rows;
      if (more.length === 0) throw new Error(`only ${rows.length} of ${result.rows} rows arrived`);
      rows = rows.concat(more);
    }
    return { columns: result.columns, rows };
  }

  async run(trace: Trace): Promise<Row[]> {
    return (await this.table(trace)).rows;
  }

  async query(sql: string): Promise<Row[]> {
    return this.run(await this.trace(sql));
  }
}

declare global {
  interface Window {
    Harness: typeof Harness;
  }
}

window.Harness = Harness;
