"""Assets, their effects and their voids. The catalogue's figures are made up for these tests."""

from decimal import Decimal
from fractions import Fraction

import pytest

from loe.engine.acts import ImportCatalogue
from loe.engine.corrections.orders import relied_on
from loe.engine.model.codec import decode, encode
from loe.engine.model.records import EntryKind, Source, SourceKind
from loe.engine.model.situation import Situation
from loe.engine.model.world import World
from loe.engine.orders.sentences import SentenceReader, sentence
from loe.rules.calendar import show_turn
from loe.rules.catalogue import counts
from loe.rules.problems import Refused
from loe.rules.ranks import Rank
from tests.support.catalogue import catalogue_of
from tests.support.harness import Play, costs, fates
from tests.support.messages import mentions

MAGES = """
    | Name  | Rank   | Magic                     | Count | Place | Upkeep |
    | Orla  | Oracle | D5, Move 5, Me5, Cr5, Tr5 |       | Spire |        |
    | Far   | Oracle | D5, Move 5                |       | Ford  |        |
    | Adair | Adept  | D4                        |       | Spire |        |
    | Vere  | Master | D4, Move 4                |       | Spire |        |
    | Choir | Adept  | D3                        | 2     | Ford  | 1      |
"""


def game(*granted, start="Y1 M1", **more):
    play = Play(start, Mages=MAGES, **more)
    play.perform(ImportCatalogue(catalogue_of()))
    for name, _, detail in (each.partition(": ") for each in granted):
        play.event("grant", name, detail)
    return play


def assets(play, of="Vael"):
    return dict(counts(play.power(of).assets))


def test_an_asset_pays_from_the_opening_at_which_it_arrives():
    play = game()
    assert costs(play.month("buy | Name=well | Quantity=2 | Place=Spire")) == [{"PP": 20}]
    assert play.monthly(3, play.balance) == [98, 104, 110]
    entry = play.lines[-1].entry
    assert (entry.kind, entry.source) == (EntryKind.INCOME, Source(SourceKind.ASSET, "Well"))
    assert entry.working == "2 at Spire × (3 Ether)"
    play.until("Y2 M2")
    assert play.balance("PP") == 100 - 20 - 2
    assert decode(encode(play.world), World) == play.world


def test_refusals():
    results = game().month(
        "buy | Name=Wel",
        "buy | Name=Durable",
        "buy | Name=Well | Quantity=3",
        "buy | Name=Well | Quantity=2",
        "buy | Name=Well | Quantity=1/2",
        "buy | Name=Tower",
        "buy | Name=Trial",
        "buy | Name=Trial | Mage=Orla",
        "buy | Name=Trial | Mage=Choir",
        "buy | Name=Summit | Mage=Adair",
        "buy | Name=Study | Mage=Far",
        "buy | Name=Novice | Mage=Orla | Magic=D2",
        "buy | Name=Novice | Mage=Choire | Magic=D2",
        "buy | Name=Laborium | Quantity=20",
    )
    assert fates(results) == [
        *("unknown-item", "not-applicable", "started", "at-limit", "unreadable", "lacks-asset", "unreadable"),
        *("not-applicable", "lacks-magic", "rank-too-low", "not-applicable", "not-applicable", "unknown-mage"),
        "cannot-afford",
    ]


def test_a_purchase_can_be_held_and_repeated():
    play = game()
    play.month("buy | Name=Spring | Month=M2 | Repeat=2")
    play.until("Y1 M5")
    assert assets(play) == {"Spring": 2}
    assert play.balance("Gold") == 1 + 2


def test_the_best_speed_counts_and_only_at_its_place():
    play = game("Laborium: 2 at Spire")
    here, there = play.month("prepare | Mage=Orla | Magic=D5", "prepare | Mage=Far | Magic=D5")
    assert here.working[-1] == "preparation: 2 weeks, at speed 2 (Laborium × 2 at Spire)"
    assert there.working[-1] == "preparation: 1 month"


def test_free_classes_add_up_and_never_apply_to_doomsday():
    play = game("Chamber: 2 at Spire", "Chamber")
    spell = "cast | Magic=Move 3 | AoE=V | Mage="
    results = play.month(f"{spell}Orla", f"{spell}Far", f"{spell}Orla | Options=doomsday")
    assert costs(results) == [{"Ether": 2}, {"Ether": 4}, {"Geodes": 3, "Ether": 15}]
    assert results[0].working[0] == "free classes from Chamber × 2 at Spire and Chamber"


@pytest.mark.parametrize(("start", "last"), [("Y1 M2", "Y1 M12"), ("Y1 M12", "Y2 M2")])
@pytest.mark.parametrize("option", ["", " | Options=year"])
def test_enchantments_last_the_year_or_their_three_months(start, last, option):
    play = game("Durable", start=start)
    [result] = play.month(f"enchant | Mage=Orla | Magic=Tr3 | Unit=Pikes{option}")
    assert result.cost == {"Ether": 4}
    assert "Durable" in result.working[-1]
    assert [show_turn(casting.last_month) for casting in play.power().castings.values()] == [last]


def test_cost_factors_multiply_and_round_once():
    play = game("Pact: 2", "Forge")
    results = play.month(
        "summon | Mage=Orla | Magic=Me4 | Unit=Imps",
        "cast | Mage=Far | Magic=D4 | AoE=IV",
        "enchant | Mage=Orla | Magic=Tr3 | Unit=Pikes",
        "build | Unit=Pikes | Quantity=2/3 | Delivery=M2",
        "allot | Amount=10 Research",
        "artifice | Unit=Golems",
    )
    assert costs(results[:4]) == [
        {"Ether": Decimal(5 * 9) / 16, "PP": Decimal(4 * 9) / 16},
        {"Ether": 1},
        {"Ether": 6},
        {"PP": 1},
    ]
    assert "× 75% (Pact, 2 times) = 2.8125 Ether, 2.25 PP" in results[0].working
    assert results[-1].cost == {"PP": Decimal("1.5")}


def test_an_item_held_in_two_places_is_named_once_in_a_working():
    """Class II less the free class is 1 Ether, halved twice."""
    play = game()
    play.month("buy | Name=Pact | Place=Spire", "buy | Name=Pact | Place=Ford")
    [result] = play.month("cast | Mage=Orla | Magic=D2 | AoE=II")
    assert "× 50% (Pact, 2 times) = 0.25 Ether" in result.working


@pytest.mark.parametrize("one_at_a_time", [True, False])
def test_a_mage_in_training_prepares_nothing(one_at_a_time):
    play = game(one_preparation_at_a_time=one_at_a_time)
    work = "cast | Mage=Adair | Magic=D4"
    results = play.month("buy | Name=Trial | Mage=Adair", work, "cast | Mage=Adair | Magic=D3")
    assert fates(results) == ["started", "mage-busy", "done"]
    play.until("Y1 M4")
    assert fates(play.month(f"{work} | AoE=III")) == ["done"]
    assert assets(play) == {}


@pytest.mark.parametrize("one_at_a_time", [True, False])
def test_offering_a_batch_does_not_free_the_mage_who_is_enchanting_it(one_at_a_time):
    """Level 8 takes several months to prepare. No trade matches the offer, so the batch comes back with the work."""
    play = game(one_preparation_at_a_time=one_at_a_time)
    play.join("Korr")
    assert fates(play.month("enchant | Mage=Vere | Magic=D4 + Move 4 | Unit=Pikes")) == ["started"]
    offer = "trade | Unit=Pikes | Quantity=3 | Target=Korr | For=1 Ether"
    assert fates(play.month(offer, "buy | Name=Study | Mage=Vere")) == ["done", "mage-busy"]


def test_a_waived_training_does_not_free_a_mage_from_longer_work():
    """Level 15 takes 11 months to prepare, and the training one."""
    play = game()
    play.month("prepare | Mage=Orla | Magic=D5 + Move 5 + Me5")
    assert fates(play.ruled("waive", "buy | Name=Study | Mage=Orla")) == ["started"]
    play.month()
    assert fates(play.month("prepare | Mage=Orla | Magic=D5")) == ["mage-busy"]


def test_a_dead_mage_finishes_no_training():
    play = game()
    play.month("buy | Name=Study | Mage=Adair")
    play.event("kill", "Adair")
    play.month()
    assert play.power().mages["adair"].magic == {"Destruction": 4}


def test_a_mage_who_is_freed_during_her_training_still_prepares_nothing():
    play = game()
    play.send("buy | Name=Study | Mage=Adair", "cast | Mage=Choir | Magic=D1 | Phase=Dawn")
    play.settle("Dawn")
    play.event("capture", "Adair")
    play.event("free", "Adair")
    play.add_battle("prepare | Mage=Adair | Magic=D4")
    assert fates(play.month())[-1] == "mage-busy"


def test_a_recruit_joins_the_circle_and_a_void_removes_her():
    play = game()
    play.approved("buy | Name=Novice | Mage=Choir | Magic=Mental 2")
    play.month("prepare | Mage=Choir 3 | Magic=Mental 2")
    recruit = play.power().mages["choir 3"]
    assert (recruit.rank, recruit.magic, recruit.place, recruit.upkeep) == (Rank.ADEPT, {"Mental": 2}, "Ford", 1)
    play.void("Y1 M1", 2)
    assert [mage.name for mage in play.power().members("Choir")] == ["Choir 1", "Choir 2"]
    assert play.castings() == []


@pytest.mark.parametrize("order", [("Y1 M1", "Y1 M4"), ("Y1 M4", "Y1 M1")])
def test_trainings_are_voided_in_any_order(order):
    play = game()
    play.month("buy | Name=Trial | Mage=Adair")
    play.until("Y1 M4")
    play.month("buy | Name=Summit | Mage=Adair")
    play.month()
    for turn in order:
        play.void(turn, 2)
    assert play.power().mages["adair"].rank is Rank.ADEPT
    assert play.balance("Research") == 50


def test_voiding_a_training_under_way_frees_the_mage():
    play = game()
    play.month("buy | Name=Trial | Mage=Adair")
    play.void("Y1 M1", 2)
    assert fates(play.month("cast | Mage=Adair | Magic=D4")) == ["done"]


def test_a_void_takes_back_the_asset_and_its_income_from_whoever_has_it():
    play = game().join("Korr")
    play.month("buy | Name=Well | Place=Spire")
    play.until("Y1 M4")
    play.event("transfer", "all at spire", to="Korr")
    play.month()
    assert (play.balance(), play.balance(of="Korr")) == (98 + 3, 100 + 3)
    play.void("Y1 M1", 2)
    assert (play.balance(), play.balance(of="Korr"), play.balance("PP")) == (98, 100, 100)
    assert assets(play, "Korr") == {}
    assert mentions(play.power().log.notices[-1].text, "3 Ether")


def test_a_void_names_the_orders_that_used_an_effect():
    play = game()
    results = play.approved("buy | Name=Laborium", "cast | Mage=Orla | Magic=D5", "cast | Mage=Far | Magic=D2")
    assert [other for _, other in relied_on(results[0], play.report(), [])] == [results[1]]


def test_events_take_some_or_all_at_a_place():
    play = game("Well: 3 at Spire", "Well: at Ford", "Laborium: at Spire", "Durable").join("Korr")
    for detail, cause in (("1", "say where"), ("4 at Spire", "only 3"), ("at Moon", "no Well at Moon")):
        with pytest.raises(Refused, match=cause):
            play.event("destroy", "Well", detail)
    play.event("destroy", "Well", "2 at Spire")
    play.month("buy | Name=Well | Place=Spire")
    play.event("transfer", "all at Spire", to="Korr")
    play.until("Y1 M4")
    assert assets(play) == {"Well": 1, "Durable": 1}
    assert assets(play, "Korr") == {"Well": 2, "Laborium": 1}


def test_a_new_catalogue_leaves_what_was_paid_for():
    play = game()
    play.month("buy | Name=Trial | Mage=Adair")
    play.perform(ImportCatalogue(catalogue_of("Name,Price,Months,Effect\nTRIAL,40 Research,9,rank Oracle")))
    play.until("Y1 M5")
    assert (play.power().mages["adair"].rank, play.balance("Research")) == (Rank.MASTER, 45)


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("buy 2 Well at Spire", {"Name": "Well", "Quantity": "2", "Place": "Spire"}),
        ("buy a Laborium at Spire", {"Name": "Laborium", "Place": "Spire"}),
        ("buy Trial for Adair", {"Name": "Trial", "Mage": "Adair"}),
        ("buy Novice for Choir with Mental 2", {"Name": "Novice", "Mage": "Choir", "Magic": "Mental 2"}),
    ],
)
def test_sentences(text, cells):
    reader = SentenceReader(game().power(), Situation(0, catalogue=catalogue_of()))
    row = reader.read(text)
    assert row.cells == {"Action": "buy", **cells}
    assert reader.read(sentence(row.cells, reader)).cells == row.cells


def test_ordinary_units_cost_the_formula_s_price():
    build = "build | Unit=Pikes | Quantity=3"
    assert costs(Play().month(f"{build} | Delivery=M2")) == [{"PP": 6}]


def test_the_house_rule_gives_ordinary_units_a_time():
    play = Play(build_months_per_point=1.25)
    results = play.month("build | Unit=Skiffs", "build | Unit=Skiffs | Delivery=M3", "build | Unit=Pikes | Delivery=M9")
    assert fates(results) == ["started", "not-ready", "started"]
    assert [show_turn(build.due) for build in play.power().builds] == ["Y1 M4", "Y1 M9"]


@pytest.mark.parametrize(("delivery", "months"), [("M1", 12), ("M10", 3), ("Y2 M1", 12)])
@pytest.mark.parametrize("is_on", [True, False])
def test_upkeep_on_arrival(delivery, months, is_on):
    units = "| Name | Kind | Base cost | Advancement | EU |\n| Pikes | technological | 1 | 2 | 3 |"
    play = Play(Units=units, upkeep_on_arrival=is_on)
    play.month(f"build | Unit=Pikes | Quantity=2 | Delivery={delivery}")
    play.until("Y2 M2" if delivery == "Y2 M1" else "Y2 M1")
    assert play.balance() == 100 - (2 * 3 * Fraction(months, 12) if is_on else 0)
