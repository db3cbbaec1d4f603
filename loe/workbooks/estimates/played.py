"""Orders that a settled phase has played. The balances start after them, so the estimates must pass over them."""

from collections import Counter
from collections.abc import Iterator

from loe.engine.model.power import Power
from loe.engine.model.records import Result, Status
from loe.rules.text import fold
from loe.workbooks.estimates.steps import Step, Table, folded, look_up
from loe.workbooks.estimates.verdicts import PLAYED
from loe.workbooks.layout import ORDERS

_ASIDES = ("Claimed cost", "Note")
_TELLING = [column.name for column in ORDERS.columns if not column.shown and column.name not in _ASIDES]
_VERDICTS = {Status.REFUSED: f"{PLAYED}, and refused", Status.RULING: f"{PLAYED}; awaits a ruling"}


def played_orders(power: Power) -> list[Result]:
    return [result for result in power.log.results if result.status is not Status.SCHEDULED]


def played_verdict(result: Result) -> str:
    return _VERDICTS.get(result.status, PLAYED)


def played_tables(power: Power, opened: Power) -> dict[str, Table]:
    """As in the turn, an order is known by its words and by how many like it come before.

    `opened` is the power after its opening, with any orders that were carried over. Those may be typed again too.
    """
    orders: Table = {"": {"verdict": ""}}
    copies: Counter[str] = Counter()
    for result in played_orders(power):
        cells = result.row.cells
        spell = power.spellbook.get(fold(cells.get("Magic", "")))
        magic = spell.magic if spell else cells.get("Magic", "")
        words = "|".join([*(cells.get(column, "") for column in _TELLING), magic]).lower()
        orders[f"{words}|{copies[words]}"] = {"verdict": played_verdict(result)}
        copies[words] += 1
    carried = [result for result in opened.log.results[len(power.log.results) :] if result.accepted]
    doers = Counter(f"{r.action} {r.row.cells.get('Mage', '')}".lower() for r in (*played_orders(power), *carried))
    return {"order": orders, "doer": {doer: {"orders": count} for doer, count in {"": 0, **doers}.items()}}


def recognising(power: Power) -> Iterator[Step]:
    """`played` is the verdict on a played row. `reworded` is a row that may be a played one in another spelling."""
    if not played_orders(power):
        yield from (Step("played", '""'), Step("reworded", "0"))
        return
    cells = "".join(f'TRIM([@{column}])&"|"&' for column in _TELLING)
    yield Step("words", folded(f"{cells}[spell_text]"))
    yield Step("copy", '[words]&"|"&SUMPRODUCT(--EXACT([words:],[words]))')
    yield Step("who", '[action_text]&" "&[mage_text]')
    alike = "--EXACT([who:],[who])"
    yield Step("order", f"IF(SUMPRODUCT({alike},[reworded:])>0,0,IFERROR({look_up('order', '[copy]')},0))")
    yield Step("played", 'IF([order]>0,[order.verdict],"")')
    met = f"SUMPRODUCT({alike},--([order:]<>0))"
    yield Step("reworded", f"IF([order]>0,0,IF({met}<IFERROR({look_up('doer', '[who]', 'orders')},0),1,0))")
