"""Forces in words, as the terminal, the Forces sheet and the pages all show them."""

from collections.abc import Iterator
from typing import NamedTuple

from loe.engine.model.batches import show_batches
from loe.engine.model.castings import state_of
from loe.engine.model.holdings import State
from loe.engine.model.places import show_position
from loe.reports.forces import Castings, Mages, Position, Side, Troops, UnplayedMove
from loe.reports.wording import capitalised, joined, sentence
from loe.rules.amounts import Amounts, show_amounts
from loe.rules.calendar import show_turn, show_week
from loe.rules.capabilities import show_capabilities
from loe.rules.magic import show_magic
from loe.rules.numbers import show
from loe.rules.text import listing, plural
from loe.rules.units import Kind

UNPLAYED_MOVES = "Moves that are ordered but not yet played, so not counted below"
_MOST_NAMED = 6


class ForcesRow(NamedTuple):
    name: str
    how_many: str
    what: str
    details: list[str]
    cost: str = ""


def heading(position: Position) -> str:
    """As in `Ford: Karth and Vael meet`."""
    if not position.place:
        return capitalised(show_position("", position.journey))
    meeting = f"{listing(side.power for side in position.sides)} meet" if position.is_meeting else ""
    battles = f"battle: {listing(battle.name for battle in position.battles)}" if position.battles else ""
    return joined(position.place, joined(meeting, battles, separator="; "), separator=": ")


def route(move: UnplayedMove) -> str:
    result = move.result
    return sentence(result.outcome) if result.accepted else f"{sentence(result.summary)} It waits for a ruling."


def cost_in_all(side: Side) -> str:
    """The rules have no price for an enchantment on a place."""
    unpriced = sum(group.count for group in side.castings if group.casting.state is not State.STORED)
    priced = f"{show_amounts(side.cost)} in all" if side.cost else ""
    rest = f"{plural(unpriced, 'enchantment')} with no price in the rules" if unpriced else ""
    return joined(priced, rest, separator=", and ")


def rows_of(side: Side) -> Iterator[ForcesRow]:
    yield from map(_troops, side.troops)
    yield from map(_beings, side.beings)
    yield from map(_mages, side.mages)
    yield from map(_castings, side.castings)


def _troops(troops: Troops) -> ForcesRow:
    design = troops.unit.design
    level = "ML" if design.kind is Kind.ARTIFICED else "TL"
    added = show_capabilities(design.named) or (f"{design.capabilities} added" if design.capabilities else "")
    size = f" of {design.batch_size}" if design.batch_size else ""
    figures = f"{design.kind}, base {show(design.base_cost)}, {level}{show(design.advancement)}"
    slots = troops.enchanted.free_slots
    return ForcesRow(
        name=troops.unit.name,
        how_many=f"{plural(show(troops.count), 'batch')}{size} ({show_batches(troops.batches)})",
        what=joined(figures, added, separator=", "),
        details=[*troops.enchanted.enchantments.splitlines(), f"Free slots: {'; '.join(slots.splitlines())}"],
        cost=_cost(troops.cost),
    )


def _beings(group: Castings) -> ForcesRow:
    casting = group.casting
    return ForcesRow(
        name=casting.unit,
        how_many=plural(show(casting.share * group.count), "batch"),
        what=f"summoned as {casting.name}",
        details=[f"Present until the end of {show_turn(casting.last_month)}"],
        cost=_cost(group.cost),
    )


def _mages(group: Mages) -> ForcesRow:
    mage = group.mage
    is_alone = len(group.names) == 1
    details = []
    if not is_alone and len(group.names) <= _MOST_NAMED:
        details.append(listing(group.names))
    if group.can_use:
        details.append(f"Can use {listing(group.can_use)}")
    if group.spent_in:
        details.append(f"No major casting left in {listing(group.spent_in)}")
    if mage.busy_until:
        details.append(f"Busy until {show_week(mage.busy_until)}")
    return ForcesRow(
        name=mage.name if is_alone else mage.circle,
        how_many=plural(len(group.names), "mage"),
        what=f"{mage.rank}, {show_magic(mage.magic)}",
        details=details,
    )


def _castings(group: Castings) -> ForcesRow:
    casting = group.casting
    if casting.state is State.STORED:
        state = f"Stored in {casting.vessel}" if casting.vessel else f"Stored within {casting.mage}"
    else:
        state = capitalised(state_of(casting))
    return ForcesRow(
        name=casting.name,
        how_many=plural(group.count, "casting"),
        what=casting.description,
        details=[state, *([f"Jams {listing(casting.jams)}"] if casting.jams else [])],
        cost=_cost(group.cost),
    )


def _cost(cost: Amounts) -> str:
    return show_amounts(cost) if cost else ""
