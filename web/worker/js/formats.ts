// The module with the readers and writers. It is downloaded on first use, and each job gets a fresh instance, so
// its memory is given back afterwards, and a file that makes it trap does the engine no harm.
import init, { __wbg_reset_state as renewInstance, Job } from 'planlab-formats';
import wasmUrl from 'planlab-formats/wasm';
import { compile } from './compile.ts';
import { Download } from './download.ts';
import { takePanic } from './host.ts';
import { messageOf } from './messages.ts';

const download = new Download(async () => init({ module_or_path: await compile(wasmUrl) }));

export function loadFormats(): boolean {
  return download.poll();
}

/** One file that is read or written. Jobs never overlap, as long calls take turns. */
export class FormatsJob {
  private job: Job | undefined;

  constructor(private readonly files: Blob[]) {}

  /** Gives the answer as JSON. What it throws says why the module trapped. */
  ask(orderJson: string, bytes: Uint8Array): string {
    try {
      this.job ??= new Job(this.files);
      return this.job.obey(orderJson, bytes);
    } catch (cause) {
      // Rust aborts without a panic only when it cannot allocate.
      const message = messageOf(cause);
      const panic = takePanic()?.split('\n').at(-1);
      throw new Error(panic ?? (/unreachable/i.test(message) ? 'it ran out of memory' : message), { cause });
    }
  }

  /** The bytes that go with the last answer. */
  takeBytes(): Uint8Array {
    return this.job?.takeBytes() ?? new Uint8Array();
  }

  end(): void {
    if (this.job) renewInstance();
  }
}
