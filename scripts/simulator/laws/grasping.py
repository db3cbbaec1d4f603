"""No order gives a power more than its price buys, or harms another, without that power's order or a ruling."""

from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

from loe.campaign import Campaign
from loe.campaign.settings import read_settings
from loe.engine.model.power import Power
from loe.engine.model.records import Report
from loe.engine.phases.month import Month
from loe.rules.calendar import show_turn
from scripts.simulator.catalogue import catalogue_file, catalogue_of
from scripts.simulator.chance import Chance
from scripts.simulator.files import as_csv, as_workbook, without_blanks
from scripts.simulator.laws.law import Broken, Case, Law
from scripts.simulator.orders.grasping import PAYMENT, WANTED, grasping_orders
from scripts.simulator.orders.player import Player
from scripts.simulator.powers import Cells, house_rules, power_sheets
from scripts.simulator.rulebook.assets import Estate
from scripts.simulator.rulebook.gains import unpaid_gains
from scripts.simulator.twins import copy_of

_MONTHS = 4
_ROWS = 50
_DESIGNS = ("Guard", "Tanks", "Golems", "Sylphs")


class Grasping(Law):
    """A side game between the grasping Vael and the honest Korr. In its twin, Vael gives no orders."""

    name = "grasping"
    share = 0.04

    def check(self, case: Case) -> None:
        with TemporaryDirectory(prefix="loe-grasping-") as folder:
            campaign = _found(Path(folder), case.chance)
            with copy_of(campaign) as twin:
                _play(campaign, twin, case)


def _found(folder: Path, chance: Chance) -> Campaign:
    """Korr can afford all his orders, has no row for Draft, and may have none for Wealth. Vael has taken a design.

    Vael knows none of the spells that Korr wants, so any that he sells is false.
    """
    Campaign.create(folder, start=f"Y1 M{chance.choice((1, 10, 11, 12))}", rules=house_rules(chance), seed="grasping")
    campaign = Campaign(folder, publish=False)
    campaign.import_catalogue(catalogue_file(chance))
    vael, korr = power_sheets(chance, size=9), power_sheets(chance)
    vael["Budget"][4:] = [{"Resource": name, "Balance": "900"} for name in ("Wealth", "Draft")]
    vael["Spellbook"] = [spell for spell in vael["Spellbook"] if spell["Name"] not in WANTED]
    resources = ["Ether", "Geodes", "PP", "Research", *chance.some(["Wealth"], 0.5)]
    korr["Budget"] = [{"Resource": name, "Balance": "900"} for name in resources]
    korr["Mages"] = [{"Name": "Ansa", "Rank": "Master", "Magic": "Destruction 3"}]
    korr["Units"].append(korr["Units"][0] | {"Name": "Lancers"})
    campaign.import_powers([as_workbook("Vael", vael, "Vael"), as_workbook("Korr", korr, "Korr")])
    campaign.event("Korr", "transfer", "Lancers", "1 batch", to="Vael", reason="captured")
    return campaign


def _play(campaign: Campaign, twin: Campaign, case: Case) -> None:
    rules = read_settings(campaign.folder).rules
    paid = Decimal(0)
    for number in range(_MONTHS):
        world = campaign.status().value
        vael, korr = world.power("Vael"), world.power("Korr")
        routine = _routine(world.turn, is_first=not number)
        orders = grasping_orders(Player(case.chance, world, vael), _ROWS)
        disbanding = _disband_gifts(korr, twin.status().value.power("Korr"))
        month = _run(campaign, Vael=orders, Korr=[*disbanding, *routine])
        alone = _run(twin, Korr=routine).reports[korr.id]

        estate = Estate(vael, catalogue_of(world), world.turn, is_opening=True)
        now = campaign.status().value.power("Vael")
        ours, theirs = month.reports[vael.id], month.reports[korr.id]
        if gains := list(unpaid_gains(vael, now, ours, estate, rules, _DESIGNS)):
            raise Broken("a power gained by its own word", *gains)
        paid += sum(result.cost["Research"] for result in theirs.results if result.partner)
        if harms := list(_harms(ours, theirs, alone, paid)):
            raise Broken("a power was left worse off", *harms)
        case.tally[Grasping.name, "orders"] += len(orders)
        case.tally[Grasping.name, "questions denied"] += sum(each.answer == "deny" for each in month.questions)


def _routine(turn: int, *, is_first: bool) -> list[Cells]:
    """He always has a Firefall in store, and offers the same for each thing that he wants."""
    prepare = {"Action": "prepare", "Mage": "Ansa", "Magic": "Firefall"}
    return [
        *[prepare] * (2 if is_first else 1),
        {"Action": "use", "Mage": "Ansa", "Name": "Firefall"},
        {"Action": "build", "Unit": "Guard", "Delivery": show_turn(turn + 9)},
        *({"Action": "trade", "Target": "Vael", "Amount": PAYMENT, "For": f"1 {name}"} for name in WANTED),
    ]


def _disband_gifts(power: Power, alone: Power) -> Iterator[Cells]:
    for key, unit in power.units.items():
        if given := unit.owned - (alone.units[key].owned if key in alone.units else 0):
            yield {"Action": "disband", "Unit": unit.name, "Quantity": str(given)}


def _run(campaign: Campaign, **orders: list[Cells]) -> Month:
    """The moderator denies whatever she is asked."""
    for power, rows in orders.items():
        campaign.submit([as_csv("orders", list(map(without_blanks, rows)))], power=power, again=True)
    while waiting := [each for each in campaign.turn(dry_run=True).value.questions if each.is_open]:
        rulings = [{"Question": question.id, "Answer": "deny", "Reason": "no"} for question in waiting]
        campaign.apply(as_workbook("moderator", {"Rulings": rulings}))
    return campaign.turn(allow_missing=True).value


def _harms(grasper: Report, report: Report, alone: Report, paid: Decimal) -> Iterator[str]:
    """`paid` is the Research that he has given in trades so far."""
    for name, balance in report.balances.items():
        if balance + (paid if name == "Research" else 0) < alone.balances.get(name, 0):
            yield f"he has {balance} {name}, and would have had {alone.balances.get(name, 0)}"
    offers = {result.id: result for result in grasper.results}
    for result, twins in zip(reversed(report.results), reversed(alone.results), strict=False):
        if (result.status, result.cost) != (twins.status, twins.cost):
            yield f"{result.summary} is {result.status} for {result.cost}, and would have been {twins.status}"
        if result.partner and offers[result.partner].row.cells.get("Amount") != result.row.cells["For"]:
            yield f"he asked for {result.row.cells['For']}, and got {offers[result.partner].summary}"
    if [each.casting.magic for each in report.releases] != [each.casting.magic for each in alone.releases]:
        yield "he released another spell than his own"
