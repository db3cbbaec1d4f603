"""That no batch is lost, doubled or in two places, and that an event taken back leaves no trace."""

from collections.abc import Iterable
from fractions import Fraction

from msgspec.structs import replace

from loe.engine.model.event_records import EventRecord
from loe.engine.model.power import Power
from loe.engine.model.world import World


def check_places(power: Power, turn: int) -> None:
    for unit in power.units.values():
        groups = (*unit.garrisons().values(), *unit.on_the_road().values())
        listed = sorted(number for group in groups for number in group)
        assert listed == sorted(unit.batches), f"a batch of {unit.name} is in no place, or in two"
    batches = (batch for unit in power.units.values() for batch in unit.batches.values())
    next_opening = turn + 1 if power.log.opened else turn
    for travellers in (batches, power.mages.values(), power.castings.values()):
        for each in travellers:
            assert not (each.journey and each.place), f"{each} is on the road and at a place"
            assert not each.journey or each.journey.due >= next_opening, f"{each} should have arrived"


def batches_by_events(records: Iterable[EventRecord]) -> Fraction | None:
    """What they add to the world's batches, from their words. None if one takes whatever happens to be there."""
    gained = Fraction(0)
    for record in records:
        if record.event not in ("gain", "lose") or "summoned" in record.public:
            continue
        figure = record.cells["Detail"].split()[0]
        if not figure[0].isdigit():
            return None
        gained += Fraction(figure) if record.event == "gain" else -Fraction(figure)
    return gained


def without_notices(world: World) -> tuple[list[Power], object, object, object]:
    """Nor the batch numbers that have been given out, which are never given again."""
    powers = [power.copy() for power in world.powers.values()]
    for power in powers:
        power.log.notices = []
        power.unposted = []
        power.units = {key: replace(unit, last_number=0) for key, unit in power.units.items()}
    return powers, world.news, world.events, world.inbox.events
