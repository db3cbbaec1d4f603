"""Commands that start a campaign, bring things into it, and serve its pages."""

import signal
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from typer import Argument, Option

from loe.cli.terminal import CORES, PROGRESS, Map, Options, answer, campaign, date_json, emit, pick
from loe.reports.document import Bullets, Document
from loe.rules.amounts import show_amounts
from loe.rules.calendar import parse_turn, show_turn
from loe.rules.catalogue import Catalogue, Item
from loe.rules.problems import Problem, Refused, Unreadable
from loe.rules.text import plural


def demo(folder: Annotated[Path, Argument(metavar="DIR", help="A new folder for it.")] = Path("loe-demo")) -> None:
    """Play the example campaign for a year, and say which workbook to open."""
    from loe.campaign.demo import play_demo

    outcome = play_demo(folder, PROGRESS.update)
    lines = [*outcome.value, f"Open {next(iter(outcome.files.workbooks.values()))} to see what a player gets."]
    lines.append(f"Then try: loe -C {folder} status")
    answer(outcome, {"folder": folder}, lines)


def init(
    folder: Annotated[Path, Argument(metavar="DIR", help="The folder for the new campaign.")],
    start: Annotated[str, Option(help="The first month to be played.")] = "Y1 M1",
    rules: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="A house rule; campaign.toml lists them all.")
    ] = None,
    name: Annotated[str, Option(help="The campaign's name, if not the folder's.")] = "",
) -> None:
    """Start a campaign."""
    from loe.campaign import Campaign

    Campaign.create(folder, start=start, rules=rules or (), name=name)
    turn = parse_turn(start)
    lines = [
        f"Started a campaign in {folder}, open for {show_turn(turn)}. Its house rules are in campaign.toml there.",
        f"Next: fill in a copy of `loe template power.xlsx` for each power, then `loe -C {folder} import FILE...`",
    ]
    emit({"folder": folder, **date_json(turn)}, lines)


def import_powers(
    files: Annotated[
        list[Path], Argument(metavar="FILE...", help="Each a workbook, CSV, wiki page or post. - is standard input.")
    ],
    update: Annotated[
        bool,
        Option(
            "--update", help="Replace a power that has not played yet. Later, change its mages, designs and income."
        ),
    ] = False,
    power: Annotated[str, Option(metavar="NAME", help="The power's name, if its file does not give it.")] = "",
    maps: Map = None,
    reason: Annotated[str, Option(help="Why. It goes into the ledger and the power's workbook.")] = "",
    dry_run: Annotated[bool, Option("--dry-run", help="Show what would happen, and change nothing.")] = False,
) -> None:
    """Add powers from their files, show each as it was read, and write its first order form."""

    outcome = campaign().import_powers(
        files, update=update, power=power, mapping=maps or (), reason=reason, dry_run=dry_run
    )
    lines: list[str | Document] = ["A dry run: nothing was changed."] if dry_run else []
    for each in outcome.value:
        joins = f"{each.power} {'would join' if dry_run else 'joins'} the campaign."
        title = f"{each.power}: {plural(len(each.changes), 'change')}" if update else joins
        profile = each.profile.document().blocks if each.profile else ()
        lines.append(Document(title, [Bullets.of(each.changes if update else ()), *profile]))
    powers = {each.power: pick(each, "changes", "profile", starting_army="army") for each in outcome.value}
    answer(outcome, {"powers": powers}, lines)


def table(
    name: Annotated[str, Argument(help="Which table, as in aethyr-severe or wild-destruction.")],
    file: Annotated[Path, Argument(help="CSV, xlsx or ods with Roll and Result columns, or a Foundry RollTable.")],
) -> None:
    """Import a result table that a module's text points to."""
    outcome = campaign().import_table(name, file)
    imported = outcome.value
    lines = [f"Imported {imported.name}, with {plural(len(imported.entries), 'result')}."]
    answer(outcome, {"table": imported.name, "results": len(imported.entries)}, lines)


def catalogue(
    file: Annotated[
        Path | None, Argument(help="xlsx, ods or CSV with a Catalogue sheet. With none, it is only shown.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Check the file, and change nothing.")] = False,
) -> None:
    """Import what powers can hold and buy, in place of any earlier catalogue."""
    if file is None:
        items = campaign().catalogue()
        lines = [_item_line(item) for item in items.values()] or ["There is no catalogue; give this command its file."]
        emit(_catalogue_json(items), lines)
        return
    outcome = campaign().import_catalogue(file, dry_run=dry_run)
    count = plural(len(outcome.value), "item")
    headline = f"A dry run: the catalogue would have {count}." if dry_run else f"The catalogue has {count}."
    lines = [headline, *(f"  {_item_line(item)}" for item in outcome.value.values())]
    answer(outcome, _catalogue_json(outcome.value), lines)


def _item_line(item: Item) -> str:
    facts = (
        "only granted" if item.price is None else f"costs {show_amounts(item.price)}",
        f"takes {plural(item.months, 'month')}" if item.months else "",
        item.gives,
        f"needs {item.needs}" if str(item.needs) else "",
        "" if item.limit is None else f"at most {item.limit}",
    )
    return f"{item.name}: {'; '.join(filter(None, facts))}"


def _catalogue_json(items: Catalogue) -> dict[str, Any]:
    return {"items": {item.name: _item_json(item) for item in items.values()}}


def _item_json(item: Item) -> dict[str, Any]:
    flows = pick(item, "yearly_income", "monthly_income", "yearly_upkeep", "monthly_upkeep")
    words = {"effects": [str(effect) for effect in item.effects], "needs": str(item.needs)}
    return pick(item, "price", "months", "limit") | flows | words


_HOST = "127.0.0.1"
_PORT = 8000
_WEB_EXTRA = ("fastapi", "jinja2", "python_multipart", "uvicorn")


def serve(
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes any free port.")] = _PORT,
    host: Annotated[str, Option(metavar="H", help="The address to listen on.")] = _HOST,
) -> None:
    """Serve the campaign's web pages, for its players and its moderator. In an empty folder, set one up."""
    if not all(map(find_spec, _WEB_EXTRA)):
        message = (
            'the web pages need the web extra; in the folder that you installed loe from, run: pip install ".[web]" '
            '(or, from its git address: pip install "loe[web] @ git+ADDRESS")'
        )
        raise Refused(Problem("no-web-extra", message))
    from loe.web.app import serve as run

    def announce(url: str, setup: str) -> None:
        serving = f"Serving at {url}; stop with Ctrl+C."
        if setup:
            invitation = "There is no campaign here yet. To set one up, open this address, and keep it to yourself:"
            emit({"url": url, "setup": setup}, [serving, invitation, setup])
        else:
            emit({"url": url}, [serving, f"For the private links, run: loe links --base-url {url}"])

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Stop as for Ctrl+C, which ends any workers tidily.
    run(Options.folder, host, port, announce, CORES)


def links(
    base_url: Annotated[
        str, Option(metavar="URL", help="The address at which players reach the pages.")
    ] = f"http://{_HOST}:{_PORT}",
    replace: Annotated[str, Option(metavar="POWER|moderator", help="Make a new link for one that has leaked.")] = "",
) -> None:
    """Show each power's private link to the web pages, and the moderator's."""
    base = _address(base_url)
    issued = campaign().links(replace)
    powers = {name: base + path for name, path in issued.powers.items()}
    lines = [f"The old link of {replace} no longer works."] if replace else []
    lines += [f"{name}: {url}" for name, url in powers.items()]
    lines += [f"\nYours, as the moderator: {base}{issued.moderator}", "Send each player only their own, in private."]
    emit({"powers": powers, "moderator": base + issued.moderator}, lines)


def _address(text: str) -> str:
    advice = Unreadable(f"'{text}' is not a web address; write it as in https://example.org/loe")
    try:
        parts = urlsplit(text)
    except ValueError:
        raise advice from None
    if parts.scheme not in ("http", "https") or not parts.netloc or parts.query or parts.fragment:
        raise advice
    return text.rstrip("/")
