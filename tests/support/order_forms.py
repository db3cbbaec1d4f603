"""A power with awkward names, orders made by dice, and the order form that holds them."""

from decimal import Decimal
from fractions import Fraction as F
from unittest.mock import patch

import pytest
from msgspec.structs import replace

from loe.engine.model.batches import with_batches
from loe.engine.model.holdings import Batch, Build, Casting, Form, Mage, Resource, State, Unit
from loe.engine.model.power import Power, Spell
from loe.engine.model.situation import Situation
from loe.engine.model.submission import Submission
from loe.engine.orders.queue import read_orders, run_order
from loe.engine.phases.opening import open_month
from loe.engine.phases.plan import plan
from loe.engine.preview import preview_month
from loe.reports.data import PowerView, Stamp, WorkbookData
from loe.rules import limits
from loe.rules.calendar import show_turn, turn_of, year_end
from loe.rules.catalogue import Asset
from loe.rules.house import HouseRules
from loe.rules.ranks import Rank
from loe.rules.rows import Row
from loe.rules.text import name_key, tidy
from loe.rules.units import Design, Kind
from loe.workbooks.layout import ESTIMATES
from loe.workbooks.write import order_form, power_workbook
from tests.support.catalogue import catalogue_of

pytestmark = pytest.mark.slow

CATEGORIES = tuple(HouseRules().categories)
HOUSES = (
    HouseRules(),
    HouseRules(enchantment_formula="gap-per-capability", summoned_being_currency="Ether", free_aoe_is_major=True),
    HouseRules(one_preparation_at_a_time=False, artificing_draws_pp=False, rank_for_magic_level={3: "Oracle"}),
    HouseRules(unit_upkeep="monthly", categories={"Time": ("Chrono",), **HouseRules().categories}),
)
MAGES = ("Ysolde", "Y*", "Y?olde", "Éowyn ~", "=1+1", "Brann", "Pip")

COSTS = {"Ether cost": "Ether", "Geode cost": "Geodes", "PP cost": "PP"}
LEFT = {"Ether left": "Ether", "Geodes left": "Geodes", "PP left": "PP"}
OK = "OK as far as checked"
CATALOGUE = """\
Name,Price,Months,Monthly income,Monthly upkeep,Yearly upkeep,Effect
Well,2 PP,2,3 Ether,,1 PP,
Lamp,1 PP,,,1 Ether,,
Mine,1 Geode,1,"0.5 Geodes, 1 PP",0.25 Ether,,
Farm,90 Wealth,1,1 Ether,,,
Forge,free,2,,,,spells cost 50%
Study,2 Research,1,,,,Destruction +1
"""
MONTHLY = HouseRules(unit_upkeep="monthly")


def order(action, mage="", magic="", **more):
    return {"Action": action, "Mage": mage, "Magic": magic, **more}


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
        power.spellbook[name_key(spell.name)] = spell
    return power


def situation_at(turn=0, rules=HOUSES[0]):
    return Situation(turn, rules, {"Vael": 1, "Korr": 2})


def at(turn=0, rules=MONTHLY):
    """That turn, with a catalogue to buy from."""
    return replace(situation_at(turn, rules), catalogue=catalogue_of(CATALOGUE))


def with_assets(power, situation):
    """Every effect on a price or a time is held, some at the place of only two mages."""
    for name in ("ysolde", "brann"):
        power.put(replace(power.mages[name], place="Spire"))
    everywhere = (Asset(name) for name in ("Durable", "Pact", "Forge", "Well"))
    power.assets = (Asset("Laborium", place="Spire"), Asset("Chamber", 2, "Spire"), *everywhere)
    rules = replace(situation.rules, build_months_per_point=1.5)
    return power, replace(situation, catalogue=catalogue_of(), rules=rules)


def purchase(dice):
    """None that changes a price at once, which the form only warns of."""
    return dice.choice(
        (
            {"Action": "buy", "Name": dice.choice(("well", "Spring", "Durable", "Tower", "Moat"))},
            {"Action": "buy", "Name": "Well", "Quantity": dice.choice((2, 4, "1/2")), "Place": "Ford"},
            {"Action": "buy", "Name": "Novice", "Mage": "Choir", "Magic": "D2"},
            {"Action": "build", "Unit": dice.choice(("Guard", "Skiffs")), "Quantity": dice.choice((1, "2/3"))},
            {"Action": "build", "Unit": "Tanks", "Delivery": dice.choice(("M2", "M9"))},
        )
    )


def submitted(orders):
    rows = [Row({c: text for c, v in cells.items() if (text := tidy(str(v)))}, n) for n, cells in enumerate(orders, 2)]
    return Submission.of(row for row in rows if row.cells)


def write(path, power, situation, orders, *, sent=False):
    """Unless they were `sent`, the workbook is made with no sight of the orders, as if they were typed into it."""
    view = PowerView(power, situation)
    submission = submitted(orders) if sent else None
    data = WorkbookData(view, Stamp("c", 1, "0"), "0", situation.turn, dict(power.balances), submission=submission)
    cells = [row.cells for row in submission.rows(power)] if sent else orders
    with patch.object(order_form, "retyped", return_value=cells), patch.object(order_form, "_FEWEST_ROWS", len(orders)):
        path.write_bytes(power_workbook(data))
    return path


def play_the_year(power, situation, orders):
    """Each month up to M12."""
    submission = submitted(orders)
    for turn in range(situation.turn, year_end(situation.turn) + 1):
        month = preview_month(power, submission, replace(situation, turn=turn), None)
        power = month.power
        submission = Submission()
        yield month


def balances_left(power, situation, orders):
    """This month's after its orders, by the form's column."""
    now = power.copy()
    plan(now, submitted(orders), situation)
    return {column: now.balance(name) for column, name in LEFT.items()}


def misfits(sheet, power, situation, orders, within=0):
    """The closing balances on the grid that the months then played do not give."""
    figures = [
        (name, month.report.turn, sheet.closings(name)[month.report.turn % 12], month.power.balance(name))
        for month in play_the_year(power, situation, orders)
        for name in LEFT.values()
    ]
    return [
        (name, turn, shown, true) for name, turn, shown, true in figures if abs(Decimal(str(shown)) - true) > within
    ]


def changed_by_recalculation(saved, sheet):
    """The saved values that are neither blank nor what the formulas give."""
    pairs = [(saved.headline, sheet.headline, "headline"), (saved.note, sheet.note, "note")]
    for row, other in zip(saved, sheet, strict=False):
        pairs += [(row[column.name], other[column.name], typed(row)) for column in ESTIMATES]
    pairs += [(*pair, key) for key, line in saved.year.items() for pair in zip(line, sheet.year[key], strict=False)]
    return [(before, after, where) for before, after, where in pairs if before not in ("", after)]


def with_plenty(power, situation, orders):
    """What the engine makes of each order, given a free mage and plenty of everything: the form's cells, if any.

    The power keeps what an order stores or builds, so that a later one can charge or enchant it.
    """
    power = power.copy()
    open_month(power, situation)
    for row in submitted(orders).rows(power):
        order = next(read_orders(power, [row], situation)).context.order
        turn = max(situation.turn, order.month or 0)
        _give_plenty(power, order)
        cells = {name: text for name, text in row.cells.items() if name not in ("Month", "Repeat")}
        [(context, action)] = read_orders(power, [replace(row, cells=cells)], replace(situation, turn=turn))
        before = power.castings_made
        unit = name_key(order.unit) if order.magic else None
        carried = [casting for casting in power.castings.values() if casting.batch and name_key(casting.unit) == unit]
        for casting in carried:
            power.drop(casting.number)
        result = run_order(context, action)
        for casting in carried:
            power.put(casting)
        for build in power.builds:
            power.put(with_batches(power.units[name_key(build.unit)], build.batches, build.origin, build.place))
        made = [casting for number, casting in power.castings.items() if number > before]
        yield _figures(power, order, action, result, made, turn) if result.accepted else {}


def _figures(power, order, action, result, made, turn):
    turns = [turn, *(turn_of(casting.ready) for casting in made)]
    turns += [each.due for each in (*power.builds, *power.purchases)]
    if "Delivery" in action.columns and order.delivery is not None:
        turns.append(order.delivery)
    cells = {column: float(result.cost.get(name, 0)) for column, name in COSTS.items()}
    cells["Ready"] = show_turn(max(turns)) if action.estimate.ready else ""
    if made and all(casting.state is State.ACTIVE for casting in made):
        cells["Ends"] = show_turn(max(casting.last_month for casting in made))
    return cells


def _give_plenty(power, order):
    power.balances = dict.fromkeys(power.balances, Decimal(limits.NUMBER))
    power.allowance, power.log.allowance_used = Decimal(limits.NUMBER), Decimal(0)
    power.builds, power.purchases = [], []
    power.log.majors.clear()
    for mage in power.members(order.mage):
        power.put(replace(mage, busy_until=0))
    for casting in list(power.named(order.name, State.PREPARING)):
        power.put(replace(casting, state=casting.then))


def differences(sheets, others):
    others = list(others)
    return [
        (column.name, other[column.name], typed(row))
        for sheet, other_sheet in zip(sheets, others, strict=True)
        for row, other in zip(sheet, other_sheet, strict=True)
        for column in ESTIMATES
        if row[column.name] != other[column.name]
    ] + [
        (sheet.headline, other.headline, sheet.note, other.note)
        for sheet, other in zip(sheets, others, strict=True)
        if (sheet.headline, sheet.note, sheet.year) != (other.headline, other.note, other.year)
    ]


def typed(row):
    return {name: value for name, value in row.items() if value != ""}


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
    amount = pick("5 Ether", "0.25 ether", "1 Geode", "2,5 PP", "30 Wealth", "7 Ether, 2 Geodes, 0.5 PP", "900 Ether")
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
        "1/2 PP",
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
