"""One line of a budget: `Ether: 120 (+300 a year)`, `Yearly income: 150 Ether, 2 Geodes` and the like."""

import re

from msgspec import Struct, field

from loe.workbooks.layout import BUDGET
from loe.workbooks.reading.homegrown.periods import PERIOD, take_period
from loe.workbooks.reading.homegrown.phrases import SEPARATOR
from loe.workbooks.reading.homegrown.vocabulary import FIGURE, RESOURCE, HeaderVocabulary

_BRACKETED_PERIOD = re.compile(rf"\(({PERIOD})\)", re.IGNORECASE)
_SPACED_STROKE = re.compile(r" / (?=(?:year|yr|month|mo|turn)\b)", re.IGNORECASE)
_CUTS = re.compile(rf"{SEPARATOR}| and | (?=\+)| (?=[-−–]\d)(?<=[\d] )")
_MINUS = ("-", "−", "–")


class FigureLabel(Struct, frozen=True):
    """What a figure is of: any of its resource, its role (Balance, Income or Upkeep) and its period."""

    resource: str = ""
    role: str = ""
    period: str = ""

    def over(self, earlier: "FigureLabel") -> "FigureLabel":
        return FigureLabel(self.resource or earlier.resource, self.role or earlier.role, self.period or earlier.period)


class StatedFigures(Struct):
    figures: list[tuple[str, str, str]] = field(default_factory=list)
    """Each is a resource, a column and a value."""
    unknown: list[str] = field(default_factory=list)
    meaning: FigureLabel = FigureLabel()
    """What a line with no figures says of the lines under it."""


def read_budget_line(
    text: str, vocabulary: HeaderVocabulary, heading: FigureLabel, *, any_name: bool
) -> StatedFigures | None:
    """None unless it starts as a line of a budget does. With `any_name`, that may be with a resource of its own."""
    text = _SPACED_STROKE.sub("/", _BRACKETED_PERIOD.sub(r" \1", text))
    phrases = [phrase for part in _CUTS.split(text) if (phrase := part.strip())]
    line = StatedFigures()
    context = heading
    for index, phrase in enumerate(phrases):
        figure, meaning, rest = _read_phrase(phrase, vocabulary)
        if rest and index == 0:
            if not any_name or meaning.resource or not (figure or FIGURE.match("".join(phrases[1:2]))):
                return None
            meaning = FigureLabel(rest, meaning.role, meaning.period)
        elif rest:
            line.unknown.append(phrase)
            context = context if figure else FigureLabel()
            continue
        if not figure:
            starts_again = meaning.resource and line.figures and line.meaning.resource
            context = meaning.over(heading if starts_again else context)
            line.meaning = meaning.over(line.meaning)
        elif resource := meaning.resource or context.resource:
            line.figures.append((resource, *_column(figure, meaning, context)))
            context = FigureLabel(resource, context.role, context.period)
        elif index == 0:
            return None
        else:
            line.unknown.append(phrase)
    return line if phrases else None


def _read_phrase(phrase: str, vocabulary: HeaderVocabulary) -> tuple[str, FigureLabel, str]:
    """Its figure, what it says of that figure, and the words that are left."""
    figure = FIGURE.search(phrase)
    words = FIGURE.sub(" ", phrase, count=1)
    resource = RESOURCE.search(words)
    words = RESOURCE.sub(" ", words, count=1).strip()
    period, rest = take_period(words)
    column = vocabulary.column(BUDGET.name, words) if rest else ""
    if not column:
        words = rest
        column = vocabulary.column(BUDGET.name, words)
    if column in ("Resource", "Expires"):
        column = ""
    if " " in column:
        period, column = column.title().split()
    meaning = FigureLabel(resource[0] if resource else "", column, period)
    return figure[0].strip() if figure else "", meaning, "" if column else words.strip(" .")


def _column(figure: str, own: FigureLabel, context: FigureLabel) -> tuple[str, str]:
    """The column and its value. A flow with no period stays `Income` or `Upkeep`, which is refused later."""
    period = own.period or context.period
    role = own.role or context.role
    if figure.startswith(_MINUS) and (role == "Upkeep" or (period and not own.role)):
        role = "Upkeep"
        figure = figure[1:]
    elif not own.role and role != "Upkeep" and (period or figure.startswith("+")):
        role = "Income"
    if role in ("", "Balance"):
        return "Balance", figure
    return f"{period} {role.lower()}" if period else role, figure
