"""The clinic's four CSV files, with the slips that real exports have."""

from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from . import notes
from .clinic import Clinic, load_clinic
from .course import FEWEST_DAYS_BETWEEN_VISITS, Numbers, SimulatedVisits, simulate
from .labs import breath_test, lab_results
from .prescriptions import prescription
from .texts import listed, picked

FEWEST_WITH_FOUR_VISITS = 40
"""However small the scale, CG-TKG-4 has enough patients to train."""
_PATIENTS_AT_ONCE = 6000
_HAS_GASTROSCOPY = (0.6, 0.2)
"""The chance of a gastroscopy at a first visit, and at a later one."""

# Nobody's own: a carrier's service number, a reserved domain, and the stock example of a resident id
_PLANTED = ("电话13800138000复诊", "报告发至patient@example.com", "身份证11010519491231002X")


def write_export(folder: Path, scale: float = 1.0, seed: int = 0) -> None:
    """Write the export. At scale 1 it has the paper's numbers of patients and visits."""
    clinic, random = load_clinic(), np.random.default_rng(seed)
    # The wording has draws of its own, so that rewording changes no patient's course.
    style = np.random.default_rng([seed, 1])
    counts = random.permutation(visit_counts(clinic, scale))
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        writers: dict[str, csv.CSVWriter] = {}
        for first in range(0, len(counts), _PATIENTS_AT_ONCE):
            visits = simulate(clinic, counts[first : first + _PATIENTS_AT_ONCE], random)
            for name, table in _tables(clinic, visits, first, random, style).items():
                if name not in writers:
                    file = stack.enter_context((folder / f"{name}.csv").open("wb"))
                    file.write("\ufeff".encode())  # so that Excel shows the Chinese
                    writers[name] = stack.enter_context(csv.CSVWriter(file, table.schema))
                writers[name].write_table(
                    _with_slips(table, visits) if name == "visits" and not first else table
                )


def visit_counts(clinic: Clinic, scale: float) -> Numbers:
    """How many visits each patient makes."""
    patients = np.round(np.array(clinic.patients_by_visits) * scale).astype(int)
    patients[3] = max(patients[3], FEWEST_WITH_FOUR_VISITS)
    return np.repeat(np.arange(1, len(patients) + 1), patients)


def _tables(
    clinic: Clinic,
    visits: SimulatedVisits,
    first: int,
    random: np.random.Generator,
    style: np.random.Generator,
) -> dict[str, pa.Table]:
    size = visits.patient[-1] + 1
    codes = pa.array([f"P{first + patient + 1:06d}" for patient in range(size)])
    code, day = codes.take(visits.patient), _written(visits.day)
    born = visits.day[visits.number == 0].astype("datetime64[Y]") - random.triangular(
        18, 52, 88, size
    ).astype(int)
    examined = random.random(len(visits)) < np.where(visits.number == 0, *_HAS_GASTROSCOPY)
    biopsied = examined & (random.random(len(visits)) < 0.8)
    reported = visits.day + random.integers(3, FEWEST_DAYS_BETWEEN_VISITS, len(visits))
    tested, results = lab_results(clinic, visits, random)
    patients = {
        "患者编号": codes,
        "性别": picked(("女", "男"), (random.random(size) < 0.45).astype(int)),
        "出生年份": np.datetime_as_string(born),
    }
    records = {
        "患者编号": code,
        "就诊日期": day,
        "主诉": notes.chief_complaint(clinic, visits, random, style),
        "现病史": notes.present_illness(clinic, visits, random, style),
        "舌脉": notes.tongue_and_pulse(visits, style),
        "辅助检查": breath_test(visits, random),
        "胃镜所见": pc.if_else(examined, listed(*visits.recorded["endoscopy"], "，"), ""),
        "西医诊断": notes.diagnoses(visits, random, style),
        "中医证候": listed(*visits.recorded["syndromes"], "、"),
        "处方": prescription(clinic, visits, random, style),
    }
    pathology = {
        "患者编号": code,
        "报告日期": _written(reported),
        "病理诊断": listed(*visits.recorded["pathology"], "，"),
    }
    return {
        "patients": pa.table(patients),
        "visits": pa.table(records),
        "labs": pa.table({"患者编号": code.take(tested), "采样日期": day.take(tested)} | results),
        "pathology": pa.table(pathology).filter(biopsied),
    }


def _written(days: np.ndarray) -> pa.Array:
    return pa.array(days).cast(pa.string())


def _with_slips(table: pa.Table, visits: SimulatedVisits) -> pa.Table:
    """Add the slips of real exports, to patients who came once, so that no cohort gains or loses anyone."""
    came_once = np.flatnonzero(np.bincount(visits.patient)[visits.patient] == 1)[:12]
    rows = table.to_pylist()
    chosen = [rows[place] for place in came_once]
    for row, identifier in zip(chosen, _PLANTED, strict=False):
        row["主诉"] += f"，{identifier}"
    for row in chosen[3:6]:
        row["就诊日期"] = "{}年{}月{}日".format(*map(int, row["就诊日期"].split("-")))
    twice = chosen[6:10]
    undated = [row | {"就诊日期": "2019-02-30"} for row in chosen[10:]]
    return pa.Table.from_pylist([*rows, *twice, *undated, dict.fromkeys(table.column_names)], table.schema)
