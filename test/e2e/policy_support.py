"""What the tests of policies share."""

import os

from support import DatabaseTest, output_of, psql


def call(command):
    return f"SELECT * FROM kql($kql${command}$kql$);"


class Session:
    """A connection that stays open between statements."""

    def __init__(self, test):
        self.process = test.start("psql", "-XqAt", "-v", "ON_ERROR_STOP=1", text=True)
        test.addCleanup(self.close)

    def run(self, script):
        self.process.stdin.write(f"{script};\n\\echo =done=\n")
        self.process.stdin.flush()
        lines = []
        while (line := self.process.stdout.readline()) != "=done=\n":
            if not line:
                raise AssertionError(self.process.stderr.read())
            lines.append(line)
        return "".join(lines).removesuffix("\n")

    def close(self):
        if self.process.returncode is None:
            self.process.communicate()


class PolicyTest(DatabaseTest):
    """Has two ordinary roles, and empties the database after each test."""

    @classmethod
    def setUpClass(cls):
        cls.owner, cls.other = (f"{cls.__name__.lower()}_{n}_{os.getpid()}" for n in ("a", "b"))
        output_of(psql(f"CREATE ROLE {cls.owner}; CREATE ROLE {cls.other}"))
        cls.addClassCleanup(psql, f"DROP ROLE {cls.owner}, {cls.other}")
        super().setUpClass()

    def setUp(self):
        self.empty()

    def empty(self):
        self.sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public;"
                 "GRANT ALL ON SCHEMA public TO PUBLIC")

    def count(self, rows):
        return int(self.sql(f"SELECT count(*) FROM {rows}"))

    def dump_and_restore(self):
        dump = output_of(self.command("pg_dump", "--schema=public", "--strict-names"))
        self.sql("DROP SCHEMA public CASCADE")
        self.sql(dump)
