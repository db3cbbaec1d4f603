"""Orders as lines of text. Start at `reader.py`.

A line is cut into `words`. The `lexicon` finds the power's names among them, and `mentions` its figures and other
values. The `wordings` of verbs and columns make `phrases` of those. The `parser` chooses the phrases that account for
the line best, and `objections` says when a line is no order at all. General English is in `vocabulary`.
"""

from loe.engine.orders.sentences.reader import SentenceReader, sentence

__all__ = ["SentenceReader", "sentence"]
