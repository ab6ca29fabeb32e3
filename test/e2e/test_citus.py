"""A table that Citus distributes over two workers: new servers, which preload it."""

import json
import re
import unittest

import test_benchmark_queries as benchmark
import test_shards as sharded
from support import ROOT, DatabaseTest, kql_call, output_of, psql, run

HAS_CITUS = psql("SELECT name FROM pg_available_extensions WHERE name = 'citus'").stdout.strip()


def parts_of(value):
    """Every object in a plan. Citus nests those of its tasks in lists of its own."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for item in value if isinstance(value, list) else []:
        yield from parts_of(item)


@unittest.skipUnless(HAS_CITUS, "Citus is not installed")
class Citus(DatabaseTest):
    has_extension = False

    @classmethod
    def start_node(cls, name):
        server = ROOT / "scripts/server"
        host = re.search(r"PGHOST=(\S+)", output_of(run(server, "env", name)))[1]
        cls.addClassCleanup(run, server, "destroy", name)
        settings = ["fsync=off", "shared_preload_libraries=citus", f"citus.local_hostname={host}"]
        output_of(run(server, "start", name, *settings, "citus.node_conninfo=sslmode=disable"))
        cls.env = {"PGHOST": host, "PGPORT": "5432", "PGUSER": "postgres", "PGDATABASE": "postgres"}
        cls.sql("CREATE EXTENSION citus; CREATE EXTENSION logs_am")
        return host

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        *workers, coordinator = (cls.start_node(f"citus{number}") for number in (1, 2, 0))
        cls.sql(f"SELECT citus_set_coordinator_host('{coordinator}', 5432)")
        for worker in workers:
            cls.sql(f"SELECT citus_add_node('{worker}', 5432)")
        cls.sql(f"""
            {benchmark.TABLE} USING logs_am;
            SELECT create_distributed_table('"Logs"', 'Source', shard_count => 4);
            CREATE TABLE twin ({sharded.COLUMNS});
            INSERT INTO twin {sharded.ROWS};
            CREATE TABLE spread (LIKE twin) USING logs_am;
            SELECT create_distributed_table('spread', 'note', shard_count => 3);
            INSERT INTO spread TABLE twin""")
        cls.model = benchmark.fill_table(cls)
        cls.queries = {n: (benchmark.QUERIES / f"{n}.kql").read_text() for n in benchmark.NAMES}

    def test_each_query_agrees_with_the_model(self):
        for name, query in self.queries.items():
            with self.subTest(name):
                got = [tuple(row.values()) for row in self.kql(query)]
                self.assertTrue(benchmark.agrees(got, getattr(self.model, name)()))

    def test_the_workers_scan_and_aggregate(self):
        for name, query in self.queries.items():
            plan = self.sql(f"EXPLAIN (FORMAT JSON) {kql_call(query)}")
            tasks = [part for part in parts_of(json.loads(plan)) if "Remote Plan" in part]
            with self.subTest(name):
                self.assertTrue(tasks)
                for task in tasks:
                    nodes = {part.get("Custom Plan Provider") for part in parts_of(task)}
                    self.assertIn("LogsScan" if name == "q04" else "LogsAggregate", nodes)

    def test_aggregates_agree_with_a_heap_twin(self):
        for template in [
            *sharded.KQL_GROUPS,
            "{} | join kind=inner ({}) on note | summarize avg(took), avg(id1), dcount(id) by ok",
        ]:
            with self.subTest(template):
                got, want = (
                    sorted(map(json.dumps, self.kql(template.format(name, name))))
                    for name in ("spread", "twin")
                )
                self.assertEqual(got, want)

    def test_a_load_reaches_the_workers(self):
        self.sql("""CREATE TABLE loaded (n bigint, text text) USING logs_am;
            SELECT create_distributed_table('loaded', 'n', shard_count => 4)""")
        path = self.write("a.json", sharded.records(0, 99))
        output_of(self.command("kql", "load", "loaded", path))
        self.assertEqual(self.sql("SELECT count(*) FROM loaded"), "99")

    def test_what_reads_pages_is_refused(self):
        for arguments in (
            ["tail", "spread"],
            [".alter-merge table spread policy retention softdelete = 1d"],
            [".create materialized-view V on table spread { spread | summarize count() by ok }"],
        ):
            with self.subTest(arguments):
                self.assertIn("shards", self.command("kql", *arguments).stderr)
