"""Showing a URL without the parts that may let others in."""

import re
from urllib.parse import unquote

HIDDEN = "***"

_USER_INFO = re.compile(r"(?<=://)[^/?#]*@")
_SECRET_PARAMETER = re.compile(
    r"(?i)([?&;][\w-]{0,40}?(?:key|token|secret|pass|password|pwd|auth|sig|signature)=)[^&;#]*"
)
# An id such as a video channel's is public, and is all that tells its feed from the next.
_OTHER_PARAMETER = re.compile(r"([?&;](?:[\w-]{1,40}(?<!_id)=)?+)([^&;#=]++=*+)(?![^&;#])")
_PARTS = re.compile(r"((?:[^/?#]*//[^/?#]*)?)([^?#]*)(.*)", re.DOTALL)
_ANNOUNCES_SECRET = re.compile(
    r"(?i)(?:api|access|auth|feed)?[-_]?(?:key|token|secret|private|auth)"
)
_FEED_NAME = re.compile(r"(?i)(?:feeds?|rss|atom|index|xml|json|posts|all)?")
_SUFFIX = re.compile(r"(?i)(?:\.(?:xml|rss|atom|json|rdf|php|html?))?\Z")
_UNLIKE_WORDS = re.compile(
    r"[0-9]{16}|[A-Za-z]{28}|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-"
    r"|(?<![A-Za-z0-9])(?=[A-Za-z]*+[0-9])(?=[0-9]*+[A-Za-z])[A-Za-z0-9]{16}"
)
_WORD = re.compile(r"[A-Z]?[a-z]{3,}|[^\0-\x7f]")
_CHANGE_OF_KIND = re.compile(r"[a-z](?=[A-Z0-9])|[A-Z](?=[0-9]|[A-Z][a-z])|[0-9](?=[A-Za-z])")


def hide_credentials(url: str) -> str:
    """The URL without its login, parameters named like keys, and whatever looks like a token."""
    parts = _PARTS.fullmatch(_SECRET_PARAMETER.sub(rf"\1{HIDDEN}", url))
    assert parts
    server, segments = _USER_INFO.sub(f"{HIDDEN}@", parts[1]), parts[2].split("/")
    path = "/".join(map(_shown_segment, ["", *segments], segments))
    query = _OTHER_PARAMETER.sub(
        lambda found: found[1] + (HIDDEN if _is_token(found[2]) else found[2]), parts[3]
    )
    return server + path + _USER_INFO.sub(f"{HIDDEN}@", query)


def _shown_segment(previous: str, segment: str) -> str:
    name = _SUFFIX.sub("", segment, count=1)
    is_announced = _ANNOUNCES_SECRET.fullmatch(previous) and not _FEED_NAME.fullmatch(name)
    return HIDDEN + segment[len(name) :] if is_announced or _is_token(name) else segment


def _is_token(text: str) -> bool:
    """Random characters go between digits, capitals and small letters more often than names do."""
    text = unquote(text)
    changes = len(_CHANGE_OF_KIND.findall(text))
    is_random = len(text) >= 10 and changes >= max(4, len(text) / 4)
    has_both_cases = text not in (text.lower(), text.upper())
    is_wordless = len(text) >= 20 and len(_WORD.sub("", text)) > len(text) / 2
    return is_random or (has_both_cases and is_wordless) or bool(_UNLIKE_WORDS.search(text))
