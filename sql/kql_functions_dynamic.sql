-- Functions of arrays, bags and series, and aggregates. The answers follow from the rules of KQL, not from our output.
\set ECHO none
\getenv source PG_ABS_SRCDIR
\i :source/sql/include/function_cases.sql
COPY function_cases FROM stdin (FORMAT csv, DELIMITER E'\x01', QUOTE E'\x02');
# Arrays
print tostring(pack_array(1, 25.0, "é", "", long(null), real(nan), 90s, true, decimal(1.50), dynamic({"k": [1]}))), pack_array("[1]") ==> ["[1,25.0,\"é\",\"\",null,\"NaN\",\"00:01:30\",true,1.50,{\"k\":[1]}]",["[1]"]]
print a = 1, b = "x" | project pack_array(*), pack_all(), bag_pack_columns(b) ==> [[1,"x"],{"a":1,"b":"x"},{"b":"x"}]
print a = long(null), b = "", c = 0 | project pack_all(true) ==> [{"c":0}]
print range(3, 1, -1), range(1, 0), range(1, 2, 0), range(0, 1, 0.5), range(1h, 2h), range(9223372036854775806, 9223372036854775807, 5), range(datetime(9999-12-31 23:00), datetime(9999-12-31 23:30)), repeat("a", 2), repeat(1, -1) ==> [[3,2,1],[],null,[0,0.5,1],["01:00:00","02:00:00"],[9223372036854775806],["9999-12-31T23:00:00.0000000Z"],["a","a"],null]
print array_length(split("a.b", ".")), array_length(bag_pack("a", 1)), array_length(parse_json("7")), array_length(parse_json("")) ==> [2,null,null,null]
print repeat(strrep("x", 100000), 100000) ==> error more than 64 MB
let a = dynamic([5, [6], 7]); print array_slice(a, 0, 1), array_slice(a, 2, 1), array_slice(a, long(-9223372036854775808), 9223372036854775807), array_slice(dynamic(1), 0, 0), array_split(a, -1), array_reverse(a), array_reverse(dynamic([])) ==> [[5,[6]],[],[5,[6],7],null,[[5,[6]],[7]],[7,[6],5],[]]
let a = dynamic([1, 2, 3]); print array_rotate_left(a, 4), array_rotate_right(a, long(-9223372036854775808)), array_rotate_left(dynamic([]), 1), array_shift_left(a, 1), array_shift_right(a, 9223372036854775807, "x") ==> [[2,3,1],[3,1,2],[],[2,3,null],["x","x","x"]]
print array_concat(dynamic([1]), dynamic(2), dynamic(null), dynamic([[3]])), array_concat(dynamic(null)), zip(dynamic([1, 2]), dynamic(["a"])), array_iff(dynamic([1, 0, "x", true]), dynamic([5]), 9), array_sum(dynamic([1, 2.5])), array_sum(dynamic([1, "a"])) ==> [[1,[3]],null,[[1,"a"],[2,null]],[5,9,null,null],3.5,null]
print array_index_of(dynamic([1, "1", 1]), "1"), array_index_of(dynamic([1, 2, 1]), 1, 0, -1, 2), array_index_of(dynamic({}), 1), set_has_element(dynamic(["É"]), "é"), set_has_element(pack_array(1h), 1h) ==> [1,2,null,false,true]
print array_sort_asc(dynamic(["é", null, 10, "Z", 9.5, "a"])), array_sort_desc(dynamic([1, null, 2]), false), array_sort_asc(pack_array(1d, 2h)), array_sort_asc(dynamic([9007199254740993, 9007199254740992])), array_sort_asc(dynamic([2, 1]), dynamic(["b", "a"]))[1], array_sort_asc(dynamic([2, 1]), dynamic([1]))[1], array_sort_asc(dynamic([2, 1]))[0] ==> [[9.5,10,"Z","a","é",null],[null,2,1],["02:00:00","1.00:00:00"],[9007199254740992,9007199254740993],["a","b"],null,1]
print set_union(dynamic([1, "1", [1]]), dynamic([[1], 2, 1])), set_intersect(dynamic([1, 1, {"a": 1}]), dynamic([{"a": 1}, 1])), set_difference(dynamic([1, 2, 2]), dynamic([1]), dynamic(null)), jaccard_index(dynamic([1, 1, 2]), dynamic([2])), jaccard_index(dynamic([]), dynamic([])) ==> [[1,"1",[1],2],[1,{"a":1}],[2],0.5,"NaN"]
# Bags
print bag_pack("é", 1, "", long(null)), bag_merge(dynamic({"a": 1}), dynamic(null), dynamic({"a": 2, "b": 3})), bag_keys(dynamic({"a": null})), bag_keys(dynamic([1])), bag_zip(dynamic(["a", 1, "b"]), dynamic([7])) ==> [{"é":1,"":null},{"a":1,"b":3},["a"],null,{"a":7,"b":null}]
print bag_pack("a") ==> error pairs of a string and a value
let b = dynamic({"a": {"b": null}, "$t": 1}); print bag_has_key(b, "$.a.b"), bag_has_key(b, "b"), bag_has_key(b, "$t"), bag_has_key(dynamic(["a"]), "a"), bag_remove_keys(b, dynamic(["$.a.b", "$.x.y", "$t"])), bag_set_key(b, "$.a.c.d", 2).a, bag_set_key(dynamic(1), "a", 1) ==> [true,false,true,false,{"a":{}},{"b":null,"c":{"d":2}},null]
print dynamic_to_json(dynamic({"b": [{"z": 1, "yy": "\""}], "aa": {}})) ==> ["{\"aa\":{},\"b\":[{\"yy\":\"\\\"\",\"z\":1}]}"]
# Aggregates
datatable(x:long, s:string)[2, "", long(null), "é", 2, "é"] | summarize make_list(x), make_list_with_nulls(x), make_set(x), make_list(s), make_set(s), make_list(x, 1), make_set_if(s, x == 2, 1) ==> [[2,2],[2,null,2],[2],["","é","é"],["","é"],[2],[""]]
datatable(d:dynamic)[dynamic([5, [6]]), dynamic(null), dynamic([5]), dynamic({"k": 1}), dynamic({"k": 2, "j": 3})] | summarize make_list(d), make_set(d), make_bag(d), make_bag(d, 1) ==> [[5,[6],null,5,{"k":1},{"k":2,"j":3}],[5,[6],{"k":1},{"k":2,"j":3}],{"k":1,"j":3},{"k":1}]
datatable(x:long, d:dynamic)[] | summarize make_list(x), make_set(x), make_bag(d), stdev(x), variance(x), covariance(x, x), binary_all_or(x), percentilew(x, x, 50) ==> [[],[],{},0,0,0,null,null]
range x from 1 to 6 step 1 | extend k = x % 2, y = x * 10 | sort by x desc | project k, y | summarize make_list(y) by k | sort by k asc ==> [0,[60,40,20],1,[50,30,10]]
range x from 1 to 200 step 1 | summarize array_length(makelist(x)), array_length(makeset(x, 150)), array_length(make_list(x)) ==> [128,150,200]
print x = 1 | summarize make_list(x, -1) ==> error must be from 0 to 1048576
print x = 1, y = 2 | summarize make_list_if(x, true), make_set(x + 1), stdevif(x, true), any(y), argmax(x, y), percentiles_array(x, 5), binary_all_or(y) ==> columns list_x:jsonb set_:jsonb stdevif_x:float8 any_y:int8 max_x:int8 max_x_y:int8 percentiles_x:jsonb y:int8
datatable(x:real)[1000000001, 1000000003, real(null), 1000000005] | summarize stdev(x), variance(x), round(variancep(x), 6), stdevif(x, x < 1000000002), covariance(x, -x) ==> [2,4,2.666667,0,-4]
datatable(x:long)[6, 3, long(null)] | summarize a = binary_all_and(x), b = binary_all_or(x), c = binary_all_xor(x), d = take_anyif(x, x < 5) ==> [2,7,5,3]
datatable(x:timespan, w:long)[1s, 1, 2s, 0, 3s, 8, 1s, 1, 9s, long(null)] | summarize percentilesw(x, w, 20, 21), percentile(x, 100), percentiles_array(x, dynamic([0, 50.5])) ==> ["00:00:01","00:00:03","00:00:09",["00:00:01","00:00:02"]]
range x from 1 to 10000 step 1 | summarize percentilew(x % 5000, iff(x % 5000 < 2500, 3, 1), 75) ==> [2499]
# Series
print series_add(dynamic([1, 9223372036854775807, null, 4]), dynamic([0.5, 1, 1])), series_multiply(2, dynamic([1, "a"])), series_divide(dynamic([1, 0]), 0), series_less(dynamic([1, 2]), 2), series_abs(dynamic([])), series_abs(dynamic(1)), series_log(dynamic([-1, 0])) ==> [[1.5,-9223372036854775808,null,null],[2,null],["Infinity","NaN"],[true,false],[],null,[null,"-Infinity"]]
let s = dynamic([null, 1, null, null, 5, null]); print series_fill_forward(s), series_fill_backward(s), series_fill_const(s, 0), series_fill_linear(s), series_fill_linear(dynamic([0, 1.0, 0, 2.0]), 0, false), series_fill_linear(dynamic([null])) ==> [[null,1,1,1,5,5],[1,1,5,5,5,null],[0,1,0,0,5,0],[1,1,2,3,5,5],[0,1,1.5,2],[0]]
let s = dynamic([3, 6, 9]); print series_fir(s, dynamic([1, 1])), series_fir(s, dynamic([1, 1, 1]), true, true), series_fir(s, dynamic([1, -1])), series_fir(s, dynamic([1, -1]), true), series_iir(s, dynamic([1]), dynamic([1, -1])), series_iir(s, dynamic([1]), dynamic([])) ==> [[1.5,4.5,7.5],[3,6,5],[3,3,3],null,[3,9,18],null]
print series_dot_product(dynamic([1, 2]), 3), series_dot_product(dynamic([]), dynamic([])), series_magnitude(dynamic([3, 4])), series_pearson_correlation(dynamic([1, 2, 3]), dynamic([6, 4, 2])), series_product(dynamic([2, 3])) ==> [9,null,5,-1,6]
print s = dynamic([3, 1, null, 5, 3]) | project series_stats(s, true) | project series_stats_s_min_idx, series_stats_s_max, series_stats_s_avg, isnull(series_stats_dynamic(dynamic([null, 1]))) ==> [1,5,3,true]
print s = dynamic([3, 5, 7]) | extend (r, slope, v, rv, b, fit) = series_fit_line(s) | project-away s ==> [1,2,4,0,1,[3,5,7]]
print s = dynamic([1, 2, 3, 10, 8, 6]) | extend series_fit_2lines(s) | project series_fit_2lines_s_split_idx, series_fit_2lines_s_left_slope, series_fit_2lines_s_right_slope, series_fit_2lines_s_line_fit ==> [3,1,-2,[1,2,3,10,8,6]]
print s = dynamic([1]) | extend (a, b) = series_decompose(s) ==> columns s:jsonb a:jsonb b:jsonb
# Kusto's own scores for this series are -1.9040785..., -0.1002146..., 1.3361954... and 1.6702443...
print s = series_outliers(dynamic([-3, 2.4, 15, 3.9, 5, 6, 4.5, 5.2, 3, 4, 5, 16, 7, 5, 5, 4])) | project round(todouble(s[0]), 12), round(todouble(s[1]), 12), round(todouble(s[2]), 12), s[3], round(todouble(s[11]), 12) ==> [-1.904078548361,-0.10021466044,1.336195472534,0,1.670244340667]
print series_outliers(dynamic([1, 2, null, 3, 4, 10, -1]), "tukey", -1), series_outliers(dynamic([])) ==> [[-0.5,0,0,0,0,3,0],[]]
print series_outliers(dynamic([1]), "ctukey", real(null), 5, 95) ==> error not supported yet
print series_seasonal(dynamic([1, 5, 3, 7, 2]), 2), series_seasonal(dynamic([1, 2]), 9223372036854775807), series_decompose_forecast(dynamic([1, 2, 3, null, null]), 2, 0, "linefit"), series_decompose_forecast(dynamic([1]), 2) ==> [[2,6,2,6,2],[1,2],[1,2,3,4,5],null]
range i from 0 to 239 step 1 | extend y = 100 + 10 * (i % 24) + hash(i, 5) + iff(i == 100, 60, 0) - iff(i == 200, 60, 0) | summarize y = make_list(y) | extend f = series_decompose_anomalies(y, 3) | project f[100], f[200], series_sum(series_abs(f)) ==> [1,-1,2]
range i from 0 to 839 step 1 | summarize y = make_list(iff(i / 24 % 7 >= 5, 10, 15) - (i % 24 / 10) * (i % 24 / 10)) | project series_sum(series_abs(series_subtract(series_seasonal(y), y))) ==> [0]
print series_sum(series_abs(series_seasonal(range(0.0, 9.9, 0.1)))), series_seasonal(dynamic([])) ==> [0,[]]
print series_decompose(dynamic([1]), -1, "curve") ==> error unknown method "curve"
# A period has from 4 points up to half of the series
print series_seasonal(dynamic([1, 9, 9, 1, 1, 9, 9, 1])), series_seasonal(dynamic([1, 9, 1, 1, 9, 1, 1])) ==> [[1,9,9,1,1,9,9,1],[0,0,0,0,0,0,0]]
print y = array_concat(range(1, 14), range(1, 14), range(2, 15), range(1, 14)) | project series_seasonal(y)[13], series_seasonal(y)[14] ==> [14,1]
\.
TABLE function_failures;
