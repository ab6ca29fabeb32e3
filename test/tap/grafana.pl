# Grafana's panels with their macros expanded, the results cache and the query log: for a role that
# may only read, on a primary and on its standby. SQL on a heap twin says what is right.
use strict;
use warnings;

use LogsNode;
use PostgreSQL::Test::Utils;
use Test::More;

my $primary = start_node('primary', "autovacuum = off\nrestart_after_crash = on", allows_streaming => 1);
$primary->safe_psql(
	'postgres', q{
	CREATE TABLE twin AS
		SELECT at, at AT TIME ZONE 'UTC' AS bare, at::kql.datetime AS "Ticks",
			floor(extract(epoch FROM at))::bigint AS seconds, 'web' || g % 3 AS host,
			CASE WHEN g % 100 = 0 THEN 'Timeout ' ELSE 'served ' END || g AS message
		FROM generate_series(0, 20000) g,
			LATERAL (SELECT '2024-03-05T09:00:00.123Z'::timestamptz + g * interval '0.5s') t(at);
	CREATE TABLE logs USING logs_am AS SELECT * FROM twin WHERE at < '2024-03-05T10:59:50Z';
	VACUUM logs;
	INSERT INTO logs SELECT * FROM twin WHERE at >= '2024-03-05T10:59:50Z' LIMIT 100;
	CREATE ROLE grafana LOGIN;
	GRANT SELECT ON logs, twin TO grafana;
	ALTER ROLE grafana SET default_transaction_read_only = on;
	ALTER ROLE grafana SET TimeZone = 'Asia/Kolkata'});
$primary->backup('backup');

my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($primary, 'backup', has_streaming => 1);
$standby->start;

my ($from, $to) = ("'2024-03-05T10:00:00.123Z'", "'2024-03-05T11:00:00.123Z'");

# As Grafana's PostgreSQL data source does it.
sub expand
{
	local $_ = shift;
	s/\$__timeFilter\((.*?)\)/$1 BETWEEN $from AND $to/g;
	s/\$__timeFrom\(\)/$from/g;
	s/\$__timeTo\(\)/$to/g;
	s/\$__timeGroupAlias\((.*?)\)/\$__timeGroup($1) AS "time"/g;
	s/\$__timeGroup\((.*?), 5m\)/floor(extract(epoch from $1)\/300)*300/g;
	s/\$__timeGroup\((.*?), 1500ms\)/floor(extract(epoch from $1)\/1.5)*1.5/g;
	s/\$__timeGroup\((.*?), 30d\)/floor(extract(epoch from $1)\/2.592e+06)*2.592e+06/g;
	s/\$__time\((.*?)\)/$1 AS "time"/g;
	s/\$__timeEpoch\((.*?)\)/extract(epoch from $1) as "time"/g;
	s/\$__unixEpochFilter\((.*?)\)/$1 >= 1709632800 AND $1 <= 1709636400/g;
	s/\$__interval_ms/300000/g;
	s/\$__interval/5m/g;
	s/\$host/'web0','web2'/g;
	return $_;
}

sub as_grafana
{
	my ($node, $sql) = @_;

	return $node->safe_psql('postgres', expand($sql), extra_params => [ '-U', 'grafana' ]);
}

sub kql { return "SELECT * FROM kql(\$kql\$$_[0]\$kql\$);" }

my $series = 'SELECT to_timestamp($__timeGroup(at, 5m)), host, count(*) FROM twin
	WHERE $__timeFilter(at) AND host IN ($host) GROUP BY 1, 2 ORDER BY 1, 2;';
my $lines = q{SELECT at, message FROM twin WHERE $__timeFilter(at) AND message ILIKE '%timeout%'
	ORDER BY at DESC LIMIT 50;};
my $count = 'SELECT count(*) FROM twin WHERE $__timeFilter(at);';
my $sorted = 'host | sort by time asc, host asc';
my @panels;    # each a query, and one with the same rows on the twin

for my $c ('at', 'bare', '"Ticks"')
{
	my $name = $c =~ tr/"//dr;
	my $filtered = "logs | where \$__timeFilter($c) and host in (\$host) | summarize count() by";
	my $found = "logs | where \$__timeFilter(['$name']) and message has 'timeout' | top 50 by $name";

	push @panels, map { [ $_, s/FROM logs/FROM twin/r ] }
	  "SELECT \$__timeGroupAlias($c, 5m), host, count(*) FROM logs WHERE \$__timeFilter($c)
		GROUP BY 1, 2 ORDER BY 1, 2;",
	  "SELECT \$__timeEpoch($c), message FROM logs WHERE $c > \$__timeFrom() AND $c < \$__timeTo()
		AND message ILIKE '%timeout%' ORDER BY $c DESC LIMIT 1000;";
	push @panels, map { [ kql($_->[0]), $_->[1] ] }
	  [ "$filtered \$__timeGroupAlias($c, 5m), $sorted", $series ],
	  [ "$filtered time = \$__timeGroup($c, 1500ms), $sorted", $series =~ s/5m/1500ms/r ],
	  [ "$filtered time = \$__timeGroup($c, 30d), $sorted", $series =~ s/5m/30d/r ],
	  [ "$filtered time = bin($name, \$__interval), $sorted", $series ],
	  [ "$filtered time = bin($name, \$__interval_ms * 1ms), $sorted", $series ],
	  [ "$found | project \$__time($c), message | sort by time", $lines ],
	  [ "$found | project \$__timeEpoch($c), message | sort by time", $lines ],
	  [ "logs | where $name >= \$__timeFrom() and \$__timeTo() >= $name | count", $count ],
	  [ "logs | where $name between (datetime(\$__timeFrom()) .. todatetime(\$__timeTo())) | count",
		$count ];
}
push @panels,
  [ kql('logs | where $__unixEpochFilter(seconds) | count'), 'SELECT 7202;' ],
  [ 'SELECT DISTINCT host FROM logs ORDER BY 1;', 'SELECT DISTINCT host FROM twin ORDER BY 1;' ],
  [ q{SELECT count(*) FROM information_schema.columns WHERE table_name = 'logs';}, 'SELECT 6;' ];

sub answers
{
	my ($node, $side) = @_;

	return split /\nNEXT\n/, as_grafana($node, join "\n\\echo NEXT\n", map { $_->[$side] } @panels);
}

my @expected = answers($primary, 1);
is(scalar(grep { $_ ne '' && $_ ne '0' } @expected), scalar @panels, 'each panel has rows');
for my $node ($primary, $standby)
{
	my @found = answers($node, 0);

	is($found[$_], $expected[$_], $node->name . ': ' . $panels[$_][0] =~ s/\s+/ /gr) for 0 .. $#panels;
}

my $tile = kql('set query_results_cache_max_age = 1h; logs | count');
my $rows = as_grafana($standby, $tile);

sub replay
{
	$primary->safe_psql('postgres', shift);
	$primary->wait_for_catchup($standby);
	return;
}

replay('INSERT INTO logs SELECT * FROM twin LIMIT 1');
is(as_grafana($standby, $tile), $rows, 'a standby caches');
is(as_grafana($standby, kql('.show queries | where FromCache | project User')), 'grafana', 'and logs');
is(as_grafana($standby, kql('.show table logs details | project TotalRowCount')),
	$rows + 1, 'and has details');
replay('REVOKE SELECT ON logs FROM grafana');
like(($standby->psql('postgres', $tile, extra_params => [ '-U', 'grafana' ]))[2],
	qr/permission denied/, 'a replayed REVOKE holds for the cache');

# After a backend's crash the postmaster lives on, with new shared memory.
my $victim = open_session($primary);
my $before = ask($victim, $tile);
kill 'KILL', ask($victim, 'SELECT pg_backend_pid()');
close_session($victim);
$primary->wait_for_log(qr/reinitializing(?s:.*)ready to accept/);
is( $primary->safe_psql(
		'postgres', "INSERT INTO logs (host) VALUES ('x'); SELECT count(*) FROM logs_am.queries; $tile"),
	"0\n" . ($before + 1),
	'a crash empties the log and the cache');

# A limit on the size of files makes shared memory fail, as a full /dev/shm does.
$primary->restart;
my $starved = open_session($primary);
system_or_bail('prlimit', '--fsize=4000000', '--pid', ask($starved, 'SELECT pg_backend_pid()'));
is(ask($starved, "$tile SELECT count(*) FROM logs_am.queries"),
	($before + 1) . "\n0", 'queries run without shared memory');
like(slurp_file($primary->logfile),
	qr/does without the logs_am results cache/, 'and the log says so');
close_session($starved);

done_testing();
