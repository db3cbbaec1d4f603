"""Every workbook that loe writes, it reads."""

from collections.abc import Callable, Iterable
from pathlib import Path

from loe import player
from loe.campaign import Campaign, Problem, Refused
from loe.engine.model.power import Power
from scripts.simulator.files import as_csv
from scripts.simulator.laws.law import Broken, Case, Law
from scripts.simulator.twins import answer_mildly, copy_of

_MANY_CASTINGS = 3_000


class ReadsWhatItWrites(Law):
    """The moderator's workbook and one power's, before the turn and after it. Now and then the month is a huge one."""

    name = "reading"
    share = 0.02

    def check(self, case: Case) -> None:
        power = case.chance.choice([power for power in case.after.playing if power.id in case.month.reports])
        with copy_of(case.unplayed) as twin:
            name = case.before.powers[power.id].name
            if case.chance.happens(0.05) and _flood(twin, case.before.powers[power.id]):
                case.tally[self.name, "huge months"] += 1
            earlier = twin.books.workbook(name, twin.folder / "before")
            _require(earlier, "check", lambda: _check(earlier))
            briefing = Campaign(twin.folder).turn(dry_run=True).files.moderator
            assert briefing
            _require(briefing, "apply", lambda: _apply(twin, briefing))

            twin.turn(allow_missing=True)
            path = twin.books.workbook(name, twin.folder / "after")
            _require(path, "check", lambda: _check(path))
            is_first_run = len(case.month.reports[power.id].secrets) == 1
            against = [earlier] if is_first_run else []
            _require(path, "verify", lambda: player.verify(path, *against).problems)
            _require(path, "audit", lambda: twin.books.compare(path).problems)
            _require(path, "submit", lambda: _submit(twin, path))
        case.tally[self.name, "workbooks"] += 3


def _require(path: Path, command: str, read: Callable[[], Iterable[Problem]]) -> None:
    try:
        problems = list(read())
    except Refused as refusal:
        problems = list(refusal.problems)
    if problems:
        raise Broken(f"loe {command} finds fault with {path.name}, as loe wrote it", *map(str, problems[:3]))


def _check(path: Path) -> list[Problem]:
    return [warning for warning in player.check(path).warnings if warning.code.startswith("unread")]


def _apply(twin: Campaign, path: Path) -> list[Problem]:
    before = twin.status().value
    twin.apply(path)
    return [] if twin.status().value == before else [Problem("changed", "unedited, it changed the campaign")]


def _submit(twin: Campaign, path: Path) -> list[Problem]:
    [receipt] = twin.submit([path])
    world = twin.status().value
    proposals = world.submission(world.power(receipt.power)).proposals
    return [Problem("changed", f"unedited, it proposes: {change.text}") for change in proposals]


def _flood(twin: Campaign, power: Power) -> bool:
    """Adds thousands of free castings with dice, if the power has a mage for them."""
    mage = next((mage for mage in power.mages.values() if mage.module and mage.status == "active"), None)
    if mage:
        order = {"Action": "cast", "Mage": mage.name, "Magic": f"{min(mage.magic)} 1", "Quantity": "1000"}
        twin.submit([as_csv("flood", [order] * (_MANY_CASTINGS // 1000))], power=power.name, add=True)
        answer_mildly(twin)
    return mage is not None
