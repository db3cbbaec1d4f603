"""`move` sends a mage, a circle, batches or summoned beings to a place: at once, or by a Delivery month."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import TypeVar

from msgspec.structs import replace

from loe.engine.model.batches import count_batches, show_batches
from loe.engine.model.castings import names, slow_unaided_work
from loe.engine.model.holdings import Casting, Journey, Mage, State, Unit, show_position
from loe.engine.model.places import same_place, send, send_batches, where_they_are
from loe.engine.model.records import March, Status
from loe.engine.model.selection import whole_batches
from loe.engine.orders.action import COSTS_NOTHING, Action, VoidContext, VoidRule
from loe.engine.orders.context import OrderContext
from loe.engine.orders.speech import Idiom, Sense
from loe.engine.orders.stored_castings import take
from loe.rules.calendar import first_week, show_turn, turn_of
from loe.rules.numbers import format_number
from loe.rules.text import join_with_and, name_key
from loe.rules.units import Kind

Traveller = TypeVar("Traveller", Mage, Casting)


def move(context: OrderContext) -> None:
    """Send off whoever the order's Mage, Unit or Name gives."""
    order = context.order
    given = [column for column in ("Mage", "Unit", "Name") if order.value(column)]
    if len(given) > 1:
        message = f"one row moves a Mage, a Unit or a Name, and this has {join_with_and(given)}; give each a row"
        context.stop("not-applicable", message, given[1])
    if order.target and not order.unit:
        context.stop("not-applicable", "Target is for batch numbers; put where they go in Place", "Target")
    if order.mage:
        _move_mages(context)
    elif order.name:
        [first] = take(context, 1, State.ACTIVE)
        if not (present := [each for each in context.power.named(first.name, State.ACTIVE) if each.is_being]):
            message = f"{first.name} is an enchantment, which stays with its batch or place; move the Unit instead"
            context.stop("not-applicable", message, "Name")
        _move_beings(context, order.name, present)
    else:
        _move_unit(context, context.unit())


def _move_mages(context: OrderContext) -> None:
    name = context.order.mage
    mages = _choose(context, name, context.mages(), code="mage-unavailable")
    march = March(to=_destination(context), mages={mage.name: mage.place for mage in mages})
    _set_out(context, march, mages[0].name if len(mages) == 1 else f"{len(mages)} {mages[0].circle}")
    send(context.power, mages, march.to)
    before = dict(context.power.castings)
    context.outcome = " ".join([context.outcome, *slow_unaided_work(context.power, context.situation)])
    slowed = (casting for number, casting in before.items() if casting != context.power.castings[number])
    context.march = replace(march, slowed=tuple(slowed))


def _move_beings(context: OrderContext, name: str, present: Sequence[Casting]) -> None:
    beings = _choose(context, name, present, code="unknown-casting")
    march = March(to=_destination(context), beings={being.number: being.place for being in beings})
    last_month = min(being.last_month for being in beings)
    if isinstance(march.to, Journey) and last_month < march.to.due:
        context.warn("ends-on-the-road", f"{name} leaves at the end of {show_turn(last_month)}, before it would arrive")
    _set_out(context, march, names(beings))
    send(context.power, beings, march.to)


def _choose(context: OrderContext, name: str, everyone: Sequence[Traveller], *, code: str) -> list[Traveller]:
    """Return the last members or summonings that can go, or with no Quantity all of those."""
    count = context.order.quantity
    if count and count.denominator != 1:
        message = f"mages and summonings move whole; type a whole number, not {format_number(count)}"
        context.stop("unreadable", message, "Quantity")
    able = [each for each in everyone if _can_go(context, each.place, each.journey)]
    if not able or len(able) < (count or 0):
        _stop_for_too_few(context, code, f"{name} has {where_they_are(everyone)}")
    return able[-int(count) :] if count else able


def _move_unit(context: OrderContext, unit: Unit) -> None:
    if unit.design.kind is Kind.SUMMONED and not unit.batches:
        present = [each for each in context.power.castings.values() if each.is_being and each.unit == unit.name]
        _move_beings(context, unit.name, present)
        return
    shares = _choose_batches(context, unit)
    march = March(to=_destination(context), batches={number: unit.place_of(unit.batches[number]) for number in shares})
    _set_out(context, march, f"{count_batches(sum(shares.values()))} of {unit.name} ({show_batches(shares)})")
    context.rely_on(unit.batches[number] for number in shares)
    send_batches(context.power, unit, shares, march.to)


def _choose_batches(context: OrderContext, unit: Unit) -> dict[int, Fraction]:
    count = context.order.quantity
    able = {
        n: batch.share for n, batch in unit.batches.items() if _can_go(context, unit.place_of(batch), batch.journey)
    }
    if named := context.named_batches():
        if count not in (None, len(named)):
            message = "Target and Quantity disagree on how many batches go; clear one of them"
            context.stop("unreadable", message, "Target")
        for number in (number for number in named if number not in able):
            batch = unit.batches.get(number)
            state = f"is {show_position(batch.journey or unit.place_of(batch))}" if batch else "does not exist"
            message = f"batch {number} of {unit.name} {state}; see the Units sheet for its numbers and places"
            context.stop("too-few-batches", message, "Target")
        return {number: able[number] for number in named}
    if not able or sum(able.values()) < (count or 0):
        _stop_for_too_few(context, "too-few-batches", f"{unit.name} has {unit.whereabouts}")
    shares = whole_batches(context.power, unit, able, count) if count else able
    if count and sum(shares.values()) != count:
        cause = f"a batch is never split, and {show_batches(able)} cannot make up {format_number(count)}"
        context.stop("too-few-batches", f"{cause}; name them in Target", "Quantity")
    return shares


def _can_go(context: OrderContext, place: str, journey: Journey | None) -> bool:
    order = context.order
    if journey or same_place(place, order.place):
        return False
    return not order.source or same_place(place, order.source)


def _stop_for_too_few(context: OrderContext, code: str, whereabouts: str) -> None:
    order = context.order
    wanted = f"fewer than {format_number(order.quantity)}" if order.quantity and order.quantity > 1 else "none"
    source = f" from {order.source}" if order.source else ""
    message = f"{whereabouts}, so {wanted} can go{source} to {order.place}; correct the Quantity, From or Place"
    context.stop(code, message, "Quantity" if order.quantity else "Place")


def _destination(context: OrderContext) -> str | Journey:
    order = context.order
    return Journey(order.place, order.delivery) if order.delivery and order.delivery > context.turn else order.place


def _set_out(context: OrderContext, march: March, who: str) -> None:
    """Accept the order, and record the march."""
    sources = join_with_and(place or "no named place" for place in march.sources)
    route = f"{who} from {sources} to {context.order.place}"
    when = f"arriving in {show_turn(march.to.due)}" if isinstance(march.to, Journey) else "arriving at once"
    if context.rules.moves_need_a_ruling:
        context.ask("move", f"{route}, {when}")
    context.accept()

    context.march = march
    if isinstance(march.to, Journey):
        context.status = Status.STARTED
    context.outcome += f"{route}, {when}."


def _speed_up_again(void: VoidContext, before: Casting) -> Iterator[str]:
    """Give back the speed that a preparation lost when its mage left, if she is back and the asset still there."""
    power = void.owner
    now = power.castings.get(before.number)
    if not now or now.state is not State.PREPARING:
        return
    mage = power.mages[name_key(now.mage)]
    speed = power.benefits(void.world.catalogue).speed_at(mage.place, mage.speed).value
    if before.work / speed <= before.ready - before.starts:
        ready = max(before.ready, first_week(power.next_opening(void.world.turn)))
        power.put(replace(now, starts=before.starts, ready=ready, work=before.work))
        if mage.busy_until == now.ready:
            power.put(replace(mage, busy_until=ready))
        yield f"{now.name} now ready in {show_turn(turn_of(ready))}"


def _march_back(void: VoidContext) -> Iterator[str]:
    """Send back whoever is still where the order sent them. Whoever has moved on since stays."""
    power = void.owner
    march = void.result.march
    if not march:
        return
    back = 0
    for source in dict.fromkeys(march.batches.values()):
        unit = power.units[name_key(void.result.unit)]
        batches = {number: batch for number, batch in unit.batches.items() if march.batches.get(number) == source}
        still = [number for number, batch in batches.items() if march.led_to(unit.place_of(batch), batch.journey)]
        send_batches(power, unit, still, source)
        back += len(still)
    mages = [(power.mages.get(name_key(name)), source) for name, source in march.mages.items()]
    beings = [(power.castings.get(number), source) for number, source in march.beings.items()]
    for traveller, source in (*mages, *beings):
        if traveller and march.led_to(traveller.place, traveller.journey):
            send(power, [traveller], source)
            back += 1
    sent = len(march.batches) + len(march.mages) + len(march.beings)
    yield "the move taken back" if back == sent else f"{back} of {sent} sent back, the rest having moved on or gone"
    for casting in march.slowed:
        yield from _speed_up_again(void, casting)


MOVE = Action(
    name="move",
    aliases=("march", "travel"),
    idiom=Idiom(
        verbs=(
            "send, go, relocate, redeploy, deploy, transfer, head, ride, sail, fly, walk, journey, proceed, "
            "advance, withdraw, retreat, return, recall, dispatch, shift, reposition, fall back, "
            "pull back, set out, set off, set sail, depart, leave, displace, mv, drive, trudge, trek, gallop"
        ),
        loose_verbs=(
            "take, bring, put, station, post, garrison, order, report, reinforce, ship, transport, pull, push, "
            "rush, hurry, get, arrive, make, run, roll, steam, reassign, "
            "relocation, redeployment, deployment, movement"
        ),
        idle="back, over, up, down, off, out",
        reads={"Place": "for, towards, toward, until, to:, ->", "From": "{}, in, leaves, leave"},
        wants={"Target": Sense.BATCHES, "Name": Sense.UNDER_WAY},
        several=("Mage", "Unit", "Name", "Quantity", "Target"),
        implied=True,
        directed=True,
    ),
    carry_out=move,
    help="Send a mage, a circle, batches or summoned beings to a Place: at once, or by a Delivery month.",
    needs=(("Mage", "Unit", "Name"), "Place"),
    example={"Unit": "Pikemen", "Quantity": "2", "Place": "Ford"},
    takes=("Quantity", "From", "Target", "Delivery"),
    column_help={
        "Name": "The summoning that moves.",
        "Quantity": "How many batches, members or summonings go. Blank is all.",
        "Target": "The batches that go, as in #1-3.",
        "Place": "Where they go.",
        "Delivery": "The month in which they arrive. Blank is at once.",
    },
    phrases={
        "Mage": ("{}",),
        "Unit": ("{}",),
        "Target": ("numbered {}",),
        "From": ("from {}", "at {}"),
        "Place": ("to {}", "into {}"),
    },
    void=VoidRule(undo=_march_back),
    estimate=replace(COSTS_NOTHING, ready="IFERROR(MAX(0,[delivery]-[month]),0)"),
)
