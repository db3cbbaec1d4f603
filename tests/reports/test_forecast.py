"""The forecast of a power's orders, beside the months that are then played."""

from random import Random

import pytest

from loe.reports.calendar import Calendar, Heading
from loe.reports.casters import risks_of
from loe.reports.data import PowerView
from loe.reports.forces import Enchanted
from loe.reports.forecast import check_month, forecast_of
from loe.rules.calendar import show_turn
from tests.support.harness import BUDGET_WITH_INCOME, Play

ORDERS = (
    "cast | Mage=Ysolde | Magic=D4 | AoE=III",
    "cast | Mage=Choir | Magic=D5 | Quantity=3",
    "prepare | Mage=Ysolde | Magic=D5 + Move 3 | Name=Sun",
    "prepare | Mage=Orla | Magic=D5 | Name=Doom | Options=doomsday",
    "charge | Mage=Orla | Name=Doom | AoE=II",
    "use | Mage=Ysolde | Name=Sun",
    "enchant | Mage=Maren | Magic=D3 | Unit=Pikes | Quantity=2 | Name=Edge",
    "enchant | Mage=Ysolde | Magic=Tr4 | Unit=Pikes | Name=Sleep | Options=dormant",
    "activate | Name=Sleep",
    "dispel | Name=Edge",
    "summon | Mage=Orla | Magic=Cr3 | Unit=Imps | Options=year",
    "allot | Amount=2 Research",
    "artifice | Unit=Golems | Quantity=2",
    "build | Unit=Pikes | Amount=2 PP",
    "disband | Unit=Pikes | Quantity=1",
    "spend | Amount=7 Ether",
    "cast | Mage=Nobody | Magic=D1",
)


def view_of(play):
    return PowerView(play.power(), play.world.situation(play.config.rules))


def checked(play, *orders, through=None):
    play.send(*orders)
    return check_month(view_of(play), play.world.submission(play.power()), through)


def random_order(random, now):
    order = random.choice(ORDERS)
    if random.random() < 0.7:
        order += f" | Month={show_turn(now + random.randrange(14))}"
    if random.random() < 0.3:
        order += f" | Repeat={random.choice(['2', '4', 'monthly'])}"
    return order


def story(report):
    orders = [(r.id, r.status, r.cost, r.outcome, [p.message for p in r.problems]) for r in report.results]
    return report.turn, report.balances, orders


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_the_forecast_equals_the_months_then_played(seed):
    random = Random(seed)
    play = Play(f"Y1 M{random.randint(1, 12)}", Budget=BUDGET_WITH_INCOME)
    play.month(*(random_order(random, play.world.turn) for _ in range(5)))
    now = play.world.turn
    orders = [random_order(random, now) for _ in range(18)]
    forecast = checked(play, *orders, through=now + 14).forecast
    assert len(forecast.months) == 15
    for month in forecast.months:
        play.month()
        assert story(month.report) == story(play.report())
        for holdings in ("castings", "mages", "units"):
            assert getattr(month.power, holdings) == getattr(play.power(), holdings)


def test_a_held_order_is_warned_of_at_its_own_row_with_what_it_lacks():
    """20 + 10 + 3 × 4 = 42 Ether by M4."""
    month, forecast = checked(
        Play(Budget=BUDGET_WITH_INCOME), "spend | Amount=1 Geode", "spend | Amount=50 Ether | Month=M4", through=11
    )
    [warning] = month.report.results[1].warnings
    assert (warning.code, warning.file, warning.cell) == ("held-in-doubt", "Vael.xlsx", "K3")
    assert warning.message.startswith("it will be refused in Y1 M4, 8 Ether short")
    [setback] = forecast.setbacks
    assert (setback.label, setback.turns, setback.short) == ("Order 2", (3,), {"Ether": 8})


def test_a_refusal_for_another_cause_is_warned_of_even_in_a_later_year():
    month, _ = checked(
        Play("Y1 M11"), "cast | Mage=Pip | Magic=D4 | Month=Y3 M2", "cast | Mage=Pip | Magic=D1 | Month=Y3 M2"
    )
    refused, sound = month.report.results
    assert "will be refused in Y3 M2" in refused.warnings[0].message
    assert not sound.warnings


def test_an_order_held_beyond_the_limit_is_said_to_be_unchecked():
    month, _ = checked(Play(), "spend | Amount=1 Ether | Month=Y11 M1")
    assert "not checked" in month.report.results[0].warnings[0].message


def test_a_repeating_order_is_warned_of_once():
    """9 Geodes pay for four months."""
    month, _ = checked(Play(Budget=BUDGET_WITH_INCOME), "spend | Amount=2 Geodes | Repeat=monthly")
    [warning] = month.report.results[0].warnings
    assert "Y1 M5 and 7 later months, 1 Geode short" in warning.message


def calendar(play, *orders):
    play.send(*orders)
    sections = Calendar(forecast_of(view_of(play), play.world.submission(play.power()))).sections
    return {heading: [(period.who, period.when) for period in periods] for heading, periods in sections.items()}


def test_the_calendar_follows_held_orders_to_their_end():
    """Level 5 takes a month, and an enchantment lasts three."""
    found = calendar(
        Play(),
        "prepare | Mage=Orla | Magic=D5 | Name=Doom | Options=doomsday | Month=M8",
        "use | Mage=Orla | Name=Doom | Month=M10",
        "enchant | Mage=Maren | Magic=D3 | Unit=Pikes | Name=Edge | Month=M2",
        "use | Mage=Orla | Name=Doom | Month=M11",
    )
    assert found[Heading.WORK][0] == ("Orla", "from Y1 M8, ready in Y1 M9")
    assert found[Heading.EFFECTS] == [
        ("Edge", "from Y1 M2, ends after Y1 M4"),
        ("Doom", "from Y1 M9, released in Y1 M10 if all goes to plan"),
    ]
    assert [row for row, _ in found[Heading.HELD]] == ["Order 3", "Order 1", "Order 2"]
    assert found[Heading.LEFT_OUT] == [("Order 4", "will be refused in Y1 M11")]


def test_an_order_that_needs_a_ruling_is_not_dropped_unsaid():
    found = calendar(Play(), "enchant | Mage=Maren | Magic=D3 | Place=Harrow | Month=M2")
    assert found[Heading.LEFT_OUT] == [("Order 1", "needs the moderator's ruling in Y1 M2, and is not counted")]


def test_a_unit_shows_what_each_batch_carries_and_has_room_for():
    play = Play()
    play.month("enchant | Mage=Maren | Magic=D3 | Unit=Pikes | Quantity=2 | Name=Edge")
    pikes = Enchanted(play.power(), play.power().units["pikes"], play.world.turn)
    assert pikes.enchantments == "#1-2: Edge, ends after Y1 M3"
    assert pikes.free_slots == "2 on #3\n1 each on #1-2"


@pytest.mark.parametrize(
    ("module", "figures"),
    [
        ("residue", ["Reserve 12", "Up to 12 is safe", "Destruction 5 with no area: works 100%"]),
        ("wild", ["d20+10 against DC 10 + Strain", "DC 15 at level 5", "Strain 1 or less are safe"]),
        ("aethyr", ["safe in this weave (stable)"]),
        ("isil", ["minor castings are safe", "breaks 10 times in 100"]),
    ],
)
def test_a_mage_s_risk_gives_her_module_s_figures(module, figures):
    """A Master is three ranks above a Postulant: a reserve of 6 + 3 × 2, and a bonus of 4 + 3 × 2."""
    play = Play(Mages=f"| Name | Rank | Magic | Module |\n| Wren | Master | D5, Me2 | {module} |")
    [risk] = risks_of(view_of(play), play.power().mages.values())
    assert [figure for figure in figures if figure not in risk] == []


def test_the_first_shortage_in_any_month_leads_the_plan_and_its_column_comes_first():
    """Wealth is 5 until the new year's upkeep of 8. The order that fails for another cause is told of second."""
    budget = """
        | Resource | Balance | Yearly upkeep |
        | Ether    | 20      |               |
        | Wealth   | 5       | 8             |
    """
    _, forecast = checked(Play("Y1 M11", Budget=budget), "cast | Mage=Pip | Magic=D4 | Month=M12", through=13)
    assert forecast.outlook().text.startswith(
        "Something runs short in Y2 M1: Wealth falls to -3. Order 1 will be refused"
    )
    assert next(iter(forecast.balances.items())) == ("Wealth", [5, 5, -3, -3])


@pytest.mark.parametrize("allots", [False, True])
def test_a_part_paid_build_is_warned_of_in_m12_and_in_an_m1_with_no_allotment(allots):
    play = Play(Budget=BUDGET_WITH_INCOME)
    play.month("allot | Amount=1 Research", "artifice | Unit=Golems | Quantity=20")
    warned_in = []
    for turn in range(1, 14):
        play.month(*(["allot | Amount=1 Research"] if allots and turn == 12 else []))
        warned_in += [show_turn(turn)] if "build-stalled" in play.flags() else []
    assert warned_in == (["Y1 M12"] if allots else ["Y1 M12", "Y2 M1"])


def test_what_is_only_planned_says_so_with_its_month_until_it_has_run():
    def rows():
        calendar = Calendar(forecast_of(view_of(play), play.world.submission(play.power())))
        return {period.who: str(period) for periods in calendar.sections.values() for period in periods}

    play = Play()
    play.send(
        "enchant | Mage=Maren | Magic=D3 | Unit=Pikes | Name=Edge",
        "prepare | Mage=Ysolde | Magic=D5 + Move 3 | Name=Sun",
        "build | Unit=Pikes | Quantity=1 | Delivery=M3",
    )
    assert all(rows()[who].startswith("planned for Y1 M1") for who in ("Edge", "Ysolde", "Pikes"))
    play.month()
    assert not any("planned" in rows()[who] for who in ("Sun", "Ysolde", "Pikes"))
