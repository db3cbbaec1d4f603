"""No order gives a power more than its price buys, or harms another, without that power's order or a ruling."""

import pytest
from msgspec.structs import replace

from loe.engine.acts import Decide, Settle
from loe.engine.model.codec import fingerprint
from loe.engine.model.power import Change, Spell
from loe.engine.model.proposals import apply_change
from loe.engine.model.situation import Answer, Ruling
from loe.engine.old_formats import rename_rulings
from loe.rules.calendar import parse_turn
from tests.support.catalogue import catalogue_of
from tests.support.harness import BUDGET, REASON, Play, costs, fates

MAGES = """
    | Name   | Rank   | Magic      | Count | Place |
    | Ysolde | Oracle | D5, Move 5 |       | Home  |
    | Tamsin | Oracle | D5         |       | Ford  |
    | Choir  | Adept  | D3, Me2    | 2     | Home  |
"""
GUARD = """
    | Name  | Kind          | Base cost | Advancement | Batches | WU | Draft |
    | Guard | technological | 1         | 2           | 1000    | 1  | 1     |
"""
WEALTHY = f"{BUDGET.rstrip()}\n    | Wealth | 102 |\n    | Draft | 5 |"
PERISHABLE = "| Resource | Balance | Expires |\n| Ether | 9 | month |"


def placed():
    play = Play(Mages=MAGES)
    play.world.catalogue = catalogue_of()
    return play


def topics(play, *orders):
    return [question.topic for question in play.questions(*orders)]


# Things have kinds


@pytest.mark.parametrize(
    ("name", "is_made"),
    [("Geodes", False), ("Wealth", False), ("Pikes", False), ("Well", False), ("Sunfall", False), ("Spark", True)],
)
def test_spells_do_not_pass_in_a_trade_for_anything_else_of_their_name(rivals, name, is_made):
    rivals.world.catalogue = catalogue_of()
    spellbook = (Spell("Sunfall", "Destruction 5"), Spell("Spark", "Destruction 1"))
    rivals.send(f"trade | Target=Vael | Amount=50 Ether | For=3 {name}", by="Korr", spellbook=spellbook)
    rivals.month(
        f"prepare | Mage=Pip | Magic=D1 | Quantity=3 | Name={name}",
        f"trade | Target=Korr | Name={name} | Quantity=3 | For=50 Ether",
    )
    assert (rivals.balance(), rivals.balance(of="Korr")) == ((150, 50) if is_made else (100, 100))


@pytest.mark.parametrize("spell", ["Magic=D1", "Magic=D3 | AoE=V"])
def test_a_given_spell_is_kept_apart_from_a_different_one_of_its_name(rivals, spell):
    rivals.send("prepare | Mage=Orla | Magic=D3 | Name=Bolt", by="Korr")
    rivals.month(f"prepare | Mage=Orla | {spell} | Name=Bolt", "give | Target=Korr | Name=Bolt")
    assert rivals.castings("Korr") == ["Bolt stored", "Bolt (Vael) stored"]


def test_a_given_summoning_does_not_become_the_receivers_beings_of_that_name(play):
    play.join("Korr", Units="| Name | Kind | Base cost | Advancement |\n| Imps | summoned | 9 | 2 |")
    play.month("summon | Mage=Orla | Magic=D2 | Unit=Imps | Name=Pack | Options=store")
    play.until("M3")
    play.month("give | Target=Korr | Name=Pack")
    [pack] = play.power("Korr").castings.values()
    assert play.power("Korr").units[pack.unit.lower()].design.base_cost == 1


# A player's word


@pytest.mark.parametrize(
    ("amount", "asked"), [("1 PP", ["price"]), ("99 Ether", ["price"]), ("6 PP", []), ("7 PP, 1 Ether", [])]
)
def test_a_price_below_the_formulas_is_a_question(play, amount, asked):
    assert topics(play, f"build | Unit=Pikes | Quantity=3 | Delivery=M2 | Amount={amount}") == asked


@pytest.mark.parametrize(
    ("answer", "price", "cost"), [("approve", "", {"PP": 1}), ("price", "9 PP", {"PP": 9}), ("deny", "", {})]
)
def test_the_moderator_takes_the_players_price_or_sets_her_own(play, answer, price, cost):
    results = play.ruled(answer, "build | Unit=Pikes | Quantity=1000 | Delivery=M2 | Amount=1 PP", price=price)
    assert costs(results) == [cost]


def test_the_moderator_gives_the_month_of_a_build_that_has_none(play):
    [question] = play.questions("build | Unit=Pikes")
    play.perform(Decide({question.id: Ruling(Answer.DELIVERY, REASON, delivery=parse_turn("Y1 M3"))}))
    assert play.monthly(3, lambda: len(play.batches("Pikes"))) == [3, 3, 4]
    assert play.balance("PP") == 98


@pytest.mark.parametrize(
    ("circle", "magic", "asked"),
    [
        ("Choir", "D5 + Me5 + Cr5", ["recruit"]),
        ("Choir", "D3 + Move 1", ["recruit"]),
        ("Novitiate", "D1", ["recruit"]),
        ("Choir", "D3 + Me1", []),
    ],
)
def test_a_recruits_magic_is_a_question_unless_her_circle_has_as_much(circle, magic, asked):
    assert topics(placed(), f"buy | Name=Novice | Mage={circle} | Magic={magic}") == asked


def test_a_captured_design_is_a_question_the_first_time_that_it_is_built(play):
    play.join("Korr", Units=GUARD).event("transfer", "Guard", "1 batch", power="Korr", to="Vael")
    assert topics(play, "build | Unit=Guard | Delivery=M1") == ["design"]
    assert fates(play.approved()) == ["done"]
    assert fates(play.month("build | Unit=Guard | Delivery=M2")) == ["done"]


@pytest.mark.parametrize(("order", "asked"), [("Laborium", ["site"]), ("Laborium | Place=Home", []), ("Well", [])])
def test_a_laborium_that_stands_nowhere_is_a_question(order, asked):
    assert topics(placed(), f"buy | Name={order}") == asked


@pytest.mark.parametrize("order", ["give", "trade | For=1 PP"])
def test_passing_on_what_would_expire_is_a_question(order):
    assert topics(Play(Budget=PERISHABLE).join("Korr"), f"{order} | Target=Korr | Amount=5 Ether") == ["transfer"]


# Gifts


@pytest.mark.parametrize(
    ("orders", "left"),
    [
        (["disband | Unit=Guard | Quantity=1000"], 102),
        (["disband | Unit=Guard | Quantity=998"], 100),
        (["disband | Unit=Guard | Quantity=998", "give | Target=Korr | Unit=Guard | Quantity=2"], 100),
    ],
)
def test_the_receiver_of_batches_pays_only_for_those_that_he_does_not_disband(orders, left):
    play = Play("Y1 M12", Budget=WEALTHY).join("Korr", Units=GUARD)
    play.send("give | Target=Vael | Unit=Guard | Quantity=1000", by="Korr")
    play.month()
    assert "gift-upkeep" in play.flags()
    play.month(*orders)
    assert play.balance("Wealth") == left


@pytest.mark.parametrize("given", ["M11", "M12"])
@pytest.mark.parametrize(("kept", "left"), [(0, 102), (2, 100)])
def test_a_receiver_pays_nothing_for_given_batches_until_he_has_sent_orders(given, kept, left):
    play = Play(f"Y1 {given}", Budget=WEALTHY).join("Korr", Units=GUARD)
    play.send("give | Target=Vael | Unit=Guard | Quantity=1000", by="Korr")
    for _ in range(4):
        play.month()
    assert (play.balance("Wealth"), "gift-upkeep" in play.flags()) == (102, True)
    play.month(f"disband | Unit=Guard | Quantity={1000 - kept}")
    assert (play.balance("Wealth"), "gift-upkeep" in play.flags()) == (left, False)


def test_a_loss_elsewhere_does_not_renumber_a_part_batch_that_is_set_aside():
    play = Play(Units=GUARD).join("Korr")
    play.send(
        "trade | Target=Korr | Unit=Guard | Quantity=1/2 | For=1 PP",
        "move | Unit=Guard | Place=Ford",
        "cast | Mage=Pip | Magic=D1 | Phase=Dawn",
    )
    play.perform(Settle("Dawn"))
    before = play.power().copy()
    play.event("kill", "Pip")
    assert (play.power().units, play.power().log.parcels) == (before.units, before.log.parcels)


def test_a_spell_within_a_mage_who_is_lost_in_a_bargain_does_not_reach_its_receiver(rivals):
    rivals.ruled(
        "mage lost",
        "prepare | Mage=Orla | Magic=D1 | Name=Spark",
        "give | Target=Korr | Name=Spark",
        "summon | Mage=Orla | Magic=Me5 | Unit=Imps | Options=bargain",
    )
    assert (rivals.power().mages["orla"].status, rivals.castings("Korr")) == ("dead", [])


def test_a_gift_changes_no_charge_until_the_moderator_makes_the_row_the_powers_own():
    play = Play("Y1 M12", Units=GUARD, unit_upkeep="monthly", upkeep_on_arrival=True).join("Korr", Budget=WEALTHY)
    play.send("give | Target=Vael | Amount=1 Wealth, 0.0001 Draft", by="Korr")
    play.month()
    assert costs(play.month("build | Unit=Guard | Delivery=M9")) == [{"PP": 2}]
    assert play.balance("Wealth") == 1

    row = replace(play.power().resources["wealth"], monthly_income=9)
    apply_change(play.power(), play.world.turn, Change("", ("monthly_income",), resources=(row,)))
    play.month()
    assert play.balance("Wealth") == 1 + 9 - 1000


# Places

BOLT = "prepare | Mage=Ysolde | Magic=D3 | Name=Bolt"


@pytest.mark.parametrize(
    "order",
    [
        "use | Mage=Tamsin | Name=Bolt",
        "charge | Mage=Tamsin | Name=Bolt | AoE=II",
        "counter | Mage=Tamsin | Name=Bolt | Place=Ford",
        "give | Target=Tamsin | Name=Bolt",
    ],
)
def test_a_spell_within_a_mage_is_where_she_is(order):
    results = placed().month(BOLT, order, "move | Mage=Ysolde | Place=Ford", order)
    assert fates(results) == ["done", "out-of-reach", "done", "done"]


def test_a_mage_takes_the_copy_that_she_can_reach():
    play = placed()
    play.month(BOLT, BOLT.replace("Ysolde", "Tamsin"), "use | Mage=Tamsin | Name=Bolt")
    assert [casting.mage for casting in play.power().castings.values()] == ["Ysolde"]


LEVEL_8 = ("buy | Name=Laborium | Place=Home", "prepare | Mage=Ysolde | Magic=D5 + Move 3")
"""Sixteen weeks of work, or eight in the laborium."""


def ready(play):
    return [casting.ready for casting in play.power().castings.values()]


def test_a_mage_who_marches_away_at_once_has_nothing_from_the_laborium():
    play = placed()
    play.month(*LEVEL_8, "move | Mage=Ysolde | Place=Ford")
    assert (ready(play), play.power().mages["ysolde"].busy_until) == ([16], 16)


@pytest.mark.parametrize(
    ("leave", "week"),
    [
        (lambda play: None, 8),
        (lambda play: play.send("move | Mage=Ysolde | Place=Ford"), 12),
        (lambda play: play.send("buy | Name=Laborium | Place=Ford", "move | Mage=Ysolde | Place=Ford"), 8),
        (lambda play: play.event("move", "Ysolde", "Ford"), 12),
        (lambda play: play.event("destroy", "Laborium"), 12),
    ],
)
def test_a_laborium_speeds_up_only_the_weeks_that_she_spends_in_it(leave, week):
    play = placed()
    play.month(*LEVEL_8)
    leave(play)
    play.month()
    assert ready(play) == [week]


def test_a_mage_rolls_at_the_rank_that_she_had_before_a_training_ordered_below():
    play = Play(Mages="| Name | Rank | Magic | Module |\n| Pip | Adept | D3 | wild |")
    play.world.catalogue = catalogue_of("Name,Price,Months,Effects\nTrial,1 PP,,rank Master")
    cast = "cast | Mage=Pip | Magic=D3"
    as_adept = play.dry_run(cast).reports[1].releases[0].odds
    before, after = play.dry_run(cast, "buy | Name=Trial | Mage=Pip", cast).reports[1].releases
    assert before.odds == as_adept != after.odds


# Rulings that version 0.1 stored


def test_an_old_waiver_still_applies(play):
    [result] = play.dry_run("cast | Mage=Adair | Magic=D3 | AoE=IV").reports[1].results
    play.perform(Decide({f"q{fingerprint(1, result.id.split('-')[2], 'refusal')[:8]}": Ruling(Answer.WAIVE, REASON)}))
    rename_rulings(play.world, play.config.rules, "0.1.0")
    assert fates(play.month()) == ["done"]


@pytest.mark.parametrize(("second", "asked"), [(Answer.COUNTERED, []), (Answer.WEAKENED, ["counter"])])
def test_old_verdicts_on_a_rows_castings_apply_if_they_agree(rivals, second, asked):
    rivals.send("counter | Mage=Orla | Target=Vael", by="Korr")
    reports = rivals.dry_run("cast | Mage=Pip | Magic=D1 | Quantity=2").reports
    ids = [f"q{fingerprint(reports[2].results[0].id, 1, each.casting.label)[:8]}" for each in reports[1].releases]
    rivals.perform(Decide({ids[0]: Ruling(Answer.COUNTERED, REASON), ids[1]: Ruling(second, REASON)}))
    rename_rulings(rivals.world, rivals.config.rules, "0.1.0")
    assert topics(rivals) == asked
