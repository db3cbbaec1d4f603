"""`buy` orders an item of the moderator's catalogue, if the power and its mages meet its needs."""

from fractions import Fraction

from msgspec.structs import replace

from loe.engine.model.assets import complete, count_with_purchases, preparation_ends, take_back_gains, training_ends
from loe.engine.model.holdings import Mage, Purchase
from loe.engine.model.records import Status
from loe.engine.orders.action import PART_CASTING, Action, Estimate, FormCheck, VoidRule
from loe.engine.orders.context import OrderContext
from loe.engine.orders.speech import Idiom, Sense
from loe.rules import limits
from loe.rules.amounts import Account, Posting, Quote, show_amounts
from loe.rules.calendar import first_week, show_turn, show_week, turn_of
from loe.rules.catalogue import Ability, Asset, FreeArea, Item, NewMage, PreparationSpeed, Training, find_item
from loe.rules.magic import Skill, check_skill, show_magic
from loe.rules.numbers import format_number
from loe.rules.problems import Problem
from loe.rules.text import join_with_and, name_key, nearest, plural, unknown


def buy(context: OrderContext) -> None:
    """Pay for the item, and complete it at once if it takes no time."""
    power = context.power
    with context.reading("Name", "unknown-item"):
        item = find_item(context.situation.catalogue, context.order.name)
    count = context.count("items")
    if item.price is None:
        context.fault("not-applicable", f"{item.name} has no price, as only the moderator grants it; ask her", "Name")
    _check_limit(context, item, count)
    for name in item.needs.items:
        if assets := [asset for asset in power.assets if name_key(asset.name) == name_key(name)]:
            context.rely_on(assets[:1])
        else:
            context.fault("lacks-asset", f"{item.name} needs {name}; order it once that is held", "Name")
    purchases = _purchases(context, item, count)
    context.accept(_price(context, item, count))

    if not item.months:
        context.outcome += " ".join([complete(power, purchase) for purchase in purchases])
        return
    power.purchases += purchases
    for purchase in purchases:
        if purchase.trainee:
            mage = power.mages[name_key(purchase.trainee)]
            power.put(replace(mage, busy_until=max(mage.busy_until, first_week(purchase.due))))
    context.status = Status.STARTED
    context.outcome += f"{join_with_and(purchases)}: due in {show_turn(context.turn + item.months)}."


def _check_limit(context: OrderContext, item: Item, count: int) -> None:
    if count_with_purchases(context.power) + count > limits.ASSETS:
        context.stop("over-limit", f"a power holds at most {limits.ASSETS:,} assets; order fewer", "Quantity")
    has = count_with_purchases(context.power, item.name)
    if item.limit is not None and has + count > item.limit:
        way_out = f"order at most {item.limit - has}" if has < item.limit else "remove this order"
        message = f"the limit for {item.name} is {item.limit}, with {has} held or under way; {way_out}"
        context.fault("at-limit", message, "Name")


def _check_needs_of_power(context: OrderContext, item: Item) -> None:
    """Check the item's needs against the power's own levels, and the rank of any mage in service."""
    power = context.power
    context.check(_lacking_levels(item, power.name, power.skill, column="Name"))
    rank = item.needs.rank
    if rank is not None and not any(mage.status == "active" and mage.rank >= rank for mage in power.mages.values()):
        context.fault("rank-too-low", f"{item.name} needs a mage with the rank of {rank}; train one first", "Name")


def _lacking_levels(item: Item, who: str, skill: Skill, *, column: str) -> list[Problem]:
    lacking = [
        f"{category} {format_number(level)} ({who} has {format_number(skill.get(category, 0))})"
        for category, level in item.needs.magic.items()
        if skill.get(category, 0) < level
    ]
    if not lacking:
        return []
    return [Problem("lacks-magic", f"{item.name} needs {join_with_and(lacking)}; raise that first", column)]


def _choose_trainees(context: OrderContext, item: Item, count: int) -> list[Mage]:
    """Return the mage to train or, of a circle, the first members who can take the training."""
    if not context.order.mage:
        context.stop("unreadable", f"{item.name} trains a mage; name her in Mage", "Mage")
    training = training_ends(context.power)
    preparing = preparation_ends(context.power)
    mages = context.mages()
    if len(mages) < count:
        message = f"this trains {plural(count, 'mage')} and {context.order.mage} is only {len(mages)}; train fewer"
        context.stop("not-applicable", message, "Quantity")

    def faults(mage: Mage) -> list[Problem]:
        found = _lacking_levels(item, mage.name, mage.magic, column="Mage")
        if item.needs.rank is not None and mage.rank < item.needs.rank:
            message = f"{item.name} needs the rank of {item.needs.rank}, not {mage.rank}; name a mage of higher rank"
            found.append(Problem("rank-too-low", message, "Mage"))
        ability = Ability(mage.rank, mage.magic)
        obstacles = (effect.obstacle(ability) for effect in item.effects if isinstance(effect, Training))
        if obstacle := next(filter(None, obstacles), ""):
            found.append(Problem("not-applicable", f"{mage.name} {obstacle}; name another mage", "Mage"))
        free = max(mage.busy_until, training.get(mage.name, 0), preparing.get(mage.name, 0))
        if turn_of(free) > context.turn:
            message = f"{mage.name} is busy until {show_week(free)}; use another mage or a later month"
            found.append(Problem("mage-busy", message, "Mage"))
        return found

    chosen = sorted(mages, key=lambda mage: len(faults(mage)))[:count]
    context.check(next(filter(None, map(faults, chosen)), []))
    return chosen


def _choose_circle(context: OrderContext, item: Item, recruits: int) -> str:
    """Return the circle that recruits join. A new name that resembles no circle's founds one."""
    power = context.power
    name = context.order.mage
    if not name:
        context.stop("unreadable", f"{item.name} adds a mage to a circle; name the circle in Mage", "Mage")
    if not context.order.magic:
        context.stop("unreadable", f"{item.name} adds a mage; give her levels in Magic", "Magic")
    members = power.members(name)
    if name_key(name) in power.mages:
        way_out = f"name her circle, {members[0].circle}" if members[0].circle else "name a circle, old or new"
        context.stop("not-applicable", f"{members[0].name} is one mage; {way_out}", "Mage")
    coming = recruits + sum(purchase.asset.count for purchase in power.purchases if purchase.magic)
    if len(members) + coming > limits.CIRCLE or len(power.mages) + coming > limits.MAGES:
        message = f"a circle has at most {limits.CIRCLE:,} members, and a power {limits.MAGES:,} mages; order fewer"
        context.stop("over-limit", message, "Quantity")

    living = [mage for mage in members if mage.status != "dead"]
    if not living or any(check_skill(mage.name, mage.magic, context.order.magic) for mage in living):
        doubt = "more than her circle has" if living else "in a circle with no other member"
        context.ask("recruit", f"the player gives her {show_magic(context.order.magic)}, {doubt}")
    if members:
        return members[0].circle
    circles = [mage.circle for mage in power.mages.values() if mage.circle]
    if nearest(name, circles, cutoff=0.8):
        context.stop("unknown-mage", unknown("circle", name, circles), "Mage")
    if len(f"{name} {limits.CIRCLE}") > limits.NAME_LENGTH:
        context.stop("unreadable", "with a member's number, this name would be too long; shorten it", "Mage")
    context.warn("new-circle", f"there is no circle called {name}, so this founds one", "Mage")
    return name


def _purchases(context: OrderContext, item: Item, count: int) -> list[Purchase]:
    order = context.order
    purchase = Purchase(Asset(item.name, count, order.place, origin=context.id), due=context.turn + item.months)
    if item.can_be_held:
        _ignore(context, item, "Mage", "Magic")
        _check_needs_of_power(context, item)
        is_local = any(isinstance(effect, FreeArea | PreparationSpeed) for effect in item.effects)
        if is_local and not order.place and any(mage.place or mage.journey for mage in context.power.mages.values()):
            context.ask("site", f"with no Place, {item.name} would help the power's mages wherever they are")
        return [purchase]

    purchase = replace(purchase, effects=item.effects)
    if recruits := sum(isinstance(effect, NewMage) for effect in item.effects):
        _check_needs_of_power(context, item)
        circle = _choose_circle(context, item, recruits * count)
        return [replace(purchase, mage=circle, magic={name: Fraction(level) for name, level in order.magic.items()})]

    _ignore(context, item, "Magic", "Place")
    one = Asset(item.name, origin=context.id)
    return [replace(purchase, asset=one, mage=mage.name) for mage in _choose_trainees(context, item, count)]


def _ignore(context: OrderContext, item: Item, *columns: str) -> None:
    for column in columns:
        if context.order.value(column):
            context.warn("ignored", f"{item.name} does not use {column}, so it was ignored", column)


def _price(context: OrderContext, item: Item, count: int) -> Quote:
    rows = context.power.resources
    each = {rows[name_key(name)].name if name_key(name) in rows else name: n for name, n in (item.price or {}).items()}
    price = Quote(tuple(Posting(Account.ASSETS, name, amount * count) for name, amount in each.items()))
    times = f", × {count} = {show_amounts(price.cost)}" if count > 1 else ""
    working = [f"the catalogue's price: {show_amounts(each)}{times}"]
    if item.months:
        working.append(f"the catalogue's time: {plural(item.months, 'month')}")
    return replace(price, working=tuple(working))


_ESTIMATE = Estimate(
    ether="[count]*[item.ether]",
    geodes="[count]*[item.geodes]",
    pp="[count]*[item.pp]",
    ready="[item.months]",
    assets="[count]",
    faults=(
        FormCheck("[item.is_for_sale]=0", "only the moderator grants it"),
        PART_CASTING,
        FormCheck("AND([count]>[item.room],[item.is_held]=1)", "at its limit"),
    ),
    doubts=(
        FormCheck("[item.is_plain]=0", "? Its needs are not checked"),
        FormCheck("[item.costs_more]=1", "? Not all its price is checked"),
    ),
)

BUY = Action(
    name="buy",
    aliases=("purchase", "buying"),
    idiom=Idiom(
        verbs=(
            "build, construct, recruit, acquire, hire, erect, found, establish, commission, train, pay, spend, invest"
        ),
        loose_verbs="order, get, make, raise, open, add, start, begin, set up, dig, take, learn, study, promote",
        reads={"Name": "for, on, in, as", "Claimed cost": "{}"},
        wants={"Name": Sense.ITEM},
    ),
    carry_out=buy,
    help="Buy an item of the moderator's catalogue: a building, a trait, training or a new mage.",
    needs=("Name",),
    example={"Name": "Mine", "Place": "Ford"},
    takes=("Quantity", "Place", "Mage", "Magic"),
    column_help={
        "Name": "The item, as the catalogue calls it.",
        "Mage": "Whom it trains, or the circle that a new mage joins.",
        "Magic": "A new mage's levels.",
        "Place": "Where it stands.",
    },
    phrases={"Mage": ("for {}",)},
    void=VoidRule(undo=lambda void: take_back_gains(void.owner, void.world.turn, void.result.id)),
    estimate=_ESTIMATE,
)
