"""A round: new tables, and a few hundred statements on them, all decided by one seed."""

import contextlib
import copy
import dataclasses
import random as random_module

from columns import TYPE_OF, Recipes, cast, quote
from expressions import ZONES, Expressions
from pair import Statement
from queries import Queries
from tables import generate_table

# The methods of Round that make a step, and how often each is taken.
ACTIONS = {
    "query": 240, "prepare": 10, "tune": 30, "zone": 5, "insert": 8, "insert_select": 1,
    "upsert": 1, "update": 4, "delete": 3, "merge": 1, "lock": 1, "vacuum": 3, "seal": 3,
    "rewrite": 1, "alter": 3, "index": 1, "truncate": 0.2, "transaction": 4, "cursor": 2,
    "second_session": 1, "row_security": 1, "update_current": 1,
    "race": 1.5, "trigger": 0.7,
}
OUTSIDE_TRANSACTIONS = ["vacuum", "rewrite", "second_session", "race"]
NEVER_BLOCKED = ["query", "insert", "update", "delete", "vacuum", "seal", "tune"]

# The first value of each is the usual one.
TUNING = {
    "logs_am.vectorize": ["on"] * 5 + ["off"],
    "logs_am.skip": ["on"] * 3 + ["off"],
    "logs_am.read_ahead": ["auto", "on"],
    "work_mem": ["4MB", "4MB", "64kB"],
    "enable_mergejoin": ["on", "off"],
    "enable_indexscan": ["on", "off"],
    "enable_seqscan": ["on", "on", "off"],
    "enable_sort": ["on", "on", "off"],
    "enable_partitionwise_aggregate": ["off", "on"],
    "enable_partitionwise_join": ["off", "on"],
    "parallel_leader_participation": ["on", "on", "off"],
    "plan_cache_mode": ["force_generic_plan"] * 3 + ["auto"],
}
PARALLEL_COSTS = ["parallel_setup_cost", "parallel_tuple_cost", "min_parallel_table_scan_size"]

OUR_TABLES = """(SELECT c.oid FROM pg_class c JOIN pg_am a ON a.oid = relam WHERE amname = 'logs_am'
    AND relnamespace IN (current_schema::regnamespace, pg_my_temp_schema()) OFFSET 0) ours"""

# Changes of type that cannot fail. Some rewrite the table and some do not.
WIDER_TYPES = {"int2": "int4", "int4": "int8", "tally": "int4", "varchar(12)": "text",
               "text": 'text COLLATE "C"', "label": "text", "float4": "float8", "oid": "int8",
               "numeric(14, 2)": "numeric", "timestamp": "timestamptz", "document": "jsonb"}


class Aborted(Exception):
    """A statement failed on both sides, inside a transaction."""


def rows_for(seed, random):
    """Mostly small for speed; some with several blocks, a few with several stripes."""
    if seed % 200 == 0:
        return random.choice([140000, 280000, 400000])
    if seed % 20 == 0:
        return random.choice([9000, 20000, 35000])
    return random.choice([3, 40, 150, 150, 300, 300, 700, 2000])


class Round:
    def __init__(self, pair, seed, rows, without):
        self.pair = pair
        self.random = random_module.Random(seed)
        self.rows = rows or rows_for(seed, self.random)
        self.actions = [name for name in ACTIONS if name not in without]
        self.tables = []
        self.depth = 0  # of transactions and savepoints
        self.names = 0

    def chance(self, probability):
        return self.random.random() < probability

    def new_name(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def run(self, sql, **traits):
        """True if it succeeded."""
        outcome = self.pair.run(Statement(sql, **traits))
        if outcome.error and self.depth > 0 and not traits.get("session"):
            raise Aborted
        return not outcome.error

    def step(self, allowed=ACTIONS):
        names = [name for name in self.actions
                 if name in allowed and (self.depth == 0 or name not in OUTSIDE_TRANSACTIONS)]
        getattr(self, self.random.choices(names, [ACTIONS[name] for name in names])[0])()

    def play(self):
        for rows in self.rows, self.random.choice([5, 60, min(self.rows, 1500)]):
            table, statements = generate_table(
                self.random, Recipes(self.random, rows), self.new_name("t")
            )
            for sql in statements:
                self.run(sql)
            self.tables.append(table)
            self.load(table)
            if self.chance(0.7) and "seal" in self.actions:
                self.seal()
            if self.chance(0.5):
                self.run(f"ANALYZE {table.name}")
        if "tune" in self.actions:
            self.tune()
        for _ in range(300 if self.rows < 5000 else 120 if self.rows < 50000 else 50):
            self.step()
        for table in self.tables:
            self.run(f"SELECT count(*), sum(hashtext(t::text)) FROM {table.name} t")
        if "seal" in self.actions:
            self.run(f"SELECT fault::text FROM {OUR_TABLES}, logs_am.verify(ours.oid) fault")

    def pick(self):
        table = self.random.choice(self.tables)
        return table, Expressions(self.random, table.columns, table.name)

    # Reading

    def query(self, session=0):
        query = Queries(self.random, self.tables).any()
        self.run(query.sql, is_ordered=query.is_ordered, is_read=True, session=session)

    def prepare(self):
        name, parameters = self.new_name("p"), []
        query = Queries(self.random, self.tables, parameters).any()
        types = ", ".join([kind for kind, _ in parameters] + ["int"])
        if not self.run(f"PREPARE {name} ({types}) AS {query.sql}"):
            return
        for _ in range(3):
            values = [quote(None if self.chance(0.03) else draw()) for _, draw in parameters]
            self.run(f"EXECUTE {name} ({', '.join(values + ['0'])})",
                     is_ordered=query.is_ordered, is_read=True)
            if self.chance(0.3):
                self.step(["insert", "delete", "zone", "seal"])

    def cursor(self):
        name, queries = self.new_name("cursor"), Queries(self.random, self.tables)
        query = queries.rows() if self.rows < 5000 and self.chance(0.4) else queries.any()
        with self.atomically():
            self.run(f"DECLARE {name} SCROLL CURSOR FOR {query.sql}")
            for _ in range(3):
                move = self.random.choice(["2", "50", "BACKWARD 3", "ABSOLUTE 2", "LAST"])
                verb = "FETCH" if query.is_ordered else "MOVE"
                self.run(f"{verb} {move} FROM {name}", is_ordered=True)
                self.step(["insert", "update", "delete", "seal"])
            start, direction = self.random.choice([("ABSOLUTE 0", "ALL"), ("ALL", "BACKWARD ALL")])
            self.run(f"MOVE {start} FROM {name}")
            self.run(f"FETCH {direction} FROM {name}", is_ordered=query.is_ordered)
            self.run(f"CLOSE {name}")

    def row_security(self):
        table, scope = self.pick()
        policy = scope.predicate(1)
        with self.atomically(commits=False):
            self.run(f"ALTER TABLE {table.name} ENABLE ROW LEVEL SECURITY")
            self.run(f"CREATE POLICY visible ON {table.name} USING ({policy})")
            self.run("SET LOCAL ROLE pg_read_all_data")
            self.run(f"SELECT count(*) FROM {table.name} WHERE insist({policy} OR id IS NULL)")
            for _ in range(6):
                self.query()

    # Settings

    def tune(self):
        settings = {name: self.random.choice(values) for name, values in TUNING.items()}
        is_parallel = self.chance(0.06 if self.rows < 5000 else 0.35)
        settings["enable_nestloop"] = "on" if self.rows < 500 and self.chance(0.5) else "off"
        settings["max_parallel_workers"] = self.random.choice([0, 8, 8])
        commands = [f"SET {name} = '{value}'" for name, value in settings.items()]
        commands += [f"SET {name} = {0 if is_parallel else 'DEFAULT'}" for name in PARALLEL_COSTS]
        self.run("; ".join(commands), is_tuning=True)

    def zone(self):
        self.run(f"SET TIME ZONE '{self.random.choice(ZONES)}'")

    # Writing

    def new_rows(self, table, count):
        """A query for them. Some of their values become the samples that predicates look for."""
        first, last = table.take_ids(count)
        if self.chance(0.1):
            place = self.random.randrange(1, len(table.columns))
            column = table.columns[place]
            recipes = Recipes(self.random, table.rows)
            column.recipe = recipes.recipe(column.type, table.columns[:place])
        numbers = [first, last] + [self.random.randint(first, last) for _ in range(min(count, 30))]
        self.note_samples(table, numbers if count > 5 else numbers[:1])
        return table.select_new(f"generate_series({first}::int8, {last})")

    def note_samples(self, table, numbers):
        query = table.select_new(f"unnest(ARRAY{numbers}::int8[])")
        for row in self.pair.reference.run(Statement(query, session=2)).rows:
            for column, value in zip(table.columns, row):
                if value is not None and len(value) < 400:
                    column.samples.append(value)

    def insert(self, table=None, count=None, session=0):
        table = table or self.pick()[0]
        count = count or self.random.choice([1, 1, 1, 2, 10, 40, table.rows // 5 + 1])
        name = self.random.choice([table.name] + table.children * table.is_inherited)
        target, rows = f"{name} ({table.column_list()})", self.new_rows(table, count)
        if self.chance(0.3):
            options = f"(FORMAT {self.random.choice(['text', 'csv', 'binary'])})"
            self.run(f"copy {target} FROM STDIN {options}", session=session,
                     copy_from=f"copy ({rows}) TO STDOUT {options}")
        else:
            returning = " RETURNING *" if count < 100 and self.chance(0.3) else ""
            self.run(f"INSERT INTO {target} {rows}{returning}", session=session)

    def load(self, table):
        """A change of columns ends a stripe, which gives even a small table several."""
        loads = self.random.choice([1, 1, 2, 3, 6, 6, 70 if self.chance(0.2) else 1])
        ends_stripes = self.chance(0.7)
        for _ in range(loads):
            self.insert(table, table.rows // loads + 1)
            if ends_stripes and loads > 1:
                self.run(f"ALTER TABLE {table.name} ADD gap int; ALTER TABLE {table.name} DROP gap")

    def insert_select(self):
        table, scope = self.pick()
        count = table.rows // 4 + 1
        start = table.take_ids(count)[0]
        others = ", ".join(column.name for column in table.columns[1:])
        self.run(f"INSERT INTO {table.name} ({table.column_list()}) "
                 f"SELECT {start - 1} + row_number() OVER (ORDER BY id), {others} "
                 f"FROM {table.name} WHERE {scope.predicate()} ORDER BY id LIMIT {count}")

    def overlapping_rows(self, table):
        """Rows of which some have an id that was in use."""
        last = table.take_ids(5)[1]
        return table.select_new(f"generate_series({max(last - 30, 1)}::int8, {last})")

    def upsert(self):
        table, _ = self.pick()
        if table.children:
            return
        name = self.random.choice(table.columns[1:]).name
        insert = f"INSERT INTO {table.name} ({table.column_list()}) {self.overlapping_rows(table)}"
        if not table.has_primary_key:
            table.has_primary_key = self.run(f"ALTER TABLE {table.name} ADD PRIMARY KEY (id)")
        self.run(insert + self.random.choice([
            "", " ON CONFLICT (id) DO NOTHING RETURNING id",
            f" ON CONFLICT (id) DO UPDATE SET {name} = excluded.{name} RETURNING *",
        ]))

    def assignment(self, table, scope):
        column = self.random.choice(table.columns[1:])
        value = scope.value([column.type.kind]).sql
        if self.chance(0.5):
            value = self.random.choice(["NULL", "DEFAULT", quote(scope.sample(column))])
        return f"{column.name} = {value}"

    def victims(self, table, scope):
        """A predicate that usually spares most rows."""
        start = self.random.randrange(table.next_id)
        return self.random.choice([
            f"{scope.predicate()} AND {table.name}.id % 4 = {start % 4}",
            f"{scope.predicate()} AND {table.name}.id % 4 = {start % 4}",
            f"{table.name}.id BETWEEN {start} AND {start + table.rows // 6}",
            f"{table.name}.id = {start}",
            f"{table.name}.id IN (SELECT id * 7 FROM {self.random.choice(self.tables).name})",
        ])

    def returning(self, table):
        return f" RETURNING {table.name}.*" if table.rows < 1000 and self.chance(0.4) else ""

    def update(self):
        table, scope = self.pick()
        self.run(f"UPDATE {table.name} SET {self.assignment(table, scope)} "
                 f"WHERE {self.victims(table, scope)}{self.returning(table)}", fails_by_row=True)

    def delete(self):
        table, scope = self.pick()
        delete = f"DELETE FROM {table.name} WHERE"
        if self.chance(0.7):
            self.run(f"{delete} {self.victims(table, scope)}{self.returning(table)}")
            return
        test = scope.predicate(0)
        with self.atomically(commits=self.chance(0.2)):
            self.run(f"{delete} {test}")
            self.run(f"SELECT count(*) FROM {table.name} "
                     f"WHERE insist({test} IS NOT TRUE OR id IS NULL)", is_read=True)

    def merge(self):
        table, scope = self.pick()
        values = ", ".join(f"s.{column.name}" for column in table.columns)
        self.run(f"MERGE INTO {table.name} USING ({self.overlapping_rows(table)}) s "
                 f"ON s.id = {table.name}.id WHEN MATCHED AND s.id % 3 = 0 THEN DELETE "
                 f"WHEN MATCHED THEN UPDATE SET {self.assignment(table, scope)} "
                 f"WHEN NOT MATCHED THEN INSERT ({table.column_list()}) VALUES ({values})",
                 fails_by_row=True)

    def lock(self):
        table, scope = self.pick()
        mode = self.random.choice(["UPDATE", "NO KEY UPDATE", "SHARE", "KEY SHARE"])
        self.run(f"SELECT * FROM {table.name} WHERE {self.victims(table, scope)} "
                 f"ORDER BY id LIMIT 50 FOR {mode}")

    def update_current(self):
        table, scope = self.pick()
        name, row = self.new_name("cursor"), self.random.randrange(table.next_id)
        lock = self.random.choice(["", " FOR UPDATE"]) if not table.children else " FOR UPDATE"
        with self.atomically():
            self.run(f"DECLARE {name} CURSOR FOR SELECT * FROM {table.name} WHERE id = {row}{lock}")
            self.run(f"FETCH {name}")
            for _ in range(2):
                self.run(f"UPDATE {table.name} SET {self.assignment(table, scope)} "
                         f"WHERE CURRENT OF {name} RETURNING *", fails_by_row=True)
            self.run(f"CLOSE {name}")

    def truncate(self):
        table, _ = self.pick()
        self.run(f"TRUNCATE {table.name}")
        self.insert(table, table.rows // 2 + 1)

    # Upkeep and DDL

    def vacuum(self):
        options = self.random.choice(["", "", "FREEZE", "ANALYZE"])
        self.run(f"VACUUM {options} {self.pick()[0].name}")

    def seal(self):
        self.run(f"SELECT logs_am.seal(ours.oid) FROM {OUR_TABLES}", is_tuning=True)

    def rewrite(self):
        table, _ = self.pick()
        name = self.random.choice(table.children or [table.name])
        self.run(self.random.choice([
            f"VACUUM FULL {name}",
            f"ALTER TABLE {name} SET {self.random.choice(['LOGGED', 'UNLOGGED'])}",
            f"ALTER TABLE {name} SET ACCESS METHOD heap; DO $$ BEGIN EXECUTE 'ALTER TABLE {name} "
            "SET ACCESS METHOD ' || current_setting('default_table_access_method'); END $$",
        ]))

    def index(self):
        table, scope = self.pick()
        name, column = self.new_name("i"), self.random.choice(table.columns)
        if "repeat(" in column.recipe:
            return
        where = self.random.choice(["", "", " WHERE id % 2 = 0"])
        how = "CONCURRENTLY " * (self.depth == 0 and not table.children and self.chance(0.4))
        self.run(f"CREATE INDEX {how}{name} ON {table.name} ({column.name}){where}")
        if self.depth == 0 and not where and "rewrite" in self.actions and self.chance(0.3):
            self.run(f"CLUSTER {table.name} USING {name}")

    def alter(self):
        table, scope = self.pick()
        column = self.random.choice(table.columns[1:])
        alter = f"ALTER TABLE {table.name}"
        draw = self.random.random()
        if draw < 0.45 and len(table.columns) < 12:
            column = Recipes(self.random, table.rows).column(self.new_name("n"), table.columns)
            column.samples.append(self.random.choice(column.type.edges))
            default = cast(quote(column.samples[0]), column.type.name)
            default = f" DEFAULT {default}" if self.chance(0.7) else ""
            if self.run(f"{alter} ADD {column.name} {column.type.declaration}{default}"):
                table.columns.append(column)
        elif draw < 0.6 and len(table.columns) > 3:
            if self.run(f"{alter} DROP {column.name}"):
                table.columns.remove(column)
        elif draw < 0.8 and column.type.declaration in WIDER_TYPES:
            wider = WIDER_TYPES[column.type.declaration]
            if self.run(f"{alter} ALTER {column.name} TYPE {wider}"):
                column.type = TYPE_OF[wider]
                column.recipe = cast(f"({column.recipe})", column.type.name)
        elif draw < 0.9:
            self.run(f"{alter} ALTER {column.name} SET DEFAULT {quote(scope.sample(column))}")
        else:
            with self.atomically(commits=False):
                self.run(f"{alter} ALTER {column.name} SET NOT NULL")

    # Transactions

    @contextlib.contextmanager
    def atomically(self, commits=True):
        """A transaction, or a savepoint inside one. An error ends it, and only it."""
        before = [dataclasses.replace(table, columns=[copy.copy(each) for each in table.columns])
                  for table in self.tables]
        if self.depth == 0:
            level = self.random.choice(["READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"])
            begin, commit, rollback = f"BEGIN ISOLATION LEVEL {level}", "COMMIT", "ROLLBACK"
        else:
            begin, commit, rollback = "SAVEPOINT s", "RELEASE s", "ROLLBACK TO s; RELEASE s"
        self.run(begin)
        self.depth += 1
        try:
            yield
        except Aborted:
            commits = False
        self.depth -= 1
        self.run(commit if commits else rollback)
        if not commits:
            for table, old in zip(self.tables, before):
                table.columns, table.has_primary_key = old.columns, old.has_primary_key

    def transaction(self):
        with self.atomically(commits=self.chance(0.6)):
            for _ in range(self.random.randint(1, 4)):
                self.step(["insert", "insert_select", "upsert", "update", "delete", "merge", "lock",
                           "alter", "index", "truncate", "seal", "transaction"])
                self.step()

    def trigger(self):
        table, _ = self.pick()
        moment = self.random.choice(["BEFORE", "AFTER"])
        if table.rows > 5000 or self.depth > 0:
            return
        with self.atomically():
            self.run("CREATE TABLE audit (change text)")
            self.run(f"CREATE TRIGGER audit {moment} INSERT OR UPDATE OR DELETE ON {table.name} "
                     "FOR EACH ROW EXECUTE FUNCTION note_change()")
            for _ in range(6):
                self.step(["insert", "insert_select", "update", "delete", "merge"])
            self.run("TABLE audit")
            self.run(f"DROP TRIGGER audit ON {table.name}; DROP TABLE audit")

    def race(self):
        """Waits for rows that another session has changed, and must then test them again."""
        table, scope = self.pick()
        choice, name = self.random.choice, table.name
        writes = [f"UPDATE {name} SET {self.assignment(table, scope)}" for _ in range(2)]
        where = f"WHERE {scope.predicate(1)} AND id % {table.rows // 300 + 1} = 0"
        self.run("BEGIN", session=1)
        self.run(f"{choice([writes[0], writes[0], f'DELETE FROM {name}'])} "
                 f"WHERE id % {(table.rows // 300 + 1) * 3} = 0", session=1, fails_by_row=True)
        self.run(choice([f"{writes[1]} {where} RETURNING *",
                         f"SELECT * FROM {name} {where} FOR UPDATE",
                         f"SELECT id FROM {name} {where} FOR SHARE SKIP LOCKED",
                         f"DELETE FROM {name} {where} AND id % 2 = 0 RETURNING *"]),
                 released_by=choice(["COMMIT", "COMMIT", "ROLLBACK"]), fails_by_row=True)

    def second_session(self):
        """Keeps an old snapshot and uncommitted rows, while the first session goes on."""
        self.run("BEGIN ISOLATION LEVEL REPEATABLE READ", session=1)
        self.run("SELECT 1", session=1)
        for _ in range(6):
            self.run("SAVEPOINT s", session=1)
            if self.chance(0.3):
                self.insert(session=1)
            else:
                self.query(session=1)
            if not self.run("RELEASE s", session=1):
                self.run("ROLLBACK TO s", session=1)
            self.step(NEVER_BLOCKED[1:])
            self.query()
        self.run(self.random.choice(["COMMIT", "ROLLBACK"]), session=1)
