"""What formats 1 and 2 kept only as words is read as the facts that are kept now."""

import json
import zipfile
from decimal import Decimal
from fractions import Fraction

import pytest

from loe.campaign import Campaign, Upload
from loe.campaign.folder import Folder
from loe.engine.model.records import Fate, Notice, NoticeKind, Release, Result, Tally
from loe.engine.old_formats import price_inputs, read_stored
from loe.ledger.database import DATABASE
from loe.rules.amounts import PriceInputs
from scripts.crashes import as_first_released
from scripts.forms import workbook
from scripts.make_fixtures import FIXTURES


def read(kind, **stored):
    return read_stored(json.dumps(stored).encode(), kind, format=2)


def balances(campaign, *resources):
    powers = (campaign.power_view(name).power for name in ("Vael", "Ond"))
    return [[power.balance(resource) for resource in resources] for power in powers]


def test_an_outcome_is_parted_into_its_counts_and_its_remarks():
    allowed = "The moderator allowed the range (by the relay)."
    outcome = f"{allowed} Edge: Two × 3: 2 active until the end of Y1 M2 and 1 ready in Y2 M1. It repeats every month."
    result = read(Result, id="1-0-a", row={"cells": {}}, action="enchant", summary="", status="done", outcome=outcome)
    assert result.tally == Tally({"Edge: Two": 3}, ((Fate("active", 1), 2), (Fate("preparing", 12), 1)))
    assert result.remarks == f"{allowed} It repeats every month."


@pytest.mark.parametrize(
    ("text", "kind", "subject"),
    [
        ("Battle declared: The Ford, at Greyford, at the mill: Dawn, then Dusk.", NoticeKind.BATTLE, "The Ford"),
        ("Battle withdrawn: The Ford.", NoticeKind.BATTLE, "The Ford"),
        ("Preparation finished. Hush × 2: stored.", NoticeKind.PREPARED, "Hush"),
        ("Taken back: Tove was killed. (an arrow) Why: it missed", NoticeKind.TAKEN_BACK, ""),
        ("Ended with the month: Edge.", NoticeKind.GENERAL, ""),
    ],
)
def test_a_notice_gets_its_kind_and_subject(text, kind, subject):
    notice = read(Notice, text=text)
    assert (notice.text, notice.kind, notice.subject) == (text, kind, subject)


def test_a_stored_account_of_a_countered_spell_does_not_say_that_it_is_cast():
    spell = {"number": 1, "name": "Bolt", "form": "spell", "magic": {"Destruction": 3}}
    release = read(Release, casting=spell, week=0, major=False, verdict="countered", text="The spell is cast.")
    assert "is cast" not in str(release)


@pytest.mark.parametrize(
    ("working", "inputs"),
    [
        (
            "base 1 × ML 4 + 2 capabilities × (ML 4 − TL 2.5), × 2 to the year's end, × 3 batches = 42 Ether",
            PriceInputs(Fraction(3), level_gap=Fraction(3, 2), capabilities=2, doubled=True),
        ),
        ("doomsday level 5: 5 Geodes; 5 × class III = 15 Ether", PriceInputs(doomsday_level=5, classes=(0, 3))),
        ("class II to IV: level 5 × (4 − 2) = 10 Ether", PriceInputs(doomsday_level=5, classes=(2, 4))),
        ("3.5 batches × (1 PP)", PriceInputs(Fraction(7, 2))),
        ("level 3: 0 High Magic + class II − 1 free: 1 = 1 Ether", PriceInputs()),
    ],
)
def test_a_working_gives_its_price_inputs(working, inputs):
    assert price_inputs(working) == inputs


def test_entries_without_facts_are_read_as_those_with_them(played):
    def lines():
        with Folder(played.folder).unit_of_work() as uow:
            return list(uow.journal.lines(undone=True))

    with_facts = lines()
    as_first_released(played.database)
    assert lines() == with_facts
    assert played.rows("SELECT DISTINCT facts FROM entries") == [("",)]


@pytest.mark.parametrize("format", [1, 2])
def test_a_void_of_a_released_format_takes_back_what_the_order_moved(tmp_path, format):
    """Vael gave Ond 3 Ether on row 10. Her summoning on row 6 cost 4 Ether and 4 PP."""
    with zipfile.ZipFile(FIXTURES / f"format-{format}" / "campaign.zip") as archive:
        archive.extractall(tmp_path)
    campaign = Campaign(tmp_path, publish=False)
    for row in (10, 6):
        campaign.void("Vael", "Y1 M1", row, "a slip")
    assert balances(campaign, "Ether", "PP") == [[36 + 3 + 4, 14 + 4], [21 - 3, 0]]
    assert not campaign.audit().problems


@pytest.mark.parametrize(("months_later", "spent", "left"), [(0, 0, 0), (1, 0, 0), (1, 13, -3)])
def test_a_void_of_an_old_gift_takes_back_only_what_has_not_expired(tmp_path, months_later, spent, left):
    """Ond gets 4 Labour after M1's expiry, and 10 more in M2. What he does not spend in M2 expires."""

    def send(name, **order):
        campaign.submit([Upload(f"{name}.xlsx", workbook(name, Orders=[order]))])

    Campaign.create(tmp_path)
    campaign = Campaign(tmp_path, publish=False)
    budget = [{"Resource": "Labour", "Monthly income": 10, "Expires": "month"}]
    campaign.import_powers([Upload(f"{name}.xlsx", workbook(name, Budget=budget)) for name in ("Vael", "Ond")])
    send("Vael", Action="give", Amount="4 Labour", Target="Ond")
    campaign.rule(campaign.turn(dry_run=True).value.questions[0].id, "approve", "a fair gift")
    campaign.turn(allow_missing=True)
    if spent:
        send("Ond", Action="spend", Amount=f"{spent} Labour")
    if months_later:
        campaign.turn(allow_missing=True)

    as_first_released(tmp_path / DATABASE)
    campaign = Campaign(tmp_path, publish=False)
    campaign.void("Vael", "Y1 M1", 2, "a slip")
    assert balances(campaign, "Labour") == [[0], [Decimal(left)]]
