// The benchmark's check of answers must be able to fail.
import { expect, test } from '@playwright/test';
import { difference, type Expected } from './compare.ts';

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
