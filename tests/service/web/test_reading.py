"""What a reader is shown, and where its links lead."""

import pytest

from pnr_service.storage.headers import configure
from pnr_service.web.marking import differences
from pnr_service.web.pages.figures import amount
from tests.service.story import BERTHS, FERRIES, FIRE, NEWS, SCHOOLS, article, injured, work
from tests.service.web.forms import follow, found

TOPIC = "/topics/harbour"


@pytest.mark.parametrize(
    ("before", "now"),
    [
        (
            "The fire in Shed 4 has injured [12] people, officials said on 3 March.",
            "Hospitals in 2 towns say that the number injured has risen to [1,200].",
        ),
        (
            "Orrin Ferries, with its 40 ships, puts the cost of the fire at [$18 million].",
            "The blaze has now cost [$1.2bn], up from $18 million, insurers said.",
        ),
        (
            "There are [nine] cases of measles in Selden, and 9 schools have closed.",
            "Selden's health office has now confirmed [twenty-five] cases.",
        ),
        (
            "The storm has killed [4] people and injured [30].",
            "Rescuers along the coast said that [7] were dead and [52] injured.",
        ),
        (
            "The inquiry will open on [Monday] at the town hall, a clerk told reporters.",
            "Judges have put it off until [Friday].",
        ),
    ],
)
def test_the_figure_that_changed_is_marked_however_the_words_differ(before, now):
    plain = (text.replace("[", "").replace("]", "") for text in (before, now))
    shown = [
        "".join(f"[{text}]" if is_marked else text for text, is_marked in pieces)
        for pieces in differences(*plain)
    ]
    assert shown == [before, now]


def test_amounts_read_as_in_the_news():
    given = [(1200, ""), (26e6, "$"), (2.5, "%"), (3, "days"), (-4, "€"), (0, "")]
    assert [amount(*one) for one in given] == ["1,200", "$26 million", "2.5%", "3 days", "−€4", "0"]


@pytest.mark.parametrize("stories", [0, 3])
def test_each_point_of_a_chart_leads_to_its_marked_sentence(scratch, serve, stories):
    configure(scratch.store, "harbour", {"window": "1d", "stories": stories})
    api = serve()
    assert found(api.get(TOPIC), ".figure") == []
    work(
        scratch,
        article(injured(3), 1),
        article(injured(12), 2),
        article(injured(24), 5),
        flush=True,
    )
    page = api.get(TOPIC)
    page = follow(api, page, ".story-title a") if stories else page
    assert found(page, ".figure figcaption b") == ["24"]
    assert all(
        f'cx="{x}%" cy="{y}%"' in page.text for x, y in [(0.0, 87.5), (25.0, 50.0), (100.0, 0.0)]
    )
    for place, count in enumerate((3, 12, 24), 1):
        assert found(follow(api, page, f".figure svg a:nth-of-type({place})"), "#quoted") == [
            injured(count)
        ]
    assert found(api.get(f"{TOPIC}/figures"), ".readings b") == ["24", "12", "3"]


def test_a_link_marks_its_sentence_wherever_that_stands(scratch, serve):
    long = FIRE[:-1] + ", and the port authority said that its quays would stay shut for a week."
    work(
        scratch,
        article(f"{BERTHS}\n\n{long.replace(' and ', '  and ')}"),
        article("", title=SCHOOLS),
    )
    api = serve()
    preview = api.get(f"{TOPIC}/preview")
    sentences = found(preview, ".prose")
    assert {long, SCHOOLS} <= set(sentences)
    for place, sentence in enumerate(sentences, 1):
        source = follow(api, preview, f".sentences li:nth-child({place}) .credit a")
        assert found(source, "#quoted") == [sentence]
    assert "does not have the linked" in api.get(source.url.copy_set_param("quote", "Gone")).text


def test_other_sources_are_named_and_reasons_are_links(scratch, serve):
    outlets = ["Coast Wire", "Harbour Post", "HARBOUR POST", "Isle <b>News</b>"]
    work(scratch, *(article(FIRE, id=n, source=name) for n, name in enumerate(outlets)), flush=True)
    reworded = FERRIES.replace("were cancelled", "have been cancelled")
    work(
        scratch,
        article(f"{FERRIES} {FIRE.replace('Sunday night', 'Sunday')}", 2),
        article(reworded, 2),
        flush=True,
    )
    api = serve()
    assert found(api.get(TOPIC), "#batch-1 .credit") == [
        "Coast Wire and 2 other sources (Harbour Post, Isle <b>News</b>)"
    ]
    why = api.get(f"{TOPIC}/batches/2")
    assert sorted(found(why, ".candidates .badge a")) == ["batch 1", "sentence 1"]
    assert found(follow(api, why, ".badge a[href*=batches]"), "#sentence-1 .prose") == [FIRE]
    assert found(why, ".badge a[href='#sentence-1']") == ["sentence 1"]


def test_updates_are_paged_both_ways_and_by_date(scratch, serve):
    configure(scratch.store, "harbour", {"max_documents": 1, "timezone": "Asia/Tokyo"})
    times = [f"2026-03-{1 + n // 2:02}T{10 + 6 * (n % 2)}:00Z" for n in range(45)]
    work(scratch, *(article(NEWS[0], id=at, published=at) for at in times))
    api = serve()

    def batches(page):
        numbers = [int(text.split()[1]) for text in found(page, ".entry header .meta")]
        return numbers[0], numbers[-1]

    older = follow(api, api.get(TOPIC), "[rel=next]")
    first = follow(api, older, ".pager a:last-of-type")
    assert (batches(older), batches(first)) == ((25, 6), (20, 1))
    assert (
        batches(follow(api, older, "[rel=prev]"))
        == batches(follow(api, first, ".pager a"))
        == (45, 26)
    )
    for day, newest in [("2026-03-05", 9), ("2020-01-01", 1), ("2030-01-01", 45)]:
        assert batches(api.get(f"{TOPIC}?date={day}", follow_redirects=True))[0] == newest
    assert batches(follow(api, api.get(f"{TOPIC}/batches/7"), ".crumbs a:last-child")) == (25, 6)


def test_search_results_are_paged_both_ways(scratch, serve):
    work(
        scratch, *(article(f"{FIRE} Crew {n} left.", id=n, title=f"Report {n}") for n in range(45))
    )
    api = serve()
    pages = [api.get("/search?q=fire&kind=article")]
    for link in ("next", "next", "prev", "prev"):
        pages.append(follow(api, pages[-1], f"[rel={link}]"))
    titles = [found(page, "#articles h3") for page in pages]
    assert (list(map(len, titles[:3])), titles[3:]) == ([20, 20, 5], titles[1::-1])
