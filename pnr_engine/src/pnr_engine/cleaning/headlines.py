"""A title as a line that could be sent."""

import re

from pnr_engine.cleaning.trimming import without_dateline
from pnr_engine.text import count_words

_SITE_NAME = re.compile(r" (?:\||[-–—]) (?:(?:[A-Z][\w.'’&]*|of|the) ?){1,4}$")
_SITE_CHARACTERS = 60
_LEAST_WORDS = 4


def plain_headline(title: str) -> str:
    """Without a label before it or the site's name after it."""
    headline = without_dateline(title)
    site = _SITE_NAME.search(headline, max(0, len(headline) - _SITE_CHARACTERS))
    if site and count_words(headline[: site.start()]) >= _LEAST_WORDS:
        return headline[: site.start()]
    return headline
