"""`cast`, and `prepare`, which is `cast` with the option store."""

from collections import Counter
from functools import partial

from msgspec.structs import replace

from loe.engine.model.holdings import Casting, Form, Mage, State
from loe.engine.orders.action import AIMING, CASTS, CLASS_TOO_HIGH, PART_CASTING, TOO_MANY_CASTINGS, Action
from loe.engine.orders.context import OrderContext
from loe.engine.orders.schedule import ask_if_target_is_full, assign, begin, new_casting, qualified
from loe.engine.orders.speech import FOR_MONTHS, Idiom, Sense
from loe.rules.amounts import Posting, Quote
from loe.rules.catalogue import Priced, WithAssets, free_aoe_working
from loe.rules.magic import check_skill
from loe.rules.problems import Problem
from loe.rules.ranks import check_area
from loe.rules.spells import free_classes, quote_spell, spell_weeks


def cast(context: OrderContext, *, store: bool = False) -> None:
    """Share the spells among the mages who can cast them, pay, and begin their preparation."""
    order = context.order
    count = context.count()
    spell = new_casting(context, Form.SPELL, store=store)
    spell = replace(spell, aoe=order.aoe or 0, doomsday="doomsday" in order.options)
    released = spell.then is State.ACTIVE

    def faults(mage: Mage) -> list[Problem]:
        return check_skill(mage.name, mage.magic, spell.magic) + check_area(spell.aoe, mage.rank)

    def free_aoe(mage: Mage) -> WithAssets[int]:
        return context.benefits.free_aoe_at(mage.place, mage.free_aoe)

    def spell_of(mage: Mage) -> Casting:
        return replace(spell, free=free_classes(spell.magic, free_aoe(mage).value, doomsday=spell.doomsday))

    context.check_room_for_castings(count)
    mages = qualified(context, faults)
    unlike = {(mage.place, mage.free_aoe): mage for mage in mages}.values()
    major = spell_of(min(unlike, key=lambda mage: free_aoe(mage).value)).counts_as_major(context.rules)
    bookings = assign(context, mages, count=count, weeks=spell_weeks(spell.level), major=major, released=released)
    if released:
        ask_if_target_is_full(context)
    context.accept(_price(context, spell, Counter(free_aoe(booking.mage) for booking in bookings)))
    begin(context, [(booking, spell_of(booking.mage)) for booking in bookings])


def _price(context: OrderContext, spell: Casting, castings_by_free_aoe: Counter[WithAssets[int]]) -> Quote:
    charges: list[Posting] = []
    working: list[str] = []
    for free_aoe, count in castings_by_free_aoe.items():
        one = quote_spell(spell.magic, spell.aoe, free_aoe=free_aoe.value, doomsday=spell.doomsday)
        if not spell.doomsday and (spell.aoe or spell.then is State.STORED):
            context.rely_on(free_aoe.assets)
            working += free_aoe_working(free_aoe)
        many = one.times(count)
        charges += many.charges
        working += many.working
    return context.own_price(Quote(tuple(charges), tuple(working), inputs=one.inputs), Priced.SPELLS)


_PAID_CLASSES = "IF([aoe]=0,0,MAX(0,[aoe]-[free_classes]))"
_ESTIMATE = replace(
    CASTS,
    ether=f"[count]*IF([option.doomsday],[level.doomsday_ether]*[aoe],[level.high_magic]+{_PAID_CLASSES})",
    geodes="IF([option.doomsday],[count]*[level.doomsday_geodes],0)",
    factor=Priced.SPELLS,
    stores="IF([option.store],[count],0)",
    covers="IF([option.doomsday],[aoe],MAX([aoe],[free_classes]))",
    rate="IF([option.doomsday],[level.doomsday_ether],1)",
    faults=(*CASTS.faults, CLASS_TOO_HIGH, PART_CASTING, TOO_MANY_CASTINGS),
)

CAST = Action(
    name="cast",
    aliases=("spell", "casting"),
    idiom=Idiom(
        verbs="prepare and cast, hurl, channel, weave, call down, throw",
        loose_verbs=(
            "unleash, invoke, conjure, fire, use, release, make, do, perform, work, launch, loose, send, drop, "
            "hit, strike, blast, attack, lay"
        ),
        idle="magic, it",
        reads={"Repeat": FOR_MONTHS},
        wants={"Vessel": Sense.NEW, "Unit": Sense.ORDINARY | Sense.ARTIFICED},
        rare=("Unit",),
        implied=True,
    ),
    carry_out=cast,
    help="Prepare a spell and release it when it is ready.",
    needs=("Mage", "Magic"),
    takes=("AoE", "Quantity", "Name", "Unit", "Vessel", *AIMING),
    options=("doomsday", "store", "detection"),
    column_help={"Target": "What it is aimed at.", "Unit": "A unit that it is aimed at."},
    example={"Mage": "Ysolde", "Magic": "Destruction 4", "AoE": "III"},
    estimate=_ESTIMATE,
)

PREPARE = replace(
    CAST,
    name="prepare",
    aliases=("preparation",),
    idiom=Idiom(
        verbs="prep, ready, store, memorize, memorise, prepare and store, stockpile",
        loose_verbs="prepare to cast, bank, save, work on, study, inscribe, seal, bind, put, imbue, load, make, craft",
        idle=(
            "magic, it, for later, for later use, for use later, to be used later, for future use, for next month, "
            "just in case, store, store it, stores it, stored, to store"
        ),
        reads={"Vessel": "into"},
        wants={"Vessel": Sense.VESSEL | Sense.NEW},
    ),
    carry_out=partial(cast, store=True),
    help="Prepare a spell and store it for later.",
    example={"Mage": "Ysolde", "Magic": "Destruction 4", "AoE": "III", "Name": "Sunfall"},
    estimate=replace(_ESTIMATE, stores="[count]"),
)
