"""Reads the lines that list resources or assets, such as `Ether: 120 (+300 a year)`."""

import re

from msgspec import Struct, field

from loe.importer.phrases import SEPARATOR
from loe.importer.vocabulary import FIGURE, PERIOD, RESOURCE, HeaderVocabulary, take_period
from loe.rules.effects import split_list
from loe.workbooks.layout import BUDGET

_BRACKETED_PERIOD = re.compile(rf"\(({PERIOD})\)", re.IGNORECASE)
_SPACED_STROKE = re.compile(r" / (?=(?:year|yr|month|mo|turn)\b)", re.IGNORECASE)
_CUTS = re.compile(rf"{SEPARATOR}| and | (?=\+)| (?=[-−–]\d)(?<=[\d] )")
_RUN_ON = re.compile(rf"(\d {RESOURCE.pattern}) (?=\d[\d.,]* {RESOURCE.pattern})", re.IGNORECASE)
_IDLE_WORDS = re.compile(r"^(?:we )?(?:have|got|start with)\b| (?:is|are)(?= \d)| to start(?: with)?$", re.IGNORECASE)
_MINUS = ("-", "−", "–")
_ASSET = re.compile(
    r"(?:(?P<before>\d+) ?[x×]? )?(?P<name>.+?)(?:(?: ?[x×:|] ?| \(x?)(?P<after>\d+)\)?)?"
    r"(?: (?:at|in|\||-) (?P<place>.+?)| \((?:at |in )?(?P<bracketed>[^()]+)\))?\.?",
    re.IGNORECASE,
)


class FigureLabel(Struct, frozen=True):
    """What a figure is of: any of its resource, its role (Balance, Income or Upkeep) and its period."""

    resource: str = ""
    role: str = ""
    period: str = ""

    def over(self, earlier: "FigureLabel") -> "FigureLabel":
        """Return this label, with its blanks filled from an earlier one."""
        return FigureLabel(self.resource or earlier.resource, self.role or earlier.role, self.period or earlier.period)


class StatedFigures(Struct):
    """What a line of a budget says."""

    figures: list[tuple[str, str, str]] = field(default_factory=list)
    """Each is a resource, a column and a value."""
    unknown: list[str] = field(default_factory=list)
    meaning: FigureLabel = FigureLabel()
    """What a line with no figures says of the lines under it."""


def read_budget_line(
    text: str, vocabulary: HeaderVocabulary, heading: FigureLabel, *, any_name: bool
) -> StatedFigures | None:
    """Read a line of a budget, or return None. With `any_name`, it may start with an unknown resource."""
    text = _SPACED_STROKE.sub("/", _BRACKETED_PERIOD.sub(r" \1", text))
    text = _RUN_ON.sub(r"\1, ", _IDLE_WORDS.sub("", text))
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
    _share_last_period(line, text)
    return line if phrases else None


def _share_last_period(line: StatedFigures, text: str) -> None:
    """Give a list of incomes or upkeeps the period at its end, if the line names no other."""
    period, rest = take_period(text)
    if period and text.rstrip(".").startswith(rest.rstrip(" .")):
        line.figures = [
            (resource, f"{period} {column.lower()}" if column in ("Income", "Upkeep") else column, figure)
            for resource, column, figure in line.figures
        ]


def _read_phrase(phrase: str, vocabulary: HeaderVocabulary) -> tuple[str, FigureLabel, str]:
    """Return a phrase's figure, what it says of that figure, and the words that are left."""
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
    """Return a figure's column and value. With no period it stays `Income` or `Upkeep`, and is refused later."""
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


def read_asset_line(text: str, vocabulary: HeaderVocabulary) -> list[dict[str, str]]:
    """Return the cells of each asset in a line, or nothing unless the whole line is assets."""
    if not vocabulary.catalogue:
        return []
    if name := vocabulary.item(text):
        return [{"Name": name}]
    assets = [_asset(part, vocabulary) for part in split_list(text)]
    return assets if all(assets) else []


def _asset(text: str, vocabulary: HeaderVocabulary) -> dict[str, str]:
    if name := vocabulary.item(text):
        return {"Name": name}
    parts = _ASSET.fullmatch(text)
    if not parts or (parts["before"] and parts["after"]) or not (name := vocabulary.item(parts["name"])):
        return {}
    cells = {"Name": name, "Count": parts["before"] or parts["after"], "Place": parts["place"] or parts["bracketed"]}
    return {column: value for column, value in cells.items() if value}
