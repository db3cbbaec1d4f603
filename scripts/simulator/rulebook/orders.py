"""Whether an accepted order could be given, and what a month's orders may add up to."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction

from loe.engine.model.holdings import Mage
from loe.engine.model.power import Power
from loe.engine.model.records import Release, Result
from loe.engine.model.world import World
from loe.rules.house import HouseRules
from scripts.simulator.books import nonzero, units
from scripts.simulator.rulebook.prices import PRICES, Typed


def is_waived(result: Result) -> bool:
    return any(warning.code == "waived" for warning in result.warnings)


def check_orders(states: Sequence[Power], results: Sequence[Result], turn: int, rules: HouseRules) -> None:
    """Approved edits and events change a power within a step, so an order must hold in one of its `states`."""
    for result in results:
        assert bool(result.problems) == (result.status == "refused"), f"{result.summary}: its status belies its faults"
        if result.accepted and not is_waived(result):
            faults = (list(_faults(Typed(result.row.cells, power, rules), result, turn)) for power in states)
            first = next(faults)
            assert not first or not all(faults), f"{result.summary} was accepted, but {first}"


def _faults(order: Typed, result: Result, turn: int) -> Iterator[str]:
    if result.action == "allot" and turn % 12:
        yield "it is not M1"
    crew = [mage for mage in order.power.mages.values() if order.cells.get("Mage") in (mage.name, mage.circle)]
    if result.action in ("use", "charge"):
        area = max(order.area, *(casting.aoe for casting in result.took))
        needs = [(casting.magic, max(area, casting.rank)) for casting in result.took]
    elif result.action in PRICES:
        needs = [(order.magic, _tier_needed(order, result.action))]
        prices = [nonzero(PRICES[result.action](order, mage)) for mage in crew]
        paid = {resource: units(amount) for resource, amount in result.cost.items()}
        is_priced_by_hand = any(question.answer == "price" for question in result.questions)
        if paid not in prices and not is_priced_by_hand:
            yield f"it cost {result.cost}, and the rules give {prices[:1]} ten-thousandths"
    else:
        return
    if not any(all(_is_able(mage, magic, tier) for magic, tier in needs) for mage in crew):
        yield "no mage has the magic and the rank"


def _is_able(mage: Mage, magic: dict[str, int], tier: int) -> bool:
    return mage.rank >= tier and all(mage.magic.get(category, 0) >= level for category, level in magic.items())


def _tier_needed(order: Typed, action: str) -> int:
    if action in ("cast", "prepare"):
        return order.area
    design = order.design
    if design and design.base_cost > 5:
        return 5
    if design and design.base_cost > 1:
        return 4
    level = design.advancement if design and action == "summon" else order.magic_level
    return 3 if level >= 4 else 0


def check_phases(results: Sequence[Result], releases: Sequence[Release], rules: HouseRules) -> None:
    """One major casting for each mage and phase. An activation that names no mage is nobody's."""
    counted = {result.id for result in results if "Mage" in result.row.cells and not is_waived(result)}
    majors = Counter(
        (release.casting.mage, release.phase)
        for release in releases
        if release.phase and release.order in counted and _is_major(release, rules)
    )
    assert max(majors.values(), default=0) <= 1, f"{majors.most_common(1)}: major castings in one phase"


def _is_major(release: Release, rules: HouseRules) -> bool:
    casting = release.casting
    area = casting.aoe if rules.free_aoe_is_major else casting.aoe - casting.free
    return casting.form != "spell" or casting.doomsday or sum(casting.magic.values()) >= 4 or area > 0


def batches_in(world: World) -> Fraction:
    """Owned, being built, or set aside for a trade."""
    count = Fraction(0)
    for power in world.powers.values():
        offered = [parcel.unit for parcel in power.log.parcels if parcel.unit]
        for unit in (*power.units.values(), *offered):
            count += sum(batch.share for batch in unit.batches.values())
        count += sum(build.batches for build in power.builds)
    return count


def batches_made(results: Sequence[Result]) -> Fraction:
    count = Fraction(0)
    for result in results:
        if result.accepted and result.action in ("build", "artifice"):
            count += Fraction(result.row.cells.get("Quantity", 1))
        count -= result.batches
    return count
