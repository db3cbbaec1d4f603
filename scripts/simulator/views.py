"""What the command line, a workbook and a page say of each order, read as a user would read them."""

import json
import re
from contextlib import redirect_stdout, suppress
from decimal import Decimal
from html import unescape
from io import StringIO
from typing import Any

from loe.campaign import Campaign
from loe.cli import main
from loe.cli.terminal import Options


def ask(campaign: Campaign, *arguments: str) -> Any:
    """The command's JSON answer."""
    output = StringIO()
    folder = Options.folder
    with redirect_stdout(output), suppress(SystemExit):
        main(["-C", str(campaign.folder), *arguments, "--json"])
    Options.folder = folder
    answer = json.loads(output.getvalue(), parse_float=Decimal)
    assert not answer["problems"], answer["problems"]
    return answer


def results_sheet(campaign: Campaign, power: str) -> list[dict[str, str]]:
    """The rows for last month's orders, by column."""
    import openpyxl

    path = campaign.books.workbook(power, campaign.folder / "views")
    book = openpyxl.load_workbook(path, read_only=True)
    rows = [["" if cell is None else str(cell) for cell in row] for row in book["Results"].iter_rows(values_only=True)]
    book.close()
    header = next(row for row in rows if row[:2] == ["Row", "Order"])
    return [dict(zip(header, row, strict=False)) for row in rows if row and row[0].isdigit()]


def results_page(campaign: Campaign, power: str) -> list[str]:
    """The words of each of last month's orders. The pages are served within this process."""
    from fastapi.testclient import TestClient

    from loe.web.app import create_app

    link = ask(campaign, "links", "--base-url", "http://testserver")["powers"][power]
    page = TestClient(create_app(campaign.folder)).get(f"{link}/results")
    assert page.status_code == 200, f"the Results page answers {page.status_code}"
    orders = page.text.partition("</ol>")[0].split('<li class="order ')[1:]
    return [plain(unescape(re.sub(r"<[^>]*>", " ", order.partition(">")[2]))) for order in orders]


def plain(text: str) -> str:
    return " ".join(text.split())
