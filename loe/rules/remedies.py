"""Ways out of a problem that differ between the command line and a page, and how each of the two words them.

A way out that reads the same everywhere, such as "correct its spelling", is simply part of the problem's cause.
"""

from enum import StrEnum
from typing import Self, TypeAlias

from msgspec import Struct


class WayOut(StrEnum):
    """Something to do about a problem: its stored name, and its words for the `command` line and for a `page`.

    `{subject}` stands for the problem's subject. A `link` is the moderator's page on which it is taken, if another.
    """

    command: str
    page: str
    link: str

    def __new__(cls, name: str, command: str, page: str, link: str = "") -> Self:
        way_out = str.__new__(cls, name)
        way_out._value_, way_out.command, way_out.page, way_out.link = name, command, page, link
        return way_out

    ADD_OR_REPLACE = "add_or_replace", "submit it with --add or --replace", "choose which below"
    ADD_TO_ORDERS = (
        "add_to_orders",
        "to keep them, use loe orders POWER --back, and then submit --add",
        "to keep them, take the edit back",
    )
    ALLOW_MISSING = "allow_missing", "wait, use loe pass, or add --allow-missing", "wait, or tick the box below"
    ALLOW_NEW_DICE = (
        "allow_new_dice",
        "have it put back as it was, or add --allow-new-dice",
        "have it put back as it was, or tick the box below",
    )
    ALLOW_UNREAD = (
        "allow_unread",
        "answer it with loe orders, or add --allow-unread",
        "answer it on that power's list of orders",
        "/orders",
    )
    ANSWER_QUESTIONS = (
        "answer_questions",
        "answer on the Rulings sheet of {subject}, save it, and add it to this command's files",
        "answer on the Rulings page",
        "/rulings",
    )
    APPLY_WORKBOOK = (
        "apply_workbook",
        "read it with loe apply, or name it among the files of loe turn",
        "it belongs on the moderator's Rulings page",
        "/rulings",
    )
    AUDIT = "audit", "run loe audit", "the moderator should run the audit", "/audit"
    CHOOSE_BACKUP = "choose_backup", "choose a zip made by loe backup", "choose a backup that loe made"
    CHOOSE_FILE = "choose_file", "choose one with --order N, or with --file", "say which"
    CHOOSE_POWER = "choose_power", "or use submit --power NAME", "or choose its power"
    CLEAR_NAME = "clear_name", "or leave out --power", "or clear the name beside the preview"
    CORRECT_ORDER = (
        "correct_order",
        "to correct that one instead, use loe orders POWER --set {subject} TEXT, and --remove the new one",
        "to correct that one instead, change or retype it, and remove the new one",
    )
    DISCARD_LATER = (
        "discard_later",
        "add --discard-later to take it back too, and enter it again afterwards",
        "tick the box below to take it back too, and enter it again afterwards",
    )
    ENTER_EVENT = "enter_event", "use loe event {subject}", "use the Events page", "/events"
    EXPORT = "export", "write the workbooks again with loe export", "download the workbooks from these pages"
    FINISH_RESTORE = (
        "finish_restore",
        "if it was interrupted, run the same loe restore again",
        "if it was interrupted, the host must restore the same backup again",
    )
    GIVE_DELIVERY = "give_delivery", 'loe rule takes it as --delivery "Y1 M6"', "it goes beside the answer"
    GIVE_EACH_WORKBOOK = (
        "give_each_workbook",
        "give --against once for each workbook that asked for its orders",
        "choose each workbook that asked for its orders",
    )
    GIVE_NAME = "give_name", "or add --power NAME", "or type its name beside the preview"
    IMPORT_AS_NEW = "import_as_new", "a new one needs no --update", "a new one is not an update"
    IMPORT_CATALOGUE = (
        "import_catalogue",
        "the moderator imports one first, with loe catalogue",
        "the moderator can import one first",
        "/catalogue",
    )
    IMPORT_POWERS = "import_powers", "add some with loe import", "import some on the Powers page", "/powers"
    NAME_CAMPAIGN = (
        "name_campaign",
        "name one with loe -C DIR, or start one with loe init DIR",
        "the host must serve a campaign's folder",
    )
    NAME_OWNER = "name_owner", "add --power NAME", "choose its power"
    REPLACE_CAMPAIGN = (
        "replace_campaign",
        "restore over the campaign itself, with --replace",
        "restore on that campaign's own Backups page",
    )
    REPLACE_ORDERS = (
        "replace_orders",
        "if the file is the whole month's orders, submit it without --add",
        "if the file is the whole month's orders, send it without adding",
    )
    RESTORE = (
        "restore",
        "bring back a backup with loe restore FILE --replace",
        "the moderator can bring back a backup",
        "/backups",
    )
    RESTORE_LARGE = "restore_large", "bring it back with loe restore", "the host can restore it on the server itself"
    RULE = "rule", "answer it with loe rule {subject}", "answer it", "/rulings"
    RUN_AGAIN = (
        "run_again",
        "to run the same orders again, add --again",
        "to run the same orders again, tick the box under the file and send it once more",
    )
    SEE_DRY_RUN = (
        "see_dry_run",
        "use the one that loe turn --dry-run gives",
        "use the one from the Rulings page",
        "/rulings",
    )
    SEE_STATUS = "see_status", "see loe status", "look again"
    SET_ASIDE = "set_aside", "to set them aside, add --set-aside", "to stop them, set them aside"
    SUBMIT = (
        "submit",
        "give this same file to loe submit or loe turn",
        "hand this same file in on the Orders page",
        "/orders",
    )
    TAKE_AS_IT_IS = (
        "take_as_it_is",
        "or have the moderator take it as it is with --again",
        "or have the moderator take it as it is",
    )
    UPDATE_POWER = "update_power", "use loe import --update", "import its file as an update", "/powers"
    UPGRADE = "upgrade", "install the version that the moderator has", "ask the moderator for a newer check page"
    WITHDRAW_EVENT = "withdraw_event", "give that event again with --withdraw", "withdraw that event", "/events"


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


def as_command(remedy: Remedy, subject: str = "") -> str:
    """The remedy in the command line's terms."""
    if isinstance(remedy, Remap):
        return remedy.worded('--map "{}"')
    return remedy.command.format(subject=subject)


def on_a_page(remedy: Remedy, *, takes_mapping: bool) -> str:
    """The remedy in a page's terms, or nothing if it is a mapping and the page has no field for one."""
    if isinstance(remedy, Remap):
        return remedy.worded("the mapping “{}”") if takes_mapping else ""
    return remedy.page
