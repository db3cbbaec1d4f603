"""Says what one line of text holds: the phrases of a mage or a unit, a budget's figures, assets, a title or story."""

import re
from collections import deque

from msgspec import Struct, field

from loe.importer.findings import SourceCell
from loe.importer.vocabulary import FIGURE, LEVEL, PERIOD, RESOURCE, Vocabulary, design_column, is_rank, take_period
from loe.rules import limits
from loe.rules.catalogue import split_list
from loe.rules.ranks import RANKS
from loe.rules.text import name_key, nearest
from loe.workbooks.layout import BUDGET, MAGES, UNITS

_ABBREVIATIONS = r"[^\W\d]|St|Dr|Mr|Mrs|Ms|Lt|Capt|Col|Gen|Prof|Fr|Mk|No|Adv|Lvl|Lv|Dest|Mov|Transmog"
_FULL_STOP = "".join(rf"(?<!\b{word})" for word in _ABBREVIATIONS.split("|")) + r"\.(?= |$)"
_SEPARATOR = rf"[;|()\[\]:=·•→]|(?<!\d),|,(?!\d)|(?<= )[-–—/]+(?= )|—|{_FULL_STOP}"
_NUMBER = r"\d+(?:[.,/]\d+)*"
_CAPABILITY = (
    rf"\+ ?\d+ ?(?=\d*[^\W\d])[^,;|()\[\]+:]{{1,100}}?"
    rf"(?: ?\([TM]L ?{_NUMBER}\)|(?= ?[,;|()\[\]+:]| [-–—] | (?:and|with) \+|\.?$))"
)
_PER_BATCH = re.compile(r"(?<=[a-z]) ?\((?:per |a |each )?(?:batch|each|pp)\)", re.IGNORECASE)
_WITH = re.compile(r"\bw/(?!o\b|out\b) ?", re.IGNORECASE)
_TOTAL_LAST = re.compile(r"\b(cost|upkeep) ?\(total\)", re.IGNORECASE)
_LABEL_FIRST = re.compile(r"(\D+?) ?(\d.*)")
_LABEL_LAST = re.compile(rf"({_NUMBER}) ?(\D+)")
_COUNT_FIRST = re.compile(rf"({_NUMBER})(?: ?[x×](?: |$)|×| )(.*)", re.IGNORECASE)
_COUNT_LAST = re.compile(rf"(?:(.+) )?[x×] ?({_NUMBER})", re.IGNORECASE)
_BATCHES = re.compile(rf"(?:({_NUMBER}) ?x? )?batch(?:es)?(?: |$)(?:of )?(?:({_NUMBER}) ?)?(.*)", re.IGNORECASE)
_BATCH_SIZE = re.compile(rf"({_NUMBER})(?: men| heads)? ?(?:/|per|a|to a) ?batch", re.IGNORECASE)
_AMOUNT = re.compile(rf"{_NUMBER} ?(?:WU|IUU|EU|Ind|Industry|Wealth|Ether)\b.*", re.IGNORECASE)
_ETHER_EACH = re.compile(rf"{_NUMBER} (?:Ether|EU)(?: each| upkeep| a year| per year|/yr|/year)+", re.IGNORECASE)
_CAPABILITY_LAST = re.compile(r"[^\W\d].* \+\d+")
_JOINING_WORDS = re.compile(
    r"^(?:(?:and|with|we have|&|\+|(?-i:an?|at))(?: |$))+|(?: (?:and|with|&|\+))$", re.IGNORECASE
)
_BEFORE_A_PLACE = re.compile(
    r"(?<!\S)(?:(?P<plain>@ ?|(?i:(?:stationed|based|garrisoned|located) (?:at|in)) )|at |in )(?=[^\W\d])"
)
_SMALL_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_COUNT_IN_WORDS = re.compile(
    rf"(?<![\w-])(?a:({'|'.join(_SMALL_NUMBERS)})) (?=batch(?:es)?\b|(?:{'|'.join(RANKS)})s?\b)", re.IGNORECASE
)
"""Only before a rank or `batches`, since `Seven Sisters` is a name."""
_NO_VALUE = ","
"""Follows a word that could be a label, where a comma or a bracket shows that it is none."""
_STATUSES = ("dead", "captive")
_LISTS = ("Capabilities", "Schools", "Module settings")
_BRACKETED_PERIOD = re.compile(rf"\(({PERIOD})\)", re.IGNORECASE)
_SPACED_STROKE = re.compile(r" / (?=(?:year|yr|month|mo|turn)\b)", re.IGNORECASE)
_BUDGET_CUTS = re.compile(rf"{_SEPARATOR}| and | (?=\+)| (?=[-−–]\d)(?<=[\d] )")
_RUN_ON = re.compile(rf"(\d {RESOURCE.pattern}) (?=\d[\d.,]* {RESOURCE.pattern})", re.IGNORECASE)
_IDLE_WORDS = re.compile(r"^(?:we )?(?:have|got|start with)\b| (?:is|are)(?= \d)| to start(?: with)?$", re.IGNORECASE)
_MINUS = ("-", "−", "–")
_ASSET = re.compile(
    r"(?:(?P<before>\d+) ?[x×]? )?(?P<name>.+?)(?:(?: ?[x×:|] ?| \(x?)(?P<after>\d+)\)?)?"
    r"(?: (?:at|in|\||-) (?P<place>.+?)| \((?:at |in )?(?P<bracketed>[^()]+)\))?\.?",
    re.IGNORECASE,
)
_SENTENCE_WORDS = 5
_PARAGRAPH_WORDS = 12
_TITLE_WORDS = 8
_PARTICLES = frozenset({"of", "the", "and", "de", "von"})
_DIGIT = re.compile(r"\d")
_SENTENCE_END = re.compile(r"[.!?…][\"'”’»]?$")
_STORY_LABEL = re.compile(r"[^ :]+(?: [^ :]+){0,2}:")
_GAME_WORD = re.compile(
    rf"\b(?:(?:{'|'.join(RANKS)}|mage)s?|batch(?:es)?|base|cost|upkeep|income|\d+ ?x)\b|\+\d", re.IGNORECASE
)
_LIKE_DATA = re.compile(r"^[-+−]?\d(?!\d*(?:st|nd|rd|th)\b)|[:=].*\d|[:,] ")
_LEAD_IN = re.compile(r"^(?:these|those)\b|\b(?:the following|below)\b", re.IGNORECASE)
_TITLE_CUTS = re.compile(r"[:|(),]| [-–—] ")
_NOT_A_TITLE = re.compile(
    r"(?:history|overview|background|lore|intro(?:duction)?|description|geography|culture|government|notes?|summary"
    r"|about|contents|order of battle|orbat|oob|budget|(?:power|nation|faction|character)? ?(?:sheet|profile)"
    r"|application|(?:year|y|turn) ?\d+.*|\d+)"
)


class Description(Struct):
    """What a line says. `facts` are labels with their values, and `unknown` the phrases that say nothing known."""

    name: str = ""
    facts: list[tuple[str, str]] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)

    def has(self, label: str) -> bool:
        """Whether there is a fact with exactly this label."""
        return any(label == given for given, _ in self.facts)

    def take_name_for_type(self) -> None:
        """Take words such as `Artificed infantry` for the design's type. `Line Infantry` stays a name."""
        if _is_design(self.name) and not self.name.istitle() and not self.has("Count"):
            self.facts.append(("Type", self.name))
            self.name = ""

    def find_rank_in_name(self) -> None:
        """Take the rank from a name. `Archmage Velm` becomes Velm, but `Master of Tides` stays whole."""
        first, _, rest = self.name.partition(" ")
        ranks = [word for word in (first, self.name.rpartition(" ")[2]) if rest and is_rank(word)]
        if ranks and self.has("Magic") and not self.has("Rank"):
            self.facts.append(("Rank", ranks[0]))
            self.name = rest if is_rank(first) and rest[0].isupper() else self.name


class FigureLabel(Struct, frozen=True):
    """What a figure is of: any of its resource, its role (Balance, Income or Upkeep) and its period."""

    resource: str = ""
    role: str = ""
    period: str = ""

    def over(self, earlier: "FigureLabel") -> "FigureLabel":
        """Return this label, with its blanks filled from an earlier one."""
        return FigureLabel(self.resource or earlier.resource, self.role or earlier.role, self.period or earlier.period)


class StatedFigures(Struct):
    """What a line of a budget says."""

    figures: list[tuple[str, str, str]] = field(default_factory=list)
    """Each is a resource, a column and a value."""
    unknown: list[str] = field(default_factory=list)
    meaning: FigureLabel = FigureLabel()
    """What a line with no figures says of the lines under it."""


class PhraseReader:
    """Reads one line as a mage or a unit, as a budget or as assets."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        level = r"(?:\d+(?:[.,]\d+)?|(?-i:IV|V|I{1,3}))\b"
        school = rf"(?:{vocabulary.schools})\b"
        magic = rf"\b(?:(?:level|lvl) ?{level} {school}|{school}[ :]*(?:level |lvl |lv )?(?:{level}|\({level}\)))"
        self._magic = re.compile(magic, re.IGNORECASE)
        whole = rf"{_CAPABILITY}|{magic}|\b(?:[TM]L|base(?: cost)?) ?{_NUMBER}(?: ?pp(?: per batch| each)?)?\b"
        self._cuts = re.compile(rf"({whole})|({_SEPARATOR})", re.IGNORECASE)

    def describe(self, text: str) -> Description:
        """Return all that a line says of a mage or a unit."""
        found = Description()
        phrases = deque(self._split(text))
        while phrases:
            phrase = phrases.popleft()
            if self._vocabulary.is_silenced(phrase):
                break
            if phrases and phrases[0] != _NO_VALUE and self._vocabulary.is_label(phrase) and not is_rank(phrase):
                found.facts.append((phrase, self._value(phrase, phrases.popleft(), phrases)))
            elif phrase != _NO_VALUE and not self._take(found, phrase, phrases):
                self._take_name(found, phrase)
        found.find_rank_in_name()
        return found

    def _split(self, text: str) -> list[str]:
        text = _TOTAL_LAST.sub(r"total \1", _PER_BATCH.sub(" ", text))
        text = _WITH.sub("with ", text)
        text = _COUNT_IN_WORDS.sub(lambda word: f"{_SMALL_NUMBERS.index(name_key(word[1])) + 1} ", text)
        phrases: list[str] = []
        for index, part in enumerate(self._cuts.split(text)):
            if part and index % 3 != 2:  # Each cut gives the text before it, a whole phrase and a separator.
                phrases += (phrase for phrase in self._phrases_in(part.strip()) if phrase.strip("."))
            elif part and part in ",;)]." and phrases and self._vocabulary.is_label(phrases[-1]):
                phrases.append(_NO_VALUE)
        return phrases

    def _phrases_in(self, part: str) -> list[str]:
        """Split off a place, as in `2 batches at Ford`, as a label and its value. `Men at Arms` is a name."""
        if word := _BEFORE_A_PLACE.search(part):
            before = _JOINING_WORDS.sub("", part[: word.start()].strip())
            place = part[word.end() :].removesuffix(".")
            is_place = place.istitle() and not any(map(str.isdigit, place)) and not is_rank(place.split()[0])
            if is_place and (word["plain"] or not before or self._is_count(before)):
                return [before, "Place", place]
        return [_JOINING_WORDS.sub("", part).strip()]

    def _is_count(self, phrase: str) -> bool:
        """Whether it says how many there are and names nothing: `2 batches`, `200 men` or `3 adepts`."""
        if parts := _BATCHES.fullmatch(phrase):
            return bool(parts[1]) and not parts[3]
        if not (parts := _COUNT_FIRST.fullmatch(phrase)):
            return bool(FIGURE.fullmatch(phrase))
        return not parts[2] or is_rank(parts[2]) or self._vocabulary.column(UNITS.name, parts[2]) == "Heads"

    def _value(self, label: str, first: str, rest: deque[str]) -> str:
        """Return a label's value. A list or an upkeep goes on while the phrases after it belong to it."""
        column = self._vocabulary.column(UNITS.name, label)
        parts = [first]
        if column in ("Upkeep", "Total upkeep"):
            while rest and _AMOUNT.fullmatch(rest[0]):
                parts.append(rest.popleft())
        elif column in _LISTS and not FIGURE.fullmatch(first):
            while rest and not self._vocabulary.is_label(rest[0]) and not any(map(str.isdigit, rest[0])):
                parts.append(rest.popleft())
        return ", ".join(part for part in parts if part != _NO_VALUE)

    def _take(self, found: Description, phrase: str, rest: deque[str]) -> bool:
        """Add the phrase's facts, or return False. What follows a count is put back, to be read next."""
        if label := self._label_implied(found, phrase):
            found.facts.append((label, phrase))
        elif size := _BATCH_SIZE.fullmatch(phrase):
            found.facts.append(("Batch size", size[1]))
        elif (parts := _LABEL_FIRST.fullmatch(phrase)) and self._vocabulary.is_label(parts[1]):
            found.facts.append((parts[1], self._value(parts[1], parts[2], rest)))
        elif (parts := _BATCHES.fullmatch(phrase)) and (parts[1] or parts[2]):
            found.facts += [(label, n) for label, n in (("Batches", parts[1]), ("Batch size", parts[2])) if n]
            if _is_remark(parts):
                found.unknown.append(parts[3])
            elif parts[3]:
                rest.appendleft(parts[3])
        elif (parts := _LABEL_LAST.fullmatch(phrase)) and self._is_measure(parts[2]):
            found.facts.append((parts[2], parts[1]))
        elif FIGURE.fullmatch(phrase) and rest and rest[0] == "Place":
            found.facts.append(("Count", phrase))
        elif found.has("Count"):
            return False
        elif (parts := _COUNT_FIRST.fullmatch(phrase)) and (not found.name or not parts[2] or is_rank(parts[2])):
            found.facts.append(("Count", parts[1]))
            rest.extendleft(filter(None, [parts[2]]))
        elif parts := _COUNT_LAST.fullmatch(phrase):
            found.facts.append(("Count", parts[2]))
            rest.extendleft(filter(None, [parts[1]]))
        else:
            return False
        return True

    def _is_measure(self, label: str) -> bool:
        """Whether a word after a number says what the number is, as in `1 WU`, and not what is counted."""
        columns = {self._vocabulary.column(sheet.name, label) for sheet in (MAGES, UNITS)}
        return not columns <= {"", "Name"} and not is_rank(label)

    def _label_implied(self, found: Description, phrase: str) -> str:
        """Return the column of a phrase that needs no label, or nothing."""
        if phrase.startswith("+") and any(map(str.isalpha, phrase)):
            return "Capabilities"
        if LEVEL.fullmatch(phrase):
            return "Advancement"
        if self._magic.fullmatch(phrase) or (phrase[-1].isdigit() and self._vocabulary.is_magic(phrase)):
            return "Magic"
        if _ETHER_EACH.fullmatch(phrase):
            return "Upkeep"
        if found.name and name_key(phrase) in _STATUSES:
            return "Status"
        if is_rank(phrase) and not found.has("Rank"):
            return "Rank"
        if design_column(phrase) == "Kind" and (found.name or not found.has("Count")):
            return "Kind"
        if found.name and _is_design(phrase):
            return "Type"
        if found.has("Capabilities") and phrase.title() in self._vocabulary.categories:
            return "Schools"
        if _CAPABILITY_LAST.fullmatch(phrase):
            return "Capabilities"
        return "Magic" if found.name and self._is_misspelt_magic(phrase) else ""

    def _is_misspelt_magic(self, phrase: str) -> bool:
        """Whether it is nearly a school and a level. That is passed on, to be refused and not just listed."""
        parts = _LABEL_FIRST.fullmatch(phrase)
        if not parts or not FIGURE.fullmatch(parts[2]) or self._vocabulary.is_label(parts[1]):
            return False
        return bool(nearest(parts[1], self._vocabulary.categories, 0.75))

    def _take_name(self, found: Description, phrase: str) -> None:
        if FIGURE.fullmatch(phrase) and not found.has("Count") and (found.name or found.has("Rank")):
            found.facts.append(("Number", phrase))
        elif found.name or not any(map(str.isalpha, phrase)):
            found.unknown.append(phrase)
        else:
            found.name = phrase

    def budget(self, text: str, heading: FigureLabel, *, any_name: bool) -> StatedFigures | None:
        """Read a line of a budget, or return None. With `any_name`, it may start with an unknown resource."""
        text = _SPACED_STROKE.sub("/", _BRACKETED_PERIOD.sub(r" \1", text))
        text = _RUN_ON.sub(r"\1, ", _IDLE_WORDS.sub("", text))
        phrases = [phrase for part in _BUDGET_CUTS.split(text) if (phrase := part.strip())]
        line = StatedFigures()
        context = heading
        for index, phrase in enumerate(phrases):
            figure, meaning, rest = self._figure_in(phrase)
            if rest and index == 0:
                if not any_name or meaning.resource or not (figure or FIGURE.match("".join(phrases[1:2]))):
                    return None
                meaning = FigureLabel(rest, meaning.role, meaning.period)
            elif rest:
                line.unknown.append(phrase)
                context = context if figure else FigureLabel()
                continue
            if not figure:
                starts_again = meaning.resource and line.figures and line.meaning.resource
                context = meaning.over(heading if starts_again else context)
                line.meaning = meaning.over(line.meaning)
            elif resource := meaning.resource or context.resource:
                line.figures.append((resource, *_column(figure, meaning, context)))
                context = FigureLabel(resource, context.role, context.period)
            elif index == 0:
                return None
            else:
                line.unknown.append(phrase)
        period, rest = take_period(text)
        if period and text.rstrip(".").startswith(
            rest.rstrip(" .")
        ):  # A period at the line's end is for all of its list.
            flows = {role: f"{period} {role.lower()}" for role in ("Income", "Upkeep")}
            line.figures = [(resource, flows.get(column, column), figure) for resource, column, figure in line.figures]
        return line if phrases else None

    def _figure_in(self, phrase: str) -> tuple[str, FigureLabel, str]:
        """Return a phrase's figure, what it says of that figure, and the words that are left."""
        figure = FIGURE.search(phrase)
        words = FIGURE.sub(" ", phrase, count=1)
        resource = RESOURCE.search(words)
        words = RESOURCE.sub(" ", words, count=1).strip()
        period, rest = take_period(words)
        column = self._vocabulary.column(BUDGET.name, words) if rest else ""
        if not column:
            words = rest
            column = self._vocabulary.column(BUDGET.name, words)
        if column in ("Resource", "Expires"):
            column = ""
        if " " in column:
            period, column = column.title().split()
        meaning = FigureLabel(resource[0] if resource else "", column, period)
        return figure[0].strip() if figure else "", meaning, "" if column else words.strip(" .")

    def assets(self, text: str) -> list[dict[str, str]]:
        """Return the cells of each asset in a line, or nothing unless the whole line is assets."""
        if not self._vocabulary.catalogue:
            return []
        assets = [self._asset(part) for part in ([text] if self._vocabulary.item(text) else split_list(text))]
        return assets if all(assets) else []

    def _asset(self, text: str) -> dict[str, str]:
        if name := self._vocabulary.item(text):
            return {"Name": name}
        parts = _ASSET.fullmatch(text)
        if not parts or (parts["before"] and parts["after"]) or not (name := self._vocabulary.item(parts["name"])):
            return {}
        cells = {
            "Name": name,
            "Count": parts["before"] or parts["after"],
            "Place": parts["place"] or parts["bracketed"],
        }
        return {column: value for column, value in cells.items() if value}

    def is_story(self, source: SourceCell) -> bool:
        """Whether a line is prose or italics that can be skipped: it lacks a figure or a word of the game."""
        text = source.text
        if not _DIGIT.search(text):
            label = _STORY_LABEL.match(text)
            is_labelled = bool(label and self._vocabulary.is_label(label[0]))
            is_sentence = bool(_SENTENCE_END.search(text)) and " " in text and not _GAME_WORD.search(text)
            return not is_labelled and (
                is_prose(text) or is_sentence or (source.italic and not _GAME_WORD.search(text))
            )
        if not (is_prose(text) or source.italic):
            return False
        school = re.search(rf"\b(?:{self._vocabulary.schools})\W+\d", text, re.IGNORECASE)
        return not (school or _GAME_WORD.search(text) or RESOURCE.search(text) or LEVEL.search(text))


def _is_design(words: str) -> bool:
    return bool(words) and all(map(design_column, words.split()))


def _is_remark(batches: re.Match[str]) -> bool:
    """Whether the words after `6 batches` name nothing, as `remaining` does and `of pikes` does not."""
    words = batches[3]
    is_plain = words[:1].islower() and not any(map(str.isdigit, words))
    return is_plain and not _is_design(words) and " of " not in batches[0]


def _column(figure: str, own: FigureLabel, context: FigureLabel) -> tuple[str, str]:
    """Return a figure's column and value. With no period it stays `Income` or `Upkeep`, and is refused later."""
    period = own.period or context.period
    role = own.role or context.role
    if figure.startswith(_MINUS) and (role == "Upkeep" or (period and not own.role)):
        role = "Upkeep"
        figure = figure[1:]
    elif not own.role and role != "Upkeep" and (period or figure.startswith("+")):
        role = "Income"
    if role in ("", "Balance"):
        return "Balance", figure
    return f"{period} {role.lower()}" if period else role, figure


def is_prose(text: str) -> bool:
    """Whether the text runs on as sentences do, mostly in words that start with small letters."""
    words = text.split()
    least = _SENTENCE_WORDS if _SENTENCE_END.search(text) else _PARAGRAPH_WORDS
    return len(words) >= least and sum(word[0].islower() for word in words) * 2 >= len(words)


def may_be_heading(source: SourceCell) -> bool:
    """Whether a line stands out, leads in to a list, or is a few words that are no sentence or figure."""
    text = source.text
    if text.endswith(":") or source.level or (len(text) <= limits.NAME_LENGTH and _LEAD_IN.search(text)):
        return True
    if is_prose(text) or (_SENTENCE_END.search(text) and not source.stands_out):
        return False
    return source.stands_out or (any(map(str.isalpha, text)) and not _LIKE_DATA.search(text))


def is_clause(name: str, line: str) -> bool:
    """Whether a supposed name is part of a sentence, as in `We field 12 batches of Pikes, at TL2.`"""
    small = [word for word in name.split()[1:] if not word[0].isupper() and word not in _PARTICLES]
    return len(small) > 1 and bool(is_prose(line) or _SENTENCE_END.search(line) or _DIGIT.search(name))


def title_in(source: SourceCell) -> str:
    """Return the name in a line such as `Teln Varra: Order of Battle`, or nothing if it is no title."""
    parts = [part.strip() for part in _TITLE_CUTS.split(source.text) if part.strip()]
    names = [part for part in parts if not _NOT_A_TITLE.fullmatch(name_key(part))]
    if len(source.text) > limits.NAME_LENGTH or len(names) != 1 or not any(map(str.isalpha, names[0])):
        return ""
    if any(map(str.isdecimal, parts)) and not source.stands_out:
        return ""  # It is a label and its figure, as in `Gold: 40`.
    words = names[0].split()
    is_capitalised = sum(not word[0].islower() for word in words) * 2 > len(words)
    return names[0] if len(words) <= _TITLE_WORDS and (source.stands_out or is_capitalised) else ""
