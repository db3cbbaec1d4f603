"""The full name of a mage whom an event's Subject names in part."""

import re

from loe.engine.model.power import Power
from loe.engine.model.which import parse_part_of_circle
from loe.rules.problems import Unreadable
from loe.rules.short_names import ShortNames


def with_full_mage_name(power: Power, subject: str, *, only_mages: bool) -> str:
    """The Subject as it was, unless it can mean just one mage or circle. It may be a part of one, as in `2 Embers`."""
    try:
        typed = parse_part_of_circle(subject)[0]
    except Unreadable:
        return subject
    if power.members(subject) or power.members(typed):
        return subject
    if not only_mages and ShortNames(_other_names(power)).having(typed):
        return subject
    name = ShortNames(mage.circle or mage.name for mage in power.mages.values()).only(typed)
    return re.sub(re.escape(typed), lambda _: name, subject, count=1, flags=re.IGNORECASE) if name else subject


def _other_names(power: Power) -> list[str]:
    return [
        *(unit.name for unit in power.units.values()),
        *(name for casting in power.castings.values() for name in (casting.name, casting.vessel)),
        *(asset.name for asset in power.assets),
        *(purchase.asset.name for purchase in power.purchases),
    ]
