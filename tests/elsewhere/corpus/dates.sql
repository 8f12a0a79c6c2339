SELECT id, d + k, k + d, d - 1, d - DATE '2000-01-01', d + INTERVAL 1 MONTH, ts - INTERVAL '1 year 2 days 03:00:00.5', ts + INTERVAL '-36 hours', d + k * INTERVAL 1 MONTH, ts + to_days(k), date_add('year', k, d) FROM w
SELECT id, ts - d, ts - d > INTERVAL 30 DAY, -(ts - d), EXTRACT(day FROM ts - d), EXTRACT(hour FROM ts - d), EXTRACT(minute FROM ts - d), EXTRACT(second FROM ts - d), k * INTERVAL 90 MINUTE / 2, epoch(k * INTERVAL 1 HOUR) FROM w
SELECT id, year(ts), quarter(ts), month(ts), week(d), day(d), hour(ts), hour(d), minute(ts), second(ts), millisecond(ts), microsecond(ts), epoch(ts), epoch(d) FROM w
SELECT id, decade(d), century(d), millennium(d), century(ts), dayofweek(d), isodow(d), dayofyear(d), isoyear(d), year(d) / 7, days_in_month(d) FROM w
SELECT id, date_trunc('year', ts), date_trunc('quarter', d), date_trunc('month', d), date_trunc('week', d), date_trunc('day', ts), date_trunc('hour', ts), date_trunc('second', ts), date_trunc('millisecond', ts), date_trunc('decade', d), date_trunc('century', d), date_trunc('millennium', d) FROM w
SELECT id, time_bucket(INTERVAL 15 MINUTE, ts), time_bucket(INTERVAL 7 DAY, d) FROM w
SELECT id, time_bucket(INTERVAL 3 MONTH, d) FROM w -- gap: postgres spark
SELECT id, date_diff('year', d, ts), date_diff('quarter', d, ts), date_diff('month', d, ts), date_diff('week', d, ts), date_diff('day', d, ts), date_diff('hour', d, ts), date_diff('minute', d, ts), date_diff('microsecond', d, ts) FROM w
SELECT id, date_sub('year', d, ts), date_sub('week', d, ts), date_sub('day', d, ts), date_sub('hour', d, ts), date_sub('month', d, ts) FROM w WHERE id > 1
SELECT id, age(ts, d), EXTRACT(year FROM age(ts, d)), make_interval(k, 2) FROM w -- gap: spark
SELECT id, make_date(2024, id, 29), make_timestamp(2024, id, 1, 2, 3, 4.5), make_timestamp(k * 100000000001), last_day(d), last_day(ts), dayname(d), monthname(ts), epoch_us(ts), epoch_ms(d), to_timestamp(k) FROM w
SELECT id, make_time(id, 2, 3.5), ts::TIME, ts::TIME + INTERVAL 1 HOUR, TIME '12:00:00' - ts::TIME, d + TIME '01:00:00', hour(ts::TIME) FROM w -- gap: spark
SELECT id, strftime(ts, '%Y-%m-%dT%H:%M:%S.%f at %-d %B, %a %I%p %j %y %%'), strftime(d, '%F %T %b %A %-m'), to_char(d, 'Mon DD, YYYY') FROM w
SELECT strptime(x, '%d/%m/%Y %H:%M'), to_date(left(x, 10), 'DD/MM/YYYY') FROM (VALUES ('17/05/2024 09:30'), (NULL)) v (x)
SELECT try_strptime(x, '%d %b %Y') FROM (VALUES ('17 May 2024'), ('31 Feb 2024')) v (x) -- gap: postgres@0
SELECT id, strftime(d, '%U') FROM w -- gap: postgres spark
SELECT id, d::TIMESTAMP, ts::DATE, d::VARCHAR, ts::VARCHAR, d < ts, least(d, ts), ts::VARCHAR::TIMESTAMP, d::VARCHAR::DATE, (d || ' 10:00:00+02')::TIMESTAMP FROM w
SELECT min(d), max(ts), median(d), median(ts), avg(k * INTERVAL 1 HOUR) FROM w
SELECT sum(ts - d) FROM w -- gap: duckdb
