"""How common words are written, and where a headline runs into a lead."""

from collections import Counter, defaultdict
from itertools import pairwise
from math import log

import numpy as np

from benchmarks.judges.news import invented_items
from benchmarks.judges.regression import regress, write_table
from pnr_engine.cleaning.seams import FEATURES, possible_seams
from pnr_engine.cleaning.trimming import later_text, without_dateline

_LEAST_COUNT, _LEAST_TOPICS = 40, 3


def fit_words(news):
    small, capital, opens, ends, runs_on = (Counter() for _ in range(5))
    topics = defaultdict(set)
    for (topic, _), article in news.articles.items():
        # An article's first sentences and its last are where the seams are.
        for sentence in article.analysis.sentences[2:-2]:
            tokens = sentence.split()
            words = [token.strip("\"'“”‘’(),:;.").removesuffix("'s").lower() for token in tokens]
            opens[words[0]] += 1
            ends[words[-1]] += sentence.endswith(".")
            for (before, token), (last, word) in zip(
                pairwise(tokens), pairwise(words), strict=True
            ):
                topics[word].add(topic)
                small[word] += token[0].islower()
                if token[0].isupper() and before[-1].isalpha():
                    capital[word] += 1
                    runs_on[last] += 1
                elif token[0].isupper() and before[-1] == ",":
                    capital[word] += 1

    def odds(yes, no):
        return round(max(-5, min(5, log((yes + 0.5) / (no + 0.5)))), 1)

    rows = {
        word: (odds(small[word], n), odds(opens[word], n), odds(ends[word], runs_on[word]))
        for word in sorted(topics)
        if word.isalpha()
        and small[word] + (n := capital[word]) + opens[word] >= _LEAST_COUNT
        and len(topics[word]) >= _LEAST_TOPICS
    }
    about = (
        "Log-odds that a word is small, and that a capital at it, or after it, opens a sentence."
    )
    write_table("words", about, ["small", "opens", "ends"], rows)


def seam_examples(news):
    """Each possible seam's features, and whether the lead starts there."""
    for label in news.labels("openings"):
        sentences = news.articles[label["topic"], label["id"]].analysis.sentences
        holding = [index for index, one in enumerate(sentences[:8]) if label["lead"] in one]
        for index in holding[:1]:
            start = without_dateline(sentences[index]).find(label["lead"])
            yield from _examples(sentences, index, max(start, 0))
            for later in range(index + 1, min(index + 3, len(sentences))):
                yield from _examples(sentences, later, 0)
    # Text that has its line breaks has no seams, and is weighed here as if it had lost them.
    clean = [one for (topic, _), one in news.articles.items() if topic == "articles"]
    for article in clean + [article for article, _ in invented_items()]:
        if not article.analysis.title_only:
            for index in range(min(3, len(article.analysis.sentences))):
                yield from _examples(article.analysis.sentences, index, 0)


def _examples(sentences, index, start):
    text = without_dateline(sentences[index])
    first = index == 0 and text == sentences[0]
    for seam in possible_seams(text, later_text(sentences, index), first=first):
        # Before the lead there may be more seams, which have no label.
        if seam.at >= start:
            yield seam.features, seam.at == start


def fit_seams(news):
    features, targets = zip(*seam_examples(news), strict=True)
    columns = dict(zip(FEATURES, np.array(features, float).T, strict=True))
    rows = regress(columns, [targets], np.ones(len(targets)), strength=1.0)
    write_table("seams", "Log-odds that a new sentence starts at a capital.", ["seam"], rows)
