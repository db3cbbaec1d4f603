"""Imports a result table from a sheet's rows or a Foundry VTT RollTable export."""

import html
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import msgspec
from msgspec import Struct

from loe.modules.attached import find_module, module_names
from loe.modules.results import Span, Table, TableEntry, table_key
from loe.rules import limits
from loe.rules.house import HouseRules
from loe.rules.numbers import parse_whole
from loe.rules.problems import Problem, Refused, Unreadable, refuse_if
from loe.rules.rows import Cells, Row
from loe.rules.text import join_with_and, name_key, tidy

_UPWARDS = limits.NUMBER
_RANGE = re.compile(r"(\d{1,9})(?: ?(?:-|\u2212|to|\.\.) ?(\d{1,9})| ?(\+|or more))?", re.ASCII)

_BLOCK_TAGS = {"p", "br", "div", "li", "tr", "td", "th", "section", *(f"h{level}" for level in range(1, 7))}
_TAG = re.compile(r"<(?P<end>/)?(?P<name>[a-zA-Z]\w*)(?P<attributes>[^<>]*)>")
_CLASSES = re.compile(r"""\bclass=["']?([^"']*)""")

_INLINE = r"\[\[(?:/?(?P<command>(?<=/)\w++|lookup|language) ?)?(?P<terms>(?:[^\[\]]|\[[^\[\]]*\])*+)\]\]"
_LINK = r"(?:@\w{1,40}|&[Rr]eference)\[(?P<link>[^\[\]]*)\]"
_MARKUP = re.compile(rf"(?:{_INLINE}|{_LINK})(?:\{{(?P<label>[^{{}}]*)\}})?")
_TERM = re.compile(r'(?:(?P<key>\w{1,40})=)?(?P<value>"[^"]*"|\S+)')
_DOCUMENT_ID = re.compile(r"[A-Za-z0-9]{16}")

_NOUNS = {
    "attack": "to hit",
    "check": "check",
    "concentration": "concentration saving throw",
    "damage": "damage",
    "heal": "healing",
    "healing": "healing",
    "save": "saving throw",
    "skill": "check",
    "tool": "check",
}
"""The dnd5e commands that roll, each with the words that follow its figures."""
_TESTS = ("check", "concentration", "save", "skill", "tool")
_DISPLAY_OPTIONS = ("activity", "apply", "attackMode", "average", "format", "rules", "style")
_DISPLAY_WORDS = ("average", "extended", "long", "short")
_ABBREVIATIONS = {
    "str": "Strength",
    "dex": "Dexterity",
    "con": "Constitution",
    "int": "Intelligence",
    "wis": "Wisdom",
    "cha": "Charisma",
    "acr": "Acrobatics",
    "ani": "Animal Handling",
    "arc": "Arcana",
    "ath": "Athletics",
    "dec": "Deception",
    "his": "History",
    "ins": "Insight",
    "inv": "Investigation",
    "itm": "Intimidation",
    "med": "Medicine",
    "nat": "Nature",
    "per": "Persuasion",
    "prc": "Perception",
    "prf": "Performance",
    "rel": "Religion",
    "slt": "Sleight of Hand",
    "ste": "Stealth",
    "sur": "Survival",
}


class _Found(Struct, frozen=True):
    """An entry, with the way to tie a problem to where it was typed."""

    entry: TableEntry
    locate: Callable[[Problem], Problem]
    column: str = ""


class _FoundryResult(Struct, frozen=True):
    """Up to version 12 a result has `text`; from 13, a `name` and a `description` in HTML."""

    range: tuple[int, int]
    text: str | None = None
    name: str | None = None
    description: str | None = None


class _FoundryTable(Struct, frozen=True):
    results: list[_FoundryResult]


def table_names() -> dict[str, Span]:
    """Return the tables that modules point to. Capitals stand for any name: `wild-SCHOOL` allows `wild-fire`."""
    return {name: span for module in module_names() for name, span in find_module(module).tables.items()}


def table_from_rows(name: str, rows: Sequence[Row]) -> Table:
    """Read a table whose rows each have a Result, and a Roll (`7`, `1-33`, `29+`) or a From and a To."""
    found: list[_Found] = []
    problems: list[Problem] = []
    for row in rows:
        cells = Cells(row)
        column = "From" if cells.has("From") and not cells.has("Roll") else "Roll"
        cells.require(column, "Result")
        rolls = cells.get(column, _parse_rolls, None)
        if rolls and column == "From":
            rolls = rolls[0], cells.get("To", _parse_top, rolls[1])
        text = cells.text("Result")
        problems += cells.problems
        if rolls:
            found.append(_Found(TableEntry(*rolls, text), row.locate, column))
    return _table(name, found, problems, rows[0].file if rows else "", complete=len(found) == len(rows))


def table_from_foundry(name: str, data: bytes, file: str) -> Table:
    """Read the JSON that Export Data saves for a rollable table, keeping its words and dropping its markup."""
    if len(data) > limits.FILE_BYTES:
        raise Refused(Problem("over-limit", f"a table's file is at most {limits.FILE_BYTES:,} bytes", file=file))
    try:
        results = msgspec.json.decode(data.decode("utf-8-sig"), type=_FoundryTable, strict=False).results
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        message = f"this is not a Foundry RollTable ({error}); right-click the table in Foundry and choose Export Data"
        raise Refused(Problem("unreadable", message, file=file)) from error
    if len(results) > limits.ROWS:
        raise Refused(Problem("over-limit", f"a table has at most {limits.ROWS:,} results; use fewer", file=file))
    found: list[_Found] = []
    problems: list[Problem] = []
    for number, result in enumerate(results, 1):
        locate = partial(_at_result, file, number)
        parts = (plain_text(result.name or ""), plain_text(result.description or result.text or ""))
        text = ": ".join(dict.fromkeys(filter(None, parts)))
        if not 0 < len(text) <= limits.TEXT_LENGTH:
            problems.append(locate(Problem("unreadable", f"give it a text of 1 to {limits.TEXT_LENGTH:,} characters")))
        found.append(_Found(TableEntry(*result.range, text), locate))
    return _table(name, found, problems, file, complete=True)


def warn_if_unreached(table: Table, rules: HouseRules) -> list[Problem]:
    """Warn of a table for a school or sphere that is no magical category, since a turn never rolls on it."""
    module = table.name.partition("-")[0]
    reached = [table_key(f"{module}-{category}") for category in rules.categories]
    if module not in ("wild", "isil") or table.name in reached:
        return []
    message = f"no turn will use {table.name}; for one to use it, name it {join_with_and(reached, 'or')}"
    return [Problem("unreached-table", message)]


def _parse_rolls(text: str) -> tuple[int, int]:
    if not (parts := _RANGE.fullmatch(name_key(text))):
        raise Unreadable(f"'{text}' is not a roll; type one such as 7, 1-33 or 29+, in a cell formatted as text")
    low, high = (100 if part == "00" else int(part) for part in (parts[1], parts[2] or parts[1]))
    return low, _UPWARDS if parts[3] else high


def _parse_top(text: str) -> int:
    return 100 if text == "00" else parse_whole(text)


def _at_result(file: str, number: int, problem: Problem) -> Problem:
    return Problem(problem.code, f"result {number}: {problem.message}", file=file)


def _table(name: str, found: list[_Found], problems: list[Problem], file: str, *, complete: bool) -> Table:
    """Make the table. Its ranges are checked only if it is `complete`, since an unreadable row would show as a gap."""
    key = table_key(name)
    names = table_names()
    span = next((span for known, span in names.items() if re.fullmatch(re.sub("[A-Z]+$", ".+", known), key)), None)
    if span is None or len(key) > limits.NAME_LENGTH:
        message = f"no table '{name}'; choose from {join_with_and(names, 'or')}, with a name in place of the capitals"
        raise Refused(Problem("unknown-table", message), *problems)
    found.sort(key=lambda item: (item.entry.low, item.entry.high))
    refuse_if(problems + (_check_ranges(key, span, found, file) if complete else []))
    return Table(key, tuple(item.entry for item in found))


def _check_ranges(name: str, span: Span, found: list[_Found], file: str) -> list[Problem]:
    problems = []
    covered = span.low - 1
    for item in found:
        low, high = item.entry.low, item.entry.high
        faults = []
        if low > high:
            message = f"{low}-{high} runs backwards; put the low roll first"
            problems.append(item.locate(Problem("unreadable", message, item.column)))
            continue
        top = low if high == _UPWARDS else high
        if (low < span.low and span.top != "open") or (top > span.high and span.top == "fixed"):
            faults.append(("table-range", f"{_rolls(low, high)} is outside {name}, which runs from {span}; change it"))
        if high >= _UPWARDS and span.top == "own":
            faults.append(("table-range", f"the last roll of {name} sets its die; give it an end, as in 91-100"))
        if low > covered + 1:
            faults.append(("table-gap", f"nothing covers {_rolls(covered + 1, low - 1)}; add it or widen a range"))
        elif max(low, span.low) <= min(high, covered):
            faults.append(("table-overlap", f"{_rolls(low, min(high, covered))} is covered twice; narrow a range"))
        problems += [item.locate(Problem(*fault, item.column)) for fault in faults]
        covered = max(covered, high)
    needed = span.low if span.top == "own" else span.high
    if covered < needed:
        message = f"nothing covers {_rolls(covered + 1, needed)}, and {name} runs from {span}; add the missing results"
        problems.append(Problem("table-gap", message, file=file))
    return problems


def _rolls(low: int, high: int) -> str:
    return f"{low}+" if high == _UPWARDS else f"{low}" if low == high else f"{low}-{high}"


def _shown_to_players(markup: str) -> Iterator[str]:
    """The text between the tags, without the secret sections that only a game master sees."""
    secret_depth = 0
    position = 0
    for tag in _TAG.finditer(markup):
        if not secret_depth:
            yield markup[position : tag.start()]
            yield " " if tag["name"] in _BLOCK_TAGS else ""
        position = tag.end()
        classes = " ".join(_CLASSES.findall(tag["attributes"])).split()
        if tag["name"] == "section" and (secret_depth or ("secret" in classes and "revealed" not in classes)):
            secret_depth += -1 if tag["end"] else 1
    if not secret_depth:
        yield markup[position:]


def plain_text(markup: str) -> str:
    """The words that a player would see in a Foundry result's HTML, with its rolls and links spelled out."""
    text = "".join(_shown_to_players(markup))
    # Unescaping comes first, since HTML spells the ampersand of a reference as an entity.
    text = html.unescape(text.replace("&reference[", "&amp;reference["))
    return tidy(_MARKUP.sub(_words, text))


def _words(markup: re.Match[str]) -> str:
    if markup["label"]:
        return markup["label"]
    if markup["link"] is not None:
        return _linked(markup["link"])
    command = (markup["command"] or "").lower()
    if command == "item":
        return _linked(markup["terms"])
    if command not in _NOUNS:
        formula, _, _flavour = markup["terms"].partition("#")
        return formula.strip()

    figures = _test(markup["terms"]) if command in _TESTS else _formula(markup["terms"])
    noun = _NOUNS[command]
    following = markup.string[markup.end() : markup.end() + 10].lstrip().lower()
    is_said_next = following.startswith(noun[:3]) or (command == "concentration" and following.startswith("sav"))
    return figures if is_said_next else f"{figures} {noun}".strip()


def _terms(text: str) -> list[tuple[str, str]]:
    """Each term's key, if it has one, and its value, without those that only say how Foundry shows it."""
    terms = [(term["key"] or "", term["value"].strip('"')) for term in _TERM.finditer(text)]
    return [(key, value) for key, value in terms if key not in _DISPLAY_OPTIONS and value not in _DISPLAY_WORDS]


def _linked(target: str) -> str:
    """What a link points to by name. An export does not say which document an id stands for."""
    words = " ".join(value for key, value in _terms(target))
    address, _, _section = words.partition("#")
    *path, name = address.split(".")
    if path and _DOCUMENT_ID.fullmatch(name.partition(" ")[0]):
        return "(a linked entry)"
    return name


def _test(text: str) -> str:
    """As in `DC 15 Constitution`."""
    difficulty = []
    tested = []
    for key, value in _terms(text):
        if key == "dc" or value.isdecimal() or value.startswith("@"):
            difficulty.append(f"DC {value}" if value.isdecimal() else "the caster's DC")
        else:
            tested.append(" or ".join(_ABBREVIATIONS.get(word.lower(), word.title()) for word in value.split("/")))
    return " ".join([*difficulty, ", ".join(tested)]).strip()


def _formula(text: str) -> str:
    """As in `2d6 fire and 1d4 cold`."""
    return " ".join("and" if value == "&" else value for _, value in _terms(text))
