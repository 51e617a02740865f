"""The news in a newsletter, without what its mailing service puts around it."""

import re
from collections.abc import Iterator
from html import unescape
from itertools import accumulate

from pnr_engine.text.markup import html_to_text

# Stands where a link to unsubscribe stood, which shows a footer in any language.
_LEAVE = "\ufdd0"
_TAG = re.compile(r"<!--.*?(?:-->|\Z)|<(/?)(div|span|p|table|td|a|footer)\b([^<>]*+)>", re.I | re.S)
_HIDDEN = re.compile(r"display\s*+:\s*+none", re.IGNORECASE)
_LABELS = re.compile(r"""\b(?:class|id)\s*+=\s*+["']?([^"']*+)""", re.IGNORECASE)
_FURNITURE_LABELS = {
    *("footer", "email-footer", "templatefooter", "canspambarwrapper", "preheader"),
    *("templatepreheader", "mcnpreviewtext", "subscription-widget-wrap"),
}
_HREF = re.compile(r"""\bhref\s*+=\s*+["']?([^"'\s]++)""", re.IGNORECASE)
_LEAVING_PATH = re.compile(r"[/.=](?:unsubscribe|optout|opt-out|disable_email)(?:[/?.&]|$)", re.I)
# Padding that keeps a mail program's preview short.
_INVISIBLE = re.compile(
    "[\u00ad\u034f\u200b\ufeff\u2060]|(?<!\\S)[\u200c\u200d]|[\u200c\u200d](?!\\S)"
)

_BRACKETED_LINK = re.compile(
    r"[\[<(] ?(?:https?://|mailto:)[^\s\[\]<>()]*+ ?[\]>)]|\[image: [^\]\[]*+\]"
)
_RULE = re.compile(r"^[ \t]*+(?:[-=_*~][ \t]?){4,}+$", re.MULTILINE)
_HEADING_MARK = re.compile(r"^(?:\*\*|#{1,4}) ", re.MULTILINE)
_QUOTE_MARK = re.compile(r"^> ?", re.MULTILINE)
_BLANK_LINE = re.compile(r"\n\s*\n")
_SPACE_BEFORE_MARK = re.compile(r" ?\0(?=[.,;:!?])|\0")

# These phrases speak to the subscriber. News about subscriptions does not.
_MAIL = r"(?:e-?mails?|messages?|newsletters?|mailings?|post|issue|alerts?|briefing)"
_CLOSING = re.compile(
    rf"""{_LEAVE}
      | ^\W*+(?:to\ |click\ here\ to\ |you\ (?:can|may)\ )?(?:unsubscribe|opt[ -]out)
        (?:\W*+$|\ ?[|:·•,(]|\ (?:here|from|at|or|now|instantly|any|click|reply|visit|http))
      | [|·•]\ ?unsubscribe | \bunsubscribe\ (?:here|from\ (?:this|these|our))\b
      | \byou(?:['’]re|\ are|['’]ve|\ have|\ were)?\ (?:currently\ )?
        (?:receiv(?:ed|ing)|got|getting|sent)\ (?:this|these)\ (?:{_MAIL}|because)
      | \byou(?:['’]re|\ are)\ (?:currently\ )?
        (?:subscribed\ (?:to|as)|a\ (?:free|paid)\ subscriber)
      | \b(?:this\ {_MAIL}\ (?:was|has\ been)\ sent|^sent)\ to\ (?:you\b|\S+@)
      | \b(?:update|manage|change)\ (?:your\ (?:e-?mail\ |newsletter\ )?|e-?mail\ |subscription\ )
        (?:preferences|subscriptions?)
      | \byou(?:['’]ve|\ have)?\ (?:signed\ up|subscribed|opted\ in)\ (?:to|for|at|via|on)\b
      | \bstop\ (?:receiving|getting)\ (?:these|this|our)\ {_MAIL}
      | \bthis\ {_MAIL}\ (?:and\ any\ \w+\ )?(?:is|are|may\ be)\ (?:confidential|intended)
      | \bhow\ you\ receive\ these | \bour\ mailing\ address | \bwhy\ did\ I\ get\ this
      | \b(?:no\ longer|don['’]t|do\ not|rather\ not)\ (?:wish|want|like)
        \ (?:to\ (?:receive|get)\ )?(?:these|this|our)\ {_MAIL}
      | \bsie\ erhalten\ diese | \bvous\ recevez\ ce
      | \b(?:recibes|has\ recibido)\ este\ (?:correo|mensaje)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_ASIDE = re.compile(
    rf"""^\W*+(?:view|read|open|see)\ (?:(?:this|it)\ )?(?:{_MAIL}\ )?
        (?:online|(?:in|on)\ (?:your\ |a\ |the\ )?(?:web\ )?(?:browser|web|app))\b
      | ^(?:having\ trouble|can['’]t)\ (?:view|read|see)\w*\ this | \b{_MAIL}\ not\ displaying
      | ^(?:was|did\ (?:someone|a\ friend))\ (?:this|forward).{{0,40}}\?
      | ^forward(?:ed)?\ (?:this\ {_MAIL}|(?:it\ |this\ )?to\ a\ friend)
      | ^(?:enjoy|lik|lov)\w*\ (?:this|our)\ {_MAIL}\?
      | ^thanks?(?:\ you)?\ for\ (?:reading|subscribing) | \bsubscribe\ for\ free\b
      | \bis\ a\ reader-supported | \bconsider\ becoming\ a\ (?:free\ or\ )?paid\ subscriber
      | \bthis\ post\ is\ public | \bto\ your\ (?:address\ book|contacts|safe\ senders)
      | ^(?:©|\(c\)\ \d{{4}}|copyright\ (?:©|\(c\)|\d{{4}})) | \ball\ rights\ reserved
      | ^(?:follow\ us|sent\ from\ my|powered\ by\ \w+$|email\ marketing\ powered)
      | ^(?:like|comment|restack|share|subscribe(?:\ now)?|upgrade\ to\ paid|leave\ a\ comment
          |start\ writing|get\ the\ app|read\ more|https?://\S+)\W*$
    """,
    re.IGNORECASE | re.VERBOSE,
)
_LEAVING_WORD = re.compile(
    r"\b(?:unsubscribe|privacy policy|abmelden|abbestellen|désabonner|désinscri\w+|de baja"
    r"|afmelden|uitschrijven|disiscriv\w+|descadastr\w+)\b",
    re.IGNORECASE,
)
_TO_THE_READER = re.compile(
    r"\b(?:(?:click|tap|go) here|here to|you (?:can|may|wish|want|would|['’]d)|if you|please"
    r"|below|hier|sie|vous|ici|aquí|qui|aqui)\b",
    re.IGNORECASE,
)
_REPORTED = re.compile(r"\b(?:said|says|told|ruled|announced|according to)\b")
_SMALL_PRINT = re.compile(
    r"\b(?:we|our|us|your?|please|registered|company (?:number|no)|confidential|recipient"
    r"|published by|click here|trademarks?|this (?:e-?mail|message|newsletter))\b|@"
)
_ABOUT_THE_MAIL = re.compile(
    r"\b(?:(?:this|these|our) (?:newsletter|e-?mail|mailing list|(?:web)?site)|click here"
    r"|(?:reply|write) to (?:this|us)|(?:contact|e-?mail) us)",
    re.IGNORECASE,
)
_ADDRESS = re.compile(
    r"\d [\w .'’-]{1,40}? (?:Street|St|Road|Rd|Avenue|Ave|Lane|Way|Square|Place|Blvd)\b\.?[,·| ]"
    r"|\bP\.? ?O\.? Box \d|\b[A-Z]{2},? \d{5}\b|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b"
)
_SENTENCE_END = re.compile(r"[.!?。！？][\"'”’»)]?(?: |$)")
_BETWEEN_SENTENCES = re.compile(r"(?<=[.!?”\"]) (?=[^a-z])")
_QUOTATION = re.compile(r"“[^“”]*+”|\"[^\"]*+\"")
_FEWEST_WORDS_OF_PROSE = 5
_LONGEST_SIGNATURE = 400


def html_paragraphs(html: str, leaving_links: str = "") -> list[str]:
    """`leaving_links` is the message's List-Unsubscribe header."""
    leaving = set(re.findall(r"<([^<>]++)>", leaving_links))
    return _paragraphs(html_to_text("".join(_shown(html, leaving))))


def plain_paragraphs(text: str) -> list[str]:
    before, mark, signature = text.rpartition("\n-- \n")
    text = _QUOTE_MARK.sub("", before if mark and len(signature) < _LONGEST_SIGNATURE else text)
    text = _SPACE_BEFORE_MARK.sub("", _BRACKETED_LINK.sub("\0", text))
    return _paragraphs(_HEADING_MARK.sub("", _RULE.sub("", text)))


def news_in(paragraphs: list[str], title: str, outlet: str) -> str:
    read = [_without_furniture(one) for one in paragraphs if one != title]
    is_news = [
        bool(text) and not _is_small_print(text) and not (outlet and text.startswith(outlet))
        for text, _ in read
    ]
    # A header may offer to unsubscribe too. The footer's offer comes after most of the news.
    told = list(accumulate(len(text) * news for (text, _), news in zip(read, is_news, strict=True)))
    closings = (n for n, (_, closes) in enumerate(read) if closes and told[n] * 2 >= told[-1])
    footer = next(closings, len(read)) if any(is_news) else _last_closing(read)
    while 0 < footer < len(read) and _opens_footer(read[footer - 1][0]):
        footer -= 1
    return "\n\n".join(
        text for n, (text, _) in enumerate(read) if text and (n < footer or is_news[n])
    )


def _opens_footer(text: str) -> bool:
    is_about_the_mail = len(text) < 200 and _ABOUT_THE_MAIL.search(text) and _is_small_print(text)
    return not text or _is_address(text) or bool(is_about_the_mail)


def _last_closing(read: list[tuple[str, bool]]) -> int:
    """Where the footer is if nothing looks like news, as in a list of headlines."""
    closings = (n for n, (_, closes) in enumerate(read) if closes and n * 2 >= len(read) - 1)
    return max(closings, default=len(read))


def _shown(html: str, leaving: set[str]) -> Iterator[str]:
    """The pieces outside hidden elements and footers. No tree: deep nesting makes one quadratic."""
    position, skipped, depth = 0, "", 0
    for tag in _TAG.finditer(html):
        closes, name, attributes = tag[1], (tag[2] or "").lower(), tag[3] or ""
        if skipped:
            depth += (-1 if closes else 1) * (name == skipped)
            if not depth:
                position, skipped = tag.end(), ""
        elif name and not closes and (name == "footer" or _is_furniture(attributes)):
            yield html[position : tag.start()]
            position, skipped, depth = tag.start(), name, 1
        elif name == "a" and _unsubscribes(attributes, leaving):
            yield html[position : tag.end()] + _LEAVE
            position = tag.end()
    # This includes an element that never closed, whose extent is unknown.
    yield html[position:]


def _unsubscribes(attributes: str, leaving: set[str]) -> bool:
    link = unescape(href[1][:4000]) if (href := _HREF.search(attributes)) else ""
    return link in leaving or _LEAVING_PATH.search(link) is not None


def _is_furniture(attributes: str) -> bool:
    labels = " ".join(_LABELS.findall(attributes)).lower().split()
    return bool(_HIDDEN.search(attributes)) or not _FURNITURE_LABELS.isdisjoint(labels)


def _paragraphs(text: str) -> list[str]:
    blocks = _BLANK_LINE.split(_INVISIBLE.sub("", text))
    # A list's items keep their lines, by which they are told apart later.
    lines = ("\n".join(" ".join(line.split()) for line in block.split("\n")) for block in blocks)
    return [block.strip() for block in lines if any(map(str.isalnum, block))]


def _without_furniture(paragraph: str) -> tuple[str, bool]:
    """What is left of a paragraph, and whether it held the words of a footer."""
    sentences = _BETWEEN_SENTENCES.split(" ".join(paragraph.split()))
    kept, is_closing, is_changed = [], False, False
    for sentence in sentences:
        own_words = _QUOTATION.sub("", sentence[:1000])
        own_words = "" if _REPORTED.search(own_words) else own_words
        closes = _LEAVE in sentence or _closes(own_words)
        is_closing |= closes
        if closes or _ASIDE.search(own_words):
            is_changed = True
        else:
            kept.append(sentence)
    if not is_changed:
        return paragraph, False
    return " ".join(one for one in kept if not _is_small_print(one)), is_closing


def _closes(sentence: str) -> bool:
    if _CLOSING.search(sentence):
        return True
    if not _LEAVING_WORD.search(sentence):
        return False
    return sentence.count(" ") < 3 or "|" in sentence or bool(_TO_THE_READER.search(sentence))


def _is_prose(text: str) -> bool:
    is_long = (
        len(text.split(None, _FEWEST_WORDS_OF_PROSE)) >= _FEWEST_WORDS_OF_PROSE or "。" in text
    )
    return is_long and _SENTENCE_END.search(text) is not None


def _is_address(text: str) -> bool:
    words = text.split()
    is_names = sum(word[0].islower() for word in words) * 4 <= len(words)
    return len(text) < 200 and is_names and _ADDRESS.search(text) is not None


def _is_small_print(text: str) -> bool:
    if not _is_prose(text) or _is_address(text) or text.endswith("?"):
        return True
    own_words = _QUOTATION.sub("", text)
    return (
        len(text) < 600 and _SMALL_PRINT.search(own_words.replace("US", "U.S.").lower()) is not None
    )
