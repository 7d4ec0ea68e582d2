"""Simulated visits in a doctor's words. Each function gives one text per visit.

`random` is the course's own generator, and decides what is said. `style` decides only how.
"""

from itertools import product

import numpy as np
import pyarrow as pa
from numpy.random import Generator

from .clinic import Clinic
from .course import Flags, SimulatedVisits
from .texts import any_of, gathered, glued, joined, listed, picked, where

_RUNS_TOGETHER = 0.4
"""How often two short findings have nothing between them."""


def chief_complaint(clinic: Clinic, visits: SimulatedVisits, random: Generator, style: Generator) -> pa.Array:
    terms, flags = visits.recorded["symptoms"]
    size, is_first = len(visits), visits.number == 0
    how_long = any_of(("1周", "半月", "1个月", "3月余", "半年", "2年"), size, random)
    onset = any_of(("", "", "反复", "无明显诱因出现"), size, random)
    worse = _sometimes(clinic, "worse", np.full(size, 0.2), style)
    complaint = glued(onset, picked(terms, flags.argmax(axis=1)), joined("，", how_long, worse))
    return glued(
        where(is_first & flags.any(axis=1), complaint), _sometimes(clinic, "return", ~is_first * 0.4, style)
    )


def present_illness(clinic: Clinic, visits: SimulatedVisits, random: Generator, style: Generator) -> pa.Array:
    terms, now = visits.recorded["symptoms"]
    size, is_first, before = len(visits), visits.number == 0, visits.before(now)
    remarked = np.isin(terms, clinic.asked_about + [cause.symptoms[0] for cause in clinic.patterns.values()])
    eased = now & before & remarked & (random.random(now.shape) < 0.4)
    asked = [term for term in terms if term in clinic.asked_about]
    denied = (~now & ~before)[:, np.isin(terms, asked)] & (random.random((size, len(asked))) < 0.35)
    eased_words = glued(
        picked(terms, np.nonzero(eased)[1]), any_of(clinic.phrases["eased"], eased.sum(), style)
    )
    rare = long_tail(clinic)
    return joined(
        "。",
        where(is_first & (style.random(size) < 0.6), _story(clinic, visits, style)),
        joined(
            "，",
            _sometimes(clinic, "since", ~is_first * 0.6, style),
            gathered(eased_words, eased, "，"),
            listed(
                terms, before & ~now & remarked, "、", closing=any_of(clinic.phrases["gone"], size, style)
            ),
        ),
        _run_together(terms, now & ~eased, any_of(clinic.phrases["today"], size, style), style),
        joined("，", *(picked(rare, ranks) for ranks in visits.rare_symptoms.T)),
        listed(
            asked,
            denied,
            any_of(("、", "、", "、", "，", ""), size, style),
            any_of(clinic.phrases["denial"], size, style),
            any_of(("", "", "", "等不适"), size, style),
        ),
        _sometimes(clinic, "past", is_first * 0.3, style),
        _allergies(clinic, visits, style),
        where(is_first & (random.random(size) < 0.03), any_of(clinic.phrases["family"], size, style)),
        _sometimes(clinic, "warning", np.full(size, 0.15), style),
        _sometimes(clinic, "staff", np.full(size, 0.1), style),
    )


def long_tail(clinic: Clinic) -> list[str]:
    """Every circumstance, place and sensation together, those of common words first."""
    ranked = product(*(enumerate(terms, 1) for terms in clinic.rare_symptoms.values()))
    by_rarity = sorted(ranked, key=lambda words: sum(rank for rank, _ in words))
    return ["".join(word for _, word in words) for words in by_rarity]


def tongue_and_pulse(visits: SimulatedVisits, style: Generator) -> pa.Array:
    tongue, coating, pulse = (listed(*visits.recorded[part], "") for part in ("tongue", "coating", "pulse"))
    first, second = (any_of(marks, len(visits), style) for marks in (("", "，"), ("，", "，", " ", "。", "")))
    return glued(tongue, first, coating, second, pulse)


def diagnoses(visits: SimulatedVisits, random: Generator, style: Generator) -> pa.Array:
    size = len(visits)
    suspected = where(random.random(size) < 0.01, any_of(("胃癌待排", "胃癌？", "胃癌不除外"), size, style))
    separator = any_of(("；", "；", "，", " "), size, style)
    return joined(separator, listed(*visits.recorded["diagnoses"], separator), suspected)


def _sometimes(clinic: Clinic, kind: str, chances: np.ndarray, style: Generator) -> pa.Array:
    return where(style.random(len(chances)) < chances, any_of(clinic.phrases[kind], len(chances), style))


def _story(clinic: Clinic, visits: SimulatedVisits, style: Generator) -> pa.Array:
    """How the first complaint began, and what was done about it."""
    terms, flags = visits.recorded["symptoms"]
    began, cause, care, outcome, came = (
        any_of(clinic.phrases[kind], len(visits), style)
        for kind in ("began", "cause", "care", "outcome", "came")
    )
    onset = glued(began, cause, picked(terms, flags.argmax(axis=1)))
    return joined("，", where(flags.any(axis=1), onset), care, outcome, came)


def _run_together(terms: list[str], flags: Flags, opening: pa.Array, style: Generator) -> pa.Array:
    rows, columns = np.nonzero(flags)
    is_short = np.char.str_len(terms)[columns] <= 3
    runs_on = is_short & np.roll(is_short, -1) & (style.random(len(rows)) < _RUNS_TOGETHER)
    is_last = np.diff(rows, append=-1) != 0
    return gathered(glued(picked(terms, columns), where(~(runs_on | is_last), "，")), flags, "", opening)


def _allergies(clinic: Clinic, visits: SimulatedVisits, style: Generator) -> pa.Array:
    """What is said of allergies at a first visit. Nobody who will be given amoxicillin has one."""
    drugs, given = visits.recorded["drugs"]
    is_given = np.isin(visits.patient, visits.patient[given[:, drugs.index("阿莫西林胶囊")]])
    draw, is_first = style.random(len(visits)), visits.number == 0
    return glued(
        where(is_first & ~is_given & (draw < 0.06), any_of(clinic.phrases["allergy"], len(visits), style)),
        where(is_first & (draw > 0.8), any_of(clinic.phrases["no_allergy"], len(visits), style)),
    )
