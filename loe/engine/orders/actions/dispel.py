"""`dispel` ends a casting of the power's own, in whatever state."""

from loe.engine.model.castings import names, remove
from loe.engine.model.holdings import State
from loe.engine.orders.action import COSTS_NOTHING, Action, VoidRule, bring_back
from loe.engine.orders.context import OrderContext
from loe.engine.orders.speech import KEPT_IN, Idiom, Sense
from loe.engine.orders.stored_castings import take
from loe.rules.text import join_with_and


def dispel(context: OrderContext) -> None:
    """End the oldest castings of that Name."""
    if context.order.mage:
        context.mages()
    ended = take(context, context.count(), State.STORED, State.PREPARING, State.DORMANT, State.ACTIVE)
    context.accept()

    context.took = ended
    for casting in reversed(ended):
        remove(context.power, context.turn, casting)
    states = join_with_and(dict.fromkeys(casting.state for casting in ended))
    context.outcome += f"{names(ended)} ({states}): dispelled."


DISPEL = Action(
    name="dispel",
    idiom=Idiom(
        verbs="dismiss, unmake, banish, unsummon, discard, dissolve, unravel, disenchant, get rid of",
        loose_verbs=(
            "end, stop, cancel, drop, remove, destroy, scrap, dump, abandon, lift, undo, erase, clear, empty, "
            "delete, let go, "
            "disband, fade, lapse, expire, dissipate, terminate"
        ),
        idle="stored, prepared, dormant, active, enchantment, casting, summoning",
        reads={"Name": f"{KEPT_IN}, on"},
        wants={"Name": Sense.CASTING | Sense.IN_VESSEL},
    ),
    carry_out=dispel,
    help="End a casting or abandon its preparation.",
    needs=("Name",),
    example={"Name": "Sunfall"},
    takes=("Mage", "Quantity"),
    void=VoidRule(restore=bring_back, uses_up=True),
    estimate=COSTS_NOTHING,
)
