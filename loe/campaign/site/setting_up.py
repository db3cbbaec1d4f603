"""Making a campaign from the pages: a new one, or one from a backup."""

from pathlib import Path
from tempfile import TemporaryDirectory

from loe.campaign.api import Campaign
from loe.campaign.services.backups import restore
from loe.campaign.services.intake import Upload
from loe.campaign.site.service import SiteService
from loe.rules.problems import Problem, Refused
from loe.rules.text import parse_name

BACKUP_BYTES = 100_000_000
UNPACKED_BACKUP_BYTES = 500_000_000
"""A backup holds every file that was ever sent, so it may be much larger than any one of them."""


def start_campaign(site: SiteService, name: str, start: str) -> None:
    Campaign.create(site.path, name=parse_name(name), start=start)


def restore_campaign(site: SiteService, backup: Upload, *, replace: bool = False) -> list[Problem]:
    """Returns warnings."""
    with TemporaryDirectory() as scratch:
        copy = Path(scratch, "backup.zip")
        copy.write_bytes(backup.data)
        try:
            return restore(copy, site.path, replace=replace, most_bytes=UNPACKED_BACKUP_BYTES).warnings
        except Refused as refusal:
            raise Refused(*(_named(problem, copy.name, backup.name) for problem in refusal.problems)) from None


def _named(problem: Problem, copy: str, upload: str) -> Problem:
    """An upload's name is never used on the disk, but it is the one that its sender knows."""
    file = upload if problem.file == copy else problem.file
    return Problem(problem.code, problem.cause.replace(copy, upload), file=file, remedy=problem.remedy)
