"""Voiding an order of an earlier month, clearing away all that came by it, and finding the orders that relied on it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from fractions import Fraction
from itertools import chain

from msgspec.structs import replace

from loe.engine.corrections.books import Restatement, describe_change, put_right
from loe.engine.model.assets import preparation_ends, take_assets, take_purchases
from loe.engine.model.batches import count_batches, return_batches, take_batches, total_share
from loe.engine.model.castings import names, remove_all
from loe.engine.model.holdings import Batch, Casting
from loe.engine.model.power import Power
from loe.engine.model.records import Line, Release, Report, Result
from loe.engine.model.world import World
from loe.engine.orders.action import Aftermath, VoidContext, bring_back
from loe.engine.orders.actions import ACTIONS
from loe.rules.calendar import first_week, show_turn, year_of
from loe.rules.problems import Problem, Refused
from loe.rules.text import join_with_and, name_key


def void(sides: Sequence[VoidContext], lines: Sequence[Line], restatement: Restatement, reason: str) -> None:
    """Void an order, or both `sides` of a trade, put the books right, and tell each power that it touches."""
    first = sides[0]
    world = first.world
    results = {side.owner.id: side.result for side in sides}
    balances = {id: dict(power.balances) for id, power in world.powers.items()}
    for id, result in results.items():
        _refuse_if_set_aside(world, id, result)
    effects = undo_orders(sides)
    elsewhere = f"an order of {first.owner.name} was voided"
    own_lines = [line for result in results.values() for line in lines if line.entry.order == result.id]
    put_right(world, own_lines, restatement, cause=lambda power: reason if power.id in results else elsewhere)

    for id, power in world.powers.items():
        told = join_with_and([*describe_change(balances[id], power, restatement), *effects[id]])
        if own := results.get(id):
            order = f"{show_turn(own.turn)} {own.label}: {own.summary}"
            power.tell(f"Voided, from {order}; {told or 'nothing returned'}. ({reason})")
        elif told:
            power.tell(f"An order of {first.owner.name} was voided: {told}.")


def undo_orders(sides: Sequence[VoidContext]) -> defaultdict[int, list[str]]:
    """Remove what the orders made and give back what they took. Return phrases for what happened to each power."""
    world = sides[0].world
    given = Counter(casting.via for power in world.powers.values() for casting in power.castings.values())
    restored = [list(_mark_void(side)) for side in sides]
    effects = remove_voided(world)
    for side, phrases in zip(sides, restored, strict=True):
        owner = side.owner
        result = side.result
        phrases += effects[owner.id]
        if awaited := owner.awaited.get(result.id):
            missing = count_batches(total_share(awaited.took_batches.values()))
            phrases.append(f"{missing} not restored, since the other power no longer has them")
        if count := given[result.id]:
            phrases.append(_return_given_castings(side, count))
        effects[owner.id] = [*phrases, *_restore_castings(side), *ACTIONS[result.action].void.undo(side)]
        owner.sort_castings()
    return effects


def _mark_void(context: VoidContext) -> Iterator[str]:
    """Record the order as void. Batches that it ended come back, and those that it sent away are awaited."""
    owner = context.owner
    result = context.result
    owner.voided.append(result.id)
    owner.log.releases = [release for release in owner.log.releases if release.resolved or release.order != result.id]
    owner.log.watches = [watch for watch in owner.log.watches if watch.order != result.id]
    if result.took_batches and result.batches:
        yield _restore_batches(owner, result.unit, result.took_batches)
    elif result.took_batches and not result.returned:
        owner.awaited[result.id] = result


def _return_given_castings(context: VoidContext, count: int) -> str:
    """Give back as many of the castings that the order sent away as the other power still had."""
    able = (_without_voided_changes(context, each) for each in context.result.took if context.can_come_back(each))
    back = [casting for casting in able if casting][:count]
    for casting in back:
        context.owner.put(casting)
    return f"{names(back) or 'no casting'} brought back"


def _refuse_if_set_aside(world: World, owner: int, result: Result) -> None:
    """Refuse if, after a settled battle, what the order made is on its way to another power."""
    for power in world.playing:
        taken = {casting.number for casting in result.took} if power.id == owner else set()
        for parcel in power.log.parcels:
            castings = (*parcel.castings, *parcel.enchantments)
            origins = _origins(castings, parcel.unit.batches if parcel.unit else {})
            if result.id in origins or any(casting.number in taken for casting in castings):
                message = f"what it made is in a pending gift or trade of {power.name}; void it after this month's turn"
                raise Refused(Problem("set-aside", message))


def _restore_castings(context: VoidContext) -> Iterator[str]:
    """Put back the castings that the order spent or changed, or that ended with the batches that it took."""
    owner = context.owner
    rule = ACTIONS[context.result.action].void
    restore = bring_back if context.result.took_batches and not context.result.returned else rule.restore
    restored = []
    lost = []
    for before in context.result.took:
        now = owner.castings.get(before.number)
        after = restore(context, before, now)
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


def relied_on(result: Result, own: Report, later: Iterable[Report]) -> Iterator[tuple[Report, Result]]:
    """Yield the later accepted orders, of any power, that used its castings, allowance, batches, purchases or march."""
    ids = [each.id for each in own.results]
    rest_of_its_month = replace(own, results=own.results[ids.index(result.id) + 1 :])
    for report in chain([rest_of_its_month], later):
        accepted = [other for other in report.results if other.accepted]
        drew_on_it = _drew_on(result, accepted, report.releases) if report.power == own.power else set()
        for other in accepted:
            if other.id in drew_on_it or result.id in _origins(other.took, other.took_batches).union(other.relied_on):
                yield report, other


def _origins(castings: Iterable[Casting], batches: Mapping[int, Batch]) -> set[str]:
    """Return the ids of the orders by which those castings and batches came."""
    origins = {order for casting in castings for order in (casting.origin, casting.via)}
    return origins | {batch.origin for batch in batches.values()}


def _drew_on(result: Result, later: Sequence[Result], releases: Sequence[Release]) -> set[str]:
    """Return the ids of those later orders of the same power that used its allowance, its march or its castings."""
    if ACTIONS[result.action].void.gives_allowance:
        drawing = (other for other in later if ACTIONS[other.action].void.draws_on_allowance)
        return {other.id for other in drawing if year_of(other.turn) == year_of(result.turn)}
    if march := result.march:
        by_marchers = (release for release in releases if release.casting.mage in march.mages)
        return {release.order for release in by_marchers if march.led_to(release.casting.place, None)}
    return {other.id for other in later if share_a_casting(other, result)}


def share_a_casting(one: Result, other: Result) -> bool:
    """Return whether two orders of one power took the same casting."""
    return not {casting.number for casting in one.took}.isdisjoint(casting.number for casting in other.took)


def remove_voided(world: World) -> defaultdict[int, list[str]]:
    """Remove everything whose order is void, and return phrases for what happened to each power.

    A batch that came by a void gift or trade goes back to the sender, who awaits it. It may have reached the sender by
    a void order too, and then it goes further back.
    """
    voided = world.voided_orders
    told = defaultdict[int, list[str]](list)
    unchecked = list(world.powers.values())
    while unchecked:
        power = unchecked.pop()
        told[power.id] += _remove_works(power, world.turn, voided)
        for unit in list(power.units.values()):
            gone = {number: batch for number, batch in unit.batches.items() if batch.origin in voided}
            if not gone:
                continue
            take_batches(power, world.turn, unit, {number: batch.share for number, batch in gone.items()})
            told[power.id].append(f"{count_batches(total_share(gone.values()))} of {unit.name} removed")
            for sender in world.powers.values():
                for order in [order for order in sender.awaited if any(b.origin == order for b in gone.values())]:
                    count = total_share(batch for batch in gone.values() if batch.origin == order)
                    told[sender.id].append(_return_awaited(sender, order, count))
                    unchecked.append(sender)
    return told


def _remove_works(power: Power, turn: int, voided: Set[str]) -> Iterator[str]:
    """Remove the power's builds, purchases, assets and castings that came by those orders."""
    if any(build.origin in voided for build in power.builds):
        power.builds = [build for build in power.builds if build.origin not in voided]
        yield "the build cancelled"
    for purchase in take_purchases(power, lambda purchase: purchase.asset.origin in voided):
        trainee = power.mages.get(name_key(purchase.trainee))
        if trainee and trainee.busy_until == first_week(purchase.due):
            power.put(replace(trainee, busy_until=preparation_ends(power).get(trainee.name, 0)))
        yield f"{purchase} cancelled"
    yield from (f"{asset} removed" for asset in take_assets(power, lambda asset: asset.origin in voided))
    if castings := remove_all(power, turn, lambda casting: casting.origin in voided or casting.via in voided):
        yield f"{names(castings)} removed"


def _return_awaited(sender: Power, order: str, count: Fraction) -> str:
    """Give the sender that many of the batches that the order sent away. It goes on awaiting the rest."""
    sent = sender.awaited.pop(order)
    back = {}
    rest = {}
    for number, batch in sent.took_batches.items():
        share = min(batch.share, count)
        count -= share
        if share:
            back[number] = replace(batch, share=share)
        if share < batch.share:
            rest[number] = replace(batch, share=batch.share - share)
    if rest:
        sender.awaited[order] = replace(sent, took_batches=rest)
    return _restore_batches(sender, sent.unit, back)


def _restore_batches(power: Power, unit_name: str, batches: dict[int, Batch]) -> str:
    """Put the batches back in the unit, and return a phrase that says so."""
    unit = power.units[name_key(unit_name)]
    return_batches(power, replace(unit, batches=batches))
    return f"{count_batches(total_share(batches.values()))} of {unit.name} restored"
