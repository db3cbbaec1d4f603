"""Players who give mostly sound orders from what their powers have, and now and then make a mistake.

To add a kind of order, write a function from a `Player` to its cells, and list it in its file's `CHOICES`.
"""

from collections.abc import Mapping

from loe.engine.model.world import World
from loe.rules.calendar import month_of, show_turn
from scripts.simulator.chance import Chance
from scripts.simulator.files import without_blanks
from scripts.simulator.orders import buying, casting, economy, holding, marching
from scripts.simulator.orders.player import Choice, Player
from scripts.simulator.powers import PHASES, Cells

CHOICES = (*casting.CHOICES, *holding.CHOICES, *economy.CHOICES, *marching.CHOICES, *buying.CHOICES)

_MISTAKES = {
    "Action": ("smite", ""),
    "Mage": ("Nobody", "Ansa", ""),
    "Magic": ("Destruction 9", "Mental 5 + Creation 5", "Fire 2"),
    "AoE": ("5", "vast"),
    "Quantity": ("0", "9", "1/2", "1/999999999"),
    "Amount": ("9999 Ether", "3 Pearls", "lots"),
    "Unit": ("Dragons", "Sylphs", "Guard"),
    "Options": ("doomsday", "store, dormant", "swift"),
    "Target": ("Atlantis", "#9"),
    "Name": ("Nothing",),
}


def month_of_orders(chance: Chance, world: World, most: int) -> dict[int, list[Cells]]:
    """By id, up to `most` orders for each power in play, and a few trades that both sides order."""
    players = [Player(chance, world, power) for power in world.playing]
    orders = {player.power.id: _own_orders(player, chance.randint(0, most)) for player in players}
    if len(players) > 1:
        for _ in range(chance.randint(0, 2)):
            for id, side in trade_between(*chance.sample(players, 2)).items():
                orders[id].insert(chance.randint(0, len(orders[id])), side)
    return orders


def trade_between(one: Player, other: Player) -> dict[int, Cells]:
    """Both sides of a trade, by the ids of their powers."""
    offers = {player.power.id: economy.offer(player) for player in (one, other)}
    sides = {}
    for giver, taker in ((one.power, other.power), (other.power, one.power)):
        terms = {"Action": "trade", "Target": taker.name, "For": offers[taker.id].wording}
        sides[giver.id] = terms | offers[giver.id].cells
    return sides


def battle_orders(player: Player, phase: str) -> list[Cells]:
    weights = {choice: choice.in_battle for choice in CHOICES}
    return [choose(player, weights) | {"Phase": phase} for _ in range(player.chance.randint(1, 4))]


def choose(player: Player, weights: Mapping[Choice, float]) -> Cells:
    """One order, with no mistake planted."""
    states = {casting.state for casting in player.power.castings.values()}
    likely = {
        choice: weight / 10 if choice.needs and choice.needs not in states else weight
        for choice, weight in weights.items()
    }
    return without_blanks(player.chance.weighted(likely).write(player))


def battle_position(order: Cells) -> int:
    """Orders with no phase come first, and then each phase in turn."""
    return ("", *PHASES).index(order.get("Phase", ""))


def may_need_a_ruling(order: Cells) -> bool:
    action = order.get("Action")
    return action in ("counter", "summon") or "Range" in order or (action == "enchant" and "Unit" not in order)


def _own_orders(player: Player, count: int) -> list[Cells]:
    allotment = [economy.allot(player)] if month_of(player.turn) == 1 else []
    return allotment + [_any_order(player) for _ in range(count)]


def _any_order(player: Player) -> Cells:
    chance = player.chance
    order = choose(player, {choice: choice.weight for choice in CHOICES})
    order |= chance.maybe(0.03, Month=show_turn(player.turn + chance.randint(0, 3)))
    order |= chance.maybe(0.04, Repeat=chance.choice(("monthly", "2", "3")))
    if chance.happens(0.08):
        column = chance.choice(list(_MISTAKES))
        order[column] = chance.choice(_MISTAKES[column])
    return without_blanks(order)
