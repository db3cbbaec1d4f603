"""Ways out of a problem that differ between the command line and a page, and how each of the two words them.

A way out that reads the same everywhere, such as "correct its spelling", is simply part of the problem's cause.
"""

from enum import StrEnum, auto
from typing import NamedTuple, TypeAlias

from msgspec import Struct


class WayOut(StrEnum):
    """Something to do about a problem. Problems are stored, so each keeps its name."""

    ADD_OR_REPLACE = auto()
    ADD_TO_ORDERS = auto()
    ALLOW_MISSING = auto()
    ALLOW_NEW_DICE = auto()
    ALLOW_UNREAD = auto()
    ANSWER_QUESTIONS = auto()
    APPLY_WORKBOOK = auto()
    AUDIT = auto()
    CHOOSE_BACKUP = auto()
    CHOOSE_FILE = auto()
    CHOOSE_POWER = auto()
    CLEAR_NAME = auto()
    CORRECT_ORDER = auto()
    DISCARD_LATER = auto()
    ENTER_EVENT = auto()
    EXPORT = auto()
    FINISH_RESTORE = auto()
    GIVE_DELIVERY = auto()
    GIVE_EACH_WORKBOOK = auto()
    GIVE_NAME = auto()
    IMPORT_AS_NEW = auto()
    IMPORT_CATALOGUE = auto()
    IMPORT_POWERS = auto()
    NAME_CAMPAIGN = auto()
    NAME_OWNER = auto()
    REPLACE_CAMPAIGN = auto()
    REPLACE_ORDERS = auto()
    RESTORE = auto()
    RESTORE_LARGE = auto()
    RULE = auto()
    RUN_AGAIN = auto()
    SEE_DRY_RUN = auto()
    SEE_STATUS = auto()
    SET_ASIDE = auto()
    SUBMIT = auto()
    TAKE_AS_IT_IS = auto()
    UPDATE_POWER = auto()
    UPGRADE = auto()
    WITHDRAW_EVENT = auto()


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


Remedy: TypeAlias = WayOut | Remap


class WayOutWording(NamedTuple):
    """How the command line and a page put a way out, and which of the moderator's pages it is taken on, if another."""

    command: str
    page: str
    link: str = ""


WORDINGS = {
    WayOut.ADD_OR_REPLACE: WayOutWording("submit it with --add or --replace", "choose which below"),
    WayOut.ADD_TO_ORDERS: WayOutWording(
        "to keep them, use loe orders POWER --back, and then submit --add", "to keep them, take the edit back"
    ),
    WayOut.ALLOW_MISSING: WayOutWording("wait, use loe pass, or add --allow-missing", "wait, or tick the box below"),
    WayOut.ALLOW_NEW_DICE: WayOutWording(
        "have it put back as it was, or add --allow-new-dice",
        "have it put back as it was, or tick the box below",
    ),
    WayOut.ALLOW_UNREAD: WayOutWording(
        "answer it with loe orders, or add --allow-unread", "answer it on that power's list of orders", "/orders"
    ),
    WayOut.ANSWER_QUESTIONS: WayOutWording(
        "answer on the Rulings sheet of {subject}, save it, and add it to this command's files",
        "answer on the Rulings page",
        "/rulings",
    ),
    WayOut.APPLY_WORKBOOK: WayOutWording(
        "read it with loe apply, or name it among the files of loe turn",
        "it belongs on the moderator's Rulings page",
        "/rulings",
    ),
    WayOut.AUDIT: WayOutWording("run loe audit", "the moderator should run the audit", "/audit"),
    WayOut.CHOOSE_BACKUP: WayOutWording("choose a zip made by loe backup", "choose a backup that loe made"),
    WayOut.CHOOSE_FILE: WayOutWording("choose one with --order N, or with --file", "say which"),
    WayOut.CHOOSE_POWER: WayOutWording("or use submit --power NAME", "or choose its power"),
    WayOut.CLEAR_NAME: WayOutWording("or leave out --power", "or clear the name beside the preview"),
    WayOut.CORRECT_ORDER: WayOutWording(
        "to correct that one instead, use loe orders POWER --set {subject} TEXT, and --remove the new one",
        "to correct that one instead, change or retype it, and remove the new one",
    ),
    WayOut.DISCARD_LATER: WayOutWording(
        "add --discard-later to take it back too, and enter it again afterwards",
        "tick the box below to take it back too, and enter it again afterwards",
    ),
    WayOut.ENTER_EVENT: WayOutWording("use loe event {subject}", "use the Events page", "/events"),
    WayOut.EXPORT: WayOutWording(
        "write the workbooks again with loe export", "download the workbooks from these pages"
    ),
    WayOut.FINISH_RESTORE: WayOutWording(
        "if it was interrupted, run the same loe restore again",
        "if it was interrupted, the host must restore the same backup again",
    ),
    WayOut.GIVE_DELIVERY: WayOutWording('loe rule takes it as --delivery "Y1 M6"', "it goes beside the answer"),
    WayOut.GIVE_EACH_WORKBOOK: WayOutWording(
        "give --against once for each workbook that asked for its orders",
        "choose each workbook that asked for its orders",
    ),
    WayOut.GIVE_NAME: WayOutWording("or add --power NAME", "or type its name beside the preview"),
    WayOut.IMPORT_AS_NEW: WayOutWording("a new one needs no --update", "a new one is not an update"),
    WayOut.IMPORT_CATALOGUE: WayOutWording(
        "the moderator imports one first, with loe catalogue", "the moderator can import one first", "/catalogue"
    ),
    WayOut.IMPORT_POWERS: WayOutWording("add some with loe import", "import some on the Powers page", "/powers"),
    WayOut.NAME_CAMPAIGN: WayOutWording(
        "name one with loe -C DIR, or start one with loe init DIR", "the host must serve a campaign's folder"
    ),
    WayOut.NAME_OWNER: WayOutWording("add --power NAME", "choose its power"),
    WayOut.REPLACE_CAMPAIGN: WayOutWording(
        "restore over the campaign itself, with --replace", "restore on that campaign's own Backups page"
    ),
    WayOut.REPLACE_ORDERS: WayOutWording(
        "if the file is the whole month's orders, submit it without --add",
        "if the file is the whole month's orders, send it without adding",
    ),
    WayOut.RESTORE: WayOutWording(
        "bring back a backup with loe restore FILE --replace", "the moderator can bring back a backup", "/backups"
    ),
    WayOut.RESTORE_LARGE: WayOutWording(
        "bring it back with loe restore", "the host can restore it on the server itself"
    ),
    WayOut.RULE: WayOutWording("answer it with loe rule {subject}", "answer it", "/rulings"),
    WayOut.RUN_AGAIN: WayOutWording(
        "to run the same orders again, add --again",
        "to run the same orders again, tick the box under the file and send it once more",
    ),
    WayOut.SEE_DRY_RUN: WayOutWording(
        "use the one that loe turn --dry-run gives", "use the one from the Rulings page", "/rulings"
    ),
    WayOut.SEE_STATUS: WayOutWording("see loe status", "look again"),
    WayOut.SET_ASIDE: WayOutWording("to set them aside, add --set-aside", "to stop them, set them aside"),
    WayOut.SUBMIT: WayOutWording(
        "give this same file to loe submit or loe turn", "hand this same file in on the Orders page", "/orders"
    ),
    WayOut.TAKE_AS_IT_IS: WayOutWording(
        "or have the moderator take it as it is with --again", "or have the moderator take it as it is"
    ),
    WayOut.UPDATE_POWER: WayOutWording("use loe import --update", "import its file as an update", "/powers"),
    WayOut.UPGRADE: WayOutWording(
        "install the version that the moderator has", "ask the moderator for a newer check page"
    ),
    WayOut.WITHDRAW_EVENT: WayOutWording("give that event again with --withdraw", "withdraw that event", "/events"),
}
"""`{subject}` stands for the problem's subject."""


def as_command(remedy: Remedy, subject: str = "") -> str:
    """The remedy in the command line's terms."""
    if isinstance(remedy, Remap):
        return remedy.worded('--map "{}"')
    return WORDINGS[remedy].command.format(subject=subject)


def on_a_page(remedy: Remedy, *, takes_mapping: bool) -> str:
    """The remedy in a page's terms, or nothing if it is a mapping and the page has no field for one."""
    if isinstance(remedy, Remap):
        return remedy.worded("the mapping “{}”") if takes_mapping else ""
    return WORDINGS[remedy].page
