"""What a query is about, which its first clause says."""

import re

import numpy as np

from pnr_engine.corpus import Corpus
from pnr_engine.options import Options
from pnr_engine.results import Floats
from pnr_engine.text.terms import content_terms

_FIRST_CLAUSE = re.compile(r"(?:[^:;.]|\.(?! [A-Z])|(?<=[A-Z])\.)*")


def subject_terms(options: Options) -> frozenset[int]:
    """In "Flooding in the valley: damage and relief", damage alone could be any story's."""
    clause = _FIRST_CLAUSE.match(options.query or "")
    return content_terms(clause[0] if clause else "", options.language)


def subject_shares(corpus: Corpus, options: Options) -> Floats:
    """How much of the query's subject each row names."""
    if not (terms := subject_terms(options)):
        return np.zeros(corpus.size)
    return corpus.vectors.count_held(np.fromiter(terms, np.uint32)) / len(terms)
