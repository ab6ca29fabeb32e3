#include "builtins/families.h"

const Builtin *const builtin_families[] = {string_builtins,     aggregate_builtins,
										   arithmetic_builtins, conversion_builtins,
										   time_builtins,       conditional_builtins,
										   dynamic_builtins,    percentile_builtins,
										   math_builtins,       format_builtins,
										   ip_builtins,         series_builtins,
										   window_builtins,     NULL};

const char *const builtin_aliases[][2] = {
	{"array_iif", "array_iff"},
	{"array_sum", "series_sum"},
	{"arraylength", "array_length"},
	{"base64_decodestring", "base64_decode_tostring"},
	{"base64_encodestring", "base64_encode_tostring"},
	{"columnifexists", "column_ifexists"},
	{"datepart", "datetime_part"},
	{"extractall", "extract_all"},
	{"extractjson", "extract_json"},
	{"floor", "bin"},
	{"getmonth", "monthofyear"},
	{"hash_xxhash64", "hash"},
	{"iif", "iff"},
	{"make_string", "unicode_codepoints_to_string"},
	{"notempty", "isnotempty"},
	{"notnull", "isnotnull"},
	{"pack", "bag_pack"},
	{"pack_dictionary", "bag_pack"},
	{"parse_json", "todynamic"},
	{"parsejson", "todynamic"},
	{"parseurl", "parse_url"},
	{"to_utf8", "unicode_codepoints_from_string"},
	{"toboolean", "tobool"},
	{"toobject", "todynamic"},
	{"toreal", "todouble"},
	{"totime", "totimespan"},
	{NULL},
};

const char builtin_names_not_supported[] =
	"beta_cdf beta_inv beta_pdf bin_auto buildschema cluster column_names_of convert_angle "
	"convert_energy convert_force convert_length convert_mass convert_speed convert_temperature "
	"convert_volume current_database current_principal database dcount_hll dcount_intersect "
	"external_table gzip_decompress_from_base64_string hash_combine hash_many hll hll_if "
	"hll_merge ingestion_time materialize merge_tdigest parse_user_agent "
	"percentile_tdigest punycode_domain_from_string punycode_domain_to_string "
	"punycode_from_string punycode_to_string rank_tdigest "
	"table tdigest treepath workspace "
	"zlib_decompress_from_base64_string";
