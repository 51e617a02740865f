"""Keywords and key paragraphs of one article, or of a corpus."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pnr_engine.meaning import Encoder
from pnr_engine.meaning.loading import Model, load_encoder
from pnr_engine.options import check_language
from pnr_engine.paragraphs.context import Rates, by_context
from pnr_engine.paragraphs.counts import TermCounts
from pnr_engine.paragraphs.methods import PARAGRAPH_METHODS
from pnr_engine.paragraphs.reading import RUN_SENTENCES, Ranking, Reading, read
from pnr_engine.text import is_content

ARTICLE_KEYWORDS = 10


@dataclass(frozen=True)
class TopicArticle:
    text: str
    title: str = ""
    topic: str = ""


@dataclass(frozen=True)
class Paragraph:
    index: int
    text: str


@dataclass(frozen=True)
class KeyParagraphs:
    """`keywords` and `paragraphs` come best first."""

    keywords: list[str]
    paragraphs: list[Paragraph]
    all_paragraphs: list[Paragraph]
    """The whole article, in reading order."""
    notes: list[str]
    """Where the method had to depart from its usual course, as sentences for the reader."""


def key_paragraphs(
    text: str,
    *,
    title: str = "",
    ratio: float = 0.3,
    method: str = "context",
    language: str = "en",
    topic: TermCounts | None = None,
    other_topics: Sequence[TermCounts] = (),
    model: Model = None,
) -> KeyParagraphs:
    """What one article is about, and the `ratio` of its paragraphs most worth reading.

    With `context`, terms gain if `topic` uses them more than `other_topics` do, and a `model`
    helps to choose the keywords and paragraphs.
    """
    check_choices(ratio, method, language)
    encoder = _encoder(model, method)
    if method != "context":
        if topic is not None or other_topics:
            raise ValueError("only `context` takes term counts: use corpus_key_paragraphs")
        article = TopicArticle(text, title)
        return corpus_key_paragraphs([article], ratio=ratio, method=method, language=language)[0]
    reading = read(text, title, language)
    here, elsewhere = _stored_rates([topic] if topic else []), _stored_rates(other_topics)
    ranking = by_context(reading, here, elsewhere, ARTICLE_KEYWORDS, encoder)
    return _result(reading, ranking, ratio)


def corpus_key_paragraphs(
    articles: Iterable[TopicArticle],
    *,
    ratio: float = 0.3,
    method: str = "context",
    language: str = "en",
    on_progress: Callable[[int, int], None] = lambda done, total: None,
    model: Model = None,
) -> list[KeyParagraphs]:
    """One result for each article, in order. The articles' topics are the paper's domains."""
    check_choices(ratio, method, language)
    corpus, encoder = list(articles), _encoder(model, method)
    readings: list[Reading] = []
    for article in corpus:
        readings.append(read(article.text, article.title, language))
        on_progress(len(readings), len(corpus))
    topics = [article.topic for article in corpus]
    if method == "context":
        rankings = _rank_by_context(readings, topics, encoder)
    else:
        from pnr_engine.paragraphs.paper import rank_corpus  # SciPy's clustering loads slowly

        rankings = rank_corpus(readings, topics, method)
    return [_result(*pair, ratio) for pair in zip(readings, rankings, strict=True)]


def check_choices(ratio: float, method: str, language: str) -> None:
    """Raise a `ValueError` that names what cannot be used."""
    if not isinstance(ratio, int | float) or not 0 < ratio <= 1:
        raise ValueError(f"ratio must be above 0 and at most 1 (0.3 is 30%), not {ratio!r}")
    if method not in PARAGRAPH_METHODS:
        raise ValueError(f"unknown method {method!r}: choose from {', '.join(PARAGRAPH_METHODS)}")
    check_language(language)
    if method == "paper" and language != "en":
        raise ValueError("`paper` reads English only, as WordNet does: use `no-wsd` or `context`")


def _encoder(model: Model, method: str) -> Encoder | None:
    encoder = load_encoder(model)
    if encoder is not None and method != "context":
        raise ValueError("only `context` takes a model")
    return encoder


def _result(reading: Reading, ranking: Ranking, ratio: float) -> KeyParagraphs:
    paragraphs = [Paragraph(*numbered) for numbered in enumerate(reading.paragraphs)]
    wanted = max(1, int(ratio * len(paragraphs) + 0.5 + 1e-9))
    cut = f"The text has no paragraph breaks, so it is cut into runs of {RUN_SENTENCES} sentences."
    return KeyParagraphs(
        keywords=ranking.keywords[:ARTICLE_KEYWORDS],
        paragraphs=[paragraphs[index] for index in ranking.order[:wanted]],
        all_paragraphs=paragraphs,
        notes=[cut, *ranking.notes] if reading.was_cut else [*ranking.notes],
    )


def _stored_rates(topics: Sequence[TermCounts]) -> Rates:
    total = max(1, sum(topic.total for topic in topics))
    return lambda terms: sum((topic.of(terms) for topic in topics), np.zeros(len(terms))) / total


def _rank_by_context(
    readings: list[Reading], topics: list[str], encoder: Encoder | None
) -> Iterator[Ranking]:
    words = [reading.analysis.terms for reading in readings]
    articles = [Counter(terms[is_content(terms)].tolist()) for terms in words]
    corpus: Counter[int] = Counter()
    domains: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for topic, article in zip(topics, articles, strict=True):
        corpus.update(article)
        domains[topic].update(article)
    corpus_size, sizes = corpus.total(), {topic: found.total() for topic, found in domains.items()}
    for reading, topic, article in zip(readings, topics, articles, strict=True):
        here = _rates_outside(article, domains[topic], sizes[topic] - article.total())
        elsewhere = _rates_outside(domains[topic], corpus, corpus_size - sizes[topic])
        yield by_context(reading, here, elsewhere, ARTICLE_KEYWORDS, encoder)


def _rates_outside(part: Counter[int], whole: Counter[int], size: int) -> Rates:
    return lambda terms: np.array([whole[t] - part[t] for t in terms.tolist()]) / max(1, size)
