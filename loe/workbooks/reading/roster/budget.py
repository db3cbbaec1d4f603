"""The Budget sheet."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import Literal

from loe.engine.model.changes import RESOURCE_FIELDS
from loe.engine.model.holdings import Resource
from loe.engine.model.power import Power
from loe.rules import limits
from loe.rules.amounts import ALWAYS, PP, ZERO, resource_name, without_resource
from loe.rules.numbers import Mark, parse_decimal
from loe.rules.text import fold
from loe.workbooks.formats.spelling import resembled
from loe.workbooks.layout import BUDGET
from loe.workbooks.reading.roster.figures import RowValues, line
from loe.workbooks.reading.roster.reading import RosterReading, amended, one_of, parse_figure

_PERIODS: tuple[Literal["never", "month", "year"], ...] = ("never", "month", "year")
_SPELT_OUT = {PP: "production"}
_parse_expiry = one_of("expiry", _PERIODS, no=_PERIODS[0], monthly=_PERIODS[1], yearly=_PERIODS[2])


def read_budget(reading: RosterReading) -> None:
    for count, cells in enumerate(reading.rows(BUDGET, "a row of the budget"), 1):
        name = cells.get("Resource", resource_name, "")
        resource = Resource(
            name,
            cells.number("Yearly income", _of(name, parse_figure), ZERO),
            cells.number("Monthly income", _of(name, parse_figure), ZERO),
            cells.number("Yearly upkeep", _of(name, parse_figure), ZERO),
            cells.number("Monthly upkeep", _of(name, parse_figure), ZERO),
            cells.get("Expires", _parse_expiry, _PERIODS[0]),
        )
        resource = amended(reading.before.resources.get(fold(resource.name)), resource, cells, RESOURCE_FIELDS)
        balance = cells.number("Balance", _of(name, parse_decimal), ZERO)
        reading.claim(BUDGET, cells, "Resource", [resource.name])
        if count == limits.RESOURCES + 1:
            cells.fault("Resource", f"a budget has at most {limits.RESOURCES} resources; delete some", "over-limit")
        if count <= limits.RESOURCES and reading.is_sound(BUDGET, cells):
            reading.power.put(resource)
            reading.power.balances[resource.name] = balance


def _of(resource: str, parse: Callable[[str, Mark], Decimal]) -> Callable[[str, Mark], Decimal]:
    """The parser, made to accept `100 Ether` in Ether's row."""
    return lambda text, mark: parse(without_resource(text, resource), mark)


def remark_on_resources(reading: RosterReading) -> None:
    """Any name makes a resource, so a slip in typing a standard one would otherwise pass unseen."""
    rows = reading.named[BUDGET.name]
    absent = [name for name in ALWAYS if fold(name) not in rows]
    for resource in reading.power.resources.values():
        words = re.findall(r"[^\W_]+", fold(resource.name))
        hinted = (name for name in absent if _SPELT_OUT.get(name) in words or fold(name) in words)
        meant = resembled(resource.name, absent) or next(hinted, None)
        if meant:
            message = f"{resource.name} is taken for a resource of its own; if you meant {meant}, rename it"
            reading.warn(rows[fold(resource.name)], "Resource", "unknown-resource", message)


def budget_lines(power: Power) -> list[RowValues]:
    return [
        line(
            {
                "Resource": resource.name,
                "Balance": power.balance(resource.name),
                "Yearly income": resource.yearly_income or None,
                "Monthly income": resource.monthly_income or None,
                "Yearly upkeep": resource.yearly_upkeep or None,
                "Monthly upkeep": resource.monthly_upkeep or None,
                "Expires": None if resource.expires == "never" else resource.expires,
            }
        )
        for resource in power.resources.values()
    ]
