"""A line that lists assets, such as `2 Ley Wells at Spire, Laborium (Keep)`. Only the catalogue says what is one."""

import re

from loe.rules.effects import split_list
from loe.workbooks.reading.homegrown.vocabulary import HeaderVocabulary

_ASSET = re.compile(
    r"(?:(?P<before>\d+) ?[x×]? )?(?P<name>.+?)(?:(?: ?[x×:|] ?| \(x?)(?P<after>\d+)\)?)?"
    r"(?: (?:at|in|\||-) (?P<place>.+?)| \((?:at |in )?(?P<bracketed>[^()]+)\))?\.?",
    re.IGNORECASE,
)


def read_asset_line(text: str, vocabulary: HeaderVocabulary) -> list[dict[str, str]]:
    """The cells of each asset. None unless the whole line is assets."""
    if not vocabulary.catalogue:
        return []
    if name := vocabulary.item(text):
        return [{"Name": name}]
    assets = [_asset(part, vocabulary) for part in split_list(text)]
    return assets if all(assets) else []


def _asset(text: str, vocabulary: HeaderVocabulary) -> dict[str, str]:
    if name := vocabulary.item(text):
        return {"Name": name}
    parts = _ASSET.fullmatch(text)
    if not parts or (parts["before"] and parts["after"]) or not (name := vocabulary.item(parts["name"])):
        return {}
    cells = {"Name": name, "Count": parts["before"] or parts["after"], "Place": parts["place"] or parts["bracketed"]}
    return {column: value for column, value in cells.items() if value}
