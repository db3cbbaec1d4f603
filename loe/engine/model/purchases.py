"""What a power has bought and does not have yet, and what its purchases have done to its mages."""

from msgspec import Struct, field

from loe.rules.assets import Asset
from loe.rules.effects import AnyEffect
from loe.rules.effects.effect import Training
from loe.rules.magic import Skill
from loe.rules.ranks import Rank


class Purchase(Struct, frozen=True, omit_defaults=True):
    """It is there at the opening of the month `due`."""

    asset: Asset
    due: int
    effects: tuple[AnyEffect, ...] = ()
    """For what trains or recruits, the effects as they were paid for. Empty for what will be held."""
    mage: str = ""
    """Whom it trains, or the circle that its recruits join."""
    magic: Skill = field(default_factory=dict)
    """A recruit's."""

    @property
    def trainee(self) -> str:
        return self.mage if self.effects and all(isinstance(effect, Training) for effect in self.effects) else ""

    def __str__(self) -> str:
        return f"{self.asset} for {self.mage}" if self.mage else str(self.asset)


class Gain(Struct, frozen=True, omit_defaults=True):
    """What one order did to one mage, kept so that a void can take it back."""

    origin: str
    mage: str
    recruited: bool = False
    ranks: tuple[Rank, Rank] | None = None
    """Before and after, if her rank rose."""
    levels: Skill = field(default_factory=dict)
