"""Orders that move resources, batches and mages."""

from typing import NamedTuple

from loe.rules.calendar import show_turn
from scripts.simulator.orders.player import Choice, Player
from scripts.simulator.powers import PLACES, Cells


class Offer(NamedTuple):
    cells: Cells
    wording: str
    """What the other side must put in For."""


def offer(player: Player) -> Offer:
    chance = player.chance
    amount = player.amount()
    names = [casting.name for casting in player.castings("stored") if casting.name.isalpha()]
    if names and chance.happens(0.3):
        name = chance.choice(names)
        return Offer({"Name": name}, f"1 {name}")
    if chance.happens(0.4):
        unit = player.unit("technological", "artificed")
        count = chance.choice(("1", "1/2", "2"))
        return Offer({"Unit": unit, "Quantity": count, "Amount": amount}, f"{count} {unit}, {amount}")
    return Offer({"Amount": amount}, amount)


def trade_unmatched(player: Player) -> Cells:
    return {"Action": "trade", "Target": player.rival(), "For": "7 Geodes"} | offer(player).cells


def give_amount(player: Player) -> Cells:
    return {"Action": "give", "Target": player.rival(), "Amount": player.amount()}


def spend(player: Player) -> Cells:
    return {"Action": "spend", "Amount": player.amount(), "Note": "roads"}


def allot(player: Player) -> Cells:
    return {"Action": "allot", "Amount": f"{player.chance.randint(1, 6)} Research"}


def artifice(player: Player) -> Cells:
    return {"Action": "artifice", "Unit": player.unit("artificed")} | player.options(geodes=0.5) | player.batches()


def build(player: Player) -> Cells:
    chance = player.chance
    delivery = chance.maybe(0.7, Delivery=show_turn(player.turn + chance.choice((0, 0, 1, 3))))
    unit = player.unit("technological", "technomagical")
    return {"Action": "build", "Unit": unit} | chance.maybe(0.5, Amount=player.amount()) | delivery | player.batches()


def disband(player: Player) -> Cells:
    unit = player.unit("technological", "technomagical", "artificed")
    return {"Action": "disband", "Unit": unit} | (player.numbered_batch(0.3) or player.batches())


def move(player: Player) -> Cells:
    chance = player.chance
    who = {"Mage": player.caster().name} if chance.happens(0.5) else {"Unit": player.unit()} | player.batches()
    arrival = chance.maybe(0.3, Delivery=show_turn(player.turn + 1))
    return {"Action": "move", "Place": chance.choice(PLACES)} | who | arrival


CHOICES = (
    Choice(trade_unmatched, weight=1),
    Choice(give_amount, weight=1),
    Choice(spend, weight=1),
    Choice(allot, weight=0.3),
    Choice(artifice, weight=1),
    Choice(build, weight=1.2),
    Choice(disband, weight=0.7),
    Choice(move, weight=0.7),
)
