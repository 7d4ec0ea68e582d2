import datetime

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from cgtkg.pipelines.read import statistical
from cgtkg.schemas.errors import UserError
from support.tables import read, write

DAY = datetime.date(2020, 1, 5)
FRAME = pd.DataFrame({"id": [12031.0, 7.0, np.nan], "day": [DAY] * 3, "note": ["慢性胃炎", "", "007"]})
CELLS = [("12031", "2020-01-05", "慢性胃炎"), ("7", "2020-01-05", None), (None, "2020-01-05", "007")]
WRITERS = {"dta": pyreadstat.write_dta, "sav": pyreadstat.write_sav, "xpt": pyreadstat.write_xport}


@pytest.mark.parametrize("block_rows", [1, 2, 100])
@pytest.mark.parametrize("suffix", WRITERS)
def test_each_programs_file_reads_as_text(tmp_path, monkeypatch, suffix, block_rows):
    monkeypatch.setattr(statistical, "BLOCK_ROWS", block_rows)
    (tmp_path / "in").mkdir()
    WRITERS[suffix](FRAME, tmp_path / f"in/a.{suffix}")
    result = read(tmp_path / "in")
    assert (result.cells, result.rows) == (CELLS, [1, 2, 3])


def test_labels_stand_for_their_values_and_single_precision_adds_no_digits(tmp_path):
    frame = pd.DataFrame({"id": np.float32([250.1, 2]), "note": [1, 2]})
    frame.to_stata(tmp_path / "a.dta", write_index=False, value_labels={"note": {1: "gastritis"}})
    assert read(tmp_path / "a.dta", ["id", "note"]).cells == [("250.1", "gastritis"), ("2", "2")]


@pytest.mark.parametrize("version", [114, 117])
def test_an_old_stata_file_in_gbk(tmp_path, version):
    path = tmp_path / "a.dta"
    pd.DataFrame({"note": ["x" * 8]}).to_stata(path, write_index=False, version=version)
    write(path, path.read_bytes().replace(b"x" * 8, "慢性胃炎".encode("gbk")))
    assert read(path, ["note"]).cells == [("慢性胃炎",)]


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_file_cut_short_is_called_damaged(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    WRITERS[suffix](pd.concat([FRAME] * 100), path)
    with pytest.raises(UserError, match="damaged"):
        read(write(path, path.read_bytes()[:-2_001]))
