from datetime import date, datetime

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cgtkg.pipelines.fields import read_dates, settle_date_order
from cgtkg.schemas.errors import UserError


def read(*spellings, order=None):
    return read_dates(pa.array(spellings, pa.string()), order, "column 'seen'").to_pylist()


def test_mixed_spellings_give_the_same_day():
    spellings = [
        *(
            "2020/1/5",
            "2020年1月5日",
            "20200105",
            "5 Jan 2020",
            "43835",
            "43835.0",
            "2020-01-05T23:30:00+00:00",
        ),
        *(
            "2020.01.05",
            "２０２０－０１－０５",
            " 2020-01-05 ",
            "January 5th, 2020",
            "05-JAN-20",
            "05JAN2020",
        ),
        *("2020-01-05T01:00:00-08:00", "2020-01-05T10:00:00.123456789Z", "20200105093000", "20200105.0"),
        *(
            "Sun, 05 Jan 2020 10:00:00 GMT",
            "2020年1月5日 星期日",
            "2020 年 01 月 05 号",
            "2020-Jan-05",
            "20年1月5日",
        ),
        *("Sunday, January 5, 2020", "2020-01-05 9:30 UTC", "2020-1-5 (周日)", "2020年1月5日上午"),
    ]
    days = dict(zip(spellings, read(*spellings), strict=True))
    assert [spelling for spelling, day in days.items() if not day or day.date() != date(2020, 1, 5)] == []


@pytest.mark.parametrize(
    "spelling",
    ["2020-01-05 14:30", "2020/1/5 2:30 PM", "2020年1月5日 下午2点30分", "43835.604166667", "202001051430"],
)
def test_the_time_of_day_is_kept(spelling):
    assert read(spelling) == [datetime(2020, 1, 5, 14, 30)]


@pytest.mark.parametrize(
    "spelling",
    [
        *(
            "05JAN2020:14:00:00",
            "05-JAN-20 02.00.00.000000 PM",
            "Jan  5 2020  2:00:00:000PM",
            "2020-01-05T14",
        ),
        *("5-1月 -20 02.00.00.000000 下午", "Sun Jan 05 14:00:00 CST 2020", "Sun Jan  5 14:00:00 2020"),
        *("2020-01-05 14:00:00.0000000", "2020-01-05T14:00+08:00[Asia/Shanghai]"),
    ],
)
def test_the_spellings_of_databases_are_read(spelling):
    assert read(spelling) == [datetime(2020, 1, 5, 14)]


def test_a_count_since_an_epoch_is_of_days_seconds_or_milliseconds():
    counts = pa.array(["18266", "1578182400", "1578182400000", "20200105"])
    assert read_dates(counts, None, "", date(1970, 1, 1)).to_pylist() == [datetime(2020, 1, 5)] * 4


def test_what_is_no_day_is_unreadable():
    spellings = [
        "2019-02-30",
        "2020-13-01",
        "2020",
        "2020-01",
        "7",
        "",
        None,
        "soon",
        "9999-12-31",
        "0000-00-00",
    ]
    assert read(*spellings, "2020-01-05 25:00", "31/31/2020", "99999") == [None] * 13


def test_shifted_dates_are_read():
    assert [time.year for time in read("1844-07-18 00:00:00", "2210-01-01")] == [1844, 2210]


@pytest.mark.parametrize(
    ("other", "order", "month"),
    [("13/04/2020", "dmy", 4), ("4/13/2020", "mdy", 3), ("13.04.2020 08:00", "dmy", 4)],
)
def test_the_column_settles_day_and_month(other, order, month):
    assert read("03/04/2020", other)[0].month == month
    assert settle_date_order(pa.array(["03/04/2020", other])) == order


@pytest.mark.parametrize(
    "column", [["03/04/2020"], ["03/04/2020", "2020-04-13"], ["03/04/2020", "13/04/2020", "04/13/2020"]]
)
def test_an_unsettled_column_names_the_setting_and_no_date(column):
    with pytest.raises(UserError, match=r"column 'seen'.*date_order") as refusal:
        read(*column)
    assert "2020" not in str(refusal.value)
    assert settle_date_order(pa.array(column)) is None
    assert read(*column, order="mdy")[0] == datetime(2020, 3, 4)


def test_one_slip_does_not_unsettle_a_long_column():
    days = [f"{day}/{month}/2020" for day in range(1, 29) for month in (1, 2, 3)]
    *good, slip = read(*days, "2/20/2020")
    assert (good[1], slip) == (datetime(2020, 2, 1), None)


def test_dates_that_read_alike_either_way_need_no_setting():
    assert read("04/04/2020") == [datetime(2020, 4, 4)]


def test_two_digit_years():
    assert read("1/5/20", "1/15/45") == [datetime(2020, 1, 5), datetime(1945, 1, 15)]
    assert read("20/01/05", order="ymd") == [datetime(2020, 1, 5)]


@given(
    st.datetimes(datetime(1930, 1, 1), datetime(2150, 1, 1)),
    st.sampled_from(["%Y-%m-%d %H:%M:%S", "%Y%m%d%H%M%S", "%d %B %Y %I:%M:%S %p", "%d/%m/%Y %H:%M:%S"]),
)
def test_a_written_time_reads_back(time, layout):
    assert read(time.strftime(layout), order="dmy") == [time.replace(microsecond=0)]
