"""An order's cells as one line that reads back as those cells."""

import re
from collections.abc import Iterable, Mapping

from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.orders.actions import action_named
from loe.engine.orders.order import COLUMNS, IN_SPOKEN_ORDER, UNREAD
from loe.engine.orders.sentences.reader import SentenceReader
from loe.engine.orders.sentences.words import quote

_NEEDS_NO_QUOTES = re.compile(r"\w+(?:(?:[ ./'-]|, | \+ )\w+)*")


def sentence(cells: Mapping[str, str], reader: SentenceReader | None = None) -> str:
    """The whole order, as in `cast Destruction 4 class III by Ysolde, repeat monthly; Note: the ford`.

    It is tried on the `reader`, and what would be misread goes in quotation marks or after its header. Pass the power's
    own: without one, a name that means two things to that power may not read back.
    """
    if UNREAD in cells:
        return cells[UNREAD]
    reader = reader or SentenceReader(Power(0, ""), Situation(0))
    given = {column.name: cells[column.name] for column in IN_SPOKEN_ORDER if cells.get(column.name)}
    if not (action := action_named(given.get("Action", ""))):
        return "; ".join(_with_header(column, given[column]) for column in COLUMNS if column in given)
    given.pop("Action")

    def reads_back(phrases: Mapping[str, str], wanted: Mapping[str, str]) -> bool:
        return reader.read(_line(action.name, phrases, wanted)).cells == {"Action": action.name, **wanted}

    templates = {name: COLUMNS[name].phrase_among(action.phrases) for name in given}
    phrases = {name: templates[name].format(text) for name, text in given.items() if templates[name]}
    if reads_back(phrases, given):
        return _line(action.name, phrases, given)
    phrases = {}
    said: dict[str, str] = {}
    for name, text in given.items():
        said[name] = text
        for phrase in _phrases(templates[name], text):
            if reads_back(phrases | {name: phrase}, said):
                phrases[name] = phrase
                break
    if reads_back(phrases, given):
        return _line(action.name, phrases, given)
    return "; ".join((action.name, *(f"{name}: {quote(text)}" for name, text in given.items())))


def _phrases(template: str, text: str) -> Iterable[str]:
    if not template:
        return ()
    return template.format(text), template.replace("'", "").format(quote(text))


def _line(verb: str, phrases: Mapping[str, str], cells: Mapping[str, str]) -> str:
    """The summary's phrases, the others after commas, and then each cell that has no phrase after its header."""
    summary = " ".join((verb, *(phrase for name, phrase in phrases.items() if COLUMNS[name].summarised)))
    spoken = ", ".join((summary, *(phrase for name, phrase in phrases.items() if not COLUMNS[name].summarised)))
    return "; ".join((spoken, *(_with_header(name, text) for name, text in cells.items() if name not in phrases)))


def _with_header(column: str, text: str) -> str:
    return f"{column}: {text if _NEEDS_NO_QUOTES.fullmatch(text) else quote(text)}"
