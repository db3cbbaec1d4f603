"""Makes the campaign and the workbooks that every later version of loe must open.

    python -m scripts.make_fixtures [--unreleased]

They go in tests/fixtures/format-N, for the format that this version writes, and are then kept as they are.
"""

import argparse
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from loe.campaign import Campaign, Upload
from loe.campaign.services.backups import restore
from loe.engine.model.codec import FORMAT
from scripts.forms import workbook

FIXTURES = Path(__file__).parents[1] / "tests" / "fixtures"

VAEL = {
    "Budget": """
        | Resource | Balance | Monthly income |
        | Ether    | 40      | 5              |
        | Geodes   | 6       |                |
        | PP       | 20      |                |
        | Research | 4       |                |""",
    "Mages": """
        | Name  | Rank     | Magic                                             | Count | Upkeep | Place | Module  |
        | Ilse  | Archmage | Destruction 5, Movement 3, Creation 3, Transmog 3 |       | 2      | Keep  |         |
        | Choir | Adept    | Destruction 2                                     | 2     |        | Keep  | residue |""",
    "Units": """
        | Name   | Kind          | Base cost | Advancement | Batches |
        | Pikes  | technological | 1         | 2           | 3.5     |
        | Golems | artificed     | 1         | 2           |         |
        | Sylphs | summoned      | 1         | 2           |         |""",
    "Spellbook": """
        | Name | Magic      |
        | Gale | Movement 3 |""",
}
OND = {
    "Budget": """
        | Resource | Balance |
        | Ether    | 20      |
        | Geodes   | 2       |""",
    "Mages": """
        | Name | Rank   | Magic                     | Module |
        | Bram | Master | Destruction 3, Movement 3 | aethyr |
        | Tove | Adept  | Destruction 1, Movement 1 | wild   |
        | Ulf  | Adept  | Movement 2                | isil   |""",
}
VAEL_FIRST = """
    | Action   | Mage   | Magic         | AoE | Unit   | Name    | Options | Amount     | Target |
    | prepare  | Ilse   | Destruction 3 | III |        | Sunfall |         |            |        |
    | prepare  | Ilse   | Gale          |     |        | Breeze  |         |            |        |
    | enchant  | Ilse   | Transmog 2    |     | Pikes  | Edge    | year    |            |        |
    | enchant  | Ilse   | Transmog 2    |     | Pikes  | Sleep   | dormant |            |        |
    | summon   | Ilse   | Creation 2    |     | Sylphs | Host    | year    |            |        |
    | allot    |        |               |     |        |         |         | 1 Research |        |
    | artifice |        |               |     | Golems |         |         |            |        |
    | cast     | Choir  | Destruction 2 | II  |        |         |         |            |        |
    | give     |        |               |     |        |         |         | 3 Ether    | Ond    |
    | cast     | Nobody | Destruction 1 |     |        |         |         |            |        |"""
OND_FIRST = """
    | Action | Mage | Magic         | AoE | Amount  |
    | spend  |      |               |     | 4 Ether |
    | cast   | Bram | Movement 3    | II  |         |
    | cast   | Tove | Destruction 1 |     |         |
    | cast   | Ulf  | Movement 2    |     |         |"""
VAEL_SECOND = """
    | Action | Mage | Magic         | Range       | Amount    | Month | Repeat  |
    | spend  |      |               |             | 0.5 Ether |       | monthly |
    | spend  |      |               |             | 2 Geodes  | Y1 M6 |         |
    | cast   | Ilse | Destruction 3 | Intersystem |           |       |         |"""
CATALOGUE = """
    | Name    | Price | Months | Effect               | Yearly income |
    | Tower   | 1 PP  | 6      | preparation speed 2  | 3 Ether       |
    | Charter |       |        | summonings cost 75%  |               |"""
VAEL_POST = b"""Vael, Y1 M3
buy Tower at Keep
move Pikes x 1 to Ford due Y1 M5
use Sunfall by Ilse in Dawn
"""


def sent(name: str, turn: str = "", **sheets: str) -> Upload:
    return Upload(f"{name}.xlsx", workbook(name, turn, power=None, **sheets))


def play(game: Campaign) -> None:
    """Nearly every kind of act. M3 is left open, with a submission, rulings, a waiting event and a settled phase."""

    def answer(**answers: str) -> None:
        for question in game.turn(dry_run=True).value.questions:
            if question.is_open:
                game.rule(question.id, answers[question.topic], "as the story went")

    game.import_powers([sent("Vael", **VAEL), sent("Ond", **OND), sent("Tarn", Budget=OND["Budget"])])
    game.import_table("aethyr-minor", Upload("minor.csv", b"Roll,Result\n1-50,A chill\n51-100,A smell of rain\n"))
    game.place("Keep", jamming="Mental", reason="an old ward")
    game.pass_power("Tarn", "away")
    game.turn([sent("Vael", "Y1 M1", Orders=VAEL_FIRST), sent("Ond", "Y1 M1", Orders=OND_FIRST)])

    game.void("Ond", "Y1 M1", 2, "typed by mistake")
    game.adjust("Vael", add="2 Geodes", reason="a find")
    game.event("Tarn", "rename", detail="Old Tarn", reason="a new ruler")
    game.event("Tarn", "retire", reason="the player has left")
    game.event("Ond", "capture", "Ulf", reason="an ambush")
    game.import_powers([sent("Ond", Budget="| Resource | Monthly income |\n| Ether | 1 |")], update=True)
    game.submit([sent("Vael", "Y1 M2", Orders=VAEL_SECOND)])
    answer(range="defer")
    game.turn(allow_missing=True)
    game.undo("a second look")
    game.turn(allow_missing=True)

    game.announce("The passes are open.")
    game.set_deadline("Friday noon")
    game.import_catalogue(Upload("catalogue.xlsx", workbook(Catalogue=CATALOGUE)))
    game.event("Vael", "grant", "Charter", reason="a royal favour")
    game.adjust("Vael", add="1 PP", reason="towards the tower")
    [slip] = game.event("Ond", "kill", "Tove", reason="an arrow").events
    game.void_event(slip, "it missed")
    game.battle("The Siege", place="Keep", phases="Dawn, Dusk")
    gift = "| Action | Goods | Target |\n| give | 2 Ether | Vael |"
    own_sheet = "| Plan |\n| hold the ford |"
    game.submit([sent("Ond", "Y1 M3", Orders=gift, Plans=own_sheet)], mapping=["Goods=Amount"])
    attack = Upload("post.txt", VAEL_POST)
    defence = sent("Ond", "Y1 M3", Orders="| Action | Mage | Phase |\n| counter | Bram | Dawn |")
    game.submit([attack, defence], add=True)
    answer(range="approve", counter="weakened")
    game.settle("Dawn")
    game.event("Ond", "remove", detail="1 Geode", reason="lost in the retreat", after_orders=True)


def _lose_a_month(game: Campaign) -> None:
    """Restoring over a later state is the one act that leaves folders beside the campaign."""
    backup = game.backup()
    game.turn(allow_missing=True)
    restore(backup, game.folder, replace=True)


def make(out: Path) -> None:
    with TemporaryDirectory() as scratch:
        Campaign.create(scratch, name="Kept", seed="kept for every later version", rules=["unit_upkeep=off"])
        play(game := Campaign(scratch, publish=False))
        _lose_a_month(game)
        files = game.export().files
        assert files.moderator
        shutil.rmtree(out, ignore_errors=True)
        game.backup(out / "campaign.zip")
        shutil.copyfile(files.workbooks["Vael"], out / "player.xlsx")
        shutil.copyfile(files.moderator, out / "moderator.xlsx")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--unreleased", action="store_true", help="make them again, since nobody has this format yet")
    unreleased, out = parser.parse_args().unreleased, FIXTURES / f"format-{FORMAT}"
    if out.exists():
        tagged = subprocess.check_output(["git", "rev-list", "--tags", "-1", "--", "."], cwd=out)
        if tagged or not unreleased:
            parser.error(f"{out.name} is kept as it was released; raise FORMAT in codec.py for a new one")
    make(out)


if __name__ == "__main__":
    main()
