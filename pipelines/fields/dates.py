"""A column's date spellings to timestamps, all at once: only the column can say what `03/04/2020` means."""

from datetime import date
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...schemas.cues import DateOrder
from ...schemas.errors import UnsettledDateOrderError
from ...schemas.messages import lazy_gettext
from ...schemas.study.sources import EPOCHS

Times = NDArray[np.datetime64]
Numbers = NDArray[np.int64]

_UNREAD = np.datetime64("NaT", "us")
_SERIAL = r"(?P<serial>[1-9]\d{4}(?:[.,]\d+)?)"
"""What is taken for a spreadsheet's day number where the study names no epoch."""
_COUNT = r"(?P<serial>-?(?:\d{1,6}|\d{9,10}|\d{13})(?:[.,]\d+)?)"
"""Days, seconds or milliseconds since an epoch. Eight, twelve or fourteen digits spell a date."""
_FIRST_LIKELY_SERIAL = (date(1980, 1, 1) - EPOCHS["excel"]).days
"""The lowest day number that is taken for Excel's. From 1960 or 1970, every day to 2040 has a lower one."""
_YEARS = range(1800, 2400)
"""The years that are read. De-identified dates are shifted by centuries; 9999-12-31 stands for no date."""
_STRAY_SHARE = 0.05
"""The share of another order's dates below which those that only one order can read are typing slips."""

_MONTH_NAMES = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = (
    r"(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4}|\d{2})"
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?|(?:星期|周)[一二三四五六日天]"
_ZONE = r"(?: ?(?:z|utc|gmt|bst|ces?t|[ecmp][sd]t))?(?: ?[-+]\d{1,2}(?::?\d{2})?)?"
_ZONE += r"(?: ?\[?(?:africa|america|asia|australia|europe|pacific|us)/[a-z_/]+\]?)?"
_CLOCK = (
    r"(?:[ t,_:]{0,2}(?P<before>上午|下午|晚上)? ?(?P<hour>\d{1,2})[:时点.h]"
    r"(?:(?P<minute>\d{1,2})分?(?:[:.]?(?P<second>\d{2})(?:[.,:](?P<fraction>\d{1,6})\d*)?秒?)?)?"
    rf" ?(?P<after>[ap]\.?m\.?|[上下]午)?{_ZONE}|z| ?[上下]午|[-+]\d{{2}}:\d{{2}})?"
)
_ISO = r"(?P<year>\d{4}) ?[-/.年 ] ?(?P<month>\d{1,2}) ?[-/.月 ] ?(?P<day>\d{1,2})(?: ?[日号]|\b|t)" + _CLOCK
_SELF_EVIDENT = (
    _ISO,
    r"(?P<year>\d{4})(?P<month>\d{2})(?P<day>\d{2})"
    rf"(?:[ t]?(?P<hour>\d{{2}}):?(?P<minute>\d{{2}}):?(?P<second>\d{{2}})?)?(?:\.\d+)?{_ZONE}",
    rf"{_DAY}(?: of)?[-/. ]{{0,2}}{_MONTH}[-/, ]{{0,2}}{_YEAR}\b{_CLOCK}",
    rf"{_MONTH}[-/ ]?{_DAY}[-/, ]{{1,2}}{_YEAR}\b{_CLOCK}",
    rf"(?P<year>\d{{4}})[-/ ]{_MONTH}[-/ ]{_DAY}\b{_CLOCK}",
    rf"{_DAY}[-/ ](?P<month>\d{{1,2}})月 ?[-/ ]{_YEAR}\b{_CLOCK}",
    rf"(?P<year>\d{{2}})年(?P<month>\d{{1,2}})月(?P<day>\d{{1,2}})[日号]?{_CLOCK}",
)
_REWRITTEN = (
    # Java and the Unix shell put the year last, and ISO 8601 lets a time stop at the hour.
    (r"^([a-z]{3} \d\d?) (\d\d?:[\d:.]+)(?: [a-z]{1,5}|(?: gmt| )[-+][\d:]+)? (\d{4})$", r"\1 \3 \2"),
    (r"^(\d{4}-\d\d-\d\d[t ]\d\d)(z?)$", r"\1:00\2"),
)
_IN_DOUBT = rf"(?P<a>\d{{1,2}})[-/. ](?P<b>\d{{1,2}})[-/. ](?P<c>\d{{4}}|\d{{2}})\b{_CLOCK}"
_PLACES: dict[DateOrder, tuple[str, ...]] = {
    "dmy": ("day", "month", "year"),
    "mdy": ("month", "day", "year"),
    "ymd": ("year", "month", "day"),
}


def read_dates(
    spellings: pa.Array, order: DateOrder | None, place: str, epoch: date | None = None
) -> pa.Array:
    """A timestamp for each spelling, or null. A zone is passed over, so the day stays the one written."""
    text = _evened(spellings)
    times = np.full(len(text), _UNREAD)
    for pattern in _SELF_EVIDENT:
        rows, fields = _match(text, times, pattern)
        times[rows] = _timestamps(fields)
    rows, fields = _match(text, times, _COUNT if epoch else _SERIAL)
    times[rows] = _since(epoch or EPOCHS["excel"], _decimals(fields["serial"]))
    rows, fields = _match(text, times, _IN_DOUBT)
    times[rows] = _in_order(fields, order) if order else _as_the_column_settles(fields, place)
    return pa.array(times, pa.timestamp("us"), mask=np.isnat(times))


def settle_date_order(spellings: pa.Array) -> DateOrder | None:
    """The order of day, month and year that these spellings prove, if they prove one."""
    text = _evened(spellings)
    _, fields = _match(text, np.full(len(text), _UNREAD), _IN_DOUBT)
    standing = list(_standing_readings(fields))
    return standing[0] if len(standing) == 1 else None


def has_doubtful_dates(spellings: pa.Array) -> bool:
    """Whether the orders that these spellings allow would give different days."""
    text = _evened(spellings)
    _, fields = _match(text, np.full(len(text), _UNREAD), _IN_DOUBT)
    return _differ(list(_standing_readings(fields).values()))


def are_foreign_day_numbers(spellings: pa.Array) -> bool:
    """Whether most spellings are day numbers that, read as a spreadsheet's, would lie before 1980."""
    text = _evened(spellings)
    _, fields = _match(text, np.full(len(text), _UNREAD), _SERIAL)
    return bool(2 * (_decimals(fields["serial"]) < _FIRST_LIKELY_SERIAL).sum() > len(text))


def _evened(spellings: pa.Array) -> pa.Array:
    text = pa.chunked_array(spellings.cast(pa.string()).fill_null("")).combine_chunks()
    text = pc.utf8_lower(pc.utf8_normalize(text, "NFKC"))
    text = pc.replace_substring_regex(text, rf"\(?(?:{_WEEKDAY})\)?,?|\s{{2,}}|\t| at ", " ")
    text = pc.utf8_trim(text, " '\r\n")
    for unusual, usual in _REWRITTEN:
        text = pc.replace_substring_regex(text, unusual, usual)
    return text


def _match(text: pa.Array, times: Times, pattern: str) -> tuple[Numbers, dict[str, pa.Array]]:
    """Find the still unread rows that match, and their named groups."""
    unread = np.flatnonzero(np.isnat(times))
    groups = pc.extract_regex(text.take(unread), f"^{pattern}$")
    matched = groups.is_valid().to_numpy(zero_copy_only=False)
    groups = groups.drop_null()
    return unread[matched], {field.name: groups.field(field.name) for field in groups.type}


def _numbers(digits: pa.Array) -> Numbers:
    return np.asarray(pc.utf8_lpad(digits, 1, "0").cast(pa.int64()))


def _timestamps(fields: dict[str, pa.Array]) -> Times:
    year, day = _full_year(fields["year"]), _numbers(fields["day"])
    if "name" in fields:
        short = pc.utf8_slice_codeunits(fields["name"], 0, 3)
        month = np.asarray(pc.index_in(short, pa.array(_MONTH_NAMES))) + 1
    else:
        month = _numbers(fields["month"])
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1)
    real = (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    real &= (year >= _YEARS.start) & (year < _YEARS.stop)
    return np.where(real, days + _time_of_day(fields), _UNREAD)


def _full_year(digits: pa.Array) -> Numbers:
    """The years in full. A two-digit year is the latest such year that does not lie beyond the next."""
    year, latest = _numbers(digits), date.today().year + 1
    return np.where(np.asarray(pc.utf8_length(digits)) <= 2, latest - (latest - year) % 100, year)


def _time_of_day(fields: dict[str, pa.Array]) -> NDArray[np.timedelta64]:
    hour, minute, second = (_numbers(fields[name]) for name in ("hour", "minute", "second"))
    microseconds = np.zeros_like(hour)
    if "fraction" in fields:
        microseconds = _numbers(pc.utf8_rpad(fields["fraction"], 6, "0"))
        half = pc.binary_join_element_wise(fields["before"], fields["after"], "")
        morning, later = (np.asarray(pc.match_substring_regex(half, word)) for word in ("a|上午", "p|下|晚"))
        hour = np.where(morning & (hour == 12), 0, np.where(later & (hour < 12), hour + 12, hour))
    seconds = (hour * 60 + minute) * 60 + second
    real = (seconds <= 86_400) & (minute < 60) & (second <= 60)
    return np.where(real, (seconds * 10**6 + microseconds).astype("timedelta64[us]"), np.timedelta64("NaT"))


def _decimals(digits: pa.Array) -> NDArray[np.float64]:
    return np.asarray(pc.replace_substring(digits, ",", ".").cast(pa.float64()))


def _since(epoch: date, counts: NDArray[np.float64]) -> Times:
    """The times that lie these counts after the epoch. Size tells the unit; 99999 days stand for no date."""
    size = np.abs(counts)
    seconds = np.select([size < 1e6, size < 1e10], [counts * 86_400, counts], counts / 1000)
    times: Times = np.datetime64(epoch, "us") + np.round(seconds).astype("timedelta64[s]")
    years = times.astype("datetime64[Y]").astype(int) + 1970
    return np.where((size != 99_999) & (years >= _YEARS.start) & (years < _YEARS.stop), times, _UNREAD)


def _in_order(fields: dict[str, pa.Array], order: DateOrder) -> Times:
    return _timestamps(
        fields | {part: fields[group] for part, group in zip(_PLACES[order], "abc", strict=True)}
    )


def _standing_readings(fields: dict[str, pa.Array]) -> dict[DateOrder, Times]:
    """The orders that the column does not rule out, each with the dates it gives."""
    orders = [order for order in _PLACES if order != "ymd" or _may_start_with_years(fields["a"])]
    readings = {order: _in_order(fields, order) for order in orders}
    return {
        order: mine
        for order, mine in readings.items()
        if not any(_outreads(other, mine) for other in readings.values())
    }


def _as_the_column_settles(fields: dict[str, pa.Array], place: str) -> Times:
    standing = list(_standing_readings(fields).values())
    if _differ(standing):
        raise UnsettledDateOrderError(
            lazy_gettext(
                "The dates in {place} can be read with day, month and year in more than one order. Say "
                "which in the study: 'date_order: dmy', 'date_order: mdy' or 'date_order: ymd'.",
                place=place,
            )
        )
    times: Times = np.fmin.reduce(standing)
    return times


def _differ(readings: list[Times]) -> bool:
    pairs = combinations(readings, 2)
    return any((~np.isnat(one) & ~np.isnat(other) & (one != other)).any() for one, other in pairs)


def _may_start_with_years(digits: pa.Array) -> bool:
    """Whether all have two digits and none is a year yet to come, as a column of days soon has."""
    first, this_year = _numbers(digits), date.today().year % 100
    two_digits = np.asarray(pc.utf8_length(digits)) == 2
    return bool(two_digits.all() and not ((first > this_year + 1) & (first <= 31)).any())


def _outreads(one: Times, other: Times) -> bool:
    only_one = (~np.isnat(one) & np.isnat(other)).sum()
    only_other = (np.isnat(one) & ~np.isnat(other)).sum()
    return bool(only_other < _STRAY_SHARE * only_one)
