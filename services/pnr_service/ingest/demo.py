"""The invented story that `pnr demo` plays."""

from importlib.resources import files

from pnr_service.model.documents import Document, decode_document

DEMO_SETTINGS = {"window": "1d", "words": 60}
DEMO_INTRODUCTION = """\
An invented story: four outlets cover a flood for five days, and mostly repeat each other.
Each day's update says only what is new. Watch the figures change, and see day four."""


def demo_documents() -> list[Document]:
    """The story's documents, oldest first."""
    lines = (files(__package__) / "demo.jsonl").read_bytes().splitlines()
    return [decode_document(line) for line in lines]
