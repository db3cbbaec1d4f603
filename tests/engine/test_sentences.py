"""Orders as lines of text: what players write is read, what is doubtful is refused, and what is shown reads back."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from loe.engine.model.submission import Submission
from loe.engine.orders.action import Trait
from loe.engine.orders.actions import ACTIONS, summarise
from loe.engine.orders.columns import OPTIONS
from loe.engine.orders.order import COLUMNS, read_order
from loe.engine.orders.sentences import SentenceReader, sentence
from loe.engine.preview import preview_month
from loe.rules.house import HouseRules
from loe.rules.rows import UNREAD_LINE, Cells, Row
from loe.rules.text import tidy
from tests.support.harness import Play, sent
from tests.support.sentences import MAGES, POWER, READER, SITUATION, UNITS


def test_a_new_place_may_share_a_word_with_a_powers_name():
    reader = SentenceReader(POWER, replace(SITUATION, powers={**SITUATION.powers, "Holt League": 99}))
    assert reader.suggestion("move Ysolde to Holt") == 'move Ysolde to "Holt"'
    assert reader.read("give 3 Ether to Holt").cells["Target"] == "Holt League"


def cells(order):
    return sent("", [order]).orders[0].row.cells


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
    "Allot 4 Research (20 - 4 = 16)": "allot | Amount=4 Research",
    "Gladly, we give Oshkai 5 Ether; closing balance 95": "give | Target=Oshkai | Amount=5 Ether",
    "Disband 2 Spire Guard, 6 -> 4": "disband | Quantity=2 | Unit=Spire Guard",
    "Ysolde casts D4 [cost: 8]": "cast | Mage=Ysolde | Magic=D4",
    "Ysolde casts Sunfall, Raven Gap, M8": "cast | Mage=Ysolde | Magic=Sunfall | Place=Raven Gap | Month=M8",
    "Spire Guard | build | 2": "build | Unit=Spire Guard | Quantity=2",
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
        "cast | Mage=Ember Choir 2 | Magic=Destruction 3 | Quantity=2 | Target=the enemy fleet | Phase=round 1"
    ),
    "Heron Queen casts Level 3 Destruction (500 people) in March": (
        "cast | Mage=The Heron Queen | Magic=Destruction 3 | AoE=500 people | Month=March"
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
    "move Choir to Northgate": "move | Mage=Ember Choir | Place=Northgate",
    "Ysolde casts D3 during Assault": "cast | Mage=Ysolde | Magic=D3 | Phase=Assault",
    'Ysolde casts D3 in "secret"': "cast | Mage=Ysolde | Magic=D3 | Phase=secret",
    "dispel \u2018Ysolde\u2019s Wrath\u2019": "dispel | Name=Ysolde\u2019s Wrath",
    "Spend 20 Research on Artificing": "allot | Amount=20 Research",
    "pay 20 PP for a Ley Tap": "buy | Name=Ley Tap | Claimed cost=20 PP",
    "build a Ley Tap": "buy | Name=Ley Tap",
    "build two Golems": "artifice | Unit=Golems | Quantity=2",
    "give Oshkai 5 Ether for 2 Geodes": "trade | Target=Oshkai | Amount=5 Ether | For=2 Geodes",
    "Corvane enchants 1 batch of Guard with Tr3 for 3 months": (
        "enchant | Mage=Corvane | Quantity=1 | Unit=Spire Guard | Magic=Tr3"
    ),
    "Ysolde casts Ashfall": "use | Mage=Ysolde | Name=Ashfall",
    "Oracle Ysolde unleashes her ring upon Stonebridge": "use | Mage=Ysolde | Name=Ashfall | Place=Stonebridge",
    "Ysolde hands the Ruby Ring to Corvane": "give | Name=Ashfall | Target=Corvane",
    "Ysolde casts D3 on Stonebridge": "cast | Mage=Ysolde | Magic=D3 | Place=Stonebridge",
    "Ysolde casts D3 on Harrow Pass": "cast | Mage=Ysolde | Magic=D3 | Place=Harrow Pass",
    "Corvane -> Northgate": "move | Mage=Corvane | Place=Northgate",
    "twenty-five ether to oshkai pls": "give | Amount=25 ether | Target=oshkai",
    "move a Spire Guard to Northgate": "move | Unit=Spire Guard | Quantity=1 | Place=Northgate",
    "disband all Spire Guard": "disband | Unit=Spire Guard | Quantity=4",
    "Build 4 Spire Guard (4 x 2 = 8 PP)": "build | Unit=Spire Guard | Quantity=4 | Claimed cost=8 PP",
    "give 5 Ether to Oshkai if they sign": "give | Amount=5 Ether | Target=Oshkai | If=they sign",
    "Corvane enchants Tr3 on 2 Spire Guard": "enchant | Mage=Corvane | Magic=Tr3 | Quantity=2 | Unit=Spire Guard",
    "Ysolde casts D3 in the fifth month": "cast | Mage=Ysolde | Magic=D3 | Month=month 5",
    '"give","5 Ether","Oshkai"': "give | Amount=5 Ether | Target=Oshkai",
    "build | Spire Guard | 2": "build | Unit=Spire Guard | Quantity=2",
    "Military: disband Spire Guard 2": "disband | Unit=Spire Guard | Quantity=2",
    "Ysolde casts D3 - 4 + 2 = 6 Ether": "cast | Mage=Ysolde | Magic=D3 | Claimed cost=6 Ether",
    "Ysolde casts sun fall": "cast | Mage=Ysolde | Magic=Sunfall",
    "disband 2 spireguard": "disband | Unit=Spire Guard | Quantity=2",
    "Unless Oshkai backs down, Ysolde casts D3": "cast | Mage=Ysolde | Magic=D3 | If=Unless Oshkai backs down",
}


@pytest.mark.parametrize(("line", "order"), WRITTEN.items())
def test_an_order_is_read_as_players_write_it(line, order):
    row = READER.read(line)
    assert (row.cells, row.problems, row.warnings) == (cells(order), (), ())


@pytest.mark.parametrize(
    "line",
    [
        "Disband Spire Guard, leaving 2",
        "Disband 2 Spire Guard, 6 -> 2",
        "Ember Choir casts Sunfall, 2 each",
        "Ysolde casts Sunfall (3 x 4 Ether)",
        "build 2 Spire Guard at 1 PP each",
        "trade 5 Geodes to Oshkai for 4 Ether a unit",
        "build 2 Spire Guard, unit cost 4 PP",
        "give 5 Ether to Oshkai (100 - 50 = 50)",
    ],
)
def test_bookkeeping_that_could_change_the_order_keeps_it_from_running(line):
    assert [problem.code for problem in READER.read(line).problems] == ["unreadable"]


def test_one_line_may_move_several_things():
    rows = READER.rows("Ysolde, Corvane and 2 Spire Guard march to Northgate")
    moved = ("Mage=Ysolde", "Mage=Corvane", "Unit=Spire Guard | Quantity=2")
    assert [row.cells for row in rows] == [cells(f"move | {each} | Place=Northgate") for each in moved]


def test_a_campaign_adds_verbs_of_its_own():
    reader = SentenceReader(POWER, replace(SITUATION, rules=HouseRules(verbs={"disband": ("pension off",)})))
    assert reader.read("Vael pensions off 2 Spire Guard").cells == cells("disband | Unit=Spire Guard | Quantity=2")


CAST = "cast D3 by Ysolde"
GIFT = "give 5 Ether to Oshkai"


@pytest.mark.parametrize(
    ("line", "suggestion", "left_out"),
    [
        ("With a sigh, Ysolde casts D3", CAST, ("With", "sigh")),
        ("Ysolde casts D3 twice as hard", "cast D3 × 2 by Ysolde", ("as hard",)),
        ("Ysolde casts D3 at Karsk Ford harder", f"{CAST} at Karsk Ford", ("harder",)),
        ("Ysolde casts D3 (2)", CAST, ("2",)),
        ("Ysolde casts D3 in secret", CAST, ("in secret",)),
        ("Ysolde casts D3 at will", CAST, ("at will",)),
        ("Ysolde casts D3 in Northgate", f"{CAST} at Northgate", ()),
        ("Ysolde casts D3 at the ford doomsdy", "cast D3 (doomsday) by Ysolde at the ford", ()),
        ("Ysolde casts D3 in Febuary", f"{CAST}, held until february", ()),
        ("Ysolde casts D3 at the GM's pleasure", f'{CAST} at "the GM\'s pleasure"', ()),
        ("Ysolde casts D3 at Oshkai Gate", f'{CAST} at "Oshkai Gate"', ()),
        ("Ysolde casts D3 II Redcliff", "cast D3 class II by Ysolde at Redcliff", ()),
        ("Give Oshkai 5 Ether, that they may eat", GIFT, ("that they may eat",)),
        ("Out of the storm Ysolde casts D3", CAST, ("Out of", "storm")),
        ("After much thanksgiving we give Oshkai 5 Ether", GIFT, ("After much thanksgiving",)),
        ("Ysolde csat D3", CAST, ()),
        ("Ysold casts D3", CAST, ()),
        ("Ysolde: D3", CAST, ()),
        ("Ysolde casts Sunfal", "cast Sunfall by Ysolde", ()),
        ("Corvane enchants 2 Spire Gard with Tr3", "enchant Tr3 Spire Guard × 2 by Corvane", ()),
        ("enchant Tr3 by Ember Choir 2 Spire Guard", "enchant Tr3 Spire Guard by Ember Choir 2", ()),
        ("move Corvane to stonebrige", "move Corvane to Stonebridge", ()),
        ("use the Ruby Ring", "use 'Ashfall' by Ysolde", ()),
        ("Corvane summons Imps", "summon Transmogrification 2 Imps by Corvane", ()),
        ("give 5 Ethr to Oshkai", "give 5 Ether to Oshkai", ()),
        ("pay 5 Ether to Oshkai for the horses", GIFT, ("for", "horses")),
        ("give 5 Ether to Oshkai once they sign", f"{GIFT}; If: once they sign", ()),
        ("buy 2 Geodes from Oshkai for 5 Ether", "trade 5 Ether to Oshkai for 2 Geodes", ()),
        ("send 2 Spire Guard to Oshkai", "give Spire Guard × 2 to Oshkai", ()),
        ("spend 5 Ether on roads forever", "spend 5 Ether; Note: roads", ("forever",)),
        ("spend 5 Ether on walls for Stonebridge", "spend 5 Ether; Note: walls for Stonebridge", ()),
        ("Ysolde casts D3 - 16 E", f"{CAST}, costing 16 Ether", ()),
        ("Build 2 Spire Guard, 4 -> 7", "build Spire Guard × 2", ("4 -> 7",)),
        ("Build Spire Guard (4 x 2 = 8 PP)", "build Spire Guard", ("4 x 2 = 8 PP",)),
        ("3 Ysolde casts D3", CAST, ("3",)),
        ("Ysolde knocks thrice and casts D3", CAST, ("knocks thrice",)),
        ("Ysolde casts D3 on the Ash Riders", f"{CAST} to Ash Riders", ()),
        ("-5 Ether: gift to Oshkai", GIFT, ("-",)),
        ("Corvane: Tr3 on 2 Spire Guard", "enchant Tr3 Spire Guard × 2 by Corvane", ()),
        ("cast Ysolde D3 II Gull Point", "cast D3 class II by Ysolde at Gull Point", ()),
        ("Corvane rides to Yarkand on his grey mare", "move Corvane to Yarkand", ("on", "grey mare")),
        ("move corvane to port enis", 'move corvane to "port enis"', ()),
        ("Ysolde casts D3 \U0001f469", CAST, ("\U0001f469",)),
    ],
)
def test_a_line_in_doubt_does_not_run_and_gets_a_suggestion_that_does(line, suggestion, left_out):
    row = READER.read(line)
    assert ([problem.code for problem in row.problems], row.cells) == (["unreadable"], {UNREAD_LINE: line})
    assert (row.suggestion, row.left_out) == (suggestion, left_out)
    assert not READER.read(suggestion).problems


@pytest.mark.parametrize(
    "line",
    [
        f"Never {GIFT}",
        f"don't {GIFT}",
        f"{GIFT}, actually no",
        f"{GIFT} (cancelled)",
        f"{GIFT}?",
        f"shall we {GIFT}",
        "Will Ysolde cast D3",
        f"She would {GIFT}",
        f"maybe {GIFT}",
        f"{GIFT} tomorrow",
        "Ysolde casts D3 next month",
        "We gave 5 Ether to Oshkai",
        "I have cast D3 with Ysolde",
        "Last month Ysolde cast D3",
        "Oshkai gives 5 Ether",
        "take 5 Ether from Oshkai",
        "Ysolde or Corvane casts D3",
        "cast D3 by Ysolde and Corvane",
        f"{GIFT} and spend 2 Ether",
        "build 2 Spire Guard and 3 Men at Arms",
        "build a few Spire Guard",
        "We have 4 Spire Guard at Stonebridge",
        "sorry missed last month!!",
        "Recall all units",
        "Ysolde used to cast D3",
        "It costs 2 Ether to cast D3 with Ysolde",
        "Building 2 Spire Guard is too dear",
        "Oshkai demands that we give them 5 Ether",
        "Withdraw Ysolde from Stonebridge",
        "quiet month from me",
        "Scouts report 2 Spire Guard moving to Northgate",
        "Corvane wrote: build 2 Spire Guard",
        "Oshkai, please give us 5 Ether",
        "Ysolde is too tired to cast D3",
        "Next year, build 2 Spire Guard",
        "move 2 of 4 Spire Guard to Northgate",
        "Ysolde casts D3 with the biggest area",
        pytest.param("cast " * 600, id="too long"),
    ],
)
def test_what_is_no_single_order_neither_runs_nor_gets_a_suggestion(line):
    row = READER.read(line)
    assert ([problem.code for problem in row.problems], row.suggestion) == (["unreadable"], "")


def test_the_message_names_the_doubt_and_the_suggestion():
    [problem] = READER.read("Ysolde casts D3 angrily").problems
    assert problem.message == (
        f"'Ysolde casts D3 angrily' has words that are not understood: 'angrily'; if you mean '{CAST}', send that"
    )


def played(line):
    orders = Submission.of([READER.read(line)])
    [result] = preview_month(POWER, orders, SITUATION, {}).report.results
    return result


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("Drusk casts Destruction 3", "no mage 'Drusk'"),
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


def test_an_order_with_a_condition_waits_for_the_moderator():
    result = played("spend 1 Ether if they sign")
    [question] = result.questions
    assert (result.status, question.topic, question.answers) == ("ruling", "condition", ("approve", "deny", "defer"))


@pytest.mark.parametrize(("place", "problems"), [("Stonebrige", ["unknown-place"]), ('"Stonebrige"', [])])
def test_a_place_like_a_known_one_needs_quotation_marks_on_a_sheet_too(place, problems):
    order = {"Action": "move", "Mage": "Corvane", "Place": place}
    assert [problem.code for problem in played(sentence(order, READER)).problems] == problems
    assert bool(READER.read(f"move Corvane to {place}").problems) == bool(problems)


def test_a_place_in_quotation_marks_that_it_does_not_need_gets_a_plain_sentence():
    assert sentence({"Action": "move", "Mage": "Corvane", "Place": '"Zork"'}, READER) == 'move Corvane to "Zork"'


def test_a_summoning_is_named_for_its_beings_and_is_dispelled_by_that_name():
    game = Play(Mages=MAGES, Units=UNITS)
    game.month("summon | Mage=Ysolde | Magic=Move 2 | Unit=Imps | Options=year")
    row = SentenceReader(game.power(), SITUATION).read("dispel imps")
    assert row.cells == cells("dispel | Name=Imps no. 1")


def test_a_refused_line_is_shown_as_it_was_typed_with_one_problem():
    result = played("Ysolde casts D3 with gusto and verve")
    assert (result.summary, len(result.problems)) == ("Ysolde casts D3 with gusto and verve", 1)


@pytest.mark.parametrize(
    ("order", "line"),
    [
        ("cast | Mage=Ysolde | Magic=Destruction 4 | AoE=III", "cast Destruction 4 class III by Ysolde"),
        (
            "prepare | Mage=Ysolde | Magic=Sunfall | Vessel=an opal | Repeat=monthly | Note=for the war",
            "prepare Sunfall by Ysolde, kept in an opal, repeat monthly; Note: for the war",
        ),
        ("cast | Mage=Ysolde | Magic=D4 | Place=ford by night", 'cast D4 by Ysolde at "ford by night"'),
        ('spend | Amount=1 PP | Note=say "no"; go', 'spend 1 PP; Note: "say ""no""; go"'),
        ("frolic | Mage=Ysolde", 'Action: "frolic"; Mage: "Ysolde"'),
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
    "Target": ["Oshkai", "#1-3", "the enemy fleet"],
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
    if "Target" in values and Trait.TARGETS_A_POWER in action.traits:
        values["Target"] = "Oshkai"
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
def test_any_line_gives_an_order_or_a_problem_and_any_suggestion_reads(verb, pieces):
    row = READER.read(" ".join((verb, *pieces)))
    assert all("; " in problem.message for problem in row.problems)
    assert row.problems or row.cells.keys() <= COLUMNS.keys()
    assert not row.suggestion or not READER.read(row.suggestion).problems
