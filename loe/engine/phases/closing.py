"""The closing of a month: effects end, resources expire, gifts arrive, and after M12 the year turns."""

from collections.abc import Container, Sequence

from msgspec.structs import replace

from loe.engine.model.castings import lapses_with_the_year, names, remove_all
from loe.engine.model.holdings import State
from loe.engine.model.parcels import contents, deliver
from loe.engine.model.power import Power
from loe.engine.model.questions import Answer
from loe.engine.model.records import (
    EntryKind,
    Log,
    Report,
    Result,
    Status,
    Watch,
)
from loe.engine.model.world import World
from loe.engine.orders.actions import ACTIONS
from loe.engine.phases.contest import carried_releases
from loe.engine.phases.exchange import settle_exchanges
from loe.engine.phases.opening import charge_unit_upkeep
from loe.modules.attached import recovered
from loe.rules.amounts import PP, ZERO, show_amounts
from loe.rules.calendar import first_week, show_turn, year_end, year_start
from loe.rules.house import HouseRules
from loe.rules.quote import Account, Posting
from loe.rules.rows import Row
from loe.rules.text import join_with_and

FIRST_ORDER_ROW = 2
"""Where the order form's rows start, below its header."""


def close_month(world: World, rules: HouseRules) -> None:
    """Closes the open month. Deliveries come after the expiry, and so escape it.

    A retired power's castings run out like any other's, but its books stand still.
    """
    turn = world.turn
    powers = world.playing
    for power in powers:
        charge_gift_upkeep(power, turn)
    settle_exchanges(powers, world.situation(rules))
    for power in world.all_powers:
        _end_effects(power, turn)
    for power in powers:
        _expire_resources(power, turn)
    for sender in powers:
        for parcel in sender.log.parcels:
            if receiver := world.powers.get(parcel.to):
                deliver(sender, receiver, parcel, turn)
                if parcel.unit and not parcel.wanted and rules.units_pay_upkeep(turn + 1):
                    receiver.unasked.append(parcel.order)
                    text = (
                        f"Upkeep for {contents(parcel)} is charged at the end of next month, unless you disband them."
                    )
                    receiver.tell(text, code="gift-upkeep")
        sender.log.parcels = []
    if turn == year_end(turn):
        for power in world.all_powers:
            _turn_the_year(power, turn, rules)
    for power in powers:
        _warn_of_arrears(power)
        _warn_of_stalled_builds(power, turn)


def charge_gift_upkeep(power: Power, turn: int) -> None:
    """Charges for the batches that came as gifts last month, now that the power has had a month to refuse them."""
    while power.unasked:
        charge_unit_upkeep(power, turn, gift=power.unasked.pop(0))


def _end_effects(power: Power, turn: int) -> None:
    ended = remove_all(power, turn, lambda casting: casting.state is State.ACTIVE and casting.last_month <= turn)
    if ended:
        power.tell(f"Ended with the month: {names(ended)}.")


def _expire_resources(power: Power, turn: int) -> None:
    charges = [Posting(Account.EXPIRED, name, max(ZERO, power.balance(name))) for name in power.expiring(turn)]
    power.pay(turn, charges, "unspent and expired", f"{show_turn(turn)}, Budget sheet", kind=EntryKind.EXPIRY)


def _warn_of_stalled_builds(power: Power, turn: int) -> None:
    """Warns when M12 ends the allowance that builds are paid from, and again if M1 brings no new one."""
    owing = dict.fromkeys(build.unit for build in power.builds if build.owed)
    if owing and not power.allowance and turn in (year_start(turn), year_end(turn)):
        owed = show_amounts({PP: sum((build.owed for build in power.builds), ZERO)})
        text = (
            f"The building of {join_with_and(owing)} stalls for a year, with {owed} owed, "
            "without an allotment of Research "
            f"in {show_turn(year_start(turn + 1))}. Nothing arrives until it is paid for."
        )
        power.tell(text, code="build-stalled")


def _warn_of_arrears(power: Power) -> None:
    arrears = {name: -balance for name, balance in power.balances.items() if balance < 0}
    if arrears:
        text = f"In arrears by {show_amounts(arrears)}: nothing can be bought with it until it recovers."
        power.tell(text, code="arrears")


def _turn_the_year(power: Power, turn: int, rules: HouseRules) -> None:
    if lapsed := remove_all(power, turn, lambda casting: lapses_with_the_year(casting, rules)):
        power.tell(f"Lapsed with the year: {names(lapsed)}.")
    power.allowance = ZERO


def file_report(
    power: Power, turn: int, rules: HouseRules, secrets: tuple[str, ...], watches: Sequence[Watch]
) -> Report:
    """Turns the power's log into its report, and starts next month's log with whatever is carried over."""
    log = power.log
    again = [
        result.again for result in log.results if result.again and not ACTIONS[result.action].is_spent(power, result)
    ]
    power.standing = [
        Row(cells, number=number, file="standing orders", mark=".")
        for number, cells in enumerate(again, FIRST_ORDER_ROW)
    ]
    carried_files = {row.file for row in power.deferred}
    power.deferred = [_deferred_row(result.row, turn, carried_files) for result in log.results if _is_deferred(result)]
    _rest_mages(power, first_week(turn + 1), rules)
    power.log = Log(releases=carried_releases(power, turn), watches=list(watches))
    return Report(
        power=power.id,
        name=power.name,
        turn=turn,
        balances=dict(power.balances),
        notices=tuple(log.notices),
        results=tuple(log.results),
        releases=tuple(log.releases),
        secrets=secrets,
    )


def _rest_mages(power: Power, week: int, rules: HouseRules) -> None:
    """Brings each mage up to that week: she recovers as her module says, and work that is over frees her."""
    for mage in list(power.mages.values()):
        if mage.memory and mage.module:
            mage = replace(mage, memory=recovered(mage.module, mage.memory, week, mage.rank.value, rules))
            power.put(mage)
        if 0 < mage.busy_until <= week:
            power.put(replace(mage, busy_until=0))


def _is_deferred(result: Result) -> bool:
    return result.status is Status.RULING and any(question.answer is Answer.DEFER for question in result.questions)


def _deferred_row(row: Row, turn: int, carried_files: Container[str]) -> Row:
    """The row for next month. One that was carried over before keeps the month in which it was first deferred."""
    cells = {column: text for column, text in row.cells.items() if column not in ("Month", "Repeat")}
    file = row.file if row.file in carried_files else f"deferred from {show_turn(turn)}: {row.file}"
    return replace(row, cells=cells, file=file, warnings=())
