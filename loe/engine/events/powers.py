"""Events that befall a power as a whole: `add`, `remove`, `tell`, `rename`, `retire` and `return`."""

from msgspec.structs import replace

from loe.engine.events.context import Event, EventContext, EventHalted
from loe.engine.model.holdings import State
from loe.engine.model.records import EntryKind
from loe.rules.amounts import Account, parse_amounts, show_amounts
from loe.rules.calendar import first_week, show_turn
from loe.rules.remedies import WayOut
from loe.rules.text import name_key, parse_name, unknown


@Event("add", detail="5 Ether, 2 Geodes")
def add(context: EventContext) -> str:
    """Resources are added."""
    return _correct(context, "added", sign=1)


@Event("remove", detail="5 Ether, 2 Geodes")
def remove(context: EventContext) -> str:
    """Resources are removed."""
    return _correct(context, "removed", sign=-1)


def _correct(context: EventContext, verb: str, *, sign: int) -> str:
    resources = context.power.resources
    amounts = context.figure(parse_amounts)
    for name in amounts:
        if name_key(name) not in resources:
            message = unknown("resource", name, (resource.name for resource in resources.values()))
            context.cells.fault("Detail", f"{message} (an update adds a new one)", remedy=WayOut.UPDATE_POWER)
    if context.cells.problems:
        raise EventHalted
    change = {name: sign * amount for name, amount in amounts.items()}
    memo = f"The moderator {verb} {show_amounts(amounts)}"
    context.power.receive(context.turn, Account.CORRECTIONS, change, memo, context.reason, kind=EntryKind.CORRECTION)
    return memo


@Event("tell", subject="(what it is about)", detail="the text", is_private_word=True)
def tell(context: EventContext) -> str:
    """A private word goes into the power's next report. It needs no Reason."""
    about = f", on {context.subject}" if context.subject else ""
    return f"From the moderator{about}: {context.read('Detail', str)}"


@Event("rename", detail="the new name")
def rename(context: EventContext) -> str:
    """The power takes a new name; the old one still works in orders."""
    power = context.power
    old = power.name
    new = context.read("Detail", parse_name)
    namesake = context.world.find(new)
    if namesake and namesake is not power:
        context.stop("Detail", f"{new} is, or was, the name of another power; choose a new one")
    context.world.news.append(f"{old} is now called {new}.")
    power.former_names = [former for former in (*power.former_names, old) if name_key(former) != name_key(new)]
    power.name = new
    return f"{old} was renamed {new}"


@Event("retire")
def retire(context: EventContext) -> str:
    """The power gives no more orders. Its forces and books stay."""
    power = context.power
    if power.retired:
        context.stop("Power", f"{power.name} has retired already; name a power that is in play")
    if power.log.opened and not context.is_after_orders:
        context.stop("When", f"{power.name} has fought this month already; retire it after orders")
    power.retired = True
    context.world.news.append(f"{power.name} has left the game.")
    return f"{power.name} retired in {show_turn(context.turn)}"


@Event("return")
def return_to_play(context: EventContext) -> str:
    """A retired power plays again, with no back pay."""
    power = context.power
    if not power.retired:
        context.stop("Power", f"{power.name} is in play; name a power that has retired")
    power.retired = False
    for casting in list(power.castings.values()):
        if casting.state is State.PREPARING:
            power.put(replace(casting, ready=max(casting.ready, first_week(context.next_month))))
    context.world.news.append(f"{power.name} has returned to the game.")
    return f"{power.name} returned in {show_turn(context.turn)}"
