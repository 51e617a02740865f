"""The text of an article of which a news API gives only pieces."""

import re
from html import unescape

from pnr_engine.text.markup import html_to_text

# "… [+2310 chars]" or "... [2310 chars]".
_CHARACTERS_LEFT = re.compile(r"\[\+?\d[\d,]*+ (?:chars|characters|symbols)\]\s*+\Z")
_ELLIPSIS = re.compile(r"(?:\[(?:…|\.\.\.)\]|…|\.\.\.)(?: ?(?:Read more|Continue reading)\W*+)?\Z")
_FINISHED = re.compile(r"[.!?。！？][\"'”’»)]?\Z")
_MARKUP = re.compile(r"</(?:p|div|a|b|i|em|span|strong|h[1-6]|li|ul)>|<(?:br ?/?>|p>|li>|img )")
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z]{2,8});")
_END_CHARACTERS = 60


def is_cut(text: str) -> bool:
    return _CHARACTERS_LEFT.search(text[-_END_CHARACTERS:]) is not None


def without_markup(text: str) -> str:
    if _MARKUP.search(text):
        return html_to_text(text.replace("\n\n", "<p>"))
    return _ENTITY.sub(lambda entity: unescape(entity[0]), text)


def pieced_together(summary: str, opening: str) -> str:
    """The whole sentences of both, once. The summary is often the opening, cut elsewhere."""
    first, second = _whole_sentences(summary), _whole_sentences(opening)
    one, other = " ".join(first.split()), " ".join(second.split())
    if one in other:
        return second
    return first if other in one else f"{first}\n\n{second}"


def _whole_sentences(text: str) -> str:
    was_cut = is_cut(text)
    if was_cut:
        # These APIs end each paragraph with one line break.
        text = text[: text.rindex("[")].replace("\r\n", "\n\n")
    text = without_markup(text).strip()
    ellipsis = _ELLIPSIS.search(text, max(0, len(text) - _END_CHARACTERS))
    if not ellipsis and not was_cut:
        return text
    text = text[: ellipsis.start()].rstrip() if ellipsis else text
    return _without_last_fragment(text)


def _without_last_fragment(text: str) -> str:
    from pnr_engine.text.sentences import split_sentences

    before, _, paragraph = text.rpartition("\n\n")
    paragraph = " ".join(paragraph.split())
    # A stop may be an abbreviation's, which shows when a word follows.
    probe = f"{paragraph} Someone" if _FINISHED.search(paragraph[-2:]) else paragraph
    sentences = split_sentences(probe)
    end = probe.rfind(sentences[-1]) if sentences else 0
    return f"{before}\n\n{paragraph[: max(end, 0)]}".strip()
