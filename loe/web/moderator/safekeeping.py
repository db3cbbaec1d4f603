"""Audits and backups."""

from fastapi import APIRouter, Request, Response

from loe.campaign import Campaign
from loe.campaign.site import records
from loe.campaign.site.setting_up import restore_campaign
from loe.rules.problems import Problem, Refused, refuse_if
from loe.web.moderator.deciding import PREFIX
from loe.web.moderator.own_link import PostedBackup, change_own_link
from loe.web.visits import Done, Posted, Visit, Visiting, download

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
def restore(request: Request, secret: str, form: PostedBackup) -> Response:
    """The backup of another campaign brings its own links, and this one then opens nothing."""

    def act(visit: Visit) -> Done:
        if not form.text("replace"):
            raise Refused(Problem("exists", "a backup replaces this campaign; tick the box to say that you mean it"))
        warnings = restore_campaign(visit.site, form.chosen("a backup"), replace=True)
        return Done("The backup is restored. The campaign that was here is kept in its backups folder.", warnings)

    return change_own_link(request, secret, form, act)
