"""A few months between two powers, with orders that build on each other. It can be played again without some of them.

No die, event or ruling stops an order in it, and no mage waits for her earlier work. So a power's holdings follow from
its orders alone.
"""

from collections.abc import Callable, Container, Iterator
from pathlib import Path
from typing import NamedTuple

from loe.campaign import Campaign
from loe.engine.model.records import Result
from loe.engine.model.world import World
from loe.rules.calendar import month_of, show_turn
from scripts.simulator.catalogue import catalogue_file
from scripts.simulator.chance import Chance
from scripts.simulator.files import as_csv, as_workbook
from scripts.simulator.orders import CHOICES, buying, choose, economy, trade_between
from scripts.simulator.orders.player import Player
from scripts.simulator.powers import Cells, house_rules, power_sheets
from scripts.simulator.twins import answer_mildly

_POWERS = ("Vael", "Korr")
_MONTHS = 3
_ROWS = 7
_LIKELIER: dict[Callable[[Player], Cells], float] = {
    economy.build: 3,
    economy.disband: 3,
    economy.artifice: 2,
    buying.buy_asset: 4,
    buying.train: 2,
    buying.recruit: 1,
}


class Given(NamedTuple):
    """Where an order was first given."""

    turn: int
    power: str
    row: int

    def __str__(self) -> str:
        return f"{self.power}, {show_turn(self.turn)} row {self.row}"


class Played(NamedTuple):
    result: Result
    effect: tuple[object, ...]
    """All that it did, without the numbers that castings and batches happen to have."""


def found_side_game(folder: Path, chance: Chance) -> Campaign:
    start = f"Y1 M{chance.choice((1, 5, 11, 12))}"
    rules = [rule for rule in house_rules(chance) if not rule.startswith("one_preparation_at_a_time")]
    Campaign.create(folder, start=start, rules=[*rules, "one_preparation_at_a_time=false"], seed="side game")
    campaign = Campaign(folder, publish=False)
    campaign.import_catalogue(catalogue_file(chance))
    files = []
    for name in _POWERS:
        sheets = power_sheets(chance, size=3)
        for mage in sheets["Mages"]:
            mage |= {"Module": "", "Module settings": "", "Preparation speed": "4", "Count": ""}
        files.append(as_workbook(name, sheets, name))
    campaign.import_powers(files)
    return campaign


def play_at_random(campaign: Campaign, chance: Chance) -> dict[Given, Played]:
    """Gives the accepted orders."""
    played: dict[Given, Played] = {}
    for _ in range(_MONTHS):
        played |= _play_month(campaign, _random_month(chance, campaign.status().value))
    return {given: each for given, each in played.items() if each.result.accepted}


def play_without(campaign: Campaign, orders: dict[Given, Played], left_out: Container[Given]) -> dict[Given, Played]:
    played: dict[Given, Played] = {}
    first = campaign.status().value.turn
    for turn in range(first, first + _MONTHS):
        kept = (given for given in orders if given.turn == turn and given not in left_out)
        played |= _play_month(campaign, {given: orders[given].result.row.cells for given in kept})
    return played


def _random_month(chance: Chance, world: World) -> dict[Given, Cells]:
    players = [Player(chance, world, power) for power in world.playing]
    trade = trade_between(*players) if chance.happens(0.5) else {}
    orders: dict[Given, Cells] = {}
    for player in players:
        rows = list(_random_orders(player))
        if trade:
            rows.append(trade[player.power.id])
        orders |= {Given(world.turn, player.power.name, row): cells for row, cells in enumerate(rows, 2)}
    return orders


def _random_orders(player: Player) -> Iterator[Cells]:
    """Only what lasts, or acts on what has lasted. Each new casting has a name of its own."""
    if month_of(player.turn) == 1:
        yield economy.allot(player)
    weights = {choice: 4 if choice.needs else _LIKELIER.get(choice.write, choice.weight / 2) for choice in CHOICES}
    for row in range(_ROWS):
        order = choose(player, weights)
        if "Magic" in order and order["Action"] != "buy":
            order["Name"] = f"{player.power.name}{'abcdefghijkl'[player.turn % 12]}{'abcdefghijkl'[row]}"
        yield order


def _play_month(campaign: Campaign, orders: dict[Given, Cells]) -> dict[Given, Played]:
    for power in _POWERS:
        rows = [cells for given, cells in orders.items() if given.power == power]
        campaign.submit([as_csv("orders", rows)], power=power, again=True)
    answer_mildly(campaign)
    month = campaign.turn().value
    played = {}
    for report in month.reports.values():
        own = [given for given in orders if given.power == report.name]
        for given, result in zip(own, report.results, strict=True):
            took = sorted((casting.name, casting.state, casting.aoe) for casting in result.took)
            released = sum(release.order == result.id for release in report.releases)
            effect = (result.status, result.cost, took, result.batches, released, bool(result.partner))
            played[given] = Played(result, effect)
    return played
