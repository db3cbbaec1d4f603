"""The example's workbooks, from the tables in catalogue.md, powers.md, year.md and extras.md.

The year is played while they are made, because two things in them come from the engine: the standing orders that a
player finds on the next form, and the ids of the moderator's questions.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias

from loe.campaign import Campaign, Upload
from loe.campaign.demo import start_demo
from loe.campaign.publication import month_tag
from loe.engine.model.situation import Question
from loe.rules.calendar import parse_turn
from loe.workbooks.layout import MODERATOR, MODERATOR_SHEETS, ORDERS, POWER, RULINGS
from loe.workbooks.write import template
from scripts.example.typed import Table, typed
from scripts.forms import rows

Chapter: TypeAlias = dict[str, Table]
"""The tables under one `#` heading, by their `##` headings."""

_MODERATORS = [sheet.name for sheet in MODERATOR_SHEETS]


def example_sheets() -> dict[str, bytes]:
    """By path within sheets/."""
    powers = [_power(name, tables) for name, tables in _chapters("powers.md").items()]
    files = {"template.xlsx": template()} | {f"powers/{file.name}": file.data for file in powers}
    extras = [_power(name, tables) for name, tables in _chapters("extras.md").items()]
    files |= {f"extras/{file.name}": file.data for file in extras}
    [catalogue] = [Upload(f"{name}.xlsx", typed(tables)) for name, tables in _chapters("catalogue.md").items()]
    files[catalogue.name] = catalogue.data
    with TemporaryDirectory() as folder:
        campaign = start_demo(Path(folder), catalogue, sorted(powers), publish=False)
        for turn, tables in _chapters("year.md").items():
            sent = _month(campaign, turn, tables)
            campaign.turn(sent, allow_missing=True)
            files |= dict(sent)
    return files


def _chapters(name: str) -> dict[str, Chapter]:
    def under(mark: str, text: str) -> dict[str, str]:
        _, *parts = re.split(rf"^{mark} (.+)$", text, flags=re.MULTILINE)
        return dict(zip(parts[::2], parts[1::2], strict=True))

    text = re.sub(r"^\|[-|]+\|\n", "", Path(__file__).with_name(name).read_text("utf-8"), flags=re.MULTILINE)
    return {
        title: {heading: rows(table) for heading, table in under("##", body).items()}
        for title, body in under("#", text).items()
    }


def _power(name: str, tables: Chapter) -> Upload:
    [labels] = tables.pop(POWER.name, [{}])
    return Upload(f"{name}.xlsx", typed({POWER.name: [{"Name": name, **labels}], **tables}))


def _month(campaign: Campaign, turn: str, tables: Chapter) -> list[Upload]:
    decisions = {name: tables.pop(name) for name in _MODERATORS if name in tables}
    tag, sent = month_tag(parse_turn(turn)), []
    for name, orders in tables.items():
        standing = [dict[str, object](row.cells) for row in campaign.power_view(name).power.standing]
        sheets: Chapter = {POWER.name: [{"Name": name, "Turn": turn}], ORDERS.name: [*standing, *orders]}
        sent.append(Upload(f"{tag}/{name}.xlsx", typed(sheets)))
    if RULINGS.name in decisions:
        asked = campaign.turn(sent, dry_run=True).value.questions
        decisions[RULINGS.name] = [_ruling(row, asked) for row in decisions[RULINGS.name]]
    if decisions:
        sent.append(Upload(f"moderator/{tag}.xlsx", typed(decisions | {MODERATOR.name: [{"Turn": turn}]})))
    return sent


def _ruling(row: dict[str, object], asked: Sequence[Question]) -> dict[str, object]:
    """`About` picks that power's question by some words of its facts."""
    about = str(row.pop("About"))
    found = [question for question in asked if question.power == row["Power"] and about in question.facts]
    if len(found) != 1:
        raise LookupError(f"{len(found)} questions of {row['Power']} are about '{about}', among {asked}")
    return {"Question": found[0].id, "Facts": found[0].facts, **row}
