"""campaign.toml: the campaign's name and its house rules."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from loe.rules.house import HouseRules
from loe.rules.problems import Problem, Refused, Unreadable, refuse_if
from loe.rules.ranks import parse_rank
from loe.rules.remedies import Step
from loe.rules.text import join_with_and, name_key, unknown

FILE = "campaign.toml"

_LETTERS = re.compile(r"[^\W\d_]+( [^\W\d_]+)*")


class CampaignSettings(Struct, frozen=True):
    name: str
    rules: HouseRules


def read_settings(folder: Path) -> CampaignSettings:
    try:
        content = tomllib.loads((folder / FILE).read_text(encoding="utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        message = f"{folder.resolve()} is not a campaign"
        raise Refused(Problem("no-campaign", message, remedy=Step.NAME_CAMPAIGN)) from None
    except (OSError, ValueError) as error:
        raise Refused(Problem("unreadable", f"{error}; correct it and save it as UTF-8", file=FILE)) from None
    stray = [f"'{key}' is not in its place; house rules go under [rules]" for key in content.keys() - {"name", "rules"}]
    if not isinstance(given := content.get("rules", {}), dict):
        stray.append("rules must be a table, headed [rules]")
    refuse_if(Problem("unreadable", message, file=FILE) for message in stray)
    return CampaignSettings(str(content.get("name", folder.resolve().name)), check_rules(given, FILE))


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """`--set` values: `unit_upkeep=off`, `bridges.wild.base_bonus=5`, or any TOML value."""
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
                table[part] = _defaults().get(part, {}) if table is given else {}
            table = table[part]
        table[key] = value
    return given


def check_rules(given: Mapping[str, Any], file: str = "") -> HouseRules:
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
    from loe.campaign.settings_text import inline, rule_schemas

    schema = rule_schemas()[name]
    if "enum" in schema:
        choices = join_with_and(schema["enum"], "or")
    elif schema.get("type") == "boolean":
        choices = "true or false"
    elif schema.get("type") == "string":
        choices = "an address that starts with https://, or nothing"
    else:
        choices = f"a table such as {inline(_defaults()[name])}"
    return f"{name} cannot be {inline(value)}; use {choices}"


def _defaults() -> dict[str, Any]:
    return dict(msgspec.to_builtins(HouseRules(), str_keys=True))
