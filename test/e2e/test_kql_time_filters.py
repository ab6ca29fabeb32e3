"""However a window of time is written, a query reads the stripes of that window only."""

import json

from support import DatabaseTest

DAYS = 9
ROWS_A_DAY = 1 << 17  # a stripe
ROWS_AT_ONCE = 1024
START = "datetime(2024-4-5)"
CALENDAR = "range Day from datetime(2024-1-1) to datetime(2024-12-31) step 1d"
LISTED = f"{CALENDAR} | where Day in ({START}, datetime(2024-4-6), datetime(2024-4-7))"
SPANNED = f"{CALENDAR} | where Day between ({START} .. 2d)"
BY_DAY = "(Events | extend Day = startofday(At))"
LOCAL = "Events | extend Local = datetime_utc_to_local(At, 'America/Buenos_Aires')"
SYDNEY = "Events | extend Local = datetime_utc_to_local(At, 'Australia/Sydney')"
LOCAL_START = f"datetime_local_to_utc({START}, 'America/Buenos_Aires')"
TWO_DAYS = 2 * ROWS_A_DAY

# The query, its rows, and the stripes that it may read.
FORMS = [
    (f"Events | where At between ({START} .. 1d)", ROWS_A_DAY + ROWS_AT_ONCE, 2),
    (f"Events | where At between ({START} .. 2d)", TWO_DAYS + ROWS_AT_ONCE, 3),
    (
        f"Events | extend S = datetime_add('hour', 2, At) | where S between ({START} .. 2d)",
        TWO_DAYS,
        3,
    ),
    (f"Events | extend S = At + 2h | where S between ({START} .. 2d)", TWO_DAYS, 3),
    (f"Events | extend D = bin(At, 1d) | where D between ({START} .. 2d)", 3 * ROWS_A_DAY, 3),
    (f"Events | extend D = startofday(At) | where D between ({START} .. 2d)", 3 * ROWS_A_DAY, 3),
    (f"{LOCAL} | where Local between ({START} .. 2d)", TWO_DAYS + ROWS_AT_ONCE, 3),
    (
        f"{LOCAL} | where At between ({LOCAL_START} .. 2d)",
        TWO_DAYS + ROWS_AT_ONCE,
        3,
    ),
    (
        f"{LOCAL} | where At between ({START} .. 3d) | where Local between ({START} .. 2d)",
        TWO_DAYS + ROWS_AT_ONCE,
        3,
    ),
    # Sydney's clocks went back an hour at 16:00 UTC on the 6th, so its 7th has 25 hours.
    (f"{SYDNEY} | where startofday(Local) == datetime(2024-4-7)", 133 * ROWS_AT_ONCE, 2),
    (
        f"{SYDNEY} | where Local between (datetime(2024-4-7 2:30) .. 15m)",
        4 * ROWS_AT_ONCE,
        1,
    ),
    (f"{LISTED} | join kind=inner hint.strategy=broadcast {BY_DAY} on Day", 3 * ROWS_A_DAY, 3),
    (f"{SPANNED} | join kind=inner hint.strategy=broadcast {BY_DAY} on Day", 3 * ROWS_A_DAY, 3),
    (
        f"{LISTED} | join kind=inner "
        "(Events | extend Day = startofday(At), Who = tostring(Actor.login)) on Day",
        3 * ROWS_A_DAY,
        3,
    ),
    (f"{BY_DAY} | join kind=leftsemi ({SPANNED}) on Day", 3 * ROWS_A_DAY, 3),
    (f"{SPANNED} | join kind=leftouter {BY_DAY} on Day", 3 * ROWS_A_DAY, 3),
    (f"{BY_DAY} | join kind=leftanti ({SPANNED}) on Day", (DAYS - 3) * ROWS_A_DAY, DAYS),
    (f"{BY_DAY} | lookup ({SPANNED}) on Day", DAYS * ROWS_A_DAY, DAYS),
    (f"union Events, Events | where At between ({START} .. 2d)", 2 * (TWO_DAYS + ROWS_AT_ONCE), 6),
    (f"Events | mv-expand Actor | where At between ({START} .. 2d)", TWO_DAYS + ROWS_AT_ONCE, 3),
]


def stripes_read(node):
    return node.get("Stripes Read", 0) + sum(map(stripes_read, node.get("Plans", [])))


class TimeFilters(DatabaseTest):
    def check_forms(self, time_type):
        self.sql(
            f"""
            DROP TABLE IF EXISTS "Events";
            CREATE TABLE "Events" ("At" {time_type}, "Type" text, "Actor" jsonb) USING logs_am;
            INSERT INTO "Events"
            SELECT timestamptz '2024-04-01Z' + moment * interval '675s',
                'push', '{{"login": "amy"}}'
            FROM generate_series(0, {DAYS * 128 - 1}) moment,
                generate_series(moment, moment + {ROWS_AT_ONCE - 1});
        """
        )
        self.assertEqual(
            self.sql("""SELECT count(*) FROM logs_am.stripes('"Events"')"""), str(DAYS)
        )

        for form, rows, stripes in FORMS:
            with self.subTest(form):
                query = f"{form} | summarize n = count()"
                self.assertEqual(self.kql(query), [{"n": rows}])
                plan = self.sql(
                    f"EXPLAIN (ANALYZE, TIMING off, FORMAT json) SELECT * FROM kql($${query}$$)"
                )
                self.assertEqual(stripes_read(json.loads(plan)[0]["Plan"]), stripes)

    def test_on_kql_datetime(self):
        self.check_forms("kql.datetime")

    def test_on_timestamptz(self):
        self.check_forms("timestamptz")
