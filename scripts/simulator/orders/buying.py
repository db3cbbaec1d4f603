"""Orders for the catalogue's items."""

from scripts.simulator.orders.player import Choice, Player
from scripts.simulator.powers import CATEGORIES, PLACES, Cells


def buy_asset(player: Player) -> Cells:
    chance = player.chance
    names = [name for name, listing in player.catalogue.items() if listing.is_held]
    place = chance.maybe(0.7, Place=chance.choice(PLACES))
    return {"Action": "buy", "Name": chance.choice(names or ["Well"])} | place | player.quantity()


def train(player: Player) -> Cells:
    name = player.chance.choice(("Trial", "Lesson"))
    return {"Action": "buy", "Name": name, "Mage": player.caster().name} | player.chance.maybe(0.05, Quantity="2")


def recruit(player: Player) -> Cells:
    chance = player.chance
    magic = " + ".join(f"{category} {chance.randint(2, 3)}" for category in chance.sample(CATEGORIES, 2))
    circle = chance.choice(("Choir", "Choir", "Novitiate"))
    return {"Action": "buy", "Name": "Pupil", "Mage": circle, "Magic": magic} | player.quantity()


CHOICES = (
    Choice(buy_asset, weight=1.5),
    Choice(train, weight=0.6),
    Choice(recruit, weight=0.2),
)
