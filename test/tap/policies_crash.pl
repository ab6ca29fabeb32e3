# Writers feed a capped table that has an update policy, and the server is stopped among them. The
# target must have every committed batch, and the source the newest of them.
use strict;
use warnings;

use IPC::Run;
use LogsNode;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_node('main', 'shared_buffers = 2MB', extra => ['--data-checksums']);

sub sql { return $node->safe_psql('postgres', $_[0]); }

sql(q{
	CREATE TABLE t (batch bigint, id int, noise text) USING logs_am;
	CREATE INDEX ON t (batch);
	CREATE TABLE copy (batch bigint, id int) USING logs_am;
	CREATE TABLE ledger (batch bigint, size int);
	CREATE SEQUENCE batches;
	CREATE FUNCTION write(size int) RETURNS bigint LANGUAGE sql AS $$
		INSERT INTO ledger VALUES (nextval('batches'), size);
		INSERT INTO t SELECT currval('batches'), g, md5(random()::text) FROM generate_series(1, size) g;
		SELECT currval('batches') $$;
	SELECT * FROM kql($$.create function Ids() { t | project batch, id }$$);
	SELECT * FROM kql($$.alter table copy policy update '[{"Source": "t", "Query": "Ids()"}]'$$);
	SELECT * FROM kql($$.alter table t policy retention maxsize = '1MB'$$)});

my %scripts = (
	large => "SELECT write(9000);\nBEGIN; SELECT FROM write(9000); ROLLBACK;\n",
	small => "SELECT write(1);\nSELECT write(300);\nSELECT FROM pg_sleep(0.01);\n",
	upkeep => "VACUUM t;\nCHECKPOINT;\nSELECT FROM pg_sleep(0.2);\n");

sub start_client
{
	my ($name) = @_;
	my $script = $node->basedir . "/$name.sql";
	my $client = { output => '', errors => '' };

	append_to_file($script, $scripts{$name} x 5000) unless -e $script;
	$client->{harness} = IPC::Run::start(
		[ qw(psql -XAtq -v ON_ERROR_STOP=1 -f), $script, $node->connstr('postgres') ],
		'<', \undef, '>', \$client->{output}, '2>', \$client->{errors},
		IPC::Run::timeout($PostgreSQL::Test::Utils::timeout_default));
	return $client;
}

for my $crash (1 .. 2)
{
	my @clients = map { start_client($_) } qw(large small upkeep);

	$clients[0]{harness}->pump until $clients[0]{output} =~ tr/\n// >= 10;
	$node->stop('immediate');
	$_->{harness}->finish for @clients;
	$node->start;

	my @batches = map { $_->{output} =~ /^(\d+)$/mg } @clients;

	is(sql("SELECT count(*) FROM ledger WHERE batch = ANY ('{" . join(',', @batches) . "}')"),
		scalar @batches, "crash $crash: acknowledged batches are committed");
	is( sql('SELECT batch, count(*), count(DISTINCT id) FROM copy GROUP BY 1 ORDER BY 1'),
		sql('SELECT batch, size, size FROM ledger ORDER BY 1'),
		'the target has each committed row once');
	is( sql('SELECT count(*) FROM t WHERE batch = (SELECT max(batch) FROM ledger WHERE size = 9000)'),
		9000, 'the source has its newest rows');
	is( sql('SET logs_am.vectorize = off; SET enable_seqscan = off; SELECT count(*) FROM t WHERE batch > 0'),
		sql('SELECT count(*) FROM t'), 'its index agrees');
	is(faults($node), '', 'it is sound');
}

cmp_ok(sql('SELECT FROM write(1); SELECT count(*) FROM t'), '<', 100000, 'the cap has held');
unlike(slurp_file($node->logfile), qr/terminated by signal|PANIC|ERROR|could not apply/,
	'nothing else went wrong');

done_testing();
