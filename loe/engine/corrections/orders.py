"""Voiding an order of an earlier month: what it made is removed, and what it took is given back.

Once an order and all that relied on it are voided, in any order, its power holds no more than if it had given only its
other accepted orders.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from msgspec.structs import replace

from loe.engine.corrections.refunds import charge_missed_upkeep, refund
from loe.engine.model.batches import return_batches, take_batches, with_batches
from loe.engine.model.castings import names, remove_all
from loe.engine.model.holdings import Batch, Casting
from loe.engine.model.places import arrive_overdue
from loe.engine.model.power import Power
from loe.engine.model.records import Line, Result
from loe.engine.model.world import World
from loe.engine.orders.actions import ACTIONS
from loe.engine.orders.void_rule import Aftermath, VoidContext
from loe.rules.amounts import show_amounts
from loe.rules.calendar import show_turn
from loe.rules.numbers import format_number
from loe.rules.problems import Problem, Refused
from loe.rules.text import join_with_and, name_key, plural


def remove_what_it_made(context: VoidContext) -> Iterator[str]:
    """What it sent to another power comes back, as far as that power still has it."""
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
        yield from return_batches_taken(context, recovered)


def _remove_castings(context: VoidContext, power: Power) -> list[Casting]:
    order = context.result.id
    log = power.log
    log.releases = [release for release in log.releases if release.resolved or release.order != order]
    log.watches = [watch for watch in log.watches if watch.order != order]
    return remove_all(power, context.world.turn, lambda casting: order in (casting.origin, casting.via))


def _remove_batches(context: VoidContext, power: Power) -> dict[str, Fraction]:
    """How many went, by unit."""
    removed = {}
    for unit in list(power.units.values()):
        shares = {number: batch.share for number, batch in unit.batches.items() if batch.origin == context.result.id}
        if shares:
            take_batches(power, context.world.turn, unit, shares)
            removed[unit.name] = sum(shares.values(), Fraction(0))
    return removed


def _bring_back(context: VoidContext, count: int) -> str:
    able = (_less_voided_changes(context, casting) for casting in context.result.took if context.can_come_back(casting))
    back = [casting for casting in able if casting][:count]
    for casting in back:
        context.owner.put(casting)
    return f"{names(back) or 'no casting'} brought back"


def restore_castings(context: VoidContext) -> Iterator[str]:
    """What the order spent or changed goes back to how it was."""
    owner = context.owner
    rule = ACTIONS[context.result.action].void
    restored = []
    lost = []
    for before in context.result.took:
        now = owner.castings.get(before.number)
        after = rule.restore(context, before, now)
        if after is not None and after is not now:
            after = _less_voided_changes(context, after)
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


def _less_voided_changes(context: VoidContext, casting: Casting) -> Casting | None:
    """A casting comes back as the order found it, and so with what voids have taken from it in the meantime."""
    now: Casting | None = casting
    for earlier in context.sequel.voided_since:
        restore = ACTIONS[earlier.action].void.restore
        for before in earlier.took:
            if before.number == casting.number:
                now = restore(replace(context, result=earlier, sequel=Aftermath()), before, now)
    return now


def return_batches_taken(context: VoidContext, count: Fraction) -> Iterator[str]:
    """That many of them, each with its origin. Any others are awaited, since another power has parted with them."""
    owner = context.owner
    result = context.result
    unit = owner.units[name_key(result.unit)]
    found, missing = _split(result.took_batches or with_batches(replace(unit, batches={}), count).batches, count)
    back = {number: batch for number, batch in found.items() if not context.is_voided(batch.origin)}
    not_its_own = [batch for number, batch in found.items() if number not in back]

    if back:
        return_batches(owner, replace(unit, batches=back))
        yield f"{_how_many(back.values())} restored"
        yield from charge_missed_upkeep(context, unit, _total(back.values()))
    if not_its_own:
        yield f"{_how_many(not_its_own)} not restored, since the order that brought them is void"
    for batch in not_its_own:
        _pass_back(context, batch)
    owner.awaited.pop(result.id, None)
    if missing:
        owner.awaited[result.id] = replace(result, took_batches=missing)
        yield f"{_how_many(missing.values())} not restored, since the other power no longer has them"


def _pass_back(context: VoidContext, batch: Batch) -> None:
    """A batch that came by a voided gift or trade goes back to the power that still awaits it."""
    for power in context.world.powers.values():
        if sent := power.awaited.get(batch.origin):
            effects = return_batches_taken(replace(context, owner=power, result=sent), batch.share)
            power.tell(f"Of the voided order {sent.summary}: {join_with_and(effects)}.")


def _split(batches: dict[int, Batch], count: Fraction) -> tuple[dict[int, Batch], dict[int, Batch]]:
    """The first that many, and the rest."""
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


def void(context: VoidContext, lines: Sequence[Line], reason: str) -> None:
    """Reverses the order's entries and removes what remains of its effect, wherever that has gone since."""
    owner = context.owner
    result = context.result
    _refuse_if_set_aside(context.world, owner.id, result)

    effects = [
        *refund(context, lines, reason),
        *remove_what_it_made(context),
        *restore_castings(context),
        *ACTIONS[result.action].void.undo(context),
    ]
    if result.batches:
        effects += return_batches_taken(context, result.batches)
    owner.sort_castings()
    owner.voided.append(result.id)

    text = f"Voided, from {show_turn(result.turn)} row {result.row.number}: {result.summary}; {join_with_and(effects)}."
    if upkeep := context.sequel.upkeep:
        text += f" The upkeep of {show_amounts(upkeep)} already paid for those batches is not returned."
    owner.tell(f"{text} ({reason})")
    for power in context.world.playing:
        arrive_overdue(power, context.world.turn)


def _refuse_if_set_aside(world: World, owner: int, result: Result) -> None:
    """After a settled battle, what the order made may be on its way to another power."""
    for power in world.playing:
        taken = {casting.number for casting in result.took} if power.id == owner else set()
        for parcel in power.log.parcels:
            castings = (*parcel.castings, *parcel.enchantments)
            origins = {order for casting in castings for order in (casting.origin, casting.via)}
            if parcel.unit:
                origins |= {batch.origin for batch in parcel.unit.batches.values()}
            if result.id in origins or any(casting.number in taken for casting in castings):
                message = (
                    f"{power.name} has set its effect aside for a gift or a trade; void it after this month's turn"
                )
                raise Refused(Problem("set-aside", message))
