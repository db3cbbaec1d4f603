"""One line of text as the cells of an order, and an order's cells as a line that reads back as them.

A line runs only if every word is accounted for and one order fits. Otherwise it is unread, and may have a suggestion.
"""

import math
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from textwrap import shorten

from loe.engine.model.places import similar_place
from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.orders.actions import ACTIONS, action_named
from loe.engine.orders.columns import ParseContext, is_quoted, read_magic
from loe.engine.orders.names import places_known_to
from loe.engine.orders.order import COLUMNS, IN_SPOKEN_ORDER
from loe.engine.orders.sentences import parser
from loe.engine.orders.sentences.lexicon import Lexicon
from loe.engine.orders.sentences.mentions import Mentions
from loe.engine.orders.sentences.parser import Cells, Parse
from loe.engine.orders.sentences.words import Words
from loe.rules import limits
from loe.rules.magic import check_skill
from loe.rules.numbers import format_number
from loe.rules.problems import Problem, Unreadable
from loe.rules.rows import UNREAD_LINE, Row
from loe.rules.text import join_with_and, name_key, tidy

_LONGEST_LINE = 5 * limits.TEXT_LENGTH
_MOST_WORDS = 500
_shortened = partial(shorten, width=120, placeholder="…")
_LITERAL_CELL = re.compile(rf'({"|".join(COLUMNS)}): "((?:[^"]|"")++)"')
_LITERAL_LINE = re.compile(rf"{_LITERAL_CELL.pattern}(?:; {_LITERAL_CELL.pattern})*")
"""Nothing but headers and quotations, which are taken to the letter."""
_QUOTED_FIELDS = re.compile(r'"[^"]*"(?:[,;] ?(?:"[^"]*"|\d*+))++')
_NEEDS_NO_QUOTES = re.compile(r"\w+(?:(?:[ ./'-]|, | \+ )\w+)*")


class SentenceReader:
    """Reads one power's lines. Making one takes time in proportion to the power, so keep it for a whole post."""

    def __init__(self, power: Power, situation: Situation) -> None:
        self._power = power
        self._situation = situation
        self._places = places_known_to(power, situation)
        self._lexicon = Lexicon(power, situation)
        self.parse = lru_cache(maxsize=4_096)(self._parse)

    def _parse(self, text: str) -> Parse:
        """The likeliest reading of a line that has no markup or list mark, however doubtful, and made whole."""
        line = tidy(text)
        if len(line) > _LONGEST_LINE or (len(line) > _MOST_WORDS and len(Words(line)) > _MOST_WORDS):
            return Parse(objection=f"has over {_MOST_WORDS} words or {_LONGEST_LINE:,} characters")
        if _LITERAL_LINE.fullmatch(line):
            cells = {column: text.replace('""', '"') for column, text in _LITERAL_CELL.findall(line)}
            return Parse((cells,), is_verb_sure=True)
        parse = parser.parse(Mentions(line.replace('"', "") if _QUOTED_FIELDS.fullmatch(line) else line, self._lexicon))
        if not parse.orders:
            return parse
        first, *others = (self._spelt_out(dict(cells), line) for cells in parse.orders)
        assumed = {column: value for column, value in self._assumptions(first).items() if value}
        doubted = (*parse.doubted, *(f"its {column}" for column in assumed))
        return parse._replace(orders=(first | assumed, *others), doubted=doubted)

    def read(self, text: str) -> Row:
        """Return the row of a line that is to be one order. See `rows`."""
        first, *others = self.rows(text)
        return unread(text, "holds more than one order") if others else first

    def rows(self, text: str) -> tuple[Row, ...]:
        """Return the line's orders; or one row that has the line itself, an `unreadable` problem and any suggestion.

        What is wrong with a value, or missing and not to be guessed, is left for the engine to say.
        """
        parse = self.parse(text)
        if parse.is_sure:
            return tuple(Row({name: cells[name] for name in COLUMNS if name in cells}) for cells in parse.orders)
        why = f"leaves a doubt about {_shortened(join_with_and(parse.doubted)) or 'which order it is'}"
        if parse.left_out:
            why = f"has words that are not understood: {_shortened(', '.join(map(repr, parse.left_out)))}"
        return (unread(text, parse.objection or why, self.suggestion(text), parse.left_out),)

    def suggestion(self, text: str) -> str:
        """Return the sentence of the likeliest order, if that is one whole order."""
        parse = self.parse(text)
        if parse.objection or parse.has_stranger or len(parse.orders) != 1:
            return ""
        cells = {column: value for column, value in parse.orders[0].items() if (column, value) != ("Capabilities", "1")}
        action = ACTIONS.get(cells.get("Action", ""))
        is_whole = action and all(cells.keys() & choice for choice in action.choices)
        return sentence(cells, self) if is_whole else ""

    def respelt(self, cells: Cells) -> str:
        """Return the order's sentence with the known place that its own may be a slip for. Empty if it is no slip."""
        meant = not is_quoted(cells["Place"]) and similar_place(cells["Place"], self._places)
        return sentence({**cells, "Place": meant}, self) if meant else ""

    def _spelt_out(self, cells: dict[str, str], line: str) -> dict[str, str]:
        """A place keeps the quotation marks that tell it from a known one. `all` is a number, or for a move, blank."""
        place = cells.get("Place", "")
        if similar_place(place, self._places) and re.search(f"[\"'\u2018\u201c]{re.escape(place)}", line):
            cells["Place"] = f'"{place}"'
        if cells.get("Quantity") == "all":
            unit = self._power.units.get(name_key(cells.get("Unit", "")))
            count = unit.owned if unit else len(self._power.members(cells.get("Mage", "")))
            if ACTIONS[cells["Action"]].idiom.several:
                del cells["Quantity"]
            elif count:
                cells["Quantity"] = format_number(count)
        return cells

    def _assumptions(self, cells: Cells) -> dict[str, str]:
        """What the order needs and does not say, where the power has only one likely answer."""
        action, options, assumed = ACTIONS[cells["Action"]], cells.get("Options", ""), {}
        if action.name == "summon" and "Magic" not in cells:
            assumed["Magic"] = self._magic_to_summon(cells)
        if "Vessel" in cells and "store" in action.options and "store" not in options and action.name != "prepare":
            assumed["Options"] = ", ".join(filter(None, (options, "store")))
        if "Place" in cells and not is_quoted(cells["Place"]):
            assumed["Place"] = similar_place(cells["Place"], self._places) or ""
        if "Mage" in action.needs and "Mage" not in cells:
            assumed["Mage"] = self._only_mage({**cells, **assumed})
        return assumed

    def _magic_to_summon(self, cells: Cells) -> str:
        if not (unit := self._power.units.get(name_key(cells.get("Unit", "")))):
            return ""
        skill = next((mage.magic for mage in self._power.members(cells.get("Mage", ""))), self._power.skill)
        level = max(1, math.ceil(unit.design.advancement))
        return next((f"{each} {level}" for each in (*unit.design.schools, *skill) if skill.get(each, 0) >= level), "")

    def _only_mage(self, cells: Cells) -> str:
        """Whoever holds the casting, or the only one who can do the magic."""
        power, name = self._power, name_key(cells.get("Name", ""))
        able = [casting.mage for casting in power.castings.values() if name_key(casting.name) == name][:1]
        with suppress(Unreadable, KeyError):
            magic = read_magic(cells["Magic"], ParseContext(power.spellbook, self._situation))
            active = (mage for mage in power.mages.values() if mage.status == "active")
            able = [mage.circle or mage.name for mage in active if not check_skill(mage.name, mage.magic, magic)]
        return able[0] if len(set(able)) == 1 else ""


def unread(text: str, why: str, suggestion: str = "", left_out: Iterable[str] = ()) -> Row:
    """Make the row of a line that does not run. `why` follows the line, as in `asks a question`."""
    line = tidy(text)
    way_out = f"if you mean '{suggestion}', send that" if suggestion else "write it as one plain order, or take it out"
    problem = Problem("unreadable", f"'{_shortened(line)}' {why}; {way_out}", "Action")
    cells = {UNREAD_LINE: line[: limits.TEXT_LENGTH]}
    return Row(cells, problems=(problem,), suggestion=suggestion, left_out=tuple(left_out) if suggestion else ())


def sentence(cells: Mapping[str, str], reader: SentenceReader | None = None) -> str:
    """Write the whole order, as in `cast Destruction 4 class III by Ysolde, repeat monthly; Note: the ford`.

    It is tried on the `reader`, and what would be misread goes in quotation marks or after its header. Pass the power's
    own: without one, a name that means two things to that power may not read back.
    """
    if UNREAD_LINE in cells:
        return cells[UNREAD_LINE]
    parse = (reader or SentenceReader(Power(0, ""), Situation(0))).parse
    given = {column.name: cells[column.name] for column in IN_SPOKEN_ORDER if cells.get(column.name)}

    if not (action := action_named(given.get("Action", ""))):
        return _headed(given, quoted=True)

    def reads_back(line: str) -> bool:
        bare = {"Place": given["Place"][1:-1]} if is_quoted(given.get("Place", "")) else {}
        return parse(line).is_sure and parse(line).orders in ((given,), (given | bare,))

    given["Action"] = action.name
    templates = {name: template for name in given if (template := COLUMNS[name].phrase_among(action.phrases))}
    phrases = {name: template.format(given[name]) for name, template in templates.items()}
    if reads_back(line := _line(given, phrases)):
        return line
    plain, phrases = phrases, {}
    for name, template in templates.items():
        tried = ({name: plain[name]}, {name: template.replace("'", "").format(_quote(given[name]))})
        phrases |= next((each for each in tried if reads_back(_line(given, phrases | each, quoted=True))), {})
    lines = (_line(given, phrases), _line(given, phrases, quoted=True))
    return next(filter(reads_back, lines), _headed(given, quoted=True))


def _line(cells: Cells, phrases: Cells, *, quoted: bool = False) -> str:
    """The summary's phrases, the others after commas, and then each cell that has no phrase after its header."""
    summary = " ".join((cells["Action"], *(phrase for name, phrase in phrases.items() if COLUMNS[name].summarised)))
    spoken = ", ".join((summary, *(phrase for name, phrase in phrases.items() if not COLUMNS[name].summarised)))
    rest = {name: text for name, text in cells.items() if name not in (*phrases, "Action")}
    return f"{spoken}; {_headed(rest, quoted=quoted)}" if rest else spoken


def _headed(cells: Cells, *, quoted: bool = False) -> str:
    return "; ".join(
        f"{name}: {cells[name] if not quoted and _NEEDS_NO_QUOTES.fullmatch(cells[name]) else _quote(cells[name])}"
        for name in COLUMNS
        if name in cells
    )


def _quote(text: str) -> str:
    """Make any text one word. A quotation mark within it is doubled."""
    return '"{}"'.format(text.replace('"', '""'))
