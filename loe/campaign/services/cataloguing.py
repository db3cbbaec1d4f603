"""Importing the moderator's catalogue."""

from collections.abc import Iterator

from loe.campaign.services.intake import File, load
from loe.campaign.unit_of_work import UnitOfWork
from loe.engine.acts import ImportCatalogue
from loe.engine.model.world import World
from loe.rules.amounts import ALWAYS
from loe.rules.catalogue import Catalogue
from loe.rules.problems import Problem, refuse_if
from loe.rules.text import fold, listing, nearest
from loe.workbooks.formats import open_spreadsheet
from loe.workbooks.reading.catalogue import CatalogueSheet, read_catalogue


def import_catalogue(uow: UnitOfWork, file: File) -> Catalogue:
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
        item = sheet.catalogue.get(fold(name))
        held = f"{name} is held or under way for {listing(powers)}"
        if not item:
            message = f"{held}, and this catalogue drops it; keep its row, with no Price if it is not for sale"
            yield Problem("item-held", message, file=file)
        elif name in to_be_held and not item.can_be_held:
            message = f"{held}, so it cannot train or add a mage; give that effect to an item of another name"
            yield sheet.rows[fold(name)].locate(Problem("item-held", message, "Effect"))


def _strange_resources(world: World, sheet: CatalogueSheet) -> Iterator[Problem]:
    """Any name makes a resource, so a slip in typing one would otherwise pass unseen.

    A catalogue may come before the powers. Then only a name that is nearly a standard one is doubted.
    """
    known = [*ALWAYS, *(resource.name for power in world.playing for resource in power.resources.values())]
    seen = set(map(fold, known))
    for key, item in sheet.catalogue.items():
        for column, amounts in {"price": item.price or {}, **item.flows}.items():
            for name in amounts:
                if fold(name) in seen:
                    continue
                seen.add(fold(name))
                guess = nearest(name, known)
                if not guess and not world.playing:
                    continue
                way_out = f"did you mean {guess}?" if guess else "check its spelling against their Budget sheets"
                warning = Problem("unknown-resource", f"no power has {name}; {way_out}", column.capitalize())
                yield sheet.rows[key].locate(warning)
