"""What the store knows of a document's earlier versions."""

from msgspec.structs import replace

from pnr_engine.text import analyse
from pnr_service.model.dates import parse_instant
from pnr_service.model.identity import Version, unseen_sentences
from pnr_service.storage.contents import TopicContents
from pnr_service.storage.records import Body, StoredDocument, decompress
from pnr_service.storage.transaction import unpack


def brought_up_to_date(contents: TopicContents, versions: list[Version]) -> list[Version]:
    """Marks hold only for the sentence ends that made them, so others are made again."""
    updated: list[Version] = []
    for version in versions:
        if version.analyser != contents.analyser:
            version = _marked_again(contents, version, updated)
        if version.marks is None:
            [data] = contents.transaction.require([contents.keys.body(version.document)])
            version = replace(version, marks=decompress(data, Body).marks if data else b"")
        updated.append(version)
    return updated


def _marked_again(contents: TopicContents, version: Version, earlier: list[Version]) -> Version:
    keys, transaction = contents.keys, contents.transaction
    document = unpack(transaction.require([keys.document(version.document)])[0], StoredDocument)
    if not version.analyser:  # stored before versions had dates
        date = min(parse_instant(document.citation.published), document.time)
        version = replace(version, published=date)
    holder = version.document if document.original is None else document.original
    # A copy outlives its original's text, and then keeps the marks that it has.
    if data := transaction.read([keys.body(holder)])[0]:
        body = decompress(data, Body)
        sentences = analyse(body.text, title=body.title, language=contents.language).sentences
        version = replace(version, marks=unseen_sentences(earlier, sentences).marks)
    return replace(version, analyser=contents.analyser)
