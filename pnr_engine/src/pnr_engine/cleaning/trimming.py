"""The sentence proper, without what is stuck to its front."""

from collections.abc import Sequence
from typing import NamedTuple

from pnr_engine.cleaning.datelines import after_dateline
from pnr_engine.cleaning.seams import weigh_seams
from pnr_engine.text import Analysis, count_words

NO_SEAM = -6.0
_SURE_SEAM = 0.4  # log-odds: a wrong cut changes what a source said
_LEAST_WORDS_LEFT = 3
_BODY_SENTENCES, _BODY_CHARACTERS = 16, 2500


class Trimmed(NamedTuple):
    """`text` always ends the given sentence. `seam` is the log-odds that more is stuck to it."""

    text: str
    seam: float = NO_SEAM


def without_dateline(sentence: str) -> str:
    start = after_dateline(sentence)
    enough = start and count_words(sentence[start:]) >= _LEAST_WORDS_LEFT
    return sentence[start:] if enough else sentence


def later_text(sentences: Sequence[str], index: int) -> str:
    return " ".join(sentences[index + 1 : index + _BODY_SENTENCES])[:_BODY_CHARACTERS]


def trim(article: Analysis, index: int, language: str) -> Trimmed:
    """One of an article's sentences. Run-on headlines are found in English only."""
    sentences, sentence = article.sentences, article.sentences[index]
    title = "" if index else article.title
    if title and sentence.startswith(f"{title} ") and sentence[len(title) + 1].isupper():
        sentence = sentence[len(title) + 1 :]
    text = without_dateline(sentence)
    if language != "en" or article.has_breaks or text.isupper():
        return Trimmed(text)
    # A headline is unlikely after a dateline, or where the article has kept its title.
    first = index == 0 and text == sentences[0] and not title
    if not (seams := weigh_seams(text, later_text(sentences, index), first=first)):
        return Trimmed(text)
    start = max((at for at, odds in seams if odds > _SURE_SEAM), default=0)
    rest = max((odds for at, odds in seams if at > start), default=NO_SEAM)
    return Trimmed(without_dateline(text[start:]) if start else text, max(rest, NO_SEAM))
