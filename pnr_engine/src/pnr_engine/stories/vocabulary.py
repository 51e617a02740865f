"""What is known of a set of profiles' terms, and stays true however the profiles merge."""

from dataclasses import replace

import numpy as np

from pnr_engine.arrays import numbered, sums_by
from pnr_engine.stories.profiles import Profiles
from pnr_engine.stories.words import is_country

_NAMED_USES = 0.8


class Vocabulary:
    """`numbered` is the profiles with each term's place in `terms` standing in for the term."""

    def __init__(self, profiles: Profiles, language: str) -> None:
        self.language = language
        self.terms, columns = numbered(profiles.terms)
        self.numbered = replace(profiles, terms=columns.astype(np.uint32))
        uses = sums_by(columns, profiles.weights, len(self.terms)).clip(1e-9)
        self.is_name = sums_by(columns, profiles.named, len(self.terms)) / uses > _NAMED_USES
        self.is_country = self.is_name & is_country(self.terms)

    def spelt_out(self, numbered: Profiles) -> Profiles:
        return replace(numbered, terms=self.terms[numbered.terms])
