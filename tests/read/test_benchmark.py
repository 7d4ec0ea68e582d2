import pandas as pd
import pytest

from cgtkg.schemas.errors import UserError
from cgtkg.schemas.tables.splits import Cohort
from support.graphs import built, named_facts
from support.tables import write

FILES = {
    "train": "2\t0\t1\t0\t0\n0\t1\t2\t24\t0\n",
    "valid": "2 1 0 72\r\n\r\n",
    "test": "1\t0\t0\t96\n1\t0\t0\t96",
    "entity2id": "4\nZambia\t0\nNew Zealand\t1\nChad\t2\nunused\t3\n",
    "relation2id": "visit\t0\naid\t1\n",
}


def benchmark(folder, **changes):
    for name, content in (FILES | changes).items():
        if content is not None:
            write(folder / "in" / f"{name}.txt", content)
    return built(folder / "out", "tkg", folder / "in", splits=True).output


def test_a_benchmark_keeps_its_ids_and_splits_and_counts_time_in_steps(tmp_path):
    folder = benchmark(tmp_path) / "splits/CG-TKG-given"
    splits = {
        name: pd.read_parquet(folder / f"{name}.parquet").values.tolist()
        for name in ("train", "valid", "test")
    }
    assert splits == {"train": [[0, 1, 2, 2], [2, 0, 1, 1]], "valid": [[2, 1, 0, 4]], "test": [[1, 0, 0, 5]]}
    assert list(pd.read_parquet(folder / "entities.parquet")["name"]) == [
        "Zambia",
        "New Zealand",
        "Chad",
        "unused",
    ]
    assert Cohort.read(folder).targets == ["visit", "aid"]


def test_a_benchmark_may_be_written_in_names_and_dates(tmp_path):
    lines = {
        name: f"New Zealand\taid\tChad\t2014-01-0{day}\n"
        for name, day in (("train", 1), ("valid", 2), ("test", 4))
    }
    output = benchmark(tmp_path, entity2id=None, relation2id=None, **lines)
    assert named_facts(output) == {("New Zealand", day, "aid", "Chad") for day in (1, 2, 4)}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"valid": None}, "holds no valid.txt"),
        ({"valid": "\n2\t1\t0\n"}, "valid.txt, row 2: a line must be"),
        ({"test": "9\t0\t0\t96\n"}, "test.txt, row 1: an id is not in entity2id.txt"),
        ({"test": "0\t0\t1\t24\n"}, "split by time"),
        ({"relation2id": "visit\t0\naid\t0\n"}, "row 2: this id is listed already"),
        ({"train": "", "valid": "", "test": ""}, "train.txt is empty"),
    ],
)
def test_a_bad_benchmark_is_refused(tmp_path, changes, message):
    with pytest.raises(UserError, match=message):
        benchmark(tmp_path, **changes)


def test_icews14_has_its_published_splits(tmp_path, reference_data):
    output = built(tmp_path / "out", "tkg", reference_data / "icews14", splits=True).output
    assert Cohort.read(output / "splits/CG-TKG-given").facts == {
        "train": 74_845,
        "valid": 8_514,
        "test": 7_371,
    }
