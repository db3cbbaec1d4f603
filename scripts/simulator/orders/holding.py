"""Orders that act on a casting that the power holds, and counters."""

from scripts.simulator.orders.player import Choice, Player
from scripts.simulator.powers import PHASES, PLACES, Cells


def use(player: Player) -> Cells:
    order = {"Action": "use"} | player.holding("stored") | player.quantity() | player.aim()
    oldest = next((casting for casting in player.castings("stored") if casting.name == order["Name"]), None)
    if oldest and oldest.form == "enchantment":
        order.pop("Target", None)
        unit = player.chance.maybe(0.1 if oldest.unit else 1, Unit=player.unit())
        return order | player.options(dormant=0.3) | unit
    return order | player.chance.maybe(0.2, AoE=player.chance.choice("012"))


def charge(player: Player) -> Cells:
    oldest = {casting.name: casting for casting in reversed(player.castings("stored"))}.values()
    ranks = {mage.name: mage.rank for mage in player.power.mages.values()}
    spells = [casting for casting in oldest if casting.form == "spell" and casting.aoe < ranks.get(casting.mage, 0)]
    if not spells:
        return {"Action": "charge", "AoE": player.chance.choice("1234")} | player.holding("stored") | player.quantity()
    spell = player.chance.choice(spells)
    return {"Action": "charge", "AoE": str(spell.aoe + 1), "Name": spell.name, "Mage": spell.mage}


def activate(player: Player) -> Cells:
    return {"Action": "activate"} | player.holding("dormant") | player.chance.maybe(0.5, Mage="")


def dispel(player: Player) -> Cells:
    state = player.chance.choice([casting.state for casting in player.power.castings.values()] or ["stored"])
    return {"Action": "dispel"} | player.holding(state) | player.quantity()


def give_casting(player: Player) -> Cells:
    target = player.rival() if player.chance.happens(0.6) else player.caster().name
    return {"Action": "give", "Target": target, "Name": player.holding("stored")["Name"]} | player.quantity()


def counter(player: Player) -> Cells:
    chance = player.chance
    watches = ({"Phase": chance.choice(PHASES)}, {"Place": chance.choice(PLACES)}, {"Target": player.rival()})
    means = chance.choice(({}, player.holding("stored"), player.holding("active"), {"Unit": player.unit()}))
    trigger = player.options(trigger=0.4) if means else {}
    return {"Action": "counter", "Mage": player.caster().name} | chance.choice(watches) | means | trigger


CHOICES = (
    Choice(use, weight=4, in_battle=1, needs="stored"),
    Choice(charge, weight=1, needs="stored"),
    Choice(activate, weight=2, in_battle=1, needs="dormant"),
    Choice(dispel, weight=1.5),
    Choice(give_casting, weight=1, needs="stored"),
    Choice(counter, weight=1, in_battle=2),
)
