"""What groups of documents are about. A profile is a sum, so that groups merge by adding."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pnr_engine.arrays import Indices, among, spans, sums_by
from pnr_engine.meaning import Encoder
from pnr_engine.results import Article, Floats
from pnr_engine.stories.cells import distinct, greatest, heaviest
from pnr_engine.stories.signatures import unsigned
from pnr_engine.stories.words import folded, is_country, names, rarity
from pnr_engine.text import Analysis, hash_sentences, is_content
from pnr_engine.text.terms import Terms

_READ_WORDS, _READ_SENTENCES, _READ_CHARACTERS = 400, 20, 2400
_HALF_WEIGHT_WORDS = 60  # a word this far into its document counts half
_REPEAT_POWER = 0.6
# Too little to make a name of a word that is only ever seen at the start of a sentence.
_NAMED_IF_IT_OPENS = 0.7
_ENCODED_CHARACTERS = 400
_KEPT_TERMS = 120
# A longer story is scaled down to this, so that its profile follows its latest turn.
_KEPT_DOCUMENTS = 200
# What these have in common is what a model gives to any news. Models differ widely in that.
_UNRELATED = (
    "The central bank left interest rates unchanged on Thursday.",
    "A late goal sent the visitors through to the cup final.",
    "Astronomers have found water vapour around a distant planet.",
    "The singer has cancelled the rest of her summer tour.",
    "Heavy snow closed schools and roads across the north.",
    "A jury found the former accountant guilty of fraud.",
    "The new phone has a larger screen and a faster chip.",
    "Voters go to the polls next month to elect a parliament.",
    "Doctors say that a daily walk lowers the risk of diabetes.",
    "Rebels and the army have agreed to a ceasefire.",
    "The museum will show forty paintings from a private collection.",
    "Farmers expect the smallest wheat harvest in a decade.",
)
_centres: dict[str, Floats] = {}
_CELL = np.dtype([("term", "<u4"), ("weight", "<f2"), ("square", "<f2"), ("named", "<f2")])
_ROW = np.dtype(
    [("cells", "<u2"), ("size", "<f4"), ("length", "<f4"), ("first", "<f8"), ("last", "<f8")]
)


@dataclass(frozen=True, eq=False)
class Profiles:
    """A row for each group. Its cells lie together, in order of term."""

    rows: Indices
    terms: Terms
    # For each cell, sums over the group's documents: of the term's weight, of its square, and of
    # its weight where it was a name. One document's weights have unit length.
    weights: Floats
    squares: Floats
    named: Floats
    # For each row: its documents, the sum of the logarithms of their lengths, and their times.
    sizes: Floats
    lengths: Floats
    first: Floats
    last: Floats
    # The sum of the embeddings of their openings. It has no columns without a model.
    meanings: NDArray[np.float32]

    def __len__(self) -> int:
        return len(self.sizes)

    def followed_by(self, other: Self) -> Self:
        """Rows that lack embeddings of the other's width get zeros."""
        ours = vars(self).copy()
        if self.meanings.shape[1] != other.meanings.shape[1]:
            ours["meanings"] = np.zeros((len(self), other.meanings.shape[1]), np.float32)
        theirs = vars(other) | {"rows": other.rows + len(self)}
        joined: dict[str, Any] = {name: np.concatenate([ours[name], theirs[name]]) for name in ours}
        return type(self)(**joined)

    def merged(self, groups: Indices, count: int) -> Self:
        """Row i is added into row `groups[i]` of `count`."""
        keys, cells = distinct((groups.astype(np.int64) << 32)[self.rows] | self.terms)
        ones = np.ones(len(self), np.float32)
        adding = csr_array((ones, (groups, np.arange(len(self)))), shape=(count, len(self)))
        return type(self)(
            rows=keys >> 32,
            terms=keys.astype(np.uint32),
            weights=sums_by(cells, self.weights, len(keys)),
            squares=sums_by(cells, self.squares, len(keys)),
            named=sums_by(cells, self.named, len(keys)),
            sizes=sums_by(groups, self.sizes, count),
            lengths=sums_by(groups, self.lengths, count),
            first=-greatest(groups, -self.first, count),
            last=greatest(groups, self.last, count),
            meanings=np.asarray(adding @ self.meanings),
        )

    def taking(self, rows: Indices) -> Self:
        starts = self.rows.searchsorted(rows)
        lengths = self.rows.searchsorted(rows, "right") - starts
        return replace(
            self._with_cells(spans(starts, lengths)),
            rows=np.arange(len(rows)).repeat(lengths),
            sizes=self.sizes[rows],
            lengths=self.lengths[rows],
            first=self.first[rows],
            last=self.last[rows],
            meanings=self.meanings[rows],
        )

    def subject(self, row: int) -> dict[int, float]:
        """A row's terms, with their weights."""
        cells = slice(self.rows.searchsorted(row), self.rows.searchsorted(row + 1))
        return dict(zip(self.terms[cells].tolist(), self.weights[cells].tolist(), strict=True))

    def pack(self) -> bytes:
        """Each row's weightiest terms, and means in place of sums: at most 2 kB a row."""
        means = self.weights / self.sizes[self.rows]
        kept = self._with_cells(np.sort(heaviest(self.rows, means, _KEPT_TERMS)))
        sizes = self.sizes[kept.rows]
        cells, rows = np.empty(len(sizes), _CELL), np.empty(len(self), _ROW)
        cells["term"], cells["weight"] = kept.terms, kept.weights / sizes
        cells["square"], cells["named"] = np.sqrt(kept.squares / sizes), kept.named / sizes
        rows["cells"] = np.bincount(kept.rows, minlength=len(self))
        rows["size"], rows["length"] = (
            self.sizes.clip(0, _KEPT_DOCUMENTS),
            self.lengths / self.sizes,
        )
        rows["first"], rows["last"] = self.first, self.last
        meanings = (self.meanings / self.sizes[:, None]).astype("<f2")
        parts = cells.tobytes(), rows.tobytes(), meanings.tobytes(), meanings.shape[1]
        return msgspec.msgpack.encode(parts)

    @classmethod
    def unpack(cls, data: bytes) -> Self:
        *parts, width = msgspec.msgpack.decode(data, type=tuple[bytes, bytes, bytes, int])
        cells, rows = np.frombuffer(parts[0], _CELL), np.frombuffer(parts[1], _ROW)
        meanings = np.frombuffer(parts[2], "<f2").reshape(len(rows), width)
        sizes, owners = rows["size"].astype(float), np.arange(len(rows)).repeat(rows["cells"])
        return cls(
            rows=owners,
            terms=cells["term"].astype(np.uint32),
            weights=cells["weight"] * sizes[owners],
            squares=cells["square"].astype(float) ** 2 * sizes[owners],
            named=cells["named"] * sizes[owners],
            sizes=sizes,
            lengths=rows["length"] * sizes,
            first=rows["first"].astype(float),
            last=rows["last"].astype(float),
            meanings=(meanings * sizes[:, None]).round().astype(np.float32),
        )

    def _with_cells(self, cells: Indices) -> Self:
        columns = ("rows", "terms", "weights", "squares", "named")
        return replace(self, **{name: getattr(self, name)[cells] for name in columns})


def profile(articles: Sequence[Article], language: str, encoder: Encoder | None = None) -> Profiles:
    """A row for each article, from its title and its opening."""
    count, analyses = len(articles), [unsigned(article, language).analysis for article in articles]
    titles = ["" if one.title_only else one.title[:_READ_CHARACTERS] for one in analyses]
    title_terms, title_offsets = hash_sentences(titles, language)
    bodies = [one.terms[:_READ_WORDS] for one in analyses]
    lengths = np.array(list(map(len, bodies)), np.intp)
    depths = np.append(np.zeros(len(title_terms)), spans(np.zeros(count, np.intp), lengths))
    terms = folded(np.concatenate([title_terms, *bodies]), language)
    rows = np.append(*(np.arange(count).repeat(n) for n in (np.diff(title_offsets), lengths)))

    content = is_content(terms)
    keys, cells = distinct((rows.astype(np.int64) << 32 | terms)[content])
    rows, terms = keys >> 32, keys.astype(np.uint32)
    counts = sums_by(cells, _HALF_WEIGHT_WORDS / (_HALF_WEIGHT_WORDS + depths[content]), len(keys))
    weights = counts**_REPEAT_POWER * rarity(terms, language)
    weights /= np.sqrt(sums_by(rows, weights**2, count))[rows]

    openings = [_opening(title, one) for title, one in zip(titles, analyses, strict=True)]
    name_rows, name_terms = names(openings, language)
    capitalised, uses = np.unique(name_rows.astype(np.int64) << 32 | name_terms, return_counts=True)
    sure = capitalised[
        (uses > 1)
        | ~among(capitalised, _openers(analyses, title_terms, title_offsets))
        | is_country(capitalised.astype(np.uint32))
    ]
    naming = np.where(among(keys, sure), 1.0, _NAMED_IF_IT_OPENS * among(keys, capitalised))
    times = np.array([article.time for article in articles], float)
    return Profiles(
        rows=rows,
        terms=terms,
        weights=weights,
        squares=weights**2,
        named=weights * naming,
        sizes=np.ones(count),
        lengths=np.log(2.0 + np.bincount(rows, minlength=count)),
        first=times,
        last=times,
        meanings=embed(openings, encoder),
    )


def embed(texts: Sequence[str], encoder: Encoder | None) -> NDArray[np.float32]:
    """Rows of length 127. They are whole numbers, whose sums are the same on any processor."""
    if encoder is None:
        return np.zeros((len(texts), 0), np.float32)
    centre = _centre(encoder)
    vectors = encoder.encode([text[:_ENCODED_CHARACTERS] for text in texts])
    vectors = vectors.reshape(len(texts), len(centre)) - centre
    vectors *= 127 / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    return vectors.round().astype(np.float32)


def _centre(encoder: Encoder) -> Floats:
    if encoder.identity not in _centres:
        _centres[encoder.identity] = encoder.encode(_UNRELATED).mean(axis=0)
    return _centres[encoder.identity]


def _openers(analyses: Sequence[Analysis], titles: Terms, offsets: Indices) -> NDArray[np.int64]:
    """The first word of each title and sentence, keyed by its article."""
    text, counts = Analysis.join(analyses), [len(one.sentences) for one in analyses]
    rows = np.arange(len(analyses), dtype=np.int64)
    titled, worded = np.diff(offsets) > 0, text.lengths > 0
    of_titles = rows[titled] << 32 | titles[offsets[:-1][titled]]
    return np.append(
        of_titles, rows.repeat(counts)[worded] << 32 | text.terms[text.offsets[:-1][worded]]
    )


def _opening(title: str, analysis: Analysis) -> str:
    return " ".join([title, *analysis.sentences[:_READ_SENTENCES]]).lstrip()[:_READ_CHARACTERS]
