"""Plays every stored act again from its inputs, and compares what comes out with what was kept."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import pairwise

from loe import __version__
from loe.campaign.services.undo import reversals, rewound
from loe.campaign.unit_of_work import UnitOfWork, take_entries
from loe.engine.acts import Undo
from loe.engine.model.records import Line
from loe.engine.model.world import GameConfig, World
from loe.ledger.audit import Findings
from loe.ledger.journal import Seal
from loe.rules.house import HouseRules
from loe.rules.problems import Problem, Refused
from loe.rules.text import join_with_and


def replay(uow: UnitOfWork, findings: Findings, progress: Callable[[str, int, int], None]) -> None:
    """Where another version of loe ran the act, a difference is only a warning."""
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
        month = act.apply(world, config)
        entries = take_entries(world)
        if month and month != uow.month_of(seal):
            yield "set of results"
    if entries != [line.entry for line in kept]:
        yield "set of entries"
    stored = uow.archive.world(record.snapshot)
    if (world.inbox, world) != (stored.inbox, stored):
        yield "snapshot"
