"""A briefing called `morning`, with a clock that a test moves."""

import time

from pnr_service.delivery.briefings.sender import BriefingSender
from pnr_service.delivery.briefings.setting_up import configure
from pnr_service.storage.briefings import BriefingContents, require_briefing
from pnr_service.storage.transaction import Transaction

ANA, BEN, CAI = (f"{name}@harbour.example" for name in ("ana", "ben", "cai"))
DAY = 86_400


class Desk:
    def __init__(self, backend, mailer=None, now=None, **settings):
        self.backend, self.now = backend, now or time.time()
        self.sender = BriefingSender(backend, mailer, clock=lambda: self.now)
        self.set(**settings)

    def set(self, **changes):
        return configure(self.backend.store, "morning", changes, self.now, allow_private=True)

    @property
    def briefing(self):
        return require_briefing(Transaction(self.backend.store), "morning")

    @property
    def contents(self):
        return BriefingContents(Transaction(self.backend.store), "morning")

    @property
    def editions(self):
        return self.contents.editions(self.briefing.editions)

    def wait(self, seconds):
        self.now += seconds
        self.sender.work_due()

    def next_edition(self):
        self.wait(self.briefing.next_edition - self.now)
        return self.contents.draft().edition if self.briefing.draft_since else self.editions[-1]


def texts(edition):
    return [sentence.text for section in edition.sections for sentence in section.sentences]
