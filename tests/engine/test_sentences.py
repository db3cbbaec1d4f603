"""Orders as lines of text: what players write is read, what is doubtful is refused, and what is shown reads back."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from loe.engine.model.power import Spell
from loe.engine.model.situation import Situation
from loe.engine.model.submission import OrderFile, Submission
from loe.engine.orders.actions import ACTIONS, summarise
from loe.engine.orders.order import COLUMNS, OPTIONS, read_order
from loe.engine.orders.sentences import SentenceReader, sentence
from loe.engine.preview import preview_month
from loe.rules.rows import Cells, Row
from loe.rules.text import tidy
from tests.support.harness import Play, sent

MAGES = """
    | Name            | Rank     | Magic       | Count | Place       |
    | Ysolde          | Oracle   | D5, Move 4  |       | Stonebridge |
    | Corvane         | Archmage | Tr4, Cr4    |       |             |
    | Ember Choir     | Adept    | D3, Move 2  | 3     |             |
    | The Heron Queen | Master   | D3          |       |             |
"""
UNITS = """
    | Name           | Kind          | Base cost | Advancement | Batches |
    | Spire Guard    | technological | 1         | 2           | 4       |
    | Golems         | artificed     | 1         | 3           |         |
    | Men at Arms    | technological | 1         | 1           | 2       |
    | Imps           | summoned      | 1         | 2           |         |
"""
POWER = Play(Mages=MAGES, Units=UNITS).power()
POWER.spellbook = {"sunfall": Spell("Sunfall", "Destruction 4 + Movement 3")}
SITUATION = Situation(1, powers={"Vael": POWER.id, "Oshkai": POWER.id + 1})
READER = SentenceReader(POWER, SITUATION)


def cells(order):
    return sent("", [order]).rows[0].cells


WRITTEN = {
    "cast Destruction 3 class II by Ember Choir": "cast | Magic=Destruction 3 | AoE=II | Mage=Ember Choir",
    "Ysolde prepares “Dawn”, Destruction 4 + Movement 3, AoE III.": (
        "prepare | Mage=Ysolde | Name=Dawn | Magic=Destruction 4 + Movement 3 | AoE=III"
    ),
    "Corvane enchants 2x Spire Guard with Transmogrification 3 (dormant)": (
        "enchant | Mage=Corvane | Quantity=2 | Unit=Spire Guard | Magic=Transmogrification 3 | Options=dormant"
    ),
    "Corvane enchants Men at Arms #1-2 with Tr3 for a year": (
        "enchant | Mage=Corvane | Unit=Men at Arms | Target=#1-2 | Magic=Tr3 | Options=year"
    ),
    "enchant 2 batches of Spire Guard, Transmog 3, ML4, by Corvane": (
        "enchant | Quantity=2 | Unit=Spire Guard | Magic=Transmog 3 | ML=4 | Mage=Corvane"
    ),
    "Ysolde - cast Destruction 4 (AoE III)": "cast | Mage=Ysolde | Magic=Destruction 4 | AoE=III",
    "Ysolde casts D4, AoE class III": "cast | Mage=Ysolde | Magic=D4 | AoE=III",
    "Ysolde casts D4 on 500 people": "cast | Mage=Ysolde | Magic=D4 | AoE=500 people",
    "Ysolde casts D4; Place: ford by night, class II": "cast | Mage=Ysolde | Magic=D4 | Place=ford by night | AoE=II",
    "Ysolde casts D4; Name: Last Year": "cast | Mage=Ysolde | Magic=D4 | Name=Last Year",
    "Corvane enchants Stonebridge with Tr3": "enchant | Mage=Corvane | Place=Stonebridge | Magic=Tr3",
    "Artifice two batches of Golems": "artifice | Quantity=2 | Unit=Golems",
    "Allot 4 Research": "allot | Amount=4 Research",
    "artifice Golems × 1": "artifice | Unit=Golems | Quantity=1",
    "We artifice 1 Golem using geodes": "artifice | Unit=Golems | Quantity=1 | Options=geodes",
    "Vael gives 5 Ether and 2 Geodes to Oshkai!": "give | Amount=5 Ether and 2 Geodes | Target=Oshkai",
    "give to Oshkai 1,000 Ether every month": "give | Amount=1,000 Ether | Target=Oshkai | Repeat=monthly",
    "give Oshkai 5 Ether": "give | Target=Oshkai | Amount=5 Ether",
    "give 2 Sunfall to Oshkai": "give | Quantity=2 | Name=Sunfall | Target=Oshkai",
    "trade 5 Ether with Oshkai for 3 Geodes, 1 Hush": "trade | Amount=5 Ether | Target=Oshkai | For=3 Geodes, 1 Hush",
    "build 2 Spire Guard for 10 PP by Y1 M6": "build | Quantity=2 | Unit=Spire Guard | Amount=10 PP | Delivery=Y1 M6",
    "cast; Mage: Ember Choir; Magic: Movement 2; AoE: I; Repeat: monthly": (
        "cast | Mage=Ember Choir | Magic=Movement 2 | AoE=I | Repeat=monthly"
    ),
    "Caster: Ysolde, Action: cast, Spell: D4, Area of Effect: 3": "cast | Mage=Ysolde | Magic=D4 | AoE=3",
    "Ysolde casts D3, Target: Oshkai, class III": "cast | Mage=Ysolde | Magic=D3 | Target=Oshkai | AoE=III",
    "spend 2 Ether. Note: for the fair, twice as big": "spend | Amount=2 Ether | Note=for the fair, twice as big",
    "Ysolde: cast Sunfall at the north gate": "cast | Mage=Ysolde | Magic=Sunfall | Place=the north gate",
    "Ysolde will cast 'Sunfall' twice in Stonebridge": (
        "cast | Mage=Ysolde | Magic=Sunfall | Quantity=2 | Place=Stonebridge"
    ),
    "Ember Choir 2 is casting Destruction III x2 on the enemy fleet in round 1": (
        "cast | Mage=Ember Choir 2 | Magic=Destruction III | Quantity=2 | Target=the enemy fleet | Phase=round 1"
    ),
    "Heron Queen casts Level 3 Destruction (500 people) in March": (
        "cast | Mage=The Heron Queen | Magic=Level 3 Destruction | AoE=500 people | Month=March"
    ),
    "ysolde casts destruction 4 - class iii - doomsday (6 Ether)": (
        "cast | Mage=ysolde | Magic=destruction 4 | AoE=iii | Options=doomsday | Claimed cost=6 Ether"
    ),
    "Corvane summons ½ Imps with Creation 3 for 3 months": (
        "summon | Mage=Corvane | Quantity=½ | Unit=Imps | Magic=Creation 3 | Repeat=3"
    ),
    "Ysolde uses Old Thunder against Oshkai at far range": (
        "use | Mage=Ysolde | Name=Old Thunder | Target=Oshkai | Range=far"
    ),
    "spend 5 Ether on a festival": "spend | Amount=5 Ether | Note=a festival",
    "Pay 4 PP for road repairs for 3 months": "spend | Amount=4 PP | Note=road repairs | Repeat=3",
    "pay Oshkai 5 Ether a month": "give | Target=Oshkai | Amount=5 Ether | Repeat=monthly",
    "send 5 Ether to Oshkai": "give | Amount=5 Ether | Target=Oshkai",
    "send 2 Spire Guard to Northgate": "move | Quantity=2 | Unit=Spire Guard | Place=Northgate",
    "recruit 2 Spire Guard, ready by March": "build | Quantity=2 | Unit=Spire Guard | Delivery=March",
    "move Choir to Northgate": "move | Mage=Choir | Place=Northgate",
    "Ysolde casts D3 during Assault": "cast | Mage=Ysolde | Magic=D3 | Phase=Assault",
    'Ysolde casts D3 in "secret"': "cast | Mage=Ysolde | Magic=D3 | Phase=secret",
    "dispel \u2018Ysolde\u2019s Wrath\u2019": "dispel | Name=Ysolde\u2019s Wrath",
}


@pytest.mark.parametrize(("line", "order"), WRITTEN.items())
def test_an_order_is_read_as_players_write_it(line, order):
    row = READER.read(line)
    assert (row.cells, row.problems, row.warnings) == (cells(order), (), ())


@pytest.mark.parametrize(
    ("ending", "taken"),
    [
        ("in secret", "'secret' was taken for the name of a Phase"),
        ("in Northgate", "'Northgate' was taken for the name of a Phase"),
        ("at Oshkai", "'Oshkai' was taken for the name of a Place"),
        ("at will", "'will' was taken for the name of a Place"),
        ("on purpose", "'purpose' was taken for the name of a Target"),
    ],
)
def test_words_that_may_be_no_name_are_pointed_out(ending, taken):
    warnings = played(f"Ysolde casts D3 {ending}").warnings
    assert [warning.code for warning in warnings if taken in warning.message] == ["guessed-name"]


@pytest.mark.parametrize(
    ("line", "named"),
    [
        (
            "Corvane casts Destruction 2 twice as hard",
            "'as hard' is not understood after 'Corvane casts Destruction 2 twice'",
        ),
        ("give 5 Ether to Oshkai tomorrow", "'tomorrow'"),
        ("give 5 Ether to oshkai soon", "'soon'"),
        ("give 5 Ether to Oshkai if they agree", "'if they agree'"),
        ("Never give 5 Ether to Oshkai", "'Never'"),
        ("She would give 50 Ether to Oshkai", "'She would'"),
        ("give 5 Ether to Oshkai?", "'?'"),
        ("Ysolde casts D3 at the ford doomsdy", "'doomsdy'"),
        ("Ysolde casts D3 at Karsk Ford harder", "'harder'"),
        ("Ysolde casts D3 next month", "'next month'"),
        ("Ysolde casts D3 (2)", "'2)'"),
        ("Ysolde casts D3 by Corvane", "second Mage"),
        ("give 5 Ether to Oshkai and spend 2 Ether", "'spend 2 Ether'"),
        ("cast D3 by Ysolde and Corvane", "'Corvane'"),
        ("spend 1 PP \U0001f469\u200d\U0001f680", "is not understood after 'spend 1 PP'"),
        ("Ysolde casts D3 in Febuary", "'in Febuary'"),
        ("spend 5 Ether on roads forever", "'forever'"),
        ("spend 5 Ether on Roads M3", "'M3'"),
        ("spend 5 Ether for March", "'for March'"),
        ("pay 5 Ether to Oshkai for the horses", "begin it with give or spend"),
        ("send 2 Spire Guard to Oshkai", "two ways"),
        ("Ysolde csat D3", "did you mean cast?"),
        ("quiet month from me", "has no action"),
        ("cast " * 600, "at most 500 words"),
    ],
)
def test_what_is_not_understood_refuses_its_line_and_is_named(line, named):
    [problem] = READER.read(line).problems
    assert problem.code == "unreadable"
    assert named in problem.message


def test_two_readings_refuse_the_line_and_are_both_given():
    [problem] = READER.read("enchant Tr3 by Ember Choir 2 Spire Guard").problems
    assert "'Mage: Ember Choir 2'" in problem.message
    assert "'Mage: Ember Choir; Quantity: 2'" in problem.message


def played(line):
    orders = OrderFile("post", line, (READER.read(line),))
    [result] = preview_month(POWER, Submission(orders), SITUATION, {}).report.results
    return result


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("Ysold casts Destruction 3", "did you mean Ysolde?"),
        ("cast Destruction 3 by Ember Chior", "did you mean Ember Choir?"),
        ("Corvane enchants 2 Spire Gard with Tr3", "did you mean Spire Guard?"),
        ("Ysolde casts Destrction 3 + Move 2", "did you mean Destruction?"),
        ("Ysolde casts Sunfal", "did you mean Sunfall?"),
        ("give 5 Ethr to Oshkai", "did you mean Ether?"),
        ("give -5 Ether to Oshkai", "not above zero"),
        ("Ysolde casts D3 class VII", "'VII' is not an area"),
        ("Ysolde casts D3 in Y1 M1", "Y1 M1 has passed"),
        ("Corvane enchants Spire Guard with Tr3 class II", "only spells take an area"),
        ("Ysolde casts D3 in Turn 3", "not a month of the game"),
        ("cast Destruction 3", "needs its Mage"),
    ],
)
def test_a_fault_in_a_value_is_left_for_the_engine_to_explain(line, advice):
    assert any(advice in problem.message for problem in played(line).problems)


@pytest.mark.slow
def test_an_order_with_every_column_reads_back():
    order = {"Action": "cast"} | {column: "of; no 'sense'" for column in COLUMNS if column != "Action"}
    assert READER.read(sentence(order, READER)).cells == order


def test_a_refused_line_is_shown_as_it_was_typed_with_one_problem():
    result = played("Ysolde casts D3 with gusto and verve")
    assert (result.summary, len(result.problems)) == ("Ysolde casts D3 with gusto and verve", 1)


@pytest.mark.parametrize(
    ("order", "line"),
    [
        ("cast | Mage=Ysolde | Magic=Destruction 4 | AoE=III", "cast Destruction 4 class III by Ysolde"),
        (
            "prepare | Mage=Ysolde | Magic=Sunfall | Vessel=a ruby | Repeat=monthly | Note=for the war",
            "prepare Sunfall by Ysolde, kept in a ruby, repeat monthly; Note: for the war",
        ),
        ("cast | Mage=Ysolde | Magic=D4 | Place=ford by night", 'cast D4 by Ysolde at "ford by night"'),
        ('spend | Amount=1 PP | Note=say "no"; go', 'spend 1 PP; Note: "say ""no""; go"'),
        ("frolic | Mage=Ysolde", "Action: frolic; Mage: Ysolde"),
    ],
)
def test_a_sentence_gives_every_cell_and_quotes_only_what_it_must(order, line):
    assert sentence(cells(order), READER) == sentence(cells(order)) == line


USUAL = {
    "Mage": ["Ysolde", "Ember Choir", "Ember Choir 2", "The Heron Queen"],
    "Magic": ["Destruction 4 + Movement 3", "D3", "Sunfall"],
    "AoE": ["0", "III", "2", "Class III", "500 people", "capital ship"],
    "Unit": ["Spire Guard", "Men at Arms"],
    "Quantity": ["2", "1/2", "0.5"],
    "Options": list(OPTIONS),
    "Name": ["Dawn", "Wrath of the Sun", "Ysolde's Gift"],
    "Amount": ["5 Ether", "5 Ether, 1 Geode"],
    "Target": ["Oshkai", "#1-3", "enemy fleet"],
    "Phase": ["round 1", "Assault"],
    "Place": ["Stonebridge", "the ford"],
    "For": ["3 Geodes, 1 Hush"],
}
PIECES = [
    *(
        "by",
        "to",
        "at",
        "in",
        "class",
        "x",
        "×",
        "2",
        "III",
        "cast",
        "give",
        "Note:",
        "Mage:",
        "the",
        "year",
        "Sunfall",
    ),
    *("Ysolde", "Golems", "Oshkai", "5 Ether", "D3", "M3", "Ford", "twice", "#1", "-", "½"),
    *("'", '"', "“", "”", "\u2019", ";", ",", ":", ".", "(", ")", "{}", "\\", "\u200d"),
]
SPACED = st.lists(st.sampled_from(PIECES), min_size=1, max_size=5)
AWKWARD = (SPACED.map(" ".join) | SPACED.map("".join) | st.text(max_size=8)).map(tidy).filter(bool)


def meaning(row):
    return read_order(Cells(row), row.cells.get("Action"), POWER.spellbook, SITUATION)


@st.composite
def usual_orders(draw):
    action = draw(st.sampled_from(list(ACTIONS.values())))
    columns = [draw(st.sampled_from(choice)) for choice in action.choices]
    columns += [column for column in action.takes if draw(st.booleans())]
    values = {column: draw(st.sampled_from(USUAL[column])) for column in columns if column in USUAL}
    return {"Action": action.name} | values


@st.composite
def any_orders(draw):
    others = st.sampled_from([column for column in COLUMNS if column != "Action"])
    return draw(usual_orders()) | draw(st.dictionaries(others, AWKWARD, max_size=4))


@pytest.mark.slow
@settings(max_examples=300)
@given(any_orders())
def test_any_orders_sentence_reads_back_as_that_order(order):
    assert READER.read(sentence(order, READER)).cells == order


@pytest.mark.slow
@settings(max_examples=300)
@given(usual_orders())
def test_a_summary_reads_back_too(order):
    summarised = {column: text for column, text in order.items() if column == "Action" or COLUMNS[column].summarised}
    assert meaning(READER.read(summarise(order))) == meaning(Row(summarised))


@pytest.mark.slow
@settings(max_examples=300)
@given(st.sampled_from(["", *ACTIONS]), st.lists(AWKWARD, max_size=5))
def test_any_line_gives_cells_or_a_problem_with_a_way_out(verb, pieces):
    row = READER.read(" ".join((verb, *pieces)))
    assert all("; " in problem.message for problem in row.problems)
    assert row.problems or row.cells.keys() <= COLUMNS.keys()
