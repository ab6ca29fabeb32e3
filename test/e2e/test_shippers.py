"""What log shippers send: the real rsyslog, and the statements of the others beside a heap twin."""

import concurrent.futures
import json
import os
import re
import shutil
import socket
import subprocess

from support import ROOT, DatabaseTest, output_of, psql, wait_until

RECIPES = (ROOT / "docs/shippers.md").read_text()
UNPACKED = ROOT / "build/debian"  # by scripts/deps
AWKWARD = "it's a \\path\\ \"żółw\" %s $1; --"


def recipe(shipper, kind):
    return re.search(rf"## {shipper}\n.*?```{kind}\n(.*?)```", RECIPES, re.DOTALL)[1]


def literal(value):
    return "'" + (value if isinstance(value, str) else json.dumps(value)).replace("'", "''") + "'"


def message(n):
    return f"request {n} " + ("timeout" if n % 10 == 0 else AWKWARD)


class Statements(DatabaseTest):
    """Each test plays a shipper twice, in a schema for each access method."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.shipper = cls.role("shipper")
        cls.sql(f"""CREATE SCHEMA as_heap AUTHORIZATION {cls.shipper};
            CREATE SCHEMA as_logs_am AUTHORIZATION {cls.shipper}""")

    def ship(self, table, *connections, setup=""):
        """The connections run at once. Returns the number of rows, which must be the twin's."""
        for method in "heap", "logs_am":
            options = f"-c default_table_access_method={method} -c search_path=as_{method}"
            env = {**self.env, "PGUSER": self.shipper, "PGOPTIONS": options, "PGTZ": "UTC"}
            output_of(psql(setup.replace("USING logs_am", ""), env))
            with concurrent.futures.ThreadPoolExecutor(len(connections)) as pool:
                for done in pool.map(psql, connections, [env] * len(connections)):
                    output_of(done)
        all_rows = f"SELECT t::text FROM as_logs_am.{table} t ORDER BY 1"
        expected = self.sql(all_rows.replace("as_logs_am", "as_heap"))
        for step in "", f"VACUUM as_logs_am.{table};":
            self.assertEqual(self.sql(step + all_rows), expected)
            self.assertEqual(self.sql(f"SELECT * FROM logs_am.verify('as_logs_am.{table}')"), "")
        return len(expected.splitlines())

    def count(self, query):
        return self.kql(f"as_logs_am.{query} | count")[0]["Count"]

    def test_fluent_bit(self):
        def chunk(numbers):
            records = [{"date": 1709632800 + n / 8, "log": message(n), "kubernetes": {"pod": n % 3}}
                       for n in numbers]
            return f"""INSERT INTO "fluentbit" SELECT 'app.{numbers[0] % 2}',
                to_timestamp(CAST(value->>'date' as FLOAT)), *
                FROM json_array_elements({literal(records)});"""

        create = 'CREATE TABLE IF NOT EXISTS "fluentbit" (tag varchar, time timestamp, data jsonb);'
        small = "".join(chunk([n]) for n in range(30))
        self.assertEqual(self.ship("fluentbit", create + small, create + chunk(range(30, 3000)),
                                   setup=create), 3000)
        self.assertEqual(self.count("fluentbit | where data has 'timeout'"), 300)
        self.assertEqual(self.count("fluentbit | where data.kubernetes.pod == 1 and "
                                    "['time'] < datetime(2024-03-05 10:00:03)"), 8)

    def test_vector(self):
        def connection(first):
            batches = [
                [{"timestamp": f"2024-03-05T10:00:{n % 60:02}.123456789Z", "message": message(n),
                  "unknown": 1, **({"level": "warn"} if n % 2 else {})}
                 for n in range(at, at + size)]
                for at, size in [(first, 1), (first + 1, 9), (first + 10, 990)]
            ]
            return """SELECT 1; PREPARE batch AS INSERT INTO vector
                SELECT * FROM jsonb_populate_recordset(NULL::vector, $1);""" + "".join(
                    f"EXECUTE batch({literal(batch)});" for batch in batches)

        pool = [connection(first) for first in range(0, 5000, 1000)]
        self.assertEqual(self.ship("vector", *pool, setup=recipe("Vector", "sql")), 5000)
        self.assertEqual(self.count("vector | where message has 'timeout' and level == ''"), 500)

    def test_telegraf(self):
        def copy(table, columns, values):
            path = self.folder / f"{len(list(self.folder.iterdir()))}.bin"
            self.sql(f"\\copy (SELECT {values} FROM generate_series(1, 1000) g) TO '{path}' BINARY")
            return f"\n\\copy \"{table}\" ({columns}) FROM '{path}' BINARY\n"

        row = "'2024-03-05 10:00'::timestamp + g * interval '1ms', (g % 4)::bigint, 'line ' || g"
        look = """SELECT column_name, data_type, col_description(format('%I.%I', table_schema,
            table_name)::regclass::oid, ordinal_position) FROM information_schema.columns
            WHERE table_schema = current_schema AND table_name = 'tail';
            SELECT pg_advisory_xact_lock(5705450890675909945);"""
        tags = f"""CREATE TEMP TABLE "tail_tag_temp" (LIKE "tail_tag") ON COMMIT DROP;
            {copy("tail_tag_temp", "tag_id, host", "(g % 4)::bigint, 'web' || g % 4")}
            INSERT INTO "tail_tag" SELECT * FROM "tail_tag_temp" ORDER BY tag_id
            ON CONFLICT (tag_id) DO NOTHING;"""
        script = f"""BEGIN; {look}
            CREATE TABLE "tail" ("time" timestamp without time zone, "tag_id" bigint, "value" text);
            CREATE TABLE "tail_tag" ("tag_id" bigint, "host" text, PRIMARY KEY (tag_id));
            COMMENT ON COLUMN "tail_tag"."host" IS 'tag'; {tags}
            {copy("tail", "time, tag_id, value", row)} COMMIT;
            BEGIN; SAVEPOINT sp_1; {look} ALTER TABLE "tail" ADD COLUMN IF NOT EXISTS "lost" text;
            {copy("tail", "time, tag_id, value, lost", row + ", 'x'")} ROLLBACK TO SAVEPOINT sp_1;
            SAVEPOINT sp_2; ALTER TABLE "tail" ADD COLUMN IF NOT EXISTS "ms" double precision;
            {tags} {copy("tail", "time, tag_id, value, ms", row + ", g::float8 / 4")}
            RELEASE SAVEPOINT sp_2; COMMIT;"""
        self.assertEqual(self.ship("tail", script), 2000)
        self.assertEqual(self.count("tail | where ms > 200 | lookup as_logs_am.tail_tag on tag_id "
                                    "| where host == 'web1'"), 50)

    def test_syslog_ng(self):
        def insert(n):
            values = ", ".join(map(literal, ["2024-03-05T10:15:30+01:00", "web1", message(n)]))
            return f"INSERT INTO messages_0305 (datetime, host, message) VALUES ({values});"

        setup = """CREATE TABLE messages_0305 (datetime text, host varchar(32));
            SELECT * FROM messages_0305 WHERE 0=1; ALTER TABLE messages_0305 ADD message text;
            CREATE INDEX messages_0305_host_idx ON messages_0305 (host);"""
        alone = "".join(map(insert, range(100)))
        batched = "".join(f"BEGIN; {''.join(map(insert, range(at, at + 100)))} COMMIT;"
                          for at in (100, 200))
        self.assertEqual(self.ship("messages_0305", alone, batched, setup=setup), 300)
        self.assertEqual(self.count("messages_0305 | where host == 'web1' and * has 'timeout'"), 30)


class Rsyslog(DatabaseTest):
    """It listens only on a socket in the test's folder, and writes only to the test's server."""

    def start_rsyslog(self, configuration):
        self.socket = str(self.folder / "log")
        server = (f'server="{os.environ["PGHOST"]}" port="{os.environ["PGPORT"]}" '
                  f'db="{self.database}" user="{os.environ["PGUSER"]}"')
        configuration, count = re.subn(r'server=".*?" db=".*?" user=".*?"', server, configuration)
        self.assertEqual(count, 1)
        self.write("rsyslog.conf", f"""
            global(workDirectory="{self.folder}" localHostname="web1"
                   processInternalMessages="on" internalmsg.severity="emerg")
            module(load="imuxsock" SysSock.Use="off")
            input(type="imuxsock" Socket="{self.socket}" RateLimit.Interval="0" FlowControl="on")
            {configuration}""")
        program = shutil.which("rsyslogd", path=f"{UNPACKED}/usr/sbin:{os.environ['PATH']}")
        self.assertIsNotNone(program, "run scripts/deps test")
        modules = [f"-M{folder}/" for folder in UNPACKED.glob("usr/lib/*/rsyslog")]
        command = [program, "-n", "-iNONE", f"-f{self.folder}/rsyslog.conf", *modules]
        daemon = subprocess.Popen(command, env={**os.environ, "TZ": "Asia/Tokyo"})
        self.addCleanup(daemon.wait)
        self.addCleanup(daemon.terminate)
        wait_until(lambda: os.path.exists(self.socket) or daemon.poll() is not None, "it listens")

    def send(self, table, messages):
        """Returns once they are all in the table."""
        wanted = int(self.sql(f"SELECT count(*) FROM {table}")) + len(messages)
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as client:
            for text in messages:
                client.sendto(f"<30>cron[8]: {text}".encode(errors="surrogateescape"), self.socket)
        wait_until(lambda: int(self.sql(f"SELECT count(*) FROM {table}")) >= wanted, "they arrive")


class RsyslogRecipe(Rsyslog):
    def test_the_recipe(self):
        self.sql(recipe("rsyslog", "sql"))
        self.start_rsyslog(recipe("rsyslog", "conf"))
        messages = [message(n) for n in range(2000)]
        self.send("syslog", messages[:1])
        self.send("syslog", [*messages[1:], "bad \udcff byte"])
        rows = self.kql("""syslog | where ['time'] between (ago(10m) .. now()) and host == 'web1'
            and facility == 'daemon' and severity == 'info' and program == 'cron'""")
        self.assertCountEqual([row["message"].lstrip() for row in rows], [*messages, "bad   byte"])
        self.assertEqual(self.kql("syslog | where message has 'timeout' | count"), [{"Count": 200}])


class RsyslogStock(Rsyslog):
    database_options = "ENCODING 'SQL_ASCII' LOCALE 'C'"

    def test_its_own_schema_and_template(self):
        self.sql("""CREATE TABLE SystemEvents (ID serial not null primary key, CustomerID bigint,
            ReceivedAt timestamp, DeviceReportedTime timestamp, Facility smallint,
            Priority smallint, FromHost varchar(60), Message text, InfoUnitID int,
            SysLogTag varchar(60)) USING logs_am""")
        self.start_rsyslog("""module(load="ompgsql")
            action(type="ompgsql" server="" db="" user="" pass="none")""")
        self.send("SystemEvents", [*map(message, range(1000)), "bad \udcff timeout"])
        self.assertEqual(
            self.kql("""SystemEvents | where Message has 'timeout'
                | summarize count(), dcount(ID) by FromHost, Facility, Priority, SysLogTag"""),
            [{"FromHost": "web1", "Facility": 3, "Priority": 6, "SysLogTag": "cron[8]:",
              "count_": 101, "dcount_ID": 101}])
        self.assertEqual(self.sql("SELECT id FROM SystemEvents WHERE Message ~ ' 7 .*żółw'"), "8")
