"""What happens to a power as a whole."""

from loe.engine.events.context import EventContext, Fault, is_after_orders
from loe.rules.amounts import parse_amounts, show_amounts
from loe.rules.calendar import show_turn
from loe.rules.quote import Account
from loe.rules.text import fold, parse_name, unknown


def adjust(event: EventContext, sign: int) -> str:
    power, amounts = event.power, event.figure(parse_amounts)
    for name in (name for name in amounts if fold(name) not in power.resources):
        problem = unknown("resource", name, (resource.name for resource in power.resources.values()))
        event.cells.fault("Detail", f"{problem} (import --update adds a new one)")
    if event.cells.problems:
        raise Fault
    text = f"The moderator {'added' if sign > 0 else 'removed'} {show_amounts(amounts)}"
    signed = {name: sign * amount for name, amount in amounts.items()}
    power.receive(event.world.turn, Account.CORRECTIONS, signed, text, event.cells.text("Reason"))
    return text


def rename(event: EventContext) -> str:
    power, name = event.power, event.read("Detail", parse_name)
    if (other := event.world.find(name)) and other is not power:
        event.cells.fault("Detail", f"{name} is, or was, the name of another power; choose a new one")
        raise Fault
    event.world.news.append(f"{power.name} is now called {name}.")
    power.former_names = [former for former in (*power.former_names, power.name) if fold(former) != fold(name)]
    old, power.name = power.name, name
    return f"{old} was renamed {name}"


def retire(event: EventContext) -> str:
    if event.power.log.opened and not is_after_orders(event.cells):
        event.cells.fault("When", f"{event.power.name} has fought this month already; retire it after orders")
        raise Fault
    event.power.retired = True
    event.world.news.append(f"{event.power.name} has left the game.")
    return f"{event.power.name} retired in {show_turn(event.world.turn)}"
