"""The house rules as the fields of a form, made from their own names, types and descriptions."""

import tomllib
from collections.abc import Mapping
from typing import Any

import msgspec
import tomlkit
from msgspec import Struct

from loe.campaign.services.house_rules import change_settings
from loe.campaign.settings import CampaignSettings, check_rules, parse_assignments
from loe.campaign.settings_text import rule_schemas
from loe.campaign.site.page_data import PageData
from loe.campaign.site.service import SiteService
from loe.engine.model.codec import fingerprint
from loe.modules.attached import bridge_defaults
from loe.rules.house import HouseRules
from loe.rules.problems import Problem, Refused, refuse_if
from loe.rules.text import parse_name, tidy

_BRIDGES = "bridges"
_YES_OR_NO = ("yes", "no")


class RuleField(Struct, frozen=True, kw_only=True):
    """A table is typed as lines of TOML. `key` names the field in the form."""

    key: str
    name: str
    description: str
    value: str
    default: str
    choices: tuple[str, ...] = ()
    is_table: bool = False


class RuleForm(Struct, frozen=True):
    """`bridges` are by module, and blank at their defaults. `version` tells a form that shows older rules."""

    rules: list[RuleField]
    bridges: dict[str, list[RuleField]]
    version: str


def rule_form(site: SiteService) -> PageData[RuleForm]:
    return site.page(lambda uow: _form_of(uow.settings))


def save_rules(site: SiteService, typed: Mapping[str, str]) -> list[str]:
    """Returns a line for each change. A rule that was not sent stays as it is."""
    with site.writing() as uow:
        form = _form_of(uow.settings)
        if typed.get("version") != form.version:
            raise Refused(Problem("changed", "the house rules have changed since that page was shown; look again"))
        name = parse_name(typed.get("name", uow.settings.name))
        return change_settings(uow, site.path, CampaignSettings(name, _read(form, typed)))


def _form_of(settings: CampaignSettings) -> RuleForm:
    values = msgspec.to_builtins(settings.rules, str_keys=True)
    defaults = msgspec.to_builtins(HouseRules(), str_keys=True)
    rules = [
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
    bridges = {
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
    return RuleForm(rules, bridges, fingerprint(settings.name, values))


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        return tomlkit.dumps(value).strip()
    return str(value)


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
