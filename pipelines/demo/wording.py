"""Simulated visits in a doctor's words. Each function gives one text per visit."""

from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .clinic import Clinic
from .course import Flags, Numbers, SimulatedVisits

_MOST_CHANGES_TO_REPEAT = 5
_DRUG_DIRECTIONS = ("每日2次 口服", "tid po", "bid 餐前", "每日三次")


def listed(terms: list[str], flags: Flags, separator: str, pattern: str = "{}") -> pa.Array:
    """Each row's flagged terms, set into `pattern`; empty where there are none."""
    offsets = np.concatenate([[0], np.cumsum(flags.sum(axis=1))])
    lists = pa.ListArray.from_arrays(offsets, pa.array(terms).take(np.nonzero(flags)[1]))
    opening, closing = pattern.split("{}")
    text = pc.binary_join_element_wise(opening, pc.binary_join(lists, separator), closing, "")
    return pc.if_else(flags.any(axis=1), text, "")


def joined(separator: str, *texts: pa.Array) -> pa.Array:
    """Each row's texts that are not empty."""
    result = texts[0]
    for text in texts[1:]:
        both = pc.and_(pc.not_equal(result, ""), pc.not_equal(text, ""))
        result = pc.binary_join_element_wise(result, text, pc.if_else(both, separator, ""))
    return result


def picked(terms: list[str] | tuple[str, ...], places: Numbers) -> pa.Array:
    return pa.array(terms).take(places)


def chief_complaint(visits: SimulatedVisits, random: np.random.Generator) -> pa.Array:
    terms, flags = visits.recorded["symptoms"]
    how_long = picked(("1周", "半月", "1个月", "3月余", "半年", "2年"), random.integers(6, size=len(visits)))
    onset = picked(("", "", "反复", "无明显诱因出现"), random.integers(4, size=len(visits)))
    complaint = joined("", onset, picked(terms, flags.argmax(axis=1)), how_long)
    return pc.if_else((visits.number == 0) & flags.any(axis=1), complaint, "")


def present_illness(clinic: Clinic, visits: SimulatedVisits, random: np.random.Generator) -> pa.Array:
    terms, now = visits.recorded["symptoms"]
    before = visits.before(now)
    remarked = np.isin(terms, clinic.asked_about + [cause.symptoms[0] for cause in clinic.patterns.values()])
    eased = now & before & remarked & (random.random(now.shape) < 0.4)
    asked = [term for term in terms if term in clinic.asked_about]
    denied = (~now & ~before)[:, np.isin(terms, asked)] & (random.random((len(visits), len(asked))) < 0.35)
    return joined(
        "。",
        joined(
            "，",
            listed([f"{term}减轻" for term in terms], eased, "，"),
            listed(terms, before & ~now & remarked, "、", "{}消失"),
        ),
        listed(terms, now & ~eased, "，", "刻下：{}"),
        joined("，", *(picked(_long_tail(clinic), ranks) for ranks in visits.rare_symptoms.T)),
        listed(asked, denied, "、", "无{}"),
        pc.if_else((visits.number == 0) & (random.random(len(visits)) < 0.03), "父亲胃癌", ""),
    )


def _long_tail(clinic: Clinic) -> list[str]:
    """Every circumstance, place and sensation together, those of common words first."""
    ranked = product(*(enumerate(terms, 1) for terms in clinic.rare_symptoms.values()))
    by_rarity = sorted(ranked, key=lambda words: sum(rank for rank, _ in words))
    return ["".join(word for _, word in words) for words in by_rarity]


def tongue_and_pulse(visits: SimulatedVisits) -> pa.Array:
    tongue, coating, pulse = (listed(*visits.recorded[part], "") for part in ("tongue", "coating", "pulse"))
    return joined("，", joined("", tongue, coating), pulse)


def diagnoses(visits: SimulatedVisits, random: np.random.Generator) -> pa.Array:
    suspected = pc.if_else(random.random(len(visits)) < 0.01, "胃癌待排", "")
    return joined("；", listed(*visits.recorded["diagnoses"], "；"), suspected)


def prescription(clinic: Clinic, visits: SimulatedVisits, random: np.random.Generator) -> pa.Array:
    herbs, drugs = visits.recorded["herbs"], visits.recorded["drugs"]
    dosed_herbs = [
        f"{herb}{(10, 15, 6, 12, 9)[place % 5]}g"
        + (f"({clinic.cooking[herb]})" if herb in clinic.cooking else "")
        for place, herb in enumerate(herbs.terms)
    ]
    dosed_drugs = [
        f"{drug} 1{_dose_unit(drug)} {_DRUG_DIRECTIONS[place % len(_DRUG_DIRECTIONS)]}"
        for place, drug in enumerate(drugs.terms)
    ]
    in_full = joined(
        "；",
        listed(dosed_herbs, herbs.at_visit, " ", "{}，14剂，水煎服"),
        listed(dosed_drugs, drugs.at_visit, "；"),
    )
    now = np.hstack([herbs.at_visit, drugs.at_visit])
    before = visits.before(now)
    as_changed = joined(
        "，",
        pa.repeat("守上方", len(visits)),
        listed(herbs.terms + drugs.terms, before & ~now, "、", "去{}"),
        listed(dosed_herbs + dosed_drugs, now & ~before, "、", "加{}"),
    )
    repeats = (visits.number > 0) & ((now != before).sum(axis=1) <= _MOST_CHANGES_TO_REPEAT)
    return pc.if_else(repeats & (random.random(len(visits)) < 0.7), as_changed, in_full)


def _dose_unit(drug: str) -> str:
    return "片" if drug.endswith("片") else "粒" if drug.endswith(("胶囊", "胶丸", "滴剂")) else "袋"
