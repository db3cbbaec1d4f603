"""The orders that begin spells and summonings: `cast`, `prepare` (`cast` with the option store) and `summon`."""

from collections import Counter
from functools import partial

from msgspec.structs import replace

from loe.engine.model.castings import counts_as_major, lose_mages, names
from loe.engine.model.holdings import ONE, Casting, Form, Mage, State, Unit
from loe.engine.model.questions import Answer
from loe.engine.orders.action import AIMING, Action
from loe.engine.orders.context import Halt, OrderContext
from loe.engine.orders.estimate import (
    CASTS,
    CLASS_TOO_HIGH,
    LACKS_MAGIC,
    MAGE_IS_BUSY,
    MAGE_IS_GONE,
    PART_CASTING,
    TOO_MANY_CASTINGS,
    Estimate,
    FormCheck,
)
from loe.engine.orders.gate import accept, ask, check_room_for_castings, own_price
from loe.engine.orders.schedule import ask_if_target_is_full, assign, begin, new_casting, qualified
from loe.engine.orders.speech import FOR_MONTHS, Idiom, Sense
from loe.rules.area import check_area
from loe.rules.calendar import show_turn, turn_of, year_end
from loe.rules.catalogue import Priced, WithAssets, free_aoe_working
from loe.rules.magic import check_skill
from loe.rules.problems import Problem
from loe.rules.quote import Posting, Quote
from loe.rules.ranks import check_rank, required_rank
from loe.rules.spells import BARGAIN_WEEKS, check_bargain, free_classes, quote_spell, spell_weeks
from loe.rules.summonings import quote_summoning
from loe.rules.units import Kind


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

    check_room_for_castings(context, count)
    mages = qualified(context, faults)
    unlike = {(mage.place, mage.free_aoe): mage for mage in mages}.values()
    major = counts_as_major(spell_of(min(unlike, key=lambda mage: free_aoe(mage).value)), context.rules)
    bookings = assign(context, mages, count=count, weeks=spell_weeks(spell.level), major=major, released=released)
    if released:
        ask_if_target_is_full(context)
    accept(context, _spell_price(context, spell, Counter(free_aoe(booking.mage) for booking in bookings)))
    begin(context, [(booking, spell_of(booking.mage)) for booking in bookings])


def _spell_price(context: OrderContext, spell: Casting, castings_by_free_aoe: Counter[WithAssets[int]]) -> Quote:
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
    return own_price(context, Quote(tuple(charges), tuple(working), inputs=one.inputs), Priced.SPELLS)


_PAID_CLASSES = "IF([aoe]=0,0,MAX(0,[aoe]-[free_classes]))"
_CAST_ESTIMATE = replace(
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
    estimate=_CAST_ESTIMATE,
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
    estimate=replace(_CAST_ESTIMATE, stores="[count]"),
)


def summon(context: OrderContext) -> None:
    """Begin a summoning, once the moderator has approved any bargain."""
    unit = context.unit()
    being = unit.design
    bargain = "bargain" in context.order.options
    if being.kind is not Kind.SUMMONED:
        context.fault("not-applicable", f"{unit.name} is {being.kind}; only a summoned unit can be summoned", "Unit")
    casting = replace(
        new_casting(context, Form.SUMMONING),
        unit=unit.name,
        share=context.order.quantity or ONE,
        rank=required_rank(being.base_cost, being.advancement, context.rules),
    )
    released = casting.then is State.ACTIVE

    def faults(mage: Mage) -> list[Problem]:
        return [
            *check_skill(mage.name, mage.magic, casting.magic),
            *check_rank(mage.rank, being.base_cost, being.advancement, context.rules),
            *(check_bargain(mage.name, mage.magic) if bargain else ()),
        ]

    check_room_for_castings(context, 1)
    quote = quote_summoning(
        casting.level, being, context.rules, share=casting.share, year=casting.year, bargain=bargain
    )
    quote = own_price(context, quote, Priced.SUMMONINGS)
    [booking] = assign(context, qualified(context, faults), count=1, weeks=quote.weeks, major=True, released=released)
    ready = turn_of(booking.ends)
    if casting.year and released and ready == year_end(ready):
        message = f"beings called in {show_turn(ready)} stay to the year's end anyway, so the option year buys nothing"
        context.warn("extension-wasted", message, "Options")
    if bargain:
        _bargain(context, quote, booking.mage, unit)
    else:
        accept(context, quote, makes=unit)
    begin(context, [(booking, casting)])


def _bargain(context: OrderContext, quote: Quote, envoy: Mage, unit: Unit) -> None:
    """Accept the order if the moderator approves. She may rule that it cost the mage her life."""
    ask(context, "bargain", f"{envoy.name} ({envoy.rank}) travels to bargain with {unit.name}; it is paid if approved")
    try:
        accept(context, quote, envoy=envoy.name, makes=unit)
    except Halt:
        if any(question.answer is Answer.MAGE_LOST for question in context.questions):
            gone = lose_mages(context.power, context.turn, [envoy], "dead")
            also = f" Also lost: {names(gone)}." if gone else ""
            context.power.tell(f"{envoy.name} did not return from the bargain.{also}")
        raise


_YEAR = "IF([option.year],[power.summoning_year],1)"
_BEINGS = "[unit.being]*[quantity]"
_SUMMON_ESTIMATE = Estimate(
    ether=f"([level.summoning_ether]+[power.beings_cost_ether]*{_BEINGS})*{_YEAR}",
    pp=f"(1-[power.beings_cost_ether])*{_BEINGS}*{_YEAR}",
    weeks=f"IF([option.bargain],{BARGAIN_WEEKS},[level.summoning_weeks])",
    factor=Priced.SUMMONINGS,
    ready="INT([weeks]/4)",
    ends="IF([option.store],NA(),IF([option.year],[its_m12],[ready]))",
    faults=(
        MAGE_IS_GONE,
        FormCheck(f'[unit.kind]<>"{Kind.SUMMONED}"', "not a summoned unit"),
        LACKS_MAGIC,
        FormCheck("[unit.rank_to_summon]>[mage.rank]", "rank too low"),
        FormCheck("[unit.advancement]>[level]", "being too advanced"),
        FormCheck("[quantity]>1", "more than one batch"),
    ),
    doubts=(FormCheck("[option.bargain]", "? Needs a ruling"), MAGE_IS_BUSY),
)

SUMMON = Action(
    name="summon",
    aliases=("summoning",),
    idiom=Idiom(
        verbs="conjure, conjure up, call up, call forth, summon up, summon forth, evoke, invoke",
        loose_verbs="call, raise, bring, make, cast, bind, create, recruit, get",
        reads={"Repeat": FOR_MONTHS},
        wants={"Unit": Sense.SUMMONED},
        implied=True,
    ),
    carry_out=summon,
    help="Call up to one batch of beings, for a month or to the year's end.",
    needs=("Mage", "Magic", "Unit"),
    example={"Mage": "Ysolde", "Magic": "Creation 2", "Unit": "Hounds"},
    takes=("Quantity", "Name", "Vessel", *AIMING),
    options=("year", "store", "bargain"),
    column_help={"Target": "What it is aimed at."},
    estimate=_SUMMON_ESTIMATE,
)
