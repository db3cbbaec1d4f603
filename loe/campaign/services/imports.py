"""Importing powers, the catalogue and result tables."""

from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct, field
from msgspec.structs import replace

from loe.campaign.services.intake import PlayerSheetStore, check_turn, collecting, open_files, remember
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.acts import ImportCatalogue, ImportTable, Join, Update
from loe.engine.model.power import Power
from loe.engine.model.proposals import differences
from loe.engine.model.situation import Situation
from loe.engine.model.world import World
from loe.importer.power_file import read_recast, recast
from loe.modules.results import Table
from loe.modules.table_import import table_from_foundry, table_from_rows, warn_if_unreached
from loe.reports.profile import PowerProfile
from loe.rules.amounts import ALWAYS, Amounts
from loe.rules.calendar import year_of
from loe.rules.catalogue import Catalogue
from loe.rules.magic import show_magic
from loe.rules.numbers import format_number
from loe.rules.problems import Problem, Refused, refuse_if
from loe.rules.remedies import WayOut
from loe.rules.text import join_with_and, name_key, nearest, unknown
from loe.workbooks.layout import POWER_SHEETS, TABLE
from loe.workbooks.read.catalogue import CatalogueSheet, read_catalogue
from loe.workbooks.read.roster.context import Roster, RowValues
from loe.workbooks.read.roster.sheets import cells_of
from loe.workbooks.read.spreadsheet import File, Maps, Spreadsheet, load, open_spreadsheet, parse_maps, unused_maps
from loe.workbooks.read.submission import Header, read_header


class Imported(Struct, frozen=True):
    """One power that was added or updated, with its `profile` as it was read or now stands.

    `army` is what a new power's artificed units come to at the starting price; `changes` are an update's.
    """

    power: str
    army: Amounts = field(default_factory=dict)
    changes: tuple[str, ...] = ()
    profile: PowerProfile | None = None


class _PowerFile:
    """One power's file, and the power `before` if it is an update, which is read again with that power's own names.

    It `is_whole` if it gives all of the power, which is new or has not played yet.
    """

    def __init__(
        self, uow: UnitOfWork, file: Spreadsheet, name: str, mapping: Mapping[str, str], is_update: bool
    ) -> None:
        world, rules = uow.world, uow.settings.rules
        book = file.mapped(mapping)
        known = _names(world.powers.values() if is_update else ())
        sheets = recast(book, rules.categories, name, world.catalogue, known)
        before = _power_to_update(uow, read_header(sheets.book, world.turn)) if is_update else None
        amended = before if before and _has_played(uow, before) else None
        if before:
            known = _names([amended] if amended else [])
            sheets = recast(book.mapped(before.mapping), rules.categories, name, world.catalogue, known)
        self.file = file
        self.notes = sheets.notes
        self.before = before and before.copy()
        self.is_whole = not is_update or (before is not None and amended is None)
        self.roster = read_recast(sheets, rules, world.turn, whole=self.is_whole, before=amended)
        self.header = read_header(sheets.book, world.turn)


def import_powers(
    uow: UnitOfWork, files: Iterable[File], reason: str, name: str, maps: Maps, *, is_update: bool
) -> list[Imported]:
    """Add a power from each file, or update it to match. One that has not played yet is replaced whole."""
    mapping = parse_maps(maps, uow.settings.rules.categories)
    problems: list[Problem] = []
    opened = open_files(files, problems)
    if not problems:
        problems += unused_maps(mapping, opened)
    read: dict[str, _PowerFile] = {}
    for file in opened:
        with collecting(problems):
            each = _PowerFile(uow, file, name, mapping, is_update)
            problems += dict.fromkeys(_faults(uow, each, read.get(name_key(each.header.name))))
            if each.header.name:
                read[name_key(each.header.name)] = each
    for header in (each.header for each in read.values()):
        if not is_update and uow.world.find(header.name):
            message = f"{header.name} has joined already; if this file is its orders, hand it in as orders"
            problems.append(header.row.problem("duplicate-name", message, "Name", remedy=WayOut.UPDATE_POWER))
    refuse_if(problems)
    if not read and not is_update:
        raise Refused(Problem("no-files", "there was no workbook to import; name at least one"))
    whole = [each for each in read.values() if each.is_whole]
    joined = _join(uow, whole, mapping, reason) if whole else []
    return joined + _amend(uow, [each for each in read.values() if not each.is_whole], mapping, reason)


def _faults(uow: UnitOfWork, each: _PowerFile, earlier: _PowerFile | None) -> list[Problem]:
    header = each.header
    found = [*header.problems, *check_turn(uow, header.row, header.turn), *each.roster.problems]
    if earlier:
        message = f"{earlier.file.name} is also for {header.name}; give one file for each power"
        found.append(header.row.problem("duplicate-name", message, "Name"))
    if found and each.before and each.is_whole:
        message = f"{each.before.name} has not played yet, so an update replaces it, and must give all of it"
        found.append(Problem("replaces-power", message, file=each.file.name))
    return found


def _join(uow: UnitOfWork, read: list[_PowerFile], mapping: Mapping[str, str], reason: str) -> list[Imported]:
    """Bring each file's power into the game, in place of the one that it updates, if any."""
    powers = []
    for each in read:
        uow.keep_file(each.file.name, each.file.data)
        stated, before = each.roster.power, each.before
        powers.append(replace(stated, id=before.id, name=before.name) if before else stated)
    uow.perform(Join(tuple(powers), tuple(each.file.name for each in read), reason))
    imported = []
    own_sheets = PlayerSheetStore(uow)
    for each in read:
        power = uow.power(each.header.name)
        uow.warnings += remember(uow, power, each.file, mapping, each.roster.warnings)
        uow.warnings += own_sheets.take(power, each.file, joins=True)
        uow.warnings += [Problem(n.code, n.text, file=each.file.name) for n in power.log.notices if n.code]
        profile = PowerProfile(each.roster.power, each.notes, each.roster.warnings)
        changes = tuple(_replaced_rows(each.before, power, uow.situation)) if each.before else ()
        if each.before and ((each.before.mages and not power.mages) or (each.before.units and not power.units)):
            message = f"{power.name} has not played yet, so this file replaces it whole; what the file lacks is gone"
            uow.warn("replaces-power", message, each.file.name)
        imported.append(Imported(power.name, profile.starting_army, changes, profile))
    own_sheets.store()
    return imported


def _amend(uow: UnitOfWork, read: list[_PowerFile], mapping: Mapping[str, str], reason: str) -> list[Imported]:
    """Change each power to match its file, in all but what only play changes, such as balances."""
    powers = [uow.power(each.header.name, retired_too=True) for each in read]
    changes = {}
    confirmed = []
    for each, power in zip(read, powers, strict=True):
        changes[power.id] = tuple(differences(power, each.roster.power, each.roster.columns))
        if "Budget" in each.roster.columns and power.confirmed < year_of(uow.world.turn + 1):
            confirmed.append(power.id)
        uow.warnings += remember(uow, power, each.file, mapping, each.roster.warnings)
        for text in _left_alone(power, each.roster):
            message = f"{text}, and stays so: an update never changes that, an event does"
            uow.warn("not-updated", message, each.file.name)
    if confirmed or any(changes.values()):
        for each in read:
            uow.keep_file(each.file.name, each.file.data)
        uow.perform(Update(changes, tuple(confirmed), reason))
    return [
        Imported(
            power.name,
            changes=tuple(change.text for change in changes[power.id]),
            profile=PowerProfile(uow.world.powers[power.id], each.notes, each.roster.warnings),
        )
        for each, power in zip(read, powers, strict=True)
    ]


def _names(powers: Iterable[Power]) -> set[str]:
    """The name keys of the powers' mages, circles and units."""
    return {key for power in powers for key in (*power.mages, *map(name_key, power.mage_names()), *power.units)}


def _has_played(uow: UnitOfWork, power: Power) -> bool:
    """Whether a month, a battle phase or an event has made the power more than its file said."""
    world = uow.world
    last_run = uow.journal.run_of(world.turn - 1)
    is_touched = any(effect.before.id == power.id for event in world.events for effect in event.effects)
    return is_touched or bool(world.settled) or bool(last_run and power.id in uow.world_at(last_run.number).powers)


def _replaced_rows(before: Power, after: Power, situation: Situation) -> Iterator[str]:
    """Say which rows of a power's sheets were added, removed or changed."""
    old_sheets, new_sheets = cells_of(before, situation), cells_of(after, situation)
    if before.magic != after.magic:
        yield f"Power: Magic {show_magic(before.magic) or 'blank'} → {show_magic(after.magic) or 'blank'}"
    for sheet in (sheet for sheet in POWER_SHEETS if sheet.name in old_sheets):
        key, *columns = (column.name for column in sheet.columns if not column.shown)
        old, new = (_by_name(sheets[sheet.name], key, columns) for sheets in (old_sheets, new_sheets))
        for name in old | new:
            was, now = old.get(name), new.get(name)
            if not was or not now:
                yield f"{sheet.name}, {name}: {'removed' if was else 'added'}"
            elif edits := [
                f"{column} {was[column]} → {now[column]}" for column in columns if was[column] != now[column]
            ]:
                yield f"{sheet.name}, {name}: {'; '.join(edits)}"


def _by_name(rows: list[RowValues], key: str, columns: list[str]) -> dict[str, dict[str, str]]:
    """Each name's cells as text. Those of its several rows, such as a design's garrisons, are joined."""
    grouped: dict[str, list[RowValues]] = {}
    for row in rows:
        grouped.setdefault(str(row[key]), []).append(row)
    return {
        name: {column: ", ".join(str(row.get(column, "blank")) for row in own) for column in columns}
        for name, own in grouped.items()
    }


def _power_to_update(uow: UnitOfWork, header: Header) -> Power | None:
    """The power that the file names, or None if it names none, which its roster reports."""
    uow.warnings += uow.situation.short_name_warnings(header.name)
    power = uow.world.find(uow.situation.full_name(header.name) or header.name)
    if power or not header.name:
        return power
    message = unknown("power", header.name, (p.name for p in uow.world.playing))
    problem = Problem("unknown-power", message, "Name", remedy=WayOut.IMPORT_AS_NEW)
    raise Refused(*header.problems, header.row.locate(problem))


def _left_alone(power: Power, roster: Roster) -> Iterator[str]:
    if "Balance" in roster.columns.get("Budget", ()):
        for name, stated in roster.power.balances.items():
            held = power.balance(power.resources[name_key(name)].name if name_key(name) in power.resources else name)
            if stated and stated != held:
                yield f"the balance of {name} is {format_number(held)} in the ledger, not {format_number(stated)}"
    for key, unit in roster.power.units.items():
        owned = power.units[key].owned if key in power.units else 0
        if unit.owned and unit.owned != owned:
            yield f"the count of {unit.name} is {format_number(owned)} in the ledger, not {format_number(unit.owned)}"
        elif unit.owned and "Place" in roster.columns.get("Units", ()) and power.units[key].is_redeployed(unit):
            yield f"{unit.name} has {power.units[key].whereabouts} in the ledger"


def import_table(uow: UnitOfWork, name: str, file: File) -> Table:
    """Store a result table from a spreadsheet or from Foundry's JSON."""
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


def import_catalogue(uow: UnitOfWork, file: File) -> Catalogue:
    """Replace the catalogue, unless the new one drops something that a power holds."""
    upload = load(file)
    sheet = read_catalogue(open_spreadsheet(*upload), uow.settings.rules.categories)
    is_unread = sheet.problems and not sheet.catalogue
    refuse_if([*sheet.problems, *(() if is_unread else _lost_items(uow.world, sheet, upload.name))])
    if not sheet.catalogue and not uow.world.catalogue:
        refuse_if([Problem("unreadable", "it lists no items; give each a row under the header", file=upload.name)])
    uow.warnings += [*sheet.warnings, *_strange_resources(uow.world, sheet)]
    if list(sheet.catalogue.items()) != list(uow.world.catalogue.items()):
        uow.keep_file(*upload)
        uow.perform(ImportCatalogue(sheet.catalogue))
    return sheet.catalogue


def _lost_items(world: World, sheet: CatalogueSheet, file: str) -> Iterator[Problem]:
    """What some power holds or has paid for, and the new catalogue could not account for."""
    owners: dict[str, dict[str, None]] = {}
    to_be_held = set()
    for power in world.powers.values():
        for asset in (*power.assets, *(purchase.asset for purchase in power.purchases)):
            owners.setdefault(asset.name, {})[power.name] = None
        to_be_held |= {asset.name for asset in power.assets}
        to_be_held |= {purchase.asset.name for purchase in power.purchases if not purchase.effects}
    for name, powers in owners.items():
        item = sheet.catalogue.get(name_key(name))
        held = f"{name} is held or under way for {join_with_and(powers)}"
        if not item:
            message = f"{held}, and this catalogue drops it; keep its row, with no Price if it is not for sale"
            yield Problem("item-held", message, file=file)
        elif name in to_be_held and not item.can_be_held:
            message = f"{held}, so it cannot train or add a mage; give that effect to an item of another name"
            yield sheet.rows[name_key(name)].problem("item-held", message, "Effect")


def _strange_resources(world: World, sheet: CatalogueSheet) -> Iterator[Problem]:
    """Warn of resources that no power has, since any name makes one and a misspelling would pass unseen.

    A catalogue may come before the powers. Then only a name that is nearly a standard one is doubted.
    """
    known = [*ALWAYS, *(resource.name for power in world.playing for resource in power.resources.values())]
    seen = set(map(name_key, known))
    for key, item in sheet.catalogue.items():
        for column, amounts in {"price": item.price or {}, **item.flows}.items():
            for name in amounts:
                if name_key(name) in seen:
                    continue
                seen.add(name_key(name))
                guess = nearest(name, known)
                if not guess and not world.playing:
                    continue
                way_out = f"did you mean {guess}?" if guess else "check its spelling against their Budget sheets"
                warning = Problem("unknown-resource", f"no power has {name}; {way_out}", column.capitalize())
                yield sheet.rows[key].locate(warning)
