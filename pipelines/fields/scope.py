"""How far a cue reaches over a list: in 无反酸、烧心，胃胀 it denies the first two."""

import re
from typing import Literal, NamedTuple

from .clauses import Clause
from .finding import Status
from .names import HAN
from .trimming import closes_list

Joint = Literal["comma", "、", "and", "or", "contrast"]

_CHINESE = re.compile(HAN)


class Listed(NamedTuple):
    joint: Joint
    """What stands between this clause and the one before."""
    clause: Clause


def statuses(listed: list[Listed], commas_part_lists: bool) -> list[Status]:
    """Each clause's own status, or else that of the list it stands in."""
    found = [clause.status for _, clause in listed]
    for place, (_, clause) in enumerate(listed):
        if clause.opens_list:
            takes_commas = commas_part_lists and _takes_commas(listed, place)
            for member in range(place + 1, _end_of_list(listed, place, takes_commas)):
                found[member] = clause.status
        if clause.ends_list:
            for member in range(_start_of_list(listed, place), place):
                found[member] = clause.status
    return [status or "present" for status in found]


def _start_of_list(listed: list[Listed], last: int) -> int:
    start = last
    while start and listed[start].joint in ("、", "and", "or"):
        before = listed[start - 1].clause
        if before.status or before.is_statement:
            break
        start -= 1
    return start


def _end_of_list(listed: list[Listed], opener: int, takes_commas: bool) -> int:
    """Where a list ends. It passes a doubtful step only if a later member closes it (`or …`, `…等病史`)."""
    end, past_comma, past_statement = opener + 1, False, False
    for place in range(opener + 1, len(listed)):
        joint, clause = listed[place]
        was_closed = place - 1 > opener and listed[place - 1].joint in ("and", "or")
        if clause.status or joint == "contrast" or (joint == "comma" and was_closed):
            break
        past_comma |= joint == "comma" and not takes_commas
        past_statement |= clause.is_statement
        if joint == "or" or (
            not past_statement and (not past_comma or joint == "and" or closes_list(clause.name))
        ):
            end = place + 1
    return end


def _takes_commas(listed: list[Listed], opener: int) -> bool:
    """Whether a list of denials goes on over commas, as in English unless `no` is said of each member."""
    clause = listed[opener].clause
    repeats_cue = opener > 0 and listed[opener - 1].clause.opens_list
    return clause.status == "absent" and not _CHINESE.search(clause.name) and not repeats_cue
