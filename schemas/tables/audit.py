"""The audit's tables. All of them are private."""

from typing import Literal

import pyarrow as pa

from .table import Column, Table

Category = Literal["conformance", "completeness", "plausibility"]
Status = Literal["pass", "warn", "fail"]

CHECKS = Table(
    "audit/checks.parquet",
    (
        Column("check", pa.string(), "The check's name"),
        Column("status", pa.string(), "pass, warn, or fail, which stops the run"),
        Column("failed", pa.int64(), "How many offend"),
        Column("total", pa.int64(), "How many were looked at; 0 where the check does not apply"),
        Column("threshold", pa.float64(), "The largest share of offenders that passes"),
        Column("category", pa.string(), "conformance, completeness or plausibility"),
        Column("scope", pa.string(), "Where each source or relation is judged apart, the worst of them"),
    ),
)
PREVIOUS_CHECKS = CHECKS.moved_to("audit/previous_checks.parquet")
"""The results of the last build that differed, even if its records were refused."""
GATE_CHECK_RESULTS = CHECKS.moved_to("audit/record_checks.parquet")
GRAPH_CHECK_RESULTS = CHECKS.moved_to("audit/graph_checks.parquet")
SPLIT_CHECK_RESULTS = CHECKS.moved_to("audit/split_checks.parquet")

_BUILD = Column("build", pa.string(), "current, or previous: the last build that differed from it")
_COHORT = Column("cohort", pa.string(), "A cohort's name, or `graph` for all patients")
_PATIENT_ID = Column("patient_id", pa.string(), "The study code")

MEMBERS = Table(
    "audit/members.parquet",
    (
        _BUILD,
        _COHORT,
        _PATIENT_ID,
        Column("state", pa.string(), "In a cohort, the split; in the graph, a fingerprint of their facts"),
    ),
)
TOTALS = Table(
    "audit/totals.parquet",
    (_BUILD, Column("measure", pa.string(), "What was counted"), Column("count", pa.int64(), "How many")),
)
CHANGES = Table(
    "audit/changes.parquet",
    (
        _COHORT,
        _PATIENT_ID,
        Column("change", pa.string(), "entered, left, or changed: their split, or in the graph their facts"),
    ),
)
