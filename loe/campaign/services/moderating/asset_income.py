"""What assets have paid between an event and its taking back, all of which stays where it went."""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.model.event_records import EventRecord, PowerDiff
from loe.rules.amounts import show_amounts, total
from loe.rules.calendar import month_of
from loe.rules.text import fold


def income_left(uow: UnitOfWork, record: EventRecord) -> Iterator[str]:
    """A sentence for each power that is better or worse off for it, by today's catalogue."""
    for effect in record.effects:
        name = uow.world.powers[effect.after.id].name
        net = total(_flows(uow, effect, _openings(uow, record, effect)))
        if gained := {resource: amount for resource, amount in net.items() if amount > 0}:
            yield f"{name} keeps {show_amounts(gained)} that it would not have without the event"
        if missed := {resource: -amount for resource, amount in net.items() if amount < 0}:
            yield f"{name} is not paid the {show_amounts(missed)} that the event has cost it"


def _openings(uow: UnitOfWork, record: EventRecord, effect: PowerDiff) -> range:
    """The months that have opened since the event."""
    first = record.turn + 1 if effect.had_opened else record.next_month
    is_open = uow.world.powers[effect.after.id].log.opened
    return range(first, uow.world.turn + 1 if is_open else uow.world.turn)


def _flows(uow: UnitOfWork, effect: PowerDiff, openings: range) -> Iterator[tuple[str, Decimal]]:
    added: Counter[str] = Counter()
    for asset in effect.after.assets:
        added[fold(asset.name)] += asset.count
    for asset in effect.before.assets:
        added[fold(asset.name)] -= asset.count
    months = len(openings)
    years = sum(month_of(turn) == 1 for turn in openings)
    for key, count in added.items():
        if not (item := uow.world.catalogue.get(key)):
            continue
        flows = (
            (item.monthly_income, months),
            (item.yearly_income, years),
            (item.monthly_upkeep, -months),
            (item.yearly_upkeep, -years),
        )
        for amounts, times in flows:
            yield from ((resource, amount * times * count) for resource, amount in amounts.items())
