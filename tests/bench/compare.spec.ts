// The benchmark's check of answers must be able to fail.
import { expect, test } from '@playwright/test';
import { asExpected, difference, type Expected } from './compare.ts';
import { differenceInMeaning, tiedRuns, withTiesBroken } from './ties.ts';

const agree = (cell: string | null, expected: Expected) => difference([[cell]], [[expected]]) === undefined;

test('exact numbers agree only in every digit', () => {
  expect(agree('-0.50', { digits: '-5', scale: 1 })).toBe(true);
  expect(agree('0.50', { digits: '-5', scale: 1 })).toBe(false);
  expect(agree('9007199254740993', { digits: '9007199254740992', scale: 0 })).toBe(false);
  expect(agree('many', { digits: '0', scale: 0 })).toBe(false);
});

test('floats agree up to rounding', () => {
  expect(agree('0.3', { float: 0.1 + 0.2 })).toBe(true);
  expect(agree('0.3000001', { float: 0.3 })).toBe(false);
  expect(agree('', { float: 0 })).toBe(false);
});

test('NULL is not empty text', () => {
  expect(agree(null, null)).toBe(true);
  expect(agree('', null)).toBe(false);
  expect(agree(null, { text: '' })).toBe(false);
});

test('shape and order count', () => {
  const [a, b] = [{ text: 'a' }, { text: 'b' }];
  expect(difference([['a']], [[a], [b]])).toBe('1 rows, but the peer has 2');
  expect(difference([['a']], [[a, b]])).toBe('1 columns, but the peer has 2');
  expect(difference([['b'], ['a']], [[a], [b]])).toContain('row 1, column 1');
});

test("of planlab's own answer, only floats may differ", () => {
  const columns = [{ type_name: 'DOUBLE' }, { type_name: 'DECIMAL(20,12)' }];
  const reference = asExpected({
    columns,
    rows: [
      ['0.3', '0.300000000000'],
      ['NaN', null],
    ],
  });
  const differs = (...row: string[]) => difference([row, ['NaN', null]], reference);
  expect(differs('0.30000000000000004', '0.300000000000')).toBeUndefined();
  expect(differs('0.3', '0.300000000001')).toContain('column 2');
});

/** One row for each letter. */
const letters = (text: string): Expected[][] => [...text].map((letter) => [{ text: letter }]);

test('ties are broken after the outermost ORDER BY, and the LIMIT goes', () => {
  expect(withTiesBroken('SELECT a, b FROM t ORDER BY abs(c) LIMIT 100;\n', 2)).toEqual([
    'SELECT a, b FROM t ORDER BY abs(c) \n, 1 ASC NULLS LAST, 2 ASC NULLS LAST',
    'SELECT a, b FROM t ORDER BY abs(c) \n, 1 DESC NULLS FIRST, 2 DESC NULLS FIRST',
  ]);
  const inner = 'SELECT a FROM (SELECT a FROM t ORDER BY abs(c) LIMIT 5)';
  expect(withTiesBroken(inner, 1)[0]).toBe(`${inner}\nORDER BY 1 ASC NULLS LAST`);
});

test('a run of ties ends where both orders have had the same rows', () => {
  expect(tiedRuns(letters('zaabcde'), letters('zbaaced'))).toEqual(['z', 'aab', 'c', 'de'].map(letters));
  expect(() => tiedRuns(letters('ab'), letters('ac'))).toThrow('different rows');
});

test('only tied rows may trade places, also across a LIMIT', async () => {
  // The runs are ab, c and def.
  const ask = async (sql: string) => letters(sql.includes('DESC') ? 'bacfed' : 'abcdef');
  const sql = 'SELECT letter FROM t ORDER BY hidden LIMIT 5';
  const differs = (ours: string) =>
    differenceInMeaning(
      sql,
      [...ours].map((cell) => [cell]),
      letters('abcde'),
      ask,
    );
  expect(await differs('bacfd')).toBeUndefined();
  expect(await differs('acbde')).toContain('row 2');
  expect(await differs('aacde')).toContain('row 2');
  expect(await differs('abdef')).toContain('row 3');
  expect(await differs('abcdx')).toContain('row 5');
  expect(await differs('abcd')).toBe('4 rows, but the peer has 5');
});
