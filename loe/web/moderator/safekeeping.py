"""Audits and backups."""

from fastapi import APIRouter, Response

from loe.campaign import Campaign
from loe.campaign.site import records
from loe.campaign.site.links import issue_links
from loe.campaign.site.setting_up import restore_campaign
from loe.rules.problems import Problem, Refused, refuse_if
from loe.web.moderator.deciding import PREFIX, move_to
from loe.web.visits import Done, Posted, PostedBackup, Visiting, download

router = APIRouter(prefix=PREFIX)


@router.get("/audit")
def audit_page(visit: Visiting) -> Response:
    return visit.page("moderator/audit.html", visit.site.page(lambda uow: None))


@router.post("/audit")
def audit(visit: Visiting, form: Posted) -> Response:
    def act() -> Done:
        game = Campaign(visit.site.path)
        found = game.audit(replay=bool(form.text("replay")))
        refuse_if(found.problems)
        replayed = f", and {found.replayed:,} acts play again to the same result" if found.replayed else ""
        told = f"The books are sound: {found.entries:,} entries and {found.documents:,} documents{replayed}."
        return Done(told, found.warnings, result=game.books.compare(form.file) if form.file else None)

    return visit.change(form, act, "/audit")


@router.get("/backups")
def backups(visit: Visiting) -> Response:
    return visit.page("moderator/backups.html", visit.site.page(lambda uow: None))


@router.get("/backup")
def backup(visit: Visiting) -> Response:
    return download(records.backup(visit.site), "application/zip")


@router.post("/restore")
def restore(visit: Visiting, form: PostedBackup) -> Response:
    def act() -> Done:
        if not form.text("replace"):
            raise Refused(Problem("exists", "a backup replaces this campaign; tick the box to say that you mean it"))
        warnings = restore_campaign(visit.site, form.chosen("a backup"), replace=True)
        # The backup of another campaign brings its own links, and this one then opens nothing.
        move_to(visit, issue_links(visit.site).moderator)
        return Done("The backup is restored. The campaign that was here is kept in its backups folder.", warnings)

    return visit.change(form, act, "/links")
