"""Any power's budget, and the books as files."""

from fastapi import APIRouter, Response

from loe.campaign.site.books import budgets_file, chosen_budget, ledger_file, power_names
from loe.web.moderator.deciding import PREFIX
from loe.web.visits import Visiting, download

router = APIRouter(prefix=PREFIX)


@router.get("/budgets")
def budgets(visit: Visiting, power: str = "", year: str = "") -> Response:
    return visit.page("moderator/budgets.html", chosen_budget(visit.site, power, year))


@router.get("/budgets-file")
def download_budgets(visit: Visiting, power: str = "", year: str = "") -> Response:
    return download(budgets_file(visit.site, power, year), "text/csv")


@router.get("/exports")
def exports(visit: Visiting) -> Response:
    return visit.page("moderator/exports.html", power_names(visit.site))


@router.get("/ledger")
def download_ledger(visit: Visiting, format: str = "csv", power: str = "", undone: str = "") -> Response:
    file = ledger_file(visit.site, format, power, undone=bool(undone))
    return download(file, "text/csv" if format == "csv" else "text/plain")
