"""Summaries of plain strings, for use as a library."""

from collections import deque
from collections.abc import Iterable, Mapping

import numpy as np

from pnr_engine.compose import compose_update
from pnr_engine.meaning.loading import Model, load_encoder
from pnr_engine.memory.shelf import DictShelf
from pnr_engine.memory.told import Memory
from pnr_engine.options import Options
from pnr_engine.results import Article, Update
from pnr_engine.text import analyse, html_to_text, looks_like_html


def summarize(
    new: Iterable[str],
    old: Iterable[str] = (),
    query: str | None = None,
    words: int = 100,
    method: str = "pnr",
    language: str = "en",
    model: Model = None,
    strict: bool = False,
) -> Update:
    """Summarise what the `new` documents add to the `old`. Each is plain text or HTML."""
    options = Options(query, words, method, language, strict)
    memory = Memory(DictShelf(), language)
    articles, known = _read("new", new, language), _read("old", old, language)
    told_in, encoder = [0] * len(known) or None, load_encoder(model)
    return compose_update(articles, known, options, memory, told_in=told_in, encoder=encoder)


class UpdateSummarizer:
    """Summarises one batch after another, and never tells the same thing twice.

    The last `history` batches form collection A. Batches are numbered from 1.
    """

    def __init__(
        self,
        query: str | None = None,
        words: int = 100,
        method: str = "pnr",
        language: str = "en",
        history: int = 1,
        model: Model = None,
        strict: bool = False,
    ) -> None:
        if not isinstance(history, int) or history < 1:
            raise ValueError(f"history must be a whole number above 0, not {history!r}")
        self.options = Options(query, words, method, language, strict)
        self._encoder = load_encoder(model)
        self.batches = 0
        self._memory = Memory(DictShelf(), language)
        self._earlier: deque[tuple[list[Article], Update]] = deque(maxlen=history)

    def update(self, documents: Iterable[str]) -> Update:
        """Summarise the next batch. The update has no sentences if nothing is new."""
        new = _read("documents", documents, self.options.language)
        old = [article for articles, _ in self._earlier for article in articles]
        old_ranks = np.concatenate([np.zeros(0), *(one.ranks for _, one in self._earlier)])
        update = compose_update(
            new,
            old,
            self.options,
            self._memory,
            old_ranks=old_ranks,
            encoder=self._encoder,
            old_cleaning=[one.cleaning for _, one in self._earlier if one.cleaning],
        )
        self.batches += 1
        self._memory.remember(self.batches, [sentence.text for sentence in update.sentences])
        if len(update.ranks):
            self._earlier.append((new, update))
        return update


def _read(name: str, documents: Iterable[str], language: str) -> list[Article]:
    if isinstance(documents, str | bytes | Mapping) or not isinstance(documents, Iterable):
        kind = type(documents).__name__
        raise TypeError(f"{name} must be a list of strings, one for each document, not {kind}")
    articles = []
    for index, document in enumerate(documents):
        if not isinstance(document, str):
            raise TypeError(f"{name}[{index}] must be a string, not {type(document).__name__}")
        text = html_to_text(document) if looks_like_html(document) else document
        articles.append(Article(analyse(text, language=language)))
    return articles
