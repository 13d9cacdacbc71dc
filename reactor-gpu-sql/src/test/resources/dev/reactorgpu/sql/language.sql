-- One query to a line. DuckDB runs the same text, or what follows " <=> DuckDB: ". A query that ends with an ORDER BY has its order checked.
SELECT 1, 'a', NULL, 1.50, 1e3, 3000000000, 123456789012345678901, true, 'it''s', 'grüße 😀'
SELECT * FROM (VALUES (1, 'a', NULL), (2.5, NULL, NULL)) v
VALUES (1 + 1, upper('a')), ((SELECT max(id) FROM people), 'b')
TABLE cities
select ID, Name from PEOPLE order by id;
SELECT p.*, c.* FROM people p JOIN cities c ON p.city = c.city
SELECT * FROM people JOIN cities USING (city)
SELECT * FROM people NATURAL FULL JOIN cities
SELECT city, people.city, cities.city FROM people RIGHT JOIN cities USING (city)
SELECT * EXCLUDE (tags, address, seen, stamp) FROM people
SELECT * REPLACE (size * 2 AS size) FROM cities
SELECT id FROM people SEMI JOIN cities ON people.city = cities.city
SELECT id FROM people ANTI JOIN cities USING (city)
SELECT id, size FROM people CROSS JOIN cities WHERE id < size
SELECT id, size FROM people, cities WHERE people.city IS NOT DISTINCT FROM cities.city AND id + 1 = size - 1
SELECT a.id, b.id, size FROM people a LEFT JOIN (people b JOIN cities c ON b.city = c.city) ON a.id = b.id + 1
SELECT id, size FROM people p LEFT JOIN cities c ON p.city = c.city AND c.size IN (SELECT id FROM people)
SELECT id, size FROM people p LEFT JOIN cities c ON c.size = (SELECT max(size) FROM cities m WHERE m.city = p.city) <=> DuckDB: SELECT id, size FROM (SELECT id, (SELECT max(size) FROM cities m WHERE m.city = p.city) AS most FROM people p) LEFT JOIN cities ON size = most
SELECT id, size FROM cities c RIGHT JOIN people p ON p.city = c.city AND EXISTS (SELECT 1 FROM people o WHERE o.id = c.size) <=> DuckDB: SELECT id, size FROM (SELECT * FROM cities WHERE size IN (SELECT id FROM people)) c RIGHT JOIN people p ON p.city = c.city
SELECT id, n FROM people p, LATERAL (SELECT count(*) AS n FROM people o WHERE o.id < p.id) x
SELECT id, older FROM people p LEFT JOIN LATERAL (SELECT name AS older FROM people o WHERE o.born < p.born ORDER BY born DESC LIMIT 1) x ON true
SELECT id, tag FROM people, UNNEST(tags) AS t(tag)
SELECT id, tag FROM people LEFT JOIN UNNEST(tags) AS t(tag) ON true
SELECT id, tag FROM people CROSS JOIN UNNEST(people.tags) t(tag) WHERE tag <> 'b'
SELECT x FROM UNNEST([3, 1, NULL]) u(x)
SELECT id, upper(unnest(tags)) FROM people
SELECT id FROM people p WHERE EXISTS (SELECT 1 FROM UNNEST(p.tags) u(tag) WHERE tag = 'b')
SELECT id, (SELECT count(*) FROM UNNEST(tags) u(tag)), (SELECT o.tags FROM people o WHERE o.id = p.id + 1) FROM people p
SELECT id, (SELECT max(size) FROM cities WHERE size < p.address.zip) FROM people p
SELECT address.street, p.address.ZIP, (address).zip, address['zip'], tags[1], tags[-1], len(tags) FROM people p
SELECT id, (id, city) IN (SELECT size, city FROM cities), (id, city) NOT IN (SELECT size, city FROM cities) FROM people <=> DuckDB: SELECT id, m, NOT m FROM (SELECT id, (SELECT CASE WHEN bool_or(id = size AND p.city = c.city) THEN true WHEN bool_or((id = size AND p.city = c.city) IS NULL) THEN NULL ELSE false END FROM cities c) m FROM people p)
SELECT id FROM people WHERE (id, city) NOT IN (SELECT size, city FROM cities) <=> DuckDB: SELECT id FROM people p WHERE NOT EXISTS (SELECT 1 FROM cities c WHERE (id = size AND p.city = c.city) IS NOT FALSE)
SELECT id FROM people WHERE (id, city) IN ((1, 'Oslo'), (2, 'Oslo')) OR (id, name) = (3, 'Chidi')
SELECT id FROM people WHERE city NOT IN (SELECT city FROM cities)
SELECT id FROM people WHERE city NOT IN (SELECT city FROM cities WHERE false)
SELECT id, id = ANY (ARRAY[1, 3]), id > ALL (SELECT size FROM cities WHERE size < 3), id IN (VALUES (1), (4)) FROM people
SELECT id FROM people p WHERE score > (SELECT avg(score) FROM people o WHERE o.score <> p.score) OR pay = (SELECT max(pay) FROM people)
SELECT (WITH w AS (SELECT size FROM cities WHERE city = p.city) SELECT (SELECT count(*) FROM w) + (SELECT max(size) FROM w)) FROM people p
WITH people AS (SELECT id * 2 AS id FROM people), b(x) AS MATERIALIZED (SELECT id FROM people) SELECT * FROM b, people WHERE x = id ORDER BY 1
SELECT id FROM people UNION SELECT size FROM cities UNION ALL SELECT 1 ORDER BY id DESC
SELECT city FROM people EXCEPT ALL SELECT city FROM cities INTERSECT SELECT 'Oslo'
SELECT NULL AS x UNION ALL SELECT 1.5 UNION ALL SELECT 2
SELECT x, count(*) FROM (SELECT NULL AS x FROM people) GROUP BY x
SELECT * FROM ((SELECT id FROM people) EXCEPT (SELECT 1) ORDER BY 1 LIMIT 2) t
SELECT * FROM (SELECT id FROM people ORDER BY id DESC) LIMIT 2
SELECT id FROM people ORDER BY city DESC NULLS FIRST, id LIMIT 2 OFFSET 1
SELECT id FROM people ORDER BY -id OFFSET 3
SELECT id FROM people ORDER BY id FETCH FIRST 2 ROWS ONLY
SELECT id FROM people LIMIT 0
SELECT -id AS id, name FROM people ORDER BY id
SELECT city, id FROM people ORDER BY ALL
SELECT DISTINCT city, id % 2 AS odd FROM people ORDER BY id % 2 DESC, 1
SELECT id + 1 AS next, next * 2 AS twice FROM people WHERE twice > 4 ORDER BY twice + 1
SELECT upper(city) AS c, count(*) AS n FROM people GROUP BY c HAVING n > 1 ORDER BY n
SELECT upper(city), sum(pay) AS pay FROM people GROUP BY 1 HAVING pay > 10 ORDER BY sum(pay) DESC
SELECT city, id % 2, count(*) FROM people GROUP BY ALL
SELECT (id % 2) + 1, score, count(*) FROM people GROUP BY id % 2, score
SELECT (SELECT max(size) FROM cities c WHERE c.city = p.city) AS s, count(*) FROM people p GROUP BY s
SELECT city, active, grouping(city), grouping(city, active), sum(id), count(DISTINCT name) FROM people GROUP BY CUBE (city, active)
SELECT city, active, id, count(*) FROM people GROUP BY city, ROLLUP ((active, id)) HAVING grouping(id) = 1 OR id > 2
SELECT city, count(*) FROM people WHERE id < 0 GROUP BY GROUPING SETS ((city), (), ())
SELECT a, b FROM (SELECT id AS a, id AS b FROM people) GROUP BY ROLLUP (a), b
SELECT count(*), count(), sum(id), min(name), avg(pay) FROM people WHERE id < 0
SELECT 1 FROM people HAVING count(*) > 1
SELECT avg(id), avg(pay), avg(DISTINCT pay), avg(score), sum(active), count_if(active), bool_and(active), bool_or(active), every(id > 0) FROM people <=> DuckDB: SELECT avg(id), avg(pay), avg(DISTINCT pay), avg(score), sum(active), count_if(active), bool_and(active), bool_or(active), bool_and(id > 0) FROM people
SELECT city, var_pop(id), var_samp(id), stddev_pop(id), stddev(id), covar_pop(id, score), covar_samp(id, score) FROM people GROUP BY city
SELECT median(id), quantile(id, 0.5), quantile_cont(id, 0.3), quantile_disc(id, 0.3), percentile_cont(0.25) WITHIN GROUP (ORDER BY id), percentile_disc(0.5) WITHIN GROUP (ORDER BY id), corr(id, score) FROM people
SELECT string_agg(name, '; ' ORDER BY id DESC), string_agg(DISTINCT city ORDER BY city), array_agg(id ORDER BY name), list(id ORDER BY -id), first(name ORDER BY born), last(name ORDER BY id), arg_max(name, id), min_by(name, id), any_value(id * 0) FROM people
SELECT city, count(*) FILTER (WHERE active), sum(pay) FILTER (WHERE id IN (SELECT size FROM cities)) FROM people GROUP BY city
SELECT id, sum(id) OVER (ORDER BY city), sum(id) OVER (), avg(pay) OVER (PARTITION BY city), last_value(id) OVER (ORDER BY id), count(DISTINCT city) OVER () FROM people
SELECT id, rank() OVER w, percent_rank() OVER w, cume_dist() OVER w, sum(id) OVER (v ORDER BY id ROWS 1 PRECEDING), rank() OVER () FROM people WINDOW w AS (ORDER BY city DESC), v AS (PARTITION BY active)
SELECT id, lag(name, 0) OVER (ORDER BY id), lead(city, 1, '-') OVER (ORDER BY id), nth_value(id, 2) OVER (ORDER BY id), ntile(2) OVER (ORDER BY id) FROM people
SELECT id, count(*) OVER (ORDER BY born RANGE BETWEEN INTERVAL 400 DAY PRECEDING AND CURRENT ROW), sum(id) OVER (ORDER BY pay DESC RANGE BETWEEN 1.5 PRECEDING AND 100 FOLLOWING), count(*) OVER (ORDER BY seen RANGE INTERVAL '36' HOUR PRECEDING) FROM people
SELECT count(*) FROM (SELECT row_number() OVER () AS n FROM people) WHERE n <= 3
SELECT city, sum(pay), sum(sum(pay)) OVER (), rank() OVER (ORDER BY count(*) DESC) AS place FROM people GROUP BY city QUALIFY place <= 2
SELECT id FROM people QUALIFY row_number() OVER (PARTITION BY city ORDER BY id DESC) = 1 ORDER BY rank() OVER (ORDER BY name)
SELECT 7 / 2, pay / 3, -7 % 3, mod(id, 2), 1 / 0.0e0, -id, +id, id & 6, id << 2, xor(id, 1), pay * pay - 0.005 FROM people
SELECT div(7, 2), div(-7, id) FROM people <=> DuckDB: SELECT 7 // 2, -7 // id FROM people
SELECT round(pay), round(pay, 1), ceil(score), ceiling(pay), floor(-pay), trunc(-pay), abs(-pay), sign(pay), pow(id, 2), sqrt(id), ln(id), log(id), log(2, id), log2(id), exp(id), degrees(pi()), radians(id), isnan(score), isinf(score), bit_count(id) FROM people
SELECT 1 + id::VARCHAR::INT * 2, 0.6 + pay::INTEGER, CAST(pay AS DOUBLE PRECISION), pay::DECIMAL(6, 1), CAST(id AS NUMERIC), TRY_CAST(name AS BIGINT), born::TEXT, CAST('2020-2-3' AS DATE), '2020-02-03 04:05'::DATE, seen::DATE, id::BOOL, '1'::INT8 FROM people
SELECT id = '2', pay > '10.5', score < '1e1', active = 't', born >= '1990-1-1', born < '1990-05-18 01:00:00', seen BETWEEN '2024-01-01' AND '2024-03-01 12:00', born IN ('1990-05-17'), coalesce(born, '2000-01-01'), stamp > TIMESTAMP '2024-02-01 00:00:00', stamp < '2024-02-01 00:00:00+02' FROM people
SELECT active IS TRUE, active IS NOT TRUE, active IS FALSE, active IS NOT FALSE, city ISNULL, city NOTNULL, id == 1, id != 1, id NOT BETWEEN 2 AND 3, NOT active, nullif(id, 1), ifnull(city, '?'), if(active, 1, 2), greatest(id, 2, NULL), least(name, 'B'), CASE city WHEN 'Oslo' THEN 1 WHEN 'Lima' THEN 2.5 END FROM people
SELECT name LIKE 'A%', name NOT LIKE '_o%', name ILIKE 'a%', 'a\b' LIKE 'a\b', '5%' LIKE '5#%' ESCAPE '#', '55' LIKE '5#%' ESCAPE '#', name ~ 'A.*a', name !~ 'd', regexp_matches(name, 'd'), regexp_extract(name, '(o)(.)', 2), regexp_replace(name, '([aeiou])', '<\1$>', 'g') FROM people
SELECT name || '-' || city || id, concat(name, city, id), concat_ws(', ', city, name, NULL), substring(name FROM 2 FOR 2), substr(name, -2), substring(name, 0, 2), left(name, 2), right(name, -1), position('i' IN name), strpos(name, 'a'), instr(name, 'a'), length(name), char_length(name), ucase(name), lcase(name), reverse(name), replace(name, 'a', 'A') FROM people
SELECT trim(' a '), trim('xax', 'x'), trim(LEADING 'A' FROM name), trim(BOTH FROM ' a '), ltrim(' a '), rtrim(name, 'a'), lpad(name, 6, '*'), rpad(name, 2, '*'), split_part('a,b', ',', 2), string_split(name, 'i'), starts_with(name, 'A'), starts_with(name, left(name, id)), suffix(name, city), contains(name, lower(left(city, 1))), contains(tags, 'a'), md5(name), sha256(name) FROM people
SELECT json_extract_string('{"a": [1, "x"]}', '$.a[1]'), json_valid(name) FROM people
SELECT born + 1, 1 + born, born - 1, born - DATE '1990-01-01', (born + INTERVAL 1 MONTH)::DATE, (born - INTERVAL '1-6' YEAR TO MONTH)::DATE, (born + id * INTERVAL '2' DAY)::DATE, (born + INTERVAL (id) WEEK)::DATE, born + INTERVAL 90 MINUTES FROM people <=> DuckDB: SELECT born + 1, 1 + born, born - 1, born - DATE '1990-01-01', (born + INTERVAL 1 MONTH)::DATE, (born - INTERVAL 18 MONTH)::DATE, (born + id * INTERVAL '2' DAY)::DATE, (born + INTERVAL (id) WEEK)::DATE, born + INTERVAL 90 MINUTES FROM people
SELECT seen + INTERVAL '1 month 2 days 03:04:05.5', seen - INTERVAL '1.5 hours', INTERVAL 1 DAY + seen, seen + (INTERVAL 1 YEAR - INTERVAL 1 SECOND), seen + -INTERVAL 1 QUARTER, date_add(seen, INTERVAL 2 HOUR), seen - TIMESTAMP '2024-01-01 00:00:00' > INTERVAL 40 DAY FROM people
SELECT seen + INTERVAL '-1 2:03' DAY TO MINUTE FROM people <=> DuckDB: SELECT seen - INTERVAL '1 day 02:03' FROM people
SELECT extract(year FROM born), EXTRACT(DOW FROM born), extract(isodow FROM born), extract('doy' FROM born), extract(epoch FROM seen), date_part('weeks', born), extract(millisecond FROM seen), year(born), quarter(born), dayofweek(born), dayofmonth(born), week(born), isoyear(born), hour(seen), second(seen), dayname(born), monthname(born), last_day(born) FROM people
SELECT date_trunc('month', seen), date_trunc('quarter', born)::DATE, date_diff('month', born, seen::DATE), datediff('day', born, seen::DATE), date_diff('week', born, DATE '2024-01-03'), date_diff('hour', TIMESTAMP '2024-01-01 00:59:00', seen), date_sub('year', born, DATE '2024-05-16'), time_bucket(INTERVAL 15 MINUTE, seen), time_bucket(INTERVAL '2 months', seen), epoch_ms(seen), epoch_ms(id), to_timestamp(id), strftime(seen, '%d/%m/%Y'), strptime('3/4/2020', '%d/%m/%Y') FROM people
SELECT to_char(seen, 'YYYY-MM-DD HH24:MI'), to_date('17 May 1990', 'DD Mon YYYY') FROM people <=> DuckDB: SELECT strftime(seen, '%Y-%m-%d %H:%M'), DATE '1990-05-17' FROM people
SELECT stamp AT TIME ZONE 'Europe/Oslo', seen AT TIME ZONE 'America/Lima', TIMESTAMPTZ '2024-01-01 00:00:00+01', TIMESTAMP WITH TIME ZONE '2024-01-01 00:00:00+01', current_date > born, now() > stamp FROM people
SELECT [id, 2], list_value(name, city), list_contains(tags, 'b'), list_slice(tags, 1, 1), list_extract(tags, 2), array_length(tags), struct_pack(a := id, name).a FROM people
SELECT round(list_cosine_similarity([score, 1], [0.5, 2]), 6), list_dot_product([id, 1]::DOUBLE[], [2, 3]), list_distance([1.0, 2], [4, 6]) FROM people WHERE score IS NOT NULL
SELECT date, time, value, t.timestamp, year, "select", user FROM (VALUES (1, 2, 3, 4, 5, 6, 7)) t(date, time, value, timestamp, year, "select", "user") /* a comment // */ -- and another
SELECT count(*) AS rows, range, row, set, sum(current) OVER (ORDER BY range ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) FROM (VALUES (1, 2, 3, 4, 5)) t(range, row, set, current, partition) WHERE range BETWEEN 1 AND partition GROUP BY 2, 3, 4, current ORDER BY rows OFFSET 0 ROWS FETCH NEXT 1 ROW ONLY
SELECT 1 AS a WHERE 1 > 2 UNION ALL SELECT count(*) FILTER (WHERE 1 IS DISTINCT FROM 2) WHERE true HAVING count(*) = 1 UNION ALL SELECT 3 GROUP BY 1
SELECT id, (SELECT name WHERE id > 2), EXISTS (SELECT 1 WHERE score IS NULL) FROM people
-- Rarer forms
SELECT ALL city FROM people
SELECT p.* FROM (people p JOIN cities c USING (city))
SELECT a.city, b.city, city FROM cities a FULL JOIN cities b USING (city) FULL JOIN people USING (city)
WITH t(a, b) AS (VALUES (1, 2), (3, NULL)), u AS (WITH t AS (SELECT a + 1 AS a FROM t) SELECT * FROM t) SELECT * FROM u, t
SELECT id FROM people WHERE (id, city) IN (SELECT size, city FROM cities)
SELECT id FROM people WHERE (id, city) IN ((1, 'Oslo'), (3, 'Lima'))
SELECT id FROM people WHERE id IN (VALUES (1), (2))
SELECT id FROM people WHERE id IN ((SELECT 1), (SELECT max(size) FROM cities))
SELECT id FROM people WHERE id = ANY (SELECT size FROM cities UNION SELECT 3)
SELECT (SELECT size FROM cities c WHERE c.city = p.city ORDER BY size DESC LIMIT 1 OFFSET 1) FROM people p
SELECT city FROM people GROUP BY city HAVING count(*) > (SELECT count(*) - 1 FROM cities c WHERE c.city = people.city)
SELECT id FROM people p ORDER BY (SELECT max(size) FROM cities c WHERE c.city = p.city), id
SELECT sum((SELECT count(*) FROM cities c WHERE c.city = p.city)) FROM people p
SELECT city, active, grouping(city, active), rank() OVER (ORDER BY sum(id)) FROM people GROUP BY CUBE (city, active)
SELECT city, active, count(*) FROM people GROUP BY city, ROLLUP (active), ()
SELECT count(*) FROM people WHERE false GROUP BY GROUPING SETS ((), (), (city))
SELECT city, count(DISTINCT active), count(DISTINCT id) FILTER (WHERE id > 1) FROM people GROUP BY ROLLUP ((city, name))
SELECT id, count(*) FILTER (WHERE active) OVER w FROM people WINDOW v AS (PARTITION BY city), w AS (v ORDER BY id)
SELECT id, count(DISTINCT city) OVER () FROM people
SELECT id, sum(id) OVER (ORDER BY born RANGE BETWEEN INTERVAL 300 DAY PRECEDING AND CURRENT ROW) FROM people
SELECT id, sum(id) OVER (ORDER BY pay DESC RANGE BETWEEN 1.5 PRECEDING AND 1 FOLLOWING) FROM people
SELECT id, nth_value(name, 2) OVER (ORDER BY id), lag(name, 2, 'x') OVER (ORDER BY id), ntile(2) OVER (ORDER BY id), cume_dist() OVER (ORDER BY city) FROM people
SELECT DISTINCT city, count(*) OVER (PARTITION BY city) FROM people ORDER BY 2 DESC, 1
(SELECT id FROM people ORDER BY id LIMIT 2) UNION ALL (SELECT size FROM cities ORDER BY 1 LIMIT 1) ORDER BY id
SELECT city FROM people EXCEPT DISTINCT SELECT city FROM cities
SELECT NULL UNION SELECT NULL UNION SELECT 1.5 INTERSECT SELECT 1.5
SELECT id FROM people ORDER BY id LIMIT ALL OFFSET 1
SELECT id FROM people ORDER BY id OFFSET 1 LIMIT 2
SELECT id FROM people ORDER BY id LIMIT 0
SELECT id, t FROM people, UNNEST(tags) AS u(t) WHERE t IS NOT NULL
SELECT * FROM UNNEST([1, 2, NULL]) t(x)
SELECT id FROM people WHERE EXISTS (SELECT 1 FROM UNNEST(tags) u(t) WHERE t = 'b')
SELECT id, active IS NOT TRUE, active IS UNKNOWN, name NOT BETWEEN 'B' AND 'D', city ISNULL, city NOTNULL FROM people
SELECT name FROM people WHERE name LIKE 'A!%' ESCAPE '!' OR name NOT ILIKE '%o%'
SELECT id * 2 d, d + 1 e FROM people WHERE e > 3
SELECT p.id FROM people p LEFT JOIN cities c ON c.size > p.id AND EXISTS (SELECT 1 FROM people q WHERE q.id = c.size)
SELECT p.id, c.size FROM people p RIGHT JOIN cities c ON p.city IS NOT DISTINCT FROM c.city
SELECT p.id, c.size FROM people p FULL JOIN cities c ON p.id < c.size
SELECT 1 FROM people HAVING count(*) > 1
SELECT -id AS id FROM people ORDER BY id + 0
SELECT id, city FROM people QUALIFY row_number() OVER (PARTITION BY city ORDER BY id) = 1 AND id NOT IN (SELECT size FROM cities WHERE size > 3)
SELECT count(), count(1), count(NULL), sum(NULL::INT), min(true), avg(pay) FROM people
SELECT id FROM people p WHERE id IN (SELECT max(size) FROM cities c WHERE c.size <= p.id GROUP BY ROLLUP (city))
