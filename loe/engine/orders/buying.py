"""What a purchase asks of the power and of its mages."""

from collections.abc import Sequence

from loe.engine.model.assets import count_with_purchases, held
from loe.engine.model.holdings import Mage
from loe.engine.model.training import obstacle_to, preparation_ends, training_ends
from loe.engine.orders.context import OrderContext
from loe.engine.orders.lookups import find_mages
from loe.rules import limits
from loe.rules.calendar import show_week, turn_of
from loe.rules.catalogue import Item
from loe.rules.magic import Skill
from loe.rules.numbers import show
from loe.rules.problems import Problem
from loe.rules.text import fold, listing, nearest, plural, unknown


def check_limit(context: OrderContext, item: Item, count: int) -> None:
    if count_with_purchases(context.power) + count > limits.ASSETS:
        context.stop("over-limit", f"a power holds at most {limits.ASSETS:,} assets; order fewer", "Quantity")
    has = count_with_purchases(context.power, item.name)
    if item.limit is not None and has + count > item.limit:
        way_out = f"order at most {item.limit - has}" if has < item.limit else "remove this order"
        message = f"the limit for {item.name} is {item.limit}, with {has} held or under way; {way_out}"
        context.fault("at-limit", message, "Name")


def check_needed_items(context: OrderContext, item: Item) -> None:
    for name in item.needs.items:
        if assets := held(context.power, name):
            context.rely_on(assets[:1])
        else:
            context.fault("lacks-asset", f"{item.name} needs {name}; order it once that is held", "Name")


def check_needs_of_power(context: OrderContext, item: Item) -> None:
    """The power's own levels, and any mage in service for the rank."""
    power = context.power
    context.check(_lacking_levels(item, power.name, power.skill, column="Name"))
    rank = item.needs.rank
    if rank is not None and not any(mage.status == "active" and mage.rank >= rank for mage in power.mages.values()):
        context.fault("rank-too-low", f"{item.name} needs a mage with the rank of {rank}; train one first", "Name")


def _lacking_levels(item: Item, who: str, skill: Skill, *, column: str) -> list[Problem]:
    lacking = [
        f"{category} {show(level)} ({who} has {show(skill.get(category, 0))})"
        for category, level in item.needs.magic.items()
        if skill.get(category, 0) < level
    ]
    if not lacking:
        return []
    return [Problem("lacks-magic", f"{item.name} needs {listing(lacking)}; raise that first", column)]


def choose_trainees(context: OrderContext, item: Item, count: int) -> list[Mage]:
    """Of a circle, the first members who can take the training."""
    if not context.order.mage:
        context.stop("unreadable", f"{item.name} trains a mage; name her in Mage", "Mage")
    training = training_ends(context.power)
    preparing = preparation_ends(context.power)
    mages = find_mages(context)
    if len(mages) < count:
        message = f"this trains {plural(count, 'mage')} and {context.order.mage} is only {len(mages)}; train fewer"
        context.stop("not-applicable", message, "Quantity")

    def faults(mage: Mage) -> list[Problem]:
        found = _lacking_levels(item, mage.name, mage.magic, column="Mage")
        if item.needs.rank is not None and mage.rank < item.needs.rank:
            message = f"{item.name} needs the rank of {item.needs.rank}, not {mage.rank}; name a mage of higher rank"
            found.append(Problem("rank-too-low", message, "Mage"))
        if obstacle := obstacle_to(item.effects, mage):
            found.append(Problem("not-applicable", f"{obstacle}; name another mage", "Mage"))
        free = max(mage.busy_until, training.get(mage.name, 0), preparing.get(mage.name, 0))
        if turn_of(free) > context.turn:
            message = f"{mage.name} is busy until {show_week(free)}; use another mage or a later month"
            found.append(Problem("mage-busy", message, "Mage"))
        return found

    chosen = sorted(mages, key=lambda mage: len(faults(mage)))[:count]
    context.check(next(filter(None, map(faults, chosen)), []))
    return chosen


def choose_circle(context: OrderContext, item: Item, recruits: int) -> str:
    """A name that is new, and like no circle's, founds a circle."""
    power = context.power
    name = context.order.mage
    if not name:
        context.stop("unreadable", f"{item.name} adds a mage to a circle; name the circle in Mage", "Mage")
    if not context.order.magic:
        context.stop("unreadable", f"{item.name} adds a mage; give her levels in Magic", "Magic")
    members = power.members(name)
    if fold(name) in power.mages:
        way_out = f"name her circle, {members[0].circle}" if members[0].circle else "name a circle, old or new"
        context.stop("not-applicable", f"{members[0].name} is one mage; {way_out}", "Mage")
    _check_room_for_mages(context, members, recruits)
    _point_out_new_magic(context)
    if members:
        return members[0].circle
    circles = [mage.circle for mage in power.mages.values() if mage.circle]
    if nearest(name, circles, cutoff=0.8):
        context.stop("unknown-mage", unknown("circle", name, circles), "Mage")
    if len(f"{name} {limits.CIRCLE}") > limits.NAME_LENGTH:
        context.stop("unreadable", "with a member's number, this name would be too long; shorten it", "Mage")
    context.warn("new-circle", f"there is no circle called {name}, so this founds one", "Mage")
    return name


def _check_room_for_mages(context: OrderContext, members: Sequence[Mage], recruits: int) -> None:
    coming = recruits + sum(purchase.asset.count for purchase in context.power.purchases if purchase.magic)
    if len(members) + coming > limits.CIRCLE or len(context.power.mages) + coming > limits.MAGES:
        message = f"a circle has at most {limits.CIRCLE:,} members, and a power {limits.MAGES:,} mages; order fewer"
        context.stop("over-limit", message, "Quantity")


def _point_out_new_magic(context: OrderContext) -> None:
    """The player chooses a recruit's levels, so the moderator is shown any that are beyond the power's."""
    skill = context.power.skill
    beyond = [f"{name} {level}" for name, level in context.order.magic.items() if level > skill.get(name, 0)]
    if beyond:
        context.warn("new-magic", f"a recruit with {listing(beyond)} is beyond the power's own levels", "Magic")
