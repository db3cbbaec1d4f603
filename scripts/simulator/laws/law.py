"""What a law is given, and how it reports a finding."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

from loe.campaign import Campaign
from loe.engine.model.world import World
from loe.engine.phases.month import Month
from loe.rules.house import HouseRules
from scripts.simulator.chance import Chance
from scripts.simulator.tally import Tally


class Broken(AssertionError):
    """A finding, with the story that leads to it."""

    def __init__(self, finding: str, *story: str) -> None:
        super().__init__("\n  ".join((finding, *story)))


class Case(NamedTuple):
    """A month that has just been run."""

    chance: Chance
    tally: Tally
    rules: HouseRules
    unplayed: Campaign
    """The campaign just before the turn, with every order and answer in. Change only copies of it."""
    before: World
    dry_run: Month
    month: Month
    after: World


class Law(ABC):
    """One instance sees every campaign of a run."""

    name: ClassVar[str]
    share: ClassVar[float]
    """Of the months, on which it is tried."""

    @abstractmethod
    def check(self, case: Case) -> None:
        """Raises Broken, or counts in the tally under its name what it has compared."""

    def conclude(self) -> None:  # noqa: B027
        """After the last campaign, for what only many months can show."""
