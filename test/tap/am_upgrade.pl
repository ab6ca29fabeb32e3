# pg_upgrade carries tables over in every state. OLD_BINDIR and OLD_CONFIG name the older server and
# the settings that let it find the extension; `scripts/server upgrade` sets them.
use strict;
use warnings;

use File::Basename 'dirname';
use LogsNode;
use PostgreSQL::Test::Utils;
use Test::More;

unless ($ENV{OLD_BINDIR})
{
  SKIP: { skip 'needs an older server too', 1; }
	done_testing();
	exit;
}

my $old = do {
	local $ENV{TEMP_CONFIG} = $ENV{OLD_CONFIG};
	my $node = PostgreSQL::Test::Cluster->new('old', install_path => dirname($ENV{OLD_BINDIR}));

	$node->init(extra => ['--data-checksums']);
	$node->append_conf('postgresql.conf', "autovacuum = off\nlog_statement = none");
	$node->start;
	$node;
};

sub on_both { return join '', map { $_[0] =~ s/\bT\b/$_/gr . ";\n" } qw(h t); }

# Stripes, a tail, changes that are not vacuumed, an aborted load, and columns added and dropped.
$old->safe_psql(
	'postgres', q{
	CREATE EXTENSION logs_am;
	CREATE TABLE h (id int PRIMARY KEY, at kql.datetime, gone int, msg text, doc jsonb);
	CREATE TABLE t (LIKE h INCLUDING ALL) USING logs_am;} . on_both(
		q{INSERT INTO T SELECT g, timestamptz '2024-01-01Z' + g * interval '1 s', g,
			'Größe ' || g % 977 || ' on host' || g % 7, jsonb_build_object('k', g % 5)
		FROM generate_series(1, 140000) g;
		ALTER TABLE T DROP gone, ADD added int DEFAULT 7;
		DELETE FROM T WHERE id % 100 = 1;
		UPDATE T SET msg = repeat('wide ', 5000) WHERE id IN (2, 139999);
		BEGIN; INSERT INTO T (id) SELECT -generate_series(1, 3000); DELETE FROM T WHERE id = 3; ROLLBACK;
		INSERT INTO T (id, msg) VALUES (0, 'in the tail')})
	  . q{CREATE VIEW found AS SELECT * FROM kql($$t | where msg has 'größe' | count$$);
	SELECT * FROM kql('.create materialized-view v on table t { t | summarize sum(id) by added }')});

$old->safe_psql(
	'postgres', q{
	CREATE TABLE raw (at timestamptz) USING logs_am; CREATE TABLE copy (LIKE raw);
	INSERT INTO raw VALUES ('2001-01-01');
	SELECT * FROM kql('.create function F() { raw }');
	SELECT * FROM kql($$.alter table copy policy update '[{"Source": "raw", "Query": "F()"}]'$$);
	SELECT * FROM kql('.alter table raw policy retention softdelete = 1d')});

# 15.20 gives every column, heap's too, the option pg_attver, which the earlier 18.6 cannot restore.
$old->safe_psql('postgres', 'UPDATE pg_attribute SET attoptions = NULL WHERE attrelid >= 16384');
$old->stop;

my $new = PostgreSQL::Test::Cluster->new('new');

$new->init(extra => ['--data-checksums']);
command_ok(
	[   'pg_upgrade', '--no-sync', '-b', $ENV{OLD_BINDIR}, '-d', $old->data_dir, '-D', $new->data_dir,
		'-s', $new->host, '-p', $old->port, '-P', $new->port
	],
	'pg_upgrade runs');
$new->start;

sub sql { return $new->safe_psql('postgres', $_[0]); }

sub check
{
	my ($when) = @_;

	is(sql('SELECT count(*) FROM ((TABLE h EXCEPT ALL TABLE t) UNION ALL (TABLE t EXCEPT ALL TABLE h)) d'),
		0, "the table equals its heap twin $when");
	is(sql("SELECT count(*), sum(id) FROM t WHERE $_"), sql("SELECT count(*), sum(id) FROM h WHERE $_"), $_)
	  for "kql.has(msg, 'GRÖßE')", "at < '2024-01-01 01:00'", 'id IN (0, 1, 2, 3)';
	is(sql('SELECT sum_id FROM v'), sql('SELECT sum(id) FROM h'), 'its materialized view is right');
	is(faults($new), '', 'and is sound');
	return;
}

is(sql("SELECT amname FROM pg_class JOIN pg_am ON pg_am.oid = relam WHERE relname = 't'"),
	'logs_am', 'the access method stays');
is(sql('TABLE found'), 140000 - 1400 - 2, 'a view on KQL answers');
check('after the upgrade');
sql(on_both(q{INSERT INTO T (id) SELECT generate_series(200001, 202000);
	DELETE FROM T WHERE id % 100 = 5; VACUUM (FREEZE) T}));
check('after more changes');
is(sql(q{DROP VIEW found; DROP TABLE t; SELECT to_regclass('"v$states"')}), '', 'the view goes with it');
is(sql(q{VACUUM raw; INSERT INTO raw VALUES (now()); SELECT count(*) FROM raw; SELECT count(*) FROM copy}),
	"1\n1", 'policies act');

done_testing();
