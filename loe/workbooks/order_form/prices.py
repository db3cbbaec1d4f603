"""The steps that price an order and judge it, each by the formulas that the order's own action declares."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import permutations
from operator import attrgetter

from loe.engine.orders.action import Action
from loe.engine.orders.actions import ACTIONS
from loe.engine.orders.estimate import Estimate, FormCheck
from loe.rules import limits
from loe.rules.calendar import MONTHS_PER_YEAR
from loe.rules.text import join_with_and
from loe.workbooks.order_form.cells import READ_BY
from loe.workbooks.order_form.notation import Quantity, Shorthand, Step, Table, Value, first, quoted, rounded_up

FINE = "OK as far as checked"
REFUSED = "Refused: "
CANNOT_PRICE = "? The sheet cannot price this"

_MOST_OPTIONS = 3
_PRICES = ("ether", "geodes", "pp", "instalments")


def action_table() -> Table:
    """Describe each action. The first row is for an order with no Action."""
    table = {name: _action_row(action) for name, action in ACTIONS.items()}
    blank: dict[str, Value] = dict.fromkeys(next(iter(table.values())), 0)
    return {"": blank | {"needs": "Needs Action", "options": ""}} | table


def action_spellings() -> Table:
    """List each name and alias, with its action's position in `action_table`."""
    spellings = [("",), *((action.name, *action.aliases) for action in ACTIONS.values())]
    return {word: {"value": position} for position, words in enumerate(spellings, 1) for word in words}


def _action_row(action: Action) -> dict[str, Value]:
    """Describe one action. `options` has every way to list its options, with nothing between them."""
    lists = ("".join(chosen) for n in range(_MOST_OPTIONS + 1) for chosen in permutations(action.options, n))
    estimate = action.estimate or Estimate(ether="NA()")
    return {
        "needs": f"Needs {', '.join(join_with_and(choice, 'or') for choice in action.choices)}",
        "options": f"|{'|'.join(lists)}|",
        "takes_batches": estimate.counts_batches,
        "has_factor": estimate.is_changed_by_assets,
        "buys": bool(estimate.assets),
        "is_priced": action.estimate is not None,
    }


def price_steps() -> Iterator[Quantity]:
    """Price a row. `unread` says why it has no price, and `fault` why it is left out of the balances.

    A row that is as it was sent takes loe's price, and is not judged again.
    """
    yield Shorthand("rounds", "IF(OR([count]=1,[power.one_at_a_time]=0),1,ROUNDUP([count]/[mage.size],0))")
    yield Step("unread", f'IF([is_as_sent],"",{_unread()})')
    weeks = declared(attrgetter("weeks"), "0")
    yield Shorthand("weeks", f"ROUNDUP(ROUND({weeks}/[mage.speed],9),0)")
    for name in _PRICES:
        price = rounded_up(declared(partial(_price, name), "0"))
        yield Step(name, first(("[is_as_sent]", f"[sent.{name}]"), ('[unread]=""', price), otherwise="NA()"))
    fault = first(
        ("[is_as_sent]", quoted("")),
        ('[unread]<>""', "[unread]"),
        (f"ISERROR({'+'.join(f'[{name}]' for name in _PRICES)})", quoted(CANNOT_PRICE)),
        otherwise=declared(lambda estimate: _first_check(estimate.faults, lead=REFUSED, otherwise=""), quoted("")),
    )
    yield Step("fault", fault, failed=quoted(""))
    yield Shorthand("runs", '[fault]=""')
    doubts = declared(lambda estimate: _first_check(estimate.doubts, lead="", otherwise=FINE), quoted(FINE))
    yield Shorthand("doubt", f"IFERROR({doubts},{quoted(FINE)})")
    months = declared(lambda estimate: estimate.ready or "NA()", "NA()")
    yield Step("ready", f"MAX([month]+{months},[paid_off])")
    yield Shorthand("its_m12", f"[ready]-MOD([ready],{MONTHS_PER_YEAR})+{MONTHS_PER_YEAR - 1}")
    yield Step("ends", declared(attrgetter("ends"), "NA()"))
    for name in ("stores", "covers", "rate", "allowance"):
        effect = declared(attrgetter(name), "0")
        yield Step(name, f"IF(AND([runs],[played]=0),{effect},0)")


def _price(name: str, estimate: Estimate) -> str:
    price: str = getattr(estimate, name)
    return f"({price})*[power.{estimate.factor}]" if estimate.factor and price != "0" else price


def _first_check(checks: Sequence[FormCheck], *, lead: str, otherwise: str) -> str:
    """Give the words of the first check that holds."""
    return first(*((check.when, quoted(f"{lead}{check.words}")) for check in checks), otherwise=quoted(otherwise))


def declared(part: Callable[[Estimate], str], otherwise: str) -> str:
    """Give that part of the Estimate of the row's action."""
    formulas = {name: part(action.estimate) for name, action in ACTIONS.items() if action.estimate}
    return _by_action(formulas, otherwise)


def _by_action(formulas: Mapping[str, str], otherwise: str) -> str:
    """Choose the formula of the row's action. One that several share is written once."""
    listed = [formulas.get(name, otherwise) for name in ("", *ACTIONS)]
    distinct = list(dict.fromkeys(listed))
    numbers = ",".join(str(distinct.index(formula) + 1) for formula in listed)
    return f"CHOOSE(CHOOSE([action],{numbers}),{','.join(distinct)})"


def _lacks_a_cell(action: Action) -> str:
    cells = ("&".join(f"[@{column}]" for column in choice) for choice in action.choices)
    blanks = ",".join(f'{cell}=""' for cell in cells)
    return f"OR({blanks})" if action.choices else "FALSE"


def _unread() -> str:
    incomplete = _by_action({name: _lacks_a_cell(action) for name, action in ACTIONS.items()}, "TRUE")
    return first(
        ("ISTEXT([action])", quoted("? Cannot read the Action")),
        (incomplete, "[action.needs]"),
        ("[action.is_priced]=0", quoted(CANNOT_PRICE)),
        ("ISTEXT([mage])", quoted("? Cannot find the Mage")),
        ("ISTEXT([unit])", quoted("? Cannot find the Unit")),
        ('ISERROR(FIND("|"&[options]&"|",[action.options]))', quoted("? Cannot use these Options")),
        *((f"ISERROR(0+[{name}])", quoted(f"? Cannot read the {column}")) for column, name in READ_BY.items()),
        (f"OR([count]<1,[count]>{limits.QUANTITY})", quoted("? Cannot read the Quantity")),
    )
