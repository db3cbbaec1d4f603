"""LibreOffice recalculates generated order forms, and every figure that they show is the engine's."""

import random
from decimal import Decimal
from fractions import Fraction as F
from itertools import islice
from unittest.mock import patch

import openpyxl
import pytest
from msgspec.structs import replace

from loe.engine.model.holdings import Batch, Build, Casting, Form, Mage, Resource, State, Unit
from loe.engine.model.power import Power, Spell
from loe.engine.model.questions import Answer, Ruling
from loe.engine.model.situation import Situation
from loe.engine.model.submission import Sent, Submission
from loe.engine.orders.actions import ACTIONS
from loe.engine.phases.plan import plan
from loe.engine.preview import preview_month
from loe.reports.data import PowerView
from loe.rules.house import HouseRules
from loe.rules.ranks import Rank
from loe.rules.rows import Row
from loe.rules.text import fold, tidy
from loe.rules.units import Design, Kind
from loe.workbooks.estimates import form
from loe.workbooks.estimates.lookups import lookups
from loe.workbooks.estimates.saved import is_plain
from loe.workbooks.layout import SPELLBOOK
from loe.workbooks.writing.builder import Tab, WorkbookBuilder
from loe.workbooks.writing.listings import write_form
from tests.office import convert, needs_office

pytestmark = pytest.mark.slow

COSTS = {"Ether cost": "Ether", "Geode cost": "Geodes", "PP cost": "PP"}
BALANCES = {"Ether left": "Ether", "Geodes left": "Geodes", "PP left": "PP"}
FIGURES = (*COSTS, "Weeks", *BALANCES)
PLANTED = -12345
CATEGORIES = tuple(HouseRules().categories)
HOUSES = (
    HouseRules(),
    HouseRules(enchantment_formula="gap-per-capability", summoned_being_currency="Ether", free_aoe_is_major=True),
    HouseRules(one_preparation_at_a_time=False, artificing_draws_pp=False, rank_for_magic_level={3: "Oracle"}),
    HouseRules(unit_upkeep="monthly", categories={"Time": ("Chrono",), **HouseRules().categories}),
)
MAGES = ("Ysolde", "Y*", "Y?olde", "Éowyn ~", "=1+1", "Brann", "Pip")


def vael(ether=300):
    power = Power(1, "Vael", confirmed=9, allowance=Decimal(6))
    for name, held in {"Ether": ether, "Geodes": 25, "PP": 90, "Research": 30, "Draft": 6, "Wealth": 40}.items():
        power.put(Resource(name, monthly_income=Decimal("2.5")))
        power.balances[name] = Decimal(held)
    every = dict.fromkeys(CATEGORIES, F(5))
    for mage in (
        Mage("Ysolde", Rank.ORACLE, every, upkeep=Decimal(3)),
        Mage("Y*", Rank.ARCHMAGE, every, free_aoe=1, speed=F(3, 2)),
        Mage("Y?olde", Rank.MASTER, dict.fromkeys(CATEGORIES, F(9, 2)), speed=F(4)),
        Mage("Éowyn ~", Rank.ORACLE, every, speed=F(2), busy_until=2),
        Mage("=1+1", Rank.ARCHMAGE, every, free_aoe=2),
        Mage("Brann", Rank.ADEPT, {"Destruction": F(7, 2), "Movement": F(2)}),
        Mage("Pip", Rank.POSTULANT, {"Mental": F(1)}),
        Mage("Lost", Rank.ORACLE, every, status="captive"),
        *(Mage(f"Choir {n}", Rank.MASTER, every, circle="Choir") for n in range(1, 5)),
        *(Mage(f"Odd {n}", Rank(n), every, circle="Odd", free_aoe=n) for n in (2, 4)),
        Mage("Gone", Rank.ORACLE, every, circle="Kin", status="dead"),
        Mage("Elder", Rank.ORACLE, every, circle="Kin", speed=F(2)),
        Mage("Younger", Rank.MASTER, dict.fromkeys(CATEGORIES, F(4)), circle="Kin"),
        Mage("Toiler", Rank.ORACLE, every, busy_until=99),
    ):
        power.put(mage)
    for name, design, batches in (
        ("Guard", Design(Kind.TECHNOLOGICAL, F(1), F(2), draft=F(1, 2)), 6),
        ("Tanks", Design(Kind.TECHNOLOGICAL, F(2), F(4)), 2),
        ("Skiffs", Design(Kind.TECHNOMAGICAL, F(1, 3), F(3, 2)), 4),
        ("Golems", Design(Kind.ARTIFICED, F(3, 2), F(3), 1, draft=F(1), eu=F(1)), 3),
        ("Mites", Design(Kind.ARTIFICED, F(1, 3), F(1)), 0),
        ("Lasers", Design(Kind.ARTIFICED, F(1), F(2), schools=("Optics",)), 0),
        ("Imps", Design(Kind.SUMMONED, F(1, 3), F(2), 1), 0),
        ("Wyrm", Design(Kind.SUMMONED, F(6), F(4), 2), 0),
    ):
        power.put(Unit(name, design, batches={n + 1: Batch() for n in range(batches)}))
    sunfall = Casting(0, "Sunfall", Form.SPELL, {"Destruction": 4}, State.STORED, mage="Ysolde", aoe=1, free=1)
    ward = Casting(0, "Ward", Form.ENCHANTMENT, {"Mental": 3}, State.ACTIVE, unit="Skiffs", batch=2, capabilities=1)
    for casting in (
        sunfall,
        sunfall,
        replace(sunfall, name="Ruin", doomsday=True, free=0),
        replace(ward, last_month=99),
    ):
        power.put(replace(casting, number=power.next_casting()))
    power.builds.append(Build("Golems", F(1), 30, Decimal(9)))
    for spell in (Spell("Fire*", "Destruction 4 + Move 2"), Spell("Fireball", "D3"), Spell("D2", "Mental 4")):
        power.spellbook[fold(spell.name)] = spell
    return power


def setting_for(turn=0, rules=HOUSES[0]):
    return Situation(turn, rules, {"Vael": 1, "Korr": 2})


def write(path, power, situation, orders):
    """The formulas are made with no sight of the `orders`, and a wrong figure is saved beside each."""
    builder = WorkbookBuilder("Vael")
    sheet = builder.add_table("Orders", Tab.INPUT)
    write_form(builder, SPELLBOOK, [{"Name": s.name, "Magic": s.magic} for s in power.spellbook.values()], Tab.INPUT)
    planted = [dict.fromkeys(FIGURES, PLANTED)] * len(orders)
    with patch.object(form, "retyped", return_value=orders), patch.object(form, "saved_values", return_value=planted):
        form.write_order_form(builder, sheet, PowerView(power, situation), last_month=len(orders))
    path.write_bytes(builder.close())
    return path


def shown(path):
    header, *rows = openpyxl.load_workbook(path, data_only=True, read_only=True)["Orders"].values
    return [{name: "" if value is None else value for name, value in zip(header, row, strict=False)} for row in rows]


def submitted(orders):
    rows = [Row({c: text for c, v in cells.items() if (text := tidy(str(v)))}, n) for n, cells in enumerate(orders, 2)]
    return Submission(Sent("orders", "", tuple(row for row in rows if row.cells)))


def by_the_engine(power, situation, orders):
    """For each order, its result and its figures. The balances are those of a month that stops at that row."""
    submission, played = submitted(orders), {result.id for result in power.log.results}
    results = {result.row.number: result for result in preview_month(power, submission, situation, None).report.results}
    before = power.copy()
    plan(before, submitted([]), situation)
    for number in range(2, len(orders) + 2):
        if not (result := results.get(number)):
            yield None, dict.fromkeys(FIGURES, "")
            continue
        after = power.copy()
        plan(after, submission, situation, result.id)
        figures = {column: float(after.balance(name)) for column, name in BALANCES.items()}
        if result.id in played or result.status == "scheduled":
            yield result, figures | price_of(None, after, situation)
        else:
            runs = (result, after) if result.accepted else given_room(result.row, before, situation)
            yield result, figures | price_of(*runs, situation)
        before = after


def given_room(row, power, situation):
    """What comes of the order with all the resources, weeks and batches that it needs, and the moderator's leave."""
    power = power.copy()
    power.balances = dict.fromkeys(power.balances, Decimal(10**6))
    power.allowance, power.log.results = Decimal(10**6), []
    cells = {column: text for column, text in row.cells.items() if column != "Phase"}
    rulings = {}
    for _ in range(3):
        trial = power.copy()
        asked = plan(trial, Submission(Sent("", "", (Row(cells),))), replace(situation, rulings=dict(rulings)))
        [result] = trial.log.results
        if {problem.code for problem in result.problems} <= {"mage-busy", "enchantment-limit"}:
            rulings |= {q.id: Ruling(Answer.WAIVE if q.topic == "refusal" else Answer.APPROVE, "test") for q in asked}
    return result if result.accepted else None, trial


def price_of(result, power, situation):
    """The cost and weeks of an order that has just run on the power. One that cannot run has none."""
    if not result:
        return dict.fromkeys((*COSTS, "Weeks"), "")
    sends_no_amount = result.action in ("give", "trade") and "Amount" not in result.row.cells
    is_free = sends_no_amount or result.action in ("use", "activate", "dispel", "counter", "disband")
    costs = {column: float(result.cost.get(name, 0)) for column, name in COSTS.items()}
    return costs | {"Weeks": "" if is_free else weeks_of(result, power, situation)}


def weeks_of(result, power, situation):
    if result.action == "artifice":
        return 4 * (power.builds[-1].due - situation.turn)
    count, unit = next((line.split()[1:] for line in result.working if line.startswith("preparation")), (0, ""))
    return int(count) * (4 if unit.startswith("month") else 1)


def well_formed(dice):
    """An order in the usual spellings, which the rules may or may not allow."""

    def pick(*choices):
        return dice.choice(choices)

    def maybe(*choices, chance=0.3):
        return pick(*choices) if dice.random() < chance else ""

    terms = [(name, dice.randint(1, 4)) for name in dice.sample(CATEGORIES, pick(1, 1, 1, 2, 2, 3))]
    form = pick("{} {}", "{} {}", "{} Level {}", "{:.2}{}")
    magic = maybe("Fire*", "fireball", "D2", chance=0.15) or pick(" + ", ", ", " ").join(form.format(*t) for t in terms)
    casting = {"Mage": pick(*MAGES), "Magic": magic, "Phase": maybe("Dawn", "dusk", chance=0.15)}
    casting["Range"] = maybe("Close", "Far", "Intersystem", chance=0.1)
    amount = pick("5 Ether", "0.25 ether", "1 Geode", "2,5 PP", "30 Wealth", "7 Ether, 2 Geodes, 1/2 PP", "900 Ether")
    action = pick(*["cast"] * 4, "prepare", *["enchant"] * 3, "summon", "summon", "artifice", "other", "other")
    if action in ("cast", "prepare"):
        area = maybe("I", "II", 3, "Class IV", "V", "500 people", "10,000 people", "cruiser", "0", chance=0.8)
        options = maybe("doomsday", "store", "Doomsday, store", "detection", "year")
        order = casting | {"AoE": area, "Options": options, "Quantity": maybe("2", 3, "1/2")}
    elif action == "enchant":
        order = casting | {"Unit": pick("Guard", "Guard", "skiffs", "Golems", "Tanks", "Imps")}
        order |= {"Options": maybe("year", "dormant", "year, dormant", "store"), "Quantity": maybe("2", "1.5", 3)}
        order |= {"ML": maybe(2, "ML3", "2.5", "5", chance=0.2), "Capabilities": maybe(2, "2", 3, chance=0.2)}
    elif action == "summon":
        order = casting | {"Unit": pick("Imps", "Imps", "Wyrm", "Guard"), "Quantity": maybe("1/2", "1/3", 0.25, "2")}
        order["Options"] = maybe("year", "store", "bargain")
    elif action == "artifice":
        order = {"Unit": pick("Golems", "Mites", "Mites", "Lasers", "Guard"), "Quantity": maybe("2", "0,5", "1/3")}
        order["Options"] = maybe("geodes")
    else:
        action, order = pick(
            ("allot", {"Amount": pick("4 Research", "12.5 Research", "3 Ether")}),
            ("allot", {"Amount": "5 Research"}),
            ("spend", {"Amount": amount, "Note": "for the feast"}),
            ("give", {"Amount": amount, "Target": "korr"}),
            ("trade", {"Amount": amount, "Target": "Korr", "For": pick("3 Geodes", "1 Sky Galleys")}),
            ("build", {"Amount": amount, "Unit": "Tanks", "Delivery": "Y2 M9"}),
            ("use", {"Mage": "Ysolde", "Name": "Sunfall"}),
            ("counter", {"Mage": "Brann", "Phase": "Dawn"}),
            ("cast", {"Mage": "Pip"}),
        )
    later = {"Month": maybe("Y2 M6", "M12", chance=0.07), "Repeat": maybe("monthly", 3, "2 months", chance=0.1)}
    return {"Action": pick(action, action.title(), f" {action}\N{NO-BREAK SPACE}"), **order, **later}


ODDITIES = {
    "Action": ("c*", "cats", "", "trade", "dispel", "charge"),
    "Mage": ("Y", "*", "Ys*", "Lost", "Odd", "", "YSOLDE ", "E\u0301owyn ~"),
    "Magic": (
        "M3",
        "D4 D3",
        "D 6",
        "D 4.5",
        "Destruction",
        "D + 4",
        "D4,5",
        "Fire",
        "Fi*",
        "Des truction 4",
        "d12",
        "Name",
    ),
    "AoE": ("VI", "7", "1e3 people", "0 people", "200000 people", "I*", "1,0000 people", "class", "2.0"),
    "Unit": ("G*", "Nobody", ""),
    "Quantity": (
        "1,000",
        "1.500",
        "0",
        "-1",
        "1e1",
        "2.",
        "½",
        "1 1/2",
        "1/0",
        "50%",
        "two",
        46024,
        "1/2/3",
        ".5",
        "02",
    ),
    "Options": ("yeer", "year year", "stored", "store, dormant", "jamming", ",", "dooms*"),
    "Amount": (
        "5",
        "Ether",
        "0 Ether",
        "-5 Ether",
        "1/3 PP",
        "5 Gold",
        "1,000 Ether",
        "1 PP, , 2 PP",
        "1 PP, 2 PP, 3 PP, 4 PP",
    ),
    "Target": ("Vael", "K*", "#1", "#2-3", "batch 9", "3-1", "#1, #3", "1-"),
    "Capabilities": ("0", "1.5", "x"),
    "ML": ("0", "9", "TL2", "high"),
    "Month": ("Y1 M1", "M13", "soon", "1"),
    "Repeat": ("0", "weekly", "2monthly", "monthly months", "1.5"),
    "Range": ("Near", "F*"),
    "Name": ("x" * 101, "Sunfall"),
    "Delivery": ("never",),
    "For": ("3 Geodes", "Geodes", "3", "0 PP", "3 PP, x", "3 PP and 0 Ether", "1 /2 PP"),
}


def entangled(dice):
    """An order whose fate turns on circles, phases and stored castings."""
    mage = dice.choice(("Choir", "Choir", "Choir 1", "Choir 2", "Ysolde", "Kin", "Kin", "Toiler", "Gone"))
    phase = dice.choice(("", "", "Dawn"))
    cast = {"Action": "cast", "Mage": mage, "Magic": dice.choice(("D4", "D4", "D5", "Mo 2")), "AoE": "II"}
    return dice.choice(
        (
            *[cast | {"Quantity": dice.choice((1, 1, 2, 5)), "Phase": phase, "Name": "Bolt"}] * 5,
            {"Action": "charge", "Mage": mage, "Name": dice.choice(("Sunfall", "Ruin")), "AoE": dice.choice("1235")},
            cast | {"Action": "prepare", "Name": "Keg", "Quantity": dice.choice((1, 2)), "AoE": dice.choice("0124")},
            {"Action": "charge", "Mage": mage, "Name": "Keg", "AoE": dice.choice("235")},
            {"Action": "use", "Mage": mage, "Name": "Sunfall", "Phase": phase},
            {"Action": "dispel", "Name": dice.choice(("Bolt", "Ward"))},
            {"Action": "disband", "Unit": "Guard", "Quantity": 5},
            {"Action": "enchant", "Mage": mage, "Magic": "Me3", "Unit": "Guard", "Target": dice.choice(("", "#2-3"))},
            {"Action": "trade", "Unit": "Guard", "Quantity": 3, "Target": "Korr", "For": "1 PP, 2 Ether"},
            {"Action": "give", "Name": "Sunfall", "Target": "Korr"},
            {},
        )
    )


def order(action, mage, magic="", **more):
    return {"Action": action, "Mage": mage, "Magic": magic, **more}


ORDINARY = (
    (order("prepare", "Kin", "D4", AoE="I", Quantity=2, Name="Sparks"), "OK", 2),
    (order("charge", "Elder", Name="sparks", AoE="III", Quantity=2), "OK", 4),
    (order("prepare", "Ysolde", "Fireball", AoE="II"), "OK", 1),
    (order("charge", "Ysolde", Name="Fireball", AoE="V"), "OK", 3),
    (order("cast", "Gone", "D1"), "Refused: the mage is dead or captive", ""),
    (order("use", "Lost", Name="Sunfall"), "Refused: the mage is dead or captive", ""),
    ({"Action": "dispel", "Name": "Ward"}, "Free; not checked", 0),
    (order("cast", "Toiler", "D4"), "Refused: the mage is busy", 1),
    (order("cast", "Toiler", "D1", AoE="II", Repeat="Every month"), "OK", 1),
    ({"Action": "spend", "Amount": "900 Ether, 1 Geode"}, "Refused: cannot afford 900 Ether, 1 Geode", 900),
    (order("cast", "Kin", "D5"), "? It matters which member", "?"),
    (order("cast", "Ysolde", "D4", AoE="III"), "? Depends on row 12", 3),
    (order("cast", "Toiler", "D4"), "Refused: the mage is busy", 1),
    (order("charge", "Ysolde", Name="Sparks", AoE="IV"), "? Cannot tell what is charged", "?"),
)
"""Each with its verdict and its Ether: 1 for a fourth level, and 1 for each class after Destruction's free one."""
BATTLE = (
    ({"Action": "spend", "Amount": "5 Ether", "Note": "first"}, "Played", ""),
    (order("cast", "Pip", "D5"), "Played, and refused", ""),
    (order("cast", "Ysolde", "Fireball", AoE="III", Phase="Dusk"), "Played", ""),
    (order("cast", "Y*", "D4", AoE="V", Phase="Dawn"), "Played, and refused", ""),
    ({"Action": "spend", "Amount": "5 Ether"}, "OK", 5),
    (order("cast", "Ysolde", "Fireball", AoE="III", Phase="Night"), "OK", 2),
    (order("cast", "Ysolde", "D1", Phase="dawn"), "Refused: that phase is over", ""),
    (order("cast", "Ysolde", "D2 + Move 1", AoE="II", Phase="Dusk"), "? One major casting a phase", 1),
)


def after_a_battle():
    """The first four orders of the battle have been played, and Dawn is settled."""
    power, situation, orders = vael(), setting_for(), [cells for cells, *_ in BATTLE]
    plan(power, submitted(orders[:4]), situation)
    return power, replace(situation, settled=("Dawn",)), orders


def generated():
    """(kind, power, situation, orders) for each form."""
    yield "ordinary", vael(), setting_for(), [cells for cells, *_ in ORDINARY]
    power, situation, orders = after_a_battle()
    yield "battle", power, situation, orders
    yield "reworded", power, situation, [orders[0] | {"Amount": "5.0 ether"}, *orders[1:]]
    carried = {"Action": "spend", "Amount": "3 PP"}
    yield "carried", replace(vael(), deferred=[Row(carried, 99)]), setting_for(), [carried]
    for seed in range(8):
        dice = random.Random(seed)
        situation = setting_for((0, 4, 12)[seed % 3], HOUSES[seed % 4])
        yield "well formed", vael((400, 60, -20, 900)[seed // 2]), situation, [well_formed(dice) for _ in range(60)]
    for seed in range(6):
        dice = random.Random(seed)
        yield "entangled", vael(), setting_for(0, HOUSES[seed % 2]), [entangled(dice) for _ in range(16)]
    charge = {"Action": "charge", "Mage": "Ysolde", "Name": "Sunfall", "AoE": "IV", "Quantity": 2}
    yield "entangled", vael(), setting_for(), [charge, charge | {"Name": "Ruin", "Quantity": 1}, charge | {"AoE": "V"}]
    dice = random.Random(0)
    odd = [well_formed(dice) | {column: text} for column, texts in ODDITIES.items() for text in texts]
    odd += [{"Action": "trade", "Amount": "1 PP", "Target": "Korr", "For": text} for text in ODDITIES["For"]]
    for start in range(0, len(odd), 50):
        yield "odd", vael(), setting_for(), odd[start : start + 50]


@pytest.fixture(scope="module")
def forms(tmp_path_factory):
    """(kind, what LibreOffice shows, the engine's result, the engine's figures) for each row."""
    folder, cases = tmp_path_factory.mktemp("forms"), list(generated())
    files = [write(folder / f"{n}.xlsx", *case[1:]) for n, case in enumerate(cases)]
    assert shown(files[0])[0]["Ether cost"] == PLANTED
    return [
        (kind, row, *expected)
        for (kind, *case), file in zip(cases, convert(files, "xlsx", folder / "out"), strict=True)
        for row, expected in zip(shown(file), by_the_engine(*case), strict=False)
    ]


def is_excused(row, column, result, figures):
    """Where an order that does not run has no price to show, or the engine has none to compare."""
    if column in BALANCES or not result or result.accepted:
        return False
    if row["Check"] == "Free; not checked":
        return row[column] in (0, "")
    is_for_the_moderator = result.action == "enchant" and (row["Unit"] == "Imps" or "Needs a ruling" in row["Check"])
    is_an_instalment = result.action == "artifice" and column == "PP cost"
    is_too_late = "phase-settled" in [problem.code for problem in result.problems]
    return row[column] == "" and (is_for_the_moderator or is_an_instalment or is_too_late)


@needs_office
def test_every_figure_shown_is_the_engines(forms):
    wrong = [
        (column, figures[column], {name: value for name, value in row.items() if value != ""}, result.problems)
        for _, row, result, figures in forms
        for column in FIGURES
        if row[column] not in ("?", figures[column]) and not is_excused(row, column, result, figures)
    ]
    assert len(forms) > 600
    assert not wrong, wrong[:3]


@needs_office
@pytest.mark.parametrize(("kind", "expected"), [("ordinary", ORDINARY), ("battle", BATTLE)])
def test_ordinary_and_played_orders_leave_no_doubt_and_a_doubt_hides_no_other_price(forms, kind, expected):
    rows = [(row["Check"], row["Ether cost"]) for each, row, *_ in forms if each == kind]
    assert rows == [(verdict, ether) for _, verdict, ether in expected]


@needs_office
def test_a_played_order_in_other_words_is_never_charged_again(forms):
    first = next(row for kind, row, *_ in forms if kind == "reworded")
    assert (first["Check"], first["Ether left"]) == ("? It may have run already", "?")


@needs_office
def test_nor_is_an_order_that_the_moderator_carried_over(forms):
    assert [row["Check"] for kind, row, *_ in forms if kind == "carried"] == ["? It may have run already"]


@needs_office
def test_figures_are_saved_only_beside_orders_that_the_formulas_are_sure_of(forms):
    rows, plain = iter(forms), []
    for _, power, situation, orders in generated():
        tables = lookups(power, situation)
        for _, row, result, _ in islice(rows, len(orders)):
            if result and not (power.log.results or power.deferred) and is_plain(result, power, situation, tables):
                plain.append(row["Check"].rstrip("0123456789"))
    assert len(plain) > 40
    assert set(plain) <= {"OK", "Free; not checked", "Held until its Month", "? Depends on row "}


@needs_office
def test_nineteen_in_twenty_well_formed_orders_get_every_figure(forms):
    rows = [row for kind, row, *_ in forms if kind == "well formed"]
    doubted = [row for row in rows if "?" in [row[name] for name in FIGURES]]
    assert len(doubted) <= len(rows) / 20, doubted[0]


@needs_office
def test_check_says_refused_only_of_what_the_engine_refuses_and_for_its_reason(forms):
    for _, row, result, _ in forms:
        if row["Check"].startswith("Refused"):
            assert result.status == "refused", row
        if row["Check"].startswith("OK"):
            assert result.accepted, row
        for words, code in (("cannot afford", "cannot-afford"), ("above the mage's rank", "aoe-over-rank")):
            if words in row["Check"] and not {"unreadable", "not-applicable"} & {p.code for p in result.problems}:
                assert code in [problem.code for problem in result.problems], row


@needs_office
def test_the_generated_orders_reach_every_priced_action_and_every_outcome(forms):
    known = [result for _, row, result, _ in forms if result and row["Ether left"] != "?"]
    paid = {result.action for result in known if result.cost}
    assert paid == set(ACTIONS) - {"use", "activate", "dispel", "counter", "disband"}
    assert {result.status for result in known} == {"done", "started", "refused", "ruling", "scheduled"}
