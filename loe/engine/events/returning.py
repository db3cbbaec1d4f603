"""The batches and mages that come back when an event is taken back."""

import itertools
from collections.abc import Iterator

from msgspec.structs import replace

from loe.engine.model.event_records import EventRecord, PowerDiff
from loe.engine.model.missed_upkeep import charge_missed, missed_by_batches, missed_by_mages, openings_since
from loe.engine.model.power import Power
from loe.rules.amounts import Amounts, show_amounts
from loe.rules.house import HouseRules
from loe.rules.text import fold, listing


def renumbered(effect: PowerDiff, now: Power) -> tuple[PowerDiff, list[str]]:
    """Lost batches whose numbers have been given out again take new ones. Also a sentence on each such unit."""
    units = dict(effect.before.units)
    new_numbers: dict[tuple[str, int], int] = {}
    sentences = []
    for key, unit in effect.before.units.items():
        left = effect.after.units[key].batches
        held = now.units[key].batches if key in now.units else {}
        reused = [number for number in unit.batches if number not in left and number in held]
        if not reused:
            continue
        fresh = dict(zip(reused, itertools.count(max(*held, *unit.batches) + 1), strict=False))
        batches = {fresh.get(number, number): batch for number, batch in unit.batches.items()}
        units[key] = replace(unit, batches=batches)
        new_numbers |= {(key, old): new for old, new in fresh.items()}
        changes = listing(f"#{old} is now #{new}" for old, new in fresh.items())
        sentences.append(f"Of the batches of {unit.name} that came back, {changes}.")
    castings = {
        number: replace(casting, batch=new_numbers.get((fold(casting.unit), casting.batch), casting.batch))
        for number, casting in effect.before.castings.items()
        if number not in effect.after.castings
    }
    before = replace(effect.before, units=units, castings=effect.before.castings | castings)
    return replace(effect, before=before), sentences


def charge_missed_upkeep(
    power: Power, now: Power, *, record: EventRecord, effect: PowerDiff, turn: int, rules: HouseRules
) -> list[str]:
    """`power` is `now` with the event taken back. Returns a sentence on each charge."""
    first_missed = record.turn + 1 if effect.had_opened else record.next_month
    sentences = []
    for who, owed in _missed(power, now, rules, openings_since(now, first_missed, turn)):
        if owed:
            charge_missed(power, turn, owed, by=who, cause=f"the taking back of event {record.id}")
            sentences.append(f"{show_amounts(owed)} charged for the upkeep missed by {who}.")
    return sentences


def _missed(power: Power, now: Power, rules: HouseRules, months: range) -> Iterator[tuple[str, Amounts]]:
    for key, unit in power.units.items():
        back = unit.owned - now.units[key].owned
        if back > 0:
            yield f"restored batches of {unit.name}", missed_by_batches(power, rules, unit, back, months)
    living = (mage for mage in power.mages.values() if mage.status != "dead")
    revived = [mage for mage in living if now.mages[fold(mage.name)].status == "dead"]
    yield "restored mages", missed_by_mages(revived, months)
