"""All the quantities and lookup tables of one power's form. `power` is as the month's opening leaves it."""

from collections.abc import Iterable, Iterator, Mapping

from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.workbooks.order_form import instalments, items
from loe.workbooks.order_form.balances import balances
from loe.workbooks.order_form.cells import naming, reading
from loe.workbooks.order_form.closings import Closings
from loe.workbooks.order_form.flows import Flows
from loe.workbooks.order_form.later_months import months_table
from loe.workbooks.order_form.leeway import leeway
from loe.workbooks.order_form.lookups import lookups
from loe.workbooks.order_form.notation import Quantity, Table
from loe.workbooks.order_form.played import played_tables, recognising
from loe.workbooks.order_form.prices import pricing


def quantities(power: Power, situation: Situation, closings: Closings, flows: Flows) -> Iterator[Quantity]:
    yield from reading()
    yield from naming()
    yield from recognising(power, situation)
    yield from pricing()
    yield from flows.steps()
    yield from instalments.instalments(power, situation)
    yield from leeway(power, situation, flows)
    yield from balances(power, situation, closings, flows)


def tables(
    power: Power, situation: Situation, closings: Closings, flows: Flows, played: Iterable[Mapping[str, object]]
) -> dict[str, Table]:
    """`plan` has the figures that turn on all the rows together."""
    return {
        **lookups(power, situation),
        **played_tables(power, situation, played),
        "closing": months_table(power, situation, closings, flows),
        "plan": {"": instalments.plan_cells(power, situation) | items.plan_cells(power, situation)},
    }
