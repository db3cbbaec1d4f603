"""What the engine makes of the month: the state that the formulas start from, and their saved values."""

from collections.abc import Iterator

from loe.rules.amounts import ZERO
from loe.rules.artificing import quote_artifice
from loe.rules.magic import casting_level
from loe.rules.preparation import at_speed, spell_weeks, summoning_weeks
from loe.rules.rows import Cells
from loe.rules.text import fold
from loe.turn.orders import read_order
from loe.turn.plan import plan
from loe.turn.power import Power
from loe.turn.records import Result, Status
from loe.turn.setting import Setting
from loe.turn.submission import Sent, Submission
from loe.workbooks.writing.order_form.checking import FREE_ACTIONS, SENDING
from loe.workbooks.writing.order_form.pricing import SHOWN
from loe.workbooks.writing.order_form.verdicts import FINE, FREE, HELD, RULING, refusal


def before_orders(power: Power, setting: Setting) -> Power:
    """After the opening, and after any orders that the moderator carried over."""
    power = power.copy()
    plan(power, Submission(Sent("", "", ())), setting)
    return power


def saved_values(power: Power, setting: Setting) -> Iterator[dict[str, str | float]]:
    """The estimates beside each standing order, by column."""
    if not power.standing:
        return
    played = power.copy()
    plan(played, Submission(), setting)
    results = {id(result.row): result for result in played.log.results[len(power.log.results) :]}
    balances = {name: played.balance(name) for name in SHOWN.values()}
    entries, after = played.unposted[len(power.unposted) :], {}
    firsts = {entry.order: at for at, entry in reversed(list(enumerate(entries)))}
    for result in reversed(results.values()):
        after[result.id] = dict(balances)
        starts = firsts.get(result.id, len(entries))
        for entry in entries[starts:]:
            balances = {name: balance - entry.change.get(name, ZERO) for name, balance in balances.items()}
        del entries[starts:]

    for row in power.standing:
        if not (outcome := results.get(id(row))):
            yield {}
            continue
        values: dict[str, str | float] = {"Check": _verdict(outcome), "Weeks": _weeks(outcome, power, setting)}
        for word, name in SHOWN.items():
            values[f"{word} cost"] = float(outcome.cost.get(name, ZERO))
            values[f"{name} left"] = float(after[outcome.id][name])
        yield values


def _is_free(result: Result) -> bool:
    return result.action in FREE_ACTIONS or (result.action in SENDING and "Amount" not in result.row.cells)


def _verdict(result: Result) -> str:
    if result.accepted:
        return FREE if _is_free(result) else FINE
    return {Status.SCHEDULED: HELD, Status.RULING: RULING}.get(result.status) or refusal(result.problems[0].code)


def _weeks(result: Result, power: Power, setting: Setting) -> str | int:
    if not result.accepted or _is_free(result):
        return ""
    order = read_order(Cells(result.row), result.action, power.spellbook, setting)
    level = casting_level(order.magic)
    match result.action:
        case "artifice":
            return quote_artifice(power.units[fold(order.unit)].design, geodes="geodes" in order.options).weeks
        case "summon":
            weeks = summoning_weeks(level, bargain="bargain" in order.options)
        case "cast" | "prepare" | "enchant":
            weeks = spell_weeks(level)
        case _:
            return 0
    times = {at_speed(weeks, mage.speed) for mage in power.members(order.mage) if mage.status == "active"}
    return times.pop() if len(times) == 1 else "?"
