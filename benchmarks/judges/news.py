"""The documents that labels refer to, in batches, and the labels themselves."""

import json
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from benchmarks.reporting import read_lines
from pnr_engine import Article, analyse
from pnr_service.ingest.files.reading import read_files
from pnr_service.model.messages import Rejection

INVENTED = Path(__file__).with_name("invented.txt")
_LETTERS = {"j": "junk", "l": "leans", "m": "minor", "g": "good"}


class Batch(NamedTuple):
    topic: str
    name: str
    ids: list[str]
    new: list[Article]
    old: list[Article]
    query: str | None = None


class News:
    """Everything of the topic `without` is left out."""

    def __init__(self, data, labels, without=None):
        self.data, self.label_folder, self.without = data, labels, without
        references = (data / "updates" / "references.json").read_text(encoding="utf-8")
        self.queries = json.loads(references)["queries"]

    def labels(self, name):
        folders = (self.data / "labels", self.label_folder)
        paths = [path for folder in folders for path in sorted(folder.glob(f"{name}*.jsonl"))]
        return [one for path in paths for one in read_lines(path) if one["topic"] != self.without]

    @cached_property
    def documents(self):
        paths = sorted([*self.data.glob("updates/*.jsonl"), *self.data.glob("stories/*.jsonl")])
        found = [line for path in paths for line in read_lines(path)]
        entries = json.loads((self.data / "feeds" / "entries.json").read_text(encoding="utf-8"))
        for name in entries:
            for read in read_files([str(self.data / "feeds" / name)], "feeds"):
                if isinstance(read, Rejection):
                    continue
                one = read.document
                found.append(
                    {"topic": "feeds", "id": one.id, "title": one.title, "text": one.text}
                    | {"source": name}
                )
        return {(one["topic"], one["id"]): one for one in found if one["topic"] != self.without}

    @cached_property
    def articles(self):
        return {
            key: Article(analyse(one.get("text", ""), title=one.get("title", "")), (one["source"],))
            for key, one in self.documents.items()
        }

    @cached_property
    def batches(self):
        """A running story day by day; the others story by story, and feed by feed."""
        stories = json.loads((self.data / "stories" / "labels.json").read_text(encoding="utf-8"))
        groups = defaultdict(list)
        for (topic, id_), one in self.documents.items():
            if topic in self.queries:
                groups[topic, one["published"][:10]].append(id_)
            else:
                groups[topic, stories[topic][id_] if topic in stories else one["source"]].append(
                    id_
                )
        found, latest = [], {}
        for (topic, name), ids in sorted(groups.items()):
            new = [self.articles[topic, id_] for id_ in ids]
            old = latest.get(topic, []) if topic in self.queries else []
            found.append(Batch(topic, name, ids, new, old, self.queries.get(topic)))
            latest[topic] = new
        return found


def invented_items(path=INVENTED):
    """Each item's article, and the label of its every line."""
    lines = path.read_text(encoding="utf-8").splitlines()
    text = "\n".join(line for line in lines if not line.startswith("#"))
    for item in text.strip().split("\n\n"):
        lines = [(line[0], line[2:]) for line in item.splitlines()]
        title = "".join(line for letter, line in lines if letter.isupper())
        body = "\n\n".join(line for letter, line in lines if letter.islower())
        labels = {
            sentence: _LETTERS[letter.lower()]
            for letter, line in lines
            for sentence in (line, *analyse(line).sentences)
        }
        yield Article(analyse(body, title=title)), labels
