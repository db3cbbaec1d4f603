"""Taking back one order of an earlier month, now."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction

from msgspec.structs import replace

from loe.engine.model.batches import has_room, take_batches, with_batches
from loe.engine.model.castings import names, remove_all
from loe.engine.model.holdings import Casting, State
from loe.engine.model.losses import went_with_its_mage
from loe.engine.model.power import Power
from loe.engine.model.records import Line, Report, Result
from loe.engine.model.world import World
from loe.rules.amounts import RESEARCH, ZERO, show_amounts, total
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

    same_year = year_of(turn) == year_of(world.turn)
    effects = [f"{show_amounts(total(refund))} returned", *_remove_effects(world, owner, result)]
    if restored := list(_restore_castings(owner, result, world.turn, same_year)):
        effects.append(f"{names(restored)} restored")
    if result.action in ("use", "dispel", "disband"):
        numbers = {casting.number for casting in restored}
        if lost := [casting for casting in result.took if casting.number not in numbers]:
            effects.append(f"{names(lost)} cannot be restored")
    if result.action == "allot" and same_year:
        owner.allowance = max(ZERO, owner.allowance - result.cost[RESEARCH])
        effects.append(f"the allowance lowered to {show(owner.allowance)}")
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


def _remove_effects(world: World, owner: Power, result: Result) -> Iterator[str]:
    if any(build.origin == result.id for build in owner.builds):
        owner.builds = [build for build in owner.builds if build.origin != result.id]
        yield "the build cancelled"
    for power in world.powers.values():
        gone = remove_all(power, world.turn, lambda casting: result.id in (casting.origin, casting.via))
        power.log.releases = [r for r in power.log.releases if r.resolved or r.order != result.id]
        power.log.watches = [watch for watch in power.log.watches if watch.order != result.id]
        removed = [names(gone)] if gone else []
        if power is not owner and any(casting.via == result.id for casting in gone):
            back = [casting for casting in result.took if _can_come_back(owner, casting)][: len(gone)]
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


def _can_come_back(owner: Power, casting: Casting) -> bool:
    """Not if its own making has been voided, nor into a mage who has died since."""
    return not (casting.origin in owner.voided or casting.via in owner.voided or went_with_its_mage(owner, casting))


def _would_last(owner: Power, casting: Casting, turn: int, same_year: bool) -> bool:
    """Whether an active or dormant casting has time left and a batch with room. Abandoned work stays abandoned."""
    in_time = (
        casting.last_month >= turn if casting.state is State.ACTIVE else casting.state is State.DORMANT and same_year
    )
    return in_time and _can_come_back(owner, casting) and (not casting.batch or has_room(owner, casting))


def _restore_castings(owner: Power, result: Result, turn: int, same_year: bool) -> Iterator[Casting]:
    """What the order spent or changed goes back to how it was."""
    for before in result.took:
        now = owner.castings.get(before.number)
        if result.action in ("use", "dispel") and before.state is State.STORED:
            owner.drop(before.number)
            if not _can_come_back(owner, before):
                continue
            owner.put(before)
        elif result.action == "dispel" and not now and _would_last(owner, before, turn, same_year):
            owner.put(before)
        elif result.action == "activate" and now and now.state is State.ACTIVE:
            if not same_year:  # Left dormant, it would have lapsed.
                owner.drop(before.number)
                continue
            owner.put(replace(before, batch=now.batch))
        elif result.action == "charge" and now and now.state is State.STORED:
            owner.put(replace(now, aoe=min(now.aoe, before.aoe)))
        elif result.action == "give" and now and now.state is State.STORED and now.mage != before.mage:
            if went_with_its_mage(owner, before):
                continue
            owner.put(replace(now, mage=before.mage, vessel=before.vessel))
        else:
            continue
        yield before


def relied_on(result: Result, own: Report, later: Sequence[Report]) -> Iterator[tuple[Report, Result]]:
    """The accepted orders after it that used its castings, its allowance or its unit."""
    touched = {casting.number for casting in result.took}

    def relies(report: Report, other: Result) -> bool:
        if any(result.id in (casting.origin, casting.via) for casting in other.took):
            return True
        if report.power != own.power:
            return False
        if result.action == "allot":
            return other.action == "artifice" and year_of(report.turn) == year_of(own.turn)
        if result.action in ("artifice", "build"):
            return other.action in ("enchant", "disband", "trade") and fold(other.unit) == fold(result.unit)
        return any(casting.number in touched for casting in other.took)

    rest_of_its_month = replace(own, results=own.results[own.results.index(result) + 1 :])
    for report in (rest_of_its_month, *later):
        yield from ((report, other) for other in report.results if other.accepted and relies(report, other))
