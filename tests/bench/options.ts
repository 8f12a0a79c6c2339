// The command line of the suites that time a folder of queries.
import { parseArgs } from 'node:util';

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { only: { type: 'string' }, setup: { type: 'string' } },
});

export const ARGUMENTS = positionals;
/** The names of the queries to run, if not all. */
export const ONLY = values.only?.split(',');
/** A statement that planlab runs first. */
export const SETUP = values.setup;

/** Marks a summary whose figures are not those of the whole suite as shipped. */
export const TUNING = { only: ONLY, setup: SETUP };
