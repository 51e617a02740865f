"""What spreadsheets and news APIs call a document's fields."""

import re
from collections.abc import Iterable
from functools import lru_cache

from pnr_service.errors import BadInputError
from pnr_service.model.documents import FIELD_NAMES

# Pairs of a field and the name that `--column` gives it.
Columns = tuple[tuple[str, str], ...]

# Spelled as `bare` spells them, best first. An opening and a summary stand in for missing text.
_USUAL = {
    "topic": "topic",
    "id": "id",
    "published": """published publishedat datetimepub datepublished pubdate publisheddate
        publishdate publicationdate webpublicationdate publishedon publishedutc publishedtime
        publishtime timepublished dateofpublication articledate isodate dategmt date timestamp
        seendate""",
    "other date": """datetime posted postedat postedon postdate dateposted releasedate created
        createdat createdutc datum fecha time updated updatedat""",
    "clock": "time publishedtime publishtime",
    "zone": "pubdatetz",
    "title": """title headline webtitle articletitle articleheadline storytitle newstitle heading
        hed titel titre titulo título titular schlagzeile""",
    "text": """text body content fulltext bodytext articletext articlebody articlecontent
        fullcontent fullarticle maintext storytext selftext contenttext texte texto""",
    "possible text": "article story",
    "html": "html contenthtml bodyhtml",
    "opening": "leadparagraph openingtext lede hlead",
    "summary": """description summary abstract standfirst trailtext excerpt teaser snippet extract
        synopsis hitsentence""",
    "url": """url link weburl articleurl articlelink storyurl storylink newsurl permalink
        canonicalurl weblink hyperlink href alternate""",
    "source": """source outlet publication sourcename outletname mediaoutlet newsoutlet
        publicationname publicationtitle newssource medianame newspaper publisher provider
        sitename newssite quelle fuente sourceid sourcedomain domain cleanurl""",
}
USUAL_NAMES = {role: tuple(names.split()) for role, names in _USUAL.items()}
OWN_NAMES = frozenset(name for names in FIELD_NAMES.values() for name in names)
TEXT_ROLES = frozenset({"text", "possible text", "html", "opening", "summary"})
CONTENT_ROLES = TEXT_ROLES | {"title"}

_UNIT = re.compile(r"\((?:utc|gmt|[dmy/.-]++)\)$")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_LONGEST_NAME = 200


def bare(name: str) -> str:
    """One spelling for `Pub. Date`, `pub_date` and `pubDate`."""
    return _NOT_A_LETTER.sub("", _UNIT.sub("", name[:_LONGEST_NAME].strip().casefold()))


@lru_cache(maxsize=256)
def own_spelling(name: str) -> str:
    return "_".join(name.lstrip("\ufeff#").lower().split())


@lru_cache(maxsize=64)
def roles_of(keys: tuple[str, ...], columns: Columns = ()) -> dict[str, list[str]]:
    """For each role, the keys that may fill it, best first."""
    by_name: dict[str, list[str]] = {}
    for key in sorted(keys, key=lambda key: own_spelling(key) not in OWN_NAMES):
        if key != "_source":  # Elasticsearch's word for the whole record
            by_name.setdefault(bare(key) or key, []).append(key)
    chosen = {field: _named(name, by_name) for field, name in columns}
    taken = {key for found in chosen.values() for key in found}
    roles = {
        role: [
            key
            for name in names
            for key in by_name.get(name, [])
            if key not in taken and (role not in ("id", "topic") or own_spelling(key) == role)
        ]
        for role, names in USUAL_NAMES.items()
    }
    if "datepublished" in by_name and not roles["title"]:
        roles["title"] = by_name.get("name", [])  # schema.org's word, but in most tables a person's
    if "html" in chosen:
        roles["text"] = []
    return {role: found for role, found in (roles | chosen).items() if found}


def parse_columns(choices: Iterable[str]) -> Columns:
    """Read each `FIELD=NAME`. The field may go by any of its usual names."""
    columns: dict[str, str] = {}
    for choice in choices:
        word, _, name = choice.partition("=")
        field = next((field for field in FIELD_NAMES if bare(word) in USUAL_NAMES[field]), None)
        if not field or not name.strip():
            raise BadInputError(
                f"cannot read --column {choice!r}; write FIELD=NAME, where FIELD is one of "
                + ", ".join(FIELD_NAMES)
            )
        if columns.setdefault(field, name.strip()) != name.strip():
            raise BadInputError(f"--column names {field} twice")
    return tuple(columns.items())


def _named(name: str, by_name: dict[str, list[str]]) -> list[str]:
    alike = by_name.get(bare(name) or name, [])
    return [key for key in alike if own_spelling(key) == own_spelling(name)] or alike
