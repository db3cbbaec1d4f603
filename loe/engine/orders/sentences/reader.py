"""One line of text as the cells of an order, and an order's cells as a line that reads back as them.

A line runs only if every word is accounted for and one order fits. Otherwise it is unread, and may have a suggestion.
"""

import math
import re
from collections.abc import Iterable, Mapping

from loe.engine.model.holdings import Mage
from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.orders.actions import ACTIONS, action_named
from loe.engine.orders.actions.cast import PREPARE
from loe.engine.orders.columns import ParseContext, is_quoted, read_magic
from loe.engine.orders.order import COLUMNS, IN_SPOKEN_ORDER
from loe.engine.orders.sentences.parser import Cells, Parse, Parser
from loe.engine.orders.sentences.words import Words, quote
from loe.rules import limits
from loe.rules.magic import check_skill
from loe.rules.numbers import format_number
from loe.rules.problems import Problem, Unreadable
from loe.rules.rows import UNREAD_LINE, Row
from loe.rules.text import join_with_and, name_key, tidy

LONGEST_LINE = 5 * limits.TEXT_LENGTH
MOST_WORDS = 500
_AS_BLANK = ("Capabilities", "1")
_MOST_QUOTED = 120
_LITERAL_CELL = re.compile(rf'({"|".join(COLUMNS)}): "((?:[^"]|"")++)"')
_LITERAL_LINE = re.compile(rf"{_LITERAL_CELL.pattern}(?:; {_LITERAL_CELL.pattern})*")
_NEEDS_NO_QUOTES = re.compile(r"\w+(?:(?:[ ./'-]|, | \+ )\w+)*")


class SentenceReader:
    """Reads one power's lines. Making one takes time in proportion to the power, so keep it for a whole post."""

    def __init__(self, power: Power, situation: Situation) -> None:
        self._power = power
        self._situation = situation
        self._parser = Parser(power, situation)

    def parse(self, text: str) -> Parse:
        """Return the likeliest reading of a line that has no markup or list mark, however doubtful."""
        line = tidy(text)
        if len(line) > LONGEST_LINE or (len(line) > MOST_WORDS and len(Words(line)) > MOST_WORDS):
            return Parse(objection=f"has over {MOST_WORDS} words or {LONGEST_LINE:,} characters")
        if _LITERAL_LINE.fullmatch(line):
            cells = {column: text.replace('""', '"') for column, text in _LITERAL_CELL.findall(line)}
            return Parse((cells,), is_verb_sure=True, is_literal=True)
        return self._parser.parse(line)

    def read(self, text: str) -> Row:
        """Return the row of a line that is to be one order. See `rows`."""
        first, *others = self.rows(text)
        return unread(text, "holds more than one order") if others else first

    def rows(self, text: str) -> tuple[Row, ...]:
        """Return the line's orders; or one row that has the line itself, an `unreadable` problem and any suggestion.

        What is wrong with a value, or missing and not to be guessed, is left for the engine to say.
        """
        return self.rows_of(self.parse(text), text)

    def rows_of(self, parse: Parse, text: str) -> tuple[Row, ...]:
        """Do the same for a line that has been parsed."""
        if parse.objection or not parse.orders:
            return (unread(text, parse.objection or "has no action"),)
        orders = [cells if parse.is_literal else self._with_whole_count(cells) for cells in parse.orders]
        assumed = {} if parse.is_literal else self._assumptions(orders[0])
        if parse.is_sure and not assumed:
            return tuple(Row({column: cells[column] for column in COLUMNS if column in cells}) for cells in orders)
        cells = {column: value for column, value in {**orders[0], **assumed}.items() if (column, value) != _AS_BLANK}
        needs = ACTIONS[cells["Action"]].choices if cells.get("Action") in ACTIONS else [()]
        is_whole = len(orders) == 1 and not parse.has_stranger and all(cells.keys() & choice for choice in needs)
        suggestion = sentence(cells, self) if is_whole else ""
        return (unread(text, _doubt(parse, assumed), suggestion, parse.left_out),)

    def _with_whole_count(self, cells: Cells) -> Cells:
        """`all` is what a move does with no Quantity, and for any other order, as many as the power has."""
        if cells.get("Quantity") != "all" or cells.get("Action") not in ACTIONS:
            return cells
        others = {column: value for column, value in cells.items() if column != "Quantity"}
        unit = self._power.units.get(name_key(cells.get("Unit", "")))
        count = unit.owned if unit else len(self._power.members(cells.get("Mage", "")))
        if ACTIONS[cells["Action"]].idiom.several:
            return others
        return others | {"Quantity": format_number(count)} if count else cells

    def _assumptions(self, cells: Cells) -> dict[str, str]:
        """What the order needs and does not say, where the power has only one likely answer."""
        action = ACTIONS.get(cells.get("Action", ""))
        missing = [need for need in action.needs if need not in cells] if action else []
        is_released = (
            action and "store" in action.options and "store" not in cells.get("Options", "") and action is not PREPARE
        )
        assumed = {}
        if "Magic" in missing:
            assumed["Magic"] = self._magic_to_summon(cells)
        if is_released and "Vessel" in cells:
            assumed["Options"] = ", ".join(filter(None, (cells.get("Options"), "store")))
        if "Place" in cells and not is_quoted(cells["Place"]):
            assumed["Place"] = self._parser.lexicon.place_like(cells["Place"]) or ""
        if "Mage" in missing:
            assumed["Mage"] = self._only_mage({**cells, **assumed})
        return {column: value for column, value in assumed.items() if value}

    def _magic_to_summon(self, cells: Cells) -> str:
        unit = self._power.units.get(name_key(cells.get("Unit", "")))
        if not unit or cells["Action"] != "summon":
            return ""
        skill = next((mage.magic for mage in self._power.members(cells.get("Mage", ""))), self._power.skill)
        level = max(1, math.ceil(unit.design.advancement))
        schools = [school for school in (*unit.design.schools, *skill) if skill.get(school, 0) >= level]
        return f"{schools[0]} {level}" if schools else ""

    def _only_mage(self, cells: Cells) -> str:
        """Whoever holds the casting, or the only one who can do the magic."""
        if "Magic" not in cells:
            return next((casting.mage for casting in self._parser.lexicon.castings(cells.get("Name", ""))), "")
        try:
            magic = read_magic(cells["Magic"], ParseContext(self._power.spellbook, self._situation))
        except Unreadable:
            return ""

        def is_able(mage: Mage) -> bool:
            return mage.status == "active" and not check_skill(mage.name, mage.magic, magic)

        able = {mage.circle or mage.name for mage in self._power.mages.values() if is_able(mage)}
        return able.pop() if len(able) == 1 else ""

    def reads_back(self, line: str, cells: Cells) -> bool:
        """Say whether the line is sure to give just those cells."""
        parse = self.parse(line)
        return parse.is_sure and parse.orders == (cells,)

    def assumes(self, cells: Cells) -> bool:
        """Say whether a sentence of those cells would be offered with more in it."""
        return bool(self._assumptions(cells)) or cells.get("Quantity") == "all"


def unread(text: str, why: str, suggestion: str = "", left_out: Iterable[str] = ()) -> Row:
    """Make the row of a line that does not run. `why` follows the line, as in `asks a question`."""
    line = tidy(text)
    way_out = f"if you mean '{suggestion}', send that" if suggestion else "write it as one plain order, or take it out"
    problem = Problem("unreadable", f"'{_short(line)}' {why}; {way_out}", "Action")
    cells = {UNREAD_LINE: line[: limits.TEXT_LENGTH]}
    return Row(cells, problems=(problem,), suggestion=suggestion, left_out=tuple(left_out) if suggestion else ())


def _doubt(parse: Parse, assumed: Cells) -> str:
    if parse.left_out:
        return f"has words that are not understood: {_short(', '.join(map(repr, parse.left_out)))}"
    if parse.doubted:
        return f"leaves a doubt about {_short(join_with_and(map(repr, parse.doubted)))}"
    if parse.rival:
        return f"can be read two ways, the other being '{_short(_headed(parse.rival))}'"
    return f"leaves a doubt about its {join_with_and(assumed)}" if assumed else "does not say plainly which order it is"


def _short(text: str) -> str:
    return text if len(text) <= _MOST_QUOTED else f"{text[:_MOST_QUOTED]}…"


def sentence(cells: Mapping[str, str], reader: SentenceReader | None = None) -> str:
    """Write the whole order, as in `cast Destruction 4 class III by Ysolde, repeat monthly; Note: the ford`.

    It is tried on the `reader`, and what would be misread goes in quotation marks or after its header. Pass the power's
    own: without one, a name that means two things to that power may not read back.
    """
    if UNREAD_LINE in cells:
        return cells[UNREAD_LINE]
    reader = reader or SentenceReader(Power(0, ""), Situation(0))
    given = {column.name: cells[column.name] for column in IN_SPOKEN_ORDER if cells.get(column.name)}
    if not (action := action_named(given.get("Action", ""))):
        return _headed(given, quoted=not reader.reads_back(_headed(given), given))
    given.pop("Action")
    to_the_letter = _headed({"Action": action.name, **given}, quoted=True)
    if reader.assumes({"Action": action.name, **given}):
        return to_the_letter

    def reads_back(phrases: Cells, *, quoted: bool = False) -> bool:
        return reader.reads_back(_line(action.name, phrases, given, quoted=quoted), {"Action": action.name, **given})

    templates = {name: COLUMNS[name].phrase_among(action.phrases) for name in given}
    phrases = {name: templates[name].format(text) for name, text in given.items() if templates[name]}
    if not reads_back(phrases):
        plain, phrases = phrases, {}
        for name in plain:
            tried = (plain[name], templates[name].replace("'", "").format(quote(given[name])))
            phrases |= next(({name: each} for each in tried if reads_back(phrases | {name: each}, quoted=True)), {})
        if not reads_back(phrases):
            is_enough = reads_back(phrases, quoted=True)
            return _line(action.name, phrases, given, quoted=True) if is_enough else to_the_letter
    return _line(action.name, phrases, given)


def _line(verb: str, phrases: Cells, cells: Cells, *, quoted: bool = False) -> str:
    """The summary's phrases, the others after commas, and then each cell that has no phrase after its header."""
    summary = " ".join((verb, *(phrase for name, phrase in phrases.items() if COLUMNS[name].summarised)))
    spoken = ", ".join((summary, *(phrase for name, phrase in phrases.items() if not COLUMNS[name].summarised)))
    rest = {name: text for name, text in cells.items() if name not in phrases}
    return f"{spoken}; {_headed(rest, quoted=quoted)}" if rest else spoken


def _headed(cells: Cells, *, quoted: bool = False) -> str:
    texts = {column: cells[column] for column in COLUMNS if column in cells}
    return "; ".join(
        f"{name}: {text if not quoted and _NEEDS_NO_QUOTES.fullmatch(text) else quote(text)}"
        for name, text in texts.items()
    )
