"""Fit the weights of cleaning, of the judge of sentences and of the main event.

    python -m benchmarks.judges DATA LABELS [--into FOLDER] [--without TOPIC] [--only STEP ...]

docs/ranking.md describes DATA and LABELS. Each step uses the weights of those before it.
"""

import argparse
from pathlib import Path

from benchmarks.judges.furniture import fit_furniture
from benchmarks.judges.main_event import fit_main_event
from benchmarks.judges.news import News
from benchmarks.judges.regression import use_folder
from benchmarks.judges.seams import fit_seams, fit_words
from benchmarks.judges.sentences import fit_sentences
from pnr_engine.fitted import tables
from pnr_engine.meaning import Meaning
from pnr_engine.meaning.loading import load_encoder


class Remembering:
    """The default model, which encodes no sentence twice."""

    def __init__(self):
        meaning = Meaning(load_encoder("default"))
        self.identity, self.encode = meaning.encoder.identity, meaning.vectors


STEPS = {
    "words": lambda news, _: fit_words(news),
    "seams": lambda news, _: fit_seams(news),
    "furniture": lambda news, _: fit_furniture(news),
    "sentences": fit_sentences,
    "main-event": fit_main_event,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--into", type=Path, default=Path(str(tables.FOLDER)))
    parser.add_argument("--without", metavar="TOPIC")
    parser.add_argument("--only", nargs="+", choices=STEPS, default=list(STEPS))
    arguments = parser.parse_args()
    arguments.into.mkdir(parents=True, exist_ok=True)
    use_folder(arguments.into)
    news, encoder = News(arguments.data, arguments.labels, arguments.without), Remembering()
    for name in arguments.only:
        STEPS[name](news, encoder)
        print(f"fitted {name}", flush=True)


if __name__ == "__main__":
    main()
