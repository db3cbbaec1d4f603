"""Voiding an order of an earlier month, and finding the later orders that relied on it."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from msgspec.structs import replace

from loe.engine.corrections.refunds import charge_missed_upkeep, refund
from loe.engine.model.batches import return_batches, take_batches, with_batches
from loe.engine.model.castings import names, remove_all
from loe.engine.model.holdings import Batch, Casting
from loe.engine.model.places import arrive_overdue
from loe.engine.model.power import Power
from loe.engine.model.records import Line, Report, Result
from loe.engine.model.world import World
from loe.engine.orders.actions import ACTIONS
from loe.engine.orders.void_rule import Aftermath, Supply, VoidContext
from loe.rules.amounts import show_amounts
from loe.rules.calendar import show_turn, year_of
from loe.rules.numbers import format_number
from loe.rules.problems import Problem, Refused
from loe.rules.text import join_with_and, name_key, plural


def void(context: VoidContext, lines: Sequence[Line], reason: str) -> None:
    """Reverse the order's entries, remove what it made wherever that has gone, and give back what it took."""
    owner = context.owner
    result = context.result
    _refuse_if_set_aside(context.world, owner.id, result)

    effects = [
        *refund(context, lines, reason),
        *remove_what_it_made(context),
        *_restore_castings(context),
        *ACTIONS[result.action].void.undo(context),
    ]
    if result.batches:
        effects += _return_batches_taken(context, result.batches)
    owner.sort_castings()
    owner.voided.append(result.id)

    text = f"Voided, from {show_turn(result.turn)} row {result.row.number}: {result.summary}; {join_with_and(effects)}."
    if upkeep := context.sequel.upkeep:
        text += f" The upkeep of {show_amounts(upkeep)} already paid for those batches is not returned."
    owner.tell(f"{text} ({reason})")
    for power in context.world.playing:
        arrive_overdue(power, context.world.turn)


def _refuse_if_set_aside(world: World, owner: int, result: Result) -> None:
    """Refuse if, after a settled battle, what the order made is on its way to another power."""
    for power in world.playing:
        taken = {casting.number for casting in result.took} if power.id == owner else set()
        for parcel in power.log.parcels:
            castings = (*parcel.castings, *parcel.enchantments)
            origins = {order for casting in castings for order in (casting.origin, casting.via)}
            if parcel.unit:
                origins |= {batch.origin for batch in parcel.unit.batches.values()}
            if result.id in origins or any(casting.number in taken for casting in castings):
                message = f"what it made is in a pending gift or trade of {power.name}; void it after this month's turn"
                raise Refused(Problem("set-aside", message))


def remove_what_it_made(context: VoidContext) -> Iterator[str]:
    """Remove the order's builds, castings and batches. What it sent to another power comes back."""
    owner = context.owner
    order = context.result.id
    if any(build.origin == order for build in owner.builds):
        owner.builds = [build for build in owner.builds if build.origin != order]
        yield "the build cancelled"

    recovered = Fraction(0)
    for power in context.world.powers.values():
        castings = _remove_castings(context, power)
        batches = _remove_batches(context, power)
        removed = [names(castings)] if castings else []
        removed += [f"{plural(format_number(count), 'batch')} of {unit}" for unit, count in batches.items()]
        if not removed:
            continue
        if power is owner:
            yield f"{join_with_and(removed)} removed"
            continue
        power.tell(f"An order of {owner.name} was voided, which takes back {join_with_and(removed)}.")
        if any(casting.via == order for casting in castings):
            yield _bring_back(context, len(castings))
        recovered += sum(batches.values())

    result = context.result
    sent_batches = result.took_batches and not result.batches and not result.returned
    if recovered or sent_batches:
        yield from _return_batches_taken(context, recovered)


def _remove_castings(context: VoidContext, power: Power) -> list[Casting]:
    order = context.result.id
    log = power.log
    log.releases = [release for release in log.releases if release.resolved or release.order != order]
    log.watches = [watch for watch in log.watches if watch.order != order]
    return remove_all(power, context.world.turn, lambda casting: order in (casting.origin, casting.via))


def _remove_batches(context: VoidContext, power: Power) -> dict[str, Fraction]:
    """Remove the batches that came by the order, and return how many went of each unit."""
    removed = {}
    for unit in list(power.units.values()):
        shares = {number: batch.share for number, batch in unit.batches.items() if batch.origin == context.result.id}
        if shares:
            take_batches(power, context.world.turn, unit, shares)
            removed[unit.name] = sum(shares.values(), Fraction(0))
    return removed


def _bring_back(context: VoidContext, count: int) -> str:
    able = (
        _without_voided_changes(context, casting) for casting in context.result.took if context.can_come_back(casting)
    )
    back = [casting for casting in able if casting][:count]
    for casting in back:
        context.owner.put(casting)
    return f"{names(back) or 'no casting'} brought back"


def _restore_castings(context: VoidContext) -> Iterator[str]:
    """Put the castings that the order spent or changed back as they were."""
    owner = context.owner
    rule = ACTIONS[context.result.action].void
    restored = []
    lost = []
    for before in context.result.took:
        now = owner.castings.get(before.number)
        after = rule.restore(context, before, now)
        if after is not None and after is not now:
            after = _without_voided_changes(context, after)
        if after is None:
            owner.drop(before.number)
        else:
            owner.put(after)
        if after is None or after is now:
            lost.append(before)
        else:
            restored.append(before)
    if restored:
        yield f"{names(restored)} restored"
    if lost and rule.uses_up:
        yield f"{names(lost)} cannot be restored"


def _without_voided_changes(context: VoidContext, casting: Casting) -> Casting | None:
    """Return the casting as the order found it, less what orders voided since had done to it."""
    now: Casting | None = casting
    for earlier in context.sequel.voided_since:
        restore = ACTIONS[earlier.action].void.restore
        for before in earlier.took:
            if before.number == casting.number:
                now = restore(replace(context, result=earlier, sequel=Aftermath()), before, now)
    return now


def _return_batches_taken(context: VoidContext, count: Fraction) -> Iterator[str]:
    """Give back that many of the batches that the order took. The rest are awaited from the other power."""
    owner = context.owner
    result = context.result
    unit = owner.units[name_key(result.unit)]
    found, missing = _split(result.took_batches or with_batches(replace(unit, batches={}), count).batches, count)
    back = {number: batch for number, batch in found.items() if not context.is_voided(batch.origin)}
    not_its_own = [batch for number, batch in found.items() if number not in back]

    if back:
        was = owner.copy()
        return_batches(owner, replace(unit, batches=back))
        yield f"{_how_many(back.values())} restored"
        cause = f"the void of {show_turn(result.turn)} row {result.row.number}"
        turn = context.world.turn
        if missed := charge_missed_upkeep(owner, was, context.rules, since=result.turn + 1, turn=turn, cause=cause):
            yield f"{show_amounts(missed)} charged for the upkeep that they missed"
    if not_its_own:
        yield f"{_how_many(not_its_own)} not restored, since the order that brought them is void"
    for batch in not_its_own:
        _pass_back(context, batch)
    owner.awaited.pop(result.id, None)
    if missing:
        owner.awaited[result.id] = replace(result, took_batches=missing)
        yield f"{_how_many(missing.values())} not restored, since the other power no longer has them"


def _pass_back(context: VoidContext, batch: Batch) -> None:
    """Return a batch that came by a voided gift or trade to the power that still awaits it."""
    for power in context.world.powers.values():
        if sent := power.awaited.get(batch.origin):
            effects = _return_batches_taken(replace(context, owner=power, result=sent), batch.share)
            power.tell(f"Of the voided order {sent.summary}: {join_with_and(effects)}.")


def _split(batches: dict[int, Batch], count: Fraction) -> tuple[dict[int, Batch], dict[int, Batch]]:
    """Split the batches into the first that many, and the rest."""
    first = {}
    rest = {}
    for number, batch in batches.items():
        share = min(batch.share, count)
        count -= share
        if share:
            first[number] = replace(batch, share=share)
        if share < batch.share:
            rest[number] = replace(batch, share=batch.share - share)
    return first, rest


def _total(batches: Iterable[Batch]) -> Fraction:
    return sum((batch.share for batch in batches), Fraction(0))


def _how_many(batches: Iterable[Batch]) -> str:
    return plural(format_number(_total(batches)), "batch")


def relied_on(result: Result, own: Report, later: Sequence[Report]) -> Iterator[tuple[Report, Result]]:
    """Yield the later accepted orders, of any power, that used its castings, allowance, batches or purchases."""
    ids = [each.id for each in own.results]
    rest_of_its_month = replace(own, results=own.results[ids.index(result.id) + 1 :])
    for report in (rest_of_its_month, *later):
        for other in report.results:
            same_power = report.power == own.power
            if other.accepted and (_took_what_it_made(other, result) or (same_power and _drew_on(other, result))):
                yield report, other


def _took_what_it_made(other: Result, result: Result) -> bool:
    origins = {order for casting in other.took for order in (casting.origin, casting.via)}
    origins |= {batch.origin for batch in other.took_batches.values()}
    return result.id in origins or result.id in other.relied_on


def _drew_on(other: Result, result: Result) -> bool:
    supply = ACTIONS[result.action].void.supplies
    draws = ACTIONS[other.action].void.draws_on is supply
    if supply is Supply.ALLOWANCE:
        return draws and year_of(other.turn) == year_of(result.turn)
    if supply is Supply.BATCHES:
        return draws and name_key(other.unit) == name_key(result.unit)
    return share_a_casting(other, result)


def share_a_casting(one: Result, other: Result) -> bool:
    """Return whether two orders of one power took the same casting."""
    return not {casting.number for casting in one.took}.isdisjoint(casting.number for casting in other.took)
