"""Whatever is typed, each parser gives a value or a problem, and never a traceback."""

from contextlib import suppress
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from loe.engine.model.batches import parse_batches, show_batches
from loe.engine.model.codec import decode, encode
from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.engine.model.submission import Submission
from loe.engine.preview import preview_month
from loe.formats.grid import Cell, Grid, GridRow
from loe.modules.attached import find_module, module_names, parse_memory, parse_settings
from loe.modules.inputs import inputs_of
from loe.reports.data import parse_stamp
from loe.rules.amounts import parse_amounts
from loe.rules.calendar import parse_turn, parse_week
from loe.rules.house import HouseRules
from loe.rules.magic import parse_categories, parse_magic, parse_skill, show_magic
from loe.rules.numbers import format_number, parse_decimal, parse_number, parse_whole
from loe.rules.problems import Refused, Unreadable
from loe.rules.ranks import parse_aoe, parse_range, parse_rank
from loe.rules.text import parse_name
from loe.rules.units import parse_advancement
from loe.workbooks import layout
from loe.workbooks.read.roster.sheets import cells_of, read_roster
from loe.workbooks.read.spreadsheet import Spreadsheet
from loe.workbooks.read.submission import read_submission
from scripts.forms import rows
from tests.support.catalogue import catalogue_of
from tests.support.powers import VAEL

pytestmark = pytest.mark.slow

RULES = HouseRules()
CATALOGUE = catalogue_of()
SITUATION = Situation(0, RULES, {"Vael": 0, "Orm": 1}, catalogue=CATALOGUE)
FIGURES = [
    *("0", "1", "2", "5", "-1", "0.5", "1/3", "1/0", "½", "1,500", "0.00001", "1e9", "1000000000", "9" * 50),
    *("1/999999937", "٣", "²", "nan"),
]
PIECES = [
    *FIGURES,
    *" ,.;+-/#()=\0\n\u2212\u2044\xa0İß",
    *(
        "D",
        "Mov",
        "Mental",
        " level ",
        " and ",
        " Ether",
        "Class ",
        "III",
        " people",
        "Y",
        " M",
        " week ",
        "batch",
        "TL",
    ),
]
TEXT = st.lists(st.sampled_from(PIECES), max_size=7).map("".join) | st.text(max_size=12)

PARSERS = {
    "number": parse_number,
    "number among decimal commas": partial(parse_number, mark=","),
    "whole": parse_whole,
    "decimal": parse_decimal,
    "amounts": parse_amounts,
    "advancement": parse_advancement,
    "area": parse_aoe,
    "month": partial(parse_turn, now=3),
    "week": parse_week,
    "magic": partial(parse_magic, categories=RULES.categories),
    "skill": partial(parse_skill, categories=RULES.categories),
    "categories": partial(parse_categories, categories=RULES.categories),
    "batches": parse_batches,
    "rank": parse_rank,
    "range": parse_range,
    "name": parse_name,
    "stamp": parse_stamp,
}
SPELLINGS = {
    "number": format_number,
    "magic": show_magic,
    "skill": show_magic,
    "batches": show_batches,
    "name": str,
}


@settings(max_examples=600)
@given(TEXT)
def test_a_parser_gives_a_value_that_it_can_read_again_or_a_cause(text):
    for name, parse in PARSERS.items():
        try:
            value = parse(text)
        except Unreadable as error:
            assert str(error)
        else:
            assert name not in SPELLINGS or parse(SPELLINGS[name](value)) == value


def pairs(kind):
    names = st.sampled_from([*inputs_of(kind), "", "zzz"])
    values = st.sampled_from([*FIGURES, "yes", "no", "steady"]) | TEXT
    return st.lists(st.tuples(names, values).map("=".join), max_size=3).map(", ".join) | TEXT


@pytest.mark.parametrize("module", module_names())
@given(st.data())
def test_module_settings_and_memory_that_are_accepted_can_be_played(module, data):
    system = find_module(module)
    mage = {"Name": "Ash", "Rank": "Adept", "Magic": "D4", "Module": module}
    for column, parse, kind in (
        ("Module settings", parse_settings, system.settings),
        ("Module memory", parse_memory, system.memory),
    ):
        with suppress(Unreadable):
            parse(module, text := data.draw(pairs(kind)))
            mage[column] = text
    roster = read_roster(book_of(Mages=[mage], Budget=VAEL["Budget"]), RULES, 0)
    if not roster.problems:
        [result] = play(roster.power, [{"Action": "cast", "Mage": "Ash", "Magic": "D4", "AoE": "II"}])
        assert result.accepted


class Typed:
    """Sheets of text, as a file's would be once unpacked."""

    def __init__(self, sheets):
        self.names, self._sheets = list(sheets), sheets

    def grid(self, name):
        return Grid(
            [
                GridRow(number, {at: Cell.of_text(text) for at, text in enumerate(line, 1) if text})
                for number, line in enumerate(self._sheets[name], 1)
                if any(line)
            ]
        )


def book_of(**tables):
    sheets = {"Power": [["Name", "Vael"]]}
    for name, table in tables.items():
        header = [column.name for sheet in layout.POWER_SHEETS if sheet.name == name for column in sheet.columns]
        sheets[name] = [header, *([str(row.get(column, "")) for column in header] for row in rows(table))]
    return Spreadsheet("Vael.xlsx", Typed(sheets))


def play(power, orders):
    """Two months, after which the power must still be fit to store and to write."""
    submission, _ = read_submission(book_of(Orders=orders), power, SITUATION)
    first = preview_month(power, submission, SITUATION, {})
    later = preview_month(first.power, Submission(), SITUATION.in_month(1), {}).power
    assert decode(encode(later), Power) == later
    cells_of(later, SITUATION)
    return first.report.results


def mangled(samples, sheet):
    """A sound row in which up to three cells are blank, or hold another row's value, a choice, or anything at all."""
    samples = rows(samples)

    def cell(column):
        plausible = ["", *column.choices, *(row[column.name] for row in samples if column.name in row)]
        return st.tuples(st.just(column.name), st.sampled_from(plausible) | st.sampled_from(FIGURES) | TEXT)

    changes = st.lists(st.one_of([cell(column) for column in sheet.columns if not column.shown]), max_size=3)
    return st.builds(lambda row, changed: row | dict(changed), st.sampled_from(samples), changes)


HELD = {
    "Castings": """
        | Name  | Kind        | State     | Magic | Mage  | Unit  | Batch | Ready | Until | Options |
        | Hush  |             | stored    | Men2  | Zoë   |       |       |       |       |         |
        | Gate  |             | preparing | Mov5  | Choir |       |       | Y1 M2 |       | store   |
        | Aegis | enchantment | active    | T3    |       | Guard | 1     |       | Y1 M2 |         |
        | Trap  | enchantment | dormant   | T3    | Wren  | Guard |       |       |       | year    |
        | Skin  | enchantment | stored    | T3    |       | Guard |       |       |       |         |
        | Call  | summoning   | preparing | C1    | Wren  | Wisps |       |       |       |         |
    """,
    "Builds": [{"Unit": "Golems", "Quantity": "2", "Due": "Y1 M2", "Owed": "6"}],
    "Assets": """
        | Name     | Count | Place | Due   | Mage  | Magic |
        | Well     | 2     | Spire |       |       |       |
        | Laborium |       |       | Y1 M2 |       |       |
        | Pact     |       |       |       |       |       |
        | Study    |       |       | M2    | Wren  |       |
        | Novice   |       | Ford  | Y1 M1 | Choir | Mov2  |
    """,
}
ORDERS = """
    | Action   | Mage   | Magic   | AoE | Unit   | Name | Amount     | Target | Phase | For     | Delivery | Repeat  |
    | cast     | Choir  | Sunfall | II  |        |      |            |        | Dawn  |         |          | monthly |
    | prepare  | Ysolde | D5+Mov1 |     |        | Hush |            |        |       |         |          |         |
    | enchant  | Zoë    | T3      |     | Guard  |      |            | #2     |       |         |          |         |
    | summon   | Wren   | C1      |     | Wisps  |      |            |        |       |         |          |         |
    | use      | Ysolde |         |     |        | Skin |            |        |       |         |          |         |
    | charge   | Ysolde |         | III |        | Hush |            |        |       |         |          |         |
    | activate |        |         |     |        | Trap |            |        |       |         |          |         |
    | dispel   |        |         |     |        | Gate |            |        |       |         |          |         |
    | counter  | Zoë    |         |     |        |      |            | Orm    |       |         |          |         |
    | allot    |        |         |     |        |      | 9 Research |        |       |         |          |         |
    | artifice |        |         |     | Golems |      |            |        |       |         |          |         |
    | give     |        |         |     |        | Hush |            | Wren   |       |         |          |         |
    | trade    |        |         |     | Guard  |      |            | Orm    |       | 2 Ether |          |         |
    | spend    |        |         |     |        |      | 1 Ether    |        |       |         |          | 2       |
    | build    |        |         |     | Guard  |      | 1 Wealth   |        |       |         | Y1 M2    |         |
    | disband  |        |         |     | Guard  |      |            |        |       |         |          |         |
"""


@pytest.fixture(scope="module")
def vael():
    roster = read_roster(book_of(**VAEL, **HELD), RULES, 0, catalogue=CATALOGUE)
    assert not roster.problems
    return roster.power


@settings(max_examples=150)
@given(st.lists(mangled(ORDERS, layout.ORDERS), min_size=1, max_size=6))
def test_an_order_runs_or_is_refused_at_a_cell_for_nothing(vael, orders):
    for result in play(vael, orders):
        assert (result.status == "refused") == bool(result.problems)
        assert all(problem.cell for problem in result.problems)
        assert result.accepted or not result.cost


ROSTER_SHEETS = (
    layout.BUDGET,
    layout.MAGES,
    layout.UNITS,
    layout.CASTINGS,
    layout.BUILDS,
    layout.ASSETS,
    layout.SPELLBOOK,
)


@pytest.mark.parametrize("sheet", ROSTER_SHEETS, ids=lambda sheet: sheet.name)
@settings(max_examples=40)
@given(st.data())
def test_a_roster_is_refused_at_its_cells_or_gives_a_power_that_can_be_played(sheet, data):
    sheets = VAEL | HELD
    row = data.draw(mangled(sheets[sheet.name], sheet))
    key = sheet.columns[0].name
    sheets[sheet.name] = [*(other for other in rows(sheets[sheet.name]) if other[key] != row[key]), row]
    roster = read_roster(book_of(**sheets), RULES, 0, catalogue=CATALOGUE)
    assert all(problem.sheet and problem.cell for problem in roster.problems)
    if not roster.problems:
        with suppress(Refused):
            play(roster.power, ORDERS)
