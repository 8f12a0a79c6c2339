"""The three engines. Each runs a script as it is, and gives the names and rows of its last statement."""

import csv
import io
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb
from answers import Answer
from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

NULL = "<null>"
SPARK_STATEMENT = re.compile(r"(?:--[^\n]*|'(?:\\.|[^'\\])*'|`[^`]*`|[^;])+")


class Refused(Exception):
    """The engine raised an error."""


@dataclass
class Engine:
    version: str
    run: Callable[[str], Answer]


@contextmanager
def start_duckdb() -> Iterator[Engine]:
    def run(script: str) -> Answer:
        try:
            with duckdb.connect() as connection:
                result = connection.execute(script)
                return Answer([column[0] for column in result.description], [list(row) for row in result.fetchall()])
        except duckdb.Error as error:
            raise Refused(str(error)) from error

    yield Engine(duckdb.__version__, run)


@contextmanager
def start_spark() -> Iterator[Engine]:
    def run(script: str) -> Answer:
        try:
            *earlier, last = (text for text in SPARK_STATEMENT.findall(script) if text.strip())
            for statement in earlier:
                spark.sql(statement)
            result = spark.sql(last)
            return Answer(result.columns, [list(row) for row in result.collect()])
        except (PySparkException, Py4JJavaError) as error:
            raise Refused(str(error)) from error

    with tempfile.TemporaryDirectory() as folder:
        # These keep it on this machine, and make small queries quick. None changes an answer.
        settings = {
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.memory": "3g",
            "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.log.level": "OFF",
            "spark.sql.shuffle.partitions": "1",
            "spark.sql.warehouse.dir": folder,
        }
        spark = SparkSession.builder.master("local[1]").config(map=dict(settings)).getOrCreate()
        try:
            yield Engine(spark.version, run)
        finally:
            spark.stop()


@contextmanager
def start_postgres() -> Iterator[Engine]:
    """A private server that listens only on a socket in a temporary folder."""
    programs = Path(os.environ["PLANLAB_POSTGRES_BIN"])

    def run(script: str) -> Answer:
        command = [str(programs / "psql"), "-h", folder, "-U", "planlab", "-d", "postgres", "-p", "5432"]
        command += ["-X", "-q", "--csv", "-P", f"null={NULL}", "-f", "-"]
        ran = subprocess.run(command, input=script.encode(), capture_output=True, check=False)
        if ran.returncode:
            raise Refused(ran.stderr.decode().partition("ERROR:")[2] or ran.stderr.decode())
        names, *rows = (row or [""] for row in csv.reader(io.StringIO(ran.stdout.decode(), newline="")))
        return Answer(names, [[None if cell == NULL else cell for cell in row] for row in rows])

    def server(program: str, *arguments: str) -> None:
        command = [str(programs / program), "-D", f"{folder}/data", *arguments]
        subprocess.run(command, user=user, cwd=folder, stdout=subprocess.DEVNULL, check=True)

    # The server refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        # Its default order of text is not that of the bytes, so a missing COLLATE shows.
        locale = ["--locale=C", "--locale-provider=icu", "--icu-locale=en"]
        server("initdb", "-U", "planlab", "--auth=trust", "--no-sync", "-E", "UTF8", *locale)
        options = f"-c listen_addresses='' -k '{folder}' -p 5432 -c fsync=off -c jit=off"
        server("pg_ctl", "start", "--wait", "-l", f"{folder}/log", "-o", options)
        try:
            yield Engine(str(run("SHOW server_version").rows[0][0]), run)
        finally:
            server("pg_ctl", "stop", "--wait", "-m", "immediate")


ENGINES = {"duckdb": start_duckdb, "postgres": start_postgres, "spark": start_spark}
