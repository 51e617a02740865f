"""Reading the files that a command was given, and telling the user what was wrong with them."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from pnr_service.cli.terminal import counted, note, progress, warn
from pnr_service.model.documents import Document, check_topic_name
from pnr_service.model.messages import Rejection


class Input(NamedTuple):
    # Oldest first, and otherwise in the order of the files.
    documents: list[Document]
    origins: list[str]
    rejections: list[Rejection]


def read_in_order(
    files: Sequence[str], topic: str | None, encoding: str
) -> tuple[list[tuple[Document, str]], list[Rejection]]:
    """Each document with its origin, in the order of the files."""
    from pnr_service.ingest.files.reading import read_files

    found, rejections = [], []
    with progress("read") as report:
        for outcome in read_files(files, topic and check_topic_name(topic), encoding=encoding):
            if isinstance(outcome, Rejection):
                rejections.append(outcome)
                report_rejection(outcome.origin, outcome.cause)
            else:
                found.append((outcome.document, outcome.origin))
                report(len(found), 0)
    if not found and not rejections:
        warn("the input holds no documents")
    return found, rejections


def read_input(files: Sequence[str], topic: str | None, encoding: str) -> Input:
    found, rejections = read_in_order(files, topic, encoding)
    if undated := [origin for document, origin in found if document.published is None]:
        warn(
            f"no published date in {counted(len(undated), 'document')} (first: {undated[0]}); "
            "the time of arrival stands in"
        )
    now = time.time()
    found.sort(key=lambda pair: now if pair[0].published is None else pair[0].published)
    return Input([document for document, _ in found], [origin for _, origin in found], rejections)


def report_rejection(origin: str, cause: str) -> None:
    note(f"rejected {origin}: {cause}")
