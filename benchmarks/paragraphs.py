"""Measure keywords, key paragraphs and senses, and print the tables of docs/paragraphs.md.

    python -m benchmarks.paragraphs DATA SCORERS

DATA holds the folders articles, senses and updates. SCORERS holds score_articles.py.
"""

import argparse
import importlib
import json
import sys
import time
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from statistics import fmean, median
from xml.etree import ElementTree

from benchmarks.reporting import interval, print_table, read_lines
from pnr_engine import Analysis, Article, DictShelf, Memory, Options, analyse, compose_update
from pnr_engine.paragraphs import (
    PARAGRAPH_METHODS,
    TermCounts,
    TopicArticle,
    batch_keywords,
    corpus_key_paragraphs,
    key_paragraphs,
)
from pnr_engine.paragraphs.dictionary import find_wordnet, read_wordnet
from pnr_engine.paragraphs.senses import SenseChooser, unit_vector

MEASURES = ("paragraphs", "keywords_f1")


def cpu_seconds(function, *arguments, **options):
    started = time.process_time()
    function(*arguments, **options)
    return time.process_time() - started


def measure_articles(folder, scorer):
    documents = read_lines(folder / "articles.jsonl")
    references = json.loads((folder / "references.json").read_text(encoding="utf-8"))
    corpus = [TopicArticle(each["text"], each["title"], each["topic"]) for each in documents]

    def scores(results):
        """Both measures, for each article."""
        found = (
            scorer.score(
                {each["id"]: references[each["id"]]}, [asdict(result) | {"id": each["id"]}]
            )
            for each, result in zip(documents, results, strict=True)
        )
        return [[score[measure] for measure in MEASURES] for score in found]

    def means(rows):
        return [fmean(column) for column in zip(*rows, strict=True)]

    together, table = {}, []
    for method in PARAGRAPH_METHODS:
        together[method] = scores(corpus_key_paragraphs(corpus, method=method))
        alone = scores(key_paragraphs(a.text, title=a.title, method=method) for a in corpus)
        table.append([f"`{method}`", *means(together[method]), *means(alone)])
    modelled = scores(key_paragraphs(a.text, title=a.title, model="default") for a in corpus)
    in_corpus = scores(corpus_key_paragraphs(corpus, model="default"))
    table.insert(1, ["`context`, default model", *means(in_corpus), *means(modelled)])
    print_table(["Method", "Paragraphs", "Keywords F1", "Paragraphs, alone", "F1, alone"], table)

    genres = defaultdict(list)
    for article, row in zip(corpus, together["context"], strict=True):
        genres[article.topic].append(row)
    table = [[genre, len(rows), *means(rows)] for genre, rows in genres.items()]
    spreads = map(interval, zip(*together["context"], strict=True))
    table.append(["95% interval", len(corpus), *(f"{a:.1f} to {b:.1f}" for a, b in spreads)])
    print_table(["`context` on", "Articles", "Paragraphs", "Keywords F1"], table)


def measure_senses(folder):
    wordnet = read_wordnet(find_wordnet())
    key_lines = next(folder.glob("*.gold.key.txt")).read_text(encoding="utf-8").splitlines()
    gold = {name: keys for name, *keys in map(str.split, key_lines)}
    first, chosen = [], []
    for text in ElementTree.parse(next(folder.glob("*.data.xml"))).getroot():
        analysis = Analysis.of_sentences([" ".join(w.text for w in words) for words in text])
        chooser = SenseChooser(wordnet, analysis.terms.tolist())
        for number, sentence in enumerate(text):
            vector = unit_vector(analysis.terms_of(number).tolist())
            for noun in sentence.iter("instance"):
                lemma, right = noun.get("lemma"), gold[noun.get("id")]
                first.append(wordnet.senses(lemma)[0].keys[lemma] in right)
                chosen.append(chooser.choose(lemma, vector).keys[lemma] in right)
    table = [["WordNet's first sense", 100 * fmean(first)], ["`paper`", 100 * fmean(chosen)]]
    print_table([f"Sense of {len(first):,} nouns", "Right, %"], table)


def share_of_ranking(analyses, counts):
    """What keywords add to a close that has no earlier batch to read and nothing to store."""
    articles, memory = [Article(analysis) for analysis in analyses], Memory(DictShelf(), "en")
    added = cpu_seconds(batch_keywords, analyses, counts) + cpu_seconds(counts.add, analyses)
    return 100 * added / cpu_seconds(compose_update, articles, [], Options(), memory)


def measure_batches(folder, scorer, days):
    steps = json.loads((folder / "references.json").read_text(encoding="utf-8"))["steps"]
    updates = {(step["topic"], step["date"]): scorer.stems(step["references"]) for step in steps}
    counts, hits, shares = defaultdict(TermCounts), [], []
    for (topic, day), texts in sorted(days.items()):
        analyses = [analyse(text) for text in texts]
        keywords = batch_keywords(analyses, counts[topic])
        if 200 <= sum(len(analysis.sentences) for analysis in analyses) <= 400:
            shares.append(share_of_ranking(analyses, counts[topic]))
        counts[topic] = counts[topic].add(analyses)
        if (topic, day) in updates:
            hits += [not set(scorer.stems([k])).isdisjoint(updates[topic, day]) for k in keywords]
    everything = [analyse(text) for texts in days.values() for text in texts]
    size = sum(len(analysis.sentences) for analysis in everything)
    table = [
        ["Keywords with a word in that day's reference update, %", 100 * fmean(hits)],
        ["CPU, as % of composing the summary: 200 to 400 sentences, median", median(shares)],
        [f"The same for {size:,} sentences", share_of_ranking(everything, TermCounts())],
        ["Largest stored term counts, bytes", max(len(each.pack()) for each in counts.values())],
    ]
    print_table(["A summary's keywords", "Result"], table)


def measure_long_document(days):
    texts = [text for day in days.values() for text in day][:400]
    sentences = [sentence for text in texts for sentence in analyse(text).sentences]
    text = "\n\n".join(sentences[:5000])
    seconds = [cpu_seconds(key_paragraphs, text, method=method) for method in PARAGRAPH_METHODS]
    print_table(
        ["5,000 paragraphs", *(f"`{m}`" for m in PARAGRAPH_METHODS)], [["CPU, s", *seconds]]
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="holds articles, senses and updates")
    parser.add_argument("scorers", type=Path, help="holds score_articles.py")
    arguments = parser.parse_args()
    sys.path.append(str(arguments.scorers))
    scorer = importlib.import_module("score_articles")

    measure_articles(arguments.data / "articles", scorer)
    measure_senses(arguments.data / "senses")
    days = defaultdict(list)
    for path in sorted((arguments.data / "updates").glob("*.jsonl")):
        for document in read_lines(path):
            days[document["topic"], document["published"][:10]].append(document["text"])
    measure_batches(arguments.data / "updates", scorer, days)
    measure_long_document(days)


if __name__ == "__main__":
    main()
