// Compares planlab's answer with the peer's, cell by cell and in order.
import type { Row, Table } from '../worker/harness.ts';

/** One of the peer's cells. An exact number is its digits with the point `scale` places from the right. */
export type Expected = null | { text: string } | { float: number } | { digits: string; scale: number };

/** Floats are summed in different orders, so their last digits may differ. */
const FLOAT_TOLERANCE = 1e-9;

function sameExactNumber(cell: string, digits: string, scale: number): boolean {
  const parts = /^(-?\d+)(?:\.(\d+))?$/.exec(cell);
  if (!parts) return false;
  const [, whole = '', fraction = ''] = parts;
  return BigInt(whole + fraction) * 10n ** BigInt(scale) === BigInt(digits) * 10n ** BigInt(fraction.length);
}

function sameCell(cell: string | null, expected: Expected): boolean {
  if (cell === null || expected === null) return cell === expected;
  if ('text' in expected) return cell === expected.text;
  if ('digits' in expected) return sameExactNumber(cell, expected.digits, expected.scale);
  return cell !== '' && Math.abs(Number(cell) - expected.float) <= FLOAT_TOLERANCE * Math.abs(expected.float);
}

/** One of planlab's own answers as the reference: all but its floats must be printed alike. */
export function asExpected({ columns, rows }: Table): Expected[][] {
  const isFloat = columns.map(({ type_name }) => /^(DOUBLE|REAL|FLOAT)/.test(type_name));
  return rows.map((row) =>
    row.map((cell, at) => {
      if (cell === null) return null;
      return isFloat[at] && Number.isFinite(Number(cell)) ? { float: Number(cell) } : { text: cell };
    }),
  );
}

/** Describes the first difference, if there is one. */
export function difference(ours: Row[], theirs: Expected[][]): string | undefined {
  if (ours.length !== theirs.length) return `${ours.length} rows, but the peer has ${theirs.length}`;
  for (const [index, expected] of theirs.entries()) {
    const row = ours[index] ?? [];
    if (row.length !== expected.length) return `${row.length} columns, but the peer has ${expected.length}`;
    const column = expected.findIndex((cell, at) => !sameCell(row[at] ?? null, cell));
    if (column >= 0) {
      const [got, wanted] = [row[column], expected[column]].map((cell) => JSON.stringify(cell));
      return `row ${index + 1}, column ${column + 1} is ${got}, but the peer has ${wanted}`;
    }
  }
  return undefined;
}
