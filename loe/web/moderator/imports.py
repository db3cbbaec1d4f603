"""What the game is played with: importing powers, the catalogue and result tables, and the house rules."""

from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlencode

from fastapi import Response

from loe.campaign import Campaign, queries
from loe.campaign.api import Outcome, Upload
from loe.campaign.services.house_rules import RuleForm
from loe.modules.table_import import table_names
from loe.rules import limits
from loe.rules.problems import Problem, Refused
from loe.rules.remedies import Remap
from loe.rules.text import join_with_and, plural
from loe.web import guards
from loe.web.visits import GONE, Done, ModeratorRouter, PostedForm, PostedInBulk, Visit, Visiting, download, lines_of
from loe.workbooks.layout import POWER_SHEETS
from loe.workbooks.read.spreadsheet import open_spreadsheet

if TYPE_CHECKING:
    from loe.campaign.services.imports import Imported

router = ModeratorRouter()
router.show("/catalogue", "moderator/catalogue.html", lambda uow: uow.world.catalogue)
router.offer("/catalogue-sheet", lambda campaign: campaign.downloads.catalogue())
router.offer("/template", lambda campaign: campaign.downloads.template())

_OURS = {sheet.name: [column.name for column in sheet.columns if not column.shown] for sheet in POWER_SHEETS}
_MOST_MENDED = 200_000
"""Bytes of text. A longer file is mended where it was made."""


class PendingImport(NamedTuple):
    """An import whose files are held while its preview is read and its names are mapped."""

    id: str
    files: list[Upload]
    update: bool
    power: str
    maps: list[str]
    reason: str

    @property
    def address(self) -> str:
        """The page of its preview."""
        query = {"draft": self.id, "update": "yes" if self.update else "", "power": self.power, "reason": self.reason}
        return f"/powers?{urlencode(query | {'map': self.maps}, doseq=True)}"

    def run(self, campaign: Campaign, *, dry_run: bool = False) -> "Outcome[list[Imported]]":
        """Make the import, or try it."""
        return campaign.import_powers(
            self.files, update=self.update, power=self.power, mapping=self.maps, reason=self.reason, dry_run=dry_run
        )


@router.get("/powers")
def powers(visit: Visiting, draft: str = "", update: str = "", power: str = "", reason: str = "") -> Response:
    """Show the powers, or the preview of a pending import."""
    if files := visit.link.held.get(draft):
        maps = lines_of(*visit.request.query_params.getlist("map"))
        return _preview(visit, PendingImport(draft, files, bool(update), power, maps, reason))
    if draft:
        visit.problems = [GONE]
    return visit.page("moderator/powers.html", visit.campaign.page(queries.world))


def _preview(visit: Visit, draft: PendingImport) -> Response:
    view = visit.campaign.page(lambda uow: draft)
    visit.typed = {}  # The draft has it all, with the choices among its mappings.
    try:
        outcome = draft.run(visit.campaign.during(view.turn), dry_run=True)
    except Refused as refusal:
        visit.problems = refusal.problems
        outcome = Outcome([])
    remedies = (problem.remedy for problem in (*visit.problems, *outcome.warnings))
    mapped = {"", *(line.rpartition("=")[0] for line in draft.maps)}
    remaps = {each.theirs: each for each in remedies if isinstance(each, Remap) and each.theirs not in mapped}
    likely = {name: [ours for ours in remap.ours if ours and not ours.isupper()] for name, remap in remaps.items()}
    texts = {number: text for number, file in enumerate(draft.files) if (text := _text_of(file))}
    return visit.page("moderator/import.html", view, outcome=outcome, theirs=likely, ours=_OURS, texts=texts)


def _text_of(file: Upload) -> str:
    """The text of a file that can be mended in the preview, or nothing."""
    with suppress(Refused):
        if len(file.data) <= _MOST_MENDED:
            return open_spreadsheet(*file).text or ""
    return ""


@router.post("/powers")
def hold_files(visit: Visiting, form: PostedInBulk) -> Response:
    """Keep the files of an import, and lead to its preview."""
    files = form.files_or_text("pasted.txt")
    if not files:
        message = "nothing came with the form; choose a file, or paste a power's text"
        return visit.refuse(form, [Problem("no-files", message)])
    return visit.lead_to(f"/powers?draft={visit.link.hold(files)}{'&update=yes' if form.has('update') else ''}")


@router.post("/import")
def import_powers(visit: Visiting, form: PostedInBulk) -> Response:
    """Keep the text and the choices as the preview's form has them, and make the import or preview it again."""
    id = form.text("draft")
    held = visit.link.held.get(id, [])
    for number, file in enumerate(held):
        text = form.fields.get(f"text-{number}")
        if text is not None and text.splitlines() != _text_of(file).splitlines():
            held[number] = Upload(file.name, text.encode())
    maps = lines_of(*(value for name, value in form.fields.items() if name.partition("-")[0] == "map"))
    draft = PendingImport(id, held, form.has("update"), form.text("power"), maps, form.text("reason"))
    if form.text("preview"):
        return visit.lead_to(draft.address)

    def act() -> Done:
        if not draft.files:
            raise Refused(GONE)
        outcome = draft.run(visit.campaign.during(form.turn))
        del visit.link.held[id]
        if draft.update:
            changes = [f"{each.power}: {change}" for each in outcome.value for change in each.changes]
            return Done("The update is made." if changes else "It changed nothing.", outcome.warnings, lines=changes)
        visit.campaign.links()
        names = [each.power for each in outcome.value]
        told = f"{join_with_and(names)} {'has' if len(names) == 1 else 'have'} joined. Send each player their own link."
        return Done(told, outcome.warnings)

    return visit.change(form, act, "/powers" if draft.update else "/links", back=draft.address if held else "/powers")


@router.get("/workbook")
def workbook(visit: Visiting, power: str = "") -> Response:
    """That power's workbook or, with no name, the moderator's."""
    downloads = visit.campaign.downloads
    return download(downloads.power_workbook(power) if power else downloads.moderator_workbook())


@router.change("/catalogue")
def import_catalogue(campaign: Campaign, form: PostedForm) -> Done:
    """Import a catalogue, or try it."""
    outcome = campaign.import_catalogue(form.chosen("your catalogue"), dry_run=form.has("dry_run"))
    count = plural(len(outcome.value), "item")
    if form.has("dry_run"):
        return Done(f"It would have {count}. Nothing has changed yet.", outcome.warnings, result=outcome.value)
    return Done(f"The catalogue has {count}.", outcome.warnings)


@router.get("/tables")
def tables(visit: Visiting) -> Response:
    """Show the result tables."""
    view = visit.campaign.page(lambda uow: uow.tables_of(uow.world))
    return visit.page("moderator/tables.html", view, wanted=table_names(), upwards=limits.NUMBER)


@router.change("/tables")
def import_table(campaign: Campaign, form: PostedForm) -> Done:
    """Import a result table."""
    outcome = campaign.import_table(form.text("name"), form.chosen("a table"))
    table = outcome.value
    return Done(f"Imported {table.name}, with {plural(len(table.entries), 'result')}.", outcome.warnings)


@router.get("/rules")
def house_rules(visit: Visiting) -> Response:
    """Show the form of house rules."""
    if any(problem.code == "changed" for problem in visit.problems):
        visit.typed = {}  # Filled in again, an older form would take back whatever was changed since.
    return visit.page("moderator/house_rules.html", visit.campaign.page(RuleForm))


@router.change("/rules", allowed=guards.IN_BULK)
def save_rules(campaign: Campaign, form: PostedForm) -> Done:
    """Save the house rules."""
    if changes := campaign.change_rules(form.fields):
        return Done("The change counts from now on.", lines=changes)
    return Done("The rules were like that already, so nothing changed.")
