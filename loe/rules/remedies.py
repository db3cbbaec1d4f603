"""Ways out of a problem that differ between the command line and a page, and how each of the two words them.

A way out that reads the same everywhere, such as "correct its spelling", is simply part of the problem's cause.
"""

from enum import StrEnum, auto
from typing import NamedTuple, TypeAlias

from msgspec import Struct


class Step(StrEnum):
    """Something to do about a problem. Problems are stored, so a step keeps its name."""

    ADD_TO_ORDERS = auto()
    ADJUST = auto()
    ALLOW_MISSING = auto()
    ANSWER_QUESTIONS = auto()
    APPLY_WORKBOOK = auto()
    AUDIT = auto()
    CHOOSE_BACKUP = auto()
    CHOOSE_FILE = auto()
    CHOOSE_POWER = auto()
    CLEAR_NAME = auto()
    DISCARD_LATER = auto()
    ENTER_EVENT = auto()
    EXPORT = auto()
    FINISH_RESTORE = auto()
    GIVE_EACH_WORKBOOK = auto()
    GIVE_NAME = auto()
    IMPORT_AS_NEW = auto()
    IMPORT_CATALOGUE = auto()
    IMPORT_POWERS = auto()
    NAME_CAMPAIGN = auto()
    REPLACE_CAMPAIGN = auto()
    REPLACE_LINKS = auto()
    REPLACE_ORDERS = auto()
    RESTORE = auto()
    RESTORE_LARGE = auto()
    RUN_AGAIN = auto()
    SEE_DRY_RUN = auto()
    SEE_STATUS = auto()
    SET_ASIDE = auto()
    SUBMIT = auto()
    TAKE_AS_IT_IS = auto()
    UPDATE_POWER = auto()
    UPGRADE = auto()


class Remap(Struct, frozen=True):
    """A mapping that would settle a problem: the player's word, and each thing that it could be read as.

    `theirs` is empty if the player's word is not known. An empty one of `ours` leaves the thing out.
    """

    theirs: str
    ours: tuple[str, ...]

    def worded(self, template: str) -> str:
        """The choices, with each mapping written into the template's braces."""
        choices = (
            template.format(f"{self.theirs or 'YOURS'}={ours}") + ("" if ours else " to leave it out")
            for ours in self.ours
        )
        return f"or add {', or '.join(choices)}"


Remedy: TypeAlias = Step | Remap


class StepWording(NamedTuple):
    """How the command line and a page put a step, and which of the moderator's pages it is taken on, if another."""

    command: str
    page: str
    link: str = ""


WORDINGS = {
    Step.ADD_TO_ORDERS: StepWording("to keep them, use submit --add", "add them again if you want them"),
    Step.ADJUST: StepWording("to correct that, use loe adjust", "to correct that, adjust the balance", "/corrections"),
    Step.ALLOW_MISSING: StepWording("wait, use loe pass, or add --allow-missing", "wait, or tick the box below"),
    Step.ANSWER_QUESTIONS: StepWording(
        "answer on the Rulings sheet of {subject}, save it, and add it to this command's files",
        "answer on the Rulings page",
        "/rulings",
    ),
    Step.APPLY_WORKBOOK: StepWording(
        "read it with loe apply, or name it among the files of loe turn",
        "it belongs on the moderator's Rulings page",
        "/rulings",
    ),
    Step.AUDIT: StepWording("run loe audit", "the moderator should run the audit", "/audit"),
    Step.CHOOSE_BACKUP: StepWording("choose a zip made by loe backup", "choose a backup that loe made"),
    Step.CHOOSE_FILE: StepWording("add --file with one of them", "say which file"),
    Step.CHOOSE_POWER: StepWording("or use submit --power NAME", "or choose its power"),
    Step.CLEAR_NAME: StepWording("or leave out --power", "or clear the name beside the preview"),
    Step.DISCARD_LATER: StepWording(
        "add --discard-later to take it back too, and enter it again afterwards",
        "tick the box below to take it back too, and enter it again afterwards",
    ),
    Step.ENTER_EVENT: StepWording("use loe event {subject}", "use the Events page", "/events"),
    Step.EXPORT: StepWording("write the workbooks again with loe export", "download the workbooks from these pages"),
    Step.FINISH_RESTORE: StepWording(
        "if it was interrupted, run the same loe restore again",
        "if it was interrupted, the host must restore the same backup again",
    ),
    Step.GIVE_EACH_WORKBOOK: StepWording(
        "give --against once for each workbook that asked for its orders",
        "choose each workbook that asked for its orders",
    ),
    Step.GIVE_NAME: StepWording("or add --power NAME", "or type its name beside the preview"),
    Step.IMPORT_AS_NEW: StepWording("a new one needs no --update", "a new one is not an update"),
    Step.IMPORT_CATALOGUE: StepWording(
        "the moderator imports one first, with loe catalogue", "the moderator can import one first", "/catalogue"
    ),
    Step.IMPORT_POWERS: StepWording("add some with loe import", "import some on the Powers page", "/powers"),
    Step.NAME_CAMPAIGN: StepWording(
        "name one with loe -C DIR, or start one with loe init DIR", "the host must serve a campaign's folder"
    ),
    Step.REPLACE_CAMPAIGN: StepWording(
        "restore over the campaign itself, with --replace", "restore on that campaign's own Backups page"
    ),
    Step.REPLACE_LINKS: StepWording(
        "replace those with loe links --replace", "replace those on the Links page", "/links"
    ),
    Step.REPLACE_ORDERS: StepWording(
        "if the file is the whole month's orders, submit it without --add",
        "if the file is the whole month's orders, send it without adding",
    ),
    Step.RESTORE: StepWording(
        "bring back a backup with loe restore FILE --replace", "the moderator can bring back a backup", "/backups"
    ),
    Step.RESTORE_LARGE: StepWording("bring it back with loe restore", "the host can restore it on the server itself"),
    Step.RUN_AGAIN: StepWording(
        "to run the same orders again, add --again",
        "to run the same orders again, tick the box under the file and send it once more",
    ),
    Step.SEE_DRY_RUN: StepWording(
        "use the one that loe turn --dry-run gives", "use the one from the Rulings page", "/rulings"
    ),
    Step.SEE_STATUS: StepWording("see loe status", "look again"),
    Step.SET_ASIDE: StepWording("to set them aside, add --set-aside", "to stop them, set them aside"),
    Step.SUBMIT: StepWording(
        "give this same file to loe submit or loe turn", "hand this same file in on the Orders page", "/orders"
    ),
    Step.TAKE_AS_IT_IS: StepWording(
        "or have the moderator take it as it is with --again", "or have the moderator take it as it is"
    ),
    Step.UPDATE_POWER: StepWording("use loe import --update", "import its file as an update", "/powers"),
    Step.UPGRADE: StepWording("install the version that the moderator has", "ask the moderator for a newer check page"),
}
"""`{subject}` stands for the problem's subject."""


def as_command(remedy: Remedy, subject: str = "") -> str:
    """The remedy in the command line's terms."""
    if isinstance(remedy, Remap):
        return remedy.worded('--map "{}"')
    return WORDINGS[remedy].command.format(subject=subject)
