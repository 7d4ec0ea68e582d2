"""Tongue body, coating and pulse, which are often written in one breath: 舌暗红苔薄白脉沉细."""

import re
from string import printable

from ...schemas.cues import Cues
from .finding import ExamSite
from .lexicon import any_of, compiled, made_of

_DEGREES = (
    "稍",
    "略",
    "微",
    "偏",
    "较",
    "甚",
    "而",
    "且",
    "兼",
    "带",
    "有",
    "见",
    "呈",
    "均",
    "仍",
    "转",
    "尚",
    "虽",
    "欠",
    "不",
)
_DEGREES_IN_ENGLISH = ("slightly", "very", "and", "with", "on", "at", "the", "a")
_WHICH_PULSE = "(?:[左右两双六二][手侧]?[寸关尺]{0,2}|[寸关尺]{1,2})?"
_ENGLISH_PARTS: dict[ExamSite, re.Pattern[str]] = {
    "coating": compiled(r"\b(?:coating|coat|coated|fur)\b"),
    "tongue": compiled(r"\btongue\b"),
    "pulse": compiled(r"\bpulses?\b(?!.{0,12}\d)"),
}
_ENGLISH_JOINT = compiled(r"( with | and )")
_ENGLISH_FILLER = compiled(r"\b(?:the|an?|is|was|has|had|that|which) |^(?:and|with) |:")
_NOUNS: dict[ExamSite, str] = {"tongue": "舌", "coating": "苔", "pulse": "脉"}
_LONG_FORM = compiled("(?<=舌)[质象体色]|舌(?=苔.)|(?<=苔)[质色]|(?<=脉)[象来诊]")
_VARIANTS = str.maketrans("黯脈紅黃膩細數", "暗脉红黄腻细数")
_PLACE_OF_PULSE = compiled("[左右两双二]?[寸关尺](?!节)")
_LONGEST_ENGLISH = 8


class TongueAndPulse:
    def __init__(self, cues: Cues) -> None:
        words: dict[ExamSite, list[str]] = {
            "tongue": cues.tongue,
            "coating": cues.coating,
            "pulse": cues.pulse,
        }
        self._words = {part: compiled(any_of(its)) for part, its in words.items()}
        self._phrases = {
            part: compiled(any_of(its, _DEGREES, _DEGREES_IN_ENGLISH)) for part, its in words.items()
        }
        letters = "".join(
            [
                *cues.tongue,
                *cues.coating,
                *cues.pulse,
                *_DEGREES,
                "舌苔脉脈手侧六二由相间上布满罩似如欲绝取极",
            ]
        )
        self._description = compiled(
            f"(?:、?[{re.escape(''.join(sorted(set(letters) - set(printable))))}]){{1,16}}"
        )
        tongue, coating, pulse = (
            f":? ?{any_of(_DEGREES, ['无'])}{{0,2}}{any_of(its)}" for its in words.values()
        )
        self._start = compiled(
            f"{any_of(cues.not_tongue_or_pulse)}"
            f"|(?P<coating>舌苔|舌?[面上]?苔(?={coating})|舌?(?:[少无]|[薄厚白黄灰黑腻剥]{{1,4}})苔(?!{coating}|[藓癣]))"
            f"|(?P<tongue>舌[质象]|(?<=[白黄腻薄厚])质(?=[淡红暗紫绛胖])|舌(?={tongue})|^{any_of(cues.tongue)}{{1,4}}舌(?![头痛麻]))"
            f"|(?P<pulse>脉象|{_WHICH_PULSE}[脉脈](?={pulse})|^{any_of(cues.pulse)}{{1,4}}脉$)"
            f"|(?P<other>{any_of(cues.functions)}(?=.))"
        )

    def split(self, text: str) -> list[tuple[str, ExamSite | None]]:
        """The text in stretches, each with the part that it describes, if any."""
        if not re.search("[舌苔脉脈]", text):
            return self._split_english(text)
        bounds: list[tuple[int, ExamSite | None]] = [(0, None)]
        for match in self._start.finditer(text):
            part = next((part for part in self._words if match[part]), None)
            if part or (match["other"] and bounds[-1][1]):
                bounds.append((match.start(), part))
        ends = [start for start, _ in bounds[1:]] + [len(text)]
        stretches = [
            (text[start:end].strip(" 、"), part) for (start, part), end in zip(bounds, ends, strict=True)
        ]
        return [(re.sub(": ?", "", name) if part else name, part) for name, part in stretches if name]

    def continues(self, part: ExamSite, text: str) -> ExamSite | None:
        """The part that a clause without its own subject goes on about: 舌淡,边有齿痕 and 苔白,质淡."""
        candidates: list[ExamSite] = ["tongue"] if text.startswith(("质", "边")) else [part]
        if part == "coating":
            candidates.append("tongue")
        return next((one for one in candidates if made_of(self._phrases[one], text)), None)

    def named(self, stretch: str, part: ExamSite) -> tuple[str, str]:
        """A part's description in one spelling (舌质红 is 舌红), and the text that runs on after it."""
        if stretch.isascii():
            words = stretch.split()
            return " ".join(words[:_LONGEST_ENGLISH]), " ".join(words[_LONGEST_ENGLISH:])
        found = self._description.match(stretch)
        end = found.end() if found else len(stretch)
        end += len(stretch) - end == 1 and stretch[-1].isalpha()
        name = stretch[:end].replace("、", "")
        name = (
            _LONG_FORM.sub("", _NOUNS[part] + name if name.startswith("质") else name)
            .translate(_VARIANTS)
            .rstrip("而且有见兼带")
        )
        return name or stretch, stretch[end:]

    def in_full(self, part: ExamSite, text: str) -> str | None:
        """A clause with the subject that it leaves unsaid, if it goes on about the tongue or pulse."""
        about = self.continues(part, text)
        if not about and part == "pulse" and _PLACE_OF_PULSE.match(text):
            about = part
        if not about:
            return None
        return f"{about} {text}" if text.isascii() else _NOUNS[about] + text

    def _split_english(self, text: str) -> list[tuple[str, ExamSite | None]]:
        if not self._english_part(text):
            return [(text, None)]
        stretches: list[tuple[str, ExamSite | None]] = []
        first, *rest = _ENGLISH_JOINT.split(text)
        for joint, piece in zip(["", *rest[::2]], [first, *rest[1::2]], strict=True):
            part = self._english_part(piece)
            if stretches and (joined := self._joined(*stretches[-1], joint + piece, part)):
                stretches[-1] = joined
            else:
                stretches.append((piece, part))
        return [(_ENGLISH_FILLER.sub("", name) if part else name, part) for name, part in stretches]

    def _joined(
        self, left: str, left_part: ExamSite | None, right: str, right_part: ExamSite | None
    ) -> tuple[str, ExamSite] | None:
        """Two clauses as one, if they are: `pulse deep` and `thready`, or `deep` and `thready pulse`."""
        part, bare = (left_part, right) if left_part else (right_part, left)
        if part and not (left_part and right_part) and len(left) < 100 and self._words[part].search(bare):
            return left + right, part
        return None

    def _english_part(self, text: str) -> ExamSite | None:
        named = (part for part, noun in _ENGLISH_PARTS.items() if noun.search(text))
        return next((part for part in named if self._words[part].search(text)), None)
