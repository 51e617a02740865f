"""One summary of many, for a reader who was away."""

from pnr_engine import Bulletin, Options, Sentence, Told, UpdateSummarizer, catch_up

HURT = "The warehouse fire at Port Selden has injured {} people, the port authority said."
FERRIES = "Ferries to the outer islands were cancelled because of the thick smoke."
ARREST = "Police have arrested a night watchman on suspicion of starting the blaze."


def bulletins(*batches):
    topic = UpdateSummarizer()
    return [Bulletin(n, topic.update(batch).sentences) for n, batch in enumerate(batches, 1)]


def test_only_the_last_figure_appears_and_it_revises_the_one_the_reader_knew():
    visit = "The mayor visited the 12 people injured and thanked the nurses of Karsten hospital."
    story = bulletins([HURT.format(3)], [HURT.format(12), FERRIES], [visit], [HURT.format(15)])
    assert story[2].sentences
    update = catch_up(story[:1], story[1:], Options())
    assert [(s.text, s.revises) for s in update.sentences] == [
        (FERRIES, None),
        (HURT.format(15), Told(1, HURT.format(3))),
    ]


def test_a_reader_who_knew_nothing_sees_no_revision():
    story = bulletins([HURT.format(3)], [HURT.format(12)])
    [sentence] = catch_up([], story, Options()).sentences
    assert (sentence.text, sentence.revises) == (HURT.format(12), None)


def test_the_budget_holds_and_missing_nothing_gives_nothing():
    story = bulletins([FERRIES], [ARREST])
    assert len(catch_up([], story, Options(words=15)).sentences) == 1
    assert catch_up(story, [], Options()).sentences == []


def published(*days):
    """A day between bulletins, and no `revises`, so that only the ledger links their figures."""
    return [
        Bulletin(day, [Sentence(text, 0, 1.0, 1) for text in texts], [day * 86_400.0] * len(texts))
        for day, texts in enumerate(days, 1)
    ]


def test_the_latest_value_of_a_running_figure_is_sure_of_its_place():
    toll = "The number of people injured has risen to {}, doctors said."
    retold = "The warehouse fire at Port Selden closed the {} quay, the port authority said."
    days = zip((3, 12, 15, 19), ("north", "south", "east", "west"), strict=True)
    story = published(*([retold.format(quay), toll.format(hurt)] for hurt, quay in days))
    update = catch_up(story[:1], story[1:], Options(words=30))
    assert [(s.text, s.revises.text) for s in update.sentences if "injured" in s.text] == [
        (toll.format(19), toll.format(3))
    ]


def test_an_old_total_goes_even_if_the_ledger_took_it_for_another():
    old = "The agency has announced further infections, bringing the total to 23 cases."
    new = "Norland now has 4,100 confirmed cases of the fever, its ministers said."
    story = published([old], [], [], [], [], [new])
    assert catch_up([], story, Options()).text == new
