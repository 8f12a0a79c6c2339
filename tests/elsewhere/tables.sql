CREATE TABLE n (id INTEGER, i INTEGER, b BIGINT, t TINYINT, d DECIMAL(9, 3), f DOUBLE, r REAL, yes BOOLEAN);
INSERT INTO n VALUES (1, 7, 2, 3, 2.5, 2.5, 0.5, TRUE), (2, -7, 3, -3, -2.555, -3.5, -1.25, FALSE),
  (3, 0, -2, 0, 0, 0.25, 4, TRUE), (4, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
  (5, 2000000000, 4000000000, 100, 123456.789, 1234.5678, 2, FALSE), (6, 7, 1, 1, 1.001, 0.5, 8, NULL);
CREATE TABLE s (id INTEGER, a VARCHAR, p VARCHAR, k BIGINT);
INSERT INTO s VALUES (1, 'Köln am Rhein', 'n', 3), (2, '', '', 0), (3, NULL, NULL, NULL), (4, 'a\b_c%''"`${x};', '\', -2),
  (5, E'Zoo.a,b\n', '.', 20), (6, '  apple  ', 'a%', 1), (7, 'apple', NULL, -9);
CREATE TABLE w (id INTEGER, d DATE, ts TIMESTAMP, k INTEGER);
INSERT INTO w VALUES (1, '2024-01-31', '2024-02-29 13:05:59.75', 1), (2, '2021-01-03', '1969-12-31 23:59:59.999999', -13),
  (3, NULL, NULL, NULL), (4, '2000-12-31', '2001-01-01 00:00:00', 0), (5, '1999-03-15', '2030-07-04 00:30:00', 45);
CREATE TABLE l (id INTEGER, xs INTEGER[], ws VARCHAR[], k INTEGER, j JSON);
INSERT INTO l VALUES (1, [10, 20, 30], ['a', 'B c'], 2, '{"a":[1,"x"],"b":"it''s"}'), (2, [], [], 0, '[1,2]'),
  (3, NULL, NULL, 1, NULL), (4, [NULL, 2], ['z', NULL], -1, '{"a":null}'), (5, [5], ['b', 'Z'], NULL, '3');
