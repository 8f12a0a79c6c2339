// Working in turns, between which a worker takes in its messages.
import { takePanic } from './host.ts';
import { messageOf } from './messages.ts';

const MEGABYTE = 1 << 20;

export class Turns {
  // A timer would be held back by 4 ms or more each time; a channel is not.
  private readonly channel = new MessageChannel();
  private isQueued = false;
  private isTimed = false;

  constructor(private readonly take: () => void) {
    this.channel.port1.onmessage = () => {
      this.isQueued = false;
      take();
    };
  }

  /** At once if the worker is idle, and else after the messages that have come by now. */
  now(): void {
    if (!this.isQueued) this.take();
  }

  /** After the messages that have come by now. */
  soon(): void {
    if (!this.isQueued) this.channel.port2.postMessage(null);
    this.isQueued = true;
  }

  /** Or sooner. A turn too many does no harm, so no timer is ever cleared. */
  after(milliseconds: number): void {
    if (this.isQueued || this.isTimed) return;
    this.isTimed = true;
    setTimeout(() => {
      this.isTimed = false;
      this.soon();
    }, milliseconds);
  }
}

/** Says what a trapped module did: "ran out of memory…". Rust aborts without a panic only when it cannot allocate. */
export function causeOf(error: unknown, memory: WebAssembly.Memory): string {
  const message = messageOf(error);
  const panic = takePanic();
  if (panic !== undefined) return panic;
  if (/call stack|recursion/i.test(message)) return 'ran out of stack: the query is nested too deeply.';
  if (/unreachable/i.test(message)) {
    return `ran out of memory while holding ${Math.round(memory.buffer.byteLength / MEGABYTE)} MB.`;
  }
  return `stopped: ${message}`;
}
