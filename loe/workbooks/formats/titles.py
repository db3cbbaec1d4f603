"""Which of a workbook's sheets is which."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from loe.rules.text import fold
from loe.workbooks.formats.grid import is_report
from loe.workbooks.formats.spelling import heading_key, resembled
from loe.workbooks.sheet_names import OTHER_NAMES, READ_ME, STATE

_PROPER = {heading_key(name): name for name in OTHER_NAMES}
_OTHER = {heading_key(other): name for name, others in OTHER_NAMES.items() for other in (name, *others)}
_LEFT_OUT_IF_EMPTY = ("assets", "castings", "builds")
"""So in a workbook that loe wrote, a sheet with one of their other names is the player's own."""


def proper_sheet_name(text: str) -> str | None:
    return _OTHER.get(heading_key(text))


class Titles:
    """A mapping comes before a title's usual meaning, except for the proper names in a workbook that loe wrote.

    No title stands for a sheet that is `lacking`, whatever it is called.
    """

    def __init__(self, titles: list[str], mapping: Mapping[str, str], lacking: Collection[str] = ()) -> None:
        self.lacking = lacking
        self.all = titles
        self.distinct = list({fold(title): title for title in reversed(titles)}.values())[::-1]
        self.written_by_loe = fold(STATE) in map(fold, titles)
        self._silenced: set[str] = set()
        self._by_name: dict[str, list[str]] = defaultdict(list)
        unmapped = []
        for title in titles:
            key = heading_key(title)
            is_loes = self.written_by_loe and (key in _PROPER or is_report(title))
            ours = None if is_loes else mapping.get(key)
            if ours == "":
                self._silenced.add(title)
            elif name := proper_sheet_name(ours or ""):
                self._by_name[fold(name)].append(title)
            else:
                self._by_name[fold(title)].append(title)
                unmapped.append(title)
        taken = set(self._by_name).union(_LEFT_OUT_IF_EMPTY if self.written_by_loe else ())
        for title in unmapped:
            name = proper_sheet_name(title)
            if name and fold(name) not in taken:
                self._by_name[fold(name)].append(title)
        for name in lacking:
            self._by_name.pop(fold(name), None)

    def of(self, name: str) -> list[str]:
        """The titles of the sheets that could be the one of that name."""
        return self._by_name.get(fold(name), [])

    def strangers(self, known: Collection[str]) -> list[str]:
        """The sheets that are none of the known ones, not loe's own, and not silenced."""
        familiar = self._silenced.union(*map(self.of, (*known, READ_ME)))
        # A player may delete the hidden sheet, and the reports are loe's all the same.
        has_reports = self.written_by_loe or bool(self.of("Seals"))
        return [title for title in self.distinct if title not in familiar and not (has_reports and is_report(title))]

    def own(self, left_out: Collection[str]) -> list[str]:
        """The player's own sheets. One with the name of one of loe's is among them if loe `left_out` that."""
        own = {*self.strangers(OTHER_NAMES), *self._silenced, *(title for name in left_out for title in self.of(name))}
        return [title for title in self.distinct if title in own]

    def misspellings(self, known: Collection[str]) -> dict[str, str]:
        """Each stranger that resembles a known sheet which is absent, and that sheet's name."""
        absent = [name for name in known if not self.of(name) and name not in self.lacking]
        return {title: name for title in self.strangers(known) if (name := resembled(title, absent))}
