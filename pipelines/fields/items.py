"""What a phrase is read into, before any status is decided."""

from typing import NamedTuple

from .finding import ExamSite


class Mention(NamedTuple):
    name: str
    described: tuple[str, ...] = ()
    """Its names in a report, where it is present: `萎缩: 轻度`."""
    by_shape: bool = False
    is_denied: bool = False
    """By a word inside it: 口不渴."""
    is_remark: bool = False
    """Whether it is a statement of its own, such as 纳可 or 嗳气频作, rather than a member of a list."""
    is_bare: bool = True
    """Whether nothing is said of it, such as how much or how long."""
    is_rejected: bool = False
    part: ExamSite | None = None
    is_given: bool = False
    """Whether the sentence takes it for granted, so that no denial reaches it: `no pus in the wound`."""


class Item(NamedTuple):
    kind: str
    """`mention`, `other` for words of no meaning here, `full_clause` after `is seen`, or a kind of cue."""
    mention: Mention | None = None


class Phrase(NamedTuple):
    items: list[Item]
    unread: list[str]
    subject: str = ""
    """What its last finding was said of, which the next phrase may go on about."""
    lacks_subject: bool = False
    """Whether it opens with a state and no subject, as 不痛 does after 胃胀."""
    is_subject: bool = False
    """Whether it is a subject alone, as 精神 is before 睡眠可."""
    among_findings: "Phrase | None" = None
    """How it reads beside a phrase with a finding, where a weaker shape is enough."""
    announces: bool = False
    """Whether it ends inside a list that `denies` or `complains of` opened."""
