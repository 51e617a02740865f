"""The words around an edition's sentences, which every format shares."""

import re
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from itertools import permutations
from typing import NamedTuple
from zoneinfo import ZoneInfo

from pnr_service.model.briefings.edition import Edition, EditionSentence, Section
from pnr_service.model.briefings.plan import Plan
from pnr_service.model.escaping import inert_link
from pnr_service.model.wording import count, credit, is_title, seconds_of

_NAMED_IN_A_LINE = 12
_LEADING_KEYWORDS = 4
_SUBJECT_CHARACTERS = 110
_SAYS_WHAT_IT_IS = re.compile(r"(?i)brief|digest|bulletin|news|round.?up|report|update|summary")
_SLUG_GAP = re.compile(r"_+|(?<=[^\W\d])-+(?=[^\W\d])")


class Item(NamedTuple):
    """A sentence as it is shown: in three pieces, with its changed `figure` in the middle."""

    before: str
    figure: str
    after: str
    change: str
    # Empty if the document named none.
    source: str
    link: str
    date: str

    @property
    def text(self) -> str:
        return self.before + self.figure + self.after

    @property
    def credit(self) -> str:
        return ", ".join(filter(None, [self.source, self.date]))


def heading(name: str, texts: Iterable[str] = ()) -> str:
    """A name like bp-oil-spill in words, each with the capitals that the texts give it."""
    if name != name.lower():
        return name
    words = (name if " " in name else _SLUG_GAP.sub(" ", name)).split() or [name]
    text = "\n".join(texts)
    first, *others = (_as_written(word, text) for word in words)
    return " ".join([first.capitalize() if first.islower() else first, *others])


def subject_of(keywords: Sequence[str], texts: Iterable[str], language: str) -> str:
    """A name and a thing, as a news desk would call a story whose articles have no headlines."""
    leading, text = keywords[:_LEADING_KEYWORDS], "\n".join(texts)
    names = sorted((one for one in leading if _is_name(one, text)), key=lambda n: n.count(" "))
    things = [one for one in leading if one.islower()]
    pairs = [" ".join(pair) for pair in permutations(things, 2) if " ".join(pair) in text.lower()]
    thing = next((one for one in (*things[:1], *pairs, *things[:2]) if " " in one), None)
    if names and things and leading[0] in (*names, *things):
        is_short = language == "en" and " " not in names[0] and not names[0].endswith("s")
        return (" " if is_short else ": ").join([names[0], thing or things[0]])
    words = next(iter(leading), "")
    return words[:1].upper() + words[1:] if words.partition(" ")[0].islower() else words


def distinct_subject(subject: str, keywords: Sequence[str], taken: Collection[str]) -> str:
    """Two stories on one subject are told apart by a further keyword."""
    words = set(subject.lower().split())
    further = (f"{subject}: {one}" for one in keywords if words.isdisjoint(one.lower().split()))
    return next((one for one in (subject, *further) if one not in taken), subject)


def title(briefing: str) -> str:
    words = heading(briefing)
    return words if _SAYS_WHAT_IT_IS.search(words) else f"{words} briefing"


def day(edition: Edition) -> str:
    end = _local(edition.window.end, edition)
    return f"{end:%A} {end.day} {end:%B %Y}"


def coverage(edition: Edition) -> str:
    start = _local(edition.window.start, edition)
    return f"News since {start:%a} {_short(edition.window.start, edition)} {start:%Z}"


def subject(edition: Edition) -> str:
    end = _local(edition.window.end, edition)
    line = f"{edition.title}, {end.day} {end:%B}: "
    return line + contents(edition, _SUBJECT_CHARACTERS - len(line))


def contents(edition: Edition, room: int = _SUBJECT_CHARACTERS) -> str:
    """The leading headings, of which the first is given however long it is."""
    headings = list(dict.fromkeys(section.heading for section in edition.sections))
    if not (headings := headings or list(edition.crowded_out)):
        return "News may be missing" if edition.notices else "Nothing new"
    gap = "; " if any(section.story for section in edition.sections) else ", "
    while headings[1:] and len(gap.join(headings)) > room:
        headings.pop()
    return gap.join(headings)


def schedule(plan: Plan) -> str:
    if plan.days == "never":
        return "On request"
    named = {"mon-sun": "Daily", "mon-fri": "Weekdays", "sat,sun": "Weekends"}
    days = named.get(plan.days) or plan.days.title().replace("-", "–").replace(",", ", ")
    return f"{days} at {plan.at} ({plan.timezone})"


def tally(section: Section) -> str:
    reports = count(section.documents, "report")
    reports += f" from {section.sources:,} sources" if section.sources > 1 else ""
    return f"{section.under} · {reports}" if section.under else reports


def items(section: Section, edition: Edition) -> list[Item]:
    """A first sentence that is the heading above it gets only its credit."""
    found = [item(sentence, edition) for sentence in section.sentences]
    if found and is_title(found[0].text, section.heading):
        found[0] = found[0]._replace(before="", figure="", after="")
    return found


def item(sentence: EditionSentence, edition: Edition) -> Item:
    has_source = sentence.source or sentence.url or sentence.sources > 1
    return Item(
        *_around_change(sentence),
        change=_change(sentence),
        source=credit(sentence) if has_source else "",
        link=inert_link(sentence.url),
        date=_short(sentence.published, edition),
    )


def closing_lines(edition: Edition) -> list[str]:
    """The topics that have no section."""
    lines = [
        f"{opening} {listed(names)}."
        for opening, names in (
            ("More news than there was room for:", edition.crowded_out),
            ("Covered above:", edition.covered),
            ("Nothing new:", edition.quiet),
        )
        if names
    ]
    return lines or ([] if edition.sections else ["Nothing new."])


def listed(names: Sequence[str]) -> str:
    if len(names) > _NAMED_IN_A_LINE + 1:
        names = [*names[:_NAMED_IN_A_LINE], f"{len(names) - _NAMED_IN_A_LINE:,} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _is_name(keyword: str, text: str) -> bool:
    """A capital proves nothing at the start of a sentence."""
    first, last = keyword.partition(" ")[0], keyword.rpartition(" ")[2]
    return not (first.islower() or last.islower()) and f" {keyword}" in text


def _change(sentence: EditionSentence) -> str:
    if sentence.change:
        # A number that opened its sentence has a capital.
        was, now = (
            value.lower() if value[:1].isalpha() and value[1:].islower() else value
            for value in (sentence.change.was, sentence.change.now)
        )
        return f"Changed from {was} to {now}."
    return f"Changed from: {sentence.revises.text}" if sentence.revises else ""


def _around_change(sentence: EditionSentence) -> tuple[str, str, str]:
    text, changed = sentence.text, sentence.change
    found = changed and re.search(rf"(?<![\w,.]){re.escape(changed.now)}(?![,.]?\d)", text)
    return (text[: found.start()], found[0], text[found.end() :]) if found else (text, "", "")


def _as_written(word: str, text: str) -> str:
    """Only a word after one in lower case counts, since headlines and openings have capitals."""
    found = re.findall(rf"\b[a-z]+ ((?i:{re.escape(word)}))(?!\w)", text)
    found = found or re.findall(rf"(?<!\w){re.escape(word.upper())}(?=,? [a-z])", text)
    return max(dict.fromkeys([word, *found]), key=found.count)


def _local(instant: str, edition: Edition) -> datetime:
    return datetime.fromtimestamp(seconds_of(instant), ZoneInfo(edition.timezone))


def _short(instant: str, edition: Edition) -> str:
    local = _local(instant, edition)
    year = "" if local.year == _local(edition.window.end, edition).year else f" {local.year}"
    return f"{local.day} {local:%b}{year}, {local:%H:%M}"
