# A materialized view equals a heap twin under writers, deleters and retention, on a standby, and
# after a crash.
use strict;
use warnings;

use LogsNode;
use PostgreSQL::Test::Utils;
use Test::More;

my $primary = start_node(
	'primary', 'logs_am.view_batch_rows = 200
	logs_am.recompute_expired_groups = on', allows_streaming => 1);
my $query = 'summarize count(), sum(id), dcount(id), arg_max(id, at) by k';

$primary->safe_psql(
	'postgres', qq{
	CREATE SEQUENCE ids;
	CREATE TABLE t (id bigint DEFAULT nextval('ids'), at timestamptz DEFAULT now(), k int, client int)
		USING logs_am;
	CREATE TABLE twin (LIKE t);
	SELECT * FROM kql('.create materialized-view v on table t { t | $query }');
	CREATE VIEW expected AS SELECT * FROM kql('twin | $query');
	CREATE VIEW wrong AS (TABLE v EXCEPT ALL TABLE expected) UNION ALL (TABLE expected EXCEPT ALL TABLE v)});
$primary->backup('backup');

my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($primary, 'backup', has_streaming => 1);
$standby->append_conf('postgresql.conf', 'max_standby_streaming_delay = -1');
$standby->start;

my $script = $primary->basedir . '/clients.sql';
append_to_file(
	$script, q{
	\set dice random(1, 40)
	\set rows random_exponential(1, 900, 8)
	\if :dice = 1
		SELECT logs_am.drop_before('t', now());
	\elif :dice <= 8
		SELECT 1 / (count(*) = 0)::int FROM wrong;
	\else
		BEGIN;
		WITH r AS (INSERT INTO t (k, client) SELECT g % 7, :client_id FROM generate_series(1, :rows) g
				   RETURNING *) INSERT INTO twin TABLE r;
		\if :dice <= 12
			WITH r AS (DELETE FROM t WHERE client = :client_id AND id % 97 = :dice RETURNING id)
			DELETE FROM twin WHERE id IN (TABLE r);
		\endif
		\if :dice % 6 = 0
			ROLLBACK;
		\else
			COMMIT;
		\endif
	\endif
});

sub clients
{
	return [
		'pgbench', '--no-vacuum', '--client=4', '--max-tries=20', "--file=$script", @_,
		$primary->connstr('postgres')
	];
}

my $wrong = 'SELECT count(*) FROM wrong';
my $done = IPC::Run::start(clients('--transactions=80', '--random-seed=1'), '>&', \my $output);

is($standby->safe_psql('postgres', $wrong), 0, 'a standby is right meanwhile') for 1 .. 5;
ok($done->finish, 'no client saw a difference') or diag $output;

my $next_id = $primary->safe_psql('postgres', "SELECT nextval('ids')");
my $cut_short = IPC::Run::start(clients('--time=120', '--random-seed=2'), '>&', \$output);

$primary->poll_query_until('postgres', "SELECT last_value > $next_id + 5000 FROM ids") or die $output;
$primary->stop('immediate');
$cut_short->finish;
$primary->start;
is($primary->safe_psql('postgres', $wrong), 0, 'it is right after a crash');
ok(IPC::Run::run(clients('--transactions=20', '--random-seed=3'), '>&', \$output), 'and goes on')
  or diag $output;
$primary->wait_for_catchup($standby);
is($standby->safe_psql('postgres', $wrong), 0, 'the standby is right');
$standby->promote;
is( $standby->safe_psql(
		'postgres', qq{
		WITH r AS (INSERT INTO t (k) SELECT generate_series(1, 300) RETURNING *) INSERT INTO twin TABLE r;
		$wrong; SELECT "IsHealthy" FROM logs_am.show_materialized_views()}),
	"0\nt",
	'and advances once it is promoted');
unlike(slurp_file($primary->logfile), qr/could not advance/, 'no advance failed');

done_testing();
