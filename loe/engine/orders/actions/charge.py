"""`charge` raises a stored spell's class of area."""

from collections.abc import Sequence

from msgspec.structs import replace

from loe.engine.model.castings import names
from loe.engine.model.holdings import Casting, Form, State
from loe.engine.orders.action import (
    CLASS_TOO_HIGH,
    MAGE_IS_GONE,
    PART_CASTING,
    Action,
    Estimate,
    FormCheck,
    VoidContext,
    VoidRule,
)
from loe.engine.orders.context import OrderContext
from loe.engine.orders.schedule import qualified
from loe.engine.orders.speech import KEPT_IN, Idiom, Sense
from loe.engine.orders.stored_castings import check_reach, check_user, point_to_the_others, take
from loe.rules.amounts import Quote
from loe.rules.catalogue import Priced
from loe.rules.ranks import CLASSES, check_area
from loe.rules.spells import quote_charge


def charge(context: OrderContext) -> None:
    """Pay for the classes between each spell's present area and the order's."""
    order = context.order
    aoe = order.aoe or 0
    if order.phase:
        context.fault("not-applicable", "charging comes before the battle; clear the Phase and put it above", "Phase")
    stored = take(context, context.count(), State.STORED, to_use=True)
    for casting in stored:
        if casting.form is not Form.SPELL:
            context.stop("not-applicable", f"only spells take an area, and {casting.name} is not one", "Name")
        if casting.aoe >= aoe:
            point_to_the_others(context, stored)
            message = f"{casting.name} is already at class {CLASSES[casting.aoe]}; charge it to a higher class"
            context.stop("not-applicable", message, "AoE")

    uncharged = [replace(casting, aoe=0) for casting in stored]
    mages = qualified(
        context,
        lambda mage: check_user(mage, uncharged) + check_area(aoe, mage.rank) + check_reach(context, mage, stored),
    )
    if all(mage.name in context.power.log.fought for mage in mages):
        context.ask("late charge", f"{order.mage} has a battle order above it, and charging must come first")
    context.accept(context.own_price(_price(stored, aoe), Priced.SPELLS))

    context.took = stored
    for casting in stored:
        context.power.put(replace(casting, aoe=aoe))
    context.outcome += f"{names(stored)}: now class {CLASSES[aoe]}."


def _price(spells: Sequence[Casting], aoe: int) -> Quote:
    quotes = [quote_charge(spell.level, spell.aoe, aoe, spell.free, doomsday=spell.doomsday) for spell in spells]
    working = list(dict.fromkeys(line for quote in quotes for line in quote.working))
    if len(spells) > 1:
        working.append(f"for each of {len(spells)}")
    charges = tuple(charge for quote in quotes for charge in quote.charges)
    return Quote(charges, tuple(working), inputs=quotes[0].inputs)


def _lower_again(void: VoidContext, before: Casting, now: Casting | None) -> Casting | None:
    if now and now.state is State.STORED:
        return replace(now, aoe=min(now.aoe, before.aoe))
    return now


_IS_ONE_KIND = "AND([named.sources]=1,OR([named.copies]=1,[named.charges]=0))"
"""Otherwise only the engine can tell which spells are charged."""
_CLASSES = "MAX(0,[aoe]-[named.covered])"
_ESTIMATE = Estimate(
    ether=f"IF({_IS_ONE_KIND},[count]*[named.rate]*{_CLASSES},NA())",
    factor=Priced.SPELLS,
    covers=_CLASSES,
    faults=(MAGE_IS_GONE, CLASS_TOO_HIGH, PART_CASTING, FormCheck("[count]>[named.copies]", "too few are stored")),
)

CHARGE = Action(
    name="charge",
    aliases=("charging",),
    idiom=Idiom(
        verbs="charge up, recharge, overcharge, boost, power up, top up, pump up, widen, enlarge",
        loose_verbs="raise, increase, upgrade, bump, pump, expand, pour, feed, add, bring, take, put, empower, swell",
        idle="stored, prepared, up, it",
        reads={"Name": KEPT_IN},
        wants={"AoE": Sense.AREA | Sense.SIZE | Sense.NUMBER, "Name": Sense.STORED | Sense.IN_VESSEL},
    ),
    carry_out=charge,
    help="Raise a stored spell's class of area.",
    needs=("Mage", "Name", "AoE"),
    example={"Mage": "Ysolde", "Name": "Sunfall", "AoE": "IV"},
    takes=("Quantity",),
    void=VoidRule(restore=_lower_again),
    estimate=_ESTIMATE,
)
