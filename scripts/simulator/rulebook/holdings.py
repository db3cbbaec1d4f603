"""Limits on what a power may hold at any moment."""

from collections import Counter
from collections.abc import Callable, Collection
from itertools import pairwise
from typing import NamedTuple

from loe.engine.model.holdings import Casting
from loe.engine.model.power import Power
from loe.rules.house import HouseRules
from scripts.simulator.rulebook.armies import check_places


class Moment(NamedTuple):
    power: Power
    turn: int
    rules: HouseRules
    excused: Collection[str]
    """The ids of waived orders, and the folded names of the units that they have let past the limit of two."""
    has_had_lasting_enchantments: bool


def check_holdings(moment: Moment) -> None:
    for check in LIMITS:
        check(moment)


def _check_batches(moment: Moment) -> None:
    power = moment.power
    shares = [batch.share for unit in power.units.values() for batch in unit.batches.values()]
    assert all(0 < share <= 1 for share in shares), "a batch is no batch"
    carried = Counter[tuple[str, int]]()
    for casting in power.castings.values():
        if casting.batch:
            unit = casting.unit.lower()
            assert casting.batch in power.units[unit].batches, f"{casting} is on a batch that is gone"
            carried[unit, casting.batch] += casting.capabilities
    for (unit, _), load in carried.items():
        assert load <= 2 or unit in moment.excused, "a batch carries more than two"


def _check_artificing(moment: Moment) -> None:
    assert moment.power.allowance >= 0, "the allowance is negative"
    assert all(build.owed >= 0 for build in moment.power.builds), "a build has been overpaid"


def _check_castings(moment: Moment) -> None:
    castings = moment.power.castings
    assert list(castings) == sorted(casting.number for casting in castings.values()), "castings are not oldest first"
    for casting in castings.values():
        _check_state(moment, casting)


def _check_state(moment: Moment, casting: Casting) -> None:
    power = moment.power
    turn = moment.turn
    mage = power.mages.get(casting.mage.lower())
    match casting.state:
        case "active":
            months_more = 2 if casting.form == "enchantment" else 0
            latest = turn // 12 * 12 + 11 if casting.year else turn + months_more
            if moment.has_had_lasting_enchantments and casting.form == "enchantment":
                latest = max(turn // 12 * 12 + 11, turn + months_more)
            assert casting.form != "spell" and turn <= casting.last_month <= latest, f"{casting} outlasts its time"
        case "preparing":
            assert mage and mage.status == "active", f"{casting} is being prepared by nobody"
            next_opening = turn + 1 if power.log.opened else turn
            assert casting.ready // 4 >= next_opening, f"{casting} is ready, and was not finished"
            is_booked = max(mage.busy_until, 4 * turn) >= casting.ready
            assert is_booked or not moment.rules.one_preparation_at_a_time, (
                f"{mage.name} is at work, and counts as free"
            )
        case "stored":
            assert casting.vessel or (mage and mage.status != "dead"), f"{casting} has no vessel"
        case "dormant":
            assert turn % 12 or power.log.opened, f"{casting} lay dormant over the New Year"


def _check_one_preparation(moment: Moment) -> None:
    if not moment.rules.one_preparation_at_a_time:
        return
    preparing = (casting for casting in moment.power.castings.values() if casting.state == "preparing")
    work = [casting for casting in preparing if casting.ready > 4 * moment.turn]  # A returning power has some overdue.
    work.sort(key=lambda casting: (casting.mage, casting.starts, casting.ready))
    for first, second in pairwise(work):
        assert first.mage != second.mage or first.ready <= second.starts, f"{first.mage} prepares two castings at once"


def _check_purchases(moment: Moment) -> None:
    power = moment.power
    next_opening = moment.turn + 1 if power.log.opened else moment.turn
    assert all(asset.count > 0 for asset in power.assets), "an asset is no asset"
    for purchase in power.purchases:
        assert purchase.due >= next_opening, f"{purchase} should have arrived"
        if not purchase.mage or purchase.magic or purchase.asset.origin in moment.excused:
            continue
        for casting in power.castings.values():
            is_hers = casting.state == "preparing" and casting.mage == purchase.mage
            assert not is_hers or casting.starts >= 4 * purchase.due, f"{purchase.mage} prepares while she trains"


LIMITS: tuple[Callable[[Moment], None], ...] = (
    _check_batches,
    lambda moment: check_places(moment.power, moment.turn),
    _check_artificing,
    _check_castings,
    _check_purchases,
    _check_one_preparation,
)
