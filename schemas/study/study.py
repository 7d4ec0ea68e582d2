"""A study: where the records are, what their columns mean, and what to train."""

from collections.abc import Iterable
from typing import Literal, Self

from pydantic import ByteSize, Field, PositiveFloat, PositiveInt

from .audit import AuditSettings
from .cohorts import CohortDesign
from .experiment import Experiment
from .external_scores import ExternalScores
from .section import AnyCase, Many, StudyPath
from .sources import RecordMapping


class Study(RecordMapping, CohortDesign, AuditSettings, Experiment, ExternalScores):
    name: str = Field(pattern=r"^[^/\\]*[^/\\.][^/\\]*$")
    """Names the default output folder. Unset: the study file's name."""
    description: str = ""
    synthetic: bool = False
    """Every report then says that its records are made up."""
    input: StudyPath | None = None
    """The file or folder of records."""
    demo_scale: PositiveFloat | None = None
    """Without an input, simulate the synthetic clinic at this multiple of the paper's size."""
    benchmark: bool = False
    """The input is a folder of train.txt, valid.txt and test.txt, which has no patients and comes split."""
    exports: Many[AnyCase[Literal["text", "meds"]]] = Field(default=[])
    memory_limit: ByteSize = ByteSize(3 * 1000**3)
    """What DuckDB may hold while building; the rest spills into the output folder."""
    threads: PositiveInt | None = None

    def only(self, keys: Iterable[str]) -> Self:
        """A copy in which reading any other key is an error, bar the two that change no result."""
        narrowed = self.model_copy()
        for key in type(self).model_fields.keys() - {*keys, "memory_limit", "threads"}:
            del narrowed.__dict__[key]
        return narrowed
