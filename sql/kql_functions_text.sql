-- Functions of text and addresses. The answers follow from the rules of KQL, not from our output.
\set ECHO none
\getenv source PG_ABS_SRCDIR
\i :source/sql/include/function_cases.sql
COPY function_cases FROM stdin (FORMAT csv, DELIMITER E'\x01', QUOTE E'\x02');
# Cutting and searching
print substring("logs", 1), substring("logs", -3, 2), substring("logs", -9, 2), substring("logs", 9), substring("logs", 1, -1), substring("año", 1, 1), substring(12345, 3) ==> ["ogs","og","","","","ñ","45"]
print substring("ab", long(-9223372036854775808), 9223372036854775807), substring("ab", 1, 9223372036854775807), substring("ab", long(null)), substring("", 0) ==> ["","b","",""]
print indexof("año", "o"), indexof("a", ""), indexof("", "a"), indexof("éaéa", "a", 2), indexof("aaa", "aa", 0, -1, 2), indexof("abc", "c", -1), indexof("abc", "c", 0, 2), indexof("a", "a", 0, -2), indexof("a", "a", 0, -1, 0) ==> [2,null,-1,3,1,2,-1,null,-1]
print indexof("abc", "a", long(-9223372036854775808), 9223372036854775807), indexof("abc", "a", 9223372036854775807) ==> [0,-1]
print indexof_regex("é1é22", @"\d+", 0, -1, 2), indexof_regex("ab", "c"), indexof_regex("ab", "a", -1), indexof_regex("abab", "a", 1) ==> [3,-1,null,2]
print countof("zzz", "zz"), countof("zzz", "zz", "regex"), countof("", "a"), countof("a", ""), countof("éa", "", "regex") ==> [2,1,0,0,3]
print countof("a", "a", "other") ==> error must be "normal" or "regex"
print split("p:q", ":", 1), split("p:q", ":", 2), split("p:q", ":", -1), split("", ":"), split(":é:", ":"), split("ab", "") ==> [["q"],null,null,[""],["","é",""],["ab"]]
datatable(s:string)["a/é/", ""] | extend p = split(s, "/") | project p[0], p[1], p[2], p[3], p[-1], p[-3] ==> ["a","é","",null,"","a","",null,null,null,"",null]
print has_any_index("a disk", dynamic(["net", "DISK"])), has_any_index("a", dynamic([])), has_any_index("", dynamic(["a"])) ==> [1,-1,-1]
print strcmp("Z", "a"), strcmp("é", "z"), strcmp("", ""), string_size("é"), isascii("é"), isascii(""), isutf8("é") ==> [-1,1,0,2,false,true,true]
datatable(s:string)["a"] | project strlen(s), string_size(s), split(s, "a"), tolower(s), gettype(s) ==> columns strlen_s:int8 string_size_s:int8 s:jsonb Column1:text type_s:text
# Rewriting
print tolower("ÖL@[Z"), toupper("maß é`{z"), tolower(""), toupper(dynamic("a")), reverse("añb"), reverse(12) ==> ["öl@[z","MAß É`{Z","","A","bña","21"]
print replace_string("aaa", "aa", "é"), replace_string("ab", "", "x"), replace_string("", "a", "b"), replace_string("a%", "%", "") ==> ["éa","ab","","a"]
print replace_strings("abc", dynamic(["bc", "ab", ""]), dynamic(["1", "2", "3"])), replace_strings("ab", dynamic(["a", "b"]), dynamic(["b", "a"])), replace_strings("a", dynamic(null), dynamic(null)) ==> ["a1","ba","a"]
print translate("abc", "x", "abcd"), translate("abc", "", "ab"), translate("éa", "aé", "aéb") ==> ["xxxd","","éab"]
print strrep("é", 3, "-"), strrep("a", 0), strrep("a", -1), strrep("", 9223372036854775807), strcat_delim("-", 1, "", long(null), 1s) ==> ["é-é-é","","","","1---00:00:01"]
print strrep(strrep("x", 1000000), 9223372036854775807) ==> error more than 64 MB
print strcat_array(dynamic([1, "é", null, [2], {"k": true}]), "|"), strcat_array(dynamic([]), ","), strcat_array(dynamic(null), ",") ==> ["1|é||[2]|{\"k\":true}","",""]
print unicode_codepoints_from_string("a😀"), unicode_codepoints_from_string(""), unicode_codepoints_to_string(97, dynamic([128512])), unicode_codepoints_to_string(55296), unicode_codepoints_to_string(-1), unicode_codepoints_to_string(0) ==> [[97,128512],[],"a😀","","","\ufffd"]
# Regular expressions
print trim("0", "00700"), trim("0+", "00700"), trim_start("a|b", "bab"), trim_end("a|b", "bab"), trim(@"\s+", ""), trim("(?i)é", "Éaé") ==> ["070","7","ab","ba","","a"]
print trim("a)(b", "x") ==> error invalid regular expression "a)(b"
print extract_all("(7)", "x"), extract_all(@"(\d)", "1é2"), extract_all("(a)(b)?", "aab"), extract_all("(?P<n>a)(b)", dynamic([2, "n"]), "ab") ==> [null,["1","2"],[["a",""],["a","b"]],[["b","a"]]]
print extract_all("7", "7") ==> error needs a group
print extract_all("(7)", dynamic([2]), "7") ==> error names a group
print replace_regex("a1 b2", @"(\w)(\d)", @"\2\1\0"), replace_regex("aé", "", "-"), replace_regex("baac", "a*", "-"), replace_regex("aa", "^a", @"\\"), replace("a", "b", "ca") ==> ["1aa1 2bb2","-a-é-","-b-c-","\\a","cb"]
print regex_quote("a.b[é]"), "1+1" matches regex regex_quote("1+1") ==> ["a\\.b\\[é\\]",true]
print extract_json("$.a[1]['b c']", '{"a": [0, {"b c": 7}]}'), extract_json("$.a", '{"a": 7}', typeof(long)), extract_json("$.a", "oops"), extract_json("$", "[1]", typeof(dynamic)) ==> ["7",7,"",[1]]
print extract_json("$..a", "{}") ==> error invalid JSON path
# Encodings and hashes
print base64_encode_tostring("é"), base64_decode_tostring("w6k="), base64_decode_tostring("/w=="), base64_decode_tostring("!"), base64_encode_tostring(""), base64_decode_tostring("YQBi") ==> ["w6k=","é","","","","a\ufffdb"]
print strlen(base64_encode_tostring(strrep("a", 300))), base64_decode_toarray("/wA="), base64_decode_toarray("!"), base64_encode_fromarray(dynamic([255, 0])), base64_encode_fromarray(dynamic([256])) ==> [400,[255,0],null,"/wA=",""]
print base64_encode_fromguid(guid(00000001-0000-0000-0000-000000000000)), base64_decode_toguid("AQAAAAAAAAAAAAAAAAAAAA=="), base64_decode_toguid("YQ==") ==> ["AQAAAAAAAAAAAAAAAAAAAA==","00000001-0000-0000-0000-000000000000",null]
print url_encode("a b/é"), url_encode_component("a b"), url_decode("a+b%2F%c3%A9"), url_decode("100%"), url_decode("%4") ==> ["a+b%2f%c3%a9","a%20b","a b/é","100%","%4"]
print hash_md5(""), hash_sha1("abc"), substring(hash_sha256("abc"), 0, 16), hash(""), hash("World", 100), hash("a", 0), hash(long(null)), hash(int(7)) == hash(7) ==> ["d41d8cd98f00b204e9800998ecf8427e","a9993e364706816aba3e25717850c26c9cd0d89d","ba7816bf8f01cfea",-1205034819632174695,51,null,null,true]
print tohex(255), tohex(0), tohex(-1), tohex(int(-1)), tohex(1, 99), tohex(1, -5), tohex(long(null)) ==> ["ff","0","ffffffffffffffff","ffffffff","0000000000000001","1",""]
print format_bytes(0), format_bytes(1536, 1), format_bytes(1536), format_bytes(102400, 2), format_bytes(2048, 0, "Bytes"), format_bytes(1, 0, "parsec"), strlen(format_bytes(1e308, 99)) > 280 ==> ["0 Bytes","1.5 KB","2 KB","100 KB","2048 Bytes","",true]
print parse_version("0.0.1.2"), parse_version("1.10") > parse_version("1.9"), parse_version(""), parse_version("1.2.3.4.5"), parse_version("1."), parse_version("123456789") ==> [100000002,true,null,null,null,null]
# Formats
print parse_url("https://u:p@h:8/a/é?k=v&e=&k2=a%20b#f") ==> [{"Scheme":"https","Username":"u","Password":"p","Host":"h","Port":"8","Path":"/a/é","Query Parameters":{"k":"v","e":"","k2":"a b"},"Fragment":"f"}]
print parse_url("http://[::1]").Host, parse_url("http://[::1]:80?a=b").Port, parse_url("h/a").Host, parse_url("").Path, parse_urlquery("?a=b=c&d") ==> ["[::1]","80","","",{"Query Parameters":{"a":"b=c"}}]
print p = parse_path(@"C:\a\é.tar.gz:s") | project p.RootPath, p.DirectoryPath, p.DirectoryName, p.Filename, p.Extension, p.AlternateDataStreamName, parse_path("a").Extension, parse_path("").Filename ==> ["C:","C:\\a","a","é.tar.gz","gz","s","",""]
print parse_csv('a,"b,""c""",,é\nx'), parse_csv(""), parse_csv('"open') ==> [["a","b,\"c\"","","é"],[""],["open"]]
print parse_command_line(@'"C:\a b\" x\\"y z" \"q c\d ""', "windows"), parse_command_line("", "windows") ==> [["C:\\a b\\","x\\y z","\"q","c\\d",""],[]]
print parse_command_line("a", "posix") ==> error "windows"
print parse_xml('<?xml version="1.0"?><!-- c --><e n="v"><a>1.5</a><b/><a>007</a> é &lt;&#x41;</e>'), parse_xml("<e><![CDATA[<]]></e>") ==> [{"e":{"@n":"v","a":[1.5,"007"],"b":null,"#text":"é <A"}},{"e":"<"}]
print parse_xml(""), parse_xml("text"), parse_xml("<a></b>"), parse_xml("<a>"), parse_xml("<a>&x;</a>"), parse_xml("<a>&#0;</a>"), parse_xml(strrep("<a>", 100000)) ==> [null,null,null,null,null,null,null]
# Addresses
print parse_ipv4("0.0.1.2"), parse_ipv4("255.255.255.255/0"), parse_ipv4("1.2.3"), parse_ipv4("1.2.3.256"), parse_ipv4("1.2.3.4/33"), parse_ipv4(""), parse_ipv4("::1"), parse_ipv4_mask("0.0.1.2", 24) ==> [258,0,null,null,null,null,null,256]
print ipv4_is_private("172.31.0.1"), ipv4_is_private("172.32.0.1"), ipv4_is_private("10.0.0.1/7"), ipv4_is_private("é"), ipv4_netmask_suffix("1.1.1.1/9") ==> [true,false,false,null,9]
print ipv4_compare("1.0.0.1", "200.0.0.0"), ipv4_is_match("1.0.0.1", "1.0.0.2"), ipv4_is_match("1.0.0.1", "1.0.0.2", 30), ipv4_is_match("1.0.0.1", "x"), ipv6_compare("ff00::", "::1"), ipv6_is_match("::1", "::2", 0) ==> [-1,false,true,null,1,true]
print ipv4_is_in_range("10.1.0.0", "10.0.0.0/8"), ipv4_is_in_range("11.0.0.0", "10.0.0.0/8"), ipv4_is_in_range("", "10.0.0.0/8"), ipv4_is_in_any_range("1.1.1.1", "2.0.0.0/8", dynamic(["0.0.0.0/0"])), ipv6_is_in_range("fe80::1", "fe80::/10") ==> [true,false,null,true,true]
datatable(r:string)["1.0.0.0/8", "2.0.0.0/8", ""] | project ipv4_is_in_range("1.2.3.4", r) ==> [true,false,null]
print has_ipv4("at 1.2.3.4:80", "1.2.3.4"), has_ipv4("1.2.3.45", "1.2.3.4"), has_ipv4("x1.2.3.4", "1.2.3.4"), has_ipv4("", ""), has_ipv4_prefix("1.2.3.4", "1.2."), has_any_ipv4_prefix("1.22.3.4", "1.2.", "9.") ==> [true,false,false,false,true,false]
print format_ipv4(258), format_ipv4(-1), format_ipv4_mask("1.2.3.4", 8), parse_ipv6("::1"), parse_ipv6("x"), ipv4_range_to_cidr_list("0.0.0.0", "255.255.255.255"), ipv4_range_to_cidr_list("0.0.0.1", "0.0.0.4") ==> ["0.0.1.2","","1.0.0.0/8","0000:0000:0000:0000:0000:0000:0000:0001","",["0.0.0.0/0"],["0.0.0.1/32","0.0.0.2/31","0.0.0.4/32"]]
# Old names
print extractjson("$.a", '{"a": 1}'), notempty("a"), parsejson("[1]"), toobject("2"), parseurl("http://h/p").Host, make_string(107), base64_decodestring("aw=="), base64_encodestring("k"), extractall("(.)", "ab"), datepart("day", datetime(2022-06-07)), toboolean(1), pack_dictionary("k", 1), "a" notcontains "b" ==> ["1",true,[1],2,"h","k","k","aw==",["a","b"],7,true,{"k":1},true]
\.
TABLE function_failures;
