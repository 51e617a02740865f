"""What a search finds, with the places of its words."""

from collections.abc import Iterator, Sequence

import msgspec

from pnr_service.model.matching.matcher import Matcher
from pnr_service.model.matching.words import Passage
from pnr_service.model.messages import Period

_ARTICLE_EXCERPTS = 2
_EXCERPT_CHARACTERS = 400
_LEAD_IN_CHARACTERS = 100


class Marked(msgspec.Struct, frozen=True):
    """`marks` are the starts and ends of the words that were sought, counted in code points."""

    text: str
    marks: list[tuple[int, int]]

    def pieces(self) -> Iterator[tuple[str, bool]]:
        """The text in order, each piece with whether it is marked."""
        done = 0
        for start, end in self.marks:
            yield from ((self.text[done:start], False), (self.text[start:end], True))
            done = end
        yield self.text[done:], False


class UpdateHit(msgspec.Struct, frozen=True, kw_only=True, tag_field="kind", tag="update"):
    topic: str
    batch: int
    window: Period
    # Its sentences that hold the words, or else its first.
    excerpts: list[Marked]
    # Its keywords and sources that do.
    labels: list[Marked]


class ArticleHit(msgspec.Struct, frozen=True, kw_only=True, tag_field="kind", tag="article"):
    topic: str
    batch: int
    id: str
    published: str
    source: str | None
    url: str | None
    title: Marked
    excerpts: list[Marked]


def marked(matcher: Matcher, passage: Passage) -> Marked:
    """A long text is cut to the stretch around its first mark."""
    text, marks = passage.text, matcher.marks(passage)
    if len(text) <= _EXCERPT_CHARACTERS:
        return Marked(text, marks)
    first = marks[0][0] if marks else 0
    start = max(0, first - _LEAD_IN_CHARACTERS)
    start = start and (text.find(" ", start, first) + 1 or start)
    end = start + _EXCERPT_CHARACTERS
    if end < len(text):
        end = max(text.rfind(" ", start, end), end - _LEAD_IN_CHARACTERS // 2)
    before, after = "…" * (start > 0), "…" * (end < len(text))
    shift = len(before) - start
    kept = [(a + shift, min(b, end) + shift) for a, b in marks if a < end]
    return Marked(before + text[start:end] + after, kept)


def with_marks(matcher: Matcher, passages: Sequence[Passage]) -> list[Marked]:
    return [marked(matcher, passage) for passage in passages if matcher.found_in(passage)]


def excerpts(matcher: Matcher, sentences: Sequence[Passage]) -> list[Marked]:
    """The few sentences that between them show most of what was sought, or else the first."""
    found = [matcher.found_in(sentence) for sentence in sentences]
    chosen: list[int] = []
    while any(found) and len(chosen) < _ARTICLE_EXCERPTS:
        chosen.append(best := max(range(len(found)), key=lambda place: len(found[place])))
        found = [phrases - found[best] for phrases in found]
    shown = [sentences[place] for place in sorted(chosen)] or sentences[:1]
    return [marked(matcher, sentence) for sentence in shown]
