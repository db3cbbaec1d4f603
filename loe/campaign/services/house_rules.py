"""Changing campaign.toml for a moderator who does not edit it herself."""

from collections.abc import Mapping, MutableMapping
from pathlib import Path
from typing import Any

import msgspec
import tomlkit

from loe.campaign.disk import drafting
from loe.campaign.services.changes import rule_changes
from loe.campaign.services.turn import lost_categories
from loe.campaign.settings import FILE, CampaignSettings
from loe.campaign.unit_of_work import UnitOfWork
from loe.rules.problems import Problem, Refused, refuse_if


def change_settings(uow: UnitOfWork, folder: Path, new: CampaignSettings) -> list[str]:
    """Returns a line for each change. The file keeps its comments."""
    old = uow.settings
    changes = [f"The campaign is now called {new.name}."] if new.name != old.name else []
    changes += (f"The house rule {change}." for change in rule_changes(old.rules, new.rules))
    if not changes:
        return []
    uow.settings = new
    refuse_if(lost_categories(uow))
    try:
        document = tomlkit.parse((folder / FILE).read_text(encoding="utf-8-sig"))
        _update(document, _values(old), _values(new))
        with drafting(folder / FILE) as draft:
            draft.write_text(tomlkit.dumps(document), encoding="utf-8")
    except OSError as error:
        message = f"it could not be written ({error.strerror}); check the folder and the free space"
        raise Refused(Problem("not-written", message, file=FILE)) from None
    return changes


def _values(settings: CampaignSettings) -> dict[str, Any]:
    """As TOML has them, with lists for tuples."""
    return msgspec.json.decode(msgspec.json.encode(settings), type=dict[str, Any])


def _update(table: MutableMapping[str, Any], old: Mapping[str, Any], new: Mapping[str, Any]) -> None:
    """A rule that the file leaves at its default is written whole once any part of it changes."""
    for name in old.keys() - new.keys():
        table.pop(name, None)
    for name, value in new.items():
        if name in old and value == old[name]:
            continue
        if isinstance(value, dict) and isinstance(table.get(name), MutableMapping):
            _update(table[name], old.get(name, {}), value)
        else:
            table[name] = value
