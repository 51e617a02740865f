import csv
import io
import json
import subprocess
import sys
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pnr_service.errors import BadInputError
from pnr_service.ingest.files.reading import read_files, read_stream
from pnr_service.ingest.files.records import Incoming, Source
from pnr_service.model.documents import decode_document
from tests.service.website import ARTICLE, article_page

RECORDS = [
    {"topic": "port", "id": "a", "published": "2026-03-02", "text": 'Fire, smoke; "no" injuries.'},
    {"topic": "port", "id": "b", "published": "2026-03-03", "text": "Café shut.\n\nQuay [2] open."},
]
EXPECTED = [decode_document(json.dumps(record).encode()) for record in RECORDS]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


def table(separator=",", header=("topic", "id", "published", "text"), **options):
    text = io.StringIO()
    rows = [header, *(record.values() for record in RECORDS)]
    csv.writer(text, delimiter=separator, lineterminator="\n", **options).writerows(rows)
    return text.getvalue()


def read(content, suffix="", topic="port", encoding="utf-8-sig"):
    data = content.encode() if isinstance(content, str) else content
    return list(read_stream(io.BytesIO(data), Source("news", topic, encoding), suffix))


def outline(outcomes):
    """Each document's text, and each rejection's place."""
    return [one.document.text if isinstance(one, Incoming) else one.origin for one in outcomes]


LAYOUTS = {
    "lines": LINES,
    "lines, padded": "\ufeff\n" + LINES.replace("\n", "\r\n \r\n"),
    "lines, no final break": LINES.strip(),
    "lines with commas": LINES.replace("\n", ",\n"),
    "array": json.dumps(RECORDS),
    "array, pretty": json.dumps(RECORDS, indent=2),
    "array, an item a line": "[" + LINES.replace("\n", ",\n") + "]",
    "arrays, one a line": "\n".join(json.dumps([record]) for record in RECORDS),
    "objects, pretty": "\n".join(json.dumps(record, indent=1) for record in RECORDS),
    "lines, commented": f"# Harbour news\n{LINES}// the end\n",
    "array, fenced": f"```json\n{json.dumps(RECORDS, indent=2)}\n```\n",
    "table, fenced": f"```csv\n{table()}```\n",
    "commas": table(),
    "semicolons": table(";"),
    "tabs": table("\t"),
    "bars": table("|"),
    "all quoted": table(quoting=csv.QUOTE_ALL),
    "windows": "\ufeff" + table().replace("\n", "\r\n"),
    "old mac": table().replace("\n", "\r"),
    "declared separator": "sep=^\n" + table("^"),
    "title rows": "Harbour news, by date\nSource,Coast Wire\n,,,\n" + table(),
    "empty rows": table().replace("\nport", "\n\n,,,\nport") + ",,,\n",
    "other names": table(header=(" Topic", "ID", "Published At", "BODY ")),
    "repeated header": table().replace("\nport,b", "\ntopic,id,published,text\nport,b"),
    "trailing separators": table().replace('."\n', '.",,\n'),
    "short rows": table(header=("topic", "id", "published", "text", "url", "notes")),
}


@pytest.mark.parametrize("suffix", ["", ".txt", ".csv", ".json"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_documents_under_any_name(layout, suffix):
    outcomes = read(LAYOUTS[layout], suffix, topic=None)
    assert [one.document for one in outcomes] == EXPECTED
    assert [decode_document(one.raw) for one in outcomes] == EXPECTED


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text": "cut', "not valid JSON"),
        (b"[1, 2]", "not an array"),
        (b"plain words", "not valid JSON"),
        (b'{"text": "caf\xe9"}', "--encoding"),
        (b"\0\xff\0", "binary data"),
        (b'{"text": "x", "date": "03/04/2026"}', "ambiguous"),
        (b'{"text": "x", "y": ' + b"[" * 5000 + b"]" * 5000 + b"}", "nested"),
        (b'{"text": "' + b"x" * 900_000 + b'"}', "900 kB"),
    ],
    ids=lambda value: value[:14],
)
@pytest.mark.parametrize("position", [0, 1])
def test_a_bad_line_stops_nothing(line, cause, position):
    lines = [b'{"text": "One."}', b'{"text": "Two."}']
    lines.insert(position, line)
    outcomes = read(b"\n".join(lines), ".jsonl")
    rejection = outcomes.pop(position)
    assert outline(outcomes) == ["One.", "Two."]
    assert (rejection.origin, rejection.topic) == (f"news line {position + 1}", "port")
    assert cause in rejection.cause
    assert rejection.payload_bytes() == line[:64_000]
    assert rejection.truncated == (len(line) > 64_000)


@pytest.mark.parametrize(
    "bad",
    ['{"text": oops}', "7", "null", '{"text": "a "b" c"}', '{"text": "%s"}' % ("]}" * 1_200_000)],
    ids=lambda value: value[:14],
)
def test_a_bad_item_of_an_array_stops_nothing(bad):
    outcomes = read(f'[{{"text": "One."}},\n{bad},\n{{"text": "Two."}}]')
    assert outline(outcomes) == ["One.", "news line 2 (item 2)", "Two."]


def test_an_array_longer_than_the_window_keeps_its_line_numbers():
    records = [{"text": f"{number} " + "é" * 30_000} for number in range(100)]
    outcomes = read(json.dumps(records, indent=1, ensure_ascii=False))
    assert outline(outcomes) == [record["text"] for record in records]
    assert outcomes[-1].origin == "news line 299 (item 100)"


@pytest.mark.parametrize(("end", "cause"), [("", "cut off"), (', {"text": "Tw', "Unterminated")])
def test_a_cut_off_array_says_so(end, cause):
    first, rejection = read('[{"text": "One."}' + end)
    assert first.document.text == "One."
    assert cause in rejection.cause


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ('2026-03-02,"Open\n2026-03-03,Two.\n', ["news line 2", "Two."]),
        ('2026-03-02,"Open\n2026-03-03,"Two."\n', ["news line 2", "Two."]),
        ('2026-03-02,"Open\n2026-03-03,Two.\n2026-03-04,6"\n', ["news line 2", "Two.", '6"']),
        ('2026-03-02,One.\n2026-03-03,"Cut\n\noff he', ["One.", "news lines 3-5"]),
        ('2026-03-02,"A "big" fire"\n2026-03-03,Two.\n', ["news line 2", "Two."]),
    ],
)
def test_a_broken_quote_swallows_no_row(rows, expected):
    outcomes = read("date,text\n" + rows)
    assert outline(outcomes) == expected
    assert ["quote" in one.cause for one in outcomes if not isinstance(one, Incoming)] == [True]


def test_quotes_are_plain_characters_in_unquoted_tsv():
    outcomes = read('id\ttext\n1\t"No," she said.\n2\t"Open\n3\tThree.\n')
    assert outline(outcomes) == ['"No," she said.', '"Open', "Three."]


def test_rows_above_a_sparse_header_are_not_taken_for_it():
    content = "Date,2026-03-02\nTitle,Harbour news\n\nreporter,text\nAnn,Fire.\n"
    assert outline(read(content, ".csv")) == ["Fire."]


def test_an_unquoted_separator_does_not_shorten_the_text():
    rejection, second = read("id,text\n1,Fire, then smoke.\n2,Two.\n")
    assert "3 fields but the header has 2" in rejection.cause
    assert second.document.text == "Two."


def test_a_huge_field_is_read_and_one_past_the_limit_is_one_rejection():
    legal, huge = "Word.\n" * 100_000, "Word.\n" * 200_000
    first, rejection, last = read(f'text,id\n"{legal}",1\n"{huge}",2\nLast.,3\n')
    assert outline([first, last]) == [legal.strip(), "Last."]
    assert "900 kB" in rejection.cause


def test_a_rejected_row_can_be_decoded_again():
    [rejection] = read("Date;Body\n2026-03-02;Fire.\n", topic=None)
    assert "--topic" in rejection.cause
    assert decode_document(rejection.payload_bytes(), "port").text == "Fire."


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("what,how\nFire,A fire.\n", "no header row"),
        ("id,date,what\n1,2026-03-02,A fire.\n", "only id, date, what; name one with --column"),
        ("text,Text\nOne.,Two.\n", "two columns named text"),
        (b"\x07\xfe\x04\0\0", "binary data"),
        ('<opml version="2.0"><body/></opml>', "pnr feed import"),
        ('<?xml version="1.0"?><catalog><book>Tides</book></catalog>', "not an RSS"),
    ],
)
def test_a_file_that_cannot_be_used_is_one_rejection(content, cause):
    [rejection] = read(content, ".csv")
    assert cause in rejection.cause


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
@pytest.mark.parametrize("content", [LINES, table()], ids=["lines", "table"])
def test_another_encoding_needs_its_name(content, encoding):
    data = content.encode(encoding)
    assert "--encoding" in read(data)[-1].cause
    assert [one.document for one in read(data, encoding=encoding)] == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        "A fire closed the quay.\n\nNobody was hurt.",
        "Title\nText, title and date were all wrong.",
        "Each form asks for a title, date, source, and whatever else the harbour office thinks of "
        "on the day.",
        "# Fire\n\n[Photo] The quay is open.",
        "A stray \0 is no reason to take all of this text for binary data.",
        "[Update] The quay is open.",
        "{sic} The quay is open.",
        "<3 hours after the fire, the quay is open.",
    ],
)
def test_prose_is_one_document(text):
    assert outline(read(text + "\n", ".txt")) == outline(read(text)) == [text]


def test_a_saved_page_gives_its_article_and_metadata():
    head = (
        '<link rel="canonical" href="https://coast.example/fire">'
        '<meta property="og:site_name" content="Coast Wire">'
        '<meta property="article:published_time" content="2026-03-02T09:15:00+01:00">'
    )
    [page] = read(article_page(head))
    assert json.loads(page.raw) == {
        "topic": "port",
        "id": "https://coast.example/fire",
        "published": "2026-03-02T08:15:00Z",
        "title": "Fire & smoke",
        "text": "\n\n".join(ARTICLE),
        "url": "https://coast.example/fire",
        "source": "Coast Wire",
    }


def test_plain_html_keeps_all_its_text():
    assert outline(read("<h1>Fire</h1><p>Quay shut.</p>")) == ["Fire\n\nQuay shut."]


def test_a_folder_is_read_in_order_without_hidden_files(tmp_path):
    for name in ("b.txt", "a/z.txt", "a/b/c.txt", ".secret", ".git/config", "a/.swap"):
        (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / name).write_text(name)
    (tmp_path / "empty.txt").touch()
    assert outline(read_files([str(tmp_path)], "port")) == ["a/b/c.txt", "a/z.txt", "b.txt"]


def test_a_missing_file_or_encoding_is_refused_before_reading(tmp_path):
    with pytest.raises(BadInputError, match=r"gone\.csv: No such file"):
        read_files([__file__, str(tmp_path / "gone.csv")], "port")
    with pytest.raises(BadInputError, match="unknown encoding"):
        read_files([__file__], "port", encoding="klingon")


@pytest.mark.parametrize(
    ("start", "end"),
    [('{"text": "', '"}\n{"text": "Last."}'), ('[{"text": "', '"}, {"text": "Last."}]')],
)
def test_a_huge_record_is_not_held_in_memory(start, end):
    stream = io.BytesIO(start.encode() + b"x" * 40_000_000 + end.encode())
    tracemalloc.start()
    try:
        rejection, last = read_stream(stream, Source("news", "port"))
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert ("900 kB" in rejection.cause, last.document.text) == (True, "Last.")
    assert peak_bytes < 15_000_000


def test_standard_input_is_read_without_heavy_imports():
    script = (
        "import sys; from pnr_service.ingest.files.reading import read_files\n"
        "print(*[one.origin for one in read_files(['-'], None)], sep='|')\n"
        "print({'feedparser', 'httpx', 'trafilatura', 'numpy'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", script], input=LINES.encode(), capture_output=True)
    assert done.stdout.decode() == "standard input line 1|standard input line 2\nset()\n"


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.text('ab ,;"\n\t[]{}\\é', min_size=1).map("x{}x".format), min_size=1))
def test_what_a_library_writes_is_read_back(texts):
    assert outline(read(json.dumps([{"text": text} for text in texts], indent=1))) == texts
    for separator in ",;\t":
        written = io.StringIO()
        csv.writer(written, delimiter=separator).writerows([("id", "text"), *enumerate(texts)])
        assert outline(read(written.getvalue())) == texts


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.sampled_from([b"", b"[", b"[{", b'{"', b"id,text\n", b"<html>", b"<rss>", b"sep="]),
    st.lists(
        st.sampled_from([*(bytes([each]) for each in b'[]{}",:\\\n\r\t<>a1 \0\xff'), b"text"])
    ),
    st.sampled_from(["", ".json", ".csv"]),
)
def test_no_content_raises(start, pieces, suffix):
    for outcome in read(start + b"".join(pieces), suffix):
        assert outcome.origin.startswith("news")
