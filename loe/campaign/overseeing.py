"""The use cases of the moderator's link."""

from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import Any, TypeVar
from zipfile import ZipFile

from msgspec import Struct

from loe.campaign import links, publishing
from loe.campaign.api import Campaign, Outcome
from loe.campaign.desk import Desk
from loe.campaign.intake import Upload
from loe.campaign.portal import Past, Portal, View, past, view
from loe.rules.calendar import show_turn
from loe.rules.problems import Problem, Refused
from loe.turn.month import Month
from loe.turn.world import World
from loe.workbooks.dossier import Briefing

T = TypeVar("T")


class Story(Struct, frozen=True):
    """The world, and the events and changes to places that have taken effect in its open month."""

    world: World
    happened: list[str]


class Sitting(Campaign):
    """A campaign that changes only while `turn` is open, so that a page left open cannot act on another month."""

    def __init__(self, folder: Path, turn: int) -> None:
        super().__init__(folder)
        self._expected = turn

    def _act(self, use_case: Callable[[Desk], T], **options: Any) -> Outcome[T]:
        def while_open(desk: Desk) -> T:
            if desk.world.turn != self._expected:
                then, now = show_turn(self._expected), show_turn(desk.world.turn)
                message = f"that page was shown while {then} was open, and now {now} is; look again before going on"
                raise Refused(Problem("wrong-turn", message))
            return use_case(desk)

        return super()._act(while_open, **options)


class Moderator:
    def __init__(self, portal: Portal) -> None:
        self._portal = portal

    def sitting(self, turn: int) -> Sitting:
        return Sitting(self._portal.folder.path, turn)

    def briefing(self) -> View[Briefing]:
        return self._view(publishing.briefing)

    def story(self) -> View[Story]:
        def read(desk: Desk) -> Story:
            seals = desk.journal.seals(turn=desk.world.turn)
            told = [s.memo for s in seals if s.act in ("happen", "chart") and not desk.journal.is_undone(s.number)]
            return Story(desk.world, told)

        return self._view(read)

    def results(self, turn: int | None = None) -> View[Past[Month]]:
        return self._view(lambda desk: past(desk, turn, desk.month))

    def links(self) -> View[dict[str, str]]:
        """Each power in play with its link's path, which is empty if it has none yet."""

        def read(desk: Desk) -> dict[str, str]:
            paths = links.paths(desk)
            return {power.name: paths.get(power.id, "") for power in desk.world.playing}

        return self._view(read)

    def renew_link(self, power: str) -> None:
        with self._portal.writing() as desk:
            links.renew(desk, desk.power(power).id)

    def workbooks(self) -> Upload:
        """A zip of every power's workbook for the open turn, and the moderator's."""
        from loe.workbooks.writing import moderator_workbook, power_workbook

        with self._portal.folder.desk() as desk:
            world, edition = desk.world, publishing.prepare(desk, desk.world.playing)
        names, month = publishing.file_names(world.powers.values(), world.turn), publishing.month_tag(world.turn)
        with ZipFile(packed := BytesIO(), "w") as archive:
            for dossier in edition.dossiers:
                archive.writestr(names[dossier.standpoint.power.id], power_workbook(dossier))
            archive.writestr(f"moderator-{month}.xlsx", moderator_workbook(edition.briefing))
        return Upload(f"workbooks-{month}.zip", packed.getvalue())

    def _view(self, read: Callable[[Desk], T]) -> View[T]:
        with self._portal.folder.desk() as desk:
            return view(desk, read(desk))
