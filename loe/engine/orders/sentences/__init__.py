"""Orders as lines of text. The wording comes from the table of columns and from each action's declaration."""

from loe.engine.orders.sentences.reader import SentenceReader, read_sentence
from loe.engine.orders.sentences.writer import sentence

__all__ = ["SentenceReader", "read_sentence", "sentence"]
