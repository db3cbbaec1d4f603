"""The campaign's records: budgets, exports, the audit and backups."""

from functools import partial

from fastapi import Request, Response

from loe.campaign import Campaign, queries
from loe.campaign.services.backups import RestorePreview
from loe.rules.problems import refuse_if
from loe.web import guards
from loe.web.moderator.links import PostedRenewal, change_own_link
from loe.web.visits import Done, ModeratorRouter, PostedBackup, PostedForm, Visit, Visiting, download

router = ModeratorRouter()
router.show("/exports", "moderator/exports.html", queries.power_names)
router.show("/audit", "moderator/audit.html", queries.world)
router.show("/backups", "moderator/backups.html", queries.world)
router.show("/budgets", "moderator/budgets.html", queries.ChosenBudget, "power", "year")
router.offer("/backup", lambda campaign: campaign.downloads.written_by(campaign.backup))


@router.get("/report")
def report(visit: Visiting, power: str = "") -> Response:
    """Show one power's private month, to post: by default the first power's."""
    view = visit.campaign.page(queries.power_names)
    if not view.subject:
        return visit.lead_to("/powers")
    forecast = visit.campaign.books.forecast(power or view.subject[0])
    return visit.page("moderator/report.html", view, layout="moderator/base.html", forecast=forecast)


@router.get("/budgets-file")
def download_budgets(visit: Visiting, power: str = "", year: str = "") -> Response:
    """Download budgets as CSV."""
    export = partial(visit.campaign.books.export_budgets, power=power, year=year or None)
    return download(visit.campaign.downloads.written_by(export))


@router.get("/ledger")
def download_ledger(visit: Visiting, format: str = "csv", power: str = "", undone: str = "") -> Response:
    """Download the ledger in that format."""
    export = partial(visit.campaign.books.export, format, power=power, undone=bool(undone))
    return download(visit.campaign.downloads.written_by(export))


@router.change("/audit")
def audit(campaign: Campaign, form: PostedForm) -> Done:
    """Audit the ledger, and compare a workbook or a budget with it if one is sent."""
    found = campaign.audit(replay=form.has("replay"))
    refuse_if(found.problems)
    replayed = f", and {found.replayed:,} acts play again to the same result" if found.replayed else ""
    sound = f"The books are sound: {found.entries:,} entries and {found.documents:,} documents{replayed}."
    compared = campaign.books.compare(form.files[0], power=form.text("power")) if form.files else None
    return Done(sound, found.warnings, result=compared)


@router.post("/backups")
def try_backup(visit: Visiting, form: PostedBackup) -> Response:
    """Hold a backup, and say what restoring it would do."""

    def act() -> Done:
        backup = form.chosen("a backup")
        preview = visit.campaign.page(RestorePreview, backup, guards.UNPACKED_BACKUP_BYTES).subject
        return Done("The backup is sound. Nothing has changed yet.", result=(visit.link.hold([backup]), preview))

    return visit.change(form, act)


@router.post("/restore")
def restore(request: Request, secret: str, form: PostedRenewal) -> Response:
    """Restore the held backup over this campaign. That of another campaign brings its own links, and ends this one."""

    def act(visit: Visit) -> Done:
        backup = visit.link.files(form.text("held"))[0]
        warnings = request.app.state.site.restore(backup, replace=True, keep_dice=form.has("keep_dice"))
        visit.link.held.clear()
        return Done("The backup is restored. The campaign that was here is kept in its backups folder.", warnings)

    return change_own_link(request, secret, form, act)
