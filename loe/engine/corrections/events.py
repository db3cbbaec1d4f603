"""Taking back an event of any kind, from the record of what it changed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from functools import partial
from typing import NoReturn

from msgspec.structs import replace

from loe.engine.corrections.books import Restatement, describe_change, put_right
from loe.engine.corrections.orders import remove_voided
from loe.engine.events import EVENTS
from loe.engine.model.assets import add_assets, take_assets
from loe.engine.model.batches import loads
from loe.engine.model.castings import went_with_its_mage
from loe.engine.model.event_records import EventRecord, Path, PowerDiff, reverted
from loe.engine.model.holdings import Casting, State
from loe.engine.model.power import Power
from loe.engine.model.records import Line, NoticeKind
from loe.engine.model.world import World
from loe.rules.amounts import ZERO, Amounts, total
from loe.rules.calendar import first_week
from loe.rules.catalogue import Asset
from loe.rules.enchantments import MOST_PER_BATCH
from loe.rules.house import HouseRules
from loe.rules.numbers import format_number
from loe.rules.problems import Problem, Refused
from loe.rules.text import join_with_and, name_key


def take_back(
    world: World, rules: HouseRules, record: EventRecord, lines: Sequence[Line], restatement: Restatement, reason: str
) -> None:
    """Undo an event and put the books right; or refuse, if anything that it touched has changed since."""
    was = dict(world.powers)
    balances = {id: dict(power.balances) for id, power in was.items()}
    phrases, conflicts = undo_event(world, rules, record)
    for conflict in conflicts:
        refuse(record, f"{conflict} has changed since")
    for effect in record.effects:
        power, now = world.powers[effect.after.id], was[effect.after.id]
        _resume_work(world.turn, rules, power, now, record)
        for obstacle in _obstacles(world, power, now):
            refuse(record, obstacle)
        _tell(power, record, effect, reason)
    own = {effect.after.id for effect in record.effects}
    put_right(world, lines, restatement, lambda power: reason if power.id in own else "an event was taken back")
    for effect in record.effects:
        _refuse_if_spent(world.powers[effect.after.id], balances[effect.after.id], record, effect)
    for id, power in world.powers.items():
        if told := join_with_and([*describe_change(balances[id], power, restatement), *phrases[id]]):
            power.tell(f"With an event taken back: {told}.")
    world.news = [line for line in world.news if line not in record.news]
    world.events = [each for each in world.events if each.id != record.id]
    world.voided_events.append(record.id)


def undo_event(world: World, rules: HouseRules, record: EventRecord) -> tuple[defaultdict[int, list[str]], list[str]]:
    """Put back what the event changed, less what has expired or been voided since.

    Returns phrases for each power on what is not just as it was, and the names of what had changed again.
    """
    conflicts = []
    for recorded in record.effects:
        now = world.powers[recorded.before.id]
        before, after = (_drop_voided(side, now, world.voided_orders) for side in (recorded.before, recorded.after))
        # Void batches do come back, so that `remove_voided` can return them to whoever awaits them.
        effect = replace(recorded, before=replace(before, units=recorded.before.units), after=after)
        before, after = (
            _drop_expired(replace(side, assets=(), purchases=[]), effect, now, record, world.turn, rules)
            for side in (effect.before, effect.after)
        )
        paths: list[Path] = []
        power = world.powers[now.id] = reverted(now.copy(), before=before, after=after, conflicts=paths)
        for key in after.units.keys() & power.units.keys() & now.units.keys():
            power.put(replace(power.units[key], last_number=now.units[key].highest_number))
        conflicts += [*(_name_at(path, effect) for path in paths), *_revert_assets(power, effect)]
    return remove_voided(world), conflicts


def _drop_voided(side: Power, now: Power, voided: Set[str]) -> Power:
    """Remove from one side of the effect all that a void has taken away since."""
    units = {
        key: replace(unit, batches={n: batch for n, batch in unit.batches.items() if batch.origin not in voided})
        for key, unit in side.units.items()
    }
    assets = tuple(asset for asset in side.assets if asset.origin not in voided)
    purchases = [purchase for purchase in side.purchases if purchase.asset.origin not in voided]
    mages = {key: mage for key, mage in side.mages.items() if key not in now.dismissed}
    castings = {n: casting for n, casting in side.castings.items() if not _went_with_a_recruit(casting, now)}
    return replace(side, units=units, assets=assets, purchases=purchases, mages=mages, castings=castings)


def _went_with_a_recruit(casting: Casting, now: Power) -> bool:
    is_hers = casting.state is State.PREPARING or (casting.state is State.STORED and not casting.vessel)
    return is_hers and name_key(casting.mage) in now.dismissed


def _revert_assets(power: Power, effect: PowerDiff) -> list[str]:
    """Return the assets that the event took, and take those that it gave. Return the names of any that are gone.

    Assets of one item, place and origin are interchangeable, so only their counts matter. What comes back takes its
    old position, since an event takes the newest first.
    """
    before, after = effect.before, effect.after
    gained = Counter[tuple[str, str, str]]()
    for side, sign in ((after, 1), (before, -1)):
        for asset in side.assets:
            gained[asset.lot] += sign * asset.count
    for purchase in (each for each in after.purchases if each not in before.purchases):
        if purchase in power.purchases:
            power.purchases.remove(purchase)
        else:
            gained[purchase.asset.lot] += purchase.asset.count
    power.purchases += [each for each in before.purchases if each not in after.purchases]
    power.purchases.sort(key=lambda each: [*before.purchases, each].index(each))
    add_assets(power, [replace(asset, count=-gained[asset.lot]) for asset in before.assets if gained[asset.lot] < 0])
    positions = {asset.lot: position for position, asset in enumerate(before.assets)}
    power.assets = tuple(sorted(power.assets, key=lambda asset: positions.get(asset.lot, len(positions))))
    gone = []
    for lot, asset in {each.lot: each for each in (*after.assets, *(p.asset for p in after.purchases))}.items():
        taken = take_assets(power, partial(_is_of_lot, lot), max(0, gained[lot]))
        if sum(each.count for each in taken) < gained[lot]:
            gone.append(f"{power.name}'s {asset.name}")
    return gone


def _is_of_lot(lot: tuple[str, str, str], asset: Asset) -> bool:
    return asset.lot == lot


def refuse(record: EventRecord, cause: str) -> NoReturn:
    """Refuse to take the event back, for that cause."""
    message = f"later play depends on this ({record.told}): {cause}; take that back first, or enter a new event instead"
    raise Refused(Problem("relied-on", message))


def _drop_expired(
    part: Power, effect: PowerDiff, now: Power, record: EventRecord, turn: int, rules: HouseRules
) -> Power:
    """Remove from one side of the effect what has expired or been counted on since, so that it is no conflict."""

    def is_over(casting: Casting) -> bool:
        if casting.number in effect.after.castings:
            return casting.number in effect.before.castings and casting.number not in now.castings
        return casting.has_lapsed(rules, since=record.next_month, turn=turn)

    part = replace(part, castings={number: each for number, each in part.castings.items() if not is_over(each)})
    numbered = {
        key: replace(part.units[key], last_number=now.units[key].last_number)
        for key in part.units.keys() & now.units.keys()
    }
    part = replace(part, units=part.units | numbered)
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
    opens = first_week(now.next_opening(turn))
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
            for other in now.castings.values():
                is_hers = other.state is State.PREPARING and other.mage == mage.name
                if is_hers and any(each.starts < other.ready and other.starts < each.ready for each in work):
                    refuse(record, f"{mage.name} has begun {other.name} since")
            if delay:
                power.put(replace(mage, busy_until=max(mage.busy_until, *(casting.ready for casting in work))))


def _name_at(path: Path, effect: PowerDiff) -> str:
    """Return the name of the thing that a path into the power leads to."""
    match path:
        case ("units", str(key), "batches", number, *_):
            return f"batch {number} of {effect.after.units[key].name}"
        case ("units" | "mages" | "castings" as kind, key, *_):
            return str((getattr(effect.before, kind) | getattr(effect.after, kind))[key].name)
        case ("log", *_):
            return f"what {effect.after.name} had set aside"
    return effect.after.name


def _obstacles(world: World, power: Power, now: Power) -> Iterator[str]:
    """Yield each reason why the power could not be as taking the event back would leave it."""
    for asset in (*power.assets, *(purchase.asset for purchase in power.purchases)):
        item = world.catalogue.get(name_key(asset.name))
        if not item or (asset in power.assets and not item.can_be_held):
            yield f"the catalogue no longer has {asset.name} to be held"
    for build in power.builds:
        if name_key(build.unit) not in power.units:
            yield f"more of {build.unit} are being built"
    for casting in power.castings.values():
        comes_back = casting.number not in now.castings
        if went_with_its_mage(power, casting) and (comes_back or not went_with_its_mage(now, casting)):
            yield f"{casting.name} needs {casting.mage}, who would be {power.mages[name_key(casting.mage)].status}"
        if not casting.batch:
            continue
        unit = power.units.get(name_key(casting.unit))
        if not unit or casting.batch not in unit.batches:
            yield f"{casting.name} would lie on batch {casting.batch} of {casting.unit}, which would be gone"
        elif comes_back and loads(now, unit).get(casting.batch) and loads(power, unit)[casting.batch] > MOST_PER_BATCH:
            yield f"batch {casting.batch} of {unit.name} has no room left for {casting.name}"


def _refuse_if_spent(power: Power, held: Amounts, record: EventRecord, effect: PowerDiff) -> None:
    """Refuse to take what the event added back into arrears. `held` are the balances before the correction."""
    for name, amount in total(term for entry in effect.entries for term in entry.change.items()).items():
        if amount > ZERO and power.balance(name) < min(ZERO, held[name]) and held[name] < effect.balances[name]:
            refuse(record, f"{power.name} has only {format_number(held[name])} {name} left")


def _tell(power: Power, record: EventRecord, effect: PowerDiff, reason: str) -> None:
    """Tell the power. A private word that no report has carried yet is struck out instead."""
    for notice in effect.notices:
        if EVENTS[record.event].is_private_word and notice in power.log.notices:
            power.log.notices.remove(notice)
        else:
            power.tell(f"Taken back: {notice.text} Why: {reason}", kind=NoticeKind.TAKEN_BACK)
