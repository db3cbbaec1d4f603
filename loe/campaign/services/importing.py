"""Adding powers, changing them, and importing result tables."""

from collections.abc import Iterable, Iterator

from msgspec import Struct, field
from msgspec.structs import replace

from loe.campaign.services.identifying import check_turn
from loe.campaign.services.intake import File, Opened, collecting, load, open_files
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.acts import ImportTable, Join, Update
from loe.engine.model.changes import differences
from loe.engine.model.power import Power
from loe.modules.table_import import Table, table_from_foundry, table_from_rows, warn_if_unreached
from loe.rules.amounts import Amounts, total
from loe.rules.artificing import highest_level, quote_starting_army
from loe.rules.calendar import year_of
from loe.rules.numbers import show
from loe.rules.problems import Problem, Refused, refuse_if
from loe.rules.text import fold, unknown
from loe.rules.units import Kind
from loe.workbooks.formats import open_spreadsheet
from loe.workbooks.layout import TABLE
from loe.workbooks.reading.returned import Header, read_header
from loe.workbooks.reading.roster import Roster, read_roster


class Imported(Struct, frozen=True):
    """`army` is what a new power's artificed units come to at the starting price; `changes` are an update's."""

    power: str
    army: Amounts = field(default_factory=dict)
    changes: tuple[str, ...] = ()


def _read(
    uow: UnitOfWork, files: Iterable[File], problems: list[Problem], *, whole: bool
) -> Iterator[tuple[Opened, Header, Roster]]:
    seen: dict[str, str] = {}
    for file in open_files(files, problems):
        with collecting(problems):
            header = read_header(file.book)
            before = None if whole else _power_to_update(uow, header)
            roster = read_roster(file.book, uow.settings.rules, uow.world.turn, whole=whole, before=before)
            found = [*header.problems, *check_turn(uow, header.row, header.turn), *roster.problems]
            if (key := fold(header.name)) in seen:
                message = f"{seen[key]} is also for {header.name}; give one file for each power"
                found.append(header.row.locate(Problem("duplicate-name", message, "Name")))
            problems += dict.fromkeys(found)
            uow.warnings += roster.warnings
            if header.name:
                seen[key] = file.name
                yield file, header, roster


def _power_to_update(uow: UnitOfWork, header: Header) -> Power | None:
    """None if the file names no power, which its roster reports."""
    if (power := uow.world.find(header.name)) or not header.name:
        return power
    message = f"{unknown('power', header.name, (p.name for p in uow.world.playing))} (a new one needs no --update)"
    raise Refused(*header.problems, header.row.locate(Problem("unknown-power", message, "Name")))


def add_powers(uow: UnitOfWork, files: Iterable[File], reason: str) -> list[Imported]:
    problems: list[Problem] = []
    read = list(_read(uow, files, problems, whole=True))
    for _, header, _ in read:
        if uow.world.find(header.name):
            message = f"{header.name} has joined already; change it with import --update, or use submit for orders"
            problems.append(header.row.locate(Problem("duplicate-name", message, "Name")))
    refuse_if(problems or ([] if read else [Problem("no-files", "there was no workbook to import; name at least one")]))

    for file, _, _ in read:
        uow.keep_file(file.name, file.data)
    powers = tuple(roster.power for _, _, roster in read)
    uow.perform(Join(powers, tuple(file.name for file, _, _ in read), reason))
    for (file, _, _), power in zip(read, powers, strict=True):
        uow.warnings += [Problem(n.code, n.text, file=file.name) for n in uow.power(power.name).log.notices if n.code]
    return [Imported(power.name, _starting_army(power)) for power in powers]


def _starting_army(power: Power) -> Amounts:
    units = (unit for unit in power.units.values() if unit.design.kind is Kind.ARTIFICED)
    quotes = (quote_starting_army(unit.design, unit.owned, highest_level(power.skill)) for unit in units)
    return total(term for quote in quotes for term in quote.cost.items())


def update_powers(uow: UnitOfWork, files: Iterable[File], reason: str) -> list[Imported]:
    problems: list[Problem] = []
    changes, confirmed, kept = {}, [], []
    for file, header, roster in list(_read(uow, files, problems, whole=False)):
        power = uow.power(header.name, retired_too=True)
        changes[power.id] = tuple(differences(power, roster.power, roster.columns))
        if "Budget" in roster.columns and power.confirmed < year_of(uow.world.turn + 1):
            confirmed.append(power.id)
        kept.append(file)
        for text in _left_alone(power, roster):
            uow.warn("not-updated", f"{text}, and stays so: an update never changes that, an event does", file.name)
    refuse_if(problems)
    if confirmed or any(changes.values()):
        for file in kept:
            uow.keep_file(file.name, file.data)
        uow.perform(Update(changes, tuple(confirmed), reason))
    return [Imported(uow.world.powers[id].name, changes=tuple(c.text for c in found)) for id, found in changes.items()]


def _left_alone(power: Power, roster: Roster) -> Iterator[str]:
    if "Balance" in roster.columns.get("Budget", ()):
        for name, stated in roster.power.balances.items():
            held = power.balance(power.resources[fold(name)].name if fold(name) in power.resources else name)
            if stated and stated != held:
                yield f"the balance of {name} is {show(held)} in the ledger, not {show(stated)}"
    for key, unit in roster.power.units.items():
        owned = power.units[key].owned if key in power.units else 0
        if unit.owned and unit.owned != owned:
            yield f"the count of {unit.name} is {show(owned)} in the ledger, not {show(unit.owned)}"


def import_table(uow: UnitOfWork, name: str, file: File) -> Table:
    upload = load(file)
    if upload.name.lower().endswith(".json"):
        table = table_from_foundry(name, upload.data, upload.name)
    else:
        book = open_spreadsheet(*upload)
        named = next((title for title in (name, TABLE.name) if book.has(title)), None)
        only = book.sheet_names[0] if len(book.sheet_names) == 1 else TABLE.name
        if not (sheet := book.table(replace(TABLE, name=named or only))):
            message = f"it has several sheets; name the one with the table '{name}' or '{TABLE.name}'"
            raise Refused(Problem("unreadable", message, file=upload.name))
        refuse_if(sheet.problems)
        uow.warnings += sheet.warnings
        table = table_from_rows(name, sheet.rows)
    uow.warnings += warn_if_unreached(table, uow.settings.rules)
    digest = uow.archive.put(table, f"the table {table.name}")
    if uow.world.tables.get(table.name) != digest:
        uow.perform(ImportTable(table.name, digest))
    return table
