"""Feeds as publishers really write them."""

import json
from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pnr_service.errors import BadInputError
from pnr_service.ingest.files.decoding import decode_markup
from pnr_service.ingest.files.feed_markup import mend_feed
from pnr_service.ingest.files.records import Source
from pnr_service.ingest.files.syndication import parse_feed
from pnr_service.model.dates import format_instant, parse_instant
from tests.service.website import item, rss

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
STORY = "The council closed the bridge."
CAPTION = "Tourists walk across the old swing bridge during the lantern festival of 2019."
MEDIA = "http://search.yahoo.com/mrss/"


def entry(inside, root="", channel=""):
    xml = f'<rss version="2.0" {root}><channel>{channel}<item>{inside}</item></channel></rss>'
    [found] = parse_feed(xml.encode()).entries
    return found


@pytest.mark.parametrize("photo_first", [True, False])
@pytest.mark.parametrize("prefix", ["media", "m"])
@pytest.mark.parametrize(
    "photo",
    [
        '<P:content medium="image"><P:title>Photo</P:title><P:description>C</P:description>'
        "</P:content>",
        '<P:group><P:description type="html">C</P:description></P:group>',
        "<P:title>Photo</P:title><P:description>C</P:description>",
        "<image><title>Photo</title><link>/photo</link><description>C</description></image>",
    ],
)
def test_a_caption_never_replaces_the_story(photo, prefix, photo_first):
    photo = photo.replace("P:", f"{prefix}:").replace(">C<", f">{CAPTION}<")
    story = f"<title>Shut</title><link>https://a.example/1</link><description>{STORY}</description>"
    found = entry(photo + story if photo_first else story + photo, f'xmlns:{prefix}="{MEDIA}"')
    assert (found["title"], found["text"], found["url"]) == ("Shut", STORY, "https://a.example/1")


@pytest.mark.parametrize(("kind", "text"), [("video/mp4", CAPTION), ("image/jpeg", "")])
def test_only_a_recording_has_its_description_for_a_story(kind, text):
    media = f'<media:content type="{kind}"/><media:description>{CAPTION}</media:description>'
    assert entry(f"<title>Shut</title>{media}", f'xmlns:media="{MEDIA}"')["text"] == text


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("Shift_JIS", "cp932", "①番線が閉鎖"),
        ("Windows-31J", "cp932", "髙橋氏が辞任"),
        ("cp932", "cp932", "①番線"),
        ("EUC-JP", "euc_jis_2004", "①番線"),
        ("euc-kr", "cp949", "똠방각하 다리"),
        ("gb2312", "gb18030", "朱镕基 𠮷"),
        ("ISO-8859-1", "cp1252", "“Café” costs €5"),
        ("latin_1", "cp1252", "“Café”"),
        ("us-ascii", "cp1252", "“Café”"),
        ("windows-1251", "cp1251", "Мост закрыт"),
        ("utf-16", "utf-8", "Café"),
        ("utf-16", "utf-16", "Café"),
        ("utf-16", "utf-16-be", "Café"),
        ("no-such-label", "utf-8", "Café"),
        ("zlib", "utf-8", "Café"),
    ],
)
def test_labels_mean_what_they_do_in_a_browser(label, codec, text):
    body = rss(item("a", text=text))
    declared = f'<?xml version="1.0" encoding="{label}"?>{body}'.encode(codec)
    assert parse_feed(declared).entries[0]["text"] == text
    if label != "utf-16":
        assert parse_feed(body.encode(codec), charset=label).entries[0]["text"] == text
        page = f'<html><!-- <meta charset="koi8-r"> --><meta charset="{label}"><p>{text}'
        assert decode_markup(page.encode(codec)) == page


@pytest.mark.parametrize(
    ("served", "declared", "codec"),
    [
        ("iso-8859-1", "utf-8", "utf-8"),
        ("utf-8", "windows-1251", "cp1251"),
        ("windows-1251", "utf-8", "cp1251"),
        ("utf-8", "windows-1251", "utf-8"),
        ("koi8-r", "windows-1251", "koi8-r"),
        ("windows-1251", "windows-1251", "utf-8-sig"),
    ],
)
def test_two_labels_that_disagree(served, declared, codec):
    xml = f'<?xml version="1.0" encoding="{declared}"?>{rss(item("a", text="Мост закрыт"))}'
    assert parse_feed(xml.encode(codec), charset=served).entries[0]["text"] == "Мост закрыт"


@pytest.mark.parametrize(("text", "warnings"), [("Мост закрыт до весны", 1), ("Мост shut", 0)])
def test_a_wrong_label_is_reported_but_a_stray_byte_is_not(text, warnings):
    feed = parse_feed(rss(item("a", text=text)).encode("cp1251"))
    incoming, *rejections = feed.outcomes(Source("feed", "port"))
    assert incoming.document.id == "a"
    assert ["--encoding" in one.cause for one in rejections] == [True] * warnings


@seeded
@given(st.binary(min_size=1, max_size=4).map(lambda some: bytes(one | 128 for one in some)))
def test_bad_bytes_harm_only_their_place(bad):
    texts = ["Dunmere’s café", "Before @ after", "Ærø’s ferry"]
    xml = rss(*(item(str(number), text=text) for number, text in enumerate(texts)))
    as_json = json.dumps({"items": [{"summary": text} for text in texts]}, ensure_ascii=False)
    for feed in (xml, as_json):
        first, second, third = parse_feed(feed.encode().replace(b"@", bad)).entries
        assert [first["text"], third["text"]] == texts[::2]
        assert (second["text"][:6], second["text"][-5:]) == ("Before", "after")


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("R&D at AT&T & M&S", "R&D at AT&T & M&S"),
        ("Q&A; then tea", "Q&A; then tea"),
        ("Caf&eacute;&nbsp;&mdash; it&apos;s &check;", "Café — it's ✓"),
        ("It&amp;#8217;s &amp;apos;ours&amp;apos;", "It’s 'ours'"),
        ("<![CDATA[R&D&#8217;s day]]>", "R&D’s day"),
        ("Up <5% if a < b", "Up <5% if a < b"),
        ("It&#146;s&#0; \x01here", "It’s here"),
    ],
)
def test_ampersands_and_entities(written, read):
    found = entry(f"<title>{written}</title><description>{written}</description>")
    assert [" ".join(found[name].split()) for name in ("title", "text")] == [read, read]


def test_a_bare_ampersand_in_a_link_stays():
    url = "https://a.example/?a=1&copy=2&b=3"
    assert entry(f"<link>{url}</link>")["url"] == entry(f'<link href="{url}"/>')["url"] == url


def test_a_feed_may_declare_entities():
    doctype = '<?xml version="1.0"?>\n<!DOCTYPE rss [\n<!ENTITY us "Coast &amp; Bay">\n]>\n'
    assert parse_feed((doctype + rss(title="&us; Wire")).encode()).title == "Coast & Bay Wire"


def test_a_json_feed_has_its_entities_read():
    items = [{"title": "R&D&#8217;s &amp; more", "summary": "Caf&eacute; &copy=1"}]
    feed = parse_feed(json.dumps({"title": "A &amp; B", "items": items}).encode())
    assert [feed.entries[0][name] for name in ("title", "text", "source")] == [
        "R&D’s & more",
        "Café &copy=1",
        "A & B",
    ]


def test_a_json_title_loses_its_type_styles_only():
    items = [{"title": "<i>Orrin</i> sinks"}, {"title": "Use <table></table> less"}]
    titles = [one["title"] for one in parse_feed(json.dumps({"items": items})).entries]
    assert titles == ["Orrin sinks", "Use <table></table> less"]


GLUED = '<a href="/1">Bridge shut - for now</a>&nbsp;&nbsp;<font color="#777">Bay Post</font>'
OTHER = '<li><a href="/2">Ferries fill the gap</a>&nbsp;&nbsp;<font>Coast Times</font></li>'


@pytest.mark.parametrize("credit", ["<source>Bay Post</source>", ""])
@pytest.mark.parametrize("suffix", [" - Bay Post", " | Bay Post", ""])
@pytest.mark.parametrize(
    ("html", "text"),
    [(GLUED, ""), (f"<ol><li>{GLUED}</li>{OTHER}</ol>", ""), (f"{GLUED}<p>{STORY}</p>", STORY)],
)
def test_a_publisher_is_not_part_of_the_headline(html, text, suffix, credit):
    title = f"<title>Bridge shut - for now{suffix}</title>"
    found = entry(f"{title}<description>{escape(html)}</description>{credit}")
    assert (found["title"], found["text"]) == ("Bridge shut - for now", text)
    assert found["source"] == "Bay Post"


def test_a_dash_in_a_headline_is_no_credit():
    title = "Bridge is unsafe - Mayor Lund"
    found = entry(f"<title>{title}</title><description>{title}</description>")
    assert (found["title"], found["source"]) == (title, "")


@pytest.mark.parametrize(
    ("date", "language", "instant"),
    [
        ("Mo, 02 Mär 2026 09:00:00 +0100", "", "2026-03-02T08:00"),
        ("Do, 02 Apr 2026 09:00:00 +0200", "", "2026-04-02T07:00"),
        ("2. Oktober 2026 um 9:00 Uhr MESZ", "de-DE", "2026-10-02T07:00"),
        ("mar., 03 févr. 2026 09:00:00 GMT", "fr", "2026-02-03T09:00"),
        ("1er août 2026 à 9h05", "", "2026-08-01T09:05"),
        ("Mar, 03 Feb 2026 09:00:00 +0100", "es", "2026-02-03T08:00"),
        ("mar, 07 abr 2026 09:00:00 -0300", "", "2026-04-07T12:00"),
        ("mar, 03 mar 2026 09:00:00 +0100", "it", "2026-03-03T08:00"),
        ("2 de março de 2026", "", "2026-03-02T00:00"),
        ("ma, 02 mrt 2026 09:00:00 +0100", "", "2026-03-02T08:00"),
        ("Пн, 02 марта 2026 09:00:00 +0300", "", "2026-03-02T06:00"),
        ("Pzt, 02 Şub 2026 09:00:00 +0300", "", "2026-02-02T06:00"),
        ("月, 02 3月 2026 09:00:00 +0900", "", "2026-03-02T00:00"),
        ("Dezember 2, 2026 09:00", "", "2026-12-02T09:00"),
        ("02 listopada 2026", "pl", "2026-11-02T00:00"),
        ("02 listopada 2026", "hr", "2026-10-02T00:00"),
        ("02 listopada 2026", "", None),
        ("31 Février 2026", "fr", None),
        ("02 Mär 2026 09:00 XYZ", "de", None),
        ("März 2026", "de", None),
    ],
)
def test_months_in_other_languages(date, language, instant):
    found = entry(f"<pubDate>{date}</pubDate>", channel=f"<language>{language}</language>")
    read = found["published"] and format_instant(parse_instant(found["published"]))[:16]
    assert (read or None) == instant


def test_xml_base_nests_and_ends_with_its_element():
    atom = """<feed xmlns="http://www.w3.org/2005/Atom" {}><link rel="next" href="2.xml"/>
    <entry xml:base="2026/"><id>1</id><link xml:base="03/" href="a"/></entry>
    <entry xml:base="https://b.example/x/"><id>2</id><link href="b"/></entry>
    <entry><id>3</id><link href="c"/></entry></feed>"""
    for root, url in [
        ('xml:base="news/"', "https://a.example/feed"),
        ('xml:base="https://a.example/news/"', ""),
        ("", "https://a.example/news/feed"),
    ]:
        feed = parse_feed(atom.format(root).encode(), url=url)
        assert [one["url"] for one in feed.entries] == [
            "https://a.example/news/2026/03/a",
            "https://b.example/x/b",
            "https://a.example/news/c",
        ]
        assert feed.next_url == "https://a.example/news/2.xml"
    saved = parse_feed(atom.format("").encode())
    assert [one["url"] for one in saved.entries] == ["", "https://b.example/x/b", ""]


def test_what_is_slow_to_parse_never_reaches_the_parser():
    attributes = " ".join(f'a{number}="1"' for number in range(95_000))
    inside = (
        f"<author>{'a' * 2**20}</author><dc:creator>{'a' * 2**20}</dc:creator>"
        f'<link {attributes} href="https://a.example/1"/><description>{STORY}</description>'
    )
    assert mend_feed("<a xml:base='a/'>" * 1000).count("xml:base") == 20
    assert not any(slow in mend_feed(inside) for slow in ("author", "creator", "a9="))
    assert (entry(inside)["text"], entry(inside)["url"]) == (STORY, "https://a.example/1")


def test_a_feed_has_a_limit_of_entries():
    for feed in (rss("<item/>" * 50_001), json.dumps({"items": [{}] * 50_001})):
        with pytest.raises(BadInputError, match="50,000 entries"):
            parse_feed(feed.encode())


WORDS = st.lists(
    st.sampled_from(["R&D", "&", "a < b", "5>4", "café", "“so”", "港口", "😀", "it's", "]]>", "x"]),
    min_size=1,
    max_size=6,
).map(" ".join)


@seeded
@given(st.lists(WORDS, min_size=1, max_size=3), st.sampled_from(["utf-8", "utf-16", "gb18030"]))
def test_text_is_the_same_escaped_or_not(texts, codec):
    for write in (str, escape, lambda text: text.encode("ascii", "xmlcharrefreplace").decode()):
        items = [f"<item><title>{write(text)}</title></item>" for text in texts]
        xml = f'<?xml version="1.0" encoding="{codec}"?>{rss(*items)}'
        assert [one["title"] for one in parse_feed(xml.encode(codec)).entries] == texts


PIECES = [
    *("<item>", "</item>", "<entry xml:base='//['>", "<title>", "</title>", "<description>", "<"),
    *("<![CDATA[", "]]>", "<!--", "-->", "<?", "&", "&#xD83D;", "&#99999999999;", "&x;", '="', ">"),
    *("<link href=", "<link>", "</link>", "<source>", "</source>", "<image>", "<media:title>", "/"),
    *("<pubDate>2 mai 2026", "</pubDate>", "<guid>", "</guid>", "<content type='xhtml'>", "\0"),
]


@seeded
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_damage_spares_the_entries_before_it(damage):
    try:
        feed = parse_feed(rss(item("a", text=STORY), item("b"), damage).encode())
    except BadInputError as error:
        assert "malformed" in str(error)
    else:
        assert feed.entries[0]["text"] == STORY
        assert all(isinstance(value, str) for one in feed.entries for value in one.values())
