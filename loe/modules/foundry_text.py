"""Foundry VTT's markup as plain words: HTML, links, inline rolls, and those of its dnd5e system."""

import html
import re

from loe.rules.text import tidy

_BLOCK_TAG = re.compile(r"</?(?:p|br|div|li|tr|td|th|h\d)\b[^<>]*>")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")

_INLINE = r"\[\[(?:/?(?P<command>(?<=/)\w++|lookup|language) ?)?(?P<terms>(?:[^\[\]]|\[[^\[\]]*\])*+)\]\]"
_LINK = r"(?:@\w{1,40}|&[Rr]eference)\[(?P<link>[^\[\]]*)\]"
_MARKUP = re.compile(rf"(?:{_INLINE}|{_LINK})(?:\{{(?P<label>[^{{}}]*)\}})?")
_TERM = re.compile(r'(?:(?P<key>\w{1,40})=)?(?P<value>"[^"]*"|\S+)')
_DOCUMENT_ID = re.compile(r"[A-Za-z0-9]{16}")

_NOUNS = {
    "attack": "to hit",
    "check": "check",
    "concentration": "concentration saving throw",
    "damage": "damage",
    "heal": "healing",
    "healing": "healing",
    "save": "saving throw",
    "skill": "check",
    "tool": "check",
}
"""The dnd5e commands that roll, each with the words that follow its figures."""
_TESTS = ("check", "concentration", "save", "skill", "tool")
_DISPLAY_OPTIONS = ("activity", "apply", "attackMode", "average", "format", "rules", "style")
_DISPLAY_WORDS = ("average", "extended", "long", "short")
_ABBREVIATIONS = {
    "str": "Strength",
    "dex": "Dexterity",
    "con": "Constitution",
    "int": "Intelligence",
    "wis": "Wisdom",
    "cha": "Charisma",
    "acr": "Acrobatics",
    "ani": "Animal Handling",
    "arc": "Arcana",
    "ath": "Athletics",
    "dec": "Deception",
    "his": "History",
    "ins": "Insight",
    "inv": "Investigation",
    "itm": "Intimidation",
    "med": "Medicine",
    "nat": "Nature",
    "per": "Persuasion",
    "prc": "Perception",
    "prf": "Performance",
    "rel": "Religion",
    "slt": "Sleight of Hand",
    "ste": "Stealth",
    "sur": "Survival",
}


def plain_text(markup: str) -> str:
    text = _TAG.sub("", _BLOCK_TAG.sub(" ", markup))
    # Unescaping comes first, since HTML spells the ampersand of a reference as an entity.
    text = html.unescape(text.replace("&reference[", "&amp;reference["))
    return tidy(_MARKUP.sub(_words, text))


def _words(markup: re.Match[str]) -> str:
    if markup["label"]:
        return markup["label"]
    if markup["link"] is not None:
        return _linked(markup["link"])
    command = (markup["command"] or "").lower()
    if command == "item":
        return _linked(markup["terms"])
    if command not in _NOUNS:
        formula, _, _flavour = markup["terms"].partition("#")
        return formula.strip()

    figures = _test(markup["terms"]) if command in _TESTS else _formula(markup["terms"])
    noun = _NOUNS[command]
    following = markup.string[markup.end() : markup.end() + 10].lstrip().lower()
    is_said_next = following.startswith(noun[:3]) or (command == "concentration" and following.startswith("sav"))
    return figures if is_said_next else f"{figures} {noun}".strip()


def _terms(text: str) -> list[tuple[str, str]]:
    """Each term's key, if it has one, and its value, without those that only say how Foundry shows it."""
    terms = [(term["key"] or "", term["value"].strip('"')) for term in _TERM.finditer(text)]
    return [(key, value) for key, value in terms if key not in _DISPLAY_OPTIONS and value not in _DISPLAY_WORDS]


def _linked(target: str) -> str:
    """What a link points to by name. An export does not say which document an id stands for."""
    words = " ".join(value for key, value in _terms(target))
    address, _, _section = words.partition("#")
    *path, name = address.split(".")
    if path and _DOCUMENT_ID.fullmatch(name.partition(" ")[0]):
        return "(a linked entry)"
    return name


def _test(text: str) -> str:
    """As in `DC 15 Constitution`."""
    difficulty = []
    tested = []
    for key, value in _terms(text):
        if key == "dc" or value.isdecimal() or value.startswith("@"):
            difficulty.append(f"DC {value}" if value.isdecimal() else "the caster's DC")
        else:
            tested.append(" or ".join(_ABBREVIATIONS.get(word.lower(), word.title()) for word in value.split("/")))
    return " ".join([*difficulty, ", ".join(tested)]).strip()


def _formula(text: str) -> str:
    """As in `2d6 fire and 1d4 cold`."""
    return " ".join("and" if value == "&" else value for _, value in _terms(text))
