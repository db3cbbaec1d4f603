"""Taking back an event of any kind, from the record of what it changed."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NoReturn

from msgspec.structs import replace

from loe.engine.corrections.refunds import charge_missed_upkeep, reverse
from loe.engine.events import EVENTS
from loe.engine.model.batches import loads
from loe.engine.model.castings import has_lapsed, went_with_its_mage
from loe.engine.model.diff import Overtaken, reverted
from loe.engine.model.event_records import EventRecord, PowerDiff
from loe.engine.model.holdings import Casting, Mage, State
from loe.engine.model.places import arrive_overdue
from loe.engine.model.power import Power
from loe.engine.model.records import Line, NoticeKind
from loe.engine.model.world import World
from loe.rules.amounts import ZERO, show_amounts
from loe.rules.calendar import first_week
from loe.rules.enchantments import MOST_PER_BATCH
from loe.rules.house import HouseRules
from loe.rules.numbers import format_number
from loe.rules.problems import Problem, Refused
from loe.rules.text import join_with_and, name_key


def take_back(world: World, rules: HouseRules, record: EventRecord, lines: Sequence[Line], reason: str) -> None:
    """Undo an event and reverse its ledger `lines`; or refuse, if anything that it touched has changed since."""
    for recorded in record.effects:
        now = world.powers[recorded.before.id]
        effect, new_numbers = _renumbered(recorded, now)
        before, after = (
            _drop_expired(each, effect, now, record, world.turn, rules) for each in (effect.before, effect.after)
        )
        try:
            power = reverted(now.copy(), before=before, after=after)
        except Overtaken as overtaken:
            refuse(record, f"{_name_at(overtaken.path, now, effect)} has changed since")
        _resume_work(world.turn, rules, power, now, record)
        for fault in _obstacles(world, power, now):
            refuse(record, fault)
        arrive_overdue(power, world.turn)
        _reverse_entries(world.turn, power, record, effect, lines, reason)
        _tell(power, record, effect, reason)
        for sentence in new_numbers:
            power.tell(sentence)
        since = record.turn + 1 if effect.had_opened else record.next_month
        cause = f"the taking back of event {record.id}"
        if missed := charge_missed_upkeep(power, now, rules, since=since, turn=world.turn, cause=cause):
            power.tell(f"{show_amounts(missed)} charged for the upkeep missed by what came back.")
        world.powers[power.id] = power
    world.news = [line for line in world.news if line not in record.news]
    world.events = [each for each in world.events if each.id != record.id]
    world.voided_events.append(record.id)


def refuse(record: EventRecord, cause: str) -> NoReturn:
    """Refuse to take the event back, for that cause."""
    message = f"later play depends on event {record.id}: {cause}; take that back first, or enter a new event instead"
    raise Refused(Problem("relied-on", message))


def _renumbered(effect: PowerDiff, now: Power) -> tuple[PowerDiff, list[str]]:
    """Give new numbers to lost batches whose own have been given out again, with a sentence on each unit."""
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
        changes = join_with_and(f"#{old} is now #{new}" for old, new in fresh.items())
        sentences.append(f"Of the batches of {unit.name} that came back, {changes}.")
    castings = {
        number: replace(casting, batch=new_numbers.get((name_key(casting.unit), casting.batch), casting.batch))
        for number, casting in effect.before.castings.items()
        if number not in effect.after.castings
    }
    before = replace(effect.before, units=units, castings=effect.before.castings | castings)
    return replace(effect, before=before), sentences


def _drop_expired(
    part: Power, effect: PowerDiff, now: Power, record: EventRecord, turn: int, rules: HouseRules
) -> Power:
    """Remove from one side of the effect what has expired since, so that it is not seen as a conflict."""

    def is_over(casting: Casting) -> bool:
        if casting.number in effect.after.castings:
            return casting.number in effect.before.castings and casting.number not in now.castings
        return has_lapsed(casting, rules, since=record.next_month, turn=turn)

    part = replace(part, castings={number: each for number, each in part.castings.items() if not is_over(each)})
    if record.turn < turn:
        rested = {
            key: replace(mage, busy_until=0) for key, mage in part.mages.items() if mage.busy_until <= first_week(turn)
        }
        part = replace(part, mages=part.mages | rested)
    if now.castings_made != effect.after.castings_made:
        part = replace(part, castings_made=0)
    return part


def _resume_work(turn: int, rules: HouseRules, power: Power, now: Power, record: EventRecord) -> None:
    """Put off to the next opening any preparation that comes back and would have ended by now."""
    opens = first_week(turn + 1 if now.log.opened else turn)
    resumed: dict[str, list[Casting]] = {}
    for casting in power.castings.values():
        if casting.state is State.PREPARING and casting.number not in now.castings:
            resumed.setdefault(casting.mage, []).append(casting)
    for name, castings in resumed.items():
        delay = max(0, opens - min(casting.ready for casting in castings))
        work = [replace(casting, starts=casting.starts + delay, ready=casting.ready + delay) for casting in castings]
        for casting in work:
            power.put(casting)
        if rules.one_preparation_at_a_time:
            mage = power.mages[name_key(name)]
            _refuse_if_at_other_work(now, record, mage, work)
            if delay:
                power.put(replace(mage, busy_until=max(mage.busy_until, *(casting.ready for casting in work))))


def _refuse_if_at_other_work(now: Power, record: EventRecord, mage: Mage, work: Sequence[Casting]) -> None:
    for other in now.castings.values():
        is_hers = other.state is State.PREPARING and other.mage == mage.name
        if is_hers and any(each.starts < other.ready and other.starts < each.ready for each in work):
            refuse(record, f"{mage.name} has begun {other.name} since")


def _name_at(path: tuple[object, ...], now: Power, effect: PowerDiff) -> str:
    """Return the name of the thing that a path into the power leads to."""
    match path:
        case ("units", str(key), "batches", number, *_):
            return f"batch {number} of {now.units[key].name}"
        case ("units", str(key), *_):
            return effect.after.units[key].name
        case ("mages", str(key), *_):
            return effect.after.mages[key].name
        case ("castings", int(number), *_):
            return (effect.after.castings | effect.before.castings)[number].name
        case ("assets" | "purchases", *_):
            return f"what {now.name} holds or is buying"
        case ("log", *_):
            return f"what {now.name} had set aside"
    return now.name


def _obstacles(world: World, power: Power, now: Power) -> Iterator[str]:
    """Yield each reason why the power could not be as taking the event back would leave it."""
    voided = {order for each in world.powers.values() for order in each.voided}
    for asset in (*power.assets, *(purchase.asset for purchase in power.purchases)):
        item = world.catalogue.get(name_key(asset.name))
        if not item or (asset in power.assets and not item.can_be_held):
            yield f"the catalogue no longer has {asset.name} to be held"
        if asset.origin in voided:
            yield f"the order that bought {asset.name} has been voided"
    for build in power.builds:
        if name_key(build.unit) not in power.units:
            yield f"more of {build.unit} are being built"
    for key, unit in power.units.items():
        held = now.units[key].batches
        if any(batch.origin in voided for number, batch in unit.batches.items() if batch != held.get(number)):
            yield f"the order that brought those batches of {unit.name} has been voided"
    for casting in power.castings.values():
        comes_back = casting.number not in now.castings
        if comes_back and (casting.origin in voided or casting.via in voided):
            yield f"the order that brought {casting.name} has been voided"
        if went_with_its_mage(power, casting) and (comes_back or not went_with_its_mage(now, casting)):
            yield f"{casting.name} needs {casting.mage}, who would be {power.mages[name_key(casting.mage)].status}"
        if casting.batch:
            yield from _batch_obstacles(power, casting, comes_back=comes_back, now=now)


def _batch_obstacles(power: Power, casting: Casting, *, comes_back: bool, now: Power) -> Iterator[str]:
    unit = power.units.get(name_key(casting.unit))
    if not unit or casting.batch not in unit.batches:
        yield f"{casting.name} would lie on batch {casting.batch} of {casting.unit}, which would be gone"
    elif comes_back and loads(now, unit).get(casting.batch) and loads(power, unit)[casting.batch] > MOST_PER_BATCH:
        yield f"batch {casting.batch} of {unit.name} has no room left for {casting.name}"


def _reverse_entries(
    turn: int, power: Power, record: EventRecord, effect: PowerDiff, lines: Sequence[Line], reason: str
) -> None:
    """Reverse the event's entries, unless what it gave has been spent."""
    for line in lines:
        if line.entry.power != power.id:
            continue
        for name, amount in line.entry.change.items():
            if amount > ZERO and power.balance(name) < min(amount, effect.balances[name]):
                refuse(record, f"{power.name} has only {format_number(power.balance(name))} {name} left")
        reverse(power, turn, line, reason)


def _tell(power: Power, record: EventRecord, effect: PowerDiff, reason: str) -> None:
    """Tell the power. A private word that no report has carried yet is struck out instead."""
    for notice in effect.notices:
        if EVENTS[record.event].is_private_word and notice in power.log.notices:
            power.log.notices.remove(notice)
        else:
            power.tell(f"Taken back: {notice.text} Why: {reason}", kind=NoticeKind.TAKEN_BACK)
