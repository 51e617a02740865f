"""What killed, injured or displaced those whom a figure counts."""

from collections.abc import Sequence

from pnr_engine.facts import lexicon
from pnr_engine.facts.figures import Figure
from pnr_engine.facts.statement import Statement
from pnr_engine.facts.thesaurus import are_near

_SUBJECT_TERMS, _VERB_REACH = 4, 5
_BECAUSE = frozenset(("of", "from", "by", "in"))


def has_another_cause(new: Statement, figure: Figure, told: Sequence[Statement]) -> bool:
    """Whether the told sentences give a cause, and the new one gives one that they lack."""
    if not (figure.fate and (ours := _cause(new, figure))):
        return False
    if not any(_cause(old, one) for old in told for one in old.figures if one.fate):
        return False
    known = {term for old in told for term in old.mentioned}
    unknown = {term for term in ours if not any(are_near(term, other) for other in known)}
    # "A suicide bomb" is brought in as new, and is not the car bomb.
    is_introduced = new.words[0] in ("a", "an") and len(told) == 1
    return unknown == ours or (is_introduced and new.order[0] in unknown)


def _cause(statement: Statement, figure: Figure) -> set[str]:
    """The subject of "killed nine", what follows "killed by", or else any incident named."""
    for verb in statement.verbs:
        if (
            verb.term in lexicon.FATES
            and not verb.passive
            and 0 < figure.at - verb.at <= _VERB_REACH
        ):
            subject = [term for term in statement.meanings[: verb.at] if term in statement.terms]
            places = {term for place in statement.places for term in place.terms}
            if len(subject) <= _SUBJECT_TERMS:
                return set(subject) - places - lexicon.GENERIC
    return _complement(statement, figure) or statement.terms & lexicon.INCIDENTS


def _complement(statement: Statement, figure: Figure) -> set[str]:
    """As in "died of cholera". After "the" it is something known, under whatever name."""
    words, meanings = statement.words, statement.meanings
    for at in range(figure.at + 1, min(len(words) - 2, figure.at + 2 + _VERB_REACH)):
        if meanings[at] in lexicon.FATES and words[at + 1] in _BECAUSE and words[at + 2] != "the":
            phrase = range(at + 2, min(len(words), at + 4))
            if statement.name_indices.isdisjoint(phrase):
                return {meanings[at] for at in phrase} & statement.terms
    return set()
