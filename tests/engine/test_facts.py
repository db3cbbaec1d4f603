"""Entries, results and notices carry facts, so that no report has to read their words."""

from loe.engine.acts import DeclareBattles
from loe.engine.model.battles import Battle
from loe.engine.model.records import EntryKind, Fate, NoticeKind, Source, SourceKind
from loe.reports.corrections import current_notices, restated
from loe.rules.amounts import PriceInputs
from tests.support.harness import Play


def test_each_entry_knows_what_it_is_and_where_its_income_or_upkeep_comes_from():
    budget = "| Resource | Balance | Monthly income | Expires |\n| Ether | 0 | 9 | month |"
    play = Play(Budget=budget, Mages="| Name | Rank | Magic | Upkeep |\n| Pip | Adept | D1 | 2 |").join("Osk")
    play.approved("give | Amount=1 Ether | Target=Osk", "trade | Amount=1 Ether | Target=Osk | For=1 Geode")
    assert [(line.entry.kind, line.entry.source) for line in play.lines] == [
        (EntryKind.OPENING, None),
        (EntryKind.INCOME, Source(SourceKind.BUDGET)),
        (EntryKind.UPKEEP, Source(SourceKind.MAGES)),
        (EntryKind.PAYMENT, None),
        (EntryKind.PAYMENT, None),
        (EntryKind.RETURN, None),
        (EntryKind.EXPIRY, None),
        (EntryKind.DELIVERY, None),
    ]


def test_a_result_and_its_entry_carry_the_inputs_of_the_price(play):
    [result] = play.month("enchant | Mage=Orla | Magic=Tr3 | Unit=Pikes | Quantity=2 | Options=year")
    assert result.inputs == play.lines[-1].entry.inputs == PriceInputs(batches=2, level_gap=3 - 2, doubled=True)


def test_a_repeating_casting_that_was_countered_is_reported_as_lost(play):
    play.join("Osk").send("counter | Mage=Orla | Phase=1", by="Osk")
    play.ruled("countered", "cast | Mage=Pip | Magic=D1 | Phase=1 | Repeat=2")
    assert play.report().results[0].tally.fates == ((Fate("released"), 1),)
    assert restated(play.report()).results[0].tally.fates == ((Fate("lost"), 1),)


def test_only_the_withdrawal_of_a_battle_is_told_whatever_its_place_is_called(play):
    play.perform(DeclareBattles((Battle("The Ford", "Greyford, at the mill", ("Dawn",)),)))
    play.perform(DeclareBattles(()))
    notices = current_notices(play.power().log.notices)
    assert [notice.text for notice in notices if notice.kind is NoticeKind.BATTLE] == ["Battle withdrawn: The Ford."]
