"""Orders that move mages, batches and beings, or hand batches to another power."""

from loe.rules.calendar import show_turn
from scripts.simulator.orders.player import Choice, Player
from scripts.simulator.powers import PLACES, Cells


def move(player: Player) -> Cells:
    chance = player.chance
    beings = [casting.name for casting in player.castings("active") if casting.form == "summoning"]
    unit = {"Unit": player.unit("technological", "technomagical", "artificed")}
    travellers = [
        {"Mage": player.caster().name} | chance.maybe(0.3, Quantity="1"),
        unit | {"Quantity": chance.choice(("1", "1", "2", "1/2"))} | chance.maybe(0.3, From=chance.choice(PLACES)),
        unit | player.numbered_batch(0.7),
        *({"Name": name} for name in beings[:1]),
    ]
    delivery = chance.maybe(0.4, Delivery=show_turn(player.turn + chance.randint(0, 2)))
    return {"Action": "move", "Place": chance.choice(PLACES)} | chance.choice(travellers) | delivery


def give_batches(player: Player) -> Cells:
    order = {"Action": "give", "Target": player.rival(), "Unit": player.unit("technological", "artificed")}
    return order | player.batches() | player.chance.maybe(0.5, Place=player.chance.choice(PLACES))


CHOICES = (Choice(move, weight=2), Choice(give_batches, weight=0.4))
