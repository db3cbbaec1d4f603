"""Voiding an order and all that relied on it, in any order, leaves a power as it would be without them."""

import re
import zipfile
from itertools import permutations

import pytest

from loe.campaign import Campaign, Refused, Upload
from loe.campaign.folder import Folder
from loe.rules.calendar import show_turn
from loe.rules.remedies import WayOut
from scripts.forms import workbook
from scripts.make_fixtures import FIXTURES
from tests.support.messages import mentions

SHEETS = {
    "Budget": """
        | Resource | Balance | Monthly income | Expires |
        | Ether    | 50      |                |         |
        | PP       | 50      |                |         |
        | Research | 10      |                |         |
        | Wealth   | 30      |                |         |
        | Labour   |         | 10             | month   |
    """,
    "Mages": [{"Name": name, "Rank": "Oracle", "Magic": "D5, Tr5"} for name in ("Ysolde", "Wren")],
    "Units": """
        | Name   | Kind          | Base cost | Advancement | Batches | WU |
        | Guard  | technological | 1         | 2           | 4       | 3  |
        | Golems | artificed     | 1         | 3           |         |    |
    """,
}
BUILD = {"Action": "build", "Unit": "Guard", "Quantity": 2, "Amount": "6 PP", "Delivery": "Y1 M2"}
DISBAND = {"Action": "disband", "Unit": "Guard", "Quantity": 2}
PREPARE = {"Action": "prepare", "Mage": "Ysolde", "Magic": "D3", "AoE": "II", "Name": "Zap"}
CHARGE = {"Action": "charge", "Mage": "Ysolde", "Name": "Zap", "AoE": "V"}
USE = {"Action": "use", "Mage": "Ysolde", "Name": "Zap"}
GIVE = {"Action": "give", "Name": "Zap", "Target": "Osk"}


class Game:
    """Vael and Osk. An order is named by its power, its month and its row."""

    def __init__(self, folder, start="Y1 M2", rules=()):
        Campaign.create(folder, start=start, rules=rules, seed="fixed")
        self.campaign = Campaign(folder, publish=False)
        self.campaign.import_powers([Upload(f"{name}.xlsx", workbook(name, **SHEETS)) for name in ("Vael", "Osk")])

    def submit(self, **orders):
        files = [Upload(f"{name}.xlsx", workbook(name, Orders=rows)) for name, rows in orders.items()]
        self.campaign.submit(files, again=True)

    def turn(self, **orders):
        self.submit(**orders)
        month = self.campaign.turn(allow_missing=True).value
        assert all(result.accepted for report in month.reports.values() for result in report.results)

    def void(self, row, turn="Y1 M2", power="Vael"):
        return self.campaign.void(power, turn, row, "a slip").value

    def power(self, name="Vael"):
        return self.campaign.power_view(name).power

    def guards(self, name="Vael"):
        return self.power(name).units["guard"].owned

    def stored(self, name="Vael"):
        return [(casting.name, casting.aoe, casting.mage) for casting in self.power(name).castings.values()]


@pytest.fixture
def play(tmp_path):
    return Game(tmp_path / "game")


@pytest.mark.parametrize("rows", list(permutations([2, 3])))
def test_voiding_a_build_and_the_disbanding_of_its_batches_makes_none(play, rows):
    play.turn(Vael=[BUILD, DISBAND])
    for row in rows:
        play.void(row)
    assert (play.guards(), play.power().balance("PP")) == (4, 50)


@pytest.mark.parametrize("rows", list(permutations([2, 3])))
def test_voiding_a_build_and_the_trade_of_its_batches_makes_none(play, rows):
    sell = {"Action": "trade", "Unit": "Guard", "Quantity": 2, "Target": "Osk", "For": "5 Ether"}
    play.turn(Vael=[BUILD, sell], Osk=[{"Action": "trade", "Amount": "5 Ether", "Target": "Vael", "For": "2 Guard"}])
    for row in rows:
        play.void(row)
    assert (play.guards(), play.guards("Osk"), play.power().balance("Ether")) == (4, 4, 50)


@pytest.mark.parametrize("last", [USE, GIVE, {"Action": "dispel", "Name": "Zap"}], ids=lambda order: order["Action"])
@pytest.mark.parametrize("rows", list(permutations([3, 4])))
def test_a_spell_comes_back_without_a_charge_that_was_voided(play, last, rows):
    play.turn(Vael=[PREPARE, CHARGE, last])
    for row in rows:
        play.void(row)
    assert play.stored() == [("Zap", 2, "Ysolde")]
    assert play.power().balance("Ether") == 50 - 1  # class II, one class free


def test_a_charge_voided_before_the_spell_was_charged_again_takes_nothing_more(play):
    play.turn(Vael=[PREPARE, CHARGE])
    play.void(3)
    play.turn(Vael=[CHARGE | {"AoE": "IV"}, USE])
    play.void(3, "Y1 M3")
    assert play.stored() == [("Zap", 4, "Ysolde")]


def test_a_spell_comes_back_to_the_mage_who_had_it_before_a_voided_handing_over(play):
    play.turn(Vael=[PREPARE, GIVE | {"Target": "Wren"}, USE | {"Mage": "Wren"}])
    play.void(3)
    play.void(4)
    assert play.stored() == [("Zap", 2, "Ysolde")]


def test_a_gift_that_was_voided_does_not_return_to_its_receiver(play):
    play.turn(Vael=[PREPARE, GIVE])
    play.turn(Osk=[USE])
    assert len(play.void(3).dependents) == 1
    play.void(2, "Y1 M3", "Osk")
    assert play.stored("Osk") == []


@pytest.mark.parametrize(("answer", "left"), [("countered", 1), ("deny", 0)])
def test_voiding_a_counter_returns_the_effect_only_if_it_fired_it(play, answer, left):
    watch = {"Action": "counter", "Mage": "Ysolde", "Name": "Zap", "Target": "Osk"}
    play.submit(Vael=[PREPARE, watch], Osk=[{"Action": "cast", "Mage": "Wren", "Magic": "D1"}])
    [question] = play.campaign.turn(dry_run=True).value.questions
    play.campaign.rule(question.id, answer, "so it went")
    play.turn()
    if answer == "deny":
        play.turn(Vael=[USE])
    assert play.stored() == []
    play.void(3)
    assert len(play.stored()) == left


def test_the_upkeep_paid_for_a_voided_builds_batches_is_returned(tmp_path):
    play = Game(tmp_path / "game", start="Y1 M12")
    play.turn(Vael=[BUILD | {"Delivery": "Y1 M12"}])
    play.turn()
    [told] = play.void(2, "Y1 M12").effects
    assert play.power().balance("Wealth") == 30 - 4 * 3
    assert mentions(told, "6 PP", "6 Wealth", "returned", "income")


@pytest.mark.parametrize(("upkeep", "charges"), [("off", 0), ("yearly", 1), ("monthly", 2)])
def test_batches_that_come_back_pay_the_upkeep_that_they_missed(tmp_path, upkeep, charges):
    play = Game(tmp_path / "game", start="Y1 M11", rules=[f"unit_upkeep={upkeep}"])
    play.turn(Vael=[DISBAND])
    play.turn()
    play.turn()
    wealth = play.power().balance("Wealth")
    play.void(2, "Y1 M11")
    assert play.guards() == 4
    assert play.power().balance("Wealth") == wealth - charges * 6  # 2 batches at 3 WU
    assert play.power().balance("Wealth") == play.power("Osk").balance("Wealth")


@pytest.mark.parametrize(("lapse", "left"), [("true", 0), ("false", 1)])
@pytest.mark.parametrize("last", [USE, GIVE, {"Action": "dispel", "Name": "Zap"}])
def test_a_stored_enchantment_does_not_come_back_once_it_would_have_lapsed(tmp_path, last, lapse, left):
    play = Game(tmp_path / "game", start="Y1 M9", rules=[f"stored_enchantments_lapse={lapse}"])
    enchant = {"Action": "enchant", "Mage": "Ysolde", "Magic": "Tr3", "Unit": "Guard", "Options": "store"}
    play.turn(Vael=[enchant | {"Name": "Zap"}])
    play.turn()
    play.turn()
    play.turn(Vael=[last])
    play.void(2, "Y1 M12")
    assert len(play.stored()) == left


@pytest.mark.parametrize("disband_first", [True, False])
def test_traded_batches_all_come_back_whichever_is_voided_first(play, disband_first):
    sale = {"Action": "trade", "Target": "Osk", "Unit": "Guard", "Quantity": 2, "For": "1 Ether"}
    play.turn(Vael=[sale], Osk=[{"Action": "trade", "Target": "Vael", "Amount": "1 Ether", "For": "2 Guard"}])
    play.turn(Osk=[DISBAND | {"Quantity": 1}])
    voids = [("Y1 M3", "Osk"), ("Y1 M2", "Vael")]
    for turn, power in voids if disband_first else reversed(voids):
        play.void(2, turn, power)
    assert (play.guards(), play.guards("Osk")) == (4, 4)


@pytest.mark.parametrize("voids", list(permutations(["Y1 M2", "Y1 M3"])))
def test_batches_that_were_traded_on_never_exist_twice(play, voids):
    def sale(seller, buyer):
        return {
            seller: [{"Action": "trade", "Target": buyer, "Unit": "Guard", "Quantity": 2, "For": "1 Ether"}],
            buyer: [{"Action": "trade", "Target": seller, "Amount": "1 Ether", "For": "2 Guard"}],
        }

    play.campaign.import_powers([Upload("Tarn.xlsx", workbook("Tarn", **SHEETS))])
    play.turn(**sale("Vael", "Osk"))
    play.turn(**sale("Osk", "Tarn"))
    for turn in voids:
        play.void(2, turn, "Osk")
        assert play.guards() + play.guards("Osk") + play.guards("Tarn") == 12
    assert (play.guards(), play.guards("Osk"), play.guards("Tarn")) == (4, 4, 4)


def test_a_batch_disbanded_on_the_road_comes_back_where_it_would_have_arrived(play):
    march = {"Action": "move", "Unit": "Guard", "Quantity": 4, "Place": "Ford", "Delivery": "Y1 M3"}
    play.turn(Vael=[march, DISBAND])
    play.turn()
    play.void(3)
    assert [batch.place for batch in play.power().units["guard"].batches.values()] == ["Ford"] * 4


def test_an_expired_price_does_not_pay_for_the_income_that_was_spent(play):
    play.campaign.import_catalogue(Upload("catalogue.csv", b"Name,Price,Monthly income\nMill,8 Labour,3 Labour\n"))
    play.turn(Vael=[{"Action": "buy", "Name": "Mill"}])
    play.turn(Vael=[{"Action": "spend", "Amount": "13 Labour"}])
    play.void(2)
    assert play.power().balance("Labour") == -3


@pytest.mark.workbooks
@pytest.mark.parametrize("months_later", [0, 1])
def test_a_gift_that_escaped_one_expiry_is_taken_back_unless_it_met_the_next(play, months_later):
    play.submit(Vael=[{"Action": "give", "Amount": "4 Labour", "Target": "Osk"}])
    [question] = play.campaign.turn(dry_run=True).value.questions
    play.campaign.rule(question.id, "approve", "sent by barge")
    for _ in range(1 + months_later):
        play.turn()
    play.void(2)
    assert (play.power().balance("Labour"), play.power("Osk").balance("Labour")) == (0, 0)


def test_a_month_without_its_year_is_the_last_one_run(play):
    play.turn(Vael=[{"Action": "spend", "Amount": "5 Ether"}])
    play.void(2, "M2")
    assert play.power().balance("Ether") == 50
    assert play.campaign.news("February") == play.campaign.news("Y1 M2")


def test_a_refund_carries_nothing_past_its_expiry(play):
    play.turn(Vael=[{"Action": "spend", "Amount": "4 Labour, 5 Ether"}])
    play.void(2)
    assert (play.power().balance("Labour"), play.power().balance("Ether")) == (0, 50)


def test_an_older_build_that_an_allowance_paid_for_relied_on_it(tmp_path):
    play = Game(tmp_path / "game", start="Y1 M1")
    play.turn(
        Vael=[{"Action": "allot", "Amount": "1 Research"}, {"Action": "artifice", "Unit": "Golems", "Quantity": 5}]
    )
    for _ in range(11):
        play.turn()
    play.turn(Vael=[{"Action": "allot", "Amount": "3 Research"}])
    assert play.void(2, "Y2 M1").dependents == ("Vael, Y1 M1 order 2: artifice Golems × 5",)


def test_either_of_two_rows_from_files_of_one_name_can_be_named(play):
    def file(*rows):
        return [Upload("A.xlsx", workbook("Vael", Orders=list(rows)))]

    play.campaign.submit(file({"Action": "cast", "Mage": "Wren", "Magic": "D3", "AoE": "II", "Phase": "Dawn"}))
    play.campaign.settle("Dawn")
    play.campaign.submit(file({"Action": "spend", "Amount": "7 Ether"}))
    play.turn()
    with pytest.raises(Refused) as refusal:
        play.void(2)
    assert refusal.value.problems[0].remedy is WayOut.CHOOSE_FILE
    names = re.findall(r"'(A\.xlsx[^']*)'", str(refusal.value))
    assert len(set(names)) == 2
    for name in names:
        play.campaign.void("Vael", "Y1 M2", 2, "a slip", file=name)
    assert play.power().balance("Ether") == 50


def test_every_order_of_a_released_campaign_can_be_voided(tmp_path):
    with zipfile.ZipFile(FIXTURES / "demo-0.1.0" / "campaign.zip") as archive:
        archive.extractall(tmp_path)
    campaign = Campaign(tmp_path, publish=False)
    with Folder(tmp_path).unit_of_work() as uow:
        reports = [report for turn in range(12) for report in uow.month(turn).reports.values()]
    wanted = {result.action: (report, result) for report in reports for result in report.results if result.accepted}
    for report, result in wanted.values():
        campaign.void(report.name, show_turn(report.turn), result.row.number, "a slip", file=result.row.file)
    assert campaign.audit(replay=True).problems == []
