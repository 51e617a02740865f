"""The paper's method and its baselines, over a corpus whose topics are the domains."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from pnr_engine.paragraphs.clustering import CLUSTERED_PARAGRAPHS, merge_order
from pnr_engine.paragraphs.dependency import depends_on_context, deviations, pooled
from pnr_engine.paragraphs.dictionary import find_wordnet, read_wordnet
from pnr_engine.paragraphs.linking import Mention, content_words, linked_nouns, plain_nouns
from pnr_engine.paragraphs.reading import Ranking, Reading

Term = int | str


class _Counted(NamedTuple):
    mentions: list[Mention]
    paragraphs: list[Counter[Term]]
    whole: Counter[Term]


def rank_corpus(
    readings: Sequence[Reading], topics: Sequence[str], method: str
) -> Iterator[Ranking]:
    if method == "lead":
        return map(_by_place, readings)
    if method == "tfidf":
        return _by_tfidf([_count(reading, content_words(reading)) for reading in readings])
    if method == "paper":
        wordnet = read_wordnet(find_wordnet())
        articles = [_count(reading, linked_nouns(reading, wordnet)) for reading in readings]
    else:
        articles = [_count(reading, plain_nouns(reading)) for reading in readings]
    return _by_dependency(articles, topics, cluster=method != "vector")


def _count(reading: Reading, mentions: list[Mention]) -> _Counted:
    paragraphs: list[Counter[Term]] = [Counter() for _ in reading.paragraphs]
    for mention in mentions:
        paragraphs[mention.paragraph][mention.term] += 1
    return _Counted(mentions, paragraphs, pooled(paragraphs))


def _by_dependency(
    articles: list[_Counted], topics: Sequence[str], *, cluster: bool
) -> Iterator[Ranking]:
    domains: defaultdict[str, list[Counter[Term]]] = defaultdict(list)
    for topic, article in zip(topics, articles, strict=True):
        domains[topic].append(article.whole)
    over_domains = deviations([pooled(members) for members in domains.values()])
    over_articles = {topic: deviations(members) for topic, members in domains.items()}
    for topic, article in zip(topics, articles, strict=True):
        levels = (
            (
                "Paragraph",
                "the article has one paragraph",
                article.paragraphs,
                deviations(article.paragraphs),
            ),
            ("Article", "the topic has one article", domains[topic], over_articles[topic]),
            ("Domain", "there is one topic", domains, over_domains),
        )
        compared = [values for _, _, contexts, values in levels if len(contexts) > 1]
        notes = [
            f"The {level} level is not tested, because {reason}."
            for level, reason, contexts, _ in levels
            if len(contexts) == 1
        ]
        if len(compared) < 2:
            notes.append("No two levels can be compared, so every noun is a keyword.")
        weights = {
            term: count
            for term, count in article.whole.items()
            if depends_on_context(term, compared)
        }
        vectors = [
            Counter({term: count for term, count in paragraph.items() if term in weights})
            for paragraph in article.paragraphs
        ]
        if cluster and sum(map(bool, vectors)) > CLUSTERED_PARAGRAPHS:
            notes.append(f"Paragraphs are clustered {CLUSTERED_PARAGRAPHS:,} at a time.")
        order = merge_order(vectors) if cluster else _heaviest_first(vectors, weights)
        yield Ranking(_spell(article.mentions, _by_weight(weights)), order, notes)


def _by_tfidf(articles: list[_Counted]) -> Iterator[Ranking]:
    alone = len(articles) == 1
    notes = ["IDF is taken over paragraphs, because there is one article."] if alone else []
    documents = articles[0].paragraphs if alone else [article.whole for article in articles]
    frequencies = Counter(term for document in documents for term in document)
    idf = {term: math.log(len(documents) / found) for term, found in frequencies.items()}
    for article in articles:
        weights = {term: count * idf[term] for term, count in article.whole.items()}
        keywords = _spell(article.mentions, _by_weight(weights))
        yield Ranking(keywords, _heaviest_first(article.paragraphs, weights), notes)


def _by_place(reading: Reading) -> Ranking:
    nouns = plain_nouns(reading)
    keywords = _spell(nouns, dict.fromkeys(noun.term for noun in nouns))
    return Ranking(keywords, list(range(len(reading.paragraphs))), [])


def _by_weight(weights: Mapping[Term, float]) -> list[Term]:
    return sorted(weights, key=lambda term: -weights[term])


def _heaviest_first(paragraphs: list[Counter[Term]], weights: Mapping[Term, float]) -> list[int]:
    sums = [sum(weights[term] * count for term, count in row.items()) for row in paragraphs]
    return sorted(range(len(sums)), key=lambda index: -sums[index])


def _spell(mentions: list[Mention], terms: Iterable[Term]) -> list[str]:
    """Each term in its commonest form. Two senses of one word are shown once."""
    forms: defaultdict[Term, Counter[str]] = defaultdict(Counter)
    for mention in mentions:
        forms[mention.term][mention.text] += 1
    shown: dict[str, str] = {}
    for term in terms:
        form = max(forms[term].items(), key=lambda seen: (seen[1], seen[0].islower()))[0]
        shown.setdefault(form.lower(), form)
    return list(shown.values())
