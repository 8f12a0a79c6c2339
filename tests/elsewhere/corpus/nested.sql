SELECT id, xs, ws, [id, k, NULL], [1.5, id], xs[1], xs[-1], xs[k], xs[9], ws[2], len(xs), xs || [id], xs = [5], xs::BIGINT[] FROM l
SELECT id, xs[2:3], xs[2:], xs[:-2], xs[k:2], xs[-2:k], xs[3:1], xs[-9:9] FROM l
SELECT id, list_contains(xs, k), list_contains(xs, 20), k = ANY(xs), 2 = ANY(xs), list_position(xs, 20), list_position(xs, k), array_to_string(xs, '-'), array_to_string(ws, ', ') FROM l
SELECT id, string_split(a, ' '), string_split(a, '.'), string_split(a, p) FROM s WHERE id NOT IN (5, 7)
SELECT id, {'n': id, 'a b': ws}, {'n': id, 'a b': ws}."a b", {'x': [1], 'y': {'z': NULL::INTEGER}}, [[id], []] FROM l -- gap: postgres
SELECT id, m, m['a'], m['z'], map_contains(m, 'b'), map_keys(m), map_values(m), map_entries(m), MAP {1: 'x'} FROM (SELECT id, map(['a', 'b'], [id, k]) AS m FROM l) -- gap: postgres
SELECT id, j, j ->> 'b', j ->> '$.a[1]', j ->> 'a', json_array_length(j) FROM l
SELECT id, j -> 'a', j -> 0, j ->> 1 FROM l -- gap: spark
SELECT id, json_keys(j) FROM l -- gap: postgres
SELECT id, to_json(ws), xs::VARCHAR FROM l -- gap: postgres spark
SELECT id, x FROM l, unnest(xs) u (x)
SELECT id, x, place FROM l LEFT JOIN unnest(ws) WITH ORDINALITY u (x, place) ON TRUE ORDER BY x, id
SELECT id, unnest(xs) AS x, unnest(ws) AS y FROM l
SELECT * FROM unnest(['b', 'Z', NULL]) u (x) ORDER BY x
SELECT xs, count(*) FROM l GROUP BY xs
