"""What the modules' memories share: the week in which something was spent, and its return some weeks later."""

from loe.modules.inputs import Input, whole
from loe.rules import limits


def week_stamp(meaning: str) -> Input:
    return whole(f"{meaning}, counted from Y1 M1; left out, the first week that is played", 0, limits.NUMBER)


def weeks_to(meaning: str) -> Input:
    return whole(f"weeks until {meaning}", 1, 520)


def since(stamp: int | None, week: int) -> int:
    """The week from which recovery counts. A memory typed in with no week, or with a later one, starts now."""
    return week if stamp is None else min(stamp, week)
