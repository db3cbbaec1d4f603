"""`cast` and `prepare`."""

from collections import Counter
from operator import attrgetter

from msgspec.structs import replace

from loe.engine.model.batches import loads
from loe.engine.model.castings import counts_as_major
from loe.engine.model.holdings import Casting, Form, Mage, State
from loe.engine.orders.actions.action import AIMING, Action
from loe.engine.orders.actions.preparing import begin, draft
from loe.engine.orders.context import OrderContext
from loe.engine.orders.scheduling import assign, qualified
from loe.rules.amounts import show_amounts
from loe.rules.area import check_area
from loe.rules.enchantments import MOST_PER_BATCH
from loe.rules.magic import check_skill
from loe.rules.preparation import spell_weeks
from loe.rules.quote import Posting, Quote
from loe.rules.spells import free_classes, quote_spell
from loe.rules.text import fold


def cast(context: OrderContext) -> None:
    order, count = context.order, context.count()
    spell = replace(draft(context, Form.SPELL), aoe=order.aoe or 0, doomsday="doomsday" in order.options)

    def spell_of(mage: Mage) -> Casting:
        return replace(spell, free=free_classes(spell.magic, mage.free_aoe, doomsday=spell.doomsday))

    context.room_for(count)
    candidates = qualified(context, lambda m: check_skill(m.name, m.magic, spell.magic) + check_area(spell.aoe, m.rank))
    major = counts_as_major(spell_of(min(candidates, key=attrgetter("free_aoe"))), context.rules)
    bookings = assign(
        context, candidates, count, spell_weeks(spell.level), major=major, released=spell.then is State.ACTIVE
    )
    if spell.then is State.ACTIVE:
        warn_if_target_is_full(context)
    context.accept(_price(spell, Counter(booking.mage.free_aoe for booking in bookings)))
    begin(context, [(booking, spell_of(booking.mage)) for booking in bookings])


def _price(spell: Casting, castings_by_free_aoe: Counter[int]) -> Quote:
    charges: list[Posting] = []
    working: list[str] = []
    for free_aoe, count in castings_by_free_aoe.items():
        one = quote_spell(spell.magic, spell.aoe, None, free_aoe, doomsday=spell.doomsday)
        many = Quote(tuple(replace(charge, amount=charge.amount * count) for charge in one.charges))
        charges += many.charges
        working += [*one.working, f"× {count} = {show_amounts(many.cost)}"] if count > 1 else one.working
    return Quote(tuple(charges), tuple(working))


def warn_if_target_is_full(context: OrderContext) -> None:
    unit = context.power.units.get(fold(context.order.unit or context.order.target))
    if unit and unit.batches:
        carried = loads(context.power, unit)
        if all(carried[number] >= MOST_PER_BATCH for number in unit.batches):
            message = f"every batch of {unit.name} already carries two castings, and a third usually fails"
            context.warn("third-casting", message, "Target")


_TAKES = ("AoE", "Quantity", "Name", "Unit", "Vessel", *AIMING)
_OPTIONS = ("doomsday", "store", "detection")

CAST = Action("cast", cast, "Prepare a spell and release it when it is ready.", ("Mage", "Magic"), _TAKES, _OPTIONS)
PREPARE = Action("prepare", cast, "Prepare a spell and store it for later.", ("Mage", "Magic"), _TAKES, _OPTIONS)
