"""What a power holds of the catalogue, and what that does for it, as a month's orders go by."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import TypeAlias

from loe.engine.model.event_records import EventRecord
from loe.engine.model.power import Power
from loe.engine.model.records import Result
from loe.engine.model.world import World
from scripts.simulator.catalogue import Listing, Listings, catalogue_of

Held: TypeAlias = Counter[tuple[str, str]]
"""How many, by item and place."""
Coming: TypeAlias = Counter[tuple[str, str, int]]
"""How many, by item, place and the turn at whose opening they are there."""


def held_by(power: Power) -> Held:
    held: Held = Counter()
    for asset in power.assets:
        held[asset.name, asset.place] += asset.count
    return held


def coming_to(power: Power, catalogue: Listings) -> Coming:
    """Without training and recruits, of which nothing will be held."""
    coming: Coming = Counter()
    for purchase in power.purchases:
        asset = purchase.asset
        if catalogue[asset.name].is_held:
            coming[asset.name, asset.place, purchase.due] += asset.count
    return coming


class Estate:
    """If the month `is_opening`, it starts with whatever is due having arrived."""

    def __init__(self, power: Power, catalogue: Listings, turn: int, *, is_opening: bool) -> None:
        self.catalogue = catalogue
        self.turn = turn
        self.is_opening = is_opening
        self.held = held_by(power)
        self.coming = coming_to(power, catalogue)
        if is_opening:
            self.deliver(turn)

    def deliver(self, turn: int) -> None:
        for name, place, due in list(self.coming):
            if due <= turn:
                self.held[name, place] += self.coming.pop((name, place, due))

    def take_in(self, result: Result) -> None:
        if result.action != "buy" or not result.accepted:
            return
        cells = result.row.cells
        name = cells["Name"]
        listing = self.catalogue[name]
        count = int(cells.get("Quantity", 1))
        if listing.is_held and listing.months:
            self.coming[name, cells.get("Place", ""), self.turn + listing.months] += count
        elif listing.is_held:
            self.held[name, cells.get("Place", "")] += count

    def give_up(self, subject: str, detail: str) -> tuple[Held, Coming]:
        """What an event names: one asset at a place, or else all of an item or at a place, with what is being built."""
        if detail:
            one = Counter([(subject, detail.removeprefix("1 at "))])
            assert one <= self.held, f"an event took {subject}, which was not there"
            self.held -= one
            return one, Counter()
        held = Counter({key: n for key, n in self.held.items() if subject in (key[0], f"all at {key[1]}")})
        coming = Counter({key: n for key, n in self.coming.items() if subject in (key[0], f"all at {key[1]}")})
        self.held -= held
        self.coming -= coming
        return held, coming

    def count(self, name: str) -> int:
        return sum(count for (item, _), count in self.held.items() if item == name)

    def count_with_coming(self, name: str) -> int:
        return self.count(name) + sum(count for (item, _, _), count in self.coming.items() if item == name)

    def each_held(self, place: str | None = None) -> Iterator[Listing]:
        """With a place, only those that reach a mage there."""
        for (name, stands_at), count in self.held.items():
            if place is None or stands_at in ("", place):
                yield from [self.catalogue[name]] * count

    def speed(self, place: str) -> int:
        return max((listing.speed for listing in self.each_held(place)), default=1)

    def free_aoe(self, place: str) -> int:
        return sum(listing.free_aoe for listing in self.each_held(place))

    def factor(self, kind: str) -> Fraction:
        shares = (listing.percentages.get(kind, Fraction(100)) / 100 for listing in self.each_held())
        return math.prod(shares, start=Fraction(1))

    @property
    def has_lasting_enchantments(self) -> bool:
        return any(listing.lasting for listing in self.each_held())


def estates_of(before: World, after: World) -> dict[int, Estate]:
    """For one step. A turn or a settled phase opens every power's month, and a later event that of any newcomer."""
    catalogue = catalogue_of(before)
    opened = {power.id for power in before.playing if after.turn > before.turn or after.powers[power.id].log.opened}
    return {id: Estate(power, catalogue, before.turn, is_opening=id in opened) for id, power in before.powers.items()}


def check_estates(estates: Mapping[int, Estate], events: Sequence[EventRecord], world: World) -> None:
    """After those events, each power holds and is building just what its estate says."""
    for record in events:
        _take_in_event(estates, record, world)
    for power in world.playing:
        estate = estates[power.id]
        held = held_by(power)
        coming = coming_to(power, estate.catalogue)
        assert held == estate.held, f"{power.name} holds {held}, and should hold {estate.held}"
        assert coming == estate.coming, f"{power.name} is building {coming}, and should be building {estate.coming}"


def _take_in_event(estates: Mapping[int, Estate], record: EventRecord, world: World) -> None:
    estate = estates[record.power]
    subject = record.cells.get("Subject", "")
    detail = record.cells.get("Detail", "")
    if record.event == "return":
        estate.deliver(record.next_month - 1)
    if subject not in estate.catalogue and not subject.startswith("all at "):
        return
    if record.event == "grant":
        count, _, place = detail.partition(" at ")
        estate.held[subject, place] += int(count)
        return
    held, coming = estate.give_up(subject, detail)
    if record.event == "transfer":
        receiver = estates[world.power(record.cells["To"], retired_too=True).id]
        receiver.held += held
        receiver.coming += coming
        # What a retired power was building may be overdue.
        receiver.deliver(receiver.turn if receiver.is_opening else record.next_month - 1)


def check_void(before: World, after: World) -> None:
    """It takes what the voided orders bought, from whoever has it now, and no other asset."""
    voided = {order for power in after.powers.values() for order in power.voided}
    for id, was in before.powers.items():
        now = after.powers[id]
        kept = [asset for asset in was.assets if asset.origin not in voided]
        assert Counter(now.assets) == Counter(kept), f"the void left {now.name} with {now.assets}, and not {kept}"
        assert now.purchases == [each for each in was.purchases if each.asset.origin not in voided], (
            f"the void left {now.name} building {now.purchases}"
        )
