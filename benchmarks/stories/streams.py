"""Labelled streams: the three given ones, and harder ones that are made of them."""

import codecs
import json
import re
from collections import Counter, defaultdict
from datetime import datetime
from typing import NamedTuple

import feedparser
import numpy as np

from pnr_engine import Article, analyse, html_to_text
from pnr_engine.stories.profiles import profile
from pnr_engine.stories.words import names
from pnr_engine.text import term_hash

DAY = 86_400
GIVEN = ("headlines", "look-alikes", "articles")
FEEDS = (
    *("DaringFireball.atom", "OneFootTsunami.atom", "bio.rdf"),
    *("cloudblog.rss", "livemint.xml", "macworld.rss"),
)


class Item(NamedTuple):
    story: str
    time: float
    source: str
    title: str
    text: str


class Stream(NamedTuple):
    stories: np.ndarray
    profiles: object
    weight: float


def read_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def item(document, story):
    time = datetime.fromisoformat(document["published"]).timestamp()
    title, text = document.get("title", ""), document.get("text", "")
    return Item(story, time, document["source"], title, text)


def earliest(days):
    return min(day for day, articles in days.items() if articles >= 3)


def busiest(days):
    return max(days, key=lambda day: sum(days[day + later] >= 3 for later in range(14)))


def runner_up(days):
    taken = busiest(days)
    return busiest(Counter({day: n for day, n in days.items() if not -14 < day - taken < 14}))


def fortnight(data, start, choice=busiest):
    """A fortnight of each long story, moved to begin on the day of `start`."""
    moved = []
    for path in sorted((data / "updates").glob("*.jsonl")):
        items = [item(document, path.stem) for document in read_lines(path)]
        first = choice(Counter(int(one.time // DAY) for one in items))
        moved += [
            one._replace(time=one.time + (start // DAY - first) * DAY)
            for one in items
            if 0 <= one.time // DAY - first < 14
        ]
    return sorted(moved, key=lambda one: one.time)


def headlines(items):
    """Where there is no title, a short first line stands for one."""

    def headline(one):
        lines = [one.title] if one.title else one.text.split("\n\n")[:3]
        fitting = (x for x in lines if 4 < len(x.split()) < 20 and sum(map(str.isdigit, x)) < 5)
        return next(fitting, "")

    return [one._replace(title=headline(one), text="") for one in items]


def teasers(items):
    def lead(text):
        return next((one for one in analyse(text).sentences if len(one.split()) > 14), text)

    pairs = zip(items, headlines(items), strict=True)
    return [headed._replace(text=lead(one.text)) for one, headed in pairs]


def thinned(items, random):
    """As in real feeds, where most stories have one article."""
    by_story = defaultdict(list)
    for one in items:
        by_story[one.story].append(one)
    return [
        own[index]
        for own in by_story.values()
        for index in random.permutation(len(own))[: random.choice([1, 1, 1, 2, 3, 6])]
    ]


def with_twins(items):
    """Each story, and the same words about other people and places, as of two earthquakes."""

    def renamed(text):
        _, terms = names([text], "en")
        swapped = set(terms.tolist())
        return re.sub(
            r"\b[A-Z][A-Za-z]+",
            lambda word: codecs.encode(word[0], "rot13") if is_name(word[0], swapped) else word[0],
            text,
        )

    def is_name(word, swapped):
        # A few stay, as an agency or a country would.
        return (term := term_hash(word.lower())) in swapped and term % 11 > 0

    twins = (
        x._replace(story=f"{x.story}'", title=renamed(x.title), text=renamed(x.text)) for x in items
    )
    pairs = zip(items, twins, strict=True)
    return items + [twin for one, twin in pairs if (twin.title, twin.text) != (one.title, one.text)]


def feed_items(data, start, random):
    entries = [(name, e) for name in FEEDS for e in feedparser.parse(data / "feeds" / name).entries]
    return [
        Item(
            f"{name}{n}", start + random.uniform(0, 3 * DAY), name, e.title, html_to_text(e.summary)
        )
        for n, (name, e) in enumerate(entries)
    ]


def labelled_items(data):
    """Each stream's items, and its weight in fitting."""
    labels = json.loads((data / "stories" / "labels.json").read_bytes())
    short, alike, long = (
        [item(one, labels[name][one["id"]]) for one in read_lines(data / f"stories/{name}.jsonl")]
        for name in GIVEN
    )
    random, start = np.random.default_rng(1), short[0].time
    feeds, both = feed_items(data, start, random), alike + long
    return {
        "headlines": (short, 1.0),
        "look-alikes": (alike, 1.0),
        "articles": (long, 1.0),
        "teasers": (teasers(alike[::2] + long), 0.5),
        "thin headlines": (thinned(short + headlines(both + feeds), random), 0.6),
        "thin teasers": (thinned(short + teasers(both) + feeds[::2], random), 0.6),
        "thin articles": (thinned(both + feeds[1::2], random), 0.5),
        "twins": (with_twins(thinned(teasers(both), random) + teasers(alike[1::4])), 0.3),
        "long stories": (fortnight(data, start)[::3], 0.15),
    }


def as_stream(items, weight, encoder):
    items = sorted((one for one in items if one.title or one.text), key=lambda one: one.time)
    articles = [Article(analyse(x.text, title=x.title), (x.source,), x.time) for x in items]
    return Stream(np.array([one.story for one in items]), profile(articles, "en", encoder), weight)
