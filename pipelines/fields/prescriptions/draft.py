"""A prescription's sentences, gathered into what it says."""

from ..names import fold
from .citations import find_citation
from .phrases import Fate, Phrase
from .prescription import Prescription

Sentence = list[str | tuple[Phrase, Fate]]
"""Its phrases, each with the fate of the list that it stands in; or just the name, if one is `dosed`."""


class Draft:
    """A prescription as far as it is read. The last word on a medicine holds."""

    def __init__(self, *, may_be_list: bool) -> None:
        self.repeats = False
        self._may_be_list = may_be_list
        self._fates: dict[str, Fate] = {}
        self._remarks: dict[tuple[Fate, str], None] = {}
        self._by_shape: dict[str, None] = {}
        self._unread: list[str] = []
        self._exchanged: list[tuple[str, str]] = []
        self._has_words = self._is_written_out = False
        # Of the sentence at hand
        self._doubtful: list[tuple[str, Fate]] = []
        self._has_medicine = self._has_prose = False

    def add(self, sentence: Sentence) -> None:
        self._has_medicine = self._has_prose = False
        for step in sentence:
            if isinstance(step, str):
                self._fates[step] = "take"
                self._is_written_out = self._has_medicine = True
            else:
                self._add_phrase(*step)
        self._has_words |= bool(sentence)
        if self._doubtful:
            self._settle_doubtful()

    def _add_phrase(self, phrase: Phrase, running: Fate) -> None:
        # A cell that opens with 去黄芪 has nothing but an earlier formula to take it from
        self.repeats |= phrase.repeats or (phrase.opens_with_edit and not self._is_written_out)
        self._is_written_out |= phrase.opens_with_name
        for name, fate, is_listed, is_doubtful in phrase.mentions:
            if is_doubtful:
                self._doubtful.append((name, fate or running))
            else:
                self._note(name, fate or running, is_listed)
                self._has_medicine = True
        self._unread += phrase.unread
        self._has_prose |= bool(phrase.unread)
        self._exchanged += phrase.exchanged

    def _settle_doubtful(self) -> None:
        """Keep the doubtful names if the sentence is a list of medicines."""
        for name, fate in self._doubtful:
            if self._has_medicine or (self._may_be_list and not self._has_prose):
                # "No driving" states no medicine as absent.
                self._note(name, "remove" if fate == "stop" else fate, is_listed=False)
            else:
                self._unread.append(fold(name))
        self._doubtful.clear()

    def finish(self, text: str, as_written: bool) -> Prescription:
        medicines = self._with("take", "adjust")
        removed = self._with("remove", "stop") if len(medicines) < len(self._fates) else ()
        return Prescription(
            medicines,
            self.repeats,
            removed,
            absent=self._with("stop") if removed and not as_written else (),
            past=self._remarked("past") if self._remarks else (),
            allergies=self._remarked("allergy") if self._remarks else (),
            adjusted=self._with("adjust") if self.repeats else (),
            exchanged=tuple(self._exchanged),
            cites=find_citation(text) if self.repeats and not as_written else None,
            unread=() if as_written else tuple(dict.fromkeys(self._unread)),
            by_shape=tuple(self._by_shape),
            says_something=bool(medicines or self.repeats or self._remarks)
            if as_written
            else self._has_words,
        )

    def _note(self, name: str, fate: Fate, is_listed: bool) -> None:
        if fate in ("past", "allergy"):
            self._remarks[fate, name] = None
        elif fate != "ignore":
            self._fates[name] = fate
        if not is_listed and fate not in ("ignore", "remove"):
            self._by_shape[name] = None

    def _with(self, *fates: Fate) -> tuple[str, ...]:
        return tuple([name for name, fate in self._fates.items() if fate in fates])

    def _remarked(self, fate: Fate) -> tuple[str, ...]:
        return tuple([name for its_fate, name in self._remarks if its_fate == fate])
