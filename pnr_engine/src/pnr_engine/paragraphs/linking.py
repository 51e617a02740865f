"""An article's nouns as terms: by their stems, or by their senses with phrases linked."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pnr_engine.paragraphs.nouns import determiner_terms
from pnr_engine.paragraphs.reading import Reading
from pnr_engine.paragraphs.senses import SenseChooser, unit_vector
from pnr_engine.paragraphs.spelling import LONGEST_KEYWORD_CHARACTERS
from pnr_engine.paragraphs.wordnet import Sense, WordNet
from pnr_engine.text import is_content, term_hash

_LONGEST_PHRASE_WORDS = 4
_BEFORE_VERBS = "will would can could may might must should not i you he she we they who"


class Mention(NamedTuple):
    """One use of a term, which is a stem's hash, a sense's name or a name in lower case."""

    term: int | str
    text: str
    paragraph: int


def content_words(reading: Reading) -> list[Mention]:
    is_word = [len(word) > 1 and not word[0].isdigit() for word in reading.words]
    return _mentions(
        reading, (is_content(reading.analysis.terms) & np.array(is_word, bool)).tolist()
    )


def plain_nouns(reading: Reading) -> list[Mention]:
    return _mentions(reading, _is_noun(reading))


def linked_nouns(reading: Reading, wordnet: WordNet) -> list[Mention]:
    """A phrase is one term. So are nouns of one sense, and a sense and the one just above it."""
    terms = reading.analysis.terms.tolist()
    chooser = SenseChooser(wordnet, terms)
    is_noun = _is_noun(reading)
    found: list[tuple[Sense | None, str, int]] = []
    sentences = pairwise(reading.analysis.offsets.tolist())
    for paragraph, (start, end) in zip(
        reading.paragraph_of_sentence.tolist(), sentences, strict=True
    ):
        sentence = unit_vector(terms[start:end])
        for text, lemma in _phrases(reading, wordnet, is_noun, start, end):
            found.append((chooser.choose(lemma, sentence) if lemma else None, text, paragraph))

    senses = {sense.offset: sense for sense, _, _ in found if sense}
    # One step only: a chain of broader senses would end by linking everything.
    roots = {offset for offset, sense in senses.items() if not senses.keys() & set(sense.broader)}
    links = {
        offset: next((above for above in sense.broader if above in roots), offset)
        for offset, sense in senses.items()
    }
    return [
        Mention(f"#{links[sense.offset]}" if sense else text.lower(), text, paragraph)
        for sense, text, paragraph in found
    ]


def _mentions(reading: Reading, wanted: list[bool]) -> list[Mention]:
    terms, paragraphs = reading.analysis.terms.tolist(), reading.paragraph_of_word.tolist()
    return [
        Mention(term, word, paragraph)
        for term, word, paragraph, keep in zip(
            terms, reading.words, paragraphs, wanted, strict=True
        )
        if keep and len(word) <= LONGEST_KEYWORD_CHARACTERS
    ]


def _is_noun(reading: Reading) -> list[bool]:
    """Names, and words that are mostly nouns; the word before settles a doubtful one."""
    before = np.roll(reading.analysis.terms, 1)
    needed = np.full(len(before), 0.5)
    if reading.language == "en":
        needed[np.isin(before, list(determiner_terms("en")))] = 0.1
        needed[np.isin(before, [term_hash(word) for word in _BEFORE_VERBS.split()])] = 1
    return list((reading.is_name | (reading.noun_shares >= needed)).tolist())


def _phrases(
    reading: Reading, wordnet: WordNet, is_noun: list[bool], start: int, end: int
) -> Iterator[tuple[str, str | None]]:
    """A sentence's nouns, each with its entry in WordNet if any. The longest phrase wins."""
    while start < end:
        forms = [reading.words[start]]
        if reading.analysis.terms[start] & 1:
            for at in range(start + 1, min(end, start + _LONGEST_PHRASE_WORDS)):
                if reading.gaps[at] not in (" ", "-"):
                    break
                forms.append(forms[-1] + reading.gaps[at] + reading.words[at])
        for length in range(len(forms), 0, -1):
            text = forms[length - 1]
            last = start + length - 1
            can_end = is_noun[last] if length == 1 else reading.analysis.terms[last] & 1
            if not can_end or len(text) > LONGEST_KEYWORD_CHARACTERS:
                continue
            lemma = wordnet.lemma(text.lower().replace(" ", "_"))
            if lemma or length == 1 or reading.is_name[start : start + length].all():
                yield text, lemma
                break
        start += length
