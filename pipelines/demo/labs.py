"""The laboratory's table: a row per result, with its reference range and no visit id."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .clinic import Clinic
from .course import Flags, Numbers, SimulatedVisits
from .texts import picked

_OUT_OF_RANGE_BY_CHANCE = 0.02
_HAS_BREATH_TEST = 0.35


def lab_results(
    clinic: Clinic, visits: SimulatedVisits, random: np.random.Generator
) -> tuple[Numbers, dict[str, pa.Array]]:
    """Each result's visit, and the columns that state it."""
    rows, tables = [], []
    for panel in clinic.panels.values():
        ordered = np.flatnonzero(random.random(len(visits)) < panel.share)
        for indicator, reference in panel.indicators.items():
            high, low = (_out_of_range(visits, indicator + arrow, random)[ordered] for arrow in "↑↓")
            value, normal = _measured(reference, high, low, random) if reference else _graded(high, random)
            constants = {"检验项目": indicator, "单位": "".join(reference[2:]), "参考范围": normal}
            columns = {header: pa.repeat(text, len(ordered)) for header, text in constants.items()}
            tables.append(pa.table(columns).add_column(1, "结果", value))
            rows.append(ordered)
    visit = np.concatenate(rows)
    order = np.argsort(visit, kind="stable")
    table = pa.concat_tables(tables).take(order)
    return visit[order], {header: table[header].combine_chunks() for header in table.column_names}


def breath_test(visits: SimulatedVisits, random: np.random.Generator) -> pa.Array:
    """The one result that the doctor types into the note, without its range."""
    high = _out_of_range(visits, "碳13呼气试验↑", random)
    value, _ = _measured(["0", "4"], high, np.zeros_like(high), random)
    text = pc.binary_join_element_wise("碳13呼气试验", value, "DOB", " ")
    return pc.if_else(random.random(len(visits)) < _HAS_BREATH_TEST, text, "")


def _out_of_range(visits: SimulatedVisits, term: str, random: np.random.Generator) -> Flags:
    terms, flags = visits.recorded["labs"]
    by_chance = random.random(len(visits)) < _OUT_OF_RANGE_BY_CHANCE
    return by_chance | flags[:, terms.index(term)] if term in terms else by_chance


def _measured(
    reference: list[str], high: Flags, low: Flags, random: np.random.Generator
) -> tuple[pa.Array, str]:
    least, most = map(float, reference[:2])
    beyond = random.uniform(0.05, 0.4, len(high))
    value = least + (most - least) * random.beta(3, 3, len(high))
    value = np.where(low & (least > 0), least - min(least, most - least) * beyond, value)
    value = np.where(high, most + (most - least) * beyond, value)
    text = pc.cast(pa.array(np.round(value, 1 if most < 50 else 0)), pa.string())
    return text, f"{reference[0]}-{reference[1]}" if least else f"<{reference[1]}"


def _graded(high: Flags, random: np.random.Generator) -> tuple[pa.Array, str]:
    return picked(("阴性", "+", "++"), high * random.integers(1, 3, len(high))), "阴性"
