"""A batch's few keywords must each name something, and something else than the others do."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain

from msgspec.structs import replace

from pnr_engine.arrays import Indices
from pnr_engine.facts.thesaurus import MEANINGS, vocabulary
from pnr_engine.paragraphs.nouns import is_never_a_keyword, is_vague, noun_share
from pnr_engine.paragraphs.phrases import Phrase, add_phrase, bare_noun, noun_phrases
from pnr_engine.paragraphs.spelling import Speller, Written
from pnr_engine.text import stem, stop_words, term_hash, tokenise

_NAME_REACH = 4
_NAME_BEFORE = re.compile(rf"(?<![\w'’.-])(?:[A-Z][a-z]+ ){{1,{_NAME_REACH}}}$")
_NAME_AFTER = re.compile(rf"(?: [A-Z][a-z]+(?![\w-])){{1,{_NAME_REACH}}}")
_PREFIX = re.compile(r"(?<![\w.-])(?:[A-Z]|[AaEe]l)-$")
_HYPHENATED = re.compile(r"-\w")
# A word like "top" or "human" only qualifies others, if it stands before one this often.
_QUALIFIER_SHARE = 0.7
_SURE_NOUN_SHARE = 0.75


def choose_subjects(
    speller: Speller, candidates: Iterable[Indices], limit: int, language: str
) -> list[str]:
    """As `choose_phrases`."""
    chosen: list[Phrase] = []
    for usual, positions in noun_phrases(speller, candidates, language):
        phrase = _whole_name(speller, usual, positions, language) if language == "en" else usual
        if phrase and _overlaps(phrase, chosen, language):
            phrase = _own_word(speller, phrase, positions, language)
        if not phrase or _says_little(speller, phrase, positions, language):
            continue
        meanings = _meanings(phrase.written.text, language)
        others = (old for old in chosen if not old.terms < phrase.terms)
        if not any(meanings <= _meanings(old.written.text, language) for old in others):
            add_phrase(chosen, phrase)
        if len(chosen) == limit:
            break
    return [_with_prefix(phrase.written) for phrase in chosen]


def _with_prefix(written: Written) -> str:
    """The start of "T-Mobile" or "al-Qaeda" is too short to be a term of any weight."""
    prefix = _PREFIX.search(written.before[-10:])
    return prefix[0] + written.text if prefix and written.text[0].isupper() else written.text


def _whole_name(
    speller: Speller, phrase: Phrase, positions: Sequence[int], language: str
) -> Phrase | None:
    """Common words with capitals, such as "Health" or "States", are mostly parts of names."""
    written = phrase.written
    if not (_is_name(phrase) and all(map(_is_common, written.words))):
        return phrase
    uses = {at: one for at in positions if (one := speller.example([at]))}
    lower = [at for at, one in uses.items() if one.text.islower()]
    names = Counter(_name_around(one) for one in uses.values() if one.text[0].isupper())
    for name, count in names.most_common(1):
        is_usual = count * 3 >= len(uses) and count >= len(lower)
        if is_usual and name in written.text:
            return phrase
        is_part = bool(written.words[1:]) and written.text in name
        if (is_usual or is_part) and (count > 1 or len(uses) == 1):
            terms = frozenset(map(term_hash, tokenise(name)))
            return Phrase(terms, replace(written, text=name, words=name.split()))
    if written.words[1:]:
        return phrase
    return bare_noun(speller, lower, language) if len(lower) * 3 >= len(uses) else None


def _name_around(word: Written) -> str:
    """In a headline with capitals throughout, a word has no name around it."""
    sentence = (word.before[-200:] + word.after[:200]).split()
    if not any(one.isalpha() and one.islower() and one not in stop_words("en") for one in sentence):
        return word.text
    before, after = _NAME_BEFORE.search(word.before[-100:]), _NAME_AFTER.match(word.after)
    name = [word.text]
    for one in reversed(before[0].split() if before else []):
        if _ends_a_name(one):
            break
        name.insert(0, one)
    for one in after[0].split() if after else []:
        if _ends_a_name(one):
            break
        name.append(one)
    return " ".join(name)


def _ends_a_name(word: str) -> bool:
    return word.lower() in stop_words("en") or is_never_a_keyword(word, "en")


def _is_name(phrase: Phrase) -> bool:
    return phrase.written.words[0][0].isupper() and phrase.written.words[-1][0].isupper()


@lru_cache(maxsize=4096)
def _is_common(word: str) -> bool:
    return word.istitle() and stem(word.lower()) in vocabulary().words


def _overlaps(phrase: Phrase, chosen: Sequence[Phrase], language: str) -> bool:
    """Two names may share a word, as those of two cities or two sisters do."""
    own = _meanings(phrase.written.text, language)
    for old in chosen:
        if not (shared := own & _meanings(old.written.text, language)):
            continue
        ends = (old.written.words[at] == phrase.written.words[at] for at in (0, -1))
        may_share = len(shared) == 1 and _is_name(old) and _is_name(phrase) and any(ends)
        if not (old.terms < phrase.terms or may_share):
            return True
    return False


def _own_word(
    speller: Speller, phrase: Phrase, positions: list[int], language: str
) -> Phrase | None:
    """Beside "swine flu", "H1N1 flu" is "H1N1" and "flu virus" "virus". Bird flu is no bird."""
    bare = None if _is_name(phrase) else bare_noun(speller, positions, language)
    is_head = bare and bare.terms == {term_hash(phrase.written.words[-1].lower(), language)}
    return bare if bare and (is_head or _is_name(bare)) else None


def _says_little(speller: Speller, phrase: Phrase, positions: Sequence[int], language: str) -> bool:
    if language != "en":
        return False
    if all(len(word) <= 2 and word.islower() for word in phrase.written.words):
        return True
    if len(phrase.terms) > 1:
        return False
    word, terms = phrase.written.text, speller.terms
    uses = chain([phrase.written], filter(None, (speller.example([at]) for at in positions)))
    if word.islower() and all(_HYPHENATED.match(one.after) for one in uses):
        return True
    if word.islower() and noun_share(word, language) < _SURE_NOUN_SHARE:
        followed = sum(terms.item((at + 1) % len(terms)) & 1 for at in positions)
        if len(positions) > 2 and followed > _QUALIFIER_SHARE * len(positions):
            return True
    is_adjective = word in vocabulary().place_names
    return is_adjective or is_vague(word)


@lru_cache(maxsize=1024)
def _meanings(text: str, language: str) -> frozenset[str]:
    """In English, "quake" is "earthquake"."""
    roots = (stem(word, language) for word in tokenise(text) if word not in stop_words(language))
    return frozenset(MEANINGS.get(root, root) if language == "en" else root for root in roots)
