"""Every Python name that version 0.1.0 documented still exists, and takes the arguments that it took."""

from inspect import Parameter, signature
from pkgutil import resolve_name

import pytest

CALLS = {
    "loe.campaign:Campaign": "folder, publish, cores",
    "loe.campaign:Campaign.create": "folder, start, rules, name, seed",
    "loe.campaign:Campaign.adjust": "power, add, remove, reason",
    "loe.campaign:Campaign.announce": "text",
    "loe.campaign:Campaign.apply": "file, again",
    "loe.campaign:Campaign.audit": "replay",
    "loe.campaign:Campaign.backup": "out",
    "loe.campaign:Campaign.event": "power, event, subject, detail, reason, after_orders",
    "loe.campaign:Campaign.export": "out",
    "loe.campaign:Campaign.import_powers": "files, update, reason, dry_run",
    "loe.campaign:Campaign.import_table": "name, file",
    "loe.campaign:Campaign.ledger": "undone",
    "loe.campaign:Campaign.pass_power": "power, reason",
    "loe.campaign:Campaign.place": "name, weave, jamming, reason",
    "loe.campaign:Campaign.rule": "question, answer, reason, price",
    "loe.campaign:Campaign.set_deadline": "text",
    "loe.campaign:Campaign.settle": "phase, files, dry_run",
    "loe.campaign:Campaign.submit": "files, power, again, add",
    "loe.campaign:Campaign.turn": "files, dry_run, allow_missing, turn, again",
    "loe.campaign:Campaign.undo": "reason, discard_later, turn",
    "loe.campaign:Campaign.void": "power, turn, row, reason, file",
    "loe.campaign:Campaign.withdraw_event": "power, event, subject, detail",
    "loe.campaign:Upload": "name, data",
    "loe.campaign.books:Books.compare": "file",
    "loe.campaign.books:Books.export": "format, out, power, undone",
    "loe.campaign.books:Books.frame": "power, undone",
    "loe.campaign.books:Books.geodes": "",
    "loe.campaign.books:Books.statement": "power, resource, since, until",
    "loe.campaign.books:Books.workbook": "power, out",
    "loe.player:check": "path",
    "loe.player:mark": "path, check, out",
    "loe.player:template": "path",
    "loe.player:verify": "path, against",
    "loe.modules.dice:Dice.roll": "sides, purpose",
    "loe.modules.inputs:amount": "meaning",
    "loe.modules.inputs:named": "meaning",
    "loe.modules.inputs:one_of": "meaning, choices",
    "loe.modules.inputs:pairs_of": "values",
    "loe.modules.inputs:several": "each",
    "loe.modules.inputs:whole": "meaning, least, most",
    "loe.modules.inputs:yes_no": "meaning",
    "loe.modules.protocol:Caster": "tier, settings, bridge, memory",
    "loe.modules.protocol:Module.check": "terms",
    "loe.modules.protocol:Module.cleanse": "memory, amount",
    "loe.modules.protocol:Module.describe": "caster",
    "loe.modules.protocol:Module.odds": "terms",
    "loe.modules.protocol:Module.recover": "caster, week, phase",
    "loe.modules.protocol:Module.release": "scene, caster, dice, tables",
    "loe.modules.protocol:Module.release_odds": "scene, caster",
    "loe.modules.protocol:Module.roll": "terms, dice, tables",
    "loe.modules.protocol:Resolution": "outcome, text, fails, memory, flags, news",
    "loe.modules.protocol:Scene": "magic, aoe, tier, major, week, phase, weave, enchantments, summonings, targets",
    "loe.modules.results:Span": "low, high, top",
    "loe.modules.results:quote_entry": "tables, name, roll",
}
NAMES = [
    "loe.campaign:Campaign.books",
    "loe.campaign:Problem",
    "loe.campaign:Refused",
    "loe.campaign.books:Comparison",
    "loe.campaign.books:GeodeTrail",
    "loe.campaign.books:Statement",
    "loe.modules.protocol:Module.bridge",
    "loe.modules.protocol:Module.bridge_outcomes",
    "loe.modules.protocol:Module.feels_weave",
    "loe.modules.protocol:Module.memory",
    "loe.modules.protocol:Module.settings",
    "loe.modules.protocol:Module.tables",
    "loe.modules.protocol:Scene.level",
    "loe.rules.problems:Unreadable",
]


@pytest.mark.parametrize("name", NAMES)
def test_it_can_be_imported(name):
    assert resolve_name(name) is not None


@pytest.mark.parametrize("name", CALLS)
def test_it_takes_its_arguments_in_their_order_and_needs_no_new_one(name):
    released = CALLS[name].split(", ") if CALLS[name] else []
    parameters = [each for each in signature(resolve_name(name)).parameters.values() if each.name != "self"]
    assert [each.name for each in parameters if each.name in released] == released
    added = [each for each in parameters if each.name not in released]
    assert [each.name for each in added if each.default is Parameter.empty] == []
