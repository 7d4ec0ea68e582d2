"""What TRANS has learnt. These tables hold only what a report may show."""

import pyarrow as pa

from .table import Column, Table, flag_column, number_column, text_column

_RUN = (
    text_column("cohort", "The cohort, as the first split seed cuts it"),
    text_column("setting", "forecast or today"),
)
_CHAPTER = text_column("chapter", "A coded diagnosis's chapter, such as circulatory; else null")

CODE_MAP = Table(
    "interpretation/code_map.parquet",
    (
        *_RUN,
        text_column("entity_type", "The code's type"),
        text_column("entity", "The code's name"),
        _CHAPTER,
        Column("x", pa.float64(), "Its place on the t-SNE map, in no unit"),
        Column("y", pa.float64(), "Its place on the other axis"),
        flag_column("nearest_is_alike", "Whether the code with the nearest vector has its type and chapter"),
    ),
)
IMPORTANCE = Table(
    "interpretation/importance.parquet",
    (
        *_RUN,
        text_column(
            "aspect", "visit or category. An aspect's row with neither a lag nor a relation is its rest"
        ),
        number_column("lag", "By visit: 1 is the last before the asked one, and 0 the asked one"),
        text_column("relation", "By category: the facts' relation"),
        _CHAPTER,
        Column("importance", pa.float64(), "These facts' mean share of a patient's explanation"),
        Column("facts", pa.float64(), "Their mean share of a patient's facts"),
    ),
)
DRIVERS = Table(
    "interpretation/drivers.parquet",
    (
        *_RUN,
        text_column("answer_relation", "The relation of the answer that is explained"),
        text_column("answer", "That answer"),
        text_column("relation", "An earlier fact's relation"),
        text_column("entity", "Its entity"),
        _CHAPTER,
        Column("importance", pa.float64(), "Its mean weight, in log-odds, among the patients who had it"),
    ),
)
INTERPRETATION = (CODE_MAP, IMPORTANCE, DRIVERS)
