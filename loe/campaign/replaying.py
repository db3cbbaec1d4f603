"""Plays every stored act again from its inputs, and compares what comes out with what was kept."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import pairwise

from loe import __version__
from loe.campaign.correcting import reversals, rewound
from loe.campaign.desk import Desk, take_entries
from loe.ledger.audit import Findings
from loe.ledger.journal import Seal
from loe.rules.house import HouseRules
from loe.rules.problems import Problem, Refused
from loe.rules.text import listing
from loe.turn.acts import Undo
from loe.turn.records import Line
from loe.turn.world import Referee, World


def replay(desk: Desk, findings: Findings, progress: Callable[[str, int, int], None]) -> None:
    """Where another version of loe ran the act, a difference is only a warning."""
    seals, lines = desk.journal.seals(), desk.journal.lines(undone=True)
    line = next(lines, None)
    standing: list[Line] = []
    for done, (before, seal) in enumerate(pairwise(seals)):
        progress("Replaying", done, len(seals))
        kept = []
        while line and line.number < seal.number:
            kept.append(line)
            line = next(lines, None)
        try:
            differing = listing(_differences(desk, desk.world_at(before.number), seal, kept, standing))
        except Refused as refusal:
            differing = f"outcome ({refusal})"
        findings.replayed += 1
        if differing:
            version = desk.archive.record(seal.record).version
            message = f"played again, entry {seal.number} ({seal.memo}) gives a different {differing}"
            if version == __version__:
                findings.fault("replay-differs", message)
            else:
                findings.warnings.append(Problem("replay-differs", f"{message}; loe {version} ran it"))


def _differences(desk: Desk, world: World, seal: Seal, kept: list[Line], standing: list[Line]) -> Iterator[str]:
    """`standing` holds the entries so far that no undo has taken back, and is brought up to date."""
    act, record = desk.act_of(seal), desk.archive.record(seal.record)
    if isinstance(act, Undo):
        first = bisect_right(standing, act.back_to, key=lambda line: line.number)
        undone, standing[first:] = standing[first:], []
        world, entries = rewound(desk, act, world), reversals(undone, act)
    else:
        standing += kept
        referee = Referee(desk.archive.get(record.rules, HouseRules), desk.tables_of(world), desk.journal.seed)
        month = act.apply(world, referee)
        entries = take_entries(world)
        if month and month != desk.month_of(seal):
            yield "set of results"
    if entries != [line.entry for line in kept]:
        yield "set of entries"
    stored = desk.archive.world(record.snapshot)
    if (world.inbox, world) != (stored.inbox, stored):
        yield "snapshot"
