-- A line for each rule in which KQL differs from a plain translation to SQL. The answers follow from
-- the rules. Rules about rows run on logs_am tables, with our executor and with PostgreSQL's.
\set ECHO none
\getenv source PG_ABS_SRCDIR
\i :source/sql/include/function_cases.sql
CREATE TEMP TABLE "N" (x bigint) USING logs_am;
INSERT INTO "N" VALUES (3), (8), (NULL);
CREATE TEMP TABLE "F" (r float8) USING logs_am;
INSERT INTO "F" VALUES (2), ('NaN'), (NULL), ('-Infinity');
CREATE TEMP TABLE "S" (s text COLLATE "POSIX") USING logs_am;
INSERT INTO "S" VALUES ('b'), ('Y'), ('ü'), (''), (NULL);
CREATE TEMP TABLE "Big" (x bigint, r float8) USING logs_am;
INSERT INTO "Big" VALUES (9223372036854775807, 1e308), (1, 1e308);
CREATE TEMP TABLE "E" (t kql.datetime, host text, n bigint, m text, d jsonb) USING logs_am;
INSERT INTO "E" VALUES
	('2024-01-01 00:10', 'a', 5, 'Pool_size low', '{"code": 503, "user": "eve", "l": [1, 2]}'),
	('2024-01-01 00:20', 'a', NULL, 'WriteFailed on 10.2.3.45', '{"code": null, "l": []}'),
	('2024-01-01 02:30', 'b', 7, 'write FAILED!', NULL),
	('2024-01-01 02:40', 'c', NULL, NULL, '{"l": [3]}');
-- Chicago's clocks go back from 2:00 to 1:00 in the middle.
CREATE TEMP TABLE "Clock" USING logs_am AS
SELECT timestamptz '2024-11-03 05:00Z' + n * interval '1s' AS t FROM generate_series(0, 4 * 3600 - 1) n;
COPY function_cases FROM stdin (FORMAT csv, DELIMITER E'\x01', QUOTE E'\x02');
# 1. Terms, has and search
E | where m has "failed" | project host ==> ["b"]
E | where m has_cs "failed" | count ==> [0]
E | where m has "size" | project n ==> [5]
print "p.q" has "q", "p-q" has "q", "p/q" has "q", @"p\q" has "q", "p:q" has "q", "p=q" has "q", "p+q" has "q", "p,q" has "q", "p;q" has "q", "p\tq" has "q" ==> [true, true, true, true, true, true, true, true, true, true]
print "СбойДиска" has "сбой", "ÉTÉ chaud" has "été", "naïve" has "na" ==> [false, true, false]
print "p—q" has "q", "p😀q" has "q", "日本語" has "本" ==> [true, true, false]
E | summarize countif(m has "3.45"), countif(m has "3_45"), countif(m has "3.4"), countif(m has ".45"), countif(m has "0.2") ==> [1, 0, 0, 1, 0]
E | summarize countif(m has "!"), countif(m has " "), countif(m !has "") ==> [1, 3, 0]
E | where m has "" and m hasprefix "" and m hassuffix "" and m contains "" and m startswith "" and m endswith "" | count ==> [4]
E | where m has "on" and m has "3" | count ==> [1]
E | summarize countif(m hasprefix "fai"), countif(m hassuffix "ailed"), countif(m hassuffix "ool") ==> [1, 2, 1]
E | summarize countif(m has_any ("LOW", "write")), countif(m has_all ("write", "failed")), countif(m has_any (dynamic(["on", "no"]))) ==> [2, 1, 1]
E | where m has_any (print w = "low", v = "write") | project n ==> [5]
E | where m has_all (datatable(w:string)["pool", "low"]) | project n ==> [5]
print "k 10000" has_any (range x from 1 to 10000 step 1 | project tostring(x)) ==> [true]
E | summarize countif(m has_any (dynamic([]))), countif(m has_all (dynamic([]))), countif(d has "user") ==> [0, 4, 1]
E | where * has "7" or * has "503" | count ==> [2]
E | where * !has "low" | count ==> [3]
E | search "fail*" | project host ==> ["b"]
E | search "*ailed" | count ==> [2]
E | search "*itefai*" | count ==> [1]
E | search "ool*low" | count ==> [0]
E | search "write*45" | count ==> [1]
E | search host:"a" and not("low") | project m ==> ["WriteFailed on 10.2.3.45"]
E | search * | count ==> [4]
E | search "eve" or n > 6 | count ==> [2]
E | search kind=case_sensitive "Failed" or "pool" | count ==> [0]
search in (E) "eve" | project-keep $table, n ==> ["E", 5]
print v = "k" | search "k" ==> ["search_arg0", "k"]
# 2. Strings
S | summarize countif(s =~ "y"), countif(s !~ "y"), countif(s in~ ("B", "Ü")), countif(s == "y"), countif(s in ("y")), countif(s matches regex "y") ==> [1, 4, 2, 0, 0, 0]
E | summarize countif(m contains "_"), countif(m contains "%"), countif(m contains @"\"), countif(m startswith "P_ol"), countif(m endswith "%w") ==> [1, 0, 0, 0, 0]
datatable(s:string)["k", "K"] | summarize by s | join kind=inner (print s = "k") on s | count ==> [1]
print "ÄR" =~ "är", "fuß" =~ "FUSS", "e\u0301" =~ "é", toupper("äß"), tolower("ÄЖ") ==> [true, false, false, "Äß", "äж"]
print "TITLE" =~ "title", "TITLE" has "title", tolower("I"), toupper("i"), "I" matches regex "(?i)i" ==> [true, true, "i", "I", true]
S | summarize countif(isnull(s)), countif(isempty(s)), countif(s == ""), dcount(s) ==> [0, 2, 2, 4]
union (print a = 1), (print s = "k") | where a == 1 | project s, isnull(s) ==> ["", false]
S | top 1 by s | project prev(s), next(s) == "" ==> ["", true]
print isempty(real(null)), coalesce("", "", "k"), strcat(datetime(null), "v", 3, dynamic(null)) ==> [true, "k", "v3"]
print "p" + "q" ==> error '+' cannot take (string, string)
S | sort by s asc ==> ["", "", "Y", "b", "ü"]
datatable(s:string)["b", "Y", "ü"] | summarize min(s), max(s), max_of(max(s), "z"), arg_min(s, k = s) ==> ["Y", "ü", "ü", "Y", "Y"]
S | where s < "c" ==> error '<' cannot compare values of type string
print strcmp("Y", "b"), strcmp("ü", "z"), strcmp("", "") ==> [-1, 1, 0]
print indexof("süß!", "!"), strlen("süß"), string_size("süß"), indexof("p", "q"), indexof("p", "") ==> [3, 3, 5, -1, null]
print substring("stripe", -4, 3), substring("stripe", -7, 3), substring("stripe", 7), substring("stripe", 1, -1), substring("süß", 1, 1) ==> ["rip", "", "", "", "ü"]
print split("p,,q,", ","), split("p,q", ",", 0), split("p,q", ",", 2), split("", ",") ==> [["p", "", "q", ""], ["p"], null, [""]]
print trim("-", "--k--"), trim("-+", "--k--"), trim_start("[a-c]", "abz"), trim_end(".", "abz") ==> ["-k-", "k", "bz", "ab"]
print countof("ababa", "aba"), countof("ababa", "aba", "regex"), replace_string("pq", "", "-") ==> [2, 1, "pq"]
# 3. Null and bool
N | where x != 3 | sort by x ==> [8, null]
N | where not(x == 3) | sort by x ==> [8, null]
N | sort by x | project x == 3, x == x, x != x ==> [false, true, false, true, true, false, false, null, null]
N | where isnull(x) | project x < 1, x <= 1, x > 1, x >= 1, x + 1, -x, not(x > 1) ==> [null, null, null, null, null, null, null]
N | where not(x > 5) ==> [3]
N | where x !in (3, 4) | sort by x ==> [8, null]
N | where x !in (3, long(null)) ==> [8]
N | where x in (dynamic([8, 9])) ==> [8]
N | where x in (range y from 1 to 5 step 1 | extend z = 8) ==> [3]
N | where isnull(x) | project x > 1 and true, x > 1 and false, x > 1 or false, x > 1 or true ==> [null, false, null, true]
print not true ==> error line 1
N | where isnull(x) | project iff(x > 1, 1, 2), case(x > 1, 1, x < 1, 2, 3), max_of(x, 4), min_of(x, 4, 6) ==> [2, 3, 4, 4]
N | summarize countif(x > 0), countif(not(x > 0)) ==> [2, 0]
F | summarize countif(r > 1), countif(r >= 1), countif(r < 9), countif(r == r), countif(r != r), countif(isnull(r)), countif(r between (0 .. real(+inf))), countif(r in (real(nan))) ==> [1, 1, 2, 2, 1, 1, 1, 0]
F | where r > 1 ==> [2]
F | where r != 2 | count ==> [3]
# 4. Numbers
print gettype(1), gettype(int(2) + int(5)), gettype(int(2) * 1.0), gettype(1 / 2.0), int(2147483647) + int(1) ==> ["long", "long", "real", "real", 2147483648]
N | where x == 3 | project -7 / x, 7 / -x, -7 % x, 7 % -x, -7.25 % x ==> [-2, -2, 2, 1, 1.75]
N | where x == 3 | project x / 0, x % 0, x / 0.0, -x / 0.0, 0.0 / (x - 3) ==> [null, null, "Infinity", "-Infinity", "NaN"]
Big | where x > 1 | project x + 1, x * 2, -x - 2, (x + 1) / -1, r * 10, 1 / r / r ==> [-9223372036854775808, -2, 9223372036854775807, -9223372036854775808, "Infinity", 0]
Big | summarize sum(x), avg(x) < 0, sum(r), avg(r) ==> [-9223372036854775808, true, "Infinity", "Infinity"]
print sqrt(-4), log(-4), log(0), gettype(pow(2, 3)), gettype(sign(-4)), exp(1000), pow(0, -1) ==> ["NaN", null, "-Infinity", "real", "real", "Infinity", "Infinity"]
print round(2.5), round(-2.5), round(0.125, 2), floor(7.5, 2) ==> [3, -3, 0.13, 6]
print floor(7.5) ==> error cannot take (real)
# 5. Conversions
print tolong(" -31 "), toint("+31"), tolong("0x1F"), tolong("-0x1F"), tolong("31.0"), tolong("3e1"), tolong("3,100"), tolong("31ms"), tolong(""), tolong("9223372036854775808"), toint("2147483648") ==> [-31, 31, 31, null, null, null, null, null, null, null, null]
print tolong(2.9), toint(-2.9), tolong(1e30), tolong(-1e30), tolong(real(+inf)), toint(8589934599) ==> [2, -2, 9223372036854775807, -9223372036854775808, null, 7]
print todouble("3e1"), todouble(".5"), todouble("5."), todouble("nan"), todouble("NaN"), todouble("inf"), todouble("Inf"), todouble("Infinity"), todouble("INF"), todouble("0x1F"), todouble("1,5"), todouble("1e999") ==> [30, 0.5, 5, "NaN", "NaN", "Infinity", "Infinity", "Infinity", null, null, null, "Infinity"]
print tobool("tRuE"), tobool("FALSE"), tobool(" true"), tobool("-3"), tobool("0"), tobool("yes"), tobool("f"), tobool("1.0"), tobool(-0.1) ==> [true, false, null, true, false, null, null, null, true]
datatable(s:string)["2022-06-07T08:09", "2022-06-07 08:09:00.0", "2022-06-07T10:09+02:00", "Tue, 7 Jun 22 08:09 GMT", "Tuesday, 07-Jun-22 08:09:00 GMT", "06/07/2022 08:09:00"] | distinct t = tostring(todatetime(s)) ==> ["2022-06-07T08:09:00.0000000Z"]
print todatetime("2023-02-29"), todatetime("now"), todatetime("epoch"), todatetime("infinity"), todatetime("Jun 7 08:09:00") ==> [null, null, null, null, null]
print tostring(todatetime("2022-06-07 08:09:10,5")), tostring(todatetime("2022-06-07 08:09:10.123456789")) ==> ["2022-06-07T08:09:10.5000000Z", "2022-06-07T08:09:10.1234567Z"]
print totimespan("03:20"), totimespan("-1.03:20:05.5"), totimespan("20m"), totimespan("1.5") ==> ["03:20:00", "-1.03:20:05.5000000", "00:20:00", null]
print tolong(1ms), totimespan(30000000), tostring(todatetime(864000000000)), tostring(unixtime_seconds_todatetime(60)) ==> [10000, "00:00:03", "0001-01-02T00:00:00.0000000Z", "1970-01-01T00:01:00.0000000Z"]
print tolong(dynamic("4")), tolong(dynamic(4.9)), tolong(dynamic("4.9")), tolong(dynamic([4])), todouble(dynamic({})) ==> [4, 4, null, null, null]
print tostring(real(null)), tostring(1 > 2), tostring(pack_array(1 > 2)), tostring(dynamic(true)) ==> ["", "False", "[false]", "true"]
print tostring(3.0), tostring(real(+inf)), tostring(real(nan)), tostring(-0.0), tostring(0.1), tostring(1e11) ==> ["3.0", "inf", "NaN", "-0.0", "0.1", "100000000000.0"]
print tostring(datetime(2022-06-07)), tostring(26h), tostring(2h), tostring(1500ms) ==> ["2022-06-07T00:00:00.0000000Z", "1.02:00:00", "02:00:00", "00:00:01.5000000"]
E | where n == 5 | project tostring(d.user), tostring(d.l), tostring(pack("k", d.l)) ==> ["eve", "[1,2]", "{\"k\":[1,2]}"]
# 6. dynamic
E | where n == 5 | project d.user, a = d["user"], b = d.["user"], d.l[0], d.l[-1], c = d.l[n - 4], d.none, d.l.k, d[0], d.l[-3] ==> ["eve", "eve", "eve", 1, 2, 2, null, null, null, null]
E | summarize countif(isnull(d.code)), countif(isnotnull(d.code)), countif(isempty(d.code)) ==> [3, 1, 3]
print parse_json("[1,"), parse_json(""), parse_json(dynamic("[1]")), parse_json(tostring(dynamic("[1]"))) ==> ["[1,", null, "[1]", [1]]
print pack_array(2m, datetime(2022-06-07), real(nan), real(-inf)) ==> [["00:02:00", "2022-06-07T00:00:00.0000000Z", "NaN", "-Infinity"]]
print d = dynamic([null, true, 1, 1.5, "s", [], {}]) | mv-expand d | project gettype(d) ==> ["null", "bool", "long", "double", "string", "array", "dictionary"]
E | summarize countif(d.code == 503), countif(d.code != 503), countif(d.user == "eve"), countif(d.code > 500) ==> [1, 3, 1, 1]
E | sort by t asc | take 2 | project iff(n > 0, d.user, "none"), case(n > 0, d.code, 0) ==> ["eve", 503, "none", 0]
E | where d.code == d.user ==> error a dynamic value cannot be compared
E | project d.code * d.code ==> error Convert the dynamic value
E | sort by d.code ==> error a dynamic value cannot be a sort key
E | summarize count() by d.code ==> error a dynamic value cannot be a group key
E | distinct d ==> error a dynamic value cannot be
E | join E on d ==> error a dynamic value cannot be
print dynamic_to_json(dynamic({"b": 1, "aa": {"z": 1, "yy": 2}})) ==> ["{\"aa\":{\"yy\":2,\"z\":1},\"b\":1}"]
print bag_merge(dynamic({"k": 1}), dynamic({"k": 2, "j": 3})), array_length(dynamic({})), array_slice(dynamic([1, 2, 3, 4]), 1, 2), array_concat(dynamic([1]), dynamic(2), dynamic([3])), gettype(array_sum(dynamic([1, 2]))) ==> [{"k": 1, "j": 3}, null, [2, 3], [1, 3], "real"]
# 7. Time
print datetime(9999-12-31) + 1d, datetime(0001-01-01) - 1tick, datetime_add("year", 9000, datetime(2020-01-01)) ==> [null, null, null]
range x from 1 to 5000 step 1 | summarize dcount(now()), dcount(ago(1h) + x * 0s), max(now() - ago(1m)) ==> [1, 1, "00:01:00"]
print datetime(2022-06-07) - datetime(2022-06-05 12:00), 90m / 2h, 3 * 20m, 1h / 8, 1h * 0.25 ==> ["1.12:00:00", 0.75, "01:00:00", "00:07:30", "00:15:00"]
print bin(-3, 5), bin(-0.5, 2), bin(-1s, 1m), bin(7, -2), bin(7, long(null)) ==> [-5, -2, "-00:01:00", null, null]
print bin(datetime(2025-01-01), 7d) == datetime(2024-12-30), bin(datetime(0001-01-02), 5h) == datetime(0001-01-01 20:00) ==> [true, true]
print bin_at(4, 3, 20), bin_at(datetime(2024-01-01 05:00), 1d, datetime(2030-01-01 06:00)) == datetime(2023-12-31 06:00) ==> [2, true]
print t = datetime(2025-01-01 09:00) | project tostring(startofweek(t)), week_of_year(datetime(2024-12-29)), week_of_year(t), dayofweek(t), dayofweek(t - 3d), tostring(endofday(t)), tostring(endofmonth(t, 1)), tostring(startofweek(t, -1)) ==> ["2024-12-29T00:00:00.0000000Z", 52, 1, "3.00:00:00", "00:00:00", "2025-01-01T23:59:59.9999999Z", "2025-02-28T23:59:59.9999999Z", "2024-12-22T00:00:00.0000000Z"]
print a = datetime(2025-01-01 00:00:01), b = datetime(2024-12-31 23:59:59) | project datetime_diff("year", a, b), datetime_diff("hour", b, a), datetime_diff("second", a, b), gettype(datetime_diff("week", a, b)), tostring(datetime_add("month", 2, b)) ==> [1, -1, 2, "real", "2025-02-28T23:59:59.0000000Z"]
E | summarize countif(t between (datetime(2024-01-01 00:10) .. 10m)), countif(n between (5 .. 7)), countif(t !between (datetime(2024-01-01 00:20) .. datetime(2024-01-01 02:30))) ==> [2, 2, 2]
print format_datetime(datetime(2022-06-07 08:09:10.999), "yy/M/dd HH:mm:ss.ff") ==> ["22/6/07 08:09:10.99"]
E | top 1 by t | extend t = t + 13h + 5s | project format_datetime(t, "yyyy-MM-dd"), format_datetime(t, "tt"), format_datetime(t, "H:mm"), format_datetime(t, "ss"), hourofday(t), dayofweek(t), datetime_part("minute", t), datetime_part("second", t), datetime_part("dayofyear", t) ==> ["2024-01-01", "PM", "15:40", "05", 15, "1.00:00:00", 40, 5, 1]
print format_datetime(datetime(2022-06-07), "ddTHH") ==> error format
print format_datetime(datetime(2022-06-07), "HH z") ==> error format
Clock | summarize count() by h = hourofday(datetime_utc_to_local(t, "America/Chicago")) | sort by h asc ==> [0, 3600, 1, 7200, 2, 3600]
# 8. Order and windows
N | order by x ==> [8, 3, null]
E | sort by host asc, t | project n ==> [null, 5, 7, null]
N | top 1 by x ==> [8]
E | top 1 by host, t ==> error line 1
F | sort by r asc ==> [null, "NaN", "-Infinity", 2]
F | sort by r ==> [2, "-Infinity", "NaN", null]
F | top 2 by r ==> [2, "-Infinity"]
F | top 2 by r asc ==> [null, "NaN"]
E | sort by t | project-away t | where host != "b" | extend k = 1 | parse host with h | project-rename g = h | mv-expand l = d.l | take 2 | project g, l ==> ["c", 3, "a", 1]
E | sort by t | project host | summarize make_list(host) ==> [["c", "b", "a", "a"]]
datatable(k:string, v:long)["q", 1, "p", 1, "q", 0] | sort by v | take 1 ==> ["q", 1]
union (print k = "q"), (print k = "p") ==> ["q", "p"]
datatable(k:long)[2, 1] | join kind=inner (datatable(k:long)[1, 2]) on k | project k ==> [2, 1]
N | extend row_number() ==> error serialize
N | extend prev(x) ==> error serialize
N | sort by x | summarize c = count() by x | extend row_cumsum(c) ==> error serialize
datatable(x:long)[6, 2] | serialize i = row_number(), c = row_cumsum(x) ==> [6, 1, 6, 2, 2, 8]
E | sort by t asc | extend i = row_number(1, host != prev(host)), r = row_rank_dense(host), k = row_rank_min(host) | project i, r, k ==> [1, 1, 1, 2, 1, 1, 1, 2, 3, 1, 3, 4]
E | sort by t asc | extend i = row_number(), p = prev(host) | where host == "b" | project i, p ==> [3, "a"]
N | sort by x | project prev(x, 2), next(x, 1, -1), prev(x, 1, -1) ==> [null, 3, -1, null, null, 8, 8, -1, 3]
N | sort by x | project prev(x, 1, x) ==> error the same for all rows
N | sort by x | project prev(x, -1) ==> error from 1 up
# 9. Names and summarize
E | summarize count(), sum(n), dcount(n), countif(n > 1), avg(n * 2), countif(n > 2) by host ==> columns host:text count_:int8 sum_n:int8 dcount_n:int8 countif_:int8 avg_:float8 countif_1:int8
E | summarize argmax(n, m, n + 1, g = host), argmin(n * 2, t) ==> columns max_n:int8 max_n_m:text max_n_arg2:int8 max_n_g:text min_:int8 min__t:datetime
E | project host, n, m | summarize argmax(n, *), any(*), any(n + 1) by host ==> columns host:text max_n:int8 max_n_m:text any_n:int8 any_m:text any_:int8
E | summarize arg_max(Last = t, Said = m, n + 1), take_any(host, n * 2) ==> columns Last:datetime Said:text max_Last_arg2:int8 host:text any_arg1:int8
E | count ==> columns Count:int8
E | summarize make_list(n), make_set(n), make_bag(d), make_list_if(m, true), make_set_if(m, true), percentile(n, 99.5), percentiles_array(n, 5, 50), any(n), take_any(m) ==> columns list_n:jsonb set_n:jsonb bag_d:jsonb list_m:jsonb set_m:jsonb percentile_n_99_5:int8 percentiles_n:jsonb any_n:int8 m:text
E | project bin(n, 2), tostring(host), d.p.q, n + 1, strlen(m) * 2, toint(n) ==> columns n:int8 host:text d_p_q:jsonb Column1:int8 Column2:int8 n1:int4
print 1, k = 2, 3 ==> columns print_0:int8 k:int8 print_2:int8
print p = 1, q = 2, z = 3 | extend p = z, z = p ==> [3, 2, 1]
N | extend p = x, q = p ==> error unknown column 'p'
N | where x > 9 | summarize count() ==> [0]
N | where x > 9 | summarize count() by x ==> []
N | summarize count() by x | sort by x asc ==> [null, 1, 3, 1, 8, 1]
N | where isnull(x) | summarize sum(x), stdev(x), variance(x), dcount(x), avg(x), min(x), max(x), percentile(x, 50), take_any(x), make_list(x), make_set(x), make_bag(dynamic(null)) ==> [0, 0, 0, 0, "NaN", null, null, null, null, [], [], {}]
N | take 0 | summarize sum(x), stdev(x), variance(x), dcount(x), avg(x), min(x), max(x), percentile(x, 50), take_any(x), make_list(x), make_set(x), make_bag(dynamic(null)) ==> [0, 0, 0, 0, "NaN", null, null, null, null, [], [], {}]
N | summarize countif(x > 9), sumif(x, x > 9), stdevif(x, x > 9), avgif(x, x > 9), minif(x, x > 9), make_list_if(x, x > 9), make_bag_if(dynamic({"k": 1}), x > 9), stdevif(x, x == 3) ==> [0, 0, 0, "NaN", null, [], {}, 0]
N | summarize count(x), gettype(sum(toint(x))), gettype(avg(x)), avg(x) ==> [3, "long", "real", 5.5]
F | summarize min(r), max(r), sum(r), avg(r) ==> ["NaN", "NaN", "NaN", "NaN"]
N | summarize percentiles(x, 0, 50, 51, 100), gettype(percentile(toint(x), 50)) ==> [3, 3, 8, 8, "int"]
N | summarize dcount(x), count_distinct(x) ==> [2, 2]
E | summarize arg_max(n, *) by host ==> columns host:text n:int8 t:datetime m:text d:jsonb
E | summarize top = arg_max(n, m) by host | sort by host asc ==> ["a", 5, "Pool_size low", "b", 7, "write FAILED!", "c", null, ""]
E | summarize k = arg_min(n, m) ==> columns k:int8 m:text
S | where s in ("", "Y") | summarize take_any(s) ==> ["Y"]
E | summarize take_any(host, n) | where (host == "a" and n != 7) or (host == "b" and n == 7) or (host == "c" and isnull(n)) | count ==> [1]
E | sort by t asc | summarize make_list(n), make_list(m)[3], make_list(d.l), array_length(make_set(host)) ==> [[5, 7], "", [1, 2, null, 3], 3]
datatable(d:dynamic)[dynamic([[1], 2]), dynamic([2])] | summarize make_list(d), array_length(make_set(d)) ==> [[[1], 2, 2], 2]
datatable(d:dynamic)[dynamic({"k": 1}), dynamic({"k": 2, "j": 2})] | summarize make_bag(d) ==> [{"k": 1, "j": 2}]
range x from 1 to 200 step 1 | summarize make_list(x, 3), array_length(make_list(x)), array_length(makelist(x)), array_length(makeset(x)), array_length(make_set(x, 5)), array_length(bag_keys(make_dictionary(pack(tostring(x), 1)))) ==> [[1, 2, 3], 200, 128, 128, 5, 128]
# 10. join, lookup and union
E | join E on host | count ==> [4]
E | join kind=inner E on host | count ==> [6]
datatable(k:long, v:long)[1, 7, 1, 6] | join (print k = 1) on k | project v ==> [7]
E | join kind=leftsemi (print host = "a", z = 1) on host | count ==> [2]
N | join kind=anti (print x = 3, z = 1) on x | sort by x ==> [8, null]
N | join kind=leftantisemi (print x = 3, z = 1) on x ==> columns x:int8
print host = "a", z = 1 | join kind=rightsemi (E | project host) on host ==> ["a", "a"]
print host = "b", z = 1 | join kind=rightanti (E | project host) on host | sort by host ==> ["c", "a", "a"]
E | join hint.shufflekey=host kind=inner E on $left.t == $right.t, host | count ==> [4]
N | join N on $left.x < $right.x ==> error a join condition is
N | join kind=inner N on x | count ==> [3]
F | join kind=inner F on r | count ==> [4]
S | join kind=inner S on s | count ==> [7]
N | lookup (N | extend z = 1) on x | summarize sum(z) ==> [3]
N | join N on x | join N on x ==> columns x:int8 x1:int8 x2:int8
print x = 1, s = "l" | join kind=fullouter (print x = 2, s = "r") on x | sort by x | extend isnull(s1) ==> [1, "l", null, "", false, null, "", 2, "r", false]
print host = "a" | lookup (E | project host, n) on host | sort by n ==> ["a", 5, "a", null]
E | lookup kind=inner (print host = "a") on host | count ==> [2]
union (print p = 1, q = "s"), (print z = 2, p = 1), (print z = 2, p = 1) | sort by q ==> [1, "s", null, 1, "", 2, 1, "", 2]
union kind=inner (print p = 1, q = 2), (print z = 3, p = 4) ==> columns p:int8
union (print v = 1), (print v = "s") ==> columns v_long:int8 v_string:text
let L = print x = 1; let V = view () { print x = 2 }; union withsource=w L, V, (print x = 4 | as A), N | where x < 5 | sort by x asc ==> ["union_arg0", 1, "V", 2, "N", 3, "A", 4]
union (N | where x != 3), (N | where x > 3 | extend z = 1), (N | top 1 by x asc), (N | where x in (N | top 1 by x)) | summarize count(), sum(x), sum(z) ==> [5, 24, 1]
union isfuzzy=true N, Missing | count ==> [3]
union Bi* | count ==> [2]
# 11. parse and regular expressions
print s = "at k=1" | parse s with "k=" a | parse s with * "k=" b | project a, b ==> ["", "1"]
print s = "one\ntwo k=1" | parse s with * "k=" a | project a ==> ["1"]
print s = "1.2.3" | parse s with a "." b | project a, b ==> ["1", "2.3"]
print s = "K=1;rest" | parse s with "k=" a ";" | parse s with "K=" b ";" | project a, b ==> ["", "1"]
print s = "h=p c=?" | parse s with "h=" h " c=" c:int | parse s with "h=" g " z=" z | project h, c, g, z ==> ["", null, "", ""]
print s = "h=p c=?" | parse-where s with "h=" h " c=" c:int ==> []
print s = "h=p c=?" | parse kind=relaxed s with "h=" h " c=" c:int | parse kind=relaxed s with "h=" g " z=" z | project h, c, g ==> ["p", null, ""]
print s = "" | parse-where kind=relaxed s with "h=" h ==> error simple or regex
print s = "took 2.5s" | parse s with "took " v:real * | project v ==> [2.5]
print s = "" | parse s with "h=" h * ==> error line 1
print s = "" | parse s with "h=" h:long g:long ==> error a string must come before this
print s = "1-2-3" | parse kind=regex s with a "(-|x)" b | parse kind=regex flags=U s with c "-" e "$" | project a, b, c, e ==> ["1-2", "3", "1", "2-3"]
print s = "K=1\n2" | parse kind=regex flags=i s with "k=" a | parse kind=regex flags=s s with "K=" b | parse kind=regex flags=m s with "^2" c "$" | project a, b, c ==> ["1", "1\n2", ""]
print s = " k = p=q ;k=2;z=3;n=?" | parse-kv s as (k:string, j:string, n:long) with (pair_delimiter=";", kv_delimiter="=") | project-away s ==> ["p=q", "", null]
print s = @'k="p \" q" j=r s' | parse-kv s as (k:string, j:string) with (pair_delimiter=" ", kv_delimiter="=", quote='"', escape=@'\', greedy=true) | project-away s ==> ["p \" q", "r s"]
print s = "k:1 j:2" | parse-kv s as (j:long) with (regex=@"(\w):(\d)") | project j ==> [2]
print extract("k(.)", 0, "ak1"), extract("k(.)", 1, "no"), extract("k(.)", 1, "no", typeof(long)), "ak1" matches regex "k" ==> ["k1", "", null, true]
print extract_all(@"(\d)", "1 2"), extract_all(@"(\d)(.)", "1a2b"), extract_all("(z)", "1"), replace_regex("1 2", @"(\d)", @"<\0\1>") ==> [["1", "2"], [["1", "a"], ["2", "b"]], null, "<11> <22>"]
print extract_all("k", "k") ==> error group
print "k" matches regex "(?!j)k" ==> error regular expression
print "kk" matches regex @"(k)\1" ==> error regular expression
print "k" matches regex "(?>k)" ==> error regular expression
print "k" matches regex "k++" ==> error regular expression
print "٧" matches regex @"^\d$", "ж" matches regex @"^\w$", "\u2003" matches regex @"\s", "жk" matches regex @"\bk", "Ж" matches regex "(?i)ж", "ж" matches regex "[[:alpha:]]" ==> [true, true, true, false, true, false]
print "p\n" matches regex "p$", "m" matches regex "[k-n&&[^m]]", "5" matches regex "[0-9--5]", "q" matches regex "[k[p-r]]", "p q" matches regex @"\<q\>", "pq" matches regex @"\b{start}q", "B" matches regex @"\u0042", "\n" matches regex @"\v" ==> [false, false, false, true, true, false, true, false]
print "ж" matches regex @"(?-u)\w" ==> error regular expression
print "k" matches regex @"(?R)k" ==> error regular expression
print extract("k|kk", 0, "kk"), "p\nq" matches regex "p.q", "p q" matches regex @"p\b" ==> ["k", false, true]
# 12. mv-expand, mv-apply, make-series and top-nested
E | sort by t asc | mv-expand l = d.l | project host, l ==> ["a", 1, "a", 2, "b", null, "c", 3]
datatable(d:dynamic)[dynamic({}), dynamic(4)] | mv-expand d ==> [4]
print d = dynamic({"k": 1, "j": 2}) | mv-expand d | summarize make_bag(d), count() ==> [{"k": 1, "j": 2}, 2]
print d = dynamic({"k": 1}) | mv-expand kind=array d ==> [["k", 1]]
print p = dynamic([1]), q = dynamic([2, 3]) | mv-expand p, q ==> [1, 2, null, 3]
print d = dynamic([1]), z = 0 | mv-expand with_itemindex=i e = d ==> [[1], 0, 1, 0]
print d = dynamic([1, "2", [3]]), z = 0 | mv-expand d to typeof(long) ==> [1, 0, null, 0, null, 0]
range x from 1 to 2 step 1 | mv-expand e = range(1, 200) limit 3 | count ==> [6]
range x from 1 to 2 step 1 | mvexpand e = range(1, 200) | count ==> [256]
E | project n, l = d.l | mv-apply e = l to typeof(long) on (where e < n | summarize s = sum(e)) | where s > 0 ==> [5, [1, 2], 3]
E | mv-apply e = d.l to typeof(long) on (where e > 1 | top 1 by e) | sort by e | project host, e ==> ["c", 3, "a", 2]
N | make-series c = count() on x from 2 to 8 step 3 ==> [[1, 0], [2, 5]]
E | make-series c = count() on t step 1h by host | where host == "a" ==> ["a", [2, 0, 0], ["2024-01-01T00:00:00.0000000Z", "2024-01-01T01:00:00.0000000Z", "2024-01-01T02:00:00.0000000Z"]]
N | make-series a = avg(x), m = min(x) default = -1, k = max(x) on x from 0 to 9 step 3 ==> [[0, 3, 8], [-1, 3, 8], [0, 3, 8], [0, 3, 6]]
N | take 0 | make-series count() on x from 0 to 4 step 2 ==> []
N | take 0 | make-series kind=nonempty count() on x from 0 to 4 step 2 ==> [[0, 0], [0, 2]]
N | make-series count() on x in range(1, 8, 4) ==> [[1, 0, 1], [0, 4, 8]]
E | top-nested 1 of host by count(), top-nested 1 of m by max(n) ==> ["a", 2, "Pool_size low", 5]
E | top-nested of host by count() ==> columns host:text aggregated_host:int8
E | top-nested 1 of host with others = "rest" by count() ==> ["a", 2, "rest", 2]
# 13. let, literals and names
let r = rand(); range x from 1 to 50 step 1 | summarize dcount(r) > 1 ==> [true]
let m = materialize(range x from 1 to 9 step 1 | project r = rand()); union m, m | distinct r | count ==> [9]
let r = toscalar(print rand()); print r == r ==> [true]
let r = toscalar(range x from 1 to 9 step 1 | summarize sum(rand())); union (print v = r), (print v = r) | distinct v | count ==> [1]
let r = toscalar(rand()); range x from 1 to 9 step 1 | extend a = r | where a == r | summarize count(), dcount(a) ==> [9, 1]
let r = toscalar(print rand()); E | mv-apply e = d.l on (extend a = r) | where a == r | count ==> [4]
E | where n == 5 | mv-apply e = d.l on (as A | extend c = toscalar(A | count)) | project c ==> [2, 2]
let k = 1; let f = () { let k = 2; k }; print f(), k ==> [2, 1]
N | where x > 0 | as A | join kind=inner A on x | count ==> [2]
let x = 1; N | top 1 by x ==> [8]
let f = () { x }; N | project f() ==> error unknown column 'x'
let f = (p:long, q:long = 10) { p - q }; print f(1), f(1, 2), f(q = 1, p = 5) ==> [-9, -1, 4]
let f = (T:(x:long), k:long) { T | where x > k }; N | invoke f(4) ==> [8]
let f = (T:(*)) { T | count }; f(E) ==> [4]
let f = (k:long, T:(*)) { T }; f(1, N) ==> error first
let f = (k:long) { f(k) }; print f(1) ==> error unknown function 'f'
print toscalar(E | sort by t | project host, n) ==> ["c"]
N | extend toscalar(E | where n == x | count) ==> error unknown column 'x'
print strlen('\n\t\\\"\'\u0416'), @"p""q", @'\n', h'k' "j" // no more ==> [6, "p\"q", "\\n", "kj"]
print 1.5d, 2hours, 3min, 4sec, 5ms, 6microseconds, 7ticks, 2days, time(1.02:03:04), timespan(3) ==> ["1.12:00:00", "02:00:00", "00:03:00", "00:00:04", "00:00:00.0050000", "00:00:00.0000060", "00:00:00.0000007", "2.00:00:00", "1.02:03:04", "3.00:00:00"]
print ago(2w) ==> error The units of a timespan
print 5xx = 1, 3d_mean = 2, 90th = 3 | project 5xx + 3d_mean + 90th ==> [6]
print 2us ==> error line 1
print 2ns ==> error line 1
print 2L ==> error line 1
print null ==> error line 1
print dynamic({'g': guid(00000000-0000-0000-0000-00000000000A), 't': datetime(2022-06-07 08:09), 'n': null, 'l': long(4)}) ==> [{"g": "00000000-0000-0000-0000-00000000000a", "t": "2022-06-07T08:09:00.0000000Z", "n": null, "l": 4}]
datatable(x:long)[-1, long(2)] ==> [-1, 2]
N | extend y = toscalar(datatable(z:long)[x]) ==> error unknown column 'x'
range x from 1 to 7 step 3 ==> [1, 4, 7]
datatable(p:date, q:time, r:double, s:boolean)[] | getschema | project ColumnType ==> ["datetime", "timespan", "real", "bool"]
print k = 1, K = 2 | project K, k ==> [2, 1]
print StrLen("k") ==> error unknown function 'StrLen'
N | Where x > 1 ==> error unknown operator 'Where'
print a234567890123456789012345678901234567890123456789012345678901234_p = 1, a234567890123456789012345678901234567890123456789012345678901234_q = 2 | take 1 | where true | project v = a234567890123456789012345678901234567890123456789012345678901234_q ==> [2]
print ['p q'] = 1, ["p-q"] = 2, count = 3, from = 4, order = 5, table = 6, ['where'] = 7 | project ['p q'] + ["p-q"] + count + from + order + table + ['where'], "count" ==> [28, "count"]
N | top 2 by x | render piechart ==> [8, 3]
\.
TABLE function_failures;
SET logs_am.vectorize = off;
TRUNCATE cases;
TABLE function_failures;
