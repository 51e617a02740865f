"""Text to summary in one process, beside other extractive summarisers."""

import re
from functools import partial
from statistics import median

import lexrank
import sentencex
from summa import summarizer as summa
from sumy.nlp.stemmers import Stemmer
from sumy.parsers.plaintext import PlaintextParser
from sumy.summarizers.lex_rank import LexRankSummarizer
from sumy.utils import get_stop_words

from benchmarks.speed.bench import Row, duration, seconds_of
from pnr_engine import summarize

SENTENCES_IN_100_WORDS = 4


class _Tokenizer:
    """sumy's own needs a download. This one is quicker, which is to sumy's advantage."""

    language = "english"

    def to_sentences(self, text):
        return sentencex.segment("en", text)

    def to_words(self, sentence):
        return re.findall(r"[^\W\d_]+", sentence)


def with_sumy(texts):
    summarizer = LexRankSummarizer(Stemmer("english"))
    summarizer.stop_words = get_stop_words("english")
    parser = PlaintextParser.from_string("\n\n".join(texts), _Tokenizer())
    return summarizer(parser.document, SENTENCES_IN_100_WORDS)


def with_lexrank(texts):
    documents = [sentencex.segment("en", text) for text in texts]
    ranker = lexrank.LexRank(documents, stopwords=lexrank.STOPWORDS["en"])
    return ranker.get_summary([s for one in documents for s in one], SENTENCES_IN_100_WORDS)


def with_summa(texts):
    return summa.summarize("\n".join(texts), words=100)


PEERS = {"sumy's LexRank": with_sumy, "lexrank": with_lexrank, "summa": with_summa}


def median_seconds(summarisers, bench, sentences, samples):
    """Each run gets other text, so that no cache of whole sentences can flatter it.

    The summarisers take turns, since the machine's speed drifts.
    """
    for summarise in summarisers:
        summarise(bench.texts(200))
    step = len(bench.documents) // (samples + 1)
    batches = [bench.texts(sentences, skip=(n + 1) * step) for n in range(samples)]
    runs = [[seconds_of(partial(one, texts)) for one in summarisers] for texts in batches]
    return [median(times) for times in zip(*runs, strict=True)]


def text_to_summary(bench):
    ours, *others = median_seconds([summarize, *PEERS.values()], bench, 1000, samples=5)
    for (name, summarise), theirs in zip(PEERS.items(), others, strict=True):
        goal = ("600×", theirs / ours >= 600) if summarise is with_sumy else ()
        yield Row(
            "Text to summary, 1,000 sentences",
            duration(ours),
            f"{name}, {duration(theirs)}",
            f"{theirs / ours:.0f}× faster",
            *goal,
        )


def plot(bench, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    small = [100, 300, 1000, 2000]
    lines = {"PNR": (summarize, [*small, 10_000, 50_000, 200_000])}
    lines |= {name: (summarise, small) for name, summarise in PEERS.items()}
    for name, (summarise, sizes) in lines.items():
        times = [median_seconds([summarise], bench, n, 4 if n < 1000 else 1)[0] for n in sizes]
        axes.loglog(sizes, times, marker="o", label=name, linewidth=2.5 if name == "PNR" else 1)
    axes.set(xlabel="Sentences in the batch", ylabel="Seconds from text to summary")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=100)
