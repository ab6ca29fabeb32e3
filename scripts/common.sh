# shellcheck shell=bash
# What the scripts that query a private server share. They run from the top of the checkout.

# Starts the private server NAME, connects this shell to it, and to it alone.
use_server() {
	local variable
	for variable in $(compgen -e | grep '^PG[A-Z]'); do unset "$variable"; done
	scripts/server start "$@"
	eval "$(scripts/server env "$1")"
}

run_sql() {
	psql -Xq -v ON_ERROR_STOP=1 "$@"
}

create_benchmark_table() {
	run_sql -c 'SET client_min_messages = warning' -f bench/datasets/telemetry/logs_am.sql
}

# The statement that runs the KQL in FILE.
kql_statement() {
	echo "SELECT * FROM kql(\$kql\$$(cat "$1")"$'\n'"\$kql\$);"
}

# Starts the shards NAME1 to NAME3, and then uses the server NAME, whose "Logs" is sharded over them.
use_cluster() {
	local name=$1 shard definitions=''
	shift
	for shard in 1 2 3; do
		use_server "$name$shard" "$@"
		create_benchmark_table
		definitions+="CREATE SERVER IF NOT EXISTS shard$shard FOREIGN DATA WRAPPER postgres_fdw
			OPTIONS (host '$PGHOST', port '$PGPORT', dbname '$PGDATABASE');
			CREATE USER MAPPING IF NOT EXISTS FOR CURRENT_USER SERVER shard$shard OPTIONS (user '$PGUSER');"
	done
	use_server "$name" "$@"
	run_sql -o /dev/null <<SQL
SET client_min_messages = warning;
CREATE EXTENSION IF NOT EXISTS logs_am;
CREATE EXTENSION IF NOT EXISTS postgres_fdw;
$definitions
SELECT logs_am.create_sharded('Logs', '{shard1, shard2, shard3}') WHERE to_regclass('"Logs"') IS NULL;
SQL
}

# Unless an earlier run has.
load_demo_logs() (
	[ "$(run_sql -Atc 'SELECT count(*) FROM "Logs"')" = 0 ] || exit 0
	files=$(mktemp -d)
	trap 'rm -r "$files"' EXIT
	generate-logs --size demo "$files"
	kql load Logs "$files"
)

# All on one connection, whose first statement also loads the extension.
time_benchmark_queries() {
	local query
	for query in bench/queries/q*.kql; do
		printf '\\echo %s \x27%s\x27\n' "$(basename "$query" .kql)" "$(sed "s|^// *||; s|'|''|g; q" "$query")"
		kql_statement "$query"
	done | LC_ALL=C run_sql -o /dev/null -c '\timing on' -f - |
		awk '$1 == "Time:" { printf "%s %7.1f ms %s\n", substr(title, 1, 3), $2, substr(title, 4) } { title = $0 }'
}
