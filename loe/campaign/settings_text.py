"""Writing campaign.toml. Only a new campaign and an error message need it, so nothing else waits for tomlkit."""

from collections.abc import Mapping
from typing import Any

import msgspec
import tomlkit
from tomlkit.items import Table

from loe.modules.attached import bridge_defaults
from loe.rules.house import HouseRules


def rule_schemas() -> dict[str, dict[str, Any]]:
    """Each house rule's JSON schema, which holds its description and its choices."""
    schemas: dict[str, dict[str, Any]] = msgspec.json.schema(HouseRules)["$defs"]["HouseRules"]["properties"]
    return schemas


def settings_text(name: str, rules: HouseRules) -> str:
    """Every setting with its comment, so that the file is its own manual."""
    values = msgspec.to_builtins(rules, str_keys=True)
    bridges = values.pop("bridges")
    schemas = rule_schemas()

    table = tomlkit.table()
    _comment(table, "House rules. A change counts from the next command on.")
    for rule, value in values.items():
        if isinstance(value, dict):
            inner = tomlkit.table()
            _comment(inner, schemas[rule]["description"])
            inner.update(value)
            table.add(rule, inner)
        else:
            table.add(tomlkit.nl())
            _comment(table, schemas[rule]["description"])
            table.add(rule, value)
    table.add("bridges", _bridges(bridges, schemas["bridges"]["description"]))
    return tomlkit.dumps({"name": name, "rules": table})


def _bridges(changed: Mapping[str, Mapping[str, object]], description: str) -> Table:
    bridges = tomlkit.table(is_super_table=False)
    _comment(bridges, description)
    _comment(bridges, "Each is shown at its default: remove the # to change it.")
    for module, numbers in bridge_defaults().items():
        table = tomlkit.table()
        for name, (default, meaning) in numbers.items():
            _comment(table, meaning)
            if name in changed.get(module, {}):
                table.add(name, changed[module][name])
            else:
                _comment(table, f"{name} = {inline(default)}")
        bridges.add(module, table)
    return bridges


def _comment(table: Table, text: str) -> None:
    table.add(tomlkit.comment(text))


def inline(value: object) -> str:
    """As it would stand after the = of one line."""
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update(value)
        return table.as_string()
    array = tomlkit.array()
    array.append(value)
    return str(array.item(0).as_string())
