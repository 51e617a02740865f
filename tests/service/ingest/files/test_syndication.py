import io
import json

import pytest

from pnr_service.errors import BadInputError
from pnr_service.ingest.feeds.opml import Outline, parse_opml
from pnr_service.ingest.files.reading import read_stream
from pnr_service.ingest.files.records import Source
from pnr_service.ingest.files.syndication import parse_feed
from pnr_service.model.dates import format_instant
from tests.service.website import item, rss

FORMATS = {
    "rss": """<?xml version="1.0"?>
<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel>
<title>Coast Wire</title><link>https://coast.example/</link>
<item><guid isPermaLink="false">urn:fire</guid><link>/fire</link>
<title>Fire &amp;amp; &lt;i&gt;smoke&lt;/i&gt;</title><description>Teaser.</description>
<content:encoded><![CDATA[<p>Caf&eacute; shut.</p><script>x()</script><p>Quay open.</p>]]>
</content:encoded><pubDate>Mon, 02 Mar 2026 10:15:00 CEST</pubDate></item></channel></rss>""",
    "rdf": """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
xmlns="http://purl.org/rss/1.0/" xmlns:dc="http://purl.org/dc/elements/1.1/">
<channel><title>Coast Wire</title></channel><item rdf:about="urn:fire">
<title>Fire &amp; smoke</title><link>https://coast.example/fire</link>
<description>Café shut.

Quay open.</description><dc:date>2026/3/2 08:15:00</dc:date></item></rdf:RDF>""",
    "atom": """<feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://coast.example/">
<title>Coast Wire</title><entry><id>urn:fire</id><title type="html">Fire &amp;amp; smoke</title>
<link rel="replies" href="fire/comments"/><link href="fire"/>
<updated>2026-03-09T00:00:00Z</updated><published>2026-03-02T08:15:00Z</published>
<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>Café shut.</p>
<p>Quay open.</p></div></content></entry></feed>""",
    "json": json.dumps(
        {
            "items": [
                {
                    "id": "urn:fire",
                    "url": "https://coast.example/fire",
                    "title": "Fire & smoke",
                    "content_html": "<p>Café shut.</p><p>Quay open.</p>",
                    "date_published": "2026-03-02T03:15:00-05:00",
                }
            ],
            "title": "Coast Wire",
            "version": "https://jsonfeed.org/version/1.1",
        }
    ),
}
FORMATS["json, pretty"] = json.dumps(json.loads(FORMATS["json"]), indent=2)
FORMATS["after blank lines"] = "\n\n  " + FORMATS["rss"]
FORMATS["after a server's warning"] = "<br /><b>Warning</b>: line 3<br />\n" + FORMATS["rss"]
FORMATS["bad declaration"] = FORMATS["rss"].replace("<?xml", "<?phpxml")
FORMATS["bare ampersand"] = FORMATS["rdf"].replace("&amp;", "&").replace("é", "&eacute;")


def read(content, encoding="utf-8-sig"):
    data = content.encode() if isinstance(content, str) else content
    return list(read_stream(io.BytesIO(data), Source("feed", "port", encoding)))


def only(entry):
    [incoming] = read(rss(f"<item>{entry}</item>"))
    return incoming.document


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_document(name):
    [incoming] = read(FORMATS[name])
    assert incoming.origin == "feed entry 1"
    assert json.loads(incoming.raw) == {
        "topic": "port",
        "id": "urn:fire",
        "published": "2026-03-02T08:15:00Z",
        "title": "Fire & smoke",
        "text": "Café shut.\n\nQuay open.",
        "url": "https://coast.example/fire",
        "source": "Coast Wire",
    }


@pytest.mark.parametrize(
    ("encoding", "text"), [("gb2312", "港口发生火灾。"), ("iso-8859-2", "Požár v přístavu.")]
)
def test_a_feed_names_its_own_encoding(encoding, text):
    body = rss(item("a", text=text))
    declared = f'\n<?xml version="1.0" encoding="{encoding}"?>{body}'
    assert read(declared.encode(encoding))[0].document.text == text
    assert read(body.encode(encoding), encoding)[0].document.text == text
    assert read(body.encode("utf-16"), "utf-16")[0].document.text == text


def test_an_unreadable_date_is_no_date():
    assert only("<title>Fire</title><pubDate>03/04/2026</pubDate>").published is None


def test_a_later_date_stands_in_for_an_unreadable_one():
    dates = "<pubDate>soon</pubDate><updated>2026-03-02</updated>"
    assert format_instant(only(f"<title>Fire</title>{dates}").published) == "2026-03-02T00:00:00Z"


@pytest.mark.parametrize(
    ("entry", "url"),
    [
        ("<link>javascript:alert(1)</link>", None),
        ("<guid>1042</guid>", None),
        ("<guid>https://coast.example/1042</guid>", "https://coast.example/1042"),
        ("<link>https://coast.example/?a=1&amp;copy=2</link>", "https://coast.example/?a=1&copy=2"),
    ],
)
def test_links(entry, url):
    assert only(f"<title>Fire</title>{entry}").url == url


def test_relative_links_do_not_inherit_credentials():
    feed = parse_feed(rss(item("a", link="a")).encode(), url="https://me:pw@coast.example/n/?key=k")
    assert feed.entries[0]["url"] == "https://coast.example/n/a"


def test_a_headline_about_markup_stays_text():
    title = "&lt;script&gt;alert(1)&lt;/script&gt; &lt;b&gt;hits&lt;/b&gt; port"
    assert only(f"<title>{title}</title>").title == "<script>alert(1)</script> <b>hits</b> port"


def test_emoji_written_as_surrogates_are_joined():
    assert only("<title>Open &#55357;&#56832; &#xD83D;</title>").title == "Open 😀 \ufffd"


def test_an_aggregator_credits_the_first_publisher():
    entry = '<title>Fire</title><source url="https://bay.example/rss">Bay Post</source>'
    assert only(entry).source == "Bay Post"


def test_entries_that_share_a_link_get_their_own_ids():
    entries = [f"<item><title>{n}</title><link>https://coast.example/</link></item>" for n in "ab"]
    assert len({one.document.id for one in read(rss(*entries))}) == 2


def test_a_bad_entry_stops_nothing():
    empty, whole = read(rss("<item><guid>1</guid></item>", item("b")))
    assert (empty.origin, whole.document.id) == ("feed entry 1", "b")
    assert "no text" in empty.cause


def test_a_cut_off_feed_gives_its_whole_entries_and_says_so():
    first, rejection = read(rss(item("a"), item("b"))[:-50])
    assert first.document.id == "a"
    assert "cut off after 1 whole" in rejection.cause


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"<rss>" + b" " * 2**24, "16 MiB"),
        (b'<!DOCTYPE rss [<!ENTITY a "' + b"x" * 9000 + b'">]><rss>' + b"&a;" * 9000, "16 MiB"),
        (__file__.encode(), "not an RSS"),
        (b"", "not an RSS"),
        (b'{"error": "slow down"}', "not a JSON Feed"),
        (b'{"items": [', "not valid JSON"),
        (b'{"items": ' + b"[" * 100_000, "too deep"),
    ],
    ids=lambda value: value[:12],
)
def test_what_is_no_feed_is_refused(data, cause):
    with pytest.raises(BadInputError, match=cause):
        parse_feed(data)


def test_external_entities_are_not_read(tmp_path):
    (secret := tmp_path / "secret").write_text("hunter2")
    doctype = f'<?xml version="1.0"?><!DOCTYPE rss [<!ENTITY x SYSTEM "{secret.as_uri()}">]>'
    [incoming] = read(doctype + rss(item("a", text="Fire &x;")))
    assert "hunter2" not in incoming.document.text


def test_opml_gives_each_feed_its_innermost_folder():
    opml = """<?xml version="1.0" encoding="ISO-8859-1"?><opml version="1.0"><body>
    <outline text="Café" xmlUrl="https://a.example/?x=1&copy=2&amp;y=3"/>
    <!-- <outline xmlUrl="https://off.example/"/> -->
    <outline title="Ports &amp; ships"><outline text='North'>
      <outline text="B > A" xmlurl="https://b.example/"></outline></outline>
      <outline text="Empty" /><outline text="C" xmlUrl="https://c.example/" />
    </outline></body></opml>"""
    assert parse_opml(opml.encode("latin-1")) == [
        Outline("https://a.example/?x=1&copy=2&y=3", "Café", None),
        Outline("https://b.example/", "B > A", "North"),
        Outline("https://c.example/", "C", "Ports & ships"),
    ]


def test_what_is_no_opml_is_refused():
    with pytest.raises(BadInputError, match="not an OPML"):
        parse_opml(rss().encode())
    with pytest.raises(BadInputError, match="--encoding"):
        parse_opml("<opml/>".encode("utf-16"))
