// Collects planlab's answers beside a reference's, and judges them.
import type { Row } from '../worker/harness.ts';
import type { Expected } from './compare.ts';
import type { Query } from './queries.ts';
import { differenceInMeaning } from './ties.ts';

export interface Answers extends Query {
  ours: Row[];
  theirs: Expected[][];
}

/** An engine's message, without what Playwright wraps it in. */
export function messageOf(error: unknown): string {
  const [line = ''] = (error instanceof Error ? error.message : String(error)).split('\n');
  return line.replace(/^\w+\.evaluate: (Error: )?/, '');
}

/** Names the query in the error, if `work` fails. */
export function naming<Result>(name: string, work: Promise<Result>): Promise<Result> {
  return work.catch((cause) => Promise.reject(new Error(`${name}: ${messageOf(cause)}`, { cause })));
}

/** Throws unless all agree. Asking the reference about ties may raise its memory, so measure that first. */
export async function requireAgreement(
  answers: Answers[],
  ask: (sql: string) => Promise<Expected[][]>,
): Promise<void> {
  const faults = new Set<string>();
  for (const { name, sql, ours, theirs } of answers) {
    const fault = await naming(name, differenceInMeaning(sql, ours, theirs, ask));
    if (fault !== undefined) faults.add(`${name}: ${fault}`);
  }
  if (faults.size > 0) throw new Error(`the answers disagree\n${[...faults].join('\n')}`);
}
