"""The invented news that `pnr demo` plays."""

from importlib.resources import files

from pnr_service.model.documents import Document, decode_document

DEMO_SETTINGS = {"window": "1d", "words": 60}
MIXED_SETTINGS = {"window": "1d", "words": 50, "stories": 5}
DEMO_INTRODUCTION = """\
An invented story: four outlets cover a flood for five days, and mostly repeat each other.
Each day's update says only what is new. Watch the figures change, and see day four."""


def demo_documents() -> list[Document]:
    """The story's documents, oldest first."""
    return _read("demo.jsonl")


def mixed_documents() -> list[Document]:
    """A general feed of the same five days, with several stories side by side."""
    return _read("demo_mixed.jsonl")


def _read(name: str) -> list[Document]:
    return list(map(decode_document, (files(__package__) / name).read_bytes().splitlines()))
