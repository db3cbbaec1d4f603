"""The Spellbook sheet."""

from loe.engine.model.power import Power, Spell
from loe.rules.magic import parse_magic
from loe.rules.problems import Unreadable
from loe.rules.text import fold, parse_name
from loe.workbooks.layout import SPELLBOOK
from loe.workbooks.reading.roster.figures import RowValues, line
from loe.workbooks.reading.roster.reading import RosterReading


def read_spellbook(reading: RosterReading) -> None:
    """Magic that cannot be read is kept as typed, so that an order which cites it is refused for the real cause."""
    for cells in reading.rows(SPELLBOOK, "a spell"):
        spell = Spell(cells.get("Name", parse_name, ""), cells.text("Magic"), cells.text("Note"))
        reading.claim(SPELLBOOK, cells, "Name", [spell.name])
        if reading.is_sound(SPELLBOOK, cells):
            reading.power.spellbook[fold(spell.name)] = spell
            try:
                parse_magic(spell.magic, reading.rules.categories)
            except Unreadable as error:
                reading.warn(cells.row, "Magic", "unreadable-spell", f"{spell.name} cannot be cast as it is: {error}")


def spell_lines(power: Power) -> list[RowValues]:
    return [line({"Name": spell.name, "Magic": spell.magic, "Note": spell.note}) for spell in power.spellbook.values()]
