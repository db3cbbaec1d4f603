"""Income, upkeep, arrears, expiry, the New Year, and the order in which a turn runs."""

from decimal import Decimal

import pytest

from tests.support.harness import Play, costs, fates

FIGURES = """
    | Resource | Balance | Yearly income | Monthly income | Yearly upkeep | Monthly upkeep |
    | Ether    | 7       | 100           | 10             | 30            | 1              |
"""
UPKEPT = """
    | Name   | Rank   | Magic | Count | Upkeep |
    | Ysolde | Master | D4    |       | 5      |
    | Choir  | Adept  | D3    | 3     | 2      |
"""
ARMY = """
    | Name  | Kind          | Base cost | Advancement | Batches | WU | IUU | EU |
    | Pikes | technological | 1         | 2           | 2.5     | 2  | 1   | 4  |
"""
PURSES = "| Resource | Balance |\n| Ether | 100 |\n| Wealth | 100 |\n| Industry | 100 |"


def balances_month_by_month(play, months, resource="Ether"):
    return play.monthly(months, lambda: play.balance(resource))


def test_ether_geodes_pp_and_research_always_exist_and_a_sheet_can_add_more():
    play = Play(Budget="| Resource | Balance |\n| Favours | 3 |")
    assert fates(play.month("spend | Amount=2 favours", "spend | Amount=1 Geode")) == ["done", "cannot-afford"]
    assert play.report().balances == {"Favours": 1, "Ether": 0, "Geodes": 0, "PP": 0, "Research": 0}


def test_yearly_figures_fall_in_m1_and_monthly_ones_in_every_month():
    assert balances_month_by_month(Play("Y1 M12", Budget=FIGURES), 3) == [16, 16 + 70 + 9, 104]


def test_income_and_upkeep_come_before_the_orders():
    results = Play(Budget=FIGURES).month("spend | Amount=87 Ether", "spend | Amount=86 Ether")
    assert fates(results) == ["cannot-afford", "done"]


def test_a_mages_upkeep_is_ether_for_each_year_and_each_member():
    assert balances_month_by_month(Play(Mages=UPKEPT), 2) == [100 - 5 - 3 * 2] * 2


def test_captives_pay_upkeep_and_the_dead_do_not():
    play = Play(Mages=UPKEPT)
    play.event("capture", "Ysolde")
    play.event("kill", "Choir 2")
    assert balances_month_by_month(play, 1) == [100 - 5 - 2 * 2]


def test_units_pay_wu_in_wealth_iuu_in_industry_and_eu_in_ether_pro_rata():
    play = Play(Budget=PURSES, Units=ARMY)
    play.month()
    assert [play.balance(name) for name in ("Wealth", "Industry", "Ether")] == [95, Decimal("97.5"), 90]


@pytest.mark.parametrize(("setting", "ether"), [("yearly", [90, 90]), ("monthly", [90, 80]), ("off", [100, 100])])
def test_a_house_rule_says_when_units_pay_their_full_upkeep(setting, ether):
    assert balances_month_by_month(Play(Units=ARMY, unit_upkeep=setting), 2) == ether


def test_upkeep_in_a_resource_with_no_row_is_shown_and_not_charged():
    play = Play(Units=ARMY)
    play.month()
    assert play.was_told("5 Wealth", "2.5 Industry")
    assert "Wealth" not in play.report().balances


def test_upkeep_comes_before_the_builds_that_finish_in_that_opening():
    play = Play("Y1 M12", Units=ARMY)
    play.month("build | Unit=Pikes | Amount=1 PP | Delivery=Y2 M1")
    assert balances_month_by_month(play, 1) == [90]


def test_upkeep_is_charged_in_full_and_arrears_are_flagged():
    play = Play(Budget="| Resource | Balance |\n| Ether | 4 |", Mages=UPKEPT)
    play.month()
    assert (play.balance(), play.flags()) == (4 - 11, ["arrears"])


def test_arrears_stop_only_what_costs_that_resource():
    play = Play(Budget="| Resource | Balance |\n| Ether | -1 |\n| Geodes | 3 |")
    cast = "cast | Mage=Orla | Magic="
    assert fates(play.month(f"{cast}D4", f"{cast}D3", f"{cast}D3 | Options=doomsday")) == [
        "cannot-afford",
        "done",
        "done",
    ]


def test_orders_run_from_top_to_bottom_and_the_rows_below_a_refusal_still_run(play):
    results = play.month(*(f"spend | Amount={ether} Ether" for ether in (60, 50, 40)))
    assert (fates(results), play.balance()) == (["done", "cannot-afford", "done"], 0)


def test_an_order_that_lacks_any_one_resource_is_refused_whole(play):
    results = play.month("spend | Amount=5 Ether, 21 Geodes")
    assert (costs(results), play.balance(), play.balance("Geodes")) == ([{}], 100, 20)


def test_spending_a_resource_with_no_row_is_unreadable_with_a_suggestion(play):
    [[problem]] = [result.problems for result in play.month("spend | Amount=5 Ehter")]
    assert (problem.code, problem.message) == ("unreadable", "no resource 'Ehter'; did you mean Ether?")


@pytest.mark.parametrize(("expires", "left"), [("never", [9, 18, 27]), ("month", [0, 0, 0]), ("year", [9, 0, 9])])
def test_a_resource_marked_to_expire_does_so_at_the_closing(expires, left):
    play = Play("Y1 M11", Budget=f"| Resource | Monthly income | Expires |\n| PP | 9 | {expires} |")
    assert balances_month_by_month(play, 3, "PP") == left


def test_arrears_do_not_expire():
    play = Play(Budget="| Resource | Monthly upkeep | Expires |\n| PP | 2 | month |")
    assert balances_month_by_month(play, 2, "PP") == [-2, -4]


def test_the_new_year_ends_year_long_and_dormant_castings_but_not_stored_or_three_month_ones():
    play = Play("Y1 M10")
    enchant = "enchant | Mage=Maren | Magic=D3 | Unit=Pikes"
    play.month("summon | Mage=Orla | Magic=D2 | Unit=Imps | Options=year")
    play.month(f"{enchant} | Options=year", f"{enchant} | Options=dormant", f"{enchant} | Name=Edge")
    play.month("prepare | Mage=Pip | Magic=D1 | Name=Spark")
    assert play.castings() == ["Edge active", "Spark stored"]


@pytest.mark.parametrize(("confirms", "flags"), [(False, ["figures-unconfirmed"]), (True, [])])
def test_m1_warns_of_a_power_whose_figures_nobody_confirmed(confirms, flags):
    play = Play("Y1 M12")
    play.month()
    play.send(confirms=confirms)
    play.month()
    assert play.flags() == flags


def test_a_power_that_joins_in_mid_year_is_warned_that_yearly_income_waits_for_m1():
    play = Play("Y1 M7", Budget=FIGURES)
    play.month()
    assert (play.balance(), play.flags()) == (7 + 9, ["joined-mid-year"])


def test_a_dry_run_posts_no_income():
    play = Play(Budget=FIGURES)
    assert play.dry_run().reports[1].balances["Ether"] == 86
    assert balances_month_by_month(play, 1) == [86]
