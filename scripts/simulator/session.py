"""One campaign in play, with all that its players, its moderator and the laws share."""

from collections import Counter
from itertools import count
from pathlib import Path

from loe.campaign import Campaign
from loe.engine.model.situation import Situation
from loe.engine.model.world import World
from loe.engine.phases.month import Month
from scripts.simulator.chance import Chance
from scripts.simulator.powers import house_rules
from scripts.simulator.tally import Tally
from scripts.simulator.umpire import Umpire

REASON = "the story"


class Session:
    def __init__(self, folder: Path, seed: int) -> None:
        self.chance = Chance(seed)
        self.tally: Tally = Counter()
        start = f"Y1 M{self.chance.choice((1, 1, 7, 11))}"
        Campaign.create(folder, start=start, rules=house_rules(self.chance), seed=f"simulation {seed}")
        self.campaign = Campaign(folder, publish=False)
        self.umpire = Umpire(self.campaign, self.tally)
        self.months: dict[int, Month] = {}
        """Those that stand, by turn."""
        self._numbers = count(1)

    @property
    def world(self) -> World:
        return self.umpire.world

    @property
    def situation(self) -> Situation:
        return self.world.situation(self.umpire.rules)

    def unused_name(self, stem: str) -> str:
        return f"{stem}-{next(self._numbers)}"
