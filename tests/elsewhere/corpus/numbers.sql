SELECT id, i + b, i - 1, b * 2, t + t * 0, -i, d + i, d * d, 1 - d, d * 2, f * d, r + r, r * 2, i * 1.5 FROM n
SELECT id, i / b, i % b, i / 2, b / -3, t / 2, d / 3, d / b, f / b, r / 2, d % 2, d % 0.7, f % 2, 7 / 2, -7 % 3 FROM n
SELECT sum(b) / 7, sum(i) % 7, sum(i) * 4000000000, -sum(b) / count(*), sum(d) / sum(i), sum(d * d) * 1.5 FROM n
SELECT i / (b - 2) FROM n -- fails
SELECT f / (b - 2) FROM n -- fails
SELECT i % (b - 2) FROM n -- fails
SELECT i + i FROM n -- fails
SELECT b * b * b FROM n -- fails
SELECT CAST(b AS INTEGER) FROM n -- fails
SELECT id, i & 5, i | b, xor(i, 3), ~i, abs(t) << 0, abs(b) << 3, i >> 1, b >> 70, bit_count(i), 1 + (i & 3) FROM n
SELECT id, nullif(i, 7), least(i, b, 1), greatest(d, f), greatest(i), coalesce(i, d, 0), if(yes, i, b) FROM n
SELECT id, abs(d), abs(f), sign(d), sign(f), sign(i), floor(d), ceil(d), floor(f), ceil(f), floor(i), ceil(r), floor(f * 1e30) FROM n
SELECT id, round(d), round(d, 2), round(d, -2), round(f), round(f, 2), round(f, -1), round(r), round(i, -1), round(b), round(r, 1) FROM n
SELECT id, trunc(d), trunc(d, 1), trunc(d, -2), trunc(f), trunc(f, 2), trunc(f, -1), trunc(i, -1), trunc(b), div(d, 2) FROM n
SELECT id, round(d, t) FROM n WHERE t < 5 -- gap: duckdb spark
SELECT id, sqrt(abs(f)), cbrt(f), power(f, 2), 2 ^ t, exp(t), ln(abs(f)), log10(abs(f)), log2(abs(f)), log(abs(f)), log(3, abs(f)) FROM n
SELECT id, pi() * f, degrees(f), radians(f), sin(f), cos(f), tan(f), cot(f), asin(r / 9), acos(r / 9), atan(f), atan2(f, r) FROM n
SELECT id, sinh(r), cosh(r), tanh(r), asinh(f), acosh(abs(f) + 1), atanh(r / 9), random() < 1 FROM n
SELECT x, isnan(x), isinf(x), isfinite(x), x > 1e300, x = x, floor(x), round(x), trunc(x) FROM (VALUES (1e0), ('NaN'::DOUBLE), ('-Infinity'::DOUBLE), (NULL)) v (x) ORDER BY x
SELECT id, gcd(i, b), lcm(t, 4) FROM n -- gap: spark
SELECT id, factorial(id * 3), width_bucket(f, 0, 10, 4), width_bucket(f, 10, -10, 3) FROM n
SELECT id, f::INTEGER, d::INTEGER, f::DECIMAL(8, 2), d::DECIMAL(8, 2), f::HUGEINT, d::DOUBLE, f::REAL, yes::INTEGER, i::BOOLEAN, f::BOOLEAN, r::DOUBLE FROM n
SELECT id, i::VARCHAR, d::VARCHAR, (d * d)::VARCHAR, (d + 1)::VARCHAR, f::VARCHAR, r::VARCHAR, yes::VARCHAR, 'n' || i, concat(yes, d) FROM n
SELECT x::INTEGER, x::DOUBLE, x::DECIMAL(5, 1), x::BOOLEAN FROM (VALUES (' 1 '), ('0'), (NULL)) v (x)
SELECT TRY_CAST(x AS INTEGER), TRY_CAST(x AS DOUBLE), TRY_CAST(x AS DECIMAL(3, 1)), TRY_CAST(x AS BOOLEAN), TRY_CAST(x AS DATE), TRY_CAST(x AS TIMESTAMP) FROM (VALUES ('12'), ('1.55'), ('n/a'), ('true'), ('2024-02-29'), ('2023-02-29'), ('99999999999'), (NULL)) v (x)
SELECT id, TRY_CAST(b AS INTEGER), TRY_CAST(f * 100 AS SMALLINT), TRY_CAST(d AS DECIMAL(3, 1)), TRY_CAST(d AS SMALLINT) FROM n
SELECT id, i IN (7, NULL), i NOT IN (0, 2.5), d BETWEEN 0 AND b, i IS DISTINCT FROM b, yes IS NOT TRUE, NOT yes, yes < (i > 0), (i = 7) IS NULL, f = d FROM n
SELECT 9223372036854775807, -2147483648, 12345678901234567890123, 1e-7, 0.1::REAL, 5::DECIMAL(3, 0), NULL, 3::TINYINT, '\x00a\xFF'::BLOB
