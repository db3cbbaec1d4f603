"""Reading and writing campaign.toml, which holds the campaign's name and its house rules.

Every command reads the file and few write it, so tomlkit is imported only where it is used.
"""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, MutableMapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct

from loe.rules.house import HouseRules
from loe.rules.problems import Problem, Refused, Unreadable, refuse_if
from loe.rules.ranks import parse_rank
from loe.rules.remedies import WayOut
from loe.rules.text import join_with_and, name_key, unknown

if TYPE_CHECKING:
    from tomlkit.items import Table

SETTINGS = "campaign.toml"
_LETTERS = re.compile(r"[^\W\d_]+( [^\W\d_]+)*")


class CampaignSettings(Struct, frozen=True):
    """What campaign.toml holds."""

    name: str
    rules: HouseRules

    def edited(self, text: str, new: "CampaignSettings") -> str:
        """The file's text with the new settings in place of these, and its comments kept."""
        import tomlkit

        document = tomlkit.parse(text)
        _update(document, *msgspec.json.decode(msgspec.json.encode((self, new))))  # JSON, like TOML, has no tuples.
        return tomlkit.dumps(document)


def read_settings(folder: Path) -> CampaignSettings:
    """Read and check the folder's campaign.toml."""
    try:
        content = tomllib.loads((folder / SETTINGS).read_text(encoding="utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        message = f"{folder.resolve()} is not a campaign"
        raise Refused(Problem("no-campaign", message, remedy=WayOut.NAME_CAMPAIGN)) from None
    except (OSError, ValueError) as error:
        raise Refused(Problem("unreadable", f"{error}; correct it and save it as UTF-8", file=SETTINGS)) from None
    stray = [f"'{key}' is not in its place; house rules go under [rules]" for key in content.keys() - {"name", "rules"}]
    if not isinstance(given := content.get("rules", {}), dict):
        stray.append("rules must be a table, headed [rules]")
    refuse_if(Problem("unreadable", message, file=SETTINGS) for message in stray)
    return CampaignSettings(str(content.get("name", folder.resolve().name)), check_rules(given, SETTINGS))


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """Parse house rules given as NAME=VALUE: `unit_upkeep=off`, `bridges.wild.base_bonus=5`, or any TOML value."""
    given: dict[str, Any] = {}
    for assignment in assignments:
        name, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise Refused(Problem("unreadable", f"'{assignment}' is not NAME=VALUE; try unit_upkeep=off"))
        try:
            value = tomllib.loads(f"value = {name_key(text) if name_key(text) in ('true', 'false') else text}")["value"]
        except tomllib.TOMLDecodeError:
            value = text
        *tables, key = name.split(".")
        table = given
        for part in tables:
            if not isinstance(table.get(part), dict):
                table[part] = rule_values(HouseRules()).get(part, {}) if table is given else {}
            table = table[part]
        table[key] = value
    return given


def check_rules(given: Mapping[str, Any], file: str = "") -> HouseRules:
    """Turn plain values into house rules, or refuse them with every fault."""
    refuse_if(
        Problem("unreadable", fault, file=file) for name, value in given.items() for fault in _faults(name, value)
    )
    rules = msgspec.convert(given, HouseRules, str_keys=True)
    if rules.bridges:
        from loe.modules.attached import check_bridges

        refuse_if(msgspec.structs.replace(problem, file=file) for problem in check_bridges(rules))
    return rules


def _faults(name: str, value: object) -> Iterator[str]:
    if name not in HouseRules.__struct_fields__:
        yield unknown("house rule", name, HouseRules.__struct_fields__)
        return
    try:
        rules = msgspec.convert({name: value}, HouseRules, str_keys=True)
        for rank in rules.rank_for_magic_level.values():
            parse_rank(rank)
        if rules.verbs:
            from loe.engine.orders.actions import ACTIONS

            for action in rules.verbs.keys() - ACTIONS.keys():
                raise Unreadable(unknown("action", action, ACTIONS))
    except msgspec.ValidationError:
        yield _wrong_value(name, value)
    except Unreadable as error:
        yield f"{name}: {error}"
    else:
        words = [name_key(word) for category, aliases in rules.categories.items() for word in (category, *aliases)]
        repeats = len(set(words)) < len(words)
        if not words or repeats or not all(_LETTERS.fullmatch(word) for word in words):
            yield f"{name}: list at least one category, and give each name and alias once, in letters only"


def _wrong_value(name: str, value: object) -> str:
    schema = rule_schemas()[name]
    if "enum" in schema:
        choices = join_with_and(schema["enum"], "or")
    elif schema.get("type") == "boolean":
        choices = "true or false"
    elif schema.get("type") == "string":
        choices = "an address that starts with https://, or nothing"
    elif schema.get("type") == "number":
        choices = f"a number from {schema['minimum']} to {schema['maximum']}"
    else:
        choices = f"a table such as {inline(rule_values(HouseRules())[name])}"
    return f"{name} cannot be {inline(value)}; use {choices}"


def rule_values(rules: HouseRules) -> dict[str, Any]:
    """The rules as plain values, by name."""
    return dict(msgspec.to_builtins(rules, str_keys=True))


def settings_text(name: str, rules: HouseRules) -> str:
    """A new campaign.toml, with a comment on every setting so that the file is its own manual."""
    import tomlkit

    values = rule_values(rules)
    bridges = values.pop("bridges")
    schemas = rule_schemas()

    table = tomlkit.table()
    table.add(tomlkit.comment("House rules. A change counts from the next command on."))
    for rule, value in values.items():
        if isinstance(value, dict):
            inner = tomlkit.table()
            inner.add(tomlkit.comment(schemas[rule]["description"]))
            inner.update(value)
            table.add(rule, inner)
        else:
            table.add(tomlkit.nl())
            table.add(tomlkit.comment(schemas[rule]["description"]))
            table.add(rule, value)
    table.add("bridges", _bridges(bridges, schemas["bridges"]["description"]))
    return tomlkit.dumps({"name": name, "rules": table})


def _bridges(changed: Mapping[str, Mapping[str, object]], description: str) -> "Table":
    import tomlkit

    from loe.modules.attached import bridge_defaults

    bridges = tomlkit.table(is_super_table=False)
    bridges.add(tomlkit.comment(description))
    bridges.add(tomlkit.comment("Each is shown at its default: remove the # to change it."))
    for module, numbers in bridge_defaults().items():
        table = tomlkit.table()
        for name, (default, meaning) in numbers.items():
            table.add(tomlkit.comment(meaning))
            if name in changed.get(module, {}):
                table.add(name, changed[module][name])
            else:
                table.add(tomlkit.comment(f"{name} = {inline(default)}"))
        bridges.add(module, table)
    return bridges


def inline(value: object) -> str:
    """A value as TOML writes it after the = of one line."""
    import tomlkit

    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update(value)
        return table.as_string()
    array = tomlkit.array()
    array.append(value)
    return str(array.item(0).as_string())


def rule_schemas() -> dict[str, dict[str, Any]]:
    """Each house rule's JSON schema, which holds its description and its choices."""
    schemas: dict[str, dict[str, Any]] = msgspec.json.schema(HouseRules)["$defs"]["HouseRules"]["properties"]
    return schemas


def _update(table: MutableMapping[str, Any], old: Mapping[str, Any], new: Mapping[str, Any]) -> None:
    """Change a TOML table's values. A rule that it leaves at its default is written whole once any part changes."""
    for name in old.keys() - new.keys():
        table.pop(name, None)
    for name, value in new.items():
        if name in old and value == old[name]:
            continue
        if isinstance(value, dict) and isinstance(table.get(name), MutableMapping):
            _update(table[name], old.get(name, {}), value)
        else:
            table[name] = value
