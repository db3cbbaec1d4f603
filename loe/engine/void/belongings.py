"""The castings, builds and batches that a voided order made or took."""

from collections.abc import Iterator
from fractions import Fraction

from msgspec.structs import replace

from loe.engine.model.batches import return_batches, take_batches, with_batches
from loe.engine.model.castings import names, remove_all
from loe.engine.model.holdings import Casting
from loe.engine.model.power import Power
from loe.engine.orders.actions import ACTIONS
from loe.engine.orders.voiding import Sequel, VoidContext
from loe.engine.void.refund import charge_missed_upkeep
from loe.rules.numbers import show
from loe.rules.text import fold, listing, plural


def remove_what_it_made(context: VoidContext) -> Iterator[str]:
    """Castings that it sent away come back if the other power still has them. Batches all do, as resources do."""
    owner = context.owner
    order = context.result.id
    if any(build.origin == order for build in owner.builds):
        owner.builds = [build for build in owner.builds if build.origin != order]
        yield "the build cancelled"

    for power in context.world.powers.values():
        castings = _remove_castings(context, power)
        batches = _remove_batches(context, power)
        removed = [names(castings)] if castings else []
        removed += [f"{plural(show(count), 'batch')} of {unit}" for unit, count in batches.items()]
        if not removed:
            continue
        if power is owner:
            yield f"{listing(removed)} removed"
            continue
        power.tell(f"An order of {owner.name} was voided, which takes back {listing(removed)}.")
        if any(casting.via == order for casting in castings):
            yield _bring_back(context, len(castings))

    traded = context.result.took_batches.values() if context.result.partner else ()
    if traded:
        yield from return_batches_taken(context, sum((batch.share for batch in traded), Fraction(0)))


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
                now = restore(replace(context, result=earlier, sequel=Sequel()), before, now)
    return now


def return_batches_taken(context: VoidContext, count: Fraction) -> Iterator[str]:
    """Up to that many, each with its origin. One whose own building has been voided stays gone."""
    owner = context.owner
    result = context.result
    unit = owner.units[fold(result.unit)]
    taken = result.took_batches or with_batches(replace(unit, batches={}), count).batches

    back = {}
    left = count
    for number, batch in taken.items():
        if left and not context.is_voided(batch.origin):
            back[number] = replace(batch, share=min(batch.share, left))
            left -= back[number].share
    if back:
        return_batches(owner, replace(unit, batches=back))
        yield f"{plural(show(count - left), 'batch')} restored"
        yield from charge_missed_upkeep(context, unit, count - left)
    if left:
        yield f"{plural(show(left), 'batch')} not restored, since the order that brought them is void"
