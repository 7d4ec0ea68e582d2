"""Databases of made-up records: SQLite files, and a fresh database on the tests' PostgreSQL server."""

import sqlite3
import uuid
from contextlib import closing, contextmanager
from textwrap import dedent

import psycopg
import sqlalchemy as sa

from cgtkg.schemas.study.loading import load_study
from support.application import HEADER, clinic_rows
from support.records import build_study

PASSWORD = "Tr0ub4dor@/:%horse"
TELLTALE = b"Tr0ub4dor"
"""A piece of the password that no escaping changes."""


def sqlite_url(file, script="", **tables):
    """Run the script, then add rows to the tables."""
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.executescript(script)
        for name, rows in tables.items():
            connection.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(rows[0]))})", rows)
    return f"sqlite:///{file}"


def clinic_url(file, rows=None):
    return sqlite_url(file, f"CREATE TABLE facts ({', '.join(HEADER)})", facts=rows or clinic_rows())


def study_file(folder, study):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "study.yaml").write_text(dedent(study), encoding="utf-8")
    return folder / "study.yaml"


def build_from(folder, url, study="extends: facts"):
    return build_study(load_study(study_file(folder, study), url), folder / "output")


def files_with_password(folder):
    return [path for path in folder.rglob("*") if path.is_file() and TELLTALE in path.read_bytes()]


class Postgres:
    """A database with its owner's connection, and a user who may read and write all its tables."""

    def __init__(self, owner, url):
        self.owner, self.parts = owner, url
        self.url = url.render_as_string(hide_password=False)

    def run(self, script):
        self.owner.execute(script)

    def load(self, table, rows):
        with self.owner.cursor().copy(f"COPY {table} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)

    def export(self, table):
        with self.owner.cursor().copy(f"COPY {table} TO STDOUT (FORMAT csv, HEADER)") as copy:
            return b"".join(map(bytes, copy)).decode()

    def load_clinic(self):
        self.run("CREATE TABLE facts (patient_id text, visit_date date, relation text, entity text)")
        self.load("facts", clinic_rows())


@contextmanager
def new_postgres(server):
    name, parts = f"test_{uuid.uuid4().hex}", sa.make_url(server)
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        admin.execute(f"CREATE USER {name} PASSWORD '{PASSWORD}' IN ROLE pg_read_all_data, pg_write_all_data")
        try:
            with psycopg.connect(server, dbname=name, autocommit=True) as owner:
                yield Postgres(owner, parts.set(username=name, password=PASSWORD, database=name))
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
            admin.execute(f"DROP USER {name}")
