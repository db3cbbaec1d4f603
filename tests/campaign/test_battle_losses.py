"""A loss's battle and phase are stored with it, and decide which public report lists it."""

import re

import pytest

from loe.campaign import Campaign, queries
from loe.engine.model.battles import Battle, BattlePhase
from loe.engine.model.event_records import EventRecord
from loe.engine.old_formats import with_battle
from tests.support.messages import mentions
from tests.support.play import codes
from tests.support.table import read

PIKES = {"Name": "Pikes", "Kind": "technological", "Base cost": 1, "Advancement": 1, "Batches": 20}


@pytest.fixture
def war(table):
    """Korr has no places. Tarn stands by at the Ford."""
    table.join("Korr", Units=[PIKES])
    table.join("Tarn", Units=[PIKES | {"Name": "Bows", "Place": "Ford"}])
    table.event("Vael", "move", "Ysolde", "Ford")
    table.run("battle", "The Ford", "--place", "Ford", "--phases", "Dawn, Dusk")
    return table


def strike(phase="Dawn", target="Korr", mage="Ysolde"):
    return {"Action": "cast", "Mage": mage, "Magic": "Destruction 1", "Phase": phase, "Target": target}


def lose(table, count, *flags, power="Korr", unit="Pikes"):
    """The codes of the warnings."""
    return codes(table.event(power, "lose", unit, f"{count} batches", *flags)["warnings"])


def particulars(line):
    """A line of losses, cut down to its names and figures, as in `Korr 2 Pikes`."""
    return " ".join(re.findall(r"(?!Losses)[A-Z]\w+|\d+", line))


def losses(table, battle="The Ford"):
    items = table.run("battle", battle, "--report", "--turn", "Y1 M1")["items"]
    return [particulars(item) for item in items if "osses" in item]


@pytest.mark.parametrize("target", ["Korr", "the Pikes", "Korr's left wing"])
def test_a_targets_losses_are_listed_wherever_it_was_and_a_bystanders_are_not(war, target):
    war.submit(Vael=[strike(target=target)])
    assert lose(war, 2, "--after-orders") == ["loss-reported"]
    assert lose(war, 3, "--after-orders", power="Tarn", unit="Bows") == ["loss-unreported"]
    war.turn()
    assert losses(war) == ["Korr 2 Pikes"]


def test_a_unit_name_that_two_powers_have_makes_neither_a_target(war):
    war.join("Ond", Units=[PIKES])
    war.submit(Vael=[strike(target="Pikes")])
    assert lose(war, 2, "--after-orders") == ["loss-unreported"]


def test_the_moderators_word_overrides_the_usual_battle(war):
    war.submit(Vael=[strike()])
    war.run("settle", "Dawn")
    assert lose(war, 2, "--private") == []
    assert lose(war, 3, "--battle", "the ford", power="Tarn", unit="Bows") == ["loss-reported"]
    war.run("event", "Vael", "lose", "Guard", "2 batches", "--reason", "Private: a reason like any other")
    assert losses(war) == ["Tarn 3 Bows", "Vael 2 Guard"]
    assert codes(war.event("Korr", "lose", "Pikes", "#9", "--battle", "Frod", exits=1)["problems"]) == [
        "unknown-battle"
    ]
    assert codes(war.event("Korr", "gain", "Pikes", "1", "--private", exits=1)["problems"]) == ["unreadable"]


@pytest.mark.parametrize("when", ["settled", "after orders", "next month"])
def test_a_count_with_no_place_is_lost_from_those_at_the_battle(war, when):
    war.event("Korr", "move", "Pikes", "#1-3 to Ford")
    war.submit(Vael=[strike()])
    if when == "settled":
        war.run("settle", "Dawn")
    elif when == "next month":
        war.turn()
    lose(war, 2, *["--after-orders"] * (when == "after orders"))
    war.turn()
    pikes = Campaign(war.folder).status().value.power("Korr").units["pikes"]
    assert (len(pikes.batches_at("Ford")), pikes.owned) == (1, 18)


def test_a_waiting_loss_follows_its_battle_to_another_place(war):
    war.event("Korr", "move", "Pikes", "#1-3 to Ford")
    war.event("Korr", "move", "Pikes", "#4-8 to Keep")
    lose(war, 2, "--after-orders", "--battle", "The Ford")
    war.run("battle", "The Ford", "--place", "Keep")
    war.turn()
    pikes = Campaign(war.folder).status().value.power("Korr").units["pikes"]
    assert (len(pikes.batches_at("Ford")), len(pikes.batches_at("Keep"))) == (3, 3)


def test_a_battle_cannot_cost_more_than_stood_there(war):
    war.event("Korr", "move", "Pikes", "#1-3 to Ford")
    war.event("Vael", "move", "Choir 1", "Ford")
    [problem] = war.event("Korr", "lose", "Pikes", "4 batches", "--battle", "The Ford", exits=1)["problems"]
    assert mentions(problem["message"], "3", "Ford", "4")
    war.event("Vael", "kill", "1 Choir", "--battle", "The Ford")
    assert [name for name, mage in war.power("Vael")["mages"].items() if mage["status"] == "dead"] == ["Choir 1"]


def test_each_phase_lists_its_own_losses(war):
    war.submit(Vael=[strike()])
    assert lose(war, 5) == ["loss-unreported"]
    war.run("settle", "Dawn")
    lose(war, 2)
    assert "Pikes" not in war.run("settle", "Dusk")["report"]
    lose(war, 3)
    lose(war, 4, "--battle", "Dawn")
    dusk, dawn, _ = Campaign(war.folder).page(queries.War, None).subject.reports
    assert particulars(dawn.items[-1]) == "Korr 2 Pikes 4 Pikes"
    assert particulars(dusk.items[-1]) == "Korr 3 Pikes"


def test_of_several_battles_a_loss_belongs_to_the_one_at_its_place(war):
    war.run("battle", "The Keep", "--place", "Keep", "--phases", "Noon")
    war.event("Korr", "move", "Pikes", "#1-4 to Ford")
    war.event("Korr", "move", "Pikes", "#5-8 to Keep")
    war.event("Vael", "move", "Choir", "Keep")
    war.submit(Vael=[strike(), strike("Noon", mage="Choir 1")])
    for which in "#1-2", "#5-7", "#9":
        war.event("Korr", "lose", "Pikes", which, "--after-orders")
    war.turn()
    assert losses(war) == ["Korr 2 Pikes"]
    assert losses(war, "The Keep") == ["Korr 3 Pikes"]


def test_a_loss_entered_after_the_turn_is_a_later_loss_though_the_battle_goes_on(war):
    war.turn(Vael=[strike()])
    war.run("battle", "The Ford", "--place", "Ford", "--phases", "Dawn")
    lose(war, 2)
    lose(war, 3, "--after-orders", "--battle", "The Ford")
    for _ in range(2):
        assert losses(war) == ["Later Korr 2 Pikes"]
        war.turn()
    assert war.run("audit", "--replay")["problems"] == []


def test_nothing_entered_later_makes_a_waiting_loss_public(table):
    assert lose(table, 2, "--after-orders", power="Vael", unit="Guard") == []
    table.run("battle", "The Ford", "--place", "Spire", "--phases", "Dawn")
    table.turn(Vael=[strike(target="")])
    assert losses(table) == [particulars("No losses.")]


def test_the_workbook_shows_a_waiting_losss_battle_and_changes_it(war):
    war.submit(Vael=[strike()])
    row = {
        "Power": "Korr",
        "Event": "lose",
        "Subject": "Pikes",
        "Detail": "2 batches",
        "When": "after orders",
        "Reason": "Fire",
    }
    war.run("apply", war.fill(war.briefing(), Events=[row]))
    assert read(war.briefing(), "Events")[-1]["Battle"] == "The Ford"
    war.run("apply", war.fill(war.briefing(), ("Events", "Korr", {"Battle": "Private"})))
    war.turn()
    assert losses(war) == [particulars("No losses.")]


@pytest.mark.parametrize(
    ("stored", "battle"),
    [
        ({"settled": ("dawn",)}, BattlePhase(0, "First", "Dawn")),
        ({"next_month": 1}, BattlePhase(0, "Second")),
        ({"turn": 1, "next_month": 1}, BattlePhase(0, "Second")),
        ({}, None),
        ({"turn": 1, "next_month": 2}, None),
        ({"next_month": 1, "places": ("Ford", "Keep")}, None),
        ({"next_month": 1, "cells": {"Reason": "private: fever"}}, None),
        ({"next_month": 1, "cells": {"Battle": "private"}}, None),
    ],
)
def test_a_loss_stored_with_no_battle_keeps_the_report_that_it_had(stored, battle):
    usual = {"turn": 0, "next_month": 0, "cells": {}, "places": ("Ford",)}
    loss = EventRecord(id="e1-000000", power=1, event="lose", told="", is_loss=True, **usual | stored)
    battles = [Battle("First", "Ford", ("Dawn",)), Battle("Second", "Ford", ("Dusk",))]
    assert with_battle(loss, 0, battles).battle == battle


def test_a_casting_that_the_same_workbook_allows_counts_for_the_battle_of_a_loss(war):
    war.submit(Vael=[strike(mage="Choir 1") | {"Range": "Very Far"}])
    [question] = war.questions()
    answer = ("Rulings", question["id"], {"Answer": "approve", "Reason": "She rode through the night"})
    row = {"Power": "Korr", "Event": "lose", "Subject": "Pikes", "Detail": "2 batches", "When": "after orders"}
    war.run("apply", war.fill(war.briefing(), answer, Events=[row | {"Reason": "Fire"}]))
    war.turn()
    assert losses(war) == ["Korr 2 Pikes"]
