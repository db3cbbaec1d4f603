"""The house rules in play: warning that they have changed, and changing them through a form."""

import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from loe.campaign.folder import drafting, writing
from loe.campaign.services.intake import parse_argument
from loe.campaign.settings import SETTINGS, CampaignSettings, check_rules, parse_assignments, rule_schemas, rule_values
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.model.codec import fingerprint
from loe.ledger.journal import Seal
from loe.modules.attached import bridge_defaults
from loe.rules.house import HouseRules
from loe.rules.problems import Problem, Refused, refuse_if
from loe.rules.text import parse_name, tidy

_BRIDGES = "bridges"
_YES_OR_NO = ("yes", "no")


def changed_rules(uow: UnitOfWork, since: Seal | None) -> Iterator[Problem]:
    """Warn of each house rule that differs from what it was when that act was stored."""
    if since and (before := uow.archive.get(uow.archive.record(since.record).rules, HouseRules)) != uow.settings.rules:
        for change in _rule_changes(before, uow.settings.rules):
            yield Problem("rules-changed", f"the house rule {change}", file=SETTINGS)


def rules_changed_since_last_month(uow: UnitOfWork) -> Iterator[Problem]:
    """Warn of each house rule that has changed since the last month was run."""
    journal = uow.journal
    return changed_rules(uow, journal.run_of(uow.world.turn - 1) or journal.seal_at(1))


def _rule_changes(before: HouseRules, after: HouseRules) -> Iterator[str]:
    old = dict(_settings_in(rule_values(before)))
    new = dict(_settings_in(rule_values(after)))
    for name in old | new:
        if old.get(name) != new.get(name):
            yield f"{name} was {old.get(name, 'not set')}, and is now {new.get(name, 'not set')}"


def _settings_in(table: dict[str, object], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Each value as it is written, under its dotted name."""
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _settings_in(value, prefix=f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", msgspec.json.encode(value).decode()


def lost_categories(uow: UnitOfWork) -> Iterator[Problem]:
    """Find categories of magic that mages hold and the house rules lack, which would refuse good orders."""
    mages = [mage for power in uow.world.playing for mage in power.mages.values() if mage.status != "dead"]
    held = {category for mage in mages for category in mage.magic}
    for category in sorted(held - uow.settings.rules.categories.keys()):
        message = f"mages hold {category}, which is not under [rules.categories]; put it back, or update those mages"
        yield Problem("unreadable", message, file=SETTINGS)


class RuleField(Struct, frozen=True, kw_only=True):
    """One house rule in the form, where `key` names its field. A table is typed as lines of TOML."""

    key: str
    name: str
    description: str
    value: str
    default: str
    choices: tuple[str, ...] = ()
    is_table: bool = False


class RuleForm:
    """The house rules as the fields of a form, made from their own names, types and descriptions.

    `bridges` are by module, and blank at their defaults. `version` tells a form that shows older rules.
    """

    def __init__(self, uow: UnitOfWork) -> None:
        settings = uow.settings
        values = rule_values(settings.rules)
        defaults = rule_values(HouseRules())
        self.rules = [
            RuleField(
                key=f"rules.{name}",
                name=name,
                description=schema["description"],
                value=_shown(values[name]),
                default=_shown(defaults[name]),
                choices=_YES_OR_NO if schema.get("type") == "boolean" else tuple(schema.get("enum", ())),
                is_table=isinstance(values[name], dict),
            )
            for name, schema in rule_schemas().items()
            if name != _BRIDGES
        ]
        self.bridges = {
            module: [
                RuleField(
                    key=f"{_BRIDGES}.{module}.{name}",
                    name=name,
                    description=meaning,
                    value=_shown(settings.rules.bridges.get(module, {}).get(name, "")),
                    default=_shown(default),
                )
                for name, (default, meaning) in numbers.items()
            ]
            for module, numbers in bridge_defaults().items()
        }
        self.version = fingerprint(settings.name, values)


def _shown(value: object) -> str:
    import tomlkit

    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        return tomlkit.dumps(value).strip()
    return str(value)


def save_rules(uow: UnitOfWork, folder: Path, typed: Mapping[str, str]) -> list[str]:
    """Write a filled-in form to campaign.toml, and return a line for each change. A field left out stays as it is."""
    old = uow.settings
    form = RuleForm(uow)
    if typed.get("version") != form.version:
        raise Refused(Problem("changed", "the house rules have changed since that page was shown; look again"))
    new = CampaignSettings(parse_argument(parse_name, typed.get("name", old.name)), _read(form, typed))
    changes = [f"The campaign is now called {new.name}."] if new.name != old.name else []
    changes += (f"The house rule {change}." for change in _rule_changes(old.rules, new.rules))
    if not changes:
        return []
    uow.settings = new
    refuse_if(lost_categories(uow))
    path = folder / SETTINGS
    with writing(Path(SETTINGS)), drafting(path) as draft:
        draft.write_text(old.edited(path.read_text(encoding="utf-8-sig"), new), encoding="utf-8")
    return changes


def _read(form: RuleForm, typed: Mapping[str, str]) -> HouseRules:
    given: dict[str, Any] = {_BRIDGES: {}}
    problems = []
    for field in form.rules:
        try:
            given[field.name] = _value(field, typed.get(field.key, field.value))
        except tomllib.TOMLDecodeError as error:
            example = f", as in {field.default.splitlines()[-1]}" if field.default else ""
            message = f"{field.name}: {error}; write each line as name = value{example}"
            problems.append(Problem("unreadable", message))
    refuse_if(problems)
    for module, fields in form.bridges.items():
        for field in fields:
            if text := tidy(typed.get(field.key, field.value)):
                given[_BRIDGES].setdefault(module, {})[field.name] = _value(field, text)
    return check_rules(given)


def _value(field: RuleField, text: str) -> object:
    if field.is_table:
        return tomllib.loads(text)
    if field.default in _YES_OR_NO and text in _YES_OR_NO:
        return text == "yes"
    return parse_assignments([f"value={tidy(text)}"])["value"]
