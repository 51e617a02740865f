"""The paper's method, on a corpus small enough to check with a pencil.

                 ship  fire  rain  crane  wheat  total
    paragraph 0    1     1                          2
    paragraph 1    1           1                    2
    paragraph 2    1     1                          2
    article 0      3     2     1                    6
    article 1      2           1     3              6
    domain port    5     2     2     3             12
    domain farm                4            20     24

Over two contexts, with an excess in one, the deviation is half of that one's χ².

    ship  Paragraph  m = 1, no excess: 0
          Article    m = 5/2, χ² = 1/10: 1/20
          Domain     m = 5/3, χ² = 20/3: 10/3                  rises, so a keyword
    fire  Paragraph  m = 2/3, χ² = 1/6, 0, 1/6: √2/18
          Article    m = 1, χ² = 1: 1/2
          Domain     m = 2/3, χ² = 8/3: 4/3                    rises, so a keyword
    rain  Paragraph  m = 1/3, χ² = 0, 4/3, 0: 4√2/9
          Article and Domain: no excess: 0                     falls

Paragraphs 0 and 2 then have the same vector and merge first.
"""

import random
from collections import Counter
from math import sqrt

import numpy as np
import pytest

from pnr_engine.paragraphs import TopicArticle, clustering, corpus_key_paragraphs, key_paragraphs
from pnr_engine.paragraphs.clustering import merge_order
from pnr_engine.paragraphs.dependency import deviations

CORPUS = [
    TopicArticle("The ship, the fire.\n\nThe ship, the rain.\n\nThe ship, the fire.", topic="port"),
    TopicArticle("The ship, the ship, the rain.\n\nThe crane, the crane, the crane.", topic="port"),
    TopicArticle("The wheat, " * 20 + "\n\n" + "the rain, " * 4, topic="farm"),
]


def order(result):
    return [paragraph.index for paragraph in result.paragraphs]


def test_deviations_of_the_worked_example():
    paragraphs = [Counter(ship=1, fire=1), Counter(ship=1, rain=1), Counter(ship=1, fire=1)]
    articles = [Counter(ship=3, fire=2, rain=1), Counter(ship=2, rain=1, crane=3)]
    domains = [Counter(ship=5, fire=2, rain=2, crane=3), Counter(rain=4, wheat=20)]
    levels = [deviations(contexts) for contexts in (paragraphs, articles, domains)]
    assert [level["ship"] for level in levels] == pytest.approx([0, 1 / 20, 10 / 3])
    assert [level["fire"] for level in levels] == pytest.approx([sqrt(2) / 18, 1 / 2, 4 / 3])
    assert [level["rain"] for level in levels] == pytest.approx([4 * sqrt(2) / 9, 0, 0])


@pytest.mark.parametrize("method", ["paper", "no-wsd"])
def test_the_worked_example_from_its_text(method, request):
    if method == "paper":
        request.getfixturevalue("wordnet")
    result = corpus_key_paragraphs(CORPUS, method=method, ratio=1)[0]
    assert (result.keywords, order(result), result.notes) == (["ship", "fire"], [0, 2, 1], [])


def test_deviations_agree_with_a_dense_table():
    table = np.random.default_rng(0).poisson(0.7, (30, 9))
    table = table[table.any(axis=1)]
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    dense = (np.maximum(table - expected, 0) ** 2 / expected).std(axis=1)
    found = deviations([+Counter(dict(enumerate(column))) for column in table.T.tolist()])
    assert [found[term] for term in range(len(table))] == pytest.approx(dense.tolist())


def test_a_level_with_one_context_is_dropped_and_named():
    one_topic, _ = corpus_key_paragraphs(CORPUS[:2], method="no-wsd")
    assert one_topic.keywords == ["ship", "fire"]
    assert one_topic.notes == ["The Domain level is not tested, because there is one topic."]

    alone = key_paragraphs(CORPUS[0].text, method="no-wsd")
    assert alone.keywords == ["ship", "fire", "rain"]
    assert "Article level is not tested" in alone.notes[0]
    assert "every noun is a keyword" in alone.notes[-1]


def test_within_a_pair_more_keywords_come_first():
    rows = [Counter(), Counter(c=9), Counter(a=1, b=1), Counter(a=1, d=3), Counter(a=2, b=2)]
    assert merge_order(rows) == [4, 2, 3, 1, 0]


def naive_merge_order(rows):
    vectors = np.array([[row[term] for term in range(6)] for row in rows], dtype=float)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines, clusters, ranked = vectors @ vectors.T, [[index] for index in range(len(rows))], []
    while len(clusters) > 1:
        pairs = [(a, b) for a in clusters for b in clusters if a < b]
        a, b = max(pairs, key=lambda pair: cosines[np.ix_(*pair)].mean())
        new = [cluster[0] for cluster in (a, b) if len(cluster) == 1]
        ranked += sorted(new, key=lambda index: (-rows[index].total(), index))
        clusters = [*(cluster for cluster in clusters if cluster not in (a, b)), a + b]
    return ranked


@pytest.mark.parametrize("seed", range(5))
def test_clustering_agrees_with_group_averages_worked_out_in_full(seed):
    rng = random.Random(seed)
    rows = [Counter({term: rng.randint(1, 50) for term in range(6)}) for _ in range(10)]
    assert merge_order(rows) == naive_merge_order(rows)


def test_a_very_long_article_is_clustered_in_parts(monkeypatch):
    monkeypatch.setattr(clustering, "CLUSTERED_PARAGRAPHS", 2)
    rows = [Counter(a=1), Counter(b=1), Counter(b=1), Counter(b=1), Counter(a=1)]
    assert merge_order(rows) == [2, 3, 0, 1, 4]


def test_the_baselines_sort_by_weight_or_by_place():
    text = (
        "The tide.\n\nThe ship, the ship, the crane.\n\nThe ship.\n\nThe gull, the reef, the fog."
    )
    found = {m: key_paragraphs(text, method=m, ratio=1) for m in ("vector", "tfidf", "lead")}
    assert order(found["vector"]) == [1, 2, 3, 0]  # 7, 3, 3, 1
    assert order(found["tfidf"]) == [1, 3, 2, 0]  # in units of ln 2: 8, 6, 3, 2
    assert order(found["lead"]) == [0, 1, 2, 3]
    assert found["lead"].keywords[:3] == ["tide", "ship", "crane"]
