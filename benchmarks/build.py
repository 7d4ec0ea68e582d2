"""How long `cgtkg build` takes, each time beside a peer that is timed in the same run.

    python benchmarks/build.py                     # all three, in about five minutes
    python benchmarks/build.py small               # 384 rows, against importing Dagster, DuckDB and pyarrow
    python benchmarks/build.py large               # 27 million coded facts, against DuckDB's copy to Parquet
    python benchmarks/build.py text                # the demo's free text, per fact, against coded facts
    python benchmarks/build.py large --scale 37.3  # 100 million facts; needs about 12 GB of free disk
    python benchmarks/build.py large --memory-limit 1GB

The records are synthetic and are made in a temporary folder. Run it on an otherwise idle Linux machine.
"""

import argparse
import compileall
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from importlib import import_module
from itertools import product
from pathlib import Path
from typing import NamedTuple

import duckdb
import pyarrow.parquet as pq
import yaml

PATIENTS, VISITS, FACTS_A_VISIT = 17_906, 38_360, 70
DAYS = 3_650
REPEATS = 3
"""Of a build and its peer, in turn."""

# Visits come in the order of their dates, as a hospital exports them, and names have a long tail.
FACTS = f"""
    COPY (
        SELECT printf('P%07d', hash(visit) % $patients) AS patient_id,
            DATE '2010-01-01' + (visit * {DAYS} // $visits)::INTEGER AS visit_date,
            ['symptom', 'symptom', 'lab_result', 'diagnosis', 'medication'][slot % 5 + 1] AS relation,
            printf('entity %07d', slot * 300 + (299 * (hash(line) % 9973 / 9973) ** 6)::INTEGER) AS entity
        FROM (
            SELECT range AS line, line // {FACTS_A_VISIT} AS visit, line % {FACTS_A_VISIT} AS slot
            FROM range($visits * {FACTS_A_VISIT})
        )
    ) TO $file
"""
COPY = """
import sys, duckdb
duckdb.execute("COPY (FROM read_csv($records)) TO $copy", {"records": sys.argv[1], "copy": sys.argv[2]})
"""
IMPORT = "import dagster, duckdb, pyarrow"
WRITE_DEMO = """
import sys, pathlib, cgtkg.pipelines.demo as demo
demo.write_export(pathlib.Path(sys.argv[1]), float(sys.argv[2]))
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_gb: float


def measure(*command: str | Path) -> Cost:
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        printed = process.stdout.read().decode() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(printed)
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9)


def write_facts(file: Path, scale: float) -> None:
    sizes = {"patients": round(PATIENTS * scale), "visits": round(VISITS * scale)}
    with duckdb.connect() as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.execute(FACTS, sizes | {"file": str(file)})


def write_few_facts(file: Path) -> None:
    """32 patients with four visits of three facts: enough for CG-TKG-4 and CG-TKG-all to be trained."""
    rows = [
        f"P{patient:03},2020-0{visit + 1}-15,{relation},{relation} {(patient + visit**2) % 11}\n"
        for patient, visit, relation in product(range(32), range(4), ("symptom", "diagnosis", "medication"))
    ]
    file.write_text("".join(["patient_id,visit_date,relation,entity\n", *rows]), encoding="utf-8")


def build(study: str, records: Path, memory_limit: str | None) -> tuple[Cost, int]:
    """What a build into a new folder costs, and how many facts it gives."""
    with tempfile.TemporaryDirectory() as folder:
        output, file = Path(folder) / "output", Path(folder) / "study.yaml"
        keys = {"extends": study, "input": str(records), "memory_limit": memory_limit}
        file.write_text(yaml.safe_dump({key: one for key, one in keys.items() if one}), encoding="utf-8")
        cost = measure(Path(sys.executable).with_name("cgtkg"), "build", "--study", file, "--output", output)
        return cost, pq.read_metadata(output / "graph" / "quadruples.parquet").num_rows


class Row(NamedTuple):
    facts: int
    ours: Cost
    peer: Cost
    """For the same amount of work."""


def in_turn(ours: Callable[[], tuple[Cost, int]], peer: Callable[[int], Cost]) -> Row:
    """The median of each side. `peer` is told the number of facts."""
    builds, peers = [], []
    for _ in range(REPEATS):
        cost, facts = ours()
        builds.append(cost)
        peers.append(peer(facts))
    return Row(facts, sorted(builds)[REPEATS // 2], sorted(peers)[REPEATS // 2])


def small(folder: Path, scale: float | None, memory_limit: str | None) -> Row:
    write_few_facts(records := folder / "facts.csv")
    return in_turn(
        lambda: build("facts", records, memory_limit), lambda _: measure(sys.executable, "-c", IMPORT)
    )


def large(folder: Path, scale: float | None, memory_limit: str | None) -> Row:
    def copy(_: int) -> Cost:
        with tempfile.TemporaryDirectory() as copies:
            return measure(sys.executable, "-c", COPY, records, Path(copies) / "copy.parquet")

    write_facts(records := folder / "facts.csv", scale or 10)
    return in_turn(lambda: build("facts", records, memory_limit), copy)


def text(folder: Path, scale: float | None, memory_limit: str | None) -> Row:
    def coded(as_many: int) -> Cost:
        cost, facts = build("facts", records, memory_limit)
        return Cost(cost.seconds * as_many / facts, cost.cpu_seconds * as_many / facts, cost.peak_gb)

    write_facts(records := folder / "facts.csv", scale or 1)
    (export := folder / "export").mkdir()
    measure(sys.executable, "-c", WRITE_DEMO, export, str(scale or 1))
    return in_turn(lambda: build("demo", export, memory_limit), coded)


def compile_package() -> None:
    """Write the bytecode, as pip does. In a checkout every build might otherwise compile the package anew."""
    for part in ("assets", "model", "pipelines", "schemas"):
        compileall.compile_dir(import_module(f"cgtkg.{part}").__path__[0], quiet=1)


def main() -> None:
    works = {work.__name__: work for work in (small, large, text)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", nargs="?", choices=list(works), help="all, unless one is named")
    parser.add_argument("--scale", type=float, help="times the paper's size: 10 for large, and 1 for text")
    parser.add_argument("--memory-limit", help="the study's memory_limit, such as 1GB")
    options = parser.parse_args()
    compile_package()
    print("| Work | Facts | Build s | Peer s | Ratio | Build CPU s | Peer CPU s | CPU ratio | Peak GB |")
    print("|---" * 9 + "|")
    for name in [options.work] if options.work else works:
        with tempfile.TemporaryDirectory() as folder:
            facts, ours, peer = works[name](Path(folder), options.scale, options.memory_limit)
        times = (
            *(ours.seconds, peer.seconds, ours.seconds / peer.seconds),
            *(ours.cpu_seconds, peer.cpu_seconds, ours.cpu_seconds / peer.cpu_seconds),
        )
        cells = [name, f"{facts:,}", *(f"{one:.1f}" for one in times), f"{ours.peak_gb:.2f}"]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
