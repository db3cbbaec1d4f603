"""The rules' limits and prices, written a second time so that the engine is not its own judge."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise

from loe.engine.model.holdings import Mage
from loe.engine.model.power import Power
from loe.engine.model.records import Release, Result
from loe.engine.model.world import World
from loe.rules.house import HouseRules
from scripts.simulator.books import nonzero, units

_CLASSES = {name: n for n, roman in enumerate(("0", "I", "II", "III", "IV", "V")) for name in (roman, str(n))}


def is_waived(result: Result) -> bool:
    return any(warning.code == "waived" for warning in result.warnings)


def check_holdings(power: Power, turn: int, rules: HouseRules, excused: Collection[str]) -> None:
    """`excused` are the folded names of the units that a waiver has let past the limit of two."""
    castings = list(power.castings.values())
    assert list(power.castings) == sorted(c.number for c in castings), "castings are not oldest first"
    assert all(0 < b.share <= 1 for unit in power.units.values() for b in unit.batches.values()), "a batch is no batch"
    assert all(build.owed >= 0 for build in power.builds) and power.allowance >= 0, "artificing has gone negative"
    carried = Counter[tuple[str, int]]()
    for casting in castings:
        mage = power.mages.get(casting.mage.lower())
        if casting.batch:
            assert casting.batch in power.units[casting.unit.lower()].batches, f"{casting} is on a batch that is gone"
            carried[casting.unit.lower(), casting.batch] += casting.capabilities
        match casting.state:
            case "active":
                latest = turn // 12 * 12 + 11 if casting.year else turn + 2 * (casting.form == "enchantment")
                assert casting.form != "spell" and turn <= casting.last_month <= latest, f"{casting} outlasts its time"
            case "preparing":
                assert mage and mage.status == "active", f"{casting} is being prepared by nobody"
                assert casting.ready // 4 >= turn + power.log.opened, f"{casting} is ready, and was not finished"
                booked = max(mage.busy_until, 4 * turn) >= casting.ready
                assert booked or not rules.one_preparation_at_a_time, f"{mage.name} is at work, and counts as free"
            case "stored":
                assert casting.vessel or (mage and mage.status != "dead"), f"{casting} has no vessel"
            case "dormant":
                assert turn % 12 or power.log.opened, f"{casting} lay dormant over the New Year"
    assert all(load <= 2 or unit in excused for (unit, _), load in carried.items()), "a batch carries more than two"
    work = sorted((c.mage, c.starts, c.ready) for c in castings if c.state == "preparing")
    for (mage_name, _, ends), (next_name, starts, _) in pairwise(work if rules.one_preparation_at_a_time else ()):
        assert mage_name != next_name or ends <= starts, f"{mage_name} prepares two castings at once"


def check_orders(states: Sequence[Power], results: Sequence[Result], turn: int, rules: HouseRules) -> None:
    """Approved edits and events change a power within a step, so an order must hold in one of its `states`."""
    for result in results:
        assert bool(result.problems) == (result.status == "refused"), f"{result.summary}: its status belies its faults"
        if result.accepted and not is_waived(result):
            faults = [list(_faults(power, result, turn, rules)) for power in states]
            assert not all(faults), f"{result.summary} was accepted, but {faults[0]}"


def _faults(power: Power, result: Result, turn: int, rules: HouseRules) -> Iterator[str]:
    cells = result.row.cells
    if result.action == "allot" and turn % 12:
        yield "it is not M1"
    if result.action not in ("cast", "prepare", "enchant", "summon", "use", "charge"):
        return
    crew = [mage for mage in power.mages.values() if cells["Mage"] in (mage.name, mage.circle)]
    if result.took:
        aoe = max(_CLASSES[cells.get("AoE", "0")], *(casting.aoe for casting in result.took))
        needs = [(casting.magic, max(aoe, casting.rank)) for casting in result.took]
    else:
        needs = [(magic := _magic(power, cells["Magic"]), _tier_needed(power, result, magic))]
        prices = [nonzero(_price(power, result, magic, mage, rules)) for mage in crew]
        priced_by_hand = any(question.answer == "price" for question in result.questions)
        if not priced_by_hand and {resource: units(n) for resource, n in result.cost.items()} not in prices:
            yield f"it cost {result.cost}, and the rules give {prices[:1]} ten-thousandths"
    if not any(all(mage.rank >= tier and _holds(mage, magic) for magic, tier in needs) for mage in crew):
        yield "no mage has the magic and the rank"


def _holds(mage: Mage, magic: dict[str, int]) -> bool:
    return all(mage.magic.get(category, 0) >= level for category, level in magic.items())


def _magic(power: Power, text: str) -> dict[str, int]:
    text = spell.magic if (spell := power.spellbook.get(text.lower())) else text
    return {category: int(level) for category, level in map(str.split, text.split("+"))}


def _tier_needed(power: Power, result: Result, magic: dict[str, int]) -> int:
    cells = result.row.cells
    if result.action in ("cast", "prepare"):
        return _CLASSES[cells.get("AoE", "0")]
    design = unit.design if (unit := power.units.get(cells.get("Unit", "").lower())) else None
    base = design.base_cost if design else 0
    level = design.advancement if design and result.action == "summon" else _magic_level(result, magic)
    return 5 if base > 5 else 4 if base > 1 else 3 if level >= 4 else 0


def _magic_level(result: Result, magic: dict[str, int]) -> Fraction:
    return Fraction(result.row.cells.get("ML", max(magic.values())))


def _price(power: Power, result: Result, magic: dict[str, int], mage: Mage, rules: HouseRules) -> Counter[str]:
    cells, level = result.row.cells, sum(magic.values())
    options, count = cells.get("Options", ""), Fraction(cells.get("Quantity", 1))
    aoe, high_magic, times = _CLASSES[cells.get("AoE", "0")], max(0, level - 3), 2 if "year" in options else 1
    if "doomsday" in options:
        return Counter(Geodes=units(count * level), Ether=units(count * level * aoe))
    if result.action in ("cast", "prepare"):
        return Counter(Ether=units(count * (high_magic + max(0, aoe - ("Destruction" in magic) - mage.free_aoe))))
    if not (unit := power.units.get(cells.get("Unit", "").lower())):
        return Counter()
    base, advancement = unit.design.base_cost, unit.design.advancement
    if result.action == "summon":
        being = units((base + unit.design.capabilities) * advancement * count * times)
        return Counter(Ether=units((level + high_magic) * times)) + Counter({str(rules.summoned_being_currency): being})
    magic_level, added = _magic_level(result, magic), int(cells.get("Capabilities", 1))
    bases = added if rules.enchantment_formula == "whole-per-capability" else 1
    return Counter(
        Ether=units((bases * base * magic_level + added * (magic_level - advancement)) * times * math.ceil(count))
    )


def check_phases(results: Sequence[Result], releases: Sequence[Release], rules: HouseRules) -> None:
    """One major casting for each mage and phase. An activation that names no mage is nobody's."""
    counted = {r.id for r in results if not is_waived(r) and (r.action != "activate" or "Mage" in r.row.cells)}
    majors = Counter[tuple[str, str]]()
    for release in releases:
        casting = release.casting
        area = casting.aoe if rules.free_aoe_is_major else casting.aoe - casting.free
        major = casting.form != "spell" or casting.doomsday or sum(casting.magic.values()) >= 4 or area > 0
        majors[casting.mage, release.phase] += bool(major and release.phase and release.order in counted)
    assert max(majors.values(), default=0) <= 1, f"{majors.most_common(1)}: major castings in one phase"


def batches_in(world: World) -> Fraction:
    """Owned, being built, or set aside for a trade."""
    powers = world.powers.values()
    offered = [parcel.unit for power in powers for parcel in power.log.parcels if parcel.unit]
    units = [*offered, *(unit for power in powers for unit in power.units.values())]
    shares = [batch.share for unit in units for batch in unit.batches.values()]
    return sum((*shares, *(build.batches for power in powers for build in power.builds)), Fraction(0))


def batches_made(results: Sequence[Result]) -> Fraction:
    built = (r for r in results if r.accepted and r.action in ("build", "artifice"))
    return sum((Fraction(r.row.cells.get("Quantity", 1)) for r in built), Fraction(0)) - sum(r.batches for r in results)
