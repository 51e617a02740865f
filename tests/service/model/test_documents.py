import json

import pytest

from pnr_service.errors import BadDocumentError
from pnr_service.model.documents import decode_document, encode_document, outlet, safe_link
from pnr_service.model.messages import reject


def decode(**fields):
    return decode_document(json.dumps({"topic": "t"} | fields).encode())


def nested(depth):
    return b'{"topic": "t", "text": "x", "extra": %s}' % (b"[" * (depth - 1) + b"]" * (depth - 1))


def test_fields_have_other_names_in_any_case():
    found = decode_document(b'{"TOPIC": " t ", "Body": "x", "Published At": 1772452800, "ID": 7}')
    assert (found.topic, found.text, found.published, found.id) == ("t", "x", 1772452800, "7")


def test_the_main_name_wins_unless_it_is_empty():
    assert decode(content="other", text="main").text == "main"
    assert decode(content="other", text=" ").text == "other"


def test_the_id_is_the_url_or_else_a_hash_of_title_and_text():
    assert decode(text="x", url="https://news.example/1").id == "https://news.example/1"
    assert decode(text="one two").id == decode(text="one\r\ntwo", source="other").id
    assert decode(text="one two").id != decode(text="one two", title="more").id


def test_a_document_survives_the_log_unchanged():
    document = decode(html="<p>Ünï &amp; 港</p>", title="T", published="1969-07-20T20:17:40.25Z")
    assert document.text == "Ünï & 港"
    assert decode_document(encode_document(document)) == document


def test_the_limits_are_exact():
    padding = 900_000 - len(b'{"topic": "t", "text": ""}')
    assert decode(text="x" * padding)
    assert decode_document(nested(32))
    assert decode(text="x", topic="港" * 200)
    with pytest.raises(BadDocumentError, match="limit of 900 kB"):
        decode(text="x" * (padding + 1))
    with pytest.raises(BadDocumentError, match="limit of 32"):
        decode_document(nested(33))
    with pytest.raises(BadDocumentError, match="limit of 200"):
        decode(text="x", topic="港" * 201)


@pytest.mark.parametrize(
    ("url", "safe"),
    [
        ("HTTPS://news.example/a?b=c", True),
        ("javascript:alert(1)//https://x", False),
        (" java\nscript:alert(1)", False),
        ("https://news.example/\x1b[2J", False),
        (None, False),
    ],
)
def test_only_web_addresses_become_links(url, safe):
    assert safe_link(url) == (url if safe else None)


def test_an_outlet_is_the_source_or_else_the_host():
    assert outlet("Coast Wire", "https://a.example") == outlet("COAST WIRE", None)
    assert outlet(None, "https://www.a.example/1") == outlet(None, "http://a.example/2")
    assert outlet(None, None) == outlet(None, "http://[") == ""


@pytest.mark.parametrize("payload", [b"plain", "港".encode(), b"\xff\xfe\x00binary"])
def test_a_rejection_gives_its_input_back(payload):
    rejection = reject("why", origin="here", payload=payload, time=0)
    assert (rejection.payload_bytes(), rejection.truncated) == (payload, False)


def test_a_rejection_keeps_the_first_64_kb_readable():
    rejection = reject("why", origin="here", payload="港".encode() * 30_000, time=0)
    assert (rejection.payload, rejection.truncated) == ("港" * 21_333, True)


def test_text_is_read_as_html_only_if_it_is_html_throughout():
    assert decode(content="<p>Snow &amp; ice.</p><p>Fog.</p>").text == "Snow & ice.\n\nFog."
    for text in ("<p> is the tag for a paragraph.", "<b>Bold</b>", "Use <p>this</p>"):
        assert decode(text=text).text == text
