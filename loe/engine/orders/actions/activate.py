"""`activate` releases a dormant enchantment, by the mage named or else by the one who laid it."""

from msgspec.structs import replace

from loe.engine.model.holdings import Casting, State
from loe.engine.orders.action import COSTS_NOTHING, Action, VoidContext, VoidRule
from loe.engine.orders.context import OrderContext
from loe.engine.orders.schedule import assign
from loe.engine.orders.speech import Idiom, Sense
from loe.engine.orders.stored_castings import release, take


def activate(context: OrderContext) -> None:
    """Start the time of the oldest dormant enchantments of that Name."""
    dormant = take(context, context.count(), State.DORMANT)
    castings = [replace(casting, then=State.ACTIVE) for casting in dormant]
    context.check_room_for_castings(0)
    if context.order.mage:
        bookings = assign(context, context.mages(), count=len(castings), major=True, released=True)
        castings = [
            replace(casting, mage=booking.mage.name) for casting, booking in zip(castings, bookings, strict=True)
        ]
    context.accept()

    context.took = dormant
    release(context, castings)


def _lay_dormant_again(void: VoidContext, before: Casting, now: Casting | None) -> Casting | None:
    """Undo an activation. After the year's end the enchantment goes, as a dormant one would have lapsed."""
    if not now or now.state is not State.ACTIVE:
        return now
    return replace(before, batch=now.batch) if void.same_year else None


ACTIVATE = Action(
    name="activate",
    aliases=("activation",),
    idiom=Idiom(
        verbs="wake, wake up, awaken, trigger, turn on, switch on, enable, use, set off, make active",
        loose_verbs="start, fire, ignite, light, release, unleash, rouse, cast, turn, switch, pop, invoke",
        idle="dormant, enchantment",
        reads={"Name": "on"},
        wants={"Name": Sense.DORMANT},
    ),
    carry_out=activate,
    help="Start a dormant enchantment's time.",
    needs=("Name",),
    example={"Name": "Mirror Mail"},
    takes=("Mage", "Quantity"),
    void=VoidRule(restore=_lay_dormant_again),
    estimate=COSTS_NOTHING,
)
