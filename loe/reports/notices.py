"""Which of a month's notices are still worth reading."""

import re
from collections.abc import Sequence

from loe.engine.model.records import Notice

_ABOUT_A_BATTLE = re.compile(r"Battle (?:(?:declared|changed): (.+), at .+: .+|withdrawn: (.+))\.")


def current_notices(notices: Sequence[Notice]) -> list[Notice]:
    """Of those that declare, change or withdraw one battle, only the last holds."""
    battles = [_battle_in(notice) for notice in notices]
    last = {battle: at for at, battle in enumerate(battles)}
    return [notice for at, notice in enumerate(notices) if not battles[at] or last[battles[at]] == at]


def _battle_in(notice: Notice) -> str:
    found = _ABOUT_A_BATTLE.fullmatch(notice.text)
    return (found[1] or found[2]) if found else ""
