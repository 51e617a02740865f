"""Search, and the index behind it."""

import random
import sqlite3
from contextlib import closing

import pytest

from pnr_service.adapters.backends import open_embedded
from pnr_service.adapters.sqlite.index import SqliteIndex
from pnr_service.model.matching.matcher import Matcher
from pnr_service.model.matching.syntax import MAX_DEPTH
from pnr_service.search import finding, indexing
from pnr_service.search.finding import search
from pnr_service.storage.headers import configure, delete_topic
from tests.service.expressions import CASES
from tests.service.story import CHARGER, FERRIES, FIRE, NEWS, SCHOOLS, article, json_lines, work


def ids(backend, expression, **options):
    return [hit.id for hit in search(backend, expression, limit=1000, **options).articles]


def batches(backend, expression, **options):
    return [hit.batch for hit in search(backend, expression, **options).updates]


def proposed(backend, expression, kind="article"):
    """What the index itself holds, before the store has had its say."""
    found = backend.search_index.find({"en": Matcher(expression).tree}, kind, None, None, 1000)
    return sorted(candidate.number for candidate in found)


def marks(text):
    return [piece for piece, is_marked in text.pieces() if is_marked]


def test_an_expression_means_the_same_in_search_as_in_a_filter(scratch):
    texts = sorted({(language, text) for language, _, text, _ in CASES})
    for language in {language for language, _ in texts}:
        configure(scratch.store, language, {"language": language})
    work(scratch, *(article(text, topic=one, id=str(n)) for n, (one, text) in enumerate(texts)))
    rng, atoms = random.Random(1), sorted({expression for _, expression, _, _ in CASES})
    joined = [
        rng.choice(["({}) -({})", "({}) OR ({})", "-(({}) OR -({}))"]).format(*rng.sample(atoms, 2))
        for _ in range(40)
    ]
    for expression in atoms + joined:
        matchers = {language: Matcher(expression, language) for language, _ in texts}
        taken = [
            n for n, (one, text) in enumerate(texts) if matchers[one].matches_article("", text)
        ]
        assert sorted(map(int, ids(scratch, expression))) == taken, expression


def test_the_deepest_and_the_longest_expressions_can_be_searched(scratch):
    work(scratch, article(FIRE, id="a"))
    deepest = '"US café"'
    for _ in range(MAX_DEPTH):
        deepest = f"gale, fire -({deepest})"
    for expression in (f'x, y -"US café", {deepest}', " ".join(["-x"] * 333), ",".join("x" * 500)):
        assert ids(scratch, expression) == ["a"] * Matcher(expression).matches_article("", FIRE)


def test_the_index_follows_arrivals_retention_and_deletion(backend):
    configure(backend.store, "harbour", {"window": "1d", "retain": "3d"})
    work(backend, article(FIRE, id="fire"))
    assert (ids(backend, "warehouse"), batches(backend, "warehouse")) == (["fire"], [])
    work(backend, article(FERRIES, 2, id="ferries"), flush=True)
    assert batches(backend, "warehouse OR smoke") == [2, 1]

    work(backend, article(SCHOOLS, 5, id="schools"), flush=True)
    assert ids(backend, "-gale") == ["schools", "ferries"]
    assert (proposed(backend, "-gale"), proposed(backend, "-gale", "update")) == ([1, 2], [2, 3])

    delete_topic(backend, "harbour")
    assert (proposed(backend, "-gale"), backend.search_index.bookmarks()) == ([], {})


def test_another_machine_sees_a_topic_deleted_and_made_again(scratch):
    other = scratch._replace(search_index=SqliteIndex(None))
    work(scratch, article(FIRE, id="a"), article(SCHOOLS, id="b"))
    assert ids(other, "fire") == ["a"]
    delete_topic(scratch, "harbour")
    work(scratch, article(FERRIES, id="a"), article(SCHOOLS, id="b"))
    assert (ids(other, "smoke"), proposed(other, "fire")) == (["a"], [])
    delete_topic(scratch, "harbour")
    assert (ids(other, "smoke"), proposed(other, "smoke")) == ([], [])
    other.search_index.close()


@pytest.mark.parametrize("later", [[], [CHARGER], [CHARGER, SCHOOLS]])
def test_the_index_follows_a_store_that_was_restored(tmp_path, later):
    with closing(open_embedded(tmp_path)) as backend:
        work(backend, article(FIRE, id="a"))
    backup = (tmp_path / "pnr.sqlite3").read_bytes()
    with closing(open_embedded(tmp_path)) as backend:
        work(backend, article(FERRIES, id="lost"))
        assert ids(backend, "smoke") == ["lost"]
    (tmp_path / "pnr.sqlite3").write_bytes(backup)
    with closing(open_embedded(tmp_path)) as backend:
        work(backend, *(article(text, id=text[0]) for text in later))
        assert ids(backend, "fire OR charger") == ["I"] * bool(later) + ["a"]
        assert proposed(backend, "smoke") == []
    with closing(sqlite3.connect(tmp_path / "search" / "pnr.sqlite3")) as index:
        index.execute("INSERT INTO words (words) VALUES ('integrity-check')")


def test_a_change_of_language_reads_the_words_again(scratch):
    work(scratch, article("Les chevaux sont partis.", id="a"))
    assert ids(scratch, "cheval") == []
    configure(scratch.store, "harbour", {"language": "fr"})
    assert ids(scratch, "cheval") == ["a"]


def test_an_index_that_cannot_be_kept_lasts_for_the_run(scratch, tmp_path, caplog):
    (tmp_path / "file").touch()
    work(scratch, article(FIRE, id="a"))
    with closing(SqliteIndex(tmp_path / "file" / "index")) as index:
        assert ids(scratch._replace(search_index=index), "fire") == ["a"]
    assert "for this run only" in caplog.text


def test_copies_and_versions_are_one_hit(scratch):
    work(scratch, article(f"{FIRE} {CHARGER}", id="a"), article(f"{FIRE} {CHARGER}", id="copy"))
    work(scratch, article(f"{FIRE} {FERRIES}", 2, id="a"))
    found = [search(scratch, word).articles for word in ("fire", "charger")]
    assert [[(hit.id, hit.batch) for hit in hits] for hits in found] == [[("a", 2)], [("a", 1)]]


def test_hits_come_latest_first_across_topics_and_pages(scratch):
    days = [3, 1, 4, 4, 2]
    for n, day in enumerate(days):
        work(scratch, article(f"Fire {n}.", day, topic=f"t{n % 2}", id=str(n)))
    seen, cursor = [], None
    for _ in range(3):
        page = search(scratch, "fire", kinds=["article"], before=cursor and int(cursor), limit=2)
        seen, cursor = seen + [int(hit.id) for hit in page.articles], page.next_articles
    assert ([days[n] for n in seen], len(set(seen)), cursor) == ([4, 4, 3, 2, 1], 5, None)
    assert ids(scratch, "fire", topic="t1") == ["3", "1"]


def test_a_request_answers_before_a_large_index_is_built(scratch, monkeypatch):
    monkeypatch.setattr(finding, "INDEXED_PER_REQUEST", 3)
    monkeypatch.setattr(indexing, "_ENTRIES_PER_STEP", 2)
    work(scratch, *map(article, NEWS))
    found = [search(scratch, "-gale") for _ in range(2)]
    assert [(one.complete, len(one.articles)) for one in found] == [(False, 4), (True, 6)]


def test_excerpts_show_each_word_and_a_long_sentence_is_cut_around_it(scratch):
    long = f"It was {'very ' * 200}thick smoke {'that day ' * 200}indeed."
    work(scratch, article(f"{SCHOOLS} {FIRE} Fire again. {long}", title="Smoke over Selden"))
    [hit] = search(scratch, "fire smoke").articles
    assert marks(hit.title) == ["Smoke"]
    assert [marks(one) for one in hit.excerpts] == [["fire"], ["smoke"]]
    cut = hit.excerpts[1].text
    assert (cut[:6], cut[-1], len(cut) < 410) == ("…very ", "…", True)


def test_the_command_prints_and_marks_hits(installation):
    with closing(installation.open()) as backend:
        work(backend, article(FIRE, id="a", title="Fire\x1b[2J *now*"), flush=True)
        work(backend, article("The fire reached Ashby on Tuesday evening.", 2, id="b"))
    run = installation.run
    update, hit = json_lines(run("search", "fires", "-Ashby", "--format", "jsonl").stdout)
    assert (update["kind"], update["batch"], hit["kind"], hit["id"]) == (
        "update",
        1,
        "article",
        "a",
    )
    assert hit["excerpts"] == [{"text": FIRE, "marks": [[12, 16]]}]
    printed = run("search", "fire", "--topic", "harbour", "--format", "markdown").stdout
    assert "- A warehouse **fire** closed" in printed
    assert "- **Fire**" in printed
    assert "\\*now\\*" in printed
    assert "\x1b" not in printed + run("search", "fire").stdout
    assert "at character 1" in run("search", '"fire', status=2).stderr
    assert "no topic" in run("search", "fire", "--topic", "absent", status=1).stderr
