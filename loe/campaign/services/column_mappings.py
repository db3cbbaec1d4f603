"""Keeping how each power's files are read: its own names, and what it has been told is not read."""

from collections.abc import Iterable, Mapping

from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.acts import Remember
from loe.engine.model.power import Power
from loe.rules.problems import Problem
from loe.workbooks.read.cells import UNREAD, subject
from loe.workbooks.read.column_mappings import uses, without_repeats
from loe.workbooks.read.headings import heading_key
from loe.workbooks.read.spreadsheet import Spreadsheet


def remember(
    uow: UnitOfWork, power: Power, book: Spreadsheet, mapping: Mapping[str, str], warnings: Iterable[Problem]
) -> list[Problem]:
    """Keeps those of the command's maps that this file uses, and gives the warnings that are still worth giving.

    Whoever gives a map is told again of all that is unread, so as to see whether it took.
    """
    used = {heading_key(theirs): ours for theirs, ours in mapping.items() if uses(book, theirs)}
    changed = {theirs: ours for theirs, ours in used.items() if power.mapping.get(theirs) != ours}
    found = list(warnings)
    fresh = without_repeats(found, power)
    unread = tuple(dict.fromkeys(subject(warning) for warning in fresh if warning.code == UNREAD))
    if changed or unread:
        uow.perform(Remember(power.id, changed, unread))
    return found if used else fresh
