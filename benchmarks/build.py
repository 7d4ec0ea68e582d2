"""How long `cgtkg build` takes beside DuckDB's plain copy of the same CSV to Parquet, and in how much memory.

    python benchmarks/build.py                     # 2.7 million facts, as in the paper, and 27 million
    python benchmarks/build.py --scales 37.3       # 100 million facts; needs about 12 GB of free disk
    python benchmarks/build.py --scales 10 --memory-limit 1GB
    python benchmarks/build.py --records demo      # the demo's text fields; no copy to compare with

The records are synthetic and are made in a temporary folder. Run it on an otherwise idle Linux machine.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import duckdb
import pyarrow.parquet as pq
import yaml

PATIENTS, VISITS, FACTS_A_VISIT = 17_906, 38_360, 70
DAYS = 3_650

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


def benchmark(records: str, scale: float, memory_limit: str | None, folder: Path) -> str:
    export, output, study = folder / "export", folder / "output", folder / "study.yaml"
    export.mkdir()
    keys = {"extends": records, "input": str(export), "memory_limit": memory_limit}
    study.write_text(yaml.safe_dump({key: value for key, value in keys.items() if value}), encoding="utf-8")
    copy = None
    if records == "demo":
        measure(sys.executable, "-c", WRITE_DEMO, export, str(scale))
    else:
        write_facts(export / "facts.csv", scale)
        copy = measure(sys.executable, "-c", COPY, export / "facts.csv", folder / "copy.parquet")
    build = measure(Path(sys.executable).with_name("cgtkg"), "build", "--study", study, "--output", output)
    facts = pq.read_metadata(output / "graph" / "quadruples.parquet").num_rows
    cells = [
        f"{scale:g}",
        f"{facts:,}",
        f"{sum(file.stat().st_size for file in export.iterdir()) / 1e9:.2f}",
        f"{build.seconds:.1f}",
        f"{build.cpu_seconds:.1f}",
        f"{build.seconds / facts * 1e6:.2f}",
        f"{build.peak_gb:.2f}",
        f"{copy.seconds:.1f}" if copy else "",
        f"{build.seconds / copy.seconds:.1f}" if copy else "",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--records", choices=["facts", "demo"], default="facts")
    parser.add_argument("--scales", type=float, nargs="+", default=[1, 10], help="times the paper's size")
    parser.add_argument("--memory-limit", help="the study's memory_limit, such as 1GB")
    options = parser.parse_args()
    print("| Scale | Facts | Input GB | Build s | CPU s | s per million | Peak GB | Copy s | Build / copy |")
    print("|---" * 9 + "|")
    for scale in options.scales:
        with tempfile.TemporaryDirectory() as folder:
            print(benchmark(options.records, scale, options.memory_limit, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
