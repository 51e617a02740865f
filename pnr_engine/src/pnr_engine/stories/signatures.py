"""Taking an outlet's name off its titles, where it would make one story of all that it writes."""

import re
from dataclasses import replace

from pnr_engine.cleaning.headlines import plain_headline
from pnr_engine.results import Article
from pnr_engine.text import analyse

_LONGEST_TITLE = 1000
_SEPARATOR = re.compile(r"( [-–—|·•»] |: )")


def unsigned(article: Article, language: str) -> Article:
    analysis = article.analysis
    if not 0 < len(analysis.title) <= _LONGEST_TITLE:
        return article
    parts = _SEPARATOR.split(plain_headline(analysis.title))
    outlet = _letters(" ".join(article.sources[:1])) if parts[1:] else ""
    if outlet and _letters(parts[0]) == outlet:
        parts = parts[2:]
    if parts[1:] and parts[-2] != ": " and outlet.startswith(_letters(parts[-1])):
        parts = parts[:-2]
    if (title := "".join(parts)) in ("", analysis.title):
        return article
    if analysis.title_only:
        return replace(article, analysis=analyse("", title=title, language=language))
    return replace(article, analysis=replace(analysis, title=title))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold())).removeprefix("the")
