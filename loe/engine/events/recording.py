"""Noting what an event does to each power, by comparing the power before and after."""

from msgspec.structs import replace

from loe.engine.model.effects import differing
from loe.engine.model.event_records import PowerDiff
from loe.engine.model.power import Power


def effect_on(before: Power, after: Power) -> PowerDiff:
    was, became = differing(_holdings(before), _holdings(after))
    return PowerDiff(
        before=was,
        after=became,
        entries=tuple(after.unposted[len(before.unposted) :]),
        balances={name: held for name, held in after.balances.items() if held != before.balance(name)},
        notices=tuple(after.log.notices[len(before.log.notices) :]),
        played=sum(not result.is_held for result in before.log.results),
        had_opened=before.log.opened,
    )


def _holdings(power: Power) -> Power:
    """An independent copy, without what only a new entry or a new notice can take back."""
    twin = power.copy()
    return replace(twin, balances={}, unposted=[], log=replace(twin.log, notices=[]))
