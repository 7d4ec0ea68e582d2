"""Simulated prescriptions as doctors write them: in full, or as changes to the last one."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.random import Generator

from .clinic import Clinic
from .course import Flags, Numbers, SimulatedVisits
from .texts import any_of, gathered, glued, joined, listed, picked, where

_MOST_CHANGES_TO_REPEAT = 5
_DRUG_DIRECTIONS = ("每日2次 口服", "tid po", "bid 餐前", "每日三次")
_PREPARATIONS = "炒炙焦煅制法"


class Habit(NamedTuple):
    """How one doctor writes a herb."""

    pattern: str
    cooking: str
    separator: str
    spelling: int
    """Which of a herb's other spellings, from 1; 0 for its usual name."""
    shares_doses: bool


_DOCTORS = (
    Habit("{herb}{dose}g{cooking}", "({})", " ", 0, False),
    Habit("{herb} {dose}g{cooking}", "（{}）", "，", 1, False),
    Habit("{herb}{dose}克{cooking}", "{}", "", 2, True),
    Habit("{herb}{cooking}{dose}", "{}", " ", 1, True),
)


def prescription(clinic: Clinic, visits: SimulatedVisits, random: Generator, style: Generator) -> pa.Array:
    herbs, drugs = visits.recorded["herbs"], visits.recorded["drugs"]
    size = len(visits)
    doctor = style.integers(len(_DOCTORS), size=visits.patient[-1] + 1)[visits.patient]
    dosed_drugs = [
        f"{drug} 1{_dose_unit(drug)} {_DRUG_DIRECTIONS[place % len(_DRUG_DIRECTIONS)]}"
        for place, drug in enumerate(drugs.terms)
    ]
    formula = _dosed(clinic, herbs.terms, herbs.at_visit, doctor)
    directions = where(herbs.at_visit.any(axis=1), any_of(clinic.phrases["directions"], size, style))
    in_full = joined("；", joined("，", formula, directions), listed(dosed_drugs, drugs.at_visit, "；"))
    drugs_before = visits.before(drugs.at_visit)
    as_changed = joined(
        "；",
        joined("，", _citation(visits, style), _herb_changes(clinic, visits, doctor, style)),
        listed(drugs.terms, drugs_before & ~drugs.at_visit, "、", any_of(("停", "停用", "去"), size, style)),
        listed(dosed_drugs, drugs.at_visit & ~drugs_before, "；", any_of(("加", "加用"), size, style)),
    )
    now = np.hstack([herbs.at_visit, drugs.at_visit])
    repeats = (visits.number > 0) & ((now != visits.before(now)).sum(axis=1) <= _MOST_CHANGES_TO_REPEAT)
    written = pc.if_else(repeats & (random.random(size) < 0.7), as_changed, in_full)
    advice = where(
        now.any(axis=1) & (style.random(size) < 0.2), any_of(clinic.phrases["advice"], size, style)
    )
    return joined("。", written, advice)


def _dosed(clinic: Clinic, herbs: list[str], flags: Flags, doctor: Numbers) -> pa.Array:
    """The flagged herbs with their doses, as each visit's doctor writes them."""
    shares = np.array([habit.shares_doses for habit in _DOCTORS])[doctor]
    flags, pairs = flags.copy(), []
    for members in clinic.written_together.values():
        places = [herbs.index(member) for member in members]
        pairs.append(together := shares & flags[:, places].all(axis=1))
        flags[:, places] &= ~together[:, None]
    flags = np.column_stack([*pairs, flags])
    names = [*(f"{name}各" for name in clinic.written_together), *herbs]
    words = [_written(clinic, name, place, habit) for habit in _DOCTORS for place, name in enumerate(names)]
    rows, columns = np.nonzero(flags)
    separator = picked([habit.separator for habit in _DOCTORS], doctor)
    return gathered(picked(words, doctor[rows] * len(names) + columns), flags, separator)


def _written(clinic: Clinic, herb: str, place: int, habit: Habit) -> str:
    spellings = [herb, *clinic.also_written.get(herb, [])]
    return habit.pattern.format(
        herb=spellings[min(habit.spelling, len(spellings) - 1)],
        dose=(10, 15, 6, 12, 9)[place % 5],
        cooking=habit.cooking.format(clinic.cooking[herb]) if herb in clinic.cooking else "",
    )


def _citation(visits: SimulatedVisits, style: Generator) -> pa.Array:
    """The previous prescription, by a stock phrase, by its date, or as the first visit's."""
    previous, draw = pa.array(np.roll(visits.day, 1)), style.random(len(visits))
    month, day = (part(previous).cast(pa.string()) for part in (pc.month, pc.day))
    phrase = any_of(("守上方", "守上方", "上方", "前方", "原方", "效不更方"), len(visits), style)
    phrase = pc.if_else((draw > 0.8) & (visits.number == 1), "初诊方", phrase)
    return pc.if_else(draw < 0.2, glued(month, "月", day, "日方"), phrase)


def _herb_changes(clinic: Clinic, visits: SimulatedVisits, doctor: Numbers, style: Generator) -> pa.Array:
    herbs, now = visits.recorded["herbs"]
    before = visits.before(now)
    gone, new = before & ~now, now & ~before
    # A herb is named without its preparation where no other could be meant.
    short = [herb[1:] if herb[0] in _PREPARATIONS else herb for herb in herbs]
    alike = np.array([[name in other for other in herbs] for name in short])
    rows, columns = np.nonzero(gone)
    is_clear = ((before | now)[rows] & alike[columns]).sum(axis=1) == 1
    removed = gathered(picked([*herbs, *short], columns + len(herbs) * is_clear), gone, "、")
    added = _dosed(clinic, herbs, new, doctor)
    is_exchange = (gone.sum(axis=1) == 1) & (new.sum(axis=1) == 1) & (style.random(len(visits)) < 0.5)
    both = joined(
        "，", where(gone.any(axis=1), glued("去", removed)), where(new.any(axis=1), glued("加", added))
    )
    return pc.if_else(is_exchange, glued(removed, any_of(("易", "改"), len(visits), style), added), both)


def _dose_unit(drug: str) -> str:
    return "片" if drug.endswith("片") else "粒" if drug.endswith(("胶囊", "胶丸", "滴剂")) else "袋"
