// A module that the engine asks for in each turn, until it is there.
import { messageOf } from './messages.ts';

let isWaiting = false;

/** Whether the engine's last turn ended in waiting for a module. */
export function takeIsWaiting(): boolean {
  const wasWaiting = isWaiting;
  isWaiting = false;
  return wasWaiting;
}

export class Download {
  private state: 'not begun' | 'under way' | 'done' | Error = 'not begun';
  private isAwaited = false;

  constructor(private readonly fetchModule: () => Promise<unknown>) {}

  /** Starts it ahead of need. A failure that no call has waited for is forgotten. */
  begin(): void {
    if (this.state !== 'not begun') return;
    this.state = 'under way';
    this.isAwaited = false;
    this.fetchModule().then(
      () => (this.state = 'done'),
      (error: unknown) => (this.state = this.isAwaited ? new Error(messageOf(error)) : 'not begun'),
    );
  }

  /** Tells whether the module is there. A failed download throws once, and the next call tries again. */
  poll(): boolean {
    if (this.state instanceof Error) {
      const failure = this.state;
      this.state = 'not begun';
      throw failure;
    }
    this.begin();
    this.isAwaited = true;
    isWaiting = this.state !== 'done';
    return !isWaiting;
  }
}
