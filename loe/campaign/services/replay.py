"""Plays every stored act again from its inputs, and compares what comes out with what was kept.

It compares facts and not words, so a message that a later version has reworded is no difference.
"""

import os
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from loe import __version__
from loe.campaign.folder import Folder
from loe.campaign.services.undo import reversals, rewound
from loe.campaign.unit_of_work import UnitOfWork, take_entries
from loe.engine.acts import Settle, Turn, Undo
from loe.engine.model.event_records import EventRecord
from loe.engine.model.holdings import Build
from loe.engine.model.records import Entry, Line, Notice, Release, Result
from loe.engine.model.situation import Question
from loe.engine.model.world import GameConfig, World
from loe.engine.old_formats import approve_what_was_not_asked, with_lists
from loe.engine.phases.month import Month
from loe.ledger.audit import Findings
from loe.ledger.journal import Journal, Seal
from loe.rules.house import HouseRules
from loe.rules.problems import Problem, Refused
from loe.rules.text import join_with_and

ENTRIES_PER_STRETCH = 1_000
"""About a month of a large campaign."""

_WORDING: dict[type, set[str]] = {
    Build: {"cause"},
    Entry: {"memo", "cause", "working"},
    EventRecord: {"told", "public", "news"},
    Month: {"news", "newsmakers"},
    Notice: {"text"},
    Problem: {"cause", "remedy", "subject"},
    Question: {"facts"},
    Release: {"text", "news"},
    Result: {"number", "summary", "remarks", "working"},
    World: {"news"},
}
"""By type, the fields that only put facts into words."""


class _Stretch(Struct, frozen=True):
    """The acts that follow the first of these seals. Each starts from a snapshot, so any process can play it."""

    folder: bytes
    seals: list[Seal]


def replay(folder: Folder, findings: Findings, progress: Callable[[str, int, int], None]) -> None:
    """Notes each act whose facts come out differently.

    Where another version of loe ran the act, a difference is only a warning.
    """
    with folder.unit_of_work() as uow:
        seals = uow.journal.seals()
    stretches = [_Stretch(os.fsencode(folder.path.absolute()), each) for each in _in_stretches(seals)]
    played = folder.workers.map(_play_stretch, stretches, len(stretches))
    for stretch, differences in zip(stretches, played, strict=True):
        findings.replayed += len(stretch.seals) - 1
        progress("Replaying", findings.replayed, len(seals) - 1)
        for seal, version, what in differences:
            message = f"played again, entry {seal.number} ({seal.memo}) gives a different {what}"
            if version == __version__:
                findings.fault("replay-differs", message)
            else:
                findings.warnings.append(Problem("replay-differs", f"{message}; loe {version} ran it"))


def _in_stretches(seals: list[Seal]) -> Iterator[list[Seal]]:
    """Each stretch begins with the seal that ends the one before."""
    start = 0
    for end, seal in enumerate(seals[1:], 1):
        if seal.number - seals[start].number >= ENTRIES_PER_STRETCH or seal == seals[-1]:
            yield seals[start : end + 1]
            start = end


def _play_stretch(stretch: _Stretch) -> list[tuple[Seal, str, str]]:
    """Each act that differs, with the version of loe that ran it and what differs."""
    found = []
    with Folder(Path(os.fsdecode(stretch.folder))).unit_of_work() as uow:
        for before, seal in pairwise(stretch.seals):
            try:
                differing = join_with_and(_differences(uow, before, seal))
            except Refused as refusal:
                differing = f"outcome ({refusal})"
            if differing:
                found.append((seal, uow.archive.record(seal.record).version, differing))
    return found


def _differences(uow: UnitOfWork, before: Seal, seal: Seal) -> Iterator[str]:
    world = uow.world_at(before.number)
    kept = list(uow.journal.lines(after=before.number, before=seal.number, undone=True))
    act = uow.act_of(seal)
    record = uow.archive.record(seal.record)
    if isinstance(act, Undo):
        world = rewound(uow, act, world)
        entries = reversals(_standing(uow.journal, act.back_to, before.number), act)
    else:
        config = GameConfig(uow.archive.get(record.rules, HouseRules), uow.tables_of(world), uow.journal.seed)
        if isinstance(act, Turn | Settle):
            approve_what_was_not_asked(world, config.rules, record.version)
        month = act.apply(world, config)
        entries = take_entries(world)
        if month and (where := first_difference(uow.month_of(seal), month)):
            yield f"set of results ({where})"
    if where := first_difference([line.entry for line in kept], entries):
        yield f"set of entries ({where})"
    stored, world = uow.archive.world(record.snapshot), with_lists(world)
    if where := first_difference(stored.inbox, world.inbox, "inbox") or first_difference(stored, world):
        yield f"snapshot ({where})"


def _standing(journal: Journal, after: int, last: int) -> Iterator[Line]:
    """The entries between two seals that no undo had taken back by the second."""
    undos = [undo for undo in journal.seals("undo", after=after) if undo.number <= last]
    for line in journal.lines(after=after, before=last, undone=True):
        if not any(undo.back_to < line.number < undo.number for undo in undos):
            yield line


def first_difference(kept: Any, now: Any, path: str = "") -> str:
    """Names the first fact in which two values differ, as in `cost.Ether was 4, and is now 5`. Empty if none does."""
    if kept == now:
        return ""
    if isinstance(kept, Struct) and type(kept) is type(now):
        return first_difference(_facts(kept), _facts(now), path)
    if isinstance(kept, list | tuple) and isinstance(now, list | tuple):
        if len(kept) != len(now):
            return f"the number of {path or 'them'} was {len(kept)}, and is now {len(now)}"
        return first_difference(dict(enumerate(kept, 1)), dict(enumerate(now, 1)), path)
    if isinstance(kept, dict) and isinstance(now, dict):
        found = (first_difference(kept.get(key), now.get(key), f"{path}.{key}".lstrip(".")) for key in kept | now)
        return next(filter(None, found), "")
    return f"{path} was {_brief(kept)}, and is now {_brief(now)}"


def _facts(record: Struct) -> dict[str, object]:
    return {name: value for name, value in asdict(record).items() if name not in _WORDING.get(type(record), ())}


def _brief(value: object) -> str:
    if isinstance(value, Struct | dict | list | tuple):
        return "there"
    return "absent" if value in (None, "") else str(value)
