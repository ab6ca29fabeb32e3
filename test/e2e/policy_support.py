"""What the tests of policies share."""

from support import DatabaseTest, output_of


class PolicyTest(DatabaseTest):
    """Has two ordinary roles, and empties the database before each test."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.owner, cls.other = cls.role("owner"), cls.role("other")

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
