"""Reading bytes as a file, for the tests of each format."""

import io

from hypothesis import settings

from pnr_service.ingest.files.reading import read_stream
from pnr_service.ingest.files.records import Incoming, Source
from pnr_service.model.dates import format_instant

seeded = settings(derandomize=True, max_examples=60, deadline=None)

TITLE = "Council closes Dunmere swing bridge"
LEAD = "The council closed the Dunmere swing bridge on Friday after divers found a crack."
MORE = "The repair will take six weeks, the county roads office said."
URL = "https://news.example/bridge"
OUTLET = "Dunmere Post"
WHEN = "2026-04-03T09:00:00Z"


def read(content, suffix="", **options):
    data = content.encode() if isinstance(content, str) else content
    return list(read_stream(io.BytesIO(data), Source("news", "port", **options), suffix))


def facts(outcome):
    """A document's title, text, date and outlet, or a rejection's cause."""
    if not isinstance(outcome, Incoming):
        return outcome.cause
    one = outcome.document
    return one.title, one.text, one.published and format_instant(one.published), one.source


def all_facts(content, suffix="", **options):
    return [facts(one) for one in read(content, suffix, **options)]
