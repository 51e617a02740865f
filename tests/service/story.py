"""Invented news, and short ways to send it through a back end."""

import json

from pnr_service.model.messages import Summary
from pnr_service.ports import Message
from pnr_service.runtime.draining import close_open_batches, drain
from pnr_service.runtime.follower import Follower
from pnr_service.runtime.rejected import list_rejections

FIRE = "A warehouse fire closed the eastern half of Port Selden on Sunday night."
FERRIES = "Ferries to the outer islands were cancelled because of the thick smoke."
SCHOOLS = "Two schools near the docks sent their pupils home before lunch on Monday."
CHARGER = "Investigators are examining a faulty battery charger found in the loading bay."
BERTHS = "The port reopened two of its five berths to cargo ships at noon."
WATCHMAN = "Police have arrested a night watchman on suspicion of starting the blaze."
NEWS = [FIRE, FERRIES, SCHOOLS, CHARGER, BERTHS, WATCHMAN]


def injured(count):
    return f"The warehouse fire at Port Selden has injured {count} people, the port authority said."


def article(text, day=1, topic="harbour", **fields):
    return {"topic": topic, "published": f"2026-03-{day:02}T12:00:00Z", "text": text} | fields


def lines(*documents):
    return "".join(json.dumps(document) + "\n" for document in documents)


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def send(backend, *records):
    """Append documents, or raw bytes, as any producer might."""
    messages = [
        Message(
            backend.log.streams.documents,
            record["topic"] if isinstance(record, dict) else "harbour",
            json.dumps(record).encode() if isinstance(record, dict) else record,
        )
        for record in records
    ]
    backend.log.append(messages)


def work(backend, *records, flush=False):
    send(backend, *records)
    drain(backend)
    if flush:
        close_open_batches(backend)


def summaries(backend):
    with Follower(backend.log, backend.log.streams.summaries, Summary, {}) as tail:
        return sorted(tail.to_end(), key=lambda summary: (summary.topic, summary.batch))


def causes(backend):
    return [rejection.cause for rejection in list_rejections(backend)]
