"""Plays every stored act again from its inputs, and compares what comes out with what was kept.

It compares facts and not words, so a message that a later version has reworded is no difference.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from loe import __version__
from loe.campaign.services.undo import reversals, rewound
from loe.campaign.unit_of_work import UnitOfWork, take_entries
from loe.engine.acts import Settle, Turn, Undo
from loe.engine.model.event_records import EventRecord
from loe.engine.model.holdings import Build
from loe.engine.model.questions import Question
from loe.engine.model.records import Entry, Line, Notice, Release, Result
from loe.engine.model.world import GameConfig, World
from loe.engine.old_formats import approve_what_was_not_asked, with_lists
from loe.engine.phases.month import Month
from loe.ledger.audit import Findings
from loe.ledger.journal import Seal
from loe.rules.house import HouseRules
from loe.rules.problems import Problem, Refused
from loe.rules.text import join_with_and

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


def replay(uow: UnitOfWork, findings: Findings, progress: Callable[[str, int, int], None]) -> None:
    """Notes each act whose facts come out differently.

    Where another version of loe ran the act, a difference is only a warning.
    """
    seals = uow.journal.seals()
    lines = uow.journal.lines(undone=True)
    line = next(lines, None)
    standing: list[Line] = []
    for done, (before, seal) in enumerate(pairwise(seals)):
        progress("Replaying", done, len(seals))
        kept = []
        while line and line.number < seal.number:
            kept.append(line)
            line = next(lines, None)
        try:
            differing = join_with_and(_differences(uow, uow.world_at(before.number), seal, kept, standing))
        except Refused as refusal:
            differing = f"outcome ({refusal})"
        findings.replayed += 1
        if differing:
            version = uow.archive.record(seal.record).version
            message = f"played again, entry {seal.number} ({seal.memo}) gives a different {differing}"
            if version == __version__:
                findings.fault("replay-differs", message)
            else:
                findings.warnings.append(Problem("replay-differs", f"{message}; loe {version} ran it"))


def _differences(uow: UnitOfWork, world: World, seal: Seal, kept: list[Line], standing: list[Line]) -> Iterator[str]:
    """`standing` holds the entries so far that no undo has taken back, and is brought up to date."""
    act = uow.act_of(seal)
    record = uow.archive.record(seal.record)
    if isinstance(act, Undo):
        first = bisect_right(standing, act.back_to, key=lambda line: line.number)
        undone = standing[first:]
        del standing[first:]
        world = rewound(uow, act, world)
        entries = reversals(undone, act)
    else:
        standing += kept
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
