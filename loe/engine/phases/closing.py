"""The closing of a month: trades are matched, effects end, resources expire, gifts arrive, and the year may turn."""

from collections import Counter, deque
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction

from msgspec.structs import replace

from loe.engine.model.batches import count_batches, total_share
from loe.engine.model.castings import abandon, names, remove_all
from loe.engine.model.holdings import State
from loe.engine.model.parcels import Room, contents, deliver, unpack
from loe.engine.model.power import Power
from loe.engine.model.records import EntryKind, Log, Parcel, Report, Status, Watch
from loe.engine.model.situation import Answer, Situation
from loe.engine.model.world import World
from loe.engine.orders.actions import ACTIONS
from loe.engine.phases.contest import carried_releases
from loe.engine.phases.opening import charge_unit_upkeep
from loe.rules.amounts import DRAFT, INDUSTRY, PP, WEALTH, ZERO, Account, Posting, show_amounts
from loe.rules.calendar import first_week, show_turn, year_end, year_start
from loe.rules.house import HouseRules
from loe.rules.magic import parse_magic
from loe.rules.problems import Unreadable
from loe.rules.rows import Row
from loe.rules.text import join_with_and, name_key
from loe.rules.units import Kind

FIRST_ORDER_ROW = 2
"""Where the order form's rows start, below its header."""


def close_month(world: World, rules: HouseRules, silent: Container[int] = ()) -> None:
    """Closes the open month, for which the `silent` powers sent no orders. Deliveries come after the expiry.

    A retired power's castings run out like any other's, but its books stand still.
    """
    turn = world.turn
    powers = world.playing
    for power in powers:
        if power.id not in silent:
            charge_gift_upkeep(power, turn)
    partners = _match_trades(powers, world.situation(rules))
    undeliverable = set(_without_room(powers, partners))
    for power in powers:
        _conclude_parcels(power, partners, undeliverable, turn)

    for power in world.all_powers:
        if ended := remove_all(power, turn, lambda each: each.state is State.ACTIVE and each.last_month <= turn):
            power.tell(f"Ended with the month: {names(ended)}.")
    for power in powers:
        unspent = [Posting(Account.EXPIRED, name, max(ZERO, power.balance(name))) for name in power.expiring(turn)]
        power.pay(turn, unspent, "unspent and expired", f"{show_turn(turn)}, Budget sheet", kind=EntryKind.EXPIRY)
    _deliver_parcels(world)
    if turn == year_end(turn):
        for power in world.all_powers:
            if lapsed := remove_all(power, turn, lambda casting: casting.lapses_with_the_year(rules)):
                power.tell(f"Lapsed with the year: {names(lapsed)}.")
            power.allowance = ZERO

    for power in powers:
        if arrears := {name: -balance for name, balance in power.balances.items() if balance < 0}:
            text = f"In arrears by {show_amounts(arrears)}: nothing can be bought with it until it recovers."
            power.tell(text, code="arrears")
        _warn_of_stalled_builds(power, turn)
        _warn_of_gift_upkeep(power, turn + 1, rules)


def _deliver_parcels(world: World) -> None:
    for sender in world.playing:
        for parcel in (parcel for parcel in sender.log.parcels if parcel.to in world.powers):
            receiver = world.powers[parcel.to]
            deliver(sender, receiver, parcel, world.turn)
            if parcel.unit and not parcel.wanted:
                receiver.unasked[parcel.order] = ()
        sender.log.parcels = []


def charge_gift_upkeep(power: Power, turn: int) -> None:
    """Charges the upkeep that given batches have missed, now that the power has sent orders and kept them."""
    for gift, months in sorted(power.unasked.items()):
        for month in months:
            charge_unit_upkeep(power, turn, gift, month)
    power.unasked.clear()


def _warn_of_gift_upkeep(power: Power, turn: int, rules: HouseRules) -> None:
    gifts = {gift for gift, months in power.unasked.items() if months or rules.units_pay_upkeep(turn)}
    for unit in power.units.values() if gifts else ():
        if given := total_share(batch for batch in unit.batches.values() if batch.origin in gifts):
            text = (
                f"Upkeep for the gift of {count_batches(given)} of {unit.name} is charged at the end of the next "
                "month in which you send orders, unless you disband them."
            )
            power.tell(text, code="gift-upkeep")


def _warn_of_stalled_builds(power: Power, turn: int) -> None:
    """Warns when M12 ends the allowance that builds are paid from, and again if M1 brings no new one."""
    owing = dict.fromkeys(build.unit for build in power.builds if build.owed)
    if owing and not power.allowance and turn in (year_start(turn), year_end(turn)):
        owed = show_amounts({PP: sum((build.owed for build in power.builds), ZERO)})
        text = (
            f"The building of {join_with_and(owing)} stalls for a year, with {owed} owed, without an allotment of "
            f"Research in {show_turn(year_start(turn + 1))}. Nothing arrives until it is paid for."
        )
        power.tell(text, code="build-stalled")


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
    waiting = (result for result in log.results if result.status is Status.RULING)
    deferred = (result.row for result in waiting if any(each.answer is Answer.DEFER for each in result.questions))
    power.deferred = [_deferred_row(row, turn, carried_files) for row in deferred]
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
            mage = replace(mage, memory=mage.module.recovered(mage.memory, week, mage.rank.value, rules))
            power.put(mage)
        if 0 < mage.busy_until <= week:
            power.put(replace(mage, busy_until=0))


def _deferred_row(row: Row, turn: int, carried_files: Container[str]) -> Row:
    """The row for next month. One that was carried over before keeps the month in which it was first deferred."""
    cells = {column: text for column, text in row.cells.items() if column not in ("Month", "Repeat")}
    file = row.file if row.file in carried_files else f"deferred from {show_turn(turn)}: {row.file}"
    return replace(row, cells=cells, file=file, warnings=())


def _match_trades(powers: Sequence[Power], situation: Situation) -> dict[str, Parcel]:
    """By order, the other power's offer that mirrors it."""
    waiting: dict[object, deque[Parcel]] = {}
    partners = {}
    by_id = {power.id: power for power in powers}
    for power in powers:
        for parcel in power.log.parcels:
            receiver = by_id.get(parcel.to)
            if not parcel.wanted or not receiver or _passes_for_another_thing(parcel, power, receiver, situation):
                continue
            offered = frozenset(_offered(parcel).items())
            wanted = frozenset(parcel.wanted.items())
            if mirrors := waiting.get((parcel.to, power.id, wanted, offered)):
                theirs = mirrors.popleft()
                partners[parcel.order] = theirs
                partners[theirs.order] = parcel
            else:
                waiting.setdefault((power.id, parcel.to, offered, wanted), deque()).append(parcel)
    return partners


def _passes_for_another_thing(parcel: Parcel, sender: Power, receiver: Power, situation: Situation) -> bool:
    """Whether the offer has something under a name by which its receiver would be asking for something else.

    A name means a resource if it can, then batches or an asset, then a spell in the receiver's Spellbook.
    """
    resources = {*map(name_key, (WEALTH, INDUSTRY, DRAFT)), *sender.resources, *receiver.resources}
    if parcel.unit:
        return name_key(parcel.unit.name) in resources
    if not parcel.castings:
        return False
    name = name_key(parcel.castings[0].name)
    units = (power.units[name] for power in (sender, receiver) if name in power.units)
    if name in resources or name in situation.catalogue or any(unit.design.kind is not Kind.SUMMONED for unit in units):
        return True
    with suppress(KeyError, Unreadable):
        magic = parse_magic(receiver.spellbook[name].magic, situation.rules.categories)
        return any(casting.magic != magic for casting in parcel.castings)
    return False


def _offered(parcel: Parcel) -> dict[str, Fraction]:
    offered = {name_key(name): Fraction(amount) for name, amount in parcel.amounts.items()}
    castings = Counter(name_key(casting.name) for casting in parcel.castings)
    offered |= {name: Fraction(count) for name, count in castings.items()}
    if parcel.unit:
        offered[name_key(parcel.unit.name)] = parcel.unit.owned
    return offered


def _without_room(powers: Sequence[Power], partners: Mapping[str, Parcel]) -> Iterator[str]:
    """The orders whose parcels would take a receiver past a limit. A trade fails on both sides or on neither."""
    senders = {parcel.order: power for power in powers for parcel in power.log.parcels}
    rooms = {power.id: Room(power) for power in powers}
    decided: set[str] = set()
    for parcel in (parcel for power in powers for parcel in power.log.parcels):
        partner = partners.get(parcel.order)
        if parcel.order in decided or parcel.to not in rooms or (parcel.wanted and not partner):
            continue
        sides = [parcel, partner] if partner else [parcel]
        decided.update(side.order for side in sides)
        crowded = False
        for side in sides:
            room = rooms[side.to]
            sender = senders[side.order]
            if lacking := room.lacking_for(side, sender):
                crowded = True
                text = f"{sender.name} sent you {contents(side)}, which went back: you have no room for more {lacking}."
                room.power.tell(text, code="no-room")
        for side in sides:
            if crowded:
                yield side.order
            else:
                rooms[side.to].reserve(side, senders[side.order])


def _conclude_parcels(power: Power, partners: Mapping[str, Parcel], undeliverable: set[str], turn: int) -> None:
    """An offer that nobody mirrors goes back, as does whatever its receiver has no room for."""
    parcels = {parcel.order: parcel for parcel in power.log.parcels}
    results = power.log.results
    returning = []
    for position, result in enumerate(results):
        if not (parcel := parcels.get(result.id)):
            continue
        if result.id in undeliverable:
            results[position] = replace(result, remarks="It could not be delivered, so it came back.", returned=True)
            power.tell(f"Your {contents(parcel)} could not be delivered, and came back.", code="not-delivered")
            returning.append(parcel)
        elif parcel.wanted and result.id not in partners:
            results[position] = replace(result, remarks="No trade matched it, so the offer came back.", returned=True)
            if offer := contents(parcel):
                text = f"No matching trade was ordered for your offer of {offer}, so it came back."
                power.tell(text, code="trade-unmatched")
            returning.append(parcel)
        else:
            if parcel.wanted:
                results[position] = replace(result, remarks="The trade was made.", partner=partners[result.id].order)
            for casting in reversed(parcel.enchantments):
                abandon(power, turn, casting)
    _take_back(power, returning, turn)


def take_back_offers(power: Power, turn: int) -> list[Parcel]:
    """Gives the power back its trade offers, as if nobody had matched them, and returns them."""
    offers = [parcel for parcel in power.log.parcels if parcel.wanted]
    _take_back(power, offers, turn)
    return offers


def _take_back(power: Power, parcels: list[Parcel], turn: int) -> None:
    if not parcels:
        return
    orders = {parcel.order for parcel in parcels}
    power.log.parcels = [parcel for parcel in power.log.parcels if parcel.order not in orders]
    for parcel in reversed(parcels):
        account = Account.TRADES if parcel.wanted else Account.GIFTS
        memo = "trade not matched: returned" if parcel.wanted else "gift not delivered: returned"
        power.receive(turn, account, parcel.amounts, memo, show_turn(turn), kind=EntryKind.RETURN, order=parcel.order)
    unpack(power, parcels)
