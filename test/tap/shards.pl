# Shards on servers of their own, which ask for passwords and go down.
use strict;
use warnings;

use IPC::Run;
use LogsNode;
use PostgreSQL::Test::Utils;
use Test::More;

my $password = q{it's a \ secret};
my $coordinator = start_node('coordinator', '');
my %shards = map { $_ => start_node($_, '') } qw(east west);

$coordinator->safe_psql('postgres', 'CREATE EXTENSION postgres_fdw; CREATE ROLE shipper LOGIN');
for my $name (sort keys %shards)
{
	my $shard = $shards{$name};
	my ($host, $port) = ($shard->host, $shard->port);

	$shard->safe_psql(
		'postgres', qq{
		CREATE TABLE t (n int) USING logs_am;
		CREATE ROLE mapped LOGIN PASSWORD \$\$$password\$\$;
		CREATE ROLE shipper LOGIN PASSWORD 'own';
		GRANT SELECT, INSERT ON t TO mapped, shipper});
	unlink $shard->data_dir . '/pg_hba.conf';
	$shard->append_conf('pg_hba.conf', "local all mapped,shipper scram-sha-256\nlocal all all trust");
	$shard->restart;
	$coordinator->safe_psql(
		'postgres', qq{
		CREATE SERVER $name FOREIGN DATA WRAPPER postgres_fdw
			OPTIONS (host '$host', port '$port', dbname 'postgres');
		CREATE USER MAPPING FOR PUBLIC SERVER $name OPTIONS (user 'mapped', password \$\$$password\$\$)});
}
$coordinator->safe_psql('postgres',
	"SELECT logs_am.create_sharded('t', '{east, west}'); GRANT SELECT, INSERT ON t TO shipper");

my $folder = PostgreSQL::Test::Utils::tempdir;

sub write_files
{
	my ($name, $first) = @_;

	mkdir "$folder/$name";
	append_to_file("$folder/$name/$_.json", qq({"n": $_}\n)) for $first .. $first + 3;
	return "$folder/$name";
}

# Returns the exit status and the messages.
sub load
{
	my ($path, %environment) = @_;
	my $messages;

	local @ENV{ keys %environment } = values %environment;
	IPC::Run::run([ 'kql', 'load', '-d', $coordinator->connstr('postgres'), 't', $path ],
		'>&', \$messages);
	return ($? >> 8, $messages);
}

my $count = q{SELECT * FROM kql('t | summarize count(), dcount(n)')};
my ($status, $messages) = load(write_files('first', 1));

is($status, 0, 'a role that may read the mapping loads with its password');
is($coordinator->safe_psql('postgres', "SET ROLE shipper; $count"),
	'4|4', 'any role queries through the mapping');
unlike(
	$coordinator->safe_psql('postgres', "SET ROLE shipper; SELECT * FROM logs_am.shards_to_load('t')"),
	qr/secret|mapped/, 'another role is not told the mapping');

my $second = write_files('second', 5);

($status, $messages) = load($second, PGUSER => 'shipper', PGPASSWORD => 'own');
like($messages, qr/^east: .*no password supplied/m, 'the password for the coordinator stays there');
append_to_file("$folder/passwords", "*:*:*:shipper:own\n");
chmod 0600, "$folder/passwords";

my $session = open_session($coordinator);

ask($session, "BEGIN; $count");
$shards{west}->stop('immediate');
like(ask($session, $count), qr/FROM public.t west/, 'a shard that dies in a transaction is named');
like(
	ask($session, "ROLLBACK; $count"),
	qr/^ERROR: +could not connect to server "west"/m,
	'a shard that is down is named');
close_session($session);

($status, $messages) = load($second, PGUSER => 'shipper', PGPASSFILE => "$folder/passwords");
is($status, 3, 'a load fails while a shard is down');
like($messages, qr/did not finish on shard "west"/, 'and names it');
is($shards{east}->safe_psql('postgres', 'SELECT count(*) FROM t'), 4, 'the other shard has its part');

$shards{west}->start;
($status, $messages) = load($second, PGUSER => 'shipper', PGPASSFILE => "$folder/passwords");
is($status, 0, 'the role loads with a password of its own');
is($coordinator->safe_psql('postgres', $count), '8|8', 'the rerun adds just what was missing');

done_testing();
