"""A table sharded over three databases: its answers, and what crosses the connections."""

import gzip
import json
import os
import re

import test_benchmark_queries as benchmark
from support import DatabaseTest, kql_call, output_of, psql

SERVERS = ["shard1", "shard2", "shard3"]


def nodes_of(plan):
    yield plan
    for child in plan.get("Plans", []):
        yield from nodes_of(child)


class Cluster(DatabaseTest):
    """The class's database is the coordinator."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.sql("CREATE EXTENSION postgres_fdw")
        for server in SERVERS:
            database = f"{cls.database}_{server}"
            output_of(psql(f"CREATE DATABASE {database} TEMPLATE template0 {cls.database_options}"))
            cls.addClassCleanup(psql, f"DROP DATABASE {database} WITH (FORCE)")
            # Not from a template, so that its types have other OIDs, as on another server.
            cls.on_shard(server, "CREATE EXTENSION logs_am")
            cls.sql(f"""
                ALTER DATABASE {cls.database}_{server} SET logs_am.vectorize = require;
                CREATE SERVER {server} FOREIGN DATA WRAPPER postgres_fdw OPTIONS (
                    host '{os.environ["PGHOST"]}', port '{os.environ["PGPORT"]}',
                    dbname '{cls.database}_{server}');
                CREATE USER MAPPING FOR PUBLIC SERVER {server}
                    OPTIONS (user '{os.environ["PGUSER"]}', password_required 'false')""")

    @classmethod
    def on_shard(cls, server, script):
        return output_of(psql(script, {"PGDATABASE": f"{cls.database}_{server}"})).strip()

    @classmethod
    def create_sharded(cls, name, columns, servers=SERVERS):
        for server in SERVERS:
            cls.on_shard(server, f'CREATE TABLE "{name}" ({columns}) USING logs_am')
        cls.sql(f"SELECT logs_am.create_sharded('{name}', '{{{','.join(servers)}}}')")

    def plan(self, statement):
        text = self.sql(f"EXPLAIN (ANALYZE, VERBOSE, FORMAT JSON) {statement}")
        return json.loads(text)[0]["Plan"]

    def scans(self, statement):
        return [node for node in nodes_of(self.plan(statement)) if "Remote SQL" in node]

    def assert_only_groups_travel(self, statement):
        """Each shard sends a group at most once, and they all work at the same time."""
        plan = self.plan(statement)
        checked = 0
        for merge in (node for node in nodes_of(plan) if node.get("Partial Mode") == "Finalize"):
            groups = merge["Actual Rows"] + merge.get("Rows Removed by Filter", 0)
            for scan in merge["Plans"][-1]["Plans"]:
                self.assertRegex(scan["Remote SQL"], r"GROUP BY|^SELECT [\w.]+\(|HAVING")
                self.assertLessEqual(scan["Actual Rows"], groups)
                self.assertTrue(scan["Async Capable"])
                checked += 1
        self.assertGreaterEqual(checked, len(SERVERS))
        self.assertEqual(checked, sum("Remote SQL" in node for node in nodes_of(plan)))


class BenchmarkQueries(Cluster):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.create_sharded("Logs", re.search(r"\((.*)\)", benchmark.TABLE, re.DOTALL)[1])
        cls.model = benchmark.fill_table(cls)
        cls.queries = {n: (benchmark.QUERIES / f"{n}.kql").read_text() for n in benchmark.NAMES}

    def test_inserts_are_spread(self):
        for server in SERVERS:
            count = int(self.on_shard(server, 'SELECT count(*) FROM "Logs"'))
            self.assertGreater(count, len(self.model.rows) / 5)

    def test_each_agrees_with_the_model(self):
        for name, query in self.queries.items():
            with self.subTest(name):
                got = [tuple(row.values()) for row in self.kql(query)]
                self.assertTrue(benchmark.agrees(got, getattr(self.model, name)()))

    def test_no_aggregate_of_one_table_pulls_rows(self):
        for name, query in self.queries.items():
            if "summarize" in query and "join" not in query:
                with self.subTest(name):
                    self.assert_only_groups_travel(kql_call(query))

    def test_joins_filter_on_the_shards(self):
        for name in ("q17", "q18", "q19"):
            for scan in self.scans(kql_call(self.queries[name])):
                self.assertNotIn("Filter", scan)
                self.assertIn("kql.startswith", scan["Remote SQL"])


COLUMNS = """id bigint, at timestamptz, tick kql.datetime, host text, note text COLLATE "POSIX",
    code int, size float8, price numeric, took kql.timespan, ok boolean, tags text[], doc jsonb,
    label varchar(9)"""
ROWS = r"""
    SELECT n, timestamptz '2024-03-05Z' + n * interval '1 min',
           timestamptz '2024-03-05Z' + n * interval '7 s',
           (ARRAY['web', 'Web', 'db', '', NULL])[n % 5 + 1], 'it''s a\b ' || n % 7,
           nullif(n % 11, 3), n % 64 / 4.0, n / 8.0, n * interval '1 s', n % 3 = 0,
           ARRAY['t' || n % 4], jsonb_build_object('user', 'u' || n % 6, 'n', n), 'l' || n % 2
    FROM generate_series(1, 900) AS n"""

# {} is the table. Results are sorted, unless the query has an order.
KQL_GROUPS = [
    "{} | count",
    "{} | where id < 0 | summarize count(), sum(id), avg(size), dcount(host), max(at)",
    "{} | where id < 0 | summarize count() by host",
    "{} | summarize countif(ok), sumif(id, code > 4), avg(id), avg(took), avg(tick) by host",
    "{} | summarize sum(price), avg(price), sum(size), sum(took), sum(code) by bin(at, 3h)",
    "{} | summarize min(host), max(host), min(size), max(tick), min(ok), max(note) by label",
    "{} | summarize dcount(id), dcountif(code, ok), dcount(tostring(doc.user)) by host",
    "{} | summarize percentiles(size, 5, 50), percentile(took, 9), percentilew(id, code, 5) by ok",
    "{} | summarize s = stdev(size), v = variancep(id) | project round(s, 6), round(v, 3)",
    "{} | summarize arg_max(tick, *) by host",
    "{} | summarize arg_min(strcat(note, id), took), take_any(label) by label",
    "{} | summarize s = make_set(code), b = make_bag(bag_pack(label, 1)) by ok"
    " | project ok, array_sort_asc(s), b",
    "{} | summarize binary_all_xor(id) by tostring(doc.user) | where doc_user != 'u1'",
    "{} | summarize count_distinct(code), count_distinctif(host, id < 3), avg(id), count() by ok",
    "{} | summarize count_distinct(code), take_any(id * 0)",
    "{} | where id < 0 | summarize count_distinct(code), count()",
    "{} | where tostring(doc.user) == 'u2' and isnotempty(host) | summarize count() by code",
    "{} | where note contains @'s a\\b 3' and note matches regex @'\\d$' | count",
    "{} | where tags has 't1' and at > ago(36500d) and at < now() | summarize count() by host",
    "{} | where id > toscalar({} | summarize avg(id)) | summarize count() by 1, now() > ago(1d)",
    "{} | summarize n = count() by code | where n > 81 | top 3 by code",
    "{} | distinct host, ok",
    "union {}, {} | summarize count(), dcount(id) by label",
    "{} | make-series n = count(), avg(id) on at from datetime(2024-03-05) to datetime(2024-03-06)"
    " step 6h by label",
]
SQL_GROUPS = [
    "SELECT host, count(*), count(code), sum(id), avg(id), avg(code), avg(size) FROM {} GROUP BY 1",
    "SELECT round(stddev(price), 6), round(var_pop(id), 6), bool_or(ok), sum(price) FROM {}",
    "SELECT floor(extract(epoch FROM at) / 7200) * 7200, max(id) - min(id) FROM {} GROUP BY 1",
    "SELECT CASE code WHEN 1 THEN 'a' ELSE label END, count(*) FILTER (WHERE ok IS NOT TRUE)"
    " FROM {} GROUP BY 1 HAVING sum(id) > 40000",
    "SELECT now() > '2000-01-01', count(*) FROM {} WHERE id < 0 GROUP BY 1",
    "SELECT current_user, count(*) FROM {} WHERE label::text <> current_user GROUP BY 1",
    "SELECT max(host COLLATE \"C\"), min(greatest(code, 5)) FROM {} WHERE doc @> '{{\"n\": 7}}'",
    "SELECT DISTINCT label, code % 2 FROM {}",
    "SELECT kql.percentiles(took, '{{5, 50}}'), kql.percentiles(tick, '{{50}}') FROM {}",
]
TOPS = [
    kql_call("{} | top 5 by tick | project id, host"),
    kql_call("{} | where ok | sort by host asc, size desc, id asc | take 5"),
    "SELECT id FROM {} ORDER BY code NULLS FIRST, -id LIMIT 3 OFFSET 2",
    "SELECT count(*) FROM (SELECT FROM {} LIMIT 5) AS few",
]
# A shard would get these wrong, so their rows have to travel.
LOCAL_WORK = [
    "SELECT to_char(at, 'HH24'), extract(timezone FROM at), count(*) FROM {} GROUP BY 1, 2",
    "SELECT count(*) FROM {} WHERE is_round(id)",
    "SELECT id FROM {} WHERE is_round(id) ORDER BY id LIMIT 20",
    "SELECT code FROM {} ORDER BY code FETCH FIRST 2 ROWS WITH TIES",
    "SELECT count(DISTINCT code), percentile_disc(0.5) WITHIN GROUP (ORDER BY id) FROM {}",
    "SELECT generate_series(1, 2), count(*) FROM {} GROUP BY 1",
    "SELECT ok, count(*) FROM {} GROUP BY ROLLUP (ok)",
    "SELECT t::text FROM {} AS t WHERE id = 7",
    "SELECT id, count(*) OVER () FROM {} ORDER BY id LIMIT 2",
    "SELECT a.id FROM {} AS a JOIN {} AS b ON a.id = b.id + 800 ORDER BY a.id LIMIT 3",
    "SELECT k, (SELECT count(*) FROM {} WHERE code = k) FROM generate_series(1, 4) AS k",
    kql_call("{} | sort by id asc | summarize make_list(id) by ok"),
]


class Twin(Cluster):
    """The answers come from a heap table with the same rows."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.create_sharded("spread", COLUMNS)
        cls.sql(f"""
            CREATE TABLE twin ({COLUMNS});
            INSERT INTO twin {ROWS};
            INSERT INTO spread TABLE twin;
            CREATE FUNCTION is_round(n bigint) RETURNS boolean IMMUTABLE LANGUAGE plpgsql
                AS 'BEGIN RETURN n % 10 = 0; END';
            ALTER DATABASE {cls.database} SET timezone = 'Asia/Kolkata';
            ALTER DATABASE {cls.database} SET datestyle = 'German';
            ALTER DATABASE {cls.database}_shard2 SET standard_conforming_strings = off""")

    def assert_same(self, template, is_ordered=False):
        got, want = (
            self.sql(template.format(name, name)).split("\n") for name in ("spread", "twin")
        )
        self.assertEqual(*(rows if is_ordered else sorted(rows) for rows in (got, want)))

    def test_aggregates_run_on_the_shards(self):
        for template in [*map(kql_call, KQL_GROUPS), *SQL_GROUPS]:
            with self.subTest(template):
                self.assert_same(template)
                self.assert_only_groups_travel(template.format("spread", "spread"))

    def test_limits_apply_on_the_shards(self):
        for template in TOPS:
            with self.subTest(template):
                self.assert_same(template, is_ordered=True)
                scans = self.scans(template.format("spread"))
                self.assertEqual(len(scans), len(SERVERS))
                for scan in scans:
                    self.assertTrue(scan["Remote SQL"].endswith(" LIMIT 5"))
                    self.assertTrue(scan["Async Capable"])

    def test_the_rest_is_right_too(self):
        for template in LOCAL_WORK:
            with self.subTest(template):
                self.assert_same(template)

    def test_the_shards_use_the_time_zone_of_the_session(self):
        summer = "to_timestamp(1700000000 + id * 18000)"
        query = f"""SELECT date_trunc('day', {summer}), extract(hour FROM {summer}),
            date_part('dow', at), at::date, count(*) FROM {{}} GROUP BY 1, 2, 3, 4"""
        self.assert_only_groups_travel(query.format("spread"))
        for zone in ("'UTC'", "'CET'", "'Asia/Kolkata'", "'EST5EDT'", "'UTC+3'", "-7"):
            with self.subTest(zone):
                self.assert_same(f"SET TIME ZONE {zone}; {query}")

    def test_a_generic_plan_sends_its_parameters(self):
        self.assert_same("""
            SET plan_cache_mode = force_generic_plan;
            PREPARE few(text, int) AS SELECT id FROM {} WHERE host = $1 ORDER BY id LIMIT $2;
            PREPARE total(text) AS SELECT $1, count(*) FROM {} WHERE host = $1 GROUP BY 1;
            EXECUTE few('db', 2); EXECUTE few('web', 40);
            EXECUTE total('db'); EXECUTE total('x')""")

    def test_a_query_that_names_nothing_of_ours_loads_the_planner(self):
        self.assert_only_groups_travel("SELECT label, count(*) FROM spread GROUP BY 1")

    def test_privileges_of_the_parent_hold(self):
        role = self.role("reader")
        become = f"SET ROLE {role};"
        count = kql_call("spread | summarize sum(id)")
        self.assertIn("permission denied for table spread", self.sql_error(become + count))
        self.sql(f"GRANT SELECT (id) ON spread TO {role}")
        self.assertEqual(self.sql(become + count), str(900 * 901 // 2))
        for other in (kql_call("spread | summarize max(host)"), "TABLE spread_shard1"):
            self.assertIn("permission denied", self.sql_error(become + other))

    def test_row_security_of_the_parent_holds(self):
        role = self.role("tenant")
        # The hidden rows would divide by zero, in a test that is cheaper than the policy's.
        question = kql_call("{0} | summarize count() by ok")
        question += kql_call("union {0}, {0} | count")
        question += "SELECT id FROM {0} WHERE 1 / (id % 10) >= 0 ORDER BY id LIMIT 12"
        portable = f"kql.tostring(id % 10) !~ '^0' AND current_user = '{role}'"
        for policy in (portable, "NOT is_round(id)"):
            with self.subTest(policy):
                before = "BEGIN;"
                for table in ("spread", "twin"):
                    before += f"""ALTER TABLE {table} ENABLE ROW LEVEL SECURITY;
                        CREATE POLICY some_rows ON {table} USING ({policy});
                        GRANT ALL ON {table} TO {role};"""
                before += f"SET ROLE {role};"
                self.assert_same(before + question)
                self.assertEqual(self.sql(f"{before} SELECT count(*) FROM spread"), "810")
                for write in ("INSERT INTO spread VALUES (10)", "UPDATE spread SET id = 10"):
                    self.assertIn("row security cannot check", self.sql_error(before + write))

    def test_rows_can_be_changed(self):
        self.assert_same("""BEGIN; UPDATE {0} SET code = 99 WHERE id < 9; DELETE FROM {0} WHERE ok;
            SELECT count(*), sum(code) FROM {0}""")


class Definition(Cluster):
    def test_a_shard_that_does_not_fit_is_named(self):
        self.on_shard("shard1", "CREATE TABLE odd (n int) USING logs_am")
        self.on_shard("shard2", "CREATE TABLE odd (n text) USING logs_am")
        for servers, message in [
            ("{}", "needs a list of servers"),
            ("{shard1,nowhere}", 'no postgres_fdw server "nowhere"'),
            ("{shard1,shard1}", '"shard1" is a shard of public.odd already'),
            ("{shard1,shard2}", 'public.odd has other columns on shard "shard2"'),
            ("{shard1,shard3}", 'shard "shard3" has no table public.odd'),
        ]:
            with self.subTest(servers):
                error = self.sql_error(f"SELECT logs_am.create_sharded('odd', '{servers}')")
                self.assertIn(message, error)
        self.assertEqual(self.sql("SELECT to_regclass('odd')"), "")

    def test_a_view_sees_a_shard_that_is_added_later(self):
        self.create_sharded("Growing", "n int", SERVERS[:1])
        for server in SERVERS:
            self.on_shard(server, 'INSERT INTO "Growing" VALUES (1)')
        self.sql(f"CREATE VIEW total AS {kql_call('Growing | count')}")
        self.assertEqual(self.sql("TABLE total"), "1")
        self.sql("""SELECT logs_am.add_shard('"Growing"', 'shard3')""")
        self.assertEqual(self.sql("TABLE total"), "2")

    def test_a_dump_restores_it(self):
        self.create_sharded("dumped", "n int")
        self.sql("INSERT INTO dumped SELECT generate_series(1, 30)")
        dump = output_of(self.command("pg_dump", "--table=dumped*"))
        self.sql(f"DROP TABLE dumped;\n{dump}")
        self.assertEqual(self.sql("SELECT sum(n) FROM dumped"), "465")
        self.assert_only_groups_travel("SELECT sum(n) FROM dumped")

    def test_no_filter_prunes_a_shard(self):
        self.create_sharded("same", "n int")
        for server in SERVERS:
            self.on_shard(server, "INSERT INTO same VALUES (1), (NULL)")
        for condition in ("n = 1", "n IS NULL"):
            self.assertEqual(self.sql(f"SELECT count(*) FROM same WHERE {condition}"), "3")


def records(first, count):
    return "".join(f'{{"n": {n}, "text": "line {n}"}}\n' for n in range(first, first + count))


class Load(Cluster):
    def make(self, table, servers=SERVERS):
        """A table, and a folder of that name with six files of 200 rows."""
        self.create_sharded(table, "n bigint, text text", servers)
        for file in range(6):
            self.write(f"{table}/{file}.json", records(1000 + file * 1000, 200))

    def load(self, *arguments, **options):
        return self.command("kql", "load", *arguments, **options)

    def counts(self, table):
        return [int(self.on_shard(s, f'SELECT count(*) FROM "{table}"')) for s in SERVERS]

    def assert_each_row_once(self, table, count):
        totals = self.sql(f'SELECT count(*), count(DISTINCT n) FROM "{table}"')
        self.assertEqual(totals, f"{count}|{count}")

    def test_files_are_dealt_out_evenly(self):
        self.make("Even")
        output_of(self.load("Even", "Even", "--dry-run"))
        self.assertEqual(self.counts("Even"), [0, 0, 0])
        output_of(self.load("Even", "Even"))
        self.assertEqual(self.counts("Even"), [400, 400, 400])
        output_of(self.load("Even", "-", stdin=records(0, 5)))
        self.assert_each_row_once("Even", 1205)

    def test_a_rerun_completes_a_load_that_failed_on_one_shard(self):
        self.make("mended")
        self.write("mended/4.json", records(5000, 199) + '{"n": "x", "text": "line 5199"}\n')
        failed = self.load("mended", "mended")
        self.assertEqual(failed.returncode, 1)
        self.assertEqual(sorted(self.counts("mended")), [0, 400, 400])
        name = SERVERS[self.counts("mended").index(0)]
        self.assertIn(f"{name}: kql: error: mended/4.json, line 200", failed.stderr)
        self.assertIn(f'did not finish on shard "{name}"', failed.stderr)
        self.write("mended/4.json", records(5000, 200))
        output_of(self.load("mended", "mended"))
        self.assert_each_row_once("mended", 1200)

    def test_a_file_keeps_its_shard_when_it_grows_or_shards_are_added(self):
        self.make("kept", SERVERS[:2])
        for file in range(6):
            self.write(f"kept/short{file}.json", records(file * 100, 1))
        output_of(self.load("kept", "kept"))
        self.sql("SELECT logs_am.add_shard('kept', 'shard3')")
        for file in range(6):
            self.write(f"later/{5 - file}.json", records(file * 100, 100))
            text = records(1000 + file * 1000, 300)
            self.write(f"later/renamed{5 - file}.gz", gzip.compress(text.encode()))
        for _ in range(2):
            output_of(self.load("kept", "later"))
            self.assert_each_row_once("kept", 2400)

    def test_files_that_start_like_a_short_one_are_spread_and_remembered(self):
        self.create_sharded("alike", "n bigint, text text")
        for file in range(7):
            self.write(f"alike/{file}.json", records(0, 1) + records(file * 10, 3 if file else 0))
        output_of(self.load("alike", "alike"))
        counts = self.counts("alike")
        self.assertEqual((sum(counts), min(counts) > 0), (25, True))
        notes = "SELECT count(*) FROM logs_am.dealt_files WHERE table_oid = 'alike'::regclass"
        self.assertEqual(self.sql(notes), "7")
        output_of(self.load("alike", "alike"))
        self.assertEqual(self.counts("alike"), counts)

    def test_rejects_of_all_shards_are_kept(self):
        self.make("sifted")
        bad = [f'{{"n": "bad{file}"}}\n' for file in range(6)]
        for file, line in enumerate(bad):
            self.write(f"sifted/{file}.json", records(file * 10, 10) + line)
        output_of(self.load("sifted", "sifted", "--rejects", "rejects"))
        self.assertEqual(sorted((self.folder / "rejects").read_text().splitlines(True)), bad)
        self.assert_each_row_once("sifted", 60)

    def test_what_cannot_work_is_refused(self):
        self.make("strict")
        self.write("wider.json", '{"n": 1, "more": 2}\n')
        for arguments, message in [
            (["wider.json"], "other columns than the sharded table"),
            (["strict/0.json", "--follow"], "Name one shard with -d"),
        ]:
            self.assertIn(message, self.load("strict", *arguments).stderr)

        role = self.role("shipper")
        as_role = {"PGUSER": role}
        self.assertIn("permission denied", self.load("strict", "strict", env=as_role).stderr)
        self.sql(f"GRANT INSERT ON strict TO {role}; ALTER TABLE strict ENABLE ROW LEVEL SECURITY")
        self.assertIn("row security", self.load("strict", "strict", env=as_role).stderr)
        self.assertEqual(self.counts("strict"), [0, 0, 0])
