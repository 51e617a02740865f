"""Seeded news on many topics, with all that makes counting hard."""

import json
import random
from datetime import UTC, datetime, timedelta

# No batch may close by the clock, or two runs would differ for a good reason.
SETTINGS = {"window": "1h", "idle": "30d", "max_documents": 4, "words": 30}
_STORY_SETTINGS = SETTINGS | {"stories": 2}

_WHO = ["The port", "A ferry crew", "The mayor", "Police", "A diver", "The union", "An insurer"]
_DID = ["inspected", "closed", "reopened", "searched", "repaired", "sold", "evacuated", "measured"]
_WHAT = ["warehouses", "berths", "cranes", "tankers", "schools", "bridges", "barges", "pipelines"]
_WHERE = ["Selden", "Marrow Point", "the east quay", "Tern Island", "the old town", "Gull Bay"]
_KINDS = {"new": 12, "late": 1, "redelivery": 2, "copy": 2, "revision": 2, "bad": 2}


class Workload:
    def __init__(self, seed, topics):
        self.topics = [f"story {number}" for number in range(topics)]
        # Every (key, value) given out, and what they must add up to.
        self.records = []
        self.documents = self.bad_records = 0
        self._random = random.Random(seed)
        self._originals = {topic: [] for topic in self.topics}
        self._times = dict.fromkeys(self.topics, datetime(2026, 3, 1, tzinfo=UTC))

    def settings(self, topic):
        """The first topic, and every third after it, finds stories."""
        return SETTINGS if self.topics.index(topic) % 3 else _STORY_SETTINGS

    def more(self, count, without=None):
        """That many records of any kind, then two that are sure to close a batch."""
        weights = [weight * (kind != without) for kind, weight in _KINDS.items()]
        kinds = self._random.choices(list(_KINDS), weights, k=count)
        records = [self._record(self._random.choice(self.topics), kind) for kind in kinds]
        topic = self._random.choice(self.topics)
        for _ in range(2):
            self._times[topic] += timedelta(hours=1)
            records.append(self._record(topic, "new"))
        self.records += records
        return records

    def _record(self, topic, kind):
        if kind == "bad":
            return topic, self._bad(topic)
        earlier = self._originals[topic][-10:]
        if kind == "redelivery" and earlier:
            return topic, json.dumps(self._random.choice(earlier)).encode()
        self.documents += 1
        self._times[topic] += timedelta(minutes=self._random.randrange(40))
        published = self._times[topic] - timedelta(hours=3 * (kind == "late"))
        document = {
            "topic": topic,
            "id": f"wire-{self.documents}",
            "published": published.isoformat(),
            "source": self._random.choice(["Coast Wire", "Selden Post", "Radio Tern"]),
            "text": f"{self._sentence()} {self._sentence()}",
        }
        if kind == "copy" and earlier:
            document["text"] = self._random.choice(earlier)["text"]
        elif kind == "revision" and earlier:
            original = self._random.choice(earlier)
            document |= {"id": original["id"], "text": f"{original['text']} {self._sentence()}"}
        else:
            self._originals[topic].append(document)
        return topic, json.dumps(document).encode()

    def _sentence(self):
        who, did, what, where = map(self._random.choice, (_WHO, _DID, _WHAT, _WHERE))
        # The number makes it new, whatever else was drawn.
        return f"{who} {did} {self.documents + 1} {what} near {where} this morning."

    def _bad(self, topic):
        self.bad_records += 1
        mark = f"bad-{self.bad_records}"
        return self._random.choice(
            [
                b"\xff\xfe" + mark.encode(),
                f'{{"topic": "{topic}", "id": "{mark}", "text": "cut'.encode(),
                json.dumps({"id": mark, "text": "It has no topic."}).encode(),
                json.dumps({"topic": topic, "text": mark, "published": "03/04/2026"}).encode(),
            ]
        )
