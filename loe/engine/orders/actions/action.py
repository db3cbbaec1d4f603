"""The description of an action, which drives its checks, the order form's help and the manual."""

from collections.abc import Callable

from msgspec import Struct

from loe.engine.orders.context import OrderContext

AIMING = ("Target", "Phase", "Range", "Place")


class Action(Struct, frozen=True):
    name: str
    carry_out: Callable[[OrderContext], None]
    help: str
    needs: tuple[str | tuple[str, ...], ...]
    """Columns that must be filled; of a tuple, at least one."""
    takes: tuple[str, ...] = ()
    options: tuple[str, ...] = ()

    @property
    def choices(self) -> list[tuple[str, ...]]:
        return [(need,) if isinstance(need, str) else need for need in self.needs]
