"""The live stories, in the form that the engine links to."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from pnr_engine.stories.profiles import Profiles, profile
from pnr_service.model.settings import Settings
from pnr_service.model.stories import quiet_seconds
from pnr_service.storage.stories import LiveStories, TopicStories

MAX_LIVE_STORIES = 20_000


class Live(NamedTuple):
    ids: list[str]
    heard: list[float]
    profiles: Profiles
    encoder: str

    @classmethod
    def load(cls, stories: TopicStories) -> Self:
        if stored := stories.live():
            return cls(stored.ids, stored.heard, Profiles.unpack(stored.profiles), stored.encoder)
        return cls([], [], profile([], "en"), "")

    def save(self, stories: TopicStories) -> None:
        stories.save_live(LiveStories(self.ids, self.heard, self.profiles.pack(), self.encoder))

    def under(self, encoder: str) -> Self:
        """Another model's embeddings cannot be compared, so words must do until new ones come."""
        if encoder == self.encoder:
            return self
        profiles = replace(self.profiles, meanings=self.profiles.meanings[:, :0])
        return self._replace(profiles=profiles, encoder=encoder)

    def without(self, ids: Collection[str]) -> Self:
        return self._keeping([row for row, name in enumerate(self.ids) if name not in ids])

    def at(self, time: float, settings: Settings, marked: Collection[str]) -> Self:
        """Without those that have ended. Past the limit, those that would end soonest go too."""
        lives = zip(self.ids, self.heard, self.profiles.sizes.tolist(), strict=True)
        ends = [
            np.inf if name in marked else heard + quiet_seconds(settings, size)
            for name, heard, size in lives
        ]
        rows = sorted((row for row, end in enumerate(ends) if end >= time), key=ends.__getitem__)
        return self._keeping(sorted(rows[-MAX_LIVE_STORIES:]))

    def _keeping(self, rows: list[int]) -> Self:
        return self._replace(
            ids=[self.ids[row] for row in rows],
            heard=[self.heard[row] for row in rows],
            profiles=self.profiles.taking(np.array(rows, np.intp)),
        )
