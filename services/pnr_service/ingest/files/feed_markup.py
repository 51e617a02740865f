"""A feed's XML, mended and trimmed in one linear pass before feedparser sees it.

feedparser takes a photo's caption for the story, makes "R&D;" of "R&D", raises on some numbered
characters, and takes quadratic time over authors, categories and attributes.
"""

import re
from html import escape, unescape
from html.entities import html5

from pnr_service.errors import BadInputError
from pnr_service.model.documents import MAX_BODY_BYTES, MAX_LABEL_CHARACTERS

_REFERENCE = r"""(?P<numbered>(?:&\#(?:[xX][0-9a-fA-F]++|[0-9]++);)++)
  | &(?!(?:lt|gt|amp|quot|apos);)(?:(?P<entity>\w{1,40}+);)?"""
# A branch that has begun always matches, if need be to the end, so nothing is scanned twice.
_TOKEN = re.compile(
    rf"""(?P<cdata><!\[CDATA\[.*?(?:\]\]>|\Z))
      | (?P<dropped><!--.*?(?:-->|\Z)|<[?!][A-Za-z](?:"[^"<]*+"|[^<>])*+>?)
      | <(?P<end>/)?(?P<name>[A-Za-z_][\w:.-]*+)(?=[\s/>])
        (?P<attributes>(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^<>])*+)(?P<closed>>)?
      | {_REFERENCE} | < | \]\]>""",
    re.DOTALL | re.VERBOSE,
)
_IN_TEXT = re.compile(rf'{_REFERENCE} | [<>"]', re.VERBOSE)
_ATTRIBUTE = re.compile(r"""([\w:.-]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"']++)))?""")
_DECLARED_ENTITY = re.compile(r"""<!ENTITY\s++(\w++)\s++(?:"([^"]*+)"|'([^']*+)')""")
_NOT_XML = re.compile("[\0-\x08\x0e-\x1f\ufffe\uffff]")

_READ_ATTRIBUTES = {
    *("version", "type", "mode", "rel", "href", "url", "ispermalink", "medium", "hidden"),
    *("rdf:about", "xml:base", "xml:lang"),
}
_UNREAD_ELEMENTS = {
    *("author", "creator", "contributor", "publisher", "managingeditor", "webmaster", "owner"),
    *("name", "email", "category", "subject", "keywords", "tags", "valid", "expirationdate"),
    *("lastbuilddate", "license", "where", "point", "line", "polygon", "box", "pos", "poslist"),
}
_MEDIA_NAMESPACE = "search.yahoo.com/mrss"
_MOST_NAMESPACES = 200
# Each xml:base is joined to all those around it.
_DEEPEST_BASE = 20


def mend_feed(xml: str) -> str:
    """Media RSS's title and description become `mediatitle` and `mediadescription`."""
    xml = _NOT_XML.sub("", xml.replace("\v", " ").replace("\f", " "))
    entities = {name: one or other for name, one, other in _DECLARED_ENTITY.findall(xml[:65_536])}
    if max(map(len, entities.values()), default=0) * xml.count("&") > MAX_BODY_BYTES:
        raise BadInputError("the feed's entities could expand over the limit of 16 MiB")
    mended = _TOKEN.sub(_Mender(entities).token, xml)
    return mended[max(mended.find("<"), 0) :]


def whole_characters(text: str) -> str:
    """Feeds cut teasers in the middle of an emoji, which leaves half of one."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class _Mender:
    def __init__(self, entities: dict[str, str]) -> None:
        self._entities = {name: escape(unescape(value)) for name, value in entities.items()}
        self._namespaces: set[str] = set()
        self._media_prefixes = {"media"}
        self._in_image = False
        self._depth = 0

    def token(self, token: re.Match[str]) -> str:
        if token["cdata"]:
            return token[0]
        if token["dropped"]:
            return ""
        if not token["name"]:
            return self._character(token)
        if not token["closed"]:
            return _IN_TEXT.sub(self._character, token[0])
        given = token["attributes"]
        is_empty = given.rstrip().endswith("/")
        self._depth = max(0, self._depth + (-1 if token["end"] else not is_empty))
        attributes = self._attributes(given.rstrip().removesuffix("/")) if given else ""
        name = self._name(token["name"])
        if name in ("image", "item", "entry"):
            self._in_image = name == "image" and not (token["end"] or given.strip())
        if token["end"]:
            return f"</{name}>"
        # feedparser keeps the text of an element that it does not know only if it is bare.
        is_bare = name in ("mediatitle", "mediadescription")
        return f"<{name}{'' if is_bare else attributes}{'/' if is_empty else ''}>"

    def _name(self, name: str) -> str:
        prefix, _, local = name.rpartition(":")
        local = local.lower()
        if prefix in self._media_prefixes and local in ("title", "description"):
            return f"media{local}"
        is_caption = self._in_image and local in ("title", "description", "link")
        return "unread" if is_caption or local in _UNREAD_ELEMENTS else name

    def _attributes(self, given: str) -> str:
        kept = {}
        for attribute in _ATTRIBUTE.finditer(given):
            name, value = attribute[1], attribute[2] or attribute[3] or attribute[4] or ""
            if name.startswith("xmlns") and len(self._namespaces) < _MOST_NAMESPACES:
                self._namespaces.add(name)
                if _MEDIA_NAMESPACE in value and ":" in name:
                    self._media_prefixes.add(name.partition(":")[2])
            is_read = name.lower() in _READ_ATTRIBUTES or name in self._namespaces
            if is_read and len(value) <= MAX_LABEL_CHARACTERS:
                kept[name] = _IN_TEXT.sub(self._character, value)
        if self._depth > _DEEPEST_BASE:
            kept.pop("xml:base", None)
        return "".join(f' {name}="{value}"' for name, value in kept.items())

    def _character(self, token: re.Match[str]) -> str:
        if run := token["numbered"]:
            return _numbered(_NOT_XML.sub("", _characters_of(run)))
        name = token["entity"]
        if name in self._entities:
            return self._entities[name]
        return _numbered(html5[f"{name};"]) if f"{name};" in html5 else escape(token[0])


def _characters_of(run: str) -> str:
    """Java programs write an emoji as two surrogates."""
    numbers = (
        int(digits[1:], 16) if digits[0] in "xX" else int(digits.lstrip("0")[:20] or 0)
        for digits in run[2:-1].split(";&#")
    )
    text = "".join(chr(number) if number <= 0x10FFFF else "\ufffd" for number in numbers)
    return whole_characters(text).replace("\v", " ").replace("\f", " ")


def _numbered(text: str) -> str:
    return "".join(f"&#{ord(character)};" for character in text)
