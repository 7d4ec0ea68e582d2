"""A secret, a sealed key and a decision log as users have stored them. Never make these anew."""

import csv
import json
from datetime import datetime

import pytest

from cgtkg.pipelines.review.decisions import read_decisions
from cgtkg.pipelines.review.keeping import take_in
from cgtkg.pipelines.review.placing import Placer
from cgtkg.pipelines.review.sightings import Charts
from cgtkg.schemas.study.study import Study
from cgtkg.schemas.tables.decisions import DecisionLog

SECRET = "5be1c0de5be1c0de5be1c0de5be1c0de5be1c0de5be1c0de5be1c0de5be1c0de"
SEAL = """
o6HM7OIlHJK9PrGY60kurEeCNHZDmEDRXiDoerboYKvyhLA2qU-RfA4UP9bdPtC8bvAgKU0jQ2g0Pi84S.OwzTn-FkkDnZAte1idLiyh
zQrbmzd.Lc.cQYzgTmyOyxsSJJO4LH4qioBS2O99J7T-dZSEMxWe8eAUVNz68itKPS3c1fH46ZVnQ1W5kdXrdm7HJti6RBkZFesd2PPp
jODs3WRU549uYlV1a0OnfhyzF.xnFdSa5gtvfUD0P1aIfG2SNgT6AR9Gq8L5yA06PUD7JsRN1RYtiH.ffdlPwPUTEG8bsadBTId70ghF
OqJtRK0X9W4dM4kYaAUHbxNX8pdHbZG4T4kQDqA5SvqHFj9rSebEwB04Chiqhiwo7ngOPdgLy3kV78IWFOsJZhfDb4yanPThIgY1.lUO
ihheWd5ZMgSgF4v4h6PffJObpsK3BeVw2LoSTbxzQ9yQTN.wWM2khGn2E78ogSR.VmTzQ2l.sJy1-91VE3ZYKGmFHUPe9kutTXySAEQk
WzwedD9CHNN6xaHBFEfF4tRLIaJnsYER505Vq4eeUcjY2zMWfkuAoT2SUY.7Utpa0gTGwyEFJJAs-7TpdmQPDi-3ZNLd6R.9sp2CGJMn
WVPb3TUiaxToo7Ixj3.m4QPOZkZMaYj.uTTcKHvtNiTG1vOC1t4hKIkgP70.LKFBczxVOLi6i3x5G834L2jRqnTU17xiftRz0rl9WiMz
wbEVUnXU5B7K-mJCA0zUlk-agrigSQpqVqePzd50VB2.WxpExfhxFaErpvnHCBADmP4pZ7sl3XwXs4FeWHItdVzFGeGOueLRUfI6oa1.
jupMb7QOS3quI9AnJv6dmCXzD.U5XpEJWtsuO4J7h3MZDJ28rhzf8CFnZQxdhUj9ALx0rVWfSN-ZTiRQbwSSJtis7uA5Ei6CCABktKdD
YccI4o.qT.3IG6tP2n9GONJoJYwmSwxjyXIb0abQdcjAOwzrn1aBTAoWN-1irWnd.18Yf0JznTkXOa7RSq3sbccTqvTRyiVYhwKxmHJ9
neDdf0DEFsoDd3RH5vN05Rb0MeIvwskeFpQT6NBTa35xtHP6ruCQawWvlFMRnYMd8-lQRhsmlpoeqtsT7aYeMhBSMOeBRS0Iy3hBALIl
14Ycf.-VjZ2N3yYbSPnnJ393GF1oO89SbBtaqWwpXfG.0412-Y3yxKCJ6yQDTYQcRbRdrYD2xnAH1ETpwcjL46pbC3wOjgWobk-rMDAi
yBaF4dxiOqo.4iFAdFNYmC7kHByWn3FlUxwkZZzFzHISVNlOFUxrXeQfN1k9wJUkxkmqbXgsK2nz26Ev8SWX7cquuKHI53uzQWnWswyZ
G-bcgS6C.d9RK6qEzhwEVBmr25oaUXQu62X4rpHa29lJJBqki2TGrwQe4Pc27wvY2kgo.786-GUFzXhRNyB.V2569jnSJDDBqG6JTToZ
dO6ZbVuFHvZvKp5yYbwUtnwxgT9miojXDSOitX-bpE0IanW-OBMWt39G89KrxY9cN0nANrj-9kp9A1DUI1TsdlH2YOi2Q5SoSz43fnyB
U8NndNQu7DT1LQxW0mklhuR0jUYLXaZKcAcIYJpZBJHJ1fwnIUmRKGUIqRI9iBzibH4QsR08BQeBRG6uXRcQywdcpo0KTvjJygwLRXEz
gGoXGsUpxljPHp6KnuFXExjH83YOK0HcSEZtEWzq7W9zNJIvIKdUROZER129JYhaoONJ4lYlbvld6RDIaCG5HsdC0RNkgQLHVHbJBFCD
hBzZtzStHtvRzBT4TbZP2SmMGFRhh2gQ3dyj-1O8LhW99DlJkFkUVrkGn1v5KaaBfSjWHdaeqZ1SLgtAlAWvKfNiczCpala4NrinGnMp
EaKSM2qykiUgM39b3swMt7hJsOe2sCFSsL-o963SdUXlLd9DC1arUu5Oium8EFphoM1mUUkT7nGBlOsKq9mhhhcje-4nzmtx8rAJ9Omr
J-GxFrUuyE1zAMf2EsOpk.3VdS0MSb3o3spzZg5Z8KwNF3SAewc4.GKT5ZH0rFlLKxfnsIopoX4kP-5mVlf2RSiEX7u4rQ==
""".replace("\n", "")
KEY = f'["P7","2021-02-13T00:00:00",null,"symptom","咳嗽","sealed:{SEAL}"]'
"""The cough of the second of three visits, which were on the 13th of January, February and March."""
LOG = """
{"format": 1,
 "intakes": [{
  "taken_at": "2026-12-31T09:30:00+08:00",
  "workbooks": [{
   "path": "/study/out/audit/review.xlsx",
   "sha256": "abababababababababababababababababababababababababababababababab",
   "answers": [
    {"about": ["P7", "2021-01-13T00:00:00", null, "symptom", "发热",
       "0/920a54-4ec9a4 e11a60-102347 39e75d-0bc1da/1bad8a/0174ea 69c2bb"],
     "choice": "correct", "into": null, "drawn_for": 1},
    {"about": ["P8", "2021-05-01T00:00:00", null, "symptom", "头痛", ""],
     "choice": "wrong", "into": null, "drawn_for": 1}],
   "unopened": 1}],
  "decisions": [
   {"about": ["P7", "2021-01-13T00:00:00", null, "symptom", "发热",
      "0/920a54-4ec9a4 e11a60-102347 39e75d-0bc1da/1bad8a/0174ea 69c2bb"],
    "choice": "correct", "into": null, "drawn_for": 1},
   {"about": ["P8", "2021-05-01T00:00:00", null, "symptom", "头痛", ""],
    "choice": "wrong", "into": null, "drawn_for": 1}]}],
 "secrets": ["5be1c0de5be1c0de5be1c0de5be1c0de5be1c0de5be1c0de5be1c0de5be1c0de"]}
"""


@pytest.mark.parametrize("kept_in", [".cgtkg-secret", "out/.cgtkg-secret", "study.decisions"])
def test_a_stored_key_opens_with_a_stored_secret_and_follows_its_visit(tmp_path, kept_in):
    (tmp_path / "out/audit").mkdir(parents=True)
    (tmp_path / kept_in).write_text(LOG if kept_in == "study.decisions" else f"{SECRET}\n", encoding="utf-8")
    with (tmp_path / "out/audit/back.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("事实标识", "审核结论", "生成轮次"), (KEY, "错误", 1)])
    study = Study(name="study", decisions=tmp_path / "study.decisions")
    take_in(study, tmp_path / "out")

    corrected = Charts(
        (month, "P7", datetime(2021, month, 13), None, f"咳嗽，{own}", "symptom", name)
        for month, own in {1: "发热", 3: "皮疹", 4: "恶心"}.items()
        for name in ("咳嗽", own)
    )
    verdicts = read_decisions(study).on_facts
    placer = Placer(corrected, ["P7"], ["symptom"], {})
    placement = placer.place(verdicts, {fact: [fact.name] for fact in verdicts})
    assert [(visit.start.month, name) for visit, (_, name) in placement.withheld] == [(4, "咳嗽")]
    assert not placement.doubtful


def test_a_stored_log_opens_whole(tmp_path):
    (path := tmp_path / "study.decisions").write_text(LOG, encoding="utf-8")
    log = DecisionLog.read(path)
    assert log.model_dump(mode="json", exclude_unset=True) == json.loads(LOG)
    verdicts = read_decisions(Study(name="study", decisions=path)).verdicts
    assert {fact.name: verdict for fact, verdict in verdicts.items()} == {"发热": "correct", "头痛": "wrong"}
