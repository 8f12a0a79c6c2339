SELECT e.name, d.name FROM emp e FULL JOIN dept d ON e.dept_id = d.id AND e.sal > 50
SELECT e.name, d.name FROM emp e FULL JOIN dept d ON e.dept_id < d.id -- gap: postgres
SELECT e.name, d.name, b.emp_id FROM emp e RIGHT JOIN (dept d LEFT JOIN bonus b ON b.emp_id = d.id) ON e.dept_id IS NOT DISTINCT FROM b.emp_id
SELECT * FROM emp e SEMI JOIN dept d ON e.dept_id = d.id ANTI JOIN bonus b ON b.emp_id = e.id
SELECT name FROM dept WHERE id NOT IN (SELECT dept_id FROM emp)
SELECT name FROM emp WHERE dept_id IN (SELECT id FROM dept) OR NOT EXISTS (SELECT 1 FROM bonus WHERE emp_id = emp.id)
SELECT id, i IN (SELECT b FROM n), b NOT IN (SELECT t FROM n WHERE t > 0), i IN (SELECT b FROM n WHERE id > 9), i > ANY (SELECT b FROM n), i >= ALL (SELECT m.b FROM n m WHERE m.id < n.id) FROM n
SELECT id FROM n WHERE i > ALL (SELECT b FROM n WHERE b < 4) AND d <> ANY (SELECT b FROM n)
SELECT id FROM n WHERE (i, b) NOT IN (SELECT t + 4, b FROM n WHERE id < 4)
SELECT dept_id, sum(sal) > ANY (SELECT sal FROM emp) FROM emp GROUP BY dept_id HAVING count(*) IN (SELECT id FROM dept)
SELECT name, (SELECT count(*) FROM emp WHERE dept_id = d.id), (SELECT max(sal) FROM emp WHERE id > d.id), (SELECT name FROM emp WHERE id = d.id) FROM dept d
SELECT (SELECT name FROM emp WHERE dept_id = d.id) FROM dept d -- fails
SELECT name, (SELECT name FROM emp WHERE dept_id = d.id ORDER BY id DESC LIMIT 1) FROM dept d
SELECT name, (SELECT sum(sal + d.id) FROM emp) FROM dept d
SELECT name, CASE WHEN id > 1 THEN (SELECT max(id) FROM emp WHERE dept_id = d.id) END FROM dept d
SELECT name FROM dept d WHERE EXISTS (SELECT 1 FROM emp e WHERE EXISTS (SELECT 1 FROM bonus b WHERE b.emp_id = e.id AND b.emp_id = d.id)) -- gap: spark@0
SELECT name FROM dept d WHERE EXISTS (SELECT 1 FROM emp WHERE dept_id = d.id UNION SELECT 1 FROM bonus WHERE emp_id > d.id)
SELECT name FROM dept d WHERE id IN (SELECT count(*) FROM emp WHERE id > d.id GROUP BY dept_id)
SELECT d.name, t.* FROM dept d LEFT JOIN LATERAL (SELECT name, sal + d.id AS x FROM emp WHERE dept_id = d.id ORDER BY id LIMIT 1) t ON TRUE
SELECT d.name, t.* FROM dept d, LATERAL (SELECT count(*) AS c, max(sal) AS m FROM emp WHERE dept_id = d.id) t
SELECT d.name, t.* FROM dept d, LATERAL (SELECT id, rank() OVER (ORDER BY sal) AS r FROM emp WHERE id > d.id) t
SELECT d.name, t.* FROM dept d, LATERAL (VALUES (d.id), (d.id + 1)) t (x)
SELECT e.name, d.name FROM emp e LEFT JOIN dept d ON d.id = e.dept_id AND d.id IN (SELECT emp_id FROM bonus)
SELECT sum((SELECT max(id) FROM dept WHERE id <= e.id)) FROM emp e GROUP BY (SELECT count(*) FROM bonus WHERE emp_id = e.id)
SELECT dept_id, (SELECT name FROM dept WHERE id = dept_id) FROM emp GROUP BY dept_id ORDER BY (SELECT count(*) FROM bonus WHERE emp_id = dept_id), dept_id
SELECT yes, i, grouping(yes, i), count(*), sum(d) FROM n GROUP BY CUBE (yes, i) HAVING count(*) > 0 ORDER BY 3, 1, 2
SELECT i % 2, grouping(i % 2), max(f) FROM n GROUP BY GROUPING SETS ((i % 2), (i % 2), ())
SELECT 1 AS one FROM n HAVING count(*) > 1
SELECT 1 AS one FROM (SELECT count(*) FROM n WHERE i > 2000000000)
SELECT 'x' AS c, i + 1 AS k, count(*) FROM n GROUP BY 1, 2 ORDER BY k DESC NULLS LAST
SELECT i FROM n INTERSECT ALL SELECT 7 FROM n WHERE id < 4 UNION ALL (SELECT i FROM n EXCEPT ALL SELECT t + 4 FROM n)
SELECT i FROM n UNION SELECT d FROM n EXCEPT SELECT NULL ORDER BY 1 DESC LIMIT 4 OFFSET 1
(SELECT a FROM s ORDER BY a LIMIT 2) UNION ALL SELECT 'B' UNION ALL SELECT NULL ORDER BY 1
SELECT DISTINCT ON (i) i, id FROM n ORDER BY i, id DESC
SELECT DISTINCT i + 1 AS k, yes FROM n ORDER BY k, yes
SELECT id FROM n ORDER BY f DESC OFFSET 2
SELECT id FROM n QUALIFY row_number() OVER (PARTITION BY yes ORDER BY id) = 1
SELECT count(*) FROM (SELECT i FROM n LIMIT 99999999999 OFFSET 1)
WITH t AS MATERIALIZED (SELECT i, count(*) AS c FROM n GROUP BY i) SELECT * FROM t a JOIN t b USING (c) WHERE a.i < (SELECT max(i) FROM t)
WITH RECURSIVE t (k, x, p) AS (SELECT 1, 1.5, 'a' UNION ALL SELECT k + 1, x + 1, p || k FROM t WHERE k < 5) SELECT * FROM t ORDER BY k
WITH RECURSIVE t (id, depth) AS (SELECT id, 0 FROM emp WHERE id = 1 UNION ALL SELECT e.id, depth + 1 FROM t JOIN emp e ON e.id = t.id + 1) SELECT max(depth) FROM t
WITH RECURSIVE t (k) AS (SELECT 1 UNION SELECT (k + 1) % 3 FROM t) SELECT * FROM t -- gap: spark
WITH RECURSIVE t (k) AS (SELECT 1 UNION ALL SELECT max(k) + 1 FROM t HAVING max(k) < 3) SELECT * FROM t -- gap: spark postgres
SELECT x * 2000000000 FROM generate_series(1, 7, 3) g (x)
SELECT id, x FROM l, generate_series(1, k) g (x)
SELECT id, x FROM l, generate_series(k, 0, -1) g (x)
SELECT * FROM generate_series(DATE '2024-01-30', DATE '2024-02-02', INTERVAL 1 DAY) g (x), range(2) r (y)
SELECT * FROM generate_series(DATE '2024-01-31', DATE '2024-05-01', INTERVAL 1 MONTH) g (x) -- gap: spark
SELECT * FROM (VALUES (1, NULL, 'a'), (2.5, NULL, upper('b')), ((SELECT max(id) FROM n), NULL, NULL)) v (x, y, z)
SELECT id, name FROM emp WHERE FALSE
SELECT e.*, d.* FROM emp e, dept d WHERE e.dept_id = d.id ORDER BY e.id
SELECT count(*) AS c FROM n GROUP BY ROLLUP (i) HAVING grouping(i) < max(b) ORDER BY c DESC
SELECT yes, count(*) FILTER (WHERE min(id) < 3) OVER () FROM n GROUP BY yes
SELECT id FROM dept d WHERE EXISTS (SELECT 1 FROM emp GROUP BY dept_id HAVING sum(id) = d.id)
SELECT id, (SELECT max(sal) + d.id FROM emp), (id, id) IN (SELECT min(id), min(dept_id) FROM emp) FROM dept d
SELECT * FROM dept, (SELECT i, count(*) AS c FROM n GROUP BY i HAVING min(b) IN (1, 3) OR count(*) <= 1 ORDER BY min(b) LIMIT 3) t
