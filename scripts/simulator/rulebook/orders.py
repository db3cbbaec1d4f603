"""Whether an accepted order could be given, and what a month's orders may add up to."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction

from loe.engine.model.holdings import Casting, Mage
from loe.engine.model.power import Power
from loe.engine.model.records import Release, Result
from loe.engine.model.world import World
from loe.rules.house import HouseRules
from scripts.simulator.books import units, upkeep_of_a_batch
from scripts.simulator.rulebook.assets import Estate
from scripts.simulator.rulebook.effects import faults_of_casting, faults_of_purchase
from scripts.simulator.rulebook.prices import PRICES, Typed, prices


def is_waived(result: Result) -> bool:
    return any(warning.code == "waived" for warning in result.warnings)


def check_orders(
    states: tuple[Power, Power], results: Sequence[Result], estate: Estate, rules: HouseRules, moved: Collection[str]
) -> None:
    """Approved edits and events change a power within a step, so an order must hold in one of its `states`.

    The estate takes in each purchase, so it ends as the orders leave it.
    """
    made = defaultdict[str, list[Casting]](list)
    for casting in states[-1].castings.values():
        made[casting.origin].append(casting)
    for result in results:
        assert bool(result.problems) == (result.status == "refused"), f"{result.summary}: its status belies its faults"
        if result.accepted and not is_waived(result):
            orders = (Typed(result.row.cells, power, rules, estate, moved) for power in states)
            faults = (list(_faults(order, result, made[result.id])) for order in orders)
            first = next(faults)
            assert not first or not all(faults), f"{result.summary} was accepted, but {first}"
        estate.take_in(result)


def _faults(order: Typed, result: Result, made: Sequence[Casting]) -> Iterator[str]:
    action = result.action
    if action == "allot" and order.estate.turn % 12:
        yield "it is not M1"
    if action in PRICES:
        yield from _faults_of_price(order, result)
    if action == "buy":
        yield from faults_of_purchase(order, result)
    elif action == "build":
        yield from _faults_of_delivery(order, result)
    elif action in ("use", "charge"):
        area = max(order.area, *(casting.aoe for casting in result.took))
        yield from _faults_of_crew(order, [(casting.magic, max(area, casting.rank)) for casting in result.took])
    elif action in PRICES:
        yield from _faults_of_crew(order, [(order.magic, _tier_needed(order, action))])
        for casting in made:
            yield from faults_of_casting(order, result, casting)


def _faults_of_price(order: Typed, result: Result) -> Iterator[str]:
    """Draft is taken on top of a build's price."""
    if "Amount" in order.cells or any(question.answer == "price" for question in result.questions):
        return
    paid = {resource: units(amount) for resource, amount in result.cost.items() if resource != "Draft"}
    allowed = prices(order, result.action)
    if paid not in allowed:
        yield f"it cost {result.cost}, and the rules give {allowed} ten-thousandths"


def _faults_of_delivery(order: Typed, result: Result) -> Iterator[str]:
    if (
        not order.rules.build_months_per_point
        and "Delivery" not in order.cells
        and not any(question.answer == "delivery" for question in result.questions)
    ):
        yield "nothing says when it arrives"
    if order.rules.build_months_per_point and result.status != "started":
        yield "the house rule gives every build some time"


def _faults_of_crew(order: Typed, needs: Sequence[tuple[dict[str, int], int]]) -> Iterator[str]:
    if not any(all(_is_able(mage, magic, tier) for magic, tier in needs) for mage in order.crew):
        yield "no mage has the magic and the rank"


def upkeep_on_arrival(was: Power, now: Power, results: Sequence[Result], turn: int) -> Counter[tuple[int, str]]:
    """What the house rule charges, by power and resource: the rest of the year, counting this month."""
    batches = {build.origin: (build.unit, build.batches) for build in was.builds}
    for result in results:
        if result.accepted and result.action in ("build", "artifice"):
            batches[result.id] = (result.row.cells["Unit"], Fraction(result.row.cells.get("Quantity", 1)))
    for build in now.builds:
        del batches[build.origin]
    due = Counter[tuple[int, str]]()
    for unit, count in batches.values():
        for resource, figure in upkeep_of_a_batch(was, now.units[unit.lower()].design).items():
            due[was.id, resource] += units(figure * count * Fraction(12 - turn % 12, 12))
    return due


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
