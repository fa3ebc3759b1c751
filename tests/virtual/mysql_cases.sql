-- One query a line. MariaDB and the gateway must give the same names and rows.
-- A line that is no whole query is selected from `t`, in the order of `id`.

-- Names and quoting
id, `name`, t.qty, lineal.t.price, NAME, qty+1, 1 +  2, 'text', "double", NULL, -1, 1.50, id
'it''s', 'it\'s', "say ""hi""", 'a""b', "a''b", 'tab\there', 'back\\slash', '\%', 'zero\0byte' z
'a' 'b' AS ab, _utf8mb4'é' AS e, N'n' AS n, x'4142' AS h, 1 AS 'quoted alias', 2 `a``b`, '?' q
id /* a comment */ AS a, /*! qty, */ /*!99999 nothing, */ '/*! kept */' AS b
SELECT * FROM lineal.t ORDER BY id LIMIT 1, 2
SELECT `x`.* FROM (SELECT COUNT(*), max( qty ) FROM `lineal`.`t`) `x` # a comment
SELECT 1 + 1, 'a' FROM DUAL;
SELECT 1 FROM DUAL WHERE 1 = 0
SELECT 1 LIMIT 0
SELECT SQL_NO_CACHE DISTINCT flag FROM t ORDER BY flag
SELECT id, 'a' FROM t WHERE id = 1 UNION ALL SELECT 7, NULL ORDER BY 1 DESC
(SELECT id FROM t ORDER BY id LIMIT 1) UNION (SELECT 9) ORDER BY id
WITH c AS (SELECT id, day FROM t) SELECT id, day + INTERVAL 1 DAY FROM c ORDER BY id
SELECT id FROM t WHERE day = {d '2024-01-31'} OR at > {ts '2025-01-01 00:00:00'} ORDER BY id

-- Order, groups and joins
SELECT id FROM t ORDER BY qty, id
SELECT id FROM t ORDER BY qty DESC, id
SELECT id, ROW_NUMBER() OVER (ORDER BY qty, id), SUM(qty) OVER (ORDER BY id) FROM t ORDER BY id
SELECT flag, COUNT(1) FROM t WHERE flag GROUP BY 1 ORDER BY NULL
SELECT SUM(qty) AS s FROM t HAVING COUNT(1) > 0
SELECT SUM(qty) AS s FROM t WHERE id < 0 HAVING (COUNT(1) > 0)
SELECT id * 2 AS twice FROM t HAVING twice > 4 ORDER BY 1
SELECT flag, SUM(qty) AS s FROM t GROUP BY flag HAVING s > 0 ORDER BY flag
SELECT id % 2 AS odd, id > 2 AS late, SUM(price) FROM t GROUP BY odd, late WITH ROLLUP
SELECT id, COUNT(*) FROM t WHERE id < 0 GROUP BY id WITH ROLLUP
SELECT GROUP_CONCAT(name ORDER BY id), GROUP_CONCAT(id, ':', qty ORDER BY id DESC SEPARATOR '|') FROM t
SELECT GROUP_CONCAT(DISTINCT flag + 0 ORDER BY flag + 0), GROUP_CONCAT(qty ORDER BY qty) FROM t
SELECT COUNT(DISTINCT flag, qty), SUM(qty > 0), AVG(flag), AVG(qty), STD(qty), VARIANCE(price) FROM t
SELECT MAX(day) + INTERVAL 1 DAY, MIN(at), SUM(flag), SUM(DISTINCT qty) FROM t
SELECT a.id, b.id FROM t a JOIN t b ON a.qty <=> b.qty ORDER BY 1, 2
SELECT COUNT(*) FROM t a INNER JOIN t b CROSS JOIN t c ON c.id = b.id
SELECT a.id FROM t a STRAIGHT_JOIN t b ON a.id = b.id + 1 ORDER BY 1 FOR UPDATE
SELECT id FROM t a WHERE EXISTS (SELECT 1 FROM t WHERE qty > a.qty) AND id NOT IN (SELECT 3) ORDER BY 1
SELECT id FROM t WHERE id = ANY (SELECT qty FROM t) OR id > ALL (SELECT 4) ORDER BY 1
SELECT id FROM t ORDER BY id LIMIT 2, 18446744073709551615
SELECT YEAR(day) AS day, qty * 2 AS qty, COUNT(*) FROM t GROUP BY YEAR(t.day), t.qty * 2 ORDER BY 1, 2
SELECT x.day FROM (SELECT DATE_FORMAT(day, '%Y-%m-%d') AS day FROM t) x WHERE x.day > '2023-06' ORDER BY 1

-- Numbers and truth
name = 12, flag > 0, id | 2 & 4, 0x10 + 1, CAST(day AS SIGNED), day = 20241230, DATE_FORMAT(at, '%Y-%m-01') < day
qty / 2, qty / 0, 7 / qty, qty DIV 2, price DIV 0.1, qty DIV 0, qty % 3, qty MOD 0, MOD(price, 2)
qty * 1000000000, 100000 * 100000, id - qty - 1, id - (qty - 1), -qty * -2, - -qty, 2 * (id + 1)
(qty > 0) + 1, flag * 2, '3' + id, name + 0, NOT qty, !flag, qty && flag, qty || flag, qty XOR flag
qty IS NULL, qty IS NOT NULL, flag IS TRUE, flag = 1, qty BETWEEN 0 AND 5, qty < '2.5', qty IN ('7', 0)
ROUND(price), ROUND(price, 1), TRUNCATE(price, 1), FLOOR(price), CEIL(qty), CEILING(price), ABS(qty), SIGN(qty)
LN(qty), LOG(qty), LOG(2, qty), LOG10(qty), LOG2(qty), SQRT(qty), POW(id, 2), EXP(id), ACOS(qty), ATAN(id, 2)
GREATEST(id, qty), LEAST(id, qty, 3), id & 1, id | 4, id ^ 1, id << 2, FORMAT(price * 1000, 1)
IF(qty, 'y', 'n'), IF(qty > 0, qty, 'none'), IFNULL(qty, 0), IFNULL(qty, '-'), ISNULL(qty), NULLIF(qty, 0)
CASE WHEN qty > 0 THEN name WHEN qty < 0 THEN qty END, CASE id WHEN 1 THEN 'a' ELSE 'b' END, COALESCE(day, 'never')
CAST(price AS SIGNED), CAST(id / 2 AS SIGNED INTEGER), CAST('12.9abc' AS SIGNED), CAST(name AS SIGNED), CAST(id AS UNSIGNED)
CAST(qty AS CHAR), CAST(name AS CHAR(2)), CAST(flag AS CHAR), CONVERT(price, CHAR), CONVERT(name USING utf8mb4)
CAST(price AS DECIMAL), CAST(price AS DECIMAL(10, 1)), CAST(price AS DECIMAL(65, 30)), CAST('1.5x' AS DOUBLE)
CAST(at AS DATE), CAST(day AS DATETIME), CAST(at AS DATETIME(6)), CAST('no date' AS DATE), CAST(name AS BINARY)

-- Text
CONCAT(name, '-', qty), CONCAT(id), CONCAT(day, flag), CONCAT_WS('/', name, qty, day)
LENGTH(name), CHAR_LENGTH(name), LENGTH(qty), UCASE(name), LOWER(name), REVERSE(name), HEX(name), MD5(name)
LOCATE('n', name), LOCATE('n', name, 3), LOCATE('z', name, 2), INSTR(name, 'n'), POSITION('n' IN name)
SUBSTRING(name, 2), SUBSTR(name, 0, 2), MID(name, -2, 1), SUBSTRING(name FROM 2 FOR -1), SUBSTRING(name, -30), SUBSTRING(day, 1, 4)
LEFT(name, 2), LEFT(name, -1), RIGHT(name, qty), LPAD(id, 3, '0'), RPAD(name, 4, '.'), SPACE(id), REPEAT('a', id)
TRIM(name), LTRIM(name), RTRIM(name), TRIM(BOTH 'ab' FROM 'ababbaxab'), TRIM(LEADING '.' FROM '..a.'), REPLACE(name, 'n', id)
SUBSTRING_INDEX('a.b.c', '.', id), SUBSTRING_INDEX('a.b.c', '.', -id), SUBSTRING_INDEX(name, 'n', 0), INSERT(name, 2, 1, '__')
ELT(id, 'a', 'b'), FIELD(id, 3, 1), FIND_IN_SET(qty, '0,7'), STRCMP(name, 'Bob'), CHAR(65 USING utf8mb4)
name LIKE 'A%', name NOT LIKE '%n_', name LIKE '%\_%', name NOT LIKE '%\%%', name LIKE '%|_%' ESCAPE '|', qty LIKE '7%', name LIKE name
name REGEXP '^A', name NOT RLIKE 'n+a', REGEXP_REPLACE(name, 'n', '-'), BINARY name = 'Zoë 5%', name COLLATE utf8mb4_general_ci = 'ANNA'
JSON_UNQUOTE(JSON_EXTRACT('{"a": ["x"]}', '$.a[0]')), JSON_VALID(name), JSON_LENGTH('[1, 2]'), JSON_LENGTH('{"a": 1}')

-- Dates
YEAR(day), QUARTER(day), MONTH(at), DAY(at), DAYOFMONTH(day), DAYOFWEEK(day), WEEKDAY(day), DAYOFYEAR(at), YEAR('2024-02-03')
HOUR(at), MINUTE(at), SECOND(at), MICROSECOND(at), HOUR(day), HOUR('10:11:12'), MINUTE(clock), TIME(at), TIME_TO_SEC(clock)
DAYNAME(day), MONTHNAME(at), LAST_DAY(at), DATE(at), TIMESTAMP(day), TIMESTAMP(day, '01:02:03'), DATE(20240131), DATE(20240100 + id)
WEEK(day), WEEK(day, 1), WEEK(day, 2), WEEK(day, 3), WEEK(day, 4), WEEK(day, 5), WEEK(day, 6), WEEK(day, 7), WEEKOFYEAR(day)
YEARWEEK(day), YEARWEEK(day, 1), YEARWEEK(day, 3), YEARWEEK(day, 4), YEARWEEK(day, 5)
TO_DAYS(day), FROM_DAYS(TO_DAYS(at) - (DAYOFWEEK(at) - 1)), TO_SECONDS(at), MAKEDATE(2024, qty), MAKETIME(id, 2, 3), SEC_TO_TIME(id * 4000)
EXTRACT(YEAR FROM day), EXTRACT(WEEK FROM day), EXTRACT(YEAR_MONTH FROM at), EXTRACT(HOUR_SECOND FROM at), PERIOD_DIFF(202403, 202311)
DATE_FORMAT(at, '%Y-%m-%d %H:%i:%s.%f'), DATE_FORMAT(day, '%a %b %c %D %e %j %M %W %w %y'), DATE_FORMAT(at, '%h %I %k %l %p %r %S %T')
DATE_FORMAT(day, '%U %u %V %v %X %x'), DATE_FORMAT(day, 'Q''%q 100%% {0}'), TIME_FORMAT(clock, '%H.%i')
STR_TO_DATE('31/01/2024', '%d/%m/%Y'), STR_TO_DATE('May 1, 2013 9:05', '%M %e, %Y %H:%i'), STR_TO_DATE('x', '%Y-%m-%d'), STR_TO_DATE('09:30', '%H:%i')
DATE_ADD(day, INTERVAL 1 MONTH), DATE_SUB(at, INTERVAL qty DAY), ADDDATE(day, 3), SUBDATE(day, INTERVAL 1 QUARTER), day + INTERVAL id HOUR
INTERVAL 1 WEEK + day, day - INTERVAL (id - 1) YEAR, at + INTERVAL 1.5 SECOND, at + INTERVAL '1:30' HOUR_MINUTE, day - INTERVAL '1-2' YEAR_MONTH, clock + INTERVAL 1 MINUTE
TIMESTAMPADD(MINUTE, id, at), TIMESTAMPADD(SQL_TSI_DAY, -1, day), DATEDIFF(at, '2024-01-01'), ADDTIME(at, '1:00:00'), TIMEDIFF(clock, '12:00:00')
TIMESTAMPDIFF(MONTH, day, '2024-02-29'), TIMESTAMPDIFF(YEAR, at, day), TIMESTAMPDIFF(QUARTER, '2020-03-01', at), TIMESTAMPDIFF(DAY, at, '2024-03-01'), TIMESTAMPDIFF(WEEK, day, at), TIMESTAMPDIFF(SECOND, day, at)
day < '2024-01-31 12:00:00', day = '2024-01-31', at >= '2024-02-29', day BETWEEN '2024-01-31 00:00:01' AND '2030-01-01', day = TIMESTAMP('2024-01-31 00:00:00')
UNIX_TIMESTAMP(day), FROM_UNIXTIME(id * 1000000), FROM_UNIXTIME(id, '%Y %s'), CONVERT_TZ(at, '+00:00', '-05:30'), day < CURDATE() + INTERVAL 99 YEAR
SELECT TIMEDIFF(NOW(), UTC_TIMESTAMP()), TIMESTAMPDIFF(HOUR, UTC_TIMESTAMP, CURRENT_TIMESTAMP), CURRENT_DATE = DATE(NOW(6))

-- In the manner of Tableau, Metabase and Superset
DATE_ADD(DATE(at), INTERVAL (HOUR(at)*60 + MINUTE(at)) MINUTE), DATE(DATE_SUB(at, INTERVAL DAYOFWEEK(at) - 1 DAY)), DATE(DATE_SUB(at, INTERVAL DAYOFWEEK(DATE_SUB(at, INTERVAL 1 DAY)) - 1 DAY))
MAKEDATE(YEAR(at), 1) + INTERVAL QUARTER(at) QUARTER - INTERVAL 1 QUARTER, TIME_FORMAT(TIMEDIFF(at, CONVERT_TZ(at, '+00:00', '+00:00')), '%H:%i')
TIMESTAMP(ADDDATE(DATE_FORMAT(`t`.`at`, '%Y-%m-01 00:00:00'), INTERVAL 0 SECOND)) AS `tmn:at:ok`
TIMESTAMP(ADDDATE(CONCAT(DATE_FORMAT(at, '%Y-'), (3 * (QUARTER(at) - 1) + 1), '-01 00:00:00'), INTERVAL 0 SECOND)) AS q
FLOOR((7 + DAYOFYEAR(day) - 1 + DAYOFWEEK(DATE_FORMAT(day, '%Y-01-01')) - 1) / 7) AS `wk:day:ok`
(CASE WHEN id = 0 THEN NULL ELSE price / id END) AS ratio, IF(ISNULL(name), NULL, SUBSTRING(name, GREATEST(1, FLOOR(2)), FLOOR(2))) AS part
STR_TO_DATE(CONCAT(YEARWEEK(day), ' Sunday'), '%X%V %W') AS w, STR_TO_DATE(CONCAT(YEARWEEK(day, 3), ' Monday'), '%x%v %W') AS iso
STR_TO_DATE(CONCAT(DATE_FORMAT(at, '%Y-%m'), '-01'), '%Y-%m-%d') AS m, MAKEDATE(YEAR(at), 1) AS y, STR_TO_DATE(DATE_FORMAT(at, '%Y-%m-%d %H'), '%Y-%m-%d %H') AS h
SELECT `SUBCOL` AS `COL` FROM (SELECT 1 AS `SUBCOL`) `SUBQUERY` GROUP BY 1
