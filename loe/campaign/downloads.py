"""The files that the pages offer. They are made in memory, and no copy is left in the campaign's folder."""

from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from loe.campaign import publication
from loe.campaign.folder import Folder
from loe.campaign.services.links import linked_power
from loe.workbooks.read.spreadsheet import Upload
from loe.workbooks.write import moderator_workbook, power_workbook, template
from loe.workbooks.write.report_sheets import catalogue_workbook


class Downloads:
    """A campaign's files as names and bytes. Each is read in one transaction, and written after it has ended."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    def template(self) -> Upload:
        """The blank workbook for a new power."""
        return Upload("power.xlsx", template())

    def catalogue(self) -> Upload:
        """The catalogue, as a workbook that can be imported again."""
        with self._folder.unit_of_work() as uow:
            catalogue = uow.world.catalogue
        return Upload("catalogue.xlsx", catalogue_workbook(catalogue))

    def power_workbook(self, power: str | int) -> Upload:
        """The open month's workbook of the power that has this name, or holds the link with this id."""
        with self._folder.unit_of_work() as uow:
            owner = uow.power(power, retired_too=True) if isinstance(power, str) else linked_power(uow, power)
            data = publication.workbook_data(uow, owner)
            names = publication.file_names(uow.world.powers.values(), uow.world.turn)
        return Upload(names[owner.id], power_workbook(data))

    def moderator_workbook(self) -> Upload:
        """The moderator's workbook for the open month."""
        with self._folder.unit_of_work() as uow:
            data = publication.moderator_data(uow)
        return Upload(publication.moderator_file_name(data.world.turn), moderator_workbook(data))

    def workbooks(self) -> Upload:
        """A zip of every power's workbook for the open month, and the moderator's."""
        with self._folder.unit_of_work() as uow:
            world = uow.world
            pending = publication.pending_files(uow, world.playing)
        names = publication.file_names(world.powers.values(), world.turn)
        with ZipFile(packed := BytesIO(), "w") as archive:
            books = self._folder.workers.map(power_workbook, pending.powers, len(pending.powers))
            for power, book in zip(world.playing, books, strict=True):
                archive.writestr(names[power.id], book)
            archive.writestr(publication.moderator_file_name(world.turn), moderator_workbook(pending.moderator))
        return Upload(f"workbooks-{publication.month_tag(world.turn)}.zip", packed.getvalue())

    def written_by(self, write: Callable[[Path], Path]) -> Upload:
        """The file that `write`, such as `Campaign.backup`, puts into the folder that it is given."""
        with TemporaryDirectory() as scratch:
            path = write(Path(scratch))
            return Upload(path.name, path.read_bytes())
