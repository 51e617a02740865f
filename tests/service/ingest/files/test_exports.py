import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.service.ingest.files.reader import (
    LEAD,
    MORE,
    OUTLET,
    TITLE,
    WHEN,
    all_facts,
    read,
    seeded,
)

FACTIVA_END = "Document DUNPST0020260403em4300001\n"
# What comes before the articles, each article, and what follows them.
LAYOUTS = {
    "Factiva": ("", (
        "News\n{title}\n\nBy Ann Lee and Bartholomew Featherstonehaugh of the newsroom\n"
        "1,412 words\n"
        "3 April 2026\n09:00\n{outlet}\nDUNPST\n1; National\n12\nEnglish\n"
        "Copyright 2026 Dunmere Media. All Rights Reserved.\n\n{text}\n\n"
        f"Page 1 of 2 © 2026 Factiva, Inc. All rights reserved.\n\n{FACTIVA_END}\n\f"
    ), "Search Summary\nText\tbridge\nDate\tAll Dates\n"),
    "Factiva, German": ("", (
        "{title}\n412 Wörter\n3 Apr. 2026\n09:00\n{outlet}\nDUNPST\nDeutsch\n(c) 2026 Dunmere\n"
        "{text}\nDokument DUNPST0020260403em4300001\n"
    ), ""),
    "Factiva, codes": ("", (
        "SE News\nHD {title}\nBY Ann Lee\nWC 412 words\nPD 3 April 2026\nET 09:00 AM\nSN {outlet}\n"
        "SC DUNPST\nLA English\nCY Copyright 2026\n\nLP\n{text}\n\nTD\n\nNS\ngcat : General News\n"
        f"RE uk : United Kingdom\nPUB Dunmere Media\nAN {FACTIVA_END}\n"
    ), ""),
    "Factiva, tabs": ("", (
        "HD\t{title}\nPD\t3 April 2026\nET\t09:00\nSN\t{outlet}\nLP\t{text}\nCO\torr : Orrin\n"
        f"AN\t{FACTIVA_END}"
    ), ""),
    "Nexis": ("\ufeff\nDownload Request: All Documents\nSource: Papers\nTerms: title, date\n\n", (
        "\n            1 of 2 DOCUMENTS\n\n\n            {outlet}\n\n"
        "        April 3, 2026 Friday 10:00 AM BST\n            Edition 1;\n\n{title}\n\n"
        "BYLINE: Ann Lee\n\nSECTION: NEWS; Pg. 3\n\nLENGTH: 412 words\n\nHIGHLIGHT: A bridge\n"
        "shuts.\n\n"
        "{text}\n\nLOAD-DATE: April 5, 2026\n\nLANGUAGE: ENGLISH\n\nGRAPHIC: The bridge.\n\n"
        "        Copyright 2026 Dunmere Media\n            All Rights Reserved\n"
    ), ""),
    "Nexis, oldest": ("", (
        "1 of 2 DOCUMENTS\n\nCopyright 2026 Dunmere Media\n{outlet}\n\n"
        "April 3, 2026, Friday 9:00 AM\n\n"
        "LENGTH: 412 words\nHEADLINE: {title}\nBYLINE: Ann Lee\n\nBODY:\n{text}\n\n"
        "LOAD-DATE: April 5, 2026\n\n"
    ), ""),
    "Nexis, no blank lines": ("", (
        "1 of 2 DOCUMENTS\n{outlet}\nApril 3, 2026 Friday 9:00 AM\n{title}\nLENGTH: 412 words\n"
        "BYLINE: Ann Lee\n{text}\nLOAD-DATE: April 5, 2026\n"
    ), ""),
    "Nexis Uni": ((
        "Date and Time: Sunday, April 5, 2026 1:00:00 PM\nJob Number: 1\nDocuments (2)\n1. Bridge\n"
        "Client/Matter: -None-\nSearch Terms: bridge\nNarrowed by:\nContent Type\tNarrowed by\n"
        "News\t-None-\n"
    ), (
        "{title}\n{outlet}\nApril 3, 2026 Friday 5:00 AM EDT\n\n\n"
        "Copyright 2026 Dunmere Media All Rights Reserved\nSection: NEWS; Pg. 3\n"
        "Length:\xa0412 words\n"
        "Byline: Ann Lee\nBody\n\n\n{text}\n\nGraphic\n\nThe bridge.\n\nClassification\n"
        "Language: ENGLISH\nSubject: BRIDGES (90%)\nLoad-Date: April 5, 2026\n\n\nEnd of Document\n"
    ), ""),
    "Nexis Uni, spaced": ("", (
        "{title}\n\n{outlet}\n\n3 April 2026 Friday 9:00 AM GMT\n\nCopyright 2026 Dunmere Media\n\n"
        "Length: 412 words\n\nBody\n\n{text}\n\nLoad-Date: April 5, 2026\n\nEnd of Document\n\n"
    ), ""),
}  # fmt: skip
BOTH = f"{LEAD}\n\n{MORE}"


def export(layout, *texts):
    start, article, end = LAYOUTS[layout]
    return (
        start + "".join(article.format(title=TITLE, outlet=OUTLET, text=one) for one in texts) + end
    )


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_article_is_a_document(layout, ending):
    found = all_facts(export(layout, BOTH, MORE).replace("\n", ending), ".txt")
    assert found == [(TITLE, BOTH, WHEN, OUTLET), (TITLE, MORE, WHEN, OUTLET)]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_export_saved_as_html_is_read_too(layout):
    paragraphs = export(layout, LEAD, MORE).replace(
        "\n\n" if layout == "Nexis" else "\n", "</p><p>"
    )
    found = all_facts(f"<html><body><p>{paragraphs}</p></body></html>")
    assert [one[1:] for one in found] == [(LEAD, found[0][2], OUTLET), (MORE, found[0][2], OUTLET)]
    assert found[0][2].startswith("2026-04-03")


@pytest.mark.parametrize(
    ("layout", "written", "other", "day"),
    [
        ("Nexis", "April 3, 2026 Friday 10:00 AM BST", "Freitag 6. März 2026", "03-06"),
        ("Nexis", "10:00 AM BST", "10:00 AM IST", "04-03"),
        ("Nexis", "April 3, 2026 Friday 10:00 AM BST", "April 2026", "04-05"),
        ("Factiva", "3 April 2026", "2026年4月3日", "04-03"),
    ],
)
def test_other_dates(layout, written, other, day):
    [found] = all_facts(export(layout, LEAD).replace(written, other))
    assert found == (TITLE, LEAD, f"2026-{day}T00:00:00Z", OUTLET)


@pytest.mark.parametrize("layout", ["Factiva, German", "Factiva, codes"])
def test_factiva_without_its_last_lines_is_split_at_its_headers(layout):
    lines = export(layout, LEAD, MORE).split("\n")
    found = all_facts("\n".join(line for line in lines if "DUNPST00" not in line))
    assert found == [(TITLE, LEAD, WHEN, OUTLET), (TITLE, MORE, WHEN, OUTLET)]


def test_a_label_inside_the_text_does_not_end_it():
    text = f"{LEAD}\n\nSUBJECT: Shut it now\n\n{MORE}"
    assert all_facts(export("Nexis", f"{text}\n\nSUBJECT: BRIDGES\n(90%)"))[0][1] == text


def test_an_oversized_article_costs_no_other():
    first, huge, last = all_facts(export("Nexis", LEAD, f"{MORE}\n" * 40_000, MORE))
    assert (first[1], "900 kB" in huge, last[1]) == (LEAD, True, MORE)


@pytest.mark.parametrize(
    "text", [f"{LEAD}\n\n412 words\n\n{MORE}", f"{LEAD}\n\nEnd of document", f"Body\n\n{LEAD}"]
)
def test_prose_with_an_exports_words_is_one_document(text):
    assert all_facts(text) == [("", text, None, None)]


PARAGRAPHS = st.sampled_from([
    LEAD, MORE, "IN THE end, the bridge stayed shut.", "SMITH: It is shut.",
    "BY FRIDAY it was over.",
    "April 9, 2026 is the deadline.", "Copyright law does not apply.", "UPDATE: It has reopened.",
])  # fmt: skip


@seeded
@given(
    st.sampled_from(list(LAYOUTS)),
    st.lists(st.lists(PARAGRAPHS, min_size=1, max_size=4), min_size=1, max_size=3),
    st.integers(40, 100),
)
def test_every_paragraph_is_read_back(layout, articles, width):
    texts = ["\n\n".join(textwrap.fill(one, width) for one in article) for article in articles]
    assert all_facts(export(layout, *texts)) == [(TITLE, text, WHEN, OUTLET) for text in texts]


@seeded
@given(st.sampled_from(list(LAYOUTS)), st.sets(st.integers(0, 70), max_size=30))
def test_no_export_with_lines_missing_raises(layout, missing):
    lines = export(layout, BOTH, MORE).split("\n")
    kept = "\n".join(line for number, line in enumerate(lines) if number not in missing)
    assert all(one.origin.startswith("news") for one in read(kept))
