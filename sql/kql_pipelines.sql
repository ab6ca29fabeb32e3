-- Operators that combine, expand and walk rows. The answers are worked out from KQL's rules.
\set ECHO none
\getenv source PG_ABS_SRCDIR
\i :source/sql/include/kql_cases.sql
SET search_path = pg_temp;
CREATE TEMP TABLE "T" (k text, x bigint, t kql.datetime, d jsonb) USING logs_am;
INSERT INTO "T" VALUES ('a', 1, '2020-01-01 00:10', '[1, 2]'), ('a', 3, '2020-01-01 00:50', '[]'),
	('Z', 2, '2020-01-01 01:10', '{"p": 5}'), (NULL, NULL, NULL, NULL), ('', 7, '2020-01-01 03:00', '"s"');
CREATE TEMP TABLE "LogA" (t timestamptz, m text, code bigint);
INSERT INTO "LogA" VALUES ('2020-01-01', 'disk timeout', 504), ('2020-01-02', 'Timer set', 200);
CREATE TEMP TABLE logb (t kql.datetime, m text, host text);
INSERT INTO logb VALUES ('2020-01-03 00:00:00.0000001', 'net TIMEOUT', 'h1'), (NULL, NULL, 'h404');
CREATE TEMP VIEW "LogView" AS TABLE logb;
COPY cases FROM stdin (FORMAT csv, DELIMITER E'\x01', QUOTE E'\x02');
# union
union T, T | count ==> (10)
LogA | union logb ==> columns t:datetime m:text code:int8 host:text
union kind=inner LogA, logb ==> columns t:datetime m:text
union LogA, (print n = 1) ==> columns t:timestamptz m:text code:int8 n:int8
union LogA, logb | where host == "" | summarize sum(code) ==> (704)
union LogA, logb | summarize max(t) ==> (2020-01-03T00:00:00.0000001Z)
union withsource=s Log* | summarize count() by s | sort by s asc ==> (LogA,2) (logb,2)
let p = print x = 1; union withsource=s p, (print x = 2 | as N), (print x = 3) ==> (union_arg0,1) (N,2) (union_arg2,3)
union (print x = 1), (print x = 0.5) ==> columns x_long:int8 x_real:float8
union (print x = 1), (print x = 0.5), (print x_long = "s") ==> columns x_long1:int8 x_real:float8 x_long:text
union (print s = "a"), (print s = "b"), (print n = 1) ==> (a,) (b,) ("",1)
union (T | top 1 by x), (T | top 1 by x asc nulls last) | summarize sum(x) ==> (8)
union (datatable(x:long)[2, 1]), (datatable(x:long)[4, 3]) ==> (2) (1) (4) (3)
union isfuzzy=true Nope, (Nope | take 1), LogA | count ==> (2)
union Nope, LogA ==> error unknown table 'Nope'
union Nope* ==> error no table matches
union kind=inner (print a = 1), (print b = 1) ==> error no column is left
# functions
let f = (a:long, b:long = 2) { a * b }; print f(4), f(4, 3), f(b = 5, a = 1) ==> (8,12,5)
let x = 10; let f = (a:long) { let y = a + x; y }; T | where x == 3 | project f(x) ==> (13)
let f = () { x }; T | project f() ==> error unknown column 'x'
let f = (a:long) { f(a) }; print f(1) ==> error unknown function 'f'
let f = (a:long) { a }; print f() ==> error needs an argument for 'a'
let f = (a:long) { a }; print f(1, 2) ==> error one argument too many
let f = (a:long) { a }; print f("s") ==> error the parameter 'a' is a long
let f = (a:real) { a / 2 }; T | summarize f(count()) ==> (2.5)
let strlen = (s:string) { 42 }; print strlen("a") ==> (42)
let f = (n:long) { toscalar(T | where x > n | count) }; print f(2) ==> (2)
let f = (n:long) { toscalar(T | where x > n | count) }; T | project f(x) ==> error differs from row to row
let big = (R:(x:long), n:long) { R | where x > n }; T | invoke big(2) | summarize sum(x) ==> (10)
let big = (R:(x:long), n:long) { R | where x > n }; big(T, 1) | where x in (big(T, 3) | project x) | count ==> (1)
let f = (R:(y:long)) { R }; T | invoke f() ==> error must have a column 'y'
let f = (n:long) { T }; T | invoke f() ==> error must be a table
let twice = (R:(*)) { union R, R }; T | invoke twice() | invoke twice() | count ==> (20)
let v = view () { print a = 1 }; v | union v() | count ==> (2)
# materialize, as, table, database, set, parameters
let m = materialize(T | where x > 1); m | join kind=inner (m | summarize n = count() by k) on k | summarize sum(n) ==> (3)
let m = materialize(range i from 1 to 1000 step 1 | sample 1); union m, m, m | distinct i | count ==> (1)
materialize(T | sort by x) | project x | take 2 ==> (7) (3)
T | where x > 1 | as Big | summarize m = max(x) | join kind=inner Big on $left.m == $right.x | project x ==> (7)
let name = "T"; table(name) | count ==> (5)
database("contrib_regression").T | count ==> (5)
T | where x in (cluster("any").database("contrib_regression").table("T") | project x) | count ==> (4)
database("other").T ==> error only this database
set notruncation; set query_results_cache_max_age = time(2m); T | count ==> (5)
set query_now = datetime(2020-01-01); T ==> error the option 'query_now' is not supported yet
declare query_parameters(n:long = 2); T | where x > n | count ==> (2)
declare query_parameters(n:long); print n ==> error 'n' has no value
T | project column_ifexists("k", 1), column_ifexists("nope", 1) ==> columns k:text Column1:int8
print a = 1, s = "", n = long(null) | project pack_all(), pack_all(true) ==> ("{""a"": 1, ""n"": null, ""s"": """"}","{""a"": 1}")
T | getschema | project ColumnName, ColumnOrdinal, ColumnType ==> (k,0,string) (x,1,long) (t,2,datetime) (d,3,dynamic)
T | render timechart with (title = "a", ycolumns = x, k, ymin = -1) | count ==> (5)
# lists that are computed
let s = toscalar(T | where x < 3 | summarize make_set(k)); T | summarize countif(k in (s)), countif(k !in (s)), countif(k has_any (s)) ==> (3,2,3)
T | where x !in (T | where x < 3 | summarize make_list(x)) | count ==> (3)
T | where k in~ (split("A,z", ",")) | count ==> (3)
T | where x in (d) or k in (d) or "S" in~ (d) | summarize sum(x) ==> (8)
T | summarize s = make_set(x) by strlen(k) | where 3 in (s) | count ==> (1)
T | where x in (toscalar(T | take 0 | project d)) | count ==> (0)
print d = dynamic({"k": "v", "v": [5, 6], "i": 1}) | project d[d.k][d.i], d[d.i] ==> (6,)
# search and find
LogA | search "timeout" | project $table, code ==> (LogA,504)
print n = 404 | search "404" ==> (search_arg0,404)
search in (Log*) "timeout" | summarize count() by $table | sort by $table asc ==> (LogA,1) (logb,1)
search in (LogA, logb) "loga" | count ==> (0)
search in (LogA, logb) "time*" and code > 499 | count ==> (1)
search in (LogA, logb) "*out" or host:"*40*" | count ==> (3)
search in (LogA, logb) "d*out" | project m ==> ("disk timeout")
search kind=case_sensitive in (LogA, logb) "TIMEOUT" | count ==> (1)
search in (LogA, logb) not("timeout") | count ==> (2)
let term = "timer"; LogA | search term | search * | count ==> (1)
find in (LogA, logb) where m has "timeout" ==> columns source_:text t:datetime m:text pack_:jsonb
find in (LogA, logb) where code == 504 or host == "h1" project host, code | sort by source_ asc ==> (LogA,"",504) (logb,h1,)
find in (LogA, logb) where code != 504 project m ==> (LogA,"Timer set")
find in (LogA, logb) where "net" project t, m, pack_all() | project pack_ ==> ("{""host"": ""h1""}")
# mv-expand and mv-apply
T | sort by x | mv-expand d | project x, d ==> (7,"""s""") (2,"{""p"": 5}") (1,1) (1,2) (,)
T | mv-expand d | count ==> (5)
print a = dynamic([5, 6]), b = dynamic([7]) | mv-expand with_itemindex=i a, b ==> (5,7,0) (6,,1)
print a = dynamic([]), b = dynamic(null) | mv-expand a, b | count ==> (1)
print d = dynamic({"p": [1]}) | mv-expand kind=array e = d | project e ==> ("[""p"", [1]]")
print d = dynamic([1, "2", null, [3]]) | mv-expand d to typeof(long) ==> (1) () () ()
print d = dynamic({"a": [1, 2, 3]}) | mv-expand d.a limit 2 | project d_a ==> (1) (2)
datatable(k:long, d:dynamic)[1, dynamic([1, 2]), 1, dynamic([3, 4])] | sort by k | mv-expand d | project d ==> (1) (2) (3) (4)
print d = range(1, 200, 1) | mvexpand d | count ==> (128)
T | mv-expand k ==> error only a dynamic value can be expanded
datatable(k:long, d:dynamic)[1, dynamic([1, 9, 5]), 2, dynamic([])] | mv-apply e = d to typeof(long) on (top 2 by e) | project k, e ==> (1,9) (1,5)
datatable(k:long, d:dynamic)[1, dynamic([1, 9]), 2, dynamic([])] | mv-apply d to typeof(long) on (summarize s = sum(d * k), m = max(k)) ==> (1,10,1) (2,0,)
T | where x == 1 | mv-apply d to typeof(long) on (where d > x | extend y = d + x) | project y ==> (3)
print d = dynamic([[1, 2], [3]]) | mv-apply d on (mv-apply d to typeof(long) on (summarize s = sum(d))) | project s ==> (3) (3)
# windows
T | extend row_number() ==> error needs rows in an order
T | sort by x | summarize count() by k | extend row_number() ==> error needs rows in an order
T | sort by x | project x, row_number(), prev(x), next(x, 2, -1), prev(k) ==> (7,1,,2,"") (3,2,7,1,"") (2,3,3,,a) (1,4,2,-1,Z) (,5,1,-1,a)
T | sort by x | extend n = row_number() | where x < 3 | project n, m = row_number() ==> (3,1) (4,2)
T | sort by x | where row_number() == 2 | project x ==> (3)
T | sort by k asc, x asc | project row_number(10, k != prev(k)), row_cumsum(x, k != prev(k)) ==> (10,0) (11,7) (10,2) (10,1) (11,4)
T | sort by t asc | summarize max(t - prev(t)) ==> (01:50:00)
T | top 2 by x | project row_cumsum(row_cumsum(x)) ==> (7) (17)
datatable(v:long)[5, 5, 1, 5] | serialize a = row_rank_dense(v), b = row_rank_min(v) ==> (5,1,1) (5,1,1) (1,2,3) (5,3,4)
T | sort by x | extend prev(x, 1, x) ==> error a default that is the same for all rows
range m from 0 to 5 step 1 | project s = row_window_session(datetime(2020-01-01) + m * 1m, 2m, 1h) | distinct s | count ==> (2)
# partition
T | partition by k (top 1 by x) | project x | sort by x ==> (7) (3) (2)
T | partition hint.strategy=native by k (summarize n = count()) | sort by n ==> (2) (2) (1)
T | partition by k (sort by x asc | extend p = prev(x) | where isnotnull(p)) | project p, x ==> (1,3)
T | partition by k (top 2 by x | take 1 | summarize s = sum(x)) | summarize sum(s) ==> (12)
T | partition by k (join T on x) ==> error the operator 'join' inside 'partition' is not supported yet
# scan
range x from 1 to 5 step 1 | scan declare (c:long = 0) with (step s: true => c = iff(s.c >= 6, x, x + s.c);) | project c ==> (1) (3) (6) (4) (9)
datatable(e:string)["a", "", "b", ""] | scan declare (f:string) with (step s: true => f = iff(e == "", s.f, e);) | project f ==> (a) (a) (b) (b)
datatable(n:long, e:string)[1, "x", 2, "go", 3, "x", 4, "stop", 5, "x", 6, "go", 20, "stop"] | scan with_match_id=m with (step a: e == "go"; step b: e == "x"; step c: e == "stop" and n - a.n < 5;) | project n, m ==> (2,0) (3,0) (4,0) (6,1)
datatable(n:long)[0, 5, 11, 12, 30] | scan with_match_id=m declare (s:long) with (step i: true => s = coalesce(i.s, n); step e output=none: n - i.s > 10;) ==> (0,0,0) (5,0,0) (11,11,1) (12,11,1) (30,30,2)
range n from 1 to 4 step 1 | scan with (step a output=last: n < 4;) ==> (3)
T | partition by k (sort by x asc | scan declare (c:long = 0) with (step s: x > 0 => c = s.c + x;)) | project c | sort by c ==> (7) (4) (2) (1)
T | take 0 | scan with (step s: true;) ==> none
# make-series
T | make-series count(), sum(x) default=-1 on t from datetime(2020-01-01) to datetime(2020-01-01 03:00) step 1h | project-away t ==> ("[2, 1, 0]","[4, 2, -1]")
T | make-series n = count() on x step 2 by k | sort by k asc ==> ("","[0, 0, 0, 1]","[0, 2, 4, 6]") (Z,"[0, 1, 0, 0]","[0, 2, 4, 6]") (a,"[1, 1, 0, 0]","[0, 2, 4, 6]")
T | make-series count() on x from 1 to 8 step 3 ==> ("[3, 0, 1]","[1, 4, 7]")
T | make-series count() on x in range(1, 7, 3) ==> ("[2, 1, 1]","[0, 3, 6]")
T | make-series max(x) default=long(null) on x from 0.5 to 2 step 0.5 | project max_x, array_length(x) ==> ("[null, 1, null]",3)
LogA | make-series count() on t step 1d | project t[1] ==> ("""2020-01-02T00:00:00.0000000Z""")
T | take 0 | make-series count() on x from 0 to 2 step 1 ==> none
T | take 0 | make-series kind=nonempty count() on x from 0 to 2 step 1 ==> ("[0, 0]","[0, 1]")
T | make-series count() on x step 0 ==> error the step must be positive
T | make-series count() on t step 1tick ==> error more than 1048576 points
# top-nested with others
T | top-nested 1 of k with others = "rest" by sum(x) ==> ("",7) (rest,6)
T | top-nested 9 of k with others = "rest" by count() | where k == "rest" ==> (rest,0)
T | where x < 7 | top-nested 1 of k with others = "K" by count(), top-nested 1 of x with others = -1 by sum(x) ==> (a,2,3,3) (a,2,-1,1) (K,1,-1,2)
# parse-kv
print s = " q = a=b;q=c;n=7;z" | parse-kv s as (q:string, n:long, z:string, m:long) with (pair_delimiter=";", kv_delimiter="=") | project-away s ==> (a=b,7,"",)
print s = 'a="x \\" b=1" b=2' | parse-kv s as (a:string, b:long) with (pair_delimiter=" ", kv_delimiter="=", quote='"', escape='\\') | project-away s ==> ("x "" b=1",2)
print s = "a=x y b=z w" | parse-kv s as (a:string, b:string) with (pair_delimiter=" ", kv_delimiter="=", greedy=true) | project-away s ==> ("x y","z w")
print s = "[INFO] id: 5, host=n1" | parse-kv s as (id:long, host:string) | project-away s ==> (5,n1)
print s = "<a 1><b 2>" | parse-kv s as (b:long) with (regex=@"<(\w+) (\d+)>") | project b ==> (2)
T | where isnull(x) | parse-kv k as (a:string) | project a ==> ("")
# evaluate
T | project k, x | where x < 7 | evaluate pivot(k, sum(x)) ==> (2,4)
T | extend big = x > 2 | where x > 0 | evaluate pivot(k, count(), big) ==> columns big:bool _empty:int8 Z:int8 a:int8
T | extend big = x > 2 | where x > 0 | evaluate pivot(k, max(x), big) | sort by big ==> (t,7,,3) (f,,2,1)
T | project k | evaluate pivot(k) : (a:long, q:long) ==> (2,0)
datatable(n:long, d:dynamic)[1, dynamic({"s": "x", "i": 1, "m": 1, "z": null}), 2, dynamic({"m": "y", "r": 0.5}), 3, dynamic([1])] | evaluate bag_unpack(d) ==> columns n:int8 i:int8 m:jsonb r:float8 s:text
T | evaluate bag_unpack(d, "d_") | summarize sum(d_p) ==> (5)
T | evaluate bag_unpack(d) : (x:long, p:string) | where x == 2 ==> (2,5)
print a = 1, d = dynamic({"a": 2}) | evaluate bag_unpack(d) ==> error which is a column already
print a = 1, d = dynamic({"a": 2, "b": 3}) | evaluate bag_unpack(d, columnsConflict="replace_source", ignoredProperties=dynamic(["b"])) ==> (2)
T | evaluate autocluster() ==> error the plugin 'autocluster' is not supported yet
# rolling_percentile and ipv4_lookup
datatable(i:long, v:long)[0, 9, 1, 1, 2, 2, 3, 3, 8, 4] | evaluate rolling_percentile(v, 100, i, 2, 2) ==> (0,9) (2,9) (8,4)
datatable(i:real, v:long, k:string)[0.15, 9, "p", 0.35, 1, "p", 0.35, 2, "q"] | evaluate rolling_percentile(v, 100, i, 0.1, 3, k) | project k, rolling_3_percentile_v_100 ==> (p,9) (p,9) (q,2)
print t = now(), v = 1.5 | evaluate rolling_percentile(v, 99.5, t, 1h, 24) ==> columns t:timestamptz rolling_24_percentile_v_99_5:float8
print t = 1, v = 1 | evaluate rolling_percentile(v, 50, t, 1, 0) ==> error takes at least one bin
print t = 1, v = 1 | evaluate rolling_percentile(v, 50) ==> error takes a column, a percentile
let n = datatable(net:string)["10.0.0.0/8", "10.9.8.7", "0.0.0.0/0", "bad"]; datatable(ip:string)["10.9.8.7", "10.255.255.255", "11.0.0.0", "x", ""] | evaluate ipv4_lookup(n, ip, net) | summarize count() by ip ==> (10.9.8.7,3) (10.255.255.255,2) (11.0.0.0,1)
let n = datatable(net:string, k:long, z:long)["10.1.2.0/24", 1, 7, "10.1.3.0/24", 2, 8]; datatable(ip:string, k:long)["10.1.2.3", 1, "10.1.3.3", 1, "x", 2] | evaluate ipv4_lookup(n, ip, net, k, return_unmatched = true) ==> (10.1.2.3,1,10.1.2.0/24,7) (10.1.3.3,1,"",) (x,2,"",)
print ip = "" | evaluate ipv4_lookup(T, ip) ==> error takes a table, a column of addresses
# sample, top-hitters, reduce
T | sample 3 | count ==> (3)
T | sample-distinct 9 of k | count ==> (3)
T | top-hitters 1 of k by x ==> ("",7)
T | top-hitters 1 of k ==> columns k:text approximate_count_k:int8
datatable(m:string)["user amy left", "user bob left", "user u7 left", "from 10.0.0.1:80 in 5ms", "from 10.0.0.2:81 in 7ms", "ok", ""] | reduce by m | project Pattern, Count ==> ("user * left",3) ("from * in *",2) ("",1) (ok,1)
datatable(m:string)["id 4a-beef-7c is ok", "id 4a-00c0-7d is ok", "a * b"] | reduce by m | project Pattern, Count ==> ("id * is ok",2) ("a * b",1)
print m = strrep("word ", 99) | reduce by m | project Pattern == strcat(strrep("word ", 63), "*"), Representative == strrep("word ", 99) ==> (t,t)
datatable(m:string)["Failed:\nno such file\n  at a", "Failed:\nno such file\n at b c"] | reduce by m | project Pattern == "Failed:\nno such file\n*", Count ==> (t,2)
datatable(m:string)["put oak in box", "put elm in box", "put ash in box", "put oak in bag", "put elm in bag", "put ash in bag", "up 1 2", "down 1 2"] | reduce by m | project Pattern, Count ==> ("put * in *",6) ("down * *",1) ("up * *",1)
T | take 0 | reduce by k ==> none
\.
TABLE failures;
