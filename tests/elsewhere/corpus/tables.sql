SELECT * FROM plain
SELECT * FROM german
SELECT * FROM bare
SELECT * FROM events -- gap: postgres
SELECT id, tags, day FROM events
SELECT * FROM people
SELECT * FROM sales
SELECT * FROM parts
UPDATE plain SET price = 0 WHERE id = 1; SELECT * FROM plain
CREATE TABLE "My ""odd"" `table`.x" AS FROM plain; SELECT count(*) FROM "My ""odd"" `table`.x"
CREATE TABLE e (x INTEGER, "Y z" VARCHAR[], "order" DATE); SELECT * FROM e
CREATE TABLE k AS SELECT '\x00a'::BLOB AS b, 'NaN'::DOUBLE AS f, INTERVAL '-1 day 2 hours' AS i, 12345678901234567890123 AS h, NULL AS z; SELECT * FROM k
CREATE VIEW v AS SELECT name FROM emp WHERE sal > 50; PREPARE p AS SELECT * FROM v WHERE name <> $1; EXECUTE p('Ada')
SELECT count(*), sum(o.id) FROM shop_orders o JOIN shop_items i ON i.order_id = o.id
SELECT count(*) FROM sys.options
