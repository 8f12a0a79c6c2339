SELECT count(*), count(i), count(DISTINCT i), sum(i), sum(b), sum(t), sum(d), sum(f), sum(r), sum(DISTINCT i), avg(i), avg(b), avg(d), avg(f), avg(r), avg(DISTINCT d) FROM n
SELECT count(*), sum(i), avg(d), min(f), count_if(yes), bool_and(yes), string_agg(i::VARCHAR), list(i), first(i), any_value(i), median(d), quantile_disc(i, 0.5), mode(i), stddev(f), corr(f, d), arg_min(i, b) FROM n WHERE f > 1e9
SELECT yes, min(d), max(f), min(yes), max(yes), count_if(i > 0), bool_and(i > 0), bool_or(i > 0), bit_and(i), bit_or(b), bit_xor(t) FROM n GROUP BY yes
SELECT count(*) FILTER (WHERE yes), sum(d) FILTER (WHERE i > 0), avg(d) FILTER (WHERE i > 0), count(DISTINCT i) FILTER (WHERE id > 1), sum(14 / i) FILTER (WHERE i <> 0), list(7 % i ORDER BY id) FILTER (WHERE i <> 0), list(id ORDER BY id) FILTER (WHERE yes) FROM n
SELECT string_agg(a, '|' ORDER BY a), string_agg(a ORDER BY k DESC NULLS LAST), string_agg(DISTINCT left(a, 1), '' ORDER BY left(a, 1) DESC), list(k ORDER BY p DESC, id), list(DISTINCT k > 0 ORDER BY k > 0) FROM s
SELECT first(i ORDER BY f DESC), last(i ORDER BY f DESC), first(i ORDER BY id), any_value(i ORDER BY f DESC), sum(i ORDER BY f), arg_min(yes, b), arg_max(id, d), arg_min(yes, abs(b - 1) + id / 10.0), mode(i), mode() WITHIN GROUP (ORDER BY yes DESC) FROM n
SELECT median(i), median(d), median(f), median(r), median(id), median(i::VARCHAR), quantile_cont(f, 0.3), quantile_cont(i, -0.3), quantile_disc(d, 0.4), quantile_disc(id, 0), quantile_disc(i::VARCHAR, 0.9), percentile_disc(0.25) WITHIN GROUP (ORDER BY id DESC), percentile_cont(0.25) WITHIN GROUP (ORDER BY d) FROM n
SELECT median(d), median(-d), median(id::VARCHAR) FROM n WHERE id <> 5
SELECT quantile_cont(d, 0.3) FROM n -- gap: spark
SELECT yes, var_samp(d), var_pop(f), stddev_samp(t), stddev_pop(r), covar_samp(f, t), covar_pop(f, t), corr(f, t), regr_slope(f, t), regr_intercept(f, t), regr_r2(f, t) FROM n GROUP BY yes
SELECT regr_count(f, t), regr_avgx(f, t), regr_avgy(f, t), regr_sxx(f, t), regr_syy(f, t), regr_sxy(f, t), corr(f, id * 0), regr_r2(id * 0, f), regr_slope(f, id * 0) FROM n
SELECT product(f), skewness(t), kurtosis(t), skewness(id * 0) FROM n -- gap: postgres
SELECT id, row_number() OVER (ORDER BY i, id), rank() OVER (ORDER BY i DESC), dense_rank() OVER (ORDER BY i NULLS FIRST), percent_rank() OVER (ORDER BY i), cume_dist() OVER (PARTITION BY yes ORDER BY i), ntile(4) OVER (ORDER BY id), rank() OVER () FROM n
SELECT id, lag(i) OVER o, lead(d, 2) OVER o, lag(i, 1, b) OVER o, lag(i, -1) OVER o, first_value(i) OVER o, last_value(i) OVER o, nth_value(i, 2) OVER o FROM n WINDOW o AS (ORDER BY id)
SELECT id, lag(i IGNORE NULLS) OVER o, last_value(i IGNORE NULLS) OVER o, nth_value(i, 4 IGNORE NULLS) OVER o FROM n WINDOW o AS (ORDER BY id) -- gap: postgres
SELECT id, lag(i, id % 3) OVER (ORDER BY id) FROM n -- gap: spark
SELECT id, sum(i) OVER (ORDER BY i), avg(d) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING), count(*) OVER (), sum(d) OVER (ORDER BY d RANGE 1.5 PRECEDING), count(*) FILTER (WHERE yes) OVER (ORDER BY id), max(DISTINCT f) OVER (PARTITION BY yes), sum(id) OVER (ORDER BY b DESC RANGE BETWEEN 1 PRECEDING AND 2 FOLLOWING), sum(id) OVER (ORDER BY f RANGE 2 PRECEDING) FROM n
SELECT id, list(i) OVER o, string_agg(i::VARCHAR, '/') OVER o, first(i) OVER o, last(i) OVER o, stddev(f) OVER o, count_if(yes) OVER o FROM n WINDOW o AS (ORDER BY id ROWS 2 PRECEDING)
SELECT id, count(DISTINCT i) OVER (ORDER BY id), median(f) OVER (PARTITION BY yes), median(f) OVER (ORDER BY id), list(id ORDER BY id DESC) OVER (PARTITION BY yes) FROM n -- gap: postgres
SELECT id, sum(id) OVER (ORDER BY i GROUPS 1 PRECEDING EXCLUDE TIES) FROM n -- gap: spark
SELECT id, count(*) OVER (ORDER BY d RANGE INTERVAL 700 DAY PRECEDING), count(*) OVER (ORDER BY ts RANGE INTERVAL 7 YEAR PRECEDING), count(*) OVER (ORDER BY ts RANGE INTERVAL 36 HOUR PRECEDING) FROM w
SELECT yes, rank() OVER (ORDER BY sum(d)), sum(sum(i)) OVER () FROM n GROUP BY yes
