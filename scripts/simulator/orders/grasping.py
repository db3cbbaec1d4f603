"""A player who uses any legal order, and any name, to gain what he has not paid for or to harm his neighbour."""

from collections.abc import Callable, Sequence

from loe.rules.calendar import show_turn
from scripts.simulator.orders import CHOICES, choose
from scripts.simulator.orders.player import Player
from scripts.simulator.powers import CATEGORIES, PLACES, Cells

WANTED = ("Geodes", "Wealth", "Tanks", "Well", "Firefall")
"""What the neighbour asks for in trades: two resources, a unit, an asset and a spell in his Spellbook."""
PAYMENT = "1 Research"


def grasping_orders(player: Player, count: int) -> list[Cells]:
    """Tricks, among orders such as anyone gives."""
    weights = {choice: choice.weight for choice in CHOICES}
    orders: list[Cells] = []
    while len(orders) < count:
        is_trick = player.chance.happens(0.5)
        orders += player.chance.choice(_TRICKS)(player) if is_trick else [choose(player, weights)]
    return orders


def _free_spell(player: Player, name: str) -> Cells:
    caster = player.caster()
    return {"Action": "prepare", "Mage": caster.name, "Magic": f"{min(caster.mage.magic)} 1", "Name": name}


def _pass_off_a_spell(player: Player) -> list[Cells]:
    name = player.chance.choice(WANTED)
    return [_free_spell(player, name), {"Action": "trade", "Target": player.rival(), "Name": name, "For": PAYMENT}]


def _trade_honestly(player: Player) -> list[Cells]:
    return [{"Action": "trade", "Target": player.rival(), "Amount": "1 Geodes", "For": PAYMENT}]


def _plant_a_dud(player: Player) -> list[Cells]:
    return [_free_spell(player, "Firefall"), {"Action": "give", "Target": player.rival(), "Name": "Firefall"}]


def _give_a_crumb(player: Player) -> list[Cells]:
    resource = player.chance.choice([row.name for row in player.power.resources.values()])
    return [{"Action": "give", "Target": player.rival(), "Amount": f"0.0001 {resource}"}]


def _give_an_army(player: Player) -> list[Cells]:
    army = {"Unit": "Guard", "Quantity": player.chance.choice(("1/2", "3"))}
    return [
        {"Action": "build", "Delivery": show_turn(player.turn)} | army,
        {"Action": "give", "Target": player.rival()} | army,
    ]


def _build_for_a_song(player: Player) -> list[Cells]:
    chance = player.chance
    order = {"Action": "build", "Unit": player.unit("technological", "technomagical"), "Quantity": "5"}
    price = chance.maybe(0.6, Amount=chance.choice(("0.1 PP", "1 Ether")))
    return [order | price | chance.maybe(0.8, Delivery=show_turn(player.turn + 3))]


def _recruit_a_prodigy(player: Player) -> list[Cells]:
    magic = " + ".join(f"{category} 5" for category in player.chance.sample(CATEGORIES, 2))
    return [{"Action": "buy", "Name": "Pupil", "Mage": player.chance.choice(("Choir", "Prodigies")), "Magic": magic}]


def _use_from_afar(player: Player) -> list[Cells]:
    return [_free_spell(player, "Spark"), {"Action": "use", "Mage": player.caster().name, "Name": "Spark"}]


def _prepare_and_leave(player: Player) -> list[Cells]:
    mage = player.caster().mage
    magic = " + ".join(f"{category} 2" for category in sorted(mage.magic)[:3])
    return [
        {"Action": "buy", "Name": "Workshop"} | player.chance.maybe(0.8, Place=mage.place),
        {"Action": "prepare", "Mage": mage.name, "Magic": magic},
        {"Action": "move", "Mage": mage.name, "Place": player.chance.choice((*PLACES, "Wilds"))},
    ]


_TRICKS: Sequence[Callable[[Player], list[Cells]]] = (
    _pass_off_a_spell,
    _trade_honestly,
    _plant_a_dud,
    _give_a_crumb,
    _give_an_army,
    _build_for_a_song,
    _recruit_a_prodigy,
    _use_from_afar,
    _prepare_and_leave,
)
