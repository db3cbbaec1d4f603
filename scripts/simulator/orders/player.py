"""What a player looks at to write an order: the power's mages, castings, units and rivals."""

from collections.abc import Callable
from typing import NamedTuple

from loe.engine.model.holdings import Casting, Mage
from loe.engine.model.power import Power
from loe.engine.model.world import World
from scripts.simulator.catalogue import catalogue_of
from scripts.simulator.chance import Chance
from scripts.simulator.powers import PHASES, PLACES, SPELLBOOK, Cells


class Caster(NamedTuple):
    name: str
    """What to type, which may be a circle's name."""
    mage: Mage


class Player:
    """Each method chooses part of an order, most often one that the power can give."""

    def __init__(self, chance: Chance, world: World, power: Power) -> None:
        self.chance = chance
        self.turn = world.turn
        self.power = power
        self.catalogue = catalogue_of(world)
        self.rivals = [other for other in world.playing if other is not power]

    def caster(self) -> Caster:
        everyone = list(self.power.mages.values())
        mage = self.chance.choice([mage for mage in everyone if mage.status == "active"] or everyone)
        by_circle = mage.circle and self.chance.happens(0.7)
        return Caster(mage.circle if by_circle else mage.name, mage)

    def magic(self, caster: Caster, least: int = 1) -> Cells:
        skill = caster.mage.magic
        categories = self.chance.sample(sorted(skill), self.chance.choice((1, 1, 1, 1, 2)))
        levels = {each: min(int(skill[each]), self.chance.choice((least, 2, 3, 3, 3, 4, 5))) for each in categories}
        return {"Mage": caster.name, "Magic": " + ".join(f"{category} {level}" for category, level in levels.items())}

    def spell(self) -> Cells:
        caster = self.caster()
        area = {"AoE": str(self.chance.randint(0, caster.mage.rank))}
        by_name = self.chance.maybe(0.1, Magic=self.chance.choice(SPELLBOOK)["Name"])
        return self.magic(caster) | area | self.quantity() | by_name

    def storage(self, *names: str) -> Cells:
        name = self.chance.maybe(0.9, Name=self.chance.choice(names))
        return name | self.chance.maybe(0.25, Vessel=self.chance.choice(("Urn", "Staff")))

    def aim(self) -> Cells:
        chance = self.chance
        return (
            chance.maybe(0.2, Phase=chance.choice(PHASES))
            | chance.maybe(0.2, Place=chance.choice(PLACES))
            | chance.maybe(0.08, Range=chance.choice(("Close", "Very Far")))
            | chance.maybe(0.2, Target=self.unit())
        )

    def castings(self, state: str) -> list[Casting]:
        return [casting for casting in self.power.castings.values() if casting.state == state]

    def holding(self, state: str) -> Cells:
        """A casting in that state and, most often, its own mage."""
        castings = self.castings(state)
        if not castings:
            return {"Name": "Bolt", "Mage": self.caster().name}
        casting = self.chance.choice(castings)
        by_its_own = casting.mage and self.chance.happens(0.8)
        return {"Name": casting.name, "Mage": casting.mage if by_its_own else self.caster().name}

    def unit(self, *kinds: str) -> str:
        units = self.power.units.values()
        return self.chance.choice([unit.name for unit in units if not kinds or unit.design.kind in kinds])

    def rival(self) -> str:
        rival = self.chance.choice(self.rivals or [self.power])
        return self.chance.choice((rival.name, *rival.former_names))

    def amount(self) -> str:
        resources = [resource.name for resource in self.power.resources.values()]
        names = self.chance.sample(resources, self.chance.choice((1, 1, 2)))
        return ", ".join(f"{self.chance.choice(('1', '2', '3', '0.5', '1.0625'))} {name}" for name in names)

    def quantity(self) -> Cells:
        return self.chance.maybe(0.2, Quantity=self.chance.choice("223"))

    def batches(self) -> Cells:
        return self.chance.maybe(0.5, Quantity=self.chance.choice(("1/2", "1/3", "2")))

    def numbered_batch(self, chance: float) -> Cells:
        return self.chance.maybe(chance, Target=f"#{self.chance.randint(1, 4)}")

    def options(self, *given: str, **chances: float) -> Cells:
        options = [option for option in given if option]
        options += [option for option, chance in chances.items() if self.chance.happens(chance)]
        return {"Options": ", ".join(options)} if options else {}


class Choice(NamedTuple):
    """One kind of order that a player may give."""

    write: Callable[[Player], Cells]
    weight: float
    in_battle: float = 0
    """Its weight among battle orders."""
    needs: str = ""
    """The state of the casting that it acts on. It is seldom chosen by a power that has none."""
