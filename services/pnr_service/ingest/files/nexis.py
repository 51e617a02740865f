"""The exports of LexisNexis: the numbered layout, and that of Nexis Uni."""

import re
from collections.abc import Iterator

from pnr_service.ingest.files.exports import COPYRIGHT, Article, as_text, date_in, filled

_NUMBERED = re.compile(
    r"(?:FOCUS - )?\d++ (?:of|von|de|van|sur) \d++ DO[CK]UMENT(?:S|E|EN|OS)?"
    r"|Do[ck]ument \d++ (?:of|von|de|van) \d++",
    re.IGNORECASE,
)
_END = re.compile(r"End of Document|Ende des Dokuments|Fin du document|Fin del documento", re.I)
_BODY = re.compile(r"(?:Body|Textkörper|Corps)|(?:BODY|TEXT):\s*+(.*)")
_HEADER_LABEL = re.compile(
    r"(BYLINE|SECTION|LENGTH|DATELINE|HIGHLIGHT|HEADLINE|SOURCE|EDITION|DISTRIBUTION|SERIES|NAME"
    r"|AUTOR|RUBRIK|LÄNGE|RUBRIQUE|LONGUEUR|AUTEUR|LANGUAGE):\s*+(.*)",
    re.IGNORECASE,
)
# Only these: a transcript's speakers are written "SMITH:" too.
_TRAILER = re.compile(
    r"(?:LOAD-DATE|Load-Date|LANGUAGE|PUBLICATION-TYPE|Publication-Type|DOCUMENT-TYPE|JOURNAL-CODE"
    r"|GRAPHIC|SPRACHE|PUBLIKATIONSTYP"
    r"|GRAFIK|DATE-CHARGEMENT|LANGUE|CORRECTION-DATE):|(?:Classification|Graphic)$"
)
# These may open a paragraph of the text too.
_INDEXING = re.compile(r"(?:SUBJECT|ORGANIZATION|GEOGRAPHIC|INDUSTRY|COMPANY|PERSON|TICKER|URL):")
_LOAD_DATE = re.compile(r"(?:load-date|date-chargement):\s*+(.*)", re.IGNORECASE)
_URL = re.compile(r"URL:\s*+(https?://\S++)")
_PAGE = re.compile(r"Page \d++ of \d++")
_COVER = re.compile(
    r"(?:Page \d++ of \d++$|Client/Matter:|Search (?:Terms|Type):|Narrowed by|Content Type|News\t"
    r"|Job Number:|Date and Time:|Documents? \(\d|\| About LexisNexis|-None-$)"
)
_STARTS_AS_DATE = re.compile(
    r"(?:[^\W\d]++\.?,? ){0,2}\d{1,4}\b.{0,20}?\b(?:19|20)\d\d\b|[^\W\d]++,? \d{4}$"
)
_LINES_OF_TITLE = 3
_LINES_OF_HEADER = 40


def is_nexis(lines: list[str]) -> bool:
    labels = {label[1].upper() for line in lines if (label := _HEADER_LABEL.match(line))}
    has_body = any(map(_BODY.fullmatch, lines))
    is_labelled = bool(labels & {"LENGTH", "LÄNGE", "LONGUEUR"}) or any(
        map(_LOAD_DATE.match, lines)
    )
    if any(starts_article(line) and (is_labelled or line.endswith("DOCUMENTS")) for line in lines):
        return True
    if any(map(ends_article, lines)):
        return is_labelled or has_body
    # The list of contents may be longer than what is looked at.
    is_cover = {"Job Number", "Client/Matter"} <= {line.partition(":")[0] for line in lines}
    return is_cover or (is_labelled and has_body)


def starts_article(line: str) -> bool:
    return _NUMBERED.fullmatch(line) is not None


def ends_article(line: str) -> bool:
    return _END.fullmatch(line) is not None


def articles_in(lines: list[str]) -> Iterator[Article]:
    """One, or none in what is no article, such as the cover page."""
    is_numbered, is_ended = starts_article(lines[0]), ends_article(lines[-1])
    lines = lines[is_numbered : len(lines) - is_ended]
    body = next((index for index, line in enumerate(lines) if _BODY.fullmatch(line)), None)
    if body is None and not is_numbered and not is_ended:
        return
    day = _date_line(lines[:body], is_numbered=is_numbered)
    before = _heading(lines[: day or 0])
    start = 0 if day is None else day + 1
    headline, labels, start = _after_date(lines, start, body)
    end = _end_of_text(lines, start)
    loaded = [found[1] for line in lines[end:] if (found := _LOAD_DATE.match(line))]
    links = [found[1] for line in lines[end:] if (found := _URL.match(line))]
    title = labels.get("HEADLINE") or " ".join(dict.fromkeys(before[:-1])) or headline
    text = lines[start:end]
    if body is not None and (opening := _BODY.fullmatch(lines[body])):
        text = [opening[1] or "", *text]
    yield {
        "title": title,
        "published": date_in(lines[day] if day is not None else "") or date_in("".join(loaded[:1])),
        "source": "".join(before[-1:]),
        "text": as_text([line for line in text if line != title and not _PAGE.fullmatch(line)]),
        "url": "".join(links[:1]),
    }


def _date_line(lines: list[str], *, is_numbered: bool) -> int | None:
    """It follows the outlet, and in Nexis Uni the title and perhaps a cover page."""
    at = [index for index, line in enumerate(lines) if line]
    if not is_numbered:
        notice = next((n for n, index in enumerate(at) if COPYRIGHT.match(lines[index])), 0)
        at = at[max(0, notice - 5) : notice] if notice > 1 else at[-_LINES_OF_HEADER:]
    dated = [index for index in at[:_LINES_OF_HEADER] if _STARTS_AS_DATE.match(lines[index])]
    readable = [index for index in dated if date_in(lines[index])] or dated
    return readable[0 if is_numbered else -1] if readable else None


def _heading(lines: list[str]) -> list[str]:
    """The lines of the title, if it comes first, and then the outlet."""
    found: list[str] = []
    for line in reversed(lines):
        is_gap = not line and len(found) > 1
        if is_gap or _COVER.match(line) or len(found) > _LINES_OF_TITLE:
            break
        if line and not COPYRIGHT.match(line):
            found.insert(0, line)
    return found


def _after_date(lines: list[str], start: int, body: int | None) -> tuple[str, dict[str, str], int]:
    """The headline, the labelled fields, and where the text begins."""
    paragraphs: list[tuple[int, list[str]]] = [(start, [])]  # the first names the edition
    is_tight = all(lines[start : start + _LINES_OF_TITLE + 1])
    for index in range(start, min(len(lines) if body is None else body, start + _LINES_OF_HEADER)):
        line = lines[index]
        if line and (is_tight or _HEADER_LABEL.match(line) or _ends_paragraph(lines[index - 1])):
            paragraphs.append((index, []))
        paragraphs[-1][1].extend(filled([line]))
    headline, labels, end = "", dict[str, str](), start + len(paragraphs[0][1])
    for number, (index, held) in enumerate(paragraphs[1:], 1):
        label = _HEADER_LABEL.match(" ".join(held))
        is_headline = not labels and not label and number <= 2 and (
            any(_HEADER_LABEL.match(later[0]) for _, later in paragraphs[number + 1 : 4])
            or (number == 1 and not held[-1].endswith((".", '"', "”")))
        )  # fmt: skip
        if label and (label[1].isupper() or body is not None):
            labels[label[1].upper()] = label[2]
        elif is_headline:
            headline = headline or " ".join(held)
        else:
            break
        end = index + len(held)
    return headline, labels, end if body is None else body + 1


def _ends_paragraph(line: str) -> bool:
    return not line or line.startswith("LENGTH:")


def _end_of_text(lines: list[str], start: int) -> int:
    end = next((n for n in range(start, len(lines)) if _is_trailer(lines, n)), len(lines))
    for index in reversed(range(start, end)):
        if _INDEXING.match(lines[index]):
            end = index
        elif lines[index] and not lines[index - 1]:
            break
    return end


def _is_trailer(lines: list[str], index: int) -> bool:
    line = lines[index]
    if line.startswith("UPDATE:"):  # in German exports, the day of loading
        return len(line) < 40 and bool(date_in(line))
    is_notice = line.startswith("Copyright") and COPYRIGHT.match(line) and len(lines) - index < 12
    return bool(is_notice or _TRAILER.match(line))
