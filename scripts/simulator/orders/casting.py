"""Orders that make a casting."""

from scripts.simulator.orders.player import Choice, Player
from scripts.simulator.powers import CATEGORIES, PHASES, PLACES, Cells


def cast(player: Player) -> Cells:
    options = player.options(doomsday=0.08, store=0.05, detection=0.1)
    return {"Action": "cast"} | player.spell() | options | player.aim()


def cast_many(player: Player) -> Cells:
    """Enough small spells for a mage's strain to build up, or to go round a circle."""
    caster = player.caster()
    category = player.chance.choice(sorted(caster.mage.magic))
    level = min(3, int(caster.mage.magic[category]))
    quantity = player.chance.randint(4, 10)
    order = {"Action": "cast", "Mage": caster.name, "Magic": f"{category} {level}", "Quantity": str(quantity)}
    return order | player.aim()


def prepare(player: Player) -> Cells:
    options = player.options(doomsday=0.08)
    return {"Action": "prepare"} | player.spell() | options | player.storage("Bolt", "Hush", "Ward")


def enchant_batches(player: Player) -> Cells:
    chance = player.chance
    return (
        _enchantment(player)
        | {"Unit": player.unit()}
        | player.options(_keeping(player), year=0.15)
        | chance.maybe(0.1, Phase=chance.choice(PHASES))
        | chance.maybe(0.15, Capabilities="2")
        | chance.maybe(0.1, ML=chance.choice(("2", "2.5", "3")))
        | (player.numbered_batch(0.1) or player.quantity())
    )


def enchant_place(player: Player) -> Cells:
    chance = player.chance
    return (
        _enchantment(player)
        | {"Place": chance.choice(PLACES)}
        | player.options(_keeping(player), jamming=0.6, year=0.2)
        | chance.maybe(0.4, Target=chance.choice(CATEGORIES))
    )


def _enchantment(player: Player) -> Cells:
    return {"Action": "enchant"} | player.magic(player.caster(), least=2) | player.storage("Edge", "Veil", "Ward")


def _keeping(player: Player) -> str:
    return player.chance.choice(("", "", "store", "dormant"))


def summon(player: Player) -> Cells:
    caster = player.caster()
    can_bargain = 5 in (caster.mage.magic.get("Movement"), caster.mage.magic.get("Mental"))
    return (
        {"Action": "summon", "Unit": player.unit("summoned")}
        | player.magic(caster, least=2)
        | player.storage("Host", "Ward")
        | player.options(year=0.3, store=0.3, bargain=0.7 if can_bargain else 0.1)
        | player.chance.maybe(0.3, Quantity="1/2")
    )


CHOICES = (
    Choice(cast, weight=6, in_battle=2),
    Choice(cast_many, weight=0.3, in_battle=0.1),
    Choice(prepare, weight=4),
    Choice(enchant_batches, weight=4.2, in_battle=0.7),
    Choice(enchant_place, weight=1.5, in_battle=0.3),
    Choice(summon, weight=2),
)
