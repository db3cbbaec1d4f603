"""Bringing powers in, and updating them. Files are held while their preview is read and their names are mapped."""

import re
import secrets
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, NamedTuple, NoReturn

from fastapi import APIRouter, Query, Response

from loe.campaign.api import Campaign, Outcome, Upload
from loe.campaign.site import records
from loe.campaign.site.links import issue_links
from loe.campaign.site.moderator import ModeratorService
from loe.rules.problems import Problem, Refused
from loe.rules.text import join_with_and
from loe.web.moderator.deciding import PREFIX, XLSX, files_or_text, lines_of
from loe.web.visits import Done, Posted, PostedInBulk, Visit, Visiting, download
from loe.workbooks.layout import POWER_SHEETS

if TYPE_CHECKING:
    from loe.campaign.services.imports import Imported

router = APIRouter(prefix=PREFIX)

_MAPPABLE = re.compile(r'--map "(?!YOURS=)([^"=]+)=')
_OURS = {sheet.name: [column.name for column in sheet.columns if not column.shown] for sheet in POWER_SHEETS}
_GONE = Problem("changed", "those files are no longer held: they have been imported, or must be chosen again")


class PendingImport(NamedTuple):
    """An import that has yet to be made."""

    id: str
    files: Sequence[Upload]
    update: bool
    power: str
    maps: list[str]

    def run(self, game: Campaign, *, reason: str = "", dry_run: bool = False) -> "Outcome[list[Imported]]":
        return game.import_powers(
            self.files, update=self.update, power=self.power, mapping=self.maps, reason=reason, dry_run=dry_run
        )


def _held(visit: Visit, id: str) -> Sequence[Upload]:
    return dict(tuple(visit.link.held)).get(id, ())


@router.get("/powers")
def powers(
    visit: Visiting,
    draft: str = "",
    update: str = "",
    power: str = "",
    maps: Annotated[list[str] | None, Query(alias="map")] = None,
) -> Response:
    if files := _held(visit, draft):
        return _preview(
            visit, PendingImport(draft, files, update=bool(update), power=power, maps=lines_of(*maps or ()))
        )
    if draft:
        visit.problems = [_GONE]
    return visit.page("moderator/powers.html", visit.site.page(lambda uow: uow.world))


def _preview(visit: Visit, draft: PendingImport) -> Response:
    view = visit.site.page(lambda uow: draft)
    try:
        outcome = draft.run(ModeratorService(visit.site).campaign_at(view.turn), dry_run=True)
    except Refused as refusal:
        visit.problems = refusal.problems
        outcome = Outcome([])
    messages = (problem.message for problem in (*visit.problems, *outcome.warnings))
    mapped = {line.rpartition("=")[0] for line in draft.maps}
    theirs = dict.fromkeys(name for message in messages for name in _MAPPABLE.findall(message) if name not in mapped)
    return visit.page("moderator/import.html", view, outcome=outcome, theirs=theirs, ours=_OURS)


@router.post("/powers")
def hold(visit: Visiting, form: PostedInBulk) -> Response:
    files = files_or_text(form, "pasted.txt")
    if not files:
        return visit.change(form, _ask_for_a_file, "/powers")
    id = secrets.token_hex(4)
    visit.link.held.append((id, files))
    return visit.lead_to(f"/powers?draft={id}{'&update=yes' if form.text('update') else ''}")


def _ask_for_a_file() -> NoReturn:
    raise Refused(Problem("no-files", "nothing came with the form; choose a file, or paste a power's text"))


@router.post("/import")
def import_powers(visit: Visiting, form: Posted) -> Response:
    def act() -> Done:
        draft = PendingImport(
            id=form.text("draft"),
            files=_held(visit, form.text("draft")),
            update=bool(form.text("update")),
            power=form.text("power"),
            maps=lines_of(form.text("map")),
        )
        if not draft.files:
            raise Refused(_GONE)
        outcome = draft.run(ModeratorService(visit.site).campaign_at(form.turn), reason=form.text("reason"))
        visit.link.held.remove((draft.id, draft.files))
        if draft.update:
            changes = [f"{each.power}: {change}" for each in outcome.value for change in each.changes]
            return Done("The update is made." if changes else "It changed nothing.", outcome.warnings, lines=changes)
        issue_links(visit.site)
        names = [each.power for each in outcome.value]
        told = f"{join_with_and(names)} {'has' if len(names) == 1 else 'have'} joined. Send each player their own link."
        return Done(told, outcome.warnings)

    return visit.change(form, act, "/powers" if form.text("update") else "/links")


@router.get("/template")
def template(visit: Visiting) -> Response:
    return download(records.blank_template(), XLSX)


@router.get("/workbook")
def workbook(visit: Visiting, power: str = "") -> Response:
    return download(records.workbook(visit.site, power), XLSX)
