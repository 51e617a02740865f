"""A topic's stored documents, vectors and memory, in the form that the engine ranks."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pnr_engine import Article, Cleaning, Memory
from pnr_engine.text import ANALYSER_VERSION, Analysis, analyse
from pnr_service.model.composing import Citation
from pnr_service.model.documents import outlet
from pnr_service.model.identity import Version
from pnr_service.ports import Key, keys_in
from pnr_service.storage.archived import LOST
from pnr_service.storage.keys import TopicKeys
from pnr_service.storage.records import Body, Derived, StoredDocument, compress, decompress
from pnr_service.storage.transaction import Transaction, pack, unpack
from pnr_service.storage.versions import Versions


class Collection(NamedTuple):
    """The documents of one batch that are not copies, oldest first."""

    articles: list[Article]
    citations: list[Citation]

    @property
    def sentence_count(self) -> int:
        return sum(len(article.analysis.sentences) for article in self.articles)


class TopicShelf:
    """The engine's memory, kept in a space of its own and committed with the close."""

    def __init__(self, transaction: Transaction, space: str) -> None:
        self._transaction, self._space = transaction, space

    def read(self, keys: Sequence[bytes]) -> list[bytes | None]:
        return self._transaction.read(keys_in(self._space, keys))

    def write(self, key: bytes, value: bytes | None) -> None:
        self._transaction.write(Key(self._space, key), value)


class TopicContents:
    """One topic's documents, vectors and ranks, under one language."""

    def __init__(self, transaction: Transaction, name: str, language: str) -> None:
        self.transaction = transaction
        self.keys = TopicKeys(name)
        self.language = language
        self.analyser = f"{ANALYSER_VERSION}/{language}"

    def memory(self) -> Memory:
        return Memory(TopicShelf(self.transaction, self.keys.memory_space), self.language)

    def collection_keys(self, numbers: Iterable[int]) -> list[Key]:
        return [key for n in numbers for key in (self.keys.document(n), self.keys.vectors(n))]

    def read_ahead(self, numbers: Sequence[int]) -> None:
        """For several collections, whose texts may lie in as many objects of the archive."""
        self.transaction.read(self.collection_keys(numbers))
        vectors = self.transaction.read(map(self.keys.vectors, numbers))
        pairs = zip(numbers, vectors, strict=True)
        self.transaction.read(self.keys.body(number) for number, data in pairs if data is None)

    def collection(self, numbers: Sequence[int], *, keep_vectors: bool = True) -> Collection:
        self.transaction.read(self.collection_keys(numbers))
        stored = self.transaction.load(map(self.keys.document, numbers), StoredDocument)
        outlets: dict[int, dict[str, str]] = {}
        originals: list[StoredDocument] = []
        for number, document in zip(numbers, stored, strict=True):
            key = outlet(document.citation.source, document.citation.url)
            name = document.citation.source or key
            if document.original is None:
                outlets[number] = {key: name}
                originals.append(document)
            elif document.original in outlets:
                outlets[document.original].setdefault(key, name)
        analyses = self._analyses(list(outlets), keep_vectors)
        articles = [
            Article(analysis, tuple(names.values()), document.time)
            for analysis, names, document in zip(analyses, outlets.values(), originals, strict=True)
        ]
        return Collection(articles, [document.citation for document in originals])

    def versions(self, document_id: str) -> Versions:
        return Versions(self.transaction, self.keys, document_id)

    def texts(
        self, versions: Sequence[Version]
    ) -> Iterator[tuple[Version, StoredDocument, Body | None]]:
        """A copy has its original's text, which it may outlive."""
        numbers = [version.document for version in versions]
        documents = self.transaction.load(map(self.keys.document, numbers), StoredDocument)
        stored = self.transaction.read(
            self.keys.body(number if document.original is None else document.original)
            for number, document in zip(numbers, documents, strict=True)
        )
        bodies = (decompress(data, Body) if data else None for data in stored)
        return zip(versions, documents, bodies, strict=True)

    def save_body(self, number: int, document_id: str, body: Body, *, is_whole: bool) -> None:
        """Of an id's excerpts, the latest is kept whole as well."""
        if not is_whole:
            self.transaction.write(self.keys.of_id(document_id).whole_text, compress(body))
            body = Body(body.title, "\n\n".join(body.added or ()), body.added, is_excerpt=True)
        self.transaction.write(self.keys.body(number), compress(body))

    def whole_text(self, document_id: str) -> Body | None:
        [data] = self.transaction.read([self.keys.of_id(document_id).whole_text])
        return decompress(data, Body) if data else None

    def latest_within(self, numbers: Sequence[int], size: int) -> Sequence[int]:
        """The last of these documents, as many as have that many bytes of text."""
        bodies = self.transaction.read(map(self.keys.body, numbers))
        for index, data in reversed(list(enumerate(bodies))):
            size -= len(decompress(data, Body).text.encode()) if data else 0
            if size < 0:
                return numbers[index + 1 :]
        return numbers

    def save_vectors(self, number: int, analysis: Analysis) -> None:
        self.transaction.put(self.keys.vectors(number), Derived(self.analyser, analysis.pack()))

    def ranks(self, key: Key) -> NDArray[np.float64] | None:
        data = self._current(key)
        return None if data is None else np.frombuffer(data, "<f4").astype(np.float64)

    def save_ranks(self, key: Key, ranks: NDArray[np.float64]) -> None:
        self.transaction.put(key, Derived(self.analyser, ranks.astype("<f4").tobytes()))

    def cleanings(self) -> dict[int, Cleaning]:
        """By batch, for those of collection A. One that is missing only costs time."""
        data = self._current(self.keys.cleanings)
        return {} if data is None else unpack(data, dict[int, Cleaning])

    def save_cleanings(self, cleanings: dict[int, Cleaning]) -> None:
        data = pack(Derived(self.analyser, pack(cleanings))) if cleanings else None
        self.transaction.write(self.keys.cleanings, data)

    def _current(self, key: Key) -> bytes | None:
        derived = self.transaction.get(key, Derived)
        return derived.data if derived and derived.analyser == self.analyser else None

    def _analyses(self, numbers: list[int], keep_vectors: bool) -> list[Analysis]:
        """Stored vectors, rebuilt from the text where they were dropped or are out of date."""
        packed = {number: self._current(self.keys.vectors(number)) for number in numbers}
        outdated = [number for number, data in packed.items() if data is None]
        bodies = self.transaction.require(map(self.keys.body, outdated))
        rebuilt = {}
        for number, data in zip(outdated, bodies, strict=True):
            body = Body("", "") if data == LOST else decompress(data, Body)
            text = body.text if body.added is None else "\n\n".join(body.added)
            analysis = analyse(text, title=body.title, language=self.language)
            rebuilt[number] = replace(analysis, excerpt=body.added is not None)
            if keep_vectors:
                self.save_vectors(number, rebuilt[number])
        return [rebuilt[n] if data is None else Analysis.unpack(data) for n, data in packed.items()]
