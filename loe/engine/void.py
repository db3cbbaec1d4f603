"""Taking back one order of an earlier month, now."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction

from msgspec.structs import replace

from loe.engine.model.batches import take_batches, with_batches
from loe.engine.model.castings import names, remove_all
from loe.engine.model.power import Power
from loe.engine.model.records import Line, Report, Result
from loe.engine.model.world import World
from loe.engine.orders.actions import ACTIONS
from loe.engine.orders.voiding import Supply, VoidContext, VoidRule
from loe.rules.amounts import show_amounts, total
from loe.rules.calendar import show_turn, year_of
from loe.rules.numbers import show
from loe.rules.problems import Problem, Refused
from loe.rules.quote import Account
from loe.rules.text import fold, listing, plural


def void(world: World, owner: Power, turn: int, result: Result, lines: Sequence[Line], reason: str) -> None:
    """Reverses the order's entries and removes what remains of its effect, wherever that has gone since."""
    _refuse_if_set_aside(world, result)
    refund: list[tuple[str, Decimal]] = []
    for line in lines:
        if line.entry.order == result.id:
            power, back = world.powers[line.entry.power], {name: -n for name, n in line.entry.change.items()}
            memo = f"void: {line.entry.memo}"
            cause = reason if power is owner else f"an order of {owner.name} was voided"
            power.receive(world.turn, Account.CORRECTIONS, back, memo, cause, order=result.id, reverses=line.number)
            if power is owner:
                refund += back.items()
            else:
                power.tell(f"An order of {owner.name} was voided, which takes back {show_amounts(line.entry.change)}.")

    context = VoidContext(world=world, owner=owner, turn=turn, result=result)
    rule = ACTIONS[result.action].void
    effects = [f"{show_amounts(total(refund))} returned", *_remove_effects(context)]
    effects += _restore_castings(context, rule)
    effects += rule.undo(context)
    if result.batches:
        owner.put(with_batches(owner.units[fold(result.unit)], result.batches))
        effects.append(f"{plural(show(result.batches), 'batch')} restored")
    owner.sort_castings()
    owner.voided.append(result.id)
    owner.tell(
        f"Voided, from {show_turn(turn)} row {result.row.number}: {result.summary}; {listing(effects)}. ({reason})"
    )


def _refuse_if_set_aside(world: World, result: Result) -> None:
    """After a settled battle, what the order made may be on its way to another power."""
    for power in world.playing:
        taken = {casting.number for casting in result.took} if result.id.startswith(f"{power.id}-") else set()
        for parcel in power.log.parcels:
            castings = (*parcel.castings, *parcel.enchantments)
            origins = [batch.origin for batch in parcel.unit.batches.values()] if parcel.unit else []
            if result.id in origins or any(result.id in (c.origin, c.via) or c.number in taken for c in castings):
                message = (
                    f"{power.name} has set its effect aside for a gift or a trade; void it after this month's turn"
                )
                raise Refused(Problem("set-aside", message))


def _remove_effects(context: VoidContext) -> Iterator[str]:
    world = context.world
    owner = context.owner
    result = context.result
    if any(build.origin == result.id for build in owner.builds):
        owner.builds = [build for build in owner.builds if build.origin != result.id]
        yield "the build cancelled"
    for power in world.powers.values():
        gone = remove_all(power, world.turn, lambda casting: result.id in (casting.origin, casting.via))
        power.log.releases = [r for r in power.log.releases if r.resolved or r.order != result.id]
        power.log.watches = [watch for watch in power.log.watches if watch.order != result.id]
        removed = [names(gone)] if gone else []
        if power is not owner and any(casting.via == result.id for casting in gone):
            back = [casting for casting in result.took if context.can_come_back(casting)][: len(gone)]
            for casting in back:
                owner.put(casting)
            yield f"{names(back) or 'no casting'} brought back"
        for unit in list(power.units.values()):
            if shares := {n: batch.share for n, batch in unit.batches.items() if batch.origin == result.id}:
                take_batches(power, world.turn, unit, shares)
                removed.append(f"{plural(show(sum(shares.values())), 'batch')} of {unit.name}")
                if power is not owner:
                    owner.put(with_batches(owner.units[fold(result.unit)], sum(shares.values(), Fraction(0))))
        if removed and power is owner:
            yield f"{listing(removed)} removed"
        elif removed:
            power.tell(f"An order of {owner.name} was voided, which takes back {listing(removed)}.")


def _restore_castings(context: VoidContext, rule: VoidRule) -> Iterator[str]:
    """What the order spent or changed goes back to how it was."""
    restored = []
    lost = []
    for before in context.result.took:
        now = context.owner.castings.get(before.number)
        after = rule.restore(context, before, now)
        if after is None:
            context.owner.drop(before.number)
        else:
            context.owner.put(after)
        if after is None or after is now:
            lost.append(before)
        else:
            restored.append(before)
    if restored:
        yield f"{names(restored)} restored"
    if lost and rule.uses_up:
        yield f"{names(lost)} cannot be restored"


def relied_on(result: Result, own: Report, later: Sequence[Report]) -> Iterator[tuple[Report, Result]]:
    """The accepted orders after it that used its castings, its allowance or its unit."""
    touched = {casting.number for casting in result.took}

    def relies(report: Report, other: Result) -> bool:
        if any(result.id in (casting.origin, casting.via) for casting in other.took):
            return True
        if report.power != own.power:
            return False
        supply = ACTIONS[result.action].void.supplies
        draws = ACTIONS[other.action].void.draws_on is supply
        if supply is Supply.ALLOWANCE:
            return draws and year_of(report.turn) == year_of(own.turn)
        if supply is Supply.BATCHES:
            return draws and fold(other.unit) == fold(result.unit)
        return any(casting.number in touched for casting in other.took)

    rest_of_its_month = replace(own, results=own.results[own.results.index(result) + 1 :])
    for report in (rest_of_its_month, *later):
        yield from ((report, other) for other in report.results if other.accepted and relies(report, other))
