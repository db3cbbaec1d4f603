"""The Catalogue sheet, as loe catalogue would read it back."""

from loe.rules.catalogue import Catalogue
from loe.workbooks.layout import CATALOGUE
from loe.workbooks.reading.catalogue import catalogue_lines
from loe.workbooks.writing.builder import Tab, WorkbookBuilder
from loe.workbooks.writing.listings import write_form


def write_catalogue(builder: WorkbookBuilder, catalogue: Catalogue) -> None:
    """A campaign with no catalogue has no such sheet."""
    if catalogue:
        write_form(builder, CATALOGUE, catalogue_lines(catalogue), Tab.REFERENCE, editable=False)


def catalogue_workbook(catalogue: Catalogue) -> bytes:
    """That sheet alone, for the moderator to fill in or change."""
    builder = WorkbookBuilder(CATALOGUE.name)
    write_form(builder, CATALOGUE, catalogue_lines(catalogue), Tab.INPUT)
    return builder.close()
