"""Column names, the order of dates, and workbooks."""

import io
import zipfile
from datetime import date, datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pnr_service.errors import BadInputError
from pnr_service.ingest.files.names import parse_columns
from tests.service.ingest.files.reader import (
    LEAD,
    MORE,
    OUTLET,
    TITLE,
    URL,
    WHEN,
    all_facts,
    read,
    seeded,
)

WHOLE = [(TITLE, LEAD, WHEN, OUTLET)]
HEADER = ["Date", "Headline", "Outlet", "Text"]
ROW = [datetime.fromisoformat("2026-04-03T09:00"), TITLE, OUTLET, LEAD]


def workbook(*sheets, change=lambda book: None):
    book = openpyxl.Workbook()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet() if number else book.active
        for row in rows:
            sheet.append(row)
    change(book)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def days(*dates, **options):
    table = "date;text\n" + "".join(f"{one};Fire.\n" for one in dates)
    return [one if isinstance(one, str) else one[2][:10] for one in all_facts(table, **options)]


@pytest.mark.parametrize(
    "header",
    [
        "Date,Headline,Outlet,Link,Text",
        "Pub. Date,Article Title,Publication,Article URL,Full Text",
        "DATE PUBLISHED (UTC),HEADLINE,Source Name,Web link,Summary",
        "Posted,Title,Publisher,URL,Story",
    ],
)
def test_usual_names(header):
    table = f"{header}\n{WHEN},{TITLE},{OUTLET},{URL},{LEAD}\n"
    assert all_facts(table) == WHOLE
    assert read(table)[0].document.url == URL


def test_a_doubtful_name_counts_only_if_its_value_suits():
    table = f"Headline,Link,Story,Created,Summary\n{TITLE},Click here,Bridge,yes,n/a\n"
    [one] = read(table)
    assert (one.document.url, one.document.text, one.document.published) == (None, "", None)


def test_date_and_time_may_be_two_columns():
    table = f"Date,Time,Title,Source,Text\n3/4/2026,9:00 AM,{TITLE},{OUTLET},{LEAD}\n"
    assert all_facts(table, order="day") == WHOLE


def test_column_outranks_usual_names_and_a_slip_is_refused():
    table = f"When,Title,Who,Text,Notes\n{WHEN},{TITLE},{OUTLET},No.,{LEAD}\n"
    columns = parse_columns(["date=when", "Outlet = Who", "text=Notes"])
    assert all_facts(table, columns=columns) == WHOLE
    assert all_facts(f"Kop,Tekst\nBrug,{LEAD}", columns=(("text", "Tekst"),))[0][1] == LEAD
    [cause] = all_facts(table, columns=parse_columns(["text=Ntoes"]))
    assert "no column named Ntoes" in cause


@pytest.mark.parametrize("choices", [["text"], ["colour=Red"], ["text="], ["text=A", "body=B"]])
def test_a_wrong_column_flag_is_explained(choices):
    with pytest.raises(BadInputError, match="--column"):
        parse_columns(choices)


def test_prose_in_an_unread_column_earns_one_warning(caplog):
    read("Headline,Date,Notes\n" + f"{TITLE},{WHEN},{LEAD}\n" * 2)
    assert ["--column 'text=Notes'" in message for message in caplog.messages] == [True]


def test_prose_that_lists_usual_names_is_no_table():
    text = "The form wants these:\nheadline, outlet, and link.\nNobody filled it in."
    assert all_facts(text) == [("", text, None, None)]


@pytest.mark.parametrize(
    ("dates", "expected"),
    [
        (["6/4/2010", "6/14/2010"], ["2010-06-04", "2010-06-14"]),
        (["14.06.2010 09:00", "6.4.2010"], ["2010-06-14", "2010-04-06"]),
        (["6/4/10 9:00 PM", "Mon 6/14/10"], ["2010-06-04", "2010-06-14"]),
        (["03/04/26", "25/03/26"], ["2026-04-03", "2026-03-25"]),
    ],
)
def test_another_row_settles_the_order(dates, expected):
    assert days(*dates) == expected


@pytest.mark.parametrize(
    "others",
    [[], ["2010-06-14"], ["5/5/2010"], ["31/02/2010"], ["6/14/2010", "14/6/2010"], ["25/03/26"]],
)
def test_an_unsettled_date_names_the_flags(others):
    assert "--day-first or --month-first" in days("6/4/2010", *others)[0]


def test_a_flag_settles_the_order_and_refuses_what_contradicts_it():
    assert days("6/4/2010", "25/03/26", order="day") == ["2010-04-06", "2026-03-25"]
    first, second = days("6/4/2010", "25/3/2010", order="month")
    assert (first, "does not fit --month-first" in second) == ("2010-06-04", True)


def test_json_records_settle_each_other_too():
    saved = '{"date": "6/4/2010", "text": "A."}\n{"date": "16/4/2010", "text": "B."}'
    assert [one[2][:10] for one in all_facts(saved)] == ["2010-04-06", "2010-04-16"]


@seeded
@given(
    st.lists(st.dates(date(1990, 1, 1), date(2040, 1, 1)), min_size=1, max_size=5),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y 08:15", "%m-%d-%Y", "%m/%d/%y"]),
)
def test_a_date_is_right_or_refused(dates, pattern):
    written = [one.strftime(pattern) for one in dates]
    for found, one in zip(days(*written), dates, strict=True):
        assert found == str(one) or ("--day-first" in found and all(d.day <= 12 for d in dates))
    assert days(*written, order="day" if pattern[1] == "d" else "month") == list(map(str, dates))


def test_a_sheet_is_read_under_its_title_rows():
    rows = [["Press clippings"], [], [None, *HEADER], [None, *ROW], [], [None, None, "Total", 1]]
    assert all_facts(workbook(rows)) == WHOLE
    assert read(workbook(rows))[0].origin == "news row 4"


def test_every_visible_sheet_is_read_and_one_without_a_table_is_named(caplog):
    def hide(book):
        book.worksheets[3].sheet_state = "hidden"

    table = [HEADER, ROW]
    assert (
        all_facts(workbook([["Summary"], ["Two clippings"]], table, table, table, [], change=hide))
        == WHOLE * 2
    )
    assert ["skipped the sheet 'Sheet'" in message for message in caplog.messages] == [True]
    assert "--column" in all_facts(workbook([["Notes"]]))[0]


def test_a_link_may_hide_behind_a_cells_text():
    def link(book):
        book.active["C2"].hyperlink = URL + "?a=1&b=2"
        book.active["B3"].hyperlink = URL + "/3"
        book.active["C4"] = f'=HYPERLINK("{URL}/4","Read")'

    rows = [
        [None, "Headline", "Link"],
        *([None, TITLE, text] for text in ("Read", None, None, "No")),
    ]
    urls = [one.document.url for one in read(workbook(rows, change=link))]
    assert urls == [URL + "?a=1&b=2", URL + "/3", URL + "/4", None]


def test_a_merged_date_belongs_to_each_of_its_rows():
    rows = [HEADER, ROW, [None, TITLE, OUTLET, MORE]]
    saved = workbook(rows, change=lambda book: book.active.merge_cells("A2:A3"))
    assert [one[2] for one in all_facts(saved)] == [WHEN, WHEN]


def test_dates_of_1904_and_dates_typed_as_text():
    def old_mac(book):
        book.epoch = openpyxl.utils.datetime.CALENDAR_MAC_1904

    assert all_facts(workbook([HEADER, ROW], change=old_mac)) == WHOLE
    assert all_facts(workbook([HEADER, ["3/4/2026 9:00", *ROW[1:]]]), order="day") == WHOLE


def test_a_stray_cell_far_away_is_refused_before_the_sheet_is_built():
    def stray(book):
        book.active["BZ1000000"] = "x"

    assert "column BZ and row 1,000,000" in all_facts(workbook([HEADER], change=stray))[0]


def zipped(name):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        archive.writestr(name, "<a/>")
    return saved.getvalue()


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (b"%PDF-1.4\n1 0 obj\n", "a PDF"),
        (rb"{\rtf1\ansi Fire.\par}", "RTF"),
        (zipped("word/document.xml"), "docx"),
        (zipped("ppt/presentation.xml"), "pptx"),
        (zipped("news.csv"), "ZIP archive"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + "WordDocument".encode("utf-16-le"), "(doc)"),
        (b"\x1f\x8b\x08\0", "gzip"),
        (b"\x89PNG\r\n", "PNG"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_a_format_that_is_not_read_is_named(content, name, encoding):
    [cause] = all_facts(content, ".txt", encoding=encoding)
    assert name in cause and "--encoding" not in cause


@seeded
@given(
    st.lists(
        st.tuples(
            st.datetimes(ROW[0].replace(year=1990), ROW[0].replace(year=2040)),
            st.text('ab ,;"\n&<é港', max_size=20).map("x{}x".format),
        ),
        min_size=1,
        max_size=4,
    )
)
def test_what_a_library_writes_to_a_sheet_is_read_back(rows):
    rows = [(when.replace(microsecond=0), text) for when, text in rows]
    found = all_facts(workbook([["Date", "Text"], *rows]))
    assert found == [("", text, f"{when.isoformat()}Z", None) for when, text in rows]


SAVED = workbook([HEADER, ROW])


@seeded
@given(st.integers(4, len(SAVED) - 1), st.binary(max_size=3), st.booleans())
def test_a_damaged_workbook_is_read_or_refused(at, junk, is_cut):
    found = all_facts(SAVED[:at] + junk + (b"" if is_cut else SAVED[at + len(junk) :]), ".xlsx")
    assert found == WHOLE or (found and all(isinstance(one, str) for one in found))


LINKS = [URL, URL + "?page=2"]
LISTS = {
    "lines": f"\ufeff{LINKS[0]}\r\n\r\n {LINKS[1]}",
    "notes": f"# Bridge\nTo read:\n- [Bridge]({LINKS[0]})\n2. <{LINKS[1]}>\n",
    "column": "URL\n" + "\n".join(LINKS),
    "table": "date,link\n" + "".join(f"2026-04-03,{link}\n" for link in LINKS),
    "array": '["{}", "{}"]'.format(*LINKS),
    "objects": '{{"url": "{}"}}\n{{"link": "{}"}}'.format(*LINKS),
    "links first": "link,seen\n" + "".join(f"{link},yes\n" for link in LINKS),
    "bookmarks": "<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n"
    + "".join(f'<DT><A HREF="{link}" ADD_DATE="1">Bridge</A>\n' for link in LINKS),
    "shortcuts": "".join(f"[InternetShortcut]\nURL={link}\n" for link in LINKS),
    "labelled": f"Bridge shut - {LINKS[0]}\n{LINKS[1]}\tPage two",
    "sheet": workbook([[link] for link in LINKS]),
}


@pytest.mark.parametrize("layout", LISTS)
def test_a_list_of_links_needs_fetch(layout):
    assert {"--fetch" in cause for cause in all_facts(LISTS[layout])} == {True}
    fetched = read(LISTS[layout], fetch=lambda links: ({"text": f"At {one.url}"} for one in links))
    assert [one.document.text for one in fetched] == [f"At {link}" for link in LINKS]


def test_fetch_fills_in_only_what_a_record_lacks():
    table = f"title,link,text\n{TITLE},{URL},\nKept,{URL}/gone,\nOwn,{URL}/own,{LEAD}\n"
    pages = {URL: {"title": "Page", "text": LEAD, "published": WHEN}, f"{URL}/gone": "404"}
    assert all_facts(table, fetch=lambda links: (pages[one.url] for one in links)) == [
        (TITLE, LEAD, WHEN, None),
        ("Kept", "", None, None),
        ("Own", LEAD, None, None),
    ]


def test_an_article_with_links_is_no_list():
    text = f"{LEAD}\n{URL}\n{URL}/more"
    assert all_facts(text) == [("", text, None, None)]
