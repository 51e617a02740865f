"""Turns ranked terms into a list of keywords: whole phrases, nouns only, nothing twice."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from pnr_engine.arrays import Indices
from pnr_engine.paragraphs.nouns import (
    determiner_terms,
    filler_terms,
    is_never_a_keyword,
    is_never_a_noun,
    noun_share,
)
from pnr_engine.paragraphs.spelling import Speller, Written
from pnr_engine.text import is_content, term_hash
from pnr_engine.text.terms import Terms

_EXAMPLES = 8  # occurrences of a term that decide its phrase
_REACH = 3  # words that a phrase may add to its term
_USUAL_SHARE = 0.7  # of a term's occurrences, for a neighbour to belong to its phrase
_FILLER_USES = 3  # below this, a word like "photo" is not what a text is about
_LINK = term_hash("of")
# What stands before an author's name.
_CREDIT = re.compile(r"(?:^|[(|] ?)(?:\w+ing by|By|BY):? (?:[A-Z][\w.'’-]* (?:and )?){0,5}$")
_ADJECTIVE = re.compile(r"(?:al|an|ar|ble|ful|ic|ive|ous|ry)$")
_DEMONYM_ENDING = re.compile(r"(?:i?an|i|ish|ese)s?")


class Phrase(Struct, frozen=True, gc=False):
    terms: frozenset[int]
    written: Written


def choose_phrases(
    speller: Speller, candidates: Iterable[Indices], limit: int, language: str
) -> list[str]:
    """`candidates` gives each term's positions in `speller.terms`, the best term first."""
    chosen: list[Phrase] = []
    for phrase, _ in noun_phrases(speller, candidates, language):
        add_phrase(chosen, phrase)
        if len(chosen) == limit:
            break
    return [phrase.written.text for phrase in chosen]


def noun_phrases(
    speller: Speller, candidates: Iterable[Indices], language: str
) -> Iterator[tuple[Phrase, list[int]]]:
    """The phrase of each term that no earlier phrase held, with some of the term's positions."""
    told: set[int] = set()
    for positions in candidates:
        term = speller.terms.item(positions[0])
        if term in told or (len(positions) < _FILLER_USES and term in filler_terms(language)):
            continue
        sample = positions[:: 1 + (len(positions) - 1) // _EXAMPLES].tolist()
        if phrase := _phrase(speller, sample, told, language):
            told |= phrase.terms
            if not _is_credit(phrase.written):
                yield phrase, sample


def bare_noun(speller: Speller, positions: list[int], language: str) -> Phrase | None:
    written = speller.example(positions)
    if written and _is_noun(written, speller.terms, positions, language):
        return Phrase(frozenset([speller.terms.item(positions[0])]), written)
    return None


def add_phrase(chosen: list[Phrase], new: Phrase) -> None:
    """A phrase takes the place of its parts, and a country that of its people."""
    text = new.written.text
    if any(text == old.written.text or _is_demonym(text, old.written.text) for old in chosen):
        return
    parts = [old for old in chosen if old.terms < new.terms or _is_demonym(old.written.text, text)]
    place = chosen.index(parts[0]) if parts else len(chosen)
    chosen[place:] = [new, *(old for old in chosen[place:] if old not in parts)]


def _is_demonym(word: str, place: str) -> bool:
    if word[:4] != place[:4] or not place[0].isupper():
        return False
    root = place.rstrip("aeoy")
    return word.startswith(root) and _DEMONYM_ENDING.fullmatch(word, len(root)) is not None


def _is_credit(written: Written) -> bool:
    return written.text[0].isupper() and _CREDIT.search(written.before[-100:]) is not None


def _phrase(speller: Speller, positions: list[int], told: set[int], language: str) -> Phrase | None:
    """The longest noun phrase that the term usually stands in."""
    fillers = filler_terms(language)
    ahead = around = positions
    if len(positions) == 1:
        left, right = _rest_of_name(speller, positions[0], language)
    else:
        right, ahead = _reach(speller.terms, positions, 1, len(positions), told, fillers)
        left, around = _reach(speller.terms, ahead, -1, len(positions), told, fillers)
    shapes = {(left, right): around, (0, right): ahead, (left, 0): around, (0, 0): positions}
    for (before, after), sharing in shapes.items():
        written = speller.example(sharing, before, after)
        if not written:
            continue
        if before or after:
            fits = _is_noun_phrase(written, language)
        else:
            fits = _is_noun(written, speller.terms, positions, language)
        if fits:
            terms = speller.terms[sharing[0] - before : sharing[0] + after + 1]
            return Phrase(frozenset(terms.tolist()), written)
    return None


def _reach(
    terms: Terms,
    positions: list[int],
    side: int,
    total: int,
    told: set[int],
    fillers: frozenset[int],
) -> tuple[int, list[int]]:
    """How many words on one side most occurrences share, and which occurrences those are."""
    reach, sharing, size, words = 0, positions, len(terms), terms.data
    for distance in range(1, _REACH + 1):
        neighbours = [words[(position + side * distance) % size] for position in sharing]
        term = max(neighbours, key=neighbours.count)
        # Less is asked of a word that is a keyword already: "Daniel" joins "Bernoulli".
        needed = total / 2 if term in told else _USUAL_SHARE * total
        if (
            neighbours.count(term) < max(2, needed)
            or term in fillers
            or not (term & 1 or term == _LINK)
        ):
            break
        sharing = [at for at, seen in zip(sharing, neighbours, strict=True) if seen == term]
        if term != _LINK:
            reach, positions = distance, sharing
    return reach, positions


def _rest_of_name(speller: Speller, position: int, language: str) -> tuple[int, int]:
    """The reach of a name that occurs once, such as "New England": only capitals show it."""

    def is_name(left: int, right: int) -> bool:
        written = speller.example([position], left, right)
        if written is None or not all(word[0].isupper() for word in written.words):
            return False
        if any(is_never_a_keyword(word, language) for word in written.words):
            return False
        if left and written.opens_sentence and not is_never_a_noun(written.words[0], language):
            return False
        return bool(
            is_content(speller.terms[position - left : position + right + 1]).sum() > left + right
        )

    left = right = 0
    while left + right < _REACH and is_name(left, right + 1):
        right += 1
    while left + right < _REACH and is_name(left + 1, right):
        left += 1
    return left, right


def _is_noun(written: Written, terms: Terms, positions: list[int], language: str) -> bool:
    word = written.text
    if len(word) > 1 and word[0].isupper() and not written.opens_sentence:
        return not is_never_a_noun(word, language)
    share = noun_share(word, language)
    before = (terms.item(position - 1) for position in positions)
    return share > 0.25 or (share > 0 and not determiner_terms(language).isdisjoint(before))


def _is_noun_phrase(written: Written, language: str) -> bool:
    first, last = written.words[0], written.words[-1]
    if first[0].isdigit() or len(written.words) > 1 + _REACH:
        return False
    if is_never_a_keyword(first, language) or is_never_a_keyword(last, language):
        return False
    if first[0].isupper() and last[0].isupper():
        return True
    # A sentence that many outlets repeat makes "sank boats" or "port fears" look like a phrase.
    if first.islower() and not noun_share(first, language) and not _ADJECTIVE.search(first):
        return False
    return noun_share(last, language) >= (0.7 if last.endswith("s") else 0.1)
