"""Keeping what the store knows of a document's earlier versions fit for use."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from pnr_engine.text import analyse
from pnr_service.model.dates import parse_instant
from pnr_service.model.identity import Version, marks_in, marks_of
from pnr_service.storage.contents import TopicContents
from pnr_service.storage.versions import Versions


def bring_up_to_date(contents: TopicContents, versions: Versions) -> None:
    """Marks hold only for the sentence ends that made them, so others are made again."""
    if any(one.analyser != contents.analyser or one.marks is None for one in versions.recent):
        versions.rewrite(list(_updated(contents, versions.all())))


def _updated(contents: TopicContents, versions: Sequence[Version]) -> Iterator[Version]:
    had: set[bytes] = set()
    for version, document, body in contents.texts(versions):
        if not version.analyser:  # stored before versions had dates
            date = min(parse_instant(document.citation.published), document.time)
            version = replace(version, published=date)
        if version.marks is None:
            version = replace(version, marks=body.marks if body else b"")
        if body and body.is_excerpt and document.original is not None:
            body = None
        elif body and body.is_excerpt and version.document == versions[-1].document:
            body = contents.whole_text(document.citation.id)
        # Without its text, a version keeps the marks that it has. A text that was read just
        # before it moved to the archive comes without them.
        if body and (version.analyser != contents.analyser or version.marks is None):
            sentences = analyse(body.text, title=body.title, language=contents.language).sentences
            marks = [mark for mark in marks_of(sentences) if mark not in had]
            version = replace(version, marks=b"".join(marks))
        had.update(marks_in(version))
        yield replace(version, analyser=contents.analyser)
