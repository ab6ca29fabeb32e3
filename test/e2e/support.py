"""What the end-to-end tests share.

They run with PG* pointing at a private server as a superuser, and with the commands on PATH.
"""

import json
import os
import pathlib
import subprocess
import tempfile
import time
import unittest

ROOT = pathlib.Path(__file__).resolve().parents[2]
TIMEOUT = 120


def run(*command, stdin=None, env=None, cwd=None):
    """Runs a command to its end. stdin is text or bytes; stdout and stderr come back as text."""
    done = subprocess.run(
        [str(word) for word in command],
        input=stdin.encode() if isinstance(stdin, str) else stdin or b"",
        capture_output=True,
        env={**os.environ, **(env or {})},
        cwd=cwd,
        timeout=TIMEOUT,
        check=False,
    )
    # Decoded here, since text mode would turn CRLF into LF.
    done.stdout = done.stdout.decode(errors="surrogateescape")
    done.stderr = done.stderr.decode(errors="surrogateescape")
    return done


def output_of(done):
    """The stdout of a command that must have succeeded."""
    if done.returncode != 0:
        raise AssertionError(f"{done.args} exited with {done.returncode}:\n{done.stderr}")
    return done.stdout


def psql(script, env=None):
    """Runs a script up to its first error. Rows print as lines, with | between the values."""
    env = {"PGCLIENTENCODING": "UTF8", **(env or {})}
    return run("psql", "-XqAt", "-v", "ON_ERROR_STOP=1", stdin=script, env=env)


def wait_until(condition, what):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting until {what}")
        time.sleep(0.02)


def kql_call(query):
    return f"SELECT * FROM kql($kql${query}$kql$);"


class Session:
    """A psql that stays connected, and goes on after an error."""

    def __init__(self, env):
        self.process = subprocess.Popen(
            ["psql", "-XqAt"], env={**os.environ, **env}, text=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        )

    def send(self, script):
        self.process.stdin.write(f"{script}\n\\echo DONE\n")
        self.process.stdin.flush()

    def receive(self):
        """The output and errors of what was sent last."""
        lines = []
        while (line := self.process.stdout.readline()) not in ("DONE\n", ""):
            lines.append(line)
        return "".join(lines).removesuffix("\n")

    def ask(self, script):
        self.send(script)
        return self.receive()

    def close(self):
        self.process.kill()
        self.process.communicate()


class DatabaseTest(unittest.TestCase):
    """Gives a class of tests a database with the extension, and a scratch folder."""

    database_options = "ENCODING 'UTF8'"
    has_extension = True

    @classmethod
    def setUpClass(cls):
        cls.database = f"e2e_{cls.__name__.lower()}_{os.getpid()}"
        cls.env = {"PGDATABASE": cls.database}
        output_of(psql(f"CREATE DATABASE {cls.database} TEMPLATE template0 {cls.database_options}"))
        cls.addClassCleanup(psql, f"DROP DATABASE {cls.database} WITH (FORCE)")
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = pathlib.Path(folder.name)
        if cls.has_extension:
            cls.sql("CREATE EXTENSION logs_am")

    @classmethod
    def sql(cls, script):
        """The output of a script that must succeed, without its last line feed."""
        return output_of(psql(script, cls.env)).removesuffix("\n")

    @classmethod
    def sql_error(cls, script):
        """The message of a script that must fail."""
        done = psql(script, cls.env)
        if done.returncode == 0:
            raise AssertionError(f"did not fail: {script}")
        return done.stderr

    @classmethod
    def rows(cls, query):
        """The rows of an SQL query, as dictionaries."""
        return json.loads(cls.sql(f"SELECT coalesce(json_agg(q), '[]') FROM ({query}) q"))

    @classmethod
    def command(cls, *command, stdin=None, env=None):
        """Runs a command in the scratch folder, against this database."""
        return run(*command, stdin=stdin, env={**cls.env, **(env or {})}, cwd=cls.folder)

    @classmethod
    def start(cls, *command, **options):
        """Starts a command as command() would. The caller waits for it."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            command, env={**os.environ, **cls.env}, cwd=cls.folder, **{**pipes, **options}
        )

    @classmethod
    def kql(cls, query):
        """The rows of a KQL query that must succeed, as dictionaries."""
        lines = output_of(cls.command("kql", "-o", "json", "--", query)).split("\n")
        return [json.loads(line) for line in lines if line]

    @classmethod
    def role(cls, name):
        """Makes a role that can log in, and returns its name, which is unique in the cluster."""
        name = f"{name}_{cls.database}"
        cls.sql(f"CREATE ROLE {name} LOGIN")
        cls.addClassCleanup(psql, f"DROP OWNED BY {name} CASCADE; DROP ROLE {name}", cls.env)
        return name

    def session(self, **env):
        session = Session({**self.env, **env})
        self.addCleanup(session.close)
        return session

    @classmethod
    def write(cls, name, content):
        """Writes text or bytes to the scratch folder, and returns the name."""
        path = cls.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name
