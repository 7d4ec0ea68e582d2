"""MEDS packs an event's relation and entity into one code. Here they become columns that a study can map."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

import pyarrow as pa
import pyarrow.compute as pc

from .grid import Block, Grid
from .header import Header, Row
from .meds_codes import SEX_TYPES, STATIC, UNTYPED, Meaning, read_code, read_own_code

NUMBERED_VISIT = "visit_number"
"""A graph without dates is exported with this column, since MEDS needs a time that is then made up."""
OWN_COLUMNS = {"patient_id", "visit_id", "visit_age"}
"""What cgtkg's export adds. Its codes hold the graph's names, to which no converter's rules apply."""
EMERGENCY_CODES = ("ED_REGISTRATION", "ED_OUT")
"""MIMIC_IV_MEDS takes these from a row of admissions, but not that row's id."""
LONGEST_EMERGENCY_STAY = timedelta(days=7)
STAY_TYPES = ("Visit", "Admission")
"""meds_etl writes the `end` of these. Another event's end, such as a prescription's, is not its visit's."""

Columns = dict[str, pa.Array]


def is_meds(names: Row) -> bool:
    return {"time", "code"} <= set(names) and not {"subject_id", "patient_id"}.isdisjoint(names)


class Events:
    """A MEDS table, with added columns for what each code means and, if times are real, for when it was."""

    sheet: str | None = None

    def __init__(self, table: Grid) -> None:
        self.table, self.names = table, table.head[0]
        dated = [] if NUMBERED_VISIT in self.names else ["event_time", "event_end"]
        self.added = ["code_type", "code_name", "left_out", *dated]
        self.head: Sequence[Row] = [[*self.names, *self.added]]
        self.subject = "subject_id" if "subject_id" in self.names else "patient_id"
        self.visit = next((name for name in ("visit_id", "hadm_id") if name in self.names), "")
        self.is_own = set(self.names) >= OWN_COLUMNS
        self.births: set[str] = set()
        self.admissions: dict[str, list[tuple[datetime, str]]] = defaultdict(list)

    def body(self, header: Header) -> Iterator[Block]:
        names = self.head[0]
        asked = [names[places[0]] for places in header.places.values()]
        if not self.is_own and "event_time" in asked:
            self._find_births_and_admissions()
        for block, cells in self._read(*asked, "table", "end"):
            cells |= self._meanings(cells) | {"event_time": cells["time"]}
            if self.admissions:
                cells[self.visit] = self._visits(cells)
            ends = pc.coalesce(cells.get("end", cells["time"]), cells["time"])
            is_stay = pc.is_in(cells["code_type"], pa.array(STAY_TYPES))
            cells["event_end"] = pc.if_else(is_stay, ends, cells["time"])
            yield Block(block.rows, {place: cells[name] for place, name in enumerate(names) if name in cells})

    def _read(self, *others: str) -> Iterator[tuple[Block, Columns]]:
        """Each block with its cells by name: the subject, time, code and visit, and these `others`."""
        needed = {self.subject, "time", "code", self.visit, *others}
        places = {name: [place] for place, name in enumerate(self.names) if name in needed}
        for block in self.table.body(Header(0, self.names, places)):
            yield block, {name: block.columns[place] for name, (place,) in places.items()}

    def _find_births_and_admissions(self) -> None:
        """MEDS keeps all of a subject's events in one file, but a block may end among them."""
        for _, cells in self._read():
            events = pa.table(cells).filter(pc.field("time").is_valid())
            self.births.update(self._moments(events.filter(pc.field("code") == "MEDS_BIRTH")).to_pylist())
            for event in events.filter(pc.starts_with(events["code"], "HOSPITAL_ADMISSION")).to_pylist():
                if (visit := event.get(self.visit)) and (start := _moment(event["time"])):
                    self.admissions[event[self.subject]].append((start, visit))

    def _moments(self, cells: Columns | pa.Table) -> pa.Array:
        return pc.binary_join_element_wise(cells[self.subject], cells["time"], " ")

    def _meanings(self, cells: Columns) -> Columns:
        tables = cells["table"].fill_null("") if "table" in cells else ""
        coded = pc.binary_join_element_wise(tables, cells["code"], "\t").dictionary_encode()
        pairs = (text.split("\t", 1) for text in coded.dictionary.to_pylist())
        read = [read_own_code(code) if self.is_own else read_code(code, table) for table, code in pairs]
        kinds, names, reasons = (
            pa.array([getattr(meaning, field) for meaning in read], pa.string()).take(coded.indices)
            for field in Meaning._fields
        )
        is_sex = pc.is_in(pc.utf8_upper(kinds), pa.array(SEX_TYPES))
        is_static = pc.and_not(pc.is_null(cells["time"]), is_sex)
        if self.births:
            # A converter that gives every event a time dates what describes the patient at their birth.
            at_birth = pc.is_in(self._moments(cells), pa.array(self.births))
            if self.visit:
                at_birth = pc.and_(at_birth, pc.is_null(cells[self.visit]))
            is_static = pc.or_(is_static, pc.and_(at_birth, pc.is_in(kinds, pa.array([UNTYPED]))))
        return {"code_type": pc.if_else(is_static, STATIC, kinds), "code_name": names, "left_out": reasons}

    def _visits(self, cells: Columns) -> pa.Array:
        """The visit ids, with the nearest admission's for an emergency stay that has none."""
        is_emergency = pc.is_in(cells["code"], pa.array(EMERGENCY_CODES))
        lacks_id = pc.and_(is_emergency, pc.and_(pc.is_null(cells[self.visit]), pc.is_valid(cells["time"])))
        subjects, times = (cells[name].filter(lacks_id).to_pylist() for name in (self.subject, "time"))
        nearest = pa.array(map(self._nearest_admission, subjects, times), pa.string())
        return pc.replace_with_mask(cells[self.visit], lacks_id, nearest)

    def _nearest_admission(self, subject: str, time: str) -> str | None:
        moment = _moment(time)
        gaps = [(abs(start - moment), visit) for start, visit in self.admissions[subject] if moment]
        return min(gaps)[1] if gaps and min(gaps)[0] <= LONGEST_EMERGENCY_STAY else None


def _moment(time: str) -> datetime | None:
    """A time, or None for one that the records stage will quarantine: Python's error would quote it."""
    try:
        return datetime.fromisoformat(time).replace(tzinfo=None)
    except ValueError:
        return None
