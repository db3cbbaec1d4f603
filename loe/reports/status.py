"""Where the open month stands: who has sent orders, and what each power holds and has under way."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from loe.engine.acts import ApplyEvents
from loe.engine.model.holdings import Casting, State
from loe.engine.model.power import Power
from loe.engine.model.records import Tally
from loe.engine.model.world import World
from loe.reports.document import Bullets, Document, Paragraph, Section
from loe.reports.wording import batches_of, joined
from loe.rules.amounts import show_amounts
from loe.rules.calendar import show_turn
from loe.rules.catalogue import show_assets
from loe.rules.numbers import format_number
from loe.rules.text import join_with_and, plural
from loe.rules.units import show_capabilities


def status_document(world: World) -> Document:
    """The open month, and then a section for each power in play. It is for the moderator alone."""
    powers = (
        Section(f"{power.name} ({_orders(world, power)})", [Bullets.of(_holdings(power))]) for power in world.playing
    )
    return Document("", [Bullets.of(_month(world)), *powers])


def _month(world: World) -> Iterator[str]:
    deadline = f", until {world.inbox.deadline}" if world.inbox.deadline else ""
    yield f"{show_turn(world.turn)} is open{deadline}."
    if world.missing:
        yield f"Waiting for {join_with_and(power.name for power in world.missing)}."
    yield from (f"Battle: {battle}." for battle in world.battles)
    if world.settled:
        yield f"Settled: {join_with_and(world.settled)}."
    yield from (f"After the orders: {ApplyEvents((row,))}" for row in world.inbox.events.values())


def _orders(world: World, power: Power) -> str:
    submission = world.submission(power)
    if submission.is_sent:
        unread = len(submission.unread)
        waiting = plural(unread, "unread line") if unread else ""
        return joined(f"{plural(len(submission.rows(power)) - unread, 'order')} in", waiting, separator=", ")
    return "passed" if power.id in world.inbox.passes else "no orders yet"


def _holdings(power: Power) -> Iterator[Paragraph | str]:
    yield show_amounts(power.balances)
    for unit in power.units.values():
        if unit.batches:
            batches = batches_of(unit.owned, unit.design.batch_size)
            yield Paragraph(unit.name, joined(batches, show_capabilities(unit.design.named), separator=", "))
    if power.assets:
        yield Paragraph("assets", show_assets(power.assets))
    if held := Counter(casting.state for casting in power.castings.values() if casting.state is not State.PREPARING):
        yield Paragraph("castings", join_with_and(f"{count} {state}" for state, count in held.items()))
    yield from (f"buying {purchase}: due in {show_turn(purchase.due)}." for purchase in power.purchases)
    by_name = defaultdict[str, list[Casting]](list)
    for casting in power.castings.values():
        if casting.state is State.PREPARING:
            by_name[casting.name].append(casting)
    yield from (f"preparing {Tally.of(castings)}" for castings in by_name.values())
    for build in power.builds:
        owed = f", {format_number(build.owed)} PP owed" if build.owed else ""
        yield f"building {batches_of(build.batches)} of {build.unit}: due in {show_turn(build.due)}{owed}."
