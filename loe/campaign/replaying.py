"""Plays every stored act again from its inputs, and compares what comes out with what was kept."""

from collections.abc import Callable, Iterator
from itertools import pairwise

from loe import __version__
from loe.campaign.correcting import rewound
from loe.campaign.desk import Desk, take_entries
from loe.ledger.audit import Findings
from loe.ledger.journal import Seal
from loe.rules.house import HouseRules
from loe.rules.problems import Problem, Refused
from loe.rules.text import listing
from loe.turn.acts import Undo
from loe.turn.records import Entry
from loe.turn.world import Referee, World


def replay(desk: Desk, findings: Findings, progress: Callable[[str, int, int], None]) -> None:
    """Where another version of loe ran the act, a difference is only a warning."""
    seals, lines = desk.journal.seals(), desk.journal.lines(undone=True)
    line = next(lines, None)
    for done, (before, seal) in enumerate(pairwise(seals)):
        progress("Replaying", done, len(seals))
        kept = []
        while line and line.number < seal.number:
            kept.append(line.entry)
            line = next(lines, None)
        try:
            differing = listing(_differences(desk, desk.world_at(before.number), seal, kept))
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


def _differences(desk: Desk, world: World, seal: Seal, kept: list[Entry]) -> Iterator[str]:
    act, record = desk.act_of(seal), desk.archive.record(seal.record)
    if isinstance(act, Undo):
        world = rewound(desk, act, world)
    else:
        referee = Referee(desk.archive.get(record.rules, HouseRules), desk.tables_of(world), desk.journal.seed)
        month = act.apply(world, referee)
        if take_entries(world) != kept:
            yield "set of entries"
        if month and month != desk.month_of(seal):
            yield "set of results"
    stored = desk.archive.world(record.snapshot)
    if (world.inbox, world) != (stored.inbox, stored):
        yield "snapshot"
