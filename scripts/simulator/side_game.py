"""A few months between two powers, with orders and events that build on each other. It can be played without some.

No die or ruling stops an order in it, and no mage waits for her earlier work. So a power's holdings follow from the
orders and events alone.
"""

from collections import Counter
from collections.abc import Callable, Container, Iterator
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple, TypeAlias

from loe.campaign import Campaign, Refused
from loe.engine.model.event_records import EventRecord
from loe.engine.model.records import Result
from loe.engine.model.world import World
from loe.rules.calendar import month_of, show_turn
from scripts.simulator.catalogue import catalogue_file, catalogue_of
from scripts.simulator.chance import Chance
from scripts.simulator.events import EVENTS, Target, asset_event
from scripts.simulator.files import as_csv, as_workbook
from scripts.simulator.orders import CHOICES, buying, choose, economy, trade_between
from scripts.simulator.orders.player import Player
from scripts.simulator.powers import Cells, house_rules, power_sheets
from scripts.simulator.twins import answer_mildly

_POWERS = ("Vael", "Korr")
_MONTHS = 4
_ROWS = 7
_LIKELIER: dict[Callable[[Player], Cells], float] = {
    economy.build: 3,
    economy.disband: 3,
    economy.artifice: 2,
    buying.buy_asset: 4,
    buying.train: 2,
    buying.recruit: 1,
}
_EVENTS = (
    "kill",
    "capture",
    "free",
    "move",
    "lose",
    "lose",
    "gain",
    "transfer",
    "transfer",
    "add",
    "remove",
    "destroy",
)
_REASON = "so the story goes"


class Given(NamedTuple):
    """Where an order or an event was first given. Events before the orders have rows below 0, and those after, 99."""

    turn: int
    row: int
    power: str

    def __str__(self) -> str:
        return f"{self.power}, {show_turn(self.turn)} row {self.row}"


class Played(NamedTuple):
    cells: Cells
    outcome: Result | EventRecord | None
    """None for an event that could not happen."""
    effect: list[object]
    """All that it did, without the numbers that castings and batches happen to have."""

    @property
    def stands(self) -> bool:
        return self.outcome.accepted if isinstance(self.outcome, Result) else self.outcome is not None


Story: TypeAlias = dict[Given, Played]
_AFTER_ORDERS = 99


def found_side_game(folder: Path, chance: Chance) -> Campaign:
    start = f"Y1 M{chance.choice((1, 5, 10, 11, 12))}"
    rules = [rule for rule in house_rules(chance) if not rule.startswith("one_preparation_at_a_time")]
    Campaign.create(folder, start=start, rules=[*rules, "one_preparation_at_a_time=false"], seed="side game")
    campaign = Campaign(folder, publish=False)
    campaign.import_catalogue(catalogue_file(chance))
    files = []
    for name in _POWERS:
        sheets = power_sheets(chance, size=3)
        for mage in sheets["Mages"]:
            mage |= {
                "Module": "",
                "Module settings": "",
                "Preparation speed": "4",
                "Count": "2" if "Count" in mage else "",
            }
        files.append(as_workbook(name, sheets, name))
    campaign.import_powers(files)
    return campaign


def play_at_random(campaign: Campaign, chance: Chance) -> Story:
    """Gives the orders that were accepted and the events that happened."""
    story: Story = {}
    for _ in range(_MONTHS):
        _play_month(campaign, _random_month(chance, campaign.status().value), story)
    return {given: played for given, played in story.items() if played.stands}


def play_without(campaign: Campaign, story: Story, left_out: Container[Given]) -> Story:
    again: Story = {}
    first = campaign.status().value.turn
    for turn in range(first, first + _MONTHS):
        kept = {given: played.cells for given, played in story.items() if given.turn == turn and given not in left_out}
        _play_month(campaign, kept, again)
    return again


def play_idly(campaign: Campaign) -> None:
    """One more month, with no orders."""
    _play_month(campaign, {}, {})


def _random_month(chance: Chance, world: World) -> dict[Given, Cells]:
    players = [Player(chance, world, power) for power in world.playing]
    trade = trade_between(*players) if chance.happens(0.5) else {}
    orders: dict[Given, Cells] = {}
    for player in players:
        rows = list(_random_orders(player))
        if trade:
            rows.append(trade[player.power.id])
        orders |= {Given(world.turn, row, player.power.name): cells for row, cells in enumerate(rows, 2)}
    for row in (-2, -1, _AFTER_ORDERS):
        power, rival = chance.sample(world.playing, 2)
        if chance.happens(0.7):
            orders[Given(world.turn, row, power.name)] = _random_event(Target(chance, power, (), "", rival.name), world)
    return orders


def _random_event(target: Target, world: World) -> Cells:
    """Only what changes who or what is kept, or a balance. A mage in training is the likeliest to be lost."""
    chance = target.chance
    trainees = [purchase.trainee for purchase in target.power.purchases if purchase.trainee]
    if trainees and chance.happens(0.5):
        return {"Event": chance.choice(("kill", "capture")), "Subject": chance.choice(trainees), "Detail": ""}
    if chance.happens(0.4):
        return asset_event(target, catalogue_of(world))
    name = chance.choice(_EVENTS)
    subject, detail = EVENTS[name](target)
    return {"Event": name, "Subject": subject, "Detail": detail, "To": target.rival if name == "transfer" else ""}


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


def _play_month(campaign: Campaign, month: dict[Given, Cells], story: Story) -> None:
    """Adds what happens to the story. Each order's effect gains how long its releases last, and what it still owes."""
    orders = {given: cells for given, cells in month.items() if "Action" in cells}
    events = {given: _enter(campaign, given, cells) for given, cells in month.items() if given not in orders}
    for power in _POWERS:
        rows = [cells for given, cells in orders.items() if given.power == power]
        campaign.submit([as_csv("orders", rows)], power=power, again=True)
    answer_mildly(campaign)
    run = campaign.turn().value
    world = campaign.status().value
    for report in run.reports.values():
        own = [given for given in orders if given.power == report.name]
        for given, result in zip(own, report.results, strict=True):
            story[given] = Played(result.row.cells, result, _effect_of_order(result))
    for given, id in events.items():
        record = next((record for record in run.events if record.id == id), None)
        story[given] = Played(month[given], record, _effect_of_event(record, world) if record else [])
    owed = debts(world)
    releases = [release for report in run.reports.values() for release in report.releases]
    for played in story.values():
        if isinstance(played.outcome, Result):
            id = played.outcome.id
            played.effect.extend(release.casting.last_month for release in releases if release.order == id)
            played.effect.extend([owed[id]] if id in owed else [])


def debts(world: World) -> dict[str, Decimal]:
    """What each build still owes, by its order."""
    return {build.origin: build.owed for power in world.playing for build in power.builds}


def _enter(campaign: Campaign, given: Given, cells: Cells) -> str:
    """Gives the event's id, or nothing if it is refused."""
    words = (given.power, cells["Event"], cells["Subject"], cells["Detail"])
    try:
        done = campaign.event(*words, to=cells.get("To", ""), reason=_REASON, after_orders=given.row == _AFTER_ORDERS)
    except Refused:
        return ""
    [id] = done.events
    return id


def _effect_of_order(result: Result) -> list[object]:
    took = sorted((casting.name, casting.state, casting.aoe) for casting in result.took)
    batches = sorted((batch.origin, batch.share) for batch in result.took_batches.values())
    trained = result.remarks if result.action == "buy" else ""
    return [result.status, result.cost, took, batches, bool(result.partner), result.relied_on, trained]


def _effect_of_event(record: EventRecord, world: World) -> list[object]:
    effect: list[object] = []
    for diff in record.effects:
        recruits = {gain.mage: gain.origin for gain in world.powers[diff.after.id].gains if gain.recruited}
        change = Counter[object]()
        for side, sign in ((diff.before, -1), (diff.after, 1)):
            assets = (*side.assets, *(purchase.asset for purchase in side.purchases))
            for asset in assets:
                change[asset.name, asset.place, asset.origin] += sign * asset.count
            for unit in side.units.values():
                for batch in unit.batches.values():
                    change[unit.name, batch.origin, batch.share] += sign
            for mage in side.mages.values():
                change[mage.name, recruits.get(mage.name), mage.status] += sign
            for casting in side.castings.values():
                change[casting.name] += sign
        effect.append({thing: count for thing, count in change.items() if count})
    return effect
