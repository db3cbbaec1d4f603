"""A count that is typed in the same cell as a name: `4x Monks`, `Monks x4` or `Monks (4)`."""

import re

from loe.workbooks.reading.homegrown.drafts import RowDraft
from loe.workbooks.reading.homegrown.vocabulary import COUNTS

_SPELLINGS = (
    re.compile(r"(?P<count>\d+) ?[x×] (?P<name>.+)"),
    re.compile(r"(?P<name>.+) [x×] ?(?P<count>\d+)"),
    re.compile(r"(?P<name>.+) \((?:[x×] ?)?(?P<count>\d+)[x×]?\)"),
)


def count_in(name: str) -> re.Match[str] | None:
    return next(filter(None, (spelling.fullmatch(name) for spelling in _SPELLINGS)), None)


def take_count_from_name(draft: RowDraft) -> None:
    """Where the row has a count of its own, the figure is part of the name."""
    parts = count_in(draft.text("Name"))
    if not parts or any(map(draft.has, (*COUNTS, "Batch numbers"))):
        return
    if name := draft.take("Name"):
        draft.put("Name", parts["name"], name.fact)
        draft.put("Count", parts["count"], name.fact)
        draft.note(f"the {parts['count']} in '{name.text}' is taken for a count")
