"""Expressions and predicates. None of them can fail, since SQL leaves their order open."""

import collections
import dataclasses
import re

from columns import C_TEXT, CASELESS, INTEGERS, TEXTS, TIMES, WORDS, cast, quote

ZONES = ["UTC", "America/New_York", "Australia/Lord_Howe", "Pacific/Apia", "America/Sao_Paulo",
         "Asia/Kathmandu"]

# What {name} in a function's template stands for.
FILLERS = {
    "zone": ZONES,
    "unit": ["second", "minute", "hour", "hour", "day", "day", "week", "month", "year"],
    "shift": ["1 hour", "-90 min", "1 day", "-3 days", "1 mon", "-1 year 1 s", "1 microsecond"],
    "stride": ["1 s", "7 min", "1 hour", "1 day", "10 days"],
    "span": ["00:00:00.0000003", "00:00:01", "00:05:00", "01:00:00", "7.00:00:00"],
    "key": ["a", "a", "s", "s", "o", "k", "k7"],
    "n": ["1", "2", "3", "7", "60", "1000"],
}

# The kinds that {x} may have, the kind of the result (None for the same), and templates.
# {y} is another expression of the kind of {x}.
FUNCTION_TABLE = [
    (INTEGERS, None, ["{x} / {n}::int2", "{x} % {n}::int2", "{x} & {y}"]),
    (["int2", "int4"], "int8", ["{x}::int8", "{x}::int8 + {y}", "{x}::int8 * {n}", "-{x}::int8"]),
    (["int8"], None, ["kql.add({x}, {y})", "kql.divide({x}, {y})", "kql.bin({x}, {n}::int8)"]),
    (INTEGERS, "float8", ["{x}::float8", "{x}::float8 / 4"]),
    (INTEGERS, "numeric", ["{x}::numeric", "{x} * 1.50"]),
    (["float4"], "float8", ["{x}::float8"]),
    (["float4", "float8", "numeric"], None, ["-{x}", "abs({x})"]),
    (["float8", "numeric"], None, ["floor({x})", "{x} + 1"]),
    (["float8"], None, ["kql.multiply({x}, {y})", "kql.bin({x}, {n}::float8)"]),
    (["numeric"], None, ["{x} * {n}", "{x} / {n}", "floor({x} / {n}) * {n}", "{x} - {y}"]),
    (["bool"], "int4", ["{x}::int4"]),
    (TEXTS, None, ["lower({x})", "upper({x})", "left({x}, {n})", "{x} || {y}",
                   "split_part({x}, ' ', 2)", "coalesce({x}, '')", "{x}::varchar"]),
    (TEXTS, None, ["right({x}, {n})", "substr({x}, {n}, 5)", "substring({x} FROM ' ([a-z]+)')",
                   "regexp_replace({x}, '[0-9]+', 'N', 'g')"]),
    (TEXTS + ["bpchar", "bytea", CASELESS], "int4", ["length({x})"]),
    (["text"], None, ["kql.extract('([0-9]+)', 1, {x})", """kql.parse({x}, '* " " string', 1)"""]),
    (["text", "jsonb"], "int8", ["kql.tolong({x})"]),
    (["text", "jsonb"], "float8", ["kql.todouble({x})"]),
    (["int8", "float8", "numeric", "bool", "uuid", "jsonb", "bpchar", "interval", "timestamptz",
      "kql.datetime", "int4[]", "mood", "inet"], "text", ["{x}::text"]),
    (["jsonb"], None, ["{x} -> '{key}'", "{x} -> 'o' -> 'k'", "{x} -> 1", "{x} #> '{{o,n}}'"]),
    (["jsonb"], "text", ["{x} ->> '{key}'", "{x} ->> 's'", "{x} ->> 1", "{x} #>> '{{o,k}}'",
                         "{x} -> 'o' ->> 'k'", "kql.tostring({x} -> '{key}')", "kql.tostring({x})",
                         "{x} #>> '{{}}'", "jsonb_typeof({x})"]),
    (["jsonb"], "bool", ["{x} ? '{key}'", "{x} @> {y}", "{x} -> 'o' ? '{key}'",
                         "{x} @> '{{\"a\": 1}}'",
                         "{x} @> '{{\"s\": \"node-7\"}}'", "{x} @> '{{\"o\": {{\"n\": [2]}}}}'"]),
    (["jsonb"], "int8", ["kql.tolong({x} -> '{key}')", "({x} ->> 'i')::int8",
                         "({x} -> 'i')::int8"]),
    (["jsonb"], "float8", ["kql.todouble({x} -> 'a')", "({x} ->> 'i')::float8"]),
    (["jsonb"], "kql.datetime", ["kql.todatetime({x} -> 's')"]),
    (["timestamptz", "timestamp", "kql.datetime"], None,
     ["{x} + interval '{shift}'", "{x} - interval '{shift}'"]),
    (["timestamptz", "timestamp"], None,
     ["date_trunc('{unit}', {x})", "date_bin('{stride}', {x}, '2001-02-03 04:05')"]),
    (["timestamptz", "kql.datetime"], "timestamptz",
     ["date_trunc('{unit}', {x})", "date_trunc('{unit}', {x}, '{zone}')",
      "date_bin('{stride}', {x}, timestamptz '2000-01-01Z')",
      "kql.bin({x}::timestamptz, kql.timespan '{span}')",
      "to_timestamp(floor(extract(epoch FROM {x}) / {n}) * {n})",
      "to_timestamp(floor(date_part('epoch', {x}) / {n}) * {n})"]),
    (["timestamptz", "kql.datetime"], "timestamp", ["{x} AT TIME ZONE '{zone}'"]),
    (["timestamp"], "timestamptz", ["{x} AT TIME ZONE '{zone}'"]),
    (["kql.datetime"], None, ["kql.bin({x}, kql.timespan '{span}')", "{x} + kql.timespan '{span}'",
                              "kql.bin_at({x}, kql.timespan '{span}', kql.datetime '2024-01-01')",
                              "{x} - kql.timespan '{span}'"]),
    (["kql.datetime"], "kql.timespan", ["{x} - {y}"]),
    (["timestamptz", "timestamp"], "kql.datetime", ["kql.todatetime({x})"]),
    *((TIMES, kind, [f"{{x}}::{kind}"]) for kind in TIMES[:3]),
    (TIMES, "numeric", ["extract(epoch FROM {x})", "extract(dow FROM {x})",
                        "floor(extract(epoch FROM {x}) / {n}) * {n}"]),
    (["kql.datetime"], "int8", ["(extract(epoch FROM {x}) * {n})::int8"]),
    (["kql.timespan"], None, ["-{x}", "{x} + {y}", "kql.bin({x}, kql.timespan '{span}')"]),
    (["kql.timespan"], "interval", ["{x}::interval"]),
    (["int4[]"], "int4", ["({x})[1]", "cardinality({x})"]),
    (["int4[]"], "bool", ["{n} = ANY ({x})", "{x} && {y}"]),
    (["text[]"], "text", ["({x})[2]"]),
    (["text[]", "int4[]"], None, ["array_append({x}, NULL)"]),
    (["couple"], "int4", ["({x}).n"]),
    (["name"], C_TEXT, ["{x}::text"]),
]
FUNCTIONS = collections.defaultdict(list)
for kinds, result, templates in FUNCTION_TABLE:
    for kind in kinds:
        FUNCTIONS[kind] += [(template, result or kind) for template in templates]

ANY_KIND = ["coalesce({x}, {y})", "nullif({x}, {y})", "CASE WHEN {p} THEN {x} ELSE {y} END",
            "CASE WHEN {p} THEN {x} END", "CASE {x} WHEN {y} THEN {x} END", "greatest({x}, {y})"]

# Constants of other types to compare with, made of one of the same type.
OTHER_TYPES = {
    **dict.fromkeys(INTEGERS, ["{}::int8", "kql.add({}::int8, 65536)", "kql.add({}::int8, 1)",
                               "kql.add({}::int8, 4294967296)", "({} + 0.5)", "{}::float8"]),
    "float4": ["{}::float8", "{}::text::float8"],
    "float8": ["0.1::float4", "1", "-{}"],
    "numeric": ["{}::float8", "({} + 0.000001)"],
    **dict.fromkeys(TIMES, ["{}::timestamptz", "{}::timestamp", "{}::date",
                            "kql.todatetime({}::timestamptz)", "({} + interval '1 microsecond')",
                            "({} - interval '30 min')", "({} + interval '1 hour')",
                            "(kql.todatetime({}::timestamptz) + kql.timespan '00:00:00.0000001')"]),
    "kql.timespan": ["{}::interval"],
    "text": ["upper({})", "{}::name"],
}
COMPARISONS = ["=", "=", "<>", "<", "<=", ">", ">="]
MATCHES = ["has", "has", "has", "has_cs", "hasprefix", "hasprefix_cs", "hassuffix", "hassuffix_cs",
           "contains", "contains_cs", "startswith", "startswith_cs", "endswith", "endswith_cs",
           "equals_ci"]


@dataclasses.dataclass
class Expr:
    sql: str
    kind: str
    template: str  # the same with {0} in place of its main column, and constants for the others
    column: object


def braces_escaped(text):
    return text.replace("{", "{{").replace("}", "}}")


class Expressions:
    """Over the columns of one table. With a list for `parameters`, some constants go there."""

    def __init__(self, random, columns, alias="", parameters=None):
        self.random = random
        self.columns = columns
        self.prefix = alias and alias + "."
        self.parameters = parameters

    def chance(self, probability):
        return self.random.random() < probability

    def sample(self, column):
        has_samples = column.samples and self.chance(0.9)
        return self.random.choice(column.samples if has_samples else column.type.edges)

    def constant(self, draw, kind):
        """`draw` gives a value as text, and another each time that a prepared statement runs."""
        if self.parameters is not None and self.chance(0.6):
            self.parameters.append((kind.partition(" COLLATE ")[0], draw))
            return cast(f"${len(self.parameters)}", kind)
        return cast(quote(None if self.chance(0.01) else draw()), kind)

    def example(self, expr):
        """A constant that the expression is likely to equal in some row."""
        value = self.constant(lambda: self.sample(expr.column), expr.column.type.kind)
        return expr.template.format(value)

    def operand(self, expr):
        sql = self.example(expr)
        if expr.kind in OTHER_TYPES and self.chance(0.3):
            sql = self.random.choice(OTHER_TYPES[expr.kind]).format(sql)
        return self.random.choice(["{}"] * 12 + ["(SELECT {})", "unfolded({})"]).format(sql)

    def column(self, kinds=None):
        """None if there is no column of these kinds."""
        columns = [each for each in self.columns if kinds is None or each.type.kind in kinds]
        if not columns:
            return None
        column = self.random.choice(columns)
        return Expr(self.prefix + column.name, column.type.kind, "{0}", column)

    def apply(self, template, kind, expr):
        words = {name: self.random.choice(FILLERS[name]) for name in FILLERS
                 if f"{{{name}}}" in template}
        in_row, in_example = dict(words, x=expr.sql), dict(words, x="\0", p="true")
        if "{y}" in template:
            other = self.column([expr.kind]) if self.chance(0.6) else None
            in_example["y"] = self.example(other or expr)
            in_row["y"] = other.sql if other else in_example["y"]
        if "{p}" in template:
            in_row["p"] = self.predicate(0)
        example = braces_escaped(template.format(**in_example)).replace("\0", expr.template)
        return Expr(f"({template.format(**in_row)})", kind, f"({example})", expr.column)

    def grow(self, expr):
        while self.chance(0.55 if expr.kind in TIMES + ["jsonb"] else 0.25) and len(expr.sql) < 200:
            if FUNCTIONS[expr.kind] and self.chance(0.8):
                expr = self.apply(*self.random.choice(FUNCTIONS[expr.kind]), expr)
            else:
                expr = self.apply(self.random.choice(ANY_KIND), expr.kind, expr)
        return expr

    def value(self, kinds=None):
        """None if it finds no expression of these kinds."""
        for _ in range(8):
            expr = self.grow(self.column())
            if kinds is None or expr.kind in kinds:
                return expr
        return self.column(kinds)

    def needle(self, column):
        """A piece of a value: all of it, some terms, or any run of characters."""
        text = self.sample(column)[:300]
        terms = list(re.finditer(r"[^\W_]+", text))
        draw = self.random.random()
        if draw < 0.55 and terms:
            first = self.random.randrange(len(terms))
            last = min(first + self.random.choice([0, 0, 0, 1, 3]), len(terms) - 1)
            text = text[terms[first].start():terms[last].end()]
        elif draw < 0.85:
            start, end = sorted(self.random.randint(0, len(text)) for _ in range(2))
            text = self.random.choice([text[start:end], text[:end], text[start:]])
        elif draw < 0.9:
            text = self.random.choice(WORDS)
        return self.random.choice([text] * 4 + [text.upper(), text.lower()])

    def like_pattern(self, column):
        pieces = [re.sub(r"[%_\\]", r"\\\g<0>", self.needle(column)) for _ in range(2)]
        forms = ["%{}%", "%{}%", "{}%", "%{}", "{}", "%{}%{}%", "{}%{}", "%{}_%", "_{}%", "% {} %"]
        return self.random.choice(forms).format(*pieces)

    def regex(self, column):
        pieces = [re.sub(r"[][\\.^$*+?(){}|]", r"\\\g<0>", self.needle(column)[:40]) or "a"
                  for _ in range(2)]
        forms = ["{}", "{}", "^{}", "{}$", "{}.*{}", "{}|{}", "({})?{}", "{}?", "{}*x?", "(?i){}",
                 "{}[0-9 ]+", "{}\\d", "^({}|{})", "{}{{0,2}}"]
        return self.random.choice(forms).format(*pieces)

    def text_test(self, expr):
        def text(draw):
            return self.constant(lambda: draw(expr.column), "text")

        choice = self.random.choice
        draw = self.random.random()
        if draw < 0.4:
            return f"kql.{choice(MATCHES)}({expr.sql}, {text(self.needle)})"
        if draw < 0.5:
            needles = ", ".join(text(self.needle) for _ in range(choice([0, 1, 2, 2, 5])))
            function = choice(["has_any", "has_all", "in_ci"])
            return f"kql.{function}({expr.sql}, ARRAY[{needles}]::text[])"
        like = choice(["LIKE", "LIKE", "ILIKE", "ILIKE", "NOT LIKE", "NOT ILIKE"])
        if draw < 0.8:
            return f"{expr.sql} {like} {text(self.like_pattern)}"
        if draw < 0.84:
            patterns = f"ARRAY[{text(self.like_pattern)}, {text(self.like_pattern)}]"
            return f"{expr.sql} {like} {choice(['ANY', 'ALL'])} ({patterns})"
        if draw < 0.88:
            return f"kql.matches_regex({expr.sql}, {text(self.regex)})"
        if draw < 0.9:
            return f"kql.{choice(MATCHES)}({text(self.needle)}, {expr.sql})"
        return f"{expr.sql} {choice(['~', '~*', '!~', '!~*'])} {text(self.regex)}"

    def list_test(self, expr):
        choice = self.random.choice
        count = choice([1, 2, 2, 3, 5, 20] if len(expr.template) < 40 else [2])
        items = ", ".join(self.example(expr) for _ in range(count))
        if self.chance(0.7) or expr.kind.endswith("[]"):
            return f"{expr.sql} {choice(['IN', 'IN', 'NOT IN'])} ({items})"
        array = choice(["ARRAY[{}]"] * 4 + ["(ARRAY[{}])[0:0]", "ARRAY[{}, NULL]",
                                            "unfolded(ARRAY[{}])", "(ARRAY[{}])[0:NULL]"])
        array = array.format(items)
        return f"{expr.sql} {choice(COMPARISONS)} {choice(['ANY', 'ALL'])} ({array})"

    def test(self):
        choice = self.random.choice
        expr = self.value()
        if expr.kind in TEXTS and self.chance(0.65):
            return self.text_test(expr)
        if expr.kind == "bool" and self.chance(0.7):
            return expr.sql
        draw = self.random.random()
        if draw < 0.45:
            return f"{expr.sql} {choice(COMPARISONS)} {self.operand(expr)}"
        if draw < 0.53:
            return f"{self.operand(expr)} {choice(COMPARISONS)} {expr.sql}"
        if draw < 0.63:
            between = choice(["BETWEEN", "BETWEEN SYMMETRIC", "NOT BETWEEN"])
            return f"{expr.sql} {between} {self.operand(expr)} AND {self.operand(expr)}"
        if draw < 0.78:
            return self.list_test(expr)
        if draw < 0.88:
            return f"{expr.sql} IS {choice(['', 'NOT '])}NULL"
        if draw < 0.93:
            return f"{expr.sql} IS {choice(['', 'NOT '])}DISTINCT FROM {self.example(expr)}"
        return f"{expr.sql} {choice(COMPARISONS)} {(self.value([expr.kind]) or expr).sql}"

    def predicate(self, depth=2):
        draw = self.random.random()
        if depth > 0 and draw < 0.3:
            word = self.random.choice(["AND", "OR"])
            return f"({self.predicate(depth - 1)} {word} {self.predicate(depth - 1)})"
        if depth > 0 and draw < 0.42:
            form = self.random.choice(["(NOT {})"] * 4 + ["({} IS NOT TRUE)", "({} IS UNKNOWN)"])
            return form.format(self.predicate(depth - 1))
        return f"({self.test()})"
