"""Writes the table that ends docs/reference/sentences.md: `python -m scripts.sentence_reference`."""

from pathlib import Path

from loe.engine.orders.columns import OrderColumn
from loe.engine.orders.order import COLUMNS

PAGE = Path(__file__).parents[1] / "docs" / "reference" / "sentences.md"
_MARKER = "<!-- The rest is written by `python -m scripts.sentence_reference`, from the columns in the code. -->"
_MOST_WORDS = 6


def reference() -> str:
    written_by_hand, _, _ = PAGE.read_text(encoding="utf-8").partition(_MARKER)
    rows = [_row(column) for column in COLUMNS.values() if column.phrase]
    header = ["| Column | loe writes | It also reads | Where it fits |", "|---|---|---|---|"]
    return "\n".join([f"{written_by_hand}{_MARKER}", "", *header, *rows, ""])


def _row(column: OrderColumn) -> str:
    speech = column.speech
    others = (*speech.phrases, *list(speech.words)[:_MOST_WORDS])
    cells = [
        ", ".join(f"`{wording.format('…')}`" for wording in wordings)
        for wordings in ((column.phrase,), others, speech.hints)
    ]
    return f"| {column.name} | {' | '.join(cells)} |"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
