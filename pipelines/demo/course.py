"""The hidden course of each patient's disease, and what it leads the doctor to record.

Causes change slowly, and chance is reused from one visit to the next, so history tells much. When a pattern
does turn, that visit's symptoms, tongue and pulse tell of it first.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .clinic import Clinic

Flags = NDArray[np.bool_]
Numbers = NDArray[np.int64]

PATTERN_TURNS = 0.3
STAGE_ADVANCES = 0.03
FEWEST_DAYS_BETWEEN_VISITS = 7
_FIRST_DAY = np.datetime64("2009-03-01")
_DAYS_OF_FIRST_VISITS = 4400


class Odds(NamedTuple):
    first: float
    """The chance of a cause's first term."""
    last: float
    """The chance of its last; those between fall evenly."""
    anyone: float
    """The chance of the commonest term that needs no cause; the rest fall as 1/rank."""
    lasts: float
    """How often a visit reuses the previous visit's draw."""


ODDS = {
    "symptoms": Odds(0.95, 0.45, 0.85, 0.6),
    "tongue": Odds(0.7, 0.3, 0, 0.7),
    "coating": Odds(0.7, 0.3, 0, 0.6),
    "pulse": Odds(0.7, 0.3, 0, 0.6),
    "diagnoses": Odds(0.93, 0.93, 0.12, 0.9),
    "syndromes": Odds(0.97, 0.97, 0.12, 0.7),
    "herbs": Odds(0.97, 0.45, 0.4, 0.85),
    "drugs": Odds(0.65, 0.45, 0.08, 0.85),
    "labs": Odds(0.85, 0.5, 0, 0.8),
    "endoscopy": Odds(0.9, 0.5, 0.8, 0.8),
    "pathology": Odds(0.95, 0.6, 0.3, 0.8),
}


class Recorded(NamedTuple):
    terms: list[str]
    at_visit: Flags
    """[visits, terms] Whether the visit records the term."""


@dataclass(frozen=True)
class SimulatedVisits:
    """A row per visit, each patient's together and in order."""

    patient: Numbers
    number: Numbers
    """The visit's place among its patient's, from 0."""
    day: NDArray[np.datetime64]
    recorded: dict[str, Recorded]
    rare_symptoms: Numbers
    """[visits, 3] Each visit's rare symptoms, as ranks in the long tail."""

    def __len__(self) -> int:
        return len(self.patient)

    def before(self, flags: Flags) -> Flags:
        """Each visit's flags at the patient's previous visit."""
        return np.roll(flags, 1, axis=0) & (self.number > 0)[:, None]


def simulate(clinic: Clinic, visit_counts: Numbers, random: np.random.Generator) -> SimulatedVisits:
    patient = np.repeat(np.arange(len(visit_counts)), visit_counts)
    first_row = (np.cumsum(visit_counts) - visit_counts)[patient]
    number = np.arange(len(patient)) - first_row
    causes = _causes(clinic, number, random)
    waited = np.cumsum(FEWEST_DAYS_BETWEEN_VISITS + random.lognormal(2.8, 1, len(patient)).astype(int))
    day = _FIRST_DAY + random.integers(_DAYS_OF_FIRST_VISITS, size=len(visit_counts))[patient]
    tail = np.prod([len(terms) for terms in clinic.rare_symptoms.values()])
    return SimulatedVisits(
        patient,
        number,
        day + waited - waited[first_row],
        {field: _record(clinic, field, causes, number, random) for field in ODDS},
        (tail ** _lasting_draws(number, 3, 0.6, random)).astype(int) - 1,
    )


def _later_visits(number: Numbers) -> list[Numbers]:
    """The rows of all second visits, then of all third visits, and so on."""
    return [np.flatnonzero(number == later) for later in range(1, number.max() + 1)]


def _causes(clinic: Clinic, number: Numbers, random: np.random.Generator) -> Flags:
    """[visits, causes] Whether each of `Clinic.causes` holds at the visit."""
    names, size = list(clinic.patterns), len(number)
    commonness = 1 / np.arange(3, 3 + len(names))
    pattern = random.choice(len(names), size, p=commonness / commonness.sum())
    successors = np.array(
        [np.resize([names.index(name) for name in cause.turns_into], 6) for cause in clinic.patterns.values()]
    )
    stage = random.choice(len(clinic.stages), size, p=[cause.share for cause in clinic.stages.values()])
    share, ends = np.array([(cause.share, cause.ends) for cause in clinic.conditions.values()]).T
    has = random.random((size, len(share))) < share
    for rows in _later_visits(number):
        turned = successors[pattern[rows - 1], random.integers(6, size=len(rows))]
        pattern[rows] = np.where(random.random(len(rows)) < PATTERN_TURNS, turned, pattern[rows - 1])
        advances = random.random(len(rows)) < STAGE_ADVANCES
        stage[rows] = np.minimum(stage[rows - 1] + advances, len(clinic.stages) - 1)
        has[rows] = random.random((len(rows), len(share))) < np.where(has[rows - 1], 1 - ends, share * ends)
    return np.hstack(
        [np.eye(len(names), dtype=bool)[pattern], np.eye(len(clinic.stages), dtype=bool)[stage], has]
    )


def _record(
    clinic: Clinic, field: str, causes: Flags, number: Numbers, random: np.random.Generator
) -> Recorded:
    odds = ODDS[field]
    lists: list[list[str]] = [getattr(cause, field) for cause in (*clinic.causes, clinic.anyone)]
    terms = list(dict.fromkeys(term for likely in lists for term in likely))
    chance = np.zeros((len(lists), len(terms)))
    for row, likely in zip(chance, lists, strict=True):
        row[[terms.index(term) for term in likely]] = np.linspace(odds.first, odds.last, len(likely))
    chance[-1, [terms.index(term) for term in lists[-1]]] = odds.anyone / (1 + np.arange(len(lists[-1])) / 2)
    # A term is missed only if every cause at hand misses it
    log_missed = np.log1p(-chance)
    missed = np.exp(causes @ log_missed[:-1] + log_missed[-1])
    draws = _lasting_draws(number, len(terms), odds.lasts, random)
    if field in ("tongue", "coating", "pulse"):
        # Each patient has just one, now and then another pattern's
        return Recorded(
            terms, np.eye(len(terms), dtype=bool)[np.argmax((1.01 - missed) / -np.log(draws), axis=1)]
        )
    flags = draws > missed
    for remark in clinic.contradicted_by.keys() & terms:
        flags[:, terms.index(remark)] &= ~flags[:, np.isin(terms, clinic.contradicted_by[remark])].any(axis=1)
    return Recorded(terms, flags)


def _lasting_draws(number: Numbers, width: int, lasts: float, random: np.random.Generator) -> NDArray[Any]:
    draws = random.random((len(number), width))
    for rows in _later_visits(number):
        draws[rows] = np.where(random.random((len(rows), width)) < lasts, draws[rows - 1], draws[rows])
    return draws
