"""One summary of many, for a reader who was away."""

from pnr_engine import Bulletin, Options, Told, UpdateSummarizer, catch_up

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
