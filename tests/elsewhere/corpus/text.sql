SELECT id, a, length(a), strlen(a), bit_length(a), lower(a), upper(a), reverse(a), ascii(a), hex(a), md5(a), hex(k), to_hex(k) FROM s
SELECT id, initcap(a) FROM s WHERE id IN (1, 2, 3, 6) -- gap: duckdb
SELECT id, a || p, concat(a, p, k), concat_ws(p, a, NULL, 'x'), quote_literal(a), format('%s is %L', a, k) FROM s
SELECT id, substring(a, 2), substring(a, 2, 3), substring(a, k), substring(a, k, 5), substring(a, 0, 2), substring(a, -1, 3), substring(a, 1, abs(k)) FROM s
SELECT id, left(a, 2), right(a, 2), left(a, k), right(a, k), left(a, -1), right(a, 0) FROM s
SELECT id, trim(a), ltrim(a), rtrim(a), trim(a, 'a e'), ltrim(a, p), rtrim(a, p), lpad(a, 7), rpad(a, 7), lpad(a, k, 'xy'), rpad(a, k, 'ö'), repeat(p, k) FROM s
SELECT id, replace(a, p, '-'), translate(a, 'aöp', 'AO'), overlay(a PLACING 'X' FROM 2), overlay(a PLACING 'XY' FROM 2 FOR 4), split_part(a, ' ', 2), split_part(a, '.', -1) FROM s
SELECT id, strpos(a, p), contains(a, p), starts_with(a, p), ends_with(a, p), chr(id * 100), chr(128000 + id) FROM s
SELECT id, levenshtein(a, 'ample') FROM s WHERE id > 1 -- gap: postgres
SELECT id, damerau_levenshtein(a, 'paple'), printf('%03d %s', k, a) FROM s WHERE id > 1 -- gap: postgres spark
SELECT id, a LIKE '%l_%', a LIKE '%\%', a LIKE 'a\b%', a NOT LIKE p, a LIKE '%' || p || '%', a LIKE '%!_c!%%' ESCAPE '!', a ILIKE 'kÖ%', a ILIKE 'A\B%', a ILIKE '%!_C%' ESCAPE '!' FROM s
SELECT id, a ~ 'l.$', a ~ 'b$', a ~ 'b.', a ~* '^zoo', a !~ '\bam\b', regexp_full_match(a, 'a\w+|'), a SIMILAR TO '(a|K)%[en]', a ~ '[^a-z\s]{2}' FROM s
SELECT id, regexp_extract(a, '[a-z]+'), regexp_extract(a, '(\w)(p+)', 2), regexp_substr(a, 'p+'), regexp_count(a, 'p'), substring(a FROM 'a(.)') FROM s
SELECT id, regexp_replace(a, 'p', '$1'), regexp_replace(a, '(p)|n', '<\1\&>7', 'g'), regexp_replace(a, '(P)', '\17\\', 'i'), regexp_replace(a, 'x*', '-') FROM s
SELECT id, a ~ p FROM s WHERE id = 1 -- gap: postgres spark
SELECT a FROM s ORDER BY a
SELECT upper(a) || lower(a) AS x FROM s ORDER BY x DESC
SELECT x, x < 'a', least(x, 'a'), CASE WHEN x = 'a' THEN 'Z' ELSE 'b' END < 'a' FROM (VALUES ('a'), ('B'), ('é'), ('f')) v (x) ORDER BY x
SELECT min(CASE WHEN id > 2 THEN 'a' ELSE 'B' END), max(lower(a)), max(k::VARCHAR) FROM s
SELECT 'it''s \ \n "x" `y` ${z} ;-- /*' AS "a ""b"" `c` 'd'; \", E'1\n\t2' AS "Select", 3 AS "MixedCase", id AS "ö.x" FROM s WHERE id = 1
SELECT id AS a_name_that_is_much_longer_than_the_sixty_three_bytes_of_postgresql_1, k AS a_name_that_is_much_longer_than_the_sixty_three_bytes_of_postgresql_2 FROM s ORDER BY 2, 1
