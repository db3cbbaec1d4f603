"""The PP that artificing pays by instalments: oldest build first, as far as each month's allowance and PP go."""

from collections.abc import Iterator

from loe.engine.model.power import Power
from loe.engine.model.situation import Situation
from loe.formats.grid import Formula
from loe.rules.amounts import PP
from loe.rules.calendar import year_end
from loe.workbooks.order_form.closings import expires_monthly, owed_on_builds
from loe.workbooks.order_form.notation import (
    Quantity,
    Shorthand,
    Step,
    Value,
    exact,
    figure,
    in_month,
    so_far,
)

_HAIR = "0.00001"
"""Less than any amount, and more than the noise of binary fractions."""


def instalments(power: Power, situation: Situation) -> Iterator[Quantity]:
    """`paid` is this month's instalments so far, and `owed` all that this year's rows so far are to pay."""
    now = situation.turn
    m12 = year_end(now)
    yield _paid(power, situation)
    owed = exact("[owed^]+[instalments]*[times]")
    yield Step("owed", f"IF([runs],{owed},[owed^])", empty="[owed^]", opening=owed_on_builds(power))
    yield Shorthand("follows_a_build", f"[owed^]>{figure(owed_on_builds(power))}")

    def of_its_month(column: str) -> str:
        return f"INDEX([closing.{column}:],[month]-{now}+1)"

    ahead_of_it = f'{of_its_month("due_before")}+SUMIFS([instalments*],[first*],"<="&[month],[last*],">="&[month])'
    yield Shorthand("queue", f"{ahead_of_it}-{_HAIR}")
    yield Shorthand("queues", f"IF([runs],AND([instalments]>0,[first]=[month],[month]<={m12}),FALSE)")
    yield Shorthand("paid_off", f'IF([queues],{now}+COUNTIF([closing.paid_so_far:],"<"&ROUND([queue],5)),0)')
    yield Shorthand("is_left_owing", f"[paid_off]>{m12}")
    gets_nothing = f"[queue]-[instalments]+2*{_HAIR}>{of_its_month('paid_so_far')}"
    yield Shorthand("gets_no_instalment", f"IF([queues],{gets_nothing},FALSE)")


def _paid(power: Power, situation: Situation) -> Step:
    bounds = [
        f"{figure(owed_on_builds(power))}+{so_far('instalments')}",
        f"{figure(power.allowance - power.log.allowance_used)}+{so_far('allowance')}",
    ]
    if situation.rules.artificing_draws_pp:
        bounds.append(f"{figure(power.balance(PP))}-{so_far('pp')}")
    pays = 'IF([now]="",FALSE,[instalments]+[allowance]>0)'
    return Step("paid", f"IF({pays},MAX([paid^],MIN({','.join(bounds)})),[paid^])", empty="[paid^]", opening=0)


def month_cells(power: Power, situation: Situation, turn: int, pp: str, spent: str) -> dict[str, Value]:
    """For the table of months, given formulas for the `pp` that the month opens with and those `spent` otherwise.

    `is_starved` is 1 if it pays less than the allowance would let it.
    """
    new = in_month("new", turn)
    paid = in_month("paid", turn)
    started = Formula(f'SUMIFS([instalments#],[first#],"<={turn}",[last#],">={turn}")')
    if turn == situation.turn:
        return {
            "new": started,
            "due_before": owed_on_builds(power),
            "paid": Formula("MAX([paid#])"),
            "paid_so_far": Formula(paid),
            "is_starved": 0,
        }
    older = still_owed(turn - 1)
    payable = f"MIN({older}+{new},[plan.allowance])"
    draws = situation.rules.artificing_draws_pp
    return {
        "new": started,
        "due_before": Formula(f"{in_month('due_before', turn - 1)}+{in_month('new', turn - 1)}"),
        "paid": Formula(exact(f"MIN({payable},MAX(0,MIN({older},{pp}),{pp}-{spent}))" if draws else payable)),
        "paid_so_far": Formula(exact(f"{in_month('paid_so_far', turn - 1)}+{paid}")),
        "is_starved": Formula(f"IF({payable}-{paid}>{_HAIR},1,0)") if draws else 0,
    }


def still_owed(turn: int) -> str:
    """At that month's end."""
    return exact(f"{in_month('due_before', turn)}+{in_month('new', turn)}-{in_month('paid_so_far', turn)}")


def plan_cells(power: Power, situation: Situation) -> dict[str, Value]:
    """`paid` is the instalments that bear on M12's balance. If they are `shared`, no row's part of them is certain."""
    m12 = year_end(situation.turn)
    expires = expires_monthly(power, PP)
    return {
        "allowance": Formula(f'{figure(power.allowance)}+SUMIF([now#],">0",[allowance#])'),
        "owed": Formula("MAX([owed#])"),
        "last_pp": Formula("INDEX([pp_by_m12#],ROWS([pp_by_m12#]))"),
        "paid": Formula(in_month("paid" if expires else "paid_so_far", m12)),
        "is_shared": Formula(f"IF({in_month('paid', m12) if expires else still_owed(m12)}>0,1,0)"),
        "is_starved": Formula("MAX([closing.is_starved:])"),
    }
